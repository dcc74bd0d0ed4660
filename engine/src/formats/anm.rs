//! GEM's `.anm` animations, in both layouts.
//!
//! A key is a bone's matrix in its parent's frame, and may mirror. The track has the rigid frame with the same X and Z.

use brisance_rules::Symbol;
use brisance_rules::source::decode;

use super::binary::{Cursor, Damage};
use crate::model::{Rotation, Track, Vec3, rotation_with_axes};

const MAX_BONES: usize = 255;
const POSITION: usize = 0x01;
const ROTATION: usize = 0x02;
const MIRRORED: usize = 0x04;
const VERTICES: usize = 0x20;

/// Positions are in model units.
pub struct Keyframes {
    pub frame_count: usize,
    pub tracks: Vec<(Symbol, Track)>,
}

/// The frames of the chunk that is being read, and of the one before it.
#[derive(Clone, Copy)]
struct Chunk {
    frame: f32,
    previous: f32,
}

pub fn read(bytes: &[u8]) -> Result<Keyframes, Damage> {
    let mut cursor = Cursor::new(bytes);
    cursor.expect("EANM")?;
    let _version = cursor.u32()?;
    cursor.expect("FRMS")?;
    let frame_count = cursor.u32()?;
    cursor.require((1..=1 << 16).contains(&frame_count), || format!("it claims {frame_count} frames"))?;
    let mut tracks = bone_map(&mut cursor)?;
    let mut previous = -1.0;
    while !cursor.is_at_end() {
        let is_old = cursor.eat("FRMN");
        let frame = if is_old { cursor.u32()? } else { cursor.expect("FRM2").and_then(|()| cursor.u16())? };
        let chunk = Chunk { frame: frame as f32, previous };
        cursor.require(chunk.frame > previous && frame < frame_count, || format!("frame {frame} is out of order"))?;
        if is_old {
            matrices(&mut cursor, &mut tracks, chunk)?
        } else {
            keys(&mut cursor, &mut tracks, chunk)?
        }
        previous = chunk.frame;
    }
    cursor.take(0)?;
    cursor.require(previous + 1.0 == frame_count as f32, || format!("it ends before frame {}", frame_count - 1))?;
    Ok(Keyframes { frame_count, tracks })
}

fn bone_map(cursor: &mut Cursor) -> Result<Vec<(Symbol, Track)>, Damage> {
    cursor.expect("BMAP")?;
    let count = cursor.u32()?;
    cursor.require(count <= MAX_BONES, || format!("it claims {count} bones, and {MAX_BONES} is the most"))?;
    (0..count).map(|_| Ok((Symbol::new(&decode(cursor.counted(1)?)), Track::default()))).collect()
}

fn track_of<'t>(cursor: &Cursor, tracks: &'t mut [(Symbol, Track)], index: usize) -> Result<&'t mut Track, Damage> {
    cursor.require(index < tracks.len(), || format!("a key is for bone {index} of {}", tracks.len()))?;
    Ok(&mut tracks[index].1)
}

/// The rest of a `FRM2`.
fn keys(cursor: &mut Cursor, tracks: &mut [(Symbol, Track)], chunk: Chunk) -> Result<(), Damage> {
    for _ in 0..cursor.u8()? {
        let index = cursor.u8()?;
        let track = track_of(cursor, tracks, index)?;
        let flags = cursor.u16()?;
        if flags & POSITION != 0 {
            chunk.add(&mut track.positions, cursor.floats()?.into());
        }
        if flags & ROTATION != 0 {
            let vector = Vec3::from(cursor.floats()?);
            let real = (1.0 - vector.norm_squared()).abs().sqrt();
            let turn = Rotation::new_normalize(nalgebra::Quaternion::from_parts(real, vector));
            let z = turn * if flags & MIRRORED != 0 { -Vec3::z() } else { Vec3::z() };
            chunk.add(&mut track.rotations, rotation_with_axes(turn * Vec3::x(), z));
        }
        if flags & VERTICES != 0 {
            cursor.counted(1)?;
        }
    }
    Ok(())
}

/// The rest of a `FRMN`.
fn matrices(cursor: &mut Cursor, tracks: &mut [(Symbol, Track)], chunk: Chunk) -> Result<(), Damage> {
    while cursor.eat("BONE") {
        let index = cursor.u32()?;
        let track = track_of(cursor, tracks, index)?;
        loop {
            if cursor.eat("MATR") {
                let [x, _, z, origin] =
                    [cursor.floats()?, cursor.floats()?, cursor.floats()?, cursor.floats()?].map(Vec3::from);
                chunk.add(&mut track.positions, origin);
                chunk.add(&mut track.rotations, rotation_with_axes(x, z));
            } else if cursor.eat("VISI") {
                cursor.u32()?;
            } else if cursor.eat("MESH") {
                cursor.counted(1)?;
            } else {
                break;
            }
        }
    }
    Ok(())
}

impl Chunk {
    /// A chunk is a key frame for the bones that it leaves out too, so a bone holds still up to the chunk before its key.
    fn add<T: Copy>(self, keys: &mut Vec<(f32, T)>, value: T) {
        match keys.last() {
            Some(&(frame, _)) if frame == self.frame => _ = keys.pop(),
            Some(&(frame, held)) if frame < self.previous => keys.push((self.previous, held)),
            _ => {}
        }
        keys.push((self.frame, value));
    }
}
