//! Detaching a brick from a large building, and from a small one.

use brisance::{Content, Pose, Settings, Shot, World};

use crate::{Race, Runner, timed};

/// Enough that the large building's loads, too, have to be worked out anew on the way.
const BRICKS: usize = 120;

/// Four walls of bricks that are 0.5 m long and 0.2 m high.
fn building(bricks_along: usize, courses: usize) -> World {
    let (length, height) = (0.5 * bricks_along as f32, 0.2 * courses as f32);
    let wall = |turn: usize| {
        let [x, y] =
            [[length / 2.0, 0.125], [-0.125, length / 2.0], [-length / 2.0, -0.125], [0.125, -length / 2.0]][turn];
        let (z, yaw) = (height / 2.0, 90 * turn);
        format!(
            "{{volume \"wall\" {{box 0.25 {length} {height}}} {{position {x} {y} {z}}} {{rotation {yaw} 0 0}} {{bricks 0.25 0.5 0.2}}}}"
        )
    };
    let text = format!(
        r#"{{patterns {{"house" {{strength 600}} {{on bullet_hit {{volume detach {{delete}}}} {{bullet_detonate}}}}}}}}
           {{round "shot"}} {{entity "house" {{structure}} {}}}"#,
        [0, 1, 2, 3].map(wall).concat()
    );
    let mut world = World::new(&Content::builder().sdl("house.set", &text).load().unwrap(), Settings::default());
    world.spawn("house", Pose::default()).unwrap();
    world.step().unwrap();
    assert!(world.take_warnings().is_empty());
    world
}

/// Shoots out bricks that don't touch each other, one a tick.
fn demolition(bricks_along: usize, courses: usize) -> Runner {
    let whole = building(bricks_along, courses);
    let bricks = |world: &World| world.entities().map(|entity| entity.volumes().count()).collect::<Vec<_>>();
    let left = [bricks(&whole)[0] - BRICKS];
    Box::new(move || {
        let mut world = whole.clone();
        let time = timed(|| {
            for index in 0..BRICKS {
                let (along, up) = (index / 4 % 5 * (bricks_along / 5), index / 20 * (courses / 6) + 1);
                let (x, y, z) = (
                    0.25 * bricks_along as f32,
                    0.5 * (along as f32 - bricks_along as f32 / 2.0) + 0.85,
                    0.2 * up as f32 + 0.1,
                );
                let at = |x: f32| [[x, y, z], [-y, x, z], [-x, -y, z], [y, -x, z]][index % 4];
                world.shoot(&Shot::new("shot", at(x + 1.0), at(x))).unwrap();
                world.step().unwrap();
            }
        });
        assert_eq!(bricks(&world), left);
        time
    })
}

pub fn races() -> Vec<Race> {
    vec![Race {
        name: "detach_10k_over_1k",
        scene: "house",
        sides: [("large", demolition(45, 55)), ("small", demolition(14, 18))],
    }]
}
