//! The actions of a scenario's steps, and its questions.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::source::Diagnostic;
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Aim, Charge, Condition, Event, Mark, Quantity, Query, Raise, RoundName, Shoot};
use smallvec::SmallVec;

use super::dispatch::Dispatch;
use super::joints;
use super::sim::Sim;
use super::{conditions, definitions, melee, ordnance, sighting};
use crate::ballistics::launch_velocity;
use crate::dice::Dice;
use crate::entity::{Clock, Context, Entity, EntityId, Impact, within_reach};
use crate::error::Outcome;
use crate::journal::{Cause, Source};
use crate::model::Round;
use crate::model::Vec3;
use crate::systems::rounds::Flight;
use crate::systems::verdicts::Verdict;

/// Runs the nested actions on each entity whose name matches.
pub fn with_named(world: &mut impl Dispatch, pattern: Symbol, site: Site) -> Outcome {
    let matches = world.entities.named(pattern.as_str());
    if matches.is_empty() && pattern.as_str().contains('/') {
        let warning = world.entities.nothing_named(pattern).at(site.place().clone());
        world.warn_with_help(pattern, warning);
    }
    for id in matches {
        if world.entities.is_live(id) {
            world.run_body(site, &Context::of(id))?;
        }
    }
    Ok(())
}

pub fn raise(world: &mut impl Dispatch, action: &Raise, id: EntityId) -> Outcome {
    let effector = action.effector.map(|name| world.entities.one_named(name)).transpose()?;
    let context = Context { effector, name: action.name, value: action.value, bone: action.bone, ..Context::of(id) };
    raise_as_host(world, action.event, action.volume, context)
}

/// Raises an event that a game would. It takes place at the bone or the volume, if it names one.
pub fn raise_as_host(world: &mut impl Dispatch, event: Event, volume: Option<Symbol>, mut context: Context) -> Outcome {
    let entity = &world.entities[context.target];
    let mut frame = context.bone.and_then(|bone| entity.bone_pose(bone));
    if let Some(name) = volume {
        let index = entity.present_volumes().find(|&index| entity.kind().volumes[index].name == name);
        let index = index.ok_or_else(|| {
            Diagnostic::error("unknown-volume", format!("`{}` has no volume \"{name}\"", entity.name))
        })?;
        context.point_at(context.target, entity, index);
        frame = frame.or(Some(entity.volume_pose(index)));
    }
    context.impact = frame.map(|frame| {
        let direction = frame.rotation * Vec3::x();
        Impact { position: frame.translation.vector, direction, normal: direction }
    });
    if event != Event::BLOW_OPPONENT {
        return melee::call_with_twin(world, event, &context);
    }
    world.because_of(Cause::new(Source::Blow, context.effector), |world| melee::call_with_twin(world, event, &context))
}

/// The point that is aimed at, give or take its scatter.
fn aimed_point(aim: &Aim, dice: &mut Dice) -> Outcome<Vec3> {
    let is_used = aim.scatter.map(|radius| radius > 0.0);
    let unit = if aim.is_normal {
        Vec3::from(is_used.map(|is_used| if is_used { dice.normal() } else { 0.0 }))
    } else {
        dice.in_ball(is_used)
    };
    within_reach((Vec3::from(aim.point) + unit.component_mul(&Vec3::from(aim.scatter))).into())
}

pub fn blast(sim: &mut Sim, charge: Charge, aim: &Aim, site: Site, context: &Context) -> Outcome {
    let centre = aimed_point(aim, &mut sim.entities[context.target].dice)?;
    ordnance::blast_from(sim, centre, charge, site, context)
}

pub fn detonate(world: &mut impl Dispatch, name: &RoundName, aim: &Aim, id: EntityId) -> Outcome {
    let round = definitions::find_round(world, name)?;
    let position = aimed_point(aim, &mut world.entities[id].dice)?;
    let dice = world.entities[id].dice.split();
    ordnance::detonate_at(world, &round, position, None, None, dice);
    Ok(())
}

