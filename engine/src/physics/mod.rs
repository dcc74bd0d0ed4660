//! Rigid bodies. No other code touches rapier's world.
//!
//! Rapier finds and solves the contacts of what rests or moves slowly. The `hooks` review those contacts,
//! and the `sweep` follows what is fast. The `swarm` takes chips off both when there are many. `step` has the order of it all.

mod body;
mod chips;
mod colliders;
mod drive;
mod filter;
mod frame;
mod hooks;
mod impact;
mod load;
pub mod mass;
mod pressure;
mod rest;
mod restore;
mod seclusion;
mod step;
mod surroundings;
mod swarm;
mod sweep;
mod threads;
mod ties;
mod touch;
mod wheels;

use body::{Bodies, Body};
pub use colliders::{ColliderPlan, Grip, Meets};
use filter::CollisionFilter;
pub use pressure::Pressure;
use rapier3d::prelude::*;
pub use rapier3d::prelude::{ColliderHandle, MassProperties, RigidBodyHandle as BodyHandle, SharedShape};
pub use restore::SavedBody;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use swarm::Member;
pub use threads::{map_bodies, map_groups};
use ties::Ties;
pub use ties::{TieKey, TiePlan, locked_axes};
use touch::Echoes;
pub use touch::{Touch, Toucher};
use wheels::Vehicles;

use crate::geometry::{Motion, Path};
use crate::model::{Isometry, MAX_LENGTH, Vec3};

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

/// What a body is, for how closely it has to be followed. A collapse makes chips by the thousand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Grade {
    #[default]
    Whole,
    /// A large piece that has fallen, or has been knocked out or shattered.
    Rubble,
    /// A small one.
    Chip,
}

pub struct BodyPlan {
    pub owner: u64,
    pub state: BodyState,
    pub mass: MassProperties,
    pub is_driven: bool,
    pub stays_upright: bool,
    pub is_asleep: bool,
    pub grade: Grade,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BodyState {
    pub pose: Isometry,
    /// The velocity of the centre of mass.
    pub velocity: Vec3,
    pub spin: Vec3,
}

impl BodyState {
    /// The state of a body that is at rest at `pose`.
    pub fn at(pose: Isometry) -> Self {
        Self { pose, ..Self::default() }
    }
}

/// The friction and restitution that the terrain at a point sets, if any.
pub type TerrainGrip<'a> = &'a (dyn Fn(Vec3) -> [Option<f32>; 2] + Sync);

#[derive(Default, Serialize, Deserialize)]
pub struct Physics {
    world: PhysicsWorld,
    ground: Option<ColliderHandle>,
    bodies: Bodies,
    pub filter: CollisionFilter,
    ties: Ties,
    vehicles: Vehicles,
    /// Whether anything has changed since the last step. If not, and all sleeps, there is no step to take.
    is_stirred: bool,
    /// Added or woken since the last step. Rapier doesn't count them as active yet.
    newcomers: Vec<BodyHandle>,
    #[expect(clippy::vec_box, reason = "members are large, and come and go by the hundred")]
    swarm: Vec<Box<Member>>,
    /// It changes with each of the swarm's ticks.
    swarm_beat: bool,
    /// Those that have a force on them for the next step.
    pushed: Vec<BodyHandle>,
    /// The owners of the bodies whose colliders have to be made anew before the next step.
    pub unjoined: Vec<u64>,
    /// Those whose limbs rapier didn't look at in the last step.
    secluded: Vec<BodyHandle>,
    /// Those that bear a load.
    loaded: Vec<BodyHandle>,
    /// How each body has moved in this tick, by its owner.
    #[serde(skip)]
    paths: FxHashMap<u64, Path>,
    /// What the sweep has had fixed volumes bear in this tick, each as a touch by the body whose momentum was behind it.
    #[serde(skip)]
    pub blows: Vec<Touch>,
    echoes: Echoes,
    /// To be removed just before the next step. Rapier's broad phase never forgets the pairs of a
    /// collider whose slot has been taken again by then.
    doomed: (Vec<ColliderHandle>, Vec<BodyHandle>),
}

impl Physics {
    pub fn new(gravity: f32, tick: f32, ground: Option<SharedShape>) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = Vector::Z * -gravity;
        world.integration_parameters = IntegrationParameters {
            dt: tick,
            normalized_max_linear_velocity: f32::MAX,
            // The sweep does this job, for every sort of pair.
            max_ccd_substeps: 0,
            // The hooks review each triangle's contacts, and anew in each step.
            contact_clustering: false,
            contact_recycling: false,
            ..Default::default()
        };
        let groups = InteractionGroups::new(GROUND, THINGS, InteractionTestMode::And);
        let ground =
            ground.map(|shape| world.insert_collider(ColliderBuilder::new(shape).collision_groups(groups), None));
        if let Some(ground) = ground.filter(|&ground| world.colliders[ground].shape().as_halfspace().is_some()) {
            bound_flat_ground(&mut world, ground);
        }
        Self { world, ground, ..Self::default() }
    }

