//! Knobs, `odds`, `merge`, `tune`, `compare` and `bench`.

use serde_json::{Value, json};

use crate::support::{Desk, shared};

/// Each shot kills with the chance `luck`, so four take 1 - (1 - luck)^4.
const DUEL: &str = r#"{scenario
  (define "luck" 0.5) (define "shots" 4)
  {patterns {"truck" {on pierce {if rand ("luck") {die} {components disable work}}} {on blast {set "never"}}}}
  {entity "truck" {component "axle"} {volume "body" {box 4 2 2} {position 0 0 1} {thickness 5 {front 60}}}}
  {round "ap" {penetration {0 50} {100 50} {101 0}}}
  {place "truck" "truck" {rotation 90 0 0}}
  {every 1 times ("shots") {until "truck" dead} {shoot "ap" from 60 0 1 to 0 0 1}}
  {outcome "=dies" "truck" dead}
  {measure "hits" hits "truck" dead}}"#;

/// The man dies above 1 kg, of the 4 that the wall doesn't take.
const COVER: &str = r#"{scenario
  (define "charge" 4) (define "wall" {volume "body" {box 0.5 3 2} {position 0 0 1} {thickness %mm}}) (define "at" {position %0 0 0})
  {duration 1}
  {patterns
    {"big bag"
      {blast_absorption 0.5}}
    {"man" {on blast_hit {if min_energy 1 {die}}}}}
  {entity "bag" {props "big"} ("wall" mm(3))}
  {entity "man" {volume "body" {box 0.4 0.4 1.8} {position 0 0 0.9}}}
  {place "bag" "bag" {position 2 0 0}} {place "man" "man" ("at" args 4)}
  {at 0 {blast c4 ("charge") r0 5 r1 8 position 0 0 1}}
  {outcome "lives" "man" not dead}}"#;

fn desk() -> Desk {
    let later = |dialect| {
        COVER.replace("{blast_absorption 0.5}", "").replace("{duration", &format!("{{dialect {dialect}}} {{duration"))
    };
    Desk::new()
        .with("duel.scn", DUEL)
        .with("cover.scn", COVER)
        .with("as2.scn", later("as2"))
        .with("goh.scn", later("goh"))
}

#[track_caller]
fn assert_near(value: &Value, wanted: f64, tolerance: f64) {
    assert!((value.as_f64().unwrap() - wanted).abs() <= tolerance, "{value} isn't {wanted}");
}

#[test]
fn every_form_of_knob_changes_the_run() {
    let desk = desk();
    let cases = [
        ("cover.scn", 3.5),
        ("cover.scn --set charge=2", 1.5),
        ("cover.scn --set bag+big.blast_absorption=3", 1.0),
        ("cover.scn --set at:0=6.7", 1.5),
        ("as2.scn", 3.4),
        ("as2.scn --set wall:mm=10", 2.0),
        ("as2.scn --set bag.*.thickness=5", 3.0),
        ("as2.scn --set bag.body.thickness.front=99", 3.4),
        ("as2.scn --set b*.body.thickness.rear=5", 3.0),
        ("as2.scn --set bag.body.blast_durability=15", 1.0),
        ("as2.scn --set bag.body.blast_threshold=21", 0.0),
        ("goh.scn --set bag.body.blast_threshold=5", 3.0),
    ];
    for (call, energy) in cases {
        assert_near(&desk.run(&format!("run {call} --json")).expect(0).json()["entities"][1]["blast"], energy, 1e-4);
    }
}

#[test]
fn what_names_nothing_or_asks_for_nothing_is_refused() {
    let desk = desk();
    let cases = [
        ("run cover.scn --set chrage=1", "`charge`"),
        ("run cover.scn --set wall:m=1", "wall:mm"),
        ("run cover.scn --set man.frction=1", "`friction`"),
        ("run cover.scn --set men.friction=1", "man.friction"),
        ("run as2.scn --set man.blast_absorption=1", "thickness"),
        ("run cover.scn --set bag.body.blast_threshold=1", "blast_absorption"),
        ("run goh.scn --set bag.body.blast_durability=1", "blast_threshold"),
        ("run as2.scn --set bag.bod.thickness=1", "`body`"),
        ("run cover.scn --set man.friction=high", "number"),
        ("odds duel.scn --trials 0", "trials"),
        ("odds duel.scn --vary luck=1..0:3", "empty"),
        ("odds duel.scn --vary luck=0..1:0", "STEPS"),
        ("odds duel.scn --shard 4/3", "I/N"),
        ("odds duel.scn --around truk", "`truck`"),
        ("odds cover.scn --around man", "no `shoot`"),
        ("tune cover.scn --vary charge=1..1 --until lives>=1", "empty"),
        ("tune cover.scn --vary charge=1..2 --until live>=1", "`lives`"),
        ("tune cover.scn --vary charge=1..2 --until lives>=90", "between 0 and 1"),
        ("compare duel.scn", "required"),
    ];
    cases.into_iter().for_each(|(call, hint)| drop(desk.run(call).expect(2).says(hint)));
}

