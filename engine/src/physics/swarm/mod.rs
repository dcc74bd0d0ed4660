//! The swarm: chips that fly by the hundred, and that rapier has no time for.
//!
//! A member's body is switched off in rapier, and it moves by itself, among obstacles that don't yield to it. It passes through
//! the other members until those have lodged, so that each is a small problem of its own and a heap still piles up. It goes back to
//! rapier wherever it could matter to another body: near one that isn't rubble, and at rest on one that has to bear it.

mod flight;
mod member;
mod solver;

use std::hint::black_box;

use rapier3d::prelude::*;
use rustc_hash::FxHashSet;

use self::flight::Flight;
pub use self::member::Member;
use self::member::Status;
use super::body::Body;
use super::surroundings::Surroundings;
use super::threads::map_groups;
use super::{BodyHandle, ColliderPlan, Grade, Physics, TerrainGrip, Touch};
use crate::geometry::{Scene, Solid};

/// With more chips awake than this, those that fly join the swarm.
const CROWD: usize = 200;
/// A chip flies if it is faster than this, in m/s.
const FLYING_SPEED: f32 = 1.0;
/// One that gets further in a tick, in metres, is left to the sweep.
const MAX_TRAVEL: f32 = 1.0;
/// A member is back with rapier before it is nearer than this to a body that isn't rubble, in metres.
const BERTH: f32 = 0.1;
/// Whatever is nearer than this to a member touches it, in metres.
const TOUCHING: f32 = 0.005;
/// The members in a cell of this size, in metres, share one search of the scene, up to so many.
const CELL: f32 = 4.0;
const MAX_GROUP: usize = 32;

impl Physics {
    /// Moves the swarm through this tick. It comes before rapier's step, which has those that leave it.
    pub fn step_swarm(
        &mut self,
        scene: &Scene,
        collider_of: &(dyn Fn(&Solid) -> ColliderPlan + Sync),
        terrain: TerrainGrip,
        parallel: bool,
        touches: &mut Vec<Touch>,
    ) {
        self.enlist_flying_chips();
        if self.swarm.is_empty() {
            return;
        }
        self.clear_ways(scene);
        let ground = self.ground_shape();
        let (tick, beat) = (self.tick(), self.swarm_beat);
        self.swarm_beat = !beat;
        let Self { bodies, filter, swarm, .. } = self;
        let (mut passable, mut due) = (FxHashSet::default(), Vec::new());
        passable.reserve(swarm.len());
        for member in swarm {
            passable.extend((!member.has_lodged()).then_some(member.owner));
            if member.is_due(tick) {
                let cell @ [x, y, _] = (member.pose.translation / CELL).to_array().map(|at| at as i16);
                // Cells take turns as the squares of a chessboard do, so that half of the long steps begin in each tick.
                member.choose_step(tick, ((x ^ y) & 1 == 0) == beat);
                due.push((cell.iter().fold(0, |key, &at| key << 16 | u64::from(at as u16)), &mut **member));
            }
        }
        let surroundings = Surroundings { scene, ground: ground.as_ref(), terrain, bodies, filter };
        let flight = Flight { tick, surroundings, collider_of, passable };
        // Members don't act on each other within a tick, so their order can't matter.
        due.sort_unstable_by_key(|&(cell, _)| cell);
        let count = due.len();
        let groups: Vec<_> = due.chunk_by_mut(|a, b| a.0 == b.0).flat_map(|cell| cell.chunks_mut(MAX_GROUP)).collect();
        touches.extend(map_groups(groups, count, parallel, |group| flight.advance(group)).into_iter().flatten());
        self.review_members();
    }

    /// Whether so many chips are awake that those which fly belong in the swarm.
    pub fn is_crowded(&self) -> bool {
        self.chips_due_in_rapier().count() + self.swarm.len() > CROWD
    }

    fn enlist_flying_chips(&mut self) {
        if !self.is_crowded() {
            return;
        }
        let doomed: FxHashSet<_> = self.doomed.0.iter().copied().collect();
        for body in self.chips_due_in_rapier().collect::<Vec<_>>() {
            let record = &self.bodies[body];
            if !self.is_in_swarm(body) && self.flies_freely(body, record) {
                let colliders = self.world.bodies[body].colliders().iter().filter(|own| !doomed.contains(own));
                let plans = colliders.filter_map(|&own| ColliderPlan::of(&self.world.colliders[own], record));
                self.enlist(Member::new(body, record, &self.world, plans));
            }
        }
    }

    /// What a chip that flies and has no colliders yet would be as a member. Rapier gets those only if it leaves.
    pub fn recruit(&self, body: BodyHandle, plans: &[ColliderPlan]) -> Option<Box<Member>> {
        let is_bare_chip = self.bodies[body].grade == Grade::Chip && self.world.bodies[body].colliders().is_empty();
        let mut record = is_bare_chip.then(|| self.bodies[body].clone())?;
        plans.iter().for_each(|plan| record.note_collider(&*plan.shape, &plan.pose));
        self.flies_freely(body, &record).then(|| Member::new(body, &record, &self.world, plans.iter().cloned()))
    }

