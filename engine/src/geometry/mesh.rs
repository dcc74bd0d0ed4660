//! Triangle meshes, which may be concave or open.

use std::sync::OnceLock;

use brisance_rules::vocabulary::Side;
use rapier3d::parry::query::{PointQuery, Ray};
use rapier3d::parry::shape::{ConvexPolyhedron, SharedShape, TriMesh};
use smallvec::SmallVec;

use super::Edge;
use super::{Aabb, Crossing, Pose, Vector};
use crate::model::Mesh;

/// How far a vertex may stand out of a face's plane in a mesh that still counts as convex.
const CONVEX_TOLERANCE: f32 = 1e-4;
/// Larger meshes aren't tried for convexity, which takes the square of their size.
const MAX_CONVEX_TRIANGLES: usize = 256;

pub struct MeshForm {
    pub bounds: Aabb,
    /// If it is closed and convex: its faces, each an outward normal and a distance.
    pub planes: Option<Vec<(Vector, f32)>>,
    /// See [`Form::core`](super::Form::core).
    pub core: Vector,
    triangles: SharedShape,
    hull: Option<SharedShape>,
    sides: Vec<Side>,
    edges: OnceLock<Vec<Edge>>,
    pub is_closed: bool,
}

impl MeshForm {
    pub fn new(mesh: &Mesh) -> Self {
        let vertices: Vec<_> = mesh.vertices().iter().map(|&vertex| Vector::from(vertex)).collect();
        let triangles = TriMesh::new(vertices.clone(), mesh.triangles().to_vec()).expect("a mesh has triangles");
        let is_closed = mesh.open_edge().is_none();
        let is_small = mesh.triangles().len() <= MAX_CONVEX_TRIANGLES;
        let has_bulk = |hull: &SharedShape| hull.mass_properties(1.0).mass() > 1e-9;
        let (bounds, planes) =
            (triangles.local_aabb(), (is_closed && is_small).then(|| convex_planes(&triangles)).flatten());
        let room = |&(normal, distance): &(Vector, f32)| {
            (distance - normal.dot(bounds.center())) / normal.abs().dot(bounds.half_extents())
        };
        let share = planes.iter().flatten().map(room).reduce(f32::min).filter(|share| share.is_finite());
        let own_hull = planes.as_ref().and_then(|_| SharedShape::convex_mesh(vertices.clone(), mesh.triangles()));
        Self {
            bounds,
            planes,
            core: bounds.half_extents() * share.unwrap_or_default().clamp(0.0, 1.0),
            hull: own_hull.or_else(|| super::hull::hull_of(&vertices).map(SharedShape::new)).filter(has_bulk),
            triangles: SharedShape::new(triangles),
            sides: mesh.sides().to_vec(),
            edges: OnceLock::new(),
            is_closed,
        }
    }

    fn triangles(&self) -> &TriMesh {
        self.triangles.as_trimesh().expect("it was made from one")
    }

    pub fn edges(&self) -> &[Edge] {
        self.edges
            .get_or_init(|| Edge::of_triangles(self.triangles().triangles().map(|own| [own.a, own.b, own.c]), true))
    }

    pub fn hull(&self) -> Option<&ConvexPolyhedron> {
        self.hull.as_ref()?.as_convex_polyhedron()
    }

    pub fn collider(&self, moves: bool) -> (SharedShape, Pose) {
        match &self.hull {
            Some(hull) if moves || self.planes.is_some() => (hull.clone(), Pose::IDENTITY),
            // A flat mesh has no hull, and a body needs some bulk.
            None if moves => {
                let half = self.bounds.half_extents().max(Vector::splat(0.005));
                (SharedShape::cuboid(half.x, half.y, half.z), Pose::from_translation(self.bounds.center()))
            }
            _ => (self.triangles.clone(), Pose::IDENTITY),
        }
    }

    pub fn nearest(&self, point: Vector) -> Vector {
        if self.contains(point) { point } else { self.triangles().project_local_point(point, true).point }
    }

    fn contains(&self, point: Vector) -> bool {
        self.is_closed
            && self.bounds.contains_local_point(point)
            && self
                .crossings(point, Vector::Z)
                .iter()
                .find(|crossing| crossing.distance > 0.0)
                .is_some_and(|next| !next.is_entry)
    }

    pub fn crossings(&self, origin: Vector, direction: Vector) -> SmallVec<[Crossing; 4]> {
        // Starting just outside the mesh keeps the precision of a line that comes from afar.
        let start = (self.bounds.center() - origin).dot(direction) - self.bounds.extents().length();
        let ray = Ray::new(origin + direction * start, direction);
        let mesh = self.triangles();
        let near = mesh.bvh().leaves(|node| super::scene::meets(&node.aabb(), &ray, f32::MAX, 1e-4));
        let mut found: SmallVec<[_; 4]> = near
            .filter_map(|index| {
                let triangle = mesh.triangle(index);
                let (distance, normal) = pierce(&ray, triangle.a, triangle.b, triangle.c)?;
                let (is_entry, side) = (normal.dot(direction) < 0.0, self.sides[index as usize]);
                Some(Crossing { distance: distance + start, is_entry, normal, side })
            })
            .collect();
        found.sort_by(|a, b| a.distance.total_cmp(&b.distance).then(b.is_entry.cmp(&a.is_entry)));
        // A line through an edge meets both of its triangles.
        found.dedup_by(|next, kept| next.is_entry == kept.is_entry && next.distance - kept.distance < 1e-4);
        found
    }
}

/// Where a ray meets a triangle, and its normal. Edges count, so that no ray slips between two.
fn pierce(ray: &Ray, a: Vector, b: Vector, c: Vector) -> Option<(f32, Vector)> {
    const SLACK: f32 = 1e-5;

    let normal = (b - a).cross(c - a);
    let facing = normal.dot(ray.dir);
    let swept = (a - ray.origin).cross(ray.dir);
    let (u, v) = ((c - a).dot(swept) / facing, -(b - a).dot(swept) / facing);
    (u >= -SLACK && v >= -SLACK && u + v <= 1.0 + SLACK)
        .then(|| ((a - ray.origin).dot(normal) / facing, normal.normalize()))
}

fn convex_planes(mesh: &TriMesh) -> Option<Vec<(Vector, f32)>> {
    let mut planes: Vec<(Vector, f32)> = Vec::new();
    for triangle in mesh.triangles() {
        let normal = triangle.scaled_normal().try_normalize()?;
        let distance = normal.dot(triangle.a);
        if mesh.vertices().iter().any(|&vertex| normal.dot(vertex) > distance + CONVEX_TOLERANCE) {
            return None;
        }
        if !planes.iter().any(|&(known, _)| known.abs_diff_eq(normal, 1e-5)) {
            planes.push((normal, distance));
        }
    }
    Some(planes)
}
