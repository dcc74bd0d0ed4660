//! The questions that are one command: `armor`, `table`, `cover`, `list` and `test`.

use serde_json::{Value, json};

use crate::support::{Desk, shared};

const KINDS: &str = r#"{patterns {"box" {on pierce {if rand 0.5 {components "body" disable work}}}}}
    {materials {"slippery" {ricochet {chance {0 0.25} {90 0.25}}}}}
    {entity "ball" {volume "body" {sphere 1} {thickness 50}}}
    {entity "box" {props "vehicle"} {component "body"}
      {volume "body" {box 4 2 1} {position 0 0 0.5}
        {thickness 100
          {left 10}}}}
    {entity "glancing" {volume "body" {box 1 1 1} {thickness 500} {material "slippery"}}}
    {entity "bad_box" {props "vehicle"} {volume "body" {box 1 1}}}
    {round "dart" {penetration 100}}
    {round "tired" {penetration {0 60} {1000 0}}}"#;

fn desk() -> Desk {
    Desk::new().with("kinds.set", KINDS)
}

#[track_caller]
fn assert_near(found: &Value, wanted: f64, tolerance: f64) {
    assert!((found.as_f64().unwrap() - wanted).abs() <= tolerance, "{found} for {wanted}");
}

#[test]
fn armor_has_the_shares_that_are_worked_out_on_paper() {
    let desk = desk();
    let armor = |line: &str| desk.run(&format!("armor kinds.set --json {line}")).expect(0).json();
    // It gets in within 60 degrees of the normal.
    let ball = armor("--target ball --weapon dart --range 100 --bearing 33 --elevation 20");
    assert_near(&ball["area"], std::f64::consts::PI, 0.01);
    assert_near(&ball["shares"]["pierces"], 0.75, 0.005);

    // From 30 degrees it shows 2 cos 30° m² of its front, and 4 sin 30° of its left.
    let askew = armor("--target box --weapon tired --range 100 --bearing 30");
    assert_near(&askew["area"], 3.732, 0.01);
    assert_near(&askew["shares"]["pierces"], 2.0 / 3.732, 0.005);
    assert_near(&askew["shares"]["stopped"], 1.732 / 3.732, 0.005);
    assert_eq!(askew["greatest_ranges"]["left"], json!({"in_places": 833.0, "over_half": 833.0}));
    assert_eq!(askew["greatest_ranges"]["right"], json!({"in_places": null, "over_half": null}));
    assert_near(&armor("--target box --weapon tired --range 900 --bearing 90")["shares"]["pierces"], 0.0, 0.0);
    assert_near(&armor("--target glancing --weapon dart --range 9 --bearing -45")["shares"]["ricochets"], 0.25, 1e-6);

    desk.run("armor kinds.set --target box --weapon tired --range 100 --bearing 30 --report a.html")
        .expect(0)
        .says("....####");
    assert!(["kinds.set:6", "kinds.set:7"].iter().all(|line| desk.read("a.html").contains(line)));
    desk.run("armor kinds.set --target bol --weapon dart").expect(2).says("there are: box, ball");
    desk.run("armor kinds.set --target ball --weapon drat").expect(2).says("there are: dart, tired");
    desk.run("armor kinds.set --target ball --weapon dart --range -5").expect(2).says("between 0.01 and 30000");
    let by_jet = desk.run("armor --target tank --weapon rocket --range 50 --turret 90 --json").expect(0).json();
    assert!(
        by_jet["shares"]["pierces"].as_f64() > Some(0.3) && by_jet["greatest_ranges"]["left"]["in_places"] == "any",
        "{by_jet}"
    );
}

#[test]
fn armor_gives_a_shaped_charge_the_penetration_of_its_jet() {
    let listed = Desk::new().run("list rocket --json").expect(0).json()["ammunition"][0]["penetration"][1].take();
    let map = Desk::new().run("armor --target tank --weapon rocket --json").expect(0).json();
    assert!(listed.as_f64().unwrap() > 50.0 && map["penetration"] == listed, "{listed} {map}");
}

#[test]
fn a_shot_at_a_point_goes_by_the_targets_own_frame() {
    let scenario = r#"{scenario {duration 1} {round "dart" {penetration 50}}
      {entity "pair" {volume "fore" {box 1 1 1} {position 1 0 0.5}} {volume "aft" {box 1 1 1} {position -1 0 0.5}}}
      {patterns {"pair" {on pierce {if volume "fore" {set "fore"} else {set "aft"}}}}}
      {place "pair" "pair" {position 7 3 0} {rotation 120 0 0}}
      {at 0 {shoot "dart" at "pair" range 20 bearing 90 aim point -1 0.5 0.5}}
      {expect "pair" "aft"} {expect "pair" not "fore"}}"#;
    Desk::new().with("a.scn", scenario).run("run a.scn").expect(0);
}

