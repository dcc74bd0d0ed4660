//! The definition of a blast: every volume against every other.

use brisance_rules::vocabulary::VolumeFlags;

use super::{Arrival, Blast, Cover, Line, View, fold};
use crate::geometry::{Aabb, Scene, Solid, Surface};

/// The volumes that a blast reaches, nearest first.
#[cfg_attr(not(any(test, feature = "kernels")), expect(dead_code, reason = "it is the reference for the kernel"))]
pub fn resolve(scene: &Scene, ground: &Surface, blast: &Blast, cover: &impl Cover) -> Vec<Arrival> {
    let near: Vec<_> = in_reach(scene, blast).into_iter().map(|(solid, _)| (solid, View::new(solid, blast))).collect();
    let lines = near.iter().filter_map(|(target, view)| Line::to(target, view, blast, ground));
    let mut arrivals: Vec<_> = lines.filter_map(|line| follow(&line, &near, blast, cover)).collect();
    arrivals.sort_by_key(Arrival::order);
    arrivals
}

/// What one line brings.
pub(super) fn follow(line: &Line, near: &[(&Solid, View)], blast: &Blast, cover: &impl Cover) -> Option<Arrival> {
    let mut hits: Vec<_> = near.iter().filter_map(|(solid, view)| line.probe(solid, view, blast)).collect();
    fold(line, &mut hits, blast, cover, |_, _| {})
}

/// Every volume that may get the blast or stand in its way.
pub(super) fn in_reach<'s>(scene: &'s Scene, blast: &Blast) -> Vec<(&'s Solid, &'s Aabb)> {
    scene.around(blast.centre, blast.charge.r1 + 0.01, VolumeFlags::BLAST)
}