pub fn shoot(sim: &mut Sim, action: &Shoot, id: EntityId) -> Outcome {
    let round = definitions::find_round(sim, &action.round)?;
    let to = action.aim.map(|aim| aimed_point(&aim, &mut sim.entities[id].dice)).transpose()?;
    let shooter =
        action.shooter.map(|name| sim.entities.one_named(name)).transpose()?.or(sim.entities.unless_hidden(id));
    let mut dice = sim.entities[id].dice.split();
    let flight = match (action.from.zip(to), shooter) {
        _ if let Some((name, own)) = action.at => {
            let target = sim.entities.one_named(name)?;
            let own =
                sim.rounds.approach.map_or(own, |approach| approach.resight(sim.entities[target].position(), own));
            let ends = sighting::line_of_fire(sim, target, &own, &mut dice)?;
            Flight::aimed(round, ends, action.uses_accuracy, shooter, dice)?
        }
        (Some((from, to)), _) => {
            let from = within_reach(from)?;
            let approach = sim.rounds.approach.filter(|approach| approach.concerns(action));
            let ends = approach.map_or([from, to], |approach| approach.redirect(from, to));
            Flight::aimed(round, ends, action.uses_accuracy, shooter, dice)?
        }
        (None, Some(shooter)) => flight_from_muzzle(sim, shooter, round, to, action.uses_accuracy, dice)?,
        (None, None) => {
            return Err(Diagnostic::error("bad-argument", "`from muzzle` needs a shooter: `by \"NAME\"`").into());
        }
    };
    ordnance::launch(sim, flight);
    Ok(())
}

/// A round that leaves the shooter's own muzzle. The gun is laid at once so that it passes through `to`, if there is one.
pub fn flight_from_muzzle(
    sim: &mut Sim,
    shooter: EntityId,
    round: Arc<Round>,
    to: Option<Vec3>,
    spreads: bool,
    dice: Dice,
) -> Outcome<Flight> {
    if let Some(to) = to {
        let lead = |muzzle: Vec3| launch_velocity(to - muzzle, round.speed, round.gravity).unwrap_or(to - muzzle);
        joints::lay_at_once(sim, shooter, |muzzle| muzzle + lead(muzzle).normalize() * (to - muzzle).norm())?;
    }
    let muzzle = joints::muzzle_pose(&sim.entities[shooter])?;
    let from = muzzle.translation.vector;
    match to {
        Some(to) => Flight::aimed(round, [from, to], spreads, Some(shooter), dice),
        None => Ok(Flight::along(round, from, muzzle.rotation * Vec3::x(), spreads, Some(shooter), dice)),
    }
}

pub fn lay(sim: &mut Sim, id: EntityId, mark: Mark, site: Site) -> Outcome {
    let point = match mark {
        Mark::Entity(name) => sim.entities[sim.entities.one_named(name)?].middle(),
        Mark::Point(point) => within_reach(point)?,
    };
    joints::lay_on(sim, id, point, Some(site.place()))
}

/// The answer of each entity that a query names. Asking changes nothing, not even the dice of a `rand`.
pub fn poll(world: &mut impl Dispatch, query: &Query) -> SmallVec<[(EntityId, bool); 4]> {
    let matches = world.entities.named(query.names.as_str());
    let ask = |id| {
        let dice = world.entities[id].dice.clone();
        let holds = conditions::holds(world, &query.condition, &Context::of(id)) != query.negated;
        world.entities[id].dice = dice;
        (id, holds)
    };
    matches.into_iter().map(ask).collect()
}

/// Judges an expectation, and keeps the verdict.
pub fn expect(world: &mut impl Dispatch, query: &Query) -> Outcome {
    let answers = poll(world, query);
    if answers.is_empty() {
        return Err(world.entities.nothing_named(query.names).at(query.place.clone()).into());
    }
    let verdict = Verdict::new(query, &answers, &world.entities, world.clock.seconds());
    world.verdicts.push(verdict);
    Ok(())
}

/// The last tick, up to `limit`, at whose start an idle world still gives the answer that it gives now.
pub fn answer_stays_until(sim: &Sim, query: &Query, limit: u64) -> u64 {
    match query.condition {
        _ if limit <= sim.clock.tick => limit,
        // It may ask for the time.
        Condition::Host { .. } => sim.clock.tick,
        Condition::Above(Quantity::Health, level) => {
            let matches = sim.entities.named(query.names.as_str());
            matches.into_iter().fold(limit, |limit, id| health_stays_until(&sim.entities[id], level, sim.clock, limit))
        }
        _ => limit,
    }
}

/// Health comes back with no event. It goes only one way, so halving finds the last tick before it passes `level`.
fn health_stays_until(entity: &Entity, level: f32, clock: Clock, limit: u64) -> u64 {
    let is_above = |tick: u64| entity.health_at(tick as f64 / clock.rate) > Some(level);
    let was_above = is_above(clock.tick);
    if is_above(limit) == was_above {
        return limit;
    }
    let [mut before, mut after] = [clock.tick, limit];
    while after - before > 1 {
        let middle = before.midpoint(after);
        if is_above(middle) == was_above { before = middle } else { after = middle }
    }
    before
}
