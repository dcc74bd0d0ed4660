use super::state::Bodies;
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
