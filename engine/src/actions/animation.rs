//! Playing clips. A playback sleeps on a timer until its next marker, or its end.

use brisance_rules::Symbol;
use brisance_rules::source::Diagnostic;
use brisance_rules::vocabulary::{Animation, AnimationControl, Event};

use super::dispatch::Dispatch;
use super::postures;
use super::sim::{Job, Sim};
use super::{creation, definitions, items, melee, states, timers};
use crate::entity::{Context, EntityId, Marks};
use crate::error::Outcome;
use crate::journal::{Property, Record};
use crate::model::{Clip, Marker, MarkerAction};
use crate::physics::BodyState;
use crate::systems::animation::{ClipEnd, Due, PlayState, Transition, animation_key, choose_parry, limb_pose};
use crate::systems::items::LEFT_HAND;
use crate::systems::timers::TimerKey;

/// A clip that is played so fast that more markers and laps come in one tick falls behind.
const MAX_STEPS_PER_TICK: usize = 10_000;

/// Plays or stops a clip, as a message does.
pub fn play_or_stop(world: &mut impl Dispatch, id: EntityId, name: Symbol, plays: bool) -> Outcome {
    let play = AnimationControl::Play { rate: 1.0, looped: false, resumes: false, calls_back: true };
    states::announce(world, id, if plays { "ani_play" } else { "ani_stop" }, &[name.as_str()]);
    control(
        world,
        id,
        Animation { name, key: animation_key(name), control: if plays { play } else { AnimationControl::Stop } },
    )
}

pub fn control(world: &mut impl Dispatch, id: EntityId, Animation { name, key, control }: Animation) -> Outcome {
    let Some(clip) = world.animations.clip(id, &world.entities[id], name) else {
        if let AnimationControl::Play { calls_back: true, .. } = control {
            timers::start(world, id, 0.0, TimerKey::State(key), None, Job::Animate { name, is_known: false });
        }
        return Ok(());
    };
    let now = world.clock.seconds();
    let Some(transition) = world.animations.0.entry(id).control(clip, control, now) else { return Ok(()) };
    if !matches!(control, AnimationControl::Stop) {
        postures::follow_clip(world, id, name);
    }
    carry_out(world, id, &transition)
}

fn carry_out(world: &mut impl Dispatch, id: EntityId, transition: &Transition) -> Outcome {
    show(world, id, transition);
    await_next_marker(world, id, transition.name);
    transition.interrupted.as_ref().map_or(Ok(()), |exit| items::break_off(world, id, exit))
}

fn show(sim: &mut Sim, id: EntityId, transition: &Transition) {
    states::store_by_rule(sim, id, animation_key(transition.name), Some(transition.state.word().into()));
}

fn await_next_marker(sim: &mut Sim, id: EntityId, name: Symbol) {
    if let Some(seconds) = sim.animations.0.entry(id).wait(name, sim.clock.seconds()) {
        timers::start(
            sim,
            id,
            seconds,
            TimerKey::State(animation_key(name)),
            None,
            Job::Animate { name, is_known: true },
        );
    }
}

/// Goes through all that has come due, from one clip of a chain to the next.
pub fn advance(world: &mut impl Dispatch, id: EntityId, mut name: Symbol) -> Outcome {
    for _ in 0..MAX_STEPS_PER_TICK {
        let Sim { animations, entities, timers, clock, .. } = &mut **world;
        // One that a handler has started in this very tick waits for the next, or it could start itself for ever.
        if !entities.is_live(id) || timers.has(id, TimerKey::State(animation_key(name))) {
            return Ok(());
        }
        match animations.0.entry(id).next_due(&entities[id].kind().repertoire, name, clock.seconds()) {
            Some(Due::Marker { clip, index }) => pass_marker(world, id, &clip, &clip.markers[index].1)?,
            Some(Due::End(ending)) => name = end_clip(world, id, &ending)?,
            None => break,
        }
    }
    if !world.timers.has(id, TimerKey::State(animation_key(name))) {
        await_next_marker(world, id, name);
    }
    Ok(())
}

