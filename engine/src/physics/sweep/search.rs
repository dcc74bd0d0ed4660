//! Finding what a body touches, and what it will hit next.

use brisance_rules::vocabulary::VolumeFlags;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::prelude::*;

use super::{Forecast, Sweep};
use crate::geometry::{Motion, Moving, Patch, PatchPoint};
use crate::physics::body::Body;
use crate::physics::surroundings::Side;
use crate::physics::touch::QUIET_SPEED;
use crate::physics::{BodyHandle, ColliderPlan};

/// Whatever is nearer than this to a body at an impact takes part in it, in metres.
const TOUCHING: f32 = 0.002;
/// Two pieces that close more slowly, in m/s, don't close at all.
const CREEPING: f32 = 0.01;

/// Whether to look at the colliders of a body, or with `None` at those that are fixed.
type Wanted<'a> = &'a dyn Fn(Option<BodyHandle>) -> bool;

/// A convex piece of a body's collider, and one of something that it may meet.
pub(super) struct Encounter<'e> {
    pub own: &'e ColliderPlan,
    /// `None` is the ground.
    pub other: Option<&'e ColliderPlan>,
    pieces: [&'e Moving<'e>; 2],
}

impl Encounter<'_> {
    pub fn other_body(&self) -> Option<BodyHandle> {
        self.other.and_then(|other| other.body)
    }
}

