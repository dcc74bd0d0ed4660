//! What comes to a logic object, handed to its class.

use std::sync::Arc;

use super::{damage, devices, movers, shows, triggers, usables};
use crate::actions::{Dispatch, Sim, riding, states, timers};
use crate::entity::{EntityId, Switch};
use crate::error::Outcome;
use crate::model::{Class, Heeds, Logic};
use crate::systems::health::is_lethal;
use crate::systems::logic::{Instigator, MoverStatus, Origin, PendingAction, Signal, can_touch};
use crate::systems::timers::TimerKey;

/// Gives a new logic object its first state. No rule runs yet.
pub fn install(sim: &mut Sim, id: EntityId) {
    if let Some(logic) = devices::logic_of(sim, id)
        && sim.level.install(id, &logic.class, sim.entities[id].state.pose)
    {
        rewind(sim, id, &logic);
    }
}

fn rewind(sim: &mut Sim, id: EntityId, logic: &Logic) {
    sim.level.devices.reset(id);
    timers::cancel(sim, id, TimerKey::Device);
    timers::cancel_named(sim, id, devices::DELAYED_TARGETS.into());
    if logic.starts_disabled || sim.entities[id].stored(Switch::Enabled.key()).is_some() {
        devices::set_enabled(sim, id, !logic.starts_disabled);
    }
    if logic.starts_locked || sim.entities[id].stored(Switch::Locked.key()).is_some() {
        devices::set_locked(sim, id, logic.starts_locked);
    }
    match &logic.class {
        Class::Mover(_) => movers::show(sim, id, MoverStatus::Closed),
        Class::Usable(usable) => usables::show(sim, id, usable),
        Class::Show(_) | Class::Cutscene(_) => states::switch(sim, id, Switch::Active, false),
        _ => {}
    }
}

/// Puts an object back as it started.
pub fn reset(sim: &mut Sim, id: EntityId, logic: &Logic) {
    movers::drop_passenger(sim, id);
    rewind(sim, id, logic);
    if let Class::Mover(_) = logic.class {
        let pose = riding::target_pose(sim, id);
        sim.bodies_mut().put(id, pose);
        riding::carry_load(sim, id);
    }
}

/// Comes with an object's `spawn` event.
pub fn start_up(world: &mut impl Dispatch, id: EntityId) -> Outcome {
    let Some(logic) = live_logic(world, id) else { return Ok(()) };
    match &logic.class {
        _ if world.entities[id].health.is_some_and(|health| is_lethal(health.value)) => damage::wreck(world, id)?,
        Class::WorldStart { target, only_once } if world.level.start_world(logic.key, *only_once) => {
            devices::signal_target(world, id, Some(*target), Signal::Trigger, Instigator::Nobody);
        }
        Class::Show(show) if show.starts_on => shows::switch_show(world, id, show, true)?,
        Class::Cutscene(cutscene) => shows::review_cutscene(world, id, cutscene)?,
        _ => {}
    }
    Ok(())
}

fn live_logic(sim: &Sim, id: EntityId) -> Option<Arc<Logic>> {
    if sim.entities.is_live(id) { devices::logic_of(sim, id) } else { None }
}

/// Enables or disables an entity. A hazard or a cutscene that wakes notices who is in it.
pub fn enable(world: &mut impl Dispatch, id: EntityId, is_on: bool) -> Outcome {
    let wakes = is_on && world.level.is_inert(&world.entities, id);
    devices::set_enabled(world, id, is_on);
    match devices::logic_of(world, id).as_ref().map(|logic| &logic.class) {
        Some(Class::Hazard(hazard)) if wakes => {
            let victims = world.level.devices.touching(id).to_vec();
            victims.into_iter().try_for_each(|victim| damage::hurt_by_hazard(world, id, hazard, victim))
        }
        Some(Class::Cutscene(cutscene)) if wakes => shows::review_cutscene(world, id, cutscene),
        _ => Ok(()),
    }
}

