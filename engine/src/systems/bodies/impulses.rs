//! Blows that rules and hosts deal to bodies.

use brisance_rules::vocabulary::Impulse;

use super::state::{BodiesMut, STAND_IN_MASS};
use crate::entity::{Context, Entity, EntityId, Impact, Marks};
use crate::journal::{Change, Record};
use crate::model::{Rotation, Vec3, isometry, place};
use crate::physics::{BodyState, Mobility, mass};

/// A piece that is thrown so fast as it comes off, in m/s, is kept from wedging between its neighbours.
const KICK_SPEED: f32 = 2.0;
/// How fast a felled pillar starts to turn, in rad/s.
const TOPPLING_SPIN: f32 = 1.2;

/// The velocity that an `impulse` adds, and the point at which it acts.
pub fn draw_impulse(impulse: &Impulse, entity: &mut Entity, context: &Context) -> (Vec3, Vec3) {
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
    let point = if impulse.at_centre { None } else { context.position() };
    (gain, point.unwrap_or(entity.centre()) + offset)
}

impl BodiesMut<'_> {
    /// Adds to a body's velocity, as a blow at `point` would. Returns whether it is free to move.
    pub fn push(&mut self, id: EntityId, gain: Vec3, point: Option<Vec3>) -> bool {
        self.end_rest(id);
        let entity = &self.entities[id];
        let (Some(mass), Some(_), Mobility::Free) = (&entity.mass, entity.body, entity.mobility) else {
            if entity.mobility == Mobility::Driven {
                let point = point.unwrap_or(entity.centre()).into();
                self.journal.write(self.entities, Change::Pushed { entity: id, velocity: gain.into(), point });
            }
            return false;
        };
        let mut state = entity.state;
        if let Some(point) = point
            && !entity.kind().motion.stays_upright
        {
            state.spin += state.twist(gain * mass.mass(), on_body(entity, point), mass);
        }
        state.velocity = (state.velocity + gain).cap_magnitude(self.bodies.speed_limit(id).unwrap_or(f32::MAX));
        self.set_state(id, state);
        let entity = &mut self.entities[id];
        if entity.born == self.clock.now && gain.norm() >= KICK_SPEED && entity.origin.is_some() {
            entity.marks.insert(Marks::KICKED);
        }
        self.journal.write(self.entities, Record::SetMoving(id));
        true
    }

    /// Tells the host what a loose body's blow would have done to an entity that the host moves.
    pub fn report_shove(&mut self, id: EntityId, striker: EntityId, impact: Impact, closing_speed: f32) {
        let [entity, other] = [id, striker].map(|id| &self.entities[id]);
        let (Mobility::Driven, Mobility::Free, Some(mass)) = (entity.mobility, other.mobility, other.mass) else {
            return;
        };
        // Its own motion is the host's doing.
        let speed = closing_speed - (-entity.state.velocity.dot(&impact.direction)).max(0.0);
        if speed > 0.1 * closing_speed && entity.kind().logic.is_none() && !entity.is(Marks::CARRIED) {
            let share = mass.mass() / (mass.mass() + entity.mass.map_or(STAND_IN_MASS, |own| own.mass()));
            let velocity = (impact.direction * speed * share).into();
            self.journal.write(self.entities, Change::Pushed { entity: id, velocity, point: impact.position.into() });
        }
    }

    /// Fells a pillar, away from the impact if there is one. Returns whether it was standing.
    pub fn topple(&mut self, id: EntityId, impact: Option<Impact>) -> bool {
        let entity = &mut self.entities[id];
        if entity.is(Marks::FALLEN | Marks::DELETED) {
            return false;
        }
        entity.marks.insert(Marks::FALLEN);
        self.bodies.settings.entry(id).stood = Some(entity.state.pose);
        let level = |way: Vec3| Vec3::new(way.x, way.y, 0.0).try_normalize(1e-4);
        let away =
            impact.and_then(|impact| level(entity.position() - impact.position).or_else(|| level(impact.direction)));
        let away = away.or_else(|| level(entity.dice.direction())).unwrap_or(Vec3::x());
        entity.mass = entity.mass.or_else(|| Some(mass::spread(STAND_IN_MASS, entity.present_bulks())));
        self.set_mobility(id, Mobility::Free);
        let entity = &self.entities[id];
        let spin = Vec3::z().cross(&away) * TOPPLING_SPIN;
        self.set_state(
            id,
            BodyState { spin, velocity: spin.cross(&(entity.centre() - entity.position())), ..entity.state },
        );
        true
    }

    /// Puts a pillar back where it stood.
    pub fn stand_up(&mut self, id: EntityId) {
        let entity = &mut self.entities[id];
        entity.marks.remove(Marks::FALLEN);
        let upright = || isometry(self.space.surface.lift(entity.position().into(), 0.0).into(), Rotation::identity());
        let pose = self.bodies.settings_of(id).stood.unwrap_or_else(upright);
        self.set_state(id, BodyState::at(pose));
        self.set_mobility(id, Mobility::Frozen);
    }
}

/// The point of an entity's box that is nearest to `point`. Rules give one offset for pieces of every size, and a
/// lever that is longer than the piece would spin it up to any speed.
fn on_body(entity: &Entity, point: Vec3) -> Vec3 {
    let Some([min, max]) = entity.extent() else { return entity.centre() };
    place(&entity.state.pose, entity.state.pose.inverse_transform_point(&point.into()).coords.sup(&min).inf(&max))
}
