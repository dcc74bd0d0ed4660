//! A shape, made ready for queries in its own frame.

use std::borrow::Cow;
use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use brisance_rules::vocabulary::Side;
use rapier3d::math::Rotation;
use rapier3d::parry::shape::SharedShape;

use super::Edge;
use super::mesh::MeshForm;
use super::{Aabb, Pose, Vector};
use crate::model::{Shape, side_facing};

#[derive(Clone)]
pub enum Form {
    Box {
        half: Vector,
    },
    Cylinder {
        radius: f32,
        half_height: f32,
    },
    /// All within `radius` of a stretch of the Z axis. A sphere is one of no length.
    Capsule {
        radius: f32,
        half_length: f32,
    },
    Mesh(Arc<MeshForm>),
}

/// Where a line passes through a surface.
#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    /// Along the line; negative behind its origin.
    pub distance: f32,
    pub is_entry: bool,
    /// Outward.
    pub normal: Vector,
    pub side: Side,
}

/// The stretch of a line that lies inside something convex.
#[derive(Clone, Copy)]
struct Inside {
    enter: f32,
    exit: f32,
}

impl Form {
    pub fn new(shape: &Shape) -> Self {
        match *shape {
            Shape::Box { size } => Self::Box { half: Vector::from(size) / 2.0 },
            Shape::Sphere { radius } => Self::Capsule { radius, half_length: 0.0 },
            Shape::Cylinder { radius, height } => Self::Cylinder { radius, half_height: height / 2.0 },
            Shape::Capsule { radius, height } => Self::Capsule { radius, half_length: height / 2.0 - radius },
            Shape::Mesh(ref mesh) => Self::Mesh(Arc::new(MeshForm::new(mesh.clone()))),
        }
    }

    #[inline]
    pub fn bounds(&self) -> Aabb {
        let half = match *self {
            Self::Box { half } => half,
            Self::Cylinder { radius, half_height } => Vector::new(radius, radius, half_height),
            Self::Capsule { radius, half_length } => Vector::new(radius, radius, half_length + radius),
            Self::Mesh(ref mesh) => return mesh.bounds,
        };
        Aabb::new(-half, half)
    }

    /// Half of a box that lies inside it, about the middle of its bounds. Zero if there is none.
    #[inline]
    pub fn core(&self) -> Vector {
        match *self {
            Self::Box { half } => half,
            Self::Cylinder { radius, half_height } => Vector::new(0.7 * radius, 0.7 * radius, half_height),
            Self::Capsule { radius, half_length } => Vector::splat(0.57 * radius) + Vector::Z * half_length,
            Self::Mesh(ref mesh) => mesh.core,
        }
    }

    /// A box less so much on every side, but no more than a twentieth. Other forms stay as they are.
    pub fn inset(&self, depth: f32) -> Self {
        match *self {
            Self::Box { half } => Self::Box { half: (half - depth).max(half * 0.95) },
            _ => self.clone(),
        }
    }

    pub fn is_closed(&self) -> bool {
        !matches!(self, Self::Mesh(mesh) if !mesh.is_closed)
    }

    pub fn is_convex(&self) -> bool {
        !matches!(self, Self::Mesh(mesh) if mesh.planes.is_none())
    }

    /// Whether all of `other`, at `pose` in this frame, is more than `gap` before one of its flat faces.
    pub(super) fn has_before_a_face(&self, other: &Self, pose: &Pose, gap: f32) -> bool {
        let to_other = pose.rotation.inverse();
        let is_before = |(normal, distance): (Vector, f32)| {
            normal.dot(pose.translation) - other.reach_along(to_other * -normal) - distance > gap
        };
        match self {
            Self::Box { half } => {
                (0..3).any(|axis| is_before((Vector::AXES[axis] * pose.translation[axis].signum(), half[axis])))
            }
            Self::Mesh(mesh) => mesh.planes.iter().flatten().copied().any(is_before),
            Self::Cylinder { .. } | Self::Capsule { .. } => false,
        }
    }

    /// No point of it lies further in that direction.
    fn reach_along(&self, direction: Vector) -> f32 {
        match *self {
            Self::Box { half } => half.dot(direction.abs()),
            Self::Cylinder { radius, half_height } => {
                radius * direction.truncate().length() + half_height * direction.z.abs()
            }
            Self::Capsule { radius, half_length } => radius + half_length * direction.z.abs(),
            Self::Mesh(ref mesh) => mesh.reach_along(direction),
        }
    }

