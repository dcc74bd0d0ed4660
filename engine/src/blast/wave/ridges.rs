//! The stretches of the obstacles' edges that stand in the open air, and the places on them at which a path may bend.

use smallvec::{SmallVec, smallvec};

use super::air::{Air, Obstacle};
use crate::geometry::{Aabb, BoundingVolume, Edge, Vector};

/// A path keeps this far from an edge, in metres.
const OFFSET: f32 = 0.005;
/// In a heap of rubble only the obstacles, and then the edges, that look largest from the charge are gone round. The
/// others are still in the way.
const MAX_OBSTACLES: usize = 160;
const MAX_EDGES: usize = 1024;
/// Bends lie this far apart near the charge, in metres, and twice as far at `DOUBLING` metres from it.
const SPACING: f32 = 0.75;
const DOUBLING: f32 = 8.0;
/// With more bends than about so many, they are spaced more widely.
const MAX_BENDS: f32 = 768.0;

/// A place on an edge. A path is found through such places, and then drawn tight by sliding them along their edges.
#[derive(Clone, Copy)]
pub struct Bend {
    pub position: Vector,
    /// The direction of its edge, and how far it may slide either way.
    pub axis: Vector,
    pub play: [f32; 2],
    pub normals: [Vector; 2],
    pub outward: Vector,
}

/// An edge that has been moved off its faces, and a stretch of it.
struct Ridge {
    edge: Edge,
    start: Vector,
    axis: Vector,
    stretch: [f32; 2],
}

/// All that lie within `range` of the charge.
pub fn bends(air: &Air, range: f32) -> Vec<Bend> {
    let edges = largest_edges(air, range);
    let ridges: Vec<_> = edges.into_iter().flat_map(|(edge, own)| open_stretches(air, edge, own, range)).collect();
    let thinning = (ridges.iter().map(Ridge::bends_wanted).sum::<f32>() / MAX_BENDS).max(1.0);
    let bends = ridges.iter().flat_map(|ridge| ridge.bends((ridge.bends_wanted() / thinning).ceil() as usize));
    bends.filter(|bend| air.is_above_ground(bend.position)).collect()
}

/// Each with the index of its obstacle, unless it is the ground's.
fn largest_edges(air: &Air, range: f32) -> Vec<(Edge, Option<usize>)> {
    let size = |obstacle: &Obstacle| obstacle.form.bounds().extents().length().min(range);
    let distance = |obstacle: &Obstacle| {
        let charge = obstacle.pose.inverse_transform_point(Vector::ZERO);
        let bounds = obstacle.form.bounds();
        charge.distance(charge.clamp(bounds.mins, bounds.maxs))
    };
    let near = air.obstacles.iter().enumerate().filter(|(_, obstacle)| distance(obstacle) < range);
    let obstacles = largest(near.map(|own| (size(own.1) / (distance(own.1) + 1.0), own)).collect(), MAX_OBSTACLES);

    let mut edges = Vec::new();
    let mut add = |edge: Edge, own: Option<usize>, size: f32| {
        let (axis, length) = (edge.ends[1] - edge.ends[0]).normalize_and_length();
        let distance = (edge.ends[0] - axis * edge.ends[0].dot(axis).clamp(-length, 0.0)).length();
        if distance < range && length > 0.0 {
            edges.push(((size * length.min(range)).sqrt() / (distance + 1.0), (edge, own)));
        }
    };
    for (index, obstacle) in obstacles {
        obstacle.form.edges().iter().for_each(|edge| add(edge.moved(&obstacle.pose), Some(index), size(obstacle)));
    }
    for edge in air.ground.edges(&Aabb::from_half_extents(air.centre, Vector::splat(range))) {
        add(Edge { ends: edge.ends.map(|end| end - air.centre), ..edge }, None, range);
    }
    largest(edges, MAX_EDGES)
}

fn largest<T>(mut sized: Vec<(f32, T)>, most: usize) -> Vec<T> {
    if sized.len() > most {
        sized.sort_by_cached_key(|(size, _)| !size.to_bits());
    }
    sized.into_iter().take(most).map(|(_, item)| item).collect()
}

/// An edge is a ridge where the air is open beside it and over both of its faces. The joint of two bricks isn't.
fn open_stretches(air: &Air, edge: Edge, own: Option<usize>, range: f32) -> impl Iterator<Item = Ridge> {
    let (axis, length) = (edge.ends[1] - edge.ends[0]).normalize_and_length();
    let start = edge.ends[0] + edge.outward * OFFSET;
    let closest = -start.dot(axis);
    let half_chord = (range * range - (start + axis * closest).length_squared()).max(0.0).sqrt();
    let mut stretches: SmallVec<[_; 4]> =
        smallvec![[(closest - half_chord).max(0.0), (closest + half_chord).min(length)]];

    let over_face = |normal: Vector| {
        let inboard = -edge.outward.reject_from_normalized(normal).normalize_or_zero();
        edge.ends[0] + (normal * 0.7 + inboard) * OFFSET
    };
    let lines = [start, over_face(edge.normals[0]), over_face(edge.normals[1])];
    for (_, other) in
        air.within(Aabb::from_points(edge.ends).loosened(2.0 * OFFSET)).filter(|&(index, _)| Some(index) != own)
    {
        for origin in lines {
            other.spans(origin, axis, |enter, exit| {
                if stretches.iter().any(|&[from, to]| enter < to && from < exit) {
                    let remains = |[from, to]: [f32; 2]| [[from, to.min(enter)], [from.max(exit), to]];
                    stretches = stretches.drain(..).flat_map(remains).filter(|[from, to]| from < to).collect();
                }
            });
        }
        if stretches.is_empty() {
            break;
        }
    }
    stretches.retain(|[from, to]| *to - *from > OFFSET);
    stretches.into_iter().map(move |stretch| Ridge { edge, start, axis, stretch })
}

impl Ridge {
    fn bends_wanted(&self) -> f32 {
        let [from, to] = self.stretch;
        let distance = (self.start + self.axis * (-self.start.dot(self.axis)).clamp(from, to)).length();
        (to - from) / (SPACING * (1.0 + distance / DOUBLING))
    }

    fn bends(&self, count: usize) -> impl Iterator<Item = Bend> {
        let Self { edge: Edge { normals, outward, .. }, start, axis, stretch: [from, to] } = *self;
        let step = (to - from) / count as f32;
        (0..count).map(move |index| {
            let at = from + step * (index as f32 + 0.5);
            Bend {
                position: start + axis * at,
                axis,
                play: [(from - at).max(-step), (to - at).min(step)],
                normals,
                outward,
            }
        })
    }
}
