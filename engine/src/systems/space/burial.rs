//! Keeping bodies out of the ground.

use brisance_rules::vocabulary::{ComponentState, VolumeFlags};

use super::solids::Space;
use crate::content::Blueprint;
use crate::entity::Entity;
use crate::geometry::Vector;
use crate::model::{Isometry, Placement, place};
use crate::physics::Mobility;

/// A centre that is less deep than this, in metres, is on the ground but for rounding.
const SUNK: f32 = 0.001;

impl Space {
    /// Where one copy of a placement is to be, in place of `pose`.
    pub fn placed_pose(&self, placement: &Placement, blueprint: &Blueprint, mut pose: Isometry) -> Isometry {
        if placement.is_on_ground {
            pose.translation.z += self.surface.height(pose.translation.vector.into()).unwrap_or_default();
            return pose;
        }
        let is_hidden = |point: Vector| self.surface.height(point).is_some_and(|ground| point.z < ground);
        let is_loose = blueprint.mass.is_some() && placement.parent.is_none();
        if is_loose && outline(blueprint, &pose, Vector::Z).into_iter().all(is_hidden) {
            self.set_on_ground(blueprint, pose)
        } else {
            pose
        }
    }

    /// Where a loose body is to be in place of `pose`. Hills have no inside, so one whose centre is under
    /// them would fall for ever.
    pub fn unearthed(&self, entity: &Entity, pose: Isometry) -> Isometry {
        let centre = entity.mass.map_or(pose.translation.vector, |mass| place(&pose, mass.local_com.into()));
        let meets_ground = entity.volumes.is_empty()
            || entity.present_volumes().any(|index| entity.volumes[index].flags.contains(VolumeFlags::CONTACT_GROUND));
        let is_under = || self.surface.height(centre.into()).is_some_and(|ground| centre.z < ground - SUNK);
        if entity.mobility == Mobility::Free && meets_ground && is_under() {
            self.set_on_ground(&entity.blueprint, pose)
        } else {
            pose
        }
    }

    /// Raises a pose until the lowest points of the kind are on the ground.
    fn set_on_ground(&self, blueprint: &Blueprint, mut pose: Isometry) -> Isometry {
        let depth = |point: Vector| Some(self.surface.height(point)? - point.z);
        pose.translation.z += outline(blueprint, &pose, -Vector::Z).into_iter().filter_map(depth).fold(0.0, f32::max);
        pose
    }
}

/// The points of a kind that lie furthest up or down. With no volumes, that is its origin.
fn outline(blueprint: &Blueprint, pose: &Isometry, direction: Vector) -> Vec<Vector> {
    let volumes = blueprint.kind.volumes.iter().zip(&blueprint.forms);
    let solid = volumes.filter(|(volume, _)| volume.look == ComponentState::Work && !volume.traits.flags.is_empty());
    let mut points: Vec<_> =
        solid.flat_map(|(volume, form)| form.furthest(&(pose * volume.pose).into(), direction)).collect();
    if points.is_empty() {
        points.push(pose.translation.vector.into());
    }
    points
}
