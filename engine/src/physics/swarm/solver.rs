//! The contacts of one body with things that don't yield to it. They never push it either, so it can only lose energy.

use rapier3d::math::{Matrix, Vector2};
use rapier3d::prelude::*;

use super::member::Member;
use crate::geometry::{Motion, Patch, PatchPoint};
use crate::physics::touch::QUIET_SPEED;
use crate::physics::{Grip, Toucher};

const MAX_ROUNDS: usize = 8;
/// The rounds end when none changes a speed by more than this, in m/s, and this share of the speed that the body came with.
const TOLERANCE: f32 = 0.003;
const RELATIVE_TOLERANCE: f32 = 0.03;
/// A body may lie so deep in something, in metres. From deeper it is pushed out at up to this speed, in m/s, which it doesn't keep.
const ALLOWED_DEPTH: f32 = 0.003;
const PUSHING_SPEED: f32 = 1.5;

pub(super) struct Contact {
    /// The body's own, and the other. `None` is the ground.
    pub touchers: [Option<Toucher>; 2],
    pub patch: Patch,
    /// A point inside the body that mustn't get further than its gap either.
    pub core: Option<PatchPoint>,
    pub grip: Grip,
    /// Whether the other is no rubble. Only then is an impact reported, and the body kept out of it at any cost.
    pub is_firm: bool,
    /// The speed at which the other gets out of the way, if it does.
    pub receding: f32,
}

#[derive(Default)]
pub(super) struct Solver {
    /// They are only kept to spare allocations.
    points: Vec<Point>,
}

pub(super) struct Solution {
    /// How it moves through the step, and how far it is pushed out of things besides.
    pub way: Motion,
    pub shift: Vector,
    /// At the step's end.
    pub velocity: Vector,
    pub spin: Vector,
    /// Whether anything has been in its way.
    pub is_stopped: bool,
}

/// Impulses are those on a kilogram, and act against the rows' directions.
struct Point {
    normal: Row,
    tangents: [Row; 2],
    /// The impulse that takes away a unit of speed: along the normal, and at the least across it.
    inertias: [f32; 2],
    pressure: f32,
    drag: Vector2,
    friction: f32,
    /// The speed at which it may close: in this step, and if it is struck, after it.
    limit: f32,
    rebound: Option<f32>,
}

/// One direction at one point.
struct Row {
    direction: Vector,
    lever: Vector,
    /// The spin that an impulse gives.
    twist: Vector,
}

impl Contact {
    pub fn gap(&self) -> f32 {
        self.patch.deepest().map_or(f32::MAX, |deepest| deepest.gap)
    }

    fn points(&self) -> impl Iterator<Item = &PatchPoint> {
        self.patch.points.iter().chain(&self.core)
    }

    fn closing_speed(&self, point: &PatchPoint, motion: &Motion) -> f32 {
        motion.velocity_at(point.position, 0.0).dot(self.patch.normal) - self.receding
    }

    fn gap_after(&self, way: &Motion, step: f32) -> f32 {
        self.patch.points.iter().map(|point| point.gap - self.closing_speed(point, way) * step).fold(f32::MAX, f32::min)
    }
}

impl Solver {
    /// `motion` is that which the member would have at the step's end if it met nothing.
    pub fn solve(&mut self, member: &Member, mut motion: Motion, contacts: &[Contact]) -> Solution {
        let is_in_the_way = |contact: &Contact| {
            contact.points().any(|point| contact.closing_speed(point, &motion) * member.step > point.gap.max(0.0))
        };
        let is_stopped = contacts.iter().any(is_in_the_way);
        let mut way = Motion { velocity: motion.velocity - member.fall() / 2.0, ..motion };
        if is_stopped {
            let tolerance = TOLERANCE + RELATIVE_TOLERANCE * member.velocity.length();
            self.set_up(member, &motion, contacts);
            self.relax(&mut motion, tolerance);
            way = motion;
            if self.points.iter_mut().fold(false, |bounces, point| point.bounce() | bounces) {
                self.relax(&mut motion, tolerance);
            }
        }
        Solution {
            way,
            shift: way_out(&way, contacts, member.step),
            velocity: motion.velocity,
            spin: motion.spin,
            is_stopped,
        }
    }

