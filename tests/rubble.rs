//! Pieces by the hundred.

use brisance::{CouplingDef, CouplingSort, EntityId, EntityRef, Pose, Run, Scenario};

use crate::bodies::seen_from;
use crate::support::parse;

const BRICK: [f32; 3] = [0.4, 0.4, 0.2];

/// 512 bricks fall at once into a pen of thin sheets, which they would fill to a metre with no gaps.
fn pen() -> Scenario {
    parse(
        r#"{scenario {duration 9}
            {entity "stack" {structure} {volume "brick" {box 3.2 3.2 1.6} {panels 0.4 0.4 0.2} {anchor}}}
            {entity "pen"
              {volume "east" {box 0.01 4 40} {position 2 0 0}} {volume "west" {box 0.01 4 40} {position -2 0 0}}
              {volume "north" {box 4 0.01 40} {position 0 2 0}} {volume "south" {box 4 0.01 40} {position 0 -2 0}}}
            {place "pen" "pen"} {place "stack" "stack" {position 0 0 4}}
            {at 0 {with "stack" {volumes detach {impulse rnd_dir 4 2}}}}
            {expect "stack/*" not simulating}}"#,
    )
}

fn is_in_brick(point: [f32; 3], brick: Pose) -> bool {
    seen_from(brick, point).iter().zip(BRICK).all(|(at, size)| at.abs() <= size / 2.0)
}

#[test]
fn a_swarm_piles_up_and_settles() {
    let report = pen().run(1).unwrap();
    assert!(report.failures().is_empty());
    let bricks: Vec<_> = report.world().find("stack/*").map(|brick| brick.pose()).collect();
    assert_eq!(bricks.len(), 512);
    assert!(bricks.iter().all(|&Pose { position: [x, y, z], .. }| x.abs().max(y.abs()) < 1.91 && z > 0.09));

    let grid = |steps: u16| (0..steps).map(|step| 0.05 + f32::from(step) * 0.1);
    let points = grid(40).flat_map(|x| grid(40).flat_map(move |y| grid(40).map(move |z| [x - 2.0, y - 2.0, z])));
    let is_near = |point: [f32; 3], brick: &Pose| (0..3).all(|axis| (point[axis] - brick.position[axis]).abs() < 0.31);
    let filled = points.filter(|&point| bricks.iter().any(|brick| is_near(point, brick) && is_in_brick(point, *brick)));
    let kept = filled.count() as f32 * 1e-3 / (512.0 * BRICK.iter().product::<f32>());
    assert!(kept > 0.85, "the heap has {kept} of the bricks' volume");
}

#[test]
fn a_swarm_never_has_more_energy_than_it_was_thrown_with() {
    // For each kilogram. The least moment of inertia stands for all three.
    let energy = |brick: EntityRef| {
        let square = |vector: [f32; 3]| vector.iter().map(|part| part * part).sum::<f32>();
        9.81 * brick.pose().position[2]
            + (square(brick.velocity()) + square(brick.angular_velocity()) * 0.2 / 12.0) / 2.0
    };
    let scenario = pen();
    let mut run = scenario.start(2);
    let energies: Vec<f32> = (0..240)
        .map(|_| {
            run.step().unwrap();
            run.world().find("stack/*").map(energy).sum()
        })
        .collect();
    // A step of two ticks shows its velocity one tick early.
    assert!(energies.iter().all(|&energy| energy < 1.02 * energies[0]), "{energies:?}");
    assert!(energies[239] < 0.3 * energies[0]);
}

#[test]
fn threads_change_nothing_in_a_swarm() {
    let hash = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| pen().run(3).unwrap().hash())
    };
    assert_eq!(hash(1), hash(3));
}

/// 512 bricks fly apart with no gravity, and so stay in the swarm.
fn cloud() -> Run {
    let scenario = parse(
        r#"{scenario {duration 9} {gravity 0} {ground none}
            {entity "stack" {structure} {mass 5120} {volume "brick" {box 3.2 3.2 1.6} {panels 0.4 0.4 0.2} {anchor}}}
            {place "stack" "stack"}
            {at 0 {with "stack" {volumes detach {impulse rnd_dir 8 2 com}}}}}"#,
    );
    let mut run = scenario.start(1);
    wait(&mut run, 120);
    run
}

