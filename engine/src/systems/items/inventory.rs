//! How many of each item an entity has put away.

use brisance_rules::Symbol;

/// Items and their counts, in the order in which they came. No count is 0.
#[derive(Clone, Default)]
pub struct Inventory(Vec<(Symbol, u32)>);

impl Inventory {
    pub fn as_slice(&self) -> &[(Symbol, u32)] {
        &self.0
    }

    pub fn count(&self, item: Symbol) -> u32 {
        self.0.iter().find(|(known, _)| *known == item).map_or(0, |(_, count)| *count)
    }

    /// Adds items, or with a negative `change` takes as many as there are. Returns the new count.
    pub fn add(&mut self, item: Symbol, change: i64) -> u32 {
        let count = i64::from(self.count(item)).saturating_add(change).clamp(0, u32::MAX.into()) as u32;
        crate::entity::assign(&mut self.0, item, (count > 0).then_some(count));
        count
    }
}

impl From<Vec<(Symbol, u32)>> for Inventory {
    fn from(counts: Vec<(Symbol, u32)>) -> Self {
        Self(counts)
    }
}
