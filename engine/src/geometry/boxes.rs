//! Joining boxes that lie face to face into fewer and larger ones.

use super::{Aabb, BoundingVolume};

/// Faces count as flush if they fall on the same step of a grid this fine, in metres.
const STEP: f32 = 0.001;

/// Boxes that fill the same space as `boxes`. Each keeps the label of one of those that it is made of.
///
/// Bricks become courses, and courses of one length become a wall.
pub fn join_boxes(mut boxes: Vec<(usize, Aabb)>) -> Vec<(usize, Aabb)> {
    let steps = |at: f32| (at / STEP + 0.37).floor() as i32;
    for axis in [0, 1, 2, 0, 1] {
        if boxes.len() < 2 {
            break;
        }
        let section = |bounds: &Aabb| {
            [1, 2].map(|turn| (axis + turn) % 3).map(|other| [bounds.mins[other], bounds.maxs[other]].map(steps))
        };
        boxes.sort_by_cached_key(|(_, bounds)| (section(bounds), steps(bounds.mins[axis])));
        boxes.dedup_by(|(_, next), (_, run)| {
            let goes_on = section(next) == section(run) && next.mins[axis] <= run.maxs[axis] + STEP;
            if goes_on {
                run.merge(next);
            }
            goes_on
        });
    }
    boxes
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
