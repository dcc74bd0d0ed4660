//! Which errors in the rules can bear on a scenario: those of all that it places, and of all that this can bring about.

use brisance_rules::source::{Diagnostic, Diagnostics};

use crate::content::{Loaded, Reach};
use crate::model::Script;

/// Also reads all those kinds, so that no tick has to.
pub fn errors(script: &Script, content: &Loaded) -> Vec<Diagnostic> {
    Reach::search(content, |reach| {
        script.placements.iter().for_each(|placement| reach.meet_kind(placement.kind, placement.crew.as_deref()));
        reach.meet_level();
        reach.meet_program(&script.program);
        script.settings.ground.terrain_names().for_each(|name| reach.meet_terrain(name));
    })
}

/// The warning that there are errors elsewhere, if there are.
pub fn warning_of_others(content: &Loaded) -> Option<Diagnostic> {
    let others: Diagnostics = content.confined_errors().cloned().collect();
    let first = others.as_slice().first()?;
    let message = format!(
        "the rules have {} error(s) that bear on nothing in this scenario, such as: {}",
        others.as_slice().len(),
        first.message
    );
    let help = "`brisance check` lists them".to_owned();
    Some(Diagnostic::warning("unused-error", message).at(first.place.clone()).help(help))
}
