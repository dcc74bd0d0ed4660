use super::sensing::{Overlap, Overlaps};
use crate::model::Isometry;
use crate::physics::BodyState;
use crate::systems::testing::Bench;

#[test]
fn an_overlap_begins_once_and_either_party_can_end_it() {
    let mut bench = Bench::new(
        r#"{entity "trap" {volume "zone" {box 2 2 2} {able {overlap 1}}}} {entity "box" {volume "all" {box 1 1 1}}}"#,
    );
    let sensor = bench.place("trap", [0.0; 3]);
    let intruder = bench.place("box", [1.0, 0.0, 0.0]);
    let overlap = Overlap { sensor, volume: 0, intruder };
    let mut overlaps = Overlaps::default();
    assert_eq!(overlaps.changes(intruder, &bench.entities, &bench.space), [(overlap, true)]);
    overlaps.note(overlap, true, &mut bench.entities);
    assert_eq!(overlaps.changes(sensor, &bench.entities, &bench.space), []);

    let away = BodyState::at(Isometry::translation(-9.0, 0.0, 0.0));
    bench.space.move_entity(&mut bench.entities, &mut bench.journal, sensor, away);
    assert_eq!(overlaps.changes(sensor, &bench.entities, &bench.space), [(overlap, false)]);
}
