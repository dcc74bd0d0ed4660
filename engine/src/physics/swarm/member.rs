//! All that the swarm keeps of a body, and how it comes to lodge.

use rapier3d::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::TOUCHING;
use super::solver::{Contact, Solution};
use crate::geometry::{Motion, furthest_corner};
use crate::model::Vec3;
use crate::physics::body::Body;
use crate::physics::rest::TIME_TO_SLEEP;
use crate::physics::{BodyHandle, BodyState, ColliderPlan, Toucher};

/// A member takes two ticks in one step if that is no longer than so many seconds, and than so many metres.
const LONGEST_STEP: [f32; 2] = [0.04, 0.3];
/// A member lodges if it keeps less than this share of the speed that gravity gives it in a step, and is pushed out of things by
/// less than so many metres.
const STILL_SHARE: f32 = 0.15;
const STILL_SHIFT: f32 = 0.001;
/// It also lodges when it has been slower than this, in m/s, for so many seconds. Wedged in a heap, it would never be still.
const CRAWLING_SPEED: f32 = 0.5;
const PATIENCE: f32 = 0.3;
/// One that has lodged is looked at once in so many ticks, and comes loose if it would keep more than that share.
const LODGED_REVIEW: u32 = 6;
const FALLING_SHARE: f32 = 0.35;

#[derive(Clone, Serialize, Deserialize)]
pub struct Member {
    pub(super) body: BodyHandle,
    pub owner: u64,
    pub(super) pose: Pose,
    pub(super) velocity: Vector,
    pub(super) spin: Vector,
    pub(super) mass: MassProperties,
    /// Its colliders, each with a box round it in the member's frame.
    pub(super) parts: SmallVec<[(ColliderPlan, Aabb); 1]>,
    /// How far those reach from its centre of mass, and the thickness of the thinnest.
    pub(super) radius: f32,
    pub(super) thickness: f32,
    gravity: Vector,
    /// The seconds that its present step takes, which is one tick or two.
    pub(super) step: f32,
    /// How it goes on in the next tick, if its step takes that too. Its velocity is already that of the step's end.
    ahead: Option<Motion>,
    linear_damping: f32,
    pub angular_damping: f32,
    pub(super) was_shoved: bool,
    pub(super) status: Status,
    pub(super) footing: Footing,
    /// Once it has lodged: what it touches, and in which direction.
    pub bearings: Vec<(Option<Toucher>, Vec3)>,
    /// How it has moved in this tick.
    #[serde(skip)]
    pub path: Option<Motion>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Status {
    /// It has yet to make its first move, and rapier still has it.
    Joining,
    Joined,
    Leaving,
}

/// What holds it up, and for how many seconds or ticks that has been so.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Footing {
    None,
    Crawling(f32),
    Lodged(u32),
}

impl Member {
    pub(super) fn new(
        handle: BodyHandle,
        record: &Body,
        world: &PhysicsWorld,
        colliders: impl Iterator<Item = ColliderPlan>,
    ) -> Box<Self> {
        let body = &world.bodies[handle];
        let boxed = |collider: ColliderPlan| {
            let bounds = collider.shape.compute_aabb(&collider.pose);
            (collider, bounds)
        };
        let parts: SmallVec<[_; 1]> = colliders.map(boxed).collect();
        let reaches = parts.iter().map(|(_, bounds)| furthest_corner(bounds, record.mass.local_com));
        Box::new(Self {
            body: handle,
            owner: record.owner,
            pose: record.pose,
            velocity: body.linvel(),
            spin: body.angvel(),
            mass: record.mass,
            radius: reaches.fold(0.0, f32::max),
            thickness: record.thickness,
            parts,
            gravity: world.gravity * record.gravity_scale,
            step: 0.0,
            ahead: None,
            linear_damping: body.linear_damping(),
            angular_damping: body.angular_damping(),
            was_shoved: record.was_shoved,
            status: Status::Joining,
            footing: Footing::None,
            bearings: Vec::new(),
            path: None,
        })
    }

    /// Reads a little of each line of the cache that a move or a push takes.
    pub(super) fn glance(&self) -> u32 {
        let marks = [self.path.is_some(), self.ahead.is_some(), self.is_supported(), self.bearings.is_empty()];
        (self.pose.translation.x + self.pose.rotation.x + self.velocity.x + self.spin.z).to_bits()
            ^ u32::from_ne_bytes(marks.map(u8::from))
    }

