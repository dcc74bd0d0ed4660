//! The library, as a game uses it.

use std::sync::Arc;

use brisance::*;
use rayon::prelude::*;

const CRATE: &str = r#"{entity "crate" {mass 10} {volume "body" {box 1 1 1} {position 0 0 0.5}}}"#;

fn content(rules: &str) -> Content {
    Content::builder().sdl("test.set", rules).sdl("crate.set", CRATE).load().unwrap()
}

fn world(rules: &str) -> World {
    World::new(&content(rules), Settings::default())
}

fn run(world: &mut World, ticks: usize) -> Vec<Change> {
    (0..ticks).flat_map(|_| world.step().map(|()| world.changes().to_vec()).unwrap()).collect()
}

fn flags(world: &World, id: EntityId) -> Vec<&'static str> {
    world.entity(id).unwrap().flags().collect()
}

fn code<T>(result: Result<T, Error>) -> &'static str {
    result.err().unwrap().diagnostics()[0].code()
}

fn depot(parallel: bool) -> World {
    let mut settings = Settings::default();
    settings.parallel = parallel;
    let mut world = World::new(&Content::builder().library().load().unwrap(), settings);
    (0..20).for_each(|i| {
        _ = world.spawn("fuel_barrel", Pose::at([1.5 * (i % 5) as f32, 1.5 * (i / 5) as f32, 0.0])).unwrap()
    });
    world.spawn("car", Pose::at([3.0, -2.5, 0.0])).unwrap();
    world.detonate("he_75", None, [-1.0, 0.0, 0.2]).unwrap();
    world
}

#[test]
fn a_clone_goes_on_as_the_original_does_on_any_thread() {
    let (mut original, mut alone) = (depot(true), depot(false));
    run(&mut original, 40);
    let mut snapshot = original.clone();
    let changes = run(&mut original, 200);
    let (again, hash) = std::thread::spawn(move || (run(&mut snapshot, 200), snapshot.hash())).join().unwrap();
    run(&mut alone, 240);
    assert!(changes.len() > 1000 && changes == again);
    assert_eq!([hash, alone.hash()], [original.hash(); 2]);
}

/// Rapier's step waits for a task of its own, which needs a worker that isn't stepping.
#[test]
fn every_worker_of_a_pool_can_step_a_world_at_once() {
    let (world, pool) = (depot(true), rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap());
    let hashes = pool.broadcast(|_| {
        let mut copy = world.clone();
        run(&mut copy, 600);
        copy.hash()
    });
    assert_eq!(hashes[0], hashes[1]);

    // Nor may a worker that waits for one world pile the others onto its stack.
    let mut crowd = vec![depot(false); 300];
    pool.install(|| crowd.par_iter_mut().with_max_len(1).for_each(|world| drop(run(world, 8))));
    assert!(crowd.iter().all(|world| world.tick() == 8 && world.hash() == crowd[0].hash()));
}

#[test]
fn a_handle_outlives_its_entity_by_one_step_and_never_names_another() {
    let mut world = world("");
    let mut definition = SpawnDef::new("crate", Pose::default());
    definition.user_data = 77;
    let id = world.spawn_with(&definition).unwrap();
    world.delete(id).unwrap();
    assert!(matches!(run(&mut world, 1)[..], [Change::Spawned { .. }, Change::Deleted { user_data: 77, .. }]));
    assert!(!world.entity(EntityId::from_bits(id.to_bits())).unwrap().exists());
    run(&mut world, 1);
    assert_ne!(world.spawn("crate", Pose::default()).unwrap(), id);
    assert!(world.entity(id).is_none());
    assert_eq!(code(world.delete(id)), "unknown-entity");
}

#[test]
fn bad_commands_are_refused() {
    let mut world = world("");
    let id = world.spawn("crate", Pose::default()).unwrap();
    assert_eq!(code(world.spawn("create", Pose::default())), "unknown-kind");
    assert_eq!(code(world.spawn("crate", Pose::at([f32::NAN; 3]))), "bad-argument");
    assert_eq!(code(world.move_to(id, Pose { position: [0.0; 3], rotation: [0.0; 4] })), "bad-argument");
    assert_eq!(code(world.blast([0.0; 3], Charge { energy: f32::NAN, r0: 1.0, r1: 2.0 })), "bad-argument");
    assert_eq!(code(world.shoot(&Shot::new("ap", [0.0; 3], [1.0; 3]))), "unknown-round");
    assert_eq!(code(world.raise(id, "explode")), "unknown-event");
    assert_eq!(code(world.run(id, "{dye}")), "unknown-action");
    assert_eq!(code(world.set_fact(None, "rian", true)), "unknown-fact");
    assert_eq!(code(Content::builder().action("die", "", |_| {}).load()), "bad-host-word");
    run(&mut world, 1);
}

