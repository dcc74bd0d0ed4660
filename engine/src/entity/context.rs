//! What comes with an event.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::source::Diagnostic;
use brisance_rules::vocabulary::Side;

use super::arena::EntityId;
use super::chain::BlastChain;
use super::state::Entity;
use crate::error::Outcome;
use crate::model::{Round, Vec3, checked_vector};

#[derive(Clone, Default)]
pub struct Context {
    pub target: EntityId,
    pub effector: Option<EntityId>,
    pub volume: Option<Member>,
    pub component: Option<Member>,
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
    /// The blasts that led to the event.
    pub chain: Option<Arc<BlastChain>>,
}

/// A volume or a component. It stays its owner's when nested actions change the target.
#[derive(Clone, Copy)]
pub struct Member {
    pub owner: EntityId,
    pub index: u32,
    /// Finds it again after `set_skeleton`.
    pub name: Symbol,
}

#[derive(Clone, Copy)]
pub struct Impact {
    pub position: Vec3,
    /// The way that the round, the front or the other body was going.
    pub direction: Vec3,
    /// The normal of the surface that was met.
    pub normal: Vec3,
}

#[derive(Clone, Copy)]
pub struct Bullet {
    /// The share of its energy that is left.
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
        self.volume = Some(Member { owner, index: index as u32, name: volume.name });
        self.component =
            volume.component.map(|index| Member { owner, index: index as u32, name: kind.components[index].name });
    }

    /// The same, unless the entity no longer has so many volumes.
    pub fn try_point_at(&mut self, owner: EntityId, entity: &Entity, index: usize) {
        if index < entity.volumes.len() {
            self.point_at(owner, entity, index);
        }
    }

    /// The part of the context that still holds in a later tick.
    pub fn lasting(&self) -> Self {
        Self { effector: None, bone: None, bullet: None, terrain: None, chain: None, ..self.clone() }
    }

    pub fn position(&self) -> Option<Vec3> {
        self.impact.map(|impact| impact.position)
    }
}

/// A point or a velocity that a rule or a host has given, if it is within the limits of a world.
pub fn within_reach(point: [f32; 3]) -> Outcome<Vec3> {
    checked_vector(point).map_err(|why| Diagnostic::error("bad-argument", why).into())
}