fn pass_marker(world: &mut impl Dispatch, id: EntityId, clip: &Clip, marker: &Marker) -> Outcome {
    let pose = world.entities[id].state.pose;
    match &marker.action {
        MarkerAction::Nothing | MarkerAction::ComboEnd(_) => {}
        MarkerAction::Cue(cue) => states::cue(world, id, cue, pose, None, None),
        MarkerAction::Blow(number) => melee::strike(world, id, clip, *number)?,
        MarkerAction::Item(action) => {
            items::pass_marker(world, id, clip, *action).map_or(Ok(()), |torch| drop_torch(world, id, torch))?
        }
    }
    world.call(marker.event, &Context { name: marker.name, ..Context::of(id) })
}

/// A torch that is dropped becomes an entity, if a kind has its name.
fn drop_torch(world: &mut impl Dispatch, id: EntityId, torch: Symbol) -> Outcome {
    states::announce(world, id, "drop", &[torch.as_str()]);
    let Some(blueprint) = definitions::find_kind(world, torch) else { return Ok(()) };
    let state = BodyState::at(limb_pose(&world.entities[id], LEFT_HAND.into()));
    let dropped = creation::create_child(world, id, blueprint, state)?;
    creation::announce(world, dropped)
}

/// Returns the name of the clip that follows, or of the one that has ended if none does.
fn end_clip(world: &mut impl Dispatch, id: EntityId, ClipEnd { ended, next }: &ClipEnd) -> Outcome<Symbol> {
    let name = ended.playback.clip.name;
    if next.as_ref().is_none_or(|next| next.name != name) {
        states::store(world, id, animation_key(name), Some(PlayState::Ended.word().into()));
    }
    if let Some(next) = next {
        show(world, id, next);
        postures::follow_clip(world, id, next.name);
        next.interrupted.as_ref().map_or(Ok(()), |exit| items::break_off(world, id, exit))?;
    }
    items::leave_clip(world, id, ended)?;
    if ended.playback.calls_back {
        call_back(world, id, name)?;
    }
    Ok(next.as_ref().map_or(name, |next| next.name))
}

/// Raises `animation_end`.
pub fn call_back(world: &mut impl Dispatch, id: EntityId, name: Symbol) -> Outcome {
    world.call(Event::built_in(&["animation_end", name.as_str()]), &Context { name: Some(name), ..Context::of(id) })
}

pub fn switch_overlay(sim: &mut Sim, id: EntityId, name: Symbol, is_on: bool) -> Outcome {
    let entity = &sim.entities[id];
    if !sim.animations.0.entry(id).switch_overlay(&entity.kind().repertoire, name, is_on) {
        return Err(Diagnostic::error("unknown-overlay", format!("`{}` has no overlay \"{name}\"", entity.name)).into());
    }
    states::store(sim, id, Symbol::new(&format!("overlay {name}")), Some(is_on.into()));
    Ok(())
}

/// Plays the parry that suits the next blow of the nearest attacker.
pub fn parry(world: &mut impl Dispatch, id: EntityId) -> Outcome {
    match choose_parry(&world.animations, id, &world.entities, &world.space.scene) {
        Some(name) if !world.entities[id].is(Marks::DEAD) => play_or_stop(world, id, name, true),
        _ => Ok(()),
    }
}

/// A press within a window lets a combo go on.
pub fn press_combo(world: &mut impl Dispatch, id: EntityId) -> Outcome {
    world.write(Record::Set(id, Property::Word("combo", None)));
    let Sim { animations, entities, clock, .. } = &mut **world;
    let transition = animations.0.entry(id).press_combo(entities[id].is(Marks::DEAD), clock.seconds());
    transition.map_or(Ok(()), |transition| carry_out(world, id, &transition))
}
