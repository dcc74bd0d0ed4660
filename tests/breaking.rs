//! Breaking by force, and models that are cut into blocks.

use std::collections::HashMap;
use std::fmt::Write;

use brisance::{Change, Content, Pose, Settings, Shape, SpawnDef, VolumeFlags, World};
use serde_json::json;

use crate::support::{Desk, is_blessing, parse, project};

/// The keep of the example, in cells of a metre: four walls round a courtyard, with a gate toward +X and battlements.
fn is_masonry([x, y, z]: [i32; 3]) -> bool {
    let ring = (2 * x + 1).abs().max((2 * y + 1).abs());
    let is_gate = x > 0 && (-1..1).contains(&y) && z < 3;
    let is_corner = (2 * x + 1).abs().min((2 * y + 1).abs()) >= 5;
    ring == 7 && !is_gate && (0..if is_corner { 6 } else { 5 }).contains(&z)
}

/// The faces between masonry and air, as an OBJ file.
fn keep_obj() -> String {
    let (mut vertices, mut faces) = (String::from("# Written by tests/breaking.rs.\no keep\n"), String::new());
    let mut numbers = HashMap::new();
    let cells = (-4..4).flat_map(|x| (-4..4).flat_map(move |y| (0..6).map(move |z| [x, y, z])));
    for (cell, side) in cells.filter(|&cell| is_masonry(cell)).flat_map(|cell| (0..6).map(move |side| (cell, side))) {
        let (axis, is_far) = (side % 3, side < 3);
        let mut beyond = cell;
        beyond[axis] += if is_far { 1 } else { -1 };
        if is_masonry(beyond) {
            continue;
        }
        faces += "f";
        for [u, v] in if is_far { [[0, 0], [1, 0], [1, 1], [0, 1]] } else { [[0, 0], [0, 1], [1, 1], [1, 0]] } {
            let mut corner = cell;
            [(0, i32::from(is_far)), (1, u), (2, v)]
                .into_iter()
                .for_each(|(turn, step)| corner[(axis + turn) % 3] += step);
            let next = numbers.len() + 1;
            let number = numbers.entry(corner).or_insert_with(|| {
                writeln!(vertices, "v {} {} {}", corner[1], corner[2], corner[0]).unwrap();
                next
            });
            write!(faces, " {number}").unwrap();
        }
        faces += "\n";
    }
    vertices + &faces
}

fn world_with(model: (&str, &[u8]), definition: &str) -> Result<World, brisance::Error> {
    let kind = format!("{{entity \"thing\" {{model \"/{}\"}} {definition}}}", model.0);
    let mut world =
        World::new(&Content::builder().file(model.0, model.1).sdl("thing.set", &kind).load()?, Settings::default());
    world.spawn("thing", Pose::default())?;
    Ok(world)
}

fn bulk(shape: &Shape) -> f32 {
    let Shape::Mesh(mesh) = shape else { panic!("{shape:?}") };
    let cone = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| mesh.vertices()[index as usize]);
        (0..3).map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3])).sum::<f32>() / 6.0
    };
    mesh.triangles().iter().map(cone).sum()
}

#[test]
fn the_examples_model_is_the_generated_one() {
    let path = project("examples/keep/keep.obj");
    if is_blessing() {
        std::fs::write(&path, keep_obj()).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap().replace('\r', ""), keep_obj());
}

#[test]
fn a_fractured_concave_model_keeps_its_volume_and_its_courtyard() {
    let fractured = |plan: &str| {
        world_with(("keep.obj", keep_obj().as_bytes()), &format!("{{structure}} {{fracture {plan}}}")).unwrap()
    };
    let blocks = |world: &World| -> Vec<_> {
        world
            .entities()
            .flat_map(|entity| entity.volumes())
            .map(|volume| (bulk(volume.shape), volume.pose.position))
            .collect()
    };
    let mut world = fractured("200");
    let cells = (-4..4).flat_map(|x| (-4..4).flat_map(move |y| (0..6).map(move |z| [x, y, z])));
    let wanted = cells.filter(|&cell| is_masonry(cell)).count() as f32;
    let found: f32 = blocks(&world).iter().map(|(bulk, _)| bulk).sum();
    assert!((190..=210).contains(&blocks(&world).len()) && (found / wanted - 1.0).abs() < 0.01, "{found} for {wanted}");
    assert_eq!(blocks(&world), blocks(&fractured("200")));
    assert_ne!(blocks(&world), blocks(&fractured("200 seed 2")));

    let meets = |from, to| world.cast_ray(from, to, VolumeFlags::BULLET, &[]).is_some_and(|hit| hit.entity.is_some());
    assert!(!meets([2.9, 2.9, 9.0], [-2.9, -2.9, 0.1]) && !meets([9.0, 0.0, 1.0], [0.0, 0.0, 1.0]));
    assert!(meets([0.0, 9.0, 1.0], [0.0, 0.0, 1.0]));
    let is_partly_cut = |shape: &Shape| matches!(shape, Shape::Mesh(mesh) if [true, false].iter().all(|is| mesh.cut_faces().contains(is)));
    assert!(
        world.entities().flat_map(|entity| entity.volumes()).filter(|volume| is_partly_cut(volume.shape)).count() > 150
    );
    world.step().unwrap();
    assert!(world.take_warnings().is_empty() && world.entities().count() == 1);
}

