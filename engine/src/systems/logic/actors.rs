//! What sort of party an entity is to a logic object: a player, a character, a thing or scenery.

use crate::entity::{Entities, Entity, EntityId, FACTS};
use crate::geometry::Scene;
use crate::model::Class;
use crate::physics::Mobility;

pub fn is_player(entities: &Entities, entity: &Entity) -> bool {
    entity.kind().props.contains("player".into()) || entities.is_so(entity, FACTS.user_control)
}

/// Whether an entity is a human, a creature or a player.
pub fn is_character(entities: &Entities, entity: &Entity) -> bool {
    let is_creature = ["npc", "animal"].iter().any(|&prop| entity.kind().props.contains(prop.into()));
    entity.blueprint.is_human || is_creature || is_player(entities, entity)
}

/// Whether an entity that overlaps a field counts as touching it. A floor or a wall that the field reaches into
/// doesn't, nor does a level's scenery.
pub fn can_touch(entities: &Entities, scene: &Scene, id: EntityId, field: EntityId) -> bool {
    let entity = &entities[id];
    let is_scenery = entity.kind().logic.is_some();
    let moves = entity.mass.is_some() || entity.mobility == Mobility::Driven && !is_scenery;
    let lies_within = || {
        let middle = entity.middle().into();
        let mut solids = entities[field].volumes.iter().filter_map(|volume| Some(scene.get(volume.solid?)));
        solids.any(|solid| solid.nearest(middle).distance(middle) < 1e-3)
    };
    if matches!(entities[field].kind().class(), Some(Class::Untouch(_))) {
        // This class waits for the last lifeless thing to be taken away, and that may be scenery.
        (moves || lies_within()) && !is_character(entities, entity)
    } else {
        moves || !is_scenery && lies_within()
    }
}
