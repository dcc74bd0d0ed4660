//! Blows that rules and hosts deal to bodies.

use brisance_rules::vocabulary::{Event, Impulse};

use super::context::Context;
use super::entity::{Entity, Marks};
use super::motion::STAND_IN_MASS;
use super::{Change, EntityId, Outcome, World};
use crate::model::{Vec3, place};
use crate::physics::Mobility;

impl World {
    pub(super) fn impulse(&mut self, impulse: &Impulse, context: &Context) -> Outcome {
        let entity = &mut self.entities[context.target];
        let dice = &mut entity.dice;
        let along = context.impact.map_or(Vec3::z(), |impact| impact.direction);
        let mut gain = Vec3::z() * dice.draw(impulse.up) + along * dice.draw(impulse.along_impact);
        gain += entity.state.pose.rotation * Vec3::x() * dice.draw(impulse.forward);
        if impulse.random != Default::default() {
            gain += dice.direction() * dice.draw(impulse.random);
        }
        let [offset, extra] =
            [impulse.offset, impulse.extra].map(|spreads| Vec3::from(spreads.map(|spread| dice.draw(spread))));
        gain += extra / entity.mass.map_or(STAND_IN_MASS, |mass| mass.mass());
        let point = context.position().filter(|_| !impulse.at_centre).unwrap_or(entity.centre()) + offset;
        let was_still = entity.body.is_none_or(|body| !self.physics.is_awake(body));
        if self.push(context.target, gain, Some(point)) && was_still {
            for rider in self.entities[context.target].riders.clone() {
                self.fire(Event::LINKER_SIMULATION, &Context::of(rider).between(rider, context.target))?;
            }
        }
        Ok(())
    }

    /// Adds to a body's velocity, as a blow at `point` would. Returns whether it is free to move.
    pub(super) fn push(&mut self, id: EntityId, gain: Vec3, point: Option<Vec3>) -> bool {
        if self.entities[id].is(Marks::RESTED) {
            self.wake(id);
        }
        let entity = &self.entities[id];
        let (Some(mass), Some(_), Mobility::Free) = (&entity.mass, entity.body, entity.mobility) else {
            if entity.mobility == Mobility::Driven {
                let point = point.unwrap_or(entity.centre()).into();
                self.journal.tell(|| Change::Pushed { entity: id, velocity: gain.into(), point });
            }
            return false;
        };
        let mut state = entity.state;
        if let Some(point) = point.filter(|_| !entity.kind().motion.stays_upright) {
            state.spin += state.twist(gain * mass.mass(), on_body(entity, point), mass);
        }
        state.velocity = (state.velocity + gain).cap_magnitude(entity.rare().speed_limit.unwrap_or(f32::MAX));
        self.set_state(id, state);
        self.note_kick(id, gain);
        self.note_push(id);
        true
    }
}

/// The point of an entity's box that is nearest to `point`. Rules give one offset for pieces of every size, and a
/// lever that is longer than the piece would spin it up to any speed.
fn on_body(entity: &Entity, point: Vec3) -> Vec3 {
    let Some([min, max]) = entity.extent() else { return entity.centre() };
    place(&entity.state.pose, entity.state.pose.inverse_transform_point(&point.into()).coords.sup(&min).inf(&max))
}
