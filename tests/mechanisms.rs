//! Wheels, tracks, couplings and forces, as a game works them.

use brisance::{
    Change, CollisionGroups, Content, Controls, CouplingDef, CouplingSort, EntityId, Pose, Settings, SpawnDef, Wheel,
    World,
};

const MASS: f32 = 2000.0;
const KINDS: &str = r#"
    {patterns {"plank" {strength 40}}}
    {entity "car" {mass 2000} {volume "body" {box 4 2 0.8} {position 0 0 0.8}}}
    {entity "trailer" {mass 200} {volume "body" {box 2 1 0.5} {position 0 0 0.25}}}
    {entity "door" {mass 40} {volume "leaf" {box 0.05 1 2} {position 0 0.5 1.1}}}
    {entity "deck" {structure} {props "plank"} {mass 200}
      {volume "pier" {box 1 4 3} {position -3.5 0 1.5} {anchor}} {volume "pier" {box 1 4 3} {position 3.5 0 1.5} {anchor}}
      {volume "road" {box 8 4 0.4} {position 0 0 3.2} {panels 1 4 0.4}}}"#;

fn world() -> (Content, World) {
    let content = Content::builder().sdl("kinds.set", KINDS).load().unwrap();
    let world = World::new(&content, Settings::default());
    (content, world)
}

fn car(world: &mut World, position: [f32; 3]) -> EntityId {
    let car = world.spawn("car", Pose::at(position)).unwrap();
    let wheels = [[1.5, 1.0], [1.5, -1.0], [-1.5, 1.0], [-1.5, -1.0]].map(|[x, y]| {
        let mut wheel = Wheel::new([x, y, 0.4], 0.4);
        wheel.is_steered = x > 0.0;
        wheel
    });
    world.set_wheels(car, &wheels).unwrap();
    car
}

fn drive(world: &mut World, car: EntityId, seconds: f32, set: impl FnOnce(&mut Controls)) {
    let mut controls = Controls::default();
    set(&mut controls);
    world.set_controls(car, controls).unwrap();
    wait(world, seconds);
}

fn wait(world: &mut World, seconds: f32) {
    (0..(seconds * 60.0) as u32).for_each(|_| world.step().unwrap());
}

fn heading(world: &World, id: EntityId) -> f32 {
    let [_, _, z, w] = world.entity(id).unwrap().pose().rotation;
    (2.0 * z.atan2(w)).to_degrees()
}

#[track_caller]
fn assert_near(found: f32, wanted: f32, tolerance: f32) {
    assert!((found - wanted).abs() <= tolerance, "{found} isn't within {tolerance} of {wanted}");
}

#[test]
fn a_car_rests_on_its_springs_and_obeys_newton() {
    let (_, mut world) = world();
    let car = car(&mut world, [0.0, 0.0, 0.5]);
    let speed = |world: &World| world.entity(car).unwrap().velocity()[0];
    wait(&mut world, 4.0);
    let view = world.entity(car).unwrap();
    assert_near(view.pose().position[2], 0.0, 0.01);
    assert_eq!(view.velocity(), [0.0; 3]);
    assert!(view.wheels().iter().all(|wheel| wheel.is_on_ground && (wheel.pose.position[2] - 0.4).abs() < 0.01));

    drive(&mut world, car, 3.0, |controls| controls.thrust = 3.0 * MASS);
    assert_near(speed(&world), 9.0, 0.2);
    drive(&mut world, car, 1.0, |controls| controls.brake = 5.0 * MASS);
    assert_near(speed(&world), 4.0, 0.3);
    // No engine beats the grip.
    drive(&mut world, car, 1.0, |controls| controls.thrust = 1e9);
    assert!((9.0..14.0).contains(&speed(&world)), "{}", speed(&world));

    world.run(car, "{chassis_work 0}").unwrap();
    let before = speed(&world);
    wait(&mut world, 1.0);
    assert_near(speed(&world), before, 0.3);
}

