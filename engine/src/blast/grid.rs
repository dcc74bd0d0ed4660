//! Lines binned by their direction, on one face of a cube round the blast's centre.

use std::ops::Range;

use super::lanes::MAX_LANES;
use crate::geometry::{Aabb, Vector};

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
struct Shadow {
    low: [f32; 2],
    high: [f32; 2],
}

impl Face {
    pub fn new(index: usize) -> Self {
        Self { axis: index / 2, sign: if index.is_multiple_of(2) { 1.0 } else { -1.0 } }
    }

    /// The index of the face that `direction` points through.
    #[inline(always)]
    pub fn index_of(direction: Vector) -> usize {
        let axis = direction.abs().max_position();
        2 * axis + usize::from(direction[axis] < 0.0)
    }

    /// Rows are the second of the two, and are level on the upright faces: scenes are wide and low.
    #[inline(always)]
    fn other_axes(self) -> [usize; 2] {
        [[1, 2], [0, 2], [0, 1]][self.axis]
    }

    #[inline(always)]
    fn project(self, direction: Vector) -> [f32; 2] {
        let (direction, [u, v]) = (direction.to_array(), self.other_axes());
        let depth = 1.0 / direction[self.axis].abs();
        [direction[u] * depth, direction[v] * depth]
    }

    /// A bit for each face through which some of a box is seen from the origin.
    #[inline(always)]
    pub fn all_showing(Aabb { mins, maxs }: &Aabb) -> u32 {
        let gap = mins.max(-*maxs).max(Vector::ZERO).max_element();
        let shows = |reach: f32, face: u32| u32::from(reach >= gap) << face;
        shows(maxs.x, 0)
            | shows(-mins.x, 1)
            | shows(maxs.y, 2)
            | shows(-mins.y, 3)
            | shows(maxs.z, 4)
            | shows(-mins.z, 5)
    }

    /// The directions on this face in which a box lies, seen from the origin.
    #[inline(always)]
    fn shadow(self, bounds: &Aabb) -> Shadow {
        let (mins, maxs) = (bounds.mins.to_array(), bounds.maxs.to_array());
        let (near, far) =
            if self.sign > 0.0 { (mins[self.axis], maxs[self.axis]) } else { (-maxs[self.axis], -mins[self.axis]) };
        let [u, v] = self.other_axes();
        let (near, far) = (near.max(1e-9), far.max(1e-9));
        let widest = |side: f32| if side > 0.0 { side / near } else { side / far };
        let [left, bottom, right, top] = [-mins[u], -mins[v], maxs[u], maxs[v]].map(widest);
        Shadow { low: [-left, -bottom], high: [right, top] }
    }
}

/// The lines of one face, sorted by cell and stored by coordinate.
pub struct Grid {
    face: Face,
    /// For each axis, the column or row of each fine step. They are cut so that all hold about as
    /// many lines, since most lines of a real scene lie near the horizon.
    bands: [[u8; FINE]; 2],
    columns: usize,
    cell_starts: Vec<u32>,
    /// The index that each line was given with.
    indices: Vec<u32>,
    /// The three parts of each line's direction, where it ends, and its target's number.
    pub coordinates: [Vec<f32>; 5],
}

impl Grid {
    /// From each line's direction, end and target.
    #[inline(always)]
    pub fn new(face: Face, lanes: usize, lines: impl ExactSizeIterator<Item = (Vector, f32, u32)> + Clone) -> Self {
        let count = lines.len();
        let steps: Vec<_> = lines
            .clone()
            .map(|(direction, ..)| face.project(direction))
            .map(|[u, v]| [fine_step(u), fine_step(v)])
            .collect();
        // Cells are thin, since a run of them along a row costs no more than one.
        let rows = (count / (4 * lanes)).isqrt().clamp(1, FINE / 2);
        let columns = (count / (2 * rows)).clamp(1, FINE);
        let bands = [0, 1].map(|axis| equal_bands(steps.iter().map(|step| step[axis]), count, [columns, rows][axis]));
        let cell_of = |[u, v]: [usize; 2]| usize::from(bands[1][v]) * columns + usize::from(bands[0][u]);

        let mut cell_starts = vec![0; rows * columns + 2];
        steps.iter().for_each(|&step| cell_starts[cell_of(step) + 2] += 1);
        (2..cell_starts.len()).for_each(|cell| cell_starts[cell] += cell_starts[cell - 1]);
        let (mut indices, mut coordinates) = (vec![0; count], [(); 5].map(|()| vec![0.0; count + MAX_LANES]));
        for (index, ((direction, end, target), &step)) in lines.zip(&steps).enumerate() {
            let next = &mut cell_starts[cell_of(step) + 1];
            let slot = std::mem::replace(next, *next + 1) as usize;
            indices[slot] = index as u32;
            let [x, y, z, ends, targets] = &mut coordinates;
            targets[slot] = target as f32;
            (x[slot], y[slot], z[slot], ends[slot]) = (direction.x, direction.y, direction.z, end);
        }
        Self { face, bands, columns, cell_starts, indices, coordinates }
    }

    /// The slots of the lines that may lie in the shadow of a box, a run for each row.
    #[inline(always)]
    pub fn runs(&self, bounds: &Aabb) -> impl Iterator<Item = Range<usize>> {
        let shadow = self.face.shadow(bounds);
        let band = |axis: usize, at: f32| usize::from(self.bands[axis][fine_step(at)]);
        let (first, last) = (band(0, shadow.low[0]), band(0, shadow.high[0]));
        (band(1, shadow.low[1])..band(1, shadow.high[1]) + 1).map(move |row| {
            let row_start = row * self.columns;
            self.cell_starts[row_start + first] as usize..self.cell_starts[row_start + last + 1] as usize
        })
    }

    #[inline(always)]
    pub fn index(&self, slot: usize) -> usize {
        self.indices[slot] as usize
    }
}

#[inline(always)]
fn fine_step(coordinate: f32) -> usize {
    usize::from(((coordinate + 1.0) * (FINE / 2) as f32) as u8)
}

fn equal_bands(steps: impl Iterator<Item = usize>, count: usize, bands: usize) -> [u8; FINE] {
    let mut histogram = [0; FINE];
    steps.for_each(|step| histogram[step] += 1);
    let (mut band_of, mut before, pace) = ([0; FINE], 0, ((bands as u64) << 24) / (count as u64 + 1));
    for (band, lines) in band_of.iter_mut().zip(histogram) {
        *band = ((before * pace) >> 24) as u8;
        before += lines;
    }
    band_of
}
