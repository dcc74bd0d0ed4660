//! Colliders being made, changed and taken away.

use rapier3d::prelude::*;
use serde::{Deserialize, Serialize};

use super::body::Body;
use super::{BodyHandle, GROUND, Physics, THINGS, Toucher};

/// A collider that is no further from where it is planned, in metres, needn't be made anew.
const SAME_PLACE: f32 = 1e-4;

#[derive(Clone, Serialize, Deserialize)]
pub struct ColliderPlan {
    pub toucher: Toucher,
    pub shape: SharedShape,
    /// In its body's frame if it has one, else in the world's.
    pub pose: Pose,
    pub body: Option<BodyHandle>,
    pub grip: Grip,
    pub meets: Meets,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grip {
    pub friction: f32,
    pub restitution: f32,
}

impl ColliderPlan {
    /// Of one of that body's colliders.
    pub(super) fn of(collider: &Collider, body: &Body) -> Option<Self> {
        let filter = collider.collision_groups().filter;
        Some(Self {
            toucher: Toucher::of(collider)?,
            shape: collider.shared_shape().clone(),
            pose: body.entity_offset(*collider.position_wrt_parent()?),
            body: collider.parent(),
            grip: Grip::of(collider),
            meets: Meets { things: filter.contains(THINGS), ground: filter.contains(GROUND) },
        })
    }
}

impl Grip {
    pub(super) fn of(collider: &Collider) -> Self {
        Self { friction: collider.friction(), restitution: collider.restitution() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Meets {
    pub things: bool,
    pub ground: bool,
}

impl Physics {
    pub fn add_collider(&mut self, plan: ColliderPlan) -> ColliderHandle {
        plan.body.into_iter().for_each(|body| self.leave_swarm(body));
        let is_driven = plan.body.is_some_and(|body| self.world.bodies[body].is_kinematic());
        plan.body.into_iter().for_each(|body| self.bodies.note_collider(body, &*plan.shape, &plan.pose));
        let collider = ColliderBuilder::new(plan.shape)
            .position(plan.body.map_or(plan.pose, |body| self.bodies[body].rapier_offset(plan.pose)))
            .density(0.0)
            .enabled(!plan.body.is_some_and(|body| self.is_dormant(body)))
            .friction(plan.grip.friction)
            .restitution(plan.grip.restitution)
            .collision_groups(groups(plan.meets))
            .active_collision_types(if is_driven {
                ActiveCollisionTypes::all()
            } else {
                ActiveCollisionTypes::default()
            })
            .active_hooks(hooks(self.filter.families.contains_key(&plan.toucher.owner)))
            .user_data(plan.toucher.pack());
        self.world.insert_collider(collider, plan.body)
    }

    /// Notes that a body's colliders have to be made anew before the next step.
    pub fn rejoin(&mut self, body: BodyHandle) {
        self.leave_swarm(body);
        self.is_stirred = true;
        let owner = self.bodies[body].owner;
        if self.unjoined.last() != Some(&owner) {
            self.unjoined.push(owner);
        }
    }

    /// Whether a body's collider is what that plan would make, but for rounding. Only a box can change its shape.
    pub fn is_as_planned(&self, collider: ColliderHandle, plan: &ColliderPlan) -> bool {
        let known = plan.body.and_then(|body| ColliderPlan::of(&self.world.colliders[collider], &self.bodies[body]));
        known.is_some_and(|known| {
            known.shape.as_cuboid() == plan.shape.as_cuboid()
                && known.pose.translation.abs_diff_eq(plan.pose.translation, SAME_PLACE)
                && known.pose.rotation.abs_diff_eq(plan.pose.rotation, SAME_PLACE)
                && (known.grip, known.meets) == (plan.grip, plan.meets)
        })
    }

    /// A dormant body stays so.
    pub fn remove_collider(&mut self, collider: ColliderHandle) {
        self.is_stirred = true;
        self.note_changed(collider);
        self.doomed.0.push(collider);
    }

    /// The swarm has copies of its members' colliders.
    fn note_changed(&mut self, collider: ColliderHandle) {
        if let Some(body) = self.world.colliders.get(collider).and_then(Collider::parent) {
            self.leave_swarm(body);
        }
    }

    /// Puts a collider elsewhere: in its body's frame if it has one. That body's colliders then have that `reach`.
    /// A dormant body stays so.
    pub fn move_collider(&mut self, collider: ColliderHandle, pose: Pose, reach: f32) {
        self.note_changed(collider);
        let body = self.world.colliders[collider].parent();
        self.is_stirred |= !body.is_some_and(|body| self.is_dormant(body));
        let collider = &mut self.world.colliders[collider];
        let Some(body) = body else { return collider.set_position(pose) };
        collider.set_position_wrt_parent(self.bodies[body].rapier_offset(pose));
        self.bodies[body].reach = self.bodies[body].reach.max(reach);
        self.bodies[body].bounds = None;
        self.bodies[body].was_posed = true;
        if self.world.bodies[body].is_sleeping() && !self.is_dormant(body) {
            self.wake(body);
        }
    }

    pub fn update_collider(&mut self, collider: ColliderHandle, grip: Grip, meets: Meets) {
        let known = &self.world.colliders[collider];
        if (known.friction(), known.restitution(), known.collision_groups())
            != (grip.friction, grip.restitution, groups(meets))
        {
            self.is_stirred = true;
            self.note_changed(collider);
            let collider = &mut self.world.colliders[collider];
            collider.set_friction(grip.friction);
            collider.set_restitution(grip.restitution);
            collider.set_collision_groups(groups(meets));
        }
    }

    /// Lets a body pass through the rest of `family`; or, with none, collide with all again.
    pub fn set_family(&mut self, body: BodyHandle, family: Option<u64>) {
        let owner = self.world.bodies[body].user_data as u64;
        match family {
            Some(family) => self.filter.families.insert(owner, family),
            None => self.filter.families.remove(&owner),
        };
        for &collider in self.world.bodies[body].colliders() {
            self.world.colliders[collider].set_active_hooks(hooks(family.is_some()));
        }
    }
}

fn groups(meets: Meets) -> InteractionGroups {
    let pick = |group, wanted| if wanted { group } else { Group::NONE };
    InteractionGroups::new(THINGS, pick(THINGS, meets.things) | pick(GROUND, meets.ground), InteractionTestMode::And)
}

fn hooks(has_family: bool) -> ActiveHooks {
    let filter = if has_family { ActiveHooks::FILTER_CONTACT_PAIRS } else { ActiveHooks::empty() };
    ActiveHooks::MODIFY_SOLVER_CONTACTS | filter
}
