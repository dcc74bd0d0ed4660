//! The manual's debug views, written to `tracing` at the debug level.

use super::record::{BlastLines, PlateTest, Record};
use super::trace::TraceLine;
use super::wording::describe_line;
use crate::entity::{Clock, Entities, EntityId};
use crate::model::name_matches;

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

    pub(super) fn read(&self, record: &Record, entities: &Entities, clock: Clock) {
        match *record {
            Record::PlateResult(test, result) => self.show_plate(test, result.verb(), entities, clock),
            Record::PlateLeft(test) if test.gives_way() => self.show_plate(test, "leaves", entities, clock),
            Record::PlateLeft(test) => self.show_plate(test, "stays inside", entities, clock),
            Record::BlastResolved(lines) if self.blasts => self.show_blast(lines, entities, clock),
            _ if self.events => TraceLine::of(record, entities, clock).iter().for_each(|line| self.show_event(line)),
            _ => {}
        }
    }

    fn show_event(&self, line: &TraceLine) {
        if self.shows(&line.entity) {
            let place = line.place.as_ref().map(|place| format!("  ({place})")).unwrap_or_default();
            show!(target::EVENT, "{:.3} s  {}: {}{place}", line.time, line.entity, line.what);
        }
    }

    fn show_plate(&self, test: &PlateTest, verdict: &str, entities: &Entities, clock: Clock) {
        let name = &entities[test.entity].name;
        if self.pierces && self.shows(name) {
            show!(target::PIERCE, "{:.3} s  {name}: {test}: the round {verdict}", clock.seconds());
        }
    }

    fn show_blast(&self, lines: &BlastLines, entities: &Entities, clock: Clock) {
        let charge = lines.blast.charge;
        let [x, y, z] = lines.blast.centre.to_array();
        show!(
            target::BLAST,
            "{:.3} s  {} kg at {x:.2} {y:.2} {z:.2}, full to {} m, none at {} m",
            clock.seconds(),
            charge.energy,
            charge.r0,
            charge.r1
        );
        for account in lines.accounts {
            let name = &entities[EntityId::from_bits(account.unshielded.owner)].name;
            if self.shows(name) {
                show!(target::BLAST, "    {name}: {}", describe_line(lines, account, entities));
            }
        }
    }
}
