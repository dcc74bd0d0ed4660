//! The chain of blasts that led to an event, by which a blast that sets itself off is caught.

use std::sync::Arc;

use brisance_rules::source::Place;
use brisance_rules::vm::Site;

use super::EntityId;
use super::code::Code;

/// One line that one entity ran. A timer or a contact starts a new chain.
pub struct Cause {
    entity: EntityId,
    code: Code,
    earlier: Option<Arc<Cause>>,
}

impl Cause {
    pub fn new(entity: EntityId, site: Site, earlier: Option<Arc<Cause>>) -> Self {
        Self { entity, code: Code::at(site), earlier }
    }

    pub fn place(&self) -> &Place {
        self.code.site().place()
    }

    /// The causes before it, latest first.
    pub fn ancestors(&self) -> impl Iterator<Item = &Cause> {
        std::iter::successors(self.earlier.as_deref(), |cause| cause.earlier.as_deref())
    }

    pub fn repeats(&self, other: &Cause) -> bool {
        (self.entity, self.code.address) == (other.entity, other.code.address)
            && Arc::ptr_eq(&self.code.program, &other.code.program)
    }

    pub fn entity(&self) -> EntityId {
        self.entity
    }
}

/// A row of ten thousand barrels makes a chain that a recursive drop couldn't take.
impl Drop for Cause {
    fn drop(&mut self) {
        let mut next = self.earlier.take();
        while let Some(mut cause) = next.and_then(Arc::into_inner) {
            next = cause.earlier.take();
        }
    }
}
