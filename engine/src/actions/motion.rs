//! The actions that push, throw and fell entities, and the step of all bodies.

use brisance_rules::Symbol;
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Event, FactValue, Impulse, Spread, Throw, VolumeFlags};

use super::dispatch::Dispatch;
use super::postures;
use super::sim::{Job, Sim};
use super::{blame, crew, endings, states, timers, volumes};
use crate::entity::{Context, Entity, EntityId, FACTS, KEYS, Marks, Switch};
use crate::error::Outcome;
use crate::journal::{Property, Record};
use crate::model::{Rotation, Vec3, facing, heading, isometry};
use crate::physics::{BodyState, Mobility};
use crate::systems::bodies::{Bodies, BodySettings, draw_impulse, notice_motion};
use crate::systems::crew::occupants_where;
use crate::systems::timers::TimerKey;

/// A thrown soldier who has met no ground this long after he was due, in seconds, has landed on something else.
const LANDING_GRACE: f32 = 1.0;
/// How long flying debris that is over the budget takes to fade, in seconds.
const FADE_TIME: f32 = 0.25;

/// Steps the bodies, and stops the debris that is over the budget.
pub fn move_bodies(sim: &mut Sim) {
    // What a blast has just thrown needn't cost a step first. Whether the rest is borne only the step can show.
    stop_surplus_debris(sim, Bodies::is_flying);
    let parallel = sim.settings.parallel;
    sim.bodies_mut().step(parallel);
    stop_surplus_debris(sim, |_| true);
}

fn stop_surplus_debris(sim: &mut Sim, is_due: impl Fn(&Entity) -> bool) {
    let surplus = sim.bodies.surplus_debris(&sim.entities, sim.clock);
    for batch in surplus.chunks(64) {
        sim.bodies.prefetch(batch.iter().copied(), &sim.entities);
        sim.space.scene.prefetch(batch.iter().filter_map(|&id| sim.entities[id].volumes.first()?.solid));
        for &id in batch {
            if is_due(&sim.entities[id]) {
                stop_debris(sim, id);
            }
        }
    }
}

fn stop_debris(sim: &mut Sim, id: EntityId) {
    let is_under_way = sim.bodies.is_under_way(&sim.entities[id]);
    sim.bodies_mut().put_to_rest(id);
    if is_under_way {
        // It hangs in the air as it fades, where it mustn't be in the way, or be thrown again.
        volumes::switch_all_off(sim, id, VolumeFlags::CONTACT | VolumeFlags::BLAST);
        states::fade(sim, id, FADE_TIME);
    }
}

pub fn impulse(world: &mut impl Dispatch, impulse: &Impulse, context: &Context) -> Outcome {
    let id = context.target;
    let (gain, point) = draw_impulse(impulse, &mut world.entities[id], context);
    let was_still = !world.bodies.is_awake(&world.entities[id]);
    if world.bodies_mut().push(id, gain, Some(point)) && was_still {
        for rider in world.entities[id].riders.clone() {
            world.call(Event::LINKER_SIMULATION, &Context::default().between(rider, id))?;
        }
    }
    Ok(())
}

/// Lets an entity move, or freezes it where it is.
pub fn allow(sim: &mut Sim, id: EntityId, may_move: bool) {
    sim.bodies_mut().set_mobility(id, if may_move { Mobility::Free } else { Mobility::Frozen });
}

pub fn set_gravity(sim: &mut Sim, id: EntityId, gravity: f32) {
    let scale = if sim.laws().gravity_is_a_multiple { gravity } else { gravity / sim.settings.gravity };
    let scale = if scale.is_finite() { scale.clamp(-1e3, 1e3) } else { 0.0 };
    tune(sim, id, "gravity", scale, |settings| settings.gravity_scale = Some(scale));
}

/// Changes one of a body's settings to `value`. `name` stands for it in the hash.
pub fn tune(sim: &mut Sim, id: EntityId, name: &'static str, value: f32, change: impl FnOnce(&mut BodySettings)) {
    sim.write(Record::Set(id, Property::Number(name, value.into())));
    sim.bodies_mut().tune(id, change);
}

pub fn drive(sim: &mut Sim, id: EntityId, velocity: [f32; 2], site: Site) {
    let entity = &sim.entities[id];
    if entity.mass.is_none() {
        let name = entity.name.clone();
        sim.warn("no-mass", entity.kind().name, Some(site.place()), || {
            format!("`{name}` has no mass, so it can't drive")
        });
    }
    sim.bodies_mut().drive(id, velocity);
}

pub fn fell_pillar(world: &mut impl Dispatch, context: &Context) -> Outcome {
    if world.bodies_mut().topple(context.target, context.impact) { world.call(Event::FALLEN, context) } else { Ok(()) }
}

pub fn throw_crew_off(world: &mut impl Dispatch, throw: &Throw, context: &Context) -> Outcome {
    let crew = occupants_where(&world.entities, context.target, |seat| seat.group.is_some());
    crew.into_iter().try_for_each(|rider| throw_off(world, throw, &context.between(rider, context.target)))
}

