//! Keeping Bevy's entities and Brisance's in step.

use std::collections::HashMap;

use bevy::prelude::*;
use brisance::{Change, EntityId, EntityRef, SpawnDef};

use crate::axes::{pose_of, transform_of};
use crate::meshes::ShowVolumes;
use crate::simulation::{Fault, Simulation};

/// Has an entity of that kind spawned at its `Transform`, which is taken to be the world's. It then gets a [`Body`].
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct Kind(pub String);

/// Beside a [`Kind`]: the game moves it by its `Transform`, and it pushes what is in its way.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Kinematic;

/// Binds a Bevy entity to one of Brisance's. When either goes, so does the other.
#[derive(Component, Clone, Copy, Debug, Deref)]
#[component(immutable)]
pub struct Body(EntityId);

/// It has been torn off that entity, or is a shard of it.
#[derive(Component, Clone, Copy, Debug)]
#[require(ShowVolumes)]
pub struct Piece(pub Entity);

/// A child of a [`Body`] that follows the bone of that name. The game spawns one for each bone that it hangs something on.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
pub struct Bone(pub String);

impl Kind {
    pub fn new(name: &str) -> Self {
        Self(name.to_owned())
    }
}

type Unbound<'a> = (Entity, &'a Kind, &'a Transform, Option<&'a Name>, Has<Kinematic>);

pub(crate) fn spawn(
    mut commands: Commands,
    mut simulation: ResMut<Simulation>,
    unbound: Query<Unbound, Without<Body>>,
    mut faults: MessageWriter<Fault>,
) {
    for (entity, Kind(kind), transform, name, is_kinematic) in &unbound {
        let mut definition = SpawnDef::new(kind, pose_of(transform));
        (definition.name, definition.is_kinematic) = (name.map(Name::as_str), is_kinematic);
        match Fault::unless(simulation.spawn_with(&definition), &mut faults) {
            Some(id) => {
                simulation.entities.insert(id, entity);
                commands.entity(entity).insert(Body(id));
            }
            // It would else fail again in each tick.
            None => _ = commands.entity(entity).remove::<Kind>(),
        }
    }
}

pub(crate) fn steer(
    mut simulation: ResMut<Simulation>,
    steered: Query<(&Body, Ref<Transform>), With<Kinematic>>,
    mut faults: MessageWriter<Fault>,
) {
    for (&Body(id), transform) in steered.iter().filter(|(_, transform)| transform.is_changed()) {
        if simulation.entity(id).is_some_and(|entity| entity.exists()) {
            Fault::unless(simulation.move_to(id, pose_of(&transform)), &mut faults);
        }
    }
}

pub(crate) fn delete(removal: On<Remove, Body>, bodies: Query<&Body>, simulation: Option<ResMut<Simulation>>) {
    if let (Ok(&Body(id)), Some(mut simulation)) = (bodies.get(removal.entity), simulation) {
        // It is gone already if a rule has deleted it.
        simulation.delete(id).ok();
    }
}

pub(crate) fn follow(
    mut commands: Commands,
    mut simulation: ResMut<Simulation>,
    mut moved: Query<&mut Transform, Without<Kinematic>>,
) {
    let (world, entities, departed) = simulation.parts();
    for change in world.changes() {
        match *change {
            Change::Spawned { entity: id, .. } => {
                let Some(own) = world.entity(id) else { continue };
                let entity = *entities.entry(id).or_insert_with(|| commands.spawn(newcomer(own)).id());
                // The ground may have lifted it.
                moved.get_mut(entity).into_iter().for_each(|mut transform| place(&mut transform, own));
            }
            Change::Moved { entity: id, .. } => {
                let transform = entities.get(&id).and_then(|&entity| moved.get_mut(entity).ok());
                transform.zip(world.entity(id)).into_iter().for_each(|(mut transform, own)| place(&mut transform, own));
            }
            Change::Torn { entity, piece, .. } => mark_piece(&mut commands, entities, piece, entity),
            Change::Shattered { entity, ref shards, .. } => {
                shards.iter().for_each(|&(shard, _)| mark_piece(&mut commands, entities, shard, entity));
            }
            Change::Deleted { entity: id, .. } => {
                departed.push(id);
                entities.get(&id).into_iter().for_each(|&entity| commands.entity(entity).try_despawn());
            }
            _ => {}
        }
    }
}

/// For what the rules have spawned, and for crews.
fn newcomer(entity: EntityRef) -> impl Bundle {
    (Body(entity.id()), Kind::new(entity.kind()), Name::new(entity.name().to_owned()), transform_of(entity.pose()))
}

fn place(transform: &mut Transform, entity: EntityRef) {
    *transform = transform_of(entity.pose()).with_scale(transform.scale);
}

fn mark_piece(commands: &mut Commands, entities: &HashMap<EntityId, Entity>, piece: EntityId, whole: EntityId) {
    if let Some((&piece, &whole)) = entities.get(&piece).zip(entities.get(&whole)) {
        commands.entity(piece).try_insert(Piece(whole));
    }
}

pub(crate) fn pose(
    simulation: Res<Simulation>,
    bodies: Query<&Body>,
    mut bones: Query<(&Bone, &ChildOf, &mut Transform)>,
) {
    for (Bone(name), child_of, mut transform) in &mut bones {
        let entity = bodies.get(child_of.parent()).ok().and_then(|&Body(id)| simulation.entity(id));
        if let Some((_, pose)) =
            entity.and_then(|entity| entity.bones().find(|(own, _)| own.eq_ignore_ascii_case(name)))
        {
            let posed = transform_of(pose).with_scale(transform.scale);
            transform.set_if_neq(posed);
        }
    }
}
