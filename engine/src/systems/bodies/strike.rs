//! A loose body striking something fixed.

use smallvec::SmallVec;

use crate::entity::EntityId;
use crate::model::Vec3;

/// All that one body has struck of one fixed entity in this tick.
#[derive(Clone)]
pub struct Strike {
    /// The body whose momentum is behind the blow. It may have pushed another before it.
    pub striker: EntityId,
    pub obstacle: EntityId,
    pub volumes: SmallVec<[u32; 8]>,
    pub point: Vec3,
    /// From the striker toward the obstacle.
    pub normal: Vec3,
    pub speed: f32,
    /// The share of the striker's mass that is behind the blow, in kg. It is less at a corner than at the middle.
    pub mass: f32,
    /// The joules that have gone into breaking the obstacle.
    pub work: f32,
    /// What it has struck is known to give way.
    pub is_through: bool,
    /// The velocity and the spin that the bounce has taken.
    pub(super) lost: [Vec3; 2],
}

impl Strike {
    pub fn energy(&self) -> f32 {
        self.mass * self.speed * self.speed / 2.0
    }
}
