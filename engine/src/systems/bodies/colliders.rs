//! What a volume is to the physics.

use brisance_rules::compile::Parameter;
use brisance_rules::vocabulary::VolumeFlags;

use crate::entity::{Entities, Entity, EntityId};
use crate::geometry;
use crate::geometry::Solid;
use crate::model::{Build, Volume};
use crate::physics::{ColliderPlan, Grip, Meets, SharedShape, Toucher, mass};

const USUAL_GRIP: Grip = Grip { friction: 1.0, restitution: 0.3 };
/// What a fallen piece lacks on each face, in metres. A span that fitted its gap exactly would wedge in it.
pub(super) const CRUMBLED_JOINT: f32 = 0.01;

/// The collider of a solid.
pub(super) fn collider_plan(entity: &Entity, solid: &Solid) -> ColliderPlan {
    let index = solid.volume as usize;
    let volume = &entity.kind().volumes[index];
    let form = &entity.blueprint.forms[index];
    let (shape, offset) = match entity.kind().build {
        Build::Fallen => form.inset(CRUMBLED_JOINT).collider(true),
        _ => form.collider(entity.mass.is_some() && !(volume.traits.keeps_hollows && form.is_closed())),
    };
    ColliderPlan {
        toucher: Toucher { owner: solid.owner, volume: solid.volume },
        shape,
        pose: geometry::Pose::from(if entity.body.is_some() {
            entity.local_volume_pose(index)
        } else {
            entity.volume_pose(index)
        }) * offset,
        body: entity.body,
        grip: grip(entity, Some(volume)),
        meets: meets(entity, solid.flags),
    }
}

/// The same for any solid of the scene.
pub(super) fn collider_of(entities: &Entities) -> impl Fn(&Solid) -> ColliderPlan + Sync {
    |solid| collider_plan(&entities[EntityId::from_bits(solid.owner)], solid)
}

/// A body with no volumes would fall for ever, so it gets a small ball that only the ground meets. So does a man who
/// stands on his origin, and his meets floors too.
pub(super) fn speck_plan(id: EntityId, entity: &Entity) -> ColliderPlan {
    ColliderPlan {
        toucher: Toucher { owner: id.to_bits(), volume: u32::MAX },
        shape: SharedShape::ball(mass::SPECK_RADIUS),
        pose: geometry::Pose::translation(0.0, 0.0, mass::SPECK_RADIUS),
        body: entity.body,
        grip: grip(entity, None),
        meets: Meets { things: entity.stands_on_origin(), ground: true },
    }
}

/// A pattern's parameter comes before the material's.
pub(super) fn grip(entity: &Entity, volume: Option<&Volume>) -> Grip {
    let material = volume.and_then(|volume| volume.traits.material.as_ref());
    let friction = entity.linkage.parameter(Parameter::Friction).or_else(|| material?.friction);
    let restitution = entity.linkage.parameter(Parameter::Restitution).or_else(|| material?.restitution);
    Grip {
        friction: friction.unwrap_or(USUAL_GRIP.friction),
        restitution: restitution.unwrap_or(USUAL_GRIP.restitution),
    }
}

pub(super) fn meets(entity: &Entity, flags: VolumeFlags) -> Meets {
    let has = |flag| entity.link.is_none() && flags.contains(flag);
    Meets {
        things: has(VolumeFlags::CONTACT),
        ground: has(VolumeFlags::CONTACT_GROUND) && entity.body.is_some() && !entity.stands_on_origin(),
    }
}
