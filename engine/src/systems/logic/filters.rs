//! Which stimuli a trigger or a mover heeds, and how many of them make an activation.

use brisance_rules::Symbol;

use super::actors::{is_character, is_player};
use super::letter::{Instigator, Origin};
use crate::entity::{Entities, EntityId};
use crate::model::{Filter, Heeds, name_matches};

/// How far a trigger or a mover has counted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Activations {
    /// The stimuli that have come since the last activation.
    pub stimuli: u32,
    /// The activations so far.
    pub count: u32,
    /// The time, in seconds, from which stimuli count again. It is infinite while a delayed firing is to come.
    pub ready_at: f64,
}

impl Activations {
    /// Counts a stimulus that the filter has admitted. Returns whether that makes an activation.
    pub fn count_stimulus(&mut self, filter: &Filter, now: f64) -> bool {
        let is_waiting = now < self.ready_at - 1e-9;
        if is_waiting || filter.limit.is_some_and(|limit| self.count >= limit) {
            return false;
        }
        self.stimuli = (self.stimuli + 1) % filter.count;
        if self.stimuli > 0 {
            return false;
        }
        self.count = self.count.saturating_add(1);
        self.start_wait(filter, now);
        true
    }

    /// Ignores stimuli for as long as the filter asks.
    pub fn start_wait(&mut self, filter: &Filter, now: f64) {
        self.ready_at = now + f64::from(filter.wait);
    }

    /// Ignores stimuli until [`Self::start_wait`] is called.
    pub fn suspend(&mut self) {
        self.ready_at = f64::INFINITY;
    }
}

/// Whether a filter lets that sort of stimulus through from that origin. A timeline or the host may be anyone.
/// `has_item` says whether an entity holds an item.
pub fn admits(
    entities: &Entities,
    filter: &Filter,
    stimulus: Heeds,
    origin: Origin,
    has_item: impl Fn(EntityId, Symbol) -> bool,
) -> bool {
    let heeds_sender = origin.sender.is_none_or(|sender| heeds(entities, filter, sender));
    let heeds_instigator = match origin.instigator {
        Instigator::Nobody => false,
        Instigator::Player => filter.heeds.contains(Heeds::PLAYERS),
        Instigator::Entity(id) => heeds(entities, filter, id),
    };
    let holder = origin.instigator.entity().filter(|&id| entities.get(id).is_some());
    let holds = |item: Symbol| holder.is_some_and(|id| has_item(id, item));
    let is_spared = !filter.rescue_items.is_empty() && filter.rescue_items.iter().all(holds);
    filter.heeds.contains(stimulus)
        && (heeds_sender || heeds_instigator)
        && filter.needed_items.iter().all(holds)
        && !is_spared
}

/// Whether a filter lets through an amount of damage that `by` has done.
pub fn admits_damage(
    entities: &Entities,
    filter: &Filter,
    amount: f32,
    by: Option<EntityId>,
    has_item: impl Fn(EntityId, Symbol) -> bool,
) -> bool {
    // A round or a blast is an object, whoever is behind it. Other filters go by who that is, and the null handle
    // keeps nobody from passing for the host.
    let sender = if filter.heeds.contains(Heeds::OBJECTS) { None } else { Some(by.unwrap_or_default()) };
    let origin = Origin { sender, instigator: by.map_or(Instigator::Nobody, Instigator::Entity) };
    amount >= filter.least_damage && admits(entities, filter, Heeds::DAMAGE, origin, has_item)
}

fn heeds(entities: &Entities, filter: &Filter, id: EntityId) -> bool {
    let Some(entity) = entities.get(id) else { return false };
    let sort = if is_player(entities, entity) {
        Heeds::PLAYERS
    } else if is_character(entities, entity) {
        Heeds::CHARACTERS
    } else {
        Heeds::OBJECTS
    };
    filter.heeds.contains(sort) || filter.name.is_some_and(|name| name_matches(name.as_str(), &entity.name))
}
