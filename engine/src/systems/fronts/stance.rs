//! What ducking does for a soldier in the later games: a blast counts as further off.

use crate::blast::{Arrival, Blast};
use crate::entity::{Entities, EntityId, FACTS};
use crate::journal::Ducking;

/// How a soldier ducks, if he does, and the energy that this spares one of his volumes.
pub(super) fn spared_by_stance(entities: &Entities, blast: &Blast, arrival: &Arrival) -> Option<(Ducking, f32)> {
    let entity = Some(&entities[EntityId::from_bits(arrival.owner)]).filter(|entity| entity.blueprint.is_human)?;
    let (stance, stretch) = match (entities.is_so(entity, FACTS.in_cover), entities.is_lying(entity)) {
        (true, true) => (Ducking::LyingInCover, 2.0),
        (true, false) => (Ducking::InCover, 1.5),
        (false, true) => (Ducking::Lying, 1.25),
        (false, false) if entities.is_so(entity, FACTS.squatting) => (Ducking::Squatting, 1.15),
        (false, false) => return None,
    };
    Some((stance, blast.falloff(arrival.distance) - blast.falloff(arrival.distance * stretch)))
}
