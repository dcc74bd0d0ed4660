//! Folders and archives laid over each other, as a game lays mods over its own files.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use smallvec::SmallVec;

use super::folder::{LooseFile, leads_outside, walk};
use super::pak::{Pak, PakEntry};
use super::{Disk, FileError};

/// One index of paths, in which a file that is mounted later replaces an earlier one. Cloning it is cheap.
#[derive(Clone, Default)]
pub struct Resources {
    /// Each path with all that was mounted there, oldest first.
    index: Arc<BTreeMap<String, SmallVec<[Version; 1]>>>,
    layer: u32,
    view: View,
    pub disk: Disk,
}

#[derive(Clone)]
struct Version {
    layer: u32,
    store: Store,
}

#[derive(Clone)]
enum Store {
    Loose(PathBuf),
    /// A loose file of a sort that the game leaves out.
    Skipped(PathBuf),
    /// Behind a link that leads out of its folder.
    Outside(PathBuf),
    Packed(Arc<Pak>, PakEntry),
    Memory {
        name: Arc<str>,
        bytes: Arc<[u8]>,
    },
    /// By the file of that name.
    Deleted(Arc<str>),
}

/// Which version of a file counts.
#[derive(Clone, Copy, Default, PartialEq)]
enum View {
    #[default]
    Game,
    WithSkipped,
    /// What that layer left, or else what first came after it.
    Original(u32),
}

/// Where a path's file comes from.
pub struct Origin {
    /// The archive, or the loose file. `None` if it has been deleted.
    pub source: Option<String>,
    pub deleted_by: Option<String>,
    /// The sources of the files that were mounted there before, latest first.
    pub hides: Vec<String>,
}

impl Resources {
    /// What is added from now on belongs to the next game or mod.
    pub fn begin_layer(&mut self) {
        self.layer += 1;
    }

    /// Mounts the files and archives under `folder`. No link may lead out of `fence`. `skips` is asked of each path.
    pub fn add_folder(&mut self, folder: &Path, fence: &Path, skips: impl Fn(&str) -> bool) -> Result<(), FileError> {
        for LooseFile { key, path, is_outside } in walk(folder, fence, &self.disk)? {
            if skips(&key) && !is_outside {
                self.insert(key, Store::Skipped(path));
            } else if !key.ends_with(".pak") {
                self.insert(key, if is_outside { Store::Outside(path) } else { Store::Loose(path) });
            } else if is_outside {
                return Err(FileError::outside(&path));
            } else {
                let own_folder = key.rfind('/').map_or("", |slash| &key[..=slash]);
                self.add_pak(&path, |name| format!("{own_folder}{name}"))?;
            }
        }
        Ok(())
    }

    /// Mounts an archive. `place` gives the path for each entry's name.
    pub fn add_pak(&mut self, path: &Path, mut place: impl FnMut(&str) -> String) -> Result<(), FileError> {
        self.disk.admit(path).map_err(FileError::of(path))?;
        self.disk.visit(path);
        let (pak, entries) = Pak::open(path).map_err(FileError::of(path))?;
        let pak = Arc::new(pak);
        for (name, entry) in entries {
            let name = normalise(&name);
            if !name.starts_with("../") {
                self.insert(place(&name), Store::Packed(pak.clone(), entry));
            }
        }
        Ok(())
    }

    /// Adds a file that isn't on disk, as a layer of its own. Messages call it `name`.
    pub fn add_memory(&mut self, path: &str, name: String, bytes: &[u8]) {
        self.begin_layer();
        self.insert(normalise(path), Store::Memory { name: name.into(), bytes: bytes.into() });
    }

    /// Removes a file, or a whole folder if `path` ends in a slash. `by` names the file that says so.
    pub fn delete(&mut self, path: &str, by: &str) {
        let key = normalise(path);
        let doomed: Vec<_> = if path.ends_with(['/', '\\']) {
            self.under(format!("{key}/").trim_start_matches('/')).into_iter().map(str::to_owned).collect()
        } else {
            self.contains(&key).then_some(key).into_iter().collect()
        };
        let tombstone = Store::Deleted(by.into());
        doomed.into_iter().for_each(|key| self.insert(key, tombstone.clone()));
    }

    /// Moves a file. Returns whether there was one.
    pub fn rename(&mut self, from: &str, to: &str, by: &str) -> bool {
        let Some(Version { store, .. }) = self.find(&normalise(from)).cloned() else { return false };
        self.delete(from, by);
        self.insert(normalise(to), store);
        true
    }

