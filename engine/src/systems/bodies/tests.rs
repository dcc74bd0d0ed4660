use super::state::Bodies;
use crate::entity::Marks;
use crate::model::Vec3;
use crate::systems::testing::Bench;

#[test]
fn a_dropped_crate_lands_on_a_fixed_table_and_falls_asleep() {
    let mut bench = Bench::new(
        r#"{entity "crate" {mass 10} {volume "box" {box 1 1 1} {position 0 0 0.5}}}
           {entity "table" {volume "top" {box 4 4 1} {position 0 0 0.5}}}"#,
    );
    let mut bodies = Bodies::new(&bench.settings, &bench.space.surface);
    let table = bench.place("table", [0.0; 3]);
    let load = bench.place("crate", [0.0, 0.0, 3.0]);
    bench.bodies(&mut bodies).add_body(load, true);
    bench.bodies(&mut bodies).refresh_volumes(load);
    let mut touches = Vec::new();
    for _ in 0..240 {
        bench.bodies(&mut bodies).step(false);
        touches.append(&mut bodies.touches);
    }
    assert_eq!(touches[0].owners(), (table.to_bits(), Some(load.to_bits())));
    assert!((touches[0].closing_speed - 6.26).abs() < 0.1);
    assert!((bench.entities[load].position().z - 1.0).abs() < 0.01);
    assert!(bodies.is_idle(&bench.entities));
}

#[test]
fn a_settled_piece_has_no_body_until_it_is_pushed() {
    let mut bench = Bench::new(r#"{entity "debris" {mass 10} {volume "box" {box 1 1 1} {position 0 0 0.5}}}"#);
    let mut bodies = Bodies::new(&bench.settings, &bench.space.surface);
    let piece = bench.place("debris", [0.0, 0.0, 0.5]);
    bench.entities[piece].marks.insert(Marks::DEBRIS);
    bench.bodies(&mut bodies).add_body(piece, false);
    bench.bodies(&mut bodies).refresh_volumes(piece);
    (0..180).for_each(|_| bench.bodies(&mut bodies).step(false));
    assert!(bench.entities[piece].body.is_none() && bench.entities[piece].position().z.abs() < 0.01);
    assert!(bench.bodies(&mut bodies).push(piece, Vec3::z(), None));
}
