//! What the volumes on a line leave of its energy.

use smallvec::SmallVec;

use super::line::{ALL_STRANDS, SPREAD};
use super::{Arrival, Blast, Cover, Hit, Line};
use crate::geometry::Solid;

/// Counts absorption in whole units, so that a sum is exact and its order can't matter. The unit is
/// a power of ten, so that ten walls of 0.4 take all of 4.
#[derive(Clone, Copy)]
pub(super) struct Units {
    per_kilogram: f32,
}

impl Units {
    /// An `f32` holds every whole number up to here. A sum beyond it is more than any line has.
    const EXACT: f32 = 1.6e7;

    #[inline]
    pub fn of(blast: &Blast) -> Self {
        let fits = |per_kilogram: &f32| blast.charge.energy * per_kilogram <= Self::EXACT;
        let finest = [1e9, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1].into_iter().find(fits);
        Self { per_kilogram: finest.unwrap_or(Self::EXACT / 10.0 / blast.charge.energy) }
    }

    #[inline]
    pub fn count(self, absorption: f32) -> f32 {
        (absorption * self.per_kilogram + 0.5).min(2.0 * Self::EXACT) as i32 as f32
    }

    #[inline]
    pub fn left(self, energy: f32, absorbed: f32) -> f32 {
        energy - absorbed / self.per_kilogram
    }
}

/// Takes from a line's energy what its hits absorb, near to far, and tells `report` of each.
#[inline]
pub fn fold<'s>(
    line: &Line,
    hits: &mut [Hit<'s>],
    blast: &Blast,
    cover: &impl Cover,
    report: impl FnMut(&Solid, f32),
) -> Option<Arrival> {
    fold_after(0.0, line, hits, blast, cover, report)
}

/// The same for a line of which other volumes have taken `absorbed` units already.
#[inline]
pub(super) fn fold_after<'s, C: Cover>(
    mut absorbed: f32,
    line: &Line,
    hits: &mut [Hit<'s>],
    blast: &Blast,
    cover: &C,
    mut report: impl FnMut(&Solid, f32),
) -> Option<Arrival> {
    hits.sort_unstable_by_key(|hit| (hit.enter.to_bits(), hit.solid.owner, hit.solid.volume));
    let takes = |solid: &'s Solid, energy| cover.takes(solid, energy, || line.side_of(solid, blast));
    let may_have_seam =
        hits.iter().filter(|hit| hit.is_partial()).fold(0, |strands, hit| strands | hit.strands) == ALL_STRANDS;
    let units = Units::of(blast);
    // A line that leaves one block of a wall by its edge brushes the two beside it, but has been counted.
    let is_walled = |hit: &Hit| !hit.is_partial() && units.count(hit.solid.absorption) > 0.0;
    let counts_edges = may_have_seam && absorbed == 0.0 && !hits.iter().any(is_walled);
    let mut seams = Seams { counts_edges, ..Seams::default() };
    let mut energy = units.left(line.arrival.energy, absorbed);
    for hit in &*hits {
        let absorber = match hit.is_partial() {
            false => Some((hit.solid, takes(hit.solid, energy))),
            true if may_have_seam => seams.count_one(hit, hits, |solid| takes(solid, energy)),
            true => None,
        };
        let Some((solid, taken)) = absorber else { continue };
        report(solid, taken.min(energy));
        absorbed += units.count(taken);
        energy = if C::IS_ADDITIVE { units.left(line.arrival.energy, absorbed) } else { energy - taken };
        if energy <= 0.0 {
            break;
        }
    }
    (energy > 0.0).then_some(Arrival { energy, ..line.arrival })
}

/// The volumes along one line that have been part of a seam, and those of them that have counted.
#[derive(Default)]
struct Seams<'s> {
    /// Whether volumes that meet only in an edge make a seam.
    counts_edges: bool,
    met: SmallVec<[&'s Solid; 8]>,
    counted: SmallVec<[&'s Solid; 4]>,
}

impl<'s> Seams<'s> {
    /// If `hit` is part of a new seam: the most absorbent volume of it, and what that takes.
    fn count_one(
        &mut self,
        hit: &Hit<'s>,
        hits: &[Hit<'s>],
        takes: impl Fn(&'s Solid) -> f32,
    ) -> Option<(&'s Solid, f32)> {
        let is_among = |list: &[&Solid], solid: &Solid| list.iter().any(|&listed| std::ptr::eq(listed, solid));
        // Of two stretches that overlap, one ends within the other. Looking a little before the
        // end keeps out the next wall, which may begin there.
        let at = (hit.exit - 5.0 * SPREAD).max((hit.enter + hit.exit) / 2.0);
        let counts_edges = self.counts_edges;
        let is_member = move |other: &&Hit| {
            other.is_partial() && (other.enter..=other.exit).contains(&at) && (counts_edges || !other.clips_edge())
        };
        let seam = || hits.iter().filter(is_member);
        if is_among(&self.met, hit.solid) || seam().fold(0, |strands, other| strands | other.strands) != ALL_STRANDS {
            return None;
        }
        self.met.extend(seam().map(|other| other.solid));
        let fresh = seam().map(|other| other.solid).filter(|solid| !is_among(&self.counted, solid));
        let strongest = fresh.map(|solid| (solid, takes(solid))).max_by(|a, b| a.1.total_cmp(&b.1))?;
        self.counted.push(strongest.0);
        Some(strongest)
    }
}
