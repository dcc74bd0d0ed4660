//! Raising events: the world as the host of the virtual machine.

use std::sync::Arc;

use brisance_rules::compile::{Chain, Linkage};
use brisance_rules::source::Diagnostic;
use brisance_rules::vm::{self, Host, Site};
use brisance_rules::vocabulary::{Action, Condition, Event};

use super::context::Context;
use super::entity::Marks;
use super::{EntityId, Happening, Outcome, Record, World};

/// An entity that runs the same line so often in one chain of causes is in an endless loop.
pub const LOOP_REPEATS: usize = 64;
/// Events and nested actions inside each other. Each takes some of the thread's stack.
const MAX_DEPTH: usize = 400;
/// Events and nested actions that one event from outside may lead to.
const MAX_CASCADE: u32 = 4_000_000;

/// The events that are being handled, outermost first. `None` stands for nested actions.
#[derive(Clone, Default)]
pub struct Calls {
    stack: Vec<(EntityId, Option<Event>)>,
    cascade: u32,
}

impl Calls {
    pub fn is_busy(&self) -> bool {
        !self.stack.is_empty()
    }
}

#[doc(hidden)]
impl Host for World {
    type Context = Context;
    type Fault = Box<Diagnostic>;

    #[inline]
    fn test(&mut self, condition: &Condition, context: &Context) -> bool {
        self.holds(condition, context)
    }

    #[inline]
    fn perform(&mut self, action: &Action, site: Site, context: &Context) -> Outcome {
        self.journal.mix(site.address.into());
        self.act(action, site, context).map_err(|fault| blame(fault, site))
    }

    #[inline]
    fn raise(&mut self, event: Event, site: Site, context: &Context) -> Outcome {
        let terrain = context.terrain.map(|terrain| self.terrains.linkage(terrain as usize));
        match terrain.and_then(|linkage| Some((linkage.chain(event)?, linkage.clone()))) {
            Some((chain, linkage)) => self.handle(event, &linkage, chain, context),
            None => self.fire(event, context),
        }
        .map_err(|fault| blame(fault, site))
    }

    #[inline]
    fn observe(&mut self, site: Site) {
        if let Some(profile) = &mut self.profile {
            profile.enter(site);
        }
    }
}

/// A fault belongs to the innermost action that it passes.
#[cold]
fn blame(mut fault: Box<Diagnostic>, site: Site) -> Box<Diagnostic> {
    fault.place.get_or_insert_with(|| site.place().clone());
    fault
}

impl World {
    /// Runs the target's handlers of `event`, from inside an action.
    #[inline]
    pub(super) fn fire(&mut self, event: Event, context: &Context) -> Outcome {
        let linkage = &self.entities[context.target].linkage;
        match linkage.chain(event) {
            Some(chain) => self.handle(event, &Arc::clone(linkage), chain, context),
            None => Ok(()),
        }
    }

    /// The same from a phase of the tick. A deleted entity gets nothing, and a fault is kept.
    #[inline]
    pub(super) fn emit(&mut self, event: Event, context: &Context) {
        if self.is_live(context.target) {
            let outcome = self.fire(event, context);
            self.survive(outcome);
        }
    }

    /// Also raises the quoted twin that Gates of Hell has for the event.
    #[inline]
    pub(super) fn emit_with_effect(&mut self, event: Event, effect: Event, context: &Context) {
        self.emit(event, context);
        if self.content.0.laws.raises_effect_events {
            self.emit(effect, context);
        }
    }

    #[inline]
    pub(super) fn is_live(&self, id: EntityId) -> bool {
        self.entities.get(id).is_some_and(|entity| !entity.is(Marks::DELETED))
    }

    #[inline]
    pub(super) fn handle(&mut self, event: Event, linkage: &Linkage, chain: Chain, context: &Context) -> Outcome {
        let first = &linkage.handlers(chain)[0];
        self.journal.mix(self.clock << 40 ^ context.target.to_bits() << 20 ^ u64::from(first.entry));
        if self.journal.records.is_some() || self.debug.events {
            self.record(event, linkage, chain, context);
        }
        self.nested(context.target, Some(event), |world| vm::dispatch(world, linkage, chain, context))
    }

