//! Finding the angles at which a turret and its gun point at something.

use brisance_rules::vocabulary::JointName;
use smallvec::SmallVec;

use crate::entity::{Entity, Posture};
use crate::model::{Isometry, NamedJoint, Vec3, shortest_turn};

/// Each round turns the turret and then the gun. Their offsets are small beside any range, so few are needed.
const ROUNDS: usize = 6;
/// A gun that points nearer to its mark than this, in degrees, is laid on it.
const TOLERANCE: f32 = 0.5;

pub struct Laying {
    /// The turret and the gun, as far as there are any, each with the angle of its bone.
    pub angles: SmallVec<[(NamedJoint, f32); 2]>,
    /// If not, the limits of a joint are in the way.
    pub is_on_target: bool,
}

/// Lays an entity's main gun. `mark_from` gives the point that the barrel has to point at, from where the muzzle is, so
/// it can allow for a round's drop. `None` if the entity has no muzzle.
pub fn lay(entity: &Entity, mark_from: impl Fn(Vec3) -> Vec3) -> Option<Laying> {
    let (blueprint, skeleton) = (&*entity.blueprint, entity.kind().skeleton());
    let muzzle = entity.muzzle()?;
    let joints = [JointName::Turret, JointName::Gun].map(|name| skeleton.find(name));
    let joints = joints.into_iter().flatten().filter(|joint| entity.can_turn(joint.bone));
    let mut posture = entity.posture().cloned().unwrap_or_else(|| Posture::at_rest(blueprint));
    let pose_of = |posture: &Posture, bone: usize| {
        entity.state.pose * posture.bone_pose(bone).unwrap_or(skeleton.bones[bone].pose)
    };
    for joint in (0..ROUNDS).flat_map(|_| joints.clone()) {
        let bone = &skeleton.bones[joint.bone];
        let [pivot, muzzle] = [joint.bone, muzzle].map(|bone| pose_of(&posture, bone));
        let error = error_about(&pivot, bone.axis, &muzzle, mark_from(muzzle.translation.vector));
        let angle = &mut posture.bones[joint.bone].angle;
        *angle = bone.nearest_allowed(shortest_turn(*angle + error)).0;
        posture.settle(blueprint, |_| {});
    }
    let muzzle = pose_of(&posture, muzzle);
    let line = mark_from(muzzle.translation.vector) - muzzle.translation.vector;
    Some(Laying {
        angles: joints.map(|joint| (joint, posture.bones[joint.bone].angle)).collect(),
        is_on_target: line.angle(&(muzzle.rotation * Vec3::x())).to_degrees() < TOLERANCE,
    })
}

/// The degrees by which a joint has to turn for the barrel to point at `mark`. It is measured from the point of the
/// barrel's line that is nearest to the joint, since turning hardly moves that.
fn error_about(pivot: &Isometry, axis: Vec3, muzzle: &Isometry, mark: Vec3) -> f32 {
    let (axis, barrel) = (pivot.rotation * axis, muzzle.rotation * Vec3::x());
    let breech =
        muzzle.translation.vector - barrel * barrel.dot(&(muzzle.translation.vector - pivot.translation.vector));
    let [from, to] = [barrel, mark - breech].map(|direction| direction - axis * axis.dot(&direction));
    libm::atan2f(from.cross(&to).dot(&axis), from.dot(&to)).to_degrees()
}
