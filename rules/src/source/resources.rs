//! Folders and archives laid over each other, as a game lays mods over its own files.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, io};

use zip::ZipArchive;

use super::file::{read_limited, too_large};
use super::{Disk, FileError};

const MAX_ENTRIES: usize = 1_000_000;
/// An archive unpacks to so many times its size at most, beyond the first [`SMALL_ARCHIVE`] bytes.
const MAX_SWELLING: u128 = 100;
const SMALL_ARCHIVE: u128 = 256 << 20;

/// One tree of files, in which a later layer's file replaces an earlier one of the same path.
#[derive(Clone, Default)]
pub struct Resources {
    entries: BTreeMap<String, Entry>,
    layers: u32,
    pub disk: Disk,
}

#[derive(Clone)]
struct Entry {
    layer: u32,
    store: Store,
}

#[derive(Clone)]
enum Store {
    Loose(PathBuf),
    /// A link in a mod could show its author any file of its user.
    Outside(PathBuf),
    Packed {
        pak: Arc<Pak>,
        index: usize,
    },
    Memory {
        name: String,
        bytes: Arc<[u8]>,
    },
}

struct Pak {
    path: PathBuf,
    archive: Mutex<ZipArchive<io::BufReader<fs::File>>>,
}

impl Resources {
    /// Lays a folder or a `.pak` over what is there. A game's or a mod's folder may be named with
    /// or without its `resource` level.
    pub fn add(&mut self, path: &Path) -> Result<(), FileError> {
        self.layers += 1;
        if !path.is_dir() {
            return self.add_pak(path, "");
        }
        let inner = list(path)?.into_iter().find(|p| p.is_dir() && lower_name(p) == "resource");
        let root = inner.as_deref().unwrap_or(path);
        let mut files = Vec::new();
        walk(root, "", &mut Vec::new(), &mut files)?;
        let fence = path.canonicalize().map_err(|cause| failure(path, cause))?;
        for Found { key, path, .. } in files.extract_if(.., |file| !file.real.starts_with(&fence)) {
            if key.ends_with(".pak") {
                return Err(failure(&path, leads_outside()));
            }
            self.insert(key, Store::Outside(path));
        }
        let (paks, loose): (Vec<_>, Vec<_>) =
            files.into_iter().map(|file| (file.key, file.path)).partition(|(key, _)| key.ends_with(".pak"));
        for (key, pak) in paks {
            self.add_pak(&pak, key.rfind('/').map_or("", |slash| &key[..=slash]))?;
        }
        let folders: std::collections::BTreeSet<_> =
            loose.iter().filter_map(|(_, file)| file.parent()).chain([root]).collect();
        folders.into_iter().for_each(|folder| _ = self.disk.visit(folder));
        for (key, file) in loose {
            self.insert(key, Store::Loose(file));
        }
        Ok(())
    }

    /// Adds a file that isn't on disk. Messages call it `name`.
    pub fn add_memory(&mut self, path: &str, name: String, bytes: &[u8]) {
        self.layers += 1;
        self.insert(normalise(path), Store::Memory { name, bytes: bytes.into() });
    }

    pub fn contains(&self, path: &str) -> bool {
        self.entries.contains_key(&normalise(path))
    }

    /// The paths that start with `prefix`: earlier layers first, then by name.
    pub fn under(&self, prefix: &str) -> Vec<&str> {
        let from_prefix = self.entries.range(prefix.to_owned()..);
        let mut found: Vec<_> = from_prefix.take_while(|(path, _)| path.starts_with(prefix)).collect();
        found.sort_by_key(|(_, entry)| entry.layer);
        found.into_iter().map(|(path, _)| path.as_str()).collect()
    }

    pub(super) fn name_of(&self, path: &str) -> String {
        match self.entries.get(path).map(|entry| &entry.store) {
            Some(Store::Loose(file) | Store::Outside(file)) => file.display().to_string(),
            Some(Store::Packed { pak, .. }) => format!("{}/{path}", pak.path.display()),
            Some(Store::Memory { name, .. }) => name.clone(),
            None => path.to_owned(),
        }
    }

