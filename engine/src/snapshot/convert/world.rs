//! A whole world, and its record.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::entities::{load_entity, store_entity};
use super::stored::{Defect, Stored};
use super::systems::{load_tear, load_timers, store_tear, store_timers, waiting_code};
use crate::actions::Sim;
use crate::content::{Blueprint, Content};
use crate::entity::{Arena, Clock, Code, Entities, Entity, EntityId, Marks, Roster};
use crate::geometry::Form;
use crate::journal::Journal;
use crate::model::{Kind, Layer, Settings};
use crate::physics::SavedBody;
use crate::snapshot::bookmarks::store_bookmarks;
use crate::snapshot::soundness::is_possible;
use crate::snapshot::v1;
use crate::structure::Frame;
use crate::systems::bodies::Bodies;
use crate::systems::logic::{Layers, Letter, Level, Mail};

pub fn store_world(sim: &Sim) -> v1::World {
    let (timers, mut notes) = store_timers(&sim.timers);
    let mut kinds = Vec::new();
    let mut numbers = FxHashMap::default();
    let slot = |(id, entity): (EntityId, &Entity)| {
        let kind = *numbers.entry(Arc::as_ptr(&entity.blueprint)).or_insert_with(|| {
            kinds.push((entity.kind().store(), entity.blueprint.frame.store()));
            kinds.len() - 1
        });
        v1::Slot {
            id: id.store(),
            kind,
            is_named: !entity.is(Marks::HIDDEN)
                && (!entity.is(Marks::DELETED) || sim.entities.exactly(&entity.name).contains(&id)),
            habit: entity.body.map(|body| sim.bodies.physics.save_body(body).store()),
            entity: Box::new(store_entity(sim, id, notes.remove(id).unwrap_or_default())),
        }
    };
    let mut entities = Vec::with_capacity(sim.entities.arena().len());
    entities.extend(sim.entities.iter().map(slot));
    let Roster { seed, created, hidden, leaving, departed, deleted, watched, offspring: _ } = &sim.entities.roster;
    let Bodies { awake, driving, emerging, .. } = &sim.bodies;
    v1::World {
        settings: sim.settings.store(),
        seed: *seed,
        tick: sim.clock.tick,
        digest: sim.journal.effects(),
        entities,
        kinds,
        vacancies: sim.entities.arena().vacancies().map(|id| id.store()).collect(),
        roster: v1::Roster {
            created: *created,
            hidden: *hidden,
            leaving: leaving.store(),
            departed: departed.store(),
            deleted: deleted.store(),
        },
        names: v1::Names { watched: watched.store(), verdicts: sim.verdicts.store() },
        facts: sim.entities.facts.store(),
        stage: sim.entities.stage.store(),
        traffic: v1::BodyLists {
            awake: awake.store(),
            driving: driving.store(),
            kin: emerging.store(),
            stirred: sim.space.displaced.store(),
        },
        timers,
        flights: sim.rounds.flights.store(),
        blasts: sim.fronts.store(),
        fires: sim.fires.spheres.store(),
        tears: sim.tears.requests.iter().map(store_tear).collect(),
        unsettled: sim.structures.unsettled.store(),
        level: store_level(sim),
        bookmarks: store_bookmarks(waiting_code(sim)),
    }
}

/// The world has no solids and no bodies yet. Beside it come the entities that are to have a body.
pub fn load_world(
    record: v1::World,
    content: &Content,
    codes: Vec<Code>,
) -> Result<(Sim, Vec<(EntityId, SavedBody)>), Defect> {
    let settings = Settings::load(record.settings)?;
    if !settings.ground.is_sound() {
        return Err("the ground is impossible");
    }
    let mut sim = Sim::new(content, settings);
    sim.clock = Clock::at(record.tick, sim.clock.rate);
    sim.journal = Journal::new(&sim.settings, sim.clock, record.digest);
    sim.fronts = Stored::load(record.blasts)?;
    sim.rounds.flights = Stored::load(record.flights)?;
    sim.fires.spheres = Stored::load(record.fires)?;
    sim.structures.unsettled = Stored::load(record.unsettled)?;
    sim.verdicts = Stored::load(record.names.verdicts)?;
    sim.bodies.awake = Stored::load(record.traffic.awake)?;
    sim.bodies.driving = Stored::load(record.traffic.driving)?;
    sim.bodies.emerging = Stored::load(record.traffic.kin)?;
    sim.space.displaced = Stored::load(record.traffic.stirred)?;
    load_level(&mut sim, record.level)?;

    let blueprints: Vec<_> =
        record.kinds.into_iter().map(|(kind, frame)| load_blueprint(kind, frame, content)).collect::<Result<_, _>>()?;
    let Population { tenants, named, bodies, timer_notes } = load_slots(&mut sim, record.entities, &blueprints)?;
    let arena = Arena::restore(tenants, Stored::load(record.vacancies)?).ok_or("its handles don't fit together")?;
    let roster = Roster {
        seed: record.seed,
        created: record.roster.created,
        hidden: record.roster.hidden,
        leaving: Stored::load(record.roster.leaving)?,
        departed: Stored::load(record.roster.departed)?,
        deleted: Stored::load(record.roster.deleted)?,
        watched: Stored::load(record.names.watched)?,
        offspring: std::mem::take(&mut sim.entities.roster.offspring),
    };
    sim.entities = Entities::restore(arena, roster, Stored::load(record.facts)?, Stored::load(record.stage)?, named);

    let mut codes = codes.into_iter();
    sim.timers = load_timers(record.timers, timer_notes, &mut codes)?;
    sim.tears.requests = record.tears.into_iter().map(|tear| load_tear(tear, &mut codes)).collect::<Result<_, _>>()?;
    Ok((sim, bodies))
}

