//! Children on parents that the physics, a message or the host moves.

use brisance::{Content, Pose, Settings, SpawnDef, World};

use crate::support::parse;

fn position(world: &World, name: &str) -> [f32; 3] {
    world.find(name).next().unwrap().pose().position
}

#[track_caller]
fn assert_offset(world: &World, child: &str, parent: &str, wanted: [f32; 3]) {
    let [child, parent] = [child, parent].map(|name| position(world, name));
    let is_kept = (0..3).all(|axis| (child[axis] - parent[axis] - wanted[axis]).abs() < 1e-3);
    assert!(is_kept, "at tick {}, {child:?} isn't {wanted:?} from {parent:?}", world.tick());
}

#[test]
fn a_child_neither_trails_nor_slides_while_it_turns() {
    for (parent, push) in [("{mass 50} {upright}", "drive 6:0"), ("", "shift 100:0:0 6")] {
        let scenario = parse(&format!(
            r#"{{scenario {{duration 4}}
            {{entity "cart" {parent} {{volume "body" {{box 2 2 1}} {{position 0 0 0.5}}}}}}
            {{entity "gun" {{mass 5}} {{volume "body" {{box 1 0.2 0.4}}}}}}
            {{place "cart" "cart"}} {{place "gun" "gun" {{position 0.5 0 1}} {{parent "cart"}}}}
            {{spot "sight" {{position 0.5 0 2}} {{parent "gun"}}}}
            {{at 0 {{send "cart.{push}"}}}} {{every 0.01 {{send "gun.turn 2"}}}}}}"#
        ));
        let mut run = scenario.start(1);
        while !run.is_over() {
            run.step().unwrap();
            assert_offset(run.world(), "gun", "cart", [0.5, 0.0, 1.0]);
            assert_offset(run.world(), "sight", "cart", [0.5, 0.0, 2.0]);
        }
        assert!(position(run.world(), "cart")[0] > 15.0, "{push}");
    }
}

#[test]
fn a_child_pushes_what_is_in_its_way_at_its_parents_speed() {
    let scenario = parse(
        r#"{scenario {duration 1} {gravity 0} {ground none}
        {entity "hull" {mass 5000} {volume "body" {box 1 1 1}}} {entity "blade" {volume "body" {box 0.5 2 2}}}
        {entity "ball" {mass 1} {volume "body" {sphere 0.3}}}
        {place "hull" "hull" {velocity 4 0 0}} {place "blade" "blade" {position 0 3 0} {parent "hull"}}
        {place "ball" "ball" {position 2 3 0}}}"#,
    );
    let report = scenario.run(1).unwrap();
    assert_offset(report.world(), "blade", "hull", [0.0, 3.0, 0.0]);
    assert!(report.world().find("ball").next().unwrap().velocity()[0] > 3.9);
}

#[test]
fn children_keep_up_with_what_the_host_moves() {
    let content = Content::builder().sdl("a.set", r#"{entity "box" {volume "body" {box 1 1 1}}}"#).load().unwrap();
    let mut world = World::new(&content, Settings::default());
    let [mut raft, mut load] = [5.0, 6.0].map(|z| SpawnDef::new("box", Pose::at([0.0, 0.0, z])));
    (raft.name, raft.is_kinematic, load.name) = (Some("raft"), true, Some("crate"));
    let raft = world.spawn_with(&raft).unwrap();
    world.spawn_with(&load).unwrap();
    world.send_now("crate.setparent raft").unwrap();
    for x in [0.1, 0.3, 0.3, -1.0] {
        world.move_to(raft, Pose::at([x, 0.0, 5.0])).unwrap();
        world.step().unwrap();
        assert_offset(&world, "crate", "raft", [0.0, 0.0, 1.0]);
    }
}
