//! The language server, over its real protocol.

use std::collections::HashMap;
use std::io::BufReader;
use std::process::ChildStdout;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::support::{Desk, Running};

const ROOT: &str = r#"(define "бум" {call "взрыв"})
{patterns
  (include "parts/мины.inc")
  {"any" {on "взрыв" {delete}}}}
"#;
const PART: &str = "{\"мина\"\n  {on pierce {say \"привет 💥\"} (\"бум\")}}\n";
const PART_NAME: &str = "my mod/parts/мины.inc";
const ROOT_NAME: &str = "my mod/rules.set";

struct Editor {
    server: Running,
    answers: BufReader<ChildStdout>,
    desk: Desk,
    diagnostics: HashMap<String, Value>,
    publications: usize,
}

impl Editor {
    fn new() -> Self {
        let desk = Desk::new().with(ROOT_NAME, ROOT).with(PART_NAME, PART);
        let mut server = Running(desk.command("lsp").spawn().unwrap());
        let answers = BufReader::new(server.0.stdout.take().unwrap());
        let mut editor = Self { server, answers, desk, diagnostics: HashMap::new(), publications: 0 };
        assert_eq!(editor.request("initialize", json!({"capabilities": {}}))["capabilities"]["hoverProvider"], true);
        editor.notify("initialized", json!({}));
        let document = json!({"uri": editor.uri(PART_NAME), "languageId": "gem", "version": 1, "text": PART});
        editor.notify("textDocument/didOpen", json!({"textDocument": document}));
        editor
    }

    fn uri(&self, name: &str) -> String {
        url::Url::from_file_path(brisance_rules::source::real(&self.desk.path(name))).unwrap().into()
    }

    fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(self.server.0.stdin.as_mut().unwrap()).unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        Message::from(Request::new(1.into(), method.into(), params))
            .write(self.server.0.stdin.as_mut().unwrap())
            .unwrap();
        loop {
            let mut message =
                serde_json::to_value(Message::read(&mut self.answers).unwrap().expect("it has died")).unwrap();
            let Some(uri) = message["params"]["uri"].as_str().map(str::to_owned) else {
                assert!(message["error"].is_null(), "{message}");
                return message["result"].take();
            };
            self.publications += 1;
            self.diagnostics.insert(uri, message["params"]["diagnostics"].take());
        }
    }

    fn ask(&mut self, what: &str, line: usize, character: usize) -> Value {
        let (document, position) = (json!({"uri": self.uri(PART_NAME)}), json!({"line": line, "character": character}));
        let params = json!({"textDocument": document, "position": position, "context": {"includeDeclaration": true}});
        self.request(&format!("textDocument/{what}"), params)
    }

    /// Returns the diagnostics of the part.
    fn type_in(&mut self, text: &str) -> Value {
        let document = json!({"uri": self.uri(PART_NAME), "version": 2});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": [{"text": text}]}));
        self.ask("documentSymbol", 0, 0);
        self.diagnostics[&self.uri(PART_NAME)].clone()
    }
}

fn range(line: usize, start: usize, end: usize) -> Value {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}})
}

#[test]
fn an_included_file_is_judged_by_way_of_its_root_while_it_is_typed() {
    let mut editor = Editor::new();
    assert_eq!(editor.type_in(PART), json!([]));
    let faults = editor.type_in(&PART.replace("(\"бум\")", "{dye}"));
    assert_eq!((&faults[0]["code"], &faults[0]["range"]), (&json!("unknown-action"), &range(1, 32, 35)));
    assert_eq!(editor.diagnostics[&editor.uri(ROOT_NAME)][0]["code"], "never-raised");
    assert_eq!(editor.type_in(PART), json!([]));
    assert_eq!(editor.diagnostics[&editor.uri(ROOT_NAME)], json!([]));

    editor.request("shutdown", Value::Null);
    editor.notify("exit", Value::Null);
    assert!(editor.server.0.wait().unwrap().success());
}

#[test]
fn it_completes_explains_and_finds() {
    let mut editor = Editor::new();
    let offers = |list: Value, label: &str| list.as_array().unwrap().iter().any(|item| item["label"] == label);
    assert!(offers(editor.ask("completion", 1, 8), "pierce") && !offers(editor.ask("completion", 1, 8), "say"));
    assert!(offers(editor.ask("completion", 1, 15), "spawn") && offers(editor.ask("completion", 1, 34), "бум"));
    assert!(editor.ask("hover", 1, 8)["contents"]["value"].as_str().unwrap().contains("pierce"));
    assert_eq!(editor.ask("definition", 1, 34), json!([{"uri": editor.uri(ROOT_NAME), "range": range(0, 8, 13)}]));
    assert_eq!(editor.ask("references", 1, 34).as_array().unwrap().len(), 2);
    let outline = editor.ask("documentSymbol", 0, 0);
    assert_eq!((&outline[0]["name"], &outline[0]["children"][0]["name"]), (&json!("мина"), &json!("on pierce")));

    editor.type_in("(include \"../rules.set\")\n{\"a\" {on blast {call \"Взрыв\"}}}");
    assert_eq!(editor.ask("definition", 0, 12)[0]["uri"], editor.uri(ROOT_NAME));
    assert_eq!(editor.ask("definition", 1, 24)[0]["range"], range(3, 13, 20));
    assert_eq!(editor.ask("references", 1, 24).as_array().unwrap().len(), 3);
}