#[test]
fn odds_find_the_true_chances_and_name_seeds_that_replay() {
    let desk = desk();
    let json = desk.run("odds duel.scn --trials 20000 --vary luck=0..0.5:3 --json --csv out.csv").expect(0).json();
    let [hopeless, _, even] = &json["points"].as_array().unwrap()[..] else { panic!() };
    assert_eq!(
        (&hopeless["outcomes"]["=dies"]["p"], &hopeless["measures"]["hits"]),
        (&json!(0.0), &json!({"mean": null, "low": null, "high": null, "never": 1.0}))
    );
    assert_eq!(even["knobs"], json!({"luck": 0.5}));
    assert_near(&even["outcomes"]["=dies"]["p"], 15.0 / 16.0, 0.006);
    assert_near(&even["measures"]["hits"]["mean"], 26.0 / 15.0, 0.02);
    assert_near(&even["measures"]["hits"]["never"], 1.0 / 16.0, 0.006);
    assert_eq!(even["entities"]["truck"]["lost"]["axle"], even["outcomes"]["=dies"]);
    for (key, dies) in [("seed", true), ("seed_against", false)] {
        assert_eq!(
            desk.run(&format!("run duel.scn --json --seed {}", even["outcomes"]["=dies"][key])).json()["outcomes"]["=dies"],
            dies
        );
    }
    let csv = desk.read("out.csv");
    assert!(
        csv.starts_with("\u{feff}luck,trials,'=dies,'=dies low,")
            && csv.lines().count() == 4
            && csv.contains("\n0.25,20000,0.6"),
        "{csv}"
    );
    desk.run("odds duel.scn").expect(0).says("axle 9").says("seed of a yes");
}

#[test]
fn odds_fail_only_on_an_expectation_that_never_holds() {
    let desk = desk().with("sure.scn", DUEL.replace("{outcome", "{expect \"truck\" dead} {outcome"));
    desk.run("odds sure.scn --trials 200").expect(0).says("an expectation failed in");
    desk.run("odds sure.scn --trials 200 --set luck=0").expect(1);
    desk.run("odds sure.scn --trials 200 --set luck=0 --shard 1/1 --out all.json").expect(0);
    desk.run("merge all.json").expect(1);
}

#[test]
fn a_trial_is_the_run_of_its_seed() {
    use brisance::study::trials::{Trials, trial_seed};

    let scenario =
        brisance::Scenario::load(crate::support::project("examples/depot.scn"), &Default::default()).unwrap();
    let report = scenario.run(trial_seed(1, 3)).unwrap();
    assert_eq!(Trials::new(&scenario, 1).answers(3).unwrap().values[0], report.measures().next().unwrap().1);
}

#[test]
fn shards_merge_into_exactly_the_whole() {
    let desk = desk();
    let study = "odds duel.scn --trials 1000 --vary luck=0.1,0.3";
    (1..=3).for_each(|index| drop(desk.run(&format!("{study} --shard {index}/3 --out {index}.json")).expect(0)));
    let whole = desk.run(&format!("{study} --json --threads 1")).stdout;
    assert_eq!(desk.run(&format!("{study} --json --threads 3")).stdout, whole);
    assert_eq!(desk.run("merge 3.json 1.json 2.json --json").stdout, whole);
    assert_eq!(desk.run("merge 3.json 1.json 2.json").stdout, desk.run(study).stdout);

    desk.run("merge 1.json 3.json").expect(2).says("missing: 2/3");
    desk.run("merge 1.json 2.json 3.json 2.json").expect(2).says("twice");
    let (other_seed, damaged) = (
        desk.run(&format!("{study} --shard 2/3 --seed 2")).stdout,
        desk.read("2.json").replacen("\"sum\":\"0", "\"sum\":\"1", 1),
    );
    let desk = desk
        .with("seed.json", other_seed)
        .with("damaged.json", damaged)
        .with("duel.scn", DUEL.replace("60 0 1", "61 0 1"));
    desk.run(&format!("{study} --shard 2/3 --out edited.json")).expect(0);
    for (file, why) in [
        ("seed.json", "different input"),
        ("edited.json", "different input"),
        ("damaged.json", "damaged"),
        ("duel.scn", "as a shard"),
    ] {
        desk.run(&format!("merge 1.json {file} 3.json")).expect(2).says(why).says(file);
    }
}

