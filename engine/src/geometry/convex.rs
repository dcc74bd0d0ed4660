//! Convex polyhedra, and cutting them with planes.

use rapier3d::parry::shape::ConvexPolyhedron;
use smallvec::SmallVec;

use super::hull::hull_of;
use super::{Aabb, Form, Pose, Vector};
use crate::model::Mesh;

/// A round shape has so many corners round its axis.
const SEGMENTS: u32 = 16;

#[derive(Clone)]
pub struct Convex {
    faces: Vec<Face>,
}

#[derive(Clone)]
struct Face {
    /// Outward.
    normal: Vector,
    /// Counter-clockwise as seen from outside.
    corners: Corners,
}

type Corners = SmallVec<[Vector; 6]>;

impl Convex {
    /// Round shapes come out a little small, and a concave mesh as its hull. A flat one has none.
    pub fn of(form: &Form) -> Option<Self> {
        let points = match *form {
            Form::Box { half } => return Some(Self::cuboid(half)),
            Form::Cylinder { radius, half_height } => rims(radius, half_height).collect::<Vec<_>>(),
            Form::Capsule { radius, half_length } => {
                let latitudes = (0..SEGMENTS / 4)
                    .map(turn)
                    .flat_map(|(sine, cosine)| rims(radius * cosine, half_length + radius * sine));
                latitudes.chain([1.0, -1.0].map(|end| Vector::Z * end * (half_length + radius))).collect()
            }
            Form::Mesh(ref mesh) => return mesh.hull().map(Self::from_hull),
        };
        hull_of(&points).as_ref().map(Self::from_hull)
    }

    fn cuboid(half: Vector) -> Self {
        let face = |index: usize| {
            let sign = if index < 3 { 1.0 } else { -1.0 };
            let [normal, u, v] = [0, 1, 2].map(|turn| Vector::AXES[(index + turn) % 3]);
            let corners = [u + v * sign, v * sign - u, -u - v * sign, u - v * sign];
            Face {
                normal: normal * sign,
                corners: corners.iter().map(|&corner| (normal * sign + corner) * half).collect(),
            }
        };
        Self { faces: (0..6).map(face).collect() }
    }

    fn from_hull(hull: &ConvexPolyhedron) -> Self {
        let faces = hull.faces().iter().map(|face| {
            let indices = &hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize..];
            let corners =
                indices[..face.num_vertices_or_edges as usize].iter().map(|&index| hull.points()[index as usize]);
            Face::through(corners.collect(), face.normal)
        });
        Self { faces: faces.collect() }
    }

    pub fn moved(mut self, pose: &Pose) -> Self {
        self.faces.iter_mut().for_each(|face| face.normal = pose.rotation * face.normal);
        self.map_corners(|corner| pose.transform_point(corner))
    }

    /// Grown or shrunk about its centre.
    pub fn with_bulk(self, wanted: f32) -> Self {
        let (bulk, centre) = self.bulk();
        self.map_corners(|corner| centre + (corner - centre) * libm::cbrtf(wanted / bulk))
    }

    fn map_corners(mut self, change: impl Fn(Vector) -> Vector) -> Self {
        self.faces.iter_mut().flat_map(|face| &mut face.corners).for_each(|corner| *corner = change(*corner));
        self
    }

    /// Each as often as it has faces.
    pub fn corners(&self) -> impl Iterator<Item = Vector> + Clone {
        self.faces.iter().flat_map(|face| face.corners.iter().copied())
    }

    /// Each face's outward normal, and its distance from the origin.
    pub fn planes(&self) -> impl Iterator<Item = (Vector, f32)> + Clone {
        self.faces.iter().map(|face| (face.normal, face.normal.dot(face.corners[0])))
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::from_points(self.corners())
    }

    pub fn width(&self, direction: Vector) -> f32 {
        let along = self.corners().map(|corner| corner.dot(direction));
        along.clone().fold(f32::MIN, f32::max) - along.fold(f32::MAX, f32::min)
    }

    /// Its volume in cubic metres, and its centre.
    pub fn bulk(&self) -> (f32, Vector) {
        let apex = self.faces[0].corners[0];
        let cones = self.triangles().map(|corners| corners.map(|corner| corner - apex));
        let (sixfold, moment) = cones.fold((0.0, Vector::ZERO), |(sum, moment), [a, b, c]| {
            let cone = a.dot(b.cross(c));
            (sum + cone, moment + (a + b + c) * cone)
        });
        (sixfold / 6.0, apex + moment / (4.0 * sixfold).max(f32::MIN_POSITIVE))
    }

    fn triangles(&self) -> impl Iterator<Item = [Vector; 3]> {
        self.faces
            .iter()
            .flat_map(|Face { corners, .. }| corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]]))
    }

    /// What of it lies behind a plane.
    pub fn clipped(mut self, normal: Vector, distance: f32) -> Option<Self> {
        let (height, mut rim) = (|corner: Vector| normal.dot(corner) - distance, Corners::new());
        self.faces.retain_mut(|face| {
            if face.corners.iter().any(|&corner| height(corner) > 0.0) {
                face.corners = clip(&face.corners, height, &mut rim);
            }
            face.corners.len() >= 3
        });
        self.faces.extend((rim.len() >= 3).then(|| Face::through(rim, normal)));
        (self.faces.len() >= 4).then_some(self)
    }

    pub fn to_mesh(&self) -> Option<Mesh> {
        let mut vertices = Vec::new();
        let mut index_of = |corner: Vector| {
            let known = vertices.iter().position(|&known| known == corner.to_array());
            known.unwrap_or_else(|| {
                vertices.push(corner.to_array());
                vertices.len() - 1
            }) as u32
        };
        let triangles: Vec<_> = self.triangles().map(|corners| corners.map(&mut index_of)).collect();
        Mesh::new(vertices, &triangles).ok()
    }
}

/// The sine and cosine of so many segments.
fn turn(segments: u32) -> (f32, f32) {
    libm::sincosf(std::f32::consts::TAU * segments as f32 / SEGMENTS as f32)
}

/// Two circles about the Z axis, so far above and below the origin.
fn rims(radius: f32, height: f32) -> impl Iterator<Item = Vector> {
    (0..SEGMENTS).map(turn).flat_map(move |(y, x)| [-height, height].map(|z| Vector::new(radius * x, radius * y, z)))
}

/// The part of a polygon at or below height 0. Its new corners are added to `rim`.
///
/// Parry's clipping would give an edge's two faces points that differ in their last bits, and the mesh would leak.
fn clip(corners: &[Vector], height: impl Fn(Vector) -> f32, rim: &mut Corners) -> Corners {
    let mut kept = Corners::new();
    for (index, &corner) in corners.iter().enumerate() {
        let next = corners[(index + 1) % corners.len()];
        let is_inside = height(corner) <= 0.0;
        kept.extend(is_inside.then_some(corner));
        if is_inside != (height(next) <= 0.0) {
            let (inner, outer) = if is_inside { (corner, next) } else { (next, corner) };
            let crossing = inner + (outer - inner) * (height(inner) / (height(inner) - height(outer)));
            kept.push(crossing);
            rim.extend((!rim.contains(&crossing)).then_some(crossing));
        }
    }
    kept
}

impl Face {
    /// From its corners in any order.
    fn through(mut corners: Corners, normal: Vector) -> Self {
        let (middle, u) = (corners.iter().sum::<Vector>() / corners.len() as f32, normal.any_orthonormal_vector());
        let angle = |corner: &Vector| libm::atan2f((*corner - middle).dot(normal.cross(u)), (*corner - middle).dot(u));
        corners.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
        Self { normal, corners }
    }
}
