//! Health that nothing dies of, and blasts that set themselves off.

use rustc_hash::FxHashSet;

use super::{Linter, go_together, own_code, raised_by};
use crate::compile::{Handler, Pattern};
use crate::vm::Address;
use crate::vocabulary::{Action, Condition, Event, Harm, Quantity, VolumeFlags};

impl<'a> Linter<'a> {
    pub(super) fn check_harm(&mut self) {
        for (pattern, handler) in self.all_handlers() {
            let is_harm = |&address: &Address| match self.program.action(address) {
                Some(Action::HealthDamage(damage)) => !matches!(damage.source, Harm::Count(loss) if loss <= 0.0),
                _ => false,
            };
            for address in handler.code.clone().filter(is_harm).collect::<Vec<_>>() {
                // Harm to a crew or to an effector is handled by that one's own patterns.
                let is_own = own_code(self.program, handler.code.clone()).any(|own| own == address);
                let is_meant = |other: &Pattern| !is_own || self.may_meet(pattern, other);
                let after = self.reached(raised_by(self.program, address), handler, is_meant);
                if !after.into_iter().any(|address| self.program.action(address).is_some_and(is_lethal)) {
                    let help = "health alone kills nobody: handle the event for \"killed\" with `{die}`".to_owned();
                    self.warn(
                        "no-death",
                        self.program.place(address),
                        "none of these events leads to `die`".to_owned(),
                        help,
                    );
                }
            }
            if matches!(handler.event, Event::BLAST | Event::BLAST_HIT) {
                self.check_blast_handler(pattern, handler);
            }
        }
    }

    /// Whether an entity of `own` may have `other` too. Of props that no known kind has, anything may be.
    fn may_meet(&self, own: &Pattern, other: &Pattern) -> bool {
        let mut kinds = self.subject.kinds.iter().filter(|props| props.contains_all(&own.props)).peekable();
        go_together(&own.props, &other.props)
            || kinds.peek().is_none()
            || kinds.any(|props| props.contains_all(&other.props))
    }

    /// The code of `handler`, and of all that `events` or its calls lead to in the patterns that are meant.
    fn reached(&self, mut events: Vec<Event>, handler: &Handler, is_meant: impl Fn(&Pattern) -> bool) -> Vec<Address> {
        let (mut seen, mut code): (FxHashSet<_>, Vec<_>) = (FxHashSet::default(), handler.code.clone().collect());
        events.extend(code.iter().flat_map(|&address| raised_by(self.program, address)));
        while let Some(event) = events.pop() {
            let is_new = seen.insert(event);
            for (_, handler) in self.handlers_of(event).iter().filter(|(pattern, _)| is_new && is_meant(pattern)) {
                code.extend(handler.code.clone());
                events.extend(handler.code.clone().flat_map(|address| raised_by(self.program, address)));
            }
        }
        code
    }

    fn check_blast_handler(&mut self, pattern: &Pattern, handler: &'a Handler) {
        let mut unguarded = Vec::new();
        self.find_unguarded(pattern, handler, 0.0, &mut FxHashSet::default(), &mut unguarded);
        let disarms = |address: Address| match self.program.action(address) {
            Some(Action::Volumes { flags, on: false, .. }) => flags.contains(VolumeFlags::BLAST),
            action => matches!(action, Some(Action::Delete | Action::Inactive(true) | Action::Shatter(_))),
        };
        if unguarded.is_empty()
            || self
                .reached(Vec::new(), handler, |other| go_together(&other.props, &pattern.props))
                .into_iter()
                .any(disarms)
        {
            return;
        }
        for address in unguarded {
            let help =
                "guard it with a flag, as in `{if not \"gone\" {set \"gone\"} ...}`, or delete the entity".to_owned();
            self.warn(
                "unguarded-blast",
                self.program.place(address),
                "the entity gets this blast too, and sets it off again".to_owned(),
                help,
            );
        }
    }

    /// The blasts that `handler` comes to by no test of the entity's state. It takes more than `threshold` to get here.
    fn find_unguarded(
        &self,
        pattern: &Pattern,
        handler: &Handler,
        threshold: f32,
        seen: &mut FxHashSet<Event>,
        found: &mut Vec<Address>,
    ) {
        let (mut guarded_until, mut limits) = (0, Vec::<(Address, f32)>::new());
        for address in own_code(self.program, handler.code.clone()) {
            limits.retain(|&(end, _)| address < end);
            let (op, least) = (
                self.program.code()[address as usize],
                limits.iter().fold(threshold, |most, &(_, limit)| most.max(limit)),
            );
            match (op, op.branch(), self.program.condition(address), self.program.action(address)) {
                _ if address < guarded_until => {}
                (_, Some(branch), Some(Condition::Above(Quantity::Value, limit)), _) => {
                    limits.extend(branch.wanted.then_some((branch.otherwise, limit)))
                }
                (
                    _,
                    _,
                    Some(
                        Condition::Volume(_) | Condition::Component(_) | Condition::Constant(true) | Condition::Rand(_),
                    ),
                    _,
                ) => {}
                (_, Some(_), ..) => guarded_until = self.program.note(address).map_or(0, |note| note.end),
                (.., Some(Action::Blastwave { charge, .. })) if charge.energy > least => found.push(address),
                _ if let Some(event) = self.program.event(address)
                    && seen.len() < 64
                    && seen.insert(event) =>
                {
                    let callees =
                        self.handlers_of(event).iter().filter(|(other, _)| go_together(&other.props, &pattern.props));
                    callees.for_each(|(_, callee)| self.find_unguarded(pattern, callee, least, seen, found));
                }
                _ => {}
            }
        }
    }
}

fn is_lethal(action: &Action) -> bool {
    matches!(action, Action::Die | Action::Delete | Action::Hide(_))
        || matches!(action, Action::ThrowOff(throw) if throw.death_chance > 0.0)
}
