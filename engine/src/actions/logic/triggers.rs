//! Triggers, lists and code masters.

use brisance_rules::Symbol;
use brisance_rules::vocabulary::Event;

use super::devices;
use crate::actions::{Dispatch, Job, Sim, states, timers};
use crate::entity::{Context, EntityId, Marks};
use crate::error::Outcome;
use crate::model::{Class, CodeMaster, Trigger};
use crate::systems::logic::{CodeResult, Instigator, Origin, PendingAction, Signal, slave_of, targets_of};
use crate::systems::timers::TimerKey;

/// Counts a stimulus that a trigger's filter has admitted. If that activates the trigger, it fires now or after its delay.
pub fn stimulate(world: &mut impl Dispatch, id: EntityId, trigger: &Trigger, instigator: Instigator) -> Outcome {
    let now = world.clock.seconds();
    if !world.level.devices.stimulate_trigger(id, &trigger.filter, now) {
        return Ok(());
    }
    let delay = devices::setting(world, id, "delay", trigger.delay);
    if delay <= 0.0 {
        return fire(world, id, trigger, instigator);
    }
    world.level.devices.triggers.entry(id).activations.suspend();
    devices::put_off(world, id, delay, PendingAction::Fire(instigator));
    Ok(())
}

pub fn fire(world: &mut impl Dispatch, id: EntityId, trigger: &Trigger, instigator: Instigator) -> Outcome {
    let now = world.clock.seconds();
    world.level.devices.triggers.entry(id).activations.start_wait(&trigger.filter, now);
    if world.level.devices.is_disabled(id) {
        return Ok(());
    }
    world.entities[id].marks.insert(Marks::MESSAGED);
    let context = devices::context_for(id, instigator);
    world.call(Event::ACTIVATE, &context)?;
    if let Some(script) = trigger.script {
        states::announce(world, id, "script", &[script.as_str()]);
        world.call(Event::custom(script.as_str()), &Context { name: Some(script), ..context })?;
    }
    if let Some(cutscene) = trigger.cutscene {
        start_cutscene(world, id, cutscene, instigator);
    }
    trigger_targets(world, id, trigger, instigator)?;
    for message in &trigger.messages {
        let letter = devices::letter_from(world, id, message.clone(), instigator);
        devices::queue(world, letter);
    }
    Ok(())
}

/// The host hears of a cutscene whether or not the level has an object for it.
fn start_cutscene(sim: &mut Sim, id: EntityId, name: Symbol, instigator: Instigator) {
    states::announce(sim, id, "cutscene", &["trigger", name.as_str()]);
    let is_cutscene = |&other: &EntityId| matches!(sim.entities[other].kind().class(), Some(Class::Cutscene(_)));
    let target = sim.entities.named(name.as_str()).iter().any(is_cutscene).then_some(name);
    devices::signal_target(sim, id, target, Signal::Trigger, instigator);
}

fn trigger_targets(world: &mut impl Dispatch, id: EntityId, trigger: &Trigger, instigator: Instigator) -> Outcome {
    let targets = targets_of(trigger, devices::assigned(world, id, "target"));
    let sim = &mut **world;
    let picked =
        sim.level.devices.triggers.entry(id).pick_targets(trigger.order, targets.len(), &mut sim.entities[id].dice);
    let mut delay = 0.0;
    for &(target, own_delay) in &targets[picked] {
        let letter = devices::letter_from(world, id, Signal::Trigger.message_to(target), instigator);
        delay += own_delay;
        if delay > 0.0 {
            timers::start(
                world,
                id,
                delay,
                TimerKey::Unique,
                Some(devices::DELAYED_TARGETS.into()),
                Job::Send(Box::new(letter)),
            );
        } else {
            devices::post(world, letter, trigger.order.is_some())?;
        }
    }
    Ok(())
}

pub fn pass_untrigger(world: &mut impl Dispatch, id: EntityId, trigger: &Trigger, instigator: Instigator) -> Outcome {
    // Triggers that fire each other after a delay make a clock. An `untrigger` has none, and goes round only once.
    if trigger.keeps_untrigger || world.level.mail.has_come_round() {
        return Ok(());
    }
    targets_of(trigger, devices::assigned(world, id, "target")).into_iter().try_for_each(|(target, _)| {
        let letter = devices::letter_from(world, id, Signal::Untrigger.message_to(target), instigator);
        devices::post(world, letter, trigger.order.is_some())
    })
}

/// Gives a code master a signal, if that is from one of its slaves.
pub fn enter_code(sim: &mut Sim, id: EntityId, code: &CodeMaster, signal: Signal, origin: Origin) {
    let sender = origin.sender.and_then(|sender| sim.entities.get(sender));
    let Some(slave) = sender.and_then(|sender| slave_of(code, &sender.name)) else { return };
    match (sim.level.devices.code_masters.entry(id).enter(code, slave, signal), code.failure_target) {
        (CodeResult::Right, _) => devices::signal_target(sim, id, code.target, Signal::Trigger, origin.instigator),
        (CodeResult::Wrong, Some(target)) => {
            devices::queue(sim, devices::letter_from(sim, id, Signal::Trigger.message_to(target), origin.instigator))
        }
        _ => {}
    }
}
