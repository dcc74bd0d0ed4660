//! Following single lines, for those who ask why.

use brisance_rules::vocabulary::VolumeFlags;

use super::{Arrival, Blast, Cover, Line, View, fold, plain};
use crate::geometry::{Form, Pose, Scene, Solid, Surface, Vector};

/// What became of the line to one volume in range.
pub struct Account {
    /// With the energy that would have arrived in the open.
    pub unshielded: Arrival,
    pub is_behind_ground: bool,
    /// The owner, volume and share of each absorber, near to far.
    pub absorbers: Vec<(u64, u32, f32)>,
    pub arrival: Option<Arrival>,
}

/// For every volume in range, whether the blast reaches it or not; nearest first.
pub fn accounts(scene: &Scene, ground: &Surface, blast: &Blast, cover: &impl Cover) -> Vec<Account> {
    let targets = plain::in_reach(scene, blast).into_iter();
    let mut accounts: Vec<_> = targets.filter_map(|(target, _)| account(target, scene, ground, blast, cover)).collect();
    accounts.sort_by_key(|account| account.unshielded.order());
    accounts
}

/// What a speck at `point` would get.
pub fn energy_at(point: Vector, scene: &Scene, ground: &Surface, blast: &Blast, cover: &impl Cover) -> f32 {
    let (form, pose) = (Form::Box { half: Vector::ZERO }, Pose::from_translation(point));
    let speck = Solid { form, pose, flags: VolumeFlags::BLAST, absorption: 0.0, owner: 0, volume: u32::MAX };
    account(&speck, scene, ground, blast, cover)
        .and_then(|account| account.arrival)
        .map_or(0.0, |arrival| arrival.energy)
}

fn account(target: &Solid, scene: &Scene, ground: &Surface, blast: &Blast, cover: &impl Cover) -> Option<Account> {
    let straight = Line::in_range(target, &View::new(target, blast), blast)?;
    let (line, mut absorbers) = (straight.over(ground, blast), Vec::new());
    let arrival = line.and_then(|line| {
        let near = scene.along(blast.centre, line.direction, line.length, VolumeFlags::BLAST);
        let mut hits: Vec<_> = near.filter_map(|solid| line.probe(solid, &View::new(solid, blast), blast)).collect();
        fold(&line, &mut hits, blast, cover, |solid, taken| absorbers.push((solid.owner, solid.volume, taken)))
    });
    Some(Account { unshielded: straight.arrival, is_behind_ground: line.is_none(), absorbers, arrival })
}
