//! A run gives the same answer by every path.

use std::sync::{Arc, Mutex};

use brisance::{Content, ContentBuilder, Pose, Report, Scenario, Settings, World};

use crate::support::{Desk, load, parse, project, scenarios};

fn tick_by_tick(scenario: &Scenario) -> Report {
    let mut run = scenario.start(scenario.seed());
    while !run.is_over() {
        run.step().unwrap();
    }
    run.finish().unwrap()
}

#[test]
fn a_step_at_the_very_end_gets_its_tick_on_every_path() {
    let path = project("tests/scenarios/timeline/last-step.scn");
    let report = tick_by_tick(&load(&path));
    assert_eq!((report.passed(), report.world().tick()), (2, 61));

    let desk = Desk::new().with("a.scn", std::fs::read(path).unwrap());
    let hash = |options: &str| desk.run(&format!("run a.scn --json {options}")).expect(0).json()["hash"].take();
    for save in ["--save a.snap", "--save a.snap --save-at 1"] {
        assert_eq!([hash(save), hash("--resume a.snap")], [hash(""), hash("")]);
    }
    desk.run("odds a.scn --trials 2").expect(0);
}

#[test]
fn a_scenario_with_nothing_to_do_at_its_end_keeps_its_length() {
    for steps in
        [r#"{at 0.9 {say "x"}}"#, r#"{at 1 {expect "it" exists}}"#, r#"{every 0.5 {until "it" exists} {say "x"}}"#]
    {
        let scenario = parse(&format!(r#"{{scenario {{duration 1}} {{entity "it"}} {{place "it" "it"}} {steps}}}"#));
        assert_eq!([tick_by_tick(&scenario).world().tick(), scenario.run(1).unwrap().world().tick()], [60, 60]);
    }
}

#[test]
fn skipping_idle_ticks_changes_no_measure() {
    let text = r#"{scenario {duration 10}
        {entity "slow" {extender "vitality" {health {max 100} {current 50} {inc 10}}}}
        {entity "fast" {extender "vitality" {health {max 100} {current 50} {inc 25}}}}
        {place "man_1" "slow"} {place "man_2" "fast"}
        {at 7 {send "man_1.health = 1"}}
        {measure "all" time "man_*" min_health 90} {measure "any" time any "man_*" min_health 90}
        {measure "late" time "man_1" late}}"#;
    let extras = Content::builder().condition("late", "", |call| call.world().time() >= 5.5);
    let scenario = Scenario::parse("healing.scn", text, &extras).unwrap();
    let times = |report: Report| report.measures().map(|(_, time)| time.unwrap()).collect::<Vec<_>>();
    assert_eq!(times(scenario.run(1).unwrap()), [241.0 / 60.0, 97.0 / 60.0, 5.5]);
    assert_eq!(times(tick_by_tick(&scenario)), [241.0 / 60.0, 97.0 / 60.0, 5.5]);

    let alone = parse(&text.replace(r#"{measure "late" time "man_1" late}"#, ""));
    assert_eq!(times(alone.run(1).unwrap()), [241.0 / 60.0, 97.0 / 60.0]);

    for path in scenarios().iter().filter(|path| !path.starts_with(project("examples"))) {
        let scenario = load(path);
        let [skipping, stepping] = [scenario.run(scenario.seed()).unwrap(), tick_by_tick(&scenario)];
        assert!(skipping.hash() == stepping.hash() && skipping.measures().eq(stepping.measures()), "{path:?}");
    }
}

#[test]
fn a_waiting_timer_calls_the_same_host_words_after_a_reload() {
    let calls = Arc::new(Mutex::new(Vec::new()));
    let content = |actions: &[&'static str], conditions: &[&'static str], rule: &str| {
        let mut builder = ContentBuilder::default();
        for &name in actions {
            let calls = calls.clone();
            builder = builder.action(name, "", move |_| calls.lock().unwrap().push(name));
        }
        for &name in conditions {
            builder = builder.condition(name, "", move |_| name == "wounded");
        }
        builder.sdl("a.set", &format!(r#"{{patterns {{"man" {rule}}}}} {{entity "man"}}"#)).load().unwrap()
    };
    let before = content(&["heal", "cheer"], &["wounded"], "{on spawn {delay 0.1 {if wounded {heal} {cheer}}}}");
    let mut world = World::new(&before, Settings::default());
    world.spawn("man", Pose::default()).unwrap();
    world.reload(&content(&["explode", "heal"], &["flying", "wounded"], ""));
    (0..10).for_each(|_| world.step().unwrap());
    assert_eq!(*calls.lock().unwrap(), ["heal"]);
    assert!(world.take_warnings()[0].message().contains("`cheer`"));
}

#[test]
fn no_way_of_making_a_layer_passes_the_limit() {
    let content = Content::builder().sdl("a.set", r#"{entity "it"} {class "camp" {place "it" "it"}}"#).load().unwrap();
    let mut world = World::new(&content, Settings::default());
    for number in 0..10_000 {
        world.send_now(&format!("layer.create l{number} global = true")).unwrap();
        world.step().unwrap();
    }
    for message in ["layer.create more", "background.spawn it", "root.initstate camp"] {
        assert_eq!(world.send_now(message).unwrap_err().diagnostics()[0].code(), "limit", "{message}");
    }
    assert_eq!(world.layers().count(), 10_000);
}
