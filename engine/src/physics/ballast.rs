//! Handing rapier a body's mass so that it arrives with the same bits on every platform.
//!
//! Rapier adds a body's mass to those of its colliders. It leaves out a term that is exactly zero, and otherwise finds the
//! sum's principal axes with the platform's `acos` and `cos`. A massless collider is zero only at its body's origin, but any
//! two of them add up to zero. So where there is an odd one, it carries the whole mass, and the body adds none.

use rapier3d::prelude::*;

use super::{BodyHandle, Physics};

impl Physics {
    pub(super) fn note_reshaped(&mut self, body: BodyHandle) {
        if self.reshaped.last() != Some(&body) {
            self.reshaped.push(body);
        }
    }

    /// Comes just before rapier's step.
    pub(super) fn place_masses(&mut self) {
        let mut reshaped = std::mem::take(&mut self.reshaped);
        reshaped.sort_unstable_by_key(|body| body.into_raw_parts());
        reshaped.dedup();
        for body in reshaped {
            if self.world.bodies.contains(body) {
                self.place_mass(body);
            }
        }
    }

    fn place_mass(&mut self, body: BodyHandle) {
        let PhysicsWorld { bodies, colliders, .. } = &mut self.world;
        let offset = |collider: ColliderHandle| {
            let collider = &colliders[collider];
            collider.position_wrt_parent().copied().filter(|&pose| collider.is_enabled() && pose != Pose::IDENTITY)
        };
        let off_origin = bodies[body].colliders().iter().filter_map(|&collider| Some((collider, offset(collider)?)));
        let odd_one = off_origin.fold(None, |unpaired: Option<_>, next| unpaired.xor(Some(next)));

        let record = &mut self.bodies[body];
        let mass = record.scaled_mass();
        let carrier = odd_one.map(|(collider, _)| collider);
        let former = std::mem::replace(&mut record.carrier, carrier).filter(|&former| Some(former) != carrier);
        if let Some(former) = former.and_then(|former| colliders.get_mut(former)) {
            former.set_density(0.0);
        }
        if let Some((collider, pose)) = odd_one {
            colliders[collider].set_mass_properties(mass.transform_by(&pose.inverse()));
        }
        let rest = if carrier.is_some() { MassProperties::default() } else { mass };
        bodies[body].set_additional_mass_properties(rest, false);
    }
}
