//! Rigid bodies. No other code touches rapier's world.

mod jolts;
mod listener;
pub mod mass;
mod restore;
mod threads;

use std::mem::take;

use crossbeam::channel::{Receiver, Sender, unbounded};
use jolts::Jolts;
use listener::{Hooks, Listener};
pub use listener::{Touch, Toucher};
use rapier3d::prelude::*;
pub use rapier3d::prelude::{ColliderHandle, MassProperties, RigidBodyHandle as BodyHandle, SharedShape};
pub use restore::Habit;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::model::{Isometry, Vec3};

/// Nothing spins faster, in rad/s: an off-centre impulse on a small piece easily asks for thousands.
const MAX_SPIN: f32 = 40.0;
const GROUND: Group = Group::GROUP_1;
const THINGS: Group = Group::GROUP_2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mobility {
    /// It has no body, and its volumes are fixed.
    Frozen,
    Free,
    /// The host moves it.
    Driven,
}

pub struct BodyPlan {
    pub owner: u64,
    pub state: BodyState,
    pub mass: MassProperties,
    pub is_driven: bool,
    pub stays_upright: bool,
    pub is_asleep: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BodyState {
    pub pose: Isometry,
    /// Of the centre of mass.
    pub velocity: Vec3,
    pub spin: Vec3,
}

pub struct ColliderPlan {
    pub toucher: Toucher,
    pub shape: SharedShape,
    /// In its body's frame if it has one, else in the world's.
    pub pose: Pose,
    pub body: Option<BodyHandle>,
    pub grip: Grip,
    pub meets: Meets,
}

#[derive(Clone, Copy, Debug)]
pub struct Grip {
    pub friction: f32,
    pub restitution: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meets {
    pub things: bool,
    pub ground: bool,
}

/// The friction and restitution that the terrain at a point sets, if any.
pub type TerrainGrip<'a> = &'a (dyn Fn(Vec3) -> [Option<f32>; 2] + Sync);

#[derive(Serialize, Deserialize)]
pub struct Physics {
    world: PhysicsWorld,
    ground: Option<ColliderHandle>,
    /// Pieces that still overlap what they came from, each with the owner of that. A family's
    /// members pass through each other.
    families: FxHashMap<u64, u64>,
    /// Whether anything has changed since the last step. If not, and all sleeps, there is no step to take.
    is_stirred: bool,
    /// Added or woken since the last step. Rapier doesn't count them as active yet.
    newcomers: Vec<BodyHandle>,
    #[serde(skip, default = "unbounded")]
    touches: (Sender<Touch>, Receiver<Touch>),
    jolts: Jolts,
    /// The owners of pairs that touched when a snapshot was taken. The next step finds them anew, which is no impact.
    old_touches: Vec<(u64, Option<u64>)>,
    /// To be removed just before the next step. Rapier's broad phase never forgets the pairs of a
    /// collider whose slot has been taken again by then.
    doomed: (Vec<ColliderHandle>, Vec<BodyHandle>),
}

impl Physics {
    pub fn new(gravity: f32, tick: f32, ground: Option<SharedShape>) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = Vector::Z * -gravity;
        world.integration_parameters.dt = tick;
        let ground = ground.map(|shape| {
            // Multiplying by one leaves the other body's values as they are.
            let collider = ColliderBuilder::new(shape)
                .friction(1.0)
                .restitution(1.0)
                .friction_combine_rule(CoefficientCombineRule::Multiply)
                .restitution_combine_rule(CoefficientCombineRule::Multiply)
                .collision_groups(InteractionGroups::new(GROUND, THINGS, InteractionTestMode::And));
            world.insert_collider(collider, None)
        });
        Self {
            world,
            ground,
            families: FxHashMap::default(),
            is_stirred: false,
            newcomers: Vec::new(),
            touches: unbounded(),
            jolts: Jolts::default(),
            old_touches: Vec::new(),
            doomed: Default::default(),
        }
    }

    /// Whether contacts with the ground ask for the terrain's grip.
    pub fn ask_terrain(&mut self, asks: bool) {
        let hooks = if asks { ActiveHooks::MODIFY_SOLVER_CONTACTS } else { ActiveHooks::empty() };
        self.ground.into_iter().for_each(|ground| self.world.colliders[ground].set_active_hooks(hooks));
    }

