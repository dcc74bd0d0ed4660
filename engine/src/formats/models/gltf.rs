//! glTF, as text or in its binary container.

use base64::prelude::*;
use gltf::accessor::{DataType, Dimensions};
use gltf::buffer::Source;
use gltf::mesh::Mode;
use gltf::{Document, Gltf, Primitive, Semantic};
use nalgebra::Matrix4;

use super::{MAX_TRIANGLES, ModelNode, too_large};
use crate::formats::vol::RawMesh;
use crate::model::MAX_BLOCKS;

pub fn read(bytes: &[u8], beside: &dyn Fn(&str) -> Result<Vec<u8>, String>) -> Result<Vec<ModelNode>, String> {
    let (document, mut blob) = open(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes))?;
    let buffer = |buffer: gltf::Buffer| match buffer.source() {
        Source::Bin => blob.take().ok_or_else(|| "its binary chunk is missing".to_owned()),
        Source::Uri(uri) => match uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
            Some((_, text)) => BASE64_STANDARD.decode(text).map_err(|cause| cause.to_string()),
            None => beside(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy()),
        },
    };
    let buffers: Vec<_> = document.buffers().map(buffer).collect::<Result<_, _>>()?;
    let scene = document.default_scene().or(document.scenes().next()).ok_or("it has no scene")?;
    let mut pending: std::collections::VecDeque<_> = scene.nodes().map(|node| (node, None)).collect();
    let (mut nodes, mut room) = (Vec::new(), MAX_TRIANGLES);
    while let Some((node, parent)) = pending.pop_front() {
        if nodes.len() + pending.len() >= document.nodes().len().min(MAX_BLOCKS) {
            return Err(format!("its nodes aren't a tree of at most {MAX_BLOCKS}"));
        }
        let name =
            node.name().or_else(|| node.mesh()?.name()).map_or_else(|| format!("node_{}", node.index()), str::to_owned);
        let mut mesh = RawMesh::default();
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            add_triangles(&mut mesh, &primitive, &buffers, &mut room)
                .map_err(|why| format!("in the node \"{name}\", {why}"))?;
        }
        let matrix = Matrix4::from(node.transform().matrix());
        pending.extend(node.children().map(|child| (child, Some(nodes.len()))));
        let (axes, origin) = (matrix.fixed_view::<3, 3>(0, 0).into(), matrix.column(3).xyz());
        nodes.push(ModelNode { name, parent, axes, origin, mesh: (!mesh.triangles.is_empty()).then_some(mesh) });
    }
    Ok(nodes)
}

fn open(bytes: &[u8]) -> Result<(Document, Option<Vec<u8>>), String> {
    let Gltf { document, blob } = Gltf::from_slice_without_validation(bytes).map_err(|cause| cause.to_string())?;
    let root = document.into_json();
    // The crate's own validation would panic on this.
    let mut attributes =
        root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|primitive| primitive.attributes.values());
    if attributes.any(|accessor| accessor.value() >= root.accessors.len()) {
        return Err("a mesh names an accessor that isn't there".to_owned());
    }
    Ok((Document::from_json(root).map_err(|cause| cause.to_string())?, blob))
}

fn add_triangles(
    mesh: &mut RawMesh,
    primitive: &Primitive,
    buffers: &[Vec<u8>],
    room: &mut usize,
) -> Result<(), String> {
    match primitive.mode() {
        Mode::Triangles => {}
        Mode::TriangleStrip | Mode::TriangleFan => {
            return Err("strips and fans aren't read: export plain triangles".to_owned());
        }
        _ => return Ok(()),
    }
    let positions = primitive.get(&Semantic::Positions).ok_or("the vertices are missing")?;
    let is_index = |kind| matches!(kind, DataType::U8 | DataType::U16 | DataType::U32);
    let has_types = (positions.data_type(), positions.dimensions()) == (DataType::F32, Dimensions::Vec3)
        && primitive
            .indices()
            .is_none_or(|indices| is_index(indices.data_type()) && indices.dimensions() == Dimensions::Scalar);
    let accessors = || primitive.indices().into_iter().chain([positions.clone()]);
    let is_plain = |accessor: gltf::Accessor| {
        accessor.count() > 0
            && accessor.sparse().is_none()
            && accessor.view().is_some_and(|view| view.stride().is_none_or(|stride| stride >= accessor.size()))
    };
    if !has_types || !accessors().all(is_plain) {
        return Err("the vertices or the indices are empty, sparse or of another type".to_owned());
    }
    *room = room
        .checked_sub(accessors().map(|accessor| accessor.count().div_ceil(3)).max().unwrap_or_default())
        .ok_or_else(too_large)?;
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
    let cut_short = "the buffer is cut short";
    let first = mesh.vertices.len() as u32;
    mesh.vertices.extend(reader.read_positions().ok_or(cut_short)?);
    let corners: Vec<_> = match primitive.indices() {
        Some(_) => {
            reader.read_indices().ok_or(cut_short)?.into_u32().map(|index| first.saturating_add(index)).collect()
        }
        None => (first..mesh.vertices.len() as u32).collect(),
    };
    mesh.triangles.extend(corners.as_chunks::<3>().0);
    Ok(())
}
