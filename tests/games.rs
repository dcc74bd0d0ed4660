//! Real games' rules, vehicles and guns, which lie in `../shared` and can't be part of the project.

use std::collections::BTreeSet;
use std::path::Path;

use brisance::internal::drill::drill;
use brisance::internal::rules::lint;
use brisance::internal::rules_of;
use brisance::*;
use rayon::prelude::*;

use crate::support::{Desk, files, shared};

const RULE_SETS: [(&str, &str, u64, u64); 4] = [
    ("as2", "as2", 546, 1567),
    ("goh", "goh", 783, 2192),
    ("as2 as2-tanks", "as2", 568, 1621),
    ("as2 as2-heavy", "as2", 1375, 4357),
];

fn load(folders: &str) -> Option<Content> {
    let games = shared("data/gem")?;
    Some(
        folders
            .split(' ')
            .fold(Content::builder(), |builder, folder| builder.resources(games.join(folder)))
            .load()
            .unwrap(),
    )
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap().to_string_lossy().into_owned()
}

#[test]
fn the_rule_sets_check_clean_with_the_known_counts() {
    let Some(_) = shared("data/gem") else { return };
    for (folders, dialect, patterns, handlers) in RULE_SETS {
        let paths: String = folders.split(' ').map(|folder| format!(" @../shared/data/gem/{folder}")).collect();
        let json = Desk::new().run(&format!("check --json{paths}")).expect(0).json();
        assert_eq!(
            (json["dialect"].as_str(), json["counts"]["patterns"].as_u64(), json["counts"]["handlers"].as_u64()),
            (Some(dialect), Some(patterns), Some(handlers))
        );
        let diagnostics = json["diagnostics"].as_array().unwrap();
        assert!(diagnostics.iter().all(|diagnostic| diagnostic["line"].is_u64()));
        let is_lint = |diagnostic: &serde_json::Value| {
            lint::CODES.iter().chain(&["unread-file"]).any(|code| diagnostic["code"] == *code)
        };
        assert_eq!(diagnostics.iter().all(is_lint), !folders.contains("tanks"));
        // Finds that have been confirmed in the files, and what once was a false alarm.
        let has = |code: &str, text: &str| {
            diagnostics.iter().any(|found| found["code"] == code && found["message"].as_str().unwrap().contains(text))
        };
        assert!(has("no-handler", "fire_barrel03") && has("hidden-handler", "add_movement_sound"));
        assert!(
            !has("missing-context", "in `hit`") && !has("missing-context", "in `fire") && !has("no-handler", "\"\"")
        );
        assert!(!has("never-raised", "\"move\"") && !has("unknown-part", ""));
    }
}

#[test]
fn every_handler_runs() {
    RULE_SETS.par_iter().filter_map(|(folders, ..)| load(folders)).for_each(|content| {
        let drill = drill(&content, 1, 2, 3.0);
        let mut handlers =
            rules_of(&content).into_iter().flat_map(|rules| &rules.patterns).flat_map(|pattern| &pattern.handlers);
        assert!(handlers.all(|handler| drill.profile.counts[handler.code.start as usize] >= 2));
        assert!(
            drill.faults.is_empty(),
            "{}",
            drill.faults.iter().map(|fault| format!("{fault}\n")).collect::<String>()
        );
    });
}

#[test]
fn the_t34_has_its_measured_volumes_and_plates() {
    let Some(content) = load("as2 as2-tanks") else { return };
    Desk::new().run("run @../shared/cases/real/t34.scn").expect(0).says("3 passed");
    let mut world = World::new(&content, Settings::default());
    let tank = world.spawn("t34_l11", Pose::default()).unwrap();
    let table = std::fs::read_to_string(shared("data/gem/t34_l11-volumes.tsv").unwrap()).unwrap();
    for row in table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let volume =
            world.entity(tank).unwrap().volumes().find(|volume| volume.name.eq_ignore_ascii_case(row[0])).unwrap();
        assert!(volume.bone.unwrap().eq_ignore_ascii_case(row[2]));
        for (index, wanted) in row[3..].iter().enumerate() {
            let (axis, sign) = (index % 3, if index < 3 { -1.0 } else { 1.0 });
            let bound = volume.pose.position[axis] + sign * reach(&volume, axis, sign);
            assert!((bound - wanted.parse::<f32>().unwrap()).abs() < 0.002, "{row:?}: {bound} in column {index}");
        }
    }
    let rays = [
        ([50.0, 0.3, 1.35], 0, "body2", 48.134, Side::Front, 60.3),
        ([0.6, 50.0, 1.9], 1, "turret3", 49.309, Side::Left, 30.5),
    ];
    for (from, axis, volume, distance, side, angle) in rays {
        let mut to = from;
        to[axis] = 0.0;
        let hit = world.cast_ray(from, to, VolumeFlags::BULLET, &[]).unwrap();
        assert_eq!((hit.volume, hit.side), (Some(volume), Some(side)));
        assert!(
            (hit.distance - distance).abs() < 0.002 && (hit.normal[axis].acos().to_degrees() - angle).abs() < 0.2,
            "{hit:?}"
        );
    }
}

