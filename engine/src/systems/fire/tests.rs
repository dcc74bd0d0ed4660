use super::heat::{Fires, HeatSphere};
use crate::model::Vec3;
use crate::systems::testing::Bench;

#[test]
fn hay_within_a_fire_catches_after_its_time_and_stone_never_does() {
    let mut bench = Bench::new(
        r#"{patterns {"hay" {inflammation_time 0.49}}}
           {entity "hay" {volume "bale" {box 1 1 1}}} {entity "stone" {volume "block" {box 1 1 1}}}"#,
    );
    let hay = bench.place("hay", [1.0, 0.0, 0.0]);
    bench.place("hay", [9.0, 0.0, 0.0]);
    bench.place("stone", [0.0; 3]);
    let sphere = HeatSphere::new(Vec3::zeros(), 2.0, 1.0, None);
    assert_eq!(sphere.touched(&bench.entities, &bench.space.scene), [(hay, 0)]);

    let mut fires = Fires::default();
    while !fires.add_heat(hay, &sphere, &bench.entities, &bench.content.0.laws, bench.clock) {
        bench.tick();
    }
    assert_eq!(bench.clock.tick, 29);
}
