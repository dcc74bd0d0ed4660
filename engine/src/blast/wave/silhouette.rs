//! Lines that are spread evenly over a volume, as a charge sees it.
//!
//! Directions are drawn from a rectangle on Lambert's map of the sphere, on which equal areas are equal solid angles. The
//! rectangle is laid along the volume's own axes, so turning the whole scene turns the lines with it.

use rapier3d::math::Vector2;

use crate::blast::View;
use crate::geometry::{Form, Vector};

/// The steps of the R2 sequence, in 2³²ths. Any stretch of it covers a square evenly.
const STEPS: [u32; 2] = [3_242_174_889, 2_447_445_414];
/// So many directions are tried at most.
const MAX_TRIES: u32 = 4096;
/// A charge that is nearer than this to a volume is on it, in metres.
const ON_IT: f32 = 0.005;

/// Gives the direction and the length of one line after another.
pub struct Silhouette<'a> {
    form: &'a Form,
    view: View,
    /// The map's two axes, and the direction of its middle, in the volume's frame.
    frame: [Vector; 3],
    corner: Vector2,
    size: Vector2,
    tries: u32,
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
}

impl Iterator for Silhouette<'_> {
    type Item = (Vector, f32);

    #[inline]
    fn next(&mut self) -> Option<(Vector, f32)> {
        while self.tries < MAX_TRIES {
            let shares =
                STEPS.map(|step| (step.wrapping_mul(self.tries).wrapping_add(1 << 31) >> 8) as f32 / (1 << 24) as f32);
            self.tries += 1;
            let spot = self.corner + self.size * Vector2::from(shares);
            let squared = spot.length_squared();
            if squared >= 4.0 {
                continue;
            }
            let [along, across, ahead] = self.frame;
            let direction =
                (along * spot.x + across * spot.y) * (1.0 - squared / 4.0).sqrt() + ahead * (1.0 - squared / 2.0);
            let mut length = f32::MAX;
            self.form.spans(self.view.origin, direction, |enter, _| {
                if enter > 0.0 {
                    length = length.min(enter);
                }
            });
            if length < f32::MAX {
                let [x, y, z] = self.view.axes;
                return Some((x * direction.x + y * direction.y + z * direction.z, length));
            }
        }
        None
    }
}
