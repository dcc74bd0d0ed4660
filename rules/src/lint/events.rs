//! Calls without handlers, handlers without calls, and flags that nothing sets.

use rustc_hash::FxHashSet;

use super::{Linter, addresses, raised_by};
use crate::source::did_you_mean;
use crate::vm::Op;
use crate::vocabulary::{Action, Condition, Dialect, Event};

/// The later games know so many names of flags.
const MAX_FLAGS: usize = 128;

/// A macro's caller leaves a name empty to have nothing called.
fn is_named(event: Event) -> bool {
    matches!(event.spelling(), (name, true) if !name.is_empty())
}

impl Linter<'_> {
    pub(super) fn check_events(&mut self) {
        let raising = self.programs().flat_map(|program| addresses(program).map(move |address| (program, address)));
        let (mut raised, mut unanswered): (FxHashSet<_>, _) = (self.subject.sent.iter().copied().collect(), Vec::new());
        for (program, address) in raising {
            // The slots of a health action are there to be left without a handler.
            let is_call = !matches!(program.action(address), Some(Action::HealthDamage(_) | Action::Crush { .. }));
            for event in raised_by(program, address) {
                raised.insert(event);
                unanswered.extend(
                    (is_call && is_named(event) && self.handlers_of(event).is_empty())
                        .then_some((event, program.place(address))),
                );
            }
        }
        let handled: Vec<_> = self
            .handlers
            .keys()
            .map(|event| event.spelling())
            .filter_map(|(name, is_custom)| is_custom.then_some(name))
            .collect();
        let missed: Vec<_> = unanswered.iter().map(|(event, _)| event.spelling().0).collect();
        for (event, place) in unanswered {
            let name = event.spelling().0;
            let unquoted = crate::vocabulary::EVENTS
                .iter()
                .any(|word| word.name == name)
                .then(|| format!("the game's own `{name}` is called without quotes"));
            let help = unquoted.or_else(|| did_you_mean(name, &handled));
            self.warn("no-handler", place, format!("no pattern handles {event}, so this does nothing"), help);
        }

        let is_game = self.subject.entities.dialect != Dialect::Classic && self.subject.timeline.is_none();
        for (_, handler) in self.all_handlers().filter(|(_, handler)| handler.is_custom) {
            let (event, name) = (handler.event, handler.event.spelling().0);
            if raised.contains(&event) || event.comes_by_itself() {
                continue;
            }
            let meant = Event::built_in(&name.split(' ').collect::<Vec<_>>())
                .word()
                .filter(|word| word.name != name || word.grammar.is_empty() || word.grammar.starts_with('['))
                .map(|_| format!("the game's own `{name}` has no quotes"));
            let help = meant.or_else(|| did_you_mean(name, &missed));
            // A game's missions raise hundreds of events that its rules never do.
            if help.is_some() || !is_game || self.handlers.len() < 100 {
                let help =
                    help.unwrap_or_else(|| "if a mission or the host does, add `; allow(never-raised)`".to_owned());
                self.warn("never-raised", &handler.place, format!("nothing raises {event}"), help);
            }
        }
    }

    pub(super) fn check_overloads(&mut self) {
        for (pattern, handler) in self.all_handlers() {
            let code = &self.program.code()[handler.code.start as usize..handler.code.end as usize];
            let mut body_end = 0;
            for (op, address) in code.iter().zip(handler.code.clone()) {
                match *op {
                    Op::Perform { next, .. } => body_end = body_end.max(next),
                    Op::Inherited if !handler.overloads => {
                        let message = "`inherited` does nothing here, since this handler is no `overload`".to_owned();
                        self.warn(
                            "stray-inherited",
                            self.program.place(address),
                            message,
                            "without it, the other handlers run anyway".to_owned(),
                        );
                    }
                    Op::Inherited if address < body_end => {
                        self.warn(
                            "stray-inherited",
                            self.program.place(address),
                            "`inherited` does nothing among nested actions".to_owned(),
                            None,
                        );
                    }
                    _ => {}
                }
            }
            let is_terrain = |start| {
                self.subject.terrains.patterns.iter().flat_map(|own| &own.handlers).any(|own| own.code.start == start)
            };
            let hider = self.handlers_of(handler.event).iter().find(|(later_pattern, later)| {
                let inherits =
                    || later.code.clone().any(|address| matches!(self.program.code()[address as usize], Op::Inherited));
                let is_rival = || is_terrain(later.code.start) == is_terrain(handler.code.start);
                later.overloads
                    && later.code.start > handler.code.start
                    && pattern.props.contains_all(&later_pattern.props)
                    && !inherits()
                    && is_rival()
            });
            if let Some((_, hider)) = hider.filter(|_| code.len() > 1) {
                let help =
                    format!("the `overload` at {} applies wherever this does, and has no `inherited`", hider.place);
                self.warn(
                    "hidden-handler",
                    &handler.place,
                    format!("this handler of {} never runs", handler.event),
                    help,
                );
            }
        }
    }

    pub(super) fn check_flags(&mut self) {
        let all = self.programs().flat_map(|program| addresses(program).map(move |address| (program, address)));
        let (mut set, mut known, mut tested, mut names) =
            (FxHashSet::default(), FxHashSet::default(), Vec::new(), Vec::new());
        for (program, address) in all {
            let (place, text) = (program.place(address), program.note(address).map_or("", |note| &note.text));
            let name = text.split('"').nth(1).unwrap_or_default();
            let flag = match program.code()[address as usize] {
                Op::Set { flag, on } => {
                    let flag = program.flags().name(flag);
                    if on && set.insert(flag) {
                        names.push(name);
                    }
                    flag
                }
                Op::TestFlag(flag, _) => {
                    let flag = program.flags().name(flag);
                    tested.push((flag, name, place));
                    flag
                }
                _ => continue,
            };
            let dialect = self.subject.entities.dialect;
            if std::ptr::eq(program, self.program)
                && known.insert(flag)
                && known.len() == MAX_FLAGS + 1
                && dialect != Dialect::Classic
            {
                let message = format!("\"{name}\" is one flag too many: the `{dialect}` game takes {MAX_FLAGS} in all");
                self.warn(
                    "too-many-flags",
                    place,
                    message,
                    "tags have no such limit: see `tags add` and `tagged`".to_owned(),
                );
            }
        }
        let queries = self.subject.timeline.iter().flat_map(|(_, queries)| queries);
        tested.extend(queries.filter_map(|query| match query.condition {
            Condition::Flag(flag) => Some((flag, query.text.as_str().rsplit('"').nth(1)?, &query.place)),
            _ => None,
        }));
        for (_, name, place) in tested.into_iter().filter(|(flag, ..)| !set.contains(flag)) {
            self.warn(
                "flag-never-set",
                place,
                format!("nothing turns the flag \"{name}\" on"),
                did_you_mean(name, &names),
            );
        }
    }
}