    /// Points of it that lie furthest up or down, to each side and in the middle. On a slope one of the lowest
    /// meets the ground first.
    pub fn furthest(&self, pose: &Pose, direction: Vector) -> [Vector; 5] {
        let (shape, offset) = self.collider(true);
        let furthest = |way: Vector| {
            shape.as_support_map().map_or(pose.translation, |map| map.support_point(&(*pose * offset), way))
        };
        [Vector::ZERO, Vector::X, -Vector::X, Vector::Y, -Vector::Y].map(|side| furthest(side * 0.5 + direction))
    }

    /// What rapier collides with, and its pose in this frame. A mesh that moves is its hull.
    pub fn collider(&self, moves: bool) -> (SharedShape, Pose) {
        let shape = match *self {
            Self::Box { half } => SharedShape::cuboid(half.x, half.y, half.z),
            Self::Cylinder { radius, half_height } => {
                let stand_up = Pose::from_rotation(Rotation::from_rotation_x(FRAC_PI_2));
                return (SharedShape::cylinder(half_height, radius), stand_up);
            }
            Self::Capsule { radius, half_length: 0.0 } => SharedShape::ball(radius),
            Self::Capsule { radius, half_length } => SharedShape::capsule_z(half_length, radius),
            Self::Mesh(ref mesh) => return mesh.collider(moves),
        };
        (shape, Pose::IDENTITY)
    }

    /// The point of it that is nearest to `point`: that same one, if it lies inside.
    #[inline]
    pub fn nearest(&self, point: Vector) -> Vector {
        match *self {
            Self::Box { half } => point.max(-half).min(half),
            Self::Cylinder { radius, half_height } => {
                point.truncate().clamp_length_max(radius).extend(point.z.clamp(-half_height, half_height))
            }
            Self::Capsule { radius, half_length } => {
                let on_axis = Vector::Z * point.z.clamp(-half_length, half_length);
                on_axis + (point - on_axis).clamp_length_max(radius)
            }
            Self::Mesh(ref mesh) => mesh.nearest(point),
        }
    }

    /// The same with so much more on every side. A mesh stays as it is.
    pub fn grown(&self, margin: f32) -> Self {
        match *self {
            Self::Box { half } => Self::Box { half: half + margin },
            Self::Cylinder { radius, half_height } => {
                Self::Cylinder { radius: radius + margin, half_height: half_height + margin }
            }
            Self::Capsule { radius, half_length } => Self::Capsule { radius: radius + margin, half_length },
            Self::Mesh(_) => self.clone(),
        }
    }

