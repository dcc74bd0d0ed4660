//! Soldiers being thrown and knocked down.

use brisance_rules::vocabulary::{Event, Spread, Throw};

use super::actions::digit;
use super::context::Context;
use super::entity::Marks;
use super::spawn::{facing, heading};
use super::timers::{Job, Key};
use super::{EntityId, Outcome, World};
use crate::model::{Rotation, Vec3, isometry};
use crate::physics::BodyState;

/// A thrown soldier who has met no ground this long after he was due, in seconds, has landed on something else.
const LANDING_GRACE: f32 = 1.0;

impl World {
    pub(super) fn throw_crew_off(&mut self, throw: &Throw, context: &Context) -> Outcome {
        let crew = self.occupants_where(context.target, |seat| seat.group.is_some());
        crew.into_iter().try_for_each(|rider| self.throw_off(throw, &context.between(rider, context.target)))
    }

    pub(super) fn throw_off(&mut self, throw: &Throw, context: &Context) -> Outcome {
        let (id, entity) = (context.target, &mut self.entities[context.target]);
        if entity.is(Marks::THROWN | Marks::DELETED) || (entity.link.is_some() && !throw.from_seat) {
            return Ok(());
        }
        let [up, along, forward, turn] =
            [throw.up, throw.along_impact, throw.forward, throw.turn].map(|spread| entity.dice.draw(spread));
        let impact = context.impact.map_or(Vec3::zeros(), |impact| impact.direction);
        let gain = Vec3::z() * up + impact * along + heading(&entity.state.pose) * Vec3::x() * forward;
        let is_lethal = throw.death_chance > 0.0 && entity.dice.unit() < throw.death_chance;
        entity.marks.insert(Marks::THROWN);
        entity.marks.set(Marks::THROWN_TO_DEATH, is_lethal);
        self.unlink(id)?;
        let flies = self.push(id, gain, None);
        if flies {
            let mut state = self.entities[id].state;
            let before = if throw.faces_flight { facing(Vec3::new(gain.x, gain.y, 0.0)) } else { state.pose.rotation };
            state.pose.rotation = Rotation::from_euler_angles(0.0, 0.0, turn.to_radians()) * before;
            self.set_state(id, state);
        }
        let flight = 2.0 * gain.z.max(0.0) / self.settings.gravity.max(0.1);
        self.start_timer(id, if flies { flight + LANDING_GRACE } else { flight }, Key::Land, None, Job::Land);
        Ok(())
    }

    pub(super) fn land(&mut self, id: EntityId) -> Outcome {
        self.cancel(id, Key::Land);
        let entity = &mut self.entities[id];
        let is_lethal = entity.is(Marks::THROWN_TO_DEATH);
        entity.marks.remove(Marks::THROWN | Marks::THROWN_TO_DEATH);
        self.fire(if is_lethal { Event::THROW_OFF_END_DIE } else { Event::THROW_OFF_END }, &Context::of(id))?;
        if is_lethal { self.die(id) } else { Ok(()) }
    }

    pub(super) fn put_on_ground(&mut self, id: EntityId) -> Outcome {
        self.unlink(id)?;
        self.cancel(id, Key::Land);
        let entity = &mut self.entities[id];
        entity.marks.remove(Marks::THROWN | Marks::THROWN_TO_DEATH);
        let (mut position, turn) = (entity.position(), heading(&entity.state.pose));
        position.z = self.surface.height(position.into()).unwrap_or(position.z);
        self.set_state(id, BodyState { pose: isometry(position, turn), ..BodyState::default() });
        Ok(())
    }

    pub(super) fn knock_down(&mut self, id: EntityId, time: Spread) {
        let entity = &mut self.entities[id];
        let seconds = entity.dice.draw(time);
        entity.marks.insert(Marks::KNOCKED_DOWN);
        self.store(id, "knockdown".into(), Some(digit(true)));
        self.start_timer(id, seconds, Key::GetUp, None, Job::GetUp);
    }

    pub(super) fn get_up(&mut self, id: EntityId) {
        self.entities[id].marks.remove(Marks::KNOCKED_DOWN);
        self.store(id, "knockdown".into(), None);
    }
}