    pub fn add_body(&mut self, plan: &BodyPlan) -> BodyHandle {
        self.is_stirred |= !plan.is_asleep;
        let locked = if plan.stays_upright { LockedAxes::ROTATION_LOCKED } else { LockedAxes::empty() };
        let body_type = if plan.is_driven { RigidBodyType::KinematicPositionBased } else { RigidBodyType::Dynamic };
        let body = RigidBodyBuilder::new(body_type)
            .pose(plan.state.pose.into())
            .linvel(plan.state.velocity.into())
            .angvel(plan.state.spin.into())
            .additional_mass_properties(plan.mass)
            .locked_axes(locked)
            .sleeping(plan.is_asleep)
            .user_data(plan.owner.into());
        let body = self.world.insert_body(body);
        self.newcomers.extend((!plan.is_asleep).then_some(body));
        body
    }

    /// Its colliders go with it.
    pub fn remove_body(&mut self, body: BodyHandle) {
        self.is_stirred = true;
        self.doomed.1.push(body);
    }

    pub fn add_collider(&mut self, plan: ColliderPlan) -> ColliderHandle {
        let is_driven = plan.body.is_some_and(|body| self.world.bodies[body].is_kinematic());
        let collider = ColliderBuilder::new(plan.shape)
            .position(plan.pose)
            .density(0.0)
            .friction(plan.grip.friction)
            .restitution(plan.grip.restitution)
            .collision_groups(groups(plan.meets))
            .active_events(if plan.body.is_some() { ActiveEvents::COLLISION_EVENTS } else { ActiveEvents::empty() })
            .active_collision_types(if is_driven {
                ActiveCollisionTypes::all()
            } else {
                ActiveCollisionTypes::default()
            })
            .active_hooks(hooks(self.families.contains_key(&plan.toucher.owner)))
            .user_data(plan.toucher.pack());
        self.world.insert_collider(collider, plan.body)
    }

    pub fn remove_collider(&mut self, collider: ColliderHandle) {
        self.is_stirred = true;
        self.doomed.0.push(collider);
    }

    pub fn update_collider(&mut self, collider: ColliderHandle, grip: Grip, meets: Meets) {
        let known = &self.world.colliders[collider];
        if (known.friction(), known.restitution(), known.collision_groups())
            != (grip.friction, grip.restitution, groups(meets))
        {
            self.is_stirred = true;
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
            Some(family) => self.families.insert(owner, family),
            None => self.families.remove(&owner),
        };
        for &collider in self.world.bodies[body].colliders() {
            self.world.colliders[collider].set_active_hooks(hooks(family.is_some()));
        }
    }

    fn stir(&mut self, body: BodyHandle) -> &mut RigidBody {
        self.is_stirred = true;
        self.newcomers.extend(self.world.bodies[body].is_sleeping().then_some(body));
        self.world.wake_up(body, true);
        &mut self.world.bodies[body]
    }

    pub fn wake(&mut self, body: BodyHandle) {
        self.stir(body);
    }

    pub fn lock_rotation(&mut self, body: BodyHandle) {
        self.world.bodies[body].lock_rotations(true, false);
    }

    pub fn set_mass(&mut self, body: BodyHandle, mass: MassProperties) {
        self.stir(body).set_additional_mass_properties(mass, true);
    }

    pub fn set_state(&mut self, body: BodyHandle, state: &BodyState) {
        self.jolts.note_shove(body);
        let body = self.stir(body);
        if Isometry::from(*body.position()) != state.pose {
            body.set_position(state.pose.into(), true);
        }
        body.set_linvel(state.velocity.into(), true);
        body.set_angvel(Vector::from(state.spin).clamp_length_max(MAX_SPIN), true);
    }

    /// Has a driven body get there in the next step, pushing what is in its way.
    pub fn steer(&mut self, body: BodyHandle, pose: Isometry) {
        self.stir(body).set_next_kinematic_position(pose.into());
    }

    pub fn set_gravity_scale(&mut self, body: BodyHandle, scale: f32) {
        self.stir(body).set_gravity_scale(scale, true);
    }

    pub fn set_linear_damping(&mut self, body: BodyHandle, damping: f32) {
        self.stir(body).set_linear_damping(damping);
    }

    pub fn set_angular_damping(&mut self, body: BodyHandle, damping: f32) {
        self.world.bodies[body].set_angular_damping(damping);
    }