    /// A round form has those of a prism that lies close round it.
    pub fn edges(&self) -> Cow<'_, [Edge]> {
        match *self {
            Self::Box { half } => Edge::of_box(half).into(),
            Self::Cylinder { radius, half_height } => Edge::of_cylinder(radius, half_height).into(),
            Self::Capsule { radius, half_length } => Edge::of_cylinder(radius, half_length + radius).into(),
            Self::Mesh(ref mesh) => mesh.edges().into(),
        }
    }

    /// Visits where the whole line enters it and leaves it again, each time that it does.
    #[inline(always)]
    pub fn spans(&self, origin: Vector, direction: Vector, mut visit: impl FnMut(f32, f32)) {
        let Self::Mesh(mesh) = self else {
            return self.inside(origin, direction).into_iter().for_each(|inside| visit(inside.enter, inside.exit));
        };
        if let Some(planes) = &mesh.planes {
            return Inside::planes(origin, direction, planes).into_iter().for_each(|own| visit(own.enter, own.exit));
        }
        // An open mesh may be entered and never left, or the reverse: it is then a thin sheet.
        let mut entered = None;
        for Crossing { distance, is_entry, .. } in mesh.crossings(origin, direction) {
            visit(entered.filter(|_| !is_entry).unwrap_or(distance), distance);
            entered = is_entry.then_some(distance);
        }
    }

    /// The side by which a line from `origin` enters it; or leaves it, if it starts inside.
    #[inline]
    pub fn side_toward(&self, origin: Vector, direction: Vector) -> Side {
        if let Self::Box { half } = *self {
            let [enter, exit] = Inside::slabs(origin, direction, half);
            let is_entered = enter.max_element() >= 0.0;
            let axis = if is_entered { enter.max_position() } else { exit.min_position() };
            let outward = if is_entered { -direction } else { direction };
            return side_facing((Vector::AXES[axis] * outward).into());
        }
        let mut first = None;
        self.crossings(origin, direction, |crossing| {
            first = first.or((crossing.distance >= 0.0).then_some(crossing.side))
        });
        first.unwrap_or_else(|| side_facing((-direction).into()))
    }

    /// The normal, on the side of `eye`, at a point of the surface that is seen from there. On a box's edge it is both faces'.
    #[inline]
    pub fn facing_normal(&self, eye: Vector, point: Vector) -> Option<Vector> {
        if let Self::Box { half } = *self {
            let heights = point.abs() - half;
            let is_on_face = heights.cmpeq(Vector::splat(heights.max_element()));
            return Some(Vector::select(is_on_face, Vector::ONE.copysign(eye), Vector::ZERO));
        }
        let (direction, mut normal) = ((point - eye).normalize_or(Vector::Z), None);
        self.crossings(eye, direction, |crossing| {
            normal = normal.or((crossing.distance > 0.0).then_some(crossing.normal));
        });
        normal.map(|normal| normal * -normal.dot(direction).signum())
    }

    /// For any form but a mesh.
    #[inline(always)]
    fn inside(&self, origin: Vector, direction: Vector) -> Option<Inside> {
        let Self::Box { half } = *self else { return self.inside_round(origin, direction) };
        let [enter, exit] = Inside::slabs(origin, direction, half);
        Inside::ALL.and(Inside { enter: enter.max_element(), exit: exit.min_element() })
    }

    fn inside_round(&self, origin: Vector, direction: Vector) -> Option<Inside> {
        match *self {
            Self::Cylinder { radius, half_height } => Inside::cylinder(origin, direction, radius, half_height),
            Self::Capsule { radius, half_length: 0.0 } => Inside::ball(origin, direction, radius),
            Self::Capsule { radius, half_length } => Inside::capsule(origin, direction, radius, half_length),
            Self::Box { .. } | Self::Mesh(_) => None,
        }
    }

    /// Visits every crossing of the whole line, in order. `direction` is a unit vector.
    pub fn crossings(&self, origin: Vector, direction: Vector, mut visit: impl FnMut(Crossing)) {
        if let Self::Mesh(mesh) = self {
            return mesh.crossings(origin, direction).into_iter().for_each(visit);
        }
        let inside = self.inside(origin, direction);
        for (distance, is_entry) in inside.into_iter().flat_map(|inside| [(inside.enter, true), (inside.exit, false)]) {
            let against = if is_entry { -direction } else { direction };
            let normal = self.normal_at(origin + direction * distance, against);
            visit(Crossing { distance, is_entry, normal, side: side_facing(normal.into()) });
        }
    }

    /// The normal at a point of the surface. On an edge, it is that of a face that looks `toward`.
    fn normal_at(&self, point: Vector, toward: Vector) -> Vector {
        let nearest_face = |faces: &[(f32, Vector)]| {
            let facing = faces.iter().filter(|(_, normal)| normal.dot(toward) > 0.0);
            facing.min_by(|a, b| a.0.abs().total_cmp(&b.0.abs())).map_or(toward, |face| face.1)
        };
        let flat = |axis: usize, half: f32| (half - point[axis].abs(), Vector::AXES[axis] * point[axis].signum());
        match *self {
            Self::Box { half } => nearest_face(&[flat(0, half.x), flat(1, half.y), flat(2, half.z)]),
            Self::Cylinder { radius, half_height } => {
                let outward = point.with_z(0.0);
                nearest_face(&[(radius - outward.length(), outward.normalize_or_zero()), flat(2, half_height)])
            }
            Self::Capsule { half_length, .. } => {
                (point - Vector::Z * point.z.clamp(-half_length, half_length)).normalize_or(toward)
            }
            Self::Mesh(_) => toward,
        }
    }
}

impl Inside {
    const ALL: Self = Self { enter: f32::NEG_INFINITY, exit: f32::INFINITY };

    #[inline]
    fn and(self, other: Self) -> Option<Self> {
        Some(Self { enter: self.enter.max(other.enter), exit: self.exit.min(other.exit) })
            .filter(|both| both.enter <= both.exit)
    }

