//! Items going between an inventory and the slots of a model, and animations being broken off.

use brisance_rules::Symbol;
use brisance_rules::source::Diagnostic;

use super::dispatch::Dispatch;
use super::sim::Sim;
use super::states;
use crate::entity::{Context, EntityId, Value};
use crate::error::Outcome;
use crate::journal::{Change, Property, Record};
use crate::model::{Clip, ItemAction};
use crate::systems::animation::{Exit, PlayState, animation_key};
use crate::systems::items::{Belongings, ItemChange};

/// Adds items to an inventory, or with a negative `change` takes as many as there are.
pub fn add(sim: &mut Sim, id: EntityId, item: Symbol, change: i64) {
    let count = sim.items.0.entry(id).inventory.add(item, change);
    sim.write(Change::Items { entity: id, item: item.as_str(), count });
}

/// Chooses the item that the next clip takes from the inventory.
pub fn choose(sim: &mut Sim, id: EntityId, item: Symbol) {
    sim.items.0.entry(id).hands.chosen = Some(item);
    sim.write(Record::Set(id, Property::Word("chosen_item", Some(item))));
}

/// Does what an item marker of a clip says. Returns the torch that it has dropped, if it has.
pub fn pass_marker(sim: &mut Sim, id: EntityId, clip: &Clip, action: ItemAction) -> Option<Symbol> {
    let changes = sim.items.handling(id, &sim.entities[id]).pass_marker(clip, action);
    apply(sim, id, clip, changes)
}

fn apply(sim: &mut Sim, id: EntityId, clip: &Clip, changes: Vec<ItemChange>) -> Option<Symbol> {
    let mut dropped = None;
    for change in changes {
        match change {
            ItemChange::Store { key, value } => states::store(sim, id, key, value.map(Value::from)),
            ItemChange::Count { item, count } => sim.write(Change::Items { entity: id, item: item.as_str(), count }),
            ItemChange::Sound(sound) => states::announce(sim, id, "sfx", &[&sound]),
            ItemChange::Stance(stance) if sim.animations.clip(id, &sim.entities[id], stance).is_some() => {
                sim.animations.0.entry(id).queue_after(clip.name, stance);
            }
            ItemChange::Stance(_) => {}
            ItemChange::TorchDropped(torch) => dropped = Some(torch),
            ItemChange::NothingToInsert => {
                let entity = &sim.entities[id];
                let message = format!("`{}` has no item for \"{}\" to insert", entity.name, clip.name);
                let help = "before it plays, `use_item` has to name an item of its inventory".to_owned();
                sim.warn_with_help(
                    clip.name,
                    Diagnostic::error("no-item", message).at(entity.kind().place.clone()).help(help),
                );
            }
        }
    }
    dropped
}

/// A playback has been broken off. None of its later markers comes, but an item that it was about to use up is used up.
pub fn break_off(world: &mut impl Dispatch, id: EntityId, exit: &Exit) -> Outcome {
    let name = exit.playback.clip.name;
    if !world.animations.0.entry(id).has_playback(name) {
        states::store_by_rule(world, id, animation_key(name), Some(PlayState::Stopped.word().into()));
    }
    leave_clip(world, id, exit)
}

/// A clip is over, or broken off. If its use is over with it, every item goes back to where it belongs.
pub fn leave_clip(world: &mut impl Dispatch, id: EntityId, Exit { playback, successor }: &Exit) -> Outcome {
    let Some(Belongings { hands, .. }) = world.items.0.get(id) else { return Ok(()) };
    if !hands.is_use_over(&playback.clip, playback.passed, successor.as_deref()) {
        return Ok(());
    }
    // In the game the item would go back into the inventory, although it has had its effect.
    let outcome = hands.missed_destruction(playback.markers_ahead()).map_or(Ok(()), |marker| {
        pass_marker(world, id, &playback.clip, ItemAction::Destroy);
        world.call(marker.event, &Context { name: marker.name, ..Context::of(id) })
    });
    let sim = &mut **world;
    let changes = sim.items.handling(id, &sim.entities[id]).finish_use();
    apply(sim, id, &playback.clip, changes);
    outcome
}
