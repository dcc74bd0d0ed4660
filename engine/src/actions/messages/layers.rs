//! The messages for the root and for layers: making them from classes, and changing the state.

use std::sync::Arc;

use brisance_rules::source::{Diagnostic, Place, did_you_mean};
use brisance_rules::{Message, Symbol, message};

use super::arguments;
use crate::actions::logic::{devices, shows};
use crate::actions::{Dispatch, Job, Sim, creation, definitions, endings, riding, states, timers};
use crate::entity::EntityId;
use crate::error::Outcome;
use crate::journal::{Property, Record};
use crate::model::{Layer, Placement, state_name};
use crate::systems::logic::{Instigator, Layers, Letter, Origin, bad_message, is_character, place_named};
use crate::systems::timers::TimerKey;

/// The name of the timers of `after`. No rule can spell it, since `kill_delay` refuses it.
const OF_STATE: &str = "";

pub fn add_layer(sim: &mut Sim, layer: Layer) {
    sim.level.layers.add(layer);
    sim.write(Record::Layer(layer));
}

/// Adds a layer to a running world, within the limit.
fn open_layer(sim: &mut Sim, layer: Layer) -> Outcome {
    sim.level.layers.check_room().map(|()| add_layer(sim, layer))
}

fn change_layer(sim: &mut Sim, name: Symbol, change: impl FnOnce(&mut Layer)) {
    sim.level.layers.change(name, change);
    sim.level.layers.get(name).copied().into_iter().for_each(|layer| sim.write(Record::Layer(layer)));
}

/// The layers whose names match. The layer `background` is made when it is first spoken to.
pub fn layers_named(sim: &mut Sim, pattern: &str) -> Outcome<Vec<Symbol>> {
    if pattern.eq_ignore_ascii_case("background") && sim.level.layers.get(pattern.into()).is_none() {
        open_layer(sim, Layer { is_global: true, ..Layer::new("background".into()) })?;
    }
    Ok(sim.level.layers.matching(pattern))
}

fn assign_to_layer(sim: &mut Sim, id: EntityId, layer: Option<Symbol>) {
    sim.entities[id].layer = layer;
    sim.write(Record::Set(id, Property::Word("layer", layer)));
    sim.entities[id].riders.clone().into_iter().for_each(|rider| assign_to_layer(sim, rider, layer));
}

/// Returns the members that the message goes on to.
pub fn obey_as_layer(world: &mut impl Dispatch, name: Symbol, letter: &Letter) -> Outcome<Vec<EntityId>> {
    let message = &*letter.message;
    match message.command.folded() {
        _ if world.level.layers.get(name).is_none() => {}
        "zorder" => {
            let z_order = arguments::number(message, 0)? as i32;
            change_layer(world, name, |layer| layer.z_order = z_order);
        }
        "global" => {
            let is_global = arguments::switch(message)?;
            change_layer(world, name, |layer| layer.is_global = is_global);
        }
        "visible" => {
            let is_visible = arguments::switch(message)?;
            change_layer(world, name, |layer| layer.is_visible = is_visible);
            return Ok(Layers::members(&world.entities, name));
        }
        "delete" => drop_layer(world, name)?,
        "add" => {
            let names = arguments::text(message, "an entity's name")?;
            world.entities.one_named(names.into())?;
            world.entities.named(names).into_iter().for_each(|id| assign_to_layer(world, id, Some(name)));
        }
        "spawn" => {
            let own = arguments::text(message, "a name")?;
            spawn_into(world, name, own.into(), message.option("kind").unwrap_or(own).into(), letter)?;
        }
        _ => return Ok(Layers::members(&world.entities, name)),
    }
    Ok(Vec::new())
}

pub fn obey_as_root(world: &mut impl Dispatch, letter: &Letter) -> Outcome {
    let message = &*letter.message;
    match message.command.folded() {
        "create" => create_layer(world, letter)?,
        "delete" => {
            let names = layers_named(world, arguments::text(message, "a layer's name")?)?;
            names.into_iter().try_for_each(|name| drop_layer(world, name))?;
        }
        "newstate" => {
            let reason = world.journal.reason();
            world
                .level
                .mail
                .push_last(letter.with_message(Message { command: "initstate".into(), ..message.clone() }), reason);
        }
        "initstate" => enter_state(world, letter)?,
        "after" => {
            let seconds = arguments::number(message, 0)?;
            let job = Job::Send(Box::new(letter.with_message(message.enclosed().map_err(bad_message)?)));
            let stage = world.entities.stage;
            timers::start(world, stage, seconds, TimerKey::Unique, Some(OF_STATE.into()), job);
        }
        "hour" => shows::set_hour(world, arguments::number(message, 0)?)?,
        _ => arguments::warn_of_command(world, letter, "create delete newstate initstate after hour"),
    }
    Ok(())
}

fn create_layer(world: &mut impl Dispatch, letter: &Letter) -> Outcome {
    let message = &*letter.message;
    let name = Symbol::new(arguments::text(message, "the layer's name")?);
    let z_order = arguments::option(message, "zorder")?.unwrap_or_default() as i32;
    let is_global = message.option("global").map_or(Ok(false), message::switch).map_err(bad_message)?;
    drop_layer(world, name)?;
    open_layer(world, Layer { z_order, is_global, ..Layer::new(name) })?;
    fill_layer(world, name, message.option("class").unwrap_or("group").into(), letter)
}

