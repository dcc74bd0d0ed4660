//! GEM's `.ply` meshes, of which Brisance takes the shape. They have nothing to do with Stanford's format of that name.

use super::binary::{Cursor, Damage};
use crate::model::{Mesh, Vec3, View};

const HAS_COLOUR: usize = 0x200;
const HAS_BONE_MAP: usize = 0x800;
const POSITION_SIZE: usize = 12;

/// The mesh of a view, in its bone's frame.
pub fn read(bytes: &[u8], view: &View) -> Result<Mesh, Damage> {
    let mut cursor = Cursor::new(bytes);
    skip_to_vertices(&mut cursor)?;
    let vertices = vertices(&mut cursor)?;
    let mut triangles = triangles(&mut cursor, vertices.len())?;
    let mut is_mirrored = false;
    while !cursor.is_at_end() {
        if cursor.eat("ADJA") {
            cursor.counted(6)?;
        } else if cursor.eat("SHDW") {
            cursor.counted(1)?;
        } else {
            cursor.expect("MROR")?;
            is_mirrored = true;
        }
    }
    // A file's triangles run clockwise, unless it is marked as mirrored.
    if is_mirrored != (view.to_bone.determinant() > 0.0) {
        triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    Ok(Mesh::as_drawn(vertices.into_iter().map(|vertex| (view.to_bone * vertex).into()).collect(), triangles))
}

fn skip_to_vertices(cursor: &mut Cursor) -> Result<(), Damage> {
    let skip_name = |cursor: &mut Cursor| cursor.u8().and_then(|length| cursor.take(length).map(drop));
    cursor.expect("EPLY")?;
    loop {
        if cursor.eat("BNDS") {
            cursor.take(24)?;
        } else if cursor.eat("SKIN") {
            (0..cursor.u32()?).try_for_each(|_| skip_name(cursor))?;
        } else if cursor.eat("MESH") {
            cursor.take(12)?;
            let flags = cursor.u32()?;
            cursor.take(if flags & HAS_COLOUR != 0 { 4 } else { 0 })?;
            skip_name(cursor)?;
            if flags & HAS_BONE_MAP != 0 {
                skip_name(cursor)?;
            }
        } else {
            return cursor.expect("VERT");
        }
    }
}

fn vertices(cursor: &mut Cursor) -> Result<Vec<Vec3>, Damage> {
    let count = cursor.u32()?;
    let stride = cursor.u16()?;
    cursor.require(stride >= POSITION_SIZE, || format!("a vertex can't fit into {stride} bytes"))?;
    cursor.u16()?;
    let vertex = |_| {
        let position = cursor.floats()?;
        cursor.take(stride - POSITION_SIZE).map(|_| position.into())
    };
    (0..count).map(vertex).collect()
}

fn triangles(cursor: &mut Cursor, vertex_count: usize) -> Result<Vec<[u32; 3]>, Damage> {
    cursor.expect("INDX")?;
    let count = cursor.u32()?;
    cursor.require(count.is_multiple_of(3), || format!("{count} indices don't make whole triangles"))?;
    let mut corner = || {
        let index = cursor.u16()?;
        cursor.require(index < vertex_count, || format!("a triangle has vertex {index} of {vertex_count}"))?;
        Ok(index as u32)
    };
    (0..count / 3).map(|_| Ok([corner()?, corner()?, corner()?])).collect()
}
