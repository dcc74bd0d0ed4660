//! All the entities of a world: how they come and go, and what can be asked of several at once.

use std::hint::black_box;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::source::{Diagnostic, did_you_mean};
use brisance_rules::vocabulary::FactValue;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::arena::{Arena, EntityId};
use super::clock::Clock;
use super::context::{Context, Member};
use super::facts::FACTS;
use super::names::Names;
use super::state::{Entity, Marks};
use super::table::PerEntity;
use super::variables::{assign, lookup};
use crate::content::Blueprint;
use crate::dice::Dice;
use crate::error::Outcome;
use crate::model::{Class, MAX_ENTITIES, NamePattern, Seat, Volume, name_matches};
use crate::physics::{BodyState, Mobility};

/// Past this length, a piece of a piece is named after the first of its line.
const MAX_NAME_LENGTH: usize = 120;

#[derive(Clone)]
pub struct Entities {
    arena: Arena<Entity>,
    names: Names,
    pub roster: Roster,
    /// The facts that are stated of the whole world.
    pub facts: Vec<(Symbol, FactValue)>,
    /// A hidden entity, on which the ground's own rules run.
    pub stage: EntityId,
    /// Whether one that is gone had drawn a random number.
    has_lost_draws: bool,
}

/// The account of who has come and gone.
#[derive(Clone, Default)]
pub struct Roster {
    /// The seed of the entities' random streams.
    pub seed: u64,
    pub created: u64,
    /// The number of hidden entities, which don't count toward the limit.
    pub hidden: usize,
    /// Those that were deleted since the last step ended.
    pub leaving: Vec<EntityId>,
    /// Those that were reported as deleted. The host can still read them, until the next step.
    pub departed: Vec<EntityId>,
    /// How many of each kind were deleted, of those that no scenario placed.
    pub deleted: FxHashMap<Symbol, usize>,
    /// Entities whose names match one of these stay readable when they are deleted.
    pub watched: Arc<[Symbol]>,
    /// How many of each kind an entity has spawned or lost.
    pub offspring: PerEntity<Vec<(Symbol, u32)>>,
}

/// How an entity is to come into the world.
pub struct Birth {
    pub name: Arc<str>,
    pub blueprint: Arc<Blueprint>,
    pub state: BodyState,
    pub marks: Marks,
    pub parent: Option<EntityId>,
    pub is_driven: bool,
}

impl Birth {
    pub fn new(name: impl Into<Arc<str>>, blueprint: Arc<Blueprint>, state: BodyState) -> Self {
        Self { name: name.into(), blueprint, state, marks: Marks::empty(), parent: None, is_driven: false }
    }
}

/// Coming and going.
impl Entities {
    pub fn new(seed: u64) -> Self {
        let roster = Roster { seed, ..Roster::default() };
        let mut entities = Self::restore(Arena::default(), roster, Vec::new(), EntityId::default(), []);
        entities.stage = entities.add_hidden("ground");
        entities
    }

    /// `named` are those that their names find, oldest first.
    pub fn restore(
        arena: Arena<Entity>,
        roster: Roster,
        facts: Vec<(Symbol, FactValue)>,
        stage: EntityId,
        named: impl IntoIterator<Item = EntityId>,
    ) -> Self {
        let mut names = Names::with_capacity(arena.len());
        named.into_iter().for_each(|id| names.add(&arena[id].name, id));
        Self { arena, names, roster, facts, stage, has_lost_draws: false }
    }

