//! The way that a mover takes, in its own frame at the start.

use super::{Isometry, Rotation, Vec3, isometry, rotation_from_degrees};

/// In seconds.
const SHORTEST_LEG: f64 = 1e-3;
/// Keys that are closer than this, in metres, may be there only to turn it.
const HAIR: f32 = 0.01;

#[derive(Clone, Debug)]
pub struct Path {
    /// Two at least.
    pub keys: Vec<Isometry>,
    /// In m/s, and in degrees a second for a leg that only turns.
    pub speed: f32,
    pub turn_speed: f32,
    pub is_curved: bool,
    /// Whether it starts slowly, and whether it ends so.
    pub eases: [bool; 2],
    pub eases_each_leg: bool,
    /// It looks where it goes. This turns its own forward axis onto X.
    pub faces_ahead: Option<Rotation>,
    /// In place of the keys.
    pub spin: Option<Spin>,
}

/// Yaw, pitch and roll, in degrees.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spin {
    pub start: [f32; 3],
    pub rates: [f32; 3],
    /// Between these it swings, and at each it rests for `pause` seconds.
    pub limits: [Option<[f32; 2]>; 3],
    pub pause: f32,
}

/// From one key to another, on the way to a goal. A loop has none.
#[derive(Clone, Copy, Debug)]
pub struct Leg {
    pub from: usize,
    pub to: usize,
    pub goal: Option<usize>,
    pub is_first: bool,
    /// The share of its time that has passed.
    pub progress: f64,
}

impl Default for Path {
    fn default() -> Self {
        Self {
            keys: vec![Isometry::identity(); 2],
            speed: 1.0,
            turn_speed: 90.0,
            is_curved: false,
            eases: [false; 2],
            eases_each_leg: false,
            faces_ahead: None,
            spin: None,
        }
    }
}

impl Path {
    /// By way of the keys between, or else round the loop.
    pub fn first_leg(&self, from: usize, goal: Option<usize>) -> Leg {
        let to = if goal.is_some_and(|goal| goal < from) { from - 1 } else { (from + 1) % self.keys.len() };
        Leg { from, to, goal, is_first: true, progress: 0.0 }
    }

    pub fn seconds(&self, leg: &Leg, speed: f32) -> f64 {
        let [from, to] = [leg.from, leg.to].map(|key| self.keys[key]);
        let distance = (to.translation.vector - from.translation.vector).norm();
        let turn = 2.0 * libm::asinf(from.rotation.rotation_to(&to.rotation).imag().norm().min(1.0)).to_degrees();
        let turning = if distance < HAIR { turn / self.turn_speed } else { 0.0 };
        f64::from((distance / speed).max(turning)).max(SHORTEST_LEG)
    }

    /// The same spot on the way back.
    pub fn reversed(&self, leg: &Leg, goal: usize) -> Leg {
        let (wanted, mut back) = (
            1.0 - self.share(leg),
            Leg { from: leg.to, to: leg.from, goal: Some(goal), is_first: false, progress: 0.5 },
        );
        // Easing has no tidy inverse, but it only ever rises.
        for halvings in 2..26 {
            back.progress += f64::from(wanted - self.share(&back)).signum() / f64::from(1 << halvings);
        }
        back
    }

    /// Of the leg's way.
    fn share(&self, leg: &Leg) -> f32 {
        let (t, [slow_start, slow_end]) = (leg.progress as f32, self.eases);
        let starts = slow_start && (self.eases_each_leg || leg.is_first && leg.goal.is_some());
        match (starts, slow_end && (self.eases_each_leg || leg.goal == Some(leg.to))) {
            (true, true) => t * t * (3.0 - 2.0 * t),
            (true, false) => t * t * (2.0 - t),
            (false, true) => t + t * t * (1.0 - t),
            (false, false) => t,
        }
    }

    /// With the way that it is going.
    pub fn pose(&self, leg: &Leg) -> (Isometry, Vec3) {
        let (t, [from, to]) = (self.share(leg), [leg.from, leg.to].map(|key| self.keys[key]));
        let (start, chord) = (from.translation.vector, to.translation.vector - from.translation.vector);
        let [out, into] = if self.is_curved { self.tangents(leg).unwrap_or([chord; 2]) } else { [chord; 2] };
        let (square, cube) = (3.0 * chord - 2.0 * out - into, out + into - 2.0 * chord);
        let rotation = from.rotation.try_slerp(&to.rotation, t, 1e-6).unwrap_or(from.rotation);
        (isometry(start + (out + (square + cube * t) * t) * t, rotation), out + (2.0 * square + 3.0 * cube * t) * t)
    }

    /// Gothic's are twice those of a Catmull-Rom spline. A leg that skips keys is straight.
    fn tangents(&self, leg: &Leg) -> Option<[Vec3; 2]> {
        let (count, loops) = (self.keys.len() as isize, leg.goal.is_none());
        let step = if loops { 1 } else { Some(leg.to as isize - leg.from as isize).filter(|step| step.abs() == 1)? };
        let at = |key: isize| {
            self.keys[if loops { key.rem_euclid(count) } else { key.clamp(0, count - 1) } as usize].translation.vector
        };
        (count > 2).then(|| [leg.from, leg.to].map(|key| at(key as isize + step) - at(key as isize - step)))
    }
}

impl Spin {
    pub fn after(&self, seconds: f64) -> Rotation {
        let angles = [0, 1, 2].map(|axis| self.angle(axis, seconds) as f32);
        rotation_from_degrees(self.start).inverse() * rotation_from_degrees(angles)
    }

    fn angle(&self, axis: usize, seconds: f64) -> f64 {
        let (start, rate) = (f64::from(self.start[axis]), f64::from(self.rates[axis]));
        let Some([low, high]) = self.limits[axis].map(|ends| ends.map(f64::from)).filter(|_| rate != 0.0) else {
            return (start + rate * seconds) % 360.0;
        };
        let (from, to) = if rate > 0.0 { (low, high) } else { (high, low) };
        // In degrees of travel: there, a rest, back, and a rest.
        let (span, rest) = (high - low, f64::from(self.pause) * rate.abs());
        let phase = ((start.clamp(low, high) - from).abs() + rate.abs() * seconds) % (2.0 * (span + rest)).max(1e-9);
        from + (phase.min(span) - (phase - span - rest).clamp(0.0, span)).copysign(to - from)
    }
}
