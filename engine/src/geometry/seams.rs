//! Edges that nobody can see: where one tile, brick or triangle ends and the next goes on.
//!
//! Each piece of scenery is collided by itself, so it offers its edges to a body even where its
//! neighbour covers them. Here the scenery round a contact is felt with a short probe. If the
//! surface goes on under the contact's normal, the body meets the piece's face instead.

use super::piece::Plane;
use super::{Patch, PatchPoint, Piece, Vector};

/// The length of the probe, in metres. Steps and gaps of up to two thirds of it count as smooth.
pub const PROBE: f32 = 0.005;
/// The cosine of a quarter of a degree.
const PARALLEL: f32 = 0.99999;
/// How far off a face a point may be and still lie on it, in metres.
const ON_FACE: f32 = 0.001;

/// A piece of something that no body can push.
pub struct Scenery<'s> {
    pub piece: Piece<'s>,
    /// It is a triangle of the ground, whose back nothing can touch.
    pub is_one_sided: bool,
    /// The nearest point of any scenery, if that is within [`PROBE`].
    pub nearest: &'s dyn Fn(Vector) -> Option<Vector>,
}

impl Scenery<'_> {
    /// What becomes of a patch from this piece toward `body`, if it can't stay as it is. It may have no points left.
    pub fn smooth(&self, patch: &Patch, body: &Piece, reach: f32) -> Option<Patch> {
        let point = patch.deepest()?.position;
        let centre = body.centre();
        let faces = || self.piece.faces().take(if self.is_one_sided { 1 } else { usize::MAX });
        let mut facing = faces().filter(|face| face.height_of(centre) > 0.0).peekable();
        if facing.peek().is_none() {
            let is_behind = self.is_one_sided && self.piece.shape.as_triangle().is_some();
            return is_behind.then(|| Patch { normal: patch.normal, points: Default::default() });
        }
        let mut seam: Option<Plane> = None;
        for face in facing {
            if face.normal.dot(patch.normal) > PARALLEL {
                if self.piece.shape.as_triangle().is_some() || self.is_open(&face, point) {
                    return Some(Patch { normal: face.normal, points: patch.points.clone() });
                }
            } else if seam.is_none_or(|known| face.height_of(point) > known.height_of(point))
                && self.goes_on(&face, point, patch.normal)
            {
                seam = Some(face);
            }
        }
        seam.map(|face| self.patch_on(&face, body, reach))
    }

    /// Whether no other scenery lies against the face at that point.
    fn is_open(&self, face: &Plane, point: Vector) -> bool {
        let probe = face.project(point) + face.normal * PROBE;
        (self.nearest)(probe).is_none_or(|nearest| nearest.distance(probe) > 0.72 * PROBE)
    }

    /// Whether the surface goes on past the edge of `face` beside `point`, in a way that `normal` leans over.
    fn goes_on(&self, face: &Plane, point: Vector, normal: Vector) -> bool {
        let edge = self.piece.nearest(face.project(point));
        let Some(outward) = normal.reject_from_normalized(face.normal).try_normalize() else { return false };
        if face.height_of(edge) < -ON_FACE {
            return false;
        }
        let probe = edge + outward * PROBE;
        let leans_over = |next: Vector| next.distance(probe) < 0.7 * PROBE && normal.dot(next - edge) > 0.0;
        (self.nearest)(probe).is_some_and(leans_over) && self.is_open(face, edge)
    }

    /// The corners of `body` that are over the face. The neighbours see to the others.
    fn patch_on(&self, face: &Plane, body: &Piece, reach: f32) -> Patch {
        let corners = body.leading_corners(-face.normal).into_iter();
        let points = corners.map(|corner| PatchPoint { position: face.project(corner), gap: face.height_of(corner) });
        let is_over = |point: &PatchPoint| self.piece.nearest(point.position).distance(point.position) <= ON_FACE;
        Patch { normal: face.normal, points: points.filter(|point| point.gap <= reach).filter(is_over).collect() }
    }
}
