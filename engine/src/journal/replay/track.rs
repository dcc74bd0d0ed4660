//! Keeping only those poses of a body that can't be guessed from their neighbours.

use super::data::{Actor, Key};
use crate::model::{Pose, Vec3};

/// So many poses take some four megabytes of a page.
const MAX_KEYS: usize = 170_000;
/// In metres. The first is never seen, and the second is worth a mention.
const TOLERANCES: [f32; 2] = [0.005, 0.015];

#[derive(Clone, Default)]
pub(super) struct Thinner {
    /// Since the tracks were last thinned.
    added: usize,
    /// How often the tolerance has had to be doubled.
    doublings: i32,
}

impl Thinner {
    pub fn add(&mut self, track: &mut Vec<Key>, tick: u64, mut pose: Pose) {
        let Some(&last) = track.last() else { return };
        if last.tick == tick {
            track.pop();
        } else if last.tick + 1 < tick {
            // It lay still until now.
            track.push(Key { tick: tick - 1, ..last });
        }
        if dot(last.pose.rotation, pose.rotation) < 0.0 {
            pose.rotation = pose.rotation.map(|x| -x);
        }
        track.push(Key { tick, pose });
        self.added += 1;
    }

    /// Keeps a long run from filling the memory.
    pub fn keep_within_bounds(&mut self, actors: &mut [Actor]) {
        if self.added > 8 * MAX_KEYS {
            self.finish(actors);
        }
    }

    /// Returns the tolerance, if that is worth a mention.
    pub fn finish(&mut self, actors: &mut [Actor]) -> Option<f32> {
        self.added = 0;
        loop {
            let tolerance = TOLERANCES[0] * libm::ldexpf(1.0, self.doublings);
            let mut kept = 0;
            for Actor { track, bones, reach, .. } in &mut *actors {
                let moving = bones.iter_mut().map(|bone| &mut bone.track).filter(|track| !track.is_empty());
                for track in moving.chain([track]) {
                    thin(track, *reach, tolerance);
                    kept += track.len().saturating_sub(2);
                }
            }
            if kept <= MAX_KEYS {
                // Each round of thinning may add its own error.
                return Some(2.0 * tolerance).filter(|&error| error > TOLERANCES[1]);
            }
            self.doublings += 1;
        }
    }
}

/// By the method of Douglas and Peucker. A turn counts by how far it moves a point at `reach`.
fn thin(track: &mut Vec<Key>, reach: f32, tolerance: f32) {
    let (mut is_kept, mut spans) = (vec![true; track.len()], vec![(0, track.len() - 1)]);
    while let Some((first, last)) = spans.pop() {
        let errors = (first + 1..last).map(|index| (error(&track[index], [&track[first], &track[last]], reach), index));
        match errors.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((worst, index)) if worst > tolerance => spans.extend([(first, index), (index, last)]),
            Some(_) => is_kept[first + 1..last].fill(false),
            None => {}
        }
    }
    let mut is_kept = is_kept.into_iter();
    track.retain(|_| is_kept.next() == Some(true));
}

fn error(key: &Key, [from, to]: [&Key; 2], reach: f32) -> f32 {
    let share = (key.tick - from.tick) as f32 / (to.tick - from.tick) as f32;
    let [start, end, actual] =
        [from, to, key].map(|key| (Vec3::from(key.pose.position), nalgebra::Vector4::from(key.pose.rotation)));
    let turn = 2.0 * (start.1.lerp(&end.1, share).try_normalize(1e-6).unwrap_or(start.1) - actual.1).norm();
    (start.0.lerp(&end.0, share) - actual.0).norm() + reach * turn
}

fn dot(a: [f32; 4], b: [f32; 4]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
