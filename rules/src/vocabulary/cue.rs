//! Cues.

use std::sync::Arc;

use super::Argument;

/// A word that goes to the host as it was written.
#[derive(Clone, Debug)]
pub struct Cue {
    pub name: &'static str,
    pub args: Arc<[Argument]>,
}