    pub fn state(&self) -> BodyState {
        BodyState { pose: self.pose.into(), velocity: self.velocity.into(), spin: self.spin.into() }
    }

    pub fn set_state(&mut self, state: &BodyState) {
        if self.pose != state.pose.into() {
            (self.path, self.ahead) = (None, None);
        }
        (self.pose, self.velocity, self.spin) = (state.pose.into(), state.velocity.into(), state.spin.into());
        (self.footing, self.was_shoved) = (Footing::None, true);
        self.bearings.clear();
    }

    pub fn is_supported(&self) -> bool {
        !matches!(self.footing, Footing::None)
    }

    pub fn is_resting(&self, tick: f32) -> bool {
        matches!(self.footing, Footing::Lodged(ticks) if ticks as f32 * tick >= TIME_TO_SLEEP)
    }

    /// With no weight it would never lodge, however slow it is.
    pub(super) fn is_adrift(&self) -> bool {
        self.gravity == Vector::ZERO && self.velocity.length() < CRAWLING_SPEED
    }

    pub(super) fn has_lodged(&self) -> bool {
        matches!(self.footing, Footing::Lodged(_))
    }

    /// Begins a tick, and returns whether it has to take a step in it.
    pub(super) fn is_due(&mut self, tick: f32) -> bool {
        self.path = self.ahead.take();
        if let Some(way) = self.path {
            self.pose = way.pose_at(tick);
            return false;
        }
        let Footing::Lodged(ticks) = &mut self.footing else { return true };
        *ticks = ticks.wrapping_add(1);
        ticks.is_multiple_of(LODGED_REVIEW)
    }

    pub(super) fn choose_step(&mut self, tick: f32, may_take_two: bool) {
        let is_short = 2.0 * tick <= LONGEST_STEP[0] && 2.0 * tick * self.velocity.length() <= LONGEST_STEP[1];
        self.step = if may_take_two && is_short { 2.0 * tick } else { tick };
    }

    /// The velocity that gravity adds in its step.
    pub(super) fn fall(&self) -> Vector {
        self.gravity * self.step
    }

    /// The motion that it would have at its step's end if it met nothing.
    pub(super) fn free_motion(&self) -> Motion {
        let pivot = self.pose * self.mass.local_com;
        Motion { pivot, velocity: self.velocity + self.fall(), spin: self.spin, ..Motion::still(self.pose) }
    }

    pub(super) fn advance(&mut self, solution: &Solution, contacts: &[Contact], tick: f32) {
        self.was_shoved = false;
        self.footing = self.next_footing(solution);
        self.bearings.clear();
        if self.has_lodged() {
            let touching = contacts.iter().filter(|contact| contact.gap() <= TOUCHING);
            self.bearings.extend(touching.map(|contact| (contact.touchers[1], contact.patch.normal.into())));
            (self.velocity, self.spin) = (Vector::ZERO, Vector::ZERO);
        } else {
            let way = Motion { velocity: solution.way.velocity + solution.shift / self.step, ..solution.way };
            (self.path, self.pose) = (Some(way), way.pose_at(tick));
            self.ahead = (self.step > tick).then(|| Motion { pose: self.pose, pivot: way.pivot_at(tick), ..way });
            self.velocity = solution.velocity / (1.0 + self.step * self.linear_damping);
            self.spin = solution.spin / (1.0 + self.step * self.angular_damping);
        }
    }

    fn next_footing(&self, Solution { way, shift, is_stopped, velocity, .. }: &Solution) -> Footing {
        let (speed, gain) = (way.top_speed(self.radius).max(velocity.length()), self.fall().length());
        match self.footing {
            _ if !is_stopped => Footing::None,
            Footing::Lodged(_) if velocity.length() < FALLING_SHARE * gain => self.footing,
            _ if speed < STILL_SHARE * gain && shift.length() < STILL_SHIFT => Footing::Lodged(0),
            Footing::Crawling(_) if shift.z > CRAWLING_SPEED * self.step => self.footing,
            Footing::Crawling(PATIENCE..) if speed < CRAWLING_SPEED => Footing::Lodged(0),
            Footing::Crawling(time) if speed < CRAWLING_SPEED => Footing::Crawling(time + self.step),
            _ => Footing::Crawling(0.0),
        }
    }
}
