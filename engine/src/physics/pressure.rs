//! The steady forces with which loose bodies press on things.

use rapier3d::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::body::impulse;
use super::{BodyHandle, ColliderHandle, Physics, Toucher};
use crate::model::Vec3;

/// No body is taken to press with more than so many times the weight of itself and all that lies on it. More is a blow,
/// or the solver pushing it out of something.
const MOST_WEIGHTS: f32 = 3.0;
/// So many bodies of a stack are counted.
const MAX_STACK: usize = 64;

/// One body pressing on one collider, in the world's frame.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Pressure {
    pub owner: u64,
    /// In newtons.
    pub force: Vec3,
    pub point: Vec3,
    pub is_awake: bool,
}

impl Physics {
    /// What pressed on a collider in the last step, or for what sleeps in its own last.
    pub fn pressures(&self, collider: ColliderHandle) -> impl Iterator<Item = Pressure> {
        self.contact_pressures(collider).chain(self.vehicles.pressures.get(&collider).into_iter().flatten().copied())
    }

    fn contact_pressures(&self, collider: ColliderHandle) -> impl Iterator<Item = Pressure> {
        self.world.narrow_phase.contact_pairs_with(collider).flat_map(move |pair| {
            let is_first = pair.collider1 == collider;
            let other = self.world.colliders.get(if is_first { pair.collider2 } else { pair.collider1 });
            let body = other.and_then(Collider::parent).filter(|&body| self.bodies.is_loose(Some(body)));
            pair.solver_manifolds().iter().filter_map(move |manifold| {
                let (body, contacts) = (body?, &manifold.data.solver_contacts);
                // What has gone into stopping the body was a blow, and doesn't last.
                let away = if is_first { manifold.data.normal } else { -manifold.data.normal };
                let stopping = self.bodies[body].mass.mass() * self.bodies[body].gain.dot(away).max(0.0);
                let force = self.lasting_part(body, (impulse(manifold, contacts) - stopping) / self.tick());
                let points = contacts.iter().map(|contact| &manifold.points[contact.contact_indices()[0] as usize]);
                let middle = points.map(|point| if is_first { point.local_p1 } else { point.local_p2 }).sum::<Vector>()
                    / contacts.len() as f32;
                (force > 0.0).then(|| Pressure {
                    owner: self.bodies[body].owner,
                    force: (manifold.data.normal * if is_first { -force } else { force }).into(),
                    point: (*self.world.colliders[collider].position() * middle).into(),
                    is_awake: self.is_awake(body),
                })
            })
        })
    }

    /// As much of a force from that body as its stack can account for.
    fn lasting_part(&self, body: BodyHandle, force: f32) -> f32 {
        let most = |mass: f32| MOST_WEIGHTS * mass * self.world.gravity.length();
        let (mut stack, mut mass) = (SmallVec::<[_; 8]>::from_slice(&[body]), self.bodies[body].mass_with_load());
        for turn in 0..MAX_STACK {
            let Some(&below) = stack.get(turn).filter(|_| force > most(mass)) else { break };
            let above = self.bearings(below).filter(|(_, way)| way.z > 0.5);
            for other in above.filter_map(|(other, _)| self.bodies.of_owner(other?.owner)) {
                if self.bodies[other].is_loose && !stack.contains(&other) {
                    stack.push(other);
                    mass += self.bodies[other].mass.mass();
                }
            }
        }
        force.min(most(mass))
    }

    /// What a body leans on, each with the direction in which it lies. `None` is the ground.
    pub fn bearings(&self, body: BodyHandle) -> impl Iterator<Item = (Option<Toucher>, Vec3)> {
        let in_swarm = self.member(body).into_iter().flat_map(|member| member.bearings.iter().copied());
        in_swarm.chain(self.world.bodies[body].colliders().iter().flat_map(move |&own| {
            self.world.narrow_phase.contact_pairs_with(own).flat_map(move |pair| {
                let (other, sign) = if pair.collider1 == own { (pair.collider2, 1.0) } else { (pair.collider1, -1.0) };
                let other = self.world.colliders.get(other).and_then(Toucher::of);
                let manifolds =
                    pair.solver_manifolds().iter().filter(|manifold| !manifold.data.solver_contacts.is_empty());
                manifolds.map(move |manifold| (other, (manifold.data.normal * sign).into()))
            })
        }))
    }

    /// Has the next impact of two entities reported, however soon it comes.
    pub fn forget_impact(&mut self, [a, b]: [u64; 2]) {
        self.echoes.forget((a.min(b), Some(a.max(b))));
    }
}