#[test]
fn saved_shards_and_benchmarks_stay_readable() {
    let desk = desk();
    assert_eq!(
        desk.run("merge @tests/saved/shard-1.json --json").expect(0).json()["points"][0]["outcomes"]["=dies"]["count"],
        10
    );
    desk.run("bench duel.scn --against @tests/saved/bench-1.json").expect(0).says("\"truck\" on pierce");
}

#[test]
fn the_armour_map_goes_round_from_the_nose() {
    let desk = desk();
    let json = desk.run("odds duel.scn --set luck=1 --around truck --bearings 4 --trials 5 --json").expect(0).json();
    let hit = |point: &&Value| point["outcomes"]["=dies"]["p"] == 1.0;
    let deadly: Vec<_> = json["points"]
        .as_array()
        .unwrap()
        .iter()
        .filter(hit)
        .map(|point| [&point["knobs"]["range"], &point["knobs"]["bearing"]])
        .collect();
    assert_eq!(
        json!(deadly),
        json!([[30.0, 90.0], [30.0, 180.0], [30.0, 270.0], [60.0, 90.0], [60.0, 180.0], [60.0, 270.0]])
    );
    desk.run("odds duel.scn --around truck --ranges 10,20 --trials 5 --csv map.csv")
        .expect(0)
        .says("truck knocked_out")
        .says("20 m");
    assert_eq!(desk.read("map.csv").lines().count(), 25);
}

#[test]
fn tune_finds_boundaries_and_says_when_there_is_none() {
    let desk = desk();
    let json =
        desk.run("tune cover.scn --vary big+bag.blast_absorption=0..7 --until lives>=0.9 --json").expect(0).json();
    assert_near(&json["value"], 3.002, 0.002);
    assert_eq!((&json["paste"]["file"], &json["paste"]["line"]), (&json!("cover.scn"), &json!(6)));
    assert_near(
        &desk.run("tune as2.scn --vary bag.*.thickness=0..40 --goal lives --at-least 0.5 --json").json()["value"],
        15.0,
        0.03,
    );
    assert_near(
        &desk.run("tune cover.scn --vary charge=0..9 --until lives>=1 --trials 50 --json").json()["value"],
        1.5,
        0.005,
    );

    // (1 - luck)^4 is a quarter at 0.2929.
    let json = desk.run("tune duel.scn --vary luck=0..1 --until =dies<=0.75 --json").expect(0).json();
    assert!(
        json["value_low"].as_f64() < Some(0.2929)
            && json["value_high"].as_f64() > Some(0.2929)
            && json["p"].as_f64() <= Some(0.75)
    );
    assert_near(&json["value"], 0.2929, 0.015);
    assert!(json["curve"][0]["trials"].as_u64() < json["trials"].as_u64());
    assert_eq!(desk.run("tune duel.scn --vary shots=0..20 --until =dies>=0.95 --json").json()["value"], 5.0);

    desk.run("tune duel.scn --vary luck=0..1 --until hits>=3 --trials 200").expect(0);
    desk.run("tune cover.scn --vary charge=2..9 --until lives>=0.9").expect(1).says("out of reach");
    desk.run("tune cover.scn --vary charge=0..1 --until lives>=0.9").expect(0).says("whole range");
    desk.run("tune cover.scn --vary at:0=-12..12 --until lives>=0.9").expect(0).says("isn't monotone");
}

#[test]
fn compare_shows_only_real_changes() {
    let desk = desk()
        .with("mod/set/interaction/human.inc", "{\"human\"}")
        .with("more.set", "{\"truck\" {on pierce {if rand 0 {die}}}}");
    let json = desk.run("compare duel.scn --b-set luck=0.25 --trials 4000 --json --fail-on-change").expect(1).json();
    assert_near(&json["outcomes"]["=dies"]["difference"], 1.0 / 16.0 - 81.0 / 256.0, 0.02);
    assert!(json["changes"].as_array().unwrap().iter().all(|change| change["label"] != "truck blast"));
    desk.run("compare duel.scn duel.scn --fail-on-change").expect(0).says("no change");
    // The further draw changes single trials, but not the odds.
    desk.run("compare duel.scn --overlay more.set --fail-on-change").expect(0).says("no change");
    let json = desk.run("compare @examples/minefield.scn --overlay mod --trials 20 --json").expect(0).json();
    assert!(
        json["changes"]
            .as_array()
            .unwrap()
            .iter()
            .any(|change| change["label"] == "straggler knocked_out" && change["difference"] == -1.0)
    );
}

