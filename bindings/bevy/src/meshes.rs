//! A mesh of the volumes that an entity has left.

use std::collections::HashSet;

use bevy::asset::RenderAssetUsages;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;
use brisance::{Change, EntityRef, Shape};

use crate::axes::{to_bevy, transform_of};
use crate::binding::Body;
use crate::simulation::Simulation;

/// Gives a [`Body`] a `Mesh3d` of its volumes, and keeps that up to date as it breaks and as its bones move. The game
/// adds the material. Every [`Piece`](crate::Piece) has it.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct ShowVolumes;

pub(crate) fn rebuild(
    mut commands: Commands,
    simulation: Res<Simulation>,
    shown: Query<(Entity, &Body, Has<Mesh3d>), With<ShowVolumes>>,
    meshes: Option<ResMut<Assets<Mesh>>>,
) {
    // A server has no use for them.
    let Some(mut meshes) = meshes else { return };
    let reshaped = simulation.changes().iter().filter_map(|change| match *change {
        Change::Torn { entity, .. }
        | Change::Shattered { entity, .. }
        | Change::Posed { entity, .. }
        | Change::Look { entity, .. }
        | Change::Model { entity, .. }
        | Change::Bone { entity, .. } => Some(entity),
        _ => None,
    });
    let reshaped: HashSet<_> = reshaped.collect();
    for (entity, body, _) in shown.iter().filter(|&(_, body, has_mesh)| !has_mesh || reshaped.contains(body)) {
        match simulation.entity(**body).and_then(mesh_of) {
            Some(mesh) => commands.entity(entity).try_insert(Mesh3d(meshes.add(mesh))),
            None => commands.entity(entity).try_remove::<Mesh3d>(),
        };
    }
}

/// In the entity's own frame. `None` if nothing of it is left.
fn mesh_of(entity: EntityRef) -> Option<Mesh> {
    let inward = transform_of(entity.pose()).compute_affine().inverse();
    let corners = entity.volumes().flat_map(|volume| {
        let place = inward * transform_of(volume.pose).compute_affine();
        triangle_corners(volume.shape).into_iter().map(move |corner| place.transform_point3(corner))
    });
    let corners: Vec<_> = corners.collect();
    let mesh =
        (!corners.is_empty()).then(|| Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default()))?;
    Some(mesh.with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners).with_computed_flat_normals())
}

fn triangle_corners(shape: &Shape) -> Vec<Vec3> {
    let primitive = match *shape {
        Shape::Box { size } => Mesh::from(Cuboid::from_size(to_bevy(size).abs())),
        Shape::Sphere { radius } => Sphere::new(radius).mesh().uv(16, 8),
        Shape::Cylinder { radius, height } => Cylinder::new(radius, height).into(),
        Shape::Capsule { radius, height } => Capsule3d::new(radius, (height - 2.0 * radius).max(0.0)).into(),
        Shape::Mesh(ref mesh) => {
            return mesh
                .triangles()
                .as_flattened()
                .iter()
                .map(|&index| to_bevy(mesh.vertices()[index as usize]))
                .collect();
        }
        _ => return Vec::new(),
    };
    primitive.triangles().into_iter().flatten().flat_map(|triangle| triangle.vertices).collect()
}
