//! The trace: each event that finds a handler, and each cue.

use std::sync::Arc;

use brisance_rules::source::Place;

use super::happening::Happening;
use super::record::Record;
use crate::entity::{Clock, Entities, Marks};

/// One line of a trace.
#[derive(Clone, Debug)]
pub struct TraceLine {
    pub time: f64,
    pub entity: Arc<str>,
    pub what: Happening,
    /// The first handler of an event, or the action of a cue.
    pub place: Option<Place>,
}

impl TraceLine {
    pub(super) fn of(record: &Record, entities: &Entities, clock: Clock) -> Option<Self> {
        let (entity, what, place) = match *record {
            Record::CodeBegins { entity, event: Some((what, place)) } => {
                (entities[entity].name.clone(), what.clone(), Some(place))
            }
            Record::Cue { entity, name, args, place, .. } => {
                let is_of_the_ground = entity == entities.stage && place.is_some();
                let is_named = is_of_the_ground || !entities[entity].is(Marks::HIDDEN);
                let entity = if is_named { entities[entity].name.clone() } else { "scenario".into() };
                (entity, Happening::Cue { name, args: args.clone() }, place)
            }
            _ => return None,
        };
        Some(Self { time: clock.seconds(), entity, what, place: place.cloned() })
    }
}
