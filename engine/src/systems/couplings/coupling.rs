//! The couplings that each entity has.

use std::collections::BTreeMap;

use brisance_rules::Symbol;
use brisance_rules::vocabulary::{CouplingDef, CouplingSort};

use crate::entity::{Entities, Entity, EntityId};
use crate::model::{Isometry, Vec3, isometry, place, rotation_with_axes};
use crate::physics::{Mobility, Physics, TieKey, TiePlan, locked_axes};

/// A blow loads a coupling with the force that would stop it within so many seconds.
const IMPACT_TIME: f32 = 0.05;

#[derive(Clone)]
pub struct Coupling {
    pub name: Symbol,
    pub sort: CouplingSort,
    /// `None` is the world.
    pub other: Option<EntityId>,
    /// In the frame of its own entity, and in that of the other. X is the axis.
    pub frames: [Isometry; 2],
    /// In radians or metres.
    pub limits: Option<[f32; 2]>,
    pub strength: Option<f32>,
}

#[derive(Clone, Default)]
pub struct Couplings(pub BTreeMap<EntityId, Vec<Coupling>>);

/// A coupling that can't go on.
pub struct Parting {
    pub entity: EntityId,
    pub name: Symbol,
    /// The force that has snapped it. With none, one of its entities has been deleted.
    pub force: Option<f32>,
}

impl Coupling {
    /// Holds the two as they are now. The definition has no flaw.
    pub fn new(name: Symbol, definition: &CouplingDef, own: &Entity, other: Option<(EntityId, &Entity)>) -> Self {
        let position = Vec3::from(definition.position);
        // The solver's impulses are true forces only along axes that don't act on each other, so one points at the mass.
        let arm = own.mass.map_or(Vec3::zeros(), |mass| Vec3::from(mass.local_com) - position);
        let axis = Vec3::from(definition.axis).normalize();
        let [x, near_z] = match arm.try_normalize(1e-4) {
            Some(arm) if definition.sort == CouplingSort::Ball => [arm, axis],
            _ => [axis, arm],
        };
        let across = [near_z, Vec3::z(), Vec3::y()].iter().find_map(|way| x.cross(way).try_normalize(1e-4));
        let frame = isometry(position, rotation_with_axes(x, across.unwrap_or(Vec3::z())));
        let partner = other.map_or(Isometry::identity(), |(_, other)| other.state.pose);
        let in_units = |limit: f32| if definition.sort == CouplingSort::Hinge { limit.to_radians() } else { limit };
        Self {
            name,
            sort: definition.sort,
            other: other.map(|(id, _)| id),
            frames: [frame, partner.inv_mul(&(own.state.pose * frame))],
            limits: definition.limits.map(|limits| limits.map(in_units)),
            strength: definition.strength,
        }
    }

    pub fn point(&self, own: &Entity) -> Vec3 {
        place(&own.state.pose, self.frames[0].translation.vector)
    }

    fn key(&self, id: EntityId) -> TieKey {
        (id.to_bits(), xxhash_rust::xxh3::xxh3_64(self.name.folded().as_bytes()))
    }

    pub fn is_whole(&self, id: EntityId, entities: &Entities) -> bool {
        entities.is_live(id) && self.other.is_none_or(|other| entities.is_live(other))
    }

    fn plan(&self, id: EntityId, entities: &Entities) -> TiePlan {
        let sides = [Some(&entities[id]), self.other.map(|other| &entities[other])];
        let frame = |side: usize| match sides[side] {
            Some(fixed) if fixed.body.is_none() => fixed.state.pose * self.frames[side],
            _ => self.frames[side],
        };
        TiePlan {
            other: self.other.map(EntityId::to_bits),
            bodies: sides.map(|side| side?.body),
            frames: [0, 1].map(frame),
            locked: locked_axes(self.sort),
            limits: self.limits,
        }
    }

    /// The force of keeping its two sides together at the speeds that they have been given since the last step.
    fn jerk(&self, id: EntityId, entities: &Entities) -> f32 {
        let (own, other) = (&entities[id], self.other.map(|other| &entities[other]));
        let point = self.point(own);
        let velocity =
            |side: &Entity| side.mass.map_or(side.state.velocity, |mass| side.state.velocity_at(point, &mass));
        let mut parting = velocity(own) - other.map_or(Vec3::zeros(), velocity);
        if self.sort == CouplingSort::Slider {
            let axis = own.state.pose.rotation * self.frames[0].rotation * Vec3::x();
            parting -= axis * parting.dot(&axis);
        }
        let Some(way) = parting.try_normalize(1e-6) else { return 0.0 };
        let is_loose = |side: &&Entity| side.mobility == Mobility::Free && side.body.is_some();
        let response: f32 = [own].into_iter().chain(other).filter(is_loose).map(|side| side.response(way, point)).sum();
        if response > 0.0 { parting.norm() / response / IMPACT_TIME } else { 0.0 }
    }
}

impl Couplings {
    pub fn of(&self, id: EntityId) -> &[Coupling] {
        self.0.get(&id).map_or(&[], Vec::as_slice)
    }

    pub fn remove(&mut self, id: EntityId, name: Symbol) -> Option<Coupling> {
        let own = self.0.get_mut(&id)?;
        let removed = own.remove(own.iter().position(|coupling| coupling.name == name)?);
        if own.is_empty() {
            self.0.remove(&id);
        }
        Some(removed)
    }

    fn iter(&self) -> impl Iterator<Item = (EntityId, &Coupling)> {
        self.0.iter().flat_map(|(&id, own)| own.iter().map(move |coupling| (id, coupling)))
    }

    /// The joints that the physics is to have.
    pub fn plans(&self, entities: &Entities) -> BTreeMap<TieKey, TiePlan> {
        let whole = self.iter().filter(|(id, coupling)| coupling.is_whole(*id, entities));
        whole.map(|(id, coupling)| (coupling.key(id), coupling.plan(id, entities))).collect()
    }

    pub fn partings(&self, entities: &Entities, physics: &Physics) -> Vec<Parting> {
        let parting = |(entity, coupling): (EntityId, &Coupling)| {
            if !coupling.is_whole(entity, entities) {
                return Some(Parting { entity, name: coupling.name, force: None });
            }
            let strength = coupling.strength?;
            let force = physics.tie_force(coupling.key(entity)).max(coupling.jerk(entity, entities));
            (force > strength).then_some(Parting { entity, name: coupling.name, force: Some(force) })
        };
        self.iter().filter_map(parting).collect()
    }

    pub fn is_idle(&self, entities: &Entities, physics: &Physics) -> bool {
        physics.has_ties(&self.plans(entities)) && self.partings(entities, physics).is_empty()
    }
}
