//! Movers: gates, lifts and blades that go along their keys.

use brisance_rules::Message;
use brisance_rules::vocabulary::Event;

use super::devices;
use crate::actions::{Dispatch, Sim, crew, riding, states, timers};
use crate::entity::{Context, EntityId};
use crate::error::Outcome;
use crate::journal::Record;
use crate::model::{Behaviour, Heeds, Leg, Mover};
use crate::systems::logic::{
    Instigator, MoverCommand, MoverResponse, MoverSound, MoverStart, MoverState, MoverStatus, Origin, PendingAction,
    Signal, is_character,
};
use crate::systems::timers::TimerKey;

fn state(sim: &mut Sim, id: EntityId) -> &mut MoverState {
    sim.level.devices.movers.entry(id)
}

/// A `trigger` has passed a mover's filter, or an `untrigger` has come.
pub fn signal(
    world: &mut impl Dispatch,
    id: EntityId,
    mover: &Mover,
    signal: Signal,
    instigator: Instigator,
) -> Outcome {
    let now = world.clock.seconds();
    match world.level.devices.signal_mover(id, mover, signal, now) {
        MoverResponse::Ignore => {}
        MoverResponse::Close => send_to_key(world, id, mover, 0),
        MoverResponse::Stop => arrive(world, id, mover)?,
        MoverResponse::Locked => sound(world, id, mover, MoverSound::Locked),
        MoverResponse::Activate(start) => activate(world, id, mover, start, instigator)?,
    }
    Ok(())
}

fn activate(
    world: &mut impl Dispatch,
    id: EntityId,
    mover: &Mover,
    start: MoverStart,
    instigator: Instigator,
) -> Outcome {
    match start {
        MoverStart::GoTo(key) => send_to_key(world, id, mover, key),
        MoverStart::StayOpen(seconds) => devices::put_off(world, id, seconds, PendingAction::Close),
        MoverStart::Loop => {
            let leg = mover.path.first_leg(state(world, id).key, None);
            set_going(world, id, mover, leg);
        }
    }
    if let Some(rider) = instigator.entity()
        && mover.takes_instigator
        && state(world, id).is_moving()
        && world.entities.is_live(rider)
        && world.level.mounts.can_mount(&world.entities, rider, id)
    {
        drop_passenger(world, id);
        crew::set_parent(world, rider, Some(id))?;
        state(world, id).passenger = Some(rider);
    }
    world.call(Event::ACTIVATE, &devices::context_for(id, instigator))
}

/// Does what a message other than a signal asks. That passes the mover's filter by, but not its lock.
pub fn command(sim: &mut Sim, id: EntityId, mover: &Mover, message: &Message) -> Outcome {
    match state(sim, id).read_command(&mover.path, message)? {
        None => {}
        Some(MoverCommand::SetLocked(locks)) => {
            devices::set_locked(sim, id, locks);
            sound(sim, id, mover, if locks { MoverSound::Lock } else { MoverSound::Unlock });
        }
        Some(_) if sim.level.devices.is_locked(id) => sound(sim, id, mover, MoverSound::Locked),
        Some(MoverCommand::GoTo(key)) => send_to_key(sim, id, mover, key),
        Some(MoverCommand::JumpTo(key)) => {
            if let Some(leg) = state(sim, id).leg_straight_to(&mover.path, key) {
                set_going(sim, id, mover, leg);
            }
        }
    }
    Ok(())
}

/// Something has run into a mover. Characters never set it going so, and one that is under way would turn back at its own bumps.
pub fn bump(world: &mut impl Dispatch, id: EntityId, mover: &Mover, other: EntityId) -> Outcome {
    let origin = Origin::touch_of(other);
    let is_thing = world.entities[other].mass.is_some() && !is_character(&world.entities, &world.entities[other]);
    if is_thing && !state(world, id).is_moving() && devices::is_admitted(world, &mover.filter, Heeds::TOUCH, origin) {
        signal(world, id, mover, Signal::Trigger, origin.instigator)?;
    }
    Ok(())
}

pub fn send_to_key(sim: &mut Sim, id: EntityId, mover: &Mover, key: usize) {
    if let Some(leg) = state(sim, id).leg_toward(&mover.path, key) {
        set_going(sim, id, mover, leg);
    }
}

fn set_going(sim: &mut Sim, id: EntityId, mover: &Mover, leg: Leg) {
    timers::cancel(sim, id, TimerKey::Device);
    sim.write(Record::SetMoving(id));
    let status = sim.level.start_mover(id, mover, leg);
    show(sim, id, status);
    sound(sim, id, mover, status.sound());
    sound(sim, id, mover, MoverSound::Moving);
}

/// Stores what a mover is doing, and its last key.
pub fn show(sim: &mut Sim, id: EntityId, status: MoverStatus) {
    let key = state(sim, id).key.to_string();
    states::store(sim, id, "mover".into(), Some(status.name().into()));
    states::store(sim, id, "key".into(), Some(key.as_str().into()));
}

fn sound(sim: &mut Sim, id: EntityId, mover: &Mover, moment: MoverSound) {
    if let Some(sound) = moment.of(mover) {
        states::announce(
            sim,
            id,
            "sound",
            &[if moment == MoverSound::Moving { "loop" } else { "start" }, sound.as_str()],
        );
    }
}

/// Takes a mover along its path for one tick. Returns whether it has reached its goal.
pub fn advance(sim: &mut Sim, id: EntityId, mover: &Mover) -> bool {
    let speed = devices::setting(sim, id, "speed", mover.path.speed);
    let seconds = 1.0 / sim.clock.rate;
    state(sim, id).advance(&mover.path, speed, seconds)
}

/// Brings a mover to rest.
pub fn arrive(world: &mut impl Dispatch, id: EntityId, mover: &Mover) -> Outcome {
    let status = state(world, id).stop(mover);
    let key = state(world, id).key;
    drop_passenger(world, id);
    show(world, id, status);
    if let Some(hum) = MoverSound::Moving.of(mover) {
        states::announce(world, id, "sound", &["stop", hum.as_str()]);
    }
    sound(world, id, mover, status.sound());
    if let (Behaviour::Timed(seconds), MoverStatus::Open) = (mover.behaviour, status) {
        devices::put_off(world, id, seconds, PendingAction::Close);
    }
    if !world.level.devices.is_disabled(id) {
        let signal = if status == MoverStatus::Closed { Signal::Untrigger } else { Signal::Trigger };
        devices::signal_target(world, id, mover.target, signal, Instigator::Nobody);
    }
    world.call(Event::ARRIVE, &Context { name: Some(status.name()), value: Some(key as f32), ..Context::of(id) })
}

pub fn drop_passenger(sim: &mut Sim, id: EntityId) {
    let passenger = sim.level.devices.movers.get_mut(id).and_then(|state| state.passenger.take());
    if let Some(passenger) = passenger.filter(|&passenger| sim.entities.is_live(passenger)) {
        riding::dismount(sim, passenger);
    }
}
