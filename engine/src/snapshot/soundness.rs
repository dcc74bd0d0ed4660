//! What the rest of the engine takes for granted, and so has to hold of a world from a file.

use crate::actions::{Job, Sim};
use crate::entity::{Context, EntityId, Marks};
use crate::model::{Bone, Class, Isometry, Kind, MAX_LENGTH, Mover, Vec3, Volume, Wheel};
use crate::physics::SavedBody;
use crate::structure::Support;
use crate::systems::bodies::Chassis;
use crate::systems::couplings::Coupling;
use crate::systems::fronts::Front;
use crate::systems::skeletons::{BoneMotion, Slew};
use crate::systems::timers::Timer;

/// No chain of carriers or parents is longer.
const MAX_STACK: usize = 100;

pub fn is_possible(kind: &Kind) -> bool {
    let is_below = |index: Option<usize>, end: usize| index.is_none_or(|index| index < end);
    let is_sound_volume = |volume: &Volume| {
        is_below(volume.bone, kind.bones.len())
            && is_below(volume.component, kind.components.len())
            && volume.shape.check().is_ok()
            && is_pose(&volume.pose)
    };
    let has_path = match kind.class() {
        Some(Class::Mover(mover)) => mover.path.keys.len() >= 2 && mover.path.keys.iter().all(is_pose),
        _ => true,
    };
    has_path
        && kind.vitality.as_ref().is_none_or(|vitality| vitality.max >= 0.0)
        && kind.mass.is_none_or(|mass| mass > 0.0 && mass.is_finite())
        && kind.bones.iter().enumerate().all(|(index, bone)| is_below(bone.parent, index) && is_sound_bone(bone))
        && kind.volumes.iter().all(is_sound_volume)
}

fn is_sound_bone(bone: &Bone) -> bool {
    is_pose(&bone.pose) && (bone.axis.norm() - 1.0).abs() < 0.01 && bone.limits().is_none_or(|[low, high]| low <= high)
}

fn has_sound_posture(sim: &Sim, id: EntityId) -> bool {
    let entity = &sim.entities[id];
    let bones = 0..entity.kind().bones.len();
    let is_sound_slew = |slew: &Slew| bones.contains(&slew.bone) && slew.goal.is_finite() && slew.speed > 0.0;
    let is_sound_motion = |motion: &BoneMotion| {
        motion.slews.iter().all(is_sound_slew) && motion.fall.is_none_or(|fall| fall.since.is_finite())
    };
    bones.clone().all(|bone| is_pose(&entity.local_bone_pose(bone)))
        && sim.skeletons.0.get(&id).is_none_or(is_sound_motion)
}

fn has_sound_mechanisms(sim: &Sim, id: EntityId) -> bool {
    let is_sound_coupling = |coupling: &Coupling| {
        coupling.other != Some(id)
            && coupling.frames.iter().all(is_pose)
            && coupling.limits.is_none_or(|[low, high]| -MAX_LENGTH <= low && low <= high && high <= MAX_LENGTH)
    };
    let is_sound_chassis =
        |chassis: &Chassis| chassis.wheels.iter().all(Wheel::is_possible) && chassis.controls.are_possible();
    sim.couplings.of(id).iter().all(is_sound_coupling) && sim.bodies.chassis.get(&id).is_none_or(is_sound_chassis)
}

pub fn check(sim: &Sim, bodies: &[(EntityId, SavedBody)]) -> Result<(), String> {
    if let Some((_, entity)) = sim.entities.iter().find(|&(id, _)| !(is_whole(sim, id) && has_company(sim, id))) {
        return Err(format!("the entity \"{}\" is impossible", entity.name));
    }
    let is_sound_timer = |timer: &Timer<Job>| {
        let fits = |context: &Context| context.target == timer.owner && context.terrain.is_none();
        sim.entities.is_live(timer.owner)
            && !matches!(&timer.job, Job::Run { context: Some(context), .. } if !fits(context))
    };
    let is_sound = sim.clock.tick < 1 << 53
        && sim.entities.get(sim.entities.stage).is_some_and(|stage| stage.is(Marks::HIDDEN))
        && bodies.iter().all(|(_, body)| body.goal.as_ref().is_none_or(is_pose))
        && sim
            .tears
            .requests
            .iter()
            .all(|request| has_terrain(sim, request.context.terrain.map(|index| index as usize)))
        && sim.fronts.fronts.iter().all(Front::is_sound)
        && sim.timers.iter().all(|(_, timer)| is_sound_timer(timer));
    if is_sound { Ok(()) } else { Err("what is under way in it is impossible".to_owned()) }
}

