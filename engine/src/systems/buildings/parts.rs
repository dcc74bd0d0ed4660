//! Which parts belong to which building, and which still stand.
//!
//! A part is named after its building and its bone, and is made right after that building. So names and serial
//! numbers tell which belong together.

use brisance_rules::Symbol;

use crate::entity::{Entities, Entity, EntityId, KEYS, Value};

/// The state of a part. It is stored under the key `structure`, where rules and the host can read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartState {
    Standing,
    /// It has been told to come down, and its rules have yet to break it.
    Unsupported,
    Broken,
}

impl PartState {
    /// Returns `None` for an entity that is no part of a building.
    pub fn of(entity: &Entity) -> Option<Self> {
        let stored = entity.stored(KEYS.structure)?;
        [Self::Standing, Self::Unsupported, Self::Broken].into_iter().find(|state| state.value() == stored)
    }

    pub fn value(self) -> Value {
        match self {
            Self::Standing => "standing",
            Self::Unsupported => "unsupported",
            Self::Broken => "broken",
        }
        .into()
    }
}

pub fn part_name(building: &Entity, bone: Symbol) -> String {
    format!("{}/{bone}", building.name)
}

/// The parts of a building that haven't been deleted.
pub fn parts_of(entities: &Entities, building: EntityId) -> Vec<EntityId> {
    entities[building].kind().parts.iter().filter_map(|part| part_on(entities, building, part.bone)).collect()
}

pub fn building_of(entities: &Entities, part: EntityId) -> Option<EntityId> {
    let part = &entities[part];
    let namesakes = entities.exactly(part.name.rsplit_once('/')?.0).iter().copied();
    namesakes.filter(|&id| entities[id].serial < part.serial).max_by_key(|&id| entities[id].serial)
}

/// Whether a part is held by others, all of which are broken or deleted.
pub fn has_lost_supports(entities: &Entities, part: EntityId, building: EntityId) -> bool {
    let has_part = |bone: &Symbol| entities[building].kind().parts.iter().any(|known| known.bone == *bone);
    let mut supports = entities[part].kind().held_by.iter().filter(has_part).peekable();
    let is_gone = |bone| {
        part_on(entities, building, bone).is_none_or(|id| PartState::of(&entities[id]) == Some(PartState::Broken))
    };
    supports.peek().is_some() && supports.all(is_gone)
}

fn part_on(entities: &Entities, building: EntityId, bone: Symbol) -> Option<EntityId> {
    let is_its_part = |&id: &EntityId| {
        entities.is_live(id) && PartState::of(&entities[id]).is_some() && building_of(entities, id) == Some(building)
    };
    entities.exactly(&part_name(&entities[building], bone)).iter().copied().find(is_its_part)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::content::Blueprint;
    use crate::entity::assign;
    use crate::model::{BuildingPart, Kind};
    use crate::systems::testing::Bench;

    #[test]
    fn a_roof_has_lost_its_supports_only_when_all_are_gone() {
        let mut bench = Bench::new(r#"{entity "thing"}"#);
        let [house, left, right, roof] =
            ["house", "house/left", "house/right", "house/roof"].map(|name| bench.place_as(name, "thing", [0.0; 3]));
        let entities = &mut bench.entities;
        let parts =
            ["left", "right", "roof"].map(|bone| BuildingPart { bone: bone.into(), kind: "thing".into(), place: None });
        entities[house].blueprint =
            Blueprint::new(Kind { parts: parts.into(), ..Kind::default() }, Default::default()).into();
        let held_by = ["left", "right"].map(Symbol::new).into_iter().collect();
        entities[roof].blueprint = Blueprint::new(Kind { held_by, ..Kind::default() }, Default::default()).into();
        for (part, state) in [(left, PartState::Broken), (right, PartState::Standing), (roof, PartState::Standing)] {
            assign(&mut entities[part].variables_mut().states, KEYS.structure, Some(state.value()));
        }
        assert!(!has_lost_supports(entities, roof, house));
        entities.mark_deleted(right);
        assert!(has_lost_supports(entities, roof, house));
        assert_eq!(parts_of(entities, house), [left, roof]);
    }
}
