//! `run` and `check`, as a user calls them.

use serde_json::{Value, json};

use crate::support::Desk;
use crate::support::zip;

const CART: &str = r#"{scenario
  {duration 1}
  {patterns
    {"wall" {blast_absorption 1.5}}
    {"cart" {on blast {say "ouch"} {call "Hurt"}} {on "Hurt" {set "hurt"} {tags add "dented"} {components disable work} {spawn "chip"}}
      {on pierce}}
    {"chip" {on spawn {delete}}}}
  {entity "cart" {component "wheel"} {volume "body" {box 1 1 1} {position 0 0 0.5} {thickness 10}}}
  {entity "wall" {volume "body" {box 0.2 2 2} {position 0 0 1}}} {entity "chip"}
  {round "ap" {penetration 50}}
  {place "cart" "cart" {position 3 0 0}} {place "wall" "wall" {position 1 0 0}}
  {at 0.5 {blast c4 4 r0 5 r1 8 position 0 0 0.5} {shoot "ap" from 3 -5 0.5 to 3 0 0.5}}
  {expect "cart" "hurt"}
  {outcome "rolls" "cart" work "wheel"}
  {measure "when" time "cart" "hurt"} {measure "never" hits "cart" not exists} {measure "reached" share "*" min_blast 3}}"#;

#[test]
fn run_gives_the_documented_json_trace_and_hashes() {
    let desk = Desk::new().with("cart.scn", CART);
    let json = desk.run("run cart.scn --json --trace t.jsonl --hashes h.txt --seed 9").expect(0).json();
    assert_eq!(
        (&json["seed"], &json["time"], &json["expectations"]),
        (&json!(9), &json!(1.0), &json!({"passed": 1, "failed": 0}))
    );
    assert_eq!((&json["outcomes"], &json["deleted"]), (&json!({"rolls": false}), &json!({"chip": 1})));
    assert_eq!(json["measures"], json!({"when": 31.0 / 60.0, "never": null, "reached": 0.5}));
    let cart = json!({"name": "cart", "kind": "cart", "exists": true, "dead": false, "knocked_out": false, "health": null, "blast": 2.5,
        "position": [3.0, 0.0, 0.0], "velocity": [0.0, 0.0, 0.0], "flags": ["hurt"], "tags": ["dented"], "components": {"wheel": "broken"}});
    cart.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&json["entities"][0][key], value, "{key}"));

    let trace: Vec<Value> = desk.read("t.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(trace[1], json!({"t": 0.516667, "entity": "cart", "event": "blast", "volume": "body", "energy": 2.5}));
    assert_eq!(trace[2], json!({"t": 0.516667, "entity": "cart", "cue": "say", "args": ["ouch"]}));
    assert_eq!(
        (&trace[3]["event"], &trace[3]["custom"], &trace[4]["entity"]),
        (&json!("Hurt"), &json!(true), &json!("cart/chip_1"))
    );

    let hashes = desk.read("h.txt");
    let hashes: Vec<_> = hashes.lines().collect();
    assert_eq!((hashes.len(), hashes[59]), (60, json["hash"].as_str().unwrap()));
    assert!(hashes[0] == hashes[29] && hashes[29] != hashes[30]);
    assert_eq!(desk.run("run cart.scn --json --seed 9 --threads 1 --debug event,blast").json()["hash"], json["hash"]);
}

#[test]
fn recording_changes_nothing_and_a_bad_output_is_refused_first() {
    let desk = Desk::new().with("old.html", "old");
    let hash = |options| desk.run(&format!("run @examples/depot.scn --json {options}")).expect(0).json()["hash"].take();
    assert_eq!(hash(""), hash("--report r.html --gltf r.glb --trace t.jsonl --hashes h.txt"));
    assert!(desk.read("r.html").contains("</html>") && std::fs::read(desk.path("r.glb")).unwrap().starts_with(b"glTF"));

    let refused = desk.run("run @examples/depot.scn --debug event --report old.html --gltf nowhere/r.glb");
    assert!(!refused.expect(2).says("nowhere/r.glb").stderr.contains("blast"));
    assert_eq!(desk.read("old.html"), "old");
}

