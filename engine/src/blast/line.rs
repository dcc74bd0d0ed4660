//! The line from a charge to one volume, and what stands on it.
//!
//! Touching volumes must act as one solid wall, although lines run along their seams and end on
//! their shared edges. So a line is traced as four *strands*, at the corners of a square two
//! millimetres wide. A volume that stops all four stands on the line. Volumes that stop them only
//! between them form a seam, of which the most absorbent counts. Anything less is a graze.

use brisance_rules::vocabulary::Side;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4};
use rapier3d::math::Matrix;

use super::{Arrival, Blast};
use crate::geometry::{Form, Solid, Surface, Vector};

/// Half the side of the strands' square, in metres.
pub(super) const SPREAD: f32 = 0.001;
/// No strand lies further from its line.
pub(super) const STRAND_REACH: f32 = 1.5 * SPREAD;
/// Lines keep this far above the ground, so that no strand slips under a wall that stands on it.
pub(super) const GROUND_CLEARANCE: f32 = 2.0 * SPREAD;
/// Left off both ends, so that the face on which a line starts or ends isn't in its way.
pub(super) const END_GAP: f32 = SPREAD / 2.0;
/// A nearest point that is no deeper in the ground than this is still reached.
const BURIAL: f32 = 0.05;
pub(super) const ALL_STRANDS: u8 = 0b1111;

/// A solid as seen from a blast's centre.
#[derive(Clone, Copy)]
pub struct View {
    /// Its own, in the world's frame.
    pub(super) axes: [Vector; 3],
    /// The blast's centre, in its frame.
    pub(super) origin: Vector,
}

/// The way from a blast's centre to the nearest point of a volume.
#[derive(Clone, Copy)]
pub struct Line {
    /// With the energy that would arrive if nothing stood in the way.
    pub arrival: Arrival,
    pub direction: Vector,
    pub length: f32,
}

/// A volume that some strands of a line run through.
#[derive(Clone, Copy)]
pub struct Hit<'s> {
    pub(super) solid: &'s Solid,
    pub(super) enter: f32,
    pub(super) exit: f32,
    pub(super) strands: u8,
}

impl View {
    #[inline(always)]
    pub fn new(solid: &Solid, blast: &Blast) -> Self {
        let Matrix { x_axis, y_axis, z_axis } = Matrix::from_quat(solid.pose.rotation);
        let mut view = Self { axes: [x_axis, y_axis, z_axis], origin: Vector::ZERO };
        view.origin = view.local(blast.centre - solid.pose.translation);
        view
    }

    #[inline(always)]
    pub(super) fn local(&self, vector: Vector) -> Vector {
        let [x, y, z] = self.axes;
        Vector::new(x.dot(vector), y.dot(vector), z.dot(vector))
    }

    #[inline(always)]
    pub(super) fn in_world(&self, local: Vector) -> Vector {
        let [x, y, z] = self.axes;
        x * local.x + y * local.y + z * local.z
    }
}

impl Hit<'_> {
    /// Whether some strand misses the volume.
    #[inline]
    pub fn is_partial(&self) -> bool {
        self.strands != ALL_STRANDS
    }

    /// Whether it is too short to run along a face.
    pub(super) fn clips_edge(&self) -> bool {
        self.exit - self.enter < self.solid.form.bounds().half_extents().min_element().min(20.0 * SPREAD)
    }
}

impl Line {
    /// `None` if the volume is out of range, or behind the ground.
    #[inline(always)]
    pub fn to(target: &Solid, view: &View, blast: &Blast, ground: &Surface) -> Option<Self> {
        Self::in_range(target, view, blast)?.over(ground, blast)
    }

    #[inline(always)]
    pub(super) fn in_range(target: &Solid, view: &View, blast: &Blast) -> Option<Self> {
        let offset = view.in_world(target.form.nearest(view.origin) - view.origin);
        let distance = offset.length();
        let (energy, point) = (blast.falloff(distance), blast.centre + offset);
        let arrival = Arrival { owner: target.owner, volume: target.volume, point, distance, energy };
        let direction = if distance > 1e-12 { offset * (1.0 / distance) } else { Vector::Z };
        (energy > 0.0).then_some(Self { arrival, direction, length: distance })
    }

    #[inline(always)]
    pub(super) fn over(mut self, ground: &Surface, blast: &Blast) -> Option<Self> {
        let end = ground.lift(self.arrival.point, GROUND_CLEARANCE);
        if end.z - self.arrival.point.z > BURIAL {
            return None;
        }
        if end.z != self.arrival.point.z {
            (self.direction, self.length) = ((end - blast.centre).normalize_or(Vector::Z), end.distance(blast.centre));
        }
        ground.cast(blast.centre, self.direction, (self.length - BURIAL).max(0.0)).is_none().then_some(self)
    }