#[test]
fn steering_and_tracks_turn_to_the_left() {
    let (_, mut world) = world();
    let [steered, tracked] = [0.0, 100.0].map(|y| car(&mut world, [0.0, y, 0.0]));
    drive(&mut world, steered, 1.0, |controls| controls.thrust = 3.0 * MASS);
    drive(&mut world, steered, 2.0, |controls| controls.steering = 20.0);
    // Six metres on a circle whose radius is the wheelbase over the tangent of the angle.
    assert_near(heading(&world, steered), 41.0, 8.0);

    drive(&mut world, tracked, 2.0, |controls| controls.skid = 3.0 * MASS);
    assert!(heading(&world, tracked) > 20.0, "{}", heading(&world, tracked));
    assert_near(world.entity(tracked).unwrap().pose().position[0], 0.0, 0.3);
}

#[test]
fn wheels_weigh_on_a_deck() {
    let (_, mut world) = world();
    let [empty, loaded] = [0.0, 20.0].map(|y| world.spawn("deck", Pose::at([0.0, y, 0.0])).unwrap());
    let car = car(&mut world, [0.0, 20.0, 3.4]);
    wait(&mut world, 3.0);
    assert_eq!(world.entity(empty).unwrap().intact(), 1.0);
    assert!(world.entity(loaded).unwrap().intact() < 1.0);
    assert!(world.entity(car).unwrap().pose().position[2] < 2.0);
}

#[test]
fn a_hinge_stops_at_its_limit_and_tells_when_it_snaps() {
    let (_, mut world) = world();
    let door = world.spawn("door", Pose::default()).unwrap();
    let mut hinge = CouplingDef::new(CouplingSort::Hinge, [0.0, 0.0, 1.1]);
    hinge.limits = Some([-20.0, 60.0]);
    hinge.strength = Some(3000.0);
    world.couple(door, "hinge", None, &hinge).unwrap();
    for (torque, angle) in [(30.0, 60.0), (-30.0, -20.0)] {
        for _ in 0..180 {
            world.apply_torque(door, [0.0, 0.0, torque]).unwrap();
            world.step().unwrap();
        }
        assert_near(heading(&world, door), angle, 1.0);
    }
    world.set_velocity(door, [0.0, 0.0, 9.0]).unwrap();
    world.step().unwrap();
    let has_snapped =
        |change: &Change| matches!(change, Change::Uncoupled { force: Some(force), .. } if *force > 3000.0);
    assert!(world.changes().iter().any(has_snapped));
}

#[test]
fn clones_and_snapshots_keep_wheels_couplings_and_groups() {
    let (content, mut world) = world();
    let car = car(&mut world, [0.0; 3]);
    let trailer = world.spawn("trailer", Pose::at([-4.0, 0.0, 0.0])).unwrap();
    world.couple(trailer, "bar", Some(car), &CouplingDef::new(CouplingSort::Ball, [1.5, 0.0, 0.5])).unwrap();
    let groups = CollisionGroups { memberships: 4, meets: 3 };
    world.set_collision_groups(trailer, groups).unwrap();
    drive(&mut world, car, 1.0, |controls| controls.thrust = 3.0 * MASS);

    let restored = World::restore(&content, &world.save().unwrap()).unwrap();
    let ends = [world.clone(), restored, world].map(|mut world| {
        wait(&mut world, 2.0);
        let trailer = world.entity(trailer).unwrap();
        assert!(trailer.pose().position[0] > 1.0 && trailer.collision_groups() == groups);
        world.full_hash()
    });
    assert_eq!(ends, [ends[2]; 3]);
}

