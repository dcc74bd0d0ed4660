//! Laying a box as bricks or panels.

use brisance_rules::Symbol;

use crate::model::{Isometry, MAX_BLOCKS, Shape, Vec3, Volume};

#[derive(Clone, Copy)]
pub struct Courses {
    /// Of one block. It is stretched so that whole blocks fill the box.
    pub size: Vec3,
    /// Whether every other course is shifted by half a block.
    pub is_staggered: bool,
}

impl Courses {
    /// The blocks of `whole`, from the lowest course up, if there are no more than `room`.
    pub fn lay(&self, whole: &Volume, room: usize) -> Result<Vec<Volume>, String> {
        let Shape::Box { size } = whole.shape else { return Err("only a box can be laid in courses".to_owned()) };
        let counts = [0, 1, 2].map(|axis| (size[axis] / self.size[axis]).round().max(1.0));
        let too_many = || format!("it would take more than the {MAX_BLOCKS} blocks that a kind can have");
        if counts.iter().product::<f32>() > room as f32 {
            return Err(too_many());
        }
        let spans = |axis: usize, is_shifted| spans(size[axis], counts[axis] as usize, is_shifted);
        let mut blocks = Vec::new();
        for (course, z) in spans(2, false).into_iter().enumerate() {
            let (is_shifted, tag) =
                (self.is_staggered && course % 2 == 1, Symbol::new(&format!("course_{}", course + 1)));
            for (x, y) in
                spans(1, is_shifted).into_iter().flat_map(|y| spans(0, is_shifted).into_iter().map(move |x| (x, y)))
            {
                let [low, high] = [0, 1].map(|end| Vec3::new(x[end], y[end], z[end]));
                let (middle, name) = ((low + high) / 2.0, Symbol::new(&format!("{}_{}", whole.name, blocks.len() + 1)));
                let (shape, pose) = (Shape::Box { size: (high - low).into() }, whole.pose * Isometry::from(middle));
                let mut block = Volume { name, shape, pose, ..whole.clone() };
                block.traits.tags.extend([name, tag]);
                blocks.push(block);
            }
        }
        if blocks.len() > room { Err(too_many()) } else { Ok(blocks) }
    }
}

/// Where the blocks of one row begin and end. A shifted row has half a block at each end.
fn spans(length: f32, count: usize, is_shifted: bool) -> Vec<[f32; 2]> {
    let shift = usize::from(is_shifted && count > 1);
    let joint = |index: usize| length * (((index as f32 - 0.5 * shift as f32) / count as f32).clamp(0.0, 1.0) - 0.5);
    (0..count + shift).map(|index| [joint(index), joint(index + 1)]).collect()
}
