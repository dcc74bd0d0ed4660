//! How time and memory grow, and how long the ticks of a bombardment take. Prints `name value` lines.
//!
//!     cargo bench -p brisance-benches --bench scale [-- bombardment growth memory]

use std::alloc::System;
use std::time::Duration;

use brisance::kernels::{Dice, Stimulus};
use brisance::study::Gun;
use brisance::{Change, Charge, Content, Pose, Scenario, Settings, Shot, World};
use brisance_benches::{load, median, timed};
use brisance_rules::vocabulary::Event;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const RULES: &str = r#"{patterns
  {"block" {blast_absorption 0.5} {on blast {if min_energy 0.5 {set "shaken" 0} {call "creak"}}} {on "creak" {set "shaken"}}}
  {"fountain" {on spawn {call "spout"}} {on "spout" {spawn "drop" {impulse up 5 1 rnd_dir 2}} {delay 0.1 {call "spout"}}}}
  {"drop" {on spawn {hide 2}}}}
{entity "block" {volume "body" {box 1 1 1} {position 0 0 0.5}}}
{entity "fountain"} {entity "drop" {mass 1} {volume "body" {box 0.1 0.1 0.1} {position 0 0 0.1}}}"#;

fn megabytes() -> f64 {
    let stats = HEAP.stats();
    (stats.bytes_allocated - stats.bytes_deallocated) as f64 / 1e6
}

/// A square of `count` entities of one kind round the origin.
fn field(content: &Content, kind: &str, count: usize, spacing: f32) -> World {
    let (mut world, side) = (World::new(content, Settings::default()), count.isqrt());
    for index in 0..count {
        let [x, y] = [index % side, index / side].map(|step| (step as f32 - (side / 2) as f32) * spacing);
        world.spawn(kind, Pose::at([x, y, 0.0])).unwrap();
    }
    run(&mut world, 2);
    world
}

fn run(world: &mut World, ticks: u64) {
    (0..ticks).for_each(|_| world.step().unwrap());
}

fn memory_of<T>(work: impl FnOnce() -> T) -> f64 {
    let (before, _result) = (megabytes(), work());
    megabytes() - before
}

fn median_time(mut work: impl FnMut()) -> f64 {
    median((0..99).map(|_| timed(&mut work).as_secs_f64()).collect())
}

/// 25,000 of the library's brick walls, whose panels fly off, under 20 shells and 200 rounds a second.
fn bombardment() {
    let (mut world, mut dice) =
        (field(&Content::builder().library().load().unwrap(), "brick_wall", 25_000, 5.0), Dice::new(1, "guns"));
    let mut spot = |height| [350.0 * dice.signed(), 350.0 * dice.signed(), height];
    let (mut ticks, mut torn) = (Vec::new(), 0);
    for tick in 0..3600 {
        ticks.push(timed(|| {
            if tick % 3 == 0 {
                world.detonate("he_122", None, spot(0.3)).unwrap();
            }
            for round in 200 * tick / 60..200 * (tick + 1) / 60 {
                let [x, y, z] = spot(1.0);
                world
                    .shoot(&Shot::new(if round % 10 == 0 { "ap_75" } else { "mgun" }, [x - 100.0, y, 20.0], [x, y, z]))
                    .unwrap();
            }
            world.step().unwrap();
        }));
        torn += world.changes().iter().filter(|change| matches!(change, Change::Torn { .. })).count();
    }
    ticks.sort();
    for (name, share) in [("median", 0.5), ("p99", 0.99), ("worst", 1.0)] {
        println!("bombardment_{name}_ms {:.2}", ticks[((ticks.len() - 1) as f64 * share) as usize].as_secs_f64() * 1e3);
    }
    println!("bombardment_real_time_factor {:.1}", 60.0 / ticks.iter().sum::<Duration>().as_secs_f64());
    println!("bombardment_pieces {torn}");
}