#[test]
fn it_offers_what_may_stand_there() {
    let mut editor = Editor::new();
    for (text, wanted, unwanted) in [
        ("{scenario {", "place", "if"),
        ("{scenario {entity \"e\" {", "mass", "call"),
        ("{entity \"e\" {volume \"v\" {", "thickness", "mass"),
        ("{\"a\" {", "friction", "call"),
        ("{\"a\" {on pierce {volume detach {", "impulse", "thickness"),
        ("(define \"m\" {delay 1 {", "call", "place"),
    ] {
        editor.type_in(text);
        let list = editor.ask("completion", 0, text.len());
        let offers = |label| list.as_array().unwrap().iter().any(|item| item["label"] == label);
        assert!(offers(wanted) && !offers(unwanted), "{text}");
    }
    editor.type_in("(define \"q\" {die})\n{\"a\" {on pierce (\"q\")}}");
    assert_eq!(editor.ask("hover", 1, 18)["contents"]["value"], "```\n(define \"q\" {die})\n```");
}

#[test]
fn a_file_that_changes_on_disk_is_read_again() {
    let mut editor = Editor::new();
    assert_eq!(editor.type_in(PART), json!([]));
    std::fs::write(editor.desk.path(ROOT_NAME), ROOT.replace("бум", "бах")).unwrap();
    editor.notify("workspace/didChangeWatchedFiles", json!({"changes": [{"uri": editor.uri(ROOT_NAME), "type": 2}]}));
    editor.ask("documentSymbol", 0, 0);
    assert_eq!(editor.diagnostics[&editor.uri(PART_NAME)][0]["code"], "unknown-macro");
}

#[test]
fn a_half_typed_file_never_kills_it() {
    let mut editor = Editor::new();
    for (end, _) in PART.char_indices().skip(1).take_while(|&(end, _)| end < PART.len() - 1) {
        assert_ne!(editor.type_in(&PART[..end]), json!([]), "{}", &PART[..end]);
        for what in ["completion", "hover", "definition", "references"] {
            editor.ask(what, 1, end / 2);
            editor.ask(what, 99, 99);
        }
    }
}

#[test]
fn a_burst_of_keys_is_checked_once() {
    let mut editor = Editor::new();
    editor.type_in(PART);
    let mut burst = Vec::new();
    for count in 0..50 {
        let change = json!({"text": format!("{PART}{}", " ".repeat(count))});
        let params = json!({"textDocument": {"uri": editor.uri(PART_NAME)}, "contentChanges": [change]});
        Message::from(Notification::new("textDocument/didChange".into(), params)).write(&mut burst).unwrap();
    }
    let before = editor.publications;
    std::io::Write::write_all(editor.server.0.stdin.as_mut().unwrap(), &burst).unwrap();
    // The check comes by itself, with no request to prompt it.
    assert!(matches!(Message::read(&mut editor.answers), Ok(Some(Message::Notification(_)))));
    editor.ask("documentSymbol", 0, 0);
    assert!(editor.publications - before < 5);
}

#[test]
fn a_missing_include_is_noticed_when_it_is_made() {
    for (root, include) in [("mod/set/interaction.set", "mod/set/deep/new.inc"), ("plain/a.set", "plain/Deep/NEW.inc")]
    {
        let (mut editor, text) = (Editor::new(), "{patterns (include \"deep/new.inc\")}");
        editor.desk = editor.desk.with(root, text);
        editor.notify("textDocument/didOpen", json!({"textDocument": {"uri": editor.uri(root), "text": text}}));
        editor.ask("documentSymbol", 0, 0);
        assert_eq!(editor.diagnostics[&editor.uri(root)][0]["code"], "missing-file");
        editor.desk = editor.desk.with(include, "{\"new\"}");
        editor.notify("workspace/didChangeWatchedFiles", json!({"changes": [{"uri": editor.uri(include), "type": 1}]}));
        editor.ask("documentSymbol", 0, 0);
        assert_eq!(editor.diagnostics[&editor.uri(root)], json!([]), "{root}");
    }
}

#[cfg(unix)]
#[test]
fn a_path_may_have_what_a_uri_may_not() {
    let (mut editor, text) = (Editor::new(), "{patterns (include \"b.inc\") {\"a\" {on spawn {dye}}}}");
    editor.desk = editor.desk.with("x|^[y]/a.set", text).with("x|^[y]/b.inc", "{\"b\" {on spawn {dye2}}}");
    let uri = editor.uri("x|^[y]/a.set");
    editor.notify("textDocument/didOpen", json!({"textDocument": {"uri": uri, "text": text}}));
    let params = json!({"textDocument": {"uri": uri}, "position": {"line": 0, "character": 22}});
    let included = editor.request("textDocument/definition", params)[0]["uri"].as_str().unwrap().to_owned();
    assert!(included.ends_with("/x%7C%5E%5By%5D/b.inc"), "{included}");
    assert!([uri, included].iter().all(|uri| editor.diagnostics[uri][0]["code"] == "unknown-action"));
}
