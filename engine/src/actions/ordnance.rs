//! Things going off: a rule's charge, a round's burst, an item, a whole inventory.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Charge, CookOff, Event};

use super::dispatch::Dispatch;
use super::sim::Sim;
use super::{blame, states};
use crate::blast::Blast;
use crate::dice::Dice;
use crate::entity::{BlastChain, Context, Entity, EntityId, Impact, KEYS, Marks};
use crate::error::Outcome;
use crate::journal::{Change, Record};
use crate::model::{Effect, Isometry, Rotation, Round, Vec3, isometry};
use crate::systems::fire::HeatSphere;
use crate::systems::fronts::Burst;
use crate::systems::rounds::Flight;

/// A cook-off takes between these shares of the explosives.
const COOK_OFF_SHARES: [f32; 2] = [0.4, 0.9];
/// With less, in kg of TNT, there is no cook-off.
const LEAST_COOK_OFF: f32 = 0.1;
/// What bursts within this height above the ground, in metres, raises the terrain's `detonate`.
const NEAR_GROUND: f32 = 1.0;

/// A round or an item going off.
pub struct Detonation<'a> {
    pub round: &'a Arc<Round>,
    pub at: Impact,
    /// The entity that it is, or is in. Its volumes don't shield.
    pub source: Option<EntityId>,
    pub attacker: Option<EntityId>,
    pub chain: Option<Arc<BlastChain>>,
    /// The entities that the round has hit on its way. Its jet is no new hit on them.
    pub met: &'a [EntityId],
}

pub fn set_off(sim: &mut Sim, burst: Burst) {
    sim.fronts.set_off(burst, &sim.entities, &mut sim.journal, sim.clock);
}

pub fn launch(sim: &mut Sim, flight: Flight) {
    let reason = sim.journal.write(
        &sim.entities,
        Record::RoundFired { round: flight.round.name, from: flight.position, velocity: flight.velocity },
    );
    sim.rounds.flights.push(Flight { reason, ..flight });
}

/// Lights a sphere of heat that goes out after so many seconds.
pub fn light(sim: &mut Sim, sphere: HeatSphere, seconds: f32) {
    let reason =
        sim.journal.write(&sim.entities, Change::Fire { centre: sphere.centre.into(), radius: sphere.radius, seconds });
    sim.fires.spheres.push(HeatSphere { until: sim.clock.seconds() + f64::from(seconds), reason, ..sphere });
}

/// The frame that a `blastwave`'s offset counts in: that of a bone or of the target, perhaps moved to the event.
pub fn blast_frame(entity: &Entity, bone: Option<Symbol>, event: Option<Vec3>) -> Isometry {
    let frame = bone.and_then(|bone| entity.bone_pose(bone)).unwrap_or(entity.state.pose);
    isometry(event.unwrap_or(frame.translation.vector), frame.rotation)
}

/// Sets off a charge of the target's own.
pub fn blast_from(sim: &mut Sim, centre: Vec3, charge: Charge, site: Site, context: &Context) -> Outcome {
    let chain = Some(sim.fronts.extend_chain(&sim.entities, site, context)?);
    let blast = Blast::new(centre.into(), charge, Some(context.target.to_bits()), &sim.space.surface);
    sim.entities[context.target].marks.insert(Marks::EXPLODED);
    blame::note_harm(sim, context.target);
    set_off(sim, Burst { blast, stuff: None, attacker: sim.entities[context.target].attacker, chain });
    Ok(())
}

/// Gives a round or an item its effects.
pub fn burst(sim: &mut Sim, detonation: Detonation, dice: &mut Dice) {
    let Detonation { round, at, source, attacker, chain, met } = detonation;
    for effect in &round.effects {
        match *effect {
            Effect::Blast(charge) => {
                let blast = Blast::new(at.position.into(), charge, source.map(EntityId::to_bits), &sim.space.surface);
                set_off(sim, Burst { blast, stuff: Some(round.clone()), attacker, chain: chain.clone() });
            }
            Effect::Fire { radius, heating, time } => {
                light(sim, HeatSphere::new(at.position, radius, heating, attacker), time)
            }
            Effect::Jet { penetration, reach } => {
                let jet = Flight::jet(round, penetration, at, source.or(attacker), dice.split());
                launch(sim, Flight { reach, chain: chain.clone(), met: met.into(), ..jet });
            }
        }
    }
}

