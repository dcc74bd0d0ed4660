//! Raising events: the world as the host of the virtual machine.

use std::sync::Arc;

use brisance_rules::compile::{Chain, Linkage};
use brisance_rules::source::Diagnostic;
use brisance_rules::vm::{self, Host, Site};
use brisance_rules::vocabulary::{Action, Condition, Event};
use brisance_rules::{Flag, Tags};

use super::context::Context;
use super::entity::Marks;
use super::profile::Profiled;
use super::{EntityId, Happening, Outcome, Record, World};

/// An entity that runs the same line so often in one chain of causes is in an endless loop.
pub const LOOP_REPEATS: usize = 64;
/// Events and nested actions inside each other. Each takes some of the thread's stack.
const MAX_DEPTH: usize = 400;
/// What one tick may take, or one command between ticks. Nested actions count as an event.
const MAX_EVENTS: u64 = 10_000_000;
const MAX_INSTRUCTIONS: u64 = 200_000_000;

/// Nearly all events nest less deeply than this, and a loop shows just as well without them.
const UNRECORDED_DEPTH: usize = 8;

#[derive(Clone, Default)]
pub struct Calls {
    depth: usize,
    /// The events that are being handled, outermost first. `None` stands for nested actions.
    stack: Vec<(EntityId, Option<Event>)>,
    events: u64,
    instructions: u64,
    /// Whether a tick is under way, all of which has one budget.
    pub is_stepping: bool,
    /// A handler needs its linkage while the world is changing, and an atomic count costs as much as a
    /// short handler does. So counted references are kept for the next event.
    spares: [Option<Arc<Linkage>>; 32],
}

impl Calls {
    #[inline(always)]
    fn enter(&mut self) {
        (self.depth, self.events) = (self.depth + 1, self.events + 1);
    }

    #[inline(always)]
    fn leave(&mut self) {
        self.depth -= 1;
        if !self.is_busy() {
            (self.events, self.instructions) = (0, 0);
        }
    }

    pub fn end_tick(&mut self) {
        (self.is_stepping, self.events, self.instructions) = (false, 0, 0);
    }

    #[inline(always)]
    fn is_over_budget(&self) -> bool {
        (self.events > MAX_EVENTS) | (self.instructions > MAX_INSTRUCTIONS)
    }

    #[inline(always)]
    pub fn is_busy(&self) -> bool {
        (self.depth > 0) | self.is_stepping
    }
}

#[doc(hidden)]
impl Host for World {
    type Context = Context;
    type Fault = Box<Diagnostic>;

    #[inline(never)]
    fn test(&mut self, condition: &Condition, context: &Context) -> bool {
        self.holds(condition, context)
    }

    #[inline(always)]
    fn is_set(&self, flag: Flag, context: &Context) -> bool {
        self.entities[context.target].flags.contains(flag)
    }

    #[inline(always)]
    fn draw(&mut self, context: &Context) -> f32 {
        self.entities[context.target].dice.unit()
    }

    #[inline(always)]
    fn value(&self, context: &Context) -> Option<f32> {
        context.value
    }

    #[inline(always)]
    fn digests(&self, context: &Context) -> [u32; 2] {
        [
            context.volume.as_ref().map_or(0, |part| part.digest),
            context.stuff.as_ref().map_or(0, |stuff| stuff.tags.digest()),
        ]
    }

    #[inline(always)]
    fn volume_has(&self, tags: &Tags, context: &Context) -> bool {
        let Some(part) = &context.volume else { return false };
        tags.is_only(part.name) || self.volume_of(context).is_some_and(|volume| volume.traits.tags.contains_all(tags))
    }

    #[inline(always)]
    fn stuff_has(&self, tags: &Tags, context: &Context) -> bool {
        context.stuff.as_ref().is_some_and(|stuff| stuff.tags.contains_all(tags))
    }

    #[inline(always)]
    fn set(&mut self, flag: Flag, on: bool, site: Site, context: &Context) {
        self.journal.mix(site.address.into());
        self.entities[context.target].flags.set(flag, on);
    }

    #[inline(never)]
    fn perform(&mut self, action: &Action, site: Site, context: &Context) -> Outcome {
        self.journal.mix(site.address.into());
        self.act(action, site, context).map_err(|fault| blame(fault, site))
    }

    #[inline(always)]
    fn charge(&mut self, instructions: u32) {
        self.calls.instructions += u64::from(instructions);
    }

