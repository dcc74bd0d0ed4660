//! Starting and cancelling timers, and the actions that wait.

use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Event, Spread};
use brisance_rules::{Symbol, Tags};

use super::dispatch::Dispatch;
use super::sim::{Job, Sim};
use crate::entity::{Code, Context, EntityId, Marks};
use crate::error::Outcome;
use crate::journal::Record;
use crate::systems::timers::{Timer, TimerKey};

/// Starts a timer in place of the entity's others of that key.
pub fn start(sim: &mut Sim, id: EntityId, seconds: f32, key: TimerKey, name: Option<Symbol>, job: Job) {
    cancel(sim, id, key);
    let entity = &sim.entities[id];
    if entity.is(Marks::DELETED) {
        return;
    }
    if let Err(fault) = sim.timers.check_room(id, &entity.name) {
        let place = match &job {
            Job::Run { code, .. } => Some(code.site().place().clone()),
            Job::Send(letter) => letter.place.clone(),
            _ => None,
        };
        return sim.journal.findings.survive(Err(fault.at(place).into()));
    }
    let timer = Timer { owner: id, key, name, job, reason: sim.journal.reason() };
    let due = sim.timers.start(timer, seconds, sim.level.layers.z_order(entity), sim.clock);
    sim.write(Record::TimerStarted { entity: id, due });
}

pub fn cancel(sim: &mut Sim, id: EntityId, key: TimerKey) {
    if key != TimerKey::Unique {
        cancel_where(sim, id, |known, _| known == key);
    }
}

/// The steps of a timeline share their timers' names, though each runs on a hidden entity of its own.
pub fn cancel_named(sim: &mut Sim, id: EntityId, name: Symbol) {
    let is_step = |id: &EntityId| sim.entities[*id].is(Marks::HIDDEN);
    let owners = if is_step(&id) {
        sim.timers
            .iter()
            .filter(|(_, timer)| timer.name == Some(name))
            .map(|(_, timer)| timer.owner)
            .filter(is_step)
            .collect()
    } else {
        vec![id]
    };
    owners.into_iter().for_each(|owner| cancel_where(sim, owner, |_, known| known == Some(name)));
}

fn cancel_where(sim: &mut Sim, id: EntityId, is_meant: impl Fn(TimerKey, Option<Symbol>) -> bool) {
    let Sim { timers, journal, entities, .. } = sim;
    timers.cancel(id, is_meant, |due| _ = journal.write(entities, Record::TimerCancelled { entity: id, due }));
}

/// The job of running the nested actions at `site`, if there are any.
fn body_of(site: Site, context: Option<&Context>) -> Option<Job> {
    site.body().map(|_| Job::Run { code: Code::at(site), context: context.map(|context| Box::new(context.lasting())) })
}

/// Runs the nested actions at `site` after `time`, with the context if that is to be kept.
pub fn delay(
    sim: &mut Sim,
    id: EntityId,
    time: Spread,
    key: TimerKey,
    name: Option<Symbol>,
    site: Site,
    context: Option<&Context>,
) {
    let seconds = sim.entities[id].dice.draw(time);
    if let Some(job) = body_of(site, context) {
        start(sim, id, seconds, key, name, job);
    }
}

pub fn delay_event(sim: &mut Sim, id: EntityId, time: Spread, name: Symbol, event: Event) {
    let seconds = sim.entities[id].dice.draw(time);
    start(sim, id, seconds, TimerKey::Event(name), Some(name), Job::Raise(event));
}

/// Runs the nested actions on each volume with those tags, from the nearest to the event on, with `interval` between.
pub fn for_each_volume(
    world: &mut impl Dispatch,
    tags: &Tags,
    interval: Spread,
    site: Site,
    context: &Context,
) -> Outcome {
    let id = context.target;
    let entities = &world.entities;
    let middle = |(owner, index): (EntityId, usize)| entities[owner].volume_pose(index).translation.vector;
    let origin = entities.volume_in(context).map(middle).or(context.position()).unwrap_or(entities[id].position());
    let pointing = |index: usize| {
        let mut inner = context.clone();
        inner.point_at(id, &entities[id], index);
        ((middle((id, index)) - origin).norm(), inner)
    };
    let mut contexts: Vec<_> = entities[id].tagged_volumes(tags).map(pointing).collect();
    contexts.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut wait = 0.0;
    for (_, inner) in contexts {
        match body_of(site, Some(&inner)) {
            Some(job) if wait > 0.0 => start(world, id, wait, TimerKey::Unique, None, job),
            _ => world.run_body(site, &inner)?,
        }
        wait += world.entities[id].dice.draw(interval);
    }
    Ok(())
}
