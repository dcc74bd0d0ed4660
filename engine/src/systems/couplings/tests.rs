use brisance_rules::vocabulary::{CouplingDef, CouplingSort};

use super::{Coupling, Couplings};
use crate::systems::bodies::Bodies;
use crate::systems::testing::Bench;

#[test]
fn a_hanging_weight_snaps_only_what_is_weaker() {
    for (strength, snaps) in [(950.0, true), (1010.0, false)] {
        let mut bench = Bench::new(r#"{entity "lamp" {mass 100} {volume "shade" {box 1 1 1}}}"#);
        let mut bodies = Bodies::new(&bench.settings, &bench.space.surface);
        let lamp = bench.place("lamp", [0.0, 0.0, 5.0]);
        bench.bodies(&mut bodies).add_body(lamp, false);
        bench.bodies(&mut bodies).refresh_volumes(lamp);
        let mut hook = CouplingDef::new(CouplingSort::Ball, [0.0, 0.0, 2.0]);
        hook.strength = Some(strength);
        let couplings =
            Couplings([(lamp, vec![Coupling::new("hook".into(), &hook, &bench.entities[lamp], None)])].into());
        for _ in 0..5 {
            bodies.physics.set_ties(couplings.plans(&bench.entities));
            bench.bodies(&mut bodies).step(false);
        }
        assert_eq!(couplings.partings(&bench.entities, &bodies.physics).len(), usize::from(snaps));
        assert!((bench.entities[lamp].position().z - 5.0).abs() < 0.01);
    }
}