#[test]
fn armor_agrees_with_single_rounds_at_a_real_t34() {
    let Some(gem) = shared("data/gem") else { return };
    let paths = ["as2", "as2-tanks"].map(|folder| gem.join(folder).display().to_string());
    for (range, bearing) in [(30, 0), (90, 35), (130, 90)] {
        let scenario = format!(
            r#"{{scenario {{resources "{}" "{}"}} {{duration 3}} {{place "tank" "t34_l11"}}
              {{at 0 {{shoot "75mm_pak40" ammo "ap" at "tank" range {range} bearing {bearing} aim anywhere}}}}
              {{at 2 {{with "tank" {{if ricocheted else pierced {{set "direct"}}}}}}}} {{outcome "pierces" "tank" "direct"}}
              {{outcome "ricochets" "tank" ricocheted}}}}"#,
            paths[0], paths[1]
        );
        let desk = Desk::new().with("a.scn", scenario);
        let fired = desk.run("odds a.scn --trials 500 --json").expect(0).json();
        let line = format!("--target t34_l11 --weapon 75mm_pak40 --ammo ap --range {range} --bearing {bearing}");
        let map = desk.run(&format!("armor {} {line} --json", paths.join(" "))).expect(0).json();
        assert!((0.1..0.9).contains(&map["shares"]["pierces"].as_f64().unwrap()), "{map}");
        // A round that glances off the hull into the turret counts as a ricochet.
        for share in ["pierces", "ricochets"] {
            assert_near(&fired["points"][0]["outcomes"][share]["p"], map["shares"][share].as_f64().unwrap(), 0.06);
        }
    }
}

#[test]
fn a_table_has_a_row_for_each_pair_and_a_broken_one_has_its_reason() {
    let desk = desk();
    let line = "table kinds.set --weapons tired --targets *box --ranges 100 --bearings 0,90 --trials 400";
    let table = desk.run(&format!("{line} --json --csv t.csv --report t.html")).expect(0).json();
    let [broken, _, front, side] = &table["rows"].as_array().unwrap()[..] else { panic!("{table}") };
    assert!(broken["note"].as_str().unwrap().contains("kinds.set:9") && broken["pierce"].is_null(), "{broken}");
    assert_eq!(
        [&front["pierce"], &front["knock_out"], &front["hits_median"]],
        [&json!(0.0), &json!(0.0), &Value::Null]
    );
    assert_near(&side["pierce"], 1.0, 0.0);
    assert_near(&side["knock_out"], 0.5, 0.08);
    assert!(desk.read("t.csv").contains("weapon,ammo,target,range,bearing,pierce,knock_out,hits_median,note"));
    desk.run(line).expect(0).says("0% 0% >10").says("What can't be run");

    for index in 1..=3 {
        desk.run(&format!("{line} --shard {index}/3 --out {index}.json --threads 1")).expect(0);
    }
    assert_eq!(desk.run("merge 3.json 1.json 2.json --json").expect(0).json()["rows"], table["rows"]);
    desk.run("merge 3.json 1.json").expect(2).says("2/3");
    desk.run("table kinds.set --weapons tired --targets bx").expect(2).says("there are: box");
}

#[test]
fn a_table_with_an_overlay_has_only_what_that_changes() {
    let thinner = r#"{entity "box" {props "vehicle"} {component "body"}
        {volume "body" {box 4 2 1} {position 0 0 0.5} {thickness 100 {left 10} {front 20}}}}"#;
    let desk = desk().with("mod.set", thinner);
    let table = desk.run(
        "table kinds.set --weapons tired --targets box,ball --ranges 100 --bearings 0,90,180 --overlay mod.set --json",
    );
    let rows = table.expect(0).json()["rows"].clone();
    assert_eq!(rows.as_array().unwrap().len(), 1, "{rows}");
    assert_eq!([&rows[0]["bearing"], &rows[0]["before"]["pierce"], &rows[0]["pierce"]], [0.0, 0.0, 1.0]);
    desk.run("bench kinds.set --keep-going --overlay mod.set")
        .expect(0)
        .says("with --keep-going --overlay mod.set")
        .says("against a result");
}