/// Sets one large result against ten small ones that are kept together, so that both pay for fresh memory.
fn tenfold<T>(name: &str, work: impl Fn(usize) -> T) {
    let lap = |_| {
        let small = timed(|| [1; 10].map(&work));
        10.0 * timed(|| work(10)).as_secs_f64() / small.as_secs_f64()
    };
    println!("{name}_x10_time {:.2}", median((0..5).map(lap).collect()));
    println!("{name}_x10_memory {:.2}", memory_of(|| work(10)) / memory_of(|| work(1)));
}

fn growth() {
    let content = Content::builder().sdl("scale.set", RULES).load().unwrap();
    tenfold("entities", |scale| field(&content, "block", scale * 10_000, 2.0));
    let sources = [300, 3_000].map(|patterns| Content::builder().sdl("rules.set", &load::rules(patterns)));
    tenfold("rules", |scale| sources[scale / 10].load().unwrap());
    tenfold("duration", |scale| {
        let mut world = field(&content, "fountain", 4, 5.0);
        run(&mut world, scale as u64 * 1_200);
        world
    });
    tenfold("questions", |scale| {
        let ask = |man| format!(r#"{{outcome "o{man}" "m_{man}" dead}} {{measure "t{man}" time "m_{man}" dead}}"#);
        let questions: String = (1..=scale * 1_000).map(ask).collect();
        let text = format!(r#"{{scenario {{place "m" "soldier" {{repeat {scale}000 2 0 0}}}} {questions}}}"#);
        Scenario::parse("questions.scn", &text, &Default::default()).unwrap().run(1).unwrap()
    });
    tenfold("falling_piece", |scale| {
        let wall = format!("{{volume \"brick\" {{box 0.25 {} 3}} {{bricks 0.25 0.5 0.2}}}}", 15 * scale);
        let text = format!(r#"{{scenario {{entity "w" {{structure}} {wall}}} {{place "w" "w" {{position 0 0 4}}}}}}"#);
        Scenario::parse("falling.scn", &text, &Default::default()).unwrap().run(1).unwrap()
    });

    let library = Content::builder().library().load().unwrap();
    let [small, large] = [3_000, 30_000].map(|count| {
        let mut world = field(&library, "soldier", count, 2.0);
        let jumper = world.spawn("soldier", Pose::at([-500.0, 0.0, 0.0])).unwrap();
        median_time(|| {
            world.set_velocity(jumper, [0.0, 0.0, 3.0]).unwrap();
            run(&mut world, 60);
        })
    });
    println!("jump_beside_crowd_x10_time {:.2}", large / small);

    let [small, large] = [10_000, 100_000].map(|count| {
        let mut world = field(&content, "block", count, 2.0);
        let idle = median_time(|| run(&mut world, 100));
        let blast = median_time(|| {
            world.blast([1.0, 1.0, 2.0], Charge { energy: 4.0, r0: 10.0, r1: 20.0 }).unwrap();
            run(&mut world, 5);
        });
        [idle, blast]
    });
    println!("idle_tick_x10_time {:.2}\nblast_in_world_x10_time {:.2}", large[0] / small[0], large[1] / small[1]);
}

fn memory() {
    let content = Content::builder().sdl("scale.set", RULES).load().unwrap();
    println!("fixed_100k_mb {:.0}", memory_of(|| field(&content, "block", 100_000, 2.0)));

    let (before, mut world) = (megabytes(), field(&content, "fountain", 4, 5.0));
    let [early, late] = [6, 54].map(|minutes| {
        run(&mut world, minutes * 3600);
        megabytes() - before
    });
    println!("hour_over_6_minutes_memory {:.2}", late / early);

    let block = world.spawn("block", Pose::default()).unwrap();
    let mut stimulus = Stimulus::new(&mut world, block, Event::BLAST, 0, &Gun::new("", None), 1.0);
    stimulus.raise(&mut world, block);
    let before = HEAP.stats();
    (0..100_000).for_each(|_| stimulus.raise(&mut world, block));
    let change = HEAP.stats() - before;
    println!("allocations_per_event {}", (change.allocations + change.reallocations) as f64 / 1e5);
}

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, part) in [("bombardment", bombardment as fn()), ("growth", growth), ("memory", memory)] {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            part();
        }
    }
}
