//! What comes with an event.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::vocabulary::Side;
use serde::{Deserialize, Serialize};

use super::cause::Cause;
use super::entity::Entity;
use super::{EntityId, World};
use crate::model::{Round, Vec3, Volume};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Context {
    pub target: EntityId,
    pub effector: Option<EntityId>,
    pub volume: Option<Part>,
    pub component: Option<Part>,
    pub bone: Option<Symbol>,
    pub name: Option<Symbol>,
    pub value: Option<f32>,
    pub impact: Option<Impact>,
    pub stuff: Option<Arc<Round>>,
    pub bullet: Option<Bullet>,
    /// What armour stood against a blast with, in millimetres.
    pub blast_threshold: Option<f32>,
    /// The event is one of several from one `components`.
    pub is_batch: bool,
    /// The terrain whose rules are running.
    pub terrain: Option<u32>,
    #[serde(skip)]
    pub cause: Option<Arc<Cause>>,
}

/// A volume or a component. It stays its owner's when nested actions change the target.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Part {
    pub owner: EntityId,
    pub index: u32,
    /// Finds it again after `set_skeleton`.
    pub name: Symbol,
    /// Of a volume's tags, so that most tests of them fail without looking it up.
    #[serde(skip, default = "any_digest")]
    pub digest: u32,
}

/// A digest holds within one build only. This one rules out no tag.
fn any_digest() -> u32 {
    u32::MAX
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Impact {
    pub position: Vec3,
    /// The way that the round, the front or the other body was going.
    pub direction: Vec3,
    /// Of the surface that was met.
    pub normal: Vec3,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Bullet {
    /// What is left of it, from 1.
    pub energy: f32,
    pub flown: f32,
    pub side: Side,
    /// Penetration less effective thickness, in millimetres.
    pub surplus: f32,
}

impl Context {
    pub fn of(target: EntityId) -> Self {
        Self { target, ..Self::default() }
    }

    /// The same event as `target` has it from `effector`.
    pub fn between(&self, target: EntityId, effector: EntityId) -> Self {
        Self { target, effector: Some(effector), terrain: None, ..self.clone() }
    }

    /// Puts that volume of `owner` into the context, with its component.
    #[inline]
    pub fn point_at(&mut self, owner: EntityId, entity: &Entity, index: usize) {
        let kind = entity.kind();
        let volume = &kind.volumes[index];
        self.volume = Some(Part { owner, index: index as u32, name: volume.name, digest: volume.traits.tags.digest() });
        self.component = volume.component.map(|index| Part {
            owner,
            index: index as u32,
            name: kind.components[index].name,
            digest: 0,
        });
    }

    pub fn position(&self) -> Option<Vec3> {
        self.impact.map(|impact| impact.position)
    }
}

impl World {
    /// The owner and the index of the context's volume.
    #[inline]
    pub(super) fn volume_in(&self, context: &Context) -> Option<(EntityId, usize)> {
        let Part { owner, index, name, .. } = context.volume?;
        let volumes = &self.entities.get(owner)?.kind().volumes;
        let known = volumes.get(index as usize).filter(|volume| volume.name == name).map(|_| index as usize);
        Some((owner, known.or_else(|| volumes.iter().position(|volume| volume.name == name))?))
    }

    pub(super) fn volume_of(&self, context: &Context) -> Option<&Volume> {
        let part = context.volume.as_ref()?;
        let volumes = &self.entities.get(part.owner)?.kind().volumes;
        volumes
            .get(part.index as usize)
            .filter(|volume| volume.name == part.name)
            .or_else(|| Some(&volumes[self.volume_in(context)?.1]))
    }

    #[inline]
    pub(super) fn component_in(&self, context: &Context) -> Option<(EntityId, usize)> {
        let Part { owner, index, .. } = context.component?;
        self.entities.get(owner)?.components.get(index as usize).map(|_| (owner, index as usize))
    }

    #[inline]
    pub(super) fn effector_of(&self, context: &Context) -> Option<&Entity> {
        self.entities.get(context.effector?)
    }
}
