//! Finding the overlaps that begin and end.

use brisance_rules::vocabulary::VolumeFlags;

use crate::entity::{Entities, EntityId, Marks, PerEntity};
use crate::geometry::{BoundingVolume, Solid, Swept};
use crate::systems::bodies::Bodies;
use crate::systems::space::Space;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Overlap {
    pub sensor: EntityId,
    /// The index of the sensor's volume.
    pub volume: u32,
    pub intruder: EntityId,
}

/// The overlaps that have begun. Both parties keep a sorted list, so that either one's move or end can close one.
#[derive(Clone, Default)]
pub struct Overlaps(pub PerEntity<Vec<Overlap>>);

impl Overlaps {
    pub fn of(&self, id: EntityId) -> &[Overlap] {
        self.0.get(id).map_or(&[], Vec::as_slice)
    }

    pub fn is_inside(&self, id: EntityId, sensor: EntityId) -> bool {
        self.of(id).iter().any(|overlap| overlap.sensor == sensor && overlap.intruder == id)
    }

    /// An entity's overlaps that have ended, and then those that have begun, each with whether it begins.
    pub fn changes(&self, id: EntityId, entities: &Entities, space: &Space) -> Vec<(Overlap, bool)> {
        if !space.has_sensors() && !entities[id].is(Marks::OVERLAPPING) {
            return Vec::new();
        }
        let before = self.of(id);
        let now = present(id, entities, space);
        let ended =
            before.iter().filter(|overlap| now.binary_search(overlap).is_err()).map(|&overlap| (overlap, false));
        let begun = now.iter().filter(|overlap| before.binary_search(overlap).is_err()).map(|&overlap| (overlap, true));
        ended.chain(begun).collect()
    }

    /// Notes with both parties that an overlap begins, or ends.
    pub fn note(&mut self, overlap: Overlap, begins: bool, entities: &mut Entities) {
        for party in [overlap.sensor, overlap.intruder] {
            let list = self.0.entry(party);
            match list.binary_search(&overlap) {
                Err(index) if begins => list.insert(index, overlap),
                Ok(index) if !begins => _ = list.remove(index),
                _ => {}
            }
            entities[party].marks.set(Marks::OVERLAPPING, !list.is_empty());
        }
    }

    /// The overlaps that have come and gone within this tick's motion, earliest first.
    pub fn crossed(&self, entities: &Entities, space: &Space, bodies: &Bodies, tick: f32) -> Vec<Overlap> {
        if !space.has_sensors() {
            return Vec::new();
        }
        let mut crossed = self.swept(entities, space, bodies, tick);
        crossed.sort_unstable_by_key(|&(overlap, time)| (overlap, time.to_bits()));
        crossed.dedup_by_key(|&mut (overlap, _)| overlap);
        crossed.retain(|(overlap, _)| !present(overlap.intruder, entities, space).contains(overlap));
        crossed.sort_by_key(|&(_, time)| time.to_bits());
        crossed.into_iter().map(|(overlap, _)| overlap).collect()
    }

    /// The overlaps that weren't there before this tick's motion and began during it, each with the time.
    fn swept(&self, entities: &Entities, space: &Space, bodies: &Bodies, tick: f32) -> Vec<(Overlap, f32)> {
        let swept = |solid| Swept { solid, path: bodies.path(entities, EntityId::from_bits(solid.owner)), tick };
        let solids =
            bodies.moved(entities).flat_map(|id| space.solids(&entities[id])).filter(|solid| !solid.flags.is_empty());
        let moved: Vec<_> = solids.map(swept).filter(|own| !own.path.is_empty()).collect();
        let is_sensor = |own: &&Swept| own.solid.flags.contains(VolumeFlags::OVERLAP);
        let moved_sensors: Vec<_> = moved.iter().filter(is_sensor).map(|sensor| (sensor, sensor.bounds())).collect();
        let is_new = |overlap: &Overlap| self.of(overlap.sensor).binary_search(overlap).is_err();
        let mut found = Vec::new();
        for own in &moved {
            let bounds = own.bounds();
            let still =
                space.scene.within(bounds, counterparts(own.solid)).map(swept).filter(|other| other.path.is_empty());
            let moving =
                moved_sensors.iter().filter(|(_, theirs)| theirs.intersects(&bounds)).map(|&(&other, _)| other);
            for other in still.chain(moving) {
                let mut overlaps = possible(own.solid, other.solid, entities).filter(is_new).peekable();
                if let Some(time) = overlaps.peek().and_then(|_| own.first_hit(&other)) {
                    found.extend(overlaps.map(|overlap| (overlap, time)));
                }
            }
        }
        found
    }
}

/// The overlaps that an entity is a party to as it is now, sorted.
fn present(id: EntityId, entities: &Entities, space: &Space) -> Vec<Overlap> {
    let mut found = Vec::new();
    for own in space.solids(&entities[id]).filter(|own| !own.flags.is_empty()) {
        for other in space.scene.within(own.bounds(), counterparts(own)) {
            // Asking the same way round from either side gives the same answer.
            let (first, second) = if own.owner < other.owner { (own, other) } else { (other, own) };
            let mut overlaps = possible(own, other, entities).peekable();
            if overlaps.peek().is_some() && first.intersects(second) {
                found.extend(overlaps);
            }
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// What it would mean if two solids met. A vehicle and its riders don't count for each other.
fn possible(a: &Solid, b: &Solid, entities: &Entities) -> impl Iterator<Item = Overlap> + use<> {
    let carrier = |id: EntityId| entities[id].link.as_ref().map_or(id, |link| link.carrier);
    let overlap = |(own, other): (&Solid, &Solid)| {
        let [sensor, intruder] = [own.owner, other.owner].map(EntityId::from_bits);
        let senses = own.flags.contains(VolumeFlags::OVERLAP)
            && !entities[intruder].kind().is_field()
            && carrier(sensor) != carrier(intruder);
        senses.then_some(Overlap { sensor, volume: own.volume, intruder })
    };
    [(a, b), (b, a)].map(overlap).into_iter().flatten()
}

/// The flags of the volumes that a volume could sense, or be sensed by.
fn counterparts(solid: &Solid) -> VolumeFlags {
    if solid.flags.contains(VolumeFlags::OVERLAP) { VolumeFlags::all() } else { VolumeFlags::OVERLAP }
}
