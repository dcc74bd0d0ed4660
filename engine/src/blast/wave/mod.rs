//! The wave model: a volume gets the mean over many lines, each of which may also come round corners.
//!
//! The `silhouette` gives the lines. What comes straight is traced as the line model's one line is. What comes round is
//! found among the `corners` of the obstacles in the `air`.

mod air;
mod care;
mod corners;
mod ridges;
mod silhouette;
#[cfg(test)]
mod tests;
mod tight;

use std::sync::OnceLock;

use brisance_rules::vocabulary::VolumeFlags;
use fearless_simd::{Level, Simd, dispatch};
use rayon::prelude::*;
use smallvec::SmallVec;

use self::air::Air;
use self::care::Care;
pub use self::corners::Detour;
use self::corners::{Candidates, Corners};
use self::silhouette::Silhouette;
use super::kernel::{self, Shields};
use super::{Arrival, Blast, Cover, Line, View, plain};
use crate::geometry::{Aabb, Scene, Solid, Surface, Vector, furthest_corner};

/// Each volume gets so many lines at first, and up to so many if those differ.
const LINES: [usize; 2] = [32, 208];
/// More lines are drawn until the mean of as many random ones would be this sure, as a share of the falloff.
const STANDARD_ERROR: f32 = 0.035;
/// A line that brings this share of the falloff could gain too little by going round.
const BRIGHT: f32 = 0.85;
/// So many of a volume's lines that may gain stand for all of those.
const DARK_LINES: usize = LINES[0];
/// The way round is sought for so many lines of a volume that looks small, or large. The others take the nearest one's.
const PROBES: [usize; 2] = [3, 8];
/// A volume looks small if its radius is less than this share of its distance.
const SMALL: f32 = 0.15;
/// A line to the far end of a long volume may meet things that are out of range, up to so many times the range.
const FURTHEST_SHIELD: f32 = 3.0;
/// The lines of at least so many volumes are traced together, and of a large blast in so many batches.
const BATCH: usize = 512;
const BATCHES: usize = 32;

/// What the wave model needs to know beside the scene and the law.
#[derive(Clone, Copy)]
pub struct Wave<'a> {
    /// What is left after a turn of 90 degrees.
    pub corner_factor: f32,
    /// Whether a solid that absorbs something has to be gone round.
    pub is_obstacle: &'a (dyn Fn(&Solid) -> bool + Sync),
}

/// What one volume gets of a wave.
#[derive(Clone)]
pub struct Reception {
    /// With the energy that would have arrived in the open.
    pub unshielded: Arrival,
    pub arrival: Option<Arrival>,
    /// The share of its lines that lose nothing.
    pub exposed: f32,
    /// The line that brings least straight, or `None` if the ground is in that one's way.
    pub darkest: Option<Line>,
    /// The strongest way round, if that brings more than its line does straight.
    pub detour: Option<Detour>,
}

/// One blast as a wave in its scene.
pub struct Spread<'a> {
    blast: &'a Blast,
    scene: &'a Scene,
    ground: &'a Surface,
    wave: Wave<'a>,
    in_reach: Vec<(&'a Solid, &'a Aabb)>,
    /// Beside those: whether each gets only one line.
    has_one_line: Vec<bool>,
    /// The others, and all that may be on their lines.
    near: Vec<(&'a Solid, &'a Aabb)>,
    /// Most blasts in the open need neither.
    air: OnceLock<Air<'a>>,
    corners: OnceLock<Corners>,
}

/// A volume in range, and its lines so far.
struct Target<'a> {
    /// Its index among the solids that are near.
    index: u32,
    nearest: Line,
    silhouette: Silhouette<'a>,
    care: Care,
    samples: Vec<Sample>,
    /// The least that any of them brings, and that one's line unless the ground is in its way.
    darkest: (f32, Option<Line>),
}

struct Sample {
    point: Vector,
    /// It has no line if the ground is in the way.
    has_line: bool,
    energy: f32,
}

/// Gives what each line brings. A line comes with the index of its target.
type Tracer<'t> = &'t mut dyn FnMut(&[(Line, u32)]) -> Vec<f32>;