pub fn throw_off(world: &mut impl Dispatch, throw: &Throw, context: &Context) -> Outcome {
    let id = context.target;
    let entity = &mut world.entities[id];
    if entity.is(Marks::THROWN | Marks::DELETED) || entity.link.is_some() && !throw.from_seat {
        return Ok(());
    }
    let [up, along, forward, turn] =
        [throw.up, throw.along_impact, throw.forward, throw.turn].map(|spread| entity.dice.draw(spread));
    let impact = context.impact.map_or(Vec3::zeros(), |impact| impact.direction);
    let gain = Vec3::z() * up + impact * along + heading(&entity.state.pose) * Vec3::x() * forward;
    let is_to_death = throw.death_chance > 0.0 && entity.dice.unit() < throw.death_chance;
    entity.marks.insert(Marks::THROWN);
    states::set_mark(world, id, "thrown_to_death", Marks::THROWN_TO_DEATH, is_to_death);
    blame::note_harm(world, id);
    crew::unlink(world, id)?;
    let mut seconds = 2.0 * gain.z.max(0.0) / world.settings.gravity.max(0.1);
    if world.bodies_mut().push(id, gain, None) {
        let mut state = world.entities[id].state;
        let before = if throw.faces_flight { facing(Vec3::new(gain.x, gain.y, 0.0)) } else { state.pose.rotation };
        state.pose.rotation = Rotation::from_euler_angles(0.0, 0.0, turn.to_radians()) * before;
        world.bodies_mut().set_state(id, state);
        seconds += LANDING_GRACE;
    }
    timers::start(world, id, seconds, TimerKey::Land, None, Job::Land);
    Ok(())
}

/// Ends a throw.
pub fn land(world: &mut impl Dispatch, id: EntityId) -> Outcome {
    let is_to_death = world.entities[id].is(Marks::THROWN_TO_DEATH);
    end_throw(world, id);
    if !is_to_death {
        return world.call(Event::THROW_OFF_END, &Context::of(id));
    }
    world.call(Event::THROW_OFF_END_DIE, &Context::of(id))?;
    endings::die(world, id)
}

fn end_throw(sim: &mut Sim, id: EntityId) {
    timers::cancel(sim, id, TimerKey::Land);
    sim.entities[id].marks.remove(Marks::THROWN | Marks::THROWN_TO_DEATH);
}

pub fn put_on_ground(world: &mut impl Dispatch, id: EntityId) -> Outcome {
    crew::unlink(world, id)?;
    end_throw(world, id);
    let entity = &world.entities[id];
    let mut pose = isometry(entity.position(), heading(&entity.state.pose));
    pose.translation.z = world.space.surface.height(entity.position().into()).unwrap_or(pose.translation.z);
    world.bodies_mut().set_state(id, BodyState::at(pose));
    Ok(())
}

pub fn knock_down(sim: &mut Sim, id: EntityId, time: Spread) {
    let seconds = sim.entities[id].dice.draw(time);
    sim.entities[id].marks.insert(Marks::KNOCKED_DOWN);
    states::switch(sim, id, Switch::KnockedDown, true);
    postures::review_stance(sim, id);
    timers::start(sim, id, seconds, TimerKey::GetUp, None, Job::GetUp);
}

pub fn get_up(sim: &mut Sim, id: EntityId) {
    sim.entities[id].marks.remove(Marks::KNOCKED_DOWN);
    states::store(sim, id, Switch::KnockedDown.key(), None);
    postures::review_stance(sim, id);
}

pub fn set_gait(sim: &mut Sim, id: EntityId, gait: Symbol) {
    for (fact, its_gait) in [(FACTS.lying, "crawl"), (FACTS.squatting, "squat"), (FACTS.swimming, "swim")] {
        volumes::state_fact(sim, Some(id), fact, FactValue::Number((gait.folded() == its_gait).into()));
    }
    states::store(sim, id, KEYS.movement_type, Some(gait.into()));
}

/// Raises the events of an entity having come onto another terrain, if it has.
pub fn review_terrain(world: &mut impl Dispatch, id: EntityId) -> Outcome {
    let now = world.space.terrains.at(world.entities[id].position());
    let before = std::mem::replace(&mut world.entities[id].terrain, now);
    if before == now || world.entities[id].is(Marks::DELETED) {
        return Ok(());
    }
    world.space.terrains.crossing(before, now).into_iter().try_for_each(|event| world.call(event, &Context::of(id)))
}

/// Raises the events of a pillar that leans, and of a vehicle that starts, stops or overturns.
pub fn review_motion(world: &mut impl Dispatch, id: EntityId) {
    let notice = notice_motion(&mut world.entities[id]);
    if notice.has_fallen {
        world.raise(Event::FALLEN, &Context::of(id));
    }
    if let Some((is_moving, direction)) = notice.is_moving {
        let context = Context { value: Some(direction), ..Context::of(id) };
        let events = if is_moving {
            [Event::MOVE_ON, Event::QUOTED_MOVE_ON, Event::STOP_OFF]
        } else {
            [Event::MOVE_OFF, Event::QUOTED_MOVE_OFF, Event::STOP_ON]
        };
        let count = if world.laws().raises_quoted_moves { events.len() } else { 1 };
        events[..count].iter().for_each(|&event| _ = world.raise(event, &context));
    }
    if notice.has_overturned {
        world.raise(Event::UPSIDE_DOWN, &Context::of(id));
    }
}