fn wait(run: &mut Run, ticks: usize) {
    (0..ticks).for_each(|_| run.step().unwrap());
}

fn bricks(run: &Run) -> Vec<EntityId> {
    run.world().find("stack/*").map(|brick| brick.id()).collect()
}

#[test]
fn a_host_can_push_and_tie_a_chip_of_a_swarm() {
    let mut run = cloud();
    let [pushed, tied, ..] = bricks(&run)[..] else { panic!("no bricks") };
    let [speed, place] =
        [run.world().entity(pushed).unwrap().velocity(), run.world().entity(tied).unwrap().pose().position];
    run.world_mut().couple(tied, "hook", None, &CouplingDef::new(CouplingSort::Ball, [0.0; 3])).unwrap();
    for _ in 0..30 {
        run.world_mut().apply_force(pushed, [0.0, 0.0, 40.0], None).unwrap();
        run.step().unwrap();
    }
    let [pushed, tied] = [pushed, tied].map(|id| run.world().entity(id).unwrap());
    assert!((pushed.velocity()[2] - speed[2] - 2.0).abs() < 0.01, "{:?} from {speed:?}", pushed.velocity());
    assert!((0..3).all(|axis| (tied.pose().position[axis] - place[axis]).abs() < 0.05));
}

#[test]
fn a_swarm_that_is_stopped_with_no_gravity_falls_asleep() {
    let mut run = cloud();
    for brick in bricks(&run) {
        run.world_mut().set_velocity(brick, [0.0; 3]).unwrap();
        run.world_mut().set_angular_velocity(brick, [0.0; 3]).unwrap();
    }
    wait(&mut run, 120);
    assert!(!run.skip_idle_ticks());
}

#[test]
fn a_piece_that_loses_block_after_block_keeps_the_mass_and_the_centre_of_the_rest() {
    let scenario = parse(
        r#"{scenario {duration 1} {gravity 0} {ground none}
            {entity "slab" {structure} {mass 4000}
              {volume "prop" {box 1 1 1} {position 0 0 -0.6} {anchor} {tags "prop"}} {volume "tile" {box 10 10 0.2} {panels 0.5 0.5 0.2} }}
            {place "slab" "slab"}
            {at 0 {with "slab" {volumes "prop" detach {delete}}}}}"#,
    );
    let mut run = scenario.start(1);
    wait(&mut run, 2);
    let piece = run.world().find("slab/slab_1").next().unwrap().id();
    run.world_mut().set_angular_velocity(piece, [0.0, 0.0, 1.0]).unwrap();
    let tile = run.world().entity(piece).unwrap().mass().unwrap() / 400.0;
    let mut left: Vec<_> =
        (0..400).map(|index| [index % 20, index / 20].map(|step| step as f32 * 0.5 - 4.75)).collect();
    for number in 1..400 {
        run.world_mut().run(piece, &format!(r#"{{volumes "tile_{number}" detach {{delete}}}}"#)).unwrap();
        left.remove(0);
        let rest = run.world().entity(piece).unwrap();
        assert!((rest.mass().unwrap() / (tile * left.len() as f32) - 1.0).abs() < 2e-3, "{number}");
        // It turns about where its centre first was, so its velocity tells where that is now.
        let [x, y] = [0, 1].map(|axis| left.iter().map(|tile| tile[axis]).sum::<f32>() / left.len() as f32);
        assert!((rest.velocity()[0] + y).hypot(rest.velocity()[1] - x) < 2e-3, "{number}");
    }
}

#[test]
fn a_block_that_is_torn_off_a_large_piece_weighs_what_it_did() {
    let scenario = parse(
        r#"{scenario {duration 0.2} {gravity 0} {ground none}
            {entity "slab" {structure} {mass 4000} {volume "tile" {box 10 10 0.2} {panels 0.25 0.2 0.2}}}
            {place "slab" "slab"}
            {at 0.1 {with "slab/slab_1" {for_each_volume "tile_7" {tear bone from_volume props "small part"}}}}}"#,
    );
    let report = scenario.run(1).unwrap();
    let mass = report.world().find("slab/slab_1/*").next().unwrap().mass().unwrap();
    assert!((mass - 2.0).abs() < 0.01, "{mass}");
}

