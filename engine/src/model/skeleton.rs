//! Bones, their joints, and which of them lay a gun.

use brisance_rules::Symbol;
use brisance_rules::source::{did_you_mean, listed};
use brisance_rules::vocabulary::JointName;
use nalgebra::{Translation3, Unit};

use super::{Isometry, Rotation, Vec3};

/// An axis that leans less than 45 degrees from the vertical is a turret's. This is the cosine of that.
const UPRIGHT: f32 = std::f32::consts::FRAC_1_SQRT_2;

#[derive(Clone, Debug)]
pub struct Bone {
    pub name: Symbol,
    pub parent: Option<usize>,
    /// Its pose at rest, in the entity's frame.
    pub pose: Isometry,
    /// The unit vector in its own frame that it turns about, or slides along.
    pub axis: Vec3,
    /// Any bone can be turned, but only a joint has limits and a speed, and can lay a gun.
    pub joint: Option<Joint>,
}

/// Angles are in degrees from the rest pose. For a joint that slides they are metres.
#[derive(Clone, Copy, Debug, Default)]
pub struct Joint {
    pub slides: bool,
    pub limits: Option<[f32; 2]>,
    /// How far it gets in a second.
    pub speed: Option<f32>,
}

/// A bone as a [`JointName`] means it.
#[derive(Clone, Copy, Debug)]
pub struct NamedJoint {
    pub bone: usize,
    /// 1 if the name's angles are the bone's own, or -1 if they run the other way.
    pub sign: f32,
}

/// A kind's bones, with the name of the one that its main gun fires from.
#[derive(Clone, Copy)]
pub struct Skeleton<'k> {
    pub bones: &'k [Bone],
    pub muzzle: Option<Symbol>,
}

impl Bone {
    /// What turning it by `angle` does to its own frame.
    pub fn turned_by(&self, angle: f32) -> Isometry {
        if self.joint.is_some_and(|joint| joint.slides) {
            return Translation3::from(self.axis * angle).into();
        }
        let rotation = Rotation::from_axis_angle(&Unit::new_unchecked(self.axis), angle.to_radians());
        Isometry::from_parts(Translation3::identity(), rotation)
    }

    pub fn limits(&self) -> Option<[f32; 2]> {
        self.joint?.limits
    }

    /// The angle within its limits that is nearest to `angle`, and whether that is the same direction.
    pub fn nearest_allowed(&self, angle: f32) -> (f32, bool) {
        let Some([low, high]) = self.limits().filter(|[low, high]| !(*low..=*high).contains(&angle)) else {
            return (angle, true);
        };
        let middle = low.midpoint(high);
        let slides = self.joint.is_some_and(|joint| joint.slides);
        let same = if slides { angle } else { middle + shortest_turn(angle - middle) };
        (same.clamp(low, high), (low - 1e-3..=high + 1e-3).contains(&same))
    }

    fn axis_at_rest(&self) -> Vec3 {
        self.pose.rotation * self.axis
    }
}

/// The angle between -180 and 180 degrees that points the same way.
pub fn shortest_turn(angle: f32) -> f32 {
    180.0 - (180.0 - angle).rem_euclid(360.0)
}

impl Skeleton<'_> {
    fn named(&self, name: Symbol) -> Option<usize> {
        self.bones.iter().position(|bone| bone.name == name)
    }

    fn first_of(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|&name| self.bones.iter().position(|bone| bone.name.folded() == name))
    }

    /// The bone that the main gun fires from, along its X.
    pub fn muzzle(&self) -> Option<usize> {
        self.muzzle.and_then(|name| self.named(name)).or_else(|| self.first_of(&["muzzle", "foresight1", "foresight3"]))
    }

    /// The turning joints from the muzzle up to the root, whose axes are upright or else level.
    fn laying_joints(&self, is_upright: bool) -> impl Iterator<Item = usize> {
        std::iter::successors(self.muzzle(), |&bone| self.bones[bone].parent).filter(move |&index| {
            let bone = &self.bones[index];
            bone.joint.is_some_and(|joint| !joint.slides) && (bone.axis_at_rest().z.abs() > UPRIGHT) == is_upright
        })
    }

    fn turret(&self) -> Option<NamedJoint> {
        // A root that turns stands for the whole carriage, so it serves only if nothing else does.
        let rank = |&index: &usize| (self.bones[index].name.folded() == "turret", self.bones[index].parent.is_some());
        let bone = self.laying_joints(true).max_by_key(rank).or_else(|| self.first_of(&["turret"]))?;
        Some(NamedJoint { bone, sign: self.bones[bone].axis_at_rest().z.signum() })
    }

    fn gun(&self) -> Option<NamedJoint> {
        let is_level = |&index: &usize| self.bones[index].axis_at_rest().z.abs() <= UPRIGHT;
        let bone = self.laying_joints(false).next().or_else(|| self.first_of(&["gun_rot", "gun"]).filter(is_level))?;
        let ahead = self.muzzle().map_or(Vec3::x(), |muzzle| self.bones[muzzle].pose.rotation * Vec3::x());
        Some(NamedJoint { bone, sign: self.bones[bone].axis_at_rest().cross(&ahead).z.signum() })
    }

    pub fn find(&self, name: JointName) -> Option<NamedJoint> {
        match name {
            JointName::Turret => self.turret(),
            JointName::Gun => self.gun(),
            JointName::Bone(name) => self.named(name).map(|bone| NamedJoint { bone, sign: 1.0 }),
        }
    }

    /// What might mend a name that [`Self::find`] doesn't find.
    pub fn help_for(&self, name: JointName) -> Option<String> {
        let slip = match name {
            JointName::Bone(name) => did_you_mean(name.as_str(), self.bones.iter().map(|bone| bone.name.as_str())),
            _ => None,
        };
        let joints = listed(self.bones.iter().filter(|bone| bone.joint.is_some()).map(|bone| bone.name));
        slip.or_else(|| (!joints.is_empty()).then(|| format!("its joints are: {joints}")))
    }

    /// A joint's least and greatest angle, as its name counts them. One that goes all round has -180 and 180.
    pub fn limits(&self, joint: NamedJoint) -> [f32; 2] {
        let [a, b] = self.bones[joint.bone].limits().unwrap_or([-180.0, 180.0]).map(|limit| limit * joint.sign + 0.0);
        [a.min(b), a.max(b)]
    }

    /// The same in words.
    pub fn describe_limits(&self, joint: NamedJoint) -> String {
        let bone = &self.bones[joint.bone];
        let [low, high] = self.limits(joint);
        let unit = if bone.joint.is_some_and(|joint| joint.slides) { "m" } else { "degrees" };
        format!("from {low} to {high} {unit}")
    }
}
