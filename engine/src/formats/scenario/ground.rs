//! `{ground}`, `{dig}` and `{terrain}`.

use std::io::Cursor;

use brisance_rules::sdl::Node;
use brisance_rules::source::{File, Resources};

use crate::formats::Fields;
use crate::formats::fields::body;
use crate::model::{Ground, MAX_HEIGHTS_ACROSS, Relief};

/// Each trench adds lines to the whole ground's mesh.
const MAX_TRENCHES: usize = 256;

pub fn read(root: Node, resources: &Resources, fields: &mut Fields) -> Ground {
    let mut ground = root.child("ground").and_then(|block| relief(block, resources, fields)).unwrap_or_default();
    for (index, block) in root.rest().keyed("dig").enumerate() {
        fields.only(block.rest(), "`dig`", "from to depth");
        if matches!(ground.relief, Relief::None) {
            fields.diagnostics.push(block.warning("no-effect", "there is no ground to dig in"));
        }
        fields.require(index != MAX_TRENCHES, block, &format!("can be used {MAX_TRENCHES} times at most"));
        fields.require(block.child("depth").is_some(), block, "lacks `{depth N}`");
        let depth = block
            .child("depth")
            .and_then(|block| fields.positive(block).filter(|&depth| fields.within_reach(block, depth).is_some()));
        if let Some(((from, to), depth)) = corners(block, fields).zip(depth) {
            ground = ground.dig(from, to, depth);
        }
    }
    for block in root.rest().keyed("terrain") {
        fields.only(body(block), "`terrain`", "from to");
        if let Some((name, (from, to))) = fields.title(block).zip(corners(block, fields)) {
            ground = ground.terrain(name.as_str(), from, to);
        }
    }
    ground
}

fn corners(block: Node, fields: &mut Fields) -> Option<([f32; 2], [f32; 2])> {
    let [from, to] = ["from", "to"].map(|key| {
        fields.require(block.child(key).is_some(), block, &format!("lacks `{{{key} X Y}}`"))?;
        let [x, y] = fields.args(block.child(key)?, "N N")?.vector();
        fields.within_reach(block, x.abs().max(y.abs())).map(|()| [x, y])
    });
    let (from, to) = from.zip(to)?;
    fields.require(from[0] != to[0] && from[1] != to[1], block, "needs two opposite corners").map(|()| (from, to))
}

fn relief(block: Node, resources: &Resources, fields: &mut Fields) -> Option<Ground> {
    if block.rest().all(|item| !item.is_block()) {
        return fields.args(block, "none/plane")?.has("none").then(Ground::none);
    }
    fields.only(block.rest(), "`ground`", "heights cell height position");
    fields.require(block.child("heights").is_some(), block, "lacks `{heights ...}`")?;
    let source = block.child("heights")?;
    let (mut heights, columns) = heights(source, resources, fields)?;
    let scale = fields.amount_in(block, "height").unwrap_or(1.0);
    heights.iter_mut().for_each(|height| *height *= scale);
    let cell = block.child("cell").map_or(Some(1.0), |cell| fields.positive(cell))?;
    let centre = block.child("position").map_or(Some([0.0; 2]), |at| Some(fields.args(at, "N N")?.vector()))?;
    fields
        .diagnostics
        .accept(Ground::hills(heights, columns, cell, centre).map_err(|why| source.error("bad-ground", why)))
}

/// The heights row by row, and the length of a row.
fn heights(block: Node, resources: &Resources, fields: &mut Fields) -> Option<(Vec<f32>, usize)> {
    let args = fields.args(block, "(S, {N+}+, N+)")?;
    let first = args.nodes().next()?;
    if first.string().is_some() {
        let bytes = File::Disk(super::on_disk(first)).bytes(resources);
        let bytes = fields.diagnostics.accept(bytes.map_err(|fault| first.error("missing-file", fault.to_string())))?;
        let unreadable = |why| first.error("bad-ground", format!("can't read {first} as a PNG picture: {why}"));
        return fields.diagnostics.accept(brightness(&bytes).map_err(unreadable));
    }
    if !first.is_block() {
        let heights: Vec<_> = args.nodes().numbers().collect();
        let columns = heights.len().isqrt();
        fields.require(
            columns * columns == heights.len(),
            block,
            "needs a square of numbers, or each row in braces",
        )?;
        return Some((heights, columns));
    }
    let columns = first.children().count();
    if let Some(row) = args.nodes().find(|row| row.children().count() != columns) {
        return fields
            .refuse(row.error("bad-ground", format!("this row of heights isn't {columns} long, as the first is")));
    }
    Some((args.nodes().flat_map(|row| row.children().numbers()).collect(), columns))
}

/// From 0 for black to 1 for white.
fn brightness(bytes: &[u8]) -> Result<(Vec<f32>, usize), String> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(|fault| fault.to_string())?;
    if reader.info().width.max(reader.info().height) as usize > MAX_HEIGHTS_ACROSS {
        return Err(format!("it is more than {MAX_HEIGHTS_ACROSS} pixels across"));
    }
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut pixels).map_err(|fault| fault.to_string())?;
    let (width, samples) = (if frame.bit_depth == png::BitDepth::Sixteen { 2 } else { 1 }, frame.color_type.samples());
    let colours = if samples < 3 { 1 } else { 3 };
    // An 8-bit sample, doubled up, is the same share of a 16-bit one.
    let level = |sample: &[u8]| f32::from(u16::from_be_bytes([sample[0], sample[width - 1]])) / f32::from(u16::MAX);
    let grey = |pixel: &[u8]| pixel.chunks(width).take(colours).map(level).sum::<f32>() / colours as f32;
    Ok((pixels[..frame.buffer_size()].chunks(width * samples).map(grey).collect(), frame.width as usize))
}
