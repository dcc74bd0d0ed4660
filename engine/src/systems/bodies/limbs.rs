//! What the volumes on moving bones meet in the next step.

use brisance_rules::vocabulary::VolumeFlags;

use super::colliders::{grip, meets};
use super::fixtures::NEEDED_MARGIN;
use super::state::BodiesMut;
use crate::entity::{Entity, EntityId};
use crate::geometry::{Aabb, Solid, Vector};

/// No contact lets a volume in so deep, in metres.
const SUNKEN_DEPTH: f32 = 0.01;

impl BodiesMut<'_> {
    /// Comes just before the step of the physics.
    pub(super) fn review_limbs(&mut self) {
        let awake = self.bodies.physics.places().map(|(owner, _)| EntityId::from_bits(owner));
        let has_limbs = |&id: &EntityId| self.entities.get(id).is_some_and(|entity| entity.posture().is_some());
        let mut secluded = Vec::new();
        for id in awake.filter(has_limbs).collect::<Vec<_>>() {
            let entity = &self.entities[id];
            let posed = entity.body.filter(|&body| self.bodies.physics.was_posed(body));
            if posed.is_none() && !entity.stands_on_origin() {
                continue;
            }
            let has_neighbours = self.has_neighbours(id, entity);
            secluded.extend(posed.filter(|_| !has_neighbours));
            if entity.stands_on_origin() {
                self.review_sunken_limbs(id, has_neighbours);
            }
        }
        self.bodies.physics.seclude(secluded);
    }

    fn has_neighbours(&self, id: EntityId, entity: &Entity) -> bool {
        let origin = Vector::from(entity.position());
        let bounds = self
            .space
            .solids(entity)
            .map(Solid::bounds)
            .fold(Aabb::new(origin, origin), |all, own| Aabb::new(all.mins.min(own.mins), all.maxs.max(own.maxs)));
        let bounds = Aabb::new(bounds.mins - 2.0 * NEEDED_MARGIN, bounds.maxs + 2.0 * NEEDED_MARGIN);
        self.space.scene.within(bounds, VolumeFlags::CONTACT).any(|solid| solid.owner != id.to_bits())
    }

    /// A man who falls or lies down beside a wall can't make room for that, as he would in life. So a volume that his pose has
    /// put into something fixed meets nothing until it is out again.
    pub(super) fn review_sunken_limbs(&mut self, id: EntityId, has_neighbours: bool) {
        let entity = &self.entities[id];
        for (index, volume) in entity.volumes.iter().enumerate() {
            let Some((collider, solid)) = volume.collider.zip(self.space.solid(entity, index)) else { continue };
            let is_sunken =
                has_neighbours && self.is_sunken(&Solid { pose: entity.volume_pose(index).into(), ..solid.clone() });
            let meets = meets(entity, if is_sunken { VolumeFlags::empty() } else { solid.flags });
            self.bodies.physics.update_collider(collider, grip(entity, Some(&entity.kind().volumes[index])), meets);
        }
    }

    fn is_sunken(&self, limb: &Solid) -> bool {
        let is_fixed = |other: &&Solid| self.entities[EntityId::from_bits(other.owner)].body.is_none();
        let mut fixed = self.space.scene.near(limb, 0.0, VolumeFlags::CONTACT).filter(is_fixed);
        fixed.any(|other| limb.overlaps(other, SUNKEN_DEPTH))
    }
}
