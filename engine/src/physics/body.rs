//! What is kept of each body beside rapier's own record.

use std::ops::{Index, IndexMut};

use rapier3d::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{BodyHandle, BodyPlan, Grade};
use crate::geometry::{Motion, furthest_corner, thickness};

/// A body is fast if it gets further in a tick than a quarter of its thickness, taken within these bounds in metres.
const FAST_TRAVEL: [f32; 2] = [0.01, 0.125];
/// It is also fast if it rises or falls by so much. Rapier would let it sink in and then lift it out, which adds energy.
const FAST_FALL: f32 = 0.02;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Body {
    pub owner: u64,
    /// Forces move it. One that is steered is not loose.
    pub is_loose: bool,
    pub grade: Grade,
    /// It is a chip that flies or spins too fast to be treated as one.
    pub is_hurled: bool,
    /// While it has one, its pose and its velocity here are stale, unless it has lodged.
    pub place_in_swarm: Option<u32>,
    /// It has been removed, but rapier has it until the next step.
    pub is_doomed: bool,
    /// It has slept since it was added, and rapier doesn't look at its colliders.
    pub is_dormant: bool,
    /// At the start of the step.
    pub pose: Pose,
    pub velocity: Vector,
    /// The velocity that it has gained in the last step.
    pub gain: Vector,
    /// Its velocity has been set from outside since the last step.
    pub was_shoved: bool,
    /// Its colliders have moved on it since the last step.
    pub was_posed: bool,
    pub mass: MassProperties,
    /// The frame that rapier has it in, within its entity's.
    pub frame: Option<Pose>,
    /// Rapier's figures for its mass aren't final until the next step.
    pub has_stale_mass: bool,
    pub gravity_scale: f32,
    /// Of its thinnest collider.
    pub thickness: f32,
    /// How far its colliders reach from its origin.
    pub reach: f32,
    /// A box round those of large rubble, whose origin is at its first block, and far from its middle.
    pub bounds: Option<Aabb>,
    /// How far its wheels do, if it has any.
    pub wheel_reach: f32,
    pub has_round_collider: bool,
    /// The velocity along X and Y that it drives at in this step.
    pub drive: Option<[f32; 2]>,
    /// The mass that presses it against something else, in kg.
    pub load: f32,
    /// Where it was when it came to rest.
    pub rest_pose: Pose,
}

impl Body {
    pub fn new(plan: &BodyPlan) -> Self {
        let mut body = Self {
            owner: plan.owner,
            is_loose: !plan.is_driven,
            grade: plan.grade,
            is_dormant: plan.is_asleep && !plan.is_driven,
            pose: plan.state.pose.into(),
            velocity: plan.state.velocity.into(),
            mass: plan.mass,
            has_stale_mass: true,
            gravity_scale: 1.0,
            thickness: f32::MAX,
            bounds: (plan.grade == Grade::Rubble).then(|| Aabb::new(plan.mass.local_com, plan.mass.local_com)),
            ..Self::default()
        };
        body.choose_frame(!plan.is_driven && !plan.stays_upright);
        body
    }

    pub fn note_collider(&mut self, shape: &dyn Shape, offset: &Pose) {
        let bounds = shape.compute_aabb(offset);
        self.reach = self.reach.max(furthest_corner(&bounds, Vector::ZERO));
        self.bounds.iter_mut().for_each(|all| all.merge(&bounds));
        self.thickness = self.thickness.min(thickness(shape));
        self.has_stale_mass = true;
        self.has_round_collider |= rolling_radius(shape).is_some();
    }

    /// No point of it gets further than this in `duration`.
    pub fn travel(&self, motion: &Motion, duration: f32) -> f32 {
        let centre = self.mass.local_com;
        let radius = self.bounds.map_or(self.reach + centre.length(), |bounds| furthest_corner(&bounds, centre));
        motion.top_speed(radius) * duration
    }

    /// What moves further than this in a tick could pass into it, or through it, unnoticed.
    pub fn safe_travel(&self) -> f32 {
        (self.thickness / 4.0).clamp(FAST_TRAVEL[0], FAST_TRAVEL[1])
    }

    /// How far it may sink into something before rapier's contacts are too soft to hold it.
    pub fn harmless_depth(&self) -> f32 {
        (self.thickness / 8.0).min(FAST_TRAVEL[0] / 2.0)
    }

    pub fn is_gentle_chip(&self) -> bool {
        self.grade == Grade::Chip && !self.is_hurled
    }

    pub fn is_fast(&self, motion: &Motion, tick: f32) -> bool {
        let half_way = (self.thickness / 2.0).clamp(FAST_TRAVEL[0], FAST_TRAVEL[1]);
        match self.grade {
            Grade::Whole => {
                self.travel(motion, tick) > self.safe_travel() || motion.velocity.z.abs() * tick > FAST_FALL
            }
            // It is enough that none of it can cross a sheet unseen; or of a chip, its centre.
            Grade::Chip if !self.is_hurled => motion.velocity.length() * tick > half_way,
            Grade::Chip | Grade::Rubble => self.travel(motion, tick) > half_way,
        }
    }