    pub fn tick(&self) -> f32 {
        self.world.integration_parameters.dt
    }

    fn ground_shape(&self) -> Option<SharedShape> {
        self.ground.map(|ground| self.world.colliders[ground].shared_shape().clone())
    }

    pub fn add_body(&mut self, plan: &BodyPlan) -> BodyHandle {
        self.is_stirred |= !plan.is_asleep;
        let locked = if plan.stays_upright { LockedAxes::ROTATION_LOCKED } else { LockedAxes::empty() };
        let body_type = if plan.is_driven { RigidBodyType::KinematicPositionBased } else { RigidBodyType::Dynamic };
        let record = Body::new(plan);
        let body = RigidBodyBuilder::new(body_type)
            .pose(record.rapier_pose(record.pose))
            .linvel(plan.state.velocity.into())
            .angvel(plan.state.spin.into())
            .additional_mass_properties(record.mass_in_frame())
            .locked_axes(locked)
            .sleeping(plan.is_asleep)
            .allow_fast_rotation(true)
            // Rapier's way to make a spinning body wobble adds energy.
            .gyroscopic_forces_enabled(false)
            .user_data(plan.owner.into());
        let mut body = body.build();
        // At a low rate, it would otherwise sleep before it has had a step to fall in.
        let activation = body.activation_mut();
        activation.time_until_sleep = rest::TIME_TO_SLEEP.max(3.0 * self.tick());
        let body = self.world.insert_body(body);
        self.bodies.insert(body, record);
        self.newcomers.extend((!plan.is_asleep).then_some(body));
        body
    }

    /// Its colliders go with it.
    pub fn remove_body(&mut self, body: BodyHandle) {
        self.is_stirred = true;
        self.filter.families.remove(&self.bodies[body].owner);
        self.remove_member(body);
        self.bodies.remove(body);
        self.doomed.1.push(body);
    }

    fn stir(&mut self, body: BodyHandle) -> &mut RigidBody {
        self.is_stirred = true;
        self.leave_swarm(body);
        self.newcomers.extend(self.world.bodies[body].is_sleeping().then_some(body));
        self.world.wake_up(body, true);
        self.end_dormancy(body);
        &mut self.world.bodies[body]
    }

    fn end_dormancy(&mut self, body: BodyHandle) {
        if std::mem::take(&mut self.bodies[body].is_dormant) {
            for &collider in self.world.bodies[body].colliders() {
                self.world.colliders[collider].set_enabled(true);
            }
        }
    }

    pub fn wake(&mut self, body: BodyHandle) {
        self.stir(body);
    }

    pub fn lock_rotation(&mut self, body: BodyHandle) {
        self.world.bodies[body].lock_rotations(true, false);
    }

    pub fn set_state(&mut self, body: BodyHandle, state: &BodyState) {
        if let Some(member) = self.member_mut(body) {
            return member.set_state(state);
        }
        let record = &mut self.bodies[body];
        if record.pose != state.pose.into() {
            self.paths.remove(&record.owner);
        }
        record.pose = state.pose.into();
        record.velocity = state.velocity.into();
        record.was_shoved = true;
        let new_pose =
            (record.entity_pose(&self.world.bodies[body]) != record.pose).then(|| record.rapier_pose(record.pose));
        let body = self.stir(body);
        new_pose.into_iter().for_each(|pose| body.set_position(pose, true));
        body.set_linvel(state.velocity.into(), true);
        body.set_angvel(state.spin.into(), true);
    }

    /// Has a body whose velocity has just been set strike what it touches, and not only press on it.
    pub fn resume(&mut self, body: BodyHandle) {
        self.leave_swarm(body);
        self.bodies[body].was_shoved = false;
    }

    /// Has a driven body get there in the next step, pushing what is in its way.
    pub fn steer(&mut self, body: BodyHandle, pose: Isometry) {
        self.stir(body).set_next_kinematic_position(pose.into());
    }

    pub fn set_gravity_scale(&mut self, body: BodyHandle, scale: f32) {
        self.wake(body);
        self.bodies[body].gravity_scale = scale;
        self.apply_mass(body);
    }

    pub fn set_linear_damping(&mut self, body: BodyHandle, damping: f32) {
        self.stir(body).set_linear_damping(damping);
    }

