//! What rapier's contacts and the sweep both need to know of the world: who meets whom, with what
//! grip, and where the scenery has seams.

use rapier3d::prelude::*;

use super::body::Bodies;
use super::filter::CollisionFilter;
use super::{BodyHandle, Grade, Grip, TerrainGrip};
use crate::geometry::seams::{PROBE, Scenery};
use crate::geometry::{Patch, Piece, Scene};

#[derive(Clone, Copy)]
pub(super) struct Surroundings<'w> {
    /// As it was at the start of the step.
    pub scene: &'w Scene,
    pub ground: Option<&'w SharedShape>,
    pub terrain: TerrainGrip<'w>,
    pub bodies: &'w Bodies,
    pub filter: &'w CollisionFilter,
}

/// One side of a contact.
#[derive(Clone, Copy)]
pub(super) struct Side<'s> {
    pub piece: Piece<'s>,
    pub body: Option<BodyHandle>,
    pub is_ground: bool,
    /// How it has moved since the start of the step, if it has.
    pub moved: Option<Pose>,
}

impl Surroundings<'_> {
    /// Between two things each figure is the mean. The ground, which is `None`, takes on the thing's
    /// unless its terrain has its own.
    pub fn grip(&self, own: Grip, other: Option<Grip>, place: Vector) -> Grip {
        let other = other.unwrap_or_else(|| {
            let [friction, restitution] = (self.terrain)(place.into());
            Grip { friction: friction.unwrap_or(own.friction), restitution: restitution.unwrap_or(own.restitution) }
        });
        Grip {
            friction: (own.friction + other.friction) / 2.0,
            restitution: (own.restitution + other.restitution) / 2.0,
        }
    }

    /// What becomes of a patch from the first side toward the second at a seam of the scenery, if it changes.
    pub fn smooth(&self, patch: &Patch, [first, second]: [&Side; 2], reach: f32) -> Option<Patch> {
        // Of two sides, the scenery is the one that is harder to move.
        let freedom = |side: &Side| side.body.map_or(0, |body| 1 + u8::from(self.bodies[body].is_loose));
        match freedom(first).cmp(&freedom(second)) {
            std::cmp::Ordering::Less => self.smooth_from(first, patch, second, reach),
            std::cmp::Ordering::Greater => {
                self.smooth_from(second, &patch.clone().flipped(), first, reach).map(Patch::flipped)
            }
            std::cmp::Ordering::Equal => None,
        }
    }

    fn smooth_from(&self, scenery: &Side, patch: &Patch, mover: &Side, reach: f32) -> Option<Patch> {
        // Nobody minds a chip that trips on a seam, but it mustn't meet the back of the ground.
        let is_chip = mover.body.is_some_and(|body| self.bodies[body].grade == Grade::Chip);
        if scenery.piece.shape.as_halfspace().is_some() || is_chip && !scenery.is_ground {
            return None;
        }
        let moved = scenery.moved.unwrap_or(Pose::IDENTITY);
        let nearest = |point| Some(moved * self.nearest_scenery(moved.inverse_transform_point(point), mover.body)?);
        Scenery { piece: scenery.piece, is_one_sided: scenery.is_ground, nearest: &nearest }.smooth(
            patch,
            &mover.piece,
            reach,
        )
    }

    fn nearest_scenery(&self, point: Vector, mover: Option<BodyHandle>) -> Option<Vector> {
        let solids = self.scene.touchable(Aabb::from_half_extents(point, Vector::splat(PROBE)), false);
        let is_scenery = |body: Option<BodyHandle>| body != mover && !self.bodies.is_loose(body);
        let on_solids =
            solids.filter(|solid| is_scenery(self.bodies.of_owner(solid.owner))).map(|solid| solid.nearest(point));
        let on_ground = self.ground.and_then(|ground| ground.project_local_point_with_max_dist(point, true, PROBE));
        // The scene has no useful order, so ties go by position.
        let rank = |near: &Vector| (near.distance_squared(point).to_bits(), near.to_array().map(f32::to_bits));
        on_solids.chain(on_ground.map(|projection| projection.point)).min_by_key(rank)
    }
}
