//! Sorting the lines in a volume's shadow into misses, sure hits and doubts, a vector's width at a time.

use fearless_simd::prelude::*;

use super::grid::Grid;
use super::lanes::{MAX_LANES, Vectors, load};
use super::line::{END_GAP, STRAND_REACH};
use super::{Blast, View};
use crate::geometry::{Aabb, Solid};

/// A box round a volume and a box inside it. Between them they leave room for the strands and for
/// all rounding, so the sieve never contradicts the probe, whatever the width of the vectors.
pub struct Sieve<S: Simd> {
    simd: S,
    axes: [Vectors<S>; 3],
    /// From the blast's centre to the middle of the boxes.
    middle: Vectors<S>,
    outer: Vectors<S>,
    inner: Vectors<S>,
    /// The volume's number, which its own line has for a target.
    own: S::f32s,
}

/// A volume's box as seen from the blast's centre, and the slack by which it has been widened.
#[inline(always)]
pub fn seen_from(blast: &Blast, bounds: &Aabb) -> (Aabb, f32) {
    let (mins, maxs) = (bounds.mins - blast.centre, bounds.maxs - blast.centre);
    let slack = 1.1 * STRAND_REACH + 2e-6 * (-mins).max(maxs).element_sum() + 3e-7 * blast.centre.abs().element_sum();
    (Aabb::new(mins - slack, maxs + slack), slack)
}

impl<S: Simd> Sieve<S> {
    #[inline(always)]
    pub fn new(simd: S, number: u32, solid: &Solid, view: &View, slack: f32) -> Self {
        let (bounds, [x, y, z]) = (solid.form.bounds(), view.axes);
        Self {
            simd,
            axes: [Vectors::splat(simd, x), Vectors::splat(simd, y), Vectors::splat(simd, z)],
            middle: Vectors::splat(simd, bounds.center() - view.origin),
            outer: Vectors::splat(simd, bounds.half_extents() + slack),
            inner: Vectors::splat(simd, solid.form.core() - slack),
            own: S::f32s::splat(simd, number as i32 as f32),
        }
    }

    /// Of the lines from `slot` up to `end`: those that may meet the volume, and those that surely run through it.
    #[inline(always)]
    pub fn test(&self, grid: &Grid, slot: usize, end: usize) -> [S::mask32s; 2] {
        const LANE_NUMBERS: [f32; MAX_LANES] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];

        let (simd, [x, y, z, ends, targets]) = (self.simd, &grid.coordinates);
        let direction = Vectors::<S>([load(simd, x, slot), load(simd, y, slot), load(simd, z, slot)]);
        let mut outer = [S::f32s::splat(simd, END_GAP), load(simd, ends, slot)];
        let mut inner = outer;
        for axis in 0..3 {
            let pace = S::f32s::splat(simd, 1.0) / (direction.dot(self.axes[axis]) + 1e-20);
            let (middle, wide, narrow) =
                (pace * self.middle.0[axis], pace.abs() * self.outer.0[axis], pace.abs() * self.inner.0[axis]);
            outer = [outer[0].max(middle - wide), outer[1].min(middle + wide)];
            inner = [inner[0].max(middle - narrow), inner[1].min(middle + narrow)];
        }
        let counts = load(simd, &LANE_NUMBERS, 0).simd_lt((end - slot) as i32 as f32)
            & !load(simd, targets, slot).simd_eq(self.own);
        [counts & outer[0].simd_le(outer[1]), counts & inner[0].simd_lt(inner[1])]
    }
}
