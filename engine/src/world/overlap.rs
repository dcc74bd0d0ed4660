//! Entities entering and leaving volumes that have the `overlap` flag.

use brisance_rules::vocabulary::{Event, VolumeFlags};
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::{EntityId, World};

/// Both entities keep a note of it, so that either one's move or end can close it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Overlap {
    pub sensor: EntityId,
    volume: u32,
    pub intruder: EntityId,
}

impl World {
    pub(super) fn review_overlaps(&mut self, id: EntityId) {
        if self.sensors == 0 && self.entities[id].overlaps.is_empty() {
            return;
        }
        let (before, now) = (self.entities[id].overlaps.clone(), self.overlaps_of(id));
        for &overlap in before.iter().filter(|overlap| now.binary_search(overlap).is_err()) {
            self.note_overlap(overlap, false);
        }
        for &overlap in now.iter().filter(|overlap| before.binary_search(overlap).is_err()) {
            self.note_overlap(overlap, true);
        }
    }

    /// Those that the entity is a party to, in order. A vehicle and its riders don't count for each other.
    fn overlaps_of(&self, id: EntityId) -> Vec<Overlap> {
        let carrier = |id: EntityId| self.entities[id].link.as_ref().map_or(id, |link| link.carrier);
        let solids = self.entities[id].volumes.iter().filter_map(|volume| Some(self.scene.get(volume.solid?)));
        let mut found = Vec::new();
        for own in solids.filter(|own| !own.flags.is_empty()) {
            let is_sensor = own.flags.contains(VolumeFlags::OVERLAP);
            for other in
                self.scene.within(own.bounds(), if is_sensor { VolumeFlags::all() } else { VolumeFlags::OVERLAP })
            {
                let other_id = EntityId::from_bits(other.owner);
                // Asking the same way round from either side gives the same answer.
                let (first, second) = if id < other_id { (own, other) } else { (other, own) };
                if carrier(other_id) != carrier(id) && first.overlaps(second, 0.0) {
                    let notices = is_sensor && !self.entities[other_id].kind().is_field();
                    found.extend(notices.then_some(Overlap { sensor: id, volume: own.volume, intruder: other_id }));
                    let senses = other.flags.contains(VolumeFlags::OVERLAP) && !self.entities[id].kind().is_field();
                    found.extend(senses.then_some(Overlap { sensor: other_id, volume: other.volume, intruder: id }));
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn note_overlap(&mut self, overlap: Overlap, begins: bool) {
        let Overlap { sensor, volume, intruder } = overlap;
        for party in [sensor, intruder] {
            let notes = &mut self.entities[party].overlaps;
            match notes.binary_search(&overlap) {
                Err(index) if begins => notes.insert(index, overlap),
                Ok(index) if !begins => _ = notes.remove(index),
                _ => {}
            }
            // An earlier handler may have deleted it since the overlap was found.
            if begins && !self.is_live(party) {
                self.stir(party);
            }
        }
        self.blame_push([Some(intruder), None]);
        let mut context = Context::of(sensor).between(sensor, intruder);
        if (volume as usize) < self.entities[sensor].volumes.len() {
            context.point_at(sensor, &self.entities[sensor], volume as usize);
        }
        self.emit(if begins { Event::OVERLAP_BEGIN } else { Event::OVERLAP_END }, &context);
        let outcome = self.notice_overlap(sensor, intruder);
        self.survive(outcome);
    }

    pub(super) fn is_inside_of(&self, id: EntityId, sensor: EntityId) -> bool {
        self.entities[id].overlaps.iter().any(|overlap| (overlap.sensor, overlap.intruder) == (sensor, id))
    }
}
