//! How far apart two boxes are, and where they touch. Most pairs are such, and parry takes several times as long over them.

use rapier3d::math::Matrix;

use super::piece::Gap;
use super::{Patch, PatchPoint, Pose, Vector};

/// A patch lies on a face unless two edges part the boxes better by this much, in metres.
const FACE_BIAS: f32 = 1e-3;
/// Two edges are parallel if the square of the sine between them is less.
const PARALLEL: f32 = 1e-5;

/// Two boxes, in the frame of the first.
#[derive(Clone, Copy)]
struct Pair {
    halves: [Vector; 2],
    /// Of the second.
    axes: Matrix,
    centre: Vector,
}

/// A convex polygon. Each of four cuts can add a corner to a box's face.
struct Polygon {
    corners: [Vector; 8],
    count: usize,
}

/// Between boxes with those halves. It may fall short of the truth where they are apart.
pub fn box_gap(halves: [Vector; 2], poses: [&Pose; 2]) -> Gap {
    let gap = Pair::new(halves, poses).gap(0.0);
    Gap { normal: poses[0].rotation * gap.normal, ..gap }
}

/// The points at which they are no more than `reach` apart. `None` if they are surely further.
pub fn box_patch(halves: [Vector; 2], [pose, other]: [&Pose; 2], reach: f32) -> Option<Patch> {
    let pair = Pair::new(halves, [pose, other]);
    let Gap { normal, .. } = Some(pair.gap(FACE_BIAS)).filter(|gap| gap.distance <= reach)?;
    let their_normal = pair.axes.transpose() * -normal;
    Some(if normal.abs().max_element() >= their_normal.abs().max_element() {
        pair.patch(normal, pose, reach)
    } else {
        pair.swapped().patch(their_normal, other, reach).flipped()
    })
}

impl Pair {
    fn new(halves: [Vector; 2], [pose, other]: [&Pose; 2]) -> Self {
        let relative = pose.inv_mul(other);
        Self { halves, axes: Matrix::from_quat(relative.rotation), centre: relative.translation }
    }

    fn swapped(self) -> Self {
        let axes = self.axes.transpose();
        Self { halves: [self.halves[1], self.halves[0]], axes, centre: axes * -self.centre }
    }

    /// In the direction in which they are furthest apart, or overlap least. Two edges have to beat the faces by `bias`.
    fn gap(&self, bias: f32) -> Gap {
        let Self { halves: [own, theirs], axes, centre } = *self;
        let (overlap, to_theirs) = (axes.abs(), axes.transpose());
        let own_faces = centre.abs() - own - overlap * theirs;
        let their_faces = (to_theirs * centre).abs() - theirs - overlap.transpose() * own;
        let (mut distance, mut normal) = if own_faces.max_element() >= their_faces.max_element() {
            (own_faces.max_element(), Vector::AXES[own_faces.max_position()])
        } else {
            (their_faces.max_element(), axes.col(their_faces.max_position()))
        };
        let by_faces = distance;
        // Each lane has one of the first's edges.
        let (next, last) = (|of: Vector| Vector::new(of.y, of.z, of.x), |of: Vector| Vector::new(of.z, of.x, of.y));
        for axis in 0..3 {
            let (edge, [a, b]) = (axes.col(axis), [(axis + 1) % 3, (axis + 2) % 3]);
            let own_reach = next(own) * last(edge).abs() + last(own) * next(edge).abs();
            let their_reach = overlap.col(b) * theirs[a] + overlap.col(a) * theirs[b];
            let squared_sines = next(edge) * next(edge) + last(edge) * last(edge);
            let gaps = (edge.cross(centre).abs() - own_reach - their_reach) / squared_sines.map(f32::sqrt);
            let gaps = Vector::select(squared_sines.cmpgt(Vector::splat(PARALLEL)), gaps, Vector::MIN);
            if gaps.max_element() > distance.max(by_faces + bias) {
                (distance, normal) = (gaps.max_element(), Vector::AXES[gaps.max_position()].cross(edge).normalize());
            }
        }
        Gap { distance, normal: normal * normal.dot(centre).signum() }
    }

