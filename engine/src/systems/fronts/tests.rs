use brisance_rules::vocabulary::Charge;

use super::front::Burst;
use super::{BlastField, Fronts};
use crate::blast::Blast;
use crate::entity::Clock;
use crate::geometry::Vector;
use crate::systems::testing::Bench;

#[test]
fn a_front_takes_its_time_and_tells_an_entity_once_of_its_strongest_volume() {
    let mut bench = Bench::new(
        r#"{entity "pair" {volume "far" {box 1 1 1} {position 6 3 1}} {volume "near" {box 1 1 1} {position 0 0 1}}}"#,
    );
    let pair = bench.place("pair", [10.5, 0.0, 0.0]);
    let blast = Blast::new(Vector::Z, Charge { energy: 4.0, r0: 0.0, r1: 20.0 }, None, &bench.space.surface);
    let mut fronts = Fronts::default();
    fronts.set_off(
        Burst { blast, stuff: None, attacker: None, chain: None },
        &bench.entities,
        &mut bench.journal,
        bench.clock,
    );
    let field = BlastField {
        entities: &bench.entities,
        space: &bench.space,
        laws: &bench.content.0.laws,
        settings: &bench.settings,
    };
    fronts.resolve(field, &mut bench.journal);

    assert_eq!([1, 2, 3].map(|tick| fronts.due(field, Clock::at(tick, 60.0)).len()), [0, 1, 2]);
    let front = &mut fronts.fronts[0];
    assert_eq!([0, 1].map(|index| front.tell_entity(index, field.entities, field.space)), [Some(0), None]);
    let (context, _) = front.context(0, field.entities, field.space).unwrap();
    assert_eq!((context.target, context.volume.unwrap().name.as_str(), context.value), (pair, "near", Some(2.0)));
}
