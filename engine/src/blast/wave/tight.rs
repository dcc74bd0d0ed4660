//! Telling from which of many corners a tight way can go on to a point, a vector's width at a time.

use fearless_simd::prelude::*;

use super::ridges::Bend;
use crate::blast::lanes::{MAX_LANES, Vectors, load, set_lanes};
use crate::geometry::Vector;

/// A leg may cut under a face, or turn away from its edge, by this sine.
pub const TOLERANCE: f32 = 0.05;

/// What decides that for each corner, stored by coordinate.
#[derive(Default)]
pub struct CornerTable {
    batches: Vec<Batch>,
    count: usize,
}

#[derive(Default)]
struct Batch {
    position: Column,
    normals: [Column; 2],
    /// The side to which a way may turn there.
    inward: Column,
    /// Of the way so far.
    length: [f32; MAX_LANES],
}

type Column = [[f32; MAX_LANES]; 3];

/// Where a way is to go.
pub struct Goal {
    pub position: Vector,
    /// Those of the faces that it has to pass there. They are zero where it ends.
    pub normals: [Vector; 2],
    /// It has to be shorter than this.
    pub limit: f32,
    /// The corners before this one have been tried.
    pub first: usize,
}

impl CornerTable {
    pub fn push(&mut self, bend: &Bend, inward: Vector, length: f32) {
        let (batch, lane) = (self.count / MAX_LANES, self.count % MAX_LANES);
        self.count += 1;
        self.batches.resize_with(batch + 1, || Batch { length: [f32::INFINITY; MAX_LANES], ..Batch::default() });
        let Batch { position, normals: [first, second], inward: side, length: so_far } = &mut self.batches[batch];
        let vectors = [(position, bend.position), (first, bend.normals[0]), (second, bend.normals[1]), (side, inward)];
        for (column, vector) in vectors {
            (0..3).for_each(|axis| column[axis][lane] = vector[axis]);
        }
        so_far[lane] = length;
    }

    /// Adds to `found` the length of each tight way to the goal, with the index of its last corner.
    #[inline(always)]
    pub fn find<S: Simd>(&self, simd: S, goal: &Goal, found: &mut Vec<(f32, usize)>) {
        let end = Vectors::splat(simd, goal.position);
        let end_normals = [Vectors::splat(simd, goal.normals[0]), Vectors::splat(simd, goal.normals[1])];
        for index in (goal.first - goal.first % S::f32s::LEN..self.count).step_by(S::f32s::LEN) {
            let (batch, slot) = (&self.batches[index / MAX_LANES], index % MAX_LANES);
            let offset = end - Vectors::load(simd, &batch.position, slot);
            let leg = offset.dot(offset).sqrt();
            let (length, slack) = (load(simd, &batch.length, slot) + leg, leg * TOLERANCE);
            let normals = [Vectors::load(simd, &batch.normals[0], slot), Vectors::load(simd, &batch.normals[1], slot)];
            let is_tight = length.simd_lt(goal.limit)
                & offset.dot(Vectors::load(simd, &batch.inward, slot)).simd_ge(-slack)
                & grazes(offset, normals, slack)
                & grazes(offset, end_normals, slack);
            for lane in set_lanes(is_tight.to_bitmask()).filter(|lane| index + lane >= goal.first) {
                found.push((length[lane], index + lane));
            }
        }
    }
}

/// Whether a line passes the edge between two faces, and goes into neither.
#[inline(always)]
fn grazes<S: Simd>(line: Vectors<S>, [first, second]: [Vectors<S>; 2], slack: S::f32s) -> S::mask32s {
    let (first, second) = (line.dot(first), line.dot(second));
    first.min(second).simd_le(slack) & first.max(second).simd_ge(-slack)
}