/// A class is the host's, or a `{class}`, or a kind of entity, of which the layer gets one.
fn fill_layer(world: &mut impl Dispatch, layer: Symbol, class: Symbol, letter: &Letter) -> Outcome {
    let outer = world.level.layers.set_filling(Some(layer));
    let by_host = world.fill_by_host(class, layer, &letter.message);
    world.level.layers.set_filling(outer);
    if let Some(outcome) = by_host {
        return outcome;
    }
    let content = world.content.clone();
    if let Some(placements) = content.0.catalog.classes.get(&class) {
        let origin = arguments::pose(&letter.message)?;
        let own = placements.iter().map(|own| Placement { pose: origin * own.pose, layer: Some(layer), ..own.clone() });
        place_and_announce(world, &own.collect::<Vec<_>>());
    } else if definitions::find_kind(world, class).is_some() {
        spawn_into(world, layer, layer, class, letter)?;
    } else if class.folded() != "group" {
        let known = content.0.catalog.classes.keys().chain(content.0.host.classes.iter().map(|(name, _)| name));
        let help = did_you_mean(class.as_str(), known.map(|name| name.as_str()).chain(content.kinds()));
        let warning = Diagnostic::error(
            "unknown-class",
            format!("there is no class or kind \"{class}\", so the layer \"{layer}\" is empty"),
        );
        world.warn_with_help(class, warning.at(letter.place.clone()).help(help));
    }
    Ok(())
}

fn place_and_announce(world: &mut impl Dispatch, placements: &[Placement]) {
    let placed = creation::place_all(world, placements);
    creation::announce_placed(world, &placed);
}

fn spawn_into(world: &mut impl Dispatch, layer: Symbol, name: Symbol, kind: Symbol, letter: &Letter) -> Outcome {
    if definitions::find_kind(world, kind).is_none() {
        return Err(world.content.0.catalog.unknown_kind(kind).into());
    }
    let place = letter.place.clone().unwrap_or_else(|| Place::of_text("<message>", &letter.message.to_string()));
    place_and_announce(
        world,
        &[Placement { layer: Some(layer), ..Placement::new(name, kind, arguments::pose(&letter.message)?, place) }],
    );
    Ok(())
}

fn drop_layer(world: &mut impl Dispatch, name: Symbol) -> Outcome {
    let Sim { level, entities, .. } = &mut **world;
    if !level.remove_layer(entities, name) {
        return Ok(());
    }
    Layers::members(entities, name).into_iter().map(|id| endings::delete(world, id)).fold(Ok(()), Result::and)
}

/// Enters a scenario's first state.
pub fn start_in_state(world: &mut impl Dispatch, name: Symbol, place: Place) {
    let letter = Letter::new(Arc::new(Message::new("root", "initstate").with(name)), Origin::default(), Some(place));
    world.attempt(|world| devices::post(world, letter, true));
}

/// A state is a `state.cfg`, or else a class. Without a name, the present one starts again.
fn enter_state(world: &mut impl Dispatch, letter: &Letter) -> Outcome {
    let content = world.content.clone();
    let catalog = &content.0.catalog;
    let name = letter.message.arg(0).map(state_name).or(world.level.state).unwrap_or_default();
    let start = letter.message.arg(1);
    let stage = world.entities.stage;
    states::announce(world, stage, "state", &[name.as_str()].into_iter().chain(start).collect::<Vec<_>>());
    if !catalog.states.contains_key(&name) && !catalog.classes.contains_key(&name) {
        let help =
            did_you_mean(name.as_str(), catalog.states.keys().chain(catalog.classes.keys()).map(|name| name.as_str()));
        let warning =
            Diagnostic::error("unknown-state", format!("there is no state \"{name}\", so all stays as it is"));
        world.warn_with_help(name, warning.at(letter.place.clone()).help(help));
        return Ok(());
    }
    // Whoever walks into a level change comes along.
    let is_traveller = |&id: &EntityId| {
        start.is_some() && world.entities.is_live(id) && is_character(&world.entities, &world.entities[id])
    };
    let traveller = letter.origin.instigator.entity().filter(is_traveller);
    leave_state(world, traveller)?;
    world.level.state = Some(name);
    if let Some(lines) = catalog.states.get(&name) {
        let origin = Origin { sender: None, instigator: traveller.map_or(Instigator::Nobody, Instigator::Entity) };
        lines.iter().try_for_each(|(message, place)| {
            devices::post(world, Letter::new(message.clone(), origin, Some(place.clone())), true)
        })?;
    } else {
        open_layer(world, Layer::new(name))?;
        fill_layer(world, name, name, letter)?;
    }
    if let Some(id) = traveller.filter(|&id| world.entities.is_live(id)) {
        let pose = start.and_then(|start| place_named(&world.entities, start)).unwrap_or_default();
        riding::relocate(world, id, pose);
    }
    Ok(())
}

/// Drops the layers that aren't global, with all that is in them but the traveller.
fn leave_state(world: &mut impl Dispatch, traveller: Option<EntityId>) -> Outcome {
    let leaving = world.level.layers.local();
    if let Some(id) = traveller.filter(|&id| world.entities[id].layer.is_some_and(|own| leaving.contains(&own))) {
        assign_to_layer(world, id, None);
    }
    let stage = world.entities.stage;
    timers::cancel_named(world, stage, OF_STATE.into());
    leaving.into_iter().try_for_each(|layer| drop_layer(world, layer))
}