#[cfg(unix)]
#[test]
fn an_interrupted_table_goes_on_where_it_stopped() {
    use std::io::{BufRead, BufReader};

    // The second target draws a warning, which shows that its row has been counted.
    let kinds = r#"{patterns {"b" {on bullet_hit {tear bone "nothing" props "part"}}}} {round "dart" {penetration 5}}
        (define "kind" {entity "%0" {volume "body" {box 1 1 1} {thickness 9}}}) ("kind" args a) ("kind" args b) ("kind" args c)
        ("kind" args d) ("kind" args e) ("kind" args f) ("kind" args g) ("kind" args h)"#;
    let desk = Desk::new().with("kinds.set", kinds);
    let line = "table kinds.set --weapons dart --targets a,b,c,d,e,f,g,h --bearings 0 --trials 400 --json --threads 1";
    let mut child = desk.command(line).spawn().unwrap();
    let mut errors = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(errors.any(|line| line.unwrap().contains("nothing")));
    std::process::Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
    let stopped = crate::support::Output::from(child.wait_with_output().unwrap()).expect(130).json();
    assert!((2..8).contains(&stopped["rows"].as_array().unwrap().len()) && stopped["interrupted"] == true);

    let resumed = desk.run(line).expect(0).says("going on from").json();
    assert_eq!(resumed, desk.run(line).expect(0).json());
    assert_eq!(std::fs::read_dir(desk.path("")).unwrap().count(), 1);
}

#[test]
fn cover_saves_men_from_bursts_and_bullets() {
    let rows = |line: &str| Desk::new().run(&format!("cover {line} --json")).expect(0).json()["rows"].clone();
    let burst = rows("--weapon mortar_81 --cover concrete_wall --distances 0.5,2,30 --trials 20");
    assert_eq!([&burst[3]["pose"], &burst[4]["pose"], &burst[5]["pose"]], ["standing", "squatting", "lying"]);
    assert!(burst[0]["covered"].is_null() && burst[0]["note"].is_string());
    assert_eq!([&burst[5]["open"], &burst[5]["covered"], &burst[8]["open"]], [1.0, 0.0, 0.0], "{burst}");
    let bullet = rows("--weapon rifle --cover sandbags --distances 50");
    assert!(bullet[2]["open"].as_f64() > Some(0.0) && bullet[2]["covered"] == 0.0, "{bullet}");
}

#[test]
fn list_finds_names_by_their_parts() {
    let desk = desk();
    let found = desk.run("list kinds.set BOX --json").expect(0).json();
    assert_eq!([&found["vehicles"][0]["name"], &found["unusable"][0]], ["box", "bad_box"]);
    assert_eq!(found["ammunition"], json!([]));
    assert_eq!(
        desk.run("list kinds.set tir --json").expect(0).json()["ammunition"][0]["penetration"],
        json!([60.0, 57.0, 54.0, 30.0])
    );
    let desk = desk
        .with("men.set", r#"{entity "walker" {props "human"} {chassis "human"}} {entity "wagon" {chassis "wheel"}}"#);
    let vehicles = &desk.run("list men.set --json").expect(0).json()["vehicles"];
    assert_eq!(vehicles.as_array().unwrap().iter().map(|own| &own["name"]).collect::<Vec<_>>(), ["wagon"]);
    desk.run("list").expect(0).says("sandbags").says("28000").says("mortar_81");
    desk.run("list sandbgas").expect(1).says("the nearest are sandbags");
}

#[test]
fn test_runs_a_folder_and_odds_are_held_to_their_ranges() {
    let coin = |bounds: &str| {
        format!(
            r#"{{scenario {{patterns {{"coin" {{on spawn {{if rand 0.5 {{set "heads"}}}}}}}}}} {{entity "coin"}} {{place "coin" "coin"}}
            {{outcome "<heads>" "coin" "heads"}} {{measure "count" count "coin" "heads"}}
            {bounds}}}"#
        )
    };
    let desk = (Desk::new().with(
        "t/fair.scn",
        coin(r#"{expect chance "<heads>" from 0.49 to 0.51} {expect mean "count" from 0 to 0.5}"#),
    ))
    .with("t/deep/loaded.scn", coin(r#"{expect chance "<heads>" from 0.6 to 1}"#))
    .with("t/typo.scn", coin(r#"{expect mean "cuont" from 0 to 1}"#));
    let results =
        desk.run("test t --json --junit junit.xml --report t.html").expect(1).says("did you mean `count`").json();
    assert_eq!([&results["passed"], &results["failed"], &results["tests"][0]["failures"][0]["line"]], [1, 2, 3]);
    let xml = desk.read("junit.xml");
    assert!(xml.contains(r#"tests="3" failures="1" errors="1""#) && xml.contains("&lt;heads&gt;"), "{xml}");
    desk.run("test --filter fair").expect(0).says("test t/fair.scn ... ok");
    desk.run("test t --filter nothing").expect(2);

    desk.run("run t/deep/loaded.scn").expect(0);
    desk.run("odds t/fair.scn").expect(0);
    desk.run("odds t/deep/loaded.scn").expect(1).says("from 0.6 to 1");
    desk.run("odds t/deep/loaded.scn --shard 1/1 --out shard.json").expect(0);
    desk.run("merge shard.json").expect(1).says("from 0.6 to 1");

    let Some(cases) = shared("cases") else { return };
    desk.run(&format!("test {0}/studies {0}/rounds", cases.display())).expect(0).says("4 passed");
}
