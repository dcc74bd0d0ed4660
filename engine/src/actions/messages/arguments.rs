//! Reading a message's arguments, and warning of one that nobody understands.

use brisance_rules::source::{Diagnostic, did_you_mean};
use brisance_rules::{Message, message};

use crate::actions::Sim;
use crate::entity::within_reach;
use crate::error::Outcome;
use crate::model::{Isometry, Vec3, isometry, rotation_from_degrees};
use crate::systems::logic::{Letter, bad_message};

pub fn number(message: &Message, index: usize) -> Outcome<f32> {
    message.number(index).map_err(bad_message)
}

/// The first argument, which is to be `what`.
pub fn text<'m>(message: &'m Message, what: &str) -> Outcome<&'m str> {
    message.text(0, what).map_err(bad_message)
}

pub fn switch(message: &Message) -> Outcome<bool> {
    message.switch().map_err(bad_message)
}

/// The number that is given as `key = N`, if one is.
pub fn option(message: &Message, key: &str) -> Outcome<Option<f32>> {
    message.option(key).map(message::number).transpose().map_err(bad_message)
}

pub fn point(text: &str) -> Outcome<Vec3> {
    within_reach(message::vector(text).map_err(bad_message)?)
}

/// The pose that the options `position` and `rotation` give.
pub fn pose(message: &Message) -> Outcome<Isometry> {
    let angles = |text: &str| if text.contains(':') { point(text) } else { point(&format!("{text}:0")) };
    let rotation = message.option("rotation").map(angles).transpose()?.unwrap_or_default();
    let position = message.option("position").map(point).transpose()?.unwrap_or_default();
    Ok(isometry(position, rotation_from_degrees(rotation.into())))
}

/// `known` are the commands that the receiver does take, with spaces between them.
pub fn warn_of_command(sim: &mut Sim, letter: &Letter, known: &str) {
    let Message { receiver, command, .. } = &*letter.message;
    sim.journal.findings.warn("unknown-command", *command, || {
        let message =
            format!("\"{receiver}\" doesn't know the command `{command}`, and has no rule `{{on \"{command}\"}}`");
        Diagnostic::error("unknown-command", message)
            .at(letter.place.clone())
            .help(did_you_mean(command.as_str(), known.split(' ')))
    });
}
