use brisance_rules::vocabulary::Harm;

use super::wound::{Effect, Severity, Wound};
use crate::entity::Context;
use crate::systems::testing::Bench;

#[test]
fn a_blast_wounds_kills_or_tears_by_its_energy() {
    let mut bench = Bench::new(r#"{entity "man" {health 100}}"#);
    let man = bench.place("man", [0.0; 3]);
    let wound = |energy| {
        let context = Context { value: Some(energy), ..Context::of(man) };
        Wound::of(&Harm::Blast(None), &context, &bench.entities, &bench.content.0.laws, 0.0).unwrap()
    };
    let severities = [0.0, 0.25, 0.5, 3.5].map(|energy| wound(energy).severity());
    assert_eq!(severities, [Severity::Unharmed, Severity::Hurt, Severity::Killed, Severity::BlownApart]);
    assert!(wound(0.05).effects(false, true).eq([Effect::LightWound, Effect::Survived, Effect::Thrown]));
    assert!(wound(0.5).effects(false, true).eq([Effect::HeavyWound, Effect::ThrownAndKilled]));
    assert!(wound(3.5).tears_the_living(0.0) && !wound(3.5).tears_a_corpse());
}