    pub fn contains(&self, path: &str) -> bool {
        self.find(&normalise(path)).is_some()
    }

    /// The paths that start with `prefix`: earlier layers first, then by name.
    pub fn under(&self, prefix: &str) -> Vec<&str> {
        let from_prefix = self.index.range(prefix.to_owned()..).take_while(|(path, _)| path.starts_with(prefix));
        let mut found: Vec<_> = from_prefix.filter_map(|(path, all)| Some((self.pick(all)?.layer, &**path))).collect();
        found.sort_by_key(|(layer, _)| *layer);
        found.into_iter().map(|(_, path)| path).collect()
    }

    /// The first layer that has brought one of `paths`.
    pub fn first_layer_with(&self, paths: &[&str]) -> Option<u32> {
        paths.iter().filter_map(|path| Some(self.index.get(*path)?.first()?.layer)).min()
    }

    /// The same resources without what later layers have replaced or deleted. `None` if there are no later ones.
    pub fn as_left_by(&self, layer: u32) -> Option<Self> {
        (layer < self.layer).then(|| Self { view: View::Original(layer), ..self.clone() })
    }

    /// The same resources with the loose files that the game leaves out.
    pub fn with_skipped(&self) -> Self {
        Self { view: View::WithSkipped, ..self.clone() }
    }

    /// `None` if nothing was ever mounted there.
    pub fn origin(&self, path: &str) -> Option<Origin> {
        let stores = self.index.get(&normalise(path))?.iter().rev().map(|version| &version.store);
        let mut stores = stores.filter(|store| !matches!(store, Store::Skipped(_)));
        let latest = stores.next()?;
        let deleted_by = if let Store::Deleted(by) = latest { Some(by.to_string()) } else { None };
        Some(Origin { source: latest.source(), deleted_by, hides: stores.filter_map(Store::source).collect() })
    }

    pub(super) fn name_of(&self, path: &str) -> String {
        match self.find(path).map(|version| &version.store) {
            Some(Store::Packed(pak, _)) => format!("{}/{path}", pak.path.display()),
            other => other.and_then(Store::source).unwrap_or_else(|| path.to_owned()),
        }
    }

    pub(super) fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let latest = || self.index.get(path)?.last();
        let gone = |why: String| Err(io::Error::new(io::ErrorKind::NotFound, why));
        match &self.find(path).or_else(latest).ok_or(io::ErrorKind::NotFound)?.store {
            Store::Skipped(_) if self.view != View::WithSkipped => {
                gone("the game leaves out a loose file of this sort".into())
            }
            Store::Loose(file) | Store::Skipped(file) => self.disk.read(file),
            Store::Outside(_) => Err(leads_outside()),
            Store::Packed(pak, entry) => pak.read(*entry),
            Store::Memory { bytes, .. } => Ok(bytes.to_vec()),
            Store::Deleted(by) => gone(format!("\"{by}\" deletes it")),
        }
    }

    fn find(&self, path: &str) -> Option<&Version> {
        self.pick(self.index.get(path)?)
    }

    fn pick<'v>(&self, versions: &'v [Version]) -> Option<&'v Version> {
        let counts = |version: &&Version| self.view == View::WithSkipped || !matches!(version.store, Store::Skipped(_));
        let mut versions = versions.iter().filter(counts);
        let version = match self.view {
            View::Original(layer) => {
                versions.clone().rfind(|version| version.layer <= layer).or_else(|| versions.next())
            }
            _ => versions.next_back(),
        };
        version.filter(|version| !matches!(version.store, Store::Deleted(_)))
    }

    fn insert(&mut self, path: String, store: Store) {
        Arc::make_mut(&mut self.index).entry(path).or_default().push(Version { layer: self.layer, store });
    }
}

impl Store {
    fn source(&self) -> Option<String> {
        match self {
            Self::Loose(file) | Self::Skipped(file) | Self::Outside(file) => Some(file.display().to_string()),
            Self::Packed(pak, _) => Some(pak.path.display().to_string()),
            Self::Memory { name, .. } => Some(name.to_string()),
            Self::Deleted(_) => None,
        }
    }
}

/// Lower case, forward slashes, no dots. A path that climbs above the root keeps its `..`, and
/// so names nothing: a mod can't reach outside the resources.
pub(super) fn normalise(path: &str) -> String {
    let lower = path.to_lowercase();
    let mut parts = Vec::new();
    for part in lower.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
