//! The fast path. Lines are binned by direction, and each volume is set against those in its shadow,
//! several at a time. A line that surely misses is done with, and under an additive law so is one that
//! surely runs through. Only the doubtful rest go through the plain definition's probe and fold.

use std::cell::Cell;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::fold::{Units, fold_after};
use super::grid::{Face, Grid};
use super::lanes::{MAX_LANES, load, set_lanes};
use super::line::{ALL_STRANDS, END_GAP};
use super::sieve::{Sieve, seen_from};
use super::{Arrival, Blast, Cover, Line, View, plain};
use crate::geometry::{Aabb, Scene, Solid, Surface};

/// Below this many volumes, a blast isn't worth splitting between threads.
const PARALLEL_FROM: usize = 512;

/// What a blast makes of the volumes in its reach.
#[derive(Default)]
struct Survey {
    /// Beside the volumes.
    views: Vec<View>,
    /// By face: the volumes that may stand in the way.
    shields: [Vec<u32>; 6],
}

/// By face: lines, each with the index of its target.
type Lines = [Vec<(Line, u32)>; 6];

thread_local! {
    /// Kept for the thread's next blast, since fresh megabytes cost more than filling them.
    static SPARE: Cell<(Survey, Lines)> = Cell::default();
}

/// Has `resolve` take each blast, and tells it whether to spread its own work over threads.
pub fn for_each_blast<B: Sync, T: Send>(
    blasts: &[B],
    parallel: bool,
    resolve: impl Fn(&B, bool) -> T + Sync,
) -> Vec<T> {
    let splits_each = parallel && blasts.len() < 4 * rayon::current_num_threads();
    let one = |blast| resolve(blast, splits_each);
    if parallel && blasts.len() > 1 {
        blasts.par_iter().with_max_len(1).map(one).collect()
    } else {
        blasts.iter().map(one).collect()
    }
}

/// The volumes that each blast reaches, nearest first.
#[cfg(any(test, feature = "kernels"))]
pub fn resolve_all(
    scene: &Scene,
    ground: &Surface,
    blasts: &[Blast],
    cover: &impl Cover,
    parallel: bool,
) -> Vec<Vec<Arrival>> {
    for_each_blast(blasts, parallel, |blast, parallel| resolve(scene, ground, blast, cover, parallel))
}

pub fn resolve(scene: &Scene, ground: &Surface, blast: &Blast, cover: &impl Cover, parallel: bool) -> Vec<Arrival> {
    resolve_on(Level::new(), &plain::in_reach(scene, blast), |_| true, ground, blast, cover, parallel)
}

/// With the vectors of that level, for those of the volumes in reach whose indices are wanted.
pub(super) fn resolve_on(
    level: Level,
    near: &[(&Solid, &Aabb)],
    is_wanted: impl Fn(u32) -> bool,
    ground: &Surface,
    blast: &Blast,
    cover: &impl Cover,
    parallel: bool,
) -> Vec<Arrival> {
    let (mut survey, mut lines) = SPARE.take();
    lines.iter_mut().for_each(Vec::clear);
    dispatch!(level, _simd => survey.fill(near, blast, #[inline(always)] |index, solid, view| {
        if is_wanted(index) && let Some(line) = Line::to(solid, view, blast, ground) {
            lines[Face::index_of(line.direction)].push((line, index));
        }
    }));
    let face = |index: usize| {
        let sweep = Sweep { near, views: &survey.views, lines: &lines[index], blast };
        let mut arrivals = Vec::with_capacity(sweep.lines.len());
        let arrive = |line: usize, energy| arrivals.push(Arrival { energy, ..lines[index][line].0.arrival });
        dispatch!(level, simd => sweep.run(simd, Face::new(index), &survey.shields[index], cover, arrive));
        arrivals
    };
    let by_face: Vec<_> = if parallel && near.len() >= PARALLEL_FROM {
        (0..6).into_par_iter().map(face).collect()
    } else {
        (0..6).map(face).collect()
    };
    SPARE.set((survey, lines));
    nearest_first(&by_face.concat())
}

/// The volumes round a blast, ready to have any lines traced through them.
pub(super) struct Shields<'a> {
    near: &'a [(&'a Solid, &'a Aabb)],
    blast: &'a Blast,
    survey: Survey,
}

impl<'a> Shields<'a> {
    pub fn new(near: &'a [(&'a Solid, &'a Aabb)], blast: &'a Blast) -> Self {
        let mut survey = Survey::default();
        survey.fill(near, blast, |_, _, _| {});
        Self { near, blast, survey }
    }

