//! What has to hold of bodies and rounds, tried on generated shapes, turns and speeds.

use brisance::{Change, Content, EntityRef, Pose, Settings, World};
use proptest::prelude::*;

use crate::properties::seeded;
use crate::support::parse;

type Vector = [f32; 3];

fn spaced([x, y, z]: Vector) -> String {
    format!("{x} {y} {z}")
}

fn length(vector: Vector) -> f32 {
    vector.iter().map(|x| x * x).sum::<f32>().sqrt()
}

/// A shape about its origin.
#[derive(Clone, Copy, Debug)]
enum Shape {
    Box(Vector),
    Sphere(f32),
    Cylinder([f32; 2]),
    Capsule([f32; 2]),
    /// Two pyramids on one base, with those half sizes.
    Diamond(Vector),
}

impl Shape {
    fn scaled(self, factor: f32) -> Self {
        let scale = |size: f32| size * factor;
        match self {
            Self::Box(sizes) => Self::Box(sizes.map(scale)),
            Self::Sphere(radius) => Self::Sphere(scale(radius)),
            Self::Cylinder(sizes) => Self::Cylinder(sizes.map(scale)),
            Self::Capsule(sizes) => Self::Capsule(sizes.map(scale)),
            Self::Diamond(sizes) => Self::Diamond(sizes.map(scale)),
        }
    }

    fn text(self) -> String {
        match self {
            Self::Box(sizes) => format!("{{box {}}}", spaced(sizes)),
            Self::Sphere(radius) => format!("{{sphere {radius}}}"),
            Self::Cylinder([radius, height]) => format!("{{cylinder {radius} {height}}}"),
            Self::Capsule([radius, shaft]) => format!("{{capsule {radius} {}}}", shaft + 2.0 * radius),
            Self::Diamond([x, y, z]) => format!(
                "{{mesh {{vertices {x} 0 0 0 {y} 0 -{x} 0 0 0 -{y} 0 0 0 {z} 0 0 -{z}}}
                {{triangles 0 1 4 1 2 4 2 3 4 3 0 4 1 0 5 2 1 5 3 2 5 0 3 5}}}}"
            ),
        }
    }

    /// The mean of the square of each coordinate, over its inside.
    fn spread(self) -> Vector {
        match self {
            Self::Box(sizes) => sizes.map(|size| size * size / 12.0),
            Self::Sphere(radius) => [radius * radius / 5.0; 3],
            Self::Cylinder([radius, height]) => [radius * radius / 4.0, radius * radius / 4.0, height * height / 12.0],
            Self::Capsule([radius, shaft]) => {
                let in_shaft = shaft / (shaft + radius * 4.0 / 3.0);
                let [middle, _, along] = Self::Cylinder([radius, shaft]).spread();
                let ends = radius * radius / 5.0;
                let across = in_shaft * middle + (1.0 - in_shaft) * ends;
                [
                    across,
                    across,
                    in_shaft * along + (1.0 - in_shaft) * (ends + shaft * radius * 3.0 / 8.0 + shaft * shaft / 4.0),
                ]
            }
            Self::Diamond(sizes) => sizes.map(|half| half * half / 10.0),
        }
    }

    /// How far it reaches along each axis when it isn't turned.
    fn half_sizes(self) -> Vector {
        match self {
            Self::Box(sizes) => sizes.map(|size| size / 2.0),
            Self::Sphere(radius) => [radius; 3],
            Self::Cylinder([radius, height]) => [radius, radius, height / 2.0],
            Self::Capsule([radius, shaft]) => [radius, radius, shaft / 2.0 + radius],
            Self::Diamond(sizes) => sizes,
        }
    }
}

/// Each order of magnitude is as likely as the next.
fn between(least: f32, most: f32) -> impl Strategy<Value = f32> + Clone {
    (least.ln()..most.ln()).prop_map(f32::exp)
}

/// From a pebble to a crate, and from a slate to a stick. None reaches further than 0.7 m.
fn shape() -> impl Strategy<Value = Shape> {
    let (size, radius) = (between(0.02, 0.8), between(0.01, 0.3));
    prop_oneof![
        3 => prop::array::uniform3(size.clone()).prop_map(Shape::Box),
        1 => radius.clone().prop_map(Shape::Sphere),
        1 => (radius.clone(), size.clone()).prop_map(|sizes| Shape::Cylinder(sizes.into())),
        1 => (radius.clone(), size).prop_map(|sizes| Shape::Capsule(sizes.into())),
        1 => prop::array::uniform3(radius).prop_map(Shape::Diamond),
    ]
}

