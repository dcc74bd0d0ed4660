//! How an action has rules run. The world provides this, since it is the virtual machine's host.

use std::ops::{BitOr, DerefMut};

use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Argument, Event};
use brisance_rules::{Message, Symbol};

use super::sim::Sim;
use crate::entity::Context;
use crate::error::Outcome;
use crate::journal::Cause;
use crate::systems::logic::Letter;

/// What the handlers of an event have answered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    /// One of them has run `bullet_detonate`.
    pub stops_round: bool,
    /// One of them has run `hold`.
    pub holds: bool,
}

impl BitOr for Reply {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { stops_round: self.stops_round | other.stops_round, holds: self.holds | other.holds }
    }
}

/// A simulation that can run rules, and the host's own words.
pub trait Dispatch: DerefMut<Target = Sim> + Sized {
    /// Runs the target's handlers of an event from inside an action. A fault ends that action too.
    fn call(&mut self, event: Event, context: &Context) -> Outcome;

    /// Runs the handlers that the context's terrain has for an event, on the context's target. `None` if it has none.
    fn call_terrain(&mut self, event: Event, context: &Context) -> Option<Outcome>;

    /// Runs the code that starts at `entry`.
    fn run_code(&mut self, entry: Site, context: &Context) -> Outcome;

    /// Does work that no rule has asked for. A fault is kept for the end of the step, and the world goes on.
    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Outcome) -> Reply;

    /// Adds to what the running handlers answer.
    fn reply(&mut self, reply: Reply);

    /// Hands a letter to its receivers now. A message can ask for any action, as a rule can.
    fn deliver(&mut self, letter: &Letter) -> Outcome;

    fn ask_host(&mut self, word: Symbol, args: &[Argument], context: &Context) -> bool;

    fn call_host(&mut self, word: Symbol, args: &[Argument], context: &Context);

    /// Has the host's class of that name fill a layer. `None` if the host has no such class.
    fn fill_by_host(&mut self, class: Symbol, layer: Symbol, message: &Message) -> Option<Outcome>;

    /// Raises an event from a phase of the tick. A deleted entity gets nothing.
    fn raise(&mut self, event: Event, context: &Context) -> Reply;

    /// Also raises the quoted twin that Gates of Hell has for the event.
    #[inline(always)]
    fn raise_with_effect(&mut self, event: Event, effect: Event, context: &Context) -> Reply {
        let reply = self.raise(event, context);
        if self.laws().raises_effect_events { reply | self.raise(effect, context) } else { reply }
    }

    /// Raises an event in the rules of a terrain, if there is one.
    fn raise_on_terrain(&mut self, event: Event, terrain: Option<usize>, context: Context) {
        let context = Context { terrain: terrain.map(|index| index as u32), ..context };
        self.attempt(|world| world.call_terrain(event, &context).unwrap_or(Ok(())));
    }

    /// Runs the nested actions of the action at `site`, if it has any.
    fn run_body(&mut self, site: Site, context: &Context) -> Outcome {
        site.body().map_or(Ok(()), |body| self.run_code(body, context))
    }

    /// Does work whose harm is put down to `cause`.
    fn because_of<T>(&mut self, cause: Cause, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.journal.reason();
        self.journal.attribute(cause);
        let result = work(self);
        self.journal.follow(outer);
        result
    }
}
