//! Saving a world, and going on from there.

use brisance::*;
use rayon::prelude::*;

use crate::support::{Desk, files, load, parse, project, scenarios, shared};

const SIM_VERSION_BYTES: std::ops::Range<usize> = 16..20;
const CHECKSUM_SIZE: usize = 8;

/// As a later release finds it, to which rapier's caches mean nothing.
fn without_caches(snapshot: &[u8]) -> Vec<u8> {
    let mut bytes = snapshot[..snapshot.len() - CHECKSUM_SIZE].to_vec();
    bytes[SIM_VERSION_BYTES].fill(0);
    bytes.extend(xxhash_rust::xxh3::xxh3_64(&bytes).to_le_bytes());
    bytes
}

fn refusal<T>(result: Result<T, Error>) -> String {
    result.err().expect("it is refused").to_string()
}

/// Hands the run on through a snapshot so many times. Each has to end as it does undisturbed.
fn relay(scenario: &Scenario, times: u64, name: &str) {
    let (whole, mut run) = (scenario.run(scenario.seed()).unwrap(), scenario.start(scenario.seed()));
    let stride = whole.world().tick().div_ceil(times);
    while !run.is_over() {
        let tick = run.world().tick();
        // Most of what is in flight is so only just after a step of the timeline.
        if tick % stride == 0
            || run.world().changes().iter().any(|change| matches!(change, Change::Blast { .. })) && tick % 3 == 0
        {
            run = scenario.resume(&run.save().unwrap()).unwrap_or_else(|error| panic!("{name} at {tick}: {error}"));
        }
        run.step().unwrap();
    }
    let relayed = run.finish().unwrap();
    assert_eq!((relayed.hash(), relayed.passed()), (whole.hash(), whole.passed()), "{name}");
    assert!(relayed.measures().eq(whole.measures()) && relayed.outcomes().eq(whole.outcomes()), "{name}");
    assert_eq!(relayed.deleted(), whole.deleted(), "{name}");
}

#[test]
fn every_scenario_goes_on_bit_for_bit() {
    let times = if std::env::var_os("BRISANCE_THOROUGH").is_some() { 300 } else { 11 };
    scenarios().par_iter().for_each(|path| relay(&load(path), times, &path.display().to_string()));
}

#[test]
fn real_games_and_worlds_go_on_bit_for_bit() {
    let Some(data) = shared("data") else { return };
    let (as2, tanks) = (data.join("gem/as2"), data.join("gem/as2-tanks"));
    let duel = r#"{scenario {duration 12} {place "tank" "t34_l11"}
        {every 0.7 {shoot "75mm_pak40" ammo "ap" from 0 40 1.2 to 0 0 1.2 scatter 2 0 0.6}}}"#;
    relay(
        &Scenario::parse("duel.scn", duel, &Content::builder().resources(as2).resources(tanks)).unwrap(),
        25,
        "the T-34",
    );
    for world in files(&data, "ZEN").into_iter().take(1) {
        relay(&load(&world), 3, "a Gothic world");
    }
}

#[test]
fn without_caches_it_goes_on_from_the_same_state() {
    let state = |world: &World| -> Vec<_> {
        let of = |entity: EntityRef| {
            (entity.id(), entity.name().to_owned(), entity.pose(), entity.velocity(), entity.health(), entity.mass())
        };
        world.entities().map(of).collect()
    };
    scenarios().par_iter().for_each(|path| {
        let scenario = load(path);
        let (whole, mut run) = (scenario.run(scenario.seed()).unwrap(), scenario.start(scenario.seed()));
        (0..whole.world().tick() / 2).for_each(|_| run.step().unwrap());
        let mut resumed = scenario.resume(&without_caches(&run.save().unwrap())).unwrap();
        assert!(state(resumed.world()) == state(run.world()), "{}", path.display());
        assert_eq!(resumed.world_mut().take_warnings()[0].code(), "old-snapshot");
        let failures: Vec<_> = resumed.finish().unwrap().failures().iter().map(Diagnostic::to_string).collect();
        assert!(failures.is_empty(), "{}", failures.join("\n"));
    });
}

/// Each was written by the release that brought its format, and is never written anew: a new format adds files.
#[test]
fn released_snapshots_go_on_as_their_scenarios_expect() {
    for (name, format) in ["everything", "heat", "level"].into_iter().flat_map(|name| [(name, 1), (name, 2)]) {
        let scenario = load(project(&format!("tests/saved/{name}.scn")));
        let path = project(&format!("tests/saved/{name}-{format}.snap"));
        let whole = scenario.run(scenario.seed()).unwrap();
        let report = scenario.resume(&std::fs::read(&path).unwrap()).unwrap().finish().unwrap();
        let failures: Vec<_> = report.failures().iter().map(Diagnostic::to_string).collect();
        assert!(failures.is_empty(), "{name}: {}", failures.join("\n"));
        assert_eq!(report.passed(), whole.passed(), "{name}");
    }
}

const LAMP: &str = r#"{patterns {"lamp" {on "switch" {delay 0.5 {tags add "old"} {delay 0.5 {score}}}}}} {entity "lamp"}
    {entity "cart" {mass 9} {bone "b"} {volume "wheel" {bone "b"} {sphere 1} {position 0 0 1}}}"#;

fn lamps(rules: &str) -> Content {
    let score = |call: &mut Call| call.remember("score", call.recall("score") + 1.0);
    Content::builder()
        .action("score", "", score)
        .condition("scored", "N", |call| call.recall("score") == call.number(0))
        .sdl("lamp.set", rules)
        .load()
        .unwrap()
}