#[test]
fn impossible_mechanisms_are_refused() {
    let (_, mut world) = world();
    let [deck, bare] = ["deck", "car"].map(|kind| world.spawn(kind, Pose::default()).unwrap());
    let weld = CouplingDef::new(CouplingSort::Weld, [0.0; 3]);
    let mut wild = Controls::default();
    wild.thrust = f32::NAN;
    let car = car(&mut world, [0.0, 50.0, 0.0]);
    let refusals = [
        (world.set_wheels(deck, &[Wheel::new([0.0; 3], 0.4)]), "has no mass"),
        (world.set_wheels(bare, &[Wheel::new([0.0; 3], 0.0)]), "needs a radius"),
        (world.set_controls(bare, Controls::default()), "has no wheels"),
        (world.set_controls(car, wild), "needs forces"),
        (world.couple(bare, "c", Some(bare), &weld), "itself"),
        (world.couple(bare, "c", None, &CouplingDef::new(CouplingSort::Ball, [f32::NAN; 3])), "needs a position"),
    ];
    for (outcome, reason) in refusals {
        assert!(outcome.unwrap_err().to_string().contains(reason), "{reason}");
    }
}

#[test]
fn a_host_hears_of_what_rams_an_entity_that_it_moves() {
    let mut world = World::new(&Content::builder().library().load().unwrap(), Settings::default());
    let mut hero = SpawnDef::new("soldier", Pose::at([6.0, 0.0, 0.0]));
    hero.is_kinematic = true;
    let hero = world.spawn_with(&hero).unwrap();
    let tank = world.spawn("tank", Pose::default()).unwrap();
    world.run(tank, "{drive 2 0}").unwrap();
    let mut pushes = Vec::new();
    for _ in 0..180 {
        world.step().unwrap();
        pushes.extend(world.changes().iter().filter_map(|change| match change {
            Change::Pushed { entity, velocity, .. } if *entity == hero => Some(*velocity),
            _ => None,
        }));
    }
    assert!(matches!(pushes[..], [[x, y, z], ..] if (x - 2.0).abs() < 0.1 && y.hypot(z) < 0.1), "{pushes:?}");
}

#[test]
fn a_blow_gives_the_spin_that_it_says() {
    let ball = r#"{entity "ball" {mass 1} {volume "body" {sphere 0.05}}}"#;
    let mut world = World::new(&Content::builder().sdl("ball.set", ball).load().unwrap(), Settings::default());
    let ball = world.spawn("ball", Pose::at([0.0, 0.0, 100.0])).unwrap();
    // 10 m/s at the rim, against an inertia of 2/5 m r².
    world.run(ball, "{impulse forward 10 cz 1 com}").unwrap();
    (0..60).for_each(|_| world.step().unwrap());
    let [x, y, z] = world.entity(ball).unwrap().angular_velocity();
    assert!(x.hypot(y - 500.0).hypot(z) < 0.1, "{x} {y} {z}");
}

#[test]
fn a_torque_turns_a_small_or_symmetric_body_by_its_true_inertia() {
    for [x, y, z] in [[0.2, 2.0, 2.0], [2.0, 0.2, 2.0], [0.04, 0.01, 0.02], [0.04, 0.02, 0.01_f32]] {
        let kind =
            format!(r#"{{entity "slab" {{mass 0.1}} {{volume "body" {{box {x} {y} {z}}} {{position 1 2 3}}}}}}"#);
        let content = Content::builder().sdl("slab.set", &kind).load().unwrap();
        let mut world = World::new(&content, Settings::default());
        let slab = world.spawn("slab", Pose::at([0.0, 0.0, 50.0])).unwrap();
        let moments = [y * y + z * z, x * x + z * z, x * x + y * y].map(|squares| 0.1 * squares / 12.0);
        world.apply_torque(slab, moments.map(|moment| moment * 6.0)).unwrap();
        world.step().unwrap();
        let spin = world.entity(slab).unwrap().angular_velocity();
        assert!(spin.iter().all(|rate| (rate - 0.1).abs() < 0.002), "{x} {y} {z}: {spin:?}");
    }
}