    /// No body that isn't fast gets further in a tick.
    pub const SLOW_TRAVEL: f32 = FAST_TRAVEL[1];
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Bodies {
    /// By the index of a body's handle.
    slots: Vec<Body>,
    handles: FxHashMap<u64, BodyHandle>,
    /// The least safe travel that any loose body has had. It only saves searches for thin bodies.
    pub least_safe_travel: f32,
}

impl Default for Bodies {
    fn default() -> Self {
        Self { slots: Vec::new(), handles: FxHashMap::default(), least_safe_travel: Body::SLOW_TRAVEL }
    }
}

impl Bodies {
    pub fn insert(&mut self, handle: BodyHandle, body: Body) {
        self.slots.resize(self.slots.len().max(slot(handle) + 1), Body::default());
        self.handles.insert(body.owner, handle);
        self[handle] = body;
    }

    pub fn remove(&mut self, handle: BodyHandle) {
        self[handle].is_doomed = true;
        let owner = self[handle].owner;
        self.handles.remove(&owner);
    }

    pub fn note_collider(&mut self, handle: BodyHandle, shape: &dyn Shape, offset: &Pose) {
        let body = &mut self.slots[slot(handle)];
        body.note_collider(shape, offset);
        if body.is_loose && body.grade != Grade::Chip {
            self.least_safe_travel = self.least_safe_travel.min(body.safe_travel());
        }
    }

    pub fn of_owner(&self, owner: u64) -> Option<BodyHandle> {
        self.handles.get(&owner).copied()
    }

    /// Whether one is a chip, and the other is rubble or a chip too. Such pairs are many.
    pub fn are_one_heap(&self, pair: [Option<BodyHandle>; 2]) -> bool {
        let grades = pair.map(|handle| handle.map_or(Grade::Whole, |handle| self[handle].grade));
        grades.contains(&Grade::Chip) && !grades.contains(&Grade::Whole)
    }

    /// Whether it is one heap, or a gentle chip with something fixed. The sweep resolves no impact of such a pair.
    pub fn are_left_to_rapier(&self, pair: [Option<BodyHandle>; 2]) -> bool {
        match pair {
            [Some(body), None] | [None, Some(body)] => self[body].is_gentle_chip(),
            _ => self.are_one_heap(pair),
        }
    }

    pub fn is_loose(&self, handle: Option<BodyHandle>) -> bool {
        handle.is_some_and(|handle| self[handle].is_loose)
    }
}

impl Index<BodyHandle> for Bodies {
    type Output = Body;

    fn index(&self, handle: BodyHandle) -> &Body {
        &self.slots[slot(handle)]
    }
}

impl IndexMut<BodyHandle> for Bodies {
    fn index_mut(&mut self, handle: BodyHandle) -> &mut Body {
        &mut self.slots[slot(handle)]
    }
}

fn slot(handle: BodyHandle) -> usize {
    handle.into_raw_parts().0 as usize
}

pub(super) fn rolling_radius(shape: &dyn Shape) -> Option<f32> {
    match shape.as_typed_shape() {
        TypedShape::Ball(ball) => Some(ball.radius),
        TypedShape::Cylinder(cylinder) => Some(cylinder.radius),
        TypedShape::Capsule(capsule) => Some(capsule.radius),
        _ => None,
    }
}

/// A contact that has pushed on a body in the last step.
pub(super) struct Push {
    pub collider: ColliderHandle,
    pub other: Option<BodyHandle>,
    /// Into the body.
    pub normal: Vector,
    pub impulse: f32,
    pub friction: f32,
}

pub(super) fn pushes(world: &PhysicsWorld, body: BodyHandle) -> impl Iterator<Item = Push> {
    world.bodies[body].colliders().iter().flat_map(move |&collider| {
        let manifolds = world.narrow_phase.contact_pairs_with(collider).flat_map(ContactPair::solver_manifolds);
        let push = move |manifold: &ContactManifold| {
            let data = &manifold.data;
            let is_first = data.rigid_body1 == Some(body);
            Push {
                collider,
                other: if is_first { data.rigid_body2 } else { data.rigid_body1 },
                normal: if is_first { -data.normal } else { data.normal },
                impulse: impulse(manifold, &data.solver_contacts),
                // The hook keeps it there, since the solver's own is zero under a body that drives.
                friction: f32::from_bits(data.user_data),
            }
        };
        manifolds.map(push).filter(|push| push.impulse > 0.0)
    })
}

/// What those contacts of a manifold gave in the last step. Its other points keep impulses that are long past.
pub(super) fn impulse(manifold: &ContactManifold, contacts: &[SolverContact]) -> f32 {
    contacts.iter().map(|contact| manifold.points[contact.contact_indices()[0] as usize].data.impulse).sum()
}
