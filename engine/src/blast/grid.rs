//! Lines binned by their direction, on one face of a cube round the blast's centre.

use std::ops::Range;

use wide::f32x8;

use crate::geometry::{Aabb, Vector};

pub const LANES: usize = 8;
/// The resolution at which a face is cut into rows and columns.
const FINE: usize = 256;

/// One of the six faces.
#[derive(Clone, Copy)]
pub struct Face {
    axis: usize,
    sign: f32,
}

/// A rectangle on a face, in coordinates that run from -1 to 1.
#[derive(Clone, Copy)]
pub struct Shadow {
    low: [f32; 2],
    high: [f32; 2],
}

impl Face {
    pub fn new(index: usize) -> Self {
        Self { axis: index / 2, sign: if index.is_multiple_of(2) { 1.0 } else { -1.0 } }
    }

    /// The index of the face that `direction` points through.
    #[inline]
    pub fn index_of(direction: Vector) -> usize {
        let axis = direction.abs().max_position();
        2 * axis + usize::from(direction[axis] < 0.0)
    }

    /// Rows are the second of the two, and are level on the upright faces: scenes are wide and low.
    #[inline]
    fn other_axes(self) -> [usize; 2] {
        [[1, 2], [0, 2], [0, 1]][self.axis]
    }

    #[inline]
    fn project(self, direction: Vector) -> [f32; 2] {
        let depth = 1.0 / direction[self.axis].abs();
        self.other_axes().map(|axis| direction[axis] * depth)
    }

    /// The directions on this face in which a box lies, seen from the origin.
    #[inline]
    pub fn shadow(self, bounds: &Aabb) -> Option<Shadow> {
        let (a, b) = (bounds.mins[self.axis] * self.sign, bounds.maxs[self.axis] * self.sign);
        let (near, far) = if a < b { (a, b) } else { (b, a) };
        let axes = self.other_axes();
        if far <= 0.0 || axes.iter().any(|&axis| bounds.mins[axis] > far || bounds.maxs[axis] < -far) {
            return None;
        }
        let (steep, flat) = (1.0 / near.max(1e-9), 1.0 / far);
        let low = axes.map(|axis| bounds.mins[axis] * if bounds.mins[axis] < 0.0 { steep } else { flat });
        let high = axes.map(|axis| bounds.maxs[axis] * if bounds.maxs[axis] > 0.0 { steep } else { flat });
        Some(Shadow { low, high })
    }
}

/// The lines of one face, sorted by cell and stored by coordinate.
pub struct Grid {
    /// For each axis, the column or row of each fine step. They are cut so that all hold about as
    /// many lines, since most lines of a real scene lie near the horizon.
    bands: [[u8; FINE]; 2],
    columns: usize,
    cell_starts: Vec<u32>,
    /// The index that each line was given with.
    indices: Vec<u32>,
    /// Half of each line, as a vector.
    halves: [Vec<f32>; 3],
}

impl Grid {
    /// From the direction and length of each line.
    pub fn new(face: Face, lines: impl ExactSizeIterator<Item = (Vector, f32)> + Clone) -> Self {
        let count = lines.len();
        let steps: Vec<_> = lines.clone().map(|(direction, _)| face.project(direction).map(fine_step)).collect();
        // Cells are thin, since a run of them along a row costs no more than one.
        let rows = (count / (2 * LANES)).isqrt().clamp(1, FINE / 2);
        let columns = (count / (2 * rows)).clamp(1, FINE);
        let bands = [0, 1].map(|axis| equal_bands(steps.iter().map(|step| step[axis]), count, [columns, rows][axis]));
        let cell_of = |[u, v]: [usize; 2]| usize::from(bands[1][v]) * columns + usize::from(bands[0][u]);

        let mut cell_starts = vec![0; rows * columns + 2];
        steps.iter().for_each(|&step| cell_starts[cell_of(step) + 2] += 1);
        (2..cell_starts.len()).for_each(|cell| cell_starts[cell] += cell_starts[cell - 1]);
        let (mut indices, mut halves) = (vec![0; count], [(); 3].map(|()| vec![0.0; count + LANES]));
        for (index, ((direction, length), &step)) in lines.zip(&steps).enumerate() {
            let next = &mut cell_starts[cell_of(step) + 1];
            let slot = std::mem::replace(next, *next + 1) as usize;
            indices[slot] = index as u32;
            (0..3).for_each(|axis| halves[axis][slot] = direction[axis] * length / 2.0);
        }
        Self { bands, columns, cell_starts, indices, halves }
    }

    /// The slots of the lines that may lie in `shadow`, a run for each row.
    #[inline]
    pub fn runs(&self, shadow: &Shadow) -> impl Iterator<Item = Range<usize>> {
        let band = |axis: usize, at: f32| usize::from(self.bands[axis][fine_step(at)]);
        let (first, last) = (band(0, shadow.low[0]), band(0, shadow.high[0]));
        (band(1, shadow.low[1])..band(1, shadow.high[1]) + 1).map(move |row| {
            let row_start = row * self.columns;
            self.cell_starts[row_start + first] as usize..self.cell_starts[row_start + last + 1] as usize
        })
    }

    #[inline]
    pub fn halves(&self, slot: usize) -> [f32x8; 3] {
        self.halves.each_ref().map(|values| f32x8::from(*values[slot..].first_chunk::<LANES>().expect("it is padded")))
    }

    #[inline]
    pub fn index(&self, slot: usize) -> usize {
        self.indices[slot] as usize
    }
}

#[inline]
fn fine_step(coordinate: f32) -> usize {
    usize::from(((coordinate + 1.0) * (FINE / 2) as f32) as u8)
}

fn equal_bands(steps: impl Iterator<Item = usize>, count: usize, bands: usize) -> [u8; FINE] {
    let mut histogram = [0; FINE];
    steps.for_each(|step| histogram[step] += 1);
    let mut before = 0;
    histogram.map(|lines| {
        let band = (before * bands / count.max(1)).min(bands - 1);
        before += lines;
        band as u8
    })
}
