//! Entities coming into the world, dying and leaving it.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::source::Diagnostic;
use brisance_rules::vocabulary::Event;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::conditions::FACTS;
use super::context::Context;
use super::entity::{Entity, Health, Marks};
use super::story::Role;
use super::timers::{Job, Key};
use super::{Change, EntityId, Outcome, World};
use crate::content::Blueprint;
use crate::dice::Dice;
use crate::model::{Class, Kind, MAX_ENTITIES, Pose};
use crate::physics::{BodyState, Mobility};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Roster {
    created: u64,
    /// The hidden entities don't count toward the limit.
    #[serde(default)]
    hidden: usize,
    /// Deleted since the last step ended.
    leaving: Vec<EntityId>,
    /// Reported as deleted. The host can still read them, until the next step.
    departed: Vec<EntityId>,
    /// Of those that no scenario placed.
    pub deleted: FxHashMap<Symbol, usize>,
}

impl Roster {
    pub fn end_tick(&mut self) {
        self.departed.append(&mut self.leaving);
    }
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

impl World {
    /// Puts an entity into the world. No rule runs until it is announced.
    pub(super) fn create(&mut self, birth: Birth) -> Outcome<EntityId> {
        if self.entities.len() >= MAX_ENTITIES.saturating_add(self.roster.hidden) {
            return Err(Diagnostic::error("limit", format!("a world holds {MAX_ENTITIES} entities at most")).into());
        }
        let Birth { name, blueprint, state, marks, parent, is_driven } = birth;
        let (kind, dice) = (blueprint.kind.name, self.dice_for(&name));
        let mut entity = Entity::new(name, blueprint, state, dice, self.time());
        (entity.marks, entity.serial, entity.born) = (marks, self.roster.created, self.clock);
        if is_driven || matches!(entity.kind().class(), Some(Class::Mover(_))) {
            entity.mobility = Mobility::Driven;
        }
        if entity.mobility == Mobility::Frozen {
            entity.state = BodyState { pose: state.pose, ..BodyState::default() };
        }
        if let Some(layer) = parent.and_then(|parent| self.entities[parent].rare().layer).or(self.level.filling) {
            entity.rare_mut().layer = Some(layer);
        }
        self.roster.created += 1;
        let id = self.entities.insert(entity);
        self.names.add(&self.entities[id].name, id);
        self.journal.mix_text(kind.folded());
        self.journal.mix_state(&state);
        self.journal.tell(|| Change::Spawned { entity: id, kind: kind.as_str(), pose: Pose::of(&state.pose), parent });
        self.note_push(id);
        self.add_body(id, true);
        self.erect(id);
        self.refresh_volumes(id);
        self.install(id);
        for (item, count) in self.entities[id].kind().inventory.clone() {
            self.add_items(id, item, count.into());
        }
        for (slot, item) in self.entities[id].kind().repertoire.slots.clone() {
            self.fill_slot(id, slot, Some(item));
        }
        self.place_parts(id).map(|()| id)
    }

    /// An entity with no rules and no body, for actions that need a target and a random stream.
    pub(crate) fn create_hidden(&mut self, name: &str) -> EntityId {
        let blueprint = Blueprint::nothing();
        let mut entity = Entity::new(name.into(), blueprint, BodyState::default(), Dice::new(self.seed, name), 0.0);
        entity.marks = Marks::HIDDEN;
        self.roster.hidden += 1;
        self.entities.insert(entity)
    }

    /// Whether each is a hidden entity that may be dismissed.
    pub(crate) fn are_directors(&self, mut ids: impl Iterator<Item = EntityId>) -> bool {
        let mut seen = rustc_hash::FxHashSet::from_iter([self.stage]);
        ids.all(|id| seen.insert(id) && self.entities.get(id).is_some_and(|entity| entity.is(Marks::HIDDEN)))
    }

    pub(crate) fn dismiss_hidden(&mut self, id: EntityId) {
        if self.entities[id].timers.is_empty() {
            self.roster.hidden = self.roster.hidden.saturating_sub(1);
            self.entities.remove(id);
        }
    }

    /// Namesakes get streams of their own.
    fn dice_for(&self, name: &str) -> Dice {
        let is_taken = !self.names.exactly(name).is_empty();
        Dice::new(if is_taken { self.seed ^ self.roster.created.rotate_left(32) } else { self.seed }, name)
    }

    /// Gives a world in which no rule has run yet another seed.
    pub(crate) fn reseed(&mut self, seed: u64) {
        self.seed = seed;
        for (id, entity) in &mut self.entities {
            let is_namesake = !entity.is(Marks::HIDDEN) && self.names.exactly(&entity.name).first() != Some(&id);
            entity.dice =
                Dice::new(if is_namesake { seed ^ entity.serial.rotate_left(32) } else { seed }, &entity.name);
        }
    }