#[test]
fn a_gltf_has_bones_and_volumes_in_brisances_axes_and_an_open_mesh_is_named() {
    let corners = [[0.0_f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 3.0]];
    let indices = [0_u16, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3];
    let bytes: Vec<_> = corners
        .as_flattened()
        .iter()
        .flat_map(|x| x.to_le_bytes())
        .chain(indices.iter().flat_map(|i| i.to_le_bytes()))
        .collect();
    let gltf = |count: usize| {
        json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
            "nodes": [{"name": "root", "translation": [0, 0, 10], "children": [1]}, {"name": "spire", "mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
            "accessors": [
                {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [0, 0, 0], "max": [1, 2, 3]},
                {"bufferView": 1, "componentType": 5123, "count": count, "type": "SCALAR"}],
            "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 24}],
            "buffers": [{"byteLength": 72, "uri": "spire%20data.bin"}],
        })
        .to_string()
    };
    let scenario = r#"{scenario {entity "thing" {model "spire.gltf"} {fracture 4}} {place "thing" "thing"}
        {entity "eye" {volume "body" {sphere 0.01}}} {place "eye" "eye" {position 12 -5 0.3} {repeat 2 0 10 0}}
        {place "high" "eye" {position 12 -5 1} {repeat 2 0 10 0}}
        {expect "eye_1" not sees "eye_2"} {expect "high_1" sees "high_2"}}"#;
    let desk = Desk::new().with("spire data.bin", bytes).with("a.scn", scenario).with("spire.gltf", gltf(12));
    desk.run("run a.scn").expect(0);
    desk.with("spire.gltf", gltf(9)).run("run a.scn").expect(2).says("spire").says("open");
}

/// A ram flies through a wall with no ground and no gravity, so only the wall's anchors can take momentum away.
#[test]
fn breaking_makes_no_momentum_energy_or_mass() {
    let rules = r#"{patterns {"wall" {strength 600}}}
        {entity "wall" {structure}
          {volume "brick" {box 0.25 4 2.4} {position 0 0 1.2} {bricks 0.25 0.5 0.3}}
          {volume "foot" {box 1 4 1} {position 0 0 -0.5} {anchor}}}
        {entity "ram" {mass 2000} {volume "body" {box 1 0.9 0.7}}}"#;
    let content = Content::builder().sdl("ram.set", rules).load().unwrap();
    for (speed, y) in [(8.0, 0.0), (15.0, 0.3), (30.0, -1.1), (80.0, 1.7)] {
        let mut settings = Settings::default();
        (settings.gravity, settings.ground) = (0.0, brisance::Ground::none());
        let mut world = World::new(&content, settings);
        let wall = world.spawn("wall", Pose::default()).unwrap();
        let mut ram = SpawnDef::new("ram", Pose::at([-2.0, y, 1.3]));
        ram.velocity = [speed, 0.0, 0.0];
        let ram = world.spawn_with(&ram).unwrap();
        let standing = |world: &World| -> f32 {
            let size = |shape: &Shape| if let Shape::Box { size } = shape { size.iter().product() } else { 0.0 };
            2000.0 * world.entity(wall).unwrap().volumes().map(|volume| size(volume.shape)).sum::<f32>()
        };
        let whole = standing(&world) + 2000.0;
        let mut torn = 0;
        for _ in 0..90 {
            world.step().unwrap();
            torn += world.changes().iter().filter(|change| matches!(change, Change::Torn { .. })).count();
            let sum = |of: fn([f32; 3]) -> f32| {
                world.entities().filter_map(|own| Some(own.mass()? * of(own.velocity()))).sum::<f32>()
            };
            assert!(((sum(|_| 1.0) + standing(&world)) / whole - 1.0).abs() < 1e-4);
            assert!(sum(|[x, ..]| x) <= 2000.0 * speed * 1.001, "at {speed} m/s");
            assert!(
                sum(|velocity| velocity.iter().map(|x| x * x).sum()) <= 2000.0 * speed * speed * 1.001,
                "at {speed} m/s"
            );
        }
        let ram = world.entity(ram).unwrap();
        assert!(
            torn > 0 && ram.velocity()[0] > if speed < 20.0 { 0.0 } else { 0.4 * speed },
            "{speed}: {:?}",
            ram.velocity()
        );
    }
}

#[test]
fn a_wall_of_thousands_of_bricks_falls_and_lies_on_the_ground() {
    let scenario = parse(
        r#"{scenario {duration 3} {patterns {"wall"}}
        {entity "wall" {structure}
          {volume "brick" {box 15 15 0.25} {position 0 0 3} {panels 0.25 0.25 0.25}}
          {volume "hook" {box 1 1 1} {position 0 0 3.625} {anchor}}}
        {place "wall" "wall"} {at 0 {with "wall" {volumes "hook" detach {delete}}}}
        {expect "wall/wall_1" not altitude 0.2} {expect "wall/wall_1" altitude 0} {expect "wall/wall_1" not simulating}}"#,
    );
    let report = scenario.run(1).unwrap();
    assert!(report.failures().is_empty(), "{:?}", report.failures());
}
