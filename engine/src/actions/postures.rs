//! Poses, stances and animations moving an entity's bones.

use brisance_rules::Symbol;

use super::sim::Sim;
use super::states;
use crate::content::Blueprint;
use crate::entity::{Entities, Entity, EntityId, FACTS, Marks, Posture};
use crate::error::Outcome;
use crate::journal::{Property, Record};
use crate::model::{Isometry, Stance};
use crate::systems::animation::{PlayState, animation_key};
use crate::systems::skeletons::Fall;

/// Changes an entity's posture, and moves all that is on its bones at once.
pub fn change(sim: &mut Sim, id: EntityId, change: impl FnOnce(&mut Posture, &Blueprint)) {
    sim.bodies_mut().change_posture(id, |entity| {
        let (posture, blueprint) = entity.posture_mut();
        change(posture, blueprint);
    });
    sim.space.flush_moves();
}

/// Moves the bones of all that is animated, turning or falling to where they are at the end of this tick.
pub fn advance_all(sim: &mut Sim) {
    if sim.skeletons.0.is_empty() {
        return;
    }
    let mut skeletons = std::mem::take(&mut sim.skeletons);
    let animations = std::mem::take(&mut sim.animations);
    let clock = sim.clock;
    skeletons.0.retain(|&id, motion| {
        let playing = animations.playbacks(id).iter().filter(|playback| playback.is_running());
        let playing = playing.map(|playback| (playback.clip.name, playback.time_in_clip(clock.seconds())));
        sim.entities.is_live(id) && sim.bodies_mut().change_posture(id, |entity| motion.advance(entity, playing, clock))
    });
    sim.skeletons = skeletons;
    sim.animations = animations;
    sim.space.flush_moves();
}

/// Has the bones follow a clip that has just been started or wound, if it has keys.
pub fn follow_clip(sim: &mut Sim, id: EntityId, name: Symbol) {
    let blueprint = sim.entities[id].blueprint.clone();
    let playback = sim.animations.playbacks(id).iter().find(|playback| playback.clip.name == name);
    let Some((sequence, playback)) = blueprint.kind.sequences.get(name).zip(playback) else { return };
    let frame = sequence.frame_at(playback.time_in_clip(sim.clock.seconds()));
    if playback.is_running() {
        // The rules' own animation of a death takes the place of the usual fall.
        sim.skeletons.set_moving(id).fall = None;
    }
    change(sim, id, |posture, blueprint| posture.show(blueprint, sequence, frame));
}

/// Shows one frame of a sequence, or by default the one that its name stands for.
pub fn pose(sim: &mut Sim, id: EntityId, name: Symbol, frame: Option<f32>) -> Outcome {
    let blueprint = sim.entities[id].blueprint.clone();
    let (sequence, frame) = blueprint.kind.pose(name, frame)?;
    sim.write(Record::Set(id, Property::Number(name.as_str(), frame.into())));
    change(sim, id, |posture, blueprint| posture.show(blueprint, sequence, frame));
    Ok(())
}

/// Gives bones the poses that a host's own animation has for them, each in its parent's frame.
pub fn pose_bones(sim: &mut Sim, id: EntityId, keys: &[(usize, Isometry)]) {
    keys.iter().for_each(|&(bone, pose)| sim.write(Record::BonePosed { entity: id, bone, pose }));
    change(sim, id, |posture, _| keys.iter().for_each(|&(bone, pose)| posture.bones[bone].key = Some(pose)));
}

fn stance_now(entity: &Entity) -> Stance {
    entity.posture().map_or(Stance::AtRest, |posture| posture.stance)
}

fn stance_by_facts(entities: &Entities, entity: &Entity) -> Stance {
    if entities.is_lying(entity) {
        Stance::Lying
    } else if entities.is_so(entity, FACTS.squatting) {
        Stance::Squatting
    } else if entities.is_so(entity, FACTS.standing) || stance_now(entity) != Stance::AtRest {
        Stance::Standing
    } else {
        Stance::AtRest
    }
}

/// Gives a man the pose that goes with his facts. The dead stay as they have fallen.
pub fn review_stance(sim: &mut Sim, id: EntityId) {
    let entity = &sim.entities[id];
    let stance = stance_by_facts(&sim.entities, entity);
    if stance != stance_now(entity) && !entity.is(Marks::DEAD | Marks::DELETED) {
        take_stance(sim, id, stance);
    }
}

fn take_stance(sim: &mut Sim, id: EntityId, stance: Stance) {
    let blueprint = sim.entities[id].blueprint.clone();
    let kind = &blueprint.kind;
    let sequence = kind.sequences.pose_for(stance);
    if sequence.is_none() && stance != Stance::Standing && blueprint.is_human && kind.is_from_game {
        sim.warn("no-pose", kind.name, kind.place.as_ref(), || {
            format!("`{}` lacks the `.anm` files for lying or squatting, so he is hit as if he stood", kind.name)
        });
    }
    if sequence.is_none() && stance_now(&sim.entities[id]) == Stance::AtRest {
        return;
    }
    change(sim, id, |posture, blueprint| {
        posture.stance = stance;
        posture.bones.iter_mut().for_each(|bone| bone.key = None);
        sequence.into_iter().for_each(|sequence| posture.show(blueprint, sequence, sequence.still_frame));
    });
}

/// Has a dead man go down, unless he is in a seat.
pub fn fall(sim: &mut Sim, id: EntityId) {
    let entity = &sim.entities[id];
    let blueprint = entity.blueprint.clone();
    let sequences = &blueprint.kind.sequences;
    let death = sequences.death_from(stance_now(entity));
    if entity.link.is_some() || death.is_none() && sequences.pose_for(Stance::Lying).is_none() {
        return;
    }
    let now = sim.clock.seconds();
    let animator = sim.animations.0.get_mut(id);
    for name in
        animator.map(|animator| animator.halt_all(|clip| sequences.get(clip.name).is_some(), now)).unwrap_or_default()
    {
        states::store_by_rule(sim, id, animation_key(name), Some(PlayState::Stopped.word().into()));
    }
    match death {
        Some(sequence) => sim.skeletons.set_moving(id).fall = Some(Fall { sequence, since: now }),
        None => take_stance(sim, id, Stance::Lying),
    }
}
