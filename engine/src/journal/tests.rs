use super::cause::{Cause, Source};
use super::replay::Recorder;
use super::story::Story;
use super::{Change, Property, Record};
use crate::model::Settings;
use crate::systems::testing::Bench;

const MAN: &str = r#"{entity "man" {health 100}}"#;

#[test]
fn every_reader_gets_a_record_and_none_changes_the_hash() {
    let mut alone = Bench::new(MAN);
    let entity = alone.place("man", [0.0; 3]);
    let cause = Cause::new(Source::Fire, None);
    let mut observed = alone.clone();
    observed.journal.change_observers(|observers| {
        observers.story = Some(Story::new("man"));
        observers.recorder = Some(Recorder::default());
    });
    for Bench { journal, entities, .. } in [&mut alone, &mut observed] {
        journal.attribute(cause);
        journal.write(entities, Record::Damage { entity, amount: 1.0, by: None });
        journal.write_and_follow(entities, Record::Health { entity, before: 100.0, after: 0.0 });
        journal.write(entities, Record::Died(entity));
        journal.end_tick();
    }
    assert_eq!(
        observed.journal.changes(),
        [Change::Health { entity, health: 0.0, amount: 100.0, cause }, Change::Died { entity, cause }]
    );
    assert_eq!(observed.journal.hash(1), alone.journal.hash(1));
    let steps = observed.journal.change_observers(|observers| observers.story.take()).unwrap().finish().unwrap();
    assert!(steps.iter().map(|step| &step.text).eq(["health goes from 100 to 0", "dies by fire"]));
}

#[test]
fn the_hash_covers_effects_and_settings_but_not_threads() {
    let hash = |settings: Settings, tag: &str| {
        let mut bench = Bench::with(MAN, settings);
        let man = bench.place("man", [0.0; 3]);
        bench.journal.write(&bench.entities, Record::Set(man, Property::Tag(tag.into(), true)));
        bench.journal.hash(1)
    };
    let usual = hash(Settings::default(), "a");
    assert_eq!(usual, hash(Settings { parallel: false, ..Settings::default() }, "A"));
    assert_ne!(usual, hash(Settings::default(), "b"));
    assert_ne!(usual, hash(Settings { gravity: 1.6, ..Settings::default() }, "a"));
}