impl<'a> Spread<'a> {
    pub fn new(scene: &'a Scene, ground: &'a Surface, blast: &'a Blast, wave: Wave<'a>) -> Self {
        let in_reach = plain::in_reach(scene, blast);
        let has_one_line: Vec<_> =
            in_reach.iter().map(|(solid, _)| Care::of(solid, blast, wave.corner_factor) == Care::OneLine).collect();
        let others = in_reach.iter().zip(&has_one_line).filter(|(_, has_one_line)| !**has_one_line);
        let near = as_far_as(scene, blast, others.map(|(&(_, bounds), _)| bounds));
        let (air, corners) = Default::default();
        Self { blast, scene, ground, wave, in_reach, has_one_line, near, air, corners }
    }

    /// The volumes that it reaches, soonest first.
    pub fn arrivals(&self, cover: &impl Cover, parallel: bool) -> Vec<Arrival> {
        let Self { in_reach, has_one_line, ground, blast, .. } = self;
        let mut arrivals = in_order(self.receptions(cover, parallel));
        if has_one_line.contains(&true) {
            let is_wanted = |index: u32| has_one_line[index as usize];
            arrivals.extend(kernel::resolve_on(Level::new(), in_reach, is_wanted, ground, blast, cover, parallel));
            arrivals.sort_by_key(Arrival::order);
        }
        arrivals
    }

