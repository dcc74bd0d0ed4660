//! Damage as a plain number: from hazards, movers and messages, and from rounds and blasts on logic objects.

use brisance_rules::vocabulary::{Event, VolumeFlags};
use brisance_rules::{Symbol, Tags};

use super::{devices, movers, triggers};
use crate::actions::{Dispatch, Sim, blame, endings, riding, states, volumes};
use crate::entity::{Context, EntityId, FACTS, Health, Marks};
use crate::error::Outcome;
use crate::journal::{Cause, Record, Source};
use crate::model::{Class, Filter, Hazard, Mover};
use crate::systems::health::is_lethal;
use crate::systems::logic::{Instigator, PendingAction, Signal, admits_damage, find_blockers, loss_after_protection};

pub fn set_health(sim: &mut Sim, id: EntityId, value: f32) {
    let since = sim.clock.seconds();
    let Some(before) = sim.entities[id].health_at(since) else { return };
    sim.entities[id].health = Some(Health { value, since });
    if value < before {
        blame::note_harm(sim, id);
    }
    if value != before {
        sim.write_and_follow(Record::Health { entity: id, before, after: value });
    }
}

/// Does an amount of damage of those types. A creature with rules for blows and none for `damage` takes it as a blow.
pub fn inflict(world: &mut impl Dispatch, id: EntityId, amount: f32, types: &Tags, by: Option<EntityId>) -> Outcome {
    let Some(entity) = world.entities.get(id).filter(|entity| !entity.is(Marks::DELETED)) else { return Ok(()) };
    let loss = loss_after_protection(amount, types, &entity.kind().protection);
    if loss <= 0.0 || world.entities.is_so(entity, FACTS.impregnable) {
        return Ok(());
    }
    let handles = |event| entity.linkage.chain(event).is_some();
    let is_a_blow = entity.kind().logic.is_none() && handles(Event::BLOW_OPPONENT) && !handles(Event::DAMAGE);
    let left = entity.health_at(world.clock.seconds()).map(|health| (health - loss).max(f32::MIN));
    world.write_and_follow(Record::Damage { entity: id, amount: loss, by });
    let context =
        Context { effector: by, value: Some(loss), name: Some(Symbol::new(&types.to_string())), ..Context::of(id) };
    if is_a_blow {
        return world.call(Event::BLOW_OPPONENT, &context);
    }
    left.into_iter().for_each(|health| set_health(world, id, health));
    world.call(Event::DAMAGE, &context)?;
    sense(world, id, loss, by)?;
    if left.is_some_and(is_lethal) { wreck(world, id) } else { Ok(()) }
}

/// A round, a blast or a blow has reached an entity. For a logic object that is damage, though its armour may hold.
#[inline]
pub fn hit_object(world: &mut impl Dispatch, id: EntityId, amount: f32, by: Option<EntityId>) {
    if world.entities[id].kind().logic.is_some() {
        world.attempt(|world| inflict(world, id, amount.max(f32::MIN_POSITIVE), &Tags::default(), by));
    }
}

/// Kills an entity, by way of its rules for health if it has any.
pub fn kill(world: &mut impl Dispatch, id: EntityId, by: Option<EntityId>) -> Outcome {
    let health = world.entities[id].health_at(world.clock.seconds()).unwrap_or_default();
    inflict(world, id, health, &Tags::default(), by)?;
    wreck(world, id)
}

/// Lets a trigger or a mover that heeds damage notice it.
fn sense(world: &mut impl Dispatch, id: EntityId, amount: f32, by: Option<EntityId>) -> Outcome {
    let instigator = by.map_or(Instigator::Nobody, Instigator::Entity);
    let has_item = |id, item| world.items.count(id, item) > 0;
    let heeds =
        |filter: &Filter| world.entities.is_live(id) && admits_damage(&world.entities, filter, amount, by, has_item);
    match devices::logic_of(world, id).as_ref().map(|logic| &logic.class) {
        Some(Class::Trigger(trigger)) if heeds(&trigger.filter) => triggers::stimulate(world, id, trigger, instigator),
        Some(Class::Mover(mover)) if heeds(&mover.filter) => {
            movers::signal(world, id, mover, Signal::Trigger, instigator)
        }
        _ => Ok(()),
    }
}

/// An entity dies. A logic object is then in nobody's way, and takes no more messages.
pub fn wreck(world: &mut impl Dispatch, id: EntityId) -> Outcome {
    if world.entities[id].is(Marks::DEAD | Marks::DELETED) {
        return Ok(());
    }
    endings::die(world, id)?;
    if let Some(logic) = devices::logic_of(world, id)
        && world.entities[id].is(Marks::DEAD)
    {
        devices::set_enabled(world, id, false);
        volumes::switch_all_off(world, id, VolumeFlags::all() - VolumeFlags::CONTACT_GROUND);
        let look = logic.fields.iter().find(|(key, _)| key.folded() == "visualdestroyed").map(|(_, visual)| &**visual);
        states::announce(world, id, "destroyed", look.as_slice());
    }
    Ok(())
}

/// A hazard hurts one who is in it, and will again after its interval.
pub fn hurt_by_hazard(world: &mut impl Dispatch, id: EntityId, hazard: &Hazard, victim: EntityId) -> Outcome {
    if world.level.devices.is_disabled(id) || !world.level.devices.touching(id).contains(&victim) {
        return Ok(());
    }
    if hazard.interval > 0.0 {
        devices::put_off(world, id, hazard.interval, PendingAction::Hurt(victim));
    }
    world.because_of(Cause::new(Source::Hazard, Some(id)), |world| {
        inflict(world, victim, hazard.damage, &hazard.types, Some(id))
    })
}

/// A mover hurts each entity that gets in its way, once.
pub fn crush_blockers(world: &mut impl Dispatch, id: EntityId, mover: &Mover) -> Outcome {
    let amount = devices::setting(world, id, "crush", mover.blocker_damage);
    if amount <= 0.0 {
        return Ok(());
    }
    let next = riding::target_pose(world, id);
    let Sim { entities, space, level, .. } = &mut **world;
    let state = level.devices.movers.entry(id);
    let victims =
        state.replace_blockers(find_blockers(entities, &space.scene, &level.mounts, id, next, &state.blockers));
    let cause = Cause::new(Source::Collision { with: id }, Some(id));
    world.because_of(cause, |world| {
        victims.into_iter().try_for_each(|victim| inflict(world, victim, amount, &Tags::default(), Some(id)))
    })
}
