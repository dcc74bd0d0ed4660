//! Impacts between colliders that rapier counts as touching already, and so doesn't report: a pole
//! that tips over on its edge, or a box that slides along a trench into its wall.

use rapier3d::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::listener::QUIET_SPEED;
use super::{Touch, Toucher};

/// Impacts of one pair that follow each other faster than this, in seconds, are one impact.
const ECHO_TIME: f32 = 0.1;
/// A body that was set moving against something nearer than this, in metres, presses and doesn't strike.
const PRESSING_GAP: f32 = 0.003;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Jolts {
    /// The bodies that were awake before the step.
    awake: Vec<RigidBodyHandle>,
    /// By the index of a body's handle. Between steps, only `was_shoved` is ever set.
    before: Vec<Before>,
    /// Seconds left, by the owners of a pair.
    echoes: FxHashMap<(u64, Option<u64>), f32>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Before {
    velocity: Vector,
    spin: Vector,
    was_shoved: bool,
}

impl Jolts {
    fn slot(&mut self, body: RigidBodyHandle) -> &mut Before {
        let index = body.into_raw_parts().0 as usize;
        self.before.resize(self.before.len().max(index + 1), Before::default());
        &mut self.before[index]
    }

    fn before(&self, body: RigidBodyHandle) -> Before {
        self.before.get(body.into_raw_parts().0 as usize).copied().unwrap_or_default()
    }

    /// Its velocity has been set from outside.
    pub fn note_shove(&mut self, body: RigidBodyHandle) {
        self.slot(body).was_shoved = true;
    }

    pub fn forget(&mut self, body: RigidBodyHandle) {
        *self.slot(body) = Before::default();
    }

    pub fn prepare(&mut self, world: &PhysicsWorld) {
        for (handle, body) in world.active_bodies() {
            let before = self.slot(handle);
            (before.velocity, before.spin) = (body.linvel(), body.angvel());
            self.awake.push(handle);
        }
    }

    /// Adds the jolts of the step to the touches that began in it.
    pub fn find(&mut self, world: &PhysicsWorld, touches: &mut Vec<Touch>) {
        let (tick, began) = (world.integration_parameters.dt, touches.len());
        for &handle in &self.awake {
            let Some(body) = world.bodies.get(handle).filter(|body| self.is_jolted(handle, body, world)) else {
                continue;
            };
            let pairs = body.colliders().iter().flat_map(|&collider| world.narrow_phase.contact_pairs_with(collider));
            touches.extend(pairs.filter_map(|pair| self.impact(pair, world)));
        }
        self.echoes.retain(|_, left| {
            *left -= tick;
            *left > 0.0
        });
        self.echoes.extend(touches[..began].iter().map(|touch| (touch.owners(), ECHO_TIME)));
        let jolts = touches.split_off(began);
        touches.extend(jolts.iter().filter(|jolt| !self.echoes.contains_key(&jolt.owners())));
        self.echoes.extend(jolts.iter().map(|jolt| (jolt.owners(), ECHO_TIME)));
        for handle in self.awake.drain(..) {
            self.before[handle.into_raw_parts().0 as usize] = Before::default();
        }
    }

    /// Whether more than gravity and friction have changed its motion. Only such a body's contacts are looked at.
    fn is_jolted(&self, handle: RigidBodyHandle, body: &RigidBody, world: &PhysicsWorld) -> bool {
        let (before, fall) = (self.before(handle), world.gravity * world.integration_parameters.dt);
        let change = body.linvel() - before.velocity;
        change.length().min((change - fall).length()) + (body.angvel() - before.spin).length() > QUIET_SPEED / 2.0
    }

    fn impact(&self, pair: &ContactPair, world: &PhysicsWorld) -> Option<Touch> {
        let [a, b] = [world.colliders.get(pair.collider1)?, world.colliders.get(pair.collider2)?];
        let velocity = |collider: &Collider, point: Vector| {
            collider.parent().map_or(Vector::ZERO, |body| {
                let Before { velocity, spin, .. } = self.before(body);
                velocity + spin.cross(point - world.bodies[body].center_of_mass())
            })
        };
        let was_shoved =
            [a, b].iter().filter_map(|collider| collider.parent()).any(|body| self.before(body).was_shoved);
        let contacts = pair.solver_manifolds().iter().flat_map(|manifold| {
            let struck = manifold
                .points
                .iter()
                .filter(move |contact| contact.data.impulse > 0.0 && (contact.dist > PRESSING_GAP || !was_shoved));
            struck.map(move |contact| {
                let local =
                    manifold.subshape_pos1().map_or(contact.local_p1, |part| part.transform_point(contact.local_p1));
                let (point, normal) = (a.position().transform_point(local), manifold.data.normal);
                (point, normal, (velocity(a, point) - velocity(b, point)).dot(normal))
            })
        });
        let (point, normal, closing_speed) = contacts.max_by(|x, y| x.2.total_cmp(&y.2))?;
        Touch::between([Toucher::of(a), Toucher::of(b)], point, normal, closing_speed)
    }
}
