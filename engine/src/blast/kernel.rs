//! The fast path. It spares the plain definition's work by ruling out, eight lines at a time,
//! the pairs that can't meet. Those that are left go through the same probe and fold.

use rapier3d::math::Matrix;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rayon::prelude::*;
use wide::f32x8;

use super::grid::{Face, Grid, LANES};
use super::line::STRAND_REACH;
use super::{Arrival, Blast, Cover, Hit, Line, fold, plain};
use crate::geometry::{Aabb, Scene, Solid, Surface, Vector};

/// Below this many volumes, a blast isn't worth splitting between threads.
const PARALLEL_FROM: usize = 512;

/// The volumes that each blast reaches, nearest first.
pub fn resolve_all(
    scene: &Scene,
    ground: &Surface,
    blasts: &[Blast],
    cover: &impl Cover,
    parallel: bool,
) -> Vec<Vec<Arrival>> {
    let one = |blast| resolve(scene, ground, blast, cover, parallel);
    if parallel && blasts.len() > 1 {
        blasts.par_iter().with_max_len(1).map(one).collect()
    } else {
        blasts.iter().map(one).collect()
    }
}

pub fn resolve(scene: &Scene, ground: &Surface, blast: &Blast, cover: &impl Cover, parallel: bool) -> Vec<Arrival> {
    let near: Vec<&Solid> = plain::in_reach(scene, blast).collect();
    let parallel = parallel && near.len() >= PARALLEL_FROM;
    let lines = near.iter().filter_map(|target| Line::to(target, blast, ground));
    let mut arrivals: Vec<_> = if near.iter().any(|solid| solid.absorption > 0.0 && blast.is_shielded_by(solid)) {
        let mut by_face: [Vec<Line>; 6] = Default::default();
        lines.for_each(|line| by_face[Face::index_of(line.direction)].push(line));
        let shields: Vec<_> =
            near.iter().filter(|solid| blast.is_shielded_by(solid)).map(|solid| Shield::new(solid, blast)).collect();
        let face = |index: usize| resolve_face(Face::new(index), &by_face[index], &shields, blast, cover);
        if parallel { (0..6).into_par_iter().flat_map_iter(face).collect() } else { (0..6).flat_map(face).collect() }
    } else {
        lines.map(|line| line.arrival).collect()
    };
    arrivals.sort_unstable_by_key(Arrival::order);
    arrivals
}

fn resolve_face<'s>(
    face: Face,
    lines: &[Line<'s>],
    shields: &[Shield<'s>],
    blast: &Blast,
    cover: &impl Cover,
) -> Vec<Arrival> {
    if lines.is_empty() {
        return Vec::new();
    }
    let grid = Grid::new(face, lines.iter().map(|line| (line.direction, line.length)));
    let mut hits = HitLists::new(lines.len());
    for shield in shields {
        let Some(shadow) = face.shadow(&shield.bounds) else { continue };
        let sieve = Sieve::new(shield, blast);
        for run in grid.runs(&shadow) {
            for slot in run.clone().step_by(LANES) {
                let mut lanes = sieve.may_meet(grid.halves(slot)) & ((1 << (run.end - slot).min(LANES)) - 1);
                while lanes != 0 {
                    let index = grid.index(slot + lanes.trailing_zeros() as usize);
                    hits.add(index, lines[index].probe(shield.solid, blast));
                    lanes &= lanes - 1;
                }
            }
        }
    }
    let mut own = Vec::new();
    let arrival = |(index, line)| {
        own.clear();
        own.extend(hits.of(index));
        fold(line, &mut own, blast, cover, |_, _| {})
    };
    lines.iter().enumerate().filter_map(arrival).collect()
}

/// A volume that may stand in the way.
struct Shield<'s> {
    solid: &'s Solid,
    /// Relative to the blast's centre, and widened by `slack`.
    bounds: Aabb,
    /// Covers the strands and all rounding, so that no pair which the probe would accept is lost.
    slack: f32,
}

impl<'s> Shield<'s> {
    #[inline]
    fn new(solid: &'s Solid, blast: &Blast) -> Self {
        let offset = solid.pose.translation - blast.centre;
        let bounds = solid.form.bounds().transform_by(&crate::geometry::Pose::from_parts(offset, solid.pose.rotation));
        let slack = 2.0 * STRAND_REACH + 4e-6 * bounds.mins.abs().max(bounds.maxs.abs()).max_element();
        Self { solid, bounds: bounds.loosened(slack), slack }
    }
}

/// A shield's own box, laid out to be tested against eight lines at once.
struct Sieve {
    axes: [[f32x8; 3]; 3],
    /// The blast's centre, from the middle of the box.
    origin: [f32x8; 3],
    half: [f32x8; 3],
}

impl Sieve {
    #[inline]
    fn new(shield: &Shield, blast: &Blast) -> Self {
        let splat = |vector: Vector| vector.to_array().map(f32x8::splat);
        let (pose, bounds) = (&shield.solid.pose, shield.solid.form.bounds());
        let axes = Matrix::from_quat(pose.rotation);
        Self {
            axes: [axes.x_axis, axes.y_axis, axes.z_axis].map(splat),
            origin: splat(axes.transpose() * (blast.centre - pose.translation) - bounds.center()),
            half: splat(bounds.half_extents() + shield.slack),
        }
    }

    /// A bit for each line that no axis separates from the box. It needs no division.
    #[inline]
    fn may_meet(&self, [x, y, z]: [f32x8; 3]) -> u32 {
        let line = self.axes.map(|[a, b, c]| a * x + b * y + c * z);
        let (reach, origin, half) = (line.map(f32x8::abs), &self.origin, &self.half);
        let overlaps_on = |i: usize| {
            let (j, k) = ((i + 1) % 3, (i + 2) % 3);
            let along = (origin[i] + line[i]).abs().simd_le(half[i] + reach[i]);
            let across =
                (origin[j] * line[k] - origin[k] * line[j]).abs().simd_le(half[j] * reach[k] + half[k] * reach[j]);
            along & across
        };
        (overlaps_on(0) & overlaps_on(1) & overlaps_on(2)).to_bitmask()
    }
}

/// A linked list of hits for each line, all in one allocation.
struct HitLists<'s> {
    heads: Vec<u32>,
    links: Vec<(Hit<'s>, u32)>,
}

impl<'s> HitLists<'s> {
    fn new(lines: usize) -> Self {
        Self { heads: vec![u32::MAX; lines], links: Vec::with_capacity(4 * lines) }
    }

    #[inline]
    fn add(&mut self, line: usize, hit: Option<Hit<'s>>) {
        if let Some(hit) = hit {
            let earlier = std::mem::replace(&mut self.heads[line], self.links.len() as u32);
            self.links.push((hit, earlier));
        }
    }

    #[inline]
    fn of(&self, line: usize) -> impl Iterator<Item = Hit<'s>> {
        let link = |index: u32| self.links.get(index as usize);
        std::iter::successors(link(self.heads[line]), move |(_, earlier)| link(*earlier)).map(|(hit, _)| *hit)
    }
}
