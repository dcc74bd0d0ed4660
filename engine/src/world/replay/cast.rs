//! The entities of a replay: what they are made of, where they are, and how they fare.

use std::sync::Arc;

use brisance_rules::vocabulary::{ComponentState, VolumeFlags};
use rustc_hash::FxHashSet;

use super::{Exposure, Key, Moment, Recorder};
use crate::content::Blueprint;
use crate::model::{Isometry, Pose, Shape, Vec3};
use crate::world::entity::{Entity, Marks};
use crate::world::{Change, EntityId, World};

/// Beyond so many, entities that the scenario didn't place are left out.
const MAX_ACTORS: usize = 15_000;
/// A volume with none of these is a trigger or a marker.
const TANGIBLE: VolumeFlags = VolumeFlags::VISIBLE
    .union(VolumeFlags::BULLET)
    .union(VolumeFlags::BLAST)
    .union(VolumeFlags::CONTACT)
    .union(VolumeFlags::CONTACT_GROUND);

#[derive(Clone)]
pub struct Actor {
    pub name: Arc<str>,
    pub kind: &'static str,
    pub is_person: bool,
    pub is_piece: bool,
    /// A trigger or a hazard, which is shown as an outline.
    pub is_field: bool,
    pub layer: Option<&'static str>,
    pub born: u64,
    pub parts: Vec<Part>,
    /// Only where it has moved.
    pub track: Vec<Key>,
    /// From each tick on.
    pub conditions: Vec<(u64, Condition)>,
    /// Each component's name, and its state from each tick on.
    pub components: Vec<(&'static str, Vec<(u64, ComponentState)>)>,
    pub moments: Vec<Moment>,
    /// How many more there were.
    pub moments_left_out: usize,
    pub exposures: Vec<Exposure>,
    /// How far its volumes reach from its origin.
    pub(super) reach: f32,
    model: Arc<Blueprint>,
    /// By volume of `model`: the part that shows it now.
    pub(super) shown: Vec<Option<usize>>,
}

/// A volume, for as long as it is there.
#[derive(Clone)]
pub struct Part {
    pub name: &'static str,
    pub material: Option<&'static str>,
    pub component: Option<usize>,
    pub shape: Shape,
    /// In its entity's frame.
    pub pose: Pose,
    pub from: u64,
    pub until: Option<u64>,
    /// The strongest blast so far, from each tick on.
    pub energies: Vec<(u64, f32)>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Condition {
    pub exists: bool,
    pub is_dead: bool,
    pub is_knocked_out: bool,
    pub is_hurt: bool,
    pub is_burning: bool,
    /// Hidden inside its carrier.
    pub is_inside: bool,
    pub health: Option<f32>,
}

impl Recorder {
    pub(super) fn follow_cast(&mut self, world: &World, changes: &[Change]) {
        let (mut moved, mut altered, mut reshaped) = (Vec::new(), Vec::new(), FxHashSet::default());
        for change in changes {
            match *change {
                Change::Spawned { entity, .. } => {
                    self.role(world, entity);
                    reshaped.insert(entity);
                    altered.push(entity);
                }
                Change::Moved { entity, .. } => moved.push(entity),
                Change::Seated { entity, .. } => {
                    moved.push(entity);
                    altered.push(entity);
                }
                Change::Health { entity, .. } | Change::Died { entity } | Change::State { entity, key: "burn", .. } => {
                    altered.push(entity)
                }
                Change::Deleted { entity, .. }
                | Change::Torn { entity, .. }
                | Change::Shattered { entity, .. }
                | Change::Look { entity, .. }
                | Change::Model { entity, .. }
                | Change::Bone { entity, .. }
                | Change::State { entity, key: "visible", .. }
                | Change::Volume { entity, .. } => {
                    reshaped.insert(entity);
                    altered.push(entity);
                }
                _ => {}
            }
        }
        let Self { roles, replay, thinner, .. } = self;
        let cast = |id: EntityId| Some((*roles.get(&id)?, world.entities.get(id)?));
        for (role, entity) in moved.into_iter().filter_map(cast) {
            thinner.add(&mut replay.actors[role].track, world.clock, shown_pose(world, entity));
        }
        for (id, (role, entity)) in altered.into_iter().filter_map(|id| Some((id, cast(id)?))) {
            replay.actors[role].note_condition(world, entity);
            if reshaped.remove(&id) {
                replay.actors[role].note_volumes(world.clock, entity);
            }
        }
        thinner.keep_within_bounds(&mut replay.actors);
    }