    pub fn enlist(&mut self, member: Box<Member>) {
        self.bodies[member.body].place_in_swarm = Some(self.swarm.len() as u32);
        self.swarm.push(member);
    }

    /// Whether nothing but gravity acts on it, and it needs nothing that only rapier has.
    fn flies_freely(&self, handle: BodyHandle, record: &Body) -> bool {
        let body = &self.world.bodies[handle];
        (FLYING_SPEED..MAX_TRAVEL / self.tick()).contains(&record.velocity.length())
            && record.frame.is_some()
            && !record.has_round_collider
            && record.wheel_reach == 0.0
            && record.drive.is_none()
            && [body.user_force(), body.user_torque()] == [Vector::ZERO; 2]
            && !self.is_tied(handle)
    }

    /// Gives rapier the members that a body other than rubble may reach in this tick.
    fn clear_ways(&mut self, scene: &Scene) {
        let wholes = self.due_in_rapier().filter(|&body| self.bodies[body].grade == Grade::Whole);
        let way = |handle: BodyHandle| {
            let (record, body) = (&self.bodies[handle], &self.world.bodies[handle]);
            let travel = body.linvel() * self.tick() + (body.next_position().translation - body.translation());
            let reach = Vector::splat(record.reach.max(record.wheel_reach) + BERTH);
            let bounds = Aabb::from_half_extents(record.pose.translation, reach);
            bounds.merged(&bounds.translated(travel))
        };
        let solids = wholes.flat_map(|body| scene.touchable(way(body), true));
        let mut members: Vec<_> = solids
            .filter_map(|solid| self.bodies.of_owner(solid.owner))
            .filter(|&body| self.is_in_swarm(body))
            .collect();
        // The scene lists its solids in an order that a snapshot doesn't keep.
        members.sort_unstable_by_key(|body| body.into_raw_parts());
        members.into_iter().for_each(|body| self.leave_swarm(body));
    }

    /// Takes the new members from rapier, gives it those that have to leave, and notes where the others have lodged.
    fn review_members(&mut self) {
        for place in (0..self.swarm.len()).rev() {
            let member = &mut self.swarm[place];
            let body = member.body;
            if member.has_lodged() {
                (self.bodies[body].pose, self.bodies[body].velocity) = (member.pose, Vector::ZERO);
            }
            match std::mem::replace(&mut member.status, Status::Joined) {
                Status::Joining => self.world.bodies[body].set_enabled(false),
                Status::Joined => {}
                Status::Leaving => self.leave_swarm(body),
            }
        }
    }

    pub fn is_in_swarm(&self, body: BodyHandle) -> bool {
        self.bodies[body].place_in_swarm.is_some()
    }

    pub(super) fn member(&self, body: BodyHandle) -> Option<&Member> {
        Some(self.swarm.get(self.bodies[body].place_in_swarm? as usize)?)
    }

    pub(super) fn member_mut(&mut self, body: BodyHandle) -> Option<&mut Member> {
        Some(self.swarm.get_mut(self.bodies[body].place_in_swarm? as usize)?)
    }

    /// Has the processor fetch those of some bodies that are members.
    pub fn prefetch_members(&self, bodies: impl Iterator<Item = BodyHandle>) {
        black_box(bodies.filter_map(|body| self.member(body)).fold(0, |sum, member| sum ^ member.glance()));
    }

    /// The owners of its members.
    pub fn swarm(&self) -> impl Iterator<Item = u64> {
        self.swarm.iter().map(|member| member.owner)
    }

    /// Gives a body back to rapier, if the swarm has it.
    pub fn leave_swarm(&mut self, handle: BodyHandle) {
        let Some(member) = self.remove_member(handle) else { return };
        let Member { pose, velocity, spin, was_shoved, .. } = *member;
        let (record, body) = (&mut self.bodies[handle], &mut self.world.bodies[handle]);
        // Rapier still has one that was only about to join.
        if !body.is_enabled() {
            (record.pose, record.velocity, record.was_shoved) = (pose, velocity, was_shoved);
            body.set_enabled(true);
            body.set_position(record.rapier_pose(pose), true);
            body.set_linvel(velocity, true);
            body.set_angvel(spin, true);
            self.newcomers.push(handle);
            self.is_stirred = true;
        }
        if body.colliders().is_empty() {
            self.rejoin(handle);
        }
    }

    pub(super) fn remove_member(&mut self, body: BodyHandle) -> Option<Box<Member>> {
        let place = self.bodies[body].place_in_swarm.take()?;
        let member = self.swarm.swap_remove(place as usize);
        if let Some(moved) = self.swarm.get(place as usize) {
            self.bodies[moved.body].place_in_swarm = Some(place);
        }
        self.paths.extend(member.path.map(|motion| (member.owner, [motion].into())));
        Some(member)
    }
}
