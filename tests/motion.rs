//! Joints, animations and meshes. The figures for the games' files are from an independent reader.

use brisance::journal::replay::Replay;
use brisance::*;

use crate::support::{Desk, project, shared};

fn game(folders: &[&str]) -> Option<Content> {
    let data = shared("data/gem")?;
    Some(
        folders.iter().fold(Content::builder(), |builder, folder| builder.resources(data.join(folder))).load().unwrap(),
    )
}

fn alone(content: &Content, kind: &str) -> (World, EntityId) {
    let mut world = World::new(content, Settings::default());
    let id = world.spawn(kind, Pose::default()).unwrap();
    (world, id)
}

#[track_caller]
fn assert_near<const N: usize>(found: [f32; N], wanted: [f32; N]) {
    assert!(found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 0.005), "{found:?} isn't {wanted:?}");
}

fn rotated([x, y, z, w]: [f32; 4], [a, b, c]: [f32; 3]) -> [f32; 3] {
    let [p, q, r] = [2.0 * (y * c - z * b), 2.0 * (z * a - x * c), 2.0 * (x * b - y * a)];
    [a + w * p + y * r - z * q, b + w * q + z * p - x * r, c + w * r + x * q - y * p]
}

fn out_of(frame: Pose, point: [f32; 3]) -> [f32; 3] {
    let turned = rotated(frame.rotation, point);
    [0, 1, 2].map(|axis| turned[axis] + frame.position[axis])
}

fn into(Pose { position, rotation: [x, y, z, w] }: Pose, point: [f32; 3]) -> [f32; 3] {
    rotated([x, y, z, -w], [0, 1, 2].map(|axis| point[axis] - position[axis]))
}

fn bone(world: &World, id: EntityId, name: &str) -> Pose {
    world.entity(id).unwrap().bone_pose(name).unwrap()
}

fn muzzle(world: &World, id: EntityId) -> [f32; 3] {
    world.entity(id).unwrap().muzzle().unwrap().position
}

#[test]
fn the_t34s_turret_and_gun_turn() {
    let Some(content) = game(&["as2", "as2-tanks"]) else { return };
    let (mut world, tank) = alone(&content, "t34_l11");
    for (turret, gun, wanted, volume, side, distance, angle) in [
        (0.0, 0.0, [2.919, 0.014, 1.815], "turret3", Side::Left, 49.309, 30.5),
        (0.0, 10.0, [2.909, 0.014, 2.109], "turret3", Side::Left, 49.309, 30.5),
        (90.0, 0.0, [0.537, 2.368, 1.815], "turret1", Side::Front, 49.069, 11.3),
        (-90.0, 0.0, [0.565, -2.368, 1.815], "turret4", Side::Rear, 48.876, 29.7),
        (45.0, 10.0, [2.208, 1.677, 2.109], "turret2", Side::Left, 49.175, 40.8),
    ] {
        world.set_joint(tank, Joint::Turret, turret).and_then(|()| world.set_joint(tank, Joint::Gun, gun)).unwrap();
        assert_near(muzzle(&world, tank), wanted);
        let hit = world.cast_ray([0.6, 50.0, 1.9], [0.6, -50.0, 1.9], VolumeFlags::BULLET, &[]).unwrap();
        assert_eq!((&*hit.volume.unwrap().to_lowercase(), hit.side.unwrap()), (volume, side));
        assert_near([hit.distance, hit.normal[1].acos().to_degrees() / 20.0], [distance, angle / 20.0]);
    }
    world.turn_joint(tank, Joint::Turret, 170.0).unwrap();
    (0..60).for_each(|_| world.step().unwrap());
    assert_eq!(world.entity(tank).unwrap().joint(Joint::Turret).unwrap().round(), 45.0 + 37.0);
}

#[test]
fn the_bt7s_gun_rises_to_minus() {
    let Some(content) = game(&["as2", "as2-tanks"]) else { return };
    let (mut world, tank) = alone(&content, "bt7_35");
    assert_near(muzzle(&world, tank), [2.633, 0.117, 1.883]);
    for (joint, angle) in [(Joint::Bone("gun_rot"), -10.0), (Joint::Gun, 10.0)] {
        world.set_joint(tank, joint, angle).unwrap();
        assert_near(muzzle(&world, tank), [2.595, 0.117, 2.140]);
    }
}

