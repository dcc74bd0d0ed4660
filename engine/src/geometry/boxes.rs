//! Joining boxes that lie face to face into fewer and larger ones.

use super::{Aabb, BoundingVolume};

/// Faces count as flush if they fall on the same step of a grid this fine, in metres.
const STEP: f32 = 0.001;

/// Boxes that fill the same space as `boxes`. Each keeps the label of one of those that it is made of.
///
/// Bricks become courses, and courses of one length become a wall.
pub fn join_boxes(boxes: Vec<(usize, Aabb)>) -> Vec<(usize, Aabb)> {
    if boxes.len() < 2 {
        return boxes;
    }
    let mut runs: Vec<_> = boxes.into_iter().map(|(label, bounds)| Run::new(label, bounds)).collect();
    for axis in [0, 1, 2, 0, 1] {
        runs.sort_by_cached_key(|run| (run.section(axis), run.steps[axis][0]));
        runs.dedup_by(|next, run| {
            let goes_on =
                next.section(axis) == run.section(axis) && next.bounds.mins[axis] <= run.bounds.maxs[axis] + STEP;
            if goes_on {
                run.bounds.merge(&next.bounds);
                run.steps[axis][1] = run.steps[axis][1].max(next.steps[axis][1]);
            }
            goes_on
        });
    }
    runs.into_iter().map(|run| (run.label, run.bounds)).collect()
}

/// Some boxes that have been joined.
struct Run {
    label: usize,
    bounds: Aabb,
    /// By axis: the steps on which its two faces fall.
    steps: [[i32; 2]; 3],
}

impl Run {
    fn new(label: usize, bounds: Aabb) -> Self {
        let step = |at: f32| (at / STEP + 0.37).floor() as i32;
        Self { label, bounds, steps: [0, 1, 2].map(|axis| [step(bounds.mins[axis]), step(bounds.maxs[axis])]) }
    }

    /// One number for its outline across that axis.
    fn section(&self, axis: usize) -> u128 {
        let ([a, b], [c, d]) = (self.steps[(axis + 1) % 3], self.steps[(axis + 2) % 3]);
        [a, b, c, d].into_iter().fold(0, |all, step| all << 32 | u128::from(step as u32))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dice::Dice;
    use crate::geometry::Vector;

    #[test]
    fn a_wall_is_one_box_and_one_with_holes_keeps_them() {
        let mut dice = Dice::new(1, "boxes");
        let brick = |index: usize| {
            let corner = Vector::new((index % 20) as f32 * 0.3, 0.0, (index / 20) as f32 * 0.2);
            (index, Aabb::new(corner, corner + Vector::new(0.3, 0.25, 0.2)))
        };
        assert_eq!(join_boxes((0..400).map(brick).collect()).len(), 1);

        let (kept, lost): (Vec<_>, Vec<_>) = (0..400).map(brick).partition(|_| dice.below(10) > 0);
        let joined = join_boxes(kept.clone());
        let count = |(_, brick): &(usize, Aabb)| {
            joined.iter().filter(|(_, bounds)| bounds.contains_local_point(brick.center())).count()
        };
        assert!(kept.iter().all(|brick| count(brick) == 1) && lost.iter().all(|brick| count(brick) == 0));
        assert!(joined.len() < 80, "{}", joined.len());
    }
}
