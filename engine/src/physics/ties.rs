//! Rapier's joints. They are told anew in each tick what they should be, since the bodies at their ends come and go.

use std::collections::BTreeMap;

use brisance_rules::vocabulary::CouplingSort;
use rapier3d::prelude::*;
use serde::{Deserialize, Serialize};

use super::body::Bodies;
use super::{BodyHandle, Physics};
use crate::model::Isometry;

/// The share of its speed that a joint loses in a second. Without it a door would swing for ever.
const DAMPING: f32 = 0.5;

/// The owner of a coupling, and the digest of its name.
pub type TieKey = (u64, u64);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct TiePlan {
    /// The owner of the second side. `None` is the world.
    pub other: Option<u64>,
    pub bodies: [Option<BodyHandle>; 2],
    /// In the frame of each body, or for a side that has none in the world's. X is the axis.
    pub frames: [Isometry; 2],
    pub locked: JointAxesMask,
    /// Of the first side against the second, in radians or metres.
    pub limits: Option<[f32; 2]>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Ties {
    /// One whose sides are both immovable has no joint.
    all: BTreeMap<TieKey, (TiePlan, Option<ImpulseJointHandle>)>,
    /// The fixed body that stands for whatever has none.
    anchor: Option<BodyHandle>,
}

pub fn locked_axes(sort: CouplingSort) -> JointAxesMask {
    match sort {
        CouplingSort::Hinge => JointAxesMask::LOCKED_REVOLUTE_AXES,
        CouplingSort::Ball => JointAxesMask::LOCKED_SPHERICAL_AXES,
        CouplingSort::Slider => JointAxesMask::LOCKED_PRISMATIC_AXES,
        CouplingSort::Weld => JointAxesMask::LOCKED_FIXED_AXES,
    }
}

impl TiePlan {
    fn joint(&self, bodies: &Bodies) -> GenericJoint {
        let frame = |side: usize| {
            let frame = self.frames[side].into();
            self.bodies[side].map_or(frame, |body| bodies[body].rapier_offset(frame))
        };
        let mut joint = GenericJoint::new(self.locked);
        joint.set_local_frame1(frame(0)).set_local_frame2(frame(1));
        for axis in [JointAxis::LinX, JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ] {
            if !self.locked.contains(axis.into()) {
                joint.set_motor_velocity(axis, 0.0, DAMPING);
                // Rapier measures the second side against the first.
                self.limits.into_iter().for_each(|[low, high]| _ = joint.set_limits(axis, [-high, -low]));
            }
        }
        joint
    }
}

impl Physics {
    pub fn has_ties(&self, plans: &BTreeMap<TieKey, TiePlan>) -> bool {
        self.ties.all.iter().map(|(key, (plan, _))| (key, plan)).eq(plans)
    }

    /// Has those be all the joints that there are.
    pub fn set_ties(&mut self, plans: BTreeMap<TieKey, TiePlan>) {
        if self.has_ties(&plans) {
            return;
        }
        for (key, (plan, joint)) in std::mem::take(&mut self.ties.all) {
            if plans.get(&key) == Some(&plan) {
                self.ties.all.insert(key, (plan, joint));
            } else {
                self.wake_ends(&plan);
                joint.into_iter().for_each(|joint| _ = self.world.remove_impulse_joint(joint));
            }
        }
        self.filter.coupled.clear();
        for (key, plan) in plans {
            self.filter.coupled.extend(plan.other.map(|other| [key.0.min(other), key.0.max(other)]));
            if !self.ties.all.contains_key(&key) {
                let joint = self.add_joint(&plan);
                self.ties.all.insert(key, (plan, joint));
            }
        }
    }

    fn add_joint(&mut self, plan: &TiePlan) -> Option<ImpulseJointHandle> {
        if !plan.bodies.iter().any(|&body| self.bodies.is_loose(body)) {
            return None;
        }
        self.wake_ends(plan);
        let anchor = *self.ties.anchor.get_or_insert_with(|| self.world.insert_body(RigidBodyBuilder::fixed()));
        let [first, second] = plan.bodies.map(|body| body.unwrap_or(anchor));
        Some(self.world.insert_impulse_joint(first, second, plan.joint(&self.bodies)))
    }

    fn wake_ends(&mut self, plan: &TiePlan) {
        for body in plan.bodies.into_iter().flatten() {
            if self.world.bodies.contains(body) && !self.doomed.1.contains(&body) {
                self.wake(body);
            }
        }
    }

    /// Has a body's joints made anew before the next step.
    pub(super) fn forget_ties(&mut self, body: BodyHandle) {
        if self.is_tied(body) {
            for (_, (_, joint)) in self.ties.all.extract_if(.., |_, (plan, _)| plan.bodies.contains(&Some(body))) {
                joint.into_iter().for_each(|joint| _ = self.world.remove_impulse_joint(joint));
            }
        }
    }

    pub fn is_tied(&self, body: BodyHandle) -> bool {
        self.world.impulse_joints.attached_joints(body).next().is_some()
    }

    /// The force that a joint bore at the end of the last step, in newtons.
    pub fn tie_force(&self, key: TieKey) -> f32 {
        let joint = self.ties.all.get(&key).and_then(|&(_, joint)| self.world.impulse_joints.get(joint?));
        let substep = self.tick() / self.world.integration_parameters.num_solver_iterations as f32;
        joint.map_or(0.0, |joint| {
            let at_limit = joint.data.limits[JointAxis::LinX as usize].impulse;
            Vector::new(joint.impulses[0] + at_limit, joint.impulses[1], joint.impulses[2]).length() / substep
        })
    }
}
