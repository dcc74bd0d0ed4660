//! Blows, and the events of both parties.

use brisance_rules::vocabulary::Event;

use super::dispatch::Dispatch;
use crate::actions::logic::damage;
use crate::entity::{Context, EntityId};
use crate::error::Outcome;
use crate::journal::{Cause, Record, Source};
use crate::model::Clip;
use crate::systems::animation::{aim_blow, is_parried};

/// Strikes the blow of that number in a clip.
pub fn strike(world: &mut impl Dispatch, id: EntityId, clip: &Clip, number: usize) -> Outcome {
    let Some(blow) = aim_blow(&world.entities, &world.space.scene, id, &clip.melee) else { return Ok(()) };
    let victim = blow.victim;
    let own = Context {
        effector: Some(victim),
        value: Some(blow.damage),
        name: Some(blow.name),
        impact: Some(blow.impact),
        ..Context::of(id)
    };
    let mut theirs = own.between(victim, id);
    theirs.point_at(victim, &world.entities[victim], blow.volume);
    world.write(Record::Blow { entity: id, victim });
    let direction = clip.melee.direction(number);
    if is_parried(
        &world.animations,
        victim,
        &world.entities[victim],
        blow.impact.direction,
        direction,
        world.clock.seconds(),
    ) {
        world.call(Event::PARRIED, &own)?;
        return world.call(Event::PARRY, &theirs);
    }
    world.entities[victim].attacker = Some(id);
    world.entities[victim].hits += 1;
    world.because_of(Cause::new(Source::Blow, Some(id)), |world| {
        call_with_twin(world, Event::BLOW, &own)?;
        if world.entities.is_live(victim) {
            call_with_twin(world, Event::BLOW_OPPONENT, &theirs)?;
            damage::hit_object(world, victim, blow.damage, Some(id));
        }
        Ok(())
    })
}

/// Raises an event. Gates of Hell has a quoted one before it for the looks of each side of a blow.
pub fn call_with_twin(world: &mut impl Dispatch, event: Event, context: &Context) -> Outcome {
    for (known, twin) in [(Event::BLOW, "blow_effect"), (Event::BLOW_OPPONENT, "blow_opponent_effect")] {
        if event == known && world.laws().raises_effect_events {
            world.call(Event::custom(twin), context)?;
        }
    }
    world.call(event, context)
}
