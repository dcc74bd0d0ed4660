//! Pieces: letting them clear what they came from, and keeping their number within the budget.

use brisance_rules::vocabulary::VolumeFlags;

use super::entity::Marks;
use super::{EntityId, World};
use crate::model::Vec3;
use crate::physics::Mobility;

/// A piece that is no deeper in its family than this, in metres, can be pushed out gently.
const CLEAR_DEPTH: f32 = 0.02;
/// A piece that is thrown so fast, in m/s, passes through its family for so many seconds at least.
/// Between neighbours that fit it exactly, it would otherwise wedge.
const KICK_SPEED: f32 = 2.0;
const KICK_TIME: f64 = 0.1;
/// Debris that is slower, in m/s, can be frozen where it is without anyone noticing.
const RESTING_SPEED: f32 = 1.0;
/// How long flying debris takes to fade, in seconds.
const FADE_TIME: f32 = 0.25;
const ROLLING_DAMPING: f32 = 3.0;

impl World {
    /// Lets `piece` pass through `parent` and its other pieces for as long as it overlaps them.
    /// Otherwise the solver would shoot it away.
    pub(super) fn join_family(&mut self, piece: EntityId, parent: EntityId) {
        let family = self.entities[parent].rare().family.unwrap_or(parent);
        self.entities[piece].rare_mut().family = Some(family);
        self.rejoin_family(piece);
    }

    /// For a piece that has just got its body.
    pub(super) fn rejoin_family(&mut self, piece: EntityId) {
        let entity = &self.entities[piece];
        if let Some((family, body)) = entity.rare().family.zip(entity.body) {
            self.physics.set_family(body, Some(family.to_bits()));
            self.traffic.kin.push(piece);
        }
    }

    fn leave_family(&mut self, piece: EntityId) {
        let entity = &mut self.entities[piece];
        if let Some((_, body)) = entity.rare().family.zip(entity.body) {
            entity.rare_mut().family = None;
            self.physics.set_family(body, None);
        }
    }

    pub(super) fn note_kick(&mut self, id: EntityId, gain: Vec3) {
        let entity = &mut self.entities[id];
        if entity.born == self.clock && gain.norm() >= KICK_SPEED && entity.rare().origin.is_some() {
            entity.marks.insert(Marks::KICKED);
        }
    }

    pub(super) fn release_kin(&mut self) {
        let mut kin = std::mem::take(&mut self.traffic.kin);
        kin.retain(|&piece| {
            let Some(body) = self.entities.get(piece).and_then(|entity| entity.rare().family.and(entity.body)) else {
                return false;
            };
            let entity = &self.entities[piece];
            let is_leaving =
                entity.is(Marks::KICKED) && ((self.clock - entity.born) as f64) < KICK_TIME * self.settings.rate;
            let is_held = is_leaving || !self.physics.is_awake(body) || self.overlaps_family(piece);
            if !is_held {
                self.leave_family(piece);
            }
            is_held
        });
        self.traffic.kin = kin;
    }

    fn overlaps_family(&self, piece: EntityId) -> bool {
        let entity = &self.entities[piece];
        let family = entity.rare().family;
        let is_kin =
            |other: EntityId| other != piece && (Some(other) == family || self.entities[other].rare().family == family);
        self.solids_of(piece).filter(|own| own.flags.contains(VolumeFlags::CONTACT)).any(|own| {
            let mut near = self.scene.within(own.bounds(), VolumeFlags::CONTACT);
            near.any(|other| is_kin(EntityId::from_bits(other.owner)) && own.overlaps(other, CLEAR_DEPTH))
        })
    }

    /// A wheel that has come down would roll, and count against the budget, for a long time.
    pub(super) fn slow_rolling(&mut self, id: EntityId) {
        let entity = &self.entities[id];
        if let Some(body) = entity.body.filter(|_| entity.is(Marks::DEBRIS)) {
            self.physics.set_angular_damping(body, ROLLING_DAMPING);
        }
    }

    /// Stops the debris among `awake` that is over the budget. The lightest for its age goes first.
    pub(super) fn retire_debris(&mut self, awake: impl Iterator<Item = EntityId>) {
        let rank = |id: EntityId| {
            let entity = &self.entities[id];
            let worth = entity.mass?.mass() / (self.clock - entity.born + 1) as f32;
            (entity.is(Marks::DEBRIS) && self.physics.is_awake(entity.body?)).then_some((
                worth.to_bits(),
                entity.serial,
                id,
            ))
        };
        let mut debris: Vec<_> = awake.filter_map(rank).collect();
        debris.sort_unstable();
        debris.truncate(debris.len().saturating_sub(self.settings.debris_budget));
        for (.., id) in debris {
            let entity = &self.entities[id];
            let is_in_the_air = entity.body.is_some_and(|body| !self.physics.is_supported(body));
            if is_in_the_air || entity.state.velocity.norm() > RESTING_SPEED {
                self.fade(id, FADE_TIME);
            }
            self.set_mobility(id, Mobility::Frozen);
            self.entities[id].marks.insert(Marks::RESTED);
        }
    }
}