    pub fn state(&self, body: BodyHandle) -> BodyState {
        let body = &self.world.bodies[body];
        BodyState { pose: (*body.position()).into(), velocity: body.linvel().into(), spin: body.angvel().into() }
    }

    pub fn is_awake(&self, body: BodyHandle) -> bool {
        let body = &self.world.bodies[body];
        body.is_dynamic() && !body.is_sleeping()
    }

    /// Whether a step would change nothing.
    pub fn is_still(&self) -> bool {
        !self.is_stirred && self.world.islands.active_bodies().next().is_none()
    }

    /// The owners of the bodies that are awake.
    pub fn awake(&self) -> impl Iterator<Item = u64> {
        self.world.active_bodies().map(|(_, body)| body.user_data as u64)
    }

    /// The owner of each body that is awake, where it is, and how far it can get in `time`.
    pub fn courses(&self, time: f32) -> impl Iterator<Item = (u64, Vec3, f32)> {
        let newcomers = self.newcomers.iter().map(|&body| &self.world.bodies[body]);
        self.world.active_bodies().map(|(_, body)| body).chain(newcomers).map(move |body| {
            let steered = body.next_position().translation.distance(body.translation());
            (body.user_data as u64, body.translation().into(), steered.max(body.linvel().length() * time))
        })
    }

    /// Whether anything touches it, or nearly.
    pub fn is_touched(&self, collider: ColliderHandle) -> bool {
        let has_body = |collider| self.world.colliders.get(collider).is_some_and(|known| known.parent().is_some());
        let mut pairs = self.world.narrow_phase.contact_pairs_with(collider);
        pairs.any(|pair| has_body(pair.collider1) || has_body(pair.collider2))
    }

    /// Advances one tick, and adds the touches that began in it to `touches`, in no fixed order.
    pub fn step(
        &mut self,
        terrain: impl Fn(Vec3) -> [Option<f32>; 2] + Send + Sync + 'static,
        parallel: bool,
        touches: &mut Vec<Touch>,
    ) {
        self.is_stirred = false;
        self.newcomers.clear();
        self.doomed.0.drain(..).for_each(|collider| drop(self.world.remove_collider(collider)));
        for body in self.doomed.1.drain(..) {
            self.jolts.forget(body);
            self.world.remove_body(body);
        }
        self.jolts.prepare(&self.world);
        if let Some(_permit) = threads::permit(parallel) {
            self.world
                .step_with_events(&Hooks { families: &self.families, terrain: &terrain }, &Listener(&self.touches.0));
        } else {
            let (mut world, families, sender) =
                (take(&mut self.world), take(&mut self.families), self.touches.0.clone());
            (self.world, self.families) = threads::alone(move || {
                world.step_with_events(&Hooks { families: &families, terrain: &terrain }, &Listener(&sender));
                (world, families)
            });
        }
        touches.extend(self.touches.1.try_iter());
        self.jolts.find(&self.world, touches);
        if !self.old_touches.is_empty() {
            let old: FxHashSet<_> = take(&mut self.old_touches).into_iter().collect();
            touches.retain(|touch| !old.contains(&touch.owners()));
        }
    }
}

impl Clone for Physics {
    fn clone(&self) -> Self {
        let from = &self.world;
        let world = PhysicsWorld {
            gravity: from.gravity,
            integration_parameters: from.integration_parameters,
            islands: from.islands.clone(),
            broad_phase: from.broad_phase.clone(),
            narrow_phase: from.narrow_phase.clone(),
            bodies: from.bodies.clone(),
            colliders: from.colliders.clone(),
            ccd_solver: from.ccd_solver.clone(),
            ..PhysicsWorld::new()
        };
        Self {
            world,
            ground: self.ground,
            families: self.families.clone(),
            is_stirred: self.is_stirred,
            newcomers: self.newcomers.clone(),
            jolts: self.jolts.clone(),
            old_touches: self.old_touches.clone(),
            doomed: self.doomed.clone(),
            touches: unbounded(),
        }
    }
}

fn groups(meets: Meets) -> InteractionGroups {
    let pick = |group, wanted| if wanted { group } else { Group::NONE };
    InteractionGroups::new(THINGS, pick(THINGS, meets.things) | pick(GROUND, meets.ground), InteractionTestMode::And)
}

fn hooks(has_family: bool) -> ActiveHooks {
    if has_family { ActiveHooks::FILTER_CONTACT_PAIRS } else { ActiveHooks::empty() }
}
