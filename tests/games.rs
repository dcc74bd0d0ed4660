//! Real games' rules, vehicles and guns, which lie in `../shared` and can't be part of the project.

mod installs;
mod mods;

use std::collections::BTreeSet;
use std::path::Path;

use brisance::study::drill::drill;
use brisance::*;
use brisance_rules::lint;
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
        let mut handlers = [content.rules(), content.terrain_rules()]
            .into_iter()
            .flat_map(|rules| &rules.patterns)
            .flat_map(|pattern| &pattern.handlers);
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
    let games = shared("data/gem").unwrap();
    let regardless =
        Content::builder().resources(games.join("as2")).resources(games.join("as2-tanks")).keep_going().load().unwrap();
    for (kind, _) in &lack_files {
        let mut world = World::new(&regardless, Settings::default());
        assert!(
            world.spawn(kind, Pose::default()).is_ok() && world.take_warnings().iter().any(Diagnostic::is_left_out)
        );
    }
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

#[test]
fn the_shared_cases_of_installed_games_pass() {
    let Some(cases) = shared("cases") else { return };
    for (name, passed) in [("hellcat", 4), ("calliope", 9), ("cottage", 5)] {
        let report = crate::support::load(cases.join(format!("real/{name}.scn"))).run(1).unwrap();
        assert_eq!(report.passed(), passed, "{name}: {:?}", report.failures());
    }
    let lacking = cases.join("games/one-missing-file/one-missing-file.scn");
    assert_eq!(Scenario::load(&lacking, &Content::builder()).err().unwrap().diagnostics().len(), 1);
    assert_eq!(Scenario::load(&lacking, &Content::builder().keep_going()).unwrap().run(1).unwrap().passed(), 1);
}

fn alone(content: &Content, kind: &str) -> World {
    let mut world = World::new(content, Settings::default());
    let mut definition = SpawnDef::new(kind, Pose::default());
    definition.has_crew = false;
    world.spawn_with(&definition).unwrap();
    world
}

/// The figures are those of an independent reader.
#[test]
fn rays_meet_the_measured_volumes_of_goh_tanks_and_a_cottage() {
    let Some((tanks, buildings)) = load("goh goh-tanks").zip(load("as2 buildings")) else { return };
    let [hellcat, calliope] = ["m18_hellcat", "m4a3_calliope"].map(|kind| alone(&tanks, kind));
    let cottage = alone(&buildings, "usa_cottage1st_2");
    let volumes = |world: &World| world.entities().map(|entity| entity.volumes().count()).sum::<usize>();
    // The tanks' template adds two boxes to those of their models.
    assert_eq!([&hellcat, &calliope, &cottage].map(volumes), [54 + 2, 57 + 2, 138]);
    assert_eq!(cottage.entities().count(), 1 + 19);

    let (bullet, hole) = (VolumeFlags::BULLET, VolumeFlags::HOLE);
    let rays = [
        (&hellcat, [0.0, 0.3, 50.0], 2, hole, "hole3", 47.822, None),
        (&hellcat, [0.0, 0.3, 50.0], 2, bullet, "body2", 48.544, Some((None, 8.0, None))),
        (&hellcat, [-1.1, 0.3, 50.0], 2, bullet, "turret2", 47.845, Some((Some(Side::Top), 13.0, None))),
        (&hellcat, [0.1, 50.0, 2.0], 1, bullet, "turret1", 49.135, Some((Some(Side::Left), 12.7, Some(20.7)))),
        (&hellcat, [0.1, 50.0, 2.0], 1, hole, "hole3", 49.254, None),
        (&calliope, [100.0, 0.3, 1.5], 0, bullet, "body2", 97.975, Some((Some(Side::Front), 63.5, Some(47.0)))),
        (&cottage, [1.65, -30.0, 1.6], 1, bullet, "body2", 24.723, None),
        (&cottage, [0.6, -30.0, 1.5], 1, hole, "hole2", 24.483, None),
        (&cottage, [0.6, -30.0, 1.5], 1, bullet, "window2", 24.790, None),
    ];
    for (world, from, axis, flags, name, distance, plate) in rays {
        let mut to = from;
        to[axis] = 0.0;
        let hit = world.cast_ray(from, to, flags, &[]).unwrap();
        assert!(
            hit.volume.unwrap().eq_ignore_ascii_case(name) && (hit.distance - distance).abs() < 0.002,
            "{name}: {hit:?}"
        );
        let entity = world.entity(hit.entity.unwrap()).unwrap();
        assert_eq!(entity.name().ends_with("/1"), std::ptr::eq(world, &cottage));
        let Some((side, thickness, angle)) = plate else { continue };
        let volume = entity.volumes().find(|volume| Some(volume.name) == hit.volume).unwrap();
        assert!(
            volume.thickness(hit.side.unwrap()) == thickness && side.is_none_or(|side| hit.side == Some(side)),
            "{hit:?}"
        );
        assert!(angle.is_none_or(|angle: f32| (hit.normal[axis].acos().to_degrees() - angle).abs() < 0.1), "{hit:?}");
    }
    // The far ends, seen from just behind them.
    for (world, from, to, flags, name) in [
        (&hellcat, [0.0, 0.3, 50.0 - 48.599], [0.0, 0.3, 9.0], hole, "hole3"),
        (&cottage, [1.65, 24.998 - 30.0, 1.6], [1.65, -9.0, 1.6], bullet, "body2"),
        (&cottage, [0.6, 25.182 - 30.0, 1.5], [0.6, -9.0, 1.5], hole, "hole2"),
    ] {
        let hit = world.cast_ray(from, to, flags, &[]).unwrap();
        assert!(
            hit.volume.unwrap().eq_ignore_ascii_case(name) && (hit.distance - 0.01).abs() < 0.002,
            "{name}: {hit:?}"
        );
    }
    let engine = calliope.cast_ray([100.0 - 100.965, 0.3, 1.5], [-9.0, 0.3, 1.5], bullet, &[]).unwrap();
    assert!(engine.volume == Some("engine2") && (engine.distance - 0.01).abs() < 0.002, "{engine:?}");
}

