//! The fast path. Lines are binned by direction, and each volume is set against those in its shadow,
//! several at a time. A line that surely misses is done with, and under an additive law so is one that
//! surely runs through. Only the doubtful rest go through the plain definition's probe and fold.

use std::cell::Cell;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::fold::{Units, fold_after};
use super::grid::{Face, Grid, MAX_LANES};
use super::line::{ALL_STRANDS, END_GAP};
use super::sieve::{Sieve, load, seen_from};
use super::{Arrival, Blast, Cover, Line, View, plain};
use crate::geometry::{Aabb, Scene, Solid, Surface};

/// Below this many volumes, a blast isn't worth splitting between threads.
const PARALLEL_FROM: usize = 512;

/// What a blast makes of the volumes in its reach. It is kept for the thread's next blast, since
/// fresh megabytes cost more than filling them.
#[derive(Default)]
struct Survey {
    /// Beside the volumes.
    views: Vec<View>,
    /// By face: the lines with their targets, and the volumes that may stand in their way.
    lines: [Vec<(Line, u32)>; 6],
    shields: [Vec<u32>; 6],
}

thread_local! {
    static SPARE: Cell<Survey> = Cell::default();
}

/// The volumes that each blast reaches, nearest first.
pub fn resolve_all(
    scene: &Scene,
    ground: &Surface,
    blasts: &[Blast],
    cover: &impl Cover,
    parallel: bool,
) -> Vec<Vec<Arrival>> {
    let splits_each = parallel && blasts.len() < 2 * rayon::current_num_threads();
    let one = |blast| resolve(scene, ground, blast, cover, splits_each);
    if parallel && blasts.len() > 1 {
        blasts.par_iter().with_max_len(1).map(one).collect()
    } else {
        blasts.iter().map(one).collect()
    }
}

pub fn resolve(scene: &Scene, ground: &Surface, blast: &Blast, cover: &impl Cover, parallel: bool) -> Vec<Arrival> {
    resolve_on(Level::new(), scene, ground, blast, cover, parallel)
}

/// With the vectors of that level.
pub(super) fn resolve_on(
    level: Level,
    scene: &Scene,
    ground: &Surface,
    blast: &Blast,
    cover: &impl Cover,
    parallel: bool,
) -> Vec<Arrival> {
    let (near, mut survey) = (plain::in_reach(scene, blast), SPARE.take());
    dispatch!(level, _simd => survey.fill(&near, ground, blast));
    let face = |index: usize| {
        let sweep = Sweep { near: &near, views: &survey.views, lines: &survey.lines[index], blast };
        dispatch!(level, simd => sweep.run(simd, Face::new(index), &survey.shields[index], cover))
    };
    let by_face: Vec<_> = if parallel && near.len() >= PARALLEL_FROM {
        (0..6).into_par_iter().map(face).collect()
    } else {
        (0..6).map(face).collect()
    };
    SPARE.set(survey);
    nearest_first(&by_face.concat())
}

/// Sorting small keys, and then the few ties, is twice as fast as sorting the arrivals.
fn nearest_first(arrivals: &[Arrival]) -> Vec<Arrival> {
    let mut keys: Vec<_> =
        arrivals.iter().zip(0..).map(|(arrival, index)| u64::from(arrival.distance.to_bits()) << 32 | index).collect();
    keys.sort_unstable();
    let mut sorted: Vec<_> = keys.into_iter().map(|key| arrivals[key as u32 as usize]).collect();
    sorted
        .chunk_by_mut(|a, b| a.distance == b.distance)
        .filter(|ties| ties.len() > 1)
        .for_each(|ties| ties.sort_unstable_by_key(Arrival::order));
    sorted
}

impl Survey {
    #[inline(always)]
    fn fill(&mut self, near: &[(&Solid, &Aabb)], ground: &Surface, blast: &Blast) {
        self.views.clear();
        self.lines.iter_mut().for_each(Vec::clear);
        self.shields.iter_mut().for_each(Vec::clear);
        // A volume that takes nothing can still close a seam, but only beside one that takes something.
        let is_open = near.iter().all(|(solid, _)| solid.absorption == 0.0 || !blast.is_shielded_by(solid));
        for (index, &(solid, bounds)) in near.iter().enumerate() {
            let view = View::new(solid, blast);
            self.views.push(view);
            if let Some(line) = Line::to(solid, &view, blast, ground) {
                self.lines[Face::index_of(line.direction)].push((line, index as u32));
            }
            let mut faces = if !is_open && blast.is_shielded_by(solid) {
                Face::all_showing(&seen_from(blast, bounds).0)
            } else {
                0
            };
            while faces != 0 {
                self.shields[faces.trailing_zeros() as usize].push(index as u32);
                faces &= faces - 1;
            }
        }
    }
}

/// The lines through one face of the cube round a blast.
struct Sweep<'a> {
    near: &'a [(&'a Solid, &'a Aabb)],
    views: &'a [View],
    lines: &'a [(Line, u32)],
    blast: &'a Blast,
}

/// Lines from `slot` on that may or may not meet a volume.
#[derive(Clone, Copy, Default)]
struct Doubt {
    shield: u32,
    slot: u32,
    lanes: u32,
}

