//! One step of all bodies, and keeping the debris among them within its budget.

use super::colliders::collider_of;
use super::state::{Bodies, BodiesMut};
use crate::entity::{Clock, Entities, Entity, EntityId, Marks};
use crate::model::{MAX_LENGTH, Vec3};
use crate::physics::{BodyHandle, Mobility};
use crate::systems::space::Space;

/// Debris that is slower than this, in m/s, can be frozen where it is without anyone noticing.
const RESTING_SPEED: f32 = 1.0;
const ROLLING_DAMPING: f32 = 3.0;

impl BodiesMut<'_> {
    /// Steps the physics, and moves the entities to where it has their bodies.
    pub fn step(&mut self, parallel: bool) {
        self.bodies.physics.forget_paths();
        self.join_colliders(true, parallel);
        self.apply_drives();
        self.start_engines();
        self.release_clear_pieces(parallel);
        if !self.bodies.physics.is_still() {
            self.step_swarm(parallel);
            self.lend_fixtures(parallel);
            self.review_limbs();
            self.roll_vehicles();
        }
        let before = std::mem::take(&mut self.bodies.awake);
        let mut awake = Vec::new();
        if !self.bodies.physics.is_still() {
            self.step_physics(parallel);
            awake.extend(self.bodies.physics.awake().map(EntityId::from_bits));
            awake.sort_unstable();
        }
        let stopped = missing_from(&awake, before.iter().map(|&(id, _)| id));
        // Those that have fallen asleep in this step have to be read once more.
        let is_moving = |entity: &Entity| entity.state.velocity != Vec3::zeros() || entity.state.spin != Vec3::zeros();
        awake.extend(stopped.iter().filter(|&&id| self.entities.get(id).is_some_and(is_moving)));
        awake.sort();
        awake.dedup();
        self.follow_bodies(&awake);
        self.locate_touches();
        self.settle(&before, stopped);
    }

    /// Moves those entities to where their bodies are, and keeps them as the ones that are awake.
    fn follow_bodies(&mut self, ids: &[EntityId]) {
        let mut awake = Vec::with_capacity(ids.len());
        for batch in ids.chunks(64) {
            self.bodies.prefetch(batch.iter().copied(), self.entities);
            for &id in batch {
                if let Some(&Entity { body: Some(body), state, .. }) = self.entities.get(id) {
                    awake.push((id, state.velocity));
                    self.follow_body(id, body);
                }
            }
        }
        self.space.flush_moves();
        self.bodies.awake = awake;
    }

    fn lend_fixtures(&mut self, parallel: bool) {
        loop {
            self.join_colliders(false, parallel);
            let Bodies { physics, fixtures, .. } = self.bodies;
            let in_the_way = fixtures.lend(physics, self.entities, self.space, parallel);
            if !self.loosen_heap(in_the_way) {
                return;
            }
        }
    }

    fn step_swarm(&mut self, parallel: bool) {
        let Bodies { physics, touches, .. } = self.bodies;
        let collider_of = collider_of(self.entities);
        let Space { scene, terrains, .. } = &*self.space;
        physics.step_swarm(scene, &collider_of, &|point| terrains.grip_at(point), parallel, touches);
    }

    fn step_physics(&mut self, parallel: bool) {
        let Bodies { physics, touches, .. } = self.bodies;
        let collider_of = collider_of(self.entities);
        let terrains = self.space.terrains.clone();
        physics.step(&mut self.space.scene, &collider_of, move |point| terrains.grip_at(point), parallel, touches);
    }

    fn apply_drives(&mut self) {
        let Bodies { driving, settings, .. } = self.bodies;
        driving.retain(|&id| settings.get(id).is_some_and(|settings| settings.drive.is_some()));
        for &id in &self.bodies.driving {
            if let Some((velocity, body)) = self.bodies.driven_velocity(self.entities, id).zip(self.entities[id].body) {
                self.bodies.physics.drive(body, velocity);
            }
        }
    }

    fn follow_body(&mut self, id: EntityId, body: BodyHandle) {
        let mut state = self.bodies.physics.state(body);
        let is_lost =
            !state.pose.translation.vector.iter().chain(&state.pose.rotation.coords).all(|x| x.abs() <= MAX_LENGTH);
        if is_lost {
            // Falling on for ever would cost time, and at last precision.
            return self.set_mobility(id, Mobility::Frozen);
        }
        if let Some(limit) = self.bodies.speed_limit(id).filter(|&limit| state.velocity.norm() > limit) {
            state.velocity = state.velocity.cap_magnitude(limit);
            self.bodies.physics.set_state(body, &state);
        }
        self.space.queue_move(self.entities, self.journal, id, state);
    }
}

impl Bodies {
    /// Has the processor fetch some entities that have one volume, with their bodies.
    pub fn prefetch(&self, ids: impl Iterator<Item = EntityId> + Clone, entities: &Entities) {
        entities.prefetch(ids.clone().map(|id| (id, 0)));
        self.physics.prefetch_members(ids.filter_map(|id| entities.get(id)?.body));
    }

    /// The debris that would be awake beyond the budget in the next step. The lightest for its age goes first.
    pub fn surplus_debris(&self, entities: &Entities, clock: Clock) -> Vec<EntityId> {
        let budget = self.debris_budget;
        if self.awake.len() + self.physics.newcomers() <= budget || self.physics.most_awake() <= budget {
            return Vec::new();
        }
        let rank = |owner: u64| {
            let id = EntityId::from_bits(owner);
            let entity = entities.get(id).filter(|entity| entity.is(Marks::DEBRIS) && self.is_awake(entity))?;
            let worth = entity.mass?.mass() / (clock.now - entity.born + 1) as f32;
            Some((worth.to_bits(), entity.serial, id))
        };
        let mut owners: Vec<_> = self.physics.places().map(|(owner, _)| owner).collect();
        owners.sort_unstable();
        owners.dedup();
        let mut debris: Vec<_> = owners.into_iter().chain(self.physics.swarm()).filter_map(rank).collect();
        let surplus = debris.len().saturating_sub(budget);
        if surplus < debris.len() {
            debris.select_nth_unstable(surplus);
        }
        debris.truncate(surplus);
        debris.sort_unstable();
        debris.into_iter().map(|(.., id)| id).collect()
    }

    /// Whether anyone would notice if an entity were frozen where it is.
    pub fn is_under_way(&self, entity: &Entity) -> bool {
        entity.body.is_some_and(|body| !self.physics.is_supported(body)) || Self::is_flying(entity)
    }

    pub fn is_flying(entity: &Entity) -> bool {
        entity.state.velocity.norm() > RESTING_SPEED
    }

    /// A wheel that has come down would roll, and count against the budget, for a long time.
    pub fn slow_rolling(&mut self, entity: &Entity) {
        if let Some(body) = entity.body
            && entity.is(Marks::DEBRIS)
        {
            self.physics.set_angular_damping(body, ROLLING_DAMPING);
        }
    }
}

/// Those of `ids` that aren't among `others`. Both are sorted.
fn missing_from(others: &[EntityId], ids: impl Iterator<Item = EntityId>) -> Vec<EntityId> {
    let mut others = others.iter().peekable();
    let is_missing = |id: &EntityId| {
        while others.next_if(|&other| other < id).is_some() {}
        others.peek() != Some(&id)
    };
    ids.filter(is_missing).collect()
}
