//! What has changed in a step.

use std::sync::Arc;

use brisance_rules::vocabulary::{Argument, Charge, ComponentState, Side, VolumeFlags};

use super::cause::Cause;
use crate::entity::EntityId;
use crate::model::{Mesh, Pose};

/// One change to a world. A host can keep its own picture of the world from these alone.
///
/// Names are those of the rules and the kinds. Positions and directions are in the world's frame. Several volumes
/// may have one name, so a volume also comes with its [index](crate::VolumeRef::index).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Change {
    /// An entity has come into the world. `parent` spawned it, lost it or carries it.
    #[non_exhaustive]
    Spawned { entity: EntityId, kind: &'static str, pose: Pose, parent: Option<EntityId> },
    /// It has left the world. It can be read until the next step.
    #[non_exhaustive]
    Deleted { entity: EntityId, user_data: u64 },
    /// `piece`, just spawned, has taken those volumes from `entity`, perhaps with a bone; or a copy of them.
    /// It was torn off or detached, or it fell.
    #[non_exhaustive]
    Torn {
        entity: EntityId,
        piece: EntityId,
        bone: Option<&'static str>,
        volumes: Vec<&'static str>,
        volume_indices: Vec<usize>,
        is_copy: bool,
    },
    /// A volume of `entity` has become those shards, just spawned. Each comes with its shape about its own origin.
    #[non_exhaustive]
    Shattered { entity: EntityId, volume: &'static str, volume_index: usize, shards: Vec<(EntityId, Arc<Mesh>)> },
    /// It has moved.
    #[non_exhaustive]
    Moved { entity: EntityId, from: Pose, to: Pose },
    /// Some of its [bones](crate::EntityRef::bones) have moved, and the volumes on them.
    #[non_exhaustive]
    Posed { entity: EntityId },
    /// A component is in another state, and has the look of that.
    #[non_exhaustive]
    Look { entity: EntityId, component: &'static str, state: ComponentState, cause: Cause },
    /// A component has lost `amount` hit points, and has `hit_points` left before it breaks.
    #[non_exhaustive]
    HitPoints { entity: EntityId, component: &'static str, hit_points: f32, amount: f32, cause: Cause },
    /// It has taken the whole model of another kind.
    #[non_exhaustive]
    Model { entity: EntityId, kind: &'static str },
    /// A bone, with all on it, is shown, or is hidden or cut off.
    #[non_exhaustive]
    Bone { entity: EntityId, bone: &'static str, is_shown: bool },
    /// A volume has other flags.
    #[non_exhaustive]
    Volume { entity: EntityId, volume: &'static str, volume_index: usize, flags: VolumeFlags },
    /// `area` has switched some of its [obstacles](crate::World::obstacles).
    #[non_exhaustive]
    Obstacles { entity: EntityId },
    /// It has lost `amount` health, or gained some if that is negative, and now has `health`.
    #[non_exhaustive]
    Health { entity: EntityId, health: f32, amount: f32, cause: Cause },
    /// It is dead, and stays in the world.
    #[non_exhaustive]
    Died { entity: EntityId, cause: Cause },
    /// It fades out over that many seconds, and is then deleted.
    #[non_exhaustive]
    Fading { entity: EntityId, seconds: f32 },
    /// It has got into a carrier or, with none, out of one.
    #[non_exhaustive]
    Seated { entity: EntityId, carrier: Option<EntityId>, seat: Option<&'static str> },
    /// It has been joined to another entity or, with none, to the world.
    #[non_exhaustive]
    Coupled { entity: EntityId, coupling: &'static str, other: Option<EntityId> },
    /// That coupling is gone. If it has snapped, `force` has the newtons that did it.
    #[non_exhaustive]
    Uncoupled { entity: EntityId, coupling: &'static str, other: Option<EntityId>, force: Option<f32> },
    /// An ability has been switched.
    #[non_exhaustive]
    Ability { entity: EntityId, ability: &'static str, is_on: bool },
    /// A rule has stored or cleared a value, such as `chassis_work` or `view smoke`.
    #[non_exhaustive]
    State { entity: EntityId, key: &'static str, value: Option<&'static str> },
    /// Its inventory now holds so many of that item.
    #[non_exhaustive]
    Items { entity: EntityId, item: &'static str, count: u32 },
    /// `impulse` or `throw_off` would add that velocity, at that point, to an entity that the host moves.
    #[non_exhaustive]
    Pushed { entity: EntityId, velocity: [f32; 3], point: [f32; 3] },
    /// A round has met a volume or, with no entity, the ground, whose terrain is then the material.
    #[non_exhaustive]
    Impact {
        entity: Option<EntityId>,
        volume: Option<&'static str>,
        volume_index: Option<usize>,
        round: &'static str,
        plate: Option<PlateFigures>,
        point: [f32; 3],
        normal: [f32; 3],
        material: Option<&'static str>,
        shooter: Option<EntityId>,
        result: HitResult,
    },
    /// It has run into another entity or, with none, the ground, at `speed` m/s. `normal` points toward the other.
    /// A pair is told of once, and what only rests or slides isn't.
    #[non_exhaustive]
    Contact { entity: EntityId, other: Option<EntityId>, point: [f32; 3], normal: [f32; 3], speed: f32 },
    /// A charge has gone off.
    #[non_exhaustive]
    Blast { centre: [f32; 3], charge: Charge },
    /// A sphere of heat has been lit.
    #[non_exhaustive]
    Fire { centre: [f32; 3], radius: f32, seconds: f32 },
    /// A sound, an effect or the like, with its arguments as written. `drawn` is a `burn`'s time, a
    /// `spawn`'s scale, a cook-off's energy, or the index of the argument that `set_idle_animation` picked.
    #[non_exhaustive]
    Cue { entity: Option<EntityId>, name: &'static str, args: Arc<[Argument]>, pose: Pose, drawn: Option<f32> },
}

/// A round against one face of a volume. Lengths are in millimetres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlateFigures {
    /// The side of the volume that the face belongs to.
    pub side: Side,
    /// The plate's own thickness.
    pub thickness: f32,
    /// The angle between the round's path and the plate's normal, in degrees.
    pub angle: f32,
    /// The thickness that the plate stands like at that angle.
    pub effective: f32,
    /// What the round could pierce as it arrived.
    pub penetration: f32,
}

/// What became of a round at a plate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HitResult {
    /// It went in.
    Pierced,
    /// The armour or the ground held.
    Stopped,
    /// It glanced off, and flies on.
    Ricocheted,
    /// Its fuse or a rule set it off.
    Burst,
}

impl HitResult {
    pub(crate) fn verb(self) -> &'static str {
        ["pierces", "is stopped", "ricochets", "bursts"][self as usize]
    }
}
