//! Volumes, colliders and riders following the bones that they are on.

use brisance_rules::vocabulary::VolumeFlags;
use smallvec::SmallVec;

use super::state::BodiesMut;
use crate::entity::{Entity, EntityId};
use crate::geometry;
use crate::journal::Change;
use crate::physics::BodyState;

/// A sleeping body that is within this distance of a fixed volume that moves is woken, in metres.
const WAKING_DISTANCE: f32 = 0.05;

impl BodiesMut<'_> {
    /// Changes an entity's posture, and brings all that depends on that into line. The scene is told at the next flush.
    pub fn change_posture<T>(&mut self, id: EntityId, change: impl FnOnce(&mut Entity) -> T) -> T {
        let entity = &mut self.entities[id];
        let stood_on_origin = entity.stands_on_origin();
        let result = change(entity);
        let mut moved = SmallVec::<[usize; 16]>::new();
        let (posture, blueprint) = entity.posture_mut();
        if posture.settle(blueprint, |index| moved.push(index)) {
            self.journal.write(self.entities, Change::Posed { entity: id });
            self.space.queue_posed_volumes(self.entities, id, &moved);
            self.move_colliders(id, &moved);
            self.reseat_riders(id);
        }
        if self.entities[id].stands_on_origin() != stood_on_origin && self.entities[id].body.is_some() {
            self.refresh_volumes(id);
        }
        result
    }

    fn move_colliders(&mut self, id: EntityId, volumes: &[usize]) {
        let entity = &self.entities[id];
        let physics = &mut self.bodies.physics;
        for &index in volumes {
            let Some(collider) = entity.volumes[index].collider else { continue };
            let pose = if entity.body.is_some() { entity.local_volume_pose(index) } else { entity.volume_pose(index) };
            let offset = entity.blueprint.armature().mounts[index].collider_offset;
            physics.move_collider(collider, geometry::Pose::from(pose) * offset, entity.reach());
        }
        let is_fixed = entity.body.is_none() && entity.link.is_none();
        if volumes.iter().any(|&index| entity.volumes[index].collider.is_some()) {
            self.note_reshaped(id);
        }
        if is_fixed || self.is_dormant(id) {
            self.wake_neighbours(id, volumes);
        }
    }

    pub(super) fn is_dormant(&self, id: EntityId) -> bool {
        self.entities[id].body.is_some_and(|body| self.bodies.physics.is_dormant(body))
    }

    /// A body whose colliders have moved or gone may no longer stand. A man on his origin does, so he can stay dormant.
    pub(super) fn note_reshaped(&mut self, id: EntityId) {
        if self.is_dormant(id) && !self.entities[id].stands_on_origin() {
            self.wake(id);
        }
    }

    /// For an entity that may no longer bear what lies on it.
    pub fn wake_with_neighbours(&mut self, id: EntityId) {
        self.wake(id);
        self.loosen_what_it_bears(id);
        self.wake_neighbours(id, &(0..self.entities[id].volumes.len()).collect::<Vec<_>>());
    }

    /// Rapier has a fixed or dormant volume only while a body that is awake is near it.
    fn wake_neighbours(&mut self, id: EntityId, volumes: &[usize]) {
        self.space.flush_moves();
        let solids = volumes.iter().filter_map(|&index| self.space.solid(&self.entities[id], index));
        for solid in solids.filter(|solid| solid.flags.contains(VolumeFlags::CONTACT)) {
            self.bodies.fixtures.note_new();
            let neighbours = self.space.scene.near(solid, WAKING_DISTANCE, VolumeFlags::CONTACT);
            let bodies = neighbours.filter_map(|other| self.entities[EntityId::from_bits(other.owner)].body);
            bodies.for_each(|body| self.bodies.physics.wake(body));
        }
    }

    fn reseat_riders(&mut self, id: EntityId) {
        for index in 0..self.entities[id].riders.len() {
            let carrier = &self.entities[id];
            let rider = carrier.riders[index];
            let bone = self.entities.seat_of(&self.entities[rider]).and_then(|seat| carrier.bone(seat.bone?));
            let Some(offset) = bone.map(|bone| carrier.local_bone_pose(bone)) else { continue };
            let state = BodyState { pose: carrier.state.pose * offset, ..carrier.state };
            self.entities[rider].link.iter_mut().for_each(|link| link.offset = offset);
            self.space.queue_move(self.entities, self.journal, rider, state);
        }
    }
}
