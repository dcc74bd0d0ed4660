//! What all logic objects have in common: switches, settings, timers and letters.

use std::sync::Arc;

use brisance_rules::{Message, Symbol, message};

use crate::actions::{Dispatch, Job, Sim, states, timers};
use crate::entity::{Context, EntityId, Switch, Value};
use crate::error::Outcome;
use crate::model::{Filter, Heeds, Logic};
use crate::systems::logic::{Instigator, Letter, Origin, PendingAction, Signal, admits};
use crate::systems::timers::TimerKey;

/// The name of the timers of a list's entries.
pub const DELAYED_TARGETS: &str = "delayed targets";

pub fn logic_of(sim: &Sim, id: EntityId) -> Option<Arc<Logic>> {
    sim.entities[id].kind().logic.clone()
}

pub fn set_enabled(sim: &mut Sim, id: EntityId, is_on: bool) {
    sim.level.devices.common.entry(id).is_disabled = !is_on;
    states::switch(sim, id, Switch::Enabled, is_on);
}

pub fn set_locked(sim: &mut Sim, id: EntityId, is_on: bool) {
    sim.level.devices.common.entry(id).is_locked = is_on;
    states::switch(sim, id, Switch::Locked, is_on);
}

/// The value that a message has assigned to a property, if one has.
pub fn assigned(sim: &Sim, id: EntityId, property: &str) -> Option<Symbol> {
    sim.entities[id].stored(property.into()).map(Value::symbol)
}

/// A figure of an object's definition, unless a message has assigned another.
pub fn setting(sim: &Sim, id: EntityId, property: &str, defined: f32) -> f32 {
    assigned(sim, id, property).and_then(|text| message::number(text.as_str()).ok()).unwrap_or(defined)
}

/// Has an object do something later, in place of what it was going to do.
pub fn put_off(sim: &mut Sim, id: EntityId, seconds: f32, action: PendingAction) {
    let key = if let PendingAction::Hurt(victim) = action { TimerKey::Hurt(victim) } else { TimerKey::Device };
    timers::start(sim, id, seconds, key, None, Job::Device(action));
}

/// Whether a filter lets that sort of stimulus through from that origin.
pub fn is_admitted(sim: &Sim, filter: &Filter, stimulus: Heeds, origin: Origin) -> bool {
    admits(&sim.entities, filter, stimulus, origin, |id, item| sim.items.count(id, item) > 0)
}

/// The context of an object's event, whose effector is whoever began it.
pub fn context_for(id: EntityId, instigator: Instigator) -> Context {
    Context { effector: instigator.entity(), ..Context::of(id) }
}

pub fn letter_from(sim: &Sim, id: EntityId, message: Arc<Message>, instigator: Instigator) -> Letter {
    Letter::new(message, Origin { sender: Some(id), instigator }, sim.entities[id].kind().place.clone())
}

/// Queues a letter for the end of the tick.
pub fn queue(sim: &mut Sim, letter: Letter) {
    sim.level.mail.push(letter, sim.journal.reason());
}

/// Queues a letter, or with `at_once` delivers it.
pub fn post(world: &mut impl Dispatch, letter: Letter, at_once: bool) -> Outcome {
    if !at_once {
        queue(world, letter);
        return Ok(());
    }
    let letter = world.level.mail.stamp(letter, world.journal.reason());
    world.deliver(&letter)
}

/// Queues a signal for an object's target, which a message may have changed.
pub fn signal_target(sim: &mut Sim, id: EntityId, target: Option<Symbol>, signal: Signal, instigator: Instigator) {
    if let Some(target) = assigned(sim, id, "target").or(target).filter(|target| !target.is_empty()) {
        queue(sim, letter_from(sim, id, signal.message_to(target), instigator));
    }
}
