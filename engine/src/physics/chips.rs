//! Keeping fast chips from passing through things, at the cost of a ray each.
//!
//! A collapse makes chips by the thousand, so they don't bounce within the tick as other bodies do. A chip whose middle heads
//! for a face stops just short of that face, with its velocity. Rapier then finds the contact in its next step. Only a chip
//! which that hasn't turned away is swept.

use rapier3d::prelude::*;
use rustc_hash::FxHashMap;

use super::surroundings::Surroundings;
use super::{BodyHandle, ColliderPlan, Grade, Physics, map_bodies};
use crate::geometry::{Motion, Path, Piece};

/// A chip that gets further in a tick, in metres, is swept as a large piece is. Its edge could pass through a man unseen.
const MAX_TRAVEL: f32 = 0.35;
/// So is one that turns further, in radians.
const MAX_TURN: f32 = 1.0;
/// A chip stops so far from a face, in metres. From twice as far, rapier has had the contact in this step.
const STOPPING_GAP: f32 = 0.005;

impl Physics {
    pub(super) fn chips_due_in_rapier(&self) -> impl Iterator<Item = BodyHandle> {
        self.due_in_rapier().filter(|&body| self.bodies[body].grade == Grade::Chip)
    }

    /// Comes just before rapier's step.
    pub(super) fn note_hurled_chips(&mut self) {
        let tick = self.tick();
        for handle in self.chips_due_in_rapier().collect::<Vec<_>>() {
            let body = &self.world.bodies[handle];
            self.bodies[handle].is_hurled =
                body.linvel().length() * tick > MAX_TRAVEL || body.angvel().length() * tick > MAX_TURN;
        }
    }
}

/// Returns those that have to be swept.
pub(super) fn stop_chips(
    chips: &[BodyHandle],
    world: &mut PhysicsWorld,
    paths: &mut FxHashMap<u64, Path>,
    surroundings: Surroundings,
    parallel: bool,
) -> Vec<BodyHandle> {
    let tick = world.integration_parameters.dt;
    let (bodies, colliders) = (&world.bodies, &world.colliders);
    let shares = map_bodies(chips, parallel, |&chip| {
        let record = &surroundings.bodies[chip];
        let plans = bodies[chip].colliders().iter().filter_map(|&own| ColliderPlan::of(&colliders[own], record));
        let mut shares = plans.map(|own| free_share(&own, &paths[&record.owner][0], tick, surroundings));
        shares.try_fold(1.0, |least: f32, share| Some(least.min(share?)))
    });
    let mut unstopped = Vec::new();
    for (&chip, share) in chips.iter().zip(shares) {
        let record = &surroundings.bodies[chip];
        match share {
            None => unstopped.push(chip),
            Some(share) if share < 1.0 => {
                let whole = paths[&record.owner][0];
                let motion = Motion { velocity: whole.velocity * share, spin: whole.spin * share, ..whole };
                world.bodies[chip].set_position(record.rapier_pose(motion.pose_at(tick)), true);
                paths.insert(record.owner, [motion].into());
            }
            Some(_) => {}
        }
    }
    unstopped
}

/// The share of its way that one of a chip's colliders can go. `None` if it has to be swept.
fn free_share(own: &ColliderPlan, motion: &Motion, tick: f32, surroundings: Surroundings) -> Option<f32> {
    let middle = Piece { shape: &*own.shape, pose: own.pose }.centre();
    let origin = motion.pose * middle;
    let (direction, length) = (motion.pose_at(tick) * middle - origin).normalize_and_length();
    let radius = own.shape.compute_local_bounding_sphere().radius;
    let Some((distance, normal)) = first_face(own, &Ray::new(origin, direction), length + radius, surroundings) else {
        return Some(1.0);
    };
    let corner = own.shape.as_support_map()?.support_point(&(motion.pose * own.pose), -normal);
    let gap = (corner - origin - direction * distance).dot(normal);
    if gap > 2.0 * STOPPING_GAP {
        return Some(((gap - STOPPING_GAP) / (direction.dot(normal) * length).abs()).min(1.0));
    }
    (distance > length + own.shape.ccd_thickness() / 2.0).then_some(1.0)
}

/// The distance and the normal of the first face along a ray that a chip's collider would meet.
fn first_face(own: &ColliderPlan, ray: &Ray, length: f32, surroundings: Surroundings) -> Option<(f32, Vector)> {
    let Surroundings { scene, ground, bodies, filter, .. } = surroundings;
    let mut first: Option<(f32, Vector)> = None;
    let mut meet = |distance: f32, normal: Vector| {
        // The scene has no useful order, so ties go by the normal.
        let rank = |(distance, normal): (f32, Vector)| (distance.to_bits(), normal.to_array().map(f32::to_bits));
        let found = (distance, normal * -normal.dot(ray.dir).signum());
        if distance > 0.0 && distance <= length && first.is_none_or(|known| rank(found) < rank(known)) {
            first = Some(found);
        }
    };
    let landing =
        ground.filter(|_| own.meets.ground).and_then(|ground| ground.cast_local_ray_and_get_normal(ray, length, true));
    landing.into_iter().for_each(|hit| meet(hit.time_of_impact, hit.normal));
    if own.meets.things {
        let end = ray.point_at(length);
        let is_obstacle = |owner: u64| {
            !bodies.are_one_heap([own.body, bodies.of_owner(owner)])
                && !filter.pass_through_each_other([own.toucher.owner, owner])
        };
        let near = scene.touchable(Aabb::new(ray.origin.min(end), ray.origin.max(end)), false);
        for solid in near.filter(|solid| is_obstacle(solid.owner)) {
            solid.crossings(ray.origin, ray.dir, |crossing| {
                if crossing.is_entry || !solid.form.is_closed() {
                    meet(crossing.distance, crossing.normal);
                }
            });
        }
    }
    first
}
