//! Following single lines, for those who ask why.

use brisance_rules::vocabulary::VolumeFlags;

use super::wave::{Detour, Reception, Spread};
use super::{Arrival, Blast, Cover, Line, View, fold, plain};
use crate::geometry::{Form, Pose, Scene, Solid, Surface, Vector};

/// What became of a blast on its way to one volume in range.
pub struct Account {
    /// With the energy that would have arrived in the open.
    pub unshielded: Arrival,
    /// Of a wave, these two tell of the line that has brought least.
    pub is_behind_ground: bool,
    /// The owner, volume and share of each absorber, near to far.
    pub absorbers: Vec<(u64, u32, f32)>,
    /// For a wave: the share of the volume that is exposed, and the strongest way round.
    pub exposed: Option<f32>,
    pub detour: Option<Detour>,
    pub arrival: Option<Arrival>,
}

/// One blast in its scene, to be asked about.
pub struct Inquiry<'a, C> {
    pub scene: &'a Scene,
    pub ground: &'a Surface,
    pub blast: &'a Blast,
    pub cover: &'a C,
    /// `None` under the line model.
    pub spread: Option<Spread<'a>>,
}

impl<C: Cover> Inquiry<'_, C> {
    /// For every volume in range, whether the blast reaches it or not; nearest first.
    pub fn accounts(&self) -> Vec<Account> {
        let of_wave = |Reception { unshielded, arrival, exposed, darkest, detour }| Account {
            exposed: Some(exposed),
            detour,
            arrival,
            ..self.follow(unshielded, darkest)
        };
        let mut accounts: Vec<_> = match &self.spread {
            Some(spread) => {
                let of_lines = spread.with_one_line().filter_map(|solid| self.account(solid));
                spread.receptions(self.cover, false).into_iter().map(of_wave).chain(of_lines).collect()
            }
            None => plain::in_reach(self.scene, self.blast)
                .into_iter()
                .filter_map(|(solid, _)| self.account(solid))
                .collect(),
        };
        accounts.sort_by_key(|account| account.unshielded.order());
        accounts
    }

    /// What a speck at `point` would get.
    pub fn energy_at(&self, point: Vector) -> f32 {
        let (form, pose) = (Form::Box { half: Vector::ZERO }, Pose::from_translation(point));
        let speck = Solid { volume: u32::MAX, ..Solid::probe(form, pose) };
        let Some(account) = self.account(&speck) else { return 0.0 };
        let straight = account.arrival.map_or(0.0, |arrival| arrival.energy);
        self.spread.as_ref().map_or(straight, |spread| spread.energy_at(point, straight))
    }

    fn account(&self, target: &Solid) -> Option<Account> {
        let straight = Line::in_range(target, &View::new(target, self.blast), self.blast)?;
        Some(self.follow(straight.arrival, straight.over(self.ground, self.blast)))
    }

    fn follow(&self, unshielded: Arrival, line: Option<Line>) -> Account {
        let Self { scene, blast, cover, .. } = *self;
        let mut absorbers = Vec::new();
        let arrival = line.and_then(|line| {
            let near = scene.along(blast.centre, line.direction, line.length, VolumeFlags::BLAST);
            let mut hits: Vec<_> =
                near.filter_map(|solid| line.probe(solid, &View::new(solid, blast), blast)).collect();
            fold(&line, &mut hits, blast, cover, |solid, taken| absorbers.push((solid.owner, solid.volume, taken)))
        });
        Account { unshielded, is_behind_ground: line.is_none(), absorbers, exposed: None, detour: None, arrival }
    }
}
