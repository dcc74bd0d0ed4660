use super::flight::Flight;
use super::passage::{Ending, FiringRange, Passage, Travellers};
use super::plates::Encounter;
use crate::dice::Dice;
use crate::model::Vec3;
use crate::systems::bodies::Bodies;
use crate::systems::testing::Bench;

#[test]
fn a_round_pays_for_each_plate_and_misses_one_that_is_taken_away() {
    let mut bench = Bench::new(
        r#"{entity "plate" {volume "steel" {box 0.1 4 4} {position 0 0 2} {thickness 30}}}
           {round "slug" {penetration 100} {speed 900}}"#,
    );
    let bodies = Bodies::new(&bench.settings, &bench.space.surface);
    let [first, second, third] = [2.0, 4.0, 6.0].map(|x| bench.place("plate", [x, 0.0, 0.0]));
    let ends = [Vec3::z(), Vec3::new(9.0, 0.0, 1.0)];
    let mut flight = Flight::aimed(bench.round("slug"), ends, false, None, Dice::new(1, "")).unwrap();
    fn range<'a>(bench: &'a Bench, bodies: &'a Bodies) -> FiringRange<'a> {
        FiringRange {
            entities: &bench.entities,
            space: &bench.space,
            bodies,
            laws: &bench.content.0.laws,
            tick: 1.0 / 60.0,
        }
    }

    let travellers = Travellers::default();
    let mut passage = Passage::begin(&flight, range(&bench, &bodies), &travellers);
    let mut met = Vec::new();
    while let Some(face) = passage.next_face(&flight, range(&bench, &bodies)) {
        if let Encounter::WayIn(hit) = flight.meet(&face, passage.direction, range(&bench, &bodies)) {
            met.push((hit.test.entity, hit.test.figures.penetration.round()));
            flight.pay_for(&hit);
            bench.entities[second].volumes[0].is_lost = true;
            bench.space.refresh_solid(&mut bench.entities, &bench.content.0.laws, second, 0);
        }
    }
    assert_eq!(met, [(first, 100.0), (third, 70.0)]);
    assert!(matches!(passage.finish(&mut flight, range(&bench, &bodies)), Ending::FliesOn));
}
