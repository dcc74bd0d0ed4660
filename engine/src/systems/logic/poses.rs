//! Where parents and paths want an entity to be.

use nalgebra::UnitQuaternion;

use super::mounts::Mounts;
use super::movers::MoverState;
use crate::entity::{Entities, Entity, EntityId, PerEntity};
use crate::model::{Class, Isometry, MAX_LENGTH};
use crate::physics::BodyState;

/// What decides the poses of movers and of entities that ride on others.
#[derive(Clone, Copy)]
pub struct Poses<'a> {
    pub(super) entities: &'a Entities,
    pub(super) mounts: &'a Mounts,
    pub(super) movers: &'a PerEntity<MoverState>,
}

impl Poses<'_> {
    /// Where an entity is to be after this tick.
    pub fn target(&self, id: EntityId) -> Isometry {
        self.along_path(id, self.base(id))
    }

    /// Where an entity would be without a path of its own.
    pub fn base(&self, id: EntityId) -> Isometry {
        match (self.mounts.get(id), self.movers.get(id)) {
            (Some(mount), _) => self.target(mount.parent) * mount.offset,
            (None, Some(mover)) => mover.home,
            (None, None) => self.entities[id].state.pose,
        }
    }

    /// Where a mover is if its path starts at `base`. Any other entity is at `base`.
    pub fn along_path(&self, id: EntityId, base: Isometry) -> Isometry {
        let entity = &self.entities[id];
        match (entity.kind().class(), self.movers.get(id)) {
            (Some(Class::Mover(mover)), Some(state)) => state.pose_on(&mover.path, base, entity.state.pose.rotation),
            _ => base,
        }
    }
}

/// Where a free body will be after so many seconds, if nothing acts on it.
pub fn predicted_pose(entity: &Entity, seconds: f32) -> Isometry {
    let BodyState { mut pose, velocity, spin } = entity.state;
    let turn = UnitQuaternion::from_scaled_axis(spin * seconds);
    pose.append_rotation_wrt_point_mut(&turn, &entity.centre().into());
    pose.translation.vector += velocity * seconds;
    pose
}

/// The pose of the live entity of that name. A start point comes before a waypoint, and that before anything else.
pub fn place_named(entities: &Entities, name: &str) -> Option<Isometry> {
    let rank = |&id: &EntityId| match entities[id].kind().class() {
        Some(Class::Place { rank }) => *rank,
        _ => u8::MAX,
    };
    let best = entities.named(name).into_iter().filter(|&id| entities.is_live(id)).min_by_key(rank)?;
    Some(entities[best].state.pose)
}

/// Whether a pose lies within the bounds of every world.
pub fn is_in_the_world(pose: &Isometry) -> bool {
    pose.translation.vector.iter().all(|x| x.abs() <= MAX_LENGTH)
}
