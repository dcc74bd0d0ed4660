//! The durable description of a world, and building one from it.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::vm::Program;
use brisance_rules::vocabulary::FactValue;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use slotmap::SlotMap;

use super::bookmarks::Bookmarks;
use super::{damage, soundness};
use crate::content::Blueprint;
use crate::dice::Dice;
use crate::geometry::Form;
use crate::model::{Kind, Settings};
use crate::physics::Habit;
use crate::structure::Frame;
use crate::world::code::Code;
use crate::world::entity::{Entity, Marks};
use crate::world::journal::Journal;
use crate::world::{EntityId, World, blasts, heat, lifecycle, logic, motion, names, rounds, tear, timers};
use crate::{Content, Error};

#[derive(Serialize, Deserialize)]
pub struct State {
    settings: Arc<Settings>,
    seed: u64,
    tick: u64,
    digest: u64,
    /// Whole, since a piece's kind is in no file, and a file's may change.
    kinds: Vec<(Kind, Option<Arc<Frame>>)>,
    entities: Vec<Resident>,
    /// The handles that the next entities get, in order.
    vacancies: Vec<EntityId>,
    roster: lifecycle::Roster,
    names: names::Names,
    facts: Vec<(Symbol, FactValue)>,
    stage: EntityId,
    traffic: motion::Traffic,
    timers: timers::Timers,
    flights: Vec<rounds::Flight>,
    blasts: blasts::Blasts,
    fires: Vec<heat::Sphere>,
    tears: Vec<tear::Request>,
    unsettled: Vec<EntityId>,
    level: logic::Level,
    bookmarks: Bookmarks,
}

#[derive(Serialize, Deserialize)]
struct Resident {
    id: EntityId,
    kind: usize,
    /// Whether its name still finds it.
    is_named: bool,
    habit: Option<Habit>,
    entity: Entity,
}

impl State {
    pub fn of(world: &World) -> Self {
        let (mut slots, mut kinds, mut numbers) = (world.entities.clone(), Vec::new(), FxHashMap::default());
        let ids: Vec<_> = slots.keys().collect();
        // A slot map keeps the order of its free slots to itself, but shows it by filling them.
        let vacancies = std::iter::repeat_with(|| slots.insert(nobody())).take_while(|&id| split(id).1 > 1).collect();
        let resident = |id: EntityId| {
            let entity = slots.remove(id)?;
            let kind = *numbers.entry(Arc::as_ptr(&entity.blueprint)).or_insert_with(|| {
                kinds.push((entity.kind().clone(), entity.blueprint.frame.clone()));
                kinds.len() - 1
            });
            let is_named = !entity.is(Marks::HIDDEN)
                && (!entity.is(Marks::DELETED) || world.names.exactly(&entity.name).contains(&id));
            Some(Resident { id, kind, is_named, habit: entity.body.map(|body| world.physics.habit(body)), entity })
        };
        let (mut timers, mut tears) = (world.timers.clone(), world.tears.clone());
        Self {
            settings: world.settings.clone(),
            seed: world.seed,
            tick: world.tick,
            digest: world.journal.digest(),
            entities: ids.into_iter().filter_map(resident).collect(),
            kinds,
            vacancies,
            roster: world.roster.clone(),
            names: world.names.clone(),
            facts: world.facts.clone(),
            stage: world.stage,
            traffic: world.traffic.clone(),
            bookmarks: Bookmarks::of(waiting_code(&mut timers, &mut tears)),
            timers,
            tears,
            flights: world.flights.clone(),
            blasts: world.blasts.clone(),
            fires: world.fires.clone(),
            unsettled: world.unsettled.clone(),
            level: world.level.clone(),
        }
    }

