//! Entities that drive at a velocity.

use brisance_rules::source::Diagnostic;
use brisance_rules::vm::Site;

use super::entity::Marks;
use super::{EntityId, World};
use crate::physics::Mobility;

impl World {
    pub(super) fn drive(&mut self, id: EntityId, velocity: [f32; 2], site: Site) {
        let entity = &mut self.entities[id];
        if entity.mass.is_none() {
            let message = format!("`{}` has no mass, so it can't drive", entity.name);
            self.journal
                .warn("no-mass", entity.kind().name, || Diagnostic::error("no-mass", message).at(site.place().clone()));
        }
        self.hold_velocity(id, velocity);
    }

    pub(super) fn hold_velocity(&mut self, id: EntityId, velocity: [f32; 2]) {
        self.note_push(id);
        self.entities[id].rare_mut().drive = Some(velocity).filter(|&velocity| velocity != [0.0; 2]);
        if !self.traffic.driving.contains(&id) {
            self.traffic.driving.push(id);
        }
    }

    pub(super) fn driven_velocity(&self, id: EntityId) -> Option<[f32; 2]> {
        let entity =
            self.entities.get(id).filter(|entity| entity.mobility == Mobility::Free && entity.body.is_some())?;
        let is_stalled = entity.stored("chassis_work".into()).is_some_and(|works| works.as_str() == "0");
        entity.rare().drive.filter(|_| !is_stalled && !entity.is(Marks::DEAD | Marks::THROWN | Marks::KNOCKED_DOWN))
    }

    pub(super) fn drive_bodies(&mut self) {
        self.traffic.driving.retain(|&id| self.entities.get(id).is_some_and(|entity| entity.rare().drive.is_some()));
        for &id in &self.traffic.driving {
            if let Some((velocity, body)) = self.driven_velocity(id).zip(self.entities[id].body) {
                self.physics.drive(body, velocity);
            }
        }
    }
}
