//! The events that follow from where the bodies have gone: contacts, landings and overlaps.

use brisance_rules::vocabulary::Event;

use super::dispatch::Dispatch;
use super::sim::Sim;
use super::{blame, motion, structures};
use crate::actions::logic::objects;
use crate::entity::{Context, Entities, EntityId, Impact, Marks};
use crate::journal::{Change, Reason};
use crate::model::Vec3;
use crate::physics::{Touch, Toucher};
use crate::systems::overlaps::Overlap;

/// Two entities get one event a tick, for the hardest of their touches. The earliest comes first.
pub fn raise_touches(world: &mut impl Dispatch) {
    let sim = &mut **world;
    let mut touches = std::mem::take(&mut sim.bodies.touches);
    sim.structures.land(&touches, &sim.entities, &sim.space);
    sim.bodies.note_strikes(&touches, &sim.entities);
    structures::take_strikes(world);
    touches.dedup_by_key(|touch| touch.owners());
    touches.sort_by(|a, b| a.time.total_cmp(&b.time));
    for touch in touches.drain(..) {
        world.journal.follow_motion([touch.first].into_iter().chain(touch.second).map(owner));
        if [touch.first].into_iter().chain(touch.second).all(|party| world.entities.is_live(owner(party))) {
            world.write(Change::Contact {
                entity: owner(touch.first),
                other: touch.second.map(owner),
                point: touch.point.into(),
                normal: touch.normal.into(),
                speed: touch.closing_speed,
            });
        }
        match touch.second {
            Some(second) => collide(world, &touch, second),
            None => hit_ground(world, &touch),
        }
    }
    world.bodies.touches = touches;
}

fn owner(toucher: Toucher) -> EntityId {
    EntityId::from_bits(toucher.owner)
}

/// A touch as one of its parties has it. `normal` points toward the other.
fn context_of(entities: &Entities, touch: &Touch, own: Toucher, normal: Vec3) -> (Context, Impact) {
    let impact = Impact { position: touch.point, direction: -normal, normal };
    let mut context = Context { impact: Some(impact), value: Some(touch.closing_speed), ..Context::of(owner(own)) };
    context.try_point_at(owner(own), &entities[owner(own)], own.volume as usize);
    (context, impact)
}

/// Both sides get their event, even if the first one's handler deletes it.
fn collide(world: &mut impl Dispatch, touch: &Touch, second: Toucher) {
    if ![touch.first, second].into_iter().all(|party| world.entities.is_live(owner(party))) {
        return;
    }
    let mut sides = [(touch.first, owner(second), touch.normal), (second, owner(touch.first), -touch.normal)];
    // What is fixed hears of it first, since the size of the other's blow depends on whether that gives way.
    if world.bodies.strike_index(owner(touch.first), owner(second)).is_some() {
        sides.reverse();
    }
    let causes = sides.map(|(own, other, normal)| blame::for_collision(world, owner(own), other, normal));
    for ((own, other, normal), cause) in sides.into_iter().zip(causes) {
        let (mut context, impact) = context_of(&world.entities, touch, own, normal);
        context.effector = Some(other);
        world.journal.attribute(cause);
        world.bodies_mut().report_shove(context.target, other, impact, touch.closing_speed);
        if world.laws().raises_effect_events {
            world.raise(Event::CONTACT_EFFECT, &context);
        }
        world.raise(Event::CONTACT, &context);
        objects::notice_contact(world, context.target, other);
        if let Some(index) = world.bodies.strike_index(other, context.target) {
            note_if_through(world, index);
        }
    }
}

fn note_if_through(sim: &mut Sim, index: usize) {
    let strike = sim.bodies.strikes[index].clone();
    let is_torn = sim.tears.requests.iter().any(|request| request.context.target == strike.obstacle);
    let is_loosened = strike.work > 0.0 && sim.structures.is_any_loose(strike.obstacle, &strike.volumes);
    sim.bodies.strikes[index].is_through = is_torn || is_loosened || sim.bodies_mut().has_given_way(&strike);
}

fn hit_ground(world: &mut impl Dispatch, touch: &Touch) {
    let id = owner(touch.first);
    let sim = &mut **world;
    if !sim.entities.is_live(id) {
        return;
    }
    sim.journal.attribute(blame::for_landing(sim, id));
    sim.bodies.slow_rolling(&sim.entities[id]);
    let terrain = sim.space.terrains.at(touch.point);
    let (mut context, _) = context_of(&sim.entities, touch, touch.first, touch.normal);
    context.value = Some(-touch.closing_speed);
    context.name = terrain.is_some_and(|terrain| sim.space.terrains.is_water(terrain)).then(|| "water".into());
    world.raise(Event::GROUND_HIT, &context);
    world.raise_on_terrain(Event::HIT, terrain, Context { effector: Some(id), ..context });
    if world.entities[id].is(Marks::THROWN) && world.entities.is_live(id) {
        world.attempt(|world| motion::land(world, id));
    }
}

/// Begins the overlaps that have come and gone within this tick's motion. The next review ends them.
pub fn raise_crossed_sensors(world: &mut impl Dispatch) {
    for overlap in world.overlaps.crossed(&world.entities, &world.space, &world.bodies, world.clock.tick_length()) {
        if world.entities.is_live(overlap.intruder) && world.entities.is_live(overlap.sensor) {
            raise_overlap(world, overlap, true);
            let Sim { space, entities, .. } = &mut **world;
            space.note_displaced(entities, overlap.intruder);
        }
    }
}

/// Raises what follows from where entities now are, and from how they move.
pub fn review_displaced(world: &mut impl Dispatch) {
    for id in std::mem::take(&mut world.space.displaced) {
        let Some(entity) = world.entities.get_mut(id) else { continue };
        entity.marks.remove(Marks::DISPLACED);
        world.journal.follow(Reason::default());
        world.journal.follow_motion([id]);
        world.attempt(|world| motion::review_terrain(world, id));
        for (overlap, begins) in world.overlaps.changes(id, &world.entities, &world.space) {
            raise_overlap(world, overlap, begins);
        }
        motion::review_motion(world, id);
    }
}

fn raise_overlap(world: &mut impl Dispatch, overlap: Overlap, begins: bool) {
    let Overlap { sensor, volume, intruder } = overlap;
    let Sim { overlaps, entities, space, journal, .. } = &mut **world;
    if begins && !entities.is_live(sensor) {
        return;
    }
    overlaps.note(overlap, begins, entities);
    // An earlier handler may have deleted it since the overlap was found.
    if begins && !entities.is_live(intruder) {
        space.note_displaced(entities, intruder);
    }
    journal.follow(Reason::default());
    journal.follow_motion([intruder]);
    let mut context = Context::default().between(sensor, intruder);
    context.try_point_at(sensor, &entities[sensor], volume as usize);
    // Even a sensor that has been deleted gets the end, so that it can undo what it did at the beginning.
    world.attempt(|world| world.call(if begins { Event::OVERLAP_BEGIN } else { Event::OVERLAP_END }, &context));
    world.attempt(|world| objects::notice_overlap(world, sensor, intruder));
}
