//! Turning joints, and laying a gun with them.

use brisance_rules::source::{Diagnostic, Place};
use brisance_rules::vocabulary::JointName;

use super::postures;
use super::sim::Sim;
use crate::entity::{Entity, EntityId};
use crate::error::Outcome;
use crate::journal::{Property, Record};
use crate::model::{Isometry, Vec3};
use crate::systems::skeletons::{self, Laying, Slew};

/// The speed of a joint that has none of its own, in degrees a second. A joint that slides gets as many centimetres.
const USUAL_SPEED: f32 = 30.0;

/// Puts a joint at that angle at once. Past its limits is an error.
pub fn set(sim: &mut Sim, id: EntityId, name: JointName, angle: f32) -> Outcome {
    let (bone, angle) = sim.entities[id].kind().angle_for(name, angle)?;
    set_angle(sim, id, bone, angle);
    Ok(())
}

fn set_angle(sim: &mut Sim, id: EntityId, bone: usize, angle: f32) {
    sim.skeletons.stop_slew(id, bone);
    note_goal(sim, id, bone, angle);
    postures::change(sim, id, |posture, _| posture.bones[bone].angle = angle);
}

fn note_goal(sim: &mut Sim, id: EntityId, bone: usize, angle: f32) {
    let name = sim.entities[id].kind().bones[bone].name;
    sim.write(Record::Set(id, Property::Number(name.as_str(), angle.into())));
}

/// Has a joint turn toward that angle at its speed, as far as its limits let it.
pub fn turn(sim: &mut Sim, id: EntityId, name: JointName, angle: f32, place: Option<&Place>) -> Outcome {
    let blueprint = sim.entities[id].blueprint.clone();
    let kind = &blueprint.kind;
    let joint = kind.joint(name)?;
    let (goal, is_allowed) = kind.bones[joint.bone].nearest_allowed(angle * joint.sign);
    if !is_allowed {
        sim.warn("past-limits", kind.bones[joint.bone].name, place, || {
            format!(
                "{name} of `{}` stops short of {angle}: it goes {}",
                kind.name,
                kind.skeleton().describe_limits(joint)
            )
        });
    }
    start_slew(sim, id, joint.bone, goal, place);
    Ok(())
}

fn start_slew(sim: &mut Sim, id: EntityId, bone: usize, goal: f32, place: Option<&Place>) {
    let entity = &sim.entities[id];
    if !entity.can_turn(bone) {
        return;
    }
    let (kind, name) = (entity.kind().name, entity.kind().bones[bone].name);
    let joint = entity.kind().bones[bone].joint.unwrap_or_default();
    if joint.speed.is_none() && entity.kind().is_from_game {
        sim.warn("stand-in", name, place, || {
            format!("the bone \"{name}\" of `{kind}` has no speed, so it gets {USUAL_SPEED} degrees a second")
        });
    }
    let speed = joint.speed.unwrap_or(if joint.slides { USUAL_SPEED / 100.0 } else { USUAL_SPEED });
    note_goal(sim, id, bone, goal);
    sim.skeletons.stop_slew(id, bone);
    sim.skeletons.set_moving(id).slews.push(Slew { bone, goal, speed });
}

fn laying(entity: &Entity, mark_from: impl Fn(Vec3) -> Vec3) -> Outcome<Laying> {
    skeletons::lay(entity, mark_from).ok_or_else(|| no_muzzle(entity))
}

fn no_muzzle(entity: &Entity) -> Box<Diagnostic> {
    let fault = Diagnostic::error("no-muzzle", format!("`{}` has no muzzle", entity.name));
    fault.help("that is a bone named \"muzzle\", or in a game's model its `foresight`".to_owned()).into()
}

fn out_of_arc(entity: &Entity) -> String {
    let skeleton = entity.kind().skeleton();
    let reach = |name| {
        let joint = skeleton.find(name)?;
        Some(format!(
            "{name} goes {}",
            if entity.can_turn(joint.bone) { skeleton.describe_limits(joint) } else { "nowhere".into() }
        ))
    };
    let reaches: Vec<_> = [JointName::Turret, JointName::Gun].into_iter().filter_map(reach).collect();
    let why = if reaches.is_empty() { "it has no joints".to_owned() } else { reaches.join(", and ") };
    format!("`{}` can't point its gun there: {why}", entity.name)
}

/// Has the turret and the gun turn at their speeds until the barrel points at `point`.
pub fn lay_on(sim: &mut Sim, id: EntityId, point: Vec3, place: Option<&Place>) -> Outcome {
    let Laying { angles, is_on_target } = laying(&sim.entities[id], |_| point)?;
    if !is_on_target {
        let message = out_of_arc(&sim.entities[id]);
        sim.warn("past-limits", sim.entities[id].kind().name, place, || message);
    }
    angles.into_iter().for_each(|(joint, angle)| start_slew(sim, id, joint.bone, angle, place));
    Ok(())
}

/// Lays the gun at once, for a shot. `mark_from` is as for [`skeletons::lay`].
pub fn lay_at_once(sim: &mut Sim, id: EntityId, mark_from: impl Fn(Vec3) -> Vec3) -> Outcome {
    let Laying { angles, is_on_target } = laying(&sim.entities[id], mark_from)?;
    if !is_on_target {
        return Err(Diagnostic::error("past-limits", out_of_arc(&sim.entities[id])).into());
    }
    angles.into_iter().for_each(|(joint, angle)| set_angle(sim, id, joint.bone, angle));
    Ok(())
}

/// Where an entity's muzzle is in the world. It points along its X.
pub fn muzzle_pose(entity: &Entity) -> Outcome<Isometry> {
    let bone = entity.muzzle().ok_or_else(|| no_muzzle(entity))?;
    Ok(entity.state.pose * entity.local_bone_pose(bone))
}
