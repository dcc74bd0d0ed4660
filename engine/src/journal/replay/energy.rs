//! Blasts in a replay: what stood in their way, and a map of what they would do to a man.

use rayon::prelude::*;

use super::data::{Actor, EnergyMap, Exposure, Replay};
use crate::blast::trace::Account;
use crate::entity::{Entities, EntityId};
use crate::journal::record::BlastLines;

/// The number of cells along a side of one blast's map, and of the whole one.
const TILE_SIDE: usize = 160;
const MAP_SIDE: usize = 400;
/// The entities share so many exposures between them, but each keeps its strongest.
const MAX_EXPOSURES: usize = 10_000;

impl EnergyMap {
    /// The map of one blast.
    pub(super) fn around(lines: &BlastLines, height: f32) -> Self {
        let reach = lines.blast.charge.r1.max(0.01);
        let corner = [lines.blast.centre.x - reach, lines.blast.centre.y - reach];
        let energy_above = lines.energy_above;
        Self::sample(corner, 2.0 * reach, TILE_SIDE, |point| energy_above(point, height))
    }

    /// The map of the strongest of several blasts.
    pub(super) fn join(tiles: &[Self]) -> Option<Self> {
        let span = |axis: usize| {
            let spans = tiles.iter().map(|tile| [tile.corner[axis], tile.corner[axis] + tile.size]);
            spans.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        };
        let spans = [span(0)?, span(1)?];
        let size = spans.map(|[low, high]| high - low).into_iter().fold(0.01, f32::max);
        let corner = spans.map(|[low, high]| (low + high - size) / 2.0);
        Some(Self::sample(corner, size, MAP_SIDE, |point| tiles.iter().map(|tile| tile.at(point)).fold(0.0, f32::max)))
    }

    fn sample(corner: [f32; 2], size: f32, side: usize, energy: impl Fn([f32; 2]) -> f32 + Sync) -> Self {
        let centre = |axis: usize, step: usize| corner[axis] + size * (step as f32 + 0.5) / side as f32;
        let cells = (0..side * side).into_par_iter().map(|index| [centre(0, index % side), centre(1, index / side)]);
        Self { corner, size, side, energies: cells.map(&energy).collect() }
    }

    fn at(&self, point: [f32; 2]) -> f32 {
        let [x, y] = [0, 1].map(|axis| (point[axis] - self.corner[axis]) / self.size * self.side as f32);
        let is_inside = [x, y].iter().all(|step| (0.0..self.side as f32).contains(step));
        if is_inside { self.energies[y as usize * self.side + x as usize] } else { 0.0 }
    }
}

impl Exposure {
    pub(super) fn new(wave: usize, lines: &BlastLines, account: &Account, entities: &Entities) -> Self {
        let absorber = |&(owner, volume, taken): &(u64, u32, f32)| {
            let entity = &entities[EntityId::from_bits(owner)];
            (entity.name.clone(), entity.kind().volumes[volume as usize].name.as_str(), taken)
        };
        let target = account.unshielded;
        let energy = lines.energy(account);
        Self {
            wave,
            volume: entities[EntityId::from_bits(target.owner)].kind().volumes[target.volume as usize].name.as_str(),
            distance: target.distance,
            unshielded: target.energy,
            absorbers: account.absorbers.iter().filter(|(.., taken)| *taken > 0.0).map(absorber).collect(),
            is_behind_ground: account.is_behind_ground,
            exposed: account.exposed,
            detour: account.detour.map(|detour| detour.to_string()),
            ducked: account.arrival.map_or(0.0, |arrival| arrival.energy - energy),
            energy,
        }
    }
}

pub(super) fn keep_strongest_exposures(replay: &mut Replay) {
    let count = replay.actors.iter().map(|actor| actor.exposures.len()).sum();
    if replay.has_room(count, MAX_EXPOSURES, "weaker blasts in the entities' lists") {
        return;
    }
    let share = (MAX_EXPOSURES / replay.actors.len()).max(1);
    for Actor { exposures, .. } in &mut replay.actors {
        exposures.sort_by(|a, b| b.energy.total_cmp(&a.energy));
        exposures.truncate(share);
        exposures.sort_by_key(|exposure| exposure.wave);
    }
}
