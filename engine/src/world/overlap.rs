//! Entities entering and leaving volumes that have the `overlap` flag.

use brisance_rules::vocabulary::{Event, VolumeFlags};
use rapier3d::parry::bounding_volume::BoundingVolume;
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::{EntityId, World};
use crate::geometry::{Solid, Swept};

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

    /// Those that the entity is a party to, in order.
    fn overlaps_of(&self, id: EntityId) -> Vec<Overlap> {
        let mut found = Vec::new();
        for own in self.solids_of(id).filter(|own| !own.flags.is_empty()) {
            for other in self.scene.within(own.bounds(), counterparts(own)) {
                // Asking the same way round from either side gives the same answer.
                let (first, second) = if own.owner < other.owner { (own, other) } else { (other, own) };
                let mut possible = self.possible_overlaps(own, other).peekable();
                if possible.peek().is_some() && first.intersects(second) {
                    found.extend(possible);
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// What it would mean if the two met. A vehicle and its riders don't count for each other.
    fn possible_overlaps(&self, a: &Solid, b: &Solid) -> impl Iterator<Item = Overlap> + use<> {
        let carrier = |id: EntityId| self.entities[id].link.as_ref().map_or(id, |link| link.carrier);
        let overlap = |(own, other): (&Solid, &Solid)| {
            let [sensor, intruder] = [own.owner, other.owner].map(EntityId::from_bits);
            let senses = own.flags.contains(VolumeFlags::OVERLAP)
                && !self.entities[intruder].kind().is_field()
                && carrier(sensor) != carrier(intruder);
            senses.then_some(Overlap { sensor, volume: own.volume, intruder })
        };
        [(a, b), (b, a)].map(overlap).into_iter().flatten()
    }

    /// Begins the overlaps that have come and gone within this tick's motion. The next review ends them.
    pub(super) fn notice_crossed_sensors(&mut self) {
        if self.sensors == 0 {
            return;
        }
        let mut crossed = self.swept_overlaps();
        crossed.sort_unstable_by_key(|&(overlap, time)| (overlap, time.to_bits()));
        crossed.dedup_by_key(|&mut (overlap, _)| overlap);
        crossed.retain(|(overlap, _)| !self.overlaps_of(overlap.intruder).contains(overlap));
        crossed.sort_by_key(|&(_, time)| time.to_bits());
        for (overlap, _) in crossed {
            if self.is_live(overlap.sensor) && self.is_live(overlap.intruder) {
                self.note_overlap(overlap, true);
                self.stir(overlap.intruder);
            }
        }
    }

    /// The overlaps that weren't there before this tick's motion and began during it, each with the time.
    fn swept_overlaps(&self) -> Vec<(Overlap, f32)> {
        let swept = |solid| self.swept(solid);
        let solids = self.moved_entities().flat_map(|id| self.solids_of(id)).filter(|solid| !solid.flags.is_empty());
        let moved: Vec<_> = solids.map(swept).filter(|own| !own.path.is_empty()).collect();
        let is_sensor = |own: &&Swept| own.solid.flags.contains(VolumeFlags::OVERLAP);
        let moved_sensors: Vec<_> = moved.iter().filter(is_sensor).map(|sensor| (sensor, sensor.bounds())).collect();

        let mut found = Vec::new();
        for own in &moved {
            let bounds = own.bounds();
            let still =
                self.scene.within(bounds, counterparts(own.solid)).map(swept).filter(|other| other.path.is_empty());
            let moving =
                moved_sensors.iter().filter(|(_, theirs)| theirs.intersects(&bounds)).map(|&(&other, _)| other);
            for other in still.chain(moving) {
                let is_new = |overlap: &Overlap| self.entities[overlap.sensor].overlaps.binary_search(overlap).is_err();
                let mut possible = self.possible_overlaps(own.solid, other.solid).filter(is_new).peekable();
                if let Some(time) = possible.peek().and_then(|_| own.first_hit(&other)) {
                    found.extend(possible.map(|overlap| (overlap, time)));
                }
            }
        }
        found
    }

    fn swept<'w>(&'w self, solid: &'w Solid) -> Swept<'w> {
        Swept { solid, path: self.path_of(EntityId::from_bits(solid.owner)), tick: self.tick_length() }
    }

    fn note_overlap(&mut self, overlap: Overlap, begins: bool) {
        let Overlap { sensor, volume, intruder } = overlap;
        if begins && !self.is_live(sensor) {
            return;
        }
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
        if begins {
            self.emit(Event::OVERLAP_BEGIN, &context);
        } else {
            // Even a sensor that has been deleted gets this, so that it can undo what it did at the beginning.
            let outcome = self.fire(Event::OVERLAP_END, &context);
            self.survive(outcome);
        }
        let outcome = self.notice_overlap(sensor, intruder);
        self.survive(outcome);
    }

    pub(super) fn is_inside_of(&self, id: EntityId, sensor: EntityId) -> bool {
        self.entities[id].overlaps.iter().any(|overlap| (overlap.sensor, overlap.intruder) == (sensor, id))
    }
}

/// The flags of the volumes that a volume could sense, or be sensed by.
fn counterparts(solid: &Solid) -> VolumeFlags {
    if solid.flags.contains(VolumeFlags::OVERLAP) { VolumeFlags::all() } else { VolumeFlags::OVERLAP }
}
