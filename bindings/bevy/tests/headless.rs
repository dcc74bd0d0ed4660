//! The plugin in an app with no window, in which each update is one tick.

use std::path::Path;

use bevy::asset::io::memory::{Dir, MemoryAssetReader};
use bevy::asset::io::{AssetSourceBuilder, AssetSourceId};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_brisance::brisance::{Change, EntityId, Joint};
use bevy_brisance::{
    Body, Bone, BrisancePlugin, Fault, Happened, Kind, Kinematic, Piece, ShowVolumes, Simulation, axes,
};

const LAMP: &str = r#"(include "colour.inc") {patterns {"lamp" {on "switch" {set ("colour")}}}} {entity "lamp"}"#;

#[derive(Resource, Default)]
struct Heard {
    changes: Vec<Change>,
    faults: Vec<String>,
}

fn listen(mut changes: MessageReader<Happened>, mut faults: MessageReader<Fault>, mut heard: ResMut<Heard>) {
    heard.changes.extend(changes.read().map(|change| change.0.clone()));
    heard.faults.extend(faults.read().map(|fault| fault.to_string()));
}

fn app() -> (App, Dir) {
    let assets = Dir::default();
    assets.insert_asset_text(Path::new("rules/lamp.set"), LAMP);
    assets.insert_asset_text(Path::new("rules/colour.inc"), r#"(define "colour" "red")"#);
    let root = assets.clone();
    let source = AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }));
    let plugin =
        BrisancePlugin { rules: ["rules/lamp.set", "rules/colour.inc"].map(str::to_owned).into(), ..default() };
    let mut app = App::new();
    app.register_asset_source(AssetSourceId::Default, source)
        .add_plugins((MinimalPlugins, AssetPlugin::default(), plugin))
        .init_asset::<Mesh>()
        .init_resource::<Heard>()
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_systems(Update, listen);
    until(&mut app, |world| world.contains_resource::<Simulation>());
    (app, assets)
}

/// Assets are read on other threads.
#[track_caller]
fn until(app: &mut App, mut holds: impl FnMut(&mut World) -> bool) {
    let has_come = (0..3000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        app.update();
        holds(app.world_mut())
    });
    assert!(has_come, "{:?}", app.world().resource::<Heard>().faults);
}

fn bound(app: &mut App, bundle: impl Bundle) -> (Entity, EntityId) {
    let entity = app.world_mut().spawn(bundle).id();
    app.update();
    (entity, **app.world().get::<Body>(entity).unwrap())
}

fn simulation(app: &mut App) -> Mut<'_, Simulation> {
    app.world_mut().resource_mut()
}

fn corners(app: &App, entity: Entity) -> Vec<Vec3> {
    let Some(handle) = app.world().get::<Mesh3d>(entity) else { return Vec::new() };
    let positions = app.world().resource::<Assets<Mesh>>().get(handle).unwrap().attribute(Mesh::ATTRIBUTE_POSITION);
    positions.unwrap().as_float3().unwrap().iter().map(|&corner| corner.into()).collect()
}

#[test]
fn a_shell_breaks_a_wall_whose_pieces_are_entities_with_meshes() {
    let (mut app, _) = app();
    let (wall, id) = bound(&mut app, (Kind::new("masonry_wall"), ShowVolumes, Transform::from_xyz(5.0, 0.0, -3.0)));
    let whole = corners(&app, wall);
    let top = whole.iter().copied().reduce(Vec3::max).unwrap();
    assert!(top.abs_diff_eq(Vec3::new(0.125, 2.4, 2.0), 1e-3), "{top}");

    simulation(&mut app).detonate("he_122", None, [4.5, 3.0, 0.5]).unwrap();
    (0..20).for_each(|_| app.update());
    let mut query = app.world_mut().query::<(Entity, &Body, &Piece, &Transform)>();
    let pieces: Vec<_> = query.iter(app.world()).collect();
    let world = app.world().resource::<Simulation>();
    assert!(pieces.iter().filter(|(_, _, piece, _)| piece.0 == wall).count() > 5);
    assert!(corners(&app, wall).len() < whole.len() && world.entity(id).unwrap().intact() < 1.0);
    for &(entity, body, _, transform) in &pieces {
        assert_eq!(axes::pose_of(transform), world.entity(**body).unwrap().pose());
        assert!(world.bound(**body) == Some(entity) && !corners(&app, entity).is_empty());
    }
    assert_eq!(pieces.len() + 1, world.entities().count());
    let heard = app.world().resource::<Heard>();
    assert!(heard.faults.is_empty() && heard.changes.iter().any(|change| matches!(change, Change::Blast { .. })));
}