    fn set_up(&mut self, member: &Member, motion: &Motion, contacts: &[Contact]) {
        let (mass, fall) = (&member.mass, member.fall());
        let axes = Matrix::from_quat(motion.pose.rotation * mass.principal_inertia_local_frame);
        let response = axes * Matrix::from_diagonal(mass.inv_principal_inertia / mass.inv_mass) * axes.transpose();
        self.points.clear();
        for contact @ Contact { patch, grip, receding, .. } in contacts {
            let (across, along) = patch.normal.any_orthonormal_pair();
            self.points.extend(contact.points().map(|point| {
                let row = |direction| Row::new(direction, point.position - motion.pivot, &response);
                let (normal, [a, b]) = (row(patch.normal), [row(across), row(along)]);
                let sideways = a.lever.dot(a.twist).max(b.lever.dot(b.twist)) + a.lever.dot(b.twist).abs();
                let closing = contact.closing_speed(point, motion) - fall.dot(patch.normal);
                Point {
                    inertias: [normal.lever.dot(normal.twist), sideways].map(|turning| 1.0 / (1.0 + turning)),
                    normal,
                    tangents: [a, b],
                    pressure: 0.0,
                    drag: Vector2::ZERO,
                    friction: grip.friction,
                    limit: point.gap.max(0.0) / member.step + receding,
                    rebound: (closing >= QUIET_SPEED).then_some(receding - grip.restitution.min(1.0) * closing),
                }
            }));
        }
    }

    fn relax(&mut self, motion: &mut Motion, tolerance: f32) {
        for _ in 0..MAX_ROUNDS {
            if self.points.iter_mut().map(|point| point.relax(motion)).fold(0.0, f32::max) < tolerance {
                return;
            }
        }
    }
}

/// The way out of what the body is in. It goes into nothing else for that, and gets out of what is firm whatever else it is in.
fn way_out(way: &Motion, contacts: &[Contact], step: f32) -> Vector {
    let (room, most) = (|contact: &Contact| contact.gap_after(way, step) + ALLOWED_DEPTH, PUSHING_SPEED * step);
    let deep = contacts.iter().filter(|contact| contact.gap() < -ALLOWED_DEPTH);
    if deep.clone().next().is_none() {
        return Vector::ZERO;
    }
    let shift: Vector = deep.map(|contact| contact.patch.normal * (room(contact) / 2.0).clamp(-most, 0.0)).sum();
    let of_sort = |is_firm| contacts.iter().filter(move |contact| contact.is_firm == is_firm);
    of_sort(false).chain(of_sort(true)).fold(shift.clamp_length_max(most), |shift, contact| {
        let allowed = room(contact).max(if contact.is_firm { -most } else { 0.0 });
        shift - contact.patch.normal * (shift.dot(contact.patch.normal) - allowed).max(0.0)
    })
}

impl Point {
    /// Returns the greatest change of an impulse.
    fn relax(&mut self, motion: &mut Motion) -> f32 {
        let pressure = (self.pressure + (self.normal.speed(motion) - self.limit) * self.inertias[0]).max(0.0);
        if pressure == 0.0 && self.pressure == 0.0 {
            return 0.0;
        }
        let pressed = pressure - std::mem::replace(&mut self.pressure, pressure);
        self.normal.brake(pressed, motion);
        let [a, b] = &self.tangents;
        let drag = (self.drag + Vector2::new(a.speed(motion), b.speed(motion)) * self.inertias[1])
            .clamp_length_max(self.friction * pressure);
        let dragged = drag - std::mem::replace(&mut self.drag, drag);
        a.brake(dragged.x, motion);
        b.brake(dragged.y, motion);
        pressed.abs().max(dragged.abs().max_element())
    }

    /// Returns whether it has been struck.
    fn bounce(&mut self) -> bool {
        let rebound = self.rebound.filter(|_| self.pressure > 0.0);
        self.limit = rebound.unwrap_or(self.limit);
        rebound.is_some()
    }
}

impl Row {
    fn new(direction: Vector, arm: Vector, response: &Matrix) -> Self {
        let lever = arm.cross(direction);
        Self { direction, lever, twist: *response * lever }
    }

    fn speed(&self, motion: &Motion) -> f32 {
        motion.velocity.dot(self.direction) + motion.spin.dot(self.lever)
    }

    fn brake(&self, impulse: f32, motion: &mut Motion) {
        motion.velocity -= self.direction * impulse;
        motion.spin -= self.twist * impulse;
    }
}
