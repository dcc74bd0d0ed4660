//! Games and mods as they lie on disk: the order of mounting, archives of every sort, and `brisance.toml`.

use std::io::Write;

use serde_json::{Value, json};

use crate::findings::column;
use crate::support::{Desk, Output, zip};

const ROOT: &str = "set/interaction_entity/entity.set";
const GOH_PROGRAM: &str = "game/binaries/x64/call_to_arms.exe";

fn pak(paths: &[&str]) -> Vec<u8> {
    zip(&paths.iter().map(|path| (*path, &b"{game_entity}"[..])).collect::<Vec<_>>())
}

fn patch(script: &str, paths: &[&str]) -> Vec<u8> {
    zip(&paths.iter().map(|path| (*path, &b""[..])).chain([("x.patch", script.as_bytes())]).collect::<Vec<_>>())
}

/// Stored entries with names as they are given, unmarked, and with a checksum of 0.
fn bare_zip(files: &[(&[u8], &str)]) -> Vec<u8> {
    let (mut body, mut directory) = (Vec::new(), Vec::new());
    for (name, text) in files {
        let size = (text.len() as u32).to_le_bytes();
        let common = [&[20, 0][..], &[0; 12], &size, &size, &(name.len() as u16).to_le_bytes(), &[0; 2]].concat();
        directory
            .extend([b"PK\x01\x02\x14\0", &common[..], &[0; 10], &(body.len() as u32).to_le_bytes(), name].concat());
        body.extend([b"PK\x03\x04", &common[..], name, text.as_bytes()].concat());
    }
    let count = (files.len() as u16).to_le_bytes();
    let sizes = [directory.len(), body.len()].map(|size| (size as u32).to_le_bytes());
    [&body[..], &directory, b"PK\x05\x06\0\0\0\0", &count, &count, sizes.as_flattened(), &[0; 2]].concat()
}

fn zip64(path: &str, text: &str) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive.set_zip64_comment(Some("zip64"));
    archive.start_file(path, zip::write::SimpleFileOptions::default().large_file(true)).unwrap();
    archive.write_all(text.as_bytes()).unwrap();
    archive.finish().unwrap().into_inner()
}

/// Where a file comes from, and then all that it hides.
#[track_caller]
fn sources(desk: &Desk, paths: &str, file: &str) -> Value {
    let mut json = desk.run(&format!("explain {paths} --file {file} --json")).expect(0).json();
    let hidden = json["files"][0]["hides"].take();
    [json["files"][0]["from"].take()].into_iter().chain(hidden.as_array().unwrap().iter().cloned()).collect()
}