#[test]
fn transforms_and_bones_follow_in_both_directions() {
    let (mut app, _) = app();
    let (barrel, _) = bound(&mut app, (Kind::new("fuel_barrel"), Transform::from_xyz(20.0, 10.0, 0.0)));
    let (hero, hero_id) = bound(&mut app, (Kind::new("soldier"), Kinematic, Transform::from_xyz(-20.0, 0.0, 0.0)));
    let (tank, tank_id) = bound(&mut app, Kind::new("tank"));
    let turret = app.world_mut().spawn((Bone("turret".to_owned()), ChildOf(tank))).id();
    simulation(&mut app).set_joint(tank_id, Joint::Turret, 90.0).unwrap();
    app.world_mut().get_mut::<Transform>(hero).unwrap().translation.z = -2.0;
    (0..27).for_each(|_| app.update());

    let transform = |entity| *app.world().get::<Transform>(entity).unwrap();
    assert!(
        (transform(barrel).translation.y - (10.0 - 9.81 * 0.5 * 0.5 / 2.0)).abs() < 0.05,
        "{:?}",
        transform(barrel)
    );
    assert!(transform(turret).right().abs_diff_eq(Vec3::NEG_Z, 1e-4) && transform(turret).translation.y > 1.0);
    assert_eq!(simulation(&mut app).entity(hero_id).unwrap().pose().position, [-20.0, 2.0, 0.0]);
}

#[test]
fn an_entity_that_goes_on_one_side_goes_on_the_other() {
    let (mut app, _) = app();
    let [(first, first_id), (second, second_id)] = [(); 2].map(|()| bound(&mut app, Kind::new("lamp")));
    app.world_mut().despawn(first);
    simulation(&mut app).delete(second_id).unwrap();
    (0..2).for_each(|_| app.update());
    assert!(app.world().get_entity(second).is_err());
    assert!(simulation(&mut app).entities().next().is_none() && simulation(&mut app).bound(first_id).is_none());

    app.world_mut().spawn(Kind::new("lampp"));
    (0..3).for_each(|_| app.update());
    assert!(matches!(&app.world().resource::<Heard>().faults[..], [fault] if fault.contains("did you mean `lamp`")));
}

#[test]
fn edited_rules_are_taken_up_and_broken_ones_are_not() {
    let (mut app, assets) = app();
    let (_, lamp) = bound(&mut app, Kind::new("lamp"));
    let shines = |world: &mut World, colour: &str| {
        let mut simulation = world.resource_mut::<Simulation>();
        simulation.run(lamp, r#"{set "red" 0} {set "green" 0} {call "switch"}"#).unwrap();
        simulation.entity(lamp).unwrap().flags().eq([colour])
    };
    let edit = |app: &mut App, path: &'static str, text: &str| {
        assets.insert_asset_text(Path::new(path), text);
        app.world().resource::<AssetServer>().reload(path);
    };
    assert!(shines(app.world_mut(), "red"));
    edit(&mut app, "rules/colour.inc", r#"(define "colour" "green")"#);
    until(&mut app, |world| shines(world, "green"));
    edit(&mut app, "rules/lamp.set", &LAMP.replace("{set", "{sett"));
    until(&mut app, |world| world.resource::<Heard>().faults.iter().any(|fault| fault.contains("rules/lamp.set:1")));
    assert!(shines(app.world_mut(), "green"));
}
