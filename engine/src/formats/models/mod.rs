//! An artist's models: glTF and OBJ. In both, +Y is up and +Z forward.

mod gltf;
mod obj;

use nalgebra::Matrix3;

use super::vol::RawMesh;
use crate::model::Vec3;

/// No model has more, in all its nodes together.
const MAX_TRIANGLES: usize = 1_000_000;

/// In Brisance's axes. Parents come before their children.
pub struct ModelNode {
    pub name: String,
    pub parent: Option<usize>,
    /// Its frame in its parent's, which may be scaled.
    pub axes: Matrix3<f32>,
    pub origin: Vec3,
    pub mesh: Option<RawMesh>,
}

/// `beside` reads a file that the model names.
pub fn read(
    path: &str,
    bytes: &[u8],
    beside: &dyn Fn(&str) -> Result<Vec<u8>, String>,
) -> Result<Vec<ModelNode>, String> {
    let mut nodes = match path.rsplit('.').next() {
        Some("glb" | "gltf") => gltf::read(bytes, beside)?,
        Some("obj") => obj::read(bytes)?,
        _ => return Err("a model is a `.glb`, a `.gltf` or an `.obj`".to_owned()),
    };
    let turn = Matrix3::from_columns(&[Vec3::y(), Vec3::z(), Vec3::x()]);
    for node in &mut nodes {
        node.axes = turn * node.axes * turn.transpose();
        node.origin = turn * node.origin;
        for vertex in node.mesh.iter_mut().flat_map(|mesh| &mut mesh.vertices) {
            *vertex = (turn * Vec3::from(*vertex)).into();
        }
    }
    if nodes.iter().all(|node| node.mesh.is_none()) {
        return Err("it has no triangles".to_owned());
    }
    Ok(nodes)
}

fn too_large() -> String {
    format!("it has more than {MAX_TRIANGLES} triangles")
}