/// What the slots of a record hold.
#[derive(Default)]
struct Population {
    tenants: Vec<(EntityId, Entity)>,
    /// The entities that their names find, oldest first.
    named: Vec<EntityId>,
    bodies: Vec<(EntityId, SavedBody)>,
    timer_notes: BTreeMap<v1::TimerSlot, v1::TimerNote>,
}

fn load_slots(sim: &mut Sim, slots: Vec<v1::Slot>, blueprints: &[Arc<Blueprint>]) -> Result<Population, Defect> {
    let mut all = Population { tenants: Vec::with_capacity(slots.len()), ..Population::default() };
    let mut named = Vec::new();
    for v1::Slot { id, kind, is_named, habit, mut entity } in slots {
        let id = EntityId::load(id)?;
        let is_hidden = Marks::load(entity.marks)?.contains(Marks::HIDDEN);
        let blueprint =
            if is_hidden { Blueprint::nothing() } else { blueprints.get(kind).ok_or("an entity has no kind")?.clone() };
        named.extend(is_named.then_some((entity.serial, id)));
        all.bodies.extend(Option::load(habit)?.map(|body| (id, body)));
        all.timer_notes.extend(entity.timers.drain(..).map(|note| (note.slot, note)));
        all.tenants.push((id, load_entity(sim, id, *entity, blueprint)?));
    }
    named.sort_unstable();
    all.named = named.into_iter().map(|(_, id)| id).collect();
    Ok(all)
}

fn load_blueprint(kind: v1::Kind, frame: Option<v1::Frame>, content: &Content) -> Result<Arc<Blueprint>, Defect> {
    const IMPOSSIBLE: Defect = "a shape is impossible";
    let mut kind = Some(Kind::load(kind)?).filter(is_possible).ok_or(IMPOSSIBLE)?;
    attach_model(&mut kind, content);
    let relink = |frame: Frame| {
        frame.relinked().filter(|frame| frame.blocks.len() == kind.volumes.len()).map(Arc::new).ok_or(IMPOSSIBLE)
    };
    let frame = Option::load(frame)?.map(relink).transpose()?;
    let linkage = content.0.linkage(&kind.props);
    let forms = kind.volumes.iter().map(|volume| Form::new(&volume.shape)).collect();
    Ok(Arc::new(Blueprint::with_forms(kind, linkage, forms).with_frame(frame)))
}

/// Sequences and meshes are large, so they come from the content. A sequence fits only the bones that it was read for.
fn attach_model(kind: &mut Kind, content: &Content) {
    let name = kind.model.map(|name| kind.logic.as_ref().map_or(name, |logic| logic.key));
    let Some(model) = name.and_then(|name| content.0.blueprint(name).value.clone()) else { return };
    kind.views = model.kind.views.clone();
    if kind.bones.iter().map(|bone| bone.name).eq(model.kind.bones.iter().map(|bone| bone.name)) {
        kind.sequences = model.kind.sequences.clone();
    }
}

fn store_level(sim: &Sim) -> v1::Level {
    let Level { mail, layers, state, hour, spent_world_starts, active_movers, gliders, zones, devices: _, mounts: _ } =
        &sim.level;
    v1::Level {
        mail: v1::Mail { queue: mail.queued().map(Letter::store).collect(), last: mail.last().map(Letter::store) },
        layers: layers.all().iter().map(Layer::store).collect(),
        state: state.store(),
        filling: layers.filling().store(),
        started: spent_world_starts.store(),
        hour: *hour,
        moving: active_movers.store(),
        shifted: sim.space.moved_parents.store(),
        gliding: gliders.store(),
        zones: zones.store(),
    }
}

fn load_level(sim: &mut Sim, record: v1::Level) -> Result<(), Defect> {
    sim.space.moved_parents = Stored::load(record.shifted)?;
    sim.level = Level {
        mail: Mail::restore(Vec::load(record.mail.queue)?, Stored::load(record.mail.last)?),
        layers: Layers::restore(Stored::load(record.layers)?, Stored::load(record.filling)?),
        state: Stored::load(record.state)?,
        hour: record.hour,
        spent_world_starts: Stored::load(record.started)?,
        active_movers: Stored::load(record.moving)?,
        gliders: Stored::load(record.gliding)?,
        zones: Stored::load(record.zones)?,
        ..Level::default()
    };
    Ok(())
}
