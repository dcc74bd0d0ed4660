//! The open air round a charge, and the obstacles that bound it. Positions count from the charge.

use rapier3d::math::{Matrix, Rotation};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use smallvec::SmallVec;

use super::silhouette::Silhouette;
use crate::blast::Blast;
use crate::blast::line::{GROUND_CLEARANCE, SPREAD};
use crate::geometry::{Aabb, BoundingVolume, Form, Pose, Solid, Surface, Vector, join_boxes};

/// Obstacles are so much fatter, in metres. That closes the seams between them, as the strands of a line do.
const MARGIN: f32 = SPREAD;
/// A path starts and ends this far off an obstacle's surface.
const CLEARANCE: f32 = 1.5 * MARGIN;

pub struct Air<'a> {
    pub obstacles: Vec<Obstacle>,
    tree: Bvh,
    pub ground: &'a Surface,
    /// The charge, in the world's frame.
    pub centre: Vector,
}

pub struct Obstacle {
    /// With its margin.
    pub form: Form,
    pub pose: Pose,
    to_local: Matrix,
}

pub enum Obstruction<'a> {
    Obstacle(&'a Obstacle),
    Ground,
}

/// The obstacles that touch one volume.
pub struct Neighbourhood<'a> {
    air: &'a Air<'a>,
    obstacles: SmallVec<[&'a Obstacle; 8]>,
}

impl<'a> Air<'a> {
    /// The blocks of a wall are joined, so that it has few edges, and long ones.
    pub fn new(mut solids: Vec<&Solid>, ground: &'a Surface, blast: &Blast) -> Self {
        let sort =
            |solid: &Solid| (matches!(solid.form, Form::Box { .. }), solid.pose.rotation.to_array().map(f32::to_bits));
        solids.sort_unstable_by_key(|solid| (sort(solid), solid.owner, solid.volume));
        let mut obstacles = Vec::new();
        for alike in solids.chunk_by(|a, b| sort(a) == sort(b)) {
            let rotation = alike[0].pose.rotation;
            let mut boxes = Vec::new();
            for solid in alike {
                let offset = solid.pose.translation - blast.centre;
                match solid.form {
                    Form::Box { half } => boxes.push((0, Aabb::from_half_extents(rotation.inverse() * offset, half))),
                    Form::Capsule { half_length: 0.0, .. } => {
                        obstacles.push(Obstacle::new(&solid.form, offset, side_on(offset)))
                    }
                    _ => obstacles.push(Obstacle::new(&solid.form, offset, rotation)),
                }
            }
            let joined =
                join_boxes(boxes).into_iter().map(|(_, bounds)| (bounds.half_extents(), rotation * bounds.center()));
            obstacles.extend(joined.map(|(half, offset)| Obstacle::new(&Form::Box { half }, offset, rotation)));
        }
        let bounds: Vec<_> =
            obstacles.iter().map(|obstacle| obstacle.form.bounds().transform_by(&obstacle.pose)).collect();
        Self { tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds), obstacles, ground, centre: blast.centre }
    }

    /// The obstacles that may reach into a box, each with its index.
    pub fn within(&self, bounds: Aabb) -> impl Iterator<Item = (usize, &Obstacle)> {
        let indices = self.tree.leaves(move |node| node.aabb().intersects(&bounds));
        indices.map(|index| (index as usize, &self.obstacles[index as usize]))
    }

    /// `bounds` are in the world's frame.
    pub fn round(&self, bounds: &Aabb) -> Neighbourhood<'_> {
        let near = self.within(bounds.translated(-self.centre).loosened(2.0 * CLEARANCE));
        Neighbourhood { air: self, obstacles: near.map(|(_, obstacle)| obstacle).collect() }
    }

    pub fn is_above_ground(&self, point: Vector) -> bool {
        let point = self.centre + point;
        self.ground.height(point).is_none_or(|height| point.z > height)
    }

    /// Where paths start: at the charge, or just off the obstacle that it lies on. `None` if it is inside one.
    pub fn start(&self) -> Option<Vector> {
        let near: SmallVec<[_; 8]> =
            self.within(Aabb::from_half_extents(Vector::ZERO, Vector::splat(4.0 * CLEARANCE))).collect();
        let is_open = |point: &Vector| near.iter().all(|(_, obstacle)| !obstacle.contains(*point));
        let ways_off = near.iter().filter_map(|(_, obstacle)| obstacle.way_off(Vector::ZERO));
        let off = ways_off.sum::<Vector>().clamp_length_max(2.0) * (2.0 * CLEARANCE);
        [Vector::ZERO, off].into_iter().find(is_open)
    }

    /// Something that stands between two points that are above the ground.
    pub fn obstruction(&self, from: Vector, to: Vector) -> Option<Obstruction<'_>> {
        let (direction, length) = (to - from).normalize_and_length();
        let pace = 1.0 / (direction + 1e-20);
        let is_met = |bounds: Aabb| {
            let [a, b] = [bounds.mins - MARGIN, bounds.maxs + MARGIN].map(|corner| (corner - from) * pace);
            a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(length)
        };
        let mut near = self.tree.leaves(|node| is_met(node.aabb())).map(|index| &self.obstacles[index as usize]);
        match near.find(|obstacle| obstacle.blocks(from, direction, length)) {
            Some(obstacle) => Some(Obstruction::Obstacle(obstacle)),
            None => self.ground.cast(self.centre + from, direction, length).map(|_| Obstruction::Ground),
        }
    }
}

