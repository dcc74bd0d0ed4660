//! Where the items in an entity's slots have come from, and so where they go back to.

use brisance_rules::Symbol;

use crate::model::{Clip, ItemAction, Marker, MarkerAction};

/// The use of an item that is under way. A use is a run of clips of one scheme on one layer, such as the three that
/// take out a bottle, drink from it and put it away.
#[derive(Clone, Default)]
pub struct Hands {
    /// The item that the next `DEF_INSERT_ITEM` takes from the inventory.
    pub chosen: Option<Symbol>,
    /// The layer and the scheme of the use.
    pub busy_with: Option<(Option<i32>, Symbol)>,
    /// The slot that holds an item from the inventory.
    pub inserted: Option<Symbol>,
    /// The slots that hold items which exist only for this use.
    pub created: Vec<Symbol>,
    /// The torch that was put away to free a hand, and comes out again afterwards.
    pub stowed_torch: Option<Symbol>,
    /// The slot that holds an arrow or a bolt.
    pub munition: Option<Symbol>,
}

impl Hands {
    /// Whether the use is over when `clip` gives way to `successor`, after `passed` of its markers.
    pub fn is_use_over(&self, clip: &Clip, passed: usize, successor: Option<&Clip>) -> bool {
        let Some((layer, scheme)) = self.busy_with else { return false };
        let is_restart = |next: &Clip| next.name == clip.name && passed <= next.markers.len();
        let goes_on = successor.is_some_and(|next| next.scheme() == scheme.folded() && !is_restart(next));
        layer == clip.layer && !goes_on
    }

    /// Of the markers that a clip has not come to, the one that would have used up the item in the hand.
    pub fn missed_destruction<'c>(&self, mut markers: impl Iterator<Item = &'c Marker>) -> Option<&'c Marker> {
        self.inserted?;
        markers.find(|marker| matches!(marker.action, MarkerAction::Item(ItemAction::Destroy)))
    }

    /// Forgets what was in `slot`. Returns whether that was there only for show, and is no item to keep.
    pub(super) fn release(&mut self, slot: Symbol) -> bool {
        let is_for_show = self.created.contains(&slot) || self.munition.take_if(|held| *held == slot).is_some();
        self.created.retain(|&known| known != slot);
        self.inserted.take_if(|held| *held == slot);
        is_for_show
    }

    /// Follows the items of two slots that have changed places.
    pub(super) fn swap(&mut self, first: Symbol, second: Symbol) {
        for slot in self.inserted.iter_mut().chain(&mut self.created).chain(&mut self.munition) {
            if *slot == first {
                *slot = second;
            } else if *slot == second {
                *slot = first;
            }
        }
    }
}
