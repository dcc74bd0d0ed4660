//! Letting fall what no longer holds.

use brisance_rules::vocabulary::{Event, VolumeFlags};

use super::dispatch::Dispatch;
use super::sim::Sim;
use super::{creation, pieces, volumes};
use crate::entity::{Context, EntityId};
use crate::error::Outcome;
use crate::journal::Reason;
use crate::systems::pieces::PieceSort;

/// So many sections of one structure give way in a tick. A long collapse goes on in the next.
const FAILURES_PER_TICK: usize = 8;
/// How fast a crushed block is squeezed out, in m/s.
const SQUEEZE_SPEED: f32 = 1.5;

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
fn shed(sim: &mut Sim, id: EntityId) -> Outcome<Vec<(EntityId, PieceSort)>> {
    let mut fallen = Vec::new();
    for _ in 0..FAILURES_PER_TICK {
        if !sim.structures.is_unsettled(id, &sim.entities) {
            return Ok(fallen);
        }
        for part in sim.structures.loose_parts(id, &sim.entities[id]) {
            fallen.push((pieces::split_off(sim, id, &part, PieceSort::Fallen)?, PieceSort::Fallen));
        }
        for index in sim.structures.test_loads(id, &sim.entities[id], sim.settings.gravity) {
            fallen.push((squeeze_out(sim, id, index)?, PieceSort::Debris));
        }
    }
    if sim.structures.is_unsettled(id, &sim.entities) {
        sim.structures.unsettled.push(id);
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
