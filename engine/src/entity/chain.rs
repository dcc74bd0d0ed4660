//! The chain of blasts that led to an event, by which a blast that sets itself off is caught.

use std::sync::Arc;

use brisance_rules::source::Place;
use brisance_rules::vm::Site;

use super::arena::EntityId;
use super::code::Code;

/// An entity that runs the same line so often in one chain of causes is in an endless loop.
pub const LOOP_REPEATS: usize = 64;

/// Spells out one lap of a loop, from `repeated` back to it. Of the steps `between`, latest first, so many are shown.
pub fn describe_lap(repeated: &str, between: impl Iterator<Item = String>, shown: usize) -> String {
    let mut steps: Vec<_> = between.take(shown + 1).collect();
    if let Some(last) = steps.get_mut(shown) {
        *last = "...".to_owned();
    }
    let steps = steps.iter().rev().map(String::as_str);
    [repeated].into_iter().chain(steps).chain([repeated]).collect::<Vec<_>>().join(" -> ")
}

/// The line by which an entity set off a blast, and the blasts before it. A timer or a contact starts a new chain.
pub struct BlastChain {
    entity: EntityId,
    code: Code,
    earlier: Option<Arc<BlastChain>>,
}

impl BlastChain {
    pub fn new(entity: EntityId, site: Site, earlier: Option<Arc<Self>>) -> Self {
        Self { entity, code: Code::at(site), earlier }
    }

    pub fn place(&self) -> &Place {
        self.code.site().place()
    }

    /// The links before this one, latest first.
    pub fn ancestors(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(self.earlier.as_deref(), |link| link.earlier.as_deref())
    }

    /// Whether both are the same entity running the same line.
    pub fn repeats(&self, other: &Self) -> bool {
        (self.entity, self.code.address) == (other.entity, other.code.address)
            && Arc::ptr_eq(&self.code.program, &other.code.program)
    }

    pub fn entity(&self) -> EntityId {
        self.entity
    }
}

/// A row of ten thousand barrels makes a chain that a recursive drop couldn't take.
impl Drop for BlastChain {
    fn drop(&mut self) {
        let mut next = self.earlier.take();
        while let Some(mut link) = next.and_then(Arc::into_inner) {
            next = link.earlier.take();
        }
    }
}
