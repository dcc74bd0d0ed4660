//! What an entity does on each message.

use std::sync::Arc;

use brisance_rules::vocabulary::{Event, RoundName};
use brisance_rules::{Message, Symbol, Tags, message};

use super::arguments;
use crate::actions::logic::{damage, devices, movers, objects, usables};
use crate::actions::{
    Dispatch, Sim, animation, crew, definitions, endings, items, motion, ordnance, riding, states, volumes,
};
use crate::entity::{Context, EntityId, Value, within_reach};
use crate::error::Outcome;
use crate::model::{Class, Isometry, MAX_LENGTH, rotation_from_degrees};
use crate::systems::logic::{Glider, Letter, Signal, bad_message, place_named};
use crate::systems::rounds::Flight;

pub const COMMANDS: &str = "trigger untrigger enable disable toggle enabled reset use open close lock unlock locked state \
    next previous goto jump damage kill health give take delete visible position xpos ypos zpos xypos offset turn shift drive \
    freeze setparent shoot play stop combo parry use_item overlay";

/// Returns whether the entity knows the command.
pub fn obey(world: &mut impl Dispatch, id: EntityId, letter: &Letter) -> Outcome<bool> {
    Ok(work_device(world, id, letter)?
        || change_state(world, id, letter)?
        || change_place(world, id, &letter.message)?
        || pass_to_rules(world, id, letter)?)
}

fn context_of(id: EntityId, letter: &Letter) -> Context {
    Context { effector: letter.origin.sender, ..Context::of(id) }
}

fn work_device(world: &mut impl Dispatch, id: EntityId, letter: &Letter) -> Outcome<bool> {
    let message = &*letter.message;
    let logic = devices::logic_of(world, id);
    let is_inert = world.level.is_inert(&world.entities, id);
    match (message.command.folded(), logic.as_ref().map(|logic| &logic.class)) {
        ("enable", _) => objects::enable(world, id, true)?,
        ("disable", _) => objects::enable(world, id, false)?,
        ("enabled", _) => objects::enable(world, id, arguments::switch(message)?)?,
        ("toggle", _) => objects::enable(world, id, is_inert)?,
        ("reset", _) if let Some(logic) = &logic => objects::reset(world, id, logic),
        ("trigger" | "untrigger" | "use" | "open" | "close" | "next" | "previous" | "goto" | "jump", _) if is_inert => {
        }
        (command @ ("trigger" | "untrigger"), class) => {
            let (event, signal) = if command == "trigger" {
                (Event::TRIGGER, Signal::Trigger)
            } else {
                (Event::UNTRIGGER, Signal::Untrigger)
            };
            world.call(event, &context_of(id, letter))?;
            if let Some(class) = class
                && world.entities.is_live(id)
            {
                objects::take_signal(world, id, class, signal, letter.origin)?;
            }
        }
        ("use" | "open" | "close" | "state" | "lock" | "unlock" | "locked", Some(Class::Usable(usable))) => {
            usables::work(world, id, usable, letter)?
        }
        (
            "open" | "close" | "next" | "previous" | "goto" | "jump" | "lock" | "unlock" | "locked",
            Some(Class::Mover(mover)),
        ) => {
            movers::command(world, id, mover, message)?;
        }
        ("use", class) => {
            world.call(Event::USE, &context_of(id, letter))?;
            // So a player opens a gate that has no lever.
            if let Some(class @ (Class::Mover(_) | Class::Trigger(_))) = class {
                objects::take_signal(world, id, class, Signal::Trigger, letter.origin)?;
            }
        }
        ("fadein" | "fadeout" | "cinema_fadein" | "cinema_fadeout" | "fov", Some(Class::Show(show))) => {
            let words: Vec<_> =
                [message.command.as_str()].into_iter().chain(message.args.iter().map(|word| &**word)).collect();
            states::announce(world, id, show.cue.as_str(), &words);
            states::store(world, id, "screen".into(), Some(message.command.into()));
        }
        _ => return Ok(false),
    }
    Ok(true)
}

fn change_state(world: &mut impl Dispatch, id: EntityId, letter: &Letter) -> Outcome<bool> {
    let message = &*letter.message;
    match message.command.folded() {
        "damage" => {
            let types: Tags = message.args.iter().skip(1).map(|word| Symbol::new(word)).collect();
            damage::inflict(world, id, arguments::number(message, 0)?.max(0.0), &types, letter.origin.sender)?;
        }
        "kill" => damage::kill(world, id, letter.origin.sender)?,
        "health" if world.entities[id].health.is_some() => {
            damage::set_health(world, id, arguments::number(message, 0)?)
        }
        command @ ("give" | "take") => {
            let count = if message.args.len() > 1 { arguments::number(message, 1)?.max(0.0) as i64 } else { 1 };
            items::add(
                world,
                id,
                arguments::text(message, "an item")?.into(),
                if command == "give" { count } else { -count },
            );
        }
        "delete" => endings::delete(world, id)?,
        "visible" => volumes::set_visible(world, id, arguments::switch(message)?),
        command @ ("play" | "stop") if let Some(clip) = message.arg(0) => {
            animation::play_or_stop(world, id, clip.into(), command == "play")?
        }
        "combo" => animation::press_combo(world, id)?,
        "parry" => animation::parry(world, id)?,
        "use_item" => items::choose(world, id, arguments::text(message, "an item")?.into()),
        "overlay" => {
            let is_on = message.arg(1).map_or(Ok(true), message::switch).map_err(bad_message)?;
            animation::switch_overlay(world, id, arguments::text(message, "a name")?.into(), is_on)?;
        }
        "shoot" => shoot(world, id, message)?,
        _ => return Ok(false),
    }
    Ok(true)
}

