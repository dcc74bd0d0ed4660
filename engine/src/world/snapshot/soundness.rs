//! What the rest of the engine takes for granted, and so has to hold of a world from a file.

use crate::model::{Class, Isometry, Kind, MAX_LENGTH, Vec3};
use crate::physics::Habit;
use crate::world::entity::{Entity, Marks};
use crate::world::{EntityId, World};

/// No chain of carriers or parents is longer.
const MAX_STACK: usize = 100;

pub fn is_possible(kind: &Kind) -> bool {
    let is_below = |index: Option<usize>, end: usize| index.is_none_or(|index| index < end);
    let has_path = match kind.class() {
        Some(Class::Mover(mover)) => mover.path.keys.len() >= 2 && mover.path.keys.iter().all(is_pose),
        _ => true,
    };
    has_path
        && kind.vitality.as_ref().is_none_or(|vitality| vitality.max >= 0.0)
        && kind.mass.is_none_or(|mass| mass > 0.0 && mass.is_finite())
        && kind.bones.iter().enumerate().all(|(index, bone)| is_below(bone.parent, index) && is_pose(&bone.pose))
        && kind.volumes.iter().all(|volume| {
            is_below(volume.bone, kind.bones.len())
                && is_below(volume.component, kind.components.len())
                && volume.shape.check().is_ok()
                && is_pose(&volume.pose)
        })
}

pub fn check(world: &mut World, habits: &[(EntityId, Habit)]) -> Result<(), String> {
    if let Some((_, entity)) =
        world.entities.iter().find(|&(id, entity)| !(is_whole(entity, world) && has_company(id, world)))
    {
        return Err(format!("the entity \"{}\" is impossible", entity.name));
    }
    let is_sound = world.tick < 1 << 53
        && world.entities.get(world.stage).is_some_and(|stage| stage.is(Marks::HIDDEN))
        && habits.iter().all(|(_, habit)| habit.goal.as_ref().is_none_or(is_pose))
        && world.tears.iter().all(|request| has_terrain(request.context.terrain.map(|index| index as usize), world))
        && world.blasts.are_sound()
        && world.rekey_timers();
    is_sound.then_some(()).ok_or_else(|| "what is under way in it is impossible".to_owned())
}

/// Things may have been carried some way beyond where they can be placed.
fn is_near(vector: &Vec3) -> bool {
    vector.iter().all(|x| x.abs() <= 100.0 * MAX_LENGTH)
}

fn is_pose(pose: &Isometry) -> bool {
    is_near(&pose.translation.vector) && (pose.rotation.coords.norm() - 1.0).abs() < 0.01
}

fn has_terrain(index: Option<usize>, world: &World) -> bool {
    index.is_none_or(|index| index < world.terrains.count())
}

fn is_whole(entity: &Entity, world: &World) -> bool {
    let (kind, rare) = (entity.kind(), entity.rare());
    let is_on_path = match (kind.class(), &rare.device) {
        (Some(Class::Mover(mover)), Some(device)) => {
            let keys = device.leg.iter().flat_map(|leg| [leg.from, leg.to].into_iter().chain(leg.goal));
            keys.chain([device.index]).all(|key| key < mover.path.keys.len())
        }
        _ => true,
    };
    let poses = [
        Some(entity.state.pose),
        rare.stood,
        rare.mount.map(|(_, pose)| pose),
        rare.device.as_ref().map(|device| device.home),
        entity.link.as_ref().map(|link| link.offset),
    ];
    is_on_path
        && [entity.volumes.len(), entity.components.len()] == [kind.volumes.len(), kind.components.len()]
        && poses.iter().flatten().all(is_pose)
        && is_near(&entity.state.velocity)
        && is_near(&entity.state.spin)
        && entity.born <= world.clock
        && has_terrain(entity.terrain, world)
        && entity.support.as_ref().is_none_or(|support| entity.blueprint.frame.is_some() && support.fits_its_frame())
        && rare.cut_combo.as_ref().is_none_or(|playback| playback.passed > 0)
}

/// Whether those that it is bound to are there and agree, with no circles.
fn has_company(id: EntityId, world: &World) -> bool {
    let (entity, get) = (&world.entities[id], |id: EntityId| world.entities.get(id));
    let carrier = |id: &EntityId| Some(get(*id)?.link.as_ref()?.carrier);
    let parent = |id: &EntityId| Some(get(*id)?.rare().mount?.0);
    let is_seated = entity.link.as_ref().is_none_or(|link| {
        get(link.carrier).is_some_and(|carrier| {
            carrier.riders.contains(&id) && link.seat.is_none_or(|seat| seat < carrier.kind().seats.len())
        })
    });
    let heirs = entity.volumes.iter().filter_map(|volume| get(volume.heir?.0));
    is_seated
        && parent(&id).is_none_or(|parent| get(parent).is_some())
        && entity.riders.iter().all(|rider| carrier(rider) == Some(id))
        && entity.rare().mounted.iter().all(|child| parent(child) == Some(id))
        && std::iter::successors(Some(id), carrier).nth(MAX_STACK).is_none()
        && std::iter::successors(Some(id), parent).nth(MAX_STACK).is_none()
        && entity.overlaps.iter().all(|overlap| get(overlap.sensor).and(get(overlap.intruder)).is_some())
        && heirs.into_iter().all(|heir| heir.serial > entity.serial)
}