#[test]
fn a_hosts_commands_handles_and_memory_are_kept() {
    let content = lamps(LAMP);
    let mut world = World::new(&content, Settings::default());
    let ids = ["lamp", "lamp", "lamp", "cart", "lamp"].map(|kind| world.spawn(kind, Pose::default()).unwrap());
    for gone in [ids[2], ids[0], ids[4]] {
        world.delete(gone).unwrap();
        (0..2).for_each(|_| world.step().unwrap());
    }
    world.set_user_data(ids[1], 77).unwrap();
    world.raise(ids[1], r#""switch""#).unwrap();
    world.run(ids[1], r#"{score} {set "x"} {delay 2 {if scored 2 {set "won"}}}"#).unwrap();
    world.run(ids[3], r#"{tear bone "b" props "part" {set "torn"}}"#).unwrap();

    let mut restored = World::restore(&lamps(LAMP), &world.save().unwrap()).unwrap();
    assert!(restored.entity(ids[0]).is_none() && restored.delete(ids[2]).is_err());
    let [original, copy] = [&mut world, &mut restored].map(|world| {
        // Running it again restarts the `delay` that was saved.
        world.raise(ids[1], r#""switch""#).unwrap();
        let later = [(); 4].map(|()| world.spawn("lamp", Pose::default()).unwrap());
        (0..130).for_each(|_| world.step().unwrap());
        (later, world.hash())
    });
    assert_eq!(original, copy);
    let lamp = restored.entity(ids[1]).unwrap();
    assert!(lamp.flags().eq(["won", "x"]) && lamp.user_data() == 77);
    assert!(restored.find("cart_1/*").next().unwrap().flags().eq(["torn"]));
}

#[test]
fn a_patched_game_opens_its_old_saves() {
    let mut world = World::new(&lamps(LAMP), Settings::default());
    let lamp = world.spawn("lamp", Pose::default()).unwrap();
    world.raise(lamp, r#""switch""#).unwrap();
    let (saved, patched) =
        (world.save().unwrap(), lamps(&LAMP.replace("{delay 0.5 {tags add \"old\"}", "{delay 0 {tags add \"new\"}")));
    assert!(refusal(World::restore(&patched, &saved)).contains("other rules"));
    let mut world = World::restore_and_reload(&patched, &saved).unwrap();
    world.raise(lamp, r#""switch""#).unwrap();
    (0..40).for_each(|_| world.step().unwrap());
    assert!(world.entity(lamp).unwrap().tags().eq(["new", "old"]));
    assert!(
        refusal(World::restore_and_reload(&Content::builder().load().unwrap(), &saved))
            .contains("`score` is no action")
    );
}

#[test]
fn what_is_damaged_or_foreign_is_refused() {
    let scenario = parse(r#"{scenario {place "man" "soldier"} {every 1 {say "x"}} {duration 3}}"#);
    let saved = scenario.start(1).save().unwrap();
    for at in (0..saved.len()).step_by(7) {
        let mut flipped = saved.clone();
        flipped[at] ^= 0x10;
        assert!(scenario.resume(&flipped).is_err() && scenario.resume(&saved[..at]).is_err(), "{at}");
    }
    let longer = parse(r#"{scenario {place "man" "soldier"} {every 1 {say "x"}} {duration 9}}"#);
    assert!(refusal(longer.resume(&saved)).contains("`every` without `times`"));
    let bare = World::new(scenario.content(), Settings::default()).save().unwrap();
    assert!(refusal(scenario.resume(&bare)).contains("not of a scenario"));

    let from_within =
        Content::builder().action("save", "", |call| assert!(call.world().save().is_err())).load().unwrap();
    let mut world = World::new(&from_within, Settings::default());
    let man = world.spawn("soldier", Pose::default()).unwrap();
    world.run(man, "{save}").unwrap();
}

#[test]
fn the_command_line_saves_and_resumes() {
    let text = r#"{scenario {duration 4} {place "barrel" "fuel_barrel" {repeat 4 1.5 0 0}}
        {at 0.2 {expect "barrel_1" not exists}}
        {at 1 {detonate "he_75" position -1 0 0.2}}}"#;
    let desk = Desk::new().with("long.scn", text).with("short.scn", text.replace("{duration 4}", "{duration 1.2}"));
    let whole =
        desk.run("run long.scn --json --seed 5 --hashes whole.txt --save at.snap --save-at 1.1").expect(1).json();
    desk.run("run short.scn --seed 5 --save end.snap").expect(1);
    for (file, ticks) in [("at.snap", 66), ("end.snap", 72)] {
        assert_eq!(
            desk.run(&format!("run long.scn --json --resume {file} --hashes rest.txt"))
                .expect(1)
                .says("long.scn:2")
                .json(),
            whole
        );
        assert!(desk.read("whole.txt").lines().skip(ticks).eq(desk.read("rest.txt").lines()));
    }
    desk.run("run long.scn --resume at.snap --report page.html --why barrel_4").expect(1);

    let saved = std::fs::read(desk.path("at.snap")).unwrap();
    let desk = desk.with("cut.snap", &saved[..saved.len() / 2]);
    desk.run("run long.scn --resume cut.snap").expect(2).says("cut.snap").says("damaged");
    desk.run("run long.scn --resume whole.txt").expect(2).says("whole.txt").says("no snapshot");
    desk.run("run @examples/depot.scn --resume at.snap").expect(2).says("at.snap").says("another scenario");
    ["run at.snap", "check at.snap"].into_iter().for_each(|line| _ = desk.run(line).expect(2).says("is a snapshot"));
    desk.run("run long.scn --resume at.snap --seed 6").expect(2).says("seed 5");
    desk.run("run long.scn --save at.snap --save-at 9").expect(2).says("outside");
    assert_eq!(std::fs::read(desk.path("at.snap")).unwrap(), saved);
}
