//! Getting into seats, and out of them.

use brisance_rules::Symbol;
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::Event;

use super::dispatch::Dispatch;
use super::postures;
use super::sim::Sim;
use super::{riding, states, volumes};
use crate::entity::{Context, Entities, EntityId, Link, Marks};
use crate::error::Outcome;
use crate::journal::Change;
use crate::model::{Isometry, Vec3, heading, isometry};
use crate::physics::BodyState;
use crate::systems::crew::{can_carry, exit_pose, has_role, is_operatable, occupants_where, seat_link};

/// Ties an entity to a carrier. No rule runs.
pub fn link(sim: &mut Sim, rider: EntityId, link: Link) {
    let Link { carrier, offset, .. } = link;
    riding::dismount(sim, rider);
    sim.bodies_mut().remove_body(rider);
    sim.entities[rider].link = Some(Box::new(link));
    sim.entities[carrier].riders.push(rider);
    let state = sim.entities[carrier].state;
    sim.bodies_mut().move_entity(rider, BodyState { pose: state.pose * offset, ..state });
    volumes::refresh_all(sim, rider);
    let seat = sim.entities.seat_of(&sim.entities[rider]).map(|seat| seat.name.as_str());
    sim.write(Change::Seated { entity: rider, carrier: Some(carrier), seat });
}

/// The contexts in which an occupant and his carrier hear of each other.
fn seat_contexts(entities: &Entities, rider: EntityId) -> Option<[Context; 2]> {
    let carrier = entities[rider].link.as_ref()?.carrier;
    let seat = entities.seat_of(&entities[rider])?;
    let context = Context { bone: Some(seat.bone.unwrap_or(seat.name)), name: Some(seat.name), ..Context::default() };
    Some([context.between(rider, carrier), context.between(carrier, rider)])
}

fn call_on_the_live(world: &mut impl Dispatch, events: &[(Event, &Context)]) -> Outcome {
    for &(event, context) in events {
        if world.entities.is_live(context.target) {
            world.call(event, context)?;
        }
    }
    Ok(())
}

/// Raises the events of an occupant having got in.
pub fn welcome(world: &mut impl Dispatch, rider: EntityId) -> Outcome {
    let Some([own, carriers]) = seat_contexts(&world.entities, rider) else { return Ok(()) };
    call_on_the_live(
        world,
        &[(Event::BOARD_IN, &own), (Event::SEAT, &own), (Event::COLLECT_IN, &carriers), (Event::CREW_IN, &carriers)],
    )?;
    review_operatable(world, carriers.target)
}

/// Seats an entity in a free seat of that role or group. Returns whether there was one.
pub fn board(world: &mut impl Dispatch, rider: EntityId, carrier: EntityId, role: Option<Symbol>) -> Outcome<bool> {
    let Some(seat) = world.crews.free_seat(&world.entities, carrier, role) else { return Ok(false) };
    if !can_carry(&world.entities, carrier, rider) || world.entities[rider].is(Marks::DEAD) {
        return Ok(false);
    }
    unlink(world, rider)?;
    // The handlers of his getting out may have changed anything.
    let entities = &world.entities;
    let is_taken = entities[carrier]
        .riders
        .iter()
        .any(|&other| entities[other].link.as_ref().is_some_and(|link| link.seat == Some(seat)));
    if is_taken || entities[rider].link.is_some() || !can_carry(entities, carrier, rider) {
        return Ok(false);
    }
    let tie = seat_link(entities, carrier, seat);
    link(world, rider, tie);
    welcome(world, rider).map(|()| true)
}

/// Lets an entity go where it is.
pub fn unlink(world: &mut impl Dispatch, rider: EntityId) -> Outcome {
    release(world, rider, None)
}

/// A crewman steps out beside his vehicle. Anything else stays where it is.
pub fn get_out(world: &mut impl Dispatch, rider: EntityId) -> Outcome {
    let pose = exit_pose(&world.entities, &world.space.surface, &world.entities[rider]);
    release(world, rider, pose)
}

fn release(world: &mut impl Dispatch, rider: EntityId, pose: Option<Isometry>) -> Outcome {
    let contexts = seat_contexts(&world.entities, rider);
    let entity = &mut world.entities[rider];
    let Some(link) = entity.link.take() else { return Ok(()) };
    let mut state = BodyState { pose: pose.unwrap_or(entity.state.pose), spin: Vec3::zeros(), ..entity.state };
    if entity.kind().motion.stays_upright {
        state.pose.rotation = heading(&state.pose);
    }
    world.entities[link.carrier].riders.retain(|&known| known != rider);
    if world.entities.is_live(rider) {
        let mut bodies = world.bodies_mut();
        bodies.move_entity(rider, state);
        bodies.add_body(rider, true);
        bodies.refresh_volumes(rider);
        bodies.join_family(rider, link.carrier);
        world.write(Change::Seated { entity: rider, carrier: None, seat: None });
        if world.entities[rider].is(Marks::DEAD) {
            postures::fall(world, rider);
        }
    }
    if let Some([own, carriers]) = &contexts {
        call_on_the_live(
            world,
            &[(Event::COLLECT_OUT, carriers), (Event::CREW_OUT, carriers), (Event::BOARD_OUT, own)],
        )?;
    }
    review_operatable(world, link.carrier)
}

