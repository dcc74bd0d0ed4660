//! Finding what a body touches, and what it will hit next.

use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::prelude::*;

use super::fast::Chart;
use super::{Forecast, Sweep};
use crate::geometry::{Motion, Moving, Patch, PatchPoint, Solid};
use crate::physics::body::Body;
use crate::physics::surroundings::Side;
use crate::physics::touch::QUIET_SPEED;
use crate::physics::{BodyHandle, ColliderPlan, Grade};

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

/// A collider between two times, and a box round its way.
struct Passage<'c> {
    own: &'c ColliderPlan,
    moving: Moving<'c>,
    span: [f32; 2],
    bounds: Aabb,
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
        let Some(chart) = self.fast.get(body) else { return self.forecast(body, 0.0) };
        let looks_itself = |other: BodyHandle| owner(other) < owner(body) && self.fast.get(other).is_some();
        self.forecast_among(chart, 0.0, &|other| !other.is_some_and(looks_itself))
    }

    pub(super) fn forecast(&self, body: BodyHandle, from: f32) -> Option<Forecast> {
        if let Some(chart) = self.fast.get(body) {
            return self.forecast_among(chart, from, &|_| true);
        }
        let bodies = self.surroundings.bodies;
        let travel = bodies[body].travel(&self.motion(body), self.tick());
        let is_thin = |other: BodyHandle| bodies[other].is_loose && travel > bodies[other].safe_travel();
        self.forecast_among(&self.chart(body), from, &|other| other.is_some_and(is_thin))
    }

    fn forecast_among(&self, chart: &Chart, from: f32, wanted: Wanted) -> Option<Forecast> {
        let (bodies, body) = (self.surroundings.bodies, chart.body);
        if self.is_spent(body) {
            return None;
        }
        let may_miss = |other: Option<BodyHandle>| {
            // A mover can't wait, so it goes through what it has crushed to a halt.
            let is_crushed = !bodies[body].is_loose && other.is_some_and(|other| self.is_spent(other));
            !is_crushed && wanted(other)
        };
        let is_alone = self.is_alone(chart, &may_miss);
        let mut first: Option<Forecast> = None;
        for (own, whole_way) in &chart.colliders {
            if is_alone && !self.may_land(own, whole_way, wanted) {
                continue;
            }
            let moving = self.moving(own);
            for span in moving.stretches([from, self.tick()]) {
                if first.is_some_and(|first| f32::from_bits(first.time) < span[0]) {
                    break;
                }
                let bounds = if span == [from, self.tick()] { *whole_way } else { moving.bounds(span) };
                self.encounters(Passage { own, moving, span, bounds }, is_alone, &may_miss, &mut |encounter| {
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
            let moving = self.moving(&own);
            let passage = Passage { own: &own, moving, span: [time; 2], bounds: moving.at(time).bounds() };
            self.encounters(passage, false, wanted, &mut |encounter| {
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

    /// Visits the pieces that a collider may meet. If its body is known to be alone, those are only the ground's.
    fn encounters(&self, passage: Passage, is_alone: bool, wanted: Wanted, visit: &mut dyn FnMut(&Encounter)) {
        let Passage { own, moving, span, bounds } = passage;
        let mut meet = |other: Option<&ColliderPlan>, theirs: &Moving| {
            moving.pieces_near(theirs, span, TOUCHING, &mut |a, b| visit(&Encounter { own, other, pieces: [a, b] }));
        };
        if let Some(ground) = self.surroundings.ground
            && self.may_land(own, &bounds, wanted)
        {
            meet(None, &Moving { shape: &**ground, motion: Motion::still(Pose::IDENTITY) });
        }
        if is_alone || !own.meets.things {
            return;
        }
        let Some(body) = own.body else { return };
        let bounds = bounds.loosened(TOUCHING);
        let mut meet_collider = |other: &ColliderPlan| {
            let theirs = self.moving(other);
            if other.meets.things && theirs.bounds(span).intersects(&bounds) {
                meet(Some(other), &theirs);
            }
        };
        for chart in self.fast_near(body, &bounds, wanted) {
            let near = chart.colliders.iter().filter(|(_, whole_way)| whole_way.intersects(&bounds));
            near.for_each(|(other, _)| meet_collider(other));
        }
        self.slow_near(body, bounds, wanted).for_each(|solid| meet_collider(&(self.collider_of)(solid)));
    }

    /// Whether it is known that nothing but the ground is near a body's way. That spares a search for each of its colliders.
    fn is_alone(&self, chart: &Chart, wanted: Wanted) -> bool {
        let bounds = chart.bounds.loosened(TOUCHING);
        chart.colliders.len() > 1
            && self.fast_near(chart.body, &bounds, wanted).next().is_none()
            && self.slow_near(chart.body, bounds, wanted).next().is_none()
    }

    fn may_land(&self, own: &ColliderPlan, bounds: &Aabb, wanted: Wanted) -> bool {
        self.surroundings.ground.is_some_and(|ground| bounds.mins.z <= TOUCHING || ground.as_halfspace().is_none())
            && own.meets.ground
            && self.surroundings.bodies.is_loose(own.body)
            && wanted(None)
    }

    fn fast_near<'s>(
        &'s self,
        body: BodyHandle,
        bounds: &'s Aabb,
        wanted: Wanted<'s>,
    ) -> impl Iterator<Item = &'s Chart> {
        self.fast.within(bounds).filter(move |other| {
            let owner = self.surroundings.bodies[other.body].owner;
            other.body != body && self.may_meet(body, owner, Some(other.body)) && wanted(Some(other.body))
        })
    }

    /// The solids that are fixed, or near to where the scene has them.
    fn slow_near<'s>(&'s self, body: BodyHandle, bounds: Aabb, wanted: Wanted<'s>) -> impl Iterator<Item = &'s Solid> {
        let (bodies, record) = (self.surroundings.bodies, &self.surroundings.bodies[body]);
        let near = self.surroundings.scene.touchable(bounds.loosened(Body::SLOW_TRAVEL), record.grade == Grade::Whole);
        near.filter(move |solid| solid.owner != record.owner).filter(move |solid| {
            let other = bodies.of_owner(solid.owner);
            let is_near =
                other.map_or_else(|| solid.bounds().intersects(&bounds), |other| self.fast.get(other).is_none());
            is_near && self.may_meet(body, solid.owner, other) && wanted(other)
        })
    }

    fn may_meet(&self, body: BodyHandle, owner: u64, other: Option<BodyHandle>) -> bool {
        let bodies = self.surroundings.bodies;
        (bodies[body].is_loose || bodies.is_loose(other))
            && other.is_none_or(|other| bodies[other].place_in_swarm.is_none())
            && !bodies.are_one_heap([Some(body), other])
            && !self.surroundings.filter.pass_through_each_other([bodies[body].owner, owner])
    }
}
