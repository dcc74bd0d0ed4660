//! The faults and doubts that come up while a world runs.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::source::{Diagnostic, Diagnostics, Place};
use rustc_hash::FxHashSet;

use crate::error::{Error, Outcome};

const MAX_FAULTS_PER_STEP: usize = 20;

#[derive(Clone, Default)]
pub struct Findings {
    faults: Diagnostics,
    warnings: Vec<crate::Diagnostic>,
    warned: FxHashSet<(&'static str, Symbol)>,
    /// The warnings that the user has had already, from loading.
    known: Arc<[crate::Diagnostic]>,
}

impl Findings {
    /// Keeps a fault for the end of the step, so that the world can go on.
    #[inline]
    pub fn survive(&mut self, outcome: Outcome) {
        if let Err(fault) = outcome {
            self.keep_fault(*fault);
        }
    }

    /// A line that fails for one entity tends to fail for all, and is told once.
    #[cold]
    fn keep_fault(&mut self, fault: Diagnostic) {
        let identity = |fault: &Diagnostic| (fault.code, fault.place.as_ref().map(|place| format!("{place:?}")));
        let known = self.faults.as_slice();
        if known.len() < MAX_FAULTS_PER_STEP && known.iter().all(|known| identity(known) != identity(&fault)) {
            self.faults.push(fault);
        }
    }

    pub fn take_faults(&mut self) -> Result<(), Error> {
        if self.faults.has_errors() { Err(Error::new(std::mem::take(&mut self.faults))) } else { Ok(()) }
    }

    /// Warns once for each code and subject.
    pub fn warn(&mut self, code: &'static str, subject: Symbol, warning: impl FnOnce() -> Diagnostic) {
        if self.warned.insert((code, subject)) {
            self.warnings.push(crate::Diagnostic(warning().demoted()));
        }
    }

    /// Passes on what loading a kind or a round found, once.
    pub fn warn_of_all(&mut self, subject: Symbol, faults: &[Diagnostic]) {
        if !faults.is_empty() && self.warned.insert(("loaded", subject)) {
            let is_new = |fault: &&Diagnostic| !self.known.iter().any(|known| known.0.message == fault.message);
            self.warnings.extend(faults.iter().filter(is_new).map(|fault| crate::Diagnostic(fault.clone().demoted())));
        }
    }

    pub fn take_warnings(&mut self) -> Vec<crate::Diagnostic> {
        std::mem::take(&mut self.warnings)
    }

    /// Notes the warnings that the user has had already, so that they aren't repeated.
    pub fn set_known(&mut self, known: &[crate::Diagnostic]) {
        self.known = known.into();
    }

    /// Whether loading has drawn that warning there.
    pub fn knows_of(&self, code: &str, place: Option<&Place>) -> bool {
        let line = |place: Option<&Place>| place.map(Place::to_string);
        self.known.iter().any(|known| known.0.code == code && line(known.0.place.as_ref()) == line(place))
    }
}
