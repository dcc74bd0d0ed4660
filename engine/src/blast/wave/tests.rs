//! The wave against its plain definition, against a brute-force integral, and against paths worked out on paper.

use brisance_rules::vocabulary::{Charge, VolumeFlags};
use rapier3d::math::Rotation;

use super::{Spread, Wave};
use crate::blast::tests::{Brittle, any_shape, scene, vector};
use crate::blast::{Absorption, Blast, plain};
use crate::dice::Dice;
use crate::geometry::{Form, Pose, Role, Scene, Solid, Surface, Vector};
use crate::model::Ground;

const CHARGE: Charge = Charge { energy: 1.0, r0: 30.0, r1: 30.0 };

fn wave(corner_factor: f32) -> Wave<'static> {
    Wave { corner_factor, is_obstacle: &|_| true }
}

fn solid(owner: u64, form: Form, pose: Pose, absorption: f32) -> Solid {
    Solid { flags: VolumeFlags::BLAST, absorption, owner, ..Solid::probe(form, pose) }
}

fn wall(low: [f32; 3], high: [f32; 3]) -> (Form, Vector) {
    let [low, high] = [low, high].map(Vector::from);
    (Form::Box { half: (high - low) / 2.0 }, (low + high) / 2.0)
}

/// What a speck gets among those obstacles, and how far the wave has come, with the whole scene moved by `pose`.
fn gauge(
    obstacles: &[(Form, Vector)],
    ground: &Surface,
    [charge, speck]: [[f32; 3]; 2],
    pose: Pose,
) -> Option<(f32, f32)> {
    let mut scene = Scene::default();
    for ((form, position), owner) in obstacles.iter().zip(1..) {
        scene.insert(solid(owner, form.clone(), pose * Pose::from_translation(*position), 100.0));
    }
    let form = Form::Capsule { radius: 0.01, half_length: 0.0 };
    scene.insert(solid(0, form, pose * Pose::from_translation(speck.into()), 0.0));
    let blast = Blast::new(pose.transform_point(charge.into()), CHARGE, None, ground);
    let arrivals = Spread::new(&scene, ground, &blast, wave(0.25)).arrivals(&Absorption, false);
    arrivals.iter().find(|arrival| arrival.owner == 0).map(|arrival| (arrival.energy, arrival.distance))
}

fn any_pose(dice: &mut Dice) -> Pose {
    Pose::from_parts(vector(dice, 300.0), Rotation::from_scaled_axis(vector(dice, 3.0)))
}

#[track_caller]
fn assert_is_path(found: Option<(f32, f32)>, degrees: f32, length: f32) {
    let (energy, distance) = found.expect("something arrives");
    let wanted = 0.25_f32.powf(degrees / 90.0);
    assert!((energy / wanted - 1.0).abs() < 0.1, "{energy} for {wanted}");
    assert!((distance / length - 1.0).abs() < 0.02, "{distance} m for {length}");
}

#[test]
fn the_kernel_agrees_with_the_plain_definition_on_any_thread_count() {
    let pools = [1, 3].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    let grounds = [Ground::default(), Ground::none(), Ground::default().dig([-1.0, -9.0], [1.0, 9.0], 1.5)];
    let mut partly_exposed = 0;
    for (seed, count) in [3, 40, 120, 40, 120, 700].into_iter().enumerate() {
        let mut dice = Dice::new(seed as u64, "waves");
        let (scene, ground) = (scene(&mut dice, count), Surface::new(&grounds[seed % 3]));
        let blast = Blast::new(vector(&mut dice, 4.0), Charge { energy: 2.0, r0: 3.0, r1: 9.0 }, Some(1), &ground);
        let spread = || Spread::new(&scene, &ground, &blast, wave(0.25));
        let plain = [spread().plain_arrivals(&Absorption), spread().plain_arrivals(&Brittle)];
        for pool in &pools {
            let fast = pool.install(|| [spread().arrivals(&Absorption, true), spread().arrivals(&Brittle, true)]);
            assert_eq!(fast, plain, "seed {seed}");
        }
        partly_exposed +=
            spread().receptions(&Absorption, false).iter().filter(|own| own.exposed.fract() > 0.0).count();
    }
    assert!(partly_exposed > 30, "{partly_exposed}");
}

