//! A small range. W, A, S and D drive, Q and E turn the turret, and the space bar fires. Bring a wall down.
//!
//!     cargo run --release --features range --example range

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy_brisance::axes::{from_bevy, to_bevy};
use bevy_brisance::brisance::{Change, Joint, Shot};
use bevy_brisance::{Body, BrisancePlugin, Happened, Kind, ShowVolumes, Simulation};

/// In m/s, rad/s and degrees a tick.
const TOP_SPEED: f32 = 9.0;
const TOP_TURN: f32 = 0.8;
const TRAVERSE: f32 = 0.6;
/// What the engine can do beyond the grip of the tracks, in m/s² and in rad/s².
const THRUST: f32 = 12.0;
const TWIST: f32 = 9.0;

#[derive(Component)]
struct Player;

#[derive(Component)]
struct Flash(Timer);

#[derive(Resource)]
struct Looks {
    ball: Handle<Mesh>,
    paint: Handle<StandardMaterial>,
    brick: Handle<StandardMaterial>,
    fire: Handle<StandardMaterial>,
}

fn main() {
    let running = resource_exists::<Simulation>;
    App::new()
        .add_plugins((DefaultPlugins, BrisancePlugin { rules: vec!["range.set".to_owned()], ..default() }))
        .insert_resource(ClearColor(Color::srgb(0.62, 0.75, 0.88)))
        .add_systems(Startup, set_up)
        .add_systems(FixedUpdate, drive.run_if(running))
        .add_systems(Update, (fire.run_if(running), follow, flash, fade))
        .add_observer(paint)
        .run();
}

fn set_up(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: ResMut<Assets<StandardMaterial>>) {
    commands.spawn((Player, Kind::new("tank"), ShowVolumes));
    for side in [-10.0, 0.0, 10.0] {
        commands.spawn((Kind::new("high_wall"), ShowVolumes, Transform::from_xyz(22.0, 0.0, side)));
        commands.spawn((Kind::new("target"), ShowVolumes, Transform::from_xyz(26.0, 0.0, side)));
    }
    let grass = materials.add(Color::srgb(0.42, 0.5, 0.3));
    commands.spawn((Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(500.0)))), MeshMaterial3d(grass)));
    let sun = DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(-2.0, 3.0, 1.5).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((Camera3d::default(), Tonemapping::None));
    commands.insert_resource(Looks {
        ball: meshes.add(Sphere::new(1.0)),
        paint: materials.add(Color::srgb(0.3, 0.36, 0.24)),
        brick: materials.add(Color::srgb(0.68, 0.36, 0.26)),
        fire: materials.add(StandardMaterial { base_color: Color::srgb(1.0, 0.7, 0.2), unlit: true, ..default() }),
    });
}

/// Pieces get their meshes from the plugin, and their material here.
fn paint(
    added: On<Add, Mesh3d>,
    bodies: Query<Has<Player>, With<Body>>,
    looks: Option<Res<Looks>>,
    mut commands: Commands,
) {
    if let (Ok(is_player), Some(looks)) = (bodies.get(added.entity), looks) {
        commands
            .entity(added.entity)
            .try_insert(MeshMaterial3d(if is_player { &looks.paint } else { &looks.brick }.clone()));
    }
}

fn drive(
    keys: Res<ButtonInput<KeyCode>>,
    player: Single<(&Body, &Transform), With<Player>>,
    mut world: ResMut<Simulation>,
) -> Result {
    let axis = |more, less| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let (id, nose) = (**player.0, *player.1.right());
    let Some(tank) = world.entity(id).filter(|tank| !tank.is_knocked_out()) else { return Ok(()) };
    let (mass, speed, turn) =
        (tank.mass().unwrap_or_default(), to_bevy(tank.velocity()).dot(nose), tank.angular_velocity()[2]);
    let turret = tank.joint(Joint::Turret).unwrap_or_default();

    let (ahead, left, traverse) =
        (axis(KeyCode::KeyW, KeyCode::KeyS), axis(KeyCode::KeyA, KeyCode::KeyD), axis(KeyCode::KeyQ, KeyCode::KeyE));
    if ahead * speed < TOP_SPEED && ahead != 0.0 {
        world.apply_force(id, from_bevy(nose * ahead * THRUST * mass), None)?;
    }
    if left * turn < TOP_TURN && left != 0.0 {
        world.apply_torque(id, [0.0, 0.0, left * TWIST * 3.0 * mass])?;
    }
    if traverse != 0.0 {
        world.set_joint(id, Joint::Turret, turret + traverse * TRAVERSE)?;
    }
    Ok(())
}

fn fire(keys: Res<ButtonInput<KeyCode>>, player: Single<&Body, With<Player>>, mut world: ResMut<Simulation>) -> Result {
    let muzzle = world.entity(***player).and_then(|tank| tank.muzzle()).filter(|_| keys.just_pressed(KeyCode::Space));
    let Some(muzzle) = muzzle.map(bevy_brisance::axes::transform_of) else { return Ok(()) };
    let mut shot =
        Shot::new("he_122", from_bevy(muzzle.translation), from_bevy(muzzle.transform_point(Vec3::X * 30.0)));
    shot.shooter = Some(***player);
    Ok(world.shoot(&shot)?)
}

fn follow(
    player: Single<&Transform, With<Player>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Player>)>,
) {
    let [eye, ahead] =
        [Vec3::new(-11.0, 6.0, 3.0), Vec3::new(12.0, 1.0, 0.0)].map(|point| player.transform_point(point));
    **camera = Transform::from_translation(eye).looking_at(ahead, Vec3::Y);
}

fn flash(mut changes: MessageReader<Happened>, looks: Res<Looks>, mut commands: Commands) {
    for Happened(change) in changes.read() {
        if let Change::Blast { centre, charge, .. } = *change {
            let place = Transform::from_translation(to_bevy(centre)).with_scale(Vec3::splat(charge.r0 / 2.0));
            let timer = Flash(Timer::from_seconds(0.12, TimerMode::Once));
            commands.spawn((timer, place, Mesh3d(looks.ball.clone()), MeshMaterial3d(looks.fire.clone())));
        }
    }
}

fn fade(time: Res<Time>, mut flashes: Query<(Entity, &mut Flash)>, mut commands: Commands) {
    for (entity, mut flash) in &mut flashes {
        if flash.0.tick(time.delta()).is_finished() {
            commands.entity(entity).despawn();
        }
    }
}
