//! The frame that rapier has a loose body in: at its centre of mass, and along its principal axes.
//!
//! Rapier adds a body's mass to those of its colliders, and finds the principal axes of the sum anew. Unless its matrix is
//! diagonal, that takes the platform's `acos` and `cos`, whose last bits differ. It also goes wrong for a small or a
//! symmetric body, unless the least moment is that about X. In this frame neither can happen.
//!
//! Everything else has a body in its entity's frame, so each pose is converted on its way to rapier and back.

use rapier3d::prelude::*;

use super::body::Body;
use super::{BodyHandle, Physics};

/// The turns that take X to X, to Y and to Z. Their figures are exact.
const CYCLES: [Rotation; 3] =
    [Rotation::IDENTITY, Rotation::from_xyzw(0.5, 0.5, 0.5, 0.5), Rotation::from_xyzw(-0.5, -0.5, -0.5, 0.5)];

impl Body {
    /// Works out the frame from its mass. One that never turns by itself needs none.
    pub fn choose_frame(&mut self, turns_freely: bool) {
        let axes = self.mass.principal_inertia_local_frame * CYCLES[self.mass.inv_principal_inertia.max_position()];
        self.frame = turns_freely.then(|| Pose::from_parts(self.mass.local_com, axes));
    }

    /// Its mass as rapier has it.
    pub fn mass_in_frame(&self) -> MassProperties {
        let scale = self.inertia_scale();
        let (inv_mass, moments) = (self.mass.inv_mass / scale, self.mass.inv_principal_inertia / scale);
        if self.frame.is_none() {
            return MassProperties { inv_mass, inv_principal_inertia: moments, ..self.mass };
        }
        let first = self.mass.inv_principal_inertia.max_position();
        let inv_principal_inertia = [0, 1, 2].map(|axis| moments[(first + axis) % 3]).into();
        MassProperties { inv_mass, inv_principal_inertia, ..MassProperties::default() }
    }

    /// The pose that rapier has it at, when its entity has that one.
    pub fn rapier_pose(&self, entity_pose: Pose) -> Pose {
        self.frame.map_or(entity_pose, |frame| entity_pose * frame)
    }

    pub fn entity_pose(&self, body: &RigidBody) -> Pose {
        self.frame.map_or(*body.position(), |frame| *body.position() * frame.inverse())
    }

    /// Takes a pose in its entity's frame to one on rapier's body.
    pub fn rapier_offset(&self, entity_offset: Pose) -> Pose {
        self.frame.map_or(entity_offset, |frame| frame.inv_mul(&entity_offset))
    }

    pub fn entity_offset(&self, rapier_offset: Pose) -> Pose {
        self.frame.map_or(rapier_offset, |frame| frame * rapier_offset)
    }
}

impl Physics {
    /// Gives a body another mass, and moves its frame under all that is on it.
    pub fn set_mass(&mut self, handle: BodyHandle, mass: MassProperties) {
        self.wake(handle);
        let before = self.bodies[handle].clone();
        let record = &mut self.bodies[handle];
        record.mass = mass;
        record.choose_frame(before.frame.is_some());
        if record.frame != before.frame {
            let body = &mut self.world.bodies[handle];
            body.set_position(record.rapier_pose(before.entity_pose(body)), true);
            for &collider in body.colliders() {
                let collider = &mut self.world.colliders[collider];
                let offset = before.entity_offset(collider.position_wrt_parent().copied().unwrap_or_default());
                collider.set_position_wrt_parent(record.rapier_offset(offset));
            }
            self.forget_wheels(before.owner);
            self.forget_ties(handle);
        }
        self.apply_mass(handle);
    }

    /// Comes before rapier is asked for a body's inertia between two steps. It has none for a new body, and adds that of a
    /// new collider in a frame of its own.
    pub(super) fn refresh_mass(&mut self, handle: BodyHandle) {
        if std::mem::take(&mut self.bodies[handle].has_stale_mass) {
            self.world.bodies[handle].recompute_mass_properties_from_colliders(&self.world.colliders);
        }
    }
}