#[test]
fn the_t34s_animations_move_its_hatches_and_its_gun() {
    let Some(content) = game(&["as2", "as2-tanks", "t34-motion"]) else { return };
    let hatch =
        [(0.0, [0.1, 0.0, 2.218]), (2.5, [0.122, 0.0, 2.362]), (5.0, [0.296, 0.0, 2.615]), (10.0, [0.730, 0.0, 2.701])];
    let shut = [2.186, 0.248, 1.459];
    let door = [(0.0, shut), (10.0, [1.972, 0.248, 1.868]), (30.0, [1.978, 0.248, 1.865]), (60.0, shut)];
    for (sequence, name, rows) in [("open", "cover1", hatch), ("open_driver", "door_front", door)] {
        let (mut world, tank) = alone(&content, "t34_l11");
        world.set_pose(tank, sequence, Some(0.0)).unwrap();
        let point = into(bone(&world, tank, name), rows[0].1);
        for (frame, wanted) in rows {
            world.set_pose(tank, sequence, Some(frame)).unwrap();
            assert_near(out_of(bone(&world, tank, name), point), wanted);
        }
    }
    let (mut world, tank) = alone(&content, "t34_l11");
    for (frame, wanted) in [(3.0, [2.791, 0.014, 1.827]), (20.0, [2.924, 0.014, 1.797])] {
        world.set_pose(tank, "fire", Some(frame)).unwrap();
        assert_near(muzzle(&world, tank), wanted);
    }

    // `open` takes a third of a second, and goes on in a restored world.
    let (mut world, tank) = alone(&content, "t34_l11");
    world.run(tank, r#"{ani_play "open"}"#).unwrap();
    let point = into(bone(&world, tank, "cover1"), hatch[0].1);
    for wanted in [hatch[2].1, hatch[3].1] {
        (0..10).for_each(|_| world.step().unwrap());
        assert_near(into(world.entity(tank).unwrap().pose(), out_of(bone(&world, tank, "cover1"), point)), wanted);
        world = World::restore(&content, &world.save().unwrap()).unwrap();
    }
}

fn height(man: EntityRef) -> f32 {
    let top = |volume: VolumeRef| {
        let Shape::Box { size } = *volume.shape else { panic!("he is all boxes") };
        let corner = |bits: usize| [0, 1, 2].map(|axis| size[axis] * ((bits >> axis & 1) as f32 - 0.5));
        (0..8).map(|bits| out_of(volume.pose, corner(bits))[2]).fold(0.0, f32::max)
    };
    man.volumes().map(top).fold(0.0, f32::max)
}

#[test]
fn the_games_soldier_stands_squats_lies_and_dies() {
    let Some(content) = game(&["as2", "soldier"]) else { return };
    let standing = (1.778, [0.086, -0.001, 1.635], [0.062, 0.191, 0.074], [9.816, 9.769, 9.768]);
    let squatting = (1.323, [0.024, -0.029, 1.176], [0.057, 0.187, 0.087], [0.0, 9.879, 9.983]);
    let lying = (0.706, [0.292, -0.074, 0.558], [-1.022, 0.190, 0.157], [0.0, 0.0, 9.609]);
    for (facts, actions, (top, head, foot, rays)) in [
        ("", "", (1.786, [0.005, -0.001, 1.643], [-0.082, 0.123, 0.075], [9.897, 9.850, 9.843])),
        ("", r#"{pose "stand_idle_empty_1" 0}"#, standing),
        ("", r#"{pose "stand_down" 0}"#, standing),
        ("standing", "", standing),
        ("", r#"{ani_play "squat_from_stand_empty"}"#, squatting),
        ("squatting", "", squatting),
        ("", r#"{pose "lie_from_squat_empty"}"#, lying),
        ("lying", "", lying),
        ("", "{die}", (0.523, [-2.165, -0.003, 0.122], [-0.692, 0.329, 0.070], [0.0; 3])),
        ("lying", "{die}", (0.363, [0.521, -0.061, 0.113], [-1.023, 0.190, 0.157], [0.0; 3])),
    ] {
        println!("{facts} {actions}");
        let (mut world, id) = alone(&content, "human");
        facts.split_whitespace().for_each(|fact| world.set_fact(Some(id), fact, true).unwrap());
        world.run(id, actions).unwrap();
        (0..120).for_each(|_| world.step().unwrap());
        let man = world.entity(id).unwrap();
        assert_near([height(man)], [top]);
        assert_near(man.volumes().find(|volume| volume.name.eq_ignore_ascii_case("head")).unwrap().pose.position, head);
        assert_near(bone(&world, id, "foot3l").position, foot);
        let ray = |z| world.cast_ray([10.0, -0.05, z], [-10.0, -0.05, z], VolumeFlags::all(), &[]);
        assert_near([1.6, 1.15, 0.55].map(|z| ray(z).map_or(0.0, |hit| hit.distance)), rays);
    }
}

fn replay(world: &mut World) -> Replay {
    world.start_replay();
    world.take_replay().unwrap()
}

/// The vertices and the triangles of the meshes on the wanted bones, with their bounds and the space that they enclose.
fn measure(replay: &Replay, is_wanted: impl Fn(&str) -> bool) -> ([usize; 2], [[f32; 3]; 2], f32) {
    let (mut counts, mut bounds, mut bulk) = ([0; 2], [[f32::MAX; 3], [f32::MIN; 3]], 0.0);
    for shown in replay.actors[0].volumes.iter().filter(|shown| shown.thickness.is_none() && is_wanted(shown.name)) {
        let Shape::Mesh(mesh) = &shown.shape else { panic!("it is a mesh") };
        counts = [counts[0] + mesh.vertices().len(), counts[1] + mesh.triangles().len()];
        for point in mesh.vertices().iter().map(|&vertex| out_of(shown.pose, vertex)) {
            bounds = [
                [0, 1, 2].map(|axis| bounds[0][axis].min(point[axis])),
                [0, 1, 2].map(|axis| bounds[1][axis].max(point[axis])),
            ];
        }
        for [a, b, c] in mesh.triangles().iter().map(|triangle| triangle.map(|index| mesh.vertices()[index as usize])) {
            bulk +=
                (0..3).map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3])).sum::<f32>()
                    / 6.0;
        }
    }
    (counts, bounds, bulk)
}

#[test]
fn the_replay_has_the_t34s_meshes() {
    let Some(content) = game(&["as2", "as2-tanks", "t34-motion"]) else { return };
    let replay = replay(&mut alone(&content, "t34_l11").0);
    for (name, counts, least, most) in [
        ("body", [3747, 2181], [-2.984, -1.469, 0.281], [3.028, 1.469, 1.701]),
        ("turret", [1894, 1244], [-0.654, -0.870, 1.509], [1.461, 0.870, 2.386]),
        ("gun", [64, 40], [1.852, -0.044, 1.755], [2.902, 0.071, 1.869]),
        ("enumerator", [12, 6], [0.784, 0.417, 1.749], [1.304, 0.706, 2.058]),
        ("wheelr1", [415, 272], [2.220, -1.341, 0.454], [2.734, -1.056, 0.968]),
        ("trackl", [304, 180], [-2.950, 0.956, 0.002], [2.778, 1.453, 1.001]),
        ("", [15_507, 9677], [-2.984, -1.469, 0.002], [3.028, 1.469, 2.390]),
    ] {
        let (found, bounds, bulk) = measure(&replay, |bone| name.is_empty() || bone.eq_ignore_ascii_case(name));
        assert_eq!(found, counts, "{name}");
        assert_near(bounds[0], least);
        assert_near(bounds[1], most);
        assert!(bulk > 0.0 || name == "enumerator", "{name} is inside out");
    }
}

const LID: &str = r#"{skeleton {animation {sequence "open" {speed 0.5} {events {5 "creak"}}} {sequence "lost"}}
    {bone "base" {orientation 1 0 0 0 -1 0 0 0 1} {bone "lid" {position 0 0 20} {VolumeView "lid.ply"}}}}
    {volume "lid" {box 9 9 9} {bone "lid"}}"#;
const BOX: &str = r#"{scenario {duration 1} {dialect goh} {entity "box" {extension "box.mdl"}} {place "box" "box"}
    {patterns {"box" {on spawn {ani_play "open" callback} {ani_play "lost"}} {on animation_event "creak" {set "creaked"}}
      {on animation_end "open" {set "open"}}}}
    {at 0.18 {expect "box" not "creaked"}} {at 0.22 {expect "box" "creaked"}}
    {at 0.38 {expect "box" not "open"}} {at 0.42 {expect "box" "open"}}}"#;

