//! Walking a scenario's gun round its target, for an armour map.

use brisance_rules::vocabulary::{Shoot, Sighting};

use crate::model::{Pose, Rotation, Vec3, facing, heading, rotation_from_degrees};

/// A shot that is aimed further from the target than this, in metres, is meant for something else.
const REACH: f32 = 15.0;

#[derive(Clone, Copy)]
pub struct Approach {
    centre: Vec3,
    /// From the target's nose, in degrees.
    degrees: f32,
    /// Turns X toward where the gun is to stand.
    bearing: Rotation,
    range: Option<f32>,
}

impl Approach {
    pub fn new(target: Pose, bearing: f32, range: Option<f32>) -> Self {
        let pose = target.checked().unwrap_or_default();
        Self {
            centre: pose.translation.vector,
            bearing: heading(&pose) * rotation_from_degrees([bearing, 0.0, 0.0]),
            degrees: bearing,
            range,
        }
    }

    pub fn concerns(&self, shoot: &Shoot) -> bool {
        shoot.from.and(shoot.aim).is_some_and(|aim| self.distance_to(aim.point.into()) <= REACH)
    }

    /// Turns a shot at the entity that stands there, if that is the target.
    pub fn resight(&self, position: Vec3, sighting: Sighting) -> Sighting {
        if self.distance_to(position) > REACH {
            return sighting;
        }
        Sighting { bearing: self.degrees, range: self.range.unwrap_or(sighting.range), ..sighting }
    }

    pub fn distance_to(&self, point: Vec3) -> f32 {
        (point - self.centre).xy().norm()
    }

    /// Turns a shot about the target, scatter and all, and moves the gun in or out at its height.
    pub fn redirect(&self, from: Vec3, to: Vec3) -> [Vec3; 2] {
        let offset = from - self.centre;
        let turn = self.bearing * facing(Vec3::new(offset.x, offset.y, 0.0)).inverse();
        let gun = self.bearing * Vec3::new(self.range.unwrap_or(self.distance_to(from)), 0.0, offset.z);
        [self.centre + gun, self.centre + turn * (to - self.centre)]
    }
}
