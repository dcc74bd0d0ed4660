//! A whole tick, and a bare rapier step of the same bodies.

use std::collections::HashSet;

use brisance::kernels::Dice;
use brisance::{Content, EntityRef, Settings, SpawnDef, World};
use rapier3d::prelude::*;

use crate::{Race, pool, timed};

const SIDE: usize = 100;
const SPACING: f32 = 2.5;
const CRATES: usize = 1_000;
const POST: Vector = Vector::new(0.3, 0.3, 1.0);
const CRATE: Vector = Vector::new(0.4, 0.4, 0.25);
const MASS: f32 = 20.0;

/// Crates slide without friction among posts, so that they stay awake and keep colliding.
const RULES: &str = r#"{patterns
  {"generic" {friction 0} {restitution 1}}
  {"crate" {on contact {if effector "post" {if min_speed 5 {if rand 0.5 {set "dented"}}} else {set "bumped"}}}}
  {"post" {on contact {if not "struck" {set "struck"}}}}}
{entity "post" {volume "body" {box 0.6 0.6 2}}}
{entity "crate" {mass 20} {volume "body" {box 0.8 0.8 0.5}}}"#;

/// Where each entity stands, and for a crate its velocity.
fn layout() -> impl Iterator<Item = (Vector, Option<Vector>)> {
    let mut dice = Dice::new(1, "crates");
    (0..SIDE * SIDE).map(move |index| {
        let at = Vector::new((index % SIDE) as f32 - 50.0, (index / SIDE) as f32 - 50.0, 0.0) * SPACING;
        match index.is_multiple_of(SIDE * SIDE / CRATES) {
            true => (at.with_z(CRATE.z), Some(Vector::new(dice.signed(), dice.signed(), 0.0).normalize() * 4.0)),
            false => (at.with_z(POST.z), None),
        }
    })
}

/// The crates alone, and nearer to each other. Every body is then awake, and Brisance can spare rapier none.
fn crates_alone() -> impl Iterator<Item = (Vector, Option<Vector>)> {
    let crates = layout().filter(|(_, velocity)| velocity.is_some());
    crates.map(|(position, velocity)| (position * Vector::new(0.1, 1.0, 1.0), velocity))
}

pub(crate) fn among_posts() -> World {
    ours(layout())
}

fn ours(layout: impl Iterator<Item = (Vector, Option<Vector>)>) -> World {
    let mut world = World::new(&Content::builder().sdl("crates.set", RULES).load().unwrap(), Settings::default());
    for (position, velocity) in layout {
        let mut definition =
            SpawnDef::new(if velocity.is_some() { "crate" } else { "post" }, brisance::Pose::at(position.into()));
        definition.velocity = velocity.unwrap_or_default().into();
        world.spawn_with(&definition).unwrap();
    }
    world
}

fn bare(layout: impl Iterator<Item = (Vector, Option<Vector>)>) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.gravity = Vector::Z * -9.81;
    let slick = |shape| ColliderBuilder::new(shape).friction(0.0).restitution(1.0);
    world.insert_collider(slick(SharedShape::halfspace(Vector::Z)), None);
    for (position, velocity) in layout {
        let body = velocity
            .map(|velocity| world.insert_body(RigidBodyBuilder::dynamic().translation(position).linvel(velocity)));
        let collider = match body {
            Some(_) => slick(SharedShape::cuboid(CRATE.x, CRATE.y, CRATE.z)).mass(MASS),
            None => slick(SharedShape::cuboid(POST.x, POST.y, POST.z)).translation(position),
        };
        world.insert_collider(collider, body);
    }
    world
}

pub fn races() -> Vec<Race> {
    let alone = race("crates alone", ours(crates_alone()), bare(crates_alone()));
    let (mut ours, mut bare) = (among_posts(), bare(layout()));
    let mut struck_in_bare = HashSet::new();
    for _ in 0..45 {
        ours.step().unwrap();
        bare.step();
        let pushing = bare.narrow_phase.contact_pairs().filter(|pair| pair.total_impulse_magnitude() > 0.0);
        let colliders = pushing.flat_map(|pair| [pair.collider1, pair.collider2]).map(|handle| &bare.colliders[handle]);
        let posts = colliders.filter(|collider| collider.parent().is_none() && collider.translation().z > 0.0);
        struck_in_bare.extend(posts.map(|post| post.translation().to_array().map(f32::to_bits)));
    }
    // Rapier's bounces are too fast, so the crates agree only up to their first.
    let posts = ours.entities().filter(|entity| entity.flags().eq(["struck"]));
    let struck: HashSet<_> = posts.map(|post| post.pose().position.map(f32::to_bits)).collect();
    let [both, either] = [struck.intersection(&struck_in_bare).count(), struck.union(&struck_in_bare).count()];
    assert!(both > either * 9 / 10 && both > 200 && bare.active_bodies().count() == CRATES, "{both} of {either}");
    vec![race("crates among posts", ours, bare), alone]
}

fn race(scene: &'static str, mut ours: World, mut bare: PhysicsWorld) -> Race {
    for _ in 0..15 {
        ours.step().unwrap();
        bare.step();
    }
    let speed = |entity: EntityRef| Vector::from(entity.velocity()).length();
    assert!(ours.entities().map(speed).filter(|&speed| speed > 0.1).count() > CRATES * 99 / 100);
    assert_eq!(bare.active_bodies().count(), CRATES);

    let [own_pool, bare_pool] = [pool(1), pool(1)];
    let tick = move || own_pool.install(|| timed(|| ours.step().unwrap()));
    let step = move || bare_pool.install(|| timed(|| bare.step()));
    Race { name: "tick_vs_rapier", scene, sides: [("brisance", Box::new(tick)), ("rapier", Box::new(step))] }
}