fn shoot(sim: &mut Sim, id: EntityId, message: &Message) -> Outcome {
    let mut round =
        definitions::find_round(sim, &RoundName { name: arguments::text(message, "a round")?.into(), ammo: None })?;
    let from = message.option("from").map_or(Ok(sim.entities[id].middle()), arguments::point)?;
    let to = arguments::point(message.option("to").ok_or_else(|| bad_message("`shoot` lacks `to = X:Y:Z`".into()))?)?;
    if let Some(speed) = arguments::option(message, "speed")? {
        Arc::make_mut(&mut round).speed = speed.clamp(0.01, MAX_LENGTH);
    }
    let flight =
        Flight::aimed(round, [from, to], false, Some(sim.level.mounts.root(id)), sim.entities[id].dice.split())?;
    ordnance::launch(sim, Flight { reach: arguments::option(message, "range")?.unwrap_or(flight.reach), ..flight });
    Ok(())
}

fn change_place(world: &mut impl Dispatch, id: EntityId, message: &Message) -> Outcome<bool> {
    let vector = || arguments::point(arguments::text(message, "a value")?);
    match message.command.folded() {
        "shift" => {
            riding::glide(world, Glider { id, remaining: vector()?, speed: arguments::number(message, 1)?.max(1e-3) })
        }
        "drive" => world.bodies_mut().drive(id, vector()?.xy().into()),
        "freeze" => motion::allow(world, id, !arguments::switch(message)?),
        "setparent" => {
            let name = message.arg(0).filter(|name| !name.eq_ignore_ascii_case("none"));
            let parent = name.map(|name| world.entities.one_named(name.into())).transpose()?;
            crew::set_parent(world, id, parent)?;
        }
        _ => {
            let Some(pose) = new_pose(world, id, message)? else { return Ok(false) };
            crew::unlink(world, id)?;
            within_reach(pose.translation.vector.into())?;
            riding::relocate(world, id, pose);
        }
    }
    Ok(true)
}

/// Where a message puts an entity, if it is one that does.
fn new_pose(sim: &mut Sim, id: EntityId, message: &Message) -> Outcome<Option<Isometry>> {
    let mut pose =
        if sim.level.mounts.get(id).is_some() { riding::target_pose(sim, id) } else { sim.entities[id].state.pose };
    let position = &mut pose.translation.vector;
    let text = || arguments::text(message, "a value");
    match message.command.folded() {
        "xpos" => position.x = arguments::number(message, 0)?,
        "ypos" => position.y = arguments::number(message, 0)?,
        "zpos" => position.z = arguments::number(message, 0)?,
        "xypos" => *position = arguments::point(text()?)?.xy().push(position.z),
        "offset" => *position += arguments::point(text()?)?,
        // With a second corner, it is put anywhere between the two.
        "position" if text()?.contains(':') => {
            *position = arguments::point(text()?)?;
            if let Some(corner) = message.arg(1) {
                *position +=
                    (arguments::point(corner)? - *position).map(|length| length * sim.entities[id].dice.unit());
            }
        }
        "position" => {
            let name = text()?;
            pose = place_named(&sim.entities, name).ok_or_else(|| sim.entities.nothing_named(name.into()))?;
        }
        "turn" => pose.rotation = rotation_from_degrees([arguments::number(message, 0)?, 0.0, 0.0]) * pose.rotation,
        _ => return Ok(None),
    }
    Ok(Some(pose))
}

/// A property is stored, and a command is the event of that name.
fn pass_to_rules(world: &mut impl Dispatch, id: EntityId, letter: &Letter) -> Outcome<bool> {
    let message = &*letter.message;
    let event = Event::custom(message.command.as_str());
    if message.is_assignment {
        states::store(world, id, message.command, message.arg(0).map(Value::from));
    }
    let is_handled = world.entities[id].linkage.chain(event).is_some();
    let value = message.args.iter().find_map(|word| message::number(word).ok());
    let name = message.arg(0).filter(|word| message::number(word).is_err()).map(Symbol::new);
    world.call(event, &Context { value, name, ..context_of(id, letter) })?;
    Ok(is_handled || message.is_assignment)
}
