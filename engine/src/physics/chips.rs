//! Keeping fast chips from passing through things, at the cost of a ray each.
//!
//! A collapse makes chips by the thousand, so they don't bounce within the tick as other bodies do. A chip whose middle would
//! enter something stops just short of that, with its velocity. Rapier then finds the contact in its next step.

use brisance_rules::vocabulary::VolumeFlags;
use rapier3d::prelude::*;
use rustc_hash::FxHashMap;

use super::surroundings::Surroundings;
use super::{BodyHandle, ColliderPlan};
use crate::geometry::{Motion, Path, Piece};

pub(super) fn stop_chips(
    chips: &[BodyHandle],
    world: &mut PhysicsWorld,
    paths: &mut FxHashMap<u64, Path>,
    surroundings: Surroundings,
) {
    let tick = world.integration_parameters.dt;
    for &chip in chips {
        let record = &surroundings.bodies[chip];
        let Some([motion]) = paths.get_mut(&record.owner).map(Path::as_mut_slice) else { continue };
        let colliders =
            world.bodies[chip].colliders().iter().filter_map(|&own| ColliderPlan::of(&world.colliders[own], record));
        let share = colliders.map(|own| free_share(&own, motion, tick, surroundings)).fold(1.0, f32::min);
        if share < 1.0 {
            *motion = Motion { velocity: motion.velocity * share, spin: motion.spin * share, ..*motion };
            world.bodies[chip].set_position(record.rapier_pose(motion.pose_at(tick)), true);
        }
    }
}

/// The share of its way that one of a chip's colliders can go.
fn free_share(own: &ColliderPlan, motion: &Motion, tick: f32, surroundings: Surroundings) -> f32 {
    let bodies = surroundings.bodies;
    let middle = Piece { shape: &*own.shape, pose: own.pose }.centre();
    let origin = motion.pose * middle;
    let (direction, length) = (motion.pose_at(tick) * middle - origin).normalize_and_length();
    let core = own.body.map_or(0.0, |body| bodies[body].thickness / 4.0);
    let mut free = length;
    // What it is so deep in already is nothing that rapier has it meet.
    let mut meet = |distance: f32| {
        if distance > core / 8.0 {
            free = free.min((distance - core).max(distance / 2.0));
        }
    };
    if let Some(ground) = surroundings.ground.filter(|_| own.meets.ground) {
        ground.cast_local_ray(&Ray::new(origin, direction), length + core, true).into_iter().for_each(&mut meet);
    }
    if own.meets.things {
        let end = origin + direction * (length + core);
        let near = surroundings.scene.within(Aabb::new(origin.min(end), origin.max(end)), VolumeFlags::CONTACT);
        let is_obstacle = |owner: u64| {
            !bodies.are_one_heap([own.body, bodies.of_owner(owner)])
                && !surroundings.filter.pass_through_each_other([own.toucher.owner, owner])
        };
        for solid in near.filter(|solid| is_obstacle(solid.owner)) {
            let local = Ray::new(origin, direction).inverse_transform_by(&solid.pose);
            solid.form.spans(local.origin, local.dir, |enter, _| meet(enter));
        }
    }
    if free < length { free / length } else { 1.0 }
}
