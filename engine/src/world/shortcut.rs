//! The start of an event: finding its handlers, and taking the shortcut through them where nobody is watching.

use std::hint::select_unpredictable;

use brisance_rules::compile::{Chain, Linkage};
use brisance_rules::vm::{Occasion, Resumption};
use brisance_rules::vocabulary::Event;

use super::state::World;
use crate::entity::{Context, Entity, Marks, Member};
use crate::journal::Record;
use crate::model::Kind;

/// What of an event is left to the interpreter.
pub(super) enum Rest {
    All(Chain),
    From(Resumption),
}

/// Does what the target's handlers do before they need the world. Returns `None` if that is all, or if the target has any of
/// the marks `unless`.
#[inline(always)]
pub(super) fn begin_event(world: &mut World, event: Event, context: &Context, unless: Marks) -> Option<Rest> {
    let needs_care = world.needs_care();
    let entity = world.sim.entities.get_mut(context.target).filter(|entity| !entity.is(unless))?;
    let Entity { blueprint, linkage, dice, flags, .. } = entity;
    let chain = linkage.chain(event)?;
    let occasion = if needs_care { None } else { occasion(&blueprint.kind, linkage, context) };
    let Some(shortcut) = occasion.and_then(|occasion| linkage.shortcut(chain, occasion)) else {
        return Some(Rest::All(chain));
    };
    let exit = shortcut.take(flags, context.value, |is_drawn| {
        let mut rolled = dice.clone();
        let roll = rolled.unit();
        *dice = select_unpredictable(is_drawn, rolled, dice.clone());
        roll
    });
    flags.write(exit.writes);
    world.sim.journal.write_unobserved(&Record::Imprint(context.target, exit.imprint));
    world.calls.charge_shortcut(exit);
    exit.rest.map(Rest::From)
}

/// `None` if the context's volume isn't where it was on the target, or if a terrain's rules would come in place of those that
/// the target calls.
#[inline(always)]
fn occasion<'a>(kind: &'a Kind, linkage: &Linkage, context: &'a Context) -> Option<Occasion<'a>> {
    let volume = match context.volume {
        Some(Member { owner, index, name }) if linkage.tests_volumes() => {
            Some(kind.volumes.get(index as usize).filter(|volume| owner == context.target && volume.name == name)?)
        }
        _ => None,
    };
    context.terrain.is_none().then(|| Occasion {
        props: &kind.props,
        volume: volume.map(|volume| (volume.name, &volume.traits.tags)),
        stuff: context.stuff.as_ref().map(|round| &round.tags),
    })
}
