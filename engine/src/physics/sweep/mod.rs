//! Continuous collision, for the bodies that are fast for their size.
//!
//! Rapier looks for contacts only at the start of a step. After it, each fast body is swept along the way
//! that it has gone, against all else as that has moved. The impacts are then taken in the order of their
//! times: the bodies bounce, and go on from there for the rest of the tick.

mod bounce;
mod fast;
mod search;

use std::collections::BTreeSet;

use rapier3d::prelude::*;
use rustc_hash::FxHashMap;

use self::fast::{Chart, FastBodies};
use super::surroundings::Surroundings;
use super::{BodyHandle, ColliderPlan, Grade, Touch, map_bodies, map_groups};
use crate::geometry::{Motion, Moving, Path, Solid};

/// After so many impacts in one tick, a body is not followed further until the next.
const MAX_IMPACTS: usize = 64;
const MAX_RUBBLE_IMPACTS: usize = 6;
const MAX_CHIP_IMPACTS: usize = 4;

pub(super) struct Sweep<'w> {
    pub world: &'w mut PhysicsWorld,
    pub surroundings: Surroundings<'w>,
    /// The collider that a solid of the scene has, or would have if it were lent to rapier.
    pub collider_of: &'w (dyn Fn(&Solid) -> ColliderPlan + Sync),
    /// Of each body that has moved in this tick, by its owner.
    pub paths: &'w mut FxHashMap<u64, Path>,
    pub touches: &'w mut Vec<Touch>,
    pub blows: &'w mut Vec<Touch>,
    pub fast: FastBodies,
}

/// An impact that will come, unless the way of either body changes before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Forecast {
    /// The bits of a time that isn't negative, which sort as it does.
    time: u32,
    own: Leg,
    other: Option<Leg>,
}

/// A body's owner, and how many motions its path has so far.
type Leg = (u64, usize);

impl Sweep<'_> {
    /// `fast` are swept against everything, and `brisk` against the bodies that are too thin for their speed.
    pub fn run(&mut self, fast: &[BodyHandle], brisk: &[BodyHandle], parallel: bool) {
        self.fast = FastBodies::new(map_bodies(fast, parallel, |&body| self.chart(body)));
        let all = [fast, brisk].concat();
        let colliders = all.iter().map(|&body| self.world.bodies[body].colliders().len()).sum();
        let forecasts = map_groups(all, colliders, parallel, |body| self.first_forecast(body));
        let mut queue: BTreeSet<_> = forecasts.into_iter().flatten().collect();
        let mut deflected = Vec::new();
        while let Some(Forecast { time, own, other }) = queue.pop_first() {
            let time = f32::from_bits(time);
            let Some(body) = self.surroundings.bodies.of_owner(own.0).filter(|_| own == self.leg(own.0)) else {
                continue;
            };
            let mut changed = vec![body];
            if other.is_none_or(|other| other == self.leg(other.0)) {
                let struck = other.and_then(|(owner, _)| self.surroundings.bodies.of_owner(owner));
                changed = self.bounce(body, struck, time);
                changed.iter().for_each(|&body| self.fast.put(self.chart(body)));
                deflected.extend(&changed);
            }
            queue.extend(changed.into_iter().filter_map(|body| self.forecast(body, time)));
        }
        for body in deflected {
            if self.surroundings.bodies[body].is_loose {
                let pose = self.motion(body).pose_at(self.tick());
                self.world.bodies[body].set_position(self.surroundings.bodies[body].rapier_pose(pose), true);
            }
        }
    }

    fn tick(&self) -> f32 {
        self.world.integration_parameters.dt
    }

    fn leg(&self, owner: u64) -> Leg {
        (owner, self.paths.get(&owner).map_or(0, Path::len))
    }

    fn impacts(&self, body: BodyHandle) -> usize {
        self.leg(self.surroundings.bodies[body].owner).1.saturating_sub(1)
    }

    fn is_spent(&self, body: BodyHandle) -> bool {
        self.impacts_left(body) == 0
    }

    fn impacts_left(&self, body: BodyHandle) -> usize {
        let most = match &self.surroundings.bodies[body] {
            record if record.is_gentle_chip() => MAX_CHIP_IMPACTS,
            record if record.grade == Grade::Rubble => MAX_RUBBLE_IMPACTS,
            _ => MAX_IMPACTS,
        };
        most.saturating_sub(self.impacts(body))
    }

    /// How a body moves since its last impact.
    fn motion(&self, body: BodyHandle) -> Motion {
        let record = &self.surroundings.bodies[body];
        let at_rest = || Motion { pivot: record.pose * record.mass.local_com, ..Motion::still(record.pose) };
        self.paths.get(&record.owner).and_then(|path| path.last().copied()).unwrap_or_else(at_rest)
    }

    fn moving<'c>(&self, collider: &'c ColliderPlan) -> Moving<'c> {
        let motion = match collider.body {
            Some(body) => self.motion(body).carrying(collider.pose),
            None => Motion::still(collider.pose),
        };
        Moving { shape: &*collider.shape, motion }
    }

    fn colliders(&self, body: BodyHandle) -> impl Iterator<Item = ColliderPlan> {
        let record = &self.surroundings.bodies[body];
        self.world.bodies[body]
            .colliders()
            .iter()
            .filter_map(|&own| ColliderPlan::of(&self.world.colliders[own], record))
    }

    /// The rest of a body's way.
    fn chart(&self, body: BodyHandle) -> Chart {
        let boxed = |collider: ColliderPlan| {
            let moving = self.moving(&collider);
            let bounds = moving.bounds([moving.motion.start, self.tick()]);
            (collider, bounds)
        };
        Chart::new(body, self.colliders(body).map(boxed).collect())
    }
}