    /// Traces the strands through `solid`.
    #[inline(always)]
    pub fn probe<'s>(&self, solid: &'s Solid, view: &View, blast: &Blast) -> Option<Hit<'s>> {
        if (solid.owner, solid.volume) == (self.arrival.owner, self.arrival.volume) || !blast.is_shielded_by(solid) {
            return None;
        }
        dispatch!(Level::baseline(), simd => self.trace(simd, solid, view).hit(solid))
    }

    /// The same for one that is known to be another, and to shield.
    #[inline(always)]
    pub(super) fn probe_shield<'s, S: Simd>(&self, simd: S, solid: &'s Solid, view: &View) -> Option<Hit<'s>> {
        self.trace(simd, solid, view).hit(solid)
    }

    /// The same, for only a bit for each strand that runs through.
    #[inline(always)]
    pub(super) fn strands_through<S: Simd>(&self, simd: S, solid: &Solid, view: &View) -> u8 {
        let Strands { enter, exit, .. } = self.trace(simd, solid, view);
        enter.simd_le(exit).to_bitmask() as u8
    }

    #[inline(always)]
    fn trace<S: Simd>(&self, simd: S, solid: &Solid, view: &View) -> Strands<S> {
        let level = Vector::new(-self.direction.y, self.direction.x, 0.0);
        let across =
            if level.length_squared() > 1e-12 { level * (SPREAD / level.length()) } else { Vector::Y * SPREAD };
        let (direction, across) = (view.local(self.direction), view.local(across));
        let up = direction.cross(across);
        let sideways = f32x4::simd_from(simd, [1.0, 1.0, -1.0, -1.0]);
        let upward = f32x4::simd_from(simd, [1.0, -1.0, 1.0, -1.0]);
        let start = |axis: usize| (sideways * across[axis] + upward * up[axis]) + view.origin[axis];
        let (enter, exit) = (f32x4::splat(simd, END_GAP), f32x4::splat(simd, self.length - END_GAP));
        let mut strands = Strands { start: [start(0), start(1), start(2)], direction, enter, exit };
        match &solid.form {
            Form::Box { half } => {
                strands.clip_to_slab(0, half.x);
                strands.clip_to_slab(1, half.y);
                strands.clip_to_slab(2, half.z);
            }
            Form::Mesh(mesh) if let Some(planes) = &mesh.planes => {
                // A closure would be compiled without the wide vectors.
                for &(normal, distance) in planes {
                    strands.clip_to_plane(normal, distance);
                }
            }
            form => strands = strands.clip_one_by_one(form),
        }
        strands
    }

    /// The side by which the line enters `solid`; or leaves it, if it starts inside.
    pub fn side_of(&self, solid: &Solid, blast: &Blast) -> Side {
        solid.side_toward(blast.centre, self.direction)
    }
}

/// The four strands in a solid's frame, each cut down to the stretch that is still inside it.
struct Strands<S: Simd> {
    start: [f32x4<S>; 3],
    direction: Vector,
    enter: f32x4<S>,
    exit: f32x4<S>,
}

impl<S: Simd> Strands<S> {
    #[inline(always)]
    fn clip_to_slab(&mut self, axis: usize, half: f32) {
        let pace = 1.0 / not_zero(self.direction[axis]);
        let (a, b) = ((-half - self.start[axis]) * pace, (half - self.start[axis]) * pace);
        self.enter = self.enter.max(a.min(b));
        self.exit = self.exit.min(a.max(b));
    }

    #[inline(always)]
    fn clip_to_plane(&mut self, normal: Vector, distance: f32) {
        let closing = not_zero(normal.dot(self.direction));
        let [x, y, z] = self.start;
        let reached = (distance - (x * normal.x + y * normal.y + z * normal.z)) * (1.0 / closing);
        let enters = f32x4::splat(x.simd, closing).simd_lt(0.0);
        self.enter = enters.select(self.enter.max(reached), self.enter);
        self.exit = enters.select(self.exit, self.exit.min(reached));
    }

    /// For round and concave forms: from the first entry to the last exit within the line.
    fn clip_one_by_one(self, form: &Form) -> Self {
        let starts = [0, 1, 2, 3].map(|strand| Vector::from(self.start.map(|along| along[strand])));
        let (from, to) = (self.enter[0], self.exit[0]);
        let stretches = starts.map(|start| {
            let mut stretch = [f32::INFINITY, f32::NEG_INFINITY];
            form.spans(start, self.direction, |enter, exit| {
                if enter < to && exit > from {
                    stretch = [stretch[0].min(enter.max(from)), stretch[1].max(exit.min(to))];
                }
            });
            stretch
        });
        let [enter, exit] = [0, 1].map(|end| f32x4::simd_from(self.enter.simd, stretches.map(|stretch| stretch[end])));
        Self { enter, exit, ..self }
    }

    #[inline(always)]
    fn hit<'s>(&self, solid: &'s Solid) -> Option<Hit<'s>> {
        let inside = self.enter.simd_le(self.exit);
        let strands = inside.to_bitmask() as u8;
        if strands == 0 {
            return None;
        }
        let splat = |value| f32x4::splat(self.enter.simd, value);
        let enter = inside.select(self.enter, splat(f32::MAX)).reduce_min();
        let exit = inside.select(self.exit, splat(0.0)).reduce_max();
        Some(Hit { solid, enter, exit, strands })
    }
}

/// A parallel line then meets a plane very far off, on the proper side, and nothing becomes NaN.
#[inline]
fn not_zero(x: f32) -> f32 {
    if x.abs() < 1e-20 { 1e-20 } else { x }
}