#[test]
fn a_fault_is_a_value_and_the_world_goes_on() {
    // A spawned thread has a small stack, which the deepest nesting has to fit.
    let test = || {
        let mut world = world(
            r#"{patterns {"crate" {on "loop" {call "loop"}} {on "ping" {set "pinged"}}} {"cell" {on spawn {spawn "cell"}}}} {entity "cell"}"#,
        );
        let id = world.spawn("crate", Pose::default()).unwrap();
        world.raise(id, r#""loop""#).unwrap();
        assert_eq!(code(world.step()), "endless-loop");
        world.spawn("cell", Pose::default()).unwrap();
        assert_eq!(code(world.step()), "endless-loop");
        world.raise(id, r#""ping""#).unwrap();
        run(&mut world, 1);
        assert_eq!((world.tick(), flags(&world, id)), (3, vec!["pinged"]));
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn reloading_keeps_state_and_timers() {
    let mut world =
        world(r#"{patterns {"crate" {on spawn {set "old"} {delay 1 {call "ring"}}} {on "ring" {set "old_ring"}}}}"#);
    let id = world.spawn("crate", Pose::default()).unwrap();
    run(&mut world, 30);
    let broken =
        Content::builder().sdl("test.set", "{patterns {\"crate\"\n{on \"ring\" {sett \"x\"}}}}").load().err().unwrap();
    assert_eq!(broken.diagnostics()[0].location(), Some(("test.set", 2, 13)));
    world.reload(&content(
        r#"{patterns {"crate" {blast_absorption 1} {on spawn {set "respawned"}} {on "ring" {set "new_ring"}}}}"#,
    ));
    let behind = world.spawn("soldier", Pose::at([1.0, 0.0, -0.9])).unwrap();
    world.blast([-1.0, 0.0, 0.3], Charge { energy: 3.0, r0: 5.0, r1: 6.0 }).unwrap();
    run(&mut world, 32);
    assert_eq!(flags(&world, id), ["new_ring", "old"]);
    assert_eq!(world.entity(behind).unwrap().strongest_blast(), 2.0);
}

#[test]
fn queries_see_each_change_at_once() {
    let mut world = world(
        r#"{entity "hut" {volume "wall" {box 2 4 2} {position 0 0 1}} {area "yard" {from 0 0} {to 5 5} {tags "outside"}}}"#,
    );
    let hut = world.spawn("hut", Pose::at([10.0, 0.0, 0.0]).turned(90.0, 0.0, 0.0)).unwrap();
    let (from, to, ball) = ([0.0, 0.0, 1.0], [20.0, 0.0, 1.0], Shape::Sphere { radius: 0.5 });
    let hit = world.cast_ray(from, to, VolumeFlags::BULLET, &[]).unwrap();
    assert_eq!(
        (hit.entity, hit.volume, hit.side, hit.distance.round()),
        (Some(hut), Some("wall"), Some(Side::Left), 8.0)
    );
    assert!(
        (world.cast_shape(&ball, Pose::at(from), to, VolumeFlags::CONTACT, &[]).unwrap().distance - 7.5).abs() < 0.01
    );
    assert_eq!(world.overlapping(&ball, Pose::at([7.6, 0.0, 1.0]), VolumeFlags::BLAST), [(hut, "wall")]);
    assert_eq!(world.cast_ray(from, [5.0, 0.0, -1.0], VolumeFlags::BULLET, &[]).unwrap().entity, None);
    let outlines = |world: &World| {
        world.obstacles().into_iter().map(|obstacle| (obstacle.name, obstacle.outline.len())).collect::<Vec<_>>()
    };
    assert_eq!(outlines(&world), [("yard", 4), ("wall", 4)]);
    assert!(
        world.obstacles()[1].outline.iter().all(|[x, y]| ((x - 10.0).abs() - 2.0).abs() + (y.abs() - 1.0).abs() < 1e-4)
    );

    world.run(hut, r#"{volumes disable visible} {area disable "outside"}"#).unwrap();
    assert!(world.has_line_of_sight(from, to, &[]) && world.cast_ray(from, to, VolumeFlags::BULLET, &[]).is_some());
    assert_eq!(outlines(&world), [("wall", 4)]);
    world.run(hut, "{volumes disable obstacle bullet}").unwrap();
    assert!(world.obstacles().is_empty() && world.cast_ray(from, to, VolumeFlags::BULLET, &[]).is_none());
}

#[test]
fn a_mesh_holds_bodies_and_stops_rounds() {
    let floor = Mesh::new(vec![[-5.0, -5.0, 3.0], [5.0, -5.0, 3.0], [0.0, 5.0, 3.0]], &[[0, 1, 2]]).unwrap();
    let level = KindDef::new("level")
        .volume(VolumeDef::new("floor", Shape::Mesh(Arc::new(floor))).thickness(500.0).material("concrete"));
    let mut world = World::new(&Content::builder().library().kind(level).load().unwrap(), Settings::default());
    let level = world.spawn("level", Pose::default()).unwrap();
    let man = world.spawn("soldier", Pose::at([0.0, 0.0, 3.5])).unwrap();
    let mut shot = Shot::new("rifle", [1.0, 0.0, 9.0], [1.0, 0.0, 0.0]);
    shot.shooter = Some(man);
    world.shoot(&shot).unwrap();
    let is_impact = |change: &Change| matches!(*change, Change::Impact { entity, shooter, material: Some("concrete"), normal: [_, _, 1.0], result: HitResult::Stopped, .. } if (entity, shooter) == (Some(level), Some(man)));
    assert!(run(&mut world, 90).iter().any(is_impact));
    assert!((world.entity(man).unwrap().pose().position[2] - 3.0).abs() < 0.02);
}

#[test]
fn a_kinematic_entity_pushes_and_hears_of_pushes() {
    let mut world = world(
        r#"{patterns {"crate" {on contact {if effector "human" {set "kicked"}}}} {"human" {on blast_hit {impulse dir 3}}}}"#,
    );
    let mut definition = SpawnDef::new("soldier", Pose::default());
    definition.is_kinematic = true;
    let (hero, case) =
        (world.spawn_with(&definition).unwrap(), world.spawn("crate", Pose::at([1.5, 0.0, 0.0])).unwrap());
    for tick in 1..=60 {
        world.move_to(hero, Pose::at([tick as f32 / 30.0, 0.0, 0.0])).unwrap();
        run(&mut world, 1);
    }
    assert!(flags(&world, case) == ["kicked"] && world.entity(case).unwrap().pose().position[0] > 2.5);
    world.blast([2.0, -1.0, 1.2], Charge { energy: 1.0, r0: 2.0, r1: 3.0 }).unwrap();
    assert!(
        run(&mut world, 5)
            .iter()
            .any(|change| matches!(change, Change::Pushed { velocity: [_, speed, _], .. } if *speed > 2.5))
    );
    assert_eq!(world.entity(hero).unwrap().pose().position, [2.0, 0.0, 0.0]);
}

#[test]
fn cues_come_with_their_place_and_a_stopped_view_gives_none() {
    let rules = r#"{patterns {"crate" {on spawn
        {add_view "smoke" "s" "b"} {view stop "s"} {view start "s"} {spawn "dust" offset 20 0 0} {burn fake time 5 1}}}}"#;
    let mut world = world(rules);
    world.spawn("crate", Pose::at([5.0, 0.0, 0.0])).unwrap();
    let cue = |change| {
        if let Change::Cue { name, pose, drawn, .. } = change {
            Some((name, pose.position[0], drawn.map(|time| (4.0..6.0).contains(&time))))
        } else {
            None
        }
    };
    let cues: Vec<_> = run(&mut world, 1).into_iter().filter_map(cue).collect();
    assert_eq!(cues, [("add_view", 5.0, None), ("view", 5.0, None), ("spawn", 6.0, None), ("burn", 5.0, Some(true))]);
}

#[test]
fn a_hosts_word_has_the_entitys_dice_and_can_give_commands() {
    let content = Content::builder()
        .action("scatter", "S", |call| {
            let (kind, x) = (call.text(0), call.random());
            call.world_mut().spawn(kind, Pose::at([x, 0.0, 0.0])).unwrap();
            assert!(call.world_mut().step().is_err());
        })
        .sdl("test.set", r#"{patterns {"source" {on spawn {scatter "chip"}}}} {entity "source"} {entity "chip"}"#)
        .load()
        .unwrap();
    let chip_at = |seed| {
        let mut settings = Settings::default();
        settings.seed = seed;
        let mut world = World::new(&content, settings);
        world.spawn("source", Pose::default()).unwrap();
        world.find("chip_*").next().unwrap().pose().position
    };
    assert!(chip_at(1) == chip_at(1) && chip_at(1) != chip_at(2));
}

#[test]
fn the_contents_hash_ignores_paths_comments_and_line_ends() {
    let hash = |name, text: &str| Content::builder().sdl(name, text).load().unwrap().hash();
    let plain = hash("a.set", "{patterns\n{\"a\" {friction 1}}}");
    assert_eq!(plain, hash("b/c.set", "{patterns ; note\r\n  {\"a\" {friction 1}}}\r\n"));
    assert_ne!(plain, hash("a.set", "{patterns\n{\"a\" {friction 2}}}"));
}

#[test]
fn removing_the_cover_does_not_move_the_shells() {
    let craters = |bags: u32| {
        let scenario =
            Scenario::load(crate::support::project("examples/cover.scn"), &Content::builder().knob("bags", bags))
                .unwrap();
        let (mut run, mut centres) = (scenario.start(5), Vec::new());
        while !run.is_over() {
            run.step().unwrap();
            centres
                .extend(run.world().changes().iter().filter(|change| matches!(change, Change::Blast { .. })).cloned());
        }
        centres
    };
    assert!(craters(0).len() == 30 && craters(0) == craters(7));
}

#[test]
fn the_reference_page_is_current() {
    let (path, page) = (crate::support::project("docs/vocabulary.md"), brisance_rules::vocabulary::reference_page());
    if std::env::var_os("BRISANCE_BLESS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap().replace("\r\n", "\n") == page,
        "run `BRISANCE_BLESS=1 cargo test reference`"
    );
}

/// The volume that a closed mesh holds.
fn bulk(mesh: &Mesh) -> f32 {
    let cone = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| mesh.vertices()[index as usize]);
        (0..3).map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3])).sum::<f32>() / 6.0
    };
    mesh.triangles().iter().map(cone).sum()
}