#[test]
fn the_summary_and_the_debug_views_explain_a_run() {
    let desk = Desk::new().with("cart.scn", CART);
    desk.run("run cart.scn").expect(0).says("wheel broken").says("1 passed").says("times real time");
    let debug = desk.run("run cart.scn --debug event,pierce,blast --debug-entity c*t").expect(0);
    assert!(!debug.stderr.contains("wall: body at"));
    debug
        .says("cart: body at 2.50 m: falloff leaves 4.000, wall body absorbs 1.500: 2.500 kg arrive")
        .says("10.0 mm at 0.0 degrees")
        .says("cart: \"Hurt\"");
}

#[test]
fn the_status_tells_a_failed_expectation_from_unusable_input() {
    let desk = Desk::new()
        .with("false.scn", CART.replace("{expect \"cart\"", "{expect \"cart\" not"))
        .with("bad.scn", CART.replace("{say", "{sya"));
    desk.run("run false.scn").expect(1).says("false.scn:13");
    let refused = desk.run("run bad.scn --json").expect(2).says("did you mean `say`?");
    assert_eq!(refused.json()["diagnostics"][0]["line"], 5);
    desk.run("check bad.scn").expect(1);
    desk.run("run nothing.scn").expect(2).says("nothing.scn");
    desk.run("check nothing").expect(2);
    desk.run("run false.scn --threads 0").expect(2);
    desk.run("run false.scn --trace bad.scn").expect(2);
    assert!(desk.read("bad.scn").starts_with("{scenario"));
}

#[test]
fn an_error_in_a_macro_shows_how_it_got_there() {
    let desk = Desk::new()
        .with("a.set", "{patterns\n(include \"Sub\\B.inc\")}")
        .with("sub/b.inc", "(define \"m\" {on spawn {dye}})\n{\"a\" (\"m\")}");
    // Where the file system is blind to case, the file opens as it is spelt.
    let found =
        if desk.path("Sub").exists() { ["Sub", "B.inc"] } else { ["sub", "b.inc"] }.join(std::path::MAIN_SEPARATOR_STR);
    desk.run("check a.set")
        .expect(1)
        .says(&format!("{found}:1:24"))
        .says("^^^")
        .says(&format!("called at {found}:2"))
        .says("included from a.set:2");
}

/// A tetrahedron of 40 model units, wound inward as the games' are, whose slanted face is marked as the top.
fn mesh() -> Vec<u8> {
    let vertices = [0.0_f32, 0.0, 0.0, 40.0, 0.0, 0.0, 0.0, 40.0, 0.0, 0.0, 0.0, 40.0].map(f32::to_le_bytes);
    let indices = [0_u16, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2].map(u16::to_le_bytes);
    [
        b"EVLMVERT",
        &4_u32.to_le_bytes()[..],
        vertices.as_flattened(),
        b"INDX",
        &12_u32.to_le_bytes(),
        indices.as_flattened(),
        b"SIDE",
        &4_u32.to_le_bytes(),
        &[6, 4, 5, 2],
    ]
    .concat()
}

