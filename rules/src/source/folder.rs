//! The files of a folder, in the order in which the games mount them.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Disk, FileError};

pub(super) struct LooseFile {
    /// From the folder, in lower case.
    pub key: String,
    pub path: PathBuf,
    /// A link in a mod could show its author any file of its user.
    pub is_outside: bool,
}

struct Walk<'a> {
    disk: &'a Disk,
    fence: PathBuf,
    /// The folders that are being listed, with all links followed.
    ancestors: Vec<PathBuf>,
    files: Vec<LooseFile>,
}

/// Depth first. Files and folders form one list, sorted by their names in upper case as a Windows disk has them.
/// No link may lead out of `fence`.
pub(super) fn walk(folder: &Path, fence: &Path, disk: &Disk) -> Result<Vec<LooseFile>, FileError> {
    let real = |path: &Path| path.canonicalize().map_err(FileError::of(path));
    let mut walk = Walk { disk, fence: real(fence)?, ancestors: Vec::new(), files: Vec::new() };
    walk.enter(folder, real(folder)?, "")?;
    Ok(walk.files)
}

pub(super) fn leads_outside() -> io::Error {
    io::Error::other("a link leads out of its resource folder; name the place that it leads to as a further resource")
}

impl Walk<'_> {
    fn enter(&mut self, folder: &Path, real: PathBuf, prefix: &str) -> Result<(), FileError> {
        // A link to a folder above would never end.
        if self.ancestors.contains(&real) {
            return Ok(());
        }
        if self.ancestors.is_empty() {
            self.disk.admit(folder).map_err(FileError::of(folder))?;
        }
        self.disk.visit_real(&real);
        self.ancestors.push(real.clone());
        let is_outside = !real.starts_with(&self.fence);
        let listing = fs::read_dir(folder).map_err(FileError::of(folder))?.flatten();
        let mut entries: Vec<_> =
            listing.filter_map(|entry| Some((entry.file_name(), entry.file_type().ok()?))).collect();
        entries.sort_by_cached_key(|(name, _)| (name.to_string_lossy().to_uppercase(), name.clone()));
        for (name, sort) in entries {
            let path = folder.join(&name);
            let key = format!("{prefix}{}", name.to_string_lossy().to_lowercase());
            let target = if sort.is_symlink() { path.canonicalize().ok() } else { None };
            if target.as_ref().map_or(sort.is_file(), |target| target.is_file()) {
                let is_outside = target.map_or(is_outside, |target| !target.starts_with(&self.fence));
                self.files.push(LooseFile { key, path, is_outside });
            } else if target.as_ref().map_or(sort.is_dir(), |target| target.is_dir())
                && !key[prefix.len()..].starts_with('.')
            {
                self.enter(&path, target.unwrap_or_else(|| real.join(&name)), &format!("{key}/"))?;
            }
        }
        self.ancestors.pop();
        Ok(())
    }
}
