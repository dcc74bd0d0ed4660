//! The manual's debug views, written to `tracing` at the debug level.

use std::fmt::Write;

use super::{EntityId, Happening, Record, World, name_matches};
use crate::ballistics::Plate;
use crate::blast::{Arrival, Blast, Cover, trace};
use crate::geometry::Crossing;
use crate::model::Volume;

/// The targets of the three views.
pub mod target {
    pub const EVENT: &str = "brisance::event";
    pub const PIERCE: &str = "brisance::pierce";
    pub const BLAST: &str = "brisance::blast";
}

/// Which debug views a world writes to `tracing`, at the debug level.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DebugViews {
    /// Each event that finds a handler, and each cue; target `brisance::event`.
    pub events: bool,
    /// Each plate that a round meets; target `brisance::pierce`.
    pub pierces: bool,
    /// Each line of each blast, with what absorbs how much; target `brisance::blast`. This one is slow.
    pub blasts: bool,
    /// Only for the entities whose names match one of these; for all, if it is empty.
    pub entities: Vec<String>,
}

/// The names in a line may come from a stranger's file.
macro_rules! show {
    ($target:expr, $($line:tt)+) => {
        tracing::debug!(target: $target, "{}", brisance_rules::source::printable(&format!($($line)+)))
    };
}

impl DebugViews {
    fn shows(&self, name: &str) -> bool {
        self.entities.is_empty() || self.entities.iter().any(|pattern| name_matches(pattern, name))
    }
}

impl World {
    pub(super) fn debug_record(&self, record: &Record) {
        if self.debug.events && self.debug.shows(&record.entity) {
            let place = record.place.as_ref().map(|place| format!("  ({place})")).unwrap_or_default();
            show!(target::EVENT, "{:.3} s  {}: {}{place}", record.time, record.entity, record.what);
        }
    }

    pub(super) fn debug_plate(&self, id: EntityId, verdict: &str, plate: impl FnOnce() -> String) {
        let name = &self.entities[id].name;
        if self.debug.pierces && self.debug.shows(name) {
            show!(target::PIERCE, "{:.3} s  {name}: {}: the round {verdict}", self.time(), plate());
        }
    }

    pub(super) fn debug_blasts(&self, blasts: &[Blast], cover: &impl Cover) {
        for blast in blasts.iter().filter(|_| self.debug.blasts) {
            let (charge, [x, y, z]) = (blast.charge, blast.centre.to_array());
            show!(
                target::BLAST,
                "{:.3} s  {} kg at {x:.2} {y:.2} {z:.2}, full to {} m, none at {} m",
                self.time(),
                charge.energy,
                charge.r0,
                charge.r1
            );
            for account in trace::accounts(&self.scene, &self.surface, blast, cover) {
                let name = &self.entities[EntityId::from_bits(account.unshielded.owner)].name;
                if self.debug.shows(name) {
                    show!(target::BLAST, "    {name}: {}", self.describe_line(&account));
                }
            }
        }
    }

    pub(super) fn describe_line(&self, account: &trace::Account) -> String {
        let call = |owner: u64, volume: u32| {
            let entity = &self.entities[EntityId::from_bits(owner)];
            (&entity.name, entity.kind().volumes[volume as usize].name)
        };
        let Arrival { owner, volume, distance, energy, .. } = account.unshielded;
        let mut line = format!("{} at {distance:.2} m: falloff leaves {energy:.3}", call(owner, volume).1);
        for &(owner, volume, taken) in account.absorbers.iter().filter(|(.., taken)| *taken > 0.0) {
            let (name, volume) = call(owner, volume);
            write!(line, ", {name} {volume} absorbs {taken:.3}").ok();
        }
        let ground = if account.is_behind_ground { ", the ground blocks it" } else { "" };
        format!("{line}{ground}: {:.3} kg arrive", account.arrival.map_or(0.0, |arrival| arrival.energy))
    }
}

pub(super) fn describe_plate(volume: &Volume, crossing: Crossing, plate: &Plate, penetration: f32) -> String {
    let (Plate { thickness, angle, effective, .. }, side) = (plate, crossing.side.name());
    format!(
        "{} {side}: {thickness:.1} mm at {angle:.1} degrees stands like {effective:.1} mm against {penetration:.1} mm",
        volume.name
    )
}

impl std::fmt::Display for Happening {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Cue { name, args } => {
                write!(f, "cue {name}")?;
                args.iter().try_for_each(|argument| write!(f, " {argument}"))
            }
            Self::Event { spelling, is_custom, volume, component, effector, name, value } => {
                let quote = if *is_custom { "\"" } else { "" };
                write!(f, "{quote}{spelling}{quote}")?;
                let texts = [("volume", volume), ("component", component), ("name", name)]
                    .map(|(key, text)| (key, text.map(|text| text.as_str())));
                let mut texts = texts
                    .into_iter()
                    .chain([("effector", effector.as_deref())])
                    .filter_map(|(key, text)| Some((key, text?)));
                texts.try_for_each(|(key, text)| write!(f, " {key}={text}"))?;
                value.map_or(Ok(()), |(meaning, value)| write!(f, " {meaning}={value:.3}"))
            }
        }
    }
}
