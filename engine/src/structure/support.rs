//! What holds one structure up.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::frame::{Bond, Frame, Link};
use super::load::Loads;
use crate::geometry::Vector;

/// After a loss, so many blocks are searched for a way round the gap before all are.
const DETOUR: usize = 256;
/// The loads are worked out anew at the latest when one block in so many has been lost.
const LOSSES_PER_SOLUTION: usize = 100;
const UNRANKED: u32 = u32::MAX;

#[derive(Clone)]
pub struct Support {
    pub frame: Arc<Frame>,
    /// By block: whether it is there and solid.
    pub bears: Vec<bool>,
    pub anchors: Vec<bool>,
    /// By bond.
    pub is_cut: Vec<bool>,
    /// `None` if there is no strength to exceed, or if it is exceeded already.
    pub loads: Option<Loads>,
    pub losses: usize,
    /// Something may have come loose, or be about to.
    pub is_unsettled: bool,
}

/// Blocks by the number of bonds between them and a footing.
pub(super) struct Ranks {
    pub of: Vec<u32>,
    /// Those that have a rank, lowest first.
    pub order: Vec<u32>,
}

impl Support {
    pub fn new(frame: Arc<Frame>, bears: Vec<bool>, anchors: Vec<bool>) -> Self {
        Self {
            is_cut: vec![false; frame.bonds.len()],
            frame,
            bears,
            anchors,
            loads: None,
            losses: 0,
            is_unsettled: false,
        }
    }

    pub fn fits_its_frame(&self) -> bool {
        let Frame { blocks, bonds } = &*self.frame;
        [self.bears.len(), self.anchors.len(), self.is_cut.len()] == [blocks.len(), blocks.len(), bonds.len()]
    }

    pub fn bears(&self, block: usize) -> bool {
        self.bears[block]
    }

    pub fn anchors(&self) -> impl Iterator<Item = u32> {
        (0..self.bears.len()).filter(|&block| self.bears[block] && self.anchors[block]).map(|block| block as u32)
    }

    /// The bonds that hold, to blocks that bear.
    pub(super) fn links(&self, block: u32) -> impl Iterator<Item = Link> {
        let links = self.frame.blocks[block as usize].links.iter().copied();
        links.filter(|link| self.bears[link.other as usize] && !self.is_cut[link.bond as usize])
    }

    /// A block is lost, or is back. Most losses cost the same in any size of structure: if its neighbours
    /// are still joined close by, and the sections under it have strength to spare, nothing can fall.
    pub fn set_bearing(&mut self, block: usize, bears: bool, strength: Option<f64>) {
        self.bears[block] = bears;
        self.losses += 1;
        let mut loads = self.loads.take();
        self.is_unsettled = self.is_unsettled
            || bears
            || !self.is_bypassed(block as u32)
            || strength.is_some_and(|strength| {
                self.losses * LOSSES_PER_SOLUTION > self.bears.len()
                    || !loads.as_mut().is_some_and(|loads| loads.bear_loss(self, block as u32, strength))
            });
        self.loads = loads.filter(|_| strength.is_some());
    }

    fn is_bypassed(&self, lost: u32) -> bool {
        let mut sought: SmallVec<[_; 8]> = self.links(lost).map(|link| link.other).collect();
        let Some(start) = sought.pop() else { return true };
        let (mut lacks_anchor, mut queue) = (self.anchors[lost as usize], Vec::with_capacity(64));
        let mut seen = FxHashSet::with_capacity_and_hasher(64, Default::default());
        seen.insert(start);
        queue.push(start);
        for turn in 0..DETOUR {
            let Some(&block) = queue.get(turn) else { break };
            sought.retain(|other| *other != block);
            lacks_anchor &= !self.anchors[block as usize];
            if sought.is_empty() && !lacks_anchor {
                return true;
            }
            queue.extend(self.links(block).map(|link| link.other).filter(|&other| seen.insert(other)));
        }
        false
    }

    pub(super) fn ranks(&self, footings: impl Iterator<Item = u32>) -> Ranks {
        let mut ranks = Ranks { of: vec![UNRANKED; self.bears.len()], order: Vec::new() };
        self.spread(&mut ranks, footings);
        ranks
    }

    /// Ranks all that hangs on `footings` and has no rank yet.
    fn spread(&self, Ranks { of, order }: &mut Ranks, footings: impl Iterator<Item = u32>) {
        let mut turn = order.len();
        for block in footings.filter(|&block| self.bears[block as usize]) {
            if std::mem::replace(&mut of[block as usize], 0) == UNRANKED {
                order.push(block);
            }
        }
        while let Some(&block) = order.get(turn) {
            for Link { other, .. } in self.links(block) {
                if of[other as usize] == UNRANKED {
                    of[other as usize] = of[block as usize] + 1;
                    order.push(other);
                }
            }
            turn += 1;
        }
    }

    /// The groups of blocks that no bond joins to each other or to an anchor.
    pub fn loose_parts(&self) -> Vec<Vec<usize>> {
        let (mut ranks, mut parts) = (self.ranks(self.anchors()), Vec::new());
        for block in 0..self.bears.len() {
            if self.bears[block] && ranks.of[block] == UNRANKED {
                let start = ranks.order.len();
                self.spread(&mut ranks, [block as u32].into_iter());
                parts.push(ranks.order[start..].iter().map(|&block| block as usize).collect());
            }
        }
        parts
    }

    /// The blocks that bear nothing, such as a pane, and touch `part` alone. They go where it goes.
    pub fn fittings(&self, part: &[usize]) -> Vec<usize> {
        let members: FxHashSet<_> = part.iter().copied().collect();
        let near = part.iter().flat_map(|&block| &self.frame.blocks[block].links).map(|link| link.other as usize);
        let is_held_elsewhere = |block: usize| {
            self.anchors[block] || self.links(block as u32).any(|link| !members.contains(&(link.other as usize)))
        };
        let mut fittings: Vec<_> = near.filter(|&block| !self.bears[block] && !is_held_elsewhere(block)).collect();
        fittings.sort_unstable();
        fittings.dedup();
        fittings
    }

    /// The frame of a piece that is made of `blocks`, whose origin lies at `origin`.
    pub fn frame_of(&self, blocks: &[usize], origin: Vector) -> Frame {
        let numbers: FxHashMap<_, _> = blocks.iter().map(|&block| block as u32).zip(0..).collect();
        let links = blocks
            .iter()
            .flat_map(|&block| self.frame.blocks[block].links.iter().filter(move |link| link.other as usize > block));
        let bonds = links.filter(|link| !self.is_cut[link.bond as usize]).filter_map(|link| {
            let bond = &self.frame.bonds[link.bond as usize];
            Some(Bond {
                ends: [*numbers.get(&bond.ends[0])?, *numbers.get(&bond.ends[1])?],
                centre: bond.centre - origin,
                ..*bond
            })
        });
        let own = blocks.iter().map(|&block| &self.frame.blocks[block]);
        Frame::linked(own.map(|block| (block.mass, block.centre - origin)), bonds.collect())
    }
}
