//! What is kept of bodies beside the physics.

use std::collections::BTreeMap;

use brisance_rules::vocabulary::CollisionGroups;

use super::chassis::Chassis;
use super::fixtures::Fixtures;
use super::strike::Strike;
use crate::entity::{Clock, Entities, Entity, EntityId, Marks, PerEntity, Switch};
use crate::geometry;
use crate::geometry::Surface;
use crate::journal::Journal;
use crate::model::{Isometry, Laws, Settings, Vec3};
use crate::physics::{ColliderHandle, Mobility, Physics, Touch};
use crate::systems::space::Space;

/// What an entity with no mass weighs to others when the host moves it, or when it topples, in kg.
pub const STAND_IN_MASS: f32 = 100.0;

#[derive(Clone)]
pub struct Bodies {
    pub physics: Physics,
    pub fixtures: Fixtures,
    pub settings: PerEntity<BodySettings>,
    pub chassis: BTreeMap<EntityId, Chassis>,
    /// The bodies that were awake in this tick, sorted by handle, each with its velocity before it.
    pub awake: Vec<(EntityId, Vec3)>,
    /// The entities that have been told to drive.
    pub driving: Vec<EntityId>,
    /// The pieces that may still overlap what they came from.
    pub emerging: Vec<EntityId>,
    /// The touches of the last step.
    pub touches: Vec<Touch>,
    /// The strikes of this tick. There are none between ticks.
    pub strikes: Vec<Strike>,
    /// The most pieces that may be awake.
    pub(super) debris_budget: usize,
}

/// What rules have set for an entity's body. It lasts while the entity has none.
#[derive(Clone, Copy, Default)]
pub struct BodySettings {
    pub gravity_scale: Option<f32>,
    pub damping: f32,
    pub speed_limit: Option<f32>,
    /// The velocity along X and Y that it drives at.
    pub drive: Option<[f32; 2]>,
    /// The entity that it still passes through, with all else that does.
    pub family: Option<EntityId>,
    /// Where a pillar stood before it fell.
    pub stood: Option<Isometry>,
    /// The collider of a body that has no volume to stand on.
    pub speck: Option<ColliderHandle>,
}

/// The bodies, with all that changes when one of them does.
pub struct BodiesMut<'a> {
    pub bodies: &'a mut Bodies,
    pub entities: &'a mut Entities,
    pub space: &'a mut Space,
    pub journal: &'a mut Journal,
    pub laws: &'a Laws,
    pub clock: Clock,
}

pub(super) fn can_drive(entity: &Entity) -> bool {
    let is_free = entity.mobility == Mobility::Free && entity.body.is_some();
    is_free && entity.is_on(Switch::ChassisWork) && !entity.is(Marks::DEAD | Marks::THROWN | Marks::KNOCKED_DOWN)
}

impl Bodies {
    pub fn new(settings: &Settings, ground: &Surface) -> Self {
        Self {
            physics: Physics::new(settings.gravity, (1.0 / settings.rate) as f32, ground.collider()),
            fixtures: Fixtures::default(),
            settings: PerEntity::default(),
            chassis: BTreeMap::new(),
            awake: Vec::new(),
            driving: Vec::new(),
            emerging: Vec::new(),
            touches: Vec::new(),
            strikes: Vec::new(),
            debris_budget: settings.debris_budget,
        }
    }

    pub fn is_idle(&self, entities: &Entities) -> bool {
        self.physics.is_still()
            && self.awake.is_empty()
            && self.driving.iter().all(|&id| self.driven_velocity(entities, id).is_none())
            && self.under_power(entities).next().is_none()
    }

    pub fn forget(&mut self, id: EntityId) {
        self.settings.remove(id);
        self.fixtures.forget(id);
        self.chassis.remove(&id);
        self.physics.forget_wheels(id.to_bits());
        self.physics.filter.set_groups(id.to_bits(), CollisionGroups::default());
    }

    pub fn settings_of(&self, id: EntityId) -> BodySettings {
        self.settings.get(id).copied().unwrap_or_default()
    }

    pub fn family(&self, id: EntityId) -> Option<EntityId> {
        self.settings.get(id)?.family
    }

    /// Whether it is bound up with another entity in a way that needs its body.
    pub(super) fn is_tied(&self, id: EntityId, entity: &Entity) -> bool {
        self.family(id).is_some() || entity.body.is_some_and(|body| self.physics.is_tied(body))
    }

    pub fn speed_limit(&self, id: EntityId) -> Option<f32> {
        self.settings.get(id)?.speed_limit
    }

    pub fn is_awake(&self, entity: &Entity) -> bool {
        entity.body.is_some_and(|body| self.physics.is_awake(body))
    }

    /// The velocity that an entity drives at, if it has been told to and is able to.
    pub fn driven_velocity(&self, entities: &Entities, id: EntityId) -> Option<[f32; 2]> {
        if can_drive(entities.get(id)?) { self.settings.get(id)?.drive } else { None }
    }

    /// The entities that a body has moved in this tick, with their riders.
    pub fn moved<'a>(&'a self, entities: &'a Entities) -> impl Iterator<Item = EntityId> {
        let bodies = self.awake.iter().filter_map(|&(id, _)| Some((id, entities.get(id)?)));
        bodies.flat_map(|(id, entity)| [id].into_iter().chain(entity.riders.iter().copied()))
    }

    /// How an entity, or what it rides on, has moved in this tick. It is empty if neither has.
    pub fn path(&self, entities: &Entities, id: EntityId) -> &[geometry::Motion] {
        self.physics.path(entities.carriers(id).last().unwrap_or(id).to_bits())
    }

    /// An entity's velocity as the last step of the physics began.
    pub fn velocity_before_step(&self, entities: &Entities, id: EntityId) -> Vec3 {
        let index = self.awake.binary_search_by_key(&id, |&(id, _)| id);
        index.map_or(entities[id].state.velocity, |index| self.awake[index].1)
    }

    /// Handlers of a contact want the speed that caused it, and not what the solver has left.
    pub fn velocity_before_contact(&self, entities: &Entities, id: EntityId) -> Vec3 {
        let (before, now) = (self.velocity_before_step(entities, id), entities[id].state.velocity);
        if before.norm() > now.norm() { before } else { now }
    }
}
