//! The way into the preprocessor, and the knobs that reach into it.

use std::sync::{Arc, Mutex, PoisonError};

use super::Tree;
use super::expand::Expander;
use crate::source::{Diagnostics, File, FileError, Place, Resources};
use crate::vocabulary::Dialect;

/// Reads SDL files against one set of resources.
#[derive(Clone, Default)]
pub struct Reader {
    pub resources: Resources,
    /// The names for which `(mod "name" ...)` is on.
    pub features: Vec<String>,
    pub overrides: Vec<Override>,
    /// The game that the resources are of, if that is known without looking at their words.
    pub game: Option<Dialect>,
}

/// Replaces the body of a macro, or one argument in every call of it, whatever the files say.
#[derive(Clone)]
pub struct Override {
    pub macro_name: String,
    pub argument: Option<String>,
    pub value: String,
    sightings: Arc<Mutex<Sightings>>,
}

/// What reading has met of an [`Override`].
#[derive(Clone, Default)]
pub(super) struct Sightings {
    pub replaced: Vec<Place>,
    pub alternatives: Vec<String>,
}

impl Override {
    pub fn new(macro_name: &str, argument: Option<&str>, value: &str) -> Self {
        let (macro_name, value) = (macro_name.to_owned(), value.to_owned());
        Self { macro_name, argument: argument.map(str::to_owned), value, sightings: Arc::default() }
    }

    /// The defines or calls that it has changed so far.
    pub fn replaced(&self) -> Vec<Place> {
        self.sightings().replaced.clone()
    }

    /// What it could have named instead.
    pub fn alternatives(&self) -> Vec<String> {
        self.sightings().alternatives.clone()
    }

    pub(super) fn sightings(&self) -> std::sync::MutexGuard<'_, Sightings> {
        self.sightings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Reader {
    /// Reads a file with all that it includes. Faults are noted and read past.
    pub fn read(&self, file: &File, diagnostics: &mut Diagnostics) -> Result<Tree, FileError> {
        self.read_after(&[], file, diagnostics)
    }

    /// The same, with the macros of `preludes` at hand.
    pub fn read_after(&self, preludes: &[File], file: &File, diagnostics: &mut Diagnostics) -> Result<Tree, FileError> {
        let tree = self.read_with_gaps(preludes, file, diagnostics)?;
        diagnostics.extend(tree.errors().iter().cloned());
        Ok(tree)
    }

    /// The same, but only warnings are noted. The errors stay with the tree, for the caller to judge by their gaps.
    pub fn read_with_gaps(
        &self,
        preludes: &[File],
        file: &File,
        diagnostics: &mut Diagnostics,
    ) -> Result<Tree, FileError> {
        let mut expander = Expander::new(self);
        let root = expander.load(file)?;
        let mut files = preludes.iter().map(|prelude| expander.load(prelude)).collect::<Result<Vec<_>, _>>()?;
        files.push(root);
        Ok(expander.finish(&files, diagnostics))
    }

    /// Reads `text` as if it were the contents of `file`.
    pub fn read_text(&self, file: &File, text: &str, diagnostics: &mut Diagnostics) -> Tree {
        let tree = self.read_text_with_gaps(file, text, diagnostics);
        diagnostics.extend(tree.errors().iter().cloned());
        tree
    }

    pub fn read_text_with_gaps(&self, file: &File, text: &str, diagnostics: &mut Diagnostics) -> Tree {
        let mut expander = Expander::new(self);
        let root = expander.add_file(file, &text.replace("\r\n", "\n"));
        expander.finish(&[root], diagnostics)
    }
}