/// Raises `operatable on` or `off` if the answer has changed.
pub fn review_operatable(world: &mut impl Dispatch, id: EntityId) -> Outcome {
    let is_on = is_operatable(&world.entities, id);
    let entity = &mut world.entities[id];
    if entity.is(Marks::OPERATABLE) == is_on || entity.is(Marks::DELETED | Marks::HIDDEN) {
        return Ok(());
    }
    entity.marks.toggle(Marks::OPERATABLE);
    world.call(if is_on { Event::OPERATABLE_ON } else { Event::OPERATABLE_OFF }, &Context::of(id))
}

/// Runs the nested actions on the occupant of that seat, or on those of that role, or with none on every rider.
pub fn with_occupants(world: &mut impl Dispatch, role: Option<Symbol>, site: Site, context: &Context) -> Outcome {
    let id = context.target;
    let riders = match role.map(|role| (role, occupants_where(&world.entities, id, |seat| seat.name == role))) {
        Some((role, exact)) if exact.is_empty() => {
            occupants_where(&world.entities, id, |seat| has_role(seat.name, role))
        }
        Some((_, exact)) => exact,
        None => world.entities[id].riders.clone(),
    };
    riders.into_iter().try_for_each(|rider| world.run_body(site, &context.between(rider, id)))
}

/// Has the living get out: those inside and the crew, and with `riders_too` those who ride on the hull.
pub fn emit(world: &mut impl Dispatch, id: EntityId, riders_too: bool) -> Outcome {
    let mut leaving = occupants_where(&world.entities, id, |seat| {
        seat.group.is_some() && (riders_too || seat.bone.is_none() || seat.is_for_crew())
    });
    leaving.retain(|&rider| !world.entities[rider].is(Marks::DEAD));
    leaving.into_iter().try_for_each(|rider| get_out(world, rider))
}

/// Opens or bars the seat of that name, or the seats of that group.
pub fn allow_boarding(sim: &mut Sim, id: EntityId, by_group: bool, name: Symbol, is_open: bool) {
    let blueprint = sim.entities[id].blueprint.clone();
    for seat in
        blueprint.kind.seats.iter().filter(|seat| if by_group { seat.group == Some(name) } else { seat.name == name })
    {
        sim.crews.barred.entry(id).set(seat.name, !is_open);
        states::store(sim, id, Symbol::new(&format!("crew_enable {}", seat.name)), Some(is_open.into()));
    }
}

pub fn unlink_trailer(world: &mut impl Dispatch, id: EntityId) -> Outcome {
    let trailers = occupants_where(&world.entities, id, |seat| has_role(seat.name, "trailer".into()));
    trailers.into_iter().try_for_each(|trailer| unlink(world, trailer))
}

pub fn link_to_nearest_human(sim: &mut Sim, id: EntityId, teleports: bool) {
    let entity = &sim.entities[id];
    let humans =
        sim.entities.iter().filter(|(other, human)| human.blueprint.is_human && can_carry(&sim.entities, *other, id));
    let nearest =
        humans.min_by_key(|(_, human)| ((human.position() - entity.position()).norm().to_bits(), human.serial));
    if let Some((carrier, human)) = nearest
        && entity.link.is_none()
    {
        let pose = if teleports { isometry(human.centre(), entity.state.pose.rotation) } else { entity.state.pose };
        link(sim, id, Link { carrier, seat: None, offset: human.state.pose.inv_mul(&pose), is_exposed: true });
    }
}

/// Makes an entity ride on a parent, out of whatever seat it had. With no parent, it gets off.
pub fn set_parent(world: &mut impl Dispatch, id: EntityId, parent: Option<EntityId>) -> Outcome {
    riding::dismount(world, id);
    let Some(parent) = parent else { return Ok(()) };
    world.level.mounts.check_mount(&world.entities, id, parent)?;
    unlink(world, id)?;
    let mounts = &world.level.mounts;
    if world.entities.is_live(id) && mounts.can_mount(&world.entities, id, parent) && mounts.get(id).is_none() {
        riding::attach(world, id, parent);
    }
    Ok(())
}
