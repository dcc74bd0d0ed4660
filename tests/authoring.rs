//! `explain`, `diff`, `--why`, `--watch`, `console` and `new`, as an author calls them.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::support::{Desk, Running, shared};

const RULES: &str = r#"(define "dent" {tags add "%0"})
{patterns
  {"steel" {friction 0.2} {on pierce ("dent" args steel)}}
  {"vehicle" {friction 0.7} {on pierce overload {inherited} ("dent" args vehicle)}}
  {"tank" {on pierce {if volume "hull" {if rand 1 {call "wreck"}}}} {on "wreck" {die}}}
  {"wood" {on pierce {delete}}}}
{entity "tank" {props "steel vehicle"} {volume "hull" {box 2 2 2} {position 0 0 1} {thickness 40}}}
(define "shell" {round "%0" {penetration (* %1 2)} {speed 800}})
("shell" args ap 50) ("shell" args weak 10)
"#;
const DUEL: &str = r#"{scenario {rules "rules.set"} {duration 1}
  {place "tank" "tank"} {place "other" "tank" {position 0 9 0}}
  {at 0.5 {shoot "ap" from -9 0 1 to 0 0 1}}}"#;

fn desk() -> Desk {
    Desk::new().with("rules.set", RULES).with("duel.scn", DUEL)
}

fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

