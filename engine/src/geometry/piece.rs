//! Convex pieces of colliders: how far apart two are, and where they touch.

use rapier3d::parry::query::{self, ContactManifold, DefaultQueryDispatcher, PersistentQueryDispatcher, sat};
use rapier3d::parry::shape::{PolygonalFeature, Shape, TypedShape};
use smallvec::SmallVec;

use super::box_contact::{box_gap, box_patch};
use super::{Aabb, Pose, Vector};

/// A convex shape in its place: a whole collider, or one triangle of a mesh.
#[derive(Clone, Copy)]
pub struct Piece<'s> {
    pub shape: &'s dyn Shape,
    pub pose: Pose,
}

#[derive(Clone, Copy, Debug)]
pub struct Gap {
    /// Negative where two pieces overlap. Between boxes and triangles it may fall short of the truth.
    pub distance: f32,
    /// From the first piece toward the second.
    pub normal: Vector,
}

/// Where two pieces touch, or nearly.
#[derive(Clone, Debug)]
pub struct Patch {
    /// From the first piece toward the second.
    pub normal: Vector,
    pub points: SmallVec<[PatchPoint; 4]>,
}

#[derive(Clone, Copy, Debug)]
pub struct PatchPoint {
    /// On the first piece.
    pub position: Vector,
    pub gap: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Plane {
    /// Outward.
    pub normal: Vector,
    pub point: Vector,
}

impl Plane {
    pub fn height_of(&self, point: Vector) -> f32 {
        (point - self.point).dot(self.normal)
    }

    pub fn project(&self, point: Vector) -> Vector {
        point - self.normal * self.height_of(point)
    }
}

impl Patch {
    pub fn deepest(&self) -> Option<PatchPoint> {
        self.points.iter().copied().min_by(|a, b| a.gap.total_cmp(&b.gap))
    }

    /// The same with the two pieces in each other's roles.
    pub fn flipped(mut self) -> Self {
        self.points.iter_mut().for_each(|point| point.position += self.normal * point.gap);
        Self { normal: -self.normal, ..self }
    }
}

impl Piece<'_> {
    /// `None` if parry can't tell, which happens where two barely touch.
    pub fn gap(&self, other: &Piece) -> Option<Gap> {
        // Separating axes are quicker than the general way, and stay exact when one piece is huge.
        match (self.shape.as_typed_shape(), other.shape.as_typed_shape()) {
            (TypedShape::Cuboid(own), TypedShape::Cuboid(theirs)) => {
                Some(box_gap([own.half_extents, theirs.half_extents], [&self.pose, &other.pose]))
            }
            (TypedShape::Cuboid(own), TypedShape::Triangle(theirs)) => {
                let relative = self.pose.inv_mul(&other.pose);
                let (distance, axis) =
                    sat::triangle_cuboid_find_local_separating_normal_oneway(theirs, own, &relative.inverse());
                let axes = [
                    sat::cuboid_support_map_find_local_separating_normal_oneway(own, theirs, &relative),
                    (distance, relative.rotation * -axis),
                    sat::cuboid_triangle_find_local_separating_edge_twoway(own, theirs, &relative),
                ];
                let (distance, axis) =
                    axes.into_iter().reduce(|best, next| if next.0 > best.0 { next } else { best })?;
                Some(Gap { distance, normal: self.pose.rotation * axis })
            }
            (TypedShape::Triangle(_), TypedShape::Cuboid(_)) => {
                other.gap(self).map(|gap| Gap { normal: -gap.normal, ..gap })
            }
            _ => self.general_gap(other),
        }
    }

    /// Parry's general way can be millimetres out on a piece that is far larger than the other. A corner over
    /// a face gives the exact distance, and where it is under the face, proof that they overlap.
    fn general_gap(&self, other: &Piece) -> Option<Gap> {
        let by_corner = self.corner_contact(other).map(|(gap, _)| gap);
        if other.shape.as_halfspace().is_some() || by_corner.is_some_and(|gap| gap.distance >= 0.0) {
            return by_corner;
        }
        let contact = query::contact(&self.pose, self.shape, &other.pose, other.shape, f32::MAX).ok().flatten();
        let found = contact.map(|contact| Gap { distance: contact.dist, normal: contact.normal1 });
        let is_sound = |gap: &Gap| gap.normal.is_finite() && gap.distance < by_corner.map_or(f32::MAX, |_| 0.0);
        found.filter(is_sound).or(by_corner)
    }