#[test]
fn shards_keep_volume_mass_and_momentum_and_are_finer_at_the_impact() {
    use std::f32::consts::PI;

    let wedge = "mesh {vertices -1 -1 -1 2 -1 -1 -1 2 -1 -1 -1 2} {triangles 0 2 1 0 1 3 0 3 2 1 2 3}";
    let shapes = [
        ("box 2 1 1", 2.0),
        ("sphere 1", PI * 4.0 / 3.0),
        ("cylinder 1 1", PI),
        ("capsule 1 3", PI * 7.0 / 3.0),
        (wedge, 4.5),
    ];
    for ((shape, whole), count) in shapes.into_iter().flat_map(|shape| [2, 30, 500].map(|count| (shape, count))) {
        let text = format!(
            r#"{{patterns {{"rock" {{on bullet_hit {{bullet_detonate}} {{shatter {count}}}}}}}}} {{round "shot"}}
               {{entity "rock" {{mass 900}} {{volume "body" {{{shape}}}}}}}"#
        );
        let content = content(&text);
        let shatter = |seed| {
            let mut settings = Settings::default();
            (settings.gravity, settings.seed) = (0.0, seed);
            let mut world = World::new(&content, settings);
            let rock = world.spawn("rock", Pose::at([0.0, 0.0, 9.0])).unwrap();
            world.run(rock, "{impulse fy 1800 cx 4 com}").unwrap();
            world.shoot(&Shot::new("shot", [-5.0, 0.0, 9.0], [0.0, 0.0, 9.0])).unwrap();
            let shards = run(&mut world, 1).into_iter().find_map(|change| match change {
                Change::Shattered { shards, .. } => Some(shards),
                _ => None,
            });
            (world, shards.unwrap())
        };
        let (world, shards) = shatter(1);
        let pieces = || shards.iter().map(|(id, mesh)| (world.entity(*id).unwrap(), bulk(mesh)));
        let sums = [
            (pieces().map(|(_, bulk)| bulk).sum::<f32>(), whole),
            (pieces().map(|(piece, _)| piece.mass().unwrap()).sum(), 900.0),
            (pieces().map(|(piece, _)| piece.mass().unwrap() * piece.velocity()[1]).sum(), 1800.0),
        ];
        assert_eq!(shards.len(), count, "{shape}");
        assert!(sums.iter().all(|(sum, wanted)| (sum / wanted - 1.0).abs() < 0.005), "{shape} in {count}: {sums:?}");
        let near = pieces().filter(|(piece, _)| piece.pose().position[0] < -0.25).count();
        assert!(count == 2 || near > count / 2, "{shape}: {near} of {count}");
        assert!(shatter(1).1 == shards && shatter(2).1 != shards);
    }
}

