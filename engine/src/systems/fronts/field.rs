//! What blasts reach, by the world's model and its dialect's law.

use super::stance::spared_by_stance;
use crate::blast::trace::Inquiry;
use crate::blast::wave::{Spread, Wave};
use crate::blast::{Absorption, Arrival, Blast, Cover, kernel};
use crate::entity::{Entities, EntityId};
use crate::geometry::{Solid, Vector};
use crate::journal::{BlastLines, Ducking, Journal, Record};
use crate::model::{ArmorLaw, BlastModel, Laws, Settings};
use crate::systems::armor::ArmorCover;
use crate::systems::space::Space;

/// All that decides what a blast reaches, and when.
#[derive(Clone, Copy)]
pub struct BlastField<'a> {
    pub entities: &'a Entities,
    pub space: &'a Space,
    pub laws: &'a Laws,
    pub settings: &'a Settings,
}

/// Evaluates an expression with the dialect's law of cover, which has a type of its own so that the kernel is made for it.
macro_rules! with_cover {
    ($field:expr, |$cover:ident| $expression:expr) => {
        if $field.laws.armor == ArmorLaw::Absorbs {
            let $cover = &Absorption;
            $expression
        } else {
            let $cover = &ArmorCover { entities: $field.entities, laws: $field.laws };
            $expression
        }
    };
}

impl BlastField<'_> {
    pub(super) fn front_speed(&self) -> f32 {
        self.settings.front_speed.unwrap_or(self.laws.front_speed)
    }

    /// The volumes that a blast reaches, soonest first.
    pub(super) fn arrivals(&self, blast: &Blast, parallel: bool) -> Vec<Arrival> {
        let mut arrivals = with_cover!(self, |cover| self.inquire(blast, cover, |inquiry| match &inquiry.spread {
            Some(spread) => spread.arrivals(cover, parallel),
            None => kernel::resolve(inquiry.scene, inquiry.ground, blast, cover, parallel),
        }));
        if self.laws.posture_shelters {
            arrivals.retain_mut(|arrival| {
                arrival.energy -= self.spared(blast, arrival).map_or(0.0, |(_, energy)| energy);
                arrival.energy > 0.0
            });
        }
        arrivals
    }

    /// What a speck would get at each of those points.
    pub fn energies(&self, blast: &Blast, points: &[Vector]) -> Vec<f32> {
        with_cover!(self, |cover| {
            self.inquire(blast, cover, |inquiry| points.iter().map(|&point| inquiry.energy_at(point)).collect())
        })
    }

    /// Tells the journal what becomes of a blast that has gone off at `tick`, on each line if anyone wants to know.
    pub(super) fn explain(&self, blast: &Blast, tick: u64, journal: &mut Journal) {
        with_cover!(self, |cover| self.inquire(blast, cover, |inquiry| self.tell(inquiry, tick, journal)));
    }

    fn tell(&self, inquiry: &Inquiry<impl Cover>, tick: u64, journal: &mut Journal) {
        let blast = *inquiry.blast;
        let accounts = if journal.wants_blast_lines() { inquiry.accounts() } else { Vec::new() };
        let energy_above = |[x, y]: [f32; 2], height: f32| {
            let z = inquiry.ground.height(Vector::new(x, y, 0.0)).map_or(blast.centre.z, |ground| ground + height);
            inquiry.energy_at(Vector::new(x, y, z))
        };
        let lines = BlastLines {
            blast,
            tick,
            speed: self.front_speed(),
            accounts: &accounts,
            spared: &|account| self.spared(&blast, &account.arrival?),
            energy_above: &energy_above,
        };
        journal.write(self.entities, Record::BlastResolved(&lines));
    }

    fn inquire<C: Cover, T>(&self, blast: &Blast, cover: &C, ask: impl FnOnce(&Inquiry<C>) -> T) -> T {
        let Space { scene, surface: ground, .. } = self.space;
        let owner = |solid: &Solid| &self.entities[EntityId::from_bits(solid.owner)];
        let wave = Wave {
            corner_factor: self.settings.corner_factor,
            // A wave closes again just behind a man, and a crowd would have thousands of corners.
            is_obstacle: &|solid| !owner(solid).blueprint.is_human,
        };
        let is_wave = self.settings.blast_model == Some(BlastModel::Wave);
        ask(&Inquiry { scene, ground, blast, cover, spread: is_wave.then(|| Spread::new(scene, ground, blast, wave)) })
    }

    fn spared(&self, blast: &Blast, arrival: &Arrival) -> Option<(Ducking, f32)> {
        if self.laws.posture_shelters { spared_by_stance(self.entities, blast, arrival) } else { None }
    }
}