    /// Gives a new entity its handle, its name and its random stream. It joins its parent's layer, or else `layer`.
    pub fn add(&mut self, birth: Birth, layer: Option<Symbol>, clock: Clock) -> Outcome<EntityId> {
        if self.arena.len() >= MAX_ENTITIES.saturating_add(self.roster.hidden) {
            return Err(Diagnostic::error("limit", format!("a world holds {MAX_ENTITIES} entities at most")).into());
        }
        let Birth { name, blueprint, state, marks, parent, is_driven } = birth;
        let is_namesake = !self.names.exactly(&name).is_empty();
        let dice = dice_for(self.roster.seed, &name, is_namesake.then_some(self.roster.created));
        let mut entity = Entity::new(name, blueprint, state, dice, clock.seconds());
        entity.marks = marks;
        entity.serial = self.roster.created;
        entity.is_namesake = is_namesake;
        entity.born = clock.now;
        entity.layer = parent.and_then(|parent| self[parent].layer).or(layer);
        if is_driven || matches!(entity.kind().class(), Some(Class::Mover(_))) {
            entity.mobility = Mobility::Driven;
        }
        if entity.mobility == Mobility::Frozen {
            entity.state = BodyState { pose: state.pose, ..BodyState::default() };
        }
        self.roster.created += 1;
        let id = self.arena.insert(entity);
        self.names.add(&self.arena[id].name, id);
        Ok(id)
    }

    /// Adds an entity with no rules and no body, for actions that need a target and a random stream.
    pub fn add_hidden(&mut self, name: &str) -> EntityId {
        let dice = dice_for(self.roster.seed, name, None);
        let mut entity = Entity::new(name.into(), Blueprint::nothing(), BodyState::default(), dice, 0.0);
        entity.marks = Marks::HIDDEN;
        self.roster.hidden += 1;
        self.arena.insert(entity)
    }

    pub fn remove_hidden(&mut self, id: EntityId) {
        self.roster.hidden = self.roster.hidden.saturating_sub(1);
        self.vacate(id);
    }

    fn vacate(&mut self, id: EntityId) {
        self.roster.offspring.remove(id);
        let gone = self.arena.remove(id);
        self.has_lost_draws = self.has_lost_draws || gone.is_some_and(|gone| has_drawn(self.roster.seed, &gone));
    }

    /// Marks an entity as deleted. It keeps its slot until the step after the one that reports it.
    pub fn mark_deleted(&mut self, id: EntityId) {
        let entity = &mut self.arena[id];
        entity.marks.insert(Marks::DELETED);
        if !entity.is(Marks::PLACED) {
            *self.roster.deleted.entry(entity.kind().name).or_default() += 1;
        }
        self.roster.leaving.push(id);
    }

    pub fn end_tick(&mut self) {
        self.roster.departed.append(&mut self.roster.leaving);
    }

    /// Frees the slots of the deleted, but for those that a scenario may still ask about, and returns their handles.
    pub fn free_departed(&mut self) -> Vec<EntityId> {
        let mut freed = std::mem::take(&mut self.roster.departed);
        freed.retain(|&id| self.try_to_free(id));
        freed
    }

    fn try_to_free(&mut self, id: EntityId) -> bool {
        let Some(entity) = self.arena.get(id) else { return false };
        if entity.is(Marks::OVERLAPPING) {
            self.roster.leaving.push(id);
            return false;
        }
        let is_watched = || self.roster.watched.iter().any(|pattern| name_matches(pattern.as_str(), &entity.name));
        if entity.is(Marks::PLACED) || is_watched() {
            return false;
        }
        self.names.remove(&entity.name, id);
        self.vacate(id);
        true
    }

    /// Whether any random number has been drawn. Until then, the world is the same for every seed.
    pub fn has_drawn(&self) -> bool {
        self.has_lost_draws || self.iter().any(|(_, entity)| has_drawn(self.roster.seed, entity))
    }

    /// Starts every random stream afresh, from another seed.
    pub fn reseed(&mut self, seed: u64) {
        self.roster.seed = seed;
        self.arena.iter_mut().for_each(|(_, entity)| entity.dice = fresh_dice(seed, entity));
    }
}

fn has_drawn(seed: u64, entity: &Entity) -> bool {
    entity.dice != fresh_dice(seed, entity)
}

fn fresh_dice(seed: u64, entity: &Entity) -> Dice {
    dice_for(seed, &entity.name, entity.is_namesake.then_some(entity.serial))
}

/// A namesake of an earlier entity gets a stream of its own, from its serial number.
fn dice_for(seed: u64, name: &str, namesake: Option<u64>) -> Dice {
    Dice::new(seed ^ namesake.unwrap_or_default().rotate_left(32), name)
}

