//! Finding a letter's receivers, and handing it to each.

use brisance_rules::Symbol;
use brisance_rules::source::Diagnostic;

use super::{arguments, commands, layers};
use crate::actions::{Dispatch, Sim, riding};
use crate::entity::{EntityId, Marks};
use crate::error::Outcome;
use crate::journal::{Cause, Record, Source};
use crate::systems::logic::{Addressee, Letter};

/// Delivers the queue. What is sent meanwhile is delivered too.
pub fn deliver_all(world: &mut impl Dispatch) {
    riding::carry_children(world);
    while let Some(letter) = world.level.mail.next_letter() {
        world.attempt(|world| deliver(world, &letter));
    }
    world.level.mail.end_tick();
}

pub fn deliver(world: &mut impl Dispatch, letter: &Letter) -> Outcome {
    let outer = world.journal.reason();
    let interrupted = world.level.mail.open(letter);
    let outcome = route(world, letter);
    world.level.mail.close(interrupted);
    world.journal.follow(outer);
    outcome.map_err(|fault| Box::new(Diagnostic { place: fault.place.clone().or(letter.place.clone()), ..*fault }))
}

fn route(world: &mut impl Dispatch, letter: &Letter) -> Outcome {
    let stage = world.entities.stage;
    let (mut receivers, pattern) = match letter.addressee() {
        Addressee::Root => {
            return note_delivery(world, stage, letter).and_then(|()| layers::obey_as_root(world, letter));
        }
        Addressee::Instigator => {
            return hand_out(world, letter.origin.instigator.entity().into_iter().collect(), letter);
        }
        Addressee::Sender => (letter.origin.sender.into_iter().collect(), ""),
        Addressee::Layers(pattern) => (Vec::new(), pattern),
        Addressee::Named(pattern) => (world.entities.named(pattern).into_vec(), pattern),
    };
    if receivers.is_empty() {
        let names = layers::layers_named(world, pattern)?;
        if names.is_empty() {
            warn_of_receiver(world, letter);
        }
        for name in names {
            note_delivery(world, stage, letter)?;
            receivers.append(&mut layers::obey_as_layer(world, name, letter)?);
        }
    }
    hand_out(world, receivers, letter)
}

fn hand_out(world: &mut impl Dispatch, mut receivers: Vec<EntityId>, letter: &Letter) -> Outcome {
    receivers.retain(|&id| world.entities.is_live(id));
    receivers.sort_by_key(|&id| world.level.layers.z_order(&world.entities[id]));
    let mut is_understood = receivers.is_empty();
    for id in receivers {
        if world.entities.is_live(id) {
            note_delivery(world, id, letter)?;
            world.entities[id].marks.insert(Marks::MESSAGED);
            is_understood |= commands::obey(world, id, letter)?;
        }
    }
    if !is_understood {
        arguments::warn_of_command(world, letter, commands::COMMANDS);
    }
    Ok(())
}

/// Makes a delivery the cause of whatever happens next. Fails if it is part of an endless loop.
fn note_delivery(sim: &mut Sim, receiver: EntityId, letter: &Letter) -> Outcome {
    sim.journal.follow(letter.reason());
    sim.journal.attribute(Cause::new(Source::Message, letter.origin.instigator.entity().or(letter.origin.sender)));
    sim.write_and_follow(Record::Delivery { receiver, message: &letter.message });
    sim.level.mail.note_delivery(&sim.entities, receiver, letter)
}

fn warn_of_receiver(sim: &mut Sim, letter: &Letter) {
    let name = Symbol::new(&letter.message.receiver);
    // Loading has warned of a logic object's own links.
    let class = letter.origin.sender.and_then(|id| sim.entities.get(id)?.kind().class());
    if class.is_some_and(|class| class.links().contains(&name))
        && sim.journal.findings.knows_of("no-receiver", letter.place.as_ref())
    {
        return;
    }
    sim.journal.findings.warn("no-receiver", name, || {
        let message = format!("nothing is named \"{name}\", so the message `{}` is lost", letter.message.command);
        Diagnostic::error("no-receiver", message).at(letter.place.clone()).help(sim.entities.nothing_named(name).help)
    });
}
