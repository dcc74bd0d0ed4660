//! Wavefront's OBJ. Each object or group is a node.

use brisance_rules::source::decode_western;
use nalgebra::Matrix3;

use super::{MAX_TRIANGLES, ModelNode, too_large};
use crate::formats::vol::RawMesh;
use crate::model::Vec3;

pub fn read(bytes: &[u8]) -> Result<Vec<ModelNode>, String> {
    let options =
        tobj::LoadOptions { triangulate: true, ignore_points: true, ignore_lines: true, ..Default::default() };
    let no_materials = |_: &std::path::Path| Ok(Default::default());
    let (models, _) = tobj::load_obj_buf(&mut decode_western(bytes).as_bytes(), &options, no_materials)
        .map_err(|cause| cause.to_string())?;
    if models.iter().map(|model| model.mesh.indices.len() / 3).sum::<usize>() > MAX_TRIANGLES {
        return Err(too_large());
    }
    let node = |tobj::Model { name, mesh }| {
        let mesh = RawMesh {
            vertices: mesh.positions.as_chunks().0.to_vec(),
            triangles: mesh.indices.as_chunks().0.to_vec(),
            sides: Vec::new(),
        };
        let name = if name == "unnamed_object" { "body".to_owned() } else { name };
        ModelNode { name, parent: None, axes: Matrix3::identity(), origin: Vec3::zeros(), mesh: Some(mesh) }
    };
    Ok(models.into_iter().filter(|model| !model.mesh.indices.is_empty()).map(node).collect())
}
