//! Boxes that are turned, for telling quickly that two shapes won't meet.

use rapier3d::math::Matrix;

use super::{Aabb, Pose, Vector};

#[derive(Clone, Copy)]
pub struct OrientedBox {
    centre: Vector,
    axes: Matrix,
    half: Vector,
}

impl OrientedBox {
    #[inline(always)]
    pub fn new(own: &Aabb, pose: &Pose) -> Self {
        let axes = Matrix::from_quat(pose.rotation);
        Self { centre: pose.translation + axes * own.center(), axes, half: own.half_extents() }
    }

    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        Aabb::from_half_extents(self.centre, self.axes.abs() * self.half)
    }

    /// Whether a face of either keeps the two more than `gap` apart while this one goes that way.
    #[inline]
    pub fn stays_clear_of(&self, other: &Self, way: Vector, gap: f32) -> bool {
        let overlap = (self.axes.transpose() * other.axes).abs();
        let offset = other.centre - self.centre - way / 2.0;
        let parts = |own: &Self, theirs: Vector| {
            let to_own = own.axes.transpose();
            ((to_own * offset).abs() - (to_own * way).abs() / 2.0 - own.half - theirs).max_element() > gap
        };
        parts(self, overlap * other.half) | parts(other, overlap.transpose() * self.half)
    }
}
