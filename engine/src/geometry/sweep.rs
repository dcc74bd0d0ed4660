//! When two moving shapes first run into each other.

use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::shape::{Shape, TypedShape};

use super::piece::Gap;
use super::{Aabb, Motion, Piece, Vector, furthest_corner};

/// Two pieces that overlap by less than this, in metres, only graze each other. For thin ones it is less.
pub const GRAZE: f32 = 0.0015;
/// The most that a turning piece moves between two looks, in metres. For thin ones it is less.
const STRIDE: f32 = 0.01;
const MAX_LOOKS: usize = 400;
const MAX_BISECTIONS: usize = 10;
/// A long way is taken in stretches of so many metres, so that its box doesn't hold half the world.
const STRETCH: f32 = 4.0;

/// A shape with its motion.
#[derive(Clone, Copy)]
pub struct Moving<'s> {
    pub shape: &'s dyn Shape,
    pub motion: Motion,
}

/// How fast turning can move a shape's surface.
#[derive(Clone, Copy, Default)]
struct Swing {
    spin: Vector,
    /// Of the furthest point, from the pivot.
    radius: f32,
    speed: f32,
}

impl Swing {
    fn speed_along(&self, direction: Vector) -> f32 {
        self.speed.min(self.spin.cross(direction).length() * self.radius)
    }
}

