//! Light bodies under heavy loads.
//!
//! Rapier's contacts are springs that are tuned to the lighter body, and its solver passes on only that
//! body's share of a load in each round. So a heavy block would sink through a light box. A body that is
//! pressed against something has no use for its own inertia, so for that time it is given more, but no more weight.

use rapier3d::prelude::*;

use super::body::{Body, pushes};
use super::{BodyHandle, Physics};

/// The solver is never asked to bear more than so many times a body's inertia.
const BEARABLE: f32 = 16.0;
/// The solver feels only a part of a load that is new, so it is taken for up to so many times as much.
const GROWTH: f32 = 8.0;
/// A load is the mass that would weigh as much under this gravity, in m/s².
const STANDARD_GRAVITY: f32 = 9.81;

impl Body {
    /// How many times its own inertia it has for now.
    pub fn inertia_scale(&self) -> f32 {
        (self.load * self.mass.inv_mass / BEARABLE).max(1.0)
    }

    pub fn mass_with_load(&self) -> f32 {
        self.mass.mass().max(self.load)
    }
}

pub(super) fn outweighs(heavy: &Body, light: &Body) -> bool {
    heavy.is_loose && light.is_loose && heavy.mass_with_load() > light.mass.mass() * BEARABLE / 2.0
}

impl Physics {
    /// Weighs what lies on each of `outweighed`, and on those that bore a load before.
    pub(super) fn weigh_loads(&mut self, outweighed: impl Iterator<Item = BodyHandle>) {
        let mut loaded = std::mem::take(&mut self.loaded);
        loaded.extend(outweighed);
        loaded.retain(|&handle| self.world.bodies.contains(handle));
        loaded.sort_unstable_by_key(|handle| handle.into_raw_parts());
        loaded.dedup();
        for &handle in &loaded {
            if self.world.bodies[handle].is_sleeping() {
                continue;
            }
            let before = self.bodies[handle].load;
            let load = self.load_on(handle);
            // Each change of inertia jolts the solver, so small ones are left out.
            if !(before / 2.0..=before * 1.25).contains(&load) {
                self.bodies[handle].load = if load > 0.0 { load.max(before / 2.0) } else { 0.0 };
                self.apply_mass(handle);
            }
        }
        loaded.retain(|&handle| self.bodies[handle].load > 0.0);
        self.loaded = loaded;
    }

    fn load_on(&self, handle: BodyHandle) -> f32 {
        let mut sum = 0.0;
        let mut net = Vector::ZERO;
        let mut heaviest = 0.0_f32;
        for push in pushes(&self.world, handle) {
            sum += push.impulse;
            net += push.normal * push.impulse;
            if let Some(other) = push.other.filter(|&other| self.bodies.is_loose(Some(other))) {
                heaviest = heaviest.max(self.bodies[other].mass_with_load());
            }
        }
        // What doesn't move it presses it from two sides.
        let squeeze = (sum - net.length()) / 2.0 / (STANDARD_GRAVITY * self.tick());
        let load = heaviest.min(squeeze * GROWTH);
        if load > self.bodies[handle].mass.mass() * BEARABLE / 2.0 { load } else { 0.0 }
    }

    /// Hands rapier a body's mass and gravity, as its load has them.
    pub(super) fn apply_mass(&mut self, handle: BodyHandle) {
        let record = &mut self.bodies[handle];
        record.has_stale_mass = true;
        self.world.bodies[handle].set_additional_mass_properties(record.mass_in_frame(), false);
        self.world.bodies[handle].set_gravity_scale(record.gravity_scale / record.inertia_scale(), false);
    }
}
