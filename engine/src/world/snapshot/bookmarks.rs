//! The code that timers and tears are waiting in. It is stored as SDL, which outlasts any bytecode.

use std::collections::BTreeMap;
use std::sync::Arc;

use brisance_rules::compile::{Compiler, HostWords};
use brisance_rules::sdl::Reader;
use brisance_rules::source::{Diagnostics, File};
use brisance_rules::vm::{Address, Program};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{damage, refusal};
use crate::Error;
use crate::world::code::Code;

/// So many empty instructions may be spent on giving code its old addresses.
const MAX_PADDING: Address = 2_000_000;

type Quotes = BTreeMap<Address, String>;

#[derive(Default, Serialize, Deserialize)]
pub struct Bookmarks {
    programs: Vec<Quotes>,
    /// For each timer and tear that has code, in their order: its program and its address.
    marks: Vec<(usize, Address)>,
}

impl Bookmarks {
    pub fn of<'c>(codes: impl Iterator<Item = &'c mut Code>) -> Self {
        let (mut all, mut numbers) = (Self::default(), FxHashMap::default());
        for Code { program, address } in codes {
            let number = *numbers.entry(Arc::as_ptr(program)).or_insert(all.programs.len());
            all.programs.resize_with(numbers.len(), Quotes::new);
            all.programs[number]
                .entry(*address)
                .or_insert_with(|| program.quote(*address).unwrap_or_default().to_owned());
            all.marks.push((number, *address));
        }
        all
    }

    /// Points `codes` into the `known` programs. What none of them has, because a host ran it or the
    /// rules have changed, is compiled anew.
    pub fn open<'c>(
        &self,
        codes: impl Iterator<Item = &'c mut Code>,
        known: &[&Arc<Program>],
        words: &HostWords,
    ) -> Result<(), Error> {
        let (mut found, mut padding) = (FxHashMap::default(), MAX_PADDING);
        for (number, quotes) in self.programs.iter().enumerate() {
            let has_all =
                |program: &&&Arc<Program>| quotes.iter().all(|(&address, text)| program.quote(address) == Some(text));
            let (program, addresses) = match known.iter().find(has_all) {
                Some(&program) => (program.clone(), quotes.keys().copied().collect()),
                None => recompile(quotes, words, &mut padding)?,
            };
            found.extend(
                quotes
                    .keys()
                    .zip(addresses)
                    .map(|(&old, address)| ((number, old), Code { program: program.clone(), address })),
            );
        }
        let mut marks = self.marks.iter();
        for code in codes {
            *code = marks.next().and_then(|mark| found.get(mark)).ok_or_else(|| damage("a timer has no code"))?.clone();
        }
        Ok(())
    }
}

fn recompile(quotes: &Quotes, words: &HostWords, padding: &mut Address) -> Result<(Arc<Program>, Vec<Address>), Error> {
    let left = quotes.keys().last().and_then(|&last| padding.checked_sub(last));
    *padding = left.unwrap_or(*padding);
    let mut diagnostics = Diagnostics::default();
    let mut compiler = Compiler::new(words, &mut diagnostics);
    let compile = |(&address, text): (&Address, &String)| {
        let tree = Reader::default().read_text(&File::resource("<snapshot>"), text, compiler.diagnostics());
        tree.roots().next().map_or(Address::MAX, |action| compiler.requote(action, left.map_or(0, |_| address)))
    };
    let addresses: Vec<_> = quotes.iter().map(compile).collect();
    let program = compiler.finish(brisance_rules::vocabulary::Dialect::Classic);
    match diagnostics.as_slice().iter().find(|fault| fault.is_error()) {
        Some(fault) => Err(refusal(format!("has a timer whose actions can't be compiled: {}", fault.message))),
        None if addresses.iter().all(|&address| program.quote(address).is_some()) => Ok((program, addresses)),
        None => Err(damage("a timer's code is no `delay`")),
    }
}
