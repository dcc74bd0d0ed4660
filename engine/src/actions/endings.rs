//! Entities dying, and leaving the world.

use brisance_rules::Symbol;
use brisance_rules::vocabulary::Event;

use super::dispatch::Dispatch;
use super::postures;
use super::sim::Sim;
use super::{blame, crew, items, riding, states, volumes};
use crate::entity::{Context, EntityId, FACTS, Health, KEYS, Marks};
use crate::error::Outcome;
use crate::journal::{Change, Record};
use crate::systems::animation::Animator;
use crate::systems::buildings::{PartState, building_of, has_lost_supports, parts_of};
use crate::systems::crew::{is_called, occupants_where};

pub fn die(world: &mut impl Dispatch, id: EntityId) -> Outcome {
    let entity = &world.entities[id];
    if entity.is(Marks::DEAD) || world.entities.is_so(entity, FACTS.impregnable) {
        return Ok(());
    }
    stop_healing(world, id);
    blame::note_harm(world, id);
    world.entities[id].marks.insert(Marks::DEAD);
    world.write(Record::Died(id));
    // The dead strike no more blows.
    while let Some(exit) = world.animations.0.get_mut(id).and_then(Animator::interrupt_one) {
        items::break_off(world, id, &exit)?;
    }
    postures::fall(world, id);
    crew::review_operatable(world, id)?;
    let carrier = world.entities[id].link.as_ref().map(|link| link.carrier);
    carrier.map_or(Ok(()), |carrier| crew::review_operatable(world, carrier))
}

fn stop_healing(sim: &mut Sim, id: EntityId) {
    let since = sim.clock.seconds();
    let entity = &mut sim.entities[id];
    entity.health = entity.health_at(since).map(|value| Health { value, since });
}

/// Kills the occupants of that role or group, or with none all that are people.
pub fn kill_crew(world: &mut impl Dispatch, id: EntityId, role: Option<Symbol>) -> Outcome {
    for rider in occupants_where(&world.entities, id, |seat| is_called(seat, role)) {
        world.entities[rider].attacker = world.entities[id].attacker;
        die(world, rider)?;
        let entity = &mut world.entities[rider];
        if entity.is(Marks::DEAD) {
            entity.health = entity.health.map(|health| Health { value: health.value.min(0.0), ..health });
        }
    }
    Ok(())
}

/// Deletes an entity, with its parts and the crew that is hidden inside it. Those who ride on it drop off.
pub fn delete(world: &mut impl Dispatch, id: EntityId) -> Outcome {
    if world.entities[id].is(Marks::DELETED | Marks::HIDDEN) {
        return Ok(());
    }
    stop_healing(world, id);
    blame::note_harm(world, id);
    let mut attachments = parts_of(&world.entities, id);
    attachments.extend(riding::dismount_all(world, id));
    world.bodies_mut().remove_body(id);
    world.timers.forget(id);
    world.entities.mark_deleted(id);
    volumes::refresh_all(world, id);
    let user_data = world.entities[id].user_data;
    world.write(Change::Deleted { entity: id, user_data });
    let mut outcome = attachments.into_iter().try_for_each(|attachment| delete(world, attachment));
    for rider in world.entities[id].riders.clone() {
        outcome = outcome.and(if world.entities[rider].is_inside() {
            delete(world, rider)
        } else {
            crew::unlink(world, rider)
        });
    }
    outcome.and(crew::unlink(world, id)).and(lose_building_part(world, id))
}

/// A part of a building has been broken or deleted. Whatever is then left without any of its supports is told to come down.
pub fn lose_building_part(world: &mut impl Dispatch, part: EntityId) -> Outcome {
    if PartState::of(&world.entities[part]).is_none() {
        return Ok(());
    }
    if world.entities.is_live(part) {
        states::store(world, part, KEYS.structure, Some(PartState::Broken.value()));
    }
    let Some(building) = building_of(&world.entities, part) else { return Ok(()) };
    for other in parts_of(&world.entities, building) {
        let entities = &world.entities;
        let is_standing = entities.is_live(other) && PartState::of(&entities[other]) == Some(PartState::Standing);
        if is_standing && entities.is_live(building) && has_lost_supports(entities, other, building) {
            blame::note_harm(world, other);
            states::store(world, other, KEYS.structure, Some(PartState::Unsupported.value()));
            world.call(Event::CRUSH_STRUCTURE, &Context::of(other))?;
        }
    }
    Ok(())
}

/// Frees the slots of the entities that were reported as deleted in the last step.
pub fn free_departed(sim: &mut Sim) {
    sim.entities.free_departed().into_iter().for_each(|id| sim.forget(id));
}

/// Takes away a hidden entity, unless it still has timers.
pub fn dismiss_hidden(sim: &mut Sim, id: EntityId) {
    if !sim.timers.has_any(id) {
        sim.entities.remove_hidden(id);
        sim.forget(id);
    }
}
