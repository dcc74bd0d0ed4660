//! Errors in rules, and what they can bear on. A real mod has some, most of them far from what a run is about.

use brisance_rules::Tags;
use brisance_rules::source::{Diagnostic, Diagnostics};

use super::Loaded;

/// No run goes on past one of these.
const FATAL: [&str; 4] = ["limit", "bad-knob", "bad-host-word", "bad-scenario"];

impl Loaded {
    /// The errors that lie within one pattern, `{entity}` or `{round}`.
    pub fn confined_errors(&self) -> impl Iterator<Item = &Diagnostic> {
        let patterns = self.rules.patterns.iter().chain(&self.terrain_rules.patterns);
        patterns.flat_map(|pattern| &pattern.errors).chain(self.catalog.errors())
    }

    /// The errors in the rules of an entity with those props, unless what has them is left out.
    pub fn errors_in_rules_of(&self, props: &Tags) -> Vec<Diagnostic> {
        if self.keeps_going {
            return Vec::new();
        }
        self.general_errors
            .iter()
            .chain(self.rules.matching(props).flat_map(|pattern| &pattern.errors))
            .cloned()
            .collect()
    }

    /// With `--keep-going`, turns errors into warnings of what is left out.
    pub fn pass_over(&self, diagnostics: Diagnostics) -> Diagnostics {
        if !self.keeps_going {
            return diagnostics;
        }
        diagnostics
            .into_iter()
            .map(|fault| if FATAL.contains(&fault.code) { fault } else { fault.left_out() })
            .collect()
    }
}
