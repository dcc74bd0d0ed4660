//! Words whose context their event never has.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Linter, addresses, raised_by};
use crate::compile::Handler;
use crate::vm::{Address, Op};
use crate::vocabulary::{Action, Event, Fields, Role};

/// What may be in the context at an instruction, and whether a timer has come between.
#[derive(Clone, Copy)]
struct Reach {
    fields: Fields,
    is_delayed: bool,
}

impl Linter<'_> {
    pub(super) fn check_contexts(&mut self) {
        let called = self.contexts_of_calls();
        for (_, handler) in self.all_handlers() {
            let mut missing = Vec::new();
            self.walk(handler.code.clone(), self.at_entry(handler, &called), &mut |address, reach| {
                let lacking = self.program.note(address).map_or(Fields::empty(), |note| note.needs) - reach.fields;
                missing.extend((!lacking.is_empty() && !self.does_without(address)).then_some((
                    address,
                    lacking,
                    reach.is_delayed,
                )));
            });
            for (address, lacking, is_delayed) in missing {
                let word = self
                    .program
                    .note(address)
                    .and_then(|note| note.text.trim_start_matches("not ").split(' ').next())
                    .unwrap_or_default();
                let names = lacking.iter_names().map(|(name, _)| {
                    if matches!(name, "STUFF" | "BULLET") { "round".into() } else { name.to_lowercase() }
                });
                let (field, effect) = (
                    names.last().unwrap_or_default(),
                    if self.program.action(address).is_some() { "does nothing" } else { "is always false" },
                );
                let (why, help) = match is_delayed {
                    true => (
                        "after a timer".to_owned(),
                        Some("`delay` forgets the context, and `delay_ex` keeps most of it".to_owned()),
                    ),
                    false if handler.is_custom => ("where this event is raised".to_owned(), None),
                    false => (format!("in `{}`", handler.spelling), None),
                };
                self.warn(
                    "missing-context",
                    self.program.place(address),
                    format!("`{word}` {effect}: there is no {field} {why}"),
                    help,
                );
            }
        }
    }

    /// These have something else to go by.
    fn does_without(&self, address: Address) -> bool {
        matches!(self.program.action(address), Some(Action::Shatter(_) | Action::Nothing))
    }

    fn at_entry(&self, handler: &Handler, called: &FxHashMap<Event, Fields>) -> Reach {
        let from_calls = called.get(&handler.event).copied();
        let fields = match handler.event.word() {
            // What a game brings with its own events is only partly known.
            Some(word) if word.role == Role::Host => Fields::all(),
            Some(word) => word.gives | from_calls.unwrap_or_default(),
            None => from_calls.filter(|_| !handler.event.comes_by_itself()).unwrap_or(Fields::all()),
        };
        Reach { fields, is_delayed: false }
    }

    /// All that any call of an event may bring. From outside the rules, anything may come.
    fn contexts_of_calls(&self) -> FxHashMap<Event, Fields> {
        let from_rules = addresses(self.program).flat_map(|address| raised_by(self.program, address));
        let mut called: FxHashMap<_, _> = from_rules.map(|event| (event, Fields::empty())).collect();
        let timeline = self
            .programs()
            .skip(1)
            .flat_map(|program| addresses(program).flat_map(|address| raised_by(program, address)));
        called.extend(timeline.chain(self.subject.sent.iter().copied()).map(|event| (event, Fields::all())));
        let mut due: Vec<_> = self.all_handlers().map(|(_, handler)| handler).collect();
        while let Some(handler) = due.pop() {
            self.walk(handler.code.clone(), self.at_entry(handler, &called), &mut |address, reach| {
                let fields = match self.program.action(address) {
                    Some(Action::DelayEffect { .. }) => Fields::empty(),
                    Some(Action::HealthDamage(_)) => reach.fields | Fields::VALUE,
                    _ => reach.fields,
                };
                for event in raised_by(self.program, address) {
                    let known = called.entry(event).or_default();
                    if !known.contains(fields) {
                        *known |= fields;
                        due.extend(self.handlers_of(event).iter().map(|(_, handler)| *handler));
                    }
                }
            });
        }
        called
    }

    fn walk(&self, code: Range<Address>, reach: Reach, visit: &mut impl FnMut(Address, Reach)) {
        let mut address = code.start;
        while address < code.end {
            visit(address, reach);
            address = match (self.program.code()[address as usize], self.program.action(address)) {
                (Op::Perform { next, .. }, Some(action)) => {
                    self.walk(address + 1..next, within(action, reach), visit);
                    next
                }
                _ => address + 1,
            };
        }
    }
}

fn within(action: &Action, outer: Reach) -> Reach {
    let of_volume = Fields::VOLUME | Fields::COMPONENT;
    let with = |fields| Reach { fields: outer.fields | fields, ..outer };
    match action {
        Action::Delay { keeps_context: false, .. } => Reach { fields: Fields::empty(), is_delayed: true },
        Action::Delay { .. } => {
            Reach { fields: outer.fields - (Fields::EFFECTOR | Fields::BONE | Fields::BULLET), is_delayed: true }
        }
        Action::ForEachVolume { .. } => with(of_volume),
        Action::Detach(_) | Action::Shatter(_) => with(of_volume | Fields::EFFECTOR),
        _ => with(Fields::EFFECTOR),
    }
}
