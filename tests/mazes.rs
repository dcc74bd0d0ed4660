//! Mazes, as their editors save them.

use serde_json::{Value, json};

use crate::support::{Desk, project, shared};

fn positions(run: &Value, stem: &str) -> Vec<[i64; 3]> {
    let named =
        run["entities"].as_array().unwrap().iter().filter(|entity| {
            entity["name"].as_str().unwrap().strip_prefix(stem).is_some_and(|rest| !rest.contains('/'))
        });
    named
        .map(|entity| [0, 1, 2].map(|axis| (100.0 * entity["position"][axis].as_f64().unwrap()).round() as i64))
        .collect()
}

#[test]
fn the_manuals_maze_stands_in_place_and_shields() {
    let Some(maze) = shared("data/maze/MazeFirst.pmd") else { return };
    let desk = Desk::new().with("first.pmd", std::fs::read(maze).unwrap()).with(
        "blast.scn",
        r#"{scenario {maze "first.pmd"} {corner_factor 0} {place "man" "soldier" {position -22 0 0} {repeat 2 8 0 0}}
           {at 0 {blast c4 4 r0 5 r1 9 position -18 0 1}} {expect "man_1" not min_blast 0} {expect "man_2" dead}}"#,
    );
    let checked = desk.run("check first.pmd --json").expect(0).json();
    assert_eq!((&checked["counts"], &checked["diagnostics"]), (&json!({"objects": 13}), &json!([])));
    let run = desk.run("run first.pmd --json").expect(0).json();
    assert_eq!(positions(&run, "Wand1"), [1200, 600, 0, -600, -1200].map(|y| [-2000, y, 0]));
    assert_eq!(positions(&run, "Wand2"), [-1200, -600, 0, 600, 1200].map(|x| [x, 2000, 0]));
    assert_eq!(
        ["Base", "Altar", "Sun"].map(|name| positions(&run, name)),
        [[[0, 0, -12]], [[0, 0, 0]], [[150, 50, 400]]]
    );
    assert_eq!(positions(&run, "Border").len(), 24);
    // Ten seconds at 12 degrees about two axes: the quaternion's real part is cos² 60°.
    let sun = run["entities"].as_array().unwrap().iter().find(|entity| entity["name"] == "Sun").unwrap();
    assert!((sun["rotation"][3].as_f64().unwrap().abs() - 0.25).abs() < 0.01, "{sun}");
    desk.run("run blast.scn").expect(0);
}

#[test]
fn a_maze_reads_the_same_however_it_is_written() {
    let clean = std::fs::read_to_string(project("examples/traps/traps.pmd")).unwrap();
    let hash =
        |bytes: Vec<u8>| Desk::new().with("x.pmd", bytes).run("run x.pmd --json").expect(0).json()["hash"].take();
    let pasted = clean
        .replace("=\"", "=“")
        .replace("\" ", "″\u{a0}")
        .replace("\"\n", "“\n")
        .replace("<!--", "<!–")
        .replace("-->", "–>");
    let utf16 = "\u{feff}".encode_utf16().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let others = [
        pasted,
        format!("\u{feff}\n{}", clean.replace('\n', "\r\n")),
        clean.replace(" Pos", " pOS"),
        clean.replace("0.8", "0,8"),
    ];
    for bytes in others.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(hash(bytes), hash(clean.clone().into_bytes()));
    }
}

#[test]
fn what_is_wrong_with_a_maze_is_named() {
    let check = |component: &str| {
        let text = format!("<XML_PME_INTERFACE><MAZE />\n<COMPONENT Name=\"x\" {component} /></XML_PME_INTERFACE>");
        Desk::new().with("x.pmd", text).run("check x.pmd").says("x.pmd:2")
    };
    check(r#"Model="Wall6" Repetition="2000000000""#).expect(2).says("Repetition");
    check(r#"Model="Wall6" Repetition="-1""#).expect(1);
    check(r#"Model="Wall6" Scale="0""#).expect(1);
    check(r#"Model="Wall6" PosX="NaN""#).expect(1).says("takes a number");
    check(r#"Model="Wall6" PosX="1,5""#).expect(0).says("decimal comma");
    check(r#"Model="Statue""#).expect(0).says("cube of 1 m");
    check(r#"Model="Wall6" ActionType="Colect""#).expect(0).says("Collect");
    check(r#"Model="Wall6" <"#).expect(1);
    let external =
        "<!DOCTYPE x [<!ENTITY e SYSTEM \"secret.txt\">]><XML_PME_INTERFACE><MAZE Name=\"&e;\" /></XML_PME_INTERFACE>";
    Desk::new().with("x.pmd", external).with("secret.txt", "42").run("check x.pmd").expect(1).says("DTD");
    Desk::new().with("x.pmd", "<a>".repeat(100_000)).run("check x.pmd").expect(1).says("nest");
}
