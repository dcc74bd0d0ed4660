//! What can be said against a scenario, or against a name in it, before it runs.

use brisance_rules::lint::is_allowed;
use brisance_rules::source::{Diagnostic as Fault, File, Place};

use super::{Scenario, lints};
use crate::Diagnostic;

impl Scenario {
    /// What the lints find in its own files, as against its resources. It must have been loaded `annotated`.
    pub fn lint_own_rules(&self) -> Vec<Diagnostic> {
        let is_on_disk = |place: &Place| matches!(place.sibling(""), File::Disk(_));
        let is_own = |place: &Place| is_on_disk(place) || place.chain().any(|(call, _)| is_on_disk(&call));
        let counts = |fault: &Fault| fault.place.as_ref().is_some_and(|at| is_own(at) && !is_allowed(fault.code, at));
        lints::lint(&self.content.0, Some(&self.script), false).into_iter().filter(counts).map(Diagnostic).collect()
    }

    /// Whether a message can bring in an entity with a name of its own, which no other's name is the start of.
    pub fn can_add_names(&self) -> bool {
        let content = &self.content.0;
        let adds = |message: &brisance_rules::Message| matches!(message.command.folded(), "spawn" | "create");
        content.changes_state(&self.script) || content.messages(&self.script).any(adds)
    }
}
