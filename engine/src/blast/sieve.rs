//! Sorting the lines in a volume's shadow into misses, sure hits and doubts, a vector's width at a time.

use fearless_simd::prelude::*;

use super::grid::{Grid, MAX_LANES};
use super::line::{END_GAP, STRAND_REACH};
use super::{Blast, View};
use crate::geometry::{Aabb, Solid, Vector};

/// A box round a volume and a box inside it. Between them they leave room for the strands and for
/// all rounding, so the sieve never contradicts the probe, whatever the width of the vectors.
pub struct Sieve<S: Simd> {
    simd: S,
    axes: [[S::f32s; 3]; 3],
    /// From the blast's centre to the middle of the boxes.
    middle: [S::f32s; 3],
    outer: [S::f32s; 3],
    inner: [S::f32s; 3],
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

#[inline(always)]
fn splat<S: Simd>(simd: S, Vector { x, y, z }: Vector) -> [S::f32s; 3] {
    [S::f32s::splat(simd, x), S::f32s::splat(simd, y), S::f32s::splat(simd, z)]
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32], slot: usize) -> S::f32s {
    S::f32s::from_slice(simd, &values[slot..slot + S::f32s::LEN])
}

impl<S: Simd> Sieve<S> {
    #[inline(always)]
    pub fn new(simd: S, number: u32, solid: &Solid, view: &View, slack: f32) -> Self {
        let (bounds, [x, y, z]) = (solid.form.bounds(), view.axes);
        Self {
            simd,
            axes: [splat(simd, x), splat(simd, y), splat(simd, z)],
            middle: splat(simd, bounds.center() - view.origin),
            outer: splat(simd, bounds.half_extents() + slack),
            inner: splat(simd, solid.form.core() - slack),
            own: S::f32s::splat(simd, number as i32 as f32),
        }
    }

    /// Of the lines from `slot` up to `end`: those that may meet the volume, and those that surely run through it.
    #[inline(always)]
    pub fn test(&self, grid: &Grid, slot: usize, end: usize) -> [S::mask32s; 2] {
        const LANE_NUMBERS: [f32; MAX_LANES] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];

        let (simd, [x, y, z, ends, targets]) = (self.simd, &grid.coordinates);
        let (x, y, z) = (load(simd, x, slot), load(simd, y, slot), load(simd, z, slot));
        let mut outer = [S::f32s::splat(simd, END_GAP), load(simd, ends, slot)];
        let mut inner = outer;
        for axis in 0..3 {
            let [a, b, c] = self.axes[axis];
            let pace = S::f32s::splat(simd, 1.0) / (x * a + y * b + z * c + 1e-20);
            let (middle, wide, narrow) =
                (pace * self.middle[axis], pace.abs() * self.outer[axis], pace.abs() * self.inner[axis]);
            outer = [outer[0].max(middle - wide), outer[1].min(middle + wide)];
            inner = [inner[0].max(middle - narrow), inner[1].min(middle + narrow)];
        }
        let counts = load(simd, &LANE_NUMBERS, 0).simd_lt((end - slot) as i32 as f32)
            & !load(simd, targets, slot).simd_eq(self.own);
        [counts & outer[0].simd_le(outer[1]), counts & inner[0].simd_lt(inner[1])]
    }
}