/// Handles and names.
impl Entities {
    #[inline]
    pub fn get(&self, id: EntityId) -> Option<&Entity> {
        self.arena.get(id)
    }

    #[inline]
    pub fn get_mut(&mut self, id: EntityId) -> Option<&mut Entity> {
        self.arena.get_mut(id)
    }

    /// Has the processor fetch what it takes to move those volumes. Fetches that don't wait for each other overlap, which
    /// those in a loop that does the work can't.
    pub fn prefetch(&self, volumes: impl Iterator<Item = (EntityId, usize)>) {
        let read = |(id, index): (EntityId, usize)| {
            let entity = self.get(id)?;
            let (kind, BodyState { pose, spin, .. }) = (entity.kind(), &entity.state);
            let (state, volume) = (entity.volumes.get(index)?, kind.volumes.get(index)?);
            let figures = pose.rotation.i + spin.z + volume.pose.translation.x + volume.pose.rotation.i;
            let marks = [state.is_lost, entity.blueprint.is_vehicle, kind.motion.is_pillar, entity.posture().is_some()];
            Some(figures.to_bits() ^ u32::from_ne_bytes(marks.map(u8::from)))
        };
        black_box(volumes.filter_map(read).fold(0, |sum, read| sum ^ read));
    }

    /// Whether the handle still names an entity, even a deleted one.
    pub fn contains(&self, id: EntityId) -> bool {
        self.get(id).is_some()
    }

    /// Whether the handle names an entity that hasn't been deleted.
    #[inline(always)]
    pub fn is_live(&self, id: EntityId) -> bool {
        self.get(id).is_some_and(|entity| !entity.is(Marks::DELETED))
    }

    /// The handle, unless it is that of a hidden entity.
    pub fn unless_hidden(&self, id: EntityId) -> Option<EntityId> {
        (!self[id].is(Marks::HIDDEN)).then_some(id)
    }

    /// All of them, hidden and deleted ones too, in the order of their slots.
    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &Entity)> + Clone {
        self.arena.iter()
    }

    pub fn arena(&self) -> &Arena<Entity> {
        &self.arena
    }

    /// Those that have exactly that name, in any case; oldest first.
    pub fn exactly(&self, name: &str) -> &[EntityId] {
        self.names.exactly(name)
    }

    /// Those whose names match, oldest first, with the deleted ones that are still readable.
    pub fn named(&self, pattern: &str) -> SmallVec<[EntityId; 4]> {
        if !pattern.contains('*') {
            return self.exactly(pattern).into();
        }
        let pattern = NamePattern::new(pattern);
        let matching = self.iter().filter(|(id, entity)| {
            let is_known = || !entity.is(Marks::DELETED) || self.exactly(&entity.name).contains(id);
            !entity.is(Marks::HIDDEN) && pattern.matches(&entity.name) && is_known()
        });
        let mut found: SmallVec<[_; 4]> = matching.map(|(id, _)| id).collect();
        found.sort_unstable_by_key(|&id| self[id].serial);
        found
    }

    /// The first entity of that name that still exists, or else the first that did.
    pub fn one_named(&self, name: Symbol) -> Outcome<EntityId> {
        let found = self.named(name.as_str());
        let best = found.iter().find(|&&id| self.is_live(id)).or(found.first());
        best.copied().ok_or_else(|| self.nothing_named(name).into())
    }

    pub fn nothing_named(&self, pattern: Symbol) -> Diagnostic {
        let names = self.iter().filter(|(_, entity)| !entity.is(Marks::HIDDEN)).map(|(_, entity)| &*entity.name);
        Diagnostic::error("unknown-entity", format!("no entity is named \"{pattern}\""))
            .help(did_you_mean(pattern.as_str(), names))
    }

    /// A name that is given out again no longer stands for those who had it and are gone.
    pub fn forget_namesakes(&mut self, name: &str) {
        for id in self.exactly(name).to_vec() {
            if self[id].is(Marks::DELETED) {
                self[id].marks.remove(Marks::PLACED);
                self.names.remove(name, id);
                self.roster.leaving.push(id);
            }
        }
    }

    /// Counts one more entity of that kind that has come from `parent`, and returns its number.
    pub fn next_number(&mut self, parent: EntityId, kind: Symbol) -> u32 {
        let offspring = self.roster.offspring.entry(parent);
        let number = lookup(offspring, kind).unwrap_or_default().wrapping_add(1);
        assign(offspring, kind, Some(number));
        number
    }

    pub fn name_for_child(&mut self, parent: EntityId, kind: Symbol) -> String {
        let number = self.next_number(parent, kind);
        let entity = &self[parent];
        match entity.name.split_once('/') {
            Some((first, _)) if entity.name.len() > MAX_NAME_LENGTH => {
                format!("{first}/{}/{kind}_{number}", entity.serial)
            }
            _ => format!("{}/{kind}_{number}", entity.name),
        }
    }
}

