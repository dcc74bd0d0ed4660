//! A study's figures are true, and say what they rest on.

use brisance::Scenario;
use brisance::study::compare::compare;
use brisance::study::trials::{Batch, Progress, Trials};
use brisance::study::tune::{Goal, Search, Verdict};
use serde_json::{Value, json};

use crate::support::{Desk, parse};

/// It is lost with the chance `p`, and is then hit by a blast that takes 800 of its health.
const RARE: &str = r#"{scenario (define "p" 0.002) {duration 0.1} {ground none}
  {patterns {"thing" {on blast {health_damage_count 800}}}}
  {entity "thing" {health 100} {volume "body" {box 1 1 1}}} {place "thing" "thing"}
  {at 0 {if rand ("p") {with "thing" {set "lost"}} {blast c4 4 r0 5 r1 8 position 0 0 1}}}
  {measure "lost" count "thing" "lost"} {outcome "is lost" "thing" "lost"}}"#;

/// It survives half of the trials, fails its expectation then, and has a handler that nothing calls.
const TOWER: &str = r#"{scenario (define "luck" 0.5) (define "mm" 50) {duration 1}
  {patterns {"tower" {on pierce {if rand ("luck") {die}}} {on "unheard" {die}}}}
  {entity "tower" {volume "body" {box 3 3 3} {position 0 0 1.5}}} {round "ap" {penetration ("mm")}}
  {place "башня" "tower"} {at 0 {shoot "ap" from 20 0 1 to 0 0 1}}
  {expect "башня" dead} {measure "shots" hits "башня" dead}}"#;

fn with_knob(text: &str, knob: &str, value: f64) -> Result<Scenario, brisance::Error> {
    Scenario::parse("test.scn", text, &brisance::Content::builder().knob(knob, value))
}

fn entities_in_odds(scenario: &str) -> Value {
    let desk = Desk::new().with("a.scn", scenario);
    desk.run("compare a.scn a.scn --trials 20 --fail-on-change").expect(0);
    desk.run("odds a.scn --trials 3 --json").expect(0).json()["points"][0]["entities"].take()
}

#[test]
fn each_entity_keeps_its_own_results_when_a_name_is_given_out_again() {
    for kind in ["soldier", "tank"] {
        let entities = entities_in_odds(&format!(
            r#"{{scenario {{duration 2}} {{place "a" "soldier"}} {{place "b" "soldier" {{position 20 0 0}}}}
            {{at 0 {{send "b.kill"}}}} {{at 0.5 {{with "a" {{delete}}}}}} {{at 1 {{send "background.spawn a kind = {kind}"}}}}}}"#
        ));
        assert_eq!([&entities["a"]["knocked_out"]["p"], &entities["b"]["knocked_out"]["p"]], [0.0, 1.0], "{kind}");
    }
}

#[test]
fn namesakes_are_counted_apart() {
    let entities = entities_in_odds(
        r#"{scenario {duration 1} {object "jar" {box 1 1 1}} {object "jar" {box 1 1 1} {position 20 0 0}}
        {at 0 {with "jar" {if near 20 0 0 1 {die}}}}}"#,
    );
    assert_eq!([&entities["jar"]["knocked_out"]["p"], &entities["jar#2"]["knocked_out"]["p"]], [0.0, 1.0]);
}

