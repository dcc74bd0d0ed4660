//! The code that timers and tears are waiting in. It is stored as SDL, which outlasts any bytecode.

use std::collections::BTreeMap;
use std::sync::Arc;

use brisance_rules::compile::{Compiler, HostWords};
use brisance_rules::sdl::Reader;
use brisance_rules::source::{Diagnostics, File};
use brisance_rules::vm::{Address, Program};
use brisance_rules::vocabulary::Dialect;
use rustc_hash::FxHashMap;

use super::envelope::{damage, refusal};
use super::v1;
use crate::entity::Code;
use crate::error::Error;

type Quotes = BTreeMap<u32, String>;

pub fn store_bookmarks<'c>(codes: impl Iterator<Item = &'c Code>) -> v1::Bookmarks {
    let mut all = v1::Bookmarks::default();
    let mut numbers = FxHashMap::default();
    for Code { program, address } in codes {
        let number = *numbers.entry(Arc::as_ptr(program)).or_insert(all.programs.len());
        all.programs.resize_with(numbers.len(), Quotes::new);
        all.programs[number].entry(*address).or_insert_with(|| program.quote(*address).unwrap_or_default().to_owned());
        all.marks.push((number, *address));
    }
    all
}

/// The code of each mark, in one of the `known` programs. What none of them has, because a host ran it or the
/// rules have changed, is compiled anew.
pub fn open_bookmarks(
    bookmarks: &v1::Bookmarks,
    known: &[&Arc<Program>],
    words: &HostWords,
) -> Result<Vec<Code>, Error> {
    let mut found = FxHashMap::default();
    for (number, quotes) in bookmarks.programs.iter().enumerate() {
        let (program, addresses) =
            match known.iter().find_map(|&program| Some((program.clone(), find_all(quotes, program)?))) {
                Some(found) => found,
                None => recompile(quotes, words)?,
            };
        found.extend(
            quotes
                .keys()
                .zip(addresses)
                .map(|(&old, address)| ((number, old), Code { program: program.clone(), address })),
        );
    }
    bookmarks.marks.iter().map(|mark| found.get(mark).cloned().ok_or_else(|| damage("a timer has no code"))).collect()
}

/// Where a program has each of the quotes: at its old address, or else at the only one that reads the same. So a `delay`
/// still restarts its saved timer after the compiler, or a line before it, has changed.
fn find_all(quotes: &Quotes, program: &Program) -> Option<Vec<Address>> {
    let find = |(&address, text): (&u32, &String)| {
        if program.quote(address) == Some(text) {
            return Some(address);
        }
        let mut same = program.quotes().filter(|(_, known)| known == text).map(|(address, _)| address);
        same.next().filter(|_| same.next().is_none())
    };
    let addresses: Vec<_> = quotes.iter().map(find).collect::<Option<_>>()?;
    addresses.is_sorted_by(|a, b| a < b).then_some(addresses)
}

fn recompile(quotes: &Quotes, words: &HostWords) -> Result<(Arc<Program>, Vec<Address>), Error> {
    let mut diagnostics = Diagnostics::default();
    let mut compiler = Compiler::new(words, &mut diagnostics);
    // A `delay` inside another is compiled with that one, and has to be the same line when the outer one reaches it.
    let mut outer: Option<(u32, Address)> = None;
    let compile = |(&old, text): (&u32, &String)| {
        let within = outer.and_then(|(old_start, start)| start.checked_add(old - old_start));
        if let Some(address) = within.filter(|&address| compiler.quote(address) == Some(text)) {
            return address;
        }
        let tree = Reader::default().read_text(&File::resource("<snapshot>"), text, compiler.diagnostics());
        let address = tree.roots().next().map_or(Address::MAX, |action| compiler.requote(action));
        outer = Some((old, address));
        address
    };
    let addresses: Vec<_> = quotes.iter().map(compile).collect();
    let program = compiler.finish(Dialect::Classic);
    match diagnostics.as_slice().iter().find(|fault| fault.is_error()) {
        Some(fault) => Err(refusal(format!("has a timer whose actions can't be compiled: {}", fault.message))),
        None if addresses.iter().all(|&address| program.quote(address).is_some()) => Ok((program, addresses)),
        None => Err(damage("a timer's code is no `delay`")),
    }
}
