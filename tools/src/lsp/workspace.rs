//! The files of an editor: their unsaved text, and the root in whose light each is judged.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use brisance::study::check::{check, resources_around};
use brisance::{ContentBuilder, Diagnostic};
use brisance_rules::source::{Disk, File, real};

/// The search for a file that includes another looks at so many.
const MAX_CANDIDATES: usize = 2_000;
const SOURCES: [&str; 3] = ["scn", "set", "inc"];

pub struct Workspace {
    pub drafts: BTreeMap<PathBuf, String>,
    pub folders: Vec<PathBuf>,
    /// With the game that a mod lies over.
    pub extras: ContentBuilder,
}

pub struct Analysis {
    pub diagnostics: Vec<Diagnostic>,
    /// All that has been read for it.
    pub files: BTreeSet<PathBuf>,
}

impl Analysis {
    pub fn has_read(&self, path: &Path) -> bool {
        self.files.contains(path)
    }

    /// Whether it could come out otherwise now that this file has come or gone.
    pub fn would_notice(&self, path: &Path) -> bool {
        let is_among_resources = || path.ancestors().any(|folder| self.files.contains(folder));
        self.diagnostics.iter().any(|found| found.code() == "missing-file") || is_among_resources()
    }
}

impl Workspace {
    pub fn text(&self, path: &Path) -> String {
        self.drafts
            .get(path)
            .cloned()
            .or_else(|| File::Disk(path.to_owned()).text(&Default::default()).ok())
            .unwrap_or_default()
    }

    /// A file among resources is checked with them. Any other is checked by way of whatever leads to it.
    pub fn analyse(&self, path: &Path) -> Analysis {
        let is_root = has_ending(path, &["scn"]) || resources_around(path).is_some();
        let roots = if is_root { Vec::new() } else { self.roots_of(path) };
        let through = roots.iter().map(|root| self.check(root)).find(|analysis| analysis.files.contains(path));
        through.unwrap_or_else(|| self.check(path))
    }

    fn check(&self, root: &Path) -> Analysis {
        let disk = Disk::watched(self.drafts.clone());
        let diagnostics = match check(&[root.to_owned()], &self.extras.clone().on_disk(disk.clone())) {
            Ok(findings) => findings.diagnostics,
            Err(error) => error.diagnostics().to_vec(),
        };
        Analysis { diagnostics, files: disk.visited() }
    }

    /// The files that name it, or name one that does; the outermost first.
    fn roots_of(&self, path: &Path) -> Vec<PathBuf> {
        let texts: Vec<_> =
            self.candidates(path).into_iter().map(|file| (self.text(&file).to_lowercase(), file)).collect();
        let (mut found, mut turn) = (vec![path.to_owned()], 0);
        while let Some(name) =
            found.get(turn).and_then(|file| file.file_name()).map(|name| name.to_string_lossy().to_lowercase())
        {
            let naming = texts.iter().filter(|(text, file)| text.contains(&name) && !found.contains(file));
            found.extend(naming.map(|(_, file)| file.clone()).collect::<Vec<_>>());
            turn += 1;
        }
        found.drain(1..).rev().take(8).collect()
    }

    /// The open files, those beside and above it, and those of the editor's folders.
    fn candidates(&self, path: &Path) -> BTreeSet<PathBuf> {
        let list = |folder: &Path| {
            std::fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_CANDIDATES).map(|entry| entry.path())
        };
        let mut paths: Vec<_> =
            self.drafts.keys().cloned().chain(path.ancestors().skip(1).take(3).flat_map(list)).collect();
        let (mut folders, mut turn) = (self.folders.clone(), 0);
        while let Some(folder) = folders.get(turn).filter(|_| turn < MAX_CANDIDATES / 4) {
            let is_hidden = |path: &PathBuf| {
                path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.') || name == "target")
            };
            let (inner, files): (Vec<_>, Vec<_>) =
                list(folder).filter(|path| !is_hidden(path)).partition(|path| path.is_dir());
            paths.extend(files);
            folders.extend(inner);
            turn += 1;
        }
        paths
            .into_iter()
            .filter(|path| has_ending(path, &SOURCES))
            .take(MAX_CANDIDATES)
            .map(|path| real(&path))
            .collect()
    }
}

pub fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}
