//! Triangle meshes, which may be concave or open.

use std::sync::{Arc, OnceLock};

use rapier3d::parry::query::{PointQuery, Ray};
use rapier3d::parry::shape::{ConvexPolyhedron, SharedShape, Triangle};
use smallvec::SmallVec;

use super::Edge;
use super::{Aabb, Crossing, Pose, Vector};
use crate::model::Mesh;

/// How far a vertex may stand out of a face's plane in a mesh that still counts as convex.
const CONVEX_TOLERANCE: f32 = 1e-4;
/// Larger meshes aren't tried for convexity, which takes the square of their size.
const MAX_CONVEX_TRIANGLES: usize = 256;
/// A mesh with no more is searched triangle by triangle. A blast makes such shards by the thousand, and a tree is slow to build.
const FEW_TRIANGLES: usize = 32;

pub struct MeshForm {
    pub bounds: Aabb,
    /// If it is closed and convex: its faces, each an outward normal and a distance.
    pub planes: Option<Vec<(Vector, f32)>>,
    /// See [`Form::core`](super::Form::core).
    pub core: Vector,
    mesh: Arc<Mesh>,
    /// The triangles in a tree.
    tree: OnceLock<SharedShape>,
    hull: Option<SharedShape>,
    edges: OnceLock<Vec<Edge>>,
    pub is_closed: bool,
}

impl MeshForm {
    pub fn new(mesh: Arc<Mesh>) -> Self {
        let is_closed = mesh.open_edge().is_none();
        let bounds = Aabb::from_points(triangles(&mesh).flat_map(|own| [own.a, own.b, own.c]));
        let may_be_convex = is_closed && mesh.triangles().len() <= MAX_CONVEX_TRIANGLES;
        let planes = may_be_convex.then(|| convex_planes(&mesh)).flatten();
        let room = |&(normal, distance): &(Vector, f32)| {
            (distance - normal.dot(bounds.center())) / normal.abs().dot(bounds.half_extents())
        };
        let share = planes.iter().flatten().map(room).reduce(f32::min).filter(|share| share.is_finite());
        let core = bounds.half_extents() * share.unwrap_or_default().clamp(0.0, 1.0);
        let hull = hull_with_bulk(&mesh, planes.is_some());
        let form = Self { bounds, planes, core, mesh, tree: OnceLock::new(), hull, edges: OnceLock::new(), is_closed };
        if !form.is_small() {
            // No tick is to wait for it.
            form.tree();
        }
        form
    }

    fn is_small(&self) -> bool {
        self.mesh.triangles().len() <= FEW_TRIANGLES
    }

    fn tree(&self) -> &SharedShape {
        let build = || SharedShape::trimesh(vertices(&self.mesh).collect(), self.mesh.triangles().to_vec());
        self.tree.get_or_init(|| build().expect("a mesh has triangles"))
    }

    pub fn edges(&self) -> &[Edge] {
        self.edges.get_or_init(|| Edge::of_triangles(triangles(&self.mesh).map(|own| [own.a, own.b, own.c]), true))
    }

    /// No point of it lies further in that direction.
    pub fn reach_along(&self, direction: Vector) -> f32 {
        if self.is_small() {
            vertices(&self.mesh).map(|vertex| vertex.dot(direction)).fold(f32::MIN, f32::max)
        } else {
            self.bounds.center().dot(direction) + self.bounds.half_extents().dot(direction.abs())
        }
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
            _ => (self.tree().clone(), Pose::IDENTITY),
        }
    }

    pub fn nearest(&self, point: Vector) -> Vector {
        if self.contains(point) {
            return point;
        }
        if !self.is_small() {
            return self.tree().project_local_point(point, true).point;
        }
        // From afar it is most often a corner, which for a convex mesh is quick to tell: all the others lie behind it.
        if self.planes.is_some()
            && let Some(corner) = vertices(&self.mesh).min_by_key(|corner| corner.distance_squared(point).to_bits())
            && vertices(&self.mesh).all(|other| (other - corner).dot(point - corner) <= 0.0)
        {
            return corner;
        }
        let faces_it = |own: &Triangle| self.planes.is_none() || own.scaled_normal().dot(point - own.a) > 0.0;
        let feet = triangles(&self.mesh).filter(faces_it).map(|own| own.project_local_point(point, true).point);
        feet.min_by_key(|foot| foot.distance_squared(point).to_bits()).unwrap_or(point)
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
        let mut found = SmallVec::<[_; 4]>::new();
        let meet = |index: u32| {
            let Triangle { a, b, c } = triangle(&self.mesh, index as usize);
            if let Some((distance, normal)) = pierce(&ray, a, b, c) {
                let (is_entry, side) = (normal.dot(direction) < 0.0, self.mesh.sides()[index as usize]);
                found.push(Crossing { distance: distance + start, is_entry, normal, side });
            }
        };
        if self.is_small() {
            (0..self.mesh.triangles().len() as u32).for_each(meet);
        } else if let Some(tree) = self.tree().as_trimesh() {
            tree.bvh().leaves(|node| super::scene::meets(&node.aabb(), &ray, f32::MAX, 1e-4)).for_each(meet);
        }
        found.sort_by(|a, b| a.distance.total_cmp(&b.distance).then(b.is_entry.cmp(&a.is_entry)));
        // A line through an edge meets both of its triangles.
        found.dedup_by(|next, kept| next.is_entry == kept.is_entry && next.distance - kept.distance < 1e-4);
        found
    }
}

fn vertices(mesh: &Mesh) -> impl Iterator<Item = Vector> {
    mesh.vertices().iter().map(|&vertex| Vector::from(vertex))
}

fn triangle(mesh: &Mesh, index: usize) -> Triangle {
    let corner = |number: usize| Vector::from(mesh.vertices()[mesh.triangles()[index][number] as usize]);
    Triangle::new(corner(0), corner(1), corner(2))
}

fn triangles(mesh: &Mesh) -> impl Iterator<Item = Triangle> {
    (0..mesh.triangles().len()).map(|index| triangle(mesh, index))
}

/// `None` for a mesh that is all but flat.
fn hull_with_bulk(mesh: &Mesh, is_convex: bool) -> Option<SharedShape> {
    const LEAST_BULK: f32 = 1e-9;

    if let Some(own) = is_convex.then(|| SharedShape::convex_mesh(vertices(mesh).collect(), mesh.triangles())).flatten()
    {
        let apex = triangle(mesh, 0).a;
        let sixfold: f32 = triangles(mesh).map(|own| own.scaled_normal().dot(own.a - apex)).sum();
        return (sixfold / 6.0 > LEAST_BULK).then_some(own);
    }
    let hull = super::hull::hull_of(&vertices(mesh).collect::<Vec<_>>()).map(SharedShape::new);
    hull.filter(|hull| hull.mass_properties(1.0).mass() > LEAST_BULK)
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

fn convex_planes(mesh: &Mesh) -> Option<Vec<(Vector, f32)>> {
    let mut planes: Vec<(Vector, f32)> = Vec::with_capacity(8);
    for triangle in triangles(mesh) {
        let normal = triangle.scaled_normal().try_normalize()?;
        let distance = normal.dot(triangle.a);
        if vertices(mesh).any(|vertex| normal.dot(vertex) > distance + CONVEX_TOLERANCE) {
            return None;
        }
        if !planes.iter().any(|&(known, _)| known.abs_diff_eq(normal, 1e-5)) {
            planes.push((normal, distance));
        }
    }
    Some(planes)
}