    /// Where a line enters the slab of each axis, and where it leaves it. There are no branches to guess wrong.
    #[inline(always)]
    fn slabs(origin: Vector, direction: Vector, half: Vector) -> [Vector; 2] {
        let (a, b) = ((-half - origin) / direction, (half - origin) / direction);
        let is_parallel = direction.cmpeq(Vector::ZERO);
        let never = Vector::select(origin.abs().cmple(half), Vector::NEG_INFINITY, Vector::INFINITY);
        [Vector::select(is_parallel, never, a.min(b)), Vector::select(is_parallel, -never, a.max(b))]
    }

    fn planes(origin: Vector, direction: Vector, planes: &[(Vector, f32)]) -> Option<Self> {
        planes.iter().try_fold(Self::ALL, |inside, &(normal, distance)| {
            let (room, closing) = (distance - normal.dot(origin), normal.dot(direction));
            match closing {
                0.0 => (room >= 0.0).then_some(inside),
                ..0.0 => inside.and(Self { enter: room / closing, ..Self::ALL }),
                _ => inside.and(Self { exit: room / closing, ..Self::ALL }),
            }
        })
    }

    /// Measured from the closest approach, which keeps its precision far from the ball.
    fn ball(origin: Vector, direction: Vector, radius: f32) -> Option<Self> {
        let pace = direction.length_squared();
        let closest = if pace > 1e-12 { -origin.dot(direction) / pace } else { 0.0 };
        let clearance = radius * radius - (origin + direction * closest).length_squared();
        let half_chord = if pace > 1e-12 { (clearance / pace).sqrt() } else { f32::INFINITY };
        (clearance >= 0.0).then_some(Self { enter: closest - half_chord, exit: closest + half_chord })
    }

    /// A line that meets the endless tube beyond an end of the capsule has to meet the ball at that end instead.
    fn capsule(origin: Vector, direction: Vector, radius: f32, half_length: f32) -> Option<Self> {
        let tube = Self::ball(origin.with_z(0.0), direction.with_z(0.0), radius)?;
        let part_at = |distance: f32| match origin.z + direction.z * distance {
            z if z.abs() <= half_length => Some(tube),
            z => Self::ball(origin - Vector::Z * half_length.copysign(z), direction, radius),
        };
        Some(Self { enter: part_at(tube.enter)?.enter, exit: part_at(tube.exit)?.exit })
    }

    fn cylinder(origin: Vector, direction: Vector, radius: f32, half_height: f32) -> Option<Self> {
        let [enter, exit] = Self::slabs(origin, direction, Vector::splat(half_height));
        Self::ball(origin.with_z(0.0), direction.with_z(0.0), radius)?.and(Self { enter: enter.z, exit: exit.z })
    }
}

#[cfg(test)]
mod tests {
    use rapier3d::parry::query::Ray;

    use super::*;
    use crate::dice::Dice;
    use crate::geometry::Convex;

    #[test]
    fn a_line_enters_and_leaves_where_parry_has_it() {
        let mut dice = Dice::new(1, "spans");
        let block = Convex::of(&Form::Box { half: Vector::ONE }).unwrap();
        let wedge = block.clipped(Vector::new(0.6, 0.0, 0.8), 0.2).and_then(|wedge| wedge.to_mesh()).unwrap();
        let shapes =
            [Shape::Capsule { radius: 0.5, height: 2.0 }, Shape::Sphere { radius: 1.0 }, Shape::Mesh(Arc::new(wedge))];
        for form in shapes.iter().map(Form::new) {
            let ((shape, _), mut met) = (form.collider(true), 0);
            for turn in 0..600 {
                let direction = *Vector::AXES.get(turn % 12).unwrap_or(&dice.direction().into());
                let origin = Vector::new(dice.signed(), dice.signed(), dice.signed()) - direction * 5.0;
                let cast = |origin, direction| shape.cast_local_ray(&Ray::new(origin, direction), 10.0, true);
                let wanted = cast(origin, direction).zip(cast(origin + direction * 10.0, -direction));
                let mut found = None;
                form.spans(origin, direction, |enter, exit| found = Some((enter, 10.0 - exit)));
                match (found, wanted) {
                    (Some(own), Some(theirs)) => {
                        assert!((own.0 - theirs.0).abs() + (own.1 - theirs.1).abs() < 0.02, "{own:?} for {theirs:?}");
                        met += 1;
                    }
                    (Some(graze), None) | (None, Some(graze)) => assert!(graze.0 + graze.1 > 9.95, "{graze:?}"),
                    (None, None) => {}
                }
            }
            assert!(met > 100, "{met}");
        }
    }
}
