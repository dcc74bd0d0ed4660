//! The server of `brisance open`: who may ask, what it reads and writes, and what an edit leaves of a text.
//! `tools/page/test/workbench.test.js` drives its page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::support::{Desk, Running, parse, scenarios};

struct Workbench {
    _server: Running,
    host: String,
    /// With the token.
    path: String,
}

impl Workbench {
    /// It runs in the desk's folder `work`.
    fn open(desk: &Desk, paths: &str) -> Self {
        std::fs::create_dir_all(desk.path("work")).unwrap();
        let mut command = desk.command(&format!("open {paths} --port 0 --no-browser"));
        let mut server = Running(command.current_dir(desk.path("work")).spawn().unwrap());
        let mut address = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut address).unwrap();
        let (host, path) = address.trim_end().strip_prefix("http://").expect(&address).split_once('/').unwrap();
        Self { _server: server, host: host.to_owned(), path: format!("/{path}") }
    }

    /// Returns the status and the body.
    fn send(&self, method: &str, path: &str, headers: &str, body: &str) -> (u32, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let content = format!("content-type: application/json\r\ncontent-length: {}", body.len());
        write!(stream, "{method} {path} HTTP/1.0\r\n{headers}\r\n{content}\r\n\r\n{body}").unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    /// Returns the last answer.
    fn ask(&self, call: Value) -> Value {
        let (status, body) = self.send("POST", &self.path, &format!("host: {}", self.host), &call.to_string());
        assert_eq!(status, 200, "{body}");
        serde_json::from_str(body.lines().last().unwrap()).unwrap()
    }

    fn stage(&self, text: &str) -> Value {
        self.ask(json!({"call": "stage", "sheet": {"path": "a.scn", "text": text, "knobs": []}, "meshes": []}))
    }

    #[track_caller]
    fn edited(&self, text: &str, edit: Value) -> String {
        let answer = self.ask(json!({"call": "edit", "text": text, "edit": edit}));
        answer["text"].as_str().unwrap_or_else(|| panic!("{answer}")).to_owned()
    }

    fn save(&self, [from, to]: [&str; 2], text: &str, stamp: &Value) -> Value {
        self.ask(json!({"call": "save", "from": from, "to": to, "text": text, "stamp": stamp}))
    }
}

#[track_caller]
fn assert_refused(answer: &Value, why: &str) {
    assert!(answer["failure"].to_string().contains(why), "{answer}");
}