#[test]
fn large_values_are_counted_whole() {
    for health in [5e6, 2_f64.powi(100)] {
        let text = format!(r#"{{scenario {{entity "boss" {{health {health}}}}} {{place "boss" "boss"}}}}"#);
        let desk = Desk::new().with("a.scn", text);
        (1..=2).for_each(|index| drop(desk.run(&format!("odds a.scn --shard {index}/2 --out {index}.json")).expect(0)));
        for call in ["odds a.scn --json", "merge 1.json 2.json --json"] {
            let mean = desk.run(call).expect(0).json()["points"][0]["entities"]["boss"]["health"]["mean"].take();
            assert!((mean.as_f64().unwrap() / health - 1.0).abs() < 1e-12, "{mean}");
        }
    }
}

#[test]
fn every_interval_holds_for_rare_events_and_few_trials() {
    const STUDIES: u64 = 200;
    for (chance, trials) in [(0.002, 100), (0.017, 10), (0.1, 3), (0.5, 1), (0.5, 3), (0.97, 20)] {
        let (scenario, never) = (with_knob(RARE, "p", chance).unwrap(), with_knob(RARE, "p", 0.0).unwrap());
        let truths = [
            ("is lost", chance),
            ("lost", chance),
            ("thing blast", 4.0 * chance),
            ("thing health", 100.0 - 800.0 * chance),
        ];
        let mut held = [[0; 2]; 4];
        for seed in 0..STUDIES {
            let sides = [&never, &scenario].map(|scenario| Trials::new(scenario, seed));
            let comparison = compare(&sides[0], &sides[1], trials, &Progress::default()).unwrap();
            let counted = sides[1].count(&Batch::of(0..trials), &Progress::default()).unwrap();
            for ((title, truth), held) in truths.iter().zip(&mut held) {
                let index = sides[1].questions.iter().position(|question| question.title() == *title).unwrap();
                let mean = sides[1].questions[index].estimate(&counted.tallies[index]).unwrap();
                held[0] += u64::from((mean.low..=mean.high).contains(truth));
                let difference = &comparison.differences[index];
                let (change, before) = (difference.change.unwrap(), difference.sides[0].unwrap().value);
                held[1] += u64::from((change.low..=change.high).contains(&(truth - before)));
            }
        }
        assert!(held.as_flattened().iter().all(|&held| held >= STUDIES * 93 / 100), "{chance}, {trials}: {held:?}");
    }
}

#[test]
fn compare_raises_a_false_alarm_once_in_twenty_at_most() {
    // The further draw changes each trial, but not the odds.
    let [a, b] = ["", r#"{if rand 0.5 {set "x"}}"#].map(|draw| {
        parse(&format!(
            r#"{{scenario {{duration 0.02}} {{ground none}} {{entity "thing"}} {{place "thing" "thing" {{repeat 6 1 0 0}}}}
            {{at 0 {{with "thing_*" {draw} {{if rand 0.5 {{set "lost"}}}}}}}} {{measure "lost" count "thing_*" "lost"}}}}"#
        ))
    });
    for trials in [1, 2, 3, 6, 10, 30] {
        let is_alarm = |&seed: &u64| {
            let comparison = compare(&Trials::new(&a, seed), &Trials::new(&b, seed), trials, &Progress::default());
            comparison.unwrap().differences.iter().any(|difference| difference.is_real)
        };
        let alarms = (0..200).filter(is_alarm).count();
        assert!(alarms <= 10, "{alarms} alarms with {trials} trials");
    }
}

#[test]
fn tune_claims_only_what_is_true() {
    let text = r#"{scenario (define "p" 0.5) {duration 0.02} {ground none} {entity "thing"} {place "thing" "thing"}
        {at 0 {with "thing" {if rand ("p") {set "lost"}}}} {measure "lost" count "thing" "lost"}}"#;
    let tune = |range, is_at_least, threshold, trials, seed| {
        let goal = Goal { label: "lost".into(), is_at_least, threshold };
        let load = |value| with_knob(text, "p", value);
        Search { load: &load, knob: "p", range, goal, seed, trials, progress: &Progress::default() }.run().unwrap()
    };
    let mut wrong = 0;
    for seed in 0..20 {
        let tuned = tune([0.0, 1.0], true, 0.7, 200, seed);
        assert!(tuned.verdict == Verdict::Confirmed && tuned.best.setting < 0.9, "seed {seed}");
        let [low, high] = tuned.bounds.unwrap();
        wrong += usize::from(!(low < 0.7 && 0.7 <= high && high == tuned.best.setting));
        // The goal can just be reached, which so few trials can neither show nor rule out.
        assert!(tune([0.5, 0.71], true, 0.7, 50, seed).verdict != Verdict::OutOfReach, "seed {seed}");
    }
    assert!(wrong <= 1, "{wrong} of 20 are wrong");
    let rare = tune([0.0, 0.01], false, 0.002, 5000, 1);
    assert!(rare.verdict == Verdict::Confirmed && rare.best.setting <= 0.002);
    assert!(tune([0.0, 0.5], true, 0.7, 200, 1).verdict == Verdict::OutOfReach);

    let desk = Desk::new().with("a.scn", text);
    desk.run("tune a.scn --vary p=0.69..0.7 --until lost>=0.7 --trials 50").expect(1).says("can't tell");
}

