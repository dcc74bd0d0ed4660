//! Moving an entity's bones, and reading where they are.

use brisance_rules::Symbol;
use brisance_rules::vocabulary::JointName;

use super::view::EntityRef;
use crate::actions::{joints, postures};
use crate::entity::{EntityId, within_reach};
use crate::error::Error;
use crate::model::{Pose, shortest_turn};
use crate::world::World;

/// A joint of an entity. Its angles are in degrees from the rest pose, or for one that slides in metres.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Joint<'a> {
    /// The main turret, turned to the left.
    Turret,
    /// The main gun, raised.
    Gun,
    /// The bone of that name, about its own axis.
    Bone(&'a str),
}

impl Joint<'_> {
    fn name(self) -> JointName {
        match self {
            Self::Turret => JointName::Turret,
            Self::Gun => JointName::Gun,
            Self::Bone(name) => JointName::Bone(name.into()),
        }
    }
}

fn checked_angle(angle: f32) -> Result<f32, Error> {
    Ok(within_reach([angle, 0.0, 0.0])?.x)
}

impl World {
    /// Puts a joint at that angle at once. Past its limits is an error that names them.
    ///
    /// ```
    /// # use brisance::{Content, Joint, Pose, Settings, World};
    /// # let mut world = World::new(&Content::builder().library().load()?, Settings::default());
    /// let tank = world.spawn("tank", Pose::default())?;
    /// world.set_joint(tank, Joint::Turret, 90.0)?;
    /// assert!(world.entity(tank).unwrap().muzzle().unwrap().position[1] > 3.0);
    /// assert!(world.set_joint(tank, Joint::Gun, 80.0).is_err());
    /// # Ok::<(), brisance::Error>(())
    /// ```
    pub fn set_joint(&mut self, entity: EntityId, joint: Joint, angle: f32) -> Result<(), Error> {
        self.require_live(entity)?;
        Ok(joints::set(&mut self.sim, entity, joint.name(), checked_angle(angle)?)?)
    }

    /// Has a joint turn toward that angle over the next steps, at its speed and as far as its limits let it.
    pub fn turn_joint(&mut self, entity: EntityId, joint: Joint, angle: f32) -> Result<(), Error> {
        self.require_live(entity)?;
        Ok(joints::turn(&mut self.sim, entity, joint.name(), checked_angle(angle)?, None)?)
    }

    /// Has the turret and the gun turn in the same way, until the barrel points at `point`.
    pub fn lay(&mut self, entity: EntityId, point: [f32; 3]) -> Result<(), Error> {
        self.require_live(entity)?;
        Ok(joints::lay_on(&mut self.sim, entity, within_reach(point)?, None)?)
    }

    /// Shows that frame of one of the kind's animations or poses, or with `None` its last.
    pub fn set_pose(&mut self, entity: EntityId, name: &str, frame: Option<f32>) -> Result<(), Error> {
        self.require_live(entity)?;
        Ok(postures::pose(&mut self.sim, entity, name.into(), frame)?)
    }

    /// Gives bones the poses that the game's own animation has for them, each in its parent's frame. The volumes follow
    /// at once, and stay until something moves those bones again.
    ///
    /// ```
    /// # use brisance::{Content, Pose, Settings, World};
    /// # let mut world = World::new(&Content::builder().load()?, Settings::default());
    /// let man = world.spawn("soldier", Pose::default())?;
    /// world.set_bone_poses(man, [("body", Pose::at([0.0, 0.0, 1.2]).turned(0.0, 90.0, 0.0))])?;
    /// assert!(world.entity(man).unwrap().bone_pose("head").unwrap().position[0] > 0.4);
    /// # Ok::<(), brisance::Error>(())
    /// ```
    pub fn set_bone_poses<'a>(
        &mut self,
        entity: EntityId,
        poses: impl IntoIterator<Item = (&'a str, Pose)>,
    ) -> Result<(), Error> {
        self.require_live(entity)?;
        let kind = self.sim.entities[entity].kind();
        let key = |(name, pose): (&str, Pose)| {
            let bone = kind.joint(JointName::Bone(Symbol::new(name)))?.bone;
            Ok((bone, pose.checked().map_err(|why| Error::of("bad-argument", why))?))
        };
        let keys: Vec<_> = poses.into_iter().map(key).collect::<Result<_, Error>>()?;
        postures::pose_bones(&mut self.sim, entity, &keys);
        Ok(())
    }
}

impl<'w> EntityRef<'w> {
    /// The angle that a joint is at, if the entity has that joint.
    pub fn joint(&self, joint: Joint) -> Option<f32> {
        let joint = self.entity.kind().skeleton().find(joint.name())?;
        let angle = self.entity.posture().map_or(0.0, |posture| posture.bones[joint.bone].angle);
        let has_limits = self.entity.kind().bones[joint.bone].limits().is_some();
        Some(if has_limits || angle.abs() <= 180.0 {
            angle * joint.sign + 0.0
        } else {
            shortest_turn(angle * joint.sign)
        })
    }

    /// The least and the greatest angle of a joint, if the entity has it. One that goes all round has -180 and 180.
    pub fn joint_limits(&self, joint: Joint) -> Option<[f32; 2]> {
        let skeleton = self.entity.kind().skeleton();
        skeleton.find(joint.name()).map(|joint| skeleton.limits(joint))
    }

    /// Where its main gun's muzzle is in the world. That points along its X.
    pub fn muzzle(&self) -> Option<Pose> {
        joints::muzzle_pose(self.entity).ok().map(|pose| Pose::of(&pose))
    }

    /// The bones that it still has, parents first: each one's name, and its pose in the entity's frame.
    pub fn bones(&self) -> impl Iterator<Item = (&'static str, Pose)> + use<'w> {
        let entity = self.entity;
        let bones = entity.kind().bones.iter().enumerate();
        let kept = bones.filter(|(_, bone)| !entity.outfit().lost_bones.contains(bone.name));
        kept.map(|(index, bone)| (bone.name.as_str(), Pose::of(&entity.local_bone_pose(index))))
    }
}