    /// The gap between a face of one piece and the corner of the other that is right over it, with its point on this one.
    fn corner_contact(&self, other: &Piece) -> Option<(Gap, Vector)> {
        let flipped =
            |(gap, corner): (Gap, Vector)| (Gap { normal: -gap.normal, ..gap }, corner + gap.normal * gap.distance);
        self.corner_over(other).or_else(|| other.corner_over(self).map(flipped))
    }

    fn corner_over(&self, other: &Piece) -> Option<(Gap, Vector)> {
        // A hull has too many faces to try, and is seldom large.
        if other.shape.as_convex_polyhedron().is_some() {
            return None;
        }
        let origin = self.pose.translation;
        let face = other.faces().max_by(|a, b| a.height_of(origin).total_cmp(&b.height_of(origin)))?;
        let corner = self.shape.as_support_map()?.support_point(&self.pose, -face.normal);
        let gap = Gap { distance: face.height_of(corner), normal: -face.normal };
        if other.shape.as_halfspace().is_some() {
            return Some((gap, corner));
        }
        let foot = face.project(corner);
        let is_over = other.nearest(foot).distance_squared(foot) < 1e-8 && face.height_of(self.centre()) > 0.0;
        is_over.then_some((gap, corner))
    }

    /// The points at which the two are no more than `reach` apart, if there are any.
    pub fn patch(&self, other: &Piece, reach: f32) -> Option<Patch> {
        let mut patch = self.manifold(other, reach)?;
        // Parry takes no more than four corners of one face, and may miss the one that touches.
        let is_plane = other.shape.as_halfspace().is_some();
        if (is_plane || patch.deepest().is_none_or(|deepest| deepest.gap > 0.0))
            && let Some((gap, position)) = self.corner_contact(other)
            && gap.distance < patch.deepest().map_or(reach, |deepest| deepest.gap - 1e-4)
        {
            patch.normal = gap.normal;
            patch.points.push(PatchPoint { position, gap: gap.distance });
        }
        (!patch.points.is_empty()).then_some(patch)
    }

    /// The same, but it may miss a corner that isn't on the face which is turned most toward the other.
    pub fn quick_patch(&self, other: &Piece, reach: f32) -> Option<Patch> {
        let patch = match (self.shape.as_typed_shape(), other.shape.as_typed_shape()) {
            (TypedShape::Cuboid(own), TypedShape::Cuboid(theirs)) => {
                box_patch([own.half_extents, theirs.half_extents], [&self.pose, &other.pose], reach)?
            }
            (_, TypedShape::HalfSpace(half_space)) => {
                let face = Plane { normal: other.pose.rotation * half_space.normal, point: other.pose.translation };
                let corners = self.leading_corners(-face.normal).into_iter();
                let points = corners.map(|position| PatchPoint { position, gap: face.height_of(position) });
                Patch { normal: -face.normal, points: points.filter(|point| point.gap <= reach).collect() }
            }
            _ => self.manifold(other, reach)?,
        };
        (!patch.points.is_empty()).then_some(patch)
    }

    fn manifold(&self, other: &Piece, reach: f32) -> Option<Patch> {
        let mut manifold = ContactManifold::<(), ()>::new();
        let relative = self.pose.inv_mul(&other.pose);
        DefaultQueryDispatcher
            .contact_manifold_convex_convex(&relative, self.shape, other.shape, None, None, reach, &mut manifold)
            .ok()?;
        let near = manifold.points.iter().filter(|point| point.dist <= reach);
        let points = near.map(|point| PatchPoint { position: self.pose * point.local_p1, gap: point.dist });
        Some(Patch { normal: self.pose.rotation * manifold.local_n1, points: points.collect() })
    }

