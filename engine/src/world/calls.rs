//! The handlers that are running inside each other, and the limits on them.

use std::sync::Arc;

use brisance_rules::compile::Linkage;
use brisance_rules::source::Diagnostic;
use brisance_rules::vm::{Exit, LONGEST_SHORTCUT};
use brisance_rules::vocabulary::Event;

use crate::actions::Reply;
use crate::entity::{EntityId, LOOP_REPEATS};
use crate::error::Outcome;

/// How deep events and nested actions may lie inside each other. Each takes some of the thread's stack.
const MAX_DEPTH: usize = 400;
/// What one tick may take, or one command between ticks. Nested actions count as an event.
const MAX_EVENTS: u64 = 10_000_000;
const MAX_INSTRUCTIONS: u64 = 200_000_000;
/// Nearly all events nest less deeply than this, and a loop shows just as well without them.
const UNRECORDED_DEPTH: usize = 8;

#[derive(Clone, Default)]
pub struct Calls {
    /// What the running handlers have answered so far.
    pub reply: Reply,
    /// The events that are being handled, outermost first. `None` stands for nested actions.
    pub stack: Vec<(EntityId, Option<Event>)>,
    depth: usize,
    events: u64,
    instructions: u64,
    /// Whether a tick is under way, all of which has one budget.
    is_stepping: bool,
    /// A handler needs its linkage while the world is changing, and an atomic count costs as much as a
    /// short handler does. So counted references are kept for the next event.
    spares: [Option<Arc<Linkage>>; 32],
}

impl Calls {
    pub fn begin_tick(&mut self) {
        self.is_stepping = true;
    }

    pub fn end_tick(&mut self) {
        self.is_stepping = false;
        self.events = 0;
        self.instructions = 0;
    }

    #[inline(always)]
    pub fn enter(&mut self) {
        self.depth += 1;
        self.events += 1;
    }

    #[inline(always)]
    pub fn leave(&mut self) {
        self.depth -= 1;
        if !self.is_busy() {
            self.end_tick();
        }
    }

    #[inline(always)]
    pub fn charge(&mut self, instructions: u32) {
        self.instructions += u64::from(instructions);
    }

    /// An event that the interpreter has to finish is counted when that enters it.
    #[inline(always)]
    pub fn charge_shortcut(&mut self, exit: &Exit) {
        let is_over = exit.rest.is_none();
        if self.is_busy() || !is_over {
            self.events += u64::from(exit.events) + u64::from(is_over);
            self.charge(exit.instructions);
        }
    }

    #[inline(always)]
    pub fn is_busy(&self) -> bool {
        (self.depth > 0) | self.is_stepping
    }

    /// Whether the next event has to go on the stack, and be held to the limits. No limit is passed inside a shortcut.
    #[inline(always)]
    pub fn needs_care(&self) -> bool {
        (self.depth >= UNRECORDED_DEPTH) | self.is_over_budget(LONGEST_SHORTCUT.into())
    }

    /// Whether it would be, with `more` events or instructions.
    #[inline(always)]
    fn is_over_budget(&self, more: u64) -> bool {
        (self.events > MAX_EVENTS - more) | (self.instructions > MAX_INSTRUCTIONS - more)
    }

    /// A counted reference to `linkage`, and the shelf to put it back on.
    #[inline(always)]
    pub fn borrow(&mut self, linkage: &Arc<Linkage>) -> (Arc<Linkage>, usize) {
        let shelf = (Arc::as_ptr(linkage).addr() / 16 + self.depth) % self.spares.len();
        (
            self.spares[shelf].take().filter(|spare| Arc::ptr_eq(spare, linkage)).unwrap_or_else(|| linkage.clone()),
            shelf,
        )
    }

    #[inline(always)]
    pub fn put_back(&mut self, linkage: Arc<Linkage>, shelf: usize) {
        self.spares[shelf] = Some(linkage);
    }

    /// Fails if one more event on the entity of that name shows an endless loop, or passes a limit.
    pub fn check(&self, target: EntityId, name: &str, event: Option<Event>) -> Outcome {
        let stack = &self.stack;
        if stack.len() < LOOP_REPEATS && !self.is_over_budget(0) {
            return Ok(());
        }
        let repeats = stack.iter().filter(|&&call| event.is_some() && call == (target, event)).count();
        let lap = |start: usize| {
            let events = stack[start..].iter().filter_map(|(_, event)| *event).chain(event);
            events.map(|event| event.to_string()).collect::<Vec<_>>().join(" -> ")
        };
        let limit = |message| Diagnostic::error("limit", message);
        let fault = match stack.iter().rposition(|&(_, earlier)| earlier.is_some() && earlier == event) {
            Some(start) if repeats >= LOOP_REPEATS => {
                Diagnostic::error("endless-loop", format!("an endless loop on `{name}`: {}", lap(start)))
                    .help("guard it with a flag, or put a `delay` in between".to_owned())
            }
            Some(start) if stack.len() >= MAX_DEPTH => Diagnostic::error(
                "endless-loop",
                format!("an endless loop, from one entity to the next: {}", lap(start)),
            ),
            _ if stack.len() >= MAX_DEPTH + LOOP_REPEATS => limit(format!("events nest more than {MAX_DEPTH} deep")),
            _ if self.events > MAX_EVENTS => {
                limit(format!("one tick takes more than {MAX_EVENTS} events, on `{name}`"))
            }
            _ if self.instructions > MAX_INSTRUCTIONS => {
                limit(format!("one tick takes more than {MAX_INSTRUCTIONS} instructions, on `{name}`"))
            }
            _ => return Ok(()),
        };
        Err(fault.into())
    }
}
