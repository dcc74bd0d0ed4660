//! Pieces by the hundred.

use brisance::{EntityRef, Pose, Scenario};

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
        run.step().unwrap();
        ["post", "stack/*"].map(|name| run.world().find(name).filter(|own| own.flags().eq(["hit"])).count())
    });
    assert_eq!(hits, [[1, 600], [1, 1200], [1, 1800], [1, 2250], [1, 2250]]);
}
