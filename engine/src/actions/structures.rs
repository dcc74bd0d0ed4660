//! Structures under force, and letting fall what no longer holds.

use brisance_rules::vocabulary::{Event, VolumeFlags};

use super::dispatch::Dispatch;
use super::sim::Sim;
use super::{blame, creation, pieces, volumes};
use crate::entity::{Context, EntityId};
use crate::error::Outcome;
use crate::journal::{Reason, Record};
use crate::structure::Failure;
use crate::systems::pieces::PieceSort;

/// So many sections of one structure give way in a tick. A long collapse goes on in the next.
const FAILURES_PER_TICK: usize = 8;
/// How fast a crushed block is squeezed out, in m/s.
const SQUEEZE_SPEED: f32 = 1.5;
/// While bodies are awake, what they press on is weighed so often in a second.
const WEIGHINGS_PER_SECOND: f64 = 10.0;
/// No `load` is raised for fewer kilograms.
const LEAST_LOAD: f32 = 1.0;

type Fallen = Vec<(EntityId, PieceSort)>;

/// Has the strikes of this tick break what they can. What that sets loose falls when the structures settle.
pub fn take_strikes(world: &mut impl Dispatch) {
    for index in 0..world.bodies.strikes.len() {
        for _ in 0..FAILURES_PER_TICK {
            let strike = &world.bodies.strikes[index];
            let Some((failure, work)) = world.structures.failure_by(strike, &world.entities, world.settings.gravity)
            else {
                break;
            };
            let (id, striker) = (strike.obstacle, strike.striker);
            let cause = blame::for_collision(world, id, striker, -strike.normal);
            world.journal.follow_motion([striker]);
            world.journal.attribute(cause);
            if !gives_way(world, id, Some(striker), &failure) {
                break;
            }
            blame::note_harm(world, id);
            world.write(Record::SetMoving(id));
            world.bodies.strikes[index].work += work;
            world.structures.break_bonds(id, &failure);
        }
    }
}

/// Asks a structure's rules whether it may break, once for each block that would come loose.
fn gives_way(world: &mut impl Dispatch, id: EntityId, striker: Option<EntityId>, failure: &Failure) -> bool {
    let blueprint = world.entities[id].blueprint.clone();
    let is_same =
        |sim: &Sim| sim.entities.is_live(id) && std::sync::Arc::ptr_eq(&sim.entities[id].blueprint, &blueprint);
    failure.blocks.iter().all(|&block| {
        let mut context = Context { effector: striker, ..Context::of(id) };
        context.point_at(id, &world.entities[id], block as usize);
        !world.raise(Event::GIVE_WAY, &context).holds && is_same(world)
    })
}

/// From time to time, looks at what bodies press on: structures, pieces that have come to rest, and whatever has a rule for `load`.
pub fn weigh_loads(world: &mut impl Dispatch) {
    let interval = (world.clock.rate / WEIGHINGS_PER_SECOND).ceil() as u64;
    // Timelines and timers favour round times, so those ticks have the most else to do.
    if world.clock.tick % interval != interval / 2 || world.bodies.awake.is_empty() {
        return;
    }
    for id in world.bodies.under_pressure() {
        let Sim { structures, entities, bodies, settings, space, .. } = &mut **world;
        let Some(entity) = entities.get(id) else { continue };
        structures.weigh(id, entities, space, &bodies.physics, settings.gravity);
        let load = entity.linkage.chain(Event::LOAD).map_or(0.0, |_| bodies.load_on(entity));
        if load >= LEAST_LOAD {
            let presser = bodies.heaviest_on(entity).filter(|&presser| entities.contains(presser));
            world.journal.follow_motion(presser);
            let cause = presser.map(|presser| blame::for_pressure(world, presser)).unwrap_or_default();
            world.journal.attribute(cause);
            world.raise(Event::LOAD, &Context { value: Some(load), effector: presser, ..Context::of(id) });
        }
    }
}

/// What the pieces' own rules unsettle waits for the next tick.
pub fn settle_all(world: &mut impl Dispatch) {
    for id in std::mem::take(&mut world.structures.unsettled) {
        world.journal.follow(Reason::default());
        world.journal.follow_motion([id]);
        world.attempt(|world| settle(world, id));
    }
}

fn settle(world: &mut impl Dispatch, id: EntityId) -> Outcome {
    let fallen = shed(world, id)?;
    fallen.iter().try_for_each(|&(piece, _)| creation::announce(world, piece))?;
    for (piece, _) in fallen.into_iter().filter(|(_, sort)| *sort == PieceSort::Fallen) {
        world.raise(Event::COLLAPSE, &Context::default().between(piece, id));
    }
    Ok(())
}

/// Splits off the parts that are loose and the blocks that are crushed, until the rest stands.
fn shed(world: &mut impl Dispatch, id: EntityId) -> Outcome<Fallen> {
    let mut fallen = Vec::new();
    for _ in 0..FAILURES_PER_TICK {
        if !world.structures.is_unsettled(id, &world.entities) {
            return Ok(fallen);
        }
        for part in world.structures.loose_parts(id, &world.entities[id]) {
            fallen.push((pieces::split_off(world, id, &part, PieceSort::Fallen)?, PieceSort::Fallen));
        }
        let Sim { structures, entities, bodies, settings, .. } = &mut **world;
        let failure = structures.test_loads(id, &entities[id], &bodies.physics, settings.gravity);
        let Some(failure) = failure.filter(|failure| gives_way(world, id, None, failure)) else { continue };
        world.structures.break_bonds(id, &failure);
        for &block in &failure.crushed {
            if world.entities[id].has_volume(block as usize) {
                fallen.push((squeeze_out(world, id, block as usize)?, PieceSort::Debris));
            }
        }
    }
    if world.structures.is_unsettled(id, &world.entities) {
        world.structures.unsettled.push(id);
    }
    Ok(fallen)
}

fn squeeze_out(sim: &mut Sim, id: EntityId, index: usize) -> Outcome<EntityId> {
    let piece = pieces::split_off(sim, id, &[index], PieceSort::Debris)?;
    // Otherwise it would go on bearing the load, as a loose block.
    volumes::switch(sim, piece, 0, VolumeFlags::CONTACT, false);
    let way = sim.entities[piece].dice.in_ball([true, true, false]).try_normalize(1e-6).unwrap_or_default();
    sim.bodies_mut().push(piece, way * SQUEEZE_SPEED, None);
    Ok(piece)
}
