//! The definition of a blast: every volume against every other.

use brisance_rules::vocabulary::VolumeFlags;

use super::{Arrival, Blast, Cover, Line, View, fold};
use crate::geometry::{Aabb, Scene, Solid, Surface};

/// What became of the line to one volume in range.
pub struct Account {
    /// With the energy that would have arrived in the open.
    pub unshielded: Arrival,
    pub is_behind_ground: bool,
    /// The owner, volume and share of each absorber, near to far.
    pub absorbers: Vec<(u64, u32, f32)>,
    pub arrival: Option<Arrival>,
}

/// The volumes that a blast reaches, nearest first.
pub fn resolve(scene: &Scene, ground: &Surface, blast: &Blast, cover: &impl Cover) -> Vec<Arrival> {
    accounts(scene, ground, blast, cover).into_iter().filter_map(|account| account.arrival).collect()
}

/// The same with the reasons, and with the volumes that it doesn't reach.
pub fn accounts(scene: &Scene, ground: &Surface, blast: &Blast, cover: &impl Cover) -> Vec<Account> {
    let near: Vec<_> = in_reach(scene, blast).into_iter().map(|(solid, _)| (solid, View::new(solid, blast))).collect();
    let mut accounts: Vec<_> = (near.iter().filter_map(|(target, view)| Line::in_range(target, view, blast)))
        .map(|straight| {
            let line = straight.over(ground, blast);
            let mut absorbers = Vec::new();
            let arrival = line.and_then(|line| {
                let mut hits: Vec<_> = near.iter().filter_map(|(solid, view)| line.probe(solid, view, blast)).collect();
                fold(&line, &mut hits, blast, cover, |solid, taken| absorbers.push((solid.owner, solid.volume, taken)))
            });
            Account { unshielded: straight.arrival, is_behind_ground: line.is_none(), absorbers, arrival }
        })
        .collect();
    accounts.sort_by_key(|account| account.unshielded.order());
    accounts
}

/// Every volume that may get the blast or stand in its way.
pub(super) fn in_reach<'s>(scene: &'s Scene, blast: &Blast) -> Vec<(&'s Solid, &'s Aabb)> {
    scene.around(blast.centre, blast.charge.r1 + 0.01, VolumeFlags::BLAST)
}