#[test]
fn bench_counts_handlers_and_lists_what_never_ran() {
    let desk = desk().with("rules.set", "{patterns {\"a\" {on pierce\n{if false {die}}}}}");
    let json = desk.run("bench duel.scn --set luck=0 --json --save before.json").expect(0).json();
    let handler = &json["handlers"][0];
    assert_eq!(
        [&handler["event"], &handler["line"], &handler["calls"], &handler["instructions"]],
        [&json!("pierce"), &json!(3), &json!(4), &json!(8)]
    );
    let gaps: Vec<_> = json["coverage"]["never_ran"]
        .as_array()
        .unwrap()
        .iter()
        .map(|gap| (&gap["event"], &gap["whole_handler"]))
        .collect();
    assert_eq!(json!(gaps), json!([["pierce", false], ["blast", true]]));
    desk.run("bench duel.scn --set luck=0 --set shots=6 --against before.json")
        .expect(0)
        .says("6 (+50%)")
        .says("physics");
    desk.run("bench rules.set").expect(0).says("linking").says("a branch of \"a\" on pierce").says("rules.set:2");
    desk.run("bench rules.set --against rules.set").expect(2);
}

#[cfg(unix)]
#[test]
fn ctrl_c_prints_what_has_been_counted() {
    use std::io::BufRead;
    use std::process::{Command, Stdio};

    // The warning comes when loading is done, just before the trials start.
    let desk = desk().with(
        "slow.scn",
        DUEL.replace("{outcome", "{place \"w\" \"truck\" {position 0 9 0} {velocity 1 0 0}} {outcome"),
    );
    let mut command = Command::new(env!("CARGO_BIN_EXE_brisance"));
    command
        .args(["odds", "--json", "--trials", "100000000"])
        .arg(desk.path("slow.scn"))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut stderr = std::io::BufReader::new(child.stderr.take().unwrap());
    stderr.read_line(&mut String::new()).unwrap();
    std::thread::sleep(std::time::Duration::from_secs(1));
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    let json: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(
        output.status.code() == Some(130) && (1..100_000_000).contains(&json["trials"].as_u64().unwrap()),
        "{json}"
    );
}

#[test]
fn the_shared_studies_give_their_known_answers() {
    let Some(_) = shared("cases") else { return };
    let (desk, study) = (Desk::new(), "odds @../shared/cases/odds.scn --trials 100000 --json");
    let whole = desk.run(&format!("{study} --threads 1")).expect(0);
    assert_near(&whole.json()["points"][0]["outcomes"]["explodes"]["p"], 0.26, 0.005);
    (0..3).for_each(|index| drop(desk.run(&format!("{study} --shard {index}/3 --out {index}.json"))));
    assert_eq!(
        [desk.run(&format!("{study} --threads 2")).stdout, desk.run("merge 0.json 1.json 2.json --json").stdout],
        [whole.stdout.clone(), whole.stdout]
    );
    let tuned =
        desk.run("tune @../shared/cases/tune.scn --vary sandbag.blast_absorption=0..4 --until survives>=0.9 --json");
    assert_near(&tuned.expect(0).json()["value"], 1.5, 0.01);
}

#[test]
fn trials_without_entities_stop_early_and_give_the_same_answers() {
    let only_hits = DUEL.replace(r#"{outcome "=dies" "truck" dead}"#, "");
    // Only a trial that goes on after its last answer gets as far as this loop.
    let looping = only_hits
        .replace("{die}", r#"{die} {delay 0.5 {call "loop"}}"#)
        .replace("{on blast", r#"{on "loop" {call "loop"}} {on blast"#);
    let desk = Desk::new().with("duel.scn", DUEL).with("hits.scn", only_hits).with("looping.scn", looping);
    let point = |line: &str| desk.run(&format!("odds {line} --trials 60 --json")).expect(0).json()["points"][0].take();
    for (whole, short) in [("duel.scn", "duel.scn"), ("hits.scn", "hits.scn"), ("hits.scn", "looping.scn")] {
        let [whole, short] = [point(whole), point(&format!("{short} --no-entities"))];
        assert_eq!([&whole["measures"], &whole["outcomes"]], [&short["measures"], &short["outcomes"]]);
        assert!(whole["entities"].to_string().contains("truck") && !short["entities"].to_string().contains("truck"));
    }
    desk.run("odds looping.scn --trials 60").expect(2).says("endless loop");
}
