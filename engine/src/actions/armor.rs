//! Armour giving way in the later games, and the events of that.

use brisance_rules::vocabulary::{ComponentChange, ComponentFlags, ComponentState, Event, Side};

use super::components;
use super::dispatch::{Dispatch, Reply};
use super::sim::Sim;
use crate::entity::{Context, EntityId};
use crate::model::ArmorLaw;
use crate::systems::armor::{test_against_blast, wear_by_round};
use crate::systems::rounds::{Flight, PlateHit};

/// The context's volume, if its entity is still there.
fn live_volume(sim: &Sim, context: &Context) -> Option<(EntityId, usize)> {
    sim.entities.volume_in(context).filter(|&(id, _)| sim.entities.is_live(id))
}

/// Tests the context's volume against the blast that has reached it on that side.
pub fn meet_blast(world: &mut impl Dispatch, side: Side, context: &Context) {
    let Some(((id, index), energy)) = live_volume(world, context).zip(context.value) else { return };
    let Sim { entities, content, .. } = &mut **world;
    let Some(force) = test_against_blast(&mut entities[id], index, energy, side, &content.0.laws) else { return };
    if world.laws().armor == ArmorLaw::Yields {
        world.raise_with_effect(Event::BLAST_WREAKED, Event::BLAST_WREAKED_EFFECT, context);
    }
    give_way(world, "blast", force, Reply::default(), context);
}

/// Wears the context's volume by a round, passing or not. If that breaks it, returns what the handlers have answered.
pub fn meet_round(
    world: &mut impl Dispatch,
    flight: &Flight,
    hit: &PlateHit,
    has_passed: bool,
    so_far: Reply,
    context: &Context,
) -> Option<Reply> {
    let (id, index) = live_volume(world, context)?;
    let penetration = hit.test.figures.penetration;
    let law = world.laws().armor;
    let value = match law {
        ArmorLaw::Yields if has_passed => flight.energy,
        ArmorLaw::Wears
            if wear_by_round(
                &mut world.entities[id],
                index,
                &flight.round,
                &hit.plate,
                penetration,
                hit.impact.position,
            ) =>
        {
            hit.absorbed()
        }
        _ => return None,
    };
    Some(give_way(world, "pierce", value, so_far, context))
}

/// Raises `break_armor`. Where armour wears, the component then breaks, unless a handler has stopped the round.
fn give_way(world: &mut impl Dispatch, by: &str, value: f32, so_far: Reply, context: &Context) -> Reply {
    let Some((id, index)) = world.entities.volume_in(context) else { return so_far };
    let wears = world.laws().armor == ArmorLaw::Wears;
    let entity = &mut world.entities[id];
    let component = entity.kind().volumes[index].component;
    if component.is_none() && std::mem::replace(&mut entity.volumes[index].has_broken, true) && wears {
        return so_far;
    }
    let is_intact =
        component.is_none_or(|component| entity.components[component].flags.state() == ComponentState::Work);
    let context = Context { name: Some(by.into()), value: Some(value), ..context.clone() };
    let reply = so_far | world.raise(if is_intact { Event::BREAK_ARMOR } else { Event::BREAK_ARMOR_AGAIN }, &context);
    match component {
        Some(index) if wears && is_intact && !reply.stops_round => break_component(world, id, index, &context),
        _ => reply,
    }
}

/// Breaks the context's component, if it is one that any pierce breaks.
pub fn break_if_fragile(world: &mut impl Dispatch, context: &Context) -> Reply {
    match world.entities.component_in(context) {
        Some((id, index)) if world.entities[id].components[index].flags.contains(ComponentFlags::BREAK_BY_PIERCE) => {
            break_component(world, id, index, context)
        }
        _ => Reply::default(),
    }
}

fn break_component(world: &mut impl Dispatch, id: EntityId, index: usize, context: &Context) -> Reply {
    if !world.entities.is_live(id) {
        return Reply::default();
    }
    world
        .attempt(|world| components::change(world, id, index, ComponentChange::Become(ComponentState::Broken), context))
}