impl<'s> Moving<'s> {
    pub fn at(&self, time: f32) -> Piece<'s> {
        Piece { shape: self.shape, pose: self.motion.pose_at(time) }
    }

    fn swing(&self) -> Swing {
        let Motion { pose, pivot, spin, .. } = self.motion;
        if spin == Vector::ZERO {
            return Swing::default();
        }
        let ball = self.shape.compute_local_bounding_sphere();
        let arm = pose * ball.center - pivot;
        // Turning about its own axis moves no part of a round shape's outline.
        let tumble = match self.shape.as_typed_shape() {
            TypedShape::Ball(_) => 0.0,
            TypedShape::Cylinder(_) => spin.cross(pose.rotation * Vector::Y).length(),
            TypedShape::Capsule(capsule) => {
                spin.cross(pose.rotation * capsule.segment.scaled_direction().normalize_or_zero()).length()
            }
            _ => spin.length(),
        };
        Swing { spin, radius: arm.length() + ball.radius, speed: spin.cross(arm).length() + tumble * ball.radius }
    }

    /// A box round all that it passes through between two times.
    pub fn bounds(&self, [from, to]: [f32; 2]) -> Aabb {
        let first = self.at(from).bounds();
        let straight = first.merged(&first.translated(self.motion.velocity * (to - from)));
        if from == to || self.motion.spin == Vector::ZERO {
            return straight;
        }
        // A slight turn isn't worth a second look at the shape.
        let arm = furthest_corner(&first, self.motion.pivot_at(from));
        let drift = arm * self.motion.spin.length() * (to - from);
        if drift < STRIDE {
            return straight.loosened(drift);
        }
        let swing = self.swing();
        let angle = swing.spin.length() * (to - from);
        let bulge = (swing.speed * (to - from) / 2.0).min(swing.radius * (angle * angle / 8.0).min(2.0));
        first.merged(&self.at(to).bounds()).loosened(bulge)
    }

    /// Cuts the time between `from` and `to` into spans in which it doesn't get far.
    pub fn stretches(&self, [from, to]: [f32; 2]) -> impl Iterator<Item = [f32; 2]> + use<> {
        let count = (self.motion.velocity.length() * (to - from) / STRETCH).ceil().clamp(1.0, 1000.0) as u32;
        let time = move |index: u32| if index == count { to } else { from + (to - from) * index as f32 / count as f32 };
        (0..count).map(move |index| [time(index), time(index + 1)])
    }

    /// Visits each pair of convex pieces, one of either shape, that may come within `reach` between two times.
    pub fn pieces_near(&self, other: &Moving, span: [f32; 2], reach: f32, visit: &mut dyn FnMut(&Moving, &Moving)) {
        if other.shape.as_trimesh().is_some() {
            other.triangles_near(self, span, reach, |theirs| self.pieces_near(theirs, span, reach, visit));
        } else if self.shape.as_trimesh().is_some() {
            self.triangles_near(other, span, reach, |own| visit(own, other));
        } else {
            visit(self, other);
        }
    }

    fn triangles_near(&self, other: &Moving, [from, to]: [f32; 2], reach: f32, mut visit: impl FnMut(&Moving)) {
        let Some(mesh) = self.shape.as_trimesh() else { return };
        let own_travel = (self.motion.velocity.length() + self.swing().speed) * (to - from);
        let region = other.bounds([from, to]).loosened(reach + own_travel);
        for index in mesh.bvh().intersect_aabb(&region.transform_by(&self.motion.pose_at(from).inverse())) {
            visit(&Moving { shape: &mesh.triangle(index), motion: self.motion });
        }
    }

    /// Whether the balls round the two never meet, which is far quicker to tell than their gap.
    fn stays_clear_of(&self, other: &Moving, [from, to]: [f32; 2]) -> bool {
        let [(own, own_reach), (theirs, their_reach)] = [self, other].map(|moving| {
            let Motion { pose, pivot, spin, .. } = moving.motion;
            let ball = moving.shape.compute_local_bounding_sphere();
            let arm = pose * ball.center - pivot;
            let swing = (spin.length() * (to - moving.motion.start).abs()).min(2.0) * arm.length();
            (moving.motion.pivot_at(from) + arm, ball.radius + swing)
        });
        let (offset, way) = (theirs - own, (other.motion.velocity - self.motion.velocity) * (to - from));
        let share = (-offset.dot(way) / way.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        (offset + way * share).length() > own_reach + their_reach + GRAZE
    }

    /// The first time at which two convex pieces overlap by more than a graze, or by more than they did at `from`,
    /// and which `counts`. If the search takes too long, it is the time up to which they are known to be clear.
    pub fn first_hit(&self, other: &Moving, [from, to]: [f32; 2], mut counts: impl FnMut(f32) -> bool) -> Option<f32> {
        if self.stays_clear_of(other, [from, to]) {
            return None;
        }
        let thickness = 2.0 * (self.shape.ccd_thickness() + other.shape.ccd_thickness());
        let rounding = 4.0 * f32::EPSILON * (self.motion.pivot.abs().max_element() + self.shape.ccd_thickness());
        let graze = (thickness / 20.0).clamp(1e-4, GRAZE) + rounding;
        let stride = (thickness / 8.0).clamp(5e-4, STRIDE);
        let velocity = self.motion.velocity - other.motion.velocity;
        let swings = [self.swing(), other.swing()];
        let look =
            |time: f32, last: Vector| self.at(time).gap(&other.at(time)).unwrap_or(Gap { distance: 0.0, normal: last });

        let mut time = from;
        let mut gap = look(from, velocity.normalize_or_zero());
        let mut limit = (gap.distance - graze / 4.0).min(-graze);
        for _ in 0..MAX_LOOKS {
            // Conservative advancement: the gap along its own normal can't close faster than this.
            let closing = velocity.dot(gap.normal);
            let swing = swings[0].speed_along(gap.normal) + swings[1].speed_along(gap.normal);
            let room = gap.distance - limit;
            if time >= to || (closing + swing) * (to - time) <= room {
                return None;
            }
            // That bound would crawl where a piece pivots on a corner, so turning may overshoot by a stride.
            let overshoot = stride * swing / (swing + closing.max(0.0));
            let clear_time = time;
            time = (time + (room + overshoot) / (closing + swing)).min(to);
            gap = look(time, gap.normal);
            if gap.distance > limit + graze / 8.0 {
                continue;
            }
            if gap.distance < limit - graze / 2.0 {
                let normal = gap.normal;
                time = bisect([clear_time, time], graze / 2.0, |time| look(time, normal).distance - limit);
                gap = look(time, normal);
            }
            if counts(time) {
                return Some(time);
            }
            limit = gap.distance.min(limit) - graze;
        }
        Some(time)
    }
}

/// A time at which `height`, which is positive at `above` and negative at `below`, is just under zero.
fn bisect([mut above, mut below]: [f32; 2], tolerance: f32, height: impl Fn(f32) -> f32) -> f32 {
    for _ in 0..MAX_BISECTIONS {
        let middle = (above + below) / 2.0;
        match height(middle) {
            found if found > 0.0 => above = middle,
            found if found < -tolerance => below = middle,
            _ => return middle,
        }
    }
    below
}