impl Sweep<'_> {
    /// A body's first impact in the tick. Of two that are both fast, it is enough that one looks for the other.
    pub(super) fn first_forecast(&self, body: BodyHandle) -> Option<Forecast> {
        let owner = |body: BodyHandle| self.surroundings.bodies[body].owner;
        let is_fast = |body: BodyHandle| self.fast.ranges.contains_key(&body);
        let looks_itself = |other: BodyHandle| owner(other) < owner(body) && is_fast(other) && is_fast(body);
        self.forecast_among(body, 0.0, &|other| !other.is_some_and(looks_itself))
    }

    pub(super) fn forecast(&self, body: BodyHandle, from: f32) -> Option<Forecast> {
        self.forecast_among(body, from, &|_| true)
    }

    fn forecast_among(&self, body: BodyHandle, from: f32, wanted: Wanted) -> Option<Forecast> {
        if self.is_spent(body) {
            return None;
        }
        let bodies = self.surroundings.bodies;
        let travel = bodies[body].travel(&self.motion(body), self.tick());
        let is_fast = self.fast.ranges.contains_key(&body);
        let may_miss = |other: Option<BodyHandle>| {
            // A mover can't wait, so it goes through what it has crushed to a halt.
            let is_crushed = !bodies[body].is_loose && other.is_some_and(|other| self.is_spent(other));
            let is_thin = other.is_some_and(|other| bodies[other].is_loose && travel > bodies[other].safe_travel());
            (is_fast || is_thin) && !is_crushed && wanted(other)
        };
        let mut first: Option<Forecast> = None;
        for own in self.colliders(body) {
            for span in self.moving(&own).stretches([from, self.tick()]) {
                if first.is_some_and(|first| f32::from_bits(first.time) < span[0]) {
                    break;
                }
                self.encounters(&own, span, &may_miss, &mut |encounter| {
                    let [own, theirs] = encounter.pieces;
                    let Some(time) = own.first_hit(theirs, span, |time| self.is_impact(encounter, time)) else {
                        return;
                    };
                    let other = encounter.other_body().map(|other| self.leg(bodies[other].owner));
                    let found = Forecast { time: time.to_bits(), own: self.leg(bodies[body].owner), other };
                    first = Some(first.map_or(found, |first| first.min(found)));
                });
            }
        }
        first
    }

    /// Visits each patch with which a body touches something at that time.
    pub(super) fn patches(
        &self,
        body: BodyHandle,
        time: f32,
        wanted: Wanted,
        visit: &mut dyn FnMut(&Encounter, Patch),
    ) {
        for own in self.colliders(body) {
            self.encounters(&own, [time; 2], wanted, &mut |encounter| {
                self.patch(encounter, time).into_iter().for_each(|patch| visit(encounter, patch));
            });
        }
    }

    fn patch(&self, encounter: &Encounter, time: f32) -> Option<Patch> {
        let [own, theirs] = encounter.pieces.map(|piece| piece.at(time));
        let patch = own.patch(&theirs, TOUCHING)?;
        let side = |piece, body: Option<BodyHandle>, is_ground| {
            let moved = |body| self.motion(body).pose_at(time) * self.surroundings.bodies[body].pose.inverse();
            let is_mover = |&body: &BodyHandle| !self.surroundings.bodies[body].is_loose;
            Side { piece, body, is_ground, moved: body.filter(is_mover).map(moved) }
        };
        let sides =
            [side(own, encounter.own.body, false), side(theirs, encounter.other_body(), encounter.other.is_none())];
        Some(self.surroundings.smooth(&patch, sides.each_ref(), TOUCHING).unwrap_or(patch))
    }

    /// Whether two pieces that overlap have to bounce now. What only settles is left to rapier, up to some depth.
    fn is_impact(&self, encounter: &Encounter, time: f32) -> bool {
        let bodies = [encounter.own.body, encounter.other_body()].into_iter().flatten();
        let harmless = bodies.map(|body| self.surroundings.bodies[body].harmless_depth()).fold(f32::MAX, f32::min);
        self.patch(encounter, time).is_some_and(|patch| {
            patch.points.iter().any(|&PatchPoint { position, gap }| {
                let [own, theirs] = encounter.pieces.map(|piece| piece.motion.velocity_at(position, time));
                let least_speed = if -gap > harmless { CREEPING } else { QUIET_SPEED };
                gap <= 0.0 && (own - theirs).dot(patch.normal) > least_speed
            })
        })
    }

    /// Visits the pieces that a collider may meet between two times.
    fn encounters(&self, own: &ColliderPlan, span: [f32; 2], wanted: Wanted, visit: &mut dyn FnMut(&Encounter)) {
        let bodies = self.surroundings.bodies;
        let moving = self.moving(own);
        let mut meet = |other: Option<&ColliderPlan>, theirs: &Moving| {
            moving.pieces_near(theirs, span, TOUCHING, &mut |a, b| visit(&Encounter { own, other, pieces: [a, b] }));
        };
        let is_loose = bodies.is_loose(own.body);
        let bounds = moving.bounds(span).loosened(TOUCHING);
        if let Some(ground) = self.surroundings.ground
            && own.meets.ground
            && is_loose
            && (bounds.mins.z <= 0.0 || ground.as_halfspace().is_none())
            && wanted(None)
        {
            meet(None, &Moving { shape: &**ground, motion: Motion::still(Pose::IDENTITY) });
        }
        if !own.meets.things {
            return;
        }
        let may_meet = |owner: u64, body: Option<BodyHandle>| {
            (is_loose || bodies.is_loose(body))
                && !bodies.are_one_heap([own.body, body])
                && !self.surroundings.filter.pass_through_each_other([own.toucher.owner, owner])
                && wanted(body)
        };
        let mut meet_collider = |other: &ColliderPlan| {
            let theirs = self.moving(other);
            if other.meets.things && theirs.bounds(span).intersects(&bounds) {
                meet(Some(other), &theirs);
            }
        };
        for index in self.fast.tree.intersect_aabb(&bounds) {
            let other = &self.fast.colliders[index as usize];
            if other.body != own.body && may_meet(other.toucher.owner, other.body) {
                meet_collider(other);
            }
        }
        let near = self.surroundings.scene.within(bounds.loosened(Body::SLOW_TRAVEL), VolumeFlags::CONTACT);
        for solid in near.filter(|solid| solid.owner != own.toucher.owner) {
            let body = bodies.of_owner(solid.owner);
            let is_near = match body {
                Some(body) => !self.fast.ranges.contains_key(&body),
                None => solid.bounds().intersects(&bounds),
            };
            if is_near && may_meet(solid.owner, body) {
                meet_collider(&(self.collider_of)(solid));
            }
        }
    }
}
