//! How many entities a level comes to, counted before any is made.

use brisance_rules::Symbol;
use brisance_rules::source::Diagnostic;
use rustc_hash::FxHashMap;

use super::Loaded;
use crate::model::{MAX_ENTITIES, MAX_SEAT_NESTING, Placement};

struct Census<'a> {
    content: &'a Loaded,
    /// By kind and depth of nesting, with every seat filled.
    known: FxHashMap<(Symbol, usize), usize>,
}

impl Loaded {
    /// Refuses the placement at which the entities, with their crews and parts, become too many for a world.
    pub fn count_entities(&self, placements: &[Placement]) -> Result<(), Diagnostic> {
        let mut census = Census { content: self, known: FxHashMap::default() };
        let mut total = 0_usize;
        for placement in placements {
            let each = census.count(placement.kind, placement.crew.as_deref(), 0);
            total = total.saturating_add(placement.count().saturating_mul(each));
            if total > MAX_ENTITIES {
                let message =
                    format!("a world holds {MAX_ENTITIES} entities at most, and with these it would have {total}");
                let help = (each > 1).then(|| format!("each `{}` brings {} more with it", placement.kind, each - 1));
                return Err(Diagnostic::error("limit", message).at(placement.place.clone()).help(help));
            }
        }
        Ok(())
    }
}

impl Census<'_> {
    /// One entity of that kind, and all that come with it.
    fn count(&mut self, kind: Symbol, crew: Option<&[Symbol]>, depth: usize) -> usize {
        if let (None, Some(&count)) = (crew, self.known.get(&(kind, depth))) {
            return count;
        }
        let Some(blueprint) = self.content.blueprint(kind).value.clone() else { return 1 };
        let seats = if depth < MAX_SEAT_NESTING { &blueprint.kind.seats[..] } else { &[] };
        let occupants = seats.iter().filter_map(|seat| seat.occupant_among(crew));
        let occupants = occupants.map(|occupant| (occupant, None, depth + 1));
        // The seats of a building's parts stay empty.
        let parts = blueprint.kind.parts.iter().map(|part| (part.kind, None, MAX_SEAT_NESTING));
        let count = occupants
            .chain(parts)
            .map(|(kind, crew, depth)| self.count(kind, crew, depth))
            .fold(1, usize::saturating_add);
        if crew.is_none() {
            self.known.insert((kind, depth), count);
        }
        count
    }
}
