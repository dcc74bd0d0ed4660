//! Where a round goes.

use crate::model::{Ricochet, Vec3};

/// The velocity of the flatter of the two arcs that pass through `offset`. `None` if it is out of reach.
pub fn launch_velocity(offset: Vec3, speed: f32, gravity: f32) -> Option<Vec3> {
    let (offset, speed, gravity) = (offset.cast::<f64>(), f64::from(speed), f64::from(gravity));
    // |offset + g t² / 2| = speed t, which is a quadratic in t².
    let half_b = speed * speed - gravity * offset.z;
    let root = (half_b * half_b - gravity * gravity * offset.norm_squared()).sqrt();
    let time = (2.0 * offset.norm_squared() / (half_b + root)).sqrt();
    let velocity = offset / time + nalgebra::Vector3::z() * (gravity * time / 2.0);
    velocity.iter().all(|x| x.is_finite()).then(|| velocity.cast())
}

/// The velocity after glancing off a face, `grazing` degrees from it.
pub fn glance(velocity: Vec3, normal: Vec3, grazing: f32, ricochet: &Ricochet) -> Vec3 {
    let along = (velocity - normal * velocity.dot(&normal)).try_normalize(1e-6).unwrap_or_default();
    let leaving = ricochet.exit_angle.as_ref().map_or(grazing, |table| table.at(grazing)).max(0.1).to_radians();
    let kept = (0.9 - 0.2 * libm::sinf(grazing.to_radians())) * ricochet.speed_factor;
    (along * libm::cosf(leaving) + normal * libm::sinf(leaving)).normalize() * velocity.norm() * kept
}
