//! Finding what is in a mover's way. Contacts wouldn't show it, since a slow gate raises none.

use brisance_rules::vocabulary::VolumeFlags;
use nalgebra::Point3;

use super::mounts::Mounts;
use crate::entity::{Entities, EntityId};
use crate::geometry::{Scene, Solid, Vector};
use crate::model::Isometry;

/// A blocker that is nearer than this, in metres, is still in a mover's way.
const IN_THE_WAY: f32 = 0.02;
/// The cosine of the widest angle between a mover's direction and the normal of a face with which it strikes.
const HEAD_ON: f32 = 0.3;

/// The entities that a mover strikes on its way to the pose `next`, with those of the `known` blockers that are still
/// close to it. They are sorted by handle.
pub fn find_blockers(
    entities: &Entities,
    scene: &Scene,
    mounts: &Mounts,
    id: EntityId,
    next: Isometry,
    known: &[EntityId],
) -> Vec<EntityId> {
    let mover = &entities[id];
    let motion_at =
        |point: Vector| next * mover.state.pose.inverse_transform_point(&point.into()) - Point3::from(point);
    let mut blockers = Vec::new();
    for (index, state) in mover.volumes.iter().enumerate() {
        let solid = state.solid.map(|solid| scene.get(solid));
        let Some(solid) = solid.filter(|solid| solid.flags.contains(VolumeFlags::CONTACT)) else { continue };
        let ahead = Solid { pose: (next * mover.local_volume_pose(index)).into(), ..solid.clone() };
        for other in scene.near(&ahead, IN_THE_WAY, VolumeFlags::CONTACT) {
            let owner = EntityId::from_bits(other.owner);
            let Some((gap, point, normal)) = ahead.approach(other, IN_THE_WAY) else { continue };
            let is_struck = gap <= 0.0 && motion_at(point).normalize().dot(&normal.into()) > HEAD_ON;
            if (is_struck || known.contains(&owner)) && can_block(entities, mounts, owner, id) {
                blockers.push(owner);
            }
        }
    }
    blockers.sort_unstable();
    blockers.dedup();
    blockers
}

/// A level's scenery is never in a mover's way, nor is what rides on the mover.
fn can_block(entities: &Entities, mounts: &Mounts, id: EntityId, mover: EntityId) -> bool {
    let entity = &entities[id];
    let is_scenery = entity.mass.is_none() && entity.kind().logic.is_some();
    !is_scenery && !mounts.is_carried_by(id, mover)
}