    fn raise(&mut self, event: Event, site: Site, context: &Context) -> Outcome {
        if event == Event::CHECK_STRUCTURE {
            self.lose_part(context.target)?;
        }
        let terrain = context.terrain.map(|terrain| self.terrains.linkage(terrain as usize));
        match terrain.and_then(|linkage| Some((linkage.chain(event)?, linkage.clone()))) {
            Some((chain, linkage)) => self.handle(event, &linkage, chain, context),
            None => self.fire(event, context),
        }
        .map_err(|fault| blame(fault, site))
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
    pub(super) fn fire(&mut self, event: Event, context: &Context) -> Outcome {
        self.look_up_and_handle(event, context)
    }

    #[inline(always)]
    fn look_up_and_handle(&mut self, event: Event, context: &Context) -> Outcome {
        let linkage = &self.entities[context.target].linkage;
        let Some(chain) = linkage.chain(event) else { return Ok(()) };
        let shelf = (Arc::as_ptr(linkage).addr() / 16 + self.calls.depth) % self.calls.spares.len();
        let linkage = self.calls.spares[shelf]
            .take()
            .filter(|spare| Arc::ptr_eq(spare, linkage))
            .unwrap_or_else(|| linkage.clone());
        let outcome = self.handle(event, &linkage, chain, context);
        self.calls.spares[shelf] = Some(linkage);
        outcome
    }

    /// The same from a phase of the tick. A deleted entity gets nothing, and a fault is kept.
    #[inline]
    pub(super) fn emit(&mut self, event: Event, context: &Context) {
        if self.is_live(context.target) {
            let outcome = self.look_up_and_handle(event, context);
            self.survive(outcome);
        }
    }

    /// Also raises the quoted twin that Gates of Hell has for the event.
    #[inline(always)]
    pub(super) fn emit_with_effect(&mut self, event: Event, effect: Event, context: &Context) {
        self.emit(event, context);
        if self.content.0.laws.raises_effect_events {
            self.emit(effect, context);
        }
    }

    #[inline(always)]
    pub(super) fn is_live(&self, id: EntityId) -> bool {
        self.entities.get(id).is_some_and(|entity| !entity.is(Marks::DELETED))
    }

    #[inline(always)]
    pub(super) fn handle(&mut self, event: Event, linkage: &Linkage, chain: Chain, context: &Context) -> Outcome {
        self.journal
            .mix(self.clock << 32 ^ u64::from(linkage.handlers(chain)[0].entry) ^ context.target.to_bits() << 12);
        let is_watched = self.journal.records.is_some() | self.debug.events | self.is_followed();
        if is_watched | (self.calls.depth >= UNRECORDED_DEPTH) | self.calls.is_over_budget() {
            return self.handle_with_care(event, linkage, chain, context);
        }
        self.calls.enter();
        let outcome = vm::dispatch(self, linkage, chain, context);
        self.calls.leave();
        outcome
    }

    /// Whether someone wants to know of each instruction.
    #[inline(always)]
    fn is_followed(&self) -> bool {
        self.profile.is_some() | self.recorder.is_some() | self.story.is_some()
    }

    #[cold]
    fn handle_with_care(&mut self, event: Event, linkage: &Linkage, chain: Chain, context: &Context) -> Outcome {
        if self.journal.records.is_some() || self.debug.events {
            self.record(event, linkage, chain, context);
        }
        self.nested(context.target, Some(event), |world| match world.is_followed() {
            true => {
                let what = (world.recorder.is_some() || world.story.is_some())
                    .then(|| world.describe(event, linkage, chain, context));
                Profiled::run(world, context.target, what, |host| vm::dispatch(host, linkage, chain, context))
            }
            false => vm::dispatch(world, linkage, chain, context),
        })
    }

    /// Runs the nested actions of the action at `site`, if it has any.
    pub(super) fn run_body(&mut self, site: Site, context: &Context) -> Outcome {
        site.body().map_or(Ok(()), |body| self.run_code(body, context))
    }

    pub(super) fn run_code(&mut self, entry: Site, context: &Context) -> Outcome {
        self.nested(context.target, None, |world| match world.is_followed() {
            true => Profiled::run(world, context.target, None, |host| vm::run(host, entry, context)),
            false => vm::run(world, entry, context),
        })
    }

    fn nested(&mut self, target: EntityId, event: Option<Event>, run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if self.calls.stack.len() >= LOOP_REPEATS || self.calls.is_over_budget() {
            self.check_calls(target, event)?;
        }
        self.calls.stack.push((target, event));
        self.calls.enter();
        let outcome = run(self);
        self.calls.leave();
        self.calls.stack.pop();
        outcome
    }

    #[cold]
    fn check_calls(&self, target: EntityId, event: Option<Event>) -> Outcome {
        let Calls { stack, events, instructions, .. } = &self.calls;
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
            _ if *events > MAX_EVENTS => {
                Diagnostic::error("limit", format!("one tick takes more than {MAX_EVENTS} events, on `{name}`"))
            }
            _ if *instructions > MAX_INSTRUCTIONS => Diagnostic::error(
                "limit",
                format!("one tick takes more than {MAX_INSTRUCTIONS} instructions, on `{name}`"),
            ),
            _ => return Ok(()),
        };
        Err(fault.into())
    }

    fn describe(&self, event: Event, linkage: &Linkage, chain: Chain, context: &Context) -> Happening {
        let first = &linkage.handlers(chain)[0];
        let meaning = match event {
            Event::BLAST | Event::BLAST_HIT | Event::BLAST_WREAKED => "energy",
            Event::CONTACT | Event::GROUND_HIT | Event::HIT => "speed",
            _ => "value",
        };
        Happening::Event {
            spelling: first.spelling,
            is_custom: first.is_custom,
            volume: context.volume.map(|volume| volume.name),
            component: context.component.map(|component| component.name),
            effector: self.effector_of(context).map(|effector| effector.name.clone()),
            name: context.name,
            value: context.value.map(|value| (meaning, if meaning == "speed" { value.abs() } else { value })),
        }
    }

    #[cold]
    fn record(&mut self, event: Event, linkage: &Linkage, chain: Chain, context: &Context) {
        let what = self.describe(event, linkage, chain, context);
        let place = Some(linkage.program().place(linkage.handlers(chain)[0].entry).clone());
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