    /// The world has no bodies yet. Beside it come the entities that are to have one.
    pub fn rebuild(
        mut self,
        content: &Content,
        programs: &[&Arc<Program>],
    ) -> Result<(World, Vec<(EntityId, Habit)>), Error> {
        let known = [&[&content.0.rules.program], programs].concat();
        self.bookmarks.open(waiting_code(&mut self.timers, &mut self.tears), &known, &content.0.host.words)?;
        let blueprints: Option<Vec<_>> =
            self.kinds.into_iter().map(|(kind, frame)| blueprint(kind, frame, content)).collect();
        let blueprints =
            blueprints.filter(|_| self.settings.ground.is_sound()).ok_or_else(|| damage("a shape is impossible"))?;

        let ids: Vec<_> = self.entities.iter().map(|resident| resident.id).collect();
        let mut entities = slots_for(&ids, &self.vacancies).ok_or_else(|| damage("its handles don't fit together"))?;
        let habits: Vec<_> =
            self.entities.iter_mut().filter_map(|resident| Some((resident.id, resident.habit.take()?))).collect();
        self.entities.sort_by_key(|resident| resident.entity.serial);
        for Resident { id, kind, is_named, mut entity, .. } in self.entities {
            if !entity.is(Marks::HIDDEN) {
                entity.blueprint = blueprints.get(kind).ok_or_else(|| damage("an entity has no kind"))?.clone();
                entity.linkage = entity.blueprint.linkage.clone();
            }
            if let Some((support, frame)) = entity.support.as_mut().zip(entity.blueprint.frame.clone()) {
                support.frame = frame;
            }
            if is_named {
                self.names.add(&entity.name, id);
            }
            entities[id] = entity;
        }

        let mut world = World {
            seed: self.seed,
            tick: self.tick,
            clock: self.tick,
            entities,
            roster: self.roster,
            names: self.names,
            facts: self.facts,
            stage: self.stage,
            traffic: self.traffic,
            timers: self.timers,
            flights: self.flights,
            blasts: self.blasts,
            fires: self.fires,
            tears: self.tears,
            unsettled: self.unsettled,
            level: self.level,
            journal: Journal::resumed(self.digest),
            ..World::new(content, Arc::unwrap_or_clone(self.settings))
        };
        soundness::check(&mut world, &habits).map_err(damage)?;
        for id in ids {
            (0..world.entities[id].volumes.len()).for_each(|index| _ = world.refresh_solid(id, index));
        }
        Ok((world, habits))
    }
}

fn waiting_code<'c>(
    timers: &'c mut timers::Timers,
    tears: &'c mut [tear::Request],
) -> impl Iterator<Item = &'c mut Code> {
    timers.code_mut().chain(tears.iter_mut().map(|request| &mut request.code))
}

fn blueprint(kind: Kind, frame: Option<Arc<Frame>>, content: &Content) -> Option<Arc<Blueprint>> {
    let frame = match frame {
        Some(frame) => Some(Arc::new(frame.relinked().filter(|frame| frame.blocks.len() == kind.volumes.len())?)),
        None => None,
    };
    soundness::is_possible(&kind).then(|| {
        let (linkage, forms) =
            (content.0.linkage(&kind.props), kind.volumes.iter().map(|volume| Form::new(&volume.shape)).collect());
        Arc::new(Blueprint { frame, ..Blueprint::with_forms(kind, linkage, forms) })
    })
}

fn nobody() -> Entity {
    Entity::new("".into(), Blueprint::nothing(), Default::default(), Dice::new(0, ""), 0.0)
}

/// A handle's slot, counted from 1, and its version, which is odd and grows by 2 with each tenant.
fn split(id: EntityId) -> (usize, u32) {
    (id.to_bits() as u32 as usize, (id.to_bits() >> 32) as u32)
}

/// A map with nobody at each of `ids`, which hands out `vacancies` next.
fn slots_for(ids: &[EntityId], vacancies: &[EntityId]) -> Option<SlotMap<EntityId, Entity>> {
    // Only its own serial form lets versions be chosen. Each slot starts vacant, just short of the
    // tenant that it has, or has last had.
    let mut slots = vec![((), 0); 1 + ids.len() + vacancies.len()];
    for (&id, steps_back) in ids.iter().map(|id| (id, 1)).chain(vacancies.iter().map(|id| (id, 3))) {
        let (index, version) = split(id);
        slots.get_mut(index)?.1 = version.checked_sub(steps_back)?;
    }
    let mut map: SlotMap<EntityId, Entity> = rmp_serde::from_slice(&rmp_serde::to_vec(&slots).ok()?).ok()?;
    (1..slots.len()).for_each(|_| _ = map.insert(nobody()));
    for id in vacancies.iter().rev() {
        map.remove(EntityId::from_bits(id.to_bits() - (2 << 32)))?;
    }
    let mut distinct = ids.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    (distinct.len() == map.len() && ids.iter().all(|&id| map.contains_key(id))).then_some(map)
}