/// Facts, seats, and the parties to an event.
impl Entities {
    /// What is stated of the entity, or else of the world.
    #[inline]
    pub fn fact(&self, entity: &Entity, name: Symbol) -> Option<FactValue> {
        lookup(&entity.variables().facts, name).or_else(|| lookup(&self.facts, name))
    }

    /// Whether a fact is stated, and isn't 0.
    #[inline]
    pub fn is_so(&self, entity: &Entity, name: Symbol) -> bool {
        self.fact(entity, name).is_some_and(|value| value != FactValue::Number(0.0))
    }

    pub fn is_lying(&self, entity: &Entity) -> bool {
        entity.is(Marks::KNOCKED_DOWN) || self.is_so(entity, FACTS.lying)
    }

    pub fn carrier_of(&self, entity: &Entity) -> Option<&Entity> {
        self.get(entity.link.as_ref()?.carrier)
    }

    pub fn seat_of(&self, entity: &Entity) -> Option<&Seat> {
        self.carrier_of(entity)?.kind().seats.get(entity.link.as_ref()?.seat?)
    }

    /// The riders that have a seat, each with that seat.
    pub fn occupants(&self, id: EntityId) -> impl Iterator<Item = (EntityId, &Seat)> {
        self[id].riders.iter().filter_map(|&rider| Some((rider, self.seat_of(&self[rider])?)))
    }

    /// The entity, its carrier, and so on.
    pub fn carriers(&self, id: EntityId) -> impl Iterator<Item = EntityId> + Clone {
        std::iter::successors(Some(id), |&id| Some(self.get(id)?.link.as_ref()?.carrier))
    }

    /// The owner and the index of the context's volume.
    #[inline]
    pub fn volume_in(&self, context: &Context) -> Option<(EntityId, usize)> {
        let Member { owner, index, name } = context.volume?;
        let volumes = &self.get(owner)?.kind().volumes;
        if volumes.get(index as usize).is_some_and(|volume| volume.name == name) {
            return Some((owner, index as usize));
        }
        Some((owner, volumes.iter().position(|volume| volume.name == name)?))
    }

    pub fn volume_of(&self, context: &Context) -> Option<&Volume> {
        self.volume_in(context).map(|(owner, index)| &self[owner].kind().volumes[index])
    }

    /// The event's bone, or else that of its volume.
    pub fn bone_in(&self, context: &Context) -> Option<Symbol> {
        context.bone.or_else(|| self.volume_in(context).and_then(|(owner, index)| self[owner].bone_of_volume(index)))
    }

    /// The owner and the index of the context's component.
    #[inline]
    pub fn component_in(&self, context: &Context) -> Option<(EntityId, usize)> {
        let Member { owner, index, .. } = context.component?;
        self.get(owner)?.components.get(index as usize).map(|_| (owner, index as usize))
    }

    #[inline]
    pub fn effector_of(&self, context: &Context) -> Option<&Entity> {
        self.get(context.effector?)
    }
}

impl Index<EntityId> for Entities {
    type Output = Entity;

    #[inline]
    fn index(&self, id: EntityId) -> &Entity {
        &self.arena[id]
    }
}

impl IndexMut<EntityId> for Entities {
    #[inline]
    fn index_mut(&mut self, id: EntityId) -> &mut Entity {
        &mut self.arena[id]
    }
}
