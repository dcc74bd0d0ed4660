//! Places in compiled code that a world comes back to in a later phase or tick.

use std::sync::Arc;

use brisance_rules::vm::{Address, Program, Site};

/// An action that is waiting to run its nested actions. It keeps its program alive through a reload.
#[derive(Clone, Default)]
pub struct Code {
    pub program: Arc<Program>,
    pub address: Address,
}

impl Code {
    pub fn at(site: Site) -> Self {
        Self { program: site.program.clone(), address: site.address }
    }

    pub fn site(&self) -> Site<'_> {
        Site { program: &self.program, address: self.address }
    }
}