#[test]
fn forces_act_for_one_step_and_survive_a_snapshot() {
    let content =
        Content::builder().sdl("a.set", r#"{entity "ball" {mass 10} {volume "a" {sphere 0.5}}}"#).load().unwrap();
    let mut settings = Settings::default();
    settings.gravity = 0.0;
    let mut world = World::new(&content, settings);
    let ball = world.spawn("ball", Pose::at([0.0, 0.0, 5.0])).unwrap();
    let hash = world.hash();
    // A solid ball of 10 kg and 0.5 m has an inertia of 1 kg m².
    world.apply_force(ball, [600.0, 0.0, 0.0], Some([0.0, -0.1, 5.0])).unwrap();
    world.apply_torque(ball, [0.0, 0.0, 60.0]).unwrap();
    assert_ne!(world.hash(), hash);
    for mut world in [world.clone(), World::restore(&content, &world.save().unwrap()).unwrap()] {
        let motion =
            |world: &World| world.entity(ball).map(|ball| [ball.velocity()[0], ball.angular_velocity()[2]]).unwrap();
        let is_near = |world: &World, wanted: [f32; 2]| (0..2).all(|i| (motion(world)[i] - wanted[i]).abs() < 0.01);
        (0..3).for_each(|_| world.step().unwrap());
        assert!(is_near(&world, [1.0, 2.0]), "{:?}", motion(&world));
        world.apply_impulse(ball, [-30.0, 0.0, 0.0], None).unwrap();
        world.set_angular_velocity(ball, [0.0, 0.0, -5.0]).unwrap();
        world.step().unwrap();
        assert!(is_near(&world, [-2.0, -5.0]), "{:?}", motion(&world));
        assert!(world.apply_force(ball, [f32::NAN; 3], None).is_err());
        world.apply_force(ball, [1e15; 3], Some([1e5; 3])).unwrap();
        (0..3).for_each(|_| world.step().unwrap());
    }
}

#[test]
fn a_host_sees_contacts_and_rounds_and_who_set_off_a_blast() {
    let mut world = World::new(&Content::builder().library().load().unwrap(), Settings::default());
    let barrel = world.spawn("wooden_crate", Pose::at([50.0, 0.0, 1.0])).unwrap();
    let [gunner, first, second] = [-50.0, 0.0, 20.0].map(|x| world.spawn("soldier", Pose::at([x, 9.0, 0.0])).unwrap());
    world.blast_by(Some(gunner), [0.0, 8.0, 0.5], brisance::Charge { energy: 2.0, r0: 3.0, r1: 5.0 }).unwrap();
    world.detonate_by(Some(gunner), "grenade", None, [20.0, 8.0, 0.2]).unwrap();
    world.shoot(&brisance::Shot::new("ap_45", [0.0, -99.0, 50.0], [900.0, -99.0, 50.0])).unwrap();
    let mut landings = Vec::new();
    for tick in 0..40 {
        world.step().unwrap();
        let [round] = world.rounds().collect::<Vec<_>>()[..] else { panic!("{tick}") };
        assert!(round.round == "ap_45" && round.position[0] > tick as f32 && round.velocity[0] > 100.0);
        landings.extend(world.changes().iter().filter_map(|change| match *change {
            Change::Contact { entity, other: None, speed, .. } if entity == barrel => Some(speed),
            _ => None,
        }));
    }
    assert!((landings[0] - (2.0 * 9.81_f32).sqrt()).abs() < 0.2, "{landings:?}");
    assert_eq!([first, second].map(|man| world.entity(man).unwrap().attacker()), [Some(gunner); 2]);
}

#[test]
fn a_preview_runs_the_rules_but_not_the_hosts_actions() {
    let rings = std::sync::Arc::new(std::sync::atomic::AtomicU32::new(0));
    let bell = rings.clone();
    let builder =
        Content::builder().action("ring", "", move |_| _ = bell.fetch_add(1, std::sync::atomic::Ordering::Relaxed));
    let rules = r#"{patterns {"bell" {on spawn {delay 0.01 {ring} {set "rung"}}}}} {entity "bell"}"#;
    let mut world = World::new(&builder.sdl("a.set", rules).load().unwrap(), Settings::default());
    let bell = world.spawn("bell", Pose::default()).unwrap();
    for (mut world, count) in [(world.preview().clone(), 0), (world, 1)] {
        (0..3).for_each(|_| world.step().unwrap());
        assert!(world.entity(bell).unwrap().flags().eq(["rung"]));
        assert_eq!(rings.load(std::sync::atomic::Ordering::Relaxed), count);
    }
}
