//! Pieces pass through what they came from, and through each other, until they are clear.

use brisance_rules::vocabulary::VolumeFlags;

use super::state::BodiesMut;
use crate::entity::{EntityId, Marks};
use crate::geometry::Solid;
use crate::physics::{BodyHandle, Grade, map_groups};

/// A piece that is no deeper in its family than this, in metres, can be pushed out gently.
const CLEAR_DEPTH: f32 = 0.02;
/// A piece that was kicked passes through its family for so many seconds at least.
const KICK_TIME: f64 = 0.1;
/// Whether a chip is clear of its family is looked at once in so many ticks.
const CHIP_REVIEW: u64 = 4;

impl BodiesMut<'_> {
    /// Lets `piece` pass through `parent` and its other pieces for as long as it overlaps them.
    /// Otherwise the solver would shoot it away.
    pub fn join_family(&mut self, piece: EntityId, parent: EntityId) {
        self.bodies.settings.entry(piece).family = Some(self.bodies.family(parent).unwrap_or(parent));
        self.filter_family(piece);
    }

    pub(super) fn filter_family(&mut self, piece: EntityId) {
        if let Some((family, body)) = self.bodies.family(piece).zip(self.entities[piece].body) {
            self.bodies.physics.set_family(body, Some(family.to_bits()));
            self.bodies.emerging.push(piece);
        }
    }

    /// Lets `members` pass through `root` and through each other, for as long as they ride on it.
    pub fn exclude_contacts(&mut self, root: EntityId, members: &[EntityId]) {
        let family = self.bodies.family(root);
        for &member in members {
            let Some(body) = self.entities[member].body else { continue };
            if member == root {
                self.bodies.physics.set_family(body, family.map(EntityId::to_bits));
            } else {
                self.bodies.settings.entry(member).family = None;
                self.bodies.physics.set_family(body, Some(family.unwrap_or(root).to_bits()));
            }
        }
    }

    /// Lets the pieces that have got clear of their families collide with them again.
    pub(super) fn release_clear_pieces(&mut self, parallel: bool) {
        let member = |piece: EntityId| Some((piece, self.entities.get(piece)?.body?, self.bodies.family(piece)?));
        let members = self.bodies.emerging.iter().copied().filter_map(member);
        let (due, waiting): (Vec<_>, Vec<_>) = members.partition(|&(piece, body, _)| self.is_due(piece, body));
        self.bodies.emerging = waiting.into_iter().map(|(piece, ..)| piece).collect();
        let volumes = due.iter().map(|&(piece, ..)| self.entities[piece].volumes.len()).sum();
        let verdicts =
            map_groups(&due, volumes, parallel, |&(piece, body, family)| self.overlaps_family(piece, body, family));
        for ((piece, body, _), is_held) in due.into_iter().zip(verdicts) {
            if is_held {
                self.bodies.emerging.push(piece);
            } else {
                self.bodies.settings.entry(piece).family = None;
                self.bodies.physics.set_family(body, None);
            }
        }
    }

    fn is_due(&self, piece: EntityId, body: BodyHandle) -> bool {
        let (entity, physics) = (&self.entities[piece], &self.bodies.physics);
        let is_leaving =
            entity.is(Marks::KICKED) && ((self.clock.now - entity.born) as f64) < KICK_TIME * self.clock.rate;
        let is_waiting =
            physics.grade(body) == Grade::Chip && !(self.clock.tick + entity.serial).is_multiple_of(CHIP_REVIEW);
        !is_leaving && !is_waiting && physics.is_awake(body)
    }

    fn overlaps_family(&self, piece: EntityId, body: BodyHandle, family: EntityId) -> bool {
        // In the swarm, chips pass through each other anyway, and are too many to be exact about.
        let is_in_swarm = self.bodies.physics.is_in_swarm(body);
        let overlaps = if is_in_swarm { Solid::may_overlap } else { Solid::overlaps };
        let is_member = |other: EntityId| other == family || self.bodies.family(other) == Some(family);
        self.space.solids(&self.entities[piece]).filter(|own| own.flags.contains(VolumeFlags::CONTACT)).any(|own| {
            let mut near =
                self.space.scene.touchable(own.bounds(), !is_in_swarm).filter(|other| other.owner != own.owner);
            near.any(|other| is_member(EntityId::from_bits(other.owner)) && overlaps(own, other, CLEAR_DEPTH))
        })
    }
}
