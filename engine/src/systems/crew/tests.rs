use super::seats::{Crews, is_operatable, seat_link};
use crate::systems::testing::Bench;

#[test]
fn a_passenger_takes_a_free_seat_but_does_not_man_the_vehicle() {
    let mut bench = Bench::new(
        r#"{entity "truck" {seat "driver" {group "crew"}} {seat "back" {group "passengers"}}} {entity "man"}"#,
    );
    let truck = bench.place("truck", [0.0; 3]);
    let mut crews = Crews::default();
    let board = |bench: &mut Bench, crews: &Crews| {
        let seat = crews.free_seat(&bench.entities, truck, None)?;
        let man = bench.place("man", [0.0; 3]);
        bench.entities[man].link = Some(Box::new(seat_link(&bench.entities, truck, seat)));
        bench.entities[truck].riders.push(man);
        Some((seat, is_operatable(&bench.entities, truck)))
    };
    crews.barred.entry(truck).insert("driver".into());
    assert_eq!(board(&mut bench, &crews), Some((1, false)));
    assert_eq!(board(&mut bench, &crews), None);
    assert_eq!(board(&mut bench, &Crews::default()), Some((0, true)));
}
