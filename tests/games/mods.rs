//! Mods as they are published: with errors, with files missing, and with blocks that nothing reads.

use brisance::{Content, ContentBuilder, Diagnostic, Error, Pose, Scenario, Settings, World};
use serde_json::json;

use crate::findings::{column, tetrahedron};
use crate::support::Desk;

const ROOT: &str = "game/set/interaction_entity/entity.set";
const PLATE: &str = r#"{volume "body" {box 20 40 40} {position 0 0 20} {thickness 60}}"#;
const SHOT: &str = r#"{scenario {resources "game"} {duration 0.3} {place "target" "tin"}
    {at 0 {shoot "gun" ammo "ap" from 9 0 1 to 0 0 1}} {outcome "holed" "target" "holed"}}"#;

fn game(patterns: &str) -> Desk {
    Desk::new()
        .with(ROOT, format!(r#"{{entities {{"tank" {{on pierce {{set "holed"}}}}}} {patterns}}}"#))
        .with("game/entity/tin.def", format!(r#"{{game_entity {{props "tank"}} {PLATE}}}"#))
        .with("game/entity/lorry.def", "{game_entity}")
        .with(
            "game/set/stuff/gun",
            r#"{weapon {tag "bullet"} {filling "toy"} {speed 700} {projectileDamageTable {0 80} {1000 40}}}"#,
        )
        .with("game/set/stuff/toy.ap.ammo", r#"{bullet {tag "shell"}}"#)
        .with("game/set/stuff/toy.he.ammo", r#"{bullet {tag "shell"} {damage blastwave {energy 1} {area 5 6}}}"#)
        .with("s.scn", SHOT)
}

fn load(desk: &Desk, extras: ContentBuilder) -> Result<Scenario, Error> {
    Scenario::load(desk.path("s.scn"), &extras)
}

fn is_holed(scenario: &Scenario) -> bool {
    scenario.run(1).unwrap().outcomes().next().unwrap().1
}

fn codes<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Vec<&'static str> {
    diagnostics.into_iter().map(Diagnostic::code).collect()
}

#[track_caller]
fn refusal(desk: &Desk) -> Vec<&'static str> {
    let error = load(desk, Content::builder()).err().expect("it is refused");
    codes(error.diagnostics().iter().filter(|diagnostic| diagnostic.is_error()))
}

const FAULTS: [(&str, &str); 6] = [
    ("{on pierce {kil_crew}}", "unknown-action"),
    ("{on pierce {if rnad 1 {set \"holed\" 0}}}", "unknown-condition"),
    ("{on pierce {if (\"lost\") {set \"holed\" 0}}}", "unknown-macro"),
    ("(include \"lost.inc\")", "missing-file"),
    ("{on pierce {delay (/ 1 0)}}", "bad-arithmetic"),
    ("{on pierce {if not bullet \"none\" {set \"holed\" 0}}}", "wrong-dialect"),
];

#[test]
fn an_error_stops_only_the_runs_that_it_can_bear_on() {
    for (fault, code) in FAULTS {
        let elsewhere = game(&format!("{{\"lorry\" {fault}}}"));
        let scenario = load(&elsewhere, Content::builder()).unwrap();
        assert!(is_holed(&scenario) && codes(scenario.warnings()) == ["unused-error"], "{fault}");
        elsewhere.run("check game").expect(1).says(code);
        elsewhere.run("explain game --entity tin").expect(0);
        elsewhere.run("explain game --entity lorry").expect(2).says(code);
        assert!(World::new(scenario.content(), Settings::default()).spawn("lorry", Pose::default()).is_err());

        let own = game(&format!("{{\"tin\" {fault}}}"));
        assert_eq!(refusal(&own), [code]);
        let regardless = load(&own, Content::builder().keep_going()).unwrap();
        assert!(is_holed(&regardless) && codes(regardless.left_out()) == [code], "{fault}");
    }
    for way in [r#"{spawn "lorry"}"#, r#"{tear "lorry"}"#, r#"{tear "old_lorry_door"}"#, r#"{spawn_human "nobody"}"#] {
        let patterns = format!(
            r#"{{"tank" {{on blast {way}}}}} (define "bad" {{on pierce {{kil_crew}}}}) {{"lorry" ("bad")}} {{"soldier" ("bad")}}"#
        );
        assert_eq!(refusal(&game(&patterns)), ["unknown-action"], "{way}");
    }
}

#[test]
fn one_missing_file_is_one_error_and_a_gun_needs_no_rules() {
    let desk = game(r#"(include "noises.inc") {"lorry" ("rumble")} {"bus" ("rumble")}"#);
    assert_eq!(refusal(&desk), ["missing-file"]);
    desk.run("explain game --weapon gun").expect(0).says("80 mm");
    let desk = desk.with(
        "s.scn",
        SHOT.replace("{at 0", r#"{place "ghost" "nothing"} {at 0 {shoot "no_gun" from 9 0 1 to 0 0 1}"#),
    );
    let regardless = load(&desk, Content::builder().keep_going()).unwrap();
    assert!(is_holed(&regardless));
    assert_eq!(codes(regardless.left_out()), ["missing-file", "unknown-kind", "unknown-round"]);
}

#[test]
fn a_vehicle_may_lack_anything_but_armour() {
    let bare = r#"{volume "body" {box 20 40 40} {position 0 0 20}}"#;
    let cases = [
        (PLATE, r#"(include "hatches.inc") ("open_hatch")"#, true),
        (
            PLATE,
            r#"("rus_1_sight") {boarder ("board_on_armor")} (include "sounds.ext") {extension "lights.ext"}"#,
            true,
        ),
        (
            PLATE,
            r#"{volume "ram" {polyhedron "lost.vol"}} {volume "smoke" {able clear} {polyhedron "lost2.vol"}}"#,
            true,
        ),
        (PLATE, r#"("armor_heavy")"#, false),
        (PLATE, r#"(include "/properties/tank.ext")"#, false),
        (PLATE, r#"{armor {setting "hull" ("usual")}}"#, false),
        (PLATE, r#"{volume "turret" {polyhedron "lost.vol"}}"#, false),
        (bare, r#"("medium" hull(45))"#, false),
        (bare, r#"(include "t34.inc")"#, false),
    ];
    for (plate, lack, runs) in cases {
        let desk = game("").with("game/entity/tin.def", format!(r#"{{game_entity {{props "tank"}} {plate} {lack}}}"#));
        assert_eq!(
            load(&desk, Content::builder()).map(|it| it.left_out().count() > 0 && is_holed(&it)).ok(),
            runs.then_some(true),
            "{lack}"
        );
        assert!(load(&desk, Content::builder().keep_going()).unwrap().left_out().count() > 0, "{lack}");
    }
    let desk = game("").with("game/entity/tin.def", format!(r#"{{game_entity {{props "tank"}} {bare}}}"#));
    desk.run("run s.scn").expect(0).says("`tin` has armour of 0 mm on: body");
    let gun =
        |lack| game("").with("game/set/stuff/gun", format!(r#"{{weapon {{filling "toy"}} {{speed 700}} {lack}}}"#));
    assert_eq!(refusal(&gun(r#"("medium_gun" args 80)"#)), ["unknown-macro"]);
    gun(r#"("medium_gun" args 80)"#).run("explain game --weapon gun").expect(2);
    let lacking_filler = game("").with("game/set/stuff/.presets", r#"(include "blast.inc")"#);
    assert!(load(&lacking_filler, Content::builder()).is_ok());
    assert_eq!(
        refusal(&lacking_filler.with("game/set/stuff/toy.ap.ammo", r#"{bullet ("filler" args 9)}"#)),
        ["missing-file"]
    );
    assert!(is_holed(&load(&gun(r#"{projectileDamage 90} ("medium_gun" args 80)"#), Content::builder()).unwrap()));
}

#[test]
fn an_ignored_block_that_bears_on_damage_is_named() {
    let of_entity = [
        r#"{armour {setting "a" {thickness 9}}}"#,
        r#"{armor {setting "a" {thicknes 9}}}"#,
        r#"{armor {setting "a" {durability {peirce {value 9}}}}}"#,
        r#"{volume "body" {spaced 9}}"#,
        r#"{boarder {door "a" {volume "body" {thickness 9}}}}"#,
        r#"{component "body"} {perks {component "body" {health {points 9}}}}"#,
        r#"{component "body"} {perks {component "body" {category "unheard_of"}}}"#,
        r#"{extender "vitalty"}"#,
        "{thickness 9}",
    ];
    let entities =
        of_entity.map(|block| ("entity/tin.def", format!("{{game_entity {PLATE} {{brain \"x\"}}\n{block}}}")));
    let guns = ["{projectileDamge 9}", "{parameters \"ap\" {penetration 9}}"].map(|block| {
        ("set/stuff/gun", format!("{{weapon {{filling \"toy\"}} {{speed 700}} {{cursor \"x\"}}\n{block}}}"))
    });
    let shells = ["{damage shrapnel}", "{projectileDamage 9}"]
        .map(|block| ("set/stuff/toy.ap.ammo", format!("{{bullet\n{block}}}")));
    for (path, text) in entities.into_iter().chain(guns).chain(shells) {
        let scenario = load(&game("").with(&format!("game/{path}"), &text), Content::builder()).unwrap();
        let found: Vec<_> =
            scenario.warnings().iter().map(|warning| (warning.code(), warning.location().unwrap().1)).collect();
        assert_eq!(found, [("ignored-block", 2)], "{text}");
    }
}

#[test]
fn a_round_has_its_ammunitions_tags_and_its_blast_the_weapons() {
    let rules = r#"{"tank" {on bullet_hit {if stuff "shell" {tags add "shell"}} {if stuff "bullet" {tags add "bullet"}}}
        {on blast_hit {if stuff "shell" {tags add "shell_blast"}} {if stuff "gun" {tags add "gun_blast"}}}}"#;
    let scenario = r#"{scenario {resources "game"} {duration 1} {place "t" "tin"} {at 0 {shoot "gun" ammo "he" from 9 0 1 to 0 0 1}}
        {expect "t" tagged "shell"} {expect "t" not tagged "bullet"} {expect "t" tagged "gun_blast"} {expect "t" not tagged "shell_blast"}}"#;
    game(rules).with("s.scn", scenario).run("run s.scn").expect(0).says("4 passed");
}

#[test]
fn penetration_and_hit_points_are_knobs_and_a_placed_name_does_for_its_kind() {
    let desk = game("");
    let holed = |name, value| is_holed(&load(&desk, Content::builder().knob(name, value)).unwrap());
    assert_eq!(
        [holed("gun.penetration", 59), holed("gun.penetration", 62), holed("gun.he.penetration", 1)],
        [false, true, true]
    );
    assert_eq!([holed("target.body.thickness", 81), holed("target.body.thickness", 78)], [false, true]);
    desk.run("explain game --weapon gun --ammo ap --set gun.ap.penetration=100")
        .expect(0)
        .says("100 mm at 0 m, 50 mm at 1000 m");
    desk.run("run s.scn --set gnu.penetration=1").expect(2).says("`gun`");
    desk.run("run s.scn --set gun.heat.penetration=1").expect(2).says("it fires: ap, he");
    desk.run("run s.scn --set target.body.hit_points=1").expect(2).says("no effect in the `as2` dialect");

    let rules = r#"{entities {"tin" {on pierce {vehicle_health_damage_pierce}} {on break {set "holed"}}}}"#;
    let hull = r#"{component "body"} {perks {component "body" {health {hp 10}}}}"#;
    let desk = game("").with(ROOT, rules);
    let desk = desk.with("game/entity/tin.def", format!("{{game_entity {PLATE} {hull}}}"));
    let extras = || Content::builder().dialect(brisance::Dialect::Goh);
    let breaks = |points| is_holed(&load(&desk, extras().knob("target.body.hit_points", points)).unwrap());
    assert_eq!([breaks(19), breaks(21)], [true, false]);
}

#[test]
fn diff_shows_an_edit_to_a_macro_as_one_change() {
    let macros = |plates: u32, word: &str| {
        format!(
            "(define \"plates\"\n{{mass 9}}\n{{volume \"body\" {{thickness {plates}}}}})\n(define \"hurt\" {{{word}}})"
        )
    };
    let patterns: String =
        (0..20).map(|number| format!(r#"{{"p{number}" {{on pierce {{if rand 0.5 ("hurt")}}}}}}"#)).collect();
    let tank = |mass: &str| {
        format!(r#"(include "/macros.inc") {{game_entity ("plates") {{volume "body" {{polyhedron "a.vol"}}}} {mass}}}"#)
    };
    let desk = game(&format!(r#"(include "/macros.inc") {patterns}"#))
        .with("game/macros.inc", macros(45, "die"))
        .with("game/entity/a.vol", tetrahedron(20.0))
        .with("game/entity/a.def", tank(""))
        .with("game/entity/b.def", tank(""))
        .with("rules/macros.inc", macros(45, "delete"))
        .with("armour/macros.inc", macros(50, "die"));
    let changes = |desk: &Desk, overlay| {
        desk.run(&format!("diff game --overlay {overlay} --json")).expect(0).json()["changes"].take()
    };
    let of_rules = changes(&desk, "rules");
    assert_eq!((column(&of_rules, "name"), of_rules[0]["effects"].as_array().unwrap().len()), (json!(["hurt"]), 20));
    desk.run("diff game --overlay armour")
        .expect(0)
        .says("armour/macros.inc:1")
        .says("+{volume \"body\" {thickness 50}}")
        .says("\n1 change");
    let desk = desk.with("armour/entity/b.def", tank("{mass 10}"));
    assert_eq!(column(&changes(&desk, "armour"), "name"), json!(["plates", "b"]));
}

#[test]
fn a_building_that_cannot_be_built_says_why() {
    let house = |place: &str| {
        let text = format!(r#"{{game_entity {{skeleton {{bone "a"}}}} {{extender "structure" {{place {place}}}}}}}"#);
        game("").with("game/entity/tin.def", text)
    };
    assert_eq!(refusal(&house(r#""a" "tin""#)), ["endless-loop"]);
    assert_eq!(refusal(&house(r#""a" "lory""#)), ["unknown-kind"]);
    assert_eq!(codes(load(&house(r#""b" "lorry""#), Content::builder()).unwrap().left_out()), ["unknown-bone"]);
    let crowd = house(r#""a" "lorry""#).with("s.scn", SHOT.replace("\"tin\"}", "\"tin\" {repeat 600000 0 0 0}}"));
    assert!(refusal(&crowd).contains(&"limit"));
}