#[test]
fn explain_gives_the_handlers_in_running_order() {
    let desk = desk();
    let json = desk.run("explain rules.set --entity tank --json").expect(0).json();
    assert_eq!(column(&json["patterns"], "name"), json!(["steel", "vehicle", "tank"]));
    assert_eq!(
        json["parameters"]["friction"],
        json!({"value": 0.7, "pattern": "vehicle", "file": "rules.set", "line": 4})
    );
    let pierce = &json["events"]["pierce"];
    assert_eq!(column(pierce, "line"), json!([5, 4]));
    assert_eq!(pierce[1]["inherited"][0]["text"], r#"{on pierce {tags add "steel"}}"#);

    let later = desk.run("explain rules.set --entity tank --dialect as2 --event pierce --json").expect(0).json();
    assert_eq!(column(&later["events"]["pierce"], "line"), json!([4, 5]));
    desk.run("explain rules.set --props tank --bytecode").expect(0).says("raise").says("else to").says("rules.set:5");
    desk.run("explain rules.set --weapon ap").expect(0).says("100");
    desk.run("explain duel.scn --list").expect(0).says("tank").says("weak");
    desk.run("explain rules.set --entity tnak").expect(2).says("`tank`");
    desk.run("explain rules.set --props tank --event peirce").expect(2).says("`pierce`");
}

#[test]
fn diff_follows_a_macro_to_all_that_it_changes() {
    let edited = RULES.replace("(* %1 2)", "(* %1 3)").replace(r#"args steel)"#, r#"args iron)"#);
    let root = |text: &str| format!("; only a comment\n{text}");
    let desk = Desk::new()
        .with("game/set/interaction.set", RULES)
        .with("same/set/interaction.set", root(RULES))
        .with("mod/set/interaction.set", root(&edited));
    assert_eq!(desk.run("diff game --overlay same --json").expect(0).json()["changes"], json!([]));
    let changes = desk.run("diff game --overlay mod --json").expect(0).json()["changes"].take();
    assert_eq!(column(&changes, "name"), json!(["shell", "\"steel\" on pierce"]));
    assert_eq!(column(&changes[0]["effects"], "name"), json!(["ap", "weak"]));
    assert_eq!(changes[1]["used_by"], json!(["tank"]));
    desk.run("diff game --overlay mod").expect(0).says("100").says("150").says("+{on pierce {tags add \"iron\"}}");
}

#[test]
fn diff_shows_only_the_points_of_a_table_that_differ() {
    let round = |middle| format!(r#"{{round "ap" {{penetration {{0 90}} {{100 {middle}}} {{200 70}}}}}}"#);
    let desk = Desk::new().with("game/set/entities.set", round(80)).with("mod/set/entities.set", round(85));
    desk.run("diff game --overlay mod").expect(0).says("..., 80 mm at 100 m, ... -> ..., 85 mm at 100 m, ...");
}

#[test]
fn diff_misses_no_edit_to_a_kind_and_no_change_of_order() {
    let text = r#"{materials {"steel" {physics {friction 0.1}}}} {patterns {"wood" {friction 0.2}} {"box" {friction 0.9}}}
        {entity "e" {mass 1} {bone "b"} {component "c" {able work repair}} {volume "v" {capsule 1 3} {material "steel"}}}"#;
    for (old, new, shown) in [
        (
            r#"{"wood" {friction 0.2}} {"box" {friction 0.9}}"#,
            r#"{"box" {friction 0.9}} {"wood" {friction 0.2}}"#,
            r#"-> "box", "wood""#,
        ),
        ("friction 0.1", "friction 0.4", "friction 0.1, ... -> friction 0.4"),
        ("{mass 1}", "{mass 1} {frozen}", "-> frozen"),
        ("work repair", "work break_by_pierce", "break_by_pierce"),
        ("{capsule 1 3}", "{cylinder 1 3}", "capsule 1 3"),
        ("{capsule 1 3}", "{capsule 1 3} {position 0 0 9} {rotation 45 0 0}", "at 0 0 9; turned 45 0 0"),
        (
            "{capsule 1 3}",
            r#"{capsule 1 3} {able {blast 0}} {tags "z"} {component "c"}"#,
            "tags z; of c; material steel; without blast",
        ),
        (r#"{bone "b"}"#, r#"{bone "b" {position 1 0 0}}"#, "other details"),
    ] {
        let desk = Desk::new().with("game/set/entities.set", text).with("mod/set/entities.set", text.replace(old, new));
        desk.run("diff game --overlay mod").expect(0).says(shown).says("\n1 change");
    }
}

#[test]
fn explain_and_diff_know_a_real_game() {
    let Some(_) = shared("data/gem/as2-tanks") else { return };
    let (desk, game) = (Desk::new(), "@../shared/data/gem/as2 @../shared/data/gem/as2-tanks");
    desk.run(&format!("explain {game} --weapon 75mm_pak40 --ammo ap")).expect(0).says("penetration");
    desk.run(&format!("explain {game} --entity t34_l11 --event pierce")).expect(0).says("tank_medium.inc:1");
    assert_eq!(
        desk.run(&format!("diff {game} --overlay @../shared/data/gem/as2-tanks --json")).json()["changes"],
        json!([])
    );
}

#[test]
fn why_leads_from_the_shot_to_the_death() {
    let desk = desk();
    let json = desk.run("run duel.scn --why tank --json").expect(0).json();
    let mut steps = json["why"].as_array().unwrap().iter();
    for (text, line) in [
        ("ap", json!(3)),
        ("hull", Value::Null),
        ("pierce", json!(5)),
        ("rand 1", json!(5)),
        ("wreck", json!(5)),
        ("{die}", json!(5)),
        ("dies", Value::Null),
    ] {
        let is_it = |step: &Value| step["text"].as_str().unwrap().contains(text) && step["line"] == line;
        assert!(steps.any(is_it), "no {text:?} in its turn: {:#}", json["why"]);
    }
    assert_eq!(json["hash"], desk.run("run duel.scn --json").json()["hash"]);
    desk.run("run duel.scn --why other").expect(0).says("nothing has reached other");
    desk.run("run duel.scn --why tnak").expect(2).says("`tank`");
}

#[test]
fn watch_outlives_a_broken_edit_and_shows_the_change() {
    let desk = desk();
    let (reader, writer) = std::io::pipe().unwrap();
    let child = desk.command("run duel.scn --watch").stdout(writer.try_clone().unwrap()).stderr(writer).spawn();
    let (_running, mut lines) = (Running(child.unwrap()), BufReader::new(reader).lines());
    let mut wait_for = |text: &str| lines.by_ref().map(Result::unwrap).find(|line| line.contains(text)).expect(text);
    wait_for("watching");
    let desk = desk.with("rules.set", RULES.replace("{die}", "{dye}"));
    wait_for("unknown-action");
    wait_for("watching");
    let _desk = desk.with("rules.set", RULES.replace("ap 50", "ap 5"));
    wait_for("the result has changed");
    assert!(wait_for("- tank").contains("dead"));
}

#[test]
fn the_console_obeys_a_pipe() {
    let desk = desk();
    let script = "select other\ndebugevent 1\ndebugpierce 1\nshoot \"ap\" from -9 9 1 to 0 9 1\nstep 2\nexpect \"other\" dead\n\
        expect \"tank\" not dead\nireload\nrun\nexpect \"tank\" dead\nspawn tank 0 20 0\n{set \"seen\"}\ninspect\n";
    let output = desk.pipe(script, "console duel.scn").expect(0);
    output.says("hull").says("\"wreck\"").says("reloaded").says("tick 60").says("seen");
    desk.pipe("expect \"tank\" dead\n", "console duel.scn").expect(1);
    desk.pipe("stpe\nstep 3\n", "console duel.scn").expect(2).says("`step`").says("tick 3");
    desk.pipe("run 1.2\nselect *\ndebug show animation\n", "console @examples/duel.scn")
        .expect(0)
        .says("s_1hAttack  playing");
}

#[test]
fn new_writes_a_scenario_whose_own_advice_works_and_never_overwrites() {
    let desk = Desk::new().with("mine.scn", "mine");
    desk.run("new mine").expect(2).says("exists");
    assert_eq!(desk.read("mine.scn"), "mine");
    desk.run("new deep/first").expect(0);
    desk.run("check deep/first.scn --deny-warnings").expect(0);
    desk.run("new").expect(0);
    desk.run("run scenario.scn --why man_1").expect(0);
    desk.run("odds scenario.scn --vary charge=1..5:3 --trials 20").expect(0).says("all live");
}

#[test]
fn warnings_can_be_allowed_or_denied() {
    let (desk, file) = (Desk::new(), "@tests/lints/no-handler.scn");
    desk.run(&format!("check {file}")).expect(0).says("2 warnings");
    desk.run(&format!("check {file} --deny-warnings")).expect(1);
    desk.run(&format!("check {file} --deny-warnings --allow no-handler")).expect(0);
    desk.run("check @tests/lints/wrong-dialect.scn --allow wrong-dialect").expect(1).says("`get_off`");
}

#[test]
fn output_suits_its_reader() {
    let desk = Desk::new();
    desk.run("completions bash").expect(0).says("--why");
    let has_colour = |variables: &[(&str, &str)]| {
        let mut command = desk.command("check @tests/lints/no-handler.scn");
        command.env_remove("NO_COLOR").envs(variables.iter().copied()).output().unwrap().stderr.contains(&0x1b)
    };
    let (forced, refused) = (("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1"));
    assert_eq!([has_colour(&[]), has_colour(&[forced]), has_colour(&[forced, refused])], [false, true, false]);

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let closed = desk.command("explain --entity tank").stdout(writer).output().unwrap();
    assert!(closed.status.success() && closed.stderr.is_empty());
}
