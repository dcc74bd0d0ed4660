//! Touches, as events.

use brisance_rules::vocabulary::Event;

use super::context::{Context, Impact};
use super::entity::Marks;
use super::{EntityId, World};
use crate::physics::{Touch, Toucher};

impl World {
    /// Two entities get one event a tick, for the hardest of their touches.
    pub(super) fn run_contacts(&mut self) {
        let mut touches = std::mem::take(&mut self.touches);
        touches
            .sort_unstable_by_key(|touch| (touch.owners(), !touch.closing_speed.to_bits(), touch.first, touch.second));
        self.land_pieces(&touches);
        touches.dedup_by_key(|touch| touch.owners());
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
