//! The disk as a tool sees it: with an editor's unsaved text, and a note of what has been read.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// Its clones share their note. Paths in it are absolute.
#[derive(Clone, Default)]
pub struct Disk {
    drafts: Arc<HashMap<PathBuf, String>>,
    visited: Option<Arc<Mutex<BTreeSet<PathBuf>>>>,
    fence: Option<Arc<[PathBuf]>>,
}

impl Disk {
    /// `drafts` stand in for those files.
    pub fn watched(drafts: impl IntoIterator<Item = (PathBuf, String)>) -> Self {
        Self {
            drafts: Arc::new(drafts.into_iter().map(|(path, text)| (real(&path), text)).collect()),
            visited: Some(Arc::default()),
            fence: None,
        }
    }

    /// The same, but it reads nothing that doesn't lie under one of `roots`, once links have been followed.
    pub fn within(self, roots: &[PathBuf]) -> Self {
        Self { fence: Some(roots.iter().map(|root| real(root)).collect()), ..self }
    }

    pub(super) fn admit(&self, path: &Path) -> io::Result<()> {
        let Some(roots) = &self.fence else { return Ok(()) };
        let path = real(path);
        if roots.iter().any(|root| path.starts_with(root)) {
            return Ok(());
        }
        Err(io::Error::other("it lies outside the working folder and the folders that the command names"))
    }

    /// The files that have been asked for, and the folders that have been listed.
    pub fn visited(&self) -> BTreeSet<PathBuf> {
        self.visited
            .as_ref()
            .map(|paths| paths.lock().unwrap_or_else(PoisonError::into_inner).clone())
            .unwrap_or_default()
    }

    pub(super) fn visit(&self, path: &Path) -> Option<&String> {
        let (visited, path) = (self.visited.as_ref()?, real(path));
        let draft = self.drafts.get(&path);
        visited.lock().unwrap_or_else(PoisonError::into_inner).insert(path);
        draft
    }

    /// For a path whose links have been followed already, which takes time.
    pub(super) fn visit_real(&self, path: &Path) {
        if let Some(visited) = &self.visited {
            visited.lock().unwrap_or_else(PoisonError::into_inner).insert(dunce::simplified(path).to_owned());
        }
    }

    pub(super) fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.admit(path)?;
        match self.visit(path) {
            Some(draft) => Ok(draft.clone().into_bytes()),
            None => super::file::read_limited(std::fs::File::open(path)?),
        }
    }
}

/// The one spelling of a path.
pub fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}