#[test]
fn only_the_page_with_the_token_is_answered() {
    let desk = Desk::new();
    let bench = Workbench::open(&desk, "");
    let (own, port) = (format!("host: {}", bench.host), bench.host.strip_prefix("127.0.0.1:").unwrap());
    for (method, body) in [("GET", ""), ("POST", r#"{"call": "shelf"}"#)] {
        let status = |path: &str, headers: &str| bench.send(method, path, headers, body).0;
        assert_eq!(status(&bench.path, &own), 200);
        assert_eq!(status(&bench.path, &format!("host: localhost:{port}\r\norigin: http://localhost:{port}")), 200);
        for path in ["/", "/?token=", &bench.path[..bench.path.len() - 1], "/../a.scn"] {
            assert_eq!(status(path, &own), 403, "{path}");
        }
        for foreign in [
            format!("host: example.com:{port}"),
            "host: 127.0.0.1:1".to_owned(),
            "accept: */*".to_owned(),
            format!("{own}\r\norigin: http://example.com"),
            format!("{own}\r\norigin: null"),
            format!("{own}\r\norigin: http://127.0.0.1:1"),
        ] {
            assert_eq!(status(&bench.path, &foreign), 403, "{foreign}");
        }
    }
    assert_ne!(Workbench::open(&desk, "").path, bench.path);
}

#[test]
fn nothing_outside_the_named_folders_is_read() {
    let desk = Desk::new()
        .with("mod/own.set", r#"{entity "own"}"#)
        .with("secret/a.scn", "{scenario {hush}}")
        .with("secret/set/interaction.set", "{hush}")
        .with("secret/a.obj", "hush")
        .with("secret/a.pak", crate::support::zip(&[("set/interaction.set", b"{hush}")]));
    let bench = Workbench::open(&desk, "../mod");
    assert!(bench.stage(r#"{scenario {rules "../mod/own.set"} {place "a" "own"}}"#)["hash"].is_string());
    let mut blocks = vec![
        r#"{rules "../secret/set/interaction.set"}"#,
        r#"(include "../mod/../secret/a.scn")"#,
        r#"{resources "../secret"}"#,
        r#"{resources "../secret/a.pak"}"#,
        r#"{entity "a" {model "../secret/a.obj"}} {place "a" "a"}"#,
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(desk.path("secret"), desk.path("work/link")).unwrap();
        blocks.push(r#"(include "link/a.scn")"#);
    }
    for block in blocks {
        let answer = bench.stage(&format!("{{scenario {block}}}"));
        assert_refused(&answer, "lies outside");
        assert!(!answer.to_string().contains("hush"), "{answer}");
    }
    assert_refused(&bench.ask(json!({"call": "read", "path": "../secret/a.scn"})), "lies outside");
    assert_refused(&bench.ask(json!({"call": "read", "path": "../mod/own.set"})), "is no scenario");
}

#[test]
fn only_scenarios_in_the_working_folder_are_written_and_none_is_lost() {
    let desk =
        Desk::new().with("work/old.scn", "; Mine\r\n{scenario}\r\n").with("work/a.set", "").with("mod/a.scn", "");
    let bench = Workbench::open(&desk, "../mod");
    let save = |to, stamp| bench.save(["old.scn", to], "; Ours\n{scenario}\n", stamp);
    for (path, why) in [
        ("../mod/b.scn", "outside the working folder"),
        ("nowhere/../../b.scn", "doesn't exist"),
        ("a.set", "is no scenario"),
        ("b.txt", "is no scenario"),
        ("old.scn", "exists already"),
    ] {
        assert_refused(&save(path, &Value::Null), why);
    }
    #[cfg(unix)]
    for (link, target, why) in [("out.scn", "mod/new.scn", "outside"), ("set.scn", "work/a.set", "is no scenario")] {
        std::os::unix::fs::symlink(desk.path(target), desk.path("work").join(link)).unwrap();
        assert_refused(&save(link, &Value::Null), why);
    }

    let read = bench.ask(json!({"call": "read", "path": "old.scn"}));
    assert_eq!(read["text"], "; Mine\n{scenario}\n");
    let saved = save("old.scn", &read["stamp"]);
    assert_eq!(desk.read("work/old.scn"), "; Ours\r\n{scenario}\r\n");
    let desk = desk.with("work/old.scn", "; Hers\r\n{scenario}\r\n");
    assert_refused(&save("old.scn", &saved["stamp"]), "has changed on the disk");
    assert_eq!(desk.read("work/old.scn"), "; Hers\r\n{scenario}\r\n");
}

#[test]
fn a_scenario_that_is_saved_in_another_folder_keeps_its_files() {
    let text = r#"{scenario {resources "."} {rules "kinds/own.set"} (include "more.inc") {place "kinds" "own"}}"#;
    let desk = Desk::new().with("mod/kinds/own.set", r#"{entity "own"}"#).with("mod/more.inc", "{duration 1}");
    Workbench::open(&desk, "../mod").save(["../mod/a.scn", "a.scn"], text, &Value::Null);
    assert_eq!(
        desk.read("work/a.scn"),
        r#"{scenario {resources "../mod"} {rules "../mod/kinds/own.set"} (include "../mod/more.inc") {place "kinds" "own"}}"#
    );
    desk.run("run work/a.scn").expect(0);
}

const SCENE: &str = r#"; The head.
{scenario
  (define "gap" 3)
  {duration 2}  ; short

  {place "man" "soldier" {position ("gap") 0.50 0}} ; he
  {place "bags" "sandbags"
    ; Why it is here.
    {## {position 9 9 9}}
    {rotation 90 0 0}}

  {at 1 {blast c4 ("gap") r0 1 r1 5 position 0 0 0.5} {with "man" {say "ouch"}}}
  {every 0.5 times 2 {detonate "grenade" position 9 0 0}}
  {outcome "dies" "man" dead}}
"#;

#[test]
fn an_edit_changes_its_own_words_and_no_others() {
    let desk = Desk::new();
    let bench = Workbench::open(&desk, "");
    let bags = &SCENE[SCENE.find(r#"{place "bags""#).unwrap()..SCENE.find("\n\n  {at 1").unwrap()];
    for (edit, old, new) in [
        (json!({"verb": "move", "thing": 0, "by": [0.0, 0.1, 0.0]}), "0.50 0", "0.6 0"),
        (json!({"verb": "move", "thing": 0, "by": [-1.5, 0.0, 0.0]}), r#"("gap") 0.50"#, r#"(+ ("gap") -1.5) 0.50"#),
        (json!({"verb": "move", "thing": 1, "by": [1.0, 2.0, 0.0]}), "90 0 0}", "90 0 0} {position 1 2 0}"),
        (json!({"verb": "turn", "thing": 1, "by": 15.0}), "rotation 90", "rotation 105"),
        (json!({"verb": "move", "thing": 2, "by": [2.0, 0.0, 1.0]}), "position 0 0 0.5", "position 2 0 1.5"),
        (json!({"verb": "set", "thing": 2, "word": "r1", "value": 7.5}), "r1 5", "r1 7.5"),
        (json!({"verb": "set", "thing": 2, "word": "at", "value": 1.5}), "at 1 ", "at 1.5 "),
        (json!({"verb": "remove", "thing": 1}), bags, "; Why it is here.\n    {## {position 9 9 9}}"),
        (json!({"verb": "remove", "thing": 2}), r#" {blast c4 ("gap") r0 1 r1 5 position 0 0 0.5}"#, ""),
        (json!({"verb": "remove", "thing": 3}), "\n  {every 0.5 times 2 {detonate \"grenade\" position 9 0 0}}", ""),
        (
            json!({"verb": "place", "kind": "car", "position": [5.0, 6.0, 0.0]}),
            "90 0 0}}",
            "90 0 0}}\n  {place \"car\" \"car\" {position 5 6 0}}",
        ),
        (
            json!({"verb": "charge", "round": "he_75", "position": [5.0, 6.0, 0.0]}),
            "9 0 0}}\n  {outcome",
            "9 0 0}}\n  {at 0.5 {detonate \"he_75\" position 5 6 0.2}}\n  {outcome",
        ),
    ] {
        let text = bench.edited(SCENE, edit.clone());
        assert_eq!(text, SCENE.replacen(old, new, 1), "{edit}");
        parse(&text);
    }
    let nudge = json!({"verb": "move", "thing": 0, "by": [1.0, 0.0, 0.0]});
    assert!(bench.edited(&bench.edited(SCENE, nudge.clone()), nudge.clone()).contains(r#"(+ ("gap") 2) 0.50"#));
    let ask = |text: &str, edit: Value| bench.ask(json!({"call": "edit", "text": text, "edit": edit}));
    assert_refused(&ask(SCENE, json!({"verb": "set", "thing": 2, "word": "c4", "value": 1})), "comes from a macro");
    for text in ["", "}", "{scenario", "{scenario {place}}}", "{scenario {at}}", &"{".repeat(100_000)] {
        assert!(ask(text, nudge.clone())["failure"].is_array());
    }
}

#[test]
fn what_is_put_down_and_removed_again_leaves_every_word_and_comment() {
    let desk = Desk::new();
    let bench = Workbench::open(&desk, "");
    let words = |text: &str| text.split_whitespace().collect::<String>();
    for path in scenarios() {
        let text = brisance_rules::source::decode(&std::fs::read(&path).unwrap());
        for edit in [
            json!({"verb": "place", "kind": "tree", "position": [1, 2, 0]}),
            json!({"verb": "charge", "position": [1, 2, 0]}),
        ] {
            let added = bench.ask(json!({"call": "edit", "text": text, "edit": edit}));
            let longer = added["text"].as_str().unwrap_or_else(|| panic!("{}: {added}", path.display()));
            let again = bench.edited(longer, json!({"verb": "remove", "thing": added["added"]}));
            assert_eq!(words(&again), words(&text), "{}", path.display());
        }
    }
}

#[test]
fn kept_knobs_give_the_run_that_they_gave_when_turned() {
    let text = r#"{scenario {library} (define "charge" 2) {duration 2}
      {entity "hedge" {volume "body" {box 0.6 6 2} {position 0 0 1} {thickness 5}}}
      {patterns {"hedge" {blast_absorption 1}}}
      {place "hedge" "hedge" {position 3 0 0}} {place "bags" "sandbags" {position -2 0 0}}
      {place "man" "soldier" {position -3 0 0} {repeat 2 7 0 0}} {place "tank" "tank" {position 0 20 0}}
      {at 0.5 {blast c4 ("charge") r0 2 r1 7 position 0 0 0.5} {shoot "ap_45" at "tank" range 50 bearing 90}}}"#;
    let knobs = [
        ["charge", "3"],
        ["hedge.blast_absorption", "0.3"],
        ["hedge.body.thickness", "9"],
        ["sandbag.blast_absorption", "0.1"],
        ["tank.hull.thickness.left", "20"],
        ["tank.turret.thickness.front", "30"],
        ["tank.turret", "45"],
        ["ap_45.penetration", "35"],
        ["blast_model", "line"],
        ["corner_factor", "0.5"],
    ];
    let desk = Desk::new();
    let bench = Workbench::open(&desk, "");
    let sheet = json!({"path": "a.scn", "text": text, "knobs": knobs});
    let kept = bench.ask(json!({"call": "keep", "sheet": sheet}));
    assert_eq!(kept["knobs"], json!([]), "{kept}");
    let turned = bench.ask(json!({"call": "stage", "sheet": sheet, "meshes": []}));
    let run = desk.with("kept.scn", kept["text"].as_str().unwrap()).run("run kept.scn --json").expect(0).json();
    assert_eq!(run["hash"], turned["hash"]);
    assert_ne!(run["hash"], bench.stage(text)["hash"]);
}

#[test]
fn a_scene_on_loaded_content_is_the_one_that_is_loaded_afresh() {
    let extras = brisance::Content::builder();
    let mut restaged_count = 0;
    for path in scenarios() {
        let text = brisance_rules::source::decode(&std::fs::read(&path).unwrap());
        let fresh = brisance::Scenario::parse(&path, &text, &extras).unwrap();
        let bare = brisance::Scenario::parse(&path, "{scenario}", &extras).unwrap();
        let Some(restaged) = bare.restage(&path, &text).or_else(|| fresh.restage(&path, &text)) else { continue };
        let gist = |scenario: &brisance::Scenario| {
            let mut run = scenario.start(1);
            (0..20).for_each(|_| run.step().unwrap());
            (
                scenario.hash(),
                run.world().full_hash(),
                scenario.warnings().iter().map(ToString::to_string).collect::<Vec<_>>(),
            )
        };
        assert_eq!(gist(&restaged.unwrap()), gist(&fresh), "{}", path.display());
        restaged_count += 1;
    }
    assert!(restaged_count > 50, "{restaged_count}");
}

#[test]
fn a_path_that_is_missing_and_a_port_that_is_taken_are_errors() {
    let desk = Desk::new();
    desk.run("open nowhere --no-browser --port 0").expect(2).says("there is no file or folder \"nowhere\"");
    let bench = Workbench::open(&desk, "");
    desk.run(&format!("open --no-browser --port {}", bench.host.split_once(':').unwrap().1))
        .expect(2)
        .says("can't listen");
}
