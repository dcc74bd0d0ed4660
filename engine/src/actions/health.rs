//! The `health_damage` actions. They take health and raise events; only `die` kills.

use brisance_rules::source::Diagnostic;
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Harm, HealthDamage, Reaction};

use super::dispatch::Dispatch;
use crate::actions::logic::damage;
use crate::entity::{Context, Marks};
use crate::error::Outcome;
use crate::systems::health::Wound;

pub fn harm(world: &mut impl Dispatch, action: &HealthDamage, site: Site, context: &Context) -> Outcome {
    let entity = &world.entities[context.target];
    if entity.health.is_none() {
        let kind = entity.kind().name;
        let warning =
            || Diagnostic::error("no-health", format!("`{kind}` has no health to take")).at(site.place().clone());
        world.journal.findings.warn("no-health", kind, || warning().help("give the entity `{health 100}`".to_owned()));
        return Ok(());
    }
    let was_dead = entity.is(Marks::DEAD);
    let Some(wound) = Wound::of(&action.source, context, &world.entities, world.laws(), world.clock.seconds()) else {
        return Ok(());
    };
    damage::set_health(world, context.target, wound.after);
    match &action.reaction {
        Reaction::OneOf(events) => events[wound.severity() as usize].map_or(Ok(()), |event| world.call(event, context)),
        Reaction::Slots { events, throw, tear_threshold } => {
            let can_tear = world.laws().blasts_tear_the_living || !matches!(action.source, Harm::Blast(_));
            let is_torn =
                if was_dead { wound.tears_a_corpse() } else { can_tear && wound.tears_the_living(*tear_threshold) };
            let strength = wound.throw(throw.as_ref());
            let context = Context { value: strength.or(context.value), ..context.clone() };
            let mut raised = wound.effects(is_torn, strength.is_some()).filter_map(|effect| events[effect as usize]);
            raised.try_for_each(|event| world.call(event, &context))
        }
    }
}