#[test]
fn files_paks_and_patches_are_mounted_in_the_games_order() {
    let desk = Desk::new()
        .with("game/resource.pak", pak(&["set/a.inc", "set/root.inc"]))
        .with("game/resource/GameLogic.pak", pak(&["set/a.inc"]))
        .with("game/resource/set/a.inc", "")
        .with("game/resource/z.pak", pak(&["SET\\A.inc", "set/old/b.inc", "set/from.inc"]))
        .with("game/resource/_a.pak", pak(&["set/a.inc"]))
        .with("game/resource/entity/b.pak", pak(&["-vehicle/c.def", "entity/d.def"]))
        .with("game/resource/entity.pak", pak(&["entity/-vehicle/c.def", "set/packed.txt"]))
        .with("game/resource/set/loose.txt", "")
        .with(
            "game/1.pat",
            patch(
                r#"{Patch {id 1} {delete "set\old\"} {delete "set/none"} {remap "set/from.inc" "set/to.inc"}}"#,
                &["set/a.inc"],
            ),
        )
        .with("game/3.pat", patch("{Patch {id 3}}", &["set/a.inc"]));
    let wanted =
        ["1.pat", "resource/_a.pak", "resource/z.pak", "resource/set/a.inc", "resource/GameLogic.pak", "resource.pak"];
    for named in ["game", "game/resource"] {
        assert_eq!(sources(&desk, named, "set/a.inc"), json!(wanted.map(|source| format!("game/{source}"))));
    }
    assert_eq!(
        sources(&desk, "game", "entity/-vehicle/c.def"),
        json!(["game/resource/entity.pak", "game/resource/entity/b.pak"])
    );
    assert_eq!(sources(&desk, "game", "entity/entity/d.def"), json!(["game/resource/entity/b.pak"]));
    let all = desk.run("explain game --file set/ --json").expect(0).says("there is no 2.pat").json();
    assert_eq!(column(&all["files"], "path"), json!(["set/a.inc", "set/packed.txt", "set/root.inc", "set/to.inc"]));
    desk.run("explain game --file set/old/b.inc").expect(0).says("deleted by game/1.pat, hides game/resource/z.pak");
    desk.run("explain game --entity c")
        .expect(0)
        .says("from game/resource/entity.pak, hides game/resource/entity/b.pak");

    let desk = desk.with(GOH_PROGRAM, "");
    desk.run("explain game --file set/root.inc").expect(2).says("Gates of Hell ignores");
    for (script, why) in [("{Patch {id 2}}", "{id 1}"), (r#"{Patch {id 1} {remap "a" "b"}}"#, "no \"a\" to move")] {
        std::fs::write(desk.path("game/1.pat"), patch(script, &[])).unwrap();
        desk.run("check game").expect(2).says(why);
    }
    desk.with("game/1.pat", pak(&["a"])).run("check game").expect(2).says("no `.patch`");
}

#[test]
fn archives_of_every_sort_are_read() {
    let root = r#"{entities (include "ТАНК.inc") (include "сад.inc") (include "Пушка.inc") (include "twice.inc")}"#;
    let rule = |flag: &str| format!(r#"{{"it" {{on spawn {{set "{flag}"}}}}}}"#);
    let entries: [(&[u8], &str); 5] = [
        (b"\xe2\xa0\xad\xaa.inc", &rule("cp866")),
        (b"\xe1\xa0\xa4.inc", &rule("cp866 that is valid UTF-8")),
        ("пУШКА.inc".as_bytes(), &rule("UTF-8")),
        (b"twice.inc", &rule("earlier")),
        (b"twice.inc", &rule("later")),
    ];
    let scenario = r#"{scenario {resources "game"} {entity "it"} {place "it" "it"} {expect "it" "cp866"} {expect "it" "UTF-8"}
        {expect "it" "cp866 that is valid UTF-8"} {expect "it" "later"} {expect "it" not "earlier"}}"#;
    let desk = Desk::new()
        .with("game/resource/large.pak", zip64(ROOT, root))
        .with("game/resource/set/interaction_entity/bare.pak", bare_zip(&entries))
        .with("s.scn", scenario);
    desk.run("run s.scn").expect(0).says("5 passed");

    let mut spoilt = bare_zip(&entries);
    let directory = spoilt.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    spoilt[directory + 16] = 1;
    desk.with("game/resource/set/interaction_entity/bare.pak", spoilt).run("run s.scn").expect(2).says("checksum");
}

fn with_mod(desk: Desk, name: &str, info: &str) -> Desk {
    desk.with(&format!("{name}/mod.info"), format!("{{Mod {{Name \"{name}\"}} {info}}}"))
        .with(&format!("{name}/resource/a.def"), "")
}

#[test]
fn mod_info_deletes_requires_and_ranks() {
    let game = Desk::new().with("game/resource/g.pak", pak(&["a.def", "old/b.def", "older/c.def", "kept.def"]));
    let mods = [
        ("cut", r#"{Delete "resource/old/"} {Delete "Resource\A.def"} {Delete "kept.def"}"#),
        ("addon", r#"{Require "high"}"#),
        ("high", "{Priority 5}"),
        ("low", "{Priority 0}"),
        ("hen", r#"{Require "egg"}"#),
        ("egg", r#"{Require "hen"}"#),
    ];
    let desk = mods.into_iter().fold(game, |desk, (name, info)| with_mod(desk, name, info));
    let listed = desk.run("explain game cut --list --json").expect(0).says("deletes nothing").json();
    assert_eq!(listed["entities"], json!(["a", "c", "kept", "soldier"]));
    let order = |desk: &Desk, paths| {
        let all = sources(desk, paths, "a.def");
        all.as_array()
            .unwrap()
            .iter()
            .rev()
            .map(|path| path.as_str().unwrap().split('/').next().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(order(&desk, "game addon high low"), "game high low addon");
    assert_eq!(order(&desk, "game addon low"), "game low");
    assert_eq!(order(&desk, "game hen egg low"), "game");
    desk.run("check game addon").expect(1).says("requires \"high\"");
    let desk = desk.with(GOH_PROGRAM, "").with("s.scn", r#"{scenario {resources "game" "addon" "high"}}"#);
    assert_eq!(order(&desk, "game addon high low"), "game low high addon");
    assert_eq!(order(&desk, "s.scn"), "game addon high");
    desk.run("run s.scn").expect(0).says("another order: high, addon");
}

#[test]
fn the_base_game_decides_the_dialect() {
    let stray = "\n{\"tank\" {on spawn {linear_damping 1}}}";
    let desk = Desk::new()
        .with(&format!("game/{ROOT}"), r#"{entities (include "tank.inc")}"#)
        .with("game/set/interaction_entity/tank.inc", r#"{"tank" {on spawn {die}}}"#)
        .with("mod/set/interaction_entity/tank.inc", stray)
        .with("classic/set/interaction.set", "{patterns}");
    let json = desk.run("check game mod --json").expect(1).json();
    assert_eq!((&json["dialect"], &json["diagnostics"][0]["code"]), (&json!("as2"), &json!("wrong-dialect")));
    assert_eq!(json["diagnostics"][0]["line"], 2);
    assert_eq!(desk.run("check game classic --json").json()["dialect"], "as2");
    desk.run("check game mod --dialect goh").expect(0);
    // A mod that replaces every word of Gates of Hell doesn't make it the other game.
    let desk = desk.with("game/set/interaction_entity/tank.inc", stray).with("mod/set/interaction_entity/tank.inc", "");
    assert_eq!(desk.run("check game mod --json").expect(0).json()["dialect"], "goh");
    let desk = desk.with("game/set/interaction_entity/tank.inc", "").with(GOH_PROGRAM, "");
    assert_eq!(desk.run("check game --json").expect(0).json()["dialect"], "goh");
}

#[test]
fn brisance_toml_keeps_paths_out_of_scenarios() {
    let desk = Desk::new()
        .with("games/game/entity/tank.def", "{game_entity {mass 5}}")
        .with("mine/entity/tank.def", "{game_entity {mass 7}}")
        .with("tests/deep/s.scn", r#"{scenario {resources} {place "tank" "tank"} {expect "tank" exists}}"#);
    let in_folder =
        |desk: &Desk, line| Output::from(desk.command(line).current_dir(desk.path("tests/deep")).output().unwrap());
    in_folder(&desk, "run s.scn").expect(2).says("brisance.toml").says("s.scn:1");
    let desk = desk.with("brisance.toml", "\u{feff}# mine\r\nresources = ['Games\\game', \"mine\"]\r\n");
    in_folder(&desk, "run s.scn").expect(0).says("1 passed");
    in_folder(&desk, "explain --entity tank").expect(0).says("7 kg");
    in_folder(&desk, "check").expect(0).says("1 entity");
    desk.run("diff --overlay mine").expect(0).says("5 kg -> 7 kg");
    for (text, why) in [
        ("\nresources = [\"games\\game\"]", "single quotes"),
        ("\nresorces = []", "resorces"),
        ("\nresources = ['gone']", "gone"),
    ] {
        std::fs::write(desk.path("brisance.toml"), text).unwrap();
        ["run s.scn", "check"]
            .into_iter()
            .for_each(|line| _ = in_folder(&desk, line).expect(2).says(why).says("brisance.toml:2"));
    }
}

/// Every entry but the tank's is damaged, so reading any of them would show.
#[test]
fn a_question_about_one_tank_reads_only_its_files() {
    let names: Vec<_> = (0..50_000).map(|number| format!("entity/e{number}/e{number}.def")).collect();
    let entries = names.iter().map(|name| (name.as_bytes(), "{(\""));
    let tank = (&b"entity/tank.def"[..], r#"{game_entity {volume "body" {box 9 9 9} {thickness 45}}}"#);
    let desk = Desk::new().with("game/resource/entity.pak", bare_zip(&entries.chain([tank]).collect::<Vec<_>>()));
    assert_eq!(desk.run("explain game --entity tank").expect(0).says("45 mm").stderr, "");
}
