//! What things are. Plain data in metres, seconds and kilograms, with Z up, X forward and Y left.

mod animation;
mod armor;
mod glob;
mod ground;
mod kind;
mod knob;
mod laws;
mod logic;
mod material;
mod path;
mod pose;
mod posing;
mod round;
mod scenario;
mod sequence;
mod shape;
mod skeleton;
mod wheels;

pub use animation::*;
pub use armor::*;
pub use glob::{NamePattern, name_matches, word_matches};
pub use ground::*;
pub use kind::*;
pub use knob::*;
pub use laws::*;
pub use logic::*;
pub use material::*;
pub use path::*;
pub use pose::*;
pub use round::*;
pub use scenario::*;
pub use sequence::*;
pub use shape::*;
pub use skeleton::*;
pub use wheels::*;

pub type Vec3 = nalgebra::Vector3<f32>;
pub type Rotation = nalgebra::UnitQuaternion<f32>;
pub type Isometry = nalgebra::Isometry3<f32>;

/// No position, size or speed is larger, in metres: `f32` can't tell centimetres apart beyond it.
pub const MAX_LENGTH: f32 = 1e5;

/// No blow makes a body spin faster, in rad/s.
pub const MAX_SPIN: f32 = 1e4;

pub const MAX_ENTITIES: usize = 1_000_000;

/// From yaw, pitch and roll in degrees: about Z, then the new Y, then the new X.
pub fn rotation_from_degrees(angles: [f32; 3]) -> Rotation {
    let [yaw, pitch, roll] = angles.map(f32::to_radians);
    Rotation::from_euler_angles(roll, pitch, yaw)
}

pub fn isometry(position: Vec3, rotation: Rotation) -> Isometry {
    Isometry::from_parts(position.into(), rotation)
}

/// The rotation with exactly that Z axis, and its X axis as near to `x` as it can be.
pub fn rotation_with_axes(x: Vec3, z: Vec3) -> Rotation {
    let z = z.try_normalize(1e-12).unwrap_or(Vec3::z());
    let y = [x, Vec3::x(), Vec3::z()].iter().find_map(|x| z.cross(x).try_normalize(1e-6)).unwrap_or(Vec3::y());
    nalgebra::Rotation3::from_basis_unchecked(&[y.cross(&z), y, z]).into()
}

/// Where the point `local` of a frame lies.
pub fn place(frame: &Isometry, local: Vec3) -> Vec3 {
    frame.rotation * local + frame.translation.vector
}

/// The rotation that points X along `direction` and keeps Y level.
pub fn facing(direction: Vec3) -> Rotation {
    let pitch = libm::atan2f(-direction.z, direction.xy().norm());
    Rotation::from_euler_angles(0.0, pitch, libm::atan2f(direction.y, direction.x))
}

/// The part of a pose's rotation that is about Z.
pub fn heading(pose: &Isometry) -> Rotation {
    let ahead = pose.rotation * Vec3::x();
    facing(Vec3::new(ahead.x, ahead.y, 0.0))
}
