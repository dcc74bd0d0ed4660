//! What rapier calls during a step, from any of its threads.

use crossbeam::channel::Sender;
use rapier3d::prelude::*;
use rustc_hash::FxHashMap;

use super::TerrainGrip;
use crate::model::Vec3;

/// A touch that begins more slowly than this, in m/s, is placing or resting, and is not reported.
pub(super) const QUIET_SPEED: f32 = 0.5;

/// The volume that a collider stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Toucher {
    /// Never 0, which is the ground.
    pub owner: u64,
    pub volume: u32,
}

/// Two things that have begun to touch.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub first: Toucher,
    /// `None` is the ground.
    pub second: Option<Toucher>,
    pub point: Vec3,
    /// From the first toward the second.
    pub normal: Vec3,
    /// Before the solver has slowed them.
    pub closing_speed: f32,
}

impl Touch {
    /// `normal` points from the first of `pair` toward the second. A quiet touch is none.
    pub(super) fn between(
        pair: [Option<Toucher>; 2],
        point: Vector,
        normal: Vector,
        closing_speed: f32,
    ) -> Option<Self> {
        let (first, second, normal) = match pair {
            [Some(a), b] if b.is_none_or(|b| a < b) => (a, b, normal),
            [a, b] => (b?, a, -normal),
        };
        (closing_speed >= QUIET_SPEED).then(|| Self {
            first,
            second,
            point: point.into(),
            normal: normal.into(),
            closing_speed,
        })
    }

    pub fn owners(&self) -> (u64, Option<u64>) {
        (self.first.owner, self.second.map(|second| second.owner))
    }
}

impl Toucher {
    pub(super) fn pack(self) -> u128 {
        u128::from(self.owner) << 32 | u128::from(self.volume)
    }

    pub(super) fn of(collider: &Collider) -> Option<Self> {
        (collider.user_data != 0)
            .then_some(Self { owner: (collider.user_data >> 32) as u64, volume: collider.user_data as u32 })
    }
}

pub(super) struct Listener<'a>(pub &'a Sender<Touch>);

impl EventHandler for Listener<'_> {
    fn handle_collision_event(
        &self,
        bodies: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        pair: Option<&ContactPair>,
    ) {
        if let Some(touch) = pair.filter(|_| event.started()).and_then(|pair| touch(bodies, colliders, pair)) {
            self.0.send(touch).ok();
        }
    }

    fn handle_contact_force_event(&self, _: Real, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: Real) {}

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}

fn touch(bodies: &RigidBodySet, colliders: &ColliderSet, pair: &ContactPair) -> Option<Touch> {
    let (manifold, deepest) = pair.find_deepest_contact()?;
    let (a, b) = (colliders.get(pair.collider1)?, colliders.get(pair.collider2)?);
    // A face that lands flat touches at its middle, not at whichever corner is listed first.
    let level = manifold.points.iter().filter(|contact| contact.dist <= deepest.dist + 1e-3);
    let local = level.clone().map(|contact| contact.local_p1).sum::<Vector>() / level.count() as f32;
    let point =
        a.position().transform_point(manifold.subshape_pos1().map_or(local, |part| part.transform_point(local)));
    let velocity =
        |collider: &Collider| collider.parent().map_or(Vector::ZERO, |body| bodies[body].velocity_at_point(point));
    let closing_speed = (velocity(a) - velocity(b)).dot(manifold.data.normal);
    Touch::between([Toucher::of(a), Toucher::of(b)], point, manifold.data.normal, closing_speed)
}

pub(super) struct Hooks<'a> {
    pub families: &'a FxHashMap<u64, u64>,
    pub terrain: TerrainGrip<'a>,
}

impl PhysicsHooks for Hooks<'_> {
    fn filter_contact_pair(&self, context: &PairFilterContext) -> Option<SolverFlags> {
        let family = |collider| {
            let owner = Toucher::of(&context.colliders[collider])?.owner;
            Some(self.families.get(&owner).copied().unwrap_or(owner))
        };
        (family(context.collider1) != family(context.collider2)).then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let colliders = [context.collider1, context.collider2].map(|handle| &context.colliders[handle]);
        let Some(thing) = colliders.into_iter().find(|collider| Toucher::of(collider).is_some()) else { return };
        let [friction, restitution] = (self.terrain)(thing.translation().into());
        let average = |own: f32, terrain: Option<f32>| terrain.map_or(own, |terrain| (own + terrain) / 2.0);
        let (friction, restitution) = (average(thing.friction(), friction), average(thing.restitution(), restitution));
        if let Some(contact) = context.rigid_mut() {
            (*contact.friction, *contact.restitution) = (friction, restitution);
        }
    }
}