    /// What each line brings. A line comes with the index of its target.
    pub fn trace(&self, lines: &[(Line, u32)], cover: &impl Cover) -> Vec<f32> {
        let Self { near, blast, survey: Survey { views, shields } } = self;
        let (survey, mut by_face) = SPARE.take();
        let mut numbers: [Vec<u32>; 6] = Default::default();
        by_face.iter_mut().for_each(Vec::clear);
        for (&line, number) in lines.iter().zip(0..) {
            let face = Face::index_of(line.0.direction);
            by_face[face].push(line);
            numbers[face].push(number);
        }
        let mut energies = vec![0.0; lines.len()];
        for (face, lines) in by_face.iter().enumerate() {
            let arrive = |line: usize, energy| energies[numbers[face][line] as usize] = energy;
            let sweep = Sweep { near, views, lines, blast };
            dispatch!(Level::new(), simd => sweep.run(simd, Face::new(face), &shields[face], cover, arrive));
        }
        SPARE.set((survey, by_face));
        energies
    }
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
    /// `visit` gets each volume with its index.
    #[inline(always)]
    fn fill(&mut self, near: &[(&Solid, &Aabb)], blast: &Blast, mut visit: impl FnMut(u32, &Solid, &View)) {
        self.views.clear();
        self.shields.iter_mut().for_each(Vec::clear);
        // A volume that takes nothing can still close a seam, but only beside one that takes something.
        let is_open = near.iter().all(|(solid, _)| solid.absorption == 0.0 || !blast.is_shielded_by(solid));
        for (index, &(solid, bounds)) in near.iter().enumerate() {
            let view = View::new(solid, blast);
            self.views.push(view);
            visit(index as u32, solid, &view);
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
    /// Tells `arrive` the index and the energy of each line that brings any.
    #[inline(always)]
    fn run<S: Simd, C: Cover>(
        &self,
        simd: S,
        face: Face,
        shields: &[u32],
        cover: &C,
        mut arrive: impl FnMut(usize, f32),
    ) {
        if self.lines.is_empty() || shields.is_empty() {
            return self.lines.iter().enumerate().for_each(|(index, (line, _))| arrive(index, line.arrival.energy));
        }
        let grid = Grid::new(
            face,
            S::f32s::LEN,
            self.lines.iter().map(|(line, target)| (line.direction, line.length - END_GAP, *target)),
        );
        let mut absorbed = vec![0.0; self.lines.len() + MAX_LANES];
        let doubts = self.sift::<S, C>(simd, &grid, shields, cover, &mut absorbed);
        let suspects = self.settle::<S, C>(simd, &grid, &doubts, &mut absorbed);
        self.fold(simd, &grid, &suspects, &absorbed, cover, arrive);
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
            let lanes = u64::from(lanes) & load(simd, &left, slot as usize).simd_gt(0.0).to_bitmask();
            set_lanes(lanes).for_each(|lane| pairs.push((shield, slot + lane as u32)));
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

    #[inline(always)]
    fn fold<S: Simd, C: Cover>(
        &self,
        simd: S,
        grid: &Grid,
        suspects: &Suspects,
        absorbed: &[f32],
        cover: &C,
        mut arrive: impl FnMut(usize, f32),
    ) {
        let (units, mut hits) = (Units::of(self.blast), Vec::new());
        for (slot, &absorbed) in absorbed[..self.lines.len()].iter().enumerate() {
            let (line, _) = &self.lines[grid.index(slot)];
            let energy = units.left(line.arrival.energy, absorbed);
            if energy > 0.0 && suspects.strands[slot] == ALL_STRANDS {
                hits.clear();
                for shield in suspects.of(slot) {
                    hits.extend(line.probe_shield(simd, self.near[shield].0, &self.views[shield]));
                }
                // Under another law, `absorbed` is only a bound, and each volume that is in it is a suspect too.
                let settled = if C::IS_ADDITIVE { absorbed } else { 0.0 };
                if let Some(arrival) = fold_after(settled, line, &mut hits, self.blast, cover, |_, _| {}) {
                    arrive(grid.index(slot), arrival.energy);
                }
            } else if energy > 0.0 {
                arrive(grid.index(slot), energy);
            }
        }
    }

    /// Adds to `absorbed` what the lines surely lose, and returns what isn't sure.
    #[inline(always)]
    fn sift<S: Simd, C: Cover>(
        &self,
        simd: S,
        grid: &Grid,
        shields: &[u32],
        cover: &C,
        absorbed: &mut [f32],
    ) -> Vec<Doubt> {
        let (units, mut doubts, mut count) = (Units::of(self.blast), vec![Doubt::default(); shields.len()], 0);
        for &shield in shields {
            let (solid, bounds) = self.near[shield as usize];
            let (bounds, slack) = seen_from(self.blast, bounds);
            let sieve = Sieve::new(simd, shield, solid, &self.views[shield as usize], slack);
            let least = units.count(cover.takes_at_least(solid));
            // The other laws subtract one by one, so the bound has to allow for their rounding.
            let takes = if C::IS_ADDITIVE { least } else { (0.999 * least - 2.0).max(0.0) };
            for run in grid.runs(&bounds) {
                let mut slot = run.start;
                while slot < run.end {
                    let [mut doubtful, runs_through] = sieve.test(grid, slot, run.end);
                    let before = load(simd, absorbed, slot);
                    runs_through.select(before + takes, before).store_slice(&mut absorbed[slot..slot + S::f32s::LEN]);
                    if C::IS_ADDITIVE {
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
