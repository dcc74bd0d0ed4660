//! Rubble that has come to rest goes back to being fixed, until something disturbs it.

use brisance_rules::vocabulary::VolumeFlags;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fixtures::{NEEDED_MARGIN, settled_within};
use super::state::BodiesMut;
use crate::entity::{Entity, EntityId, Marks};
use crate::geometry::{Aabb, BoundingVolume};
use crate::model::Vec3;
use crate::physics::{BodyHandle, Grade, Mobility, Toucher};

/// A piece only leans on what it touches in a direction that is steeper than this, and puts no weight on it.
const LEANING: f32 = -0.5;
/// A heap that is still awake is searched for pieces at rest once in so many ticks.
const HEAP_REVIEW: u64 = 16;

/// What it means for a piece at rest that it touches something.
enum Bearing {
    /// It can be fixed regardless.
    Free,
    /// It can be fixed if that other piece is.
    With(EntityId),
    Held,
}

impl BodiesMut<'_> {
    fn body_of_rubble(&self, id: EntityId) -> Option<BodyHandle> {
        self.entities.get(id)?.body.filter(|&body| self.bodies.physics.grade(body) != Grade::Whole)
    }

    /// Fixes the rubble that has come to rest in a heap on the ground, of the bodies that were `awake` before this step and
    /// may have `stopped` in it. What weighs on a structure stays loose, and so does what touches another body.
    pub(super) fn settle(&mut self, awake: &[(EntityId, Vec3)], stopped: Vec<EntityId>) {
        let physics = &self.bodies.physics;
        let reviews_awake = self.clock.tick.is_multiple_of(HEAP_REVIEW);
        let mut rubble = if reviews_awake { awake.iter().map(|&(id, _)| id).collect() } else { stopped };
        rubble.retain(|&id| {
            self.body_of_rubble(id).is_some_and(|body| physics.is_resting(body))
                && self.entities[id].mobility == Mobility::Free
        });
        let mut settling: FxHashSet<_> = rubble.iter().copied().collect();
        let mut touchers = FxHashMap::<_, Vec<_>>::default();
        // Only in rapier can a piece weigh on something.
        let (mut held, mut weighing) = (Vec::new(), Vec::new());
        for (id, body) in rubble.iter().filter_map(|&id| Some((id, self.entities[id].body?))) {
            let mut is_borne = !physics.is_awake(body);
            for (other, way) in self.bearings(body) {
                is_borne |= way.z <= LEANING;
                match other.map_or(Bearing::Free, |other| self.bearing(body, EntityId::from_bits(other.owner), way)) {
                    Bearing::Free => {}
                    Bearing::With(other) if settling.contains(&other) => touchers.entry(other).or_default().push(id),
                    Bearing::With(other) if self.bodies.is_awake(&self.entities[other]) => held.push(id),
                    Bearing::With(_) | Bearing::Held => {
                        held.push(id);
                        weighing.push(body);
                    }
                }
            }
            if !is_borne || self.bodies.is_tied(id, &self.entities[id]) {
                held.push(id);
                weighing.push(body);
            }
        }
        while let Some(id) = held.pop() {
            settling.remove(&id);
            held.extend(touchers.remove(&id).into_iter().flatten());
        }
        if !settling.is_empty() {
            self.bodies.fixtures.note_settled();
        }
        rubble.into_iter().filter(|id| settling.contains(id)).for_each(|id| self.put_to_rest(id));
        weighing.into_iter().for_each(|body| self.bodies.physics.leave_swarm(body));
    }

    /// A chip that the swarm has left wedged between other pieces counts as lying on them all.
    fn bearings(&self, piece: BodyHandle) -> impl Iterator<Item = (Option<Toucher>, Vec3)> {
        let physics = &self.bodies.physics;
        let is_wedged = physics.is_in_swarm(piece) && physics.bearings(piece).all(|(_, way)| way.z > LEANING);
        let is_rubble =
            |other: Toucher| self.entities.get(EntityId::from_bits(other.owner)).is_some_and(Entity::is_rubble);
        physics
            .bearings(piece)
            .map(move |(other, way)| (other, if is_wedged && other.is_some_and(is_rubble) { -Vec3::z() } else { way }))
    }

    /// A heap that sleeps costs nothing, and is fixed whole or not at all. In one that is awake, a single piece that rocks
    /// would keep hundreds awake, so there each depends only on those that it lies on.
    fn bearing(&self, piece: BodyHandle, other: EntityId, way: Vec3) -> Bearing {
        let physics = &self.bodies.physics;
        match (self.body_of_rubble(other), self.entities.get(other)) {
            (Some(body), _) if physics.is_awake(piece) && way.z > LEANING && physics.is_resting(body) => Bearing::Free,
            (Some(_), _) => Bearing::With(other),
            (None, Some(other)) if other.is(Marks::RESTED) || other.body.is_none() && way.z > LEANING => Bearing::Free,
            (None, _) => Bearing::Held,
        }
    }

    /// Fixes a piece where it is, until something disturbs it.
    pub fn put_to_rest(&mut self, id: EntityId) {
        self.set_mobility(id, Mobility::Frozen);
        self.entities[id].marks.insert(Marks::RESTED);
        self.bodies.fixtures.has_settled_rubble = true;
    }

    pub(super) fn end_rest(&mut self, id: EntityId) {
        if self.entities[id].is(Marks::RESTED) {
            self.set_mobility(id, Mobility::Free);
        }
    }

    /// The box round a volume that settled rubble may lie on or lean against.
    pub(super) fn bearing_bounds(&self, id: EntityId, index: usize) -> Option<Aabb> {
        let entity = &self.entities[id];
        if !self.bodies.fixtures.has_settled_rubble || entity.body.is_some() || self.room_in_budget() == 0 {
            return None;
        }
        let solid = self.space.solid(entity, index).filter(|solid| solid.flags.contains(VolumeFlags::CONTACT))?;
        Some(solid.bounds().loosened(NEEDED_MARGIN))
    }

    /// For something fixed that is about to move.
    pub(super) fn loosen_what_it_bears(&mut self, id: EntityId) {
        self.loosen_heap(self.settled_round(id));
    }

    /// For a fixed volume that has gone from those bounds.
    pub(super) fn loosen_round(&mut self, bounds: Option<Aabb>) {
        let pieces = bounds.into_iter().flat_map(|bounds| settled_within(bounds, self.entities, self.space));
        self.loosen_heap(pieces.collect());
    }

    /// Frees those pieces and the settled ones that they touch, as far as the budget goes. Returns whether it has freed any.
    pub(super) fn loosen_heap(&mut self, mut pieces: Vec<EntityId>) -> bool {
        let mut has_freed = false;
        while !pieces.is_empty() {
            // The scene lists its solids in an order that a snapshot doesn't keep.
            pieces.sort_unstable();
            for id in std::mem::take(&mut pieces) {
                if self.entities[id].is(Marks::RESTED)
                    && !self.entities[id].is(Marks::DELETED)
                    && self.room_in_budget() > 0
                {
                    self.entities[id].marks.remove(Marks::RESTED);
                    pieces.extend(self.settled_round(id));
                    self.replace_body(id, Mobility::Free);
                    has_freed = true;
                }
            }
        }
        has_freed
    }

    fn settled_round(&self, id: EntityId) -> Vec<EntityId> {
        let volumes = (0..self.entities[id].volumes.len()).filter_map(|index| self.bearing_bounds(id, index));
        let bounds = volumes.reduce(|a, b| a.merged(&b));
        bounds.into_iter().flat_map(|bounds| settled_within(bounds, self.entities, self.space)).collect()
    }

    fn room_in_budget(&self) -> usize {
        self.bodies.debris_budget.saturating_sub(self.bodies.awake.len() + self.bodies.physics.newcomers())
    }
}
