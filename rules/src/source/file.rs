//! The address of one file, on disk or among the resources.

use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::{fmt, fs};

use super::resources::normalise;
use super::{Resources, encoding};

/// The largest file that is read, in bytes.
const MAX_FILE_SIZE: u64 = 64 << 20;

/// Where a file is looked for. Either way, paths are blind to case and to the kind of slash.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum File {
    Disk(PathBuf),
    /// A path from the root of the [`Resources`], as [`File::resource`] spells it.
    Resource(String),
}

/// Why a file couldn't be read.
#[derive(Debug)]
pub struct FileError {
    pub name: String,
    pub cause: io::Error,
}

impl FileError {
    pub fn of(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self { name: path.display().to_string(), cause }
    }

    pub fn outside(path: &Path) -> Self {
        Self::of(path)(super::folder::leads_outside())
    }

    pub fn code(&self) -> &'static str {
        if self.cause.kind() == io::ErrorKind::FileTooLarge { "limit" } else { "missing-file" }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cause.kind() {
            io::ErrorKind::NotFound if let Some(why) = self.cause.get_ref() => {
                write!(f, "there is no file \"{}\": {why}", self.name)
            }
            io::ErrorKind::NotFound => write!(f, "there is no file \"{}\"", self.name),
            _ => write!(f, "can't read \"{}\": {}", self.name, self.cause),
        }
    }
}

impl File {
    pub fn resource(path: &str) -> Self {
        Self::Resource(normalise(path))
    }

    /// The file that `path` means when it is written in this one: relative to it, or from the
    /// root of the resources if it starts with a slash.
    pub fn sibling(&self, path: &str) -> Self {
        match self {
            _ if path.starts_with(['/', '\\']) => Self::resource(path),
            Self::Resource(own) => Self::resource(&format!("{own}/../{path}")),
            Self::Disk(own) => Self::Disk(Self::path_beside(own, path)),
        }
    }

    /// The place on disk that `path` means when it is written in the file `own`.
    pub fn path_beside(own: &Path, path: &str) -> PathBuf {
        Self::path_within(own.parent().unwrap_or(Path::new("")), path)
    }

    /// The place on disk that `path` means when it counts from `folder`.
    pub fn path_within(folder: &Path, path: &str) -> PathBuf {
        let mut found = folder.to_owned();
        for part in Path::new(&path.replace('\\', "/")).components() {
            match part {
                Component::Normal(name) if !found.join(name).exists() => {
                    let spelling = spelling_in(&found, &name.to_string_lossy());
                    found.push(spelling.as_deref().unwrap_or(name));
                }
                Component::CurDir => {}
                _ => found.push(part),
            }
        }
        found
    }

    /// How to call the file in a message: a path that an editor can open, where there is one.
    pub fn name(&self, resources: &Resources) -> String {
        match self {
            Self::Disk(path) => path.display().to_string(),
            Self::Resource(path) => resources.name_of(path),
        }
    }

    pub fn exists(&self, resources: &Resources) -> bool {
        match self {
            Self::Disk(path) => path.is_file(),
            Self::Resource(path) => resources.contains(path),
        }
    }

    /// Taking this for a folder: the files in the folders in it, by name.
    pub fn grandchildren(&self, resources: &Resources) -> Vec<Self> {
        let list =
            |folder: &Path| fs::read_dir(folder.join(".")).into_iter().flatten().flatten().map(|entry| entry.path());
        match self {
            Self::Resource(folder) => resources.under(&format!("{folder}/")).into_iter().map(Self::resource).collect(),
            Self::Disk(folder) => {
                let mut paths: Vec<_> = list(folder).flat_map(|inner| list(&inner).collect::<Vec<_>>()).collect();
                paths.sort();
                paths
                    .into_iter()
                    .map(|path| Self::Disk(path.components().filter(|part| *part != Component::CurDir).collect()))
                    .collect()
            }
        }
    }

    pub fn bytes(&self, resources: &Resources) -> Result<Vec<u8>, FileError> {
        let bytes = match self {
            Self::Disk(path) => resources.disk.read(path),
            Self::Resource(path) => resources.read(path),
        };
        bytes.map_err(|cause| FileError { name: self.name(resources), cause })
    }

    pub fn text(&self, resources: &Resources) -> Result<String, FileError> {
        self.bytes(resources).map(|bytes| encoding::decode(&bytes))
    }
}

/// How the entry of `folder` that is `name`, but for case, is really spelt.
fn spelling_in(folder: &Path, name: &str) -> Option<std::ffi::OsString> {
    let wanted = name.to_lowercase();
    let entries = fs::read_dir(folder.join(".")).ok()?.flatten();
    entries.map(|entry| entry.file_name()).filter(|n| n.to_string_lossy().to_lowercase() == wanted).min()
}

pub(super) fn read_limited(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_SIZE {
        return Err(too_large(format!("it is larger than {} MB", MAX_FILE_SIZE >> 20)));
    }
    Ok(bytes)
}

pub(crate) fn too_large(why: String) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, why)
}
