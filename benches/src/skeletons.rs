//! A tick of soldiers whose bones all move, and a bare rapier step of as many kinematic bodies with the same colliders.

use brisance::{Content, EntityId, Settings, Shape, SpawnDef, World};
use rapier3d::prelude::*;

use crate::{Race, pool, timed};

const SOLDIERS: usize = 1_000;

/// Each walks round a circle of his own.
fn position(soldier: usize, tick: u32) -> Vector {
    let (y, x) = (tick as f32 / 60.0 + soldier as f32).sin_cos();
    Vector::new((soldier % 32) as f32 * 5.0 + x, (soldier / 32) as f32 * 5.0 + y, 0.0)
}

fn ours() -> (World, Vec<EntityId>) {
    let mut world = World::new(&Content::builder().load().unwrap(), Settings::default());
    let spawn = |soldier| {
        let mut definition = SpawnDef::new("soldier", brisance::Pose::at(position(soldier, 0).into()));
        definition.is_kinematic = true;
        let id = world.spawn_with(&definition).unwrap();
        world.run(id, r#"{ani_play "stand_die" loop}"#).unwrap();
        id
    };
    let soldiers = (0..SOLDIERS).map(spawn).collect();
    (world, soldiers)
}

/// Its colliders keep still on their bodies, which spares it work.
fn bare(ours: &World) -> (PhysicsWorld, Vec<RigidBodyHandle>) {
    let mut world = PhysicsWorld::new();
    world.insert_collider(ColliderBuilder::new(SharedShape::halfspace(Vector::Z)), None);
    let copy = |soldier: brisance::EntityRef| {
        let origin = Vector::from(soldier.pose().position);
        let body = world.insert_body(RigidBodyBuilder::kinematic_position_based().translation(origin));
        for volume in soldier.volumes() {
            let collider = match *volume.shape {
                Shape::Box { size: [x, y, z] } => ColliderBuilder::cuboid(x / 2.0, y / 2.0, z / 2.0),
                Shape::Sphere { radius } => ColliderBuilder::ball(radius),
                _ => unreachable!("a soldier has no other shapes"),
            };
            let collider = collider.translation(Vector::from(volume.pose.position) - origin);
            world.insert_collider(collider.active_collision_types(ActiveCollisionTypes::all()), Some(body));
        }
        body
    };
    let bodies = ours.entities().map(copy).collect();
    (world, bodies)
}

pub fn races() -> Vec<Race> {
    let (mut world, soldiers) = ours();
    let (mut bare, bodies) = bare(&world);
    let bones = |world: &World| world.entity(soldiers[7]).unwrap().bones().collect::<Vec<_>>();
    let before = bones(&world);
    world.step().unwrap();
    assert!(before.iter().zip(bones(&world)).all(|(before, after)| *before != after));

    let ([own_pool, bare_pool], mut own_ticks, mut bare_ticks) = ([pool(1), pool(1)], 0, 0);
    let tick = move || {
        own_ticks += 1;
        for (index, &id) in soldiers.iter().enumerate() {
            world.move_to(id, brisance::Pose::at(position(index, own_ticks).into())).unwrap();
        }
        own_pool.install(|| timed(|| world.step().unwrap()))
    };
    let step = move || {
        bare_ticks += 1;
        for (index, &body) in bodies.iter().enumerate() {
            bare.bodies[body].set_next_kinematic_translation(position(index, bare_ticks));
        }
        bare_pool.install(|| timed(|| bare.step()))
    };
    vec![Race {
        name: "bones_vs_rapier",
        scene: "soldiers",
        sides: [("brisance", Box::new(tick)), ("rapier", Box::new(step))],
    }]
}