/// A ball is gone round as an upright prism. This stands that across the line from the charge.
fn side_on(offset: Vector) -> Rotation {
    let ahead = offset.normalize_or(Vector::X);
    let up = Vector::Z.reject_from_normalized(ahead).try_normalize().unwrap_or(Vector::X);
    Rotation::from_mat3(&Matrix::from_cols(ahead, up.cross(ahead), up))
}

impl Obstacle {
    fn new(form: &Form, offset: Vector, rotation: Rotation) -> Self {
        Self {
            form: form.grown(MARGIN),
            pose: Pose::from_parts(offset, rotation),
            to_local: Matrix::from_quat(rotation.inverse()),
        }
    }

    #[inline]
    fn local(&self, point: Vector) -> Vector {
        self.to_local * (point - self.pose.translation)
    }

    /// Visits each stretch of a whole line that lies in it.
    #[inline]
    pub fn spans(&self, origin: Vector, direction: Vector, visit: impl FnMut(f32, f32)) {
        self.form.spans(self.local(origin), self.to_local * direction, visit);
    }

    #[inline]
    pub fn blocks(&self, origin: Vector, direction: Vector, length: f32) -> bool {
        let mut blocks = false;
        self.spans(origin, direction, |enter, exit| blocks |= enter <= length && exit >= 0.0);
        blocks
    }

    #[inline]
    fn contains(&self, point: Vector) -> bool {
        let point = self.local(point);
        match self.form {
            Form::Box { half } => (point.abs() - half).max_element() < 3e-5,
            _ => self.form.nearest(point).distance_squared(point) < 1e-9,
        }
    }

    /// The shortest way out from a point that lies in it, or hardly outside.
    fn way_off(&self, point: Vector) -> Option<Vector> {
        let (point, mut nearest) = (self.local(point), (2.0 * CLEARANCE, None));
        for axis in Vector::AXES {
            self.form.crossings(point, axis, |crossing| {
                if crossing.distance.abs() < nearest.0 {
                    nearest = (crossing.distance.abs(), Some(self.pose.rotation * crossing.normal));
                }
            });
        }
        nearest.1
    }
}

impl Neighbourhood<'_> {
    /// Where a path to that point of a volume ends, unless that isn't in the open air. The point is in the world's frame.
    pub fn end_at(&mut self, point: Vector, silhouette: &Silhouette, is_obstacle: bool) -> Option<Vector> {
        let on_surface = if is_obstacle { None } else { self.open_end(point) };
        on_surface.or_else(|| self.open_end(point + silhouette.normal_at(point - self.air.centre)? * CLEARANCE))
    }

    #[inline]
    fn open_end(&mut self, point: Vector) -> Option<Vector> {
        let end = self.air.ground.lift(point, GROUND_CLEARANCE) - self.air.centre;
        let Some(index) = self.obstacles.iter().position(|obstacle| obstacle.contains(end)) else { return Some(end) };
        // It most likely holds the next point too.
        self.obstacles.swap(0, index);
        None
    }
}