fn rotation() -> impl Strategy<Value = Vector> {
    prop::array::uniform3(-180.0..180_f32)
}

fn velocity(least: f32, most: f32) -> impl Strategy<Value = Vector> {
    let direction = prop::array::uniform3(-1.0..1_f32).prop_filter("a direction", |way| length(*way) > 0.1);
    (direction, between(least, most)).prop_map(|(way, speed)| way.map(|x| x * speed / length(way)))
}

#[derive(Clone, Debug)]
struct Thrown {
    shape: Shape,
    mass: f32,
    rotation: Vector,
    velocity: Vector,
}

impl Thrown {
    fn text(&self, name: &str, position: Vector) -> String {
        let Self { shape, mass, rotation, velocity } = self;
        let [position, rotation, velocity] = [position, *rotation, *velocity].map(spaced);
        format!(
            r#"{{entity "{name}" {{props "watched"}} {{mass {mass}}} {{volume "body" {}}}}}
            {{place "{name}" "{name}" {{position {position}}} {{rotation {rotation}}} {{velocity {velocity}}}}}"#,
            shape.text()
        )
    }
}

fn thrown(least_speed: f32, top_speed: f32) -> impl Strategy<Value = Thrown> {
    (shape(), between(0.05, 200.0), rotation(), velocity(least_speed, top_speed))
        .prop_map(|(shape, mass, rotation, velocity)| Thrown { shape, mass, rotation, velocity })
}

/// Up to four bodies, each in a corner of its own round the origin.
fn crowd(bodies: &[Thrown]) -> String {
    let corners = [[0.8, 0.8, 0.0], [-0.8, 0.8, 0.0], [0.8, -0.8, 0.0], [-0.8, -0.8, 0.0]];
    bodies.iter().zip(corners).enumerate().map(|(i, (body, at))| body.text(&format!("b{i}"), at)).collect()
}

/// Shows each tick of a scenario to `check`, with the bodies that have the prop `watched`.
fn watch(text: &str, mut check: impl FnMut(&[EntityRef]) -> Result<(), String>) -> Result<(), TestCaseError> {
    let mut run = parse(text).start(1);
    while !run.is_over() {
        run.step().unwrap();
        let bodies: Vec<_> = run.world().entities().filter(|body| body.props().any(|prop| prop == "watched")).collect();
        check(&bodies).map_err(|why| TestCaseError::fail(format!("at tick {}, {why}:\n{text}", run.world().tick())))?;
    }
    Ok(())
}