/// Bursts a round where no plate has stopped it.
pub fn detonate_at(
    world: &mut impl Dispatch,
    round: &Arc<Round>,
    position: Vec3,
    source: Option<EntityId>,
    chain: Option<Arc<BlastChain>>,
    dice: Dice,
) {
    let attacker = source.and_then(|source| world.entities[source].attacker);
    burst_in_place(world, Detonation { round, at: from_above(position), source, attacker, chain, met: &[] }, dice);
}

/// The same for a round that no entity has held, but that one may be blamed for.
pub fn detonate_for(
    world: &mut impl Dispatch,
    round: &Arc<Round>,
    position: Vec3,
    attacker: Option<EntityId>,
    dice: Dice,
) {
    burst_in_place(
        world,
        Detonation { round, at: from_above(position), source: None, attacker, chain: None, met: &[] },
        dice,
    );
}

fn from_above(position: Vec3) -> Impact {
    Impact { position, direction: -Vec3::z(), normal: Vec3::z() }
}

fn burst_in_place(world: &mut impl Dispatch, detonation: Detonation, mut dice: Dice) {
    let (round, at) = (detonation.round, detonation.at);
    burst(world, detonation, &mut dice);
    if world.space.altitude(at.position) <= NEAR_GROUND {
        end_on_ground(world, round, at);
    }
}

/// Raises the `detonate` of the terrain on which a round has ended.
pub fn end_on_ground(world: &mut impl Dispatch, round: &Arc<Round>, impact: Impact) {
    let stage = world.entities.stage;
    world.entities[stage].state.pose = isometry(impact.position, Rotation::identity());
    let context = Context { impact: Some(impact), stuff: Some(round.clone()), ..Context::of(stage) };
    let terrain = world.space.terrains.at(impact.position);
    world.raise_on_terrain(Event::DETONATE, terrain, context);
}

/// Sets off the item that the target is, or else the first that it carries and that has effects.
pub fn detonate_item(world: &mut impl Dispatch, site: Site, context: &Context) -> Outcome {
    let sim = &mut **world;
    let entity = &mut sim.entities[context.target];
    let carried = || entity.cargo().iter().map(|cargo| &cargo.item).find(|item| !item.effects.is_empty());
    let Some(item) = entity.kind().item.as_ref().or_else(carried).cloned() else { return Ok(()) };
    if entity.is(Marks::DETONATED) {
        return Ok(());
    }
    entity.marks.insert(Marks::DETONATED);
    entity.marks.set(Marks::EXPLODED, entity.is(Marks::EXPLODED) || item.explosives() > 0.0);
    let position = entity.middle();
    let dice = entity.dice.split();
    let chain = sim.fronts.extend_chain(&sim.entities, site, context)?;
    blame::note_harm(sim, context.target);
    detonate_at(world, &item, position, Some(context.target), Some(chain), dice);
    Ok(())
}

pub fn empty_inventory(sim: &mut Sim, id: EntityId, state: &str) {
    sim.entities[id].marks.insert(Marks::EMPTIED);
    states::store(sim, id, KEYS.inventory, Some(state.into()));
}

/// Sets off some of the target's explosives. Returns the row for their energy, and that energy, if there were enough.
pub fn cook_off<'r>(
    sim: &mut Sim,
    rows: &'r [CookOff],
    site: Site,
    context: &Context,
) -> Outcome<Option<(&'r CookOff, f32)>> {
    let entity = &mut sim.entities[context.target];
    let [least, most] = COOK_OFF_SHARES;
    let energy = entity.explosives() * (least + (most - least) * entity.dice.unit());
    let centre = entity.middle();
    let Some(row) = rows.iter().find(|row| row.amount >= energy).or(rows.last()) else { return Ok(None) };
    if energy <= LEAST_COOK_OFF {
        return Ok(None);
    }
    empty_inventory(sim, context.target, "exploded");
    blast_from(sim, centre, Charge { energy, r0: 0.0, r1: row.radius.max(0.0) }, site, context)?;
    Ok(Some((row, energy)))
}
