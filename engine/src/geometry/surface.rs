//! The ground as a surface that lines can meet.

use rapier3d::parry::query::Ray;
use rapier3d::parry::shape::{SharedShape, TriMeshFlags};

use super::Vector;
use crate::model::{Ground, MAX_LENGTH, Mesh, Relief};

/// How far a meshed ground reaches past its hills and trenches, in metres. It gets there in steps,
/// because a huge triangle beside a small one spoils contacts.
const SKIRT: [f32; 4] = [20.0, 200.0, 2_000.0, 20_000.0];

#[derive(Clone)]
pub enum Surface {
    None,
    /// At z = 0.
    Plane,
    Mesh(SharedShape),
}

impl Surface {
    pub fn new(ground: &Ground) -> Self {
        match ground.relief {
            Relief::None => Self::None,
            Relief::Plane if ground.trenches.is_empty() => Self::Plane,
            _ => mesh(ground).map_or(Self::Plane, Self::Mesh),
        }
    }

    pub fn collider(&self) -> Option<SharedShape> {
        match self {
            Self::None => None,
            Self::Plane => Some(SharedShape::halfspace(Vector::Z)),
            Self::Mesh(shape) => Some(shape.clone()),
        }
    }

    /// Its triangles, to draw. A fine height field is sampled on a coarser grid. A plane has none.
    pub fn outline(&self, ground: &Ground) -> Option<Mesh> {
        const MOST_LINES: usize = 100;

        let Self::Mesh(shape) = self else { return None };
        let own = shape.as_trimesh()?;
        let (Relief::Hills(hills), true) = (&ground.relief, own.indices().len() > 2 * MOST_LINES * MOST_LINES) else {
            return Mesh::new(own.vertices().iter().map(|&vertex| vertex.into()).collect(), own.indices()).ok();
        };
        let [xs, ys] = hills.lines().map(|lines| {
            let (first, last) = (lines[0], lines[lines.len() - 1]);
            let within = (0..MOST_LINES).map(|step| first + (last - first) * step as f32 / (MOST_LINES - 1) as f32);
            [first - SKIRT[2]].into_iter().chain(within).chain([last + SKIRT[2]]).collect::<Vec<_>>()
        });
        let vertex = |x, y| [x, y, self.height(Vector::new(x, y, 0.0)).unwrap_or_default()];
        let (row, vertices) =
            (xs.len() as u32, ys.iter().flat_map(|&y| xs.iter().map(move |&x| vertex(x, y))).collect());
        let corners = (0..row * (row - 1)).filter(|corner| corner % row + 1 < row);
        Mesh::new(
            vertices,
            &corners.flat_map(|at| [[at, at + 1, at + row + 1], [at, at + row + 1, at + row]]).collect::<Vec<_>>(),
        )
        .ok()
    }

    /// Round all that rises above the plain.
    pub fn relief_bounds(&self) -> Option<super::Aabb> {
        if let Self::Mesh(shape) = self { Some(shape.compute_local_aabb()) } else { None }
    }

    /// The crests and the lips of trenches that may reach into `bounds`.
    pub fn edges(&self, bounds: &super::Aabb) -> Vec<super::Edge> {
        let Some(mesh) = (if let Self::Mesh(shape) = self { shape.as_trimesh() } else { None }) else {
            return Vec::new();
        };
        let triangles = mesh.bvh().intersect_aabb(bounds).map(|index| mesh.triangle(index));
        super::Edge::of_triangles(triangles.map(|own| [own.a, own.b, own.c]), false)
    }

    /// The height of the ground under or over `point`.
    #[inline]
    pub fn height(&self, point: Vector) -> Option<f32> {
        match self {
            Self::None => None,
            Self::Plane => Some(0.0),
            Self::Mesh(shape) => {
                let top = shape.compute_local_aabb().maxs.z + 1.0;
                shape
                    .cast_local_ray(&Ray::new(point.with_z(top), -Vector::Z), 4.0 * MAX_LENGTH, false)
                    .map(|depth| top - depth)
            }
        }
    }

    /// `point`, raised to `clearance` above the ground if it is lower.
    #[inline]
    pub fn lift(&self, point: Vector, clearance: f32) -> Vector {
        self.height(point).map_or(point, |height| point.with_z(point.z.max(height + clearance)))
    }

    /// How far along a segment it meets the ground, and the normal there.
    #[inline]
    pub fn cast(&self, origin: Vector, direction: Vector, length: f32) -> Option<(f32, Vector)> {
        match self {
            Self::None => None,
            Self::Plane => (origin.z + direction.z * length < 0.0)
                .then(|| ((-origin.z / direction.z).max(0.0).min(length), Vector::Z)),
            Self::Mesh(shape) => {
                let hit = shape.cast_local_ray_and_get_normal(&Ray::new(origin, direction), length, false)?;
                Some((hit.time_of_impact, hit.normal * -hit.normal.dot(direction).signum()))
            }
        }
    }
}

/// A grid with a line for every row of heights and every edge of a trench. Each cell is two
/// triangles, with a wall wherever its neighbour is dug to another depth.
fn mesh(ground: &Ground) -> Option<SharedShape> {
    let hills = if let Relief::Hills(hills) = &ground.relief { Some(hills) } else { None };
    let mut lines = hills.map(|hills| hills.lines()).unwrap_or_default();
    for (axis, lines) in lines.iter_mut().enumerate() {
        lines.extend(ground.trenches.iter().flat_map(|(area, _)| [area.min[axis], area.max[axis]]));
        lines.retain(|at| at.is_finite());
        lines.sort_by(f32::total_cmp);
        let (first, last) = (*lines.first()?, *lines.last()?);
        lines.extend(SKIRT.iter().flat_map(|reach| [first - reach, last + reach]));
        lines.sort_by(f32::total_cmp);
        lines.dedup_by(|next, kept| *next - *kept < 1e-4);
    }
    let [xs, ys] = &lines;
    let depth = |i: usize, j: usize| {
        let (x, y) = ((xs[i] + xs[i + 1]) / 2.0, (ys[j] + ys[j + 1]) / 2.0);
        ground
            .trenches
            .iter()
            .filter(|(area, _)| area.contains(x, y))
            .fold(0.0, |deepest, (_, depth)| depth.max(deepest))
    };
    let corner = |i: usize, j: usize, depth: f32| {
        Vector::new(xs[i], ys[j], hills.map_or(0.0, |h| h.height(xs[i], ys[j])) - depth)
    };
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    let mut quad = |corners: [Vector; 4]| {
        let first = vertices.len() as u32;
        vertices.extend(corners);
        triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
    };
    for (i, j) in (0..xs.len() - 1).flat_map(|i| (0..ys.len() - 1).map(move |j| (i, j))) {
        let own = depth(i, j);
        quad([corner(i, j, own), corner(i + 1, j, own), corner(i + 1, j + 1, own), corner(i, j + 1, own)]);
        if let Some(west) = (i > 0).then(|| depth(i - 1, j)).filter(|&west| west != own) {
            quad([corner(i, j, west), corner(i, j, own), corner(i, j + 1, own), corner(i, j + 1, west)]);
        }
        if let Some(south) = (j > 0).then(|| depth(i, j - 1)).filter(|&south| south != own) {
            quad([corner(i, j, south), corner(i + 1, j, south), corner(i + 1, j, own), corner(i, j, own)]);
        }
    }
    SharedShape::trimesh_with_flags(vertices, triangles, TriMeshFlags::MERGE_DUPLICATE_VERTICES).ok()
}
