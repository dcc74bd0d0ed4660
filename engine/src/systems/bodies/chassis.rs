//! Vehicles that a host has put on wheels.

use super::state::{Bodies, BodiesMut, can_drive};
use crate::entity::{Entities, EntityId};
use crate::journal::{Property, Record};
use crate::model::{Controls, Wheel};
use crate::physics::Mobility;

#[derive(Clone, Default)]
pub struct Chassis {
    pub wheels: Vec<Wheel>,
    pub controls: Controls,
}

impl Bodies {
    /// The vehicles whose engines are at work.
    pub(super) fn under_power(&self, entities: &Entities) -> impl Iterator<Item = EntityId> {
        let is_working =
            |&(&id, chassis): &(&EntityId, &Chassis)| chassis.controls.use_engine() && can_drive(&entities[id]);
        self.chassis.iter().filter(is_working).map(|(&id, _)| id)
    }
}

impl BodiesMut<'_> {
    /// With no wheels, it is a plain body again.
    pub fn set_wheels(&mut self, id: EntityId, wheels: &[Wheel]) {
        for wheel in wheels {
            let switches = [wheel.is_steered, wheel.is_driven].map(f32::from);
            self.note_figures(
                id,
                "wheel",
                [wheel.radius, wheel.travel, wheel.grip].iter().chain(&wheel.hub).chain(&switches),
            );
        }
        self.note_figures(id, "wheels", [&(wheels.len() as f32)]);
        self.bodies.physics.forget_wheels(id.to_bits());
        if wheels.is_empty() {
            self.bodies.chassis.remove(&id);
        } else {
            self.bodies.chassis.entry(id).or_default().wheels = wheels.to_vec();
        }
        self.wake(id);
    }

    /// Returns whether it has wheels.
    pub fn set_controls(&mut self, id: EntityId, controls: Controls) -> bool {
        let Some(chassis) = self.bodies.chassis.get_mut(&id) else { return false };
        if std::mem::replace(&mut chassis.controls, controls) != controls {
            self.note_figures(id, "controls", &[controls.thrust, controls.brake, controls.steering, controls.skid]);
            self.journal.write(self.entities, Record::SetMoving(id));
            self.wake(id);
        }
        true
    }

    fn note_figures<'f>(&mut self, id: EntityId, name: &'static str, figures: impl IntoIterator<Item = &'f f32>) {
        for &figure in figures {
            self.journal.write(self.entities, Record::Set(id, Property::Number(name, figure.into())));
        }
    }

    pub(super) fn start_engines(&mut self) {
        self.bodies.under_power(self.entities).collect::<Vec<_>>().into_iter().for_each(|id| self.wake(id));
    }

    /// Comes just before the step of the physics.
    pub(super) fn roll_vehicles(&mut self) {
        let Bodies { physics, chassis, .. } = self.bodies;
        physics.lift_wheels();
        for (&id, Chassis { wheels, controls }) in chassis.iter() {
            let entity = &self.entities[id];
            if let Some(body) = entity.body.filter(|&body| entity.mobility == Mobility::Free && physics.is_awake(body))
            {
                let controls =
                    if can_drive(entity) { *controls } else { Controls { thrust: 0.0, skid: 0.0, ..*controls } };
                physics.roll(body, wheels, &controls);
            }
        }
    }
}
