//! Rigid motion within one tick. Times count in seconds from the tick's start.

use std::f32::consts::TAU;

use rapier3d::math::Rotation;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Pose, Vector};

/// Moving at a steady velocity while turning at a steady rate.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Motion {
    /// The time at which it has `pose` and `pivot`.
    pub start: f32,
    pub pose: Pose,
    /// The point that it turns about, which moves at `velocity`.
    pub pivot: Vector,
    pub velocity: Vector,
    pub spin: Vector,
}

/// How a body has moved through a tick: a motion from the start, and one more from each impact.
pub type Path = SmallVec<[Motion; 1]>;

impl Motion {
    pub fn still(pose: Pose) -> Self {
        Self { start: 0.0, pose, pivot: pose.translation, velocity: Vector::ZERO, spin: Vector::ZERO }
    }

    /// From one pose to another in `duration`, turning about `local_pivot`. Two poses don't show
    /// whole turns between them, so it makes as many as `rough_spin` would.
    pub fn between([from, to]: [Pose; 2], local_pivot: Vector, rough_spin: Vector, duration: f32) -> Self {
        let pivot = from.transform_point(local_pivot);
        let velocity = (to.transform_point(local_pivot) - pivot) / duration;
        let turn = to.rotation * from.rotation.inverse();
        let (axis, sine) = turn.xyz().normalize_and_length();
        let spin = if sine > 0.0 && from.rotation != to.rotation {
            let angle = 2.0 * libm::atan2f(sine, turn.w);
            let whole_turns = ((rough_spin.dot(axis) * duration - angle) / TAU).round();
            axis * ((angle + whole_turns * TAU) / duration)
        } else {
            Vector::ZERO
        };
        Self { start: 0.0, pose: from, pivot, velocity, spin }
    }

    /// The motion of something that is fixed to this one at `offset`.
    pub fn carrying(&self, offset: Pose) -> Self {
        Self { pose: self.pose * offset, ..*self }
    }

    pub fn pivot_at(&self, time: f32) -> Vector {
        self.pivot + self.velocity * (time - self.start)
    }

    pub fn pose_at(&self, time: f32) -> Pose {
        let elapsed = time - self.start;
        if self.spin == Vector::ZERO || elapsed == 0.0 {
            return Pose::from_parts(self.pose.translation + self.velocity * elapsed, self.pose.rotation);
        }
        let turn = Rotation::from_scaled_axis(self.spin * elapsed);
        let translation = self.pivot_at(time) + turn * (self.pose.translation - self.pivot);
        Pose::from_parts(translation, (turn * self.pose.rotation).normalize())
    }

    pub fn velocity_at(&self, point: Vector, time: f32) -> Vector {
        self.velocity + self.spin.cross(point - self.pivot_at(time))
    }

    /// No point within `radius` of the pivot is faster.
    pub fn top_speed(&self, radius: f32) -> f32 {
        self.velocity.length() + self.spin.length() * radius
    }

    /// The motion of a path that is under way at `time`.
    pub fn of_path(path: &[Self], time: f32) -> &Self {
        path.iter().rfind(|motion| motion.start <= time).unwrap_or(&path[0])
    }
}