/// A game in an archive with a loose file over it, and a mod with its `resource` level.
fn game() -> Desk {
    let rules = br#"{entities (include "Tank.INC") (include "\set\interaction_entity\extra.inc")}"#;
    let model = br#"{Skeleton {bone "basis" {Orientation 1 0 0 0 -1 0 0 0 1}}} {Volume "Hull" {Polyhedron "HULL.vol"} {Bone "basis"}}"#;
    let definition = br#"{game_entity (include "/properties/tank.ext") ("lost_macro") {Extension "tin.mdl"}}"#;
    let pak = zip(&[
        ("set/interaction_entity/entity.set", rules),
        ("set/interaction_entity/tank.inc", br#"{"tank" {on spawn {set "packed"}}}"#),
        ("set/interaction_entity/extra.inc", br#"{"tank" {on spawn {set "stock"}}}"#),
        ("properties/tank.ext", br#"{props "tank"} {volume "hull" {thickness 200 {top 10}}}"#),
        ("entity/tin/tin.def", definition),
        ("entity/tin/tin.mdl", model),
        ("entity/tin/hull.vol", &mesh()),
        ("set/stuff/gun/.presets", br#"(define "reach" {projectileDamageTable {0 %0} {100 0}})"#),
        ("set/stuff/gun/gun.pattern", br#"{weapon_bullet {tag "gun"} {speed 300} ("reach" args 1)}"#),
        ("set/stuff/gun/cannon", br#"{from "pattern gun" {filling "bullet50"} {parameters "ap" ("reach" args 60)}}"#),
        ("set/stuff/shell/bullet50.ap.ammo", br#"{bullet {tag "shell"}}"#),
        ("set/stuff/shell/bullet50.fg.ammo", br#"{bullet {damage blastwave {energy 2} {area 3 4}}}"#),
    ]);
    let cp1251 =
        b"; \xf2\xe0\xed\xea\r\n{\"tank\" {on pierce {if stuff \"ap shell\" {if hit_side top {set \"pierced\"}}}}}\r\n";
    Desk::new().with("game/resource/data.pak", pak).with("game/resource/Set/Interaction_Entity/tank.inc", cp1251).with(
        "mod/resource/set/interaction_entity/extra.inc",
        r#"{"tank" {on spawn {set "modded"} (mod "mp" {set "online"})}}"#,
    )
}

const SHOOT_TIN: &str = r#"{scenario {resources "game" "mod\resource"} {duration 1}
  {place "tin" "tin"}
  {at 0 {shoot "cannon" ammo "ap" from 20 0.5 0.5 to 0 0.5 0.5} {detonate "cannon" ammo "fg" position -1 0 0}}
  {expect "tin" "pierced"} {expect "tin" min_blast 1.9} {expect "tin" "modded"} {expect "tin" not "stock"} {expect "tin" not "packed"}
  {outcome "online" "tin" "online"}}"#;

#[test]
fn a_mod_lies_over_a_game_as_they_are_on_disk() {
    let desk = game().with("tin.scn", SHOOT_TIN);
    assert_eq!(
        desk.run("run tin.scn --json").expect(0).says("going on without it").json()["outcomes"]["online"],
        false
    );
    assert_eq!(desk.run("run tin.scn --json --mod mp").expect(0).json()["outcomes"]["online"], true);
    let json = desk.run("check game mod --json").expect(0).json();
    assert_eq!(json["counts"], json!({"patterns": 2, "handlers": 2, "entities": 1, "items": 4}));
    assert_eq!((&json["dialect"], &json["diagnostics"][0]["code"]), (&json!("as2"), &json!("unknown-macro")));
    desk.run("check game/resource/data.pak").expect(0).says("2 patterns");
    desk.run("check game/resource/Set/Interaction_Entity/tank.inc").expect(0).says("as2: 2 patterns");
}

#[test]
fn damaged_and_missing_parts_are_named() {
    let desk = game().with("tin.scn", SHOOT_TIN).with("any.scn", SHOOT_TIN.replace("ammo \"ap\"", ""));
    desk.run("run any.scn").expect(2).says("bullet50.ap.ammo");
    let desk = desk.with("mod/resource/entity/tin/hull.vol", &mesh()[..40]);
    desk.run("run tin.scn").expect(2).says("hull.vol\" is damaged").says("tin.mdl:1");
    desk.run("check mod/resource/entity/tin/hull.vol").expect(1);
    let desk = desk.with("mod/resource/entity/tin/tin.def", r#"{game_entity {Extension "gone.mdl"}}"#);
    desk.run("run tin.scn").expect(2).says("entity/tin/gone.mdl");
    desk.with("mod/resource/cut.pak", "PK").run("check game mod").expect(2).says("cut.pak");
}

#[test]
fn the_library_is_a_resource_folder_like_any_other() {
    let depot = std::fs::read_to_string(crate::support::project("examples/depot.scn")).unwrap();
    let resources = format!(
        "{{scenario {{blast_model wave}} {{resources \"{}\"}}",
        crate::support::project("engine/library").display()
    );
    let desk = Desk::new().with("depot.scn", depot.replace("{scenario", &resources));
    assert_eq!(
        desk.run("run depot.scn --json").expect(0).json()["hash"],
        desk.run("run @examples/depot.scn --json").json()["hash"]
    );
    desk.run("check @engine/library @examples/cover.scn").expect(0).says("0 warnings");
    desk.run("check @examples").expect(0);
}
