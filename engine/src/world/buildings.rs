//! The later games' buildings: an entity on each bone of a skeleton, some of which others hold up.
//!
//! A part is named after its building and its bone, and is made right after that building. So names and serial
//! numbers tell which belong together.

use brisance_rules::Symbol;
use brisance_rules::vocabulary::Event;

use super::context::Context;
use super::entity::Marks;
use super::lifecycle::Birth;
use super::{EntityId, Outcome, World};
use crate::physics::BodyState;

/// The key of a part's state, which is one of the three below.
const STATE: &str = "structure";
const STANDING: &str = "standing";
/// It has been told to come down, and its rules have yet to break it.
const UNSUPPORTED: &str = "unsupported";
const BROKEN: &str = "broken";

impl World {
    pub(super) fn place_parts(&mut self, building: EntityId) -> Outcome {
        let skeleton = self.entities[building].blueprint.clone();
        for part in &skeleton.kind.parts {
            let Some((bone, blueprint)) = skeleton.kind.bone(part.bone).zip(self.find_kind(part.kind)) else {
                continue;
            };
            let whole = &self.entities[building];
            let state = BodyState { pose: whole.state.pose * skeleton.kind.bones[bone].pose, ..BodyState::default() };
            let marks = whole.marks & Marks::PLACED;
            let name = format!("{}/{}", whole.name, part.bone);
            self.forget_namesakes(&name);
            let id = self.create(Birth { marks, parent: Some(building), ..Birth::new(name, blueprint, state) })?;
            self.store(id, STATE.into(), Some(STANDING.into()));
        }
        Ok(())
    }

    /// Those that are still there.
    pub(super) fn parts_of(&self, building: EntityId) -> Vec<EntityId> {
        self.entities[building].kind().parts.iter().filter_map(|part| self.part_on(building, part.bone)).collect()
    }

    /// A part has been broken or deleted. Whatever is then left without any of its supports is told to come down.
    pub(super) fn lose_part(&mut self, part: EntityId) -> Outcome {
        if self.state_of_part(part).is_none() {
            return Ok(());
        }
        if self.is_live(part) {
            self.store(part, STATE.into(), Some(BROKEN.into()));
        }
        let Some(building) = self.building_of(part) else { return Ok(()) };
        for other in self.parts_of(building) {
            let is_standing = self.is_live(other) && self.state_of_part(other) == Some(STANDING);
            if is_standing && self.is_live(building) && self.has_lost_supports(other, building) {
                self.store(other, STATE.into(), Some(UNSUPPORTED.into()));
                self.fire(Event::CRUSH_STRUCTURE, &Context::of(other))?;
            }
        }
        Ok(())
    }

    fn has_lost_supports(&self, part: EntityId, building: EntityId) -> bool {
        let has_part = |bone: &Symbol| self.entities[building].kind().parts.iter().any(|known| known.bone == *bone);
        let mut supports = self.entities[part].kind().held_by.iter().filter(has_part).peekable();
        let is_gone =
            |bone| self.part_on(building, bone).is_none_or(|support| self.state_of_part(support) == Some(BROKEN));
        supports.peek().is_some() && supports.all(is_gone)
    }

    fn state_of_part(&self, id: EntityId) -> Option<&'static str> {
        self.entities[id].stored(STATE.into()).map(Symbol::as_str)
    }

    fn part_on(&self, building: EntityId, bone: Symbol) -> Option<EntityId> {
        let namesakes = self.names.exactly(&format!("{}/{bone}", self.entities[building].name));
        let is_its_part = |&id: &EntityId| {
            self.is_live(id) && self.state_of_part(id).is_some() && self.building_of(id) == Some(building)
        };
        namesakes.iter().copied().find(is_its_part)
    }

    fn building_of(&self, part: EntityId) -> Option<EntityId> {
        let part = &self.entities[part];
        let namesakes = self.names.exactly(part.name.rsplit_once('/')?.0).iter().copied();
        namesakes.filter(|&id| self.entities[id].serial < part.serial).max_by_key(|&id| self.entities[id].serial)
    }
}