impl Sweep<'_> {
    #[inline(always)]
    fn run<S: Simd, C: Cover>(&self, simd: S, face: Face, shields: &[u32], cover: &C) -> Vec<Arrival> {
        if self.lines.is_empty() || shields.is_empty() {
            return self.lines.iter().map(|(line, _)| line.arrival).collect();
        }
        let grid = Grid::new(
            face,
            S::f32s::LEN,
            self.lines.iter().map(|(line, target)| (line.direction, line.length - END_GAP, *target)),
        );
        let mut absorbed = vec![0.0; self.lines.len() + MAX_LANES];
        let doubts = self.sift::<S, C>(simd, &grid, shields, &mut absorbed);
        let suspects = self.settle::<S, C>(simd, &grid, &doubts, &mut absorbed);
        self.fold(&grid, &suspects, &absorbed, cover)
    }

    /// Sorts the doubts by line, leaving out the lines that are spent already. Under an additive
    /// law it also settles all but the seams.
    #[inline(always)]
    fn settle<S: Simd, C: Cover>(&self, simd: S, grid: &Grid, doubts: &[Doubt], absorbed: &mut [f32]) -> Suspects {
        let (units, line_at) = (Units::of(self.blast), |slot: usize| &self.lines[grid.index(slot)].0);
        let mut left = absorbed.to_vec();
        (0..self.lines.len()).for_each(|slot| left[slot] = units.left(line_at(slot).arrival.energy, absorbed[slot]));
        // One flat list, so that the probes overlap instead of waiting for a loop's end each.
        let mut pairs = Vec::with_capacity(2 * doubts.len());
        for &Doubt { shield, slot, lanes } in doubts {
            let mut lanes = lanes & load(simd, &left, slot as usize).simd_gt(0.0).to_bitmask() as u32;
            while lanes != 0 {
                pairs.push((shield, slot + lanes.trailing_zeros()));
                lanes &= lanes - 1;
            }
        }
        let mut suspects = Suspects::new(self.lines.len(), pairs.len());
        for (shield, slot) in pairs.into_iter().map(|(shield, slot)| (shield, slot as usize)) {
            let ((solid, _), view) = (self.near[shield as usize], &self.views[shield as usize]);
            let strands = if C::IS_ADDITIVE { line_at(slot).strands_through(simd, solid, view) } else { ALL_STRANDS };
            if C::IS_ADDITIVE && strands == ALL_STRANDS {
                absorbed[slot] += units.count(solid.absorption);
            } else {
                suspects.add(slot, shield, strands);
            }
        }
        suspects
    }

    fn fold(&self, grid: &Grid, suspects: &Suspects, absorbed: &[f32], cover: &impl Cover) -> Vec<Arrival> {
        let (units, mut arrivals, mut hits) = (Units::of(self.blast), Vec::with_capacity(self.lines.len()), Vec::new());
        for (slot, &absorbed) in absorbed[..self.lines.len()].iter().enumerate() {
            let (line, _) = &self.lines[grid.index(slot)];
            let energy = units.left(line.arrival.energy, absorbed);
            if energy > 0.0 && suspects.strands[slot] == ALL_STRANDS {
                hits.clear();
                hits.extend(
                    suspects
                        .of(slot)
                        .filter_map(|shield| line.probe(self.near[shield].0, &self.views[shield], self.blast)),
                );
                arrivals.extend(fold_after(absorbed, line, &mut hits, self.blast, cover, |_, _| {}));
            } else if energy > 0.0 {
                arrivals.push(Arrival { energy, ..line.arrival });
            }
        }
        arrivals
    }

    /// Adds to `absorbed` what the lines surely lose, and returns what isn't sure.
    #[inline(always)]
    fn sift<S: Simd, C: Cover>(&self, simd: S, grid: &Grid, shields: &[u32], absorbed: &mut [f32]) -> Vec<Doubt> {
        let (units, mut doubts, mut count) = (Units::of(self.blast), vec![Doubt::default(); shields.len()], 0);
        for &shield in shields {
            let (solid, bounds) = self.near[shield as usize];
            let (bounds, slack) = seen_from(self.blast, bounds);
            let (sieve, takes) =
                (Sieve::new(simd, shield, solid, &self.views[shield as usize], slack), units.count(solid.absorption));
            for run in grid.runs(&bounds) {
                let mut slot = run.start;
                while slot < run.end {
                    let [mut doubtful, runs_through] = sieve.test(grid, slot, run.end);
                    if C::IS_ADDITIVE {
                        let before = load(simd, absorbed, slot);
                        runs_through
                            .select(before + takes, before)
                            .store_slice(&mut absorbed[slot..slot + S::f32s::LEN]);
                        doubtful &= !runs_through;
                    }
                    if count == doubts.len() {
                        doubts.resize(2 * count, Doubt::default());
                    }
                    // An empty one is overwritten, which spares a branch that can't be foreseen.
                    doubts[count] = Doubt { shield, slot: slot as u32, lanes: doubtful.to_bitmask() as u32 };
                    count += usize::from(doubts[count].lanes != 0);
                    slot += S::f32s::LEN;
                }
            }
        }
        doubts.truncate(count);
        doubts
    }
}

/// For each line, a linked list of the volumes that the fold has to look at, all in one allocation.
struct Suspects {
    heads: Vec<u32>,
    /// The strands that they may stop between them. Unless that is all, they take nothing.
    strands: Vec<u8>,
    links: Vec<(u32, u32)>,
}

impl Suspects {
    fn new(lines: usize, capacity: usize) -> Self {
        Self { heads: vec![u32::MAX; lines], strands: vec![0; lines], links: Vec::with_capacity(capacity) }
    }

    #[inline(always)]
    fn add(&mut self, line: usize, shield: u32, strands: u8) {
        let earlier = std::mem::replace(&mut self.heads[line], self.links.len() as u32);
        self.strands[line] |= strands;
        self.links.push((shield, earlier));
    }

    fn of(&self, line: usize) -> impl Iterator<Item = usize> {
        let link = |index: u32| self.links.get(index as usize);
        std::iter::successors(link(self.heads[line]), move |(_, earlier)| link(*earlier))
            .map(|&(shield, _)| shield as usize)
    }
}
