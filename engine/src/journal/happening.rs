//! An event or a cue, as it is shown to someone who watches.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::compile::LinkedHandler;
use brisance_rules::vocabulary::{Argument, Event};

use crate::entity::{Context, Entities};

/// An event that has found a handler, or a cue.
#[derive(Clone, Debug)]
pub enum Happening {
    /// An event, with those parts of its context that it has.
    Event {
        /// The event as its first handler spells it, without quotes.
        spelling: &'static str,
        /// Whether it is written in quotes.
        is_custom: bool,
        volume: Option<&'static str>,
        component: Option<&'static str>,
        effector: Option<Arc<str>>,
        name: Option<&'static str>,
        /// What the value means, and the value.
        value: Option<(&'static str, f32)>,
    },
    /// A cue, with its arguments as they are written.
    Cue { name: &'static str, args: Arc<[Argument]> },
}

impl Happening {
    pub(crate) fn event(event: Event, handler: &LinkedHandler, context: &Context, entities: &Entities) -> Self {
        let with_meaning = |value: f32| match event {
            Event::BLAST | Event::BLAST_HIT | Event::BLAST_WREAKED => ("energy", value),
            Event::CONTACT | Event::GROUND_HIT | Event::HIT => ("speed", value.abs()),
            _ => ("value", value),
        };
        Self::Event {
            spelling: handler.spelling.as_str(),
            is_custom: handler.is_custom,
            volume: context.volume.map(|volume| volume.name.as_str()),
            component: context.component.map(|component| component.name.as_str()),
            effector: entities.effector_of(context).map(|effector| effector.name.clone()),
            name: context.name.map(Symbol::as_str),
            value: context.value.map(with_meaning),
        }
    }
}
