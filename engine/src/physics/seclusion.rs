//! Sparing rapier the limbs of a body that is far from everything.
//!
//! Rapier finds a collider's pairs afresh whenever it moves on its body, which is most of what an animated man costs.

use rapier3d::prelude::*;

use super::{BodyHandle, GROUND, Physics};

impl Physics {
    pub fn was_posed(&self, body: BodyHandle) -> bool {
        self.bodies[body].was_posed
    }

    /// In the next step, rapier has of those bodies only the colliders that may meet the ground.
    pub fn seclude(&mut self, mut secluded: Vec<BodyHandle>) {
        secluded.sort_unstable_by_key(|body| body.into_raw_parts());
        for body in std::mem::take(&mut self.secluded) {
            let stays = secluded.binary_search_by_key(&body.into_raw_parts(), |body| body.into_raw_parts()).is_ok();
            if !stays && self.world.bodies.contains(body) {
                self.enable_colliders(body, |_| true);
            }
        }
        for &body in &secluded {
            let may_land = self.may_land(body);
            self.enable_colliders(body, |collider| may_land && collider.collision_groups().filter.contains(GROUND));
        }
        self.secluded = secluded;
    }

    /// The ground doesn't hold up what is steered, and a flat one can't be struck by what keeps level.
    fn may_land(&self, handle: BodyHandle) -> bool {
        let body = &self.world.bodies[handle];
        let [now, next] = [body.position(), body.next_position()];
        let keeps_level = now.translation.z == next.translation.z
            && (now.rotation * Vector::Z).abs_diff_eq(next.rotation * Vector::Z, 1e-5);
        let is_hilly = self.ground.is_some_and(|ground| self.world.colliders[ground].shape().as_halfspace().is_none());
        self.bodies[handle].is_loose || is_hilly || !keeps_level
    }

    fn enable_colliders(&mut self, body: BodyHandle, is_needed: impl Fn(&Collider) -> bool) {
        let PhysicsWorld { bodies, colliders, .. } = &mut self.world;
        for &collider in bodies[body].colliders() {
            let is_needed = is_needed(&colliders[collider]);
            if colliders[collider].is_enabled() != is_needed {
                colliders[collider].set_enabled(is_needed);
            }
        }
    }
}
