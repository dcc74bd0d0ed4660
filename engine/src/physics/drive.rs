//! Bodies that drive themselves, with the grip of what they stand on.
//!
//! The force acts at the centre of mass and takes the place of friction. At the ground it would tip a
//! tall body over, and only spin a round one.

use rapier3d::prelude::*;
use smallvec::SmallVec;

use super::body::{Push, pushes};
use super::{BodyHandle, Physics};
use crate::model::Vec3;

/// Whether a contact that pushes along `normal` is ground to drive on: one of 60° at the steepest.
pub(super) fn gives_traction(normal: Vector) -> bool {
    normal.z >= 0.5
}

impl Physics {
    /// Has a body try for that velocity along X and Y in the next step.
    pub fn drive(&mut self, handle: BodyHandle, velocity: [f32; 2]) {
        self.wake(handle);
        self.refresh_mass(handle);
        self.bodies[handle].drive = Some(velocity);
        self.pushed.push(handle);

        let mut supports: SmallVec<[Push; 8]> = pushes(&self.world, handle).collect();
        supports.retain(|push| gives_traction(push.normal));
        let grip = |push: &Push| push.impulse * push.friction / self.tick();
        let traction: f32 = supports.iter().map(grip).sum();
        let Some(up) = supports.iter().map(|push| push.normal * grip(push)).sum::<Vector>().try_normalize() else {
            return;
        };
        let force = self.force_for(handle, velocity, up).clamp_length_max(traction);
        let torque =
            self.torque_to_hold_course(handle, up).clamp_length_max(traction * self.bodies[handle].reach / 4.0);
        // Whatever is lighter would be shot out from under it, so that counts as part of the ground.
        let is_heavier = |other: BodyHandle| self.bodies[other].mass.inv_mass <= self.bodies[handle].mass.inv_mass;
        let reactions: SmallVec<[_; 8]> = (supports.iter())
            .filter_map(|push| Some((push.other?, -force * grip(push) / traction)))
            .filter(|&(other, _)| self.world.bodies.contains(other) && is_heavier(other))
            .collect();

        self.world.bodies[handle].add_force(force, false);
        self.world.bodies[handle].add_torque(torque, false);
        for (other, reaction) in reactions {
            self.world.bodies[other].add_force(reaction, false);
            self.pushed.push(other);
        }
    }

    /// Adds a force at the centre of mass, and a torque, for the next step.
    pub fn exert(&mut self, handle: BodyHandle, force: Vec3, torque: Vec3) {
        self.wake(handle);
        self.world.bodies[handle].add_force(force.into(), false);
        self.world.bodies[handle].add_torque(torque.into(), false);
        self.pushed.push(handle);
    }

    /// The force along the ground that would give it that velocity by the end of the step.
    fn force_for(&self, handle: BodyHandle, [x, y]: [f32; 2], up: Vector) -> Vector {
        let body = &self.world.bodies[handle];
        let wanted = Vector::new(x, y, -(x * up.x + y * up.y) / up.z);
        let acceleration = (wanted - body.linvel()) / self.tick() - self.world.gravity * body.gravity_scale();
        acceleration.reject_from_normalized(up) * body.mass()
    }

    fn torque_to_hold_course(&self, handle: BodyHandle, up: Vector) -> Vector {
        let body = &self.world.bodies[handle];
        let yield_to_torque = up.dot(body.mass_properties().effective_world_inv_inertia.mul_vec(up));
        if yield_to_torque > 0.0 { up * -body.angvel().dot(up) / yield_to_torque / self.tick() } else { Vector::ZERO }
    }

    /// Comes after the step.
    pub(super) fn release_drives(&mut self) {
        for handle in self.pushed.drain(..) {
            if let Some(body) = self.world.bodies.get_mut(handle) {
                body.reset_forces(false);
                body.reset_torques(false);
                self.bodies[handle].drive = None;
            }
        }
    }
}