    /// Cuts the second's leading face down to what is over the first's, which has that pose.
    fn patch(&self, normal: Vector, pose: &Pose, reach: f32) -> Patch {
        let (own, axis) = (self.halves[0], normal.abs().max_position());
        let mut face = self.leading_face(-normal);
        for side in [(axis + 1) % 3, (axis + 2) % 3] {
            face.clip(|corner| corner[side] - own[side]);
            face.clip(|corner| -corner[side] - own[side]);
        }
        let level = own[axis].copysign(normal[axis]);
        let mut patch = Patch { normal: pose.rotation * normal, points: Default::default() };
        for &corner in &face.corners[..face.count] {
            let height = corner[axis] - level;
            if height * normal[axis] <= reach {
                let position = pose * (corner - Vector::AXES[axis] * height);
                patch.points.push(PatchPoint { position, gap: height * normal[axis] });
            }
        }
        patch
    }

    fn leading_face(&self, direction: Vector) -> Polygon {
        let along = self.axes.transpose() * direction;
        let axis = along.abs().max_position();
        let [out, u, v] = [0, 1, 2].map(|turn| (axis + turn) % 3).map(|own| self.axes.col(own) * self.halves[1][own]);
        let middle = self.centre + out * along[axis].signum();
        let mut corners = [middle; 8];
        corners[..4].copy_from_slice(&[middle + u + v, middle + u - v, middle - u - v, middle - u + v]);
        Polygon { corners, count: 4 }
    }
}

impl Polygon {
    /// Keeps the part in which `height` isn't positive.
    #[inline(always)]
    fn clip(&mut self, height: impl Fn(Vector) -> f32) {
        if self.corners[..self.count].iter().all(|&corner| height(corner) <= 0.0) {
            return;
        }
        let (whole, count) = (self.corners, std::mem::take(&mut self.count));
        let mut from = whole[count - 1];
        for &to in &whole[..count] {
            let (start, end) = (height(from), height(to));
            if (start > 0.0) != (end > 0.0) {
                self.push(from.lerp(to, start / (start - end)));
            }
            if end <= 0.0 {
                self.push(to);
            }
            from = to;
        }
    }

    /// Rounding could give one too many, next to another.
    fn push(&mut self, corner: Vector) {
        if let Some(place) = self.corners.get_mut(self.count) {
            (*place, self.count) = (corner, self.count + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use rapier3d::math::Rotation;
    use rapier3d::parry::query;
    use rapier3d::parry::shape::Cuboid;

    use super::*;
    use crate::dice::Dice;
    use crate::geometry::Piece;

    #[test]
    fn boxes_overlap_and_touch_where_parry_has_it() {
        let mut dice = Dice::new(1, "box contacts");
        for turn in 0..3000 {
            let halves = [(); 2].map(|()| Vector::new(dice.unit(), dice.unit(), dice.unit()) + 0.05);
            let shapes = halves.map(Cuboid::new);
            let angle = if turn % 10 == 0 { 0.0 } else { 3.0 };
            let [first, mut second] = [0, 1].map(|index| {
                let rotation = Rotation::from_axis_angle(dice.direction().into(), angle * dice.signed());
                let pose = Pose::from_parts(Vector::from(dice.in_ball([true; 3])) * 0.04, rotation);
                Piece { shape: &shapes[index], pose }
            });
            let overlap = box_gap(halves, [&first.pose, &second.pose]);
            let wanted = query::contact(&first.pose, first.shape, &second.pose, second.shape, 0.0).unwrap().unwrap();
            assert!((overlap.distance - wanted.dist).abs() < 1e-3, "{turn}: {overlap:?} for {wanted:?}");
            second.pose.translation -= overlap.normal * (overlap.distance + 0.002);

            let patch = box_patch(halves, [&first.pose, &second.pose], 0.01).unwrap();
            let deepest = patch.deepest().unwrap_or_else(|| panic!("{turn}: no points"));
            assert!((deepest.gap + 0.002).abs() < 1.5 * FACE_BIAS, "{turn}: {patch:?}");
            for PatchPoint { position, gap } in patch.points {
                assert!(first.nearest(position).distance(position) <= gap.abs() + 1e-4, "{turn}");
                assert!(second.nearest(position).distance(position) <= 2.0 * gap.abs() + 1e-4, "{turn}");
            }
            second.pose.translation += overlap.normal * 0.02;
            assert!(box_patch(halves, [&first.pose, &second.pose], 0.01).is_none());
        }
    }
}
