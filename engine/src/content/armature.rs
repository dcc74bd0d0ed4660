//! How a kind's bones and volumes hang together, which is needed only once one of its bones moves.

use crate::geometry::{self, Form};
use crate::model::{Isometry, Kind};

pub struct Armature {
    /// Beside the kind's bones: each one's pose at rest, in its parent's frame.
    pub rest_poses: Vec<Isometry>,
    /// Beside the kind's volumes.
    pub mounts: Vec<VolumeMount>,
}

pub struct VolumeMount {
    /// The volume's pose in its bone's frame.
    pub offset: Isometry,
    /// The pose of its collider in its own frame.
    pub collider_offset: geometry::Pose,
    /// How far it reaches from its own origin.
    pub radius: f32,
}

impl Armature {
    pub fn new(kind: &Kind, forms: &[Form]) -> Self {
        let within =
            |bone: Option<usize>, pose: &Isometry| bone.map_or(*pose, |bone| kind.bones[bone].pose.inv_mul(pose));
        let mounts = kind.volumes.iter().zip(forms).map(|(volume, form)| VolumeMount {
            offset: within(volume.bone, &volume.pose),
            collider_offset: form.collider(true).1,
            radius: form.bounds().mins.abs().max(form.bounds().maxs.abs()).length(),
        });
        Self {
            rest_poses: kind.bones.iter().map(|bone| within(bone.parent, &bone.pose)).collect(),
            mounts: mounts.collect(),
        }
    }
}