#[test]
fn what_tune_gives_to_paste_does_what_the_knob_does() {
    let scenario = r#"{scenario {duration 3}
        {place "bags" "sandbags" {position 2 0 0}} {place "man" "soldier" {position 3 0 0}}
        {place "tank" "tank" {position 0 40 0}}
        {at 0 {blast c4 1 r0 5 r1 8 position 0 0 0.3} {shoot "ap_45" from 0 90 1.2 to 0 40 1.2}}
        {at 0 {shoot "ap_45" from 50 40 1.2 to 0 40 1.2}} {outcome "sure" "tank" exists}
        }"#;
    let desk = Desk::new().with("a.scn", scenario);
    let entities =
        |desk: &Desk, call: &str| desk.run(&format!("run {call} --json")).expect(0).json()["entities"].take();
    for (knob, range) in [
        ("sandbag.blast_absorption", "0..1"),
        ("tank.hull.thickness", "500..600"),
        ("tank.*.thickness.front", "1..2"),
        ("_track:y", "9..10"),
        ("ap_45.penetration", "1..2"),
    ] {
        let call = format!("tune a.scn --vary {knob}={range} --until sure>=1 --trials 1 --json");
        let json = desk.run(&call).expect(0).json();
        assert!(json["paste"]["file"].is_null(), "{json}");
        let pasted = format!("{}{}}}", scenario.strip_suffix('}').unwrap(), json["paste"]["text"].as_str().unwrap());
        std::fs::write(desk.path("b.scn"), &pasted).unwrap();
        let turned = entities(&desk, &format!("a.scn --set {knob}={}", json["value"]));
        assert!(entities(&desk, "b.scn") == turned, "{knob}: {pasted}");
        assert!(entities(&desk, "a.scn") != turned, "{knob} changes nothing");
    }
}

#[test]
fn what_qualifies_a_figure_goes_with_it() {
    let desk = Desk::new().with("a.scn", TOWER).with("mod.set", "{\"other\"}");
    let common = "--trials 40 --set mm=60 --seed 18446744073709551615";
    for call in [
        "odds a.scn",
        "odds a.scn --around башня --bearings 2",
        "compare a.scn --b-set luck=1 --overlay mod.set",
        "tune a.scn --vary luck=0.4..0.6 --until shots<=1",
    ] {
        let text = desk.run(&format!("{call} {common}")).expect(0).says("never-raised").stdout;
        for wanted in ["--set mm=60", "seed 18446744073709551615", "never", "an expectation failed in", " to "] {
            assert!(text.contains(wanted), "{call}: no {wanted:?} in\n{text}");
        }
        let json = desk.run(&format!("{call} {common} --json")).json();
        assert_eq!((&json["seed"], &json["diagnostics"][0]["code"]), (&json!(u64::MAX), &json!("never-raised")));
        assert!(json["options"].as_str().unwrap().starts_with("--set mm=60"));
    }
    desk.run("compare a.scn --overlay mod.set --trials 2").says("--overlay mod.set");
    desk.run("odds a.scn --set mm=60 --vary luck=0,1 --trials 2").says("`run --set mm=60 --set luck=0 --seed ");
    desk.run("run a.scn --set luck=1").expect(0).says("with --set luck=1");

    desk.run(&format!("odds a.scn {common} --shard 1/1 --out 1.json")).expect(0);
    desk.run("merge 1.json --csv a.csv").expect(0).says("--set mm=60").says("never-raised");
    let csv = desk.read("a.csv");
    let mut table = csv::Reader::from_reader(csv.strip_prefix('\u{feff}').expect("Excel needs the mark").as_bytes());
    let row: std::collections::HashMap<String, String> = table.deserialize().next().unwrap().unwrap();
    assert_eq!(row["made by"], "brisance odds --set mm=60 --seed 18446744073709551615");
    assert!(row["warnings"].contains("a.scn:2") && row["interrupted"] == "no" && row.contains_key("башня blast low"));
    assert_eq!(row["failed expectations"].parse::<f64>().unwrap() / 40.0, row["shots never"].parse::<f64>().unwrap());
}

