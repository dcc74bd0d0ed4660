//! A position and a rotation, in the plain arrays that the public API speaks.

use nalgebra::Quaternion;

use super::{Isometry, MAX_LENGTH, Rotation, Vec3, isometry, rotation_from_degrees};

/// Where something is and how it is turned. Z is up, X forward and Y left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// In metres.
    pub position: [f32; 3],
    /// A unit quaternion: x, y, z, w.
    pub rotation: [f32; 4],
}

impl Default for Pose {
    fn default() -> Self {
        Self::at([0.0; 3])
    }
}

impl Pose {
    /// At that position, unturned.
    pub fn at(position: [f32; 3]) -> Self {
        Self { position, rotation: [0.0, 0.0, 0.0, 1.0] }
    }

    /// At the same position, turned by so many degrees about Z, then the new Y, then the new X.
    pub fn turned(self, yaw: f32, pitch: f32, roll: f32) -> Self {
        Self { rotation: rotation_from_degrees([yaw, pitch, roll]).coords.into(), ..self }
    }

    pub(crate) fn of(pose: &Isometry) -> Self {
        Self { position: pose.translation.vector.into(), rotation: pose.rotation.coords.into() }
    }

    pub(crate) fn checked(self) -> Result<Isometry, String> {
        let rotation = Rotation::try_new(Quaternion::from(self.rotation), 1e-6)
            .filter(|unit| unit.coords.iter().all(|x| x.is_finite()));
        Ok(isometry(checked_vector(self.position)?, rotation.ok_or("a rotation isn't a quaternion with a length")?))
    }
}

/// A host's numbers may be anything, and one NaN would spoil a whole world.
pub(crate) fn checked_vector(vector: [f32; 3]) -> Result<Vec3, String> {
    match vector.iter().all(|x| x.abs() <= MAX_LENGTH) {
        true => Ok(vector.into()),
        false => Err(format!("{vector:?} isn't three numbers within {MAX_LENGTH}")),
    }
}
