//! Lines that are spread evenly over a volume, as a charge sees it.
//!
//! Directions are drawn from a rectangle on Lambert's map of the sphere, on which equal areas are equal solid angles. The
//! rectangle is laid along the volume's own axes, so turning the whole scene turns the lines with it.

use fearless_simd::prelude::*;
use rapier3d::math::Vector2;

use crate::blast::View;
use crate::blast::lanes::{MAX_LANES, Vectors, load, set_lanes};
use crate::geometry::{Form, Vector};

/// The steps of the R2 sequence, in 2³²ths. Any stretch of it covers a square evenly.
const STEPS: [u32; 2] = [3_242_174_889, 2_447_445_414];
/// So many directions are tried at most.
const MAX_TRIES: usize = 4096;
/// A charge that is nearer than this to a volume is on it, in metres.
const ON_IT: f32 = 0.005;

/// That sequence along either axis of the square.
static SHARES: [[f32; MAX_TRIES + MAX_LANES]; 2] = [shares(STEPS[0]), shares(STEPS[1])];

const fn shares<const COUNT: usize>(step: u32) -> [f32; COUNT] {
    let (mut shares, mut index) = ([0.0; COUNT], 0);
    while index < COUNT {
        shares[index] = (step.wrapping_mul(index as u32).wrapping_add(1 << 31) >> 8) as f32 / (1 << 24) as f32;
        index += 1;
    }
    shares
}

pub struct Silhouette<'a> {
    form: &'a Form,
    view: View,
    /// The map's two axes, and the direction of its middle, in the volume's frame.
    frame: [Vector; 3],
    corner: Vector2,
    size: Vector2,
    tries: usize,
}

impl<'a> Silhouette<'a> {
    pub fn new(form: &'a Form, view: View, distance: f32) -> Self {
        let bounds = form.bounds();
        let ahead = (bounds.center() - view.origin).normalize_or(Vector::X);
        let seen_lengths = bounds.half_extents() * bounds.half_extents() * (1.0 - ahead * ahead);
        // The slight bias keeps rounding from choosing between equals.
        let longest = Vector::AXES[(seen_lengths * Vector::new(1.0, 1.003, 1.007)).max_position()];
        let along =
            longest.reject_from_normalized(ahead).try_normalize().unwrap_or_else(|| ahead.any_orthonormal_vector());
        let across = ahead.cross(along);

        // A direction lies nearer to the middle on the map than on a flat screen, so the screen's rectangle holds it.
        let (mut low, mut high) = (Vector2::ZERO, Vector2::ZERO);
        let mut limit = std::f32::consts::SQRT_2;
        for corner in bounds.vertices().map(|corner| corner - view.origin) {
            let depth = corner.dot(ahead);
            let on_screen = Vector2::new(corner.dot(along), corner.dot(across)) / depth.max(1e-9);
            (low, high) = (low.min(on_screen), high.max(on_screen));
            if depth <= 0.0 {
                limit = 2.0;
            }
        }
        let [low, high] = [low, high].map(|end| end.clamp(Vector2::splat(-limit), Vector2::splat(limit)));
        let tries = if distance < ON_IT { MAX_TRIES } else { 0 };
        Self { form, view, frame: [along, across, ahead], corner: low, size: high - low, tries }
    }

    /// Gives `take` the direction and the length of one line after another, until it has taken `wanted` of them.
    #[inline(always)]
    pub fn draw<S: Simd>(&mut self, simd: S, mut wanted: usize, mut take: impl FnMut(Vector, f32) -> bool) {
        while wanted > 0 && self.tries < MAX_TRIES {
            let (directions, is_on_sphere) = self.next_directions(simd);
            let [enter, exit] = self.spans_in_bounds(simd, directions);
            let may_meet = is_on_sphere & enter.simd_le(exit) & exit.simd_gt(0.0);
            let mut tried = S::f32s::LEN.min(MAX_TRIES - self.tries);
            for lane in set_lanes(may_meet.to_bitmask() & ((1 << tried) - 1)) {
                let direction = directions.lane(lane);
                let is_box = matches!(self.form, Form::Box { .. });
                let length = if is_box { enter[lane] } else { self.first_entry(direction) };
                wanted -= usize::from(length > 0.0 && take(self.view.in_world(direction), length));
                if wanted == 0 {
                    tried = lane + 1;
                    break;
                }
            }
            self.tries += tried;
        }
    }

    /// In the volume's frame, and with whether the map has them.
    #[inline(always)]
    fn next_directions<S: Simd>(&self, simd: S) -> (Vectors<S>, S::mask32s) {
        let u = load(simd, &SHARES[0], self.tries) * self.size.x + self.corner.x;
        let v = load(simd, &SHARES[1], self.tries) * self.size.y + self.corner.y;
        let (squared, [along, across, ahead]) = (u * u + v * v, self.frame);
        let sideways = Vectors::splat(simd, along) * u + Vectors::splat(simd, across) * v;
        let directions =
            sideways * (squared * -0.25 + 1.0).sqrt() + Vectors::splat(simd, ahead) * (squared * -0.5 + 1.0);
        (directions, squared.simd_lt(4.0))
    }

    #[inline(always)]
    fn spans_in_bounds<S: Simd>(&self, simd: S, Vectors(directions): Vectors<S>) -> [S::f32s; 2] {
        let bounds = self.form.bounds();
        let (middle, half) = (bounds.center() - self.view.origin, bounds.half_extents());
        let mut span = [S::f32s::splat(simd, f32::MIN), S::f32s::splat(simd, f32::MAX)];
        for axis in 0..3 {
            let pace = S::f32s::splat(simd, 1.0) / (directions[axis] + 1e-20);
            let (middle, half) = (pace * middle[axis], pace.abs() * half[axis]);
            span = [span[0].max(middle - half), span[1].min(middle + half)];
        }
        span
    }

    /// How far a line goes until it enters the volume. It is 0 if it never does.
    #[inline]
    fn first_entry(&self, direction: Vector) -> f32 {
        let mut first = None;
        self.form.spans(self.view.origin, direction, |enter, _| first = first.or((enter > 0.0).then_some(enter)));
        first.unwrap_or_default()
    }

    /// The normal, on the charge's side, where the line with that offset from the charge ends.
    #[inline]
    pub fn normal_at(&self, offset: Vector) -> Option<Vector> {
        let eye = self.view.origin;
        Some(self.view.in_world(self.form.facing_normal(eye, eye + self.view.local(offset))?))
    }
}
