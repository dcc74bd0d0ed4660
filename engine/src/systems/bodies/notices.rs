//! Noticing that a pillar leans, and that a vehicle starts, stops or overturns.

use crate::entity::{Entity, Marks};
use crate::model::Vec3;
use crate::physics::BodyState;

/// A vehicle starts moving above the one speed and stops below the other, in m/s.
const STARTING_SPEED: f32 = 0.5;
const STOPPING_SPEED: f32 = 0.2;
/// A pillar that leans further has begun to fall. This is the cosine of 10 degrees.
const FALLING_LEAN: f32 = 0.985;

/// What has changed in the way that an entity moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MotionNotice {
    pub has_fallen: bool,
    /// Whether a vehicle is moving now, if that has changed; and 1 if it goes forward, or -1.
    pub is_moving: Option<(bool, f32)>,
    pub has_overturned: bool,
}

/// Compares an entity's motion with its marks, and brings those up to date.
pub fn notice_motion(entity: &mut Entity) -> MotionNotice {
    let BodyState { pose, velocity, spin } = entity.state;
    if entity.kind().motion.is_pillar && !entity.is(Marks::FALLEN) && entity.up().z < FALLING_LEAN && spin.norm() > 0.05
    {
        entity.marks.insert(Marks::FALLEN);
        return MotionNotice { has_fallen: true, ..MotionNotice::default() };
    }
    if !entity.blueprint.is_vehicle {
        return MotionNotice::default();
    }
    let was_moving = entity.is(Marks::MOVING);
    let is_moving = velocity.xy().norm() > if was_moving { STOPPING_SPEED } else { STARTING_SPEED };
    let is_overturned = entity.up().z < 0.0;
    let notice = MotionNotice {
        has_fallen: false,
        is_moving: (is_moving != was_moving).then(|| (is_moving, velocity.dot(&(pose.rotation * Vec3::x())).signum())),
        has_overturned: is_overturned && !entity.is(Marks::UPSIDE_DOWN),
    };
    entity.marks.set(Marks::MOVING, is_moving);
    entity.marks.set(Marks::UPSIDE_DOWN, is_overturned);
    notice
}