    pub fn bounds(&self) -> Aabb {
        // Parry takes six support points for it, which are slow on one that stands all but upright.
        let Some(cylinder) = self.shape.as_cylinder() else { return self.shape.compute_aabb(&self.pose) };
        let axis = self.pose.rotation * Vector::Y;
        let rim = (Vector::ONE - axis * axis).max(Vector::splat(1e-6)).map(f32::sqrt);
        Aabb::from_half_extents(self.pose.translation, axis.abs() * cylinder.half_height + rim * cylinder.radius)
    }

    /// A point that is well inside it.
    pub fn centre(&self) -> Vector {
        self.pose * local_centre(self.shape)
    }

    pub fn nearest(&self, point: Vector) -> Vector {
        self.shape.project_point(&self.pose, point, true).point
    }

    /// Its flat faces. A triangle has two, of which the front comes first.
    pub fn faces(&self) -> impl Iterator<Item = Plane> {
        let place = |face: Plane| Plane { normal: self.pose.rotation * face.normal, point: self.pose * face.point };
        local_faces(self.shape).into_iter().map(place)
    }

    /// The corners with which it would meet a plane that it moves toward in `direction`.
    pub fn leading_corners(&self, direction: Vector) -> SmallVec<[Vector; 5]> {
        let local = self.pose.rotation.inverse() * direction;
        let mut corners: SmallVec<[Vector; 5]> =
            self.shape.as_support_map().map(|map| map.local_support_point(local)).into_iter().collect();
        if let Some((map, radius)) = self.shape.as_polygonal_feature_map() {
            let mut feature = PolygonalFeature::default();
            map.local_support_feature(local, &mut feature);
            let tip = corners.first().copied().unwrap_or(Vector::MAX);
            let rounded = feature.vertices[..feature.num_vertices].iter().map(|&corner| corner + local * radius);
            corners.extend(rounded.filter(|corner| !corner.abs_diff_eq(tip, 1e-5)));
        }
        corners.into_iter().map(|corner| self.pose * corner).collect()
    }
}

/// The width of a shape where it is thinnest. A mesh has none.
pub fn thickness(shape: &dyn Shape) -> f32 {
    if shape.as_convex_polyhedron().is_none() {
        return 2.0 * shape.ccd_thickness();
    }
    let centre = local_centre(shape);
    2.0 * local_faces(shape).iter().map(|face| face.height_of(centre).abs()).fold(f32::MAX, f32::min)
}

fn local_centre(shape: &dyn Shape) -> Vector {
    match shape.as_convex_polyhedron() {
        Some(hull) => hull.points().iter().sum::<Vector>() / hull.points().len() as f32,
        None => shape.compute_local_aabb().center(),
    }
}

fn local_faces(shape: &dyn Shape) -> SmallVec<[Plane; 6]> {
    let opposite = |normal: Vector, half: f32| [normal, -normal].map(|normal| Plane { normal, point: normal * half });
    match shape.as_typed_shape() {
        TypedShape::Cuboid(cuboid) => {
            (0..3).flat_map(|axis| opposite(Vector::AXES[axis], cuboid.half_extents[axis])).collect()
        }
        TypedShape::HalfSpace(half_space) => {
            [Plane { normal: half_space.normal, point: Vector::ZERO }].into_iter().collect()
        }
        TypedShape::Cylinder(cylinder) => opposite(Vector::Y, cylinder.half_height).into_iter().collect(),
        TypedShape::Triangle(triangle) => {
            let normals = triangle.scaled_normal().try_normalize().into_iter().flat_map(|front| [front, -front]);
            normals.map(|normal| Plane { normal, point: triangle.a }).collect()
        }
        TypedShape::ConvexPolyhedron(hull) => {
            let corner = |first: u32| hull.points()[hull.vertices_adj_to_face()[first as usize] as usize];
            hull.faces()
                .iter()
                .map(|face| Plane { normal: face.normal, point: corner(face.first_vertex_or_edge) })
                .collect()
        }
        _ => SmallVec::new(),
    }
}
