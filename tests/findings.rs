//! What loading says of faulty files, and what its hash covers.

use brisance::{Content, Scenario};
use serde_json::{Value, json};

use crate::support::{Desk, Output};

pub fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

fn codes(output: &Output) -> Value {
    column(&output.json()["diagnostics"], "code")
}

/// A `.vol` of a tetrahedron with edges of that many model units.
pub fn tetrahedron(size: f32) -> Vec<u8> {
    let vertices = [0.0, 0.0, 0.0, size, 0.0, 0.0, 0.0, size, 0.0, 0.0, 0.0, size].map(f32::to_le_bytes);
    let indices = [0_u16, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2].map(u16::to_le_bytes);
    [
        b"EVLMVERT",
        &4_u32.to_le_bytes()[..],
        vertices.as_flattened(),
        b"INDX",
        &12_u32.to_le_bytes(),
        indices.as_flattened(),
    ]
    .concat()
}

#[test]
fn the_hash_covers_every_file_that_bears_on_a_run() {
    let scenario = r#"{scenario {resources "mod"} {library} {duration 0.1}
        {entity "rock" {volume "v" {polyhedron "rock.vol"}}} {entity "hut" {extension "hut.mdl"}}
        {place "rock" "rock"} {place "hut" "hut"} {place "cart" "cart"}}"#;
    let desk = || {
        Desk::new()
            .with("s.scn", scenario)
            .with("rock.vol", tetrahedron(20.0))
            .with("hut.mdl", r#"{volume "wall" {box 9 9 9}} (include "roof.part")"#)
            .with("roof.part", r#"{volume "roof" {box 9 9 1}}"#)
            .with("mod/entity/cart.def", r#"{game_entity (include "cart.plates") (mod "mp" {mass 5})}"#)
            .with("mod/entity/cart.plates", r#"{volume "body" {box 9 9 9} {thickness 5}}"#)
            .with("mod/set/interaction/moto.inc", r#"{"cart" {friction 0.5}}"#)
    };
    // The hash reads the resources when it is first asked for, so that is while the desk stands.
    let load = |desk: &Desk, extras| Scenario::load(desk.path("s.scn"), &extras).inspect(|it| _ = it.hash()).unwrap();
    let first = load(&desk(), Content::builder());
    let snapshot = first.start(1).save().unwrap();
    let same = load(&desk().with("roof.part", "; the same\r\n{volume \"roof\"\r\n{box 9 9 1}}"), Content::builder());
    assert!(same.hash() == first.hash() && same.resume(&snapshot).is_ok());
    let edits: [(&str, &[u8]); 5] = [
        ("rock.vol", &tetrahedron(30.0)),
        ("hut.mdl", br#"{volume "wall" {box 9 9 8}} (include "roof.part")"#),
        ("roof.part", br#"{volume "roof" {box 9 9 2}}"#),
        ("mod/entity/cart.plates", br#"{volume "body" {box 9 9 9} {thickness 6}}"#),
        ("mod/set/interaction/moto.inc", br#"{"cart" {friction 0.6}}"#),
    ];
    let others = edits.map(|(path, bytes)| (path, load(&desk().with(path, bytes), Content::builder())));
    for (what, other) in others.into_iter().chain([("a feature", load(&desk(), Content::builder().feature("mp")))]) {
        assert!(other.hash() != first.hash() && other.resume(&snapshot).is_err(), "{what}");
    }
}

#[test]
fn shards_of_different_models_do_not_merge_and_a_released_snapshot_opens() {
    let scenario = include_str!("saved/model.scn");
    let desk = Desk::new().with("model.scn", scenario).with("rock.vol", tetrahedron(20.0));
    desk.run("run model.scn --resume @tests/saved/model-1.snap").expect(0);
    desk.run("odds model.scn --trials 4 --shard 1/2 --out 1.json").expect(0);
    let desk = desk.with("rock.vol", tetrahedron(30.0));
    desk.run("odds model.scn --trials 4 --shard 2/2 --out 2.json").expect(0);
    desk.run("merge 1.json 2.json").expect(2).says("different input");
}

#[test]
fn rules_that_were_never_read_are_not_called_clean() {
    let desk = Desk::new()
        .with("game/set/interaction_entity/entity.set", r#"{entities (include "tank.inc")}"#)
        .with("mod/entity/crate.def", "{game_entity}")
        .with("mod/set/interaction_entity/tank.inc", r#"{"tank" {on pierce {kil_crew}}}"#);
    desk.run("check mod").expect(1).says("never read").says("tank.inc");
    assert_eq!(codes(&desk.run("check game mod --json").expect(1)), json!(["unknown-action"]));
    let desk = desk.with("mod/set/interaction_entity/tank.inc", "").with("mod/set/interaction_entity/new.inc", "");
    desk.run("check game mod --deny-warnings").expect(1).says("unread-file").says("new.inc");
}

#[test]
fn a_typo_in_a_macro_is_one_error_at_the_macro() {
    let text = r#"{patterns
        (define "risk" {on pierce {if rand 0.5 %0 {die}}})
        {"ant" ("risk" args 0.1)}
        {"bee" ("risk" args 0.2)} {"fly" ("risk" args 0.3)}}"#;
    let desk = Desk::new().with("many.set", text);
    assert_eq!(column(&desk.run("check many.set --json").expect(1).json()["diagnostics"], "line"), json!([2]));
    desk.run("check many.set").says("`0.3`").says("1 error");
    // One bad argument among good ones is the call's fault.
    let desk = desk.with("one.set", text.replace("0.5 ", "").replace("0.2", "x"));
    assert_eq!(column(&desk.run("check one.set --json").expect(1).json()["diagnostics"], "line"), json!([4]));
}

#[test]
fn check_puts_causes_first_tells_each_once_and_sums_up() {
    let typos = "{\"van\" {on pierce {kil_crew}}}\n".repeat(300);
    let rules = format!(
        "{{entities {{\"a\" {{on spawn {{dye}}}}}}\n{typos} (include \"noises.inc\")\n{}}}",
        "{\"bus\" (\"rumble\")}\n".repeat(300)
    );
    let desk = Desk::new().with("mod/set/interaction_entity/entity.set", rules);
    let all = codes(&desk.run("check mod --json").expect(1));
    assert_eq!((&all[0], all.as_array().unwrap().len()), (&json!("missing-file"), 302));
    let output = desk.run("check mod").expect(1).says("\"rumble\"").says("and 294 more");
    assert!(output.stderr.lines().count() < 40, "{}", output.stderr);
    let last: Vec<_> =
        output.stdout.lines().skip(1).map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(
        last,
        ["error missing-file 1 in 1 file", "error unknown-action 301 in 1 file", "302 errors, 0 warnings"]
    );
}

#[test]
fn an_item_whose_parent_is_missing_says_just_that() {
    let desk = Desk::new()
        .with("res/set/stuff/gun", r#"{weapon {filling "ammo toy"} {speed 700} {projectileDamage 80}}"#)
        .with("res/set/stuff/orphan", r#"{from "pattern absent" {filling "ammo toy"}}"#)
        .with("res/set/stuff/toy.solid.ammo", "{bullet}")
        .with("res/set/stuff/toy.hollow.ammo", r#"{from "pattern absent"}"#);
    let shot = |round| format!(r#"{{scenario {{resources "res"}} {{at 0 {{shoot {round} from 9 0 1 to 0 0 1}}}}}}"#);
    let desk = desk.with("ammo.scn", shot(r#""gun" ammo "hollow""#)).with("gun.scn", shot(r#""orphan" ammo "solid""#));
    for file in ["ammo.scn", "gun.scn"] {
        let output = desk.run(&format!("run {file} --json")).expect(2).says("\"pattern absent\"");
        assert_eq!(codes(&output), json!(["unknown-item"]));
    }
}

#[test]
fn entities_are_counted_with_their_crews_before_any_is_made() {
    let scenario = |count: u32, crew: &str| {
        format!(
            r#"{{scenario {{entity "man"}} {{entity "car" {{seat "a" {{entity "man"}}}} {{seat "b" {{entity "man"}}}}}} {{duration 0}}
            {{place "car" "car" {{repeat {count} 0 0 0}} {crew}}} {{at 0 {{say "hello"}}}}}}"#
        )
    };
    let desk =
        Desk::new().with("crowd.scn", scenario(500_000, "")).with("full.scn", scenario(500_000, r#"{crew "a"}"#));
    desk.run("check crowd.scn").expect(2).says("1500000").says("crowd.scn:2");
    desk.run("run crowd.scn").expect(2).says("1500000");
    let full = Scenario::load(desk.path("full.scn"), &Default::default()).unwrap();
    assert_eq!(full.run(1).unwrap().world().entities().count(), 1_000_000);

    let layers: String = (0..=10_000).map(|number| format!("{{layer \"l{number}\"}}\n")).collect();
    desk.with("layers.scn", format!("{{scenario {layers}}}"))
        .run("check layers.scn")
        .expect(2)
        .says("layers.scn:10001");
}

/// In 250 MB, which is too little to expand them as far as the limit.
#[cfg(target_os = "linux")]
#[test]
fn macros_and_includes_that_double_are_refused_without_being_expanded() {
    let levels = |body: &'static str| (0..60).map(move |level| (level, body.replace('N', &(level + 1).to_string())));
    let macros = |body| levels(body).map(|(level, body)| format!("(define \"m{level}\" {body})")).collect::<String>();
    let desk = levels(r#"x (include "N.inc") (include "N.inc")"#)
        .fold(Desk::new(), |desk, (level, text)| desk.with(&format!("{level}.inc"), text));
    let mut desk = desk.with("60.inc", "");
    for text in [
        macros(r#"("mN") ("mN")"#) + r#"(define "m60" x) ("m0")"#,
        macros(r#"("mN" args %0a) ("mN" args %0b)"#) + r#"(define "m60" {set "%0"}) ("m0" args x)"#,
        macros(r#"("mN" a(%a %a))"#) + r#"(define "m60" %a) ("m0" a(x))"#,
        format!(r#"(define "twice" %0 %0) {}x{}"#, r#"("twice" args "#.repeat(40), ")".repeat(40)),
        r#"(include "0.inc")"#.to_owned(),
    ] {
        desk = desk.with("big.scn", format!("{{scenario {text}}}"));
        let mut shell = std::process::Command::new("sh");
        shell.args([
            "-c",
            r#"ulimit -d 250000 && exec "$0" run big.scn --json --threads 1"#,
            env!("CARGO_BIN_EXE_brisance"),
        ]);
        let output = Output::from(shell.current_dir(desk.path("")).output().unwrap()).expect(2).says("tokens");
        assert_eq!(codes(&output), json!(["limit"]));
    }
}

#[test]
fn a_typographic_minus_or_an_invisible_character_is_named_in_any_file() {
    let world = crate::gothic::small_world();
    for (name, text, status, named) in [
        ("a.scn", "{scenario {gravity −9.8}}", 1, "U+2212"),
        ("a.scn", "{scenario {gravity (– 1 2)}}", 1, "U+2013"),
        ("a.scn", "{scenario {gravity 1\u{ad}0}}", 1, "soft hyphen"),
        ("a.set", "{\"tank\" {on spawn {impulse up 1\u{200b}0}}}", 0, "zero-width space"),
        ("a.set", "{\"ta\u{2060}nk\" {on spawn {die}}}", 0, "word joiner"),
        ("a.set", "{\"tank\" {on spawn {d\u{200d}ie}}}", 1, "U+200D"),
        ("a.def", "{game_entity {volume \"v\" {box 1 1 1} {position −1 0 0}}}", 1, "typographic minus"),
        ("a.def", "{game_entity {props \"–heavy\"}}", 0, "typographic minus"),
        ("a.zen", &world.replace("vec3:100", "vec3:−100"), 1, "U+2212"),
        ("a.zen", &world.replace("vobName=string:LEVER", "vobName=string:LE\u{200b}VER"), 0, "U+200B"),
        ("a.mds", "Model (\"m\") { aniEnum {\nani (\"a\" 1 \"\" 0 0 M. \"a.asc\" F 0 −1)\n}}", 0, "U+2212"),
        ("a.cfg", "door.position −1 0 0", 0, "U+2212"),
    ] {
        Desk::new().with(name, text).run(&format!("check {name}")).expect(status).says(named);
    }
    Desk::new().run("run @examples/cover.scn --set sandbag.blast_absorption=−1").expect(2).says("U+2212");
    let plain = "\u{feff}{\"tank\" \u{200b}{on spawn {say \"1941–45 — a war\"}}} ; −\u{ad}";
    Desk::new().with("a.set", plain).run("check a.set --deny-warnings").expect(0);
}
