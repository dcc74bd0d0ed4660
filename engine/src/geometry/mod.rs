//! Shapes in place, and the questions that blasts, rounds, bodies and hosts ask of them.
//!
//! Rapier's own queries are stale until its next step, and see only what collides. The [`Scene`]
//! holds every volume, and is up to date after each action.

mod box_contact;
mod boxes;
mod cells;
mod convex;
mod edges;
mod form;
mod hull;
mod mesh;
mod motion;
mod oriented;
mod piece;
mod scene;
pub mod seams;
mod surface;
mod sweep;
mod swept;

pub use boxes::join_boxes;
pub use convex::Convex;
pub use edges::Edge;
pub use form::{Crossing, Form};
pub use motion::{Motion, Path};
pub use oriented::OrientedBox;
pub use piece::{Patch, PatchPoint, Piece, thickness};
pub use rapier3d::math::{Pose, Vector};
pub use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
pub use scene::{Role, Scene, Solid, SolidId};
pub use surface::Surface;
pub use sweep::{GRAZE, Moving};
pub use swept::Swept;

/// How far from `point` the furthest corner of a box is.
#[inline]
pub fn furthest_corner(bounds: &Aabb, point: Vector) -> f32 {
    (bounds.mins - point).abs().max((bounds.maxs - point).abs()).length()
}

/// With no branch for each axis, there is none to guess wrong.
#[inline(always)]
pub fn boxes_meet(own: &Aabb, other: &Aabb) -> bool {
    (other.mins - own.maxs).max(own.mins - other.maxs).max_element() <= 0.0
}
