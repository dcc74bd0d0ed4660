//! Which entities pass through each other.

use brisance_rules::vocabulary::CollisionGroups;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

/// Entities are named by their owners.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CollisionFilter {
    /// Pieces that still overlap what they came from, each with the owner of that. A family's
    /// members pass through each other.
    pub(super) families: FxHashMap<u64, u64>,
    /// The pairs that are coupled, each with the lesser owner first.
    pub(super) coupled: FxHashSet<[u64; 2]>,
    /// The memberships of each entity that doesn't have the usual groups, and the groups that it meets.
    groups: FxHashMap<u64, [u32; 2]>,
}

impl CollisionFilter {
    pub fn groups(&self, owner: u64) -> Option<CollisionGroups> {
        self.groups.get(&owner).map(|&[memberships, meets]| CollisionGroups { memberships, meets })
    }

    pub fn set_groups(&mut self, owner: u64, groups: CollisionGroups) {
        if groups == CollisionGroups::default() {
            self.groups.remove(&owner);
        } else {
            self.groups.insert(owner, [groups.memberships, groups.meets]);
        }
    }

    pub(super) fn pass_through_each_other(&self, owners: [u64; 2]) -> bool {
        let [first, second] = owners.map(|owner| self.families.get(&owner).copied().unwrap_or(owner));
        first == second || self.are_kept_apart(owners)
    }

    /// Whether a coupling or their groups have them pass.
    pub(super) fn are_kept_apart(&self, [a, b]: [u64; 2]) -> bool {
        let groups = |owner| self.groups(owner).unwrap_or_default();
        self.coupled.contains(&[a.min(b), a.max(b)]) || !groups(a).collide_with(groups(b))
    }
}
