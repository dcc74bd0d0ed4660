//! GEM's binary `.vol` meshes.

use brisance_rules::vocabulary::Side;

/// In model units, as the file has it.
#[derive(Clone, Debug, Default)]
pub struct RawMesh {
    pub vertices: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
    /// One for each triangle, or none at all.
    pub sides: Vec<Side>,
}

pub fn read(bytes: &[u8]) -> Result<RawMesh, String> {
    let mut rest = bytes.strip_prefix(b"EVLM").ok_or("it doesn't start with `EVLM`")?;
    let coordinates: Vec<_> =
        section(&mut rest, "VERT", 12)?.as_chunks().0.iter().map(|&x| f32::from_le_bytes(x)).collect();
    let indices: Vec<_> =
        section(&mut rest, "INDX", 2)?.as_chunks().0.iter().map(|&i| u16::from_le_bytes(i).into()).collect();
    let marks = if rest.is_empty() { &[] } else { section(&mut rest, "SIDE", 1)? };
    let (triangles, left_over) = indices.as_chunks();
    if !left_over.is_empty() || !(marks.is_empty() || marks.len() == triangles.len()) {
        return Err(format!("its {} indices and {} sides don't make whole triangles", indices.len(), marks.len()));
    }
    let side = |&mark: &u8| Side::ALL.get(usize::from(mark).wrapping_sub(1)).copied().unwrap_or(Side::Front);
    Ok(RawMesh {
        vertices: coordinates.as_chunks().0.to_vec(),
        triangles: triangles.to_vec(),
        sides: marks.iter().map(side).collect(),
    })
}

/// Takes a tag, a count, and that many items of `size` bytes.
fn section<'b>(rest: &mut &'b [u8], tag: &str, size: usize) -> Result<&'b [u8], String> {
    let cut_short = || format!("its `{tag}` section is cut short");
    let after_tag = rest.strip_prefix(tag.as_bytes()).ok_or_else(|| format!("its `{tag}` section is missing"))?;
    let (count, items) = after_tag.split_first_chunk().ok_or_else(cut_short)?;
    let length = (u32::from_le_bytes(*count) as usize).saturating_mul(size);
    let (items, after) = items.split_at_checked(length).ok_or_else(cut_short)?;
    *rest = after;
    Ok(items)
}