#[test]
fn rubble_gets_what_the_line_model_gives_and_a_block_what_its_rules_call_for() {
    let things = scene(&mut Dice::new(1, "rubble"), 120);
    let blast = Blast::new(Vector::Z, Charge { energy: 2.0, r0: 9.0, r1: 9.0 }, None, &Surface::Plane);
    // Of the solids that have that role. Every second one that absorbs something does.
    let arrivals = |role: Role, corner_factor: Option<f32>| {
        let mut scene = Scene::default();
        let is_chosen = |solid: &Solid| solid.owner.is_multiple_of(2) && solid.absorption > 0.0;
        let all = plain::in_reach(&things, &blast);
        for &(solid, _) in &all {
            scene.insert(Solid { role: if is_chosen(solid) { role } else { Role::Thing }, ..solid.clone() });
        }
        let mut arrivals = match corner_factor {
            Some(factor) => Spread::new(&scene, &Surface::Plane, &blast, wave(factor)).arrivals(&Absorption, false),
            None => plain::resolve(&scene, &Surface::Plane, &blast, &Absorption),
        };
        arrivals.retain(|own| {
            all.iter().any(|(solid, _)| (solid.owner, solid.volume) == (own.owner, own.volume) && is_chosen(solid))
        });
        arrivals
    };
    let [by_line, straight, full] = [None, Some(0.0), Some(0.25)].map(|factor| arrivals(Role::Thing, factor));
    assert!(by_line != straight && straight != full);
    assert_eq!(arrivals(Role::Rubble, Some(0.25)), by_line);
    for (threshold, wanted) in [(2.0, &by_line), (1.9, &straight), (1.0, &straight), (0.9, &full)] {
        assert_eq!(&arrivals(Role::Block { threshold }, Some(0.25)), wanted, "{threshold}");
    }
}

#[test]
fn exposure_is_within_a_tenth_of_a_brute_force_integral() {
    let (mut dice, mut partial) = (Dice::new(1, "exposure"), 0);
    for turn in 0..150 {
        let mut thing = |owner, position: Vector, absorption| {
            let pose =
                Pose::from_parts(position + vector(&mut dice, 0.5), Rotation::from_scaled_axis(vector(&mut dice, 3.0)));
            solid(owner, Form::new(&any_shape(&mut dice)), pose, absorption)
        };
        let target = thing(0, Vector::X * 6.0, 0.0);
        let screens = [thing(1, Vector::new(3.5, 0.8, 0.0), 5.0), thing(2, Vector::new(3.5, -0.5, 0.8), 0.4)];
        let is_hit = |solid: &Solid, direction: Vector, length: f32| {
            let mut first = None;
            solid.crossings(Vector::ZERO, direction, |crossing| first = first.or(Some(crossing.distance)));
            first.filter(|&distance| distance < length)
        };
        let (mut sum, mut weights) = (0.0, 0.0);
        for cell in 0..160 * 160 {
            let on_screen = Vector::new(1.0, (cell % 160) as f32 / 200.0 - 0.4, (cell / 160) as f32 / 200.0 - 0.4);
            let Some(length) = is_hit(&target, on_screen.normalize(), f32::MAX) else { continue };
            let met = screens.iter().filter(|screen| is_hit(screen, on_screen.normalize(), length).is_some());
            let weight = on_screen.length().powi(-3);
            sum += weight * (1.0 - met.map(|screen| screen.absorption).sum::<f32>()).max(0.0);
            weights += weight;
        }

        let mut scene = Scene::default();
        screens.into_iter().chain([target]).for_each(|solid| _ = scene.insert(solid));
        let blast = Blast::new(Vector::ZERO, CHARGE, None, &Surface::None);
        let arrivals = Spread::new(&scene, &Surface::None, &blast, wave(0.0)).arrivals(&Absorption, false);
        let energy = arrivals.iter().find(|arrival| arrival.owner == 0).map_or(0.0, |arrival| arrival.energy);
        assert!((energy - sum / weights).abs() < 0.1, "turn {turn}: {energy} for {}", sum / weights);
        partial += usize::from((0.15..0.85).contains(&energy));
    }
    assert!(partial > 50, "{partial}");
}