/// An object has got a `trigger`, or an `untrigger`.
pub fn take_signal(world: &mut impl Dispatch, id: EntityId, class: &Class, signal: Signal, origin: Origin) -> Outcome {
    let is_on = signal == Signal::Trigger;
    let admits = |filter| devices::is_admitted(world, filter, Heeds::TRIGGER, origin);
    match class {
        Class::Trigger(trigger) if !is_on => triggers::pass_untrigger(world, id, trigger, origin.instigator)?,
        Class::Trigger(trigger) if admits(&trigger.filter) => {
            triggers::stimulate(world, id, trigger, origin.instigator)?
        }
        Class::Mover(mover) if !is_on || admits(&mover.filter) => {
            movers::signal(world, id, mover, signal, origin.instigator)?
        }
        Class::CodeMaster(code) => triggers::enter_code(world, id, code, signal, origin),
        Class::Relay([on_trigger, on_untrigger]) => {
            if let Some(answer) = if is_on { on_trigger } else { on_untrigger } {
                let letter = devices::letter_from(world, id, answer.clone(), origin.instigator);
                devices::post(world, letter, true)?;
            }
        }
        Class::Show(show) if !show.is_static => shows::switch_show(world, id, show, is_on)?,
        Class::Cutscene(cutscene) if is_on => {
            world.level.devices.cutscenes.entry(id).is_triggered = true;
            shows::review_cutscene(world, id, cutscene)?;
        }
        _ => {}
    }
    Ok(())
}

/// One of an object's timers is due.
pub fn resume(world: &mut impl Dispatch, id: EntityId, action: PendingAction) -> Outcome {
    let Some(logic) = devices::logic_of(world, id) else { return Ok(()) };
    match (action, &logic.class) {
        (PendingAction::Fire(instigator), Class::Trigger(trigger)) => triggers::fire(world, id, trigger, instigator)?,
        (PendingAction::Close, Class::Mover(mover)) => movers::send_to_key(world, id, mover, 0),
        (PendingAction::Hurt(victim), Class::Hazard(hazard)) => damage::hurt_by_hazard(world, id, hazard, victim)?,
        (PendingAction::Replay, Class::Show(show)) => shows::switch_show(world, id, show, true)?,
        (PendingAction::Finish, Class::Show(show)) => shows::switch_show(world, id, show, false)?,
        (PendingAction::Finish, Class::Cutscene(cutscene)) => shows::finish_cutscene(world, id, cutscene)?,
        _ => {}
    }
    Ok(())
}

/// Something has entered one of an object's volumes, or has left one.
pub fn notice_overlap(world: &mut impl Dispatch, id: EntityId, other: EntityId) -> Outcome {
    let Some(logic) = live_logic(world, id).filter(|logic| !matches!(logic.class, Class::Mover(_))) else {
        return Ok(());
    };
    let begins = world.overlaps.is_inside(other, id) && can_touch(&world.entities, &world.space.scene, other, id);
    if !world.level.devices.set_touching(id, other, begins) || world.level.devices.is_disabled(id) {
        return Ok(());
    }
    let origin = Origin::touch_of(other);
    match &logic.class {
        Class::Trigger(trigger) if !begins => triggers::pass_untrigger(world, id, trigger, origin.instigator)?,
        Class::Trigger(trigger) if devices::is_admitted(world, &trigger.filter, Heeds::TOUCH, origin) => {
            triggers::stimulate(world, id, trigger, origin.instigator)?;
        }
        Class::Untouch(target) if world.level.devices.touching(id).is_empty() => {
            devices::signal_target(world, id, Some(*target), Signal::Trigger, origin.instigator);
        }
        Class::Hazard(hazard) if begins => damage::hurt_by_hazard(world, id, hazard, other)?,
        Class::Hazard(_) => timers::cancel(world, id, TimerKey::Hurt(other)),
        Class::Show(show) if begins => shows::switch_show(world, id, show, true)?,
        Class::Cutscene(cutscene) => shows::review_cutscene(world, id, cutscene)?,
        _ => {}
    }
    Ok(())
}

/// Something has run into an entity, which may be a mover.
pub fn notice_contact(world: &mut impl Dispatch, id: EntityId, other: EntityId) {
    if let Some(Logic { class: Class::Mover(mover), .. }) = live_logic(world, id).as_deref() {
        world.attempt(|world| movers::bump(world, id, mover, other));
    }
}

/// Comes before the physics, which takes each mover, child and glider where it is steered.
pub fn advance_movers(world: &mut impl Dispatch) {
    let sim = &mut **world;
    let moving = sim.level.movers_to_advance(&sim.entities);
    let advance = |&id: &EntityId| match devices::logic_of(sim, id).as_deref() {
        Some(Logic { class: Class::Mover(mover), .. }) => movers::advance(sim, id, mover),
        _ => false,
    };
    let arrivals: Vec<_> = moving.iter().map(advance).collect();
    riding::steer_all(world, &moving);
    for (id, has_arrived) in moving.into_iter().zip(arrivals) {
        if let Some(Logic { class: Class::Mover(mover), .. }) = live_logic(world, id).as_deref() {
            world.journal.follow_motion([id]);
            world.attempt(|world| damage::crush_blockers(world, id, mover));
            if has_arrived && world.entities.is_live(id) {
                world.attempt(|world| movers::arrive(world, id, mover));
            }
        }
    }
}
