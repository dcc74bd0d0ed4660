//! The start of an event: finding its handlers, and taking the shortcut through them where nobody is watching.

use std::hint::select_unpredictable;

use brisance_rules::compile::Chain;
use brisance_rules::vm::{Occasion, Resumption};
use brisance_rules::vocabulary::Event;

use super::state::World;
use crate::entity::{Context, Entities, Entity};
use crate::journal::Record;

/// What of an event is left to the interpreter.
pub(super) enum Rest {
    All(Chain),
    From(Resumption),
}

/// Does what the target's handlers do before they need the world. Returns `None` if that is all.
#[inline(always)]
pub(super) fn begin_event(world: &mut World, event: Event, context: &Context) -> Option<Rest> {
    let target = context.target;
    let entity = &world.sim.entities[target];
    let chain = entity.linkage.chain(event)?;
    let occasion = if world.needs_care() { None } else { occasion(&world.sim.entities, entity, context) };
    let Some(shortcut) = occasion.and_then(|occasion| entity.linkage.shortcut(chain, occasion)) else {
        return Some(Rest::All(chain));
    };
    let mut dice = entity.dice.clone();
    let exit = shortcut.take(&entity.flags, context.value, |is_drawn| {
        let mut rolled = dice.clone();
        let roll = rolled.unit();
        dice = select_unpredictable(is_drawn, rolled, dice.clone());
        roll
    });
    world.sim.journal.write_unobserved(&Record::Imprint(target, exit.imprint));
    world.calls.charge_shortcut(exit);
    let (writes, rest) = (exit.writes, exit.rest);
    let entity = &mut world.sim.entities[target];
    entity.dice = dice;
    entity.flags.write(writes);
    rest.map(Rest::From)
}

/// `None` if the context's volume is gone, or if a terrain's rules would come in place of those that the target calls.
#[inline(always)]
fn occasion<'a>(entities: &'a Entities, target: &'a Entity, context: &'a Context) -> Option<Occasion<'a>> {
    let volume = if context.volume.is_some() { Some(entities.volume_of(context)?) } else { None };
    context.terrain.is_none().then(|| Occasion {
        props: &target.kind().props,
        volume: volume.map(|volume| (volume.name, &volume.traits.tags)),
        stuff: context.stuff.as_ref().map(|round| &round.tags),
    })
}
