//! Flying the rounds, and raising the events of each plate that they meet.

use brisance_rules::vocabulary::Event;

use super::dispatch::{Dispatch, Reply};
use super::sim::Sim;
use super::{armor, ordnance};
use crate::actions::logic::damage;
use crate::entity::{Context, Impact, Marks};
use crate::journal::{Change, HitResult, Record};
use crate::systems::rounds::{Encounter, Ending, FiringRange, Flight, Passage, PlateHit, Travellers, burst_point};

fn range(sim: &Sim) -> FiringRange<'_> {
    FiringRange {
        entities: &sim.entities,
        space: &sim.space,
        bodies: &sim.bodies,
        laws: sim.laws(),
        tick: sim.clock.tick_length(),
    }
}

pub fn fly_all(world: &mut impl Dispatch) {
    if world.rounds.flights.is_empty() {
        return;
    }
    let mut flights = std::mem::take(&mut world.rounds.flights);
    let travellers = Travellers::of(range(world));
    flights.retain_mut(|flight| fly(world, flight, &travellers));
    // Handlers may have fired more.
    flights.append(&mut world.rounds.flights);
    world.rounds.flights = flights;
}

/// Flies a round for one tick. Returns whether it is still under way.
fn fly(world: &mut impl Dispatch, flight: &mut Flight, travellers: &Travellers) -> bool {
    world.journal.follow(flight.reason);
    world.journal.attribute(flight.cause());
    let mut passage = Passage::begin(flight, range(world), travellers);
    while let Some(face) = passage.next_face(flight, range(world)) {
        let result = match flight.meet(&face, passage.direction, range(world)) {
            Encounter::Field(id) if flight.note_met(id) => {
                damage::hit_object(world, id, flight.harm(), flight.shooter);
                continue;
            }
            Encounter::Field(_) | Encounter::Nothing => continue,
            Encounter::WayIn(hit) => go_in(world, flight, &hit),
            Encounter::WayOut(hit) => go_out(world, flight, &hit),
        };
        if result != HitResult::Pierced {
            world.write(Record::Flew { from: passage.origin, to: face.point });
            return result == HitResult::Ricocheted;
        }
    }
    world.write(Record::Flew { from: passage.origin, to: passage.end(flight) });
    match passage.finish(flight, range(world)) {
        Ending::FliesOn => return true,
        Ending::Ground(impact) => strike_ground(world, flight, impact),
        Ending::Spent => {}
    }
    false
}

/// A way out is tested too, but raises nothing and costs nothing.
fn go_out(sim: &mut Sim, flight: &mut Flight, hit: &PlateHit) -> HitResult {
    sim.write(Record::PlateLeft(&hit.test));
    if hit.test.gives_way() {
        return HitResult::Pierced;
    }
    burst(sim, flight, hit.impact);
    HitResult::Stopped
}

fn go_in(world: &mut impl Dispatch, flight: &mut Flight, hit: &PlateHit) -> HitResult {
    let id = hit.test.entity;
    world.write_and_follow(Record::PlateMet(&hit.test));
    flight.reason = world.journal.reason();
    let context = flight.context_at(hit, &world.entities, world.laws());
    let mut reply = Reply::default();
    if flight.note_met(id) {
        let entity = &mut world.entities[id];
        entity.hits += 1;
        entity.attacker = context.effector.or(entity.attacker);
        reply = world.raise_with_effect(Event::BULLET_HIT, Event::BULLET_HIT_EFFECT, &context);
        damage::hit_object(world, id, flight.harm(), context.effector);
    }
    let result = if reply.stops_round {
        HitResult::Burst
    } else if hit.is_still_there(&world.entities, &world.space) {
        test_plate(world, flight, hit, &context)
    } else {
        HitResult::Pierced
    };
    world.write(Record::PlateResult(&hit.test, result));
    world.write(Change::Impact {
        entity: Some(id),
        volume: Some(hit.test.volume.as_str()),
        volume_index: Some(hit.volume),
        round: flight.round.name.as_str(),
        plate: Some(hit.test.figures),
        point: hit.impact.position.into(),
        normal: hit.impact.normal.into(),
        material: hit.traits().material.as_ref().map(|material| material.name.as_str()),
        shooter: context.effector,
        result,
    });
    match result {
        HitResult::Pierced if flight.turn_into_jet(hit) => burst(world, flight, hit.impact),
        HitResult::Stopped | HitResult::Burst => burst(world, flight, hit.impact),
        HitResult::Pierced | HitResult::Ricocheted => {}
    }
    result
}

fn test_plate(world: &mut impl Dispatch, flight: &mut Flight, hit: &PlateHit, context: &Context) -> HitResult {
    flight.enter(hit);
    let trips_fuse = flight.trips_fuse(hit);
    let pierces = hit.test.gives_way() && !trips_fuse;
    let mut reply = Reply::default();
    if pierces {
        if hit.is_vital() {
            world.entities[hit.test.entity].marks.insert(Marks::PIERCED);
        }
        reply = world.raise_with_effect(Event::PIERCE, Event::PIERCE_EFFECT, context)
            | armor::break_if_fragile(world, context);
        flight.pay_for(hit);
    }
    let broken = armor::meet_round(world, flight, hit, pierces, reply, context);
    let material = world.entities.volume_of(context).and_then(|volume| volume.traits.material.as_deref());
    if trips_fuse || broken.unwrap_or(reply).stops_round {
        HitResult::Burst
    } else if pierces {
        HitResult::Pierced
    } else if broken.is_none() && flight.glance_off(hit, material) {
        world.entities[hit.test.entity].marks.insert(Marks::RICOCHETED);
        HitResult::Ricocheted
    } else {
        HitResult::Stopped
    }
}

/// Gives a round its effects just before a face, unless it has had them.
fn burst(sim: &mut Sim, flight: &mut Flight, impact: Impact) {
    if !std::mem::replace(&mut flight.has_burst, true) {
        let at = Impact { position: burst_point(&sim.space.scene, impact), ..impact };
        let detonation = ordnance::Detonation {
            round: &flight.round,
            at,
            source: None,
            attacker: flight.shooter,
            chain: flight.chain.clone(),
            met: &flight.met,
        };
        ordnance::burst(sim, detonation, &mut flight.dice);
    }
}

fn strike_ground(world: &mut impl Dispatch, flight: &mut Flight, impact: Impact) {
    let terrains = &world.space.terrains;
    let change = Change::Impact {
        entity: None,
        volume: None,
        volume_index: None,
        round: flight.round.name.as_str(),
        plate: None,
        point: impact.position.into(),
        normal: impact.normal.into(),
        material: terrains.at(impact.position).map(|terrain| terrains.get(terrain).name.as_str()),
        shooter: flight.shooter.filter(|&id| world.entities.contains(id)),
        result: HitResult::Stopped,
    };
    world.write(change);
    burst(world, flight, impact);
    ordnance::end_on_ground(world, &flight.round, impact);
}
