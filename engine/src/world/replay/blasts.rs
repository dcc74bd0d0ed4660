//! Blasts in a replay: their fronts, what stood in their way, and a map of what they would do to a man.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Actor, Recorder, Replay};
use crate::blast::{Account, Blast, Cover, trace};
use crate::geometry::{Scene, Surface, Vector};
use crate::world::{EntityId, World};

/// In metres above the ground.
const CHEST_HEIGHT: f32 = 1.2;
const TILE_SIDE: usize = 160;
const MAP_SIDE: usize = 400;
/// Later blasts are drawn, but neither mapped nor explained.
const MAX_EXPLAINED: usize = 200;
const MAX_WAVES: usize = 20_000;
/// The entities share so many between them, but each keeps its strongest.
const MAX_EXPOSURES: usize = 10_000;

#[derive(Clone, Copy)]
pub struct Wave {
    pub tick: u64,
    pub blast: Blast,
    /// Of its front, in m/s.
    pub speed: f32,
}

/// What became of one blast on its way to the volume of an entity that got the most.
#[derive(Clone)]
pub struct Exposure {
    pub wave: usize,
    pub volume: &'static str,
    pub distance: f32,
    /// What the falloff leaves.
    pub unshielded: f32,
    /// Each one's entity and volume, and what it took.
    pub absorbers: Vec<(Arc<str>, &'static str, f32)>,
    pub is_behind_ground: bool,
    /// What ducking spared a soldier.
    pub ducked: f32,
    pub energy: f32,
}

/// The strongest blast at chest height, on a square grid whose rows run along X, from the least Y.
#[derive(Clone)]
pub struct EnergyMap {
    pub corner: [f32; 2],
    pub size: f32,
    pub side: usize,
    pub energies: Vec<f32>,
}

/// The map of one blast.
pub(super) type Tile = EnergyMap;

impl EnergyMap {
    fn cell_centre(&self, index: usize) -> [f32; 2] {
        let at = |axis: usize, step: usize| self.corner[axis] + self.size * (step as f32 + 0.5) / self.side as f32;
        [at(0, index % self.side), at(1, index / self.side)]
    }

    fn at(&self, point: [f32; 2]) -> f32 {
        let [x, y] = [0, 1].map(|axis| (point[axis] - self.corner[axis]) / self.size * self.side as f32);
        let is_inside = [x, y].iter().all(|step| (0.0..self.side as f32).contains(step));
        if is_inside { self.energies[y as usize * self.side + x as usize] } else { 0.0 }
    }

    fn filled(mut self, energy: impl Fn([f32; 2]) -> f32 + Sync) -> Self {
        self.energies =
            (0..self.side * self.side).into_par_iter().map(|index| energy(self.cell_centre(index))).collect();
        self
    }

    fn round(blast: &Blast, scene: &Scene, ground: &Surface, cover: &impl Cover) -> Self {
        let (reach, centre) = (blast.charge.r1.max(0.01), blast.centre);
        Self { corner: [centre.x - reach, centre.y - reach], size: 2.0 * reach, side: TILE_SIDE, energies: Vec::new() }
            .filled(|[x, y]| {
                let height = ground.height(Vector::new(x, y, 0.0)).map_or(centre.z, |ground| ground + CHEST_HEIGHT);
                trace::energy_at(Vector::new(x, y, height), scene, ground, blast, cover)
            })
    }

    pub(super) fn of(tiles: &[Tile]) -> Option<Self> {
        let ends = |axis: usize| {
            let spans = tiles.iter().map(|tile| [tile.corner[axis], tile.corner[axis] + tile.size]);
            spans.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        };
        let spans = [ends(0)?, ends(1)?];
        let size = spans.map(|[low, high]| high - low).into_iter().fold(0.01, f32::max);
        let map = Self {
            corner: spans.map(|[low, high]| (low + high - size) / 2.0),
            size,
            side: MAP_SIDE,
            energies: Vec::new(),
        };
        Some(map.filled(|point| tiles.iter().map(|tile| tile.at(point)).fold(0.0, f32::max)))
    }
}

impl Recorder {
    /// For a blast that is about to be resolved.
    pub(in crate::world) fn explain(&mut self, world: &World, wave: Wave, cover: &impl Cover) {
        let (World { scene, surface, .. }, number) = (world, self.replay.waves.len());
        if self.replay.has_room(number, MAX_WAVES, "blasts") {
            self.replay.waves.push(wave);
        }
        if !self.replay.has_room(number, MAX_EXPLAINED, "blasts on the map and in the entities' lists") {
            return;
        }
        self.tiles.push(Tile::round(&wave.blast, scene, surface, cover));
        let strength =
            |account: &Account| [account.arrival.map_or(0.0, |arrival| arrival.energy), account.unshielded.energy];
        let (accounts, mut strongest) =
            (trace::accounts(scene, surface, &wave.blast, cover), FxHashMap::<_, &Account>::default());
        for account in &accounts {
            let known = strongest.entry(account.unshielded.owner).or_insert(account);
            *known = if strength(account) > strength(known) { account } else { known };
        }
        for account in accounts.iter().filter(|&account| std::ptr::eq(strongest[&account.unshielded.owner], account)) {
            if let Some(role) = self.role(world, EntityId::from_bits(account.unshielded.owner)) {
                self.replay.actors[role].exposures.push(Exposure::new(world, number, &wave.blast, account));
            }
        }
    }
}

impl Exposure {
    fn new(world: &World, wave: usize, blast: &Blast, account: &Account) -> Self {
        let call = |owner: u64, volume: u32| {
            let entity = &world.entities[EntityId::from_bits(owner)];
            (entity.name.clone(), entity.kind().volumes[volume as usize].name.as_str())
        };
        let absorber = |&(owner, volume, taken): &(u64, u32, f32)| {
            let (name, volume) = call(owner, volume);
            (name, volume, taken)
        };
        let (target, arrived) = (account.unshielded, account.arrival.map_or(0.0, |arrival| arrival.energy));
        let ducked = world.spared_by_posture(blast, &target).min(arrived);
        Self {
            wave,
            volume: call(target.owner, target.volume).1,
            distance: target.distance,
            unshielded: target.energy,
            absorbers: account.absorbers.iter().filter(|(.., taken)| *taken > 0.0).map(absorber).collect(),
            is_behind_ground: account.is_behind_ground,
            ducked,
            energy: arrived - ducked,
        }
    }
}

impl World {
    pub(in crate::world) fn record_arrival(&mut self, id: EntityId, volume: usize, energy: f32) -> Option<()> {
        let recorder = self.recorder.as_deref_mut()?;
        let actor = &mut recorder.replay.actors[*recorder.roles.get(&id)?];
        let energies = &mut actor.parts[(*actor.shown.get(volume)?)?].energies;
        energies.last().is_none_or(|&(_, strongest)| energy > strongest).then(|| energies.push((self.clock, energy)))
    }
}

pub(super) fn keep_strongest_exposures(replay: &mut Replay) {
    let (count, cast) = (replay.actors.iter().map(|actor| actor.exposures.len()).sum(), replay.actors.len());
    if !replay.has_room(count, MAX_EXPOSURES, "weaker blasts in the entities' lists") {
        for Actor { exposures, .. } in &mut replay.actors {
            exposures.sort_by(|a, b| b.energy.total_cmp(&a.energy));
            exposures.truncate((MAX_EXPOSURES / cast).max(1));
            exposures.sort_by_key(|exposure| exposure.wave);
        }
    }
}
