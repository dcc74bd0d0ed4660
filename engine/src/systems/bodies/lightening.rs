//! The mass that is left when volumes go.

use super::state::BodiesMut;
use crate::entity::{EntityId, Marks};
use crate::model::Build;
use crate::physics::{BodyState, MassProperties, mass};

impl BodiesMut<'_> {
    /// Leaves an entity `mass` kg, spread over the volumes that it still has.
    pub fn lighten(&mut self, id: EntityId, mass: f32) {
        self.set_mass(id, mass::spread(mass, self.entities[id].present_bulks()));
    }

    /// The same for one that has just lost those volumes. A fallen piece loses blocks by the hundred, so they are subtracted. To
    /// be rid of the rounding, the rest is summed anew four times for each halving of the mass.
    pub fn lighten_by(&mut self, id: EntityId, lost: &[usize], mass: f32) {
        let entity = &self.entities[id];
        let quarter_octave = |mass: f32| mass.to_bits() >> (f32::MANTISSA_DIGITS - 3);
        match (entity.kind().build, entity.mass) {
            (Build::Fallen, Some(before)) if quarter_octave(before.mass()) == quarter_octave(mass) => {
                let part = mass::spread(before.mass() - mass, lost.iter().map(|&index| entity.blueprint.bulks[index]));
                self.set_mass(id, mass::without(before, part));
            }
            _ => self.lighten(id, mass),
        }
    }

    /// The entity keeps its motion, about its new centre.
    fn set_mass(&mut self, id: EntityId, after: MassProperties) {
        let entity = &mut self.entities[id];
        let Some(before) = entity.mass.filter(|_| !entity.is(Marks::DELETED)) else { return };
        let state =
            BodyState { velocity: entity.state.velocity_at(entity.state.centre(&after), &before), ..entity.state };
        entity.mass = Some(after);
        entity.body.into_iter().for_each(|body| self.bodies.physics.set_mass(body, after));
        self.set_state(id, state);
    }
}
