//! The edges of a shape that something can bend round.

use rapier3d::math::Vector2;

use super::{Pose, Vector};

/// Two faces that meet at less than this sine of an angle are one.
const LEAST_FOLD: f32 = 0.005;
/// A round shape counts as a prism of so many sides.
const SIDES: usize = 12;

/// Where two faces meet in a ridge, or where a sheet ends.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub ends: [Vector; 2],
    /// Of its two faces.
    pub normals: [Vector; 2],
    /// Away from both faces.
    pub outward: Vector,
}

impl Edge {
    fn between(ends: [Vector; 2], normals: [Vector; 2]) -> Self {
        Self { ends, normals, outward: (normals[0] + normals[1]).normalize_or_zero() }
    }

    pub fn moved(&self, pose: &Pose) -> Self {
        Self {
            ends: self.ends.map(|end| pose.transform_point(end)),
            normals: self.normals.map(|normal| pose.rotation * normal),
            outward: pose.rotation * self.outward,
        }
    }

    pub(super) fn of_box(half: Vector) -> Vec<Self> {
        let outline = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]];
        Self::of_prism(&outline.map(|signs| Vector2::from(signs) * half.truncate()), half.z)
    }

    /// Those of the prism that lies close round it.
    pub(super) fn of_cylinder(radius: f32, half_height: f32) -> Vec<Self> {
        let step = std::f32::consts::TAU / SIDES as f32;
        let corner = |index: usize| {
            let (y, x) = libm::sincosf(step * index as f32);
            Vector2::new(x, y) * radius / libm::cosf(step / 2.0)
        };
        Self::of_prism(&std::array::from_fn::<_, SIDES, _>(corner), half_height)
    }

    /// The outline runs counter-clockwise.
    fn of_prism(outline: &[Vector2], half_height: f32) -> Vec<Self> {
        let corner = |index: usize, z: f32| outline[index % outline.len()].extend(z);
        let side = |index: usize| (corner(index + 1, 0.0) - corner(index, 0.0)).cross(Vector::Z).normalize_or_zero();
        let edges = |index: usize| {
            let rim =
                |z: f32| Self::between([corner(index, z), corner(index + 1, z)], [side(index), Vector::Z * z.signum()]);
            let upright = [-half_height, half_height].map(|z| corner(index + 1, z));
            [rim(-half_height), rim(half_height), Self::between(upright, [side(index), side(index + 1)])]
        };
        (0..outline.len()).flat_map(edges).collect()
    }

    /// The ridges between triangles, and with `has_borders` the sides that no two of them share.
    pub(super) fn of_triangles(triangles: impl Iterator<Item = [Vector; 3]>, has_borders: bool) -> Vec<Self> {
        let bits = |point: Vector| (point + 0.0).to_array().map(f32::to_bits);
        let mut sides = Vec::new();
        for [a, b, c] in triangles {
            let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
            for ends in [[a, b], [b, c], [c, a]] {
                let [from, to] = ends.map(bits);
                sides.push(((from.min(to), from.max(to), from < to), ends, normal));
            }
        }
        sides.sort_by_key(|&(key, _, normal)| (key, bits(normal)));

        let away = |ends: [Vector; 2], normal: Vector| (ends[1] - ends[0]).cross(normal).normalize_or_zero();
        let shared = sides.chunk_by(|(a, ..), (b, ..)| (a.0, a.1) == (b.0, b.1));
        let edge = |sides: &[(_, [Vector; 2], Vector)]| match *sides {
            [(_, ends, normal)] if has_borders => {
                Some(Self { ends, normals: [normal, -normal], outward: away(ends, normal) })
            }
            [(_, ends, first), (_, _, second)] if away(ends, first).dot(second) > LEAST_FOLD => {
                Some(Self::between(ends, [first, second]))
            }
            _ => None,
        };
        shared.filter_map(edge).collect()
    }
}
