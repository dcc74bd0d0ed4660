//! What outside forces do to a standing structure: bodies that strike it, and bodies that press on it.

use brisance_rules::compile::Parameter;

use crate::entity::Entity;
use crate::geometry::Vector;
use crate::model::Vec3;
use crate::physics::Physics;
use crate::structure::{Bond, Force, Support};

/// A body that strikes something is stopped within this time, in seconds.
pub const IMPACT_TIME: f32 = 0.05;
/// A bond holds with its full strength until its faces have moved so far, in metres. That gives the work of breaking it.
const BREAKING_DISTANCE: f32 = 0.02;
/// Loads under this share of what the weakest bond that they are on can take aren't worth weighing.
const NEGLIGIBLE: f32 = 0.002;

/// The strength of its bonds, in pascals.
pub fn strength(entity: &Entity) -> Option<f64> {
    entity.linkage.parameter(Parameter::Strength).map(|kilopascals| 1e3 * f64::from(kilopascals))
}

/// The joules that it takes to break bonds of that area.
pub fn work_to_break(area: f32, strength: f64) -> f32 {
    area * strength as f32 * BREAKING_DISTANCE
}

/// The face by which a block holds on to the ground: the lowest of its box. An `{anchor}` holds whatever the load, and has none.
pub fn footing(entity: &Entity, block: u32) -> Option<Bond> {
    let volume = Some(&entity.kind().volumes[block as usize]).filter(|volume| !volume.traits.is_anchor)?;
    let bounds = entity.blueprint.forms[block as usize].bounds();
    let pose = crate::geometry::Pose::from(volume.pose);
    let up = Vector::from(entity.state.pose.rotation.inverse() * Vec3::z());
    let halves = [0, 1, 2].map(|axis| pose.rotation * Vector::AXES[axis] * bounds.half_extents()[axis]);
    let axis = Vector::from(halves.map(|half| half.dot(up).abs())).max_position();
    let rise = halves[axis] * halves[axis].dot(up).signum();
    let spans = [1, 2].map(|turn| halves[(axis + turn) % 3]);
    let area = 4.0 * spans[0].length() * spans[1].length();
    Some(Bond { ends: [block; 2], centre: pose * bounds.center() - rise, normal: rise.try_normalize()?, spans, area })
}

/// A force in the world, as one on a block in its entity's frame.
pub fn local_force(entity: &Entity, block: u32, force: Vec3, point: Vec3) -> Force {
    let pose = &entity.state.pose;
    Force {
        block,
        force: pose.inverse_transform_vector(&force).into(),
        point: pose.inverse_transform_point(&point.into()).coords.into(),
    }
}

/// The forces of the bodies that rest on a structure or push it, unless they are negligible; and whether any of those is awake.
pub fn resting_forces(entity: &Entity, support: &Support, physics: &Physics, strength: f64) -> (Vec<Force>, bool) {
    let (mut forces, mut is_changing) = (Vec::new(), false);
    for (volume, block) in entity.volumes.iter().zip(0..).filter(|&(_, block)| support.bears(block as usize)) {
        for pressure in volume.collider.into_iter().flat_map(|collider| physics.pressures(collider)) {
            forces.push(local_force(entity, block, pressure.force, pressure.point));
            is_changing |= pressure.is_awake;
        }
    }
    // The order of rapier's pairs is no part of a snapshot.
    forces.sort_by_key(|force| (force.block, force.point.to_array().map(f32::to_bits)));
    let weakest = support.least_area(forces.iter().map(|force| force.block));
    if forces.iter().map(|force| force.force.length()).sum::<f32>() < NEGLIGIBLE * weakest * strength as f32 {
        return (Vec::new(), false);
    }
    (forces, is_changing)
}
