use super::supports::Structures;
use crate::systems::testing::Bench;

#[test]
fn what_stood_on_a_lost_block_comes_loose() {
    let mut bench = Bench::new(
        r#"{entity "tower" {structure}
            {volume "foot" {box 1 1 1} {position 0 0 0.5}}
            {volume "waist" {box 1 1 1} {position 0 0 1.5}}
            {volume "top" {box 1 1 1} {position 0 0 2.5}}}"#,
    );
    let tower = bench.place("tower", [0.0; 3]);
    let mut structures = Structures::default();
    structures.erect(tower, &bench.entities[tower], &bench.space.surface, 9.81, &mut bench.journal.findings);
    assert!(structures.unsettled.is_empty());

    bench.entities[tower].volumes[1].is_lost = true;
    structures.review_block(tower, &bench.entities[tower], 1);
    assert_eq!(structures.unsettled, [tower]);
    assert_eq!(structures.loose_parts(tower, &bench.entities[tower]), [[2]]);
}