    pub fn set_angular_damping(&mut self, body: BodyHandle, damping: f32) {
        self.member_mut(body).into_iter().for_each(|member| member.angular_damping = damping);
        self.world.bodies[body].set_angular_damping(damping);
    }

    pub fn state(&self, body: BodyHandle) -> BodyState {
        if let Some(member) = self.member(body) {
            return member.state();
        }
        let (record, body) = (&self.bodies[body], &self.world.bodies[body]);
        BodyState { pose: record.entity_pose(body).into(), velocity: body.linvel().into(), spin: body.angvel().into() }
    }

    pub fn is_awake(&self, handle: BodyHandle) -> bool {
        let is_awake = |body: &RigidBody| body.is_dynamic() && !body.is_sleeping();
        self.is_in_swarm(handle) || is_awake(&self.world.bodies[handle])
    }

    /// Whether it has never been awake. Rapier then spends nothing on it, so it has to be woken before anything can touch it.
    pub fn is_dormant(&self, body: BodyHandle) -> bool {
        self.bodies[body].is_dormant
    }

    pub fn grade(&self, body: BodyHandle) -> Grade {
        self.bodies[body].grade
    }

    /// How many bodies have been added or woken since the last step.
    pub fn newcomers(&self) -> usize {
        self.newcomers.len()
    }

    /// No more bodies will be awake in the next step.
    pub fn most_awake(&self) -> usize {
        self.due_in_rapier().count() + self.swarm.len()
    }

    /// Whether a step would change nothing.
    pub fn is_still(&self) -> bool {
        !self.is_stirred && self.swarm.is_empty() && self.world.islands.active_bodies().next().is_none()
    }

    /// The owners of the bodies that are awake.
    pub fn awake(&self) -> impl Iterator<Item = u64> {
        self.world.active_bodies().map(|(_, body)| body.user_data as u64).chain(self.swarm())
    }

    /// The bodies that rapier will have awake in its next step, unless they join the swarm.
    fn due_in_rapier(&self) -> impl Iterator<Item = BodyHandle> {
        let due = self.world.islands.active_bodies().chain(self.newcomers.iter().copied());
        due.filter(|&body| !self.bodies[body].is_doomed && !self.is_in_swarm(body))
    }

    /// The owner of each body that rapier will have awake in its next step, and where it is.
    pub fn places(&self) -> impl Iterator<Item = (u64, Vec3)> {
        self.due_in_rapier().map(|body| (self.bodies[body].owner, self.bodies[body].pose.translation.into()))
    }

    /// How a body has moved in this tick. It is empty for one that hasn't, or that has since been put elsewhere.
    pub fn path(&self, owner: u64) -> &[Motion] {
        let in_swarm = || self.member(self.bodies.of_owner(owner)?).map(|member| member.path.as_slice());
        self.paths.get(&owner).map(Path::as_slice).or_else(in_swarm).unwrap_or_default()
    }

    /// Comes at the start of each tick.
    pub fn forget_paths(&mut self) {
        self.paths.clear();
    }

    /// Whether anything touches it, or nearly.
    pub fn is_touched(&self, collider: ColliderHandle) -> bool {
        let has_body = |collider| self.world.colliders.get(collider).is_some_and(|known| known.parent().is_some());
        let mut pairs = self.world.narrow_phase.contact_pairs_with(collider);
        pairs.any(|pair| has_body(pair.collider1) || has_body(pair.collider2))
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
            impulse_joints: from.impulse_joints.clone(),
            ..PhysicsWorld::new()
        };
        Self {
            world,
            ground: self.ground,
            bodies: self.bodies.clone(),
            filter: self.filter.clone(),
            ties: self.ties.clone(),
            vehicles: self.vehicles.clone(),
            is_stirred: self.is_stirred,
            newcomers: self.newcomers.clone(),
            swarm: self.swarm.clone(),
            swarm_beat: self.swarm_beat,
            pushed: self.pushed.clone(),
            unjoined: self.unjoined.clone(),
            secluded: self.secluded.clone(),
            loaded: self.loaded.clone(),
            paths: FxHashMap::default(),
            blows: Vec::new(),
            echoes: self.echoes.clone(),
            doomed: self.doomed.clone(),
        }
    }
}

/// Parry's box round a half-space is all of space, so rapier would pair the ground with each collider, however high.
fn bound_flat_ground(world: &mut PhysicsWorld, ground: ColliderHandle) {
    // Rapier would otherwise put its own box in the place of this one.
    world.colliders.take_modified();
    let far = Vector::splat(4.0 * MAX_LENGTH);
    let bounds = Aabb::new(-far, far.with_z(world.integration_parameters.prediction_distance()));
    world.broad_phase.set_aabb(&world.integration_parameters, ground, bounds);
}