/// Things may have been carried some way beyond where they can be placed.
fn is_near(vector: &Vec3) -> bool {
    vector.iter().all(|x| x.abs() <= 100.0 * MAX_LENGTH)
}

fn is_pose(pose: &Isometry) -> bool {
    is_near(&pose.translation.vector) && (pose.rotation.coords.norm() - 1.0).abs() < 0.01
}

fn has_terrain(sim: &Sim, index: Option<usize>) -> bool {
    index.is_none_or(|index| index < sim.space.terrains.count())
}

fn is_whole(sim: &Sim, id: EntityId) -> bool {
    let entity = &sim.entities[id];
    let kind = entity.kind();
    let mover = sim.level.devices.movers.get(id);
    let is_on_path = match (kind.class(), mover) {
        (Some(Class::Mover(Mover { path, .. })), Some(state)) => {
            let keys = state.leg.iter().flat_map(|leg| [leg.from, leg.to].into_iter().chain(leg.goal));
            keys.chain([state.key]).all(|key| key < path.keys.len())
        }
        _ => true,
    };
    let poses = [
        Some(entity.state.pose),
        sim.bodies.settings_of(id).stood,
        sim.level.mounts.get(id).map(|mount| mount.offset),
        mover.map(|state| state.home),
        entity.link.as_ref().map(|link| link.offset),
    ];
    is_on_path
        && has_sound_posture(sim, id)
        && has_sound_mechanisms(sim, id)
        && [entity.volumes.len(), entity.components.len()] == [kind.volumes.len(), kind.components.len()]
        && poses.iter().flatten().all(is_pose)
        && is_near(&entity.state.velocity)
        && is_near(&entity.state.spin)
        && entity.born <= sim.clock.now
        && has_terrain(sim, entity.terrain)
        && sim.structures.supports.get(id).is_none_or(Support::fits_its_frame)
        && sim
            .animations
            .0
            .get(id)
            .and_then(|animator| animator.cut_combo.as_ref())
            .is_none_or(|playback| playback.passed > 0)
}

/// Whether those that an entity is bound to are there and agree, with no circles.
fn has_company(sim: &Sim, id: EntityId) -> bool {
    let entities = &sim.entities;
    let entity = &entities[id];
    let carrier = |id: &EntityId| Some(entities.get(*id)?.link.as_ref()?.carrier);
    let parent = |id: &EntityId| Some(sim.level.mounts.get(*id)?.parent);
    let is_seated = entity.link.as_ref().is_none_or(|link| {
        entities.get(link.carrier).is_some_and(|carrier| {
            carrier.riders.contains(&id) && link.seat.is_none_or(|seat| seat < carrier.kind().seats.len())
        })
    });
    is_seated
        && parent(&id).is_none_or(|parent| entities.contains(parent))
        && entity.riders.iter().all(|rider| carrier(rider) == Some(id))
        && sim.level.mounts.children(id).iter().all(|child| parent(child) == Some(id))
        && std::iter::successors(Some(id), carrier).nth(MAX_STACK).is_none()
        && std::iter::successors(Some(id), parent).nth(MAX_STACK).is_none()
        && sim
            .overlaps
            .of(id)
            .iter()
            .all(|overlap| entities.contains(overlap.sensor) && entities.contains(overlap.intruder))
        && entity
            .volumes
            .iter()
            .filter_map(|volume| entities.get(volume.heir?.0))
            .all(|heir| heir.serial > entity.serial)
}