fn seed(path: &str) -> Vec<u8> {
    std::fs::read(project("tests/fuzzed").join(path)).unwrap()
}

fn desk(animation: &[u8], mesh: &[u8]) -> Desk {
    Desk::new().with("a.scn", BOX).with("box.mdl", LID).with("OPEN.anm", animation).with("lid.ply", mesh)
}

#[test]
fn both_layouts_play_on_time_and_a_bone_holds_still_until_the_chunk_before_its_key() {
    for file in ["anm/seed-keys.anm", "anm/seed-matrices.anm"] {
        let desk = desk(&seed(file), &seed("ply/seed.ply"));
        desk.run("run a.scn --report a.html --gltf a.glb").expect(0).says("4 passed");
        let mut run = crate::support::load(desk.path("a.scn")).start(1);
        let id = run.world().find("box").next().unwrap().id();
        for (ticks, wanted) in [(12, [1.0, 0.0, 1.0]), (6, [1.707, 0.707, 1.0]), (30, [2.0, 1.0, 1.0])] {
            (0..ticks).for_each(|_| run.step().unwrap());
            assert_near(out_of(bone(run.world(), id, "lid"), [1.0, 0.0, 0.0]), wanted);
        }
    }
}

#[test]
fn a_damaged_file_is_named_with_the_offset() {
    let (animation, mesh) = (seed("anm/seed-keys.anm"), seed("ply/seed.ply"));
    let with_huge_count = |bytes: &[u8], tag: &[u8]| {
        let at = bytes.windows(4).position(|window| window == tag).unwrap() + 4;
        [&bytes[..at], &[0xff, 0xff, 0xff, 0x7f], &bytes[at + 4..]].concat()
    };
    desk(&animation[..50], &mesh)
        .run("run a.scn")
        .expect(2)
        .says("box.mdl:1")
        .says("OPEN.anm\" is damaged: at byte 49");
    desk(&with_huge_count(&animation, b"BMAP"), &mesh).run("run a.scn").expect(2).says("at byte 20");
    let huge = desk(&animation, &with_huge_count(&mesh, b"VERT"));
    huge.run("run a.scn").expect(0);
    huge.run("run a.scn --gltf a.glb").expect(2).says("box.mdl:2").says("lid.ply\" is damaged: at byte");
    let sources = |animation: &[u8]| Content::builder().file("box.mdl", LID.as_bytes()).file("open.anm", animation);
    for length in 0..animation.len() {
        assert!(Scenario::parse("a.scn", &BOX.replace("box.mdl", "/box.mdl"), &sources(&animation[..length])).is_err());
    }
}

#[test]
fn a_joint_is_a_knob() {
    let text = r#"{scenario {duration 1} {library} {round "pea" {penetration 1}} {place "t" "tank"}
        {patterns {"tank" {on bullet_hit {if volume "gun" {set "gun"}}}}}
        {at 0 {shoot "pea" from 9 -3 2 to 0 -3 2}} {outcome "gun" "t" "gun"}}"#;
    let desk = Desk::new().with("a.scn", text);
    let odds = desk.run("odds a.scn --vary t.turret=-90..90:3 --trials 1 --json").expect(0).json();
    let chances =
        odds["points"].as_array().unwrap().iter().map(|point| point["outcomes"]["gun"]["p"].as_f64().unwrap());
    assert!(chances.eq([1.0, 0.0, 0.0]));
    desk.run("run a.scn --set tank.gun=30").expect(2).says("from -8 to 25 degrees");
    desk.run("run a.scn --set u.turret=30").expect(2).says("names nothing that the scenario places");
}
