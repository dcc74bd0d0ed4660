//! Touches, as events.

use brisance_rules::vocabulary::Event;

use super::context::{Context, Impact};
use super::entity::Marks;
use super::motion::STAND_IN_MASS;
use super::{Change, EntityId, World};
use crate::model::Vec3;
use crate::physics::{Mobility, Touch, Toucher};

impl World {
    /// Two entities get one event a tick, for the hardest of their touches. The earliest comes first.
    pub(super) fn run_contacts(&mut self) {
        let mut touches = std::mem::take(&mut self.touches);
        self.land_pieces(&touches);
        touches.dedup_by_key(|touch| touch.owners());
        touches.sort_by(|a, b| a.time.total_cmp(&b.time));
        for touch in touches.drain(..) {
            self.blame_push(
                [Some(touch.first), touch.second].map(|party| party.map(|party| EntityId::from_bits(party.owner))),
            );
            match touch.second {
                Some(second) => self.collide(&touch, second),
                None => self.hit_ground(&touch),
            }
        }
        self.touches = touches;
    }

    /// `sign` turns the touch's normal toward the other party.
    fn context_of(&self, touch: &Touch, own: Toucher, sign: f32) -> Option<Context> {
        let id = EntityId::from_bits(own.owner);
        let entity = self.entities.get(id)?;
        let impact =
            Some(Impact { position: touch.point, direction: touch.normal * -sign, normal: touch.normal * sign });
        let mut context = Context { impact, value: Some(touch.closing_speed), ..Context::of(id) };
        if (own.volume as usize) < entity.volumes.len() {
            context.point_at(id, entity, own.volume as usize);
        }
        Some(context)
    }

    /// Both sides get their event, even if the first one's handler deletes it.
    fn collide(&mut self, touch: &Touch, second: Toucher) {
        let sides = [(touch.first, second, 1.0), (second, touch.first, -1.0)];
        if !sides.iter().all(|(own, ..)| self.is_live(EntityId::from_bits(own.owner))) {
            return;
        }
        for (own, other, sign) in sides {
            let Some(mut context) = self.context_of(touch, own, sign) else { continue };
            context.effector = Some(EntityId::from_bits(other.owner));
            self.report_shove(context.target, EntityId::from_bits(other.owner), touch.normal * -sign, touch);
            if self.content.0.laws.raises_effect_events {
                self.emit(Event::CONTACT_EFFECT, &context);
            }
            self.emit(Event::CONTACT, &context);
            if self.entities[context.target].kind().logic.is_some() && self.is_live(context.target) {
                let outcome = self.touch_mover(context.target, EntityId::from_bits(other.owner));
                self.survive(outcome);
            }
        }
    }

    /// Tells the host what a loose body's blow along `direction` would have done to an entity that the host moves.
    fn report_shove(&mut self, id: EntityId, striker: EntityId, direction: Vec3, touch: &Touch) {
        let (entity, other) = (&self.entities[id], &self.entities[striker]);
        let (Mobility::Driven, Mobility::Free, Some(mass)) = (entity.mobility, other.mobility, other.mass) else {
            return;
        };
        // Its own motion is the host's doing.
        let speed = touch.closing_speed - (-entity.state.velocity.dot(&direction)).max(0.0);
        if speed > 0.1 * touch.closing_speed && entity.kind().logic.is_none() && !entity.is(Marks::CARRIED) {
            let share = mass.mass() / (mass.mass() + entity.mass.map_or(STAND_IN_MASS, |own| own.mass()));
            let velocity = (direction * speed * share).into();
            self.journal.tell(|| Change::Pushed { entity: id, velocity, point: touch.point.into() });
        }
    }

    fn hit_ground(&mut self, touch: &Touch) {
        let Some(mut context) = self.context_of(touch, touch.first, 1.0).filter(|context| self.is_live(context.target))
        else {
            return;
        };
        let (id, terrain) = (context.target, self.terrains.at(touch.point));
        self.slow_rolling(id);
        context.value = Some(-touch.closing_speed);
        context.name = terrain.filter(|&terrain| self.terrains.is_water(terrain)).map(|_| "water".into());
        self.emit(Event::GROUND_HIT, &context);
        self.run_terrain_rules(Event::HIT, terrain, Context { effector: Some(id), ..context });
        if self.entities[id].is(Marks::THROWN) && self.is_live(id) {
            let outcome = self.land(id);
            self.survive(outcome);
        }
    }
}