/// How far a volume reaches from its origin along one of the world's axes.
fn reach(volume: &VolumeRef, axis: usize, sign: f32) -> f32 {
    let [x, y, z, w] = volume.pose.rotation;
    let rows = [
        [1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y - z * w), 2.0 * (x * z + y * w)],
        [2.0 * (x * y + z * w), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z - x * w)],
        [2.0 * (x * z - y * w), 2.0 * (y * z + x * w), 1.0 - 2.0 * (x * x + y * y)],
    ];
    let local = rows[axis].map(|part| part * sign);
    match volume.shape {
        Shape::Box { size } => (0..3).map(|i| local[i].abs() * size[i] / 2.0).sum(),
        Shape::Cylinder { radius, height } => local[0].hypot(local[1]) * radius + local[2].abs() * height / 2.0,
        Shape::Mesh(mesh) => {
            mesh.vertices().iter().map(|vertex| (0..3).map(|i| vertex[i] * local[i]).sum()).fold(f32::MIN, f32::max)
        }
        other => panic!("{other:?}"),
    }
}

#[test]
fn every_weapon_fires() {
    let Some(content) = load("as2") else { return };
    let (mut world, mut fired) = (World::new(&content, Settings::default()), 0);
    for folder in ["gun", "mgun", "rifle", "smg", "pistol", "bazooka", "reactive"] {
        for entry in std::fs::read_dir(shared("data/gem/as2/set/stuff").unwrap().join(folder))
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            let name = entry.file_name().unwrap().to_str().unwrap();
            if entry.is_file() && !name.starts_with('.') && !name.ends_with(".pattern") && !name.ends_with(".ammo") {
                let mut fire = |ammo| {
                    let mut shot = Shot::new(name, [0.0, 0.0, 1.0], [5.0, 0.0, 1.0]);
                    shot.ammo = ammo;
                    world.shoot(&shot)
                };
                fire(Some("ap"))
                    .or_else(|_| fire(Some("fg")))
                    .or_else(|_| fire(Some("zenite")))
                    .or_else(|_| fire(None))
                    .unwrap();
                fired += 1;
            }
        }
    }
    assert!(fired > 150 && world.take_warnings().is_empty(), "{fired}");
}

/// What comes of shooting a vehicle from four sides with AP and HE, and watching it for a minute.
fn shoot_up(content: &Content, kind: &str, seed: u64) -> BTreeSet<&'static str> {
    let mut settings = Settings::default();
    (settings.seed, settings.parallel) = (seed, false);
    let (mut world, mut seen) = (World::new(content, settings), BTreeSet::new());
    let vehicle = world.spawn(kind, Pose::default()).unwrap();
    for tick in 0..3600_u64 {
        if let Some([x, y]) =
            [[0.0, 40.0], [-40.0, 0.0], [0.0, -40.0], [40.0, 0.0]].get(tick as usize / 120).filter(|_| tick % 60 == 0)
        {
            let mut shot =
                Shot::new("88mm_kwk36", [*x, *y, 1.5], [(seed % 3) as f32 - 1.0, 0.0, 0.8 + 0.3 * (seed % 4) as f32]);
            shot.ammo = Some(if tick % 120 == 0 { "ap" } else { "fg" });
            world.shoot(&shot).unwrap();
        }
        world.step().unwrap();
        let has_blast = world.changes().iter().any(|change| matches!(change, Change::Blast { .. }));
        seen.extend(world.changes().iter().filter_map(|change| match *change {
            Change::Impact { entity, .. } if entity == Some(vehicle) => Some("hit"),
            Change::Died { entity, .. } if entity != vehicle => Some("crew killed"),
            Change::Look { component: "engine", .. } => Some("engine broken"),
            Change::State { entity, key: "burn", .. } if entity == vehicle => Some("fire"),
            // The vehicles' scripts cook off by hand: a blast of their own, and `clear_inventory`.
            Change::State { entity, key: "inventory", .. } if entity == vehicle && has_blast => Some("cook-off"),
            Change::Torn { bone: Some("turret"), .. } => Some("turret torn off"),
            _ => None,
        }));
    }
    assert!(
        world
            .entities()
            .all(|entity| entity.pose().position.iter().all(|x| x.abs() < 200.0) && entity.pose().position[2] > -3.0),
        "{kind} {seed}"
    );
    seen
}