#[test]
fn goh_shells_take_the_measured_hit_points() {
    let Some(games) = shared("data/gem") else { return };
    let extras = Content::builder().resources(games.join("goh")).resources(games.join("goh-tanks"));
    for (gun, loss) in [("88mm_kwk36", 312), ("75mm_pak40", 250)] {
        let text = format!(
            r#"{{scenario {{patterns}} {{duration 0.5}} {{place "tank" "m4a3_calliope" {{crew none}}}} {{expect "tank" work "body"}}
            {{at 0.1 {{shoot "{gun}" ammo "apcbche" from 100 0.3 1.5 to 2.025 0.3 1.5}}}}}}"#
        );
        let survives = |points: i32| {
            let scenario =
                Scenario::parse("shot.scn", &text, &extras.clone().knob("tank.body.hit_points", points)).unwrap();
            scenario.run(1).unwrap().passed() == 1
        };
        assert_eq!([survives(loss - 2), survives(loss + 2)], [false, true], "{gun}");
    }
}

#[test]
fn goh_tanks_are_knocked_out_and_every_goh_gun_fires() {
    let Some(content) = load("goh goh-tanks") else { return };
    for kind in ["m18_hellcat", "m4a3_calliope"] {
        let mut world = World::new(&content, Settings::default());
        let tank = world.spawn(kind, Pose::default()).unwrap();
        for tick in 0..600 {
            let mut shot = Shot::new("88mm_kwk36", [0.0, 40.0, 1.2], [0.0, 0.0, 1.2]);
            shot.ammo = Some(if tick < 300 { "apcbche" } else { "he" });
            if tick % 100 == 0 {
                world.shoot(&shot).unwrap();
            }
            world.step().unwrap();
        }
        let works = |(name, state)| name == "body" && state == ComponentState::Work;
        assert!(world.entity(tank).is_none_or(|tank| !tank.components().any(works)), "{kind}");
    }
    let mut world = World::new(&content, Settings::default());
    let mut rounds = brisance::study::explain::arsenal(&content, None);
    // Ammunition that a gun never uses is given 1 m/s, and gets nowhere.
    let flies = |(name, text): &(String, String)| {
        name == "speed" && text.trim_end_matches(" m/s").parse::<f32>().unwrap() > 10.0
    };
    rounds.retain(|round| round.figures.iter().any(flies));
    for round in &rounds {
        let ammo = round.name.ammo.as_ref().map(ToString::to_string);
        let mut shot = Shot::new(round.name.name.as_str(), [0.0, 0.0, 1.0], [2.0, 0.0, 1.0]);
        shot.ammo = ammo.as_deref();
        world.shoot(&shot).unwrap();
    }
    assert!(rounds.len() > 500, "{}", rounds.len());
}

#[test]
fn the_cottage_shelters_men_stops_rounds_and_loses_its_roof() {
    let Some(games) = shared("data/gem") else { return };
    let text = r#"{scenario {patterns {"board" {on bullet_hit {set "hit"}}}} {duration 4}
        {entity "board" {volume "v" {box 1 0.1 1} {position 0 0 1.6} {thickness 99}}}
        {place "house" "usa_cottage1st_2" {repeat 2 100 0 0}}
        {place "inside" "soldier" {position 1.65 -4.2 0}} {place "outside" "soldier" {position 1.65 -8.8 0}}
        {place "board" "board" {position 1.65 -3.5 0}}
        {at 0.1 {blast c4 1 r0 3 r1 4 position 1.65 -6.5 1} {shoot "mauzer" from 1.65 -7.5 1.6 to 1.65 0 1.6}}
        {at 1 {expect "outside" dead} {expect "inside" not dead} {expect "board" not "hit"} {expect "house_1/1" not tagged "crushed"}
            {shoot "75mm_pak40" ammo "ap" from 101.65 -30 1.6 to 101.65 0 1.6} {with "house_1/5" {call "break"}}}
        {at 2 {expect "house_2/1" tagged "crushed"} {expect "house_1/r1" not tagged "crushed"} {with "house_1/6" {call "break"}}}
        {expect "house_1/r1" tagged "crushed"} {expect "house_1/r2" not tagged "crushed"}}"#;
    let extras = Content::builder().resources(games.join("as2")).resources(games.join("buildings"));
    let report = Scenario::parse("cottage.scn", text, &extras).unwrap().run(1).unwrap();
    assert_eq!(report.passed(), 8, "{:?}", report.failures());
}