fn grip(friction: f32, restitution: f32) -> String {
    format!(r#"{{patterns {{"generic" {{friction {friction}}} {{restitution {restitution}}}}}}}"#)
}

/// What a closed room is made of. Its inside reaches 2 m from its middle.
#[derive(Clone, Copy, Debug)]
enum Walls {
    Fixed,
    Loose,
    /// They go up and down at 3 m/s.
    Moving,
    Discs,
    Triangles,
}

fn walls() -> impl Strategy<Value = Walls> {
    prop::sample::select(vec![Walls::Fixed, Walls::Loose, Walls::Moving, Walls::Discs, Walls::Triangles])
}

fn room(walls: Walls, thickness: f32, rotation: Vector) -> String {
    let wall = |(index, (axis, turn)): (usize, (usize, &str))| {
        let mut position = [0.0; 3];
        position[axis] = (2.0 + thickness / 2.0) * if index < 3 { 1.0 } else { -1.0 };
        let shape = match walls {
            Walls::Discs => format!("{{cylinder 6 {thickness}}}"),
            Walls::Triangles => "{mesh {vertices -3 -3 0 3 -3 0 3 3 0 -3 3 0} {triangles 0 1 2 0 2 3}}".into(),
            _ => format!("{{box 5 5 {thickness}}}"),
        };
        format!(r#"{{volume "w{index}" {shape} {{position {}}} {{rotation {turn}}}}}"#, spaced(position))
    };
    let sides = [(0, "0 90 0"), (1, "0 0 90"), (2, "0 0 0")];
    let volumes: String = sides.into_iter().cycle().take(6).enumerate().map(wall).collect();
    let mass = if let Walls::Loose = walls { "{mass 3000}" } else { "" };
    let parent = if let Walls::Moving = walls { r#"{parent "lift"}"# } else { "" };
    format!(
        r#"{{entity "room" {{props "watched"}} {mass} {volumes}}} {{place "room" "room" {{rotation {}}} {parent}}}
        {{mover "lift" {{box 1 1 1}} {{position 50 0 0}} {{key 0 0 1}} {{speed 3}}}}
        {{every 0.4 {{send "lift.trigger"}}}}"#,
        spaced(rotation)
    )
}

/// A point in the frame of an entity.
pub fn seen_from(Pose { position, rotation: [x, y, z, w] }: Pose, point: Vector) -> Vector {
    let cross = |[a, b, c]: Vector, [d, e, f]: Vector| [b * f - c * e, c * d - a * f, a * e - b * d];
    let offset = [0, 1, 2].map(|i| point[i] - position[i]);
    let once = cross([-x, -y, -z], offset);
    let twice = cross([-x, -y, -z], once);
    [0, 1, 2].map(|i| offset[i] + 2.0 * (w * once[i] + twice[i]))
}

/// A level floor at z = 0, in pieces of `cell` metres, which reaches 12 m from the origin at least.
#[derive(Clone, Copy, Debug)]
enum Floor {
    Plane,
    Tiles,
    Volumes,
    Triangles,
    Heights,
    Trench,
}

fn floor(floor: Floor, cell: f32, yaw: f32) -> String {
    let count = (24.0 / cell).ceil() as usize;
    let at = |index: usize| (index as f32 - count as f32 / 2.0) * cell;
    let grid = |side: usize| (0..side * side).map(move |index| (index % side, index / side));
    let placed = |volumes: String| {
        format!(r#"{{ground none}} {{entity "floor" {volumes}}} {{place "floor" "floor" {{rotation {yaw} 0 0}}}}"#)
    };
    match floor {
        Floor::Plane => String::new(),
        Floor::Tiles => format!(
            r#"{{ground none}} {{entity "tile" {{volume "top" {{box {cell} {cell} 0.2}} {{position 0 0 -0.1}}}}}}
            {{place "tile" "tile" {{position {0} {0} 0}} {{repeat {1} {cell} 0 0}} {{repeat {1} 0 {cell} 0}}}}"#,
            at(0),
            count + 1
        ),
        Floor::Volumes => placed(
            grid(count + 1)
                .map(|(i, j)| {
                    format!(r#"{{volume "v{i}_{j}" {{box {cell} {cell} 0.1}} {{position {} {} -0.05}}}}"#, at(i), at(j))
                })
                .collect(),
        ),
        Floor::Triangles => {
            let vertices: String = grid(count + 1).map(|(i, j)| format!(" {} {} 0", at(i), at(j))).collect();
            let square = |a: usize, b: usize| format!(" {a} {} {} {a} {} {b}", a + 1, b + 1, b + 1);
            let triangles: String =
                grid(count).map(|(i, j)| square(j * (count + 1) + i, (j + 1) * (count + 1) + i)).collect();
            placed(format!(r#"{{volume "top" {{mesh {{vertices{vertices}}} {{triangles{triangles}}}}}}}"#))
        }
        Floor::Heights => {
            let row = format!("{{{}}}", "0 ".repeat(count + 1));
            format!("{{ground {{heights {}}} {{cell {cell}}}}}", row.repeat(count + 1))
        }
        Floor::Trench => format!(
            "{{dig {{from 20 -{cell}}} {{to 22 {cell}}} {{depth 1}}}} {{dig {{from -{cell} 20}} {{to {cell} 22}} {{depth 1}}}}"
        ),
    }
}

fn floors() -> impl Strategy<Value = String> {
    let sorts = vec![Floor::Plane, Floor::Tiles, Floor::Volumes, Floor::Triangles, Floor::Heights, Floor::Trench];
    (prop::sample::select(sorts), 0.7..3_f32, prop_oneof![Just(0.0), 0.0..90_f32])
        .prop_map(|(sort, cell, yaw)| floor(sort, cell, yaw))
}

/// A body's energy of motion, of spin, and of height above z = -4.
fn energy(body: &EntityRef, shape: Shape, gravity: f32) -> f32 {
    let spin = seen_from(Pose { position: [0.0; 3], ..body.pose() }, body.angular_velocity());
    let [x, y, z] = shape.spread();
    let turning = (y + z) * spin[0].powi(2) + (x + z) * spin[1].powi(2) + (x + y) * spin[2].powi(2);
    body.mass().unwrap()
        * ((length(body.velocity()).powi(2) + turning) / 2.0 + gravity * (body.pose().position[2] + 4.0))
}

/// The obstacle that a body first meets.
fn first_met(body: &Thrown, obstacles: &[(Shape, Vector, Vector)], rate: u32, scale: f32) -> Option<String> {
    let placed = obstacles.iter().enumerate().map(|(index, (shape, position, rotation))| {
        format!(
            r#"{{entity "o{index}" {{volume "body" {}}}}} {{place "o{index}" "o{index}" {{position {}}} {{rotation {}}}}}"#,
            shape.scaled(scale).text(),
            spaced(*position),
            spaced(*rotation)
        )
    });
    let body = Thrown { shape: body.shape.scaled(scale), ..body.clone() }.text("body", [0.0; 3]);
    let text = format!(
        r#"{{scenario {{rate {rate}}} {{duration 0.7}} {{ground none}} {body} {}
        {{patterns {{"watched" {{on contact {{if not "done" {{set "done"}} {{with_effector {{set "first"}}}}}}}}}}}}}}"#,
        placed.collect::<String>()
    );
    let report = parse(&text).run(1).unwrap();
    report.entities().iter().find(|entity| entity.flags().eq(["first"])).map(|entity| entity.name().to_owned())
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 30, ..seeded(48) })]

    #[test]
    fn nothing_ends_on_the_far_side_of_a_closed_wall(
        bodies in prop::collection::vec(thrown(1.0, 1000.0), 1..5),
        walls in walls(),
        thickness in between(0.005, 0.3),
        rotation in rotation(),
        [friction, restitution] in [0.0..1.2_f32, 0.0..0.9],
    ) {
        // The bodies start within 1.9 m of the middle, however the room is turned.
        let text = format!(
            r#"{{scenario {{duration 1.5}} {{ground none}} {} {} {}}}"#,
            grip(friction, restitution),
            room(walls, thickness, rotation),
            crowd(&bodies)
        );
        watch(&text, |all| {
            let is_out = |body: &&EntityRef| seen_from(all[0].pose(), body.pose().position).iter().any(|x| x.abs() > 2.0 + thickness / 2.0);
            all[1..].iter().find(is_out).map_or(Ok(()), |body| Err(format!("{} is out", body.name())))
        })?;
    }

    #[test]
    fn what_slides_over_a_floor_in_pieces_feels_none_of_them(
        floor in floors(), shape in shape(), speed in between(0.05, 40.0), [heading, yaw] in [0.0..std::f32::consts::TAU, 0.0..360.0],
    ) {
        let shape = if let Shape::Diamond(sizes) = shape { Shape::Box(sizes) } else { shape };
        let is_long = matches!(shape, Shape::Capsule(_));
        let height = shape.half_sizes()[if is_long { 0 } else { 2 }];
        let velocity = [speed * heading.cos(), speed * heading.sin(), 0.0];
        let body = Thrown { shape, mass: 5.0, rotation: [yaw, if is_long { 90.0 } else { 0.0 }, 0.0], velocity };
        let text = format!(
            r#"{{scenario {{duration {}}} {floor} {} {}
            {{patterns {{"watched" {{on contact {{set "hit"}}}} {{on ground_hit {{set "hit"}}}}}}}}}}"#,
            (10.0 / speed).min(2.0),
            grip(0.0, 0.3),
            body.text("body", [0.3, 0.2, height])
        );
        watch(&text, |bodies| {
            let (now, z) = (bodies[0].velocity(), bodies[0].pose().position[2]);
            let is_steady = length([0, 1, 2].map(|i| now[i] - velocity[i])) < 0.05 + 0.002 * speed;
            let is_smooth = is_steady && (z - height).abs() < 0.003 && bodies[0].flags().next().is_none();
            is_smooth.then_some(()).ok_or_else(|| format!("it goes at {now:?}, {} too high", z - height))
        })?;
    }

    /// With no friction a level floor can only push upward, however the body tumbles on it.
    #[test]
    fn what_lands_on_a_floor_in_pieces_is_not_turned_aside(floor in floors(), body in thrown(0.5, 10.0)) {
        let text = format!("{{scenario {{duration 1}} {floor} {} {}}}", grip(0.0, 0.2), body.text("body", [0.3, 0.2, 0.8]));
        watch(&text, |bodies| {
            let (now, z) = (bodies[0].velocity(), bodies[0].pose().position[2]);
            let is_straight = length([now[0] - body.velocity[0], now[1] - body.velocity[1], 0.0]) < 0.1;
            (is_straight && z > 0.0).then_some(()).ok_or_else(|| format!("it goes at {now:?}, {z} m high"))
        })?;
    }

    #[test]
    fn nothing_gains_energy_without_a_rule(
        bodies in prop::collection::vec(thrown(0.2, 200.0), 1..5),
        walls in prop::sample::select(vec![Walls::Fixed, Walls::Discs, Walls::Triangles]),
        rotation in rotation(),
        gravity in prop_oneof![Just(0.0), Just(9.81_f32)],
        friction in prop_oneof![Just(0.0), 0.0..1.5_f32],
        restitution in prop_oneof![Just(1.0), 0.0..1_f32],
    ) {
        let text = format!(
            "{{scenario {{duration 4}} {{ground none}} {{gravity {gravity}}} {} {} {}}}",
            grip(friction, restitution),
            room(walls, 0.1, rotation),
            crowd(&bodies)
        );
        let at_first: f32 = bodies.iter().map(|body| body.mass * (length(body.velocity).powi(2) / 2.0 + gravity * 4.0)).sum();
        watch(&text, |all| {
            let now: f32 = all[1..].iter().zip(&bodies).map(|(body, thrown)| energy(body, thrown.shape, gravity)).sum();
            (now <= at_first * 1.01).then_some(()).ok_or_else(|| format!("{at_first} J have become {now}"))
        })?;
    }

    #[test]
    fn a_thrown_body_first_meets_the_same_thing_at_any_rate(
        body in thrown(3.0, 300.0),
        obstacles in prop::collection::vec((shape(), 1.5..6_f32, prop::array::uniform3(-0.4..0.4_f32), rotation()), 3..10),
    ) {
        let speed = length(body.velocity);
        let on_its_way = |&(shape, distance, aside, rotation): &(Shape, f32, Vector, Vector)| {
            let time = (distance / speed).min(0.6);
            let fall = [0.0, 0.0, -4.9 * time * time];
            (shape, [0, 1, 2].map(|i| body.velocity[i] * time + fall[i] + aside[i]), rotation)
        };
        let obstacles: Vec<_> = obstacles.iter().map(on_its_way).filter(|(_, at, _)| length(*at) > 1.4).collect();
        // Where a tenth more or less in size would decide, so may the rate.
        let [smaller, fine, larger] = [0.9, 1.0, 1.1].map(|scale| first_met(&body, &obstacles, 1000, scale));
        prop_assume!(smaller == fine && fine == larger);
        prop_assert_eq!(first_met(&body, &obstacles, 60, 1.0), fine);
    }

    #[test]
    fn what_passes_a_centimetre_clear_is_not_touched(
        shape in shape(), obstacle in shape(), is_loose: bool, speed in between(0.3, 900.0), start in 1.5..2.5_f32,
    ) {
        let body = Thrown { shape, mass: 2.0, rotation: [0.0; 3], velocity: [speed, 0.0, 0.0] };
        let text = format!(
            r#"{{scenario {{duration {}}} {{ground none}} {{gravity 0}} {}
            {{entity "post" {} {{volume "body" {}}}}} {{place "post" "post" {{position 0 {} 0}}}}
            {{patterns {{"watched" {{on contact {{set "hit"}}}}}}}}}}"#,
            4.0 / speed + 0.05,
            body.text("body", [-start, 0.0, 0.0]),
            if is_loose { "{mass 2}" } else { "" },
            obstacle.text(),
            shape.half_sizes()[1] + obstacle.half_sizes()[1] + 0.01
        );
        watch(&text, |bodies| {
            let is_clear = bodies[0].velocity() == body.velocity && bodies[0].flags().next().is_none();
            is_clear.then_some(()).ok_or_else(|| format!("it goes at {:?}", bodies[0].velocity()))
        })?;
    }

    #[test]
    fn two_bodies_on_one_course_meet_and_keep_their_momentum(
        [a, b] in [thrown(1.0, 1000.0), thrown(1.0, 1000.0)], time in 0.3..0.4_f32,
    ) {
        prop_assume!(length([0, 1, 2].map(|i| a.velocity[i] - b.velocity[i])) > 5.0);
        let momentum = [0, 1, 2].map(|i| a.mass * a.velocity[i] + b.mass * b.velocity[i]);
        let tolerance = 1e-3 * (a.mass * length(a.velocity) + b.mass * length(b.velocity));
        let [a, b] = [("a", a), ("b", b)].map(|(name, body)| body.text(name, body.velocity.map(|x| -x * time)));
        let text = format!(
            r#"{{scenario {{duration 0.5}} {{ground none}} {{gravity 0}} {a} {b} {{patterns {{"watched" {{on contact {{set "hit"}}}}}}}}}}"#
        );
        let report = parse(&text).run(1).unwrap();
        let bodies = report.entities();
        prop_assert!(bodies.iter().all(|body| body.flags().eq(["hit"])), "{text}");
        let change = [0, 1, 2].map(|i| bodies.iter().map(|body| body.mass().unwrap() * body.velocity()[i]).sum::<f32>() - momentum[i]);
        prop_assert!(length(change) < tolerance, "{change:?} in {text}");
    }

    #[test]
    fn no_sensor_is_jumped(body in thrown(2.0, 1000.0), sensor in shape(), turn in rotation(), time in 0.8..0.9_f32, moves: bool) {
        let [body_props, sensor_props] = if moves { ["", "{mass 1}"] } else { ["{mass 1}", ""] };
        let start = format!("{{position {}}} {{velocity {}}}", spaced(body.velocity.map(|x| -x * time)), spaced(body.velocity));
        let [body_start, sensor_start] = if moves { ["", &start] } else { [&start, ""] };
        let text = format!(
            r#"{{scenario {{duration 1.8}} {{ground none}} {{gravity 0}}
            {{entity "body" {body_props} {{volume "body" {}}}}} {{place "body" "body" {body_start} {{rotation {}}}}}
            {{entity "beam" {sensor_props} {{volume "beam" {} {{able clear {{overlap}}}}}}}} {{place "beam" "beam" {sensor_start} {{rotation {}}}}}
            {{patterns {{"beam" {{on overlap begin {{if "in" {{set "twice"}}}} {{set "in"}}}} {{on overlap end {{set "out"}}}}}}}}
            {{expect "beam" "in"}} {{expect "beam" "out"}} {{expect "beam" not "twice"}}}}"#,
            body.shape.text(), spaced(body.rotation), sensor.text(), spaced(turn)
        );
        prop_assert_eq!(parse(&text).run(1).unwrap().passed(), 3, "{}", text);
    }

    /// The wall is 50 mm everywhere, and the round could pass two such plates.
    #[test]
    fn a_round_on_a_seam_meets_one_plate(
        turn in rotation(), [x, y] in [-300.0..300_f32, -300.0..300.0], slant in prop_oneof![Just(0.0), -0.6..0.6_f32],
        aside in prop_oneof![Just(0.0), -0.03..0.03_f32],
    ) {
        let plate = |name, y| format!(r#"{{volume "{name}" {{box 0.05 1 2}} {{position 0 {y} 0}} {{thickness 50}}}}"#);
        let content = Content::builder().sdl("wall.set", &format!(
            r#"{{entity "wall" {} {} {{volume "paper" {{box 0.01 9 9}} {{position 2 0 0}}}}}} {{round "ap" {{penetration 170}}}}"#,
            plate("left", 0.5), plate("right", -0.5)
        )).load().unwrap();
        let mut world = World::new(&content, Settings::default());
        let pose = Pose::at([x, y, 50.0]).turned(turn[0], turn[1], turn[2]);
        world.spawn("wall", pose).unwrap();
        let [qx, qy, qz, w] = pose.rotation;
        let back = Pose { position: [0.0; 3], rotation: [-qx, -qy, -qz, w] };
        let [from, to] = [[-5.0, aside - 5.0 * slant, 0.3], [0.0, aside, 0.3]].map(|point| {
            let turned = seen_from(back, point);
            [0, 1, 2].map(|i| turned[i] + pose.position[i])
        });
        world.shoot(&brisance::Shot::new("ap", from, to)).unwrap();
        world.step().unwrap();
        let met = world.changes().iter().filter_map(|change| if let Change::Impact { volume, .. } = change { *volume } else { None });
        let met: Vec<_> = met.collect();
        prop_assert!(matches!(met[..], ["left" | "right", "paper"]), "{met:?}");
    }
}