#[test]
fn vehicles_are_shot_up_as_their_scripts_say_or_name_what_they_lack() {
    let Some(content) = load("as2 as2-tanks") else { return };
    let mut definitions = files(&shared("data/gem/as2-tanks/entity/-vehicle").unwrap(), "def");
    definitions.retain(|path| !path.iter().any(|folder| folder == "x"));
    let (mut complete, mut lack_macros, mut lack_files) = (Vec::new(), Vec::new(), Vec::new());
    let has = |diagnostics: &[Diagnostic], code| diagnostics.iter().any(|diagnostic| diagnostic.code() == code);
    for kind in definitions.iter().map(|path| stem(path)) {
        let mut world = World::new(&content, Settings::default());
        match world.spawn(&kind, Pose::default()) {
            Err(error) => {
                assert!(has(error.diagnostics(), "missing-file"), "{error}");
                lack_files.push((kind, has(error.diagnostics(), "unknown-macro")));
            }
            Ok(_) if has(&world.take_warnings(), "unknown-macro") => lack_macros.push(kind),
            Ok(_) => complete.push(kind),
        }
    }
    lack_files.sort();
    // One of the 20 that lack macros lacks meshes too.
    let (lack_both, lack_files): (Vec<_>, Vec<_>) = lack_files.into_iter().partition(|(_, lacks_macros)| *lacks_macros);
    assert!(
        lack_files.iter().map(|(kind, _)| kind).eq(["m4a3e8_rus2", "ot34_2", "su85m", "t34_3c", "t80"]),
        "{lack_files:?}"
    );
    assert_eq!((complete.len(), lack_macros.len(), lack_both), (24, 19, vec![("t34m2".to_owned(), true)]));
    let seen: Vec<BTreeSet<_>> = complete
        .par_iter()
        .chain(&lack_macros)
        .map(|kind| (0..4).flat_map(|seed| shoot_up(&content, kind, seed)).collect())
        .collect();
    assert!(seen.iter().all(|seen| seen.contains("hit")));
    let all: BTreeSet<_> = seen.into_iter().flatten().collect();
    assert_eq!(all, ["cook-off", "crew killed", "engine broken", "fire", "hit", "turret torn off"].into());
}

/// Each balanced block of the classic manual that is an example, as it is printed there.
#[test]
fn the_manuals_examples_compile_and_run() {
    let Some(manual) = shared("reference/originals/gem-interactions.ru.txt") else { return };
    let (text, mut depth, mut start, mut examples) = (std::fs::read_to_string(manual).unwrap(), 0, 0, Vec::new());
    for (at, character) in text.char_indices() {
        // The format of `if` is printed with a brace too few, so a paragraph's end closes all.
        depth = match character {
            '{' if depth == 0 => {
                start = at;
                1
            }
            '{' => depth + 1,
            '}' if depth == 1 => {
                examples.push(
                    text[start..=at]
                        .replace("<действия>}", "set \"done\"}")
                        .replace("<действия>", "{set \"done\"}")
                        .replace("<smoke1>", "smoke1"),
                );
                0
            }
            '}' => depth - 1,
            '\n' => 0,
            _ => depth,
        };
    }
    examples.retain(|example| !example.contains(['<', '…']) && !example.starts_with("{props"));
    assert!(examples.len() >= 45, "{}", examples.len());
    for example in examples {
        let is_item =
            ["{on ", "{friction", "{restitution", "{blast_absorption"].iter().any(|start| example.starts_with(start));
        let pattern = if is_item { example.clone() } else { format!("{{on pierce {example}}}") };
        let content =
            Content::builder().sdl("example", &format!("{{patterns {{\"thing\" {pattern}}}}}")).load().unwrap();
        assert!(content.warnings().is_empty() && drill(&content, 1, 20, 1.0).faults.is_empty(), "{example}");
    }
}