    /// Runs the nested actions of the action at `site`, if it has any.
    pub(super) fn run_body(&mut self, site: Site, context: &Context) -> Outcome {
        site.body().map_or(Ok(()), |body| self.run_code(body, context))
    }

    pub(super) fn run_code(&mut self, entry: Site, context: &Context) -> Outcome {
        self.nested(context.target, None, |world| vm::run(world, entry, context))
    }

    #[inline]
    fn nested(&mut self, target: EntityId, event: Option<Event>, run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let depth = self.calls.stack.len();
        self.calls.cascade = if depth == 0 { 0 } else { self.calls.cascade + 1 };
        if depth >= LOOP_REPEATS || self.calls.cascade > MAX_CASCADE {
            self.check_calls(target, event)?;
        }
        self.calls.stack.push((target, event));
        let caller = self.profile.as_ref().map(|profile| profile.running());
        let outcome = run(self);
        if let Some((profile, caller)) = self.profile.as_mut().zip(caller) {
            profile.switch_to(caller);
        }
        self.calls.stack.pop();
        outcome
    }

    #[cold]
    fn check_calls(&self, target: EntityId, event: Option<Event>) -> Outcome {
        let Calls { stack, cascade } = &self.calls;
        let name = &self.entities[target].name;
        let repeats = event.map_or(0, |_| stack.iter().filter(|&&call| call == (target, event)).count());
        let lap_start = stack.iter().rposition(|&(_, earlier)| earlier.is_some() && earlier == event);
        let lap = |start: usize| {
            let events: Vec<_> = stack[start..]
                .iter()
                .filter_map(|(_, event)| *event)
                .chain(event)
                .map(|event| event.to_string())
                .collect();
            events.join(" -> ")
        };
        let fault = match lap_start {
            Some(start) if repeats >= LOOP_REPEATS => {
                Diagnostic::error("endless-loop", format!("an endless loop on `{name}`: {}", lap(start)))
                    .help("guard it with a flag, or put a `delay` in between".to_owned())
            }
            Some(start) if stack.len() >= MAX_DEPTH => Diagnostic::error(
                "endless-loop",
                format!("an endless loop, from one entity to the next: {}", lap(start)),
            ),
            _ if stack.len() >= MAX_DEPTH + LOOP_REPEATS => {
                Diagnostic::error("limit", format!("events nest more than {MAX_DEPTH} deep"))
            }
            _ if *cascade > MAX_CASCADE => {
                Diagnostic::error("limit", format!("one event has led to more than {MAX_CASCADE} others, on `{name}`"))
            }
            _ => return Ok(()),
        };
        Err(fault.into())
    }

    #[cold]
    fn record(&mut self, event: Event, linkage: &Linkage, chain: Chain, context: &Context) {
        let first = &linkage.handlers(chain)[0];
        let meaning = match event {
            Event::BLAST | Event::BLAST_HIT | Event::BLAST_WREAKED => "energy",
            Event::CONTACT | Event::GROUND_HIT | Event::HIT => "speed",
            _ => "value",
        };
        let what = Happening::Event {
            spelling: first.spelling,
            is_custom: first.is_custom,
            volume: context.volume.map(|volume| volume.name),
            component: context.component.map(|component| component.name),
            effector: self.effector_of(context).map(|effector| effector.name.clone()),
            name: context.name,
            value: context.value.map(|value| (meaning, if meaning == "speed" { value.abs() } else { value })),
        };
        let place = Some(linkage.program().place(first.entry).clone());
        self.write_record(Record {
            time: self.time(),
            entity: self.entities[context.target].name.clone(),
            what,
            place,
        });
    }

    pub(super) fn write_record(&mut self, record: Record) {
        self.debug_record(&record);
        self.journal.records.iter_mut().for_each(|records| records.push(record.clone()));
    }
}
