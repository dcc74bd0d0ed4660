//! The entities of a replay: what they are made of, where they are, and how they fare.

use brisance_rules::Symbol;
use rustc_hash::{FxHashMap, FxHashSet};

use super::data::{Actor, ComponentStatus, Condition, Key, Replay};
use super::track::Thinner;
use crate::entity::{Clock, Entities, Entity, EntityId, Marks, Switch};
use crate::journal::change::Change;
use crate::journal::record::Record;
use crate::model::{Isometry, Pose, Vec3};

/// Beyond so many, entities that the scenario didn't place are left out.
const MAX_ACTORS: usize = 15_000;
/// Which actor stands for which entity, and which entities have to be looked at again.
#[derive(Clone, Default)]
pub(super) struct Cast {
    /// The index in [`Replay::actors`] of each entity.
    indices: FxHashMap<EntityId, usize>,
    moved: Vec<EntityId>,
    posed: Vec<EntityId>,
    altered: Vec<EntityId>,
    reshaped: FxHashSet<EntityId>,
    pub thinner: Thinner,
}

impl Cast {
    /// Notes an entity that is new, or whose volumes may have changed.
    pub fn note_reshaped(&mut self, id: EntityId) {
        self.reshaped.insert(id);
        self.altered.push(id);
        self.posed.push(id);
    }

    pub fn read(&mut self, record: &Record) {
        let change = match *record {
            Record::Change(ref change) => change,
            Record::Health { entity, .. } | Record::Died(entity) | Record::HitPoints { entity, .. } => {
                return self.altered.push(entity);
            }
            Record::Component { entity, .. } => return self.note_reshaped(entity),
            _ => return,
        };
        match *change {
            Change::Moved { entity, .. } => self.moved.push(entity),
            Change::Posed { entity } => self.posed.push(entity),
            Change::Seated { entity, .. } => {
                self.moved.push(entity);
                self.altered.push(entity);
            }
            Change::State { entity, key: "burn", .. } => self.altered.push(entity),
            Change::Spawned { entity, .. }
            | Change::Deleted { entity, .. }
            | Change::Torn { entity, .. }
            | Change::Shattered { entity, .. }
            | Change::Model { entity, .. }
            | Change::Bone { entity, .. }
            | Change::State { entity, key: "visible", .. }
            | Change::Volume { entity, .. } => self.note_reshaped(entity),
            _ => {}
        }
    }

    /// Looks at the entities that records have named since the last call.
    pub fn catch_up(&mut self, replay: &mut Replay, entities: &Entities, clock: Clock) {
        for id in std::mem::take(&mut self.altered) {
            let Some((index, entity)) = self.index(id, replay, entities, clock).zip(entities.get(id)) else { continue };
            replay.actors[index].note_condition(entity, clock);
            if self.reshaped.remove(&id) {
                replay.actors[index].note_looks(clock.now, entity);
            }
        }
        for id in self.moved.drain(..) {
            if let Some((&index, entity)) = self.indices.get(&id).zip(entities.get(id)) {
                self.thinner.add(&mut replay.actors[index].track, clock.now, shown_pose(entity, entities));
            }
        }
        for id in self.posed.drain(..) {
            if let Some((&index, entity)) = self.indices.get(&id).zip(entities.get(id)) {
                replay.actors[index].note_posture(clock.now, entity, &mut self.thinner);
            }
        }
        self.thinner.keep_within_bounds(&mut replay.actors);
    }

    /// The index of an entity's actor, which it is given when it is first heard of.
    pub fn index(&mut self, id: EntityId, replay: &mut Replay, entities: &Entities, clock: Clock) -> Option<usize> {
        if let Some(&index) = self.indices.get(&id) {
            return Some(index);
        }
        let entity = entities.get(id).filter(|entity| !entity.is(Marks::HIDDEN))?;
        let index = replay.actors.len();
        if !entity.is(Marks::PLACED) && !replay.has_room(index, MAX_ACTORS, "pieces") {
            return None;
        }
        replay.actors.push(Actor::new(entity, shown_pose(entity, entities), clock.now));
        self.indices.insert(id, index);
        Some(index)
    }
}

/// Those who are hidden inside have no places of their own, so they are shown in two rows about their carrier's middle.
fn shown_pose(entity: &Entity, entities: &Entities) -> Pose {
    let inside = entity.link.as_ref().filter(|link| !link.is_exposed);
    let offset = inside.zip(entities.carrier_of(entity)).and_then(|(link, carrier)| {
        let [low, high] = carrier.extent()?;
        let seat = link.seat?;
        let rows = carrier.kind().seats.len().div_ceil(2);
        let along = (rows - 1) as f32 / 2.0 - (seat / 2) as f32;
        let side = 0.5 - (seat % 2) as f32;
        let size = high - low;
        Some(Vec3::new(along * (0.4 * size.x / rows as f32).min(0.9), side * 0.3 * size.y, low.z + 0.15 * size.z))
    });
    Pose::of(&(entity.state.pose * Isometry::from(offset.unwrap_or_default())))
}

impl Actor {
    fn new(entity: &Entity, pose: Pose, born: u64) -> Self {
        let kind = entity.kind();
        let mut actor = Self {
            name: entity.name.clone(),
            kind: kind.name.as_str(),
            is_person: entity.blueprint.is_human,
            is_piece: entity.is(Marks::DEBRIS),
            is_field: kind.is_field(),
            layer: entity.layer.map(Symbol::as_str),
            born,
            volumes: Vec::new(),
            track: vec![Key { tick: born, pose }],
            bones: Vec::new(),
            conditions: Vec::new(),
            components: kind.components.iter().map(|component| (component.name.as_str(), Vec::new())).collect(),
            moments: Vec::new(),
            moments_left_out: 0,
            exposures: Vec::new(),
            reach: entity.blueprint.reach,
            model: entity.blueprint.clone(),
            shown: Vec::new(),
            shown_views: Vec::new(),
            first_bone: 0,
            meshes: Vec::new(),
        };
        actor.note_looks(born, entity);
        actor
    }

    fn note_condition(&mut self, entity: &Entity, clock: Clock) {
        let health = entity.health_at(clock.seconds());
        let condition = Condition {
            exists: !entity.is(Marks::DELETED),
            is_dead: entity.is(Marks::DEAD),
            is_knocked_out: entity.is_knocked_out(),
            is_hurt: health < entity.kind().vitality.as_ref().map(|vitality| vitality.max),
            is_burning: entity.stored(Switch::Burning.key()).is_some(),
            is_inside: entity.is_inside(),
            health,
        };
        note(&mut self.conditions, clock.now, condition);
        for (index, ((_, history), component)) in self.components.iter_mut().zip(&entity.components).enumerate() {
            let hit_points = (component.damage > 0.0).then(|| entity.hit_points(index));
            note(history, clock.now, ComponentStatus { state: component.flags.state(), hit_points });
        }
    }

    /// Notes a blast that has reached one of its volumes, if it is the strongest so far.
    pub(super) fn note_blast(&mut self, volume: usize, tick: u64, energy: f32) {
        let Some(&Some(index)) = self.shown.get(volume) else { return };
        let energies = &mut self.volumes[index].energies;
        if energies.last().is_none_or(|&(_, strongest)| energy > strongest) {
            energies.push((tick, energy));
        }
    }
}

fn note<T: PartialEq>(history: &mut Vec<(u64, T)>, tick: u64, value: T) {
    if history.last().is_none_or(|(_, last)| *last != value) {
        history.push((tick, value));
    }
}