    pub(super) fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        match &self.entries.get(path).ok_or(io::ErrorKind::NotFound)?.store {
            Store::Loose(file) => self.disk.read(file),
            Store::Outside(_) => Err(leads_outside()),
            Store::Packed { pak, index } => {
                let mut archive = pak.archive.lock().unwrap_or_else(PoisonError::into_inner);
                let entry = archive.by_index(*index)?;
                let size = entry.size();
                // One byte more lets the checksum be tested, and shows an entry that lies about its size.
                let bytes = read_limited(entry.take(size.saturating_add(1)))?;
                (bytes.len() as u64 == size)
                    .then_some(bytes)
                    .ok_or_else(|| io::Error::other("its size isn't what the archive says"))
            }
            Store::Memory { bytes, .. } => Ok(bytes.to_vec()),
        }
    }

    fn insert(&mut self, path: String, store: Store) {
        self.entries.insert(path, Entry { layer: self.layers, store });
    }

    /// An archive's entries count from the folder that it lies in, unless they already name it.
    fn add_pak(&mut self, path: &Path, folder: &str) -> Result<(), FileError> {
        self.disk.visit(path);
        let file = fs::File::open(path).map_err(|cause| failure(path, cause))?;
        let size = file.metadata().map_or(0, |known| known.len());
        let mut archive = ZipArchive::new(io::BufReader::new(file))
            .map_err(|cause| failure(path, io::Error::other(format!("it isn't a sound zip archive ({cause})"))))?;
        let unpacked = archive.decompressed_size().unwrap_or_else(|| {
            (0..archive.len()).map(|index| archive.by_index_raw(index).map_or(0, |entry| entry.size().into())).sum()
        });
        if archive.len() > MAX_ENTRIES || unpacked > SMALL_ARCHIVE + MAX_SWELLING * u128::from(size) {
            let why = format!(
                "it has more than {MAX_ENTRIES} entries, or unpacks to more than {MAX_SWELLING} times its size"
            );
            return Err(failure(path, too_large(why)));
        }
        let names: Vec<_> = (0..archive.len())
            .filter_map(|index| Some((index, archive.name_for_index(index)?)))
            .filter(|(_, name)| !name.ends_with(['/', '\\']))
            .map(|(index, name)| (index, normalise(name)))
            .filter(|(_, name)| !name.starts_with("../"))
            .collect();
        let pak = Arc::new(Pak { path: path.to_owned(), archive: Mutex::new(archive) });
        for (index, name) in names {
            let name = name.strip_prefix("resource/").unwrap_or(&name);
            let key = if name.starts_with(folder) { name.to_owned() } else { format!("{folder}{name}") };
            self.insert(key, Store::Packed { pak: pak.clone(), index });
        }
        Ok(())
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

struct Found {
    key: String,
    path: PathBuf,
    /// With all links followed.
    real: PathBuf,
}

fn leads_outside() -> io::Error {
    io::Error::other("a link leads out of its resource folder; name the place that it leads to as a further resource")
}

fn walk(folder: &Path, prefix: &str, ancestors: &mut Vec<PathBuf>, files: &mut Vec<Found>) -> Result<(), FileError> {
    let real = folder.canonicalize().map_err(|cause| failure(folder, cause))?;
    // A link to a folder above would never end.
    if ancestors.contains(&real) {
        return Ok(());
    }
    ancestors.push(real.clone());
    for path in list(folder)? {
        let name = lower_name(&path);
        if path.is_file() {
            let real = if path.is_symlink() { path.canonicalize().unwrap_or_default() } else { real.join(&name) };
            files.push(Found { key: format!("{prefix}{name}"), path, real });
        } else if path.is_dir() && !name.starts_with('.') {
            walk(&path, &format!("{prefix}{name}/"), ancestors, files)?;
        }
    }
    ancestors.pop();
    Ok(())
}

fn list(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let entries = fs::read_dir(folder).map_err(|cause| failure(folder, cause))?;
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort_by_cached_key(|path| (lower_name(path), path.clone()));
    Ok(paths)
}

fn lower_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn failure(path: &Path, cause: io::Error) -> FileError {
    FileError { name: path.display().to_string(), cause }
}