    /// The volumes in reach that get only what the line model gives.
    pub fn with_one_line(&self) -> impl Iterator<Item = &'a Solid> {
        self.in_reach
            .iter()
            .zip(&self.has_one_line)
            .filter_map(|(&(solid, _), has_one_line)| has_one_line.then_some(solid))
    }

    /// The definition of the same for those that get many lines: every line against every volume.
    #[cfg(test)]
    pub fn plain_arrivals(&self, cover: &impl Cover) -> Vec<Arrival> {
        let near: Vec<_> = self.near.iter().map(|&(solid, _)| (solid, View::new(solid, self.blast))).collect();
        self.arrivals_by(&mut |line| {
            plain::follow(line, &near, self.blast, cover).map_or(0.0, |arrival| arrival.energy)
        })
    }

    /// The same with any other way to tell what a line brings.
    #[cfg(any(test, feature = "kernels"))]
    pub fn arrivals_by(&self, energy: &mut dyn FnMut(&Line) -> f32) -> Vec<Arrival> {
        let all: Vec<_> = (0..self.near.len() as u32).collect();
        let batch = |indices| self.receive(indices, &mut |lines| lines.iter().map(|(line, _)| energy(line)).collect());
        in_order(all.chunks(BATCH).flat_map(batch).collect())
    }

    /// For every volume in range that gets many lines, in no useful order.
    pub fn receptions(&self, cover: &impl Cover, parallel: bool) -> Vec<Reception> {
        let shields = Shields::new(&self.near, self.blast);
        let all: Vec<_> = (0..self.near.len() as u32).collect();
        let size = BATCH.max(all.len() / BATCHES);
        let batch = |indices| self.receive(indices, &mut |lines| shields.trace(lines, cover));
        if parallel && all.len() > size {
            all.par_chunks(size).flat_map_iter(batch).collect()
        } else {
            all.chunks(size).flat_map(batch).collect()
        }
    }

    /// What a speck gets that has `straight` on its line.
    pub fn energy_at(&self, point: Vector, straight: f32) -> f32 {
        if !self.may_gain(straight, self.blast.falloff(point.distance(self.blast.centre))) {
            return straight;
        }
        let point = point - self.blast.centre;
        if !self.air().is_above_ground(point + Vector::Z * 1e-3) {
            return straight;
        }
        let detour = self.corners().detour(self.air(), point, &mut Candidates::new());
        detour.map_or(straight, |detour| detour.energy.max(straight))
    }

    /// For those of the solids that are near.
    fn receive(&self, indices: &[u32], tracer: Tracer) -> Vec<Reception> {
        let mut targets: Vec<_> = indices.iter().filter_map(|&index| self.target(index)).collect();
        self.draw_lines(&mut targets, tracer, |_| LINES[0]);
        self.draw_lines(&mut targets, tracer, Target::lines_needed);
        let mut candidates = Candidates::new();
        targets.iter().map(|target| self.reception(target, &mut candidates)).collect()
    }

    fn target(&self, index: u32) -> Option<Target<'a>> {
        let (solid, _) = self.near[index as usize];
        let care = Some(Care::of(solid, self.blast, self.wave.corner_factor)).filter(|&care| care != Care::OneLine)?;
        let view = View::new(solid, self.blast);
        let nearest = Line::in_range(solid, &view, self.blast)?;
        let silhouette = Silhouette::new(&solid.form, view, nearest.length);
        Some(Target { index, nearest, silhouette, care, samples: Vec::new(), darkest: (f32::MAX, None) })
    }

    /// Brings each target's lines up to the number that it wants, and traces the new ones.
    fn draw_lines(&self, targets: &mut [Target<'a>], tracer: Tracer, wanted: impl Fn(&Target<'a>) -> usize) {
        let counts: Vec<_> = targets.iter().map(|target| [target.samples.len(), wanted(target)]).collect();
        let mut lines = Vec::with_capacity(counts.iter().map(|&[known, wanted]| wanted.saturating_sub(known)).sum());
        for (target, &[_, wanted]) in targets.iter_mut().zip(&counts) {
            dispatch!(Level::new(), simd => target.draw(simd, wanted, self.blast, self.ground, &mut lines));
        }
        let mut traced = lines.iter().zip(tracer(&lines));
        for (target, [known, _]) in targets.iter_mut().zip(counts) {
            for sample in &mut target.samples[known..] {
                let (line, energy) = sample.has_line.then(|| traced.next()).flatten().unzip();
                sample.energy = energy.unwrap_or_default();
                if sample.energy < target.darkest.0 {
                    target.darkest = (sample.energy, line.map(|&(line, _)| line));
                }
            }
        }
    }

    fn reception(&self, target: &Target, candidates: &mut Candidates) -> Reception {
        let Target { nearest: Line { arrival: unshielded, .. }, samples, .. } = target;
        let energies = || samples.iter().map(|sample| sample.energy);
        // Lines that agree give just that energy, with no rounding.
        let is_even = energies().all(|energy| energy == samples[0].energy);
        let straight = if is_even { samples[0].energy } else { energies().sum::<f32>() / samples.len() as f32 };
        let (gain, detour) = (target.care == Care::Full).then(|| self.go_round(target, candidates)).flatten().unzip();
        let energy = (straight + gain.unwrap_or_default()).min(unshielded.energy);
        let strongest = detour.filter(|detour| energies().all(|energy| detour.energy > energy));
        let distance = strongest.map_or(unshielded.distance, |detour| detour.length);
        let unharmed = samples.iter().filter(|sample| sample.energy == unshielded.energy).count();
        Reception {
            unshielded: *unshielded,
            arrival: (energy > 0.0).then_some(Arrival { energy, distance, ..*unshielded }),
            exposed: unharmed as f32 / samples.len() as f32,
            darkest: target.darkest.1,
            detour,
        }
    }

    /// What a volume's mean gains from the lines that get more by going round, and the strongest such way.
    fn go_round(&self, target: &Target, candidates: &mut Candidates) -> Option<(f32, Detour)> {
        let (silhouette, falloff) = (&target.silhouette, target.nearest.arrival.energy);
        let dark = target.samples.iter().filter(|sample| self.may_gain(sample.energy, falloff));
        let least = dark.clone().map(|sample| sample.energy).reduce(f32::min)?;
        let (solid, bounds) = self.near[target.index as usize];
        let (mut neighbourhood, is_obstacle) = (self.air().round(bounds), self.is_obstacle(solid));
        let end_of =
            |sample: &Sample| Some((neighbourhood.end_at(sample.point, silhouette, is_obstacle)?, sample.energy));
        let mut ends = dark.clone().take(DARK_LINES).filter_map(end_of);

        let distance = bounds.center().distance(self.blast.centre);
        let count = PROBES[usize::from(solid.form.bounds().half_extents().length() > SMALL * distance)];
        let probed: SmallVec<[_; 8]> = ends.by_ref().take(count).collect();
        let probes: SmallVec<[_; 8]> =
            probed.iter().map(|&(end, _)| (end, self.corners().detour(self.air(), end, candidates))).collect();
        probes.iter().find(|(_, detour)| detour.is_some_and(|detour| detour.energy > least))?;

        let (mut gains, mut strongest) = (0.0, None::<Detour>);
        for (end, straight) in probed.into_iter().chain(ends) {
            let (_, detour) = probes.iter().min_by_key(|(probe, _)| probe.distance_squared(end).to_bits())?;
            if let Some(detour) = detour.filter(|detour| detour.energy > straight) {
                gains += detour.energy.min(falloff) - straight;
                strongest = strongest.filter(|known| known.energy >= detour.energy).or(Some(detour));
            }
        }
        let dark = dark.count();
        Some((gains / dark.min(DARK_LINES) as f32 * (dark as f32 / target.samples.len() as f32), strongest?))
    }

    fn may_gain(&self, straight: f32, falloff: f32) -> bool {
        self.wave.corner_factor > 0.0 && straight < BRIGHT * falloff
    }

    fn is_obstacle(&self, solid: &Solid) -> bool {
        solid.absorption > 0.0 && self.blast.is_shielded_by(solid) && (self.wave.is_obstacle)(solid)
    }

    fn air(&self) -> &Air<'a> {
        self.air.get_or_init(|| {
            let near = as_far_as(self.scene, self.blast, self.in_reach.iter().map(|&(_, bounds)| bounds));
            let obstacles = near.into_iter().map(|(solid, _)| solid).filter(|solid| self.is_obstacle(solid));
            Air::new(obstacles.collect(), self.ground, self.blast)
        })
    }

    fn corners(&self) -> &Corners {
        self.corners.get_or_init(|| Corners::new(self.air(), self.blast, self.wave.corner_factor))
    }
}

