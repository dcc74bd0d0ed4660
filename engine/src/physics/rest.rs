//! Coming to rest: what rolls slows down, and only what has stopped falls asleep.

use rapier3d::prelude::*;

use super::body::{pushes, rolling_radius};
use super::{BodyHandle, Grade, Physics};

/// The force that resists rolling, as a share of the load. That of a drum on firm earth.
const ROLLING_RESISTANCE: f32 = 0.05;
/// A body sleeps when it has rested for so many seconds,
pub(super) const TIME_TO_SLEEP: f32 = 0.5;
/// and no point of it has strayed further than this in that time, in metres.
const STRAY: f32 = 0.003;
/// One that is all but motionless, in m/s, needs only so many seconds. What gains less in that time wouldn't stray.
const MOTIONLESS: f32 = 0.001;
const SHORT_REST: f32 = 0.1;

impl Physics {
    /// Whether anything has pushed on it in the last step, or holds it.
    pub fn is_supported(&self, handle: BodyHandle) -> bool {
        if let Some(member) = self.member(handle) {
            return member.is_supported();
        }
        pushes(&self.world, handle).next().is_some() || self.is_tied(handle) || self.stands_on_wheels(handle)
    }

    /// Whether it sleeps, or would if all that it touches did.
    pub fn is_resting(&self, handle: BodyHandle) -> bool {
        if let Some(member) = self.member(handle) {
            return member.is_resting(self.tick());
        }
        let activation = self.world.bodies[handle].activation();
        activation.sleeping || activation.time_since_can_sleep >= activation.time_until_sleep
    }

    /// Rapier has no rolling resistance, so a barrel would roll for ever.
    pub(super) fn resist_rolling(&mut self, handle: BodyHandle) {
        let body = &self.world.bodies[handle];
        let mut spin = body.angvel();
        if !self.bodies[handle].has_round_collider || spin == Vector::ZERO {
            return;
        }
        for push in pushes(&self.world, handle) {
            let Some(radius) = rolling_radius(self.world.colliders[push.collider].shape()) else { continue };
            // What it lies on may turn too, but mustn't spin it up by this means.
            let carried = push.other.map_or(Vector::ZERO, |other| self.world.bodies[other].angvel());
            let (axis, rate) = (spin - carried.clamp_length_max(spin.length())).normalize_and_length();
            let response = body.mass_properties().effective_world_inv_inertia.mul_vec(axis);
            if rate > 0.0 && axis.dot(response) > 0.0 {
                let resistance = ROLLING_RESISTANCE.min(push.friction) * radius * push.impulse;
                spin -= response * resistance.min(rate / axis.dot(response));
            }
        }
        if spin != body.angvel() {
            self.world.bodies[handle].set_angvel(spin, false);
        }
    }

    /// Rapier would put to sleep whatever is slower than 0.1 m/s: what drifts, slides or has begun to topple.
    pub(super) fn review_rest(&mut self, handle: BodyHandle) {
        let body = &self.world.bodies[handle];
        let record = &self.bodies[handle];
        let pose = record.entity_pose(body);
        if body.activation().time_since_can_sleep > 0.0 {
            let turn = 2.0 * (pose.rotation * record.rest_pose.rotation.inverse()).xyz().length();
            // A heap never stops creeping, and one chip would keep all of it awake.
            let has_strayed = record.grade != Grade::Chip
                && pose.translation.distance(record.rest_pose.translation) + turn * record.reach > STRAY;
            let speed = body.linvel().length() + body.angvel().length() * record.reach.max(1.0);
            let is_adrift = || speed > 1e-6 && !self.is_supported(handle);
            if !has_strayed && !is_adrift() {
                let RigidBodyActivation { time_since_can_sleep: rest, time_until_sleep: needed, .. } =
                    *body.activation();
                if speed < MOTIONLESS && (SHORT_REST.max(3.0 * self.tick())..needed).contains(&rest) {
                    self.world.bodies[handle].activation_mut().time_since_can_sleep = needed;
                }
                return;
            }
            self.world.wake_up(handle, true);
        }
        self.bodies[handle].rest_pose = pose;
    }
}
