//! Lints: what compiles, but can't be what its author meant. They need annotated code.

mod branches;
mod context;
mod events;
mod harm;

use std::ops::Range;

pub use branches::exchanged_radii;
use rustc_hash::FxHashMap;

use crate::Tags;
use crate::compile::{Handler, Pattern, Rules};
use crate::source::{Diagnostic, Place};
use crate::vm::{Address, Op, Program};
use crate::vocabulary::{Action, Event, Query, Reaction};

/// Every lint's code. Those from `wrong-dialect` on are drawn by the readers or by the engine.
pub const CODES: [&str; 16] = [
    "no-handler",
    "never-raised",
    "hidden-handler",
    "stray-inherited",
    "missing-context",
    "flag-never-set",
    "unreachable-branch",
    "bad-chance",
    "blast-radii",
    "no-death",
    "unguarded-blast",
    "too-many-flags",
    "wrong-dialect",
    "unknown-part",
    "no-armor",
    "odd-character",
];

pub struct Subject<'a> {
    pub entities: &'a Rules,
    pub terrains: &'a Rules,
    /// A scenario's timeline, and the questions that it asks.
    pub timeline: Option<(&'a Program, Vec<&'a Query>)>,
    /// The events that messages and logic objects raise.
    pub sent: Vec<Event>,
    /// The props of each known kind.
    pub kinds: Vec<&'a Tags>,
}

struct Linter<'a> {
    subject: &'a Subject<'a>,
    program: &'a Program,
    handlers: FxHashMap<Event, Vec<(&'a Pattern, &'a Handler)>>,
    warnings: Vec<Diagnostic>,
}

pub fn lint(subject: &Subject) -> Vec<Diagnostic> {
    let mut linter =
        Linter { subject, program: &subject.entities.program, handlers: FxHashMap::default(), warnings: Vec::new() };
    for (pattern, handler) in linter.all_handlers() {
        linter.handlers.entry(handler.event).or_default().push((pattern, handler));
    }
    linter.check_events();
    linter.check_overloads();
    linter.check_contexts();
    linter.check_flags();
    linter.check_harm();
    linter.programs().for_each(|program| linter.check_branches(program));
    linter.warnings
}

/// Whether a comment allows it: `allow(CODE)` in its line, in the one before or at a call that led there, or
/// `allow-file(CODE)` anywhere in one of those files.
pub fn is_allowed(code: &str, place: &Place) -> bool {
    let lists = |line: &str, word: &str| {
        let codes = line.split_once(';').and_then(|(_, comment)| comment.split_once(word)?.1.split_once(')'));
        codes.is_some_and(|(codes, _)| codes.split([',', ' ']).any(|listed| listed == code))
    };
    [place.clone()].into_iter().chain(place.chain().map(|(call, _)| call)).any(|place| {
        let (file, before) = place.file_text();
        let above = before.lines().next_back().filter(|line| line.trim_start().starts_with(';'));
        let in_file = || file.contains("allow-file(") && file.lines().any(|line| lists(line, "allow-file("));
        above.into_iter().chain([place.in_line().0]).any(|line| lists(line, "allow(")) || in_file()
    })
}

/// The addresses in `code` that act on the handler's own entity.
pub fn own_code(program: &Program, code: Range<Address>) -> impl Iterator<Item = Address> {
    let after = move |&address: &Address| match (program.code()[address as usize], program.action(address)) {
        (Op::Perform { next, .. }, Some(action)) if action.changes_target() => Some(next),
        _ => Some(address + 1),
    };
    std::iter::successors(Some(code.start), move |address| after(address).filter(|&next| next < code.end))
}

/// The events that an instruction may raise.
fn raised_by(program: &Program, address: Address) -> Vec<Event> {
    match (program.event(address), program.action(address)) {
        (Some(event), _) | (_, Some(&Action::DelayEffect { event, .. })) => vec![event],
        (_, Some(Action::Raise(raise))) => vec![raise.event],
        (_, Some(Action::Crush { alive, dead })) => alive.iter().chain(dead).copied().collect(),
        (_, Some(Action::HealthDamage(damage))) => match &damage.reaction {
            Reaction::OneOf(events) => events.iter().flatten().copied().collect(),
            Reaction::Slots { events, .. } => events.iter().flatten().copied().collect(),
        },
        _ => Vec::new(),
    }
}

fn addresses(program: &Program) -> Range<Address> {
    0..program.code().len() as Address
}

/// Whether one of the two sets of props takes in the other, so that some entity is sure to have both.
fn go_together(a: &Tags, b: &Tags) -> bool {
    a.contains_all(b) || b.contains_all(a)
}

impl<'a> Linter<'a> {
    fn all_handlers(&self) -> impl Iterator<Item = (&'a Pattern, &'a Handler)> + use<'a> {
        let patterns = self.subject.entities.patterns.iter().chain(&self.subject.terrains.patterns);
        patterns.flat_map(|pattern| pattern.handlers.iter().map(move |handler| (pattern, handler)))
    }

    fn programs(&self) -> impl Iterator<Item = &'a Program> + use<'a> {
        [self.program].into_iter().chain(self.subject.timeline.as_ref().map(|(timeline, _)| *timeline))
    }

    fn handlers_of(&self, event: Event) -> &[(&'a Pattern, &'a Handler)] {
        self.handlers.get(&event).map_or(&[], Vec::as_slice)
    }

    /// No message names its pattern, so that a fault in a macro is the same one in every expansion.
    fn warn(&mut self, code: &'static str, place: &Place, message: String, help: impl Into<Option<String>>) {
        self.warnings.push(Diagnostic::warning(code, message).at(place.clone()).help(help));
    }
}
