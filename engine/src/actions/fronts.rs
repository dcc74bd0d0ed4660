//! Raising the events of each volume that a blast's front reaches.

use brisance_rules::vocabulary::Event;

use super::armor;
use super::dispatch::Dispatch;
use super::sim::Sim;
use crate::actions::logic::damage;
use crate::entity::{Context, EntityId};
use crate::journal::Record;
use crate::model::ArmorLaw;
use crate::systems::fronts::BlastField;
use crate::systems::health::HARM_PER_KILOGRAM;

/// The targets of so few arrivals aren't worth fetching ahead.
const FEW_ARRIVALS: usize = 16;

/// Resolves the new blasts, and delivers the arrivals that are due.
pub fn advance_all(world: &mut impl Dispatch) {
    let Sim { fronts, entities, space, content, settings, journal, clock, .. } = &mut **world;
    let field = BlastField { entities, space, laws: &content.0.laws, settings };
    fronts.resolve(field, journal);
    for batch in fronts.due(field, *clock).chunks(64) {
        if batch.len() > FEW_ARRIVALS {
            world.fronts.prefetch(batch, &world.entities, &world.space);
        }
        for &(front, index) in batch {
            arrive(world, front, index);
            world.fronts.fronts[front].delivered = index + 1;
        }
    }
    world.fronts.drop_finished();
}

/// Returns `None` as soon as the volume no longer takes blasts, which any handler may see to.
fn arrive(world: &mut impl Dispatch, number: usize, index: usize) -> Option<()> {
    let Sim { fronts, entities, space, journal, .. } = &mut **world;
    let front = &mut fronts.fronts[number];
    front.follow_heir(index, entities);
    let (id, volume) = front.target(index, entities, space)?;
    journal.follow(front.reason);
    journal.attribute(front.burst.cause());
    journal
        .write_and_follow(entities, Record::BlastArrived { entity: id, volume, energy: front.arrivals[index].energy });
    if let Some(strongest) = front.tell_entity(index, entities, space) {
        let (context, _) = front.context(strongest, entities, space)?;
        let attacker = front.burst.attacker;
        hit_entity(world, attacker, &context);
    }
    hit_volume(world, number, index)?;
    if world.laws().armor != ArmorLaw::Absorbs {
        let (context, side) = world.fronts.fronts[number].context(index, &world.entities, &world.space)?;
        armor::meet_blast(world, side, &context);
    }
    Some(())
}

/// Raises `blast_hit`, which comes once for each entity.
fn hit_entity(world: &mut impl Dispatch, attacker: Option<EntityId>, context: &Context) {
    let energy = context.value.unwrap_or_default();
    let entity = &mut world.entities[context.target];
    entity.strongest_blast = entity.strongest_blast.max(energy);
    entity.attacker = attacker.or(entity.attacker);
    world.raise_with_effect(Event::BLAST_HIT, Event::BLAST_HIT_EFFECT, context);
    damage::hit_object(world, context.target, HARM_PER_KILOGRAM * energy, attacker);
}

/// Raises `blast`, which in the later games comes once for each component.
fn hit_volume(world: &mut impl Dispatch, number: usize, index: usize) -> Option<()> {
    let Sim { fronts, entities, space, content, .. } = &mut **world;
    let laws = &content.0.laws;
    let front = &mut fronts.fronts[number];
    let (id, volume) = front.target(index, entities, space)?;
    let is_heard = laws.armor != ArmorLaw::Absorbs || entities[id].linkage.chain(Event::BLAST).is_some();
    if is_heard && !front.notes[index].is_component_told {
        let strongest = match entities[id].kind().volumes[volume].component {
            Some(component) if laws.blasts_components => front.tell_component(index, component, entities, space),
            _ => index,
        };
        let (context, _) = front.context(strongest, entities, space)?;
        world.raise_with_effect(Event::BLAST, Event::BLAST_EFFECT, &context);
    }
    Some(())
}
