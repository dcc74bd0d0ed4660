//! Which bonds of a structure give way first.

use rustc_hash::FxHashSet;

use super::load::{Burden, CRUSHING_RATIO, Loads, Overload};
use super::support::Support;
use crate::geometry::Vector;

/// Bonds that break together.
#[derive(Default)]
pub struct Failure {
    /// The blocks that they hold.
    pub blocks: Vec<u32>,
    /// The blocks that are crushed.
    pub crushed: Vec<u32>,
    /// The area of the bonds, in square metres.
    pub area: f32,
    bonds: Vec<u32>,
    /// The anchors that lose their hold on the ground.
    uprooted: Vec<u32>,
}

impl Support {
    fn solve(&self, burden: &Burden, strength: f64) -> (Loads, Vec<Overload>) {
        Loads::solve(self, self.ranks(self.anchors()), burden, strength)
    }

    /// Works out the loads that stand on the anchors, and keeps them if they are borne.
    fn overloads(&mut self, burden: &Burden, strength: f64) -> Vec<Overload> {
        let (loads, overloads) = self.solve(burden, strength);
        self.loads = overloads.is_empty().then_some(loads);
        self.losses = 0;
        overloads
    }

    /// The highest stress above `strength`.
    pub fn weigh(&mut self, burden: &Burden, strength: f64) -> Option<f64> {
        self.overloads(burden, strength).iter().map(|overload| overload.stress).reduce(f64::max)
    }

    /// What is overloaded in the worst section, under a burden that lasts.
    pub fn failure_under(&mut self, burden: &Burden, strength: f64) -> Option<Failure> {
        let overloads = self.overloads(burden, strength);
        self.worst_section(&overloads, burden.acceleration)
    }

    /// What a blow on those blocks breaks. If it can, it punches them out before the rest of the structure feels it.
    pub fn failure_by_blow(&self, struck: &[u32], burden: &Burden, strength: f64) -> Option<Failure> {
        let force: Vector = burden.forces.iter().map(|force| force.force).sum();
        let (punch, capacity) = self.punch(struck, force.normalize_or_zero(), burden);
        match punch {
            Failure { area: 0.0, .. } => None,
            _ if f64::from(force.length()) > capacity * strength => Some(punch),
            _ if !self.is_unsettled && self.loads.as_ref().is_some_and(|loads| loads.surely_bear(burden, strength)) => {
                None
            }
            _ => self.worst_section(&self.solve(burden, strength).1, burden.acceleration),
        }
    }

    /// The bonds round some blocks, and the area with which those resist a push in that direction.
    fn punch(&self, struck: &[u32], direction: Vector, burden: &Burden) -> (Failure, f64) {
        let can_go = |&block: &u32| {
            self.bears(block as usize) && (!self.anchors[block as usize] || (burden.footing)(block).is_some())
        };
        let blocks: FxHashSet<_> = struck.iter().copied().filter(can_go).collect();
        let (mut failure, mut capacity) = (Failure::default(), 0.0);
        failure.blocks.extend(&blocks);
        failure.blocks.sort_unstable();
        for &block in &failure.blocks {
            let outer = self.links(block).filter(|link| !blocks.contains(&link.other));
            let bonds = outer.map(|link| (Some(link.bond), self.frame.bonds[link.bond as usize].toward(block)));
            let footing = self.anchors[block as usize].then(|| (burden.footing)(block)).flatten();
            for (index, bond) in bonds.chain(footing.map(|footing| (None, footing))) {
                match index {
                    Some(index) => failure.bonds.push(index),
                    None => failure.uprooted.push(block),
                }
                failure.area += bond.area;
                capacity += f64::from(bond.area) * if bond.normal.dot(direction) < -0.7 { CRUSHING_RATIO } else { 1.0 };
            }
        }
        (failure, capacity)
    }

    fn worst_section(&self, overloads: &[Overload], gravity: Vector) -> Option<Failure> {
        let worst = overloads.iter().max_by(|a, b| a.stress.total_cmp(&b.stress))?.section;
        let frailty = |block: u32| {
            [self.frame.blocks[block as usize].mass, -self.frame.blocks[block as usize].centre.dot(gravity)]
        };
        let mut failure = Failure::default();
        for overload in overloads.iter().filter(|overload| overload.section == worst) {
            let [holder, held] = overload.ends;
            match overload.bond {
                Some(bond) => failure.bonds.push(bond),
                None => failure.uprooted.push(held),
            }
            failure.area += overload.area;
            failure.blocks.push(held);
            failure
                .crushed
                .extend(overload.is_crushing.then(|| if frailty(held) < frailty(holder) { held } else { holder }));
        }
        for blocks in [&mut failure.blocks, &mut failure.crushed] {
            blocks.sort_unstable();
            blocks.dedup();
        }
        Some(failure)
    }

    pub fn break_bonds(&mut self, failure: &Failure) {
        failure.bonds.iter().for_each(|&bond| self.is_cut[bond as usize] = true);
        failure.uprooted.iter().for_each(|&block| self.anchors[block as usize] = false);
        self.loads = None;
        self.is_unsettled = true;
    }

    /// The area of the smallest bond that those blocks have. It is 0 if one has none.
    pub fn least_area(&self, blocks: impl Iterator<Item = u32>) -> f32 {
        let least = |block| self.links(block).map(|link| self.frame.bonds[link.bond as usize].area).reduce(f32::min);
        blocks.map(|block| least(block).unwrap_or_default()).fold(f32::MAX, f32::min)
    }

    /// Cuts the bonds that can't stop a moving piece, or bear one at rest, through the blocks that touch something.
    pub fn land(&mut self, struck: &[u32], acceleration: Vector, strength: f64) {
        // What a cut bond carried falls to its neighbours, but the blow is soon over.
        for _ in 0..4 {
            let (_, overloads) =
                Loads::solve(self, self.ranks(struck.iter().copied()), &Burden::of(acceleration), strength);
            if overloads.is_empty() {
                break;
            }
            overloads.iter().filter_map(|overload| overload.bond).for_each(|bond| self.is_cut[bond as usize] = true);
            self.is_unsettled = true;
        }
    }
}