    /// Raises the events of a new entity, and then those of its parts and its crew.
    pub(super) fn announce(&mut self, id: EntityId) -> Outcome {
        let has_seats = self.entities[id].kind().seats.iter().any(|seat| seat.group.is_some());
        self.entities[id].marks.set(Marks::OPERATABLE, !has_seats);
        self.fire(Event::SPAWN, &Context::of(id))?;
        self.start_up(id)?;
        for part in self.parts_of(id) {
            if self.is_live(part) {
                self.announce(part)?;
            }
        }
        for rider in self.entities[id].riders.clone() {
            if self.is_live(rider) {
                self.announce(rider)?;
                self.welcome(rider)?;
            }
        }
        self.review_terrain(id)?;
        self.review_operatable(id)
    }

    /// The kind of that name. One that is there but can't be used draws a warning.
    pub(super) fn find_kind(&mut self, name: Symbol) -> Option<Arc<Blueprint>> {
        let found = self.content.0.blueprint(name);
        self.journal.warn_of_all(name, &found.faults);
        found.value.clone()
    }

    pub(super) fn blueprint_of(&self, kind: Kind) -> Arc<Blueprint> {
        let linkage = self.content.0.linkage(&kind.props);
        Arc::new(Blueprint::new(kind, linkage))
    }

    pub(super) fn die(&mut self, id: EntityId) -> Outcome {
        let entity = &self.entities[id];
        if entity.is(Marks::DEAD) || self.is_so(entity, FACTS.impregnable) {
            return Ok(());
        }
        self.stop_healing(id);
        self.entities[id].marks.insert(Marks::DEAD);
        self.journal.tell(|| Change::Died { entity: id });
        self.narrate(Role::Fate, Some(id), |_| "dies".into());
        self.stop_acting(id)?;
        self.review_operatable(id)?;
        self.entities[id]
            .link
            .as_ref()
            .map(|link| link.carrier)
            .map_or(Ok(()), |carrier| self.review_operatable(carrier))
    }

    fn stop_healing(&mut self, id: EntityId) {
        let (now, entity) = (self.time(), &mut self.entities[id]);
        entity.health = entity.health_at(now).map(|value| Health { value, since: now });
    }

    pub(super) fn fade(&mut self, id: EntityId, seconds: f32) {
        // A second `hide` mustn't put off the end for ever.
        if self.is_live(id) && self.entities[id].stored("fading".into()).is_none() {
            self.store(id, "fading".into(), Some("1".into()));
            self.journal.tell(|| Change::Fading { entity: id, seconds: seconds.max(0.0) });
            self.start_timer(id, seconds, Key::Fade, None, Job::Delete);
        }
    }

    /// Deletes an entity, with its parts and the crew that is hidden inside it. Those who ride on it drop off.
    pub(super) fn remove(&mut self, id: EntityId) -> Outcome {
        if self.entities[id].is(Marks::DELETED | Marks::HIDDEN) {
            return Ok(());
        }
        self.stop_healing(id);
        self.narrate(Role::Fate, Some(id), |_| "is deleted".into());
        let mut attachments = self.parts_of(id);
        attachments.extend(self.part_company(id));
        self.remove_body(id);
        self.cancel_all(id);
        let entity = &mut self.entities[id];
        entity.marks.insert(Marks::DELETED);
        if !entity.is(Marks::PLACED) {
            *self.roster.deleted.entry(entity.kind().name).or_default() += 1;
        }
        let user_data = entity.user_data;
        self.roster.leaving.push(id);
        self.refresh_volumes(id);
        self.journal.mix(id.to_bits());
        self.journal.tell(|| Change::Deleted { entity: id, user_data });
        let mut outcome = attachments.into_iter().try_for_each(|attachment| self.remove(attachment));
        for rider in self.entities[id].riders.clone() {
            let is_inside = self.entities[rider].link.as_ref().is_some_and(|link| !link.is_exposed);
            outcome = outcome.and(if is_inside { self.remove(rider) } else { self.unlink(rider) });
        }
        outcome.and(self.unlink(id)).and(self.lose_part(id))
    }

    /// A name that is given out again no longer stands for those who had it and are gone.
    pub(super) fn forget_namesakes(&mut self, name: &str) {
        for id in self.names.exactly(name).to_vec() {
            if self.entities[id].is(Marks::DELETED) {
                self.entities[id].marks.remove(Marks::PLACED);
                self.names.remove(name, id);
                self.roster.leaving.push(id);
            }
        }
    }

    /// Frees the slots of the deleted, but for those that a scenario may still ask about.
    pub(super) fn free_departed(&mut self) {
        for id in std::mem::take(&mut self.roster.departed) {
            let Some(entity) = self.entities.get(id) else { continue };
            if !entity.overlaps.is_empty() {
                self.roster.leaving.push(id);
            } else if !entity.is(Marks::PLACED) && !self.names.is_watched(&entity.name) {
                self.names.remove(&entity.name, id);
                self.entities.remove(id);
            }
        }
    }
}
