//! Damage as a plain number: from hazards, movers and messages, and from rounds and blasts on logic objects.

use brisance_rules::vocabulary::{Event, VolumeFlags};
use brisance_rules::{Symbol, Tags};

use super::{Chore, Instigator, Origin};
use crate::model::{Class, Filter, Hazard, Heeds};
use crate::world::conditions::FACTS;
use crate::world::context::Context;
use crate::world::entity::{Marks, lookup};
use crate::world::story::Role;
use crate::world::{EntityId, Outcome, World};

impl World {
    pub(super) fn hurt_by(&mut self, id: EntityId, hazard: &Hazard, victim: EntityId) -> Outcome {
        if self.device(id).is_disabled || !self.device(id).touching.contains(&victim) {
            return Ok(());
        }
        if hazard.interval > 0.0 {
            self.start_chore(id, hazard.interval, Chore::Hurt(victim));
        }
        self.inflict(victim, hazard.damage, &hazard.types, Some(id))
    }

    /// Each of `types` does the whole amount, less the entity's protection from it.
    pub(in crate::world) fn inflict(
        &mut self,
        id: EntityId,
        amount: f32,
        types: &Tags,
        by: Option<EntityId>,
    ) -> Outcome {
        let Some(entity) = self.entities.get(id).filter(|entity| !entity.is(Marks::DELETED)) else { return Ok(()) };
        let after_protection = |sort| match lookup(&entity.kind().protection, sort).unwrap_or_default() {
            protection if protection < 0.0 => 0.0,
            protection => (amount - protection).max(0.0),
        };
        let loss = if types.is_empty() { amount } else { types.iter().map(after_protection).sum() }.min(f32::MAX);
        if loss <= 0.0 || self.is_so(entity, FACTS.impregnable) {
            return Ok(());
        }
        let source = |world: &Self| {
            by.and_then(|by| world.entity(by)).map(|by| format!(" from {}", by.name())).unwrap_or_default()
        };
        self.reason = self.narrate(Role::Threat, Some(id), |world| format!("takes {loss} damage{}", source(world)));
        let entity = &self.entities[id];
        let context =
            Context { effector: by, value: Some(loss), name: Some(Symbol::new(&types.to_string())), ..Context::of(id) };
        let handles = |event| entity.linkage.chain(event).is_some();
        if entity.kind().logic.is_none() && handles(Event::BLOW_OPPONENT) && !handles(Event::DAMAGE) {
            return self.fire(Event::BLOW_OPPONENT, &context);
        }
        let left = entity.health_at(self.time()).map(|health| (health - loss).max(f32::MIN));
        left.into_iter().for_each(|health| self.set_health(id, health));
        self.fire(Event::DAMAGE, &context)?;
        self.sense_damage(id, loss, by)?;
        if left.is_some_and(|health| health <= 0.0) { self.wreck(id) } else { Ok(()) }
    }

    /// A round or a blast has reached an entity. For a logic object, that is damage, though its armour may hold.
    #[inline]
    pub(in crate::world) fn damage_object(&mut self, id: EntityId, amount: f32, by: Option<EntityId>) {
        if self.entities[id].kind().logic.is_some() {
            let outcome = self.inflict(id, amount.max(f32::MIN_POSITIVE), &Tags::default(), by);
            self.survive(outcome);
        }
    }

    /// By way of its health rules, if it has any.
    pub(super) fn kill(&mut self, id: EntityId, by: Option<EntityId>) -> Outcome {
        self.inflict(id, self.entities[id].health_at(self.time()).unwrap_or_default(), &Tags::default(), by)?;
        self.wreck(id)
    }

    fn sense_damage(&mut self, id: EntityId, amount: f32, by: Option<EntityId>) -> Outcome {
        let instigator = by.map_or(Instigator::Nobody, Instigator::Entity);
        // A round or a blast is an object, whoever is behind it.
        let admits = |filter: &Filter| {
            let sender = if filter.heeds.contains(Heeds::OBJECTS) { None } else { by.or(Some(EntityId::default())) };
            amount >= filter.least_damage
                && self.is_live(id)
                && self.admits(filter, Heeds::DAMAGE, Origin { sender, instigator })
        };
        match self.logic_of(id).as_ref().map(|logic| &logic.class) {
            Some(Class::Trigger(trigger)) if admits(&trigger.filter) => self.activate(id, trigger, instigator),
            Some(Class::Mover(mover)) if admits(&mover.filter) => self.work_mover(id, mover, true, instigator),
            _ => Ok(()),
        }
    }

    /// It dies. A logic object is then in nobody's way, and takes no more messages.
    pub(super) fn wreck(&mut self, id: EntityId) -> Outcome {
        if self.entities[id].is(Marks::DEAD | Marks::DELETED) {
            return Ok(());
        }
        self.die(id)?;
        let Some(logic) = self.logic_of(id).filter(|_| self.entities[id].is(Marks::DEAD)) else { return Ok(()) };
        self.set_enabled(id, false);
        for index in 0..self.entities[id].volumes.len() {
            self.switch_volume(id, index, VolumeFlags::all() - VolumeFlags::CONTACT_GROUND, false);
        }
        let look = logic.fields.iter().find(|(key, _)| key.folded() == "visualdestroyed").map(|(_, visual)| &**visual);
        self.give_cue(id, "destroyed", look.as_slice());
        Ok(())
    }
}