    /// An entity's place in the cast, which it is given when it is first heard of.
    pub(super) fn role(&mut self, world: &World, id: EntityId) -> Option<usize> {
        if let Some(&role) = self.roles.get(&id) {
            return Some(role);
        }
        let (entity, role) =
            (world.entities.get(id).filter(|entity| !entity.is(Marks::HIDDEN))?, self.replay.actors.len());
        (entity.is(Marks::PLACED) || self.replay.has_room(role, MAX_ACTORS, "pieces")).then_some(())?;
        let (kind, born) = (entity.kind(), world.clock);
        let (parts, conditions, moments, exposures, shown) = Default::default();
        self.replay.actors.push(Actor {
            name: entity.name.clone(),
            kind: kind.name.as_str(),
            is_person: entity.blueprint.is_human,
            is_piece: entity.is(Marks::DEBRIS),
            is_field: kind.is_field(),
            layer: entity.rare().layer.map(|layer| layer.as_str()),
            born,
            parts,
            track: vec![Key { tick: born, pose: shown_pose(world, entity) }],
            conditions,
            components: kind.components.iter().map(|component| (component.name.as_str(), Vec::new())).collect(),
            moments,
            moments_left_out: 0,
            exposures,
            reach: entity.blueprint.reach,
            model: entity.blueprint.clone(),
            shown,
        });
        self.replay.actors[role].note_volumes(born, entity);
        self.roles.insert(id, role);
        Some(role)
    }
}

/// Those who are hidden inside have no places of their own, so they are shown in two rows about their carrier's middle.
fn shown_pose(world: &World, entity: &Entity) -> Pose {
    let inside = entity.link.as_ref().filter(|link| !link.is_exposed);
    let offset = inside.zip(world.carrier_of(entity)).and_then(|(link, carrier)| {
        let ([low, high], seat, rows) = (carrier.extent()?, link.seat?, carrier.kind().seats.len().div_ceil(2));
        let (along, side) = ((rows - 1) as f32 / 2.0 - (seat / 2) as f32, 0.5 - (seat % 2) as f32);
        Some(Vec3::new(
            along * (0.4 * (high.x - low.x) / rows as f32).min(0.9),
            side * 0.3 * (high.y - low.y),
            low.z + 0.15 * (high.z - low.z),
        ))
    });
    Pose::of(&(entity.state.pose * Isometry::from(offset.unwrap_or_default())))
}

impl Actor {
    fn note_condition(&mut self, world: &World, entity: &Entity) {
        let health = entity.health_at(world.time());
        let condition = Condition {
            exists: !entity.is(Marks::DELETED),
            is_dead: entity.is(Marks::DEAD),
            is_knocked_out: entity.is_knocked_out(),
            is_hurt: health < entity.kind().vitality.as_ref().map(|vitality| vitality.max),
            is_burning: entity.stored("burn".into()).is_some(),
            is_inside: entity.link.as_ref().is_some_and(|link| !link.is_exposed),
            health,
        };
        note(&mut self.conditions, world.clock, condition);
        for ((_, states), component) in self.components.iter_mut().zip(&entity.components) {
            note(states, world.clock, component.flags.state());
        }
    }

    fn note_volumes(&mut self, tick: u64, entity: &Entity) {
        if !Arc::ptr_eq(&self.model, &entity.blueprint) {
            self.shown.drain(..).flatten().for_each(|part| self.parts[part].until = Some(tick));
            self.model = entity.blueprint.clone();
        }
        self.shown.resize(entity.volumes.len(), None);
        for (index, (shown, volume)) in self.shown.iter_mut().zip(&entity.kind().volumes).enumerate() {
            let is_there = entity.has_volume(index)
                && !entity.is(Marks::DELETED)
                && entity.stored("visible".into()).is_none_or(|is_on| is_on.as_str() != "0")
                && entity.volumes[index].flags.intersects(if self.is_field { VolumeFlags::all() } else { TANGIBLE });
            if !is_there {
                shown.take().into_iter().for_each(|part| self.parts[part].until = Some(tick));
            } else if shown.is_none() {
                *shown = Some(self.parts.len());
                self.parts.push(Part {
                    name: volume.name.as_str(),
                    material: volume.traits.material.as_ref().map(|material| material.name.as_str()),
                    component: volume.component,
                    shape: volume.shape.clone(),
                    pose: Pose::of(&volume.pose),
                    from: tick,
                    until: None,
                    energies: Vec::new(),
                });
            }
        }
    }
}

fn note<T: PartialEq>(history: &mut Vec<(u64, T)>, tick: u64, value: T) {
    if history.last().is_none_or(|(_, last)| *last != value) {
        history.push((tick, value));
    }
}
