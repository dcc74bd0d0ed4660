//! Where an entity's bones are, once any of them has moved. It places the volumes for everything else.

use crate::content::Blueprint;
use crate::model::{Isometry, Sequence, Stance};

#[derive(Clone)]
pub struct Posture {
    /// Beside the kind's bones. After a change, [`Self::settle`] has to follow.
    pub bones: Vec<BoneState>,
    pub stance: Stance,
    /// These are in the entity's frame. A bone that is `None` is at rest, to the last bit.
    bone_poses: Vec<Option<Isometry>>,
    volume_poses: Vec<Isometry>,
    reach: f32,
}

#[derive(Clone, Copy, Default)]
pub struct BoneState {
    /// The pose in its parent's frame that an animation or the host has given it.
    pub key: Option<Isometry>,
    /// How far it is turned on top of that.
    pub angle: f32,
}

impl Posture {
    pub fn at_rest(blueprint: &Blueprint) -> Self {
        let kind = &blueprint.kind;
        Self {
            bones: vec![BoneState::default(); kind.bones.len()],
            stance: Stance::AtRest,
            bone_poses: vec![None; kind.bones.len()],
            volume_poses: kind.volumes.iter().map(|volume| volume.pose).collect(),
            reach: blueprint.reach,
        }
    }

    /// Gives the bones of a sequence the poses that they have in that frame.
    pub fn show(&mut self, blueprint: &Blueprint, sequence: &Sequence, frame: f32) {
        let rest_poses = &blueprint.armature().rest_poses;
        for channel in &sequence.channels {
            self.bones[channel.bone].key = Some(channel.pose_at(frame, &rest_poses[channel.bone]));
        }
    }

    /// Works out where the bones and volumes are now, and hands `moved` the index of each volume that is elsewhere.
    /// Returns whether any bone is.
    pub fn settle(&mut self, blueprint: &Blueprint, mut moved: impl FnMut(usize)) -> bool {
        let (kind, armature) = (&blueprint.kind, blueprint.armature());
        let mut has_moved = false;
        for (index, (bone, state)) in kind.bones.iter().zip(&self.bones).enumerate() {
            let parent = bone.parent.and_then(|parent| self.bone_poses[parent]);
            let pose = (parent.is_some() || state.key.is_some() || state.angle != 0.0).then(|| {
                let keyed = state.key.unwrap_or(armature.rest_poses[index]);
                let local = if state.angle == 0.0 { keyed } else { keyed * bone.turned_by(state.angle) };
                bone.parent.map_or(local, |index| parent.unwrap_or(kind.bones[index].pose) * local)
            });
            has_moved |= std::mem::replace(&mut self.bone_poses[index], pose) != pose;
        }
        self.reach = blueprint.reach;
        for (index, (volume, mount)) in kind.volumes.iter().zip(&armature.mounts).enumerate() {
            let pose =
                volume.bone.and_then(|bone| self.bone_poses[bone]).map_or(volume.pose, |bone| bone * mount.offset);
            self.reach = self.reach.max(pose.translation.vector.norm() + mount.radius);
            if std::mem::replace(&mut self.volume_poses[index], pose) != pose {
                moved(index);
            }
        }
        has_moved
    }

    /// A bone's pose in the entity's frame, unless it is at rest.
    #[inline]
    pub fn bone_pose(&self, index: usize) -> Option<Isometry> {
        self.bone_poses[index]
    }

    /// A volume's pose in the entity's frame.
    #[inline]
    pub fn volume_pose(&self, index: usize) -> Isometry {
        self.volume_poses[index]
    }

    /// How far its volumes reach from its origin.
    pub fn reach(&self) -> f32 {
        self.reach
    }
}
