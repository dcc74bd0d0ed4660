//! The wheels of a vehicle, and how it is driven.

use super::MAX_LENGTH;

pub const MAX_WHEELS: usize = 64;

/// A wheel, or a road wheel of a track. It is a sprung ray and no volume, so nothing hits it.
/// Start from [`Wheel::new`], and set what differs.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wheel {
    /// Where its hub is in the vehicle's frame, when the vehicle stands on level ground.
    pub hub: [f32; 3],
    /// Its radius, in metres.
    pub radius: f32,
    /// The whole length of its spring, in metres. The vehicle's weight takes up half of that.
    pub travel: f32,
    /// Its friction on any ground.
    pub grip: f32,
    /// Whether [`Controls::steering`] turns it.
    pub is_steered: bool,
    /// Whether the engine drives it, as it does by default.
    pub is_driven: bool,
}

/// What a vehicle's driver does. Forces are in newtons, for all of its wheels together.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Controls {
    /// The engine's push, forward or if it is negative backward.
    pub thrust: f32,
    /// The force of the brakes. They act on the wheels that the engine isn't pushing.
    pub brake: f32,
    /// The angle of the steered wheels, in degrees to the left.
    pub steering: f32,
    /// For tracks: half of this pushes the right one forward and half the left one back, which turns the vehicle left.
    pub skid: f32,
}

impl Wheel {
    /// One that is driven and not steered, with 0.3 m of travel and a grip of 1.
    pub fn new(hub: [f32; 3], radius: f32) -> Self {
        Self { hub, radius, travel: 0.3, grip: 1.0, is_steered: false, is_driven: true }
    }

    pub(crate) fn is_possible(&self) -> bool {
        self.hub.iter().all(|x| x.abs() <= MAX_LENGTH)
            && [self.radius, self.travel].iter().all(|length| (0.01..=100.0).contains(length))
            && (0.0..=100.0).contains(&self.grip)
    }
}

impl Controls {
    pub(crate) fn are_possible(&self) -> bool {
        [self.thrust, self.brake, self.skid].iter().all(|force| force.abs() <= 1e12)
            && self.brake >= 0.0
            && self.steering.abs() <= 90.0
    }

    pub(crate) fn use_engine(&self) -> bool {
        self.thrust != 0.0 || self.skid != 0.0
    }
}
