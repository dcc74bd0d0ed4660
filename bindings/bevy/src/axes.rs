//! Brisance has Z up and Y to the left. Bevy has Y up and Z to the right. X is forward in both, for a kind too.

use bevy::prelude::*;
use brisance::Pose;

/// A point or a direction of Brisance's.
pub fn to_bevy([x, y, z]: [f32; 3]) -> Vec3 {
    Vec3::new(x, z, -y)
}

/// A point or a direction of Bevy's.
pub fn from_bevy(vector: Vec3) -> [f32; 3] {
    [vector.x, -vector.z, vector.y]
}

pub fn transform_of(Pose { position, rotation: [x, y, z, w] }: Pose) -> Transform {
    Transform::from_translation(to_bevy(position)).with_rotation(Quat::from_vec4(to_bevy([x, y, z]).extend(w)))
}

/// Its scale doesn't count.
pub fn pose_of(transform: &Transform) -> Pose {
    let [x, y, z] = from_bevy(transform.rotation.xyz());
    Pose { position: from_bevy(transform.translation), rotation: [x, y, z, transform.rotation.w] }
}