#[test]
fn a_piece_that_gets_another_model_no_longer_collides_as_the_old_one() {
    let scenario = parse(
        r#"{scenario {duration 3}
            {entity "slab" {structure} {volume "tile" {box 4 4 2} {position 0 0 1.1} {panels 2 2 2}}}
            {entity "slab_x" {volume "rest" {box 0.5 0.5 0.5}}}
            {place "slab" "slab"}
            {at 1 {with "slab/slab_1" {set_skeleton "_x"}}}}"#,
    );
    let report = scenario.run(1).unwrap();
    let height = report.world().find("slab/slab_1").next().unwrap().pose().position[2];
    assert!(height < 0.5, "it lies at {height} m");
}

#[test]
fn a_blocks_shards_fill_it_and_keep_its_axes_wherever_it_is_struck() {
    for corner in 0..8 {
        let [x, y, z] = [1, 2, 4].map(|bit| if corner & bit == 0 { 1.0 } else { -1.0 });
        let report = parse(&format!(
            r#"{{scenario {{duration 0.02}} {{gravity 0}} {{ground none}}
                {{patterns {{"wall" {{on blast {{shatter 8}}}}}}}}
                {{entity "wall" {{structure}} {{mass 80}} {{volume "block" {{box 1 1 1}} {{anchor}}}}}}
                {{place "wall" "wall"}} {{at 0 {{blast c4 1 r0 2 r1 3 position {x} {y} {z}}}}}}}"#
        ))
        .run(corner)
        .unwrap();
        let shards: Vec<_> = report.world().find("wall/*").map(|shard| (shard.mass().unwrap(), shard.pose())).collect();
        assert!(shards.len() == 8 && shards.iter().all(|(_, pose)| pose.rotation[3] > 0.999));
        let toward = |Pose { position, .. }: &Pose| position[0] * x + position[1] * y + position[2] * z;
        let sum = |of: &dyn Fn(&(f32, Pose)) -> f32| shards.iter().map(of).sum::<f32>();
        assert!((sum(&|(mass, _)| *mass) - 80.0).abs() < 0.1 && sum(&|(mass, pose)| mass * toward(pose)).abs() < 0.1);
        assert!(sum(&|(_, pose)| toward(pose)) > 1.0, "they aren't finer toward {x} {y} {z}");
    }
}

#[test]
fn a_blast_takes_a_few_ticks_over_much_debris_and_keeps_nothing_else_waiting() {
    let scenario = parse(
        r#"{scenario {duration 1} {gravity 0} {ground none} {debris_budget 5000}
            {patterns {"stack debris" {on blast_hit {set "hit"}}} {"post" {on blast_hit {set "hit"}}}}
            {entity "stack" {structure} {volume "brick" {box 3 3 2} {panels 0.2 0.2 0.2} {anchor}}}
            {entity "post" {volume "body" {box 0.1 0.1 0.1}}}
            {place "stack" "stack"} {place "post" "post" {position 4 0 0}}
            {at 0 {with "stack" {volumes detach}} {blast c4 1 r0 9 r1 10 position 0 0 0}}}"#,
    );
    let mut run = scenario.start(1);
    let hits = [(); 5].map(|()| {
        run = scenario.resume(&run.save().unwrap()).unwrap();
        run.step().unwrap();
        ["post", "stack/*"].map(|name| run.world().find(name).filter(|own| own.flags().eq(["hit"])).count())
    });
    assert_eq!(hits, [[1, 600], [1, 1200], [1, 1800], [1, 2250], [1, 2250]]);
}