#[test]
fn run_warns_of_the_scenarios_own_rules_only() {
    let unheard = |name| format!("{{patterns {{\"it\" {{on \"{name}\" {{die}}}}}}}}");
    let scenario = format!("{{scenario {{resources \"game\"}} {{rules \"my.set\"}}\n{}}}", unheard("inline"));
    let desk = Desk::new().with("game/set/interaction.set", unheard("theirs")).with("my.set", unheard("mine"));
    let json = desk.with("a.scn", scenario).run("run a.scn --json").expect(0).says("warning[never-raised]").json();
    let files: Vec<_> = json["diagnostics"].as_array().unwrap().iter().map(|found| &found["file"]).collect();
    assert_eq!(files, ["a.scn", "my.set"]);
}

#[test]
fn slips_in_a_call_are_named() {
    let desk = Desk::new().with("a.scn", TOWER);
    for (call, hint) in [
        ("odds a.scn --vary luck=0,1 --vary LUCK=0,1", "varied twice"),
        ("odds a.scn --vary a+b.friction=0,1 --vary B+a.friction=0,1", "varied twice"),
        ("odds a.scn --vary luck=0..1:100 --around башня --bearings 360", "10000 settings"),
        ("odds a.scn --vary mm=1,2,x --trials 100000000", "`x`"),
        ("run a.scn --set mm=\u{2212}1", "U+2212"),
        ("odds a.scn --vary mm=\u{2013}1..1", "U+2013"),
        ("run a.scn --mod mp\u{200b}", "U+200B"),
        ("run a.scn --seed \u{feff}1", "U+FEFF"),
        ("run a.scn \u{2014}json", "U+2014"),
        ("run \u{202a}a.scn", "U+202A"),
        ("tune a.scn --vary luck=0..1 --until shots\u{200b}<=1", "U+200B"),
    ] {
        desk.run(call).expect(2).says(hint);
    }
    let json = desk.run("odds a.scn --set LUCK=0 --vary luck=1 --trials 5 --json").expect(0).json();
    assert_eq!(json["points"][0]["measures"]["shots"]["never"], 0.0);
}

#[test]
fn keep_going_lists_what_it_left_out_in_every_output() {
    let desk = Desk::new()
        .with("mod/set/interaction.set", r#"{patterns {"it" {on spawn {dye}} {on spawn {die}}}}"#)
        .with("brisance.toml", "resources = ['mod']")
        .with("a.scn", r#"{scenario {resources} (define "x" 0) {entity "it"} {place "it" "it" {position ("x") 0 0}} {outcome "dies" "it" dead}}"#);
    for call in [
        "run a.scn",
        "odds a.scn",
        "compare a.scn a.scn",
        "tune a.scn --vary x=0..1 --until dies>=0.9",
        "bench a.scn",
        "bench",
    ] {
        desk.run(call).expect(2);
        let text = desk.run(&format!("{call} --keep-going --report a.html")).expect(0).stdout;
        assert!(text.split_once("left out:").is_some_and(|(_, list)| list.contains("`dye`")), "{call}: {text}");
        assert!(desk.read("a.html").contains("\"left_out\":[{"), "{call}");
        let json = desk.run(&format!("{call} --keep-going --json")).expect(0).json();
        assert_eq!(
            (&json["left_out"][0]["code"], &json["options"].as_str().unwrap()[..12]),
            (&json!("unknown-action"), "--keep-going")
        );
    }
    desk.run("odds a.scn --keep-going --shard 1/1 --out 1.json").expect(0);
    assert_eq!(desk.run("merge 1.json --csv a.csv --json").expect(0).json()["left_out"][0]["line"], 1);
    assert_eq!(desk.read("a.csv").matches("`dye`").count(), 2);
    desk.pipe("expect \"it\" dead\n", "console a.scn --keep-going").expect(0).says("`dye`");
    desk.run("check --keep-going").expect(1);
}
