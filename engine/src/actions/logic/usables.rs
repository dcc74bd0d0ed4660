//! Switches, wheels, doors and containers.

use brisance_rules::Symbol;
use brisance_rules::source::Diagnostic;
use brisance_rules::vocabulary::{Event, VolumeFlags};

use super::devices;
use crate::actions::{Dispatch, Sim, items, states, volumes};
use crate::entity::EntityId;
use crate::error::Outcome;
use crate::model::Usable;
use crate::systems::logic::{Instigator, Letter, UseResponse, user_of};

/// Does what a message asks of a usable.
pub fn work(world: &mut impl Dispatch, id: EntityId, usable: &Usable, letter: &Letter) -> Outcome {
    let user = user_of(&world.entities, letter)?;
    let user_has = |item| user.is_some_and(|user| world.items.count(user, item) > 0);
    let state = world.level.devices.usables.get(id).copied().unwrap_or_default();
    match state.response_to(usable, &letter.message, world.level.devices.is_locked(id), user_has)? {
        UseResponse::SetLocked(is_locked) => devices::set_locked(world, id, is_locked),
        UseResponse::Refuse { lacking } => refuse(world, id, lacking, user, letter),
        UseResponse::Turn { position, unlocks } => {
            if unlocks {
                devices::set_locked(world, id, false);
            }
            if let Some((user, tool)) = user.zip(usable.tool) {
                items::choose(world, user, tool);
            }
            turn_to(world, id, usable, position, user.map_or(Instigator::Player, Instigator::Entity))?;
        }
    }
    Ok(())
}

fn refuse(sim: &mut Sim, id: EntityId, lacking: Option<Symbol>, user: Option<EntityId>, letter: &Letter) {
    states::announce(sim, id, "locked", lacking.map(Symbol::as_str).as_slice());
    if let Some(item) = lacking
        && user.is_none()
        && letter.message.args.is_empty()
    {
        let name = Symbol::new(&sim.entities[id].name);
        let help = format!("name the item, as in `{name}.use {item}`, or one who has it, as in `{name}.use by = hero`");
        let warning = Diagnostic::error("locked", format!("`{name}` can't be used without \"{item}\""));
        sim.warn_with_help(name, warning.at(letter.place.clone()).help(help));
    }
}

fn turn_to(world: &mut impl Dispatch, id: EntityId, usable: &Usable, position: usize, user: Instigator) -> Outcome {
    let Some(turn) = world.level.devices.usables.entry(id).turn_to(usable, position) else { return Ok(()) };
    show(world, id, usable);
    if let Some(signal) = turn.signal {
        devices::signal_target(world, id, usable.target, signal, user);
    }
    if let Some(taker) = user.entity().filter(|&taker| position > 0 && taker != id) {
        for (item, count) in world.items.inventory(id).to_vec() {
            items::add(world, id, item, -i64::from(count));
            items::add(world, taker, item, count.into());
        }
    }
    let context = devices::context_for(id, user);
    world.call(Event::USE, &context)?;
    usable.script.map_or(Ok(()), |script| world.call(Event::custom(&format!("{script}_S{position}")), &context))
}

/// Stores a usable's position. An open door is in nobody's way.
pub fn show(sim: &mut Sim, id: EntityId, usable: &Usable) {
    let position = sim.level.devices.usables.get(id).map_or(0, |state| state.position);
    states::store(sim, id, "state".into(), Some(position.to_string().as_str().into()));
    match position {
        _ if !usable.is_door => {}
        0 => volumes::restore(sim, id),
        _ => volumes::switch_all_off(sim, id, VolumeFlags::all()),
    }
}