#[test]
fn corners_are_those_on_paper_however_the_scene_lies() {
    let mut dice = Dice::new(1, "corners");
    let block = [wall([0.0, -20.0, -20.0], [2.0, 0.0, 20.0])];
    let chicane = [wall([0.0, -40.0, -40.0], [0.01, 1.0, 40.0]), wall([2.0, -1.0, -40.0], [2.01, 40.0, 40.0])];
    let pillar = [(Form::Cylinder { radius: 1.0, half_height: 20.0 }, Vector::ZERO)];
    for pose in [Pose::IDENTITY].into_iter().chain((0..12).map(|_| any_pose(&mut dice))) {
        let measure = |obstacles: &[_], ends| gauge(obstacles, &Surface::None, ends, pose);
        // Two turns of 45 degrees round the end of a thick wall.
        assert_is_path(measure(&block, [[-2.0, -2.0, 0.3], [4.0, -2.0, 0.3]]), 90.0, 2.0 + 2.0 * 8_f32.sqrt());
        // The same while climbing at 45 degrees: each turn is then 2 asin(sin 22.5° / √2).
        let run = 2.0 + 2.0 * 8_f32.sqrt();
        assert_is_path(measure(&block, [[-2.0, -2.0, 0.0], [4.0, -2.0, run]]), 62.8, run * 2_f32.sqrt());
        // A right angle to the right, and one to the left.
        assert_is_path(measure(&chicane, [[-2.0, -1.0, 0.0], [4.0, 1.0, 0.0]]), 180.0, 3.0 * 8_f32.sqrt());
        // Two tangents of √3 m, and an arc of 60 degrees.
        assert_is_path(measure(&pillar, [[-2.0, 0.0, 0.0], [2.0, 0.0, 0.0]]), 60.0, 2.0 * 3_f32.sqrt() + 1.047);
    }
}

#[test]
fn a_wave_goes_over_a_wall_and_into_a_trench() {
    let long_wall = [wall([0.0, -40.0, 0.0], [0.01, 40.0, 3.0])];
    assert_is_path(
        gauge(&long_wall, &Surface::Plane, [[-2.0, 0.0, 1.0], [2.0, 0.0, 1.0]], Pose::IDENTITY),
        90.0,
        32_f32.sqrt(),
    );
    let trench = Surface::new(&Ground::default().dig([0.0, -40.0], [2.0, 40.0], 2.0));
    assert_is_path(gauge(&[], &trench, [[-3.0, 0.2, 0.0], [1.0, 0.2, -1.0]], Pose::IDENTITY), 45.0, 3.0 + 2_f32.sqrt());
}

#[test]
fn nothing_gets_into_a_closed_room_and_something_through_a_crack() {
    let mut dice = Dice::new(1, "rooms");
    for thickness in [0.3, 0.01, 0.0005] {
        let room = |crack: f32| {
            let outer = 1.0 + thickness;
            let mut walls = vec![wall([-outer, -outer, 1.0 + crack], [outer, outer, outer + crack])];
            walls.push(wall([-outer; 3], [outer, outer, -1.0]));
            for side in [-outer, 1.0] {
                walls.push(wall([side, -outer, -1.0], [side + thickness, outer, 1.0]));
                walls.push(wall([-1.0, side, -1.0], [1.0, side + thickness, 1.0]));
            }
            walls
        };
        for _ in 0..12 {
            let ends = [Vector::from(dice.direction()) * 4.0, vector(&mut dice, 0.95)].map(Into::into);
            let pose = any_pose(&mut dice);
            assert_eq!(gauge(&room(0.0), &Surface::None, ends, pose), None);
            assert!(gauge(&room(0.05), &Surface::None, ends, pose).is_some());
        }
    }
}
