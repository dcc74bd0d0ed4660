//! Cutting a closed mesh of any shape into convex cells that fill it.
//!
//! Space is split by the plane of one face after another. A cell with no face left in it is wholly inside the mesh if it
//! lies behind the last plane, and wholly outside if it lies before it.

use smallvec::SmallVec;

use crate::geometry::{Aabb, BoundingVolume, Convex, Form, Pose, Vector};
use crate::model::Mesh;

/// A corner that is nearer to a plane than this share of the mesh's size lies in it.
const FLATNESS: f32 = 2e-5;
/// Of so many of the largest faces in a cell, the one whose plane cuts the fewest others splits it.
const CANDIDATES: usize = 6;

#[derive(Clone)]
struct Polygon {
    corners: SmallVec<[Vector; 4]>,
    normal: Vector,
    area: f32,
}

/// `None` if it would take more than `most` cells.
pub fn convex_cells(mesh: &Mesh, most: usize) -> Option<Vec<Convex>> {
    let corner = |index: u32| Vector::from(mesh.vertices()[index as usize]);
    let mut faces: Vec<_> = mesh.triangles().iter().map(|triangle| Polygon::new(triangle.map(corner))).collect();
    faces.sort_by(|a, b| b.area.total_cmp(&a.area));
    let bounds = Aabb::from_points(mesh.vertices().iter().map(|&vertex| vertex.into()));
    let size = bounds.extents().max_element();
    let room = Convex::of(&Form::Box { half: bounds.loosened(size / 10.0).half_extents() })?;
    let mut pending = vec![(room.moved(&Pose::from_translation(bounds.center())), faces)];
    let (mut cells, tolerance) = (Vec::new(), FLATNESS * size);
    while let Some((cell, faces)) = pending.pop().filter(|_| cells.len() <= most) {
        let cuts = |plane: &&Polygon| faces.iter().filter(|face| face.sides_of(plane, tolerance) == [true; 2]).count();
        let plane = faces.iter().take(CANDIDATES).min_by_key(cuts)?;
        let distance = plane.normal.dot(plane.corners[0]);
        let [behind, before] = [1.0, -1.0].map(|sign| {
            let others = faces.iter().filter(|face| !std::ptr::eq(*face, plane));
            others.filter_map(|face| face.behind(plane.normal * sign, distance * sign, tolerance)).collect::<Vec<_>>()
        });
        if !before.is_empty() {
            pending.extend(cell.clone().clipped(-plane.normal, -distance).map(|cell| (cell, before)));
        }
        match cell.clipped(plane.normal, distance) {
            Some(cell) if behind.is_empty() => cells.push(cell),
            inner => pending.extend(inner.map(|cell| (cell, behind))),
        }
    }
    (cells.len() <= most).then_some(cells)
}

impl Polygon {
    fn new([a, b, c]: [Vector; 3]) -> Self {
        let (normal, area) = (b - a).cross(c - a).normalize_and_length();
        Self { corners: [a, b, c].into_iter().collect(), normal, area }
    }

    /// Whether it reaches behind the plane of another, and whether before it.
    fn sides_of(&self, plane: &Polygon, tolerance: f32) -> [bool; 2] {
        let heights = || self.corners.iter().map(|&corner| plane.normal.dot(corner - plane.corners[0]));
        [heights().any(|height| height < -tolerance), heights().any(|height| height > tolerance)]
    }

    /// The part of it that lies behind a plane. One that lies in the plane has none.
    fn behind(&self, normal: Vector, distance: f32, tolerance: f32) -> Option<Self> {
        let height = |corner: Vector| normal.dot(corner) - distance;
        if self.corners.iter().all(|&corner| height(corner) >= -tolerance) {
            return None;
        }
        let mut corners = SmallVec::new();
        for (&from, &to) in self.corners.iter().zip(self.corners.iter().cycle().skip(1)) {
            let [start, end] = [from, to].map(height);
            corners.extend((start <= tolerance).then_some(from));
            if start.min(end) < -tolerance && start.max(end) > tolerance {
                corners.push(from + (to - from) * (start / (start - end)));
            }
        }
        Some(Self { corners, ..*self })
    }
}