impl Target<'_> {
    /// One that shows nothing above the ground, or that has the charge in it, gets the line to its nearest point.
    #[inline(always)]
    fn draw(&mut self, simd: impl Simd, wanted: usize, blast: &Blast, ground: &Surface, lines: &mut Vec<(Line, u32)>) {
        let (more, is_first) = (wanted.saturating_sub(self.samples.len()), self.samples.is_empty());
        self.samples.reserve(more);
        let mut add = |line: Line| {
            let clear = line.over(ground, blast);
            self.samples.push(Sample { point: line.arrival.point, has_line: clear.is_some(), energy: 0.0 });
            lines.extend(clear.map(|line| (line, self.index)));
        };
        let mut has_shown = false;
        self.silhouette.draw(simd, more, |direction, length| {
            let point = blast.centre + direction * length;
            let shows = ground.height(point).is_none_or(|height| point.z >= height);
            if shows {
                add(Line { arrival: Arrival { point, ..self.nearest.arrival }, direction, length });
                has_shown = true;
            }
            shows
        });
        if is_first && !has_shown {
            add(self.nearest);
        }
    }

    fn lines_needed(&self) -> usize {
        let shares = || self.samples.iter().map(|sample| sample.energy / self.nearest.arrival.energy);
        let count = self.samples.len() as f32;
        let mean = shares().sum::<f32>() / count;
        let variance = shares().map(|share| (share - mean) * (share - mean)).sum::<f32>() / count;
        ((variance / (STANDARD_ERROR * STANDARD_ERROR)) as usize).min(LINES[1])
    }
}

/// The volumes that are no further from a blast than some part of those boxes is.
fn as_far_as<'a>(scene: &'a Scene, blast: &Blast, boxes: impl Iterator<Item = &'a Aabb>) -> Vec<(&'a Solid, &'a Aabb)> {
    let furthest = boxes.map(|bounds| furthest_corner(bounds, blast.centre)).fold(0.0, f32::max);
    scene.around(blast.centre, furthest.min(FURTHEST_SHIELD * blast.charge.r1) + 0.01, VolumeFlags::BLAST)
}

fn in_order(receptions: Vec<Reception>) -> Vec<Arrival> {
    let mut arrivals: Vec<_> = receptions.into_iter().filter_map(|reception| reception.arrival).collect();
    arrivals.sort_unstable_by_key(Arrival::order);
    arrivals
}
