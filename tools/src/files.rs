//! Reading and writing files so that none is lost. Every output of every command goes through here.
//!
//! Files are told apart by their identity on the disk, so that no link and no other spelling of a path hides one.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use brisance_rules::source::{self, Disk, real};
use same_file::Handle;

use crate::output::{self, Failure};

/// A slip of the shell's completion mustn't cost a user a source file, even one that this call doesn't read.
const SOURCES: [&str; 15] =
    ["scn", "set", "inc", "def", "ext", "mdl", "vol", "pak", "zen", "mds", "pmd", "cfg", "weapon", "ammo", "pattern"];
const MAX_LINKS: usize = 40;
const MAX_SAVED_SIZE: u64 = 1 << 30;

static LEDGER: LazyLock<Mutex<Ledger>> = LazyLock::new(|| Mutex::new(Ledger::new()));

/// The files that this call has touched.
struct Ledger {
    /// Notes what the engine reads.
    disk: Disk,
    read: Vec<PathBuf>,
    written: Vec<PathBuf>,
}

/// An output that is being written. A file stays as it was until [`Draft::keep`].
pub struct Draft {
    path: PathBuf,
    file: BufWriter<File>,
    /// A pipe, a device or one of the standard streams, which gets the bytes as they come.
    is_stream: bool,
}

impl Ledger {
    fn new() -> Self {
        Self { disk: Disk::watched([]), read: Vec::new(), written: Vec::new() }
    }
}

fn ledger() -> MutexGuard<'static, Ledger> {
    LEDGER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The disk for the engine to read from.
pub fn disk() -> Disk {
    ledger().disk.clone()
}

/// Keeps the outputs off a file that the command reads by itself.
pub fn note_input(path: &Path) {
    ledger().read.push(path.to_owned());
}

/// For a command that does its work again.
pub fn start_over() {
    *ledger() = Ledger::new();
}

pub fn is_same(a: &Path, b: &Path) -> bool {
    // Only files are opened, since opening a pipe waits for its other end.
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}

/// Finds out, between loading and the work, whether the results could all be saved.
pub fn ensure_writable<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<(), Failure> {
    let mut seen = Vec::<PathBuf>::new();
    for path in paths.into_iter().filter(|path| !is_stream(path)) {
        let target = target_of(path).map_err(Failure::writing(path))?;
        refuse_loss(path, &target)?;
        if seen.iter().any(|other| *other == target || is_same(other, &target)) {
            return Err(named_twice(path));
        }
        // A new file is written beside an old one, so the folder has to allow it too.
        tempfile::tempfile_in(folder_of(&target)).map_err(Failure::writing(path))?;
        if target.exists() {
            File::options().append(true).open(&target).map_err(Failure::writing(path))?;
        }
        seen.push(target);
    }
    Ok(())
}

pub fn save(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let mut draft = Draft::new(path)?;
    draft.write_all(bytes).map_err(Failure::writing(path))?;
    draft.keep()
}

pub fn save_json(path: &Path, body: &impl serde::Serialize) -> Result<(), Failure> {
    let mut draft = Draft::new(path)?;
    output::write_json(&mut draft, body).map_err(Failure::writing(path))?;
    draft.keep()
}

/// Where the result of an interrupted command goes: it doesn't replace a file, which may be a complete one.
pub fn place_for_partial(path: &Path) -> PathBuf {
    if is_stream(path) || !path.exists() {
        return path.to_owned();
    }
    let numbered = |number: u32| {
        let mark = if number == 1 { "partial".to_owned() } else { format!("partial-{number}") };
        path.with_extension(mark).with_added_extension(path.extension().unwrap_or_default())
    };
    let free = (1..).map(numbered).find(|path| path.symlink_metadata().is_err()).expect("no folder holds them all");
    output::note(&format!("\"{}\" is left as it is; the partial result is in \"{}\"", path.display(), free.display()));
    free
}

/// Reads a JSON document that an earlier call has saved as `what`.
pub fn open<T: serde::de::DeserializeOwned>(path: &Path, what: &str) -> Result<T, Failure> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: Option<u64>,
    }

    let refuse = |why: String| Failure::call(format!("can't read \"{}\" as {what}: {why}", path.display()));
    let text = source::decode(&read(path).map_err(|cause| refuse(cause.to_string()))?);
    match serde_json::from_str::<Header>(&text).map_err(|cause| refuse(cause.to_string()))?.format {
        Some(1) => serde_json::from_str(&text).map_err(|cause| refuse(cause.to_string())),
        Some(format) => Err(refuse(format!("it has format {format}, which needs a later Brisance"))),
        None => Err(refuse("Brisance didn't write it".to_owned())),
    }
}

/// Reads a file that an earlier call has saved. A long sweep's shard is larger than any source may be.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut bytes = Vec::new();
    if file.metadata()?.len() > MAX_SAVED_SIZE
        || file.take(MAX_SAVED_SIZE + 1).read_to_end(&mut bytes)? as u64 > MAX_SAVED_SIZE
    {
        return Err(io::Error::other("it is larger than 1 GB"));
    }
    Ok(bytes)
}

impl Draft {
    pub fn new(path: &Path) -> Result<Self, Failure> {
        let is_stream = is_stream(path);
        let file = match standard_stream(path) {
            Some(stream) => stream.as_file().try_clone(),
            None if is_stream => File::options().write(true).open(path),
            // It has no name, so nothing of it is left if the program is killed.
            None => target_of(path).and_then(|target| tempfile::tempfile_in(folder_of(&target))),
        };
        Ok(Self { path: path.to_owned(), file: BufWriter::new(file.map_err(Failure::writing(path))?), is_stream })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Puts it in the file's place, so that no reader ever finds half of it.
    pub fn keep(mut self) -> Result<(), Failure> {
        let failure = Failure::writing(&self.path);
        self.file.flush().map_err(&failure)?;
        if self.is_stream {
            return Ok(());
        }
        // Kinds are read when they are first needed, so there may be more inputs by now.
        let target = target_of(&self.path).map_err(&failure)?;
        refuse_loss(&self.path, &target)?;
        replace(&target, self.file.get_mut()).map_err(&failure)?;
        ledger().written.push(target);
        Ok(())
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|known| !known.is_file() && !known.is_dir()) || standard_stream(path).is_some()
}

/// If the shell has sent one of them to that file, as `/dev/stdout` may be.
fn standard_stream(path: &Path) -> Option<Handle> {
    let file = path.is_file().then(|| Handle::from_path(path))?.ok()?;
    [Handle::stdout(), Handle::stderr()].into_iter().flatten().find(|stream| *stream == file)
}

/// Where a path leads, even through a link to a file that isn't there yet.
pub fn target_of(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        match (fs::read_link(&path), path.file_name()) {
            (Ok(link), _) => path = folder_of(&path).join(link),
            (_, Some(name)) if !path.is_dir() => return Ok(real(folder_of(&path)).join(name)),
            _ => return Err(io::ErrorKind::IsADirectory.into()),
        }
    }
    Err(io::Error::other("its links lead round in a circle"))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn refuse_loss(path: &Path, target: &Path) -> Result<(), Failure> {
    if !target.is_file() {
        return Ok(());
    }
    let ledger = ledger();
    let is_source = |path: &Path| {
        path.extension().is_some_and(|ending| SOURCES.iter().any(|source| ending.eq_ignore_ascii_case(source)))
    };
    let why = if ledger.disk.visited().iter().chain(&ledger.read).any(|input| is_same(input, target)) {
        "is an input of this call"
    } else if is_source(path) || is_source(target) {
        "looks like a source file"
    } else if ledger.written.iter().any(|output| is_same(output, target)) {
        return Err(named_twice(path));
    } else {
        return Ok(());
    };
    Err(Failure::call(format!("\"{}\" {why}, so it isn't overwritten", path.display())))
}

fn named_twice(path: &Path) -> Failure {
    Failure::call(format!("\"{}\" is named twice: two outputs can't share a file", path.display()))
}

/// The new file has the permissions of the old one.
pub fn replace(target: &Path, contents: &mut (impl Read + Seek)) -> io::Result<()> {
    let old = target.metadata().ok();
    let mut builder = tempfile::Builder::new();
    builder.prefix(".brisance-").suffix(".part");
    let mut new = builder.make_in(folder_of(target), |path| File::create_new(path))?;
    if let Some(old) = &old {
        // Only the superuser may give a file away, and some disks have no permissions.
        adopt_owner(new.as_file(), old).ok();
        new.as_file().set_permissions(old.permissions()).ok();
    }
    copy(contents, new.as_file_mut())?;
    if old.as_ref().is_some_and(has_other_names) {
        // A rename would leave the other names with the old contents. Until this is through, `new` is a whole copy.
        return copy(contents, &mut File::create(target)?);
    }
    new.persist(target).map(drop).map_err(io::Error::from)
}

fn copy(from: &mut (impl Read + Seek), to: &mut File) -> io::Result<()> {
    from.rewind()?;
    io::copy(from, to)?;
    // Without the sync, a power cut could leave the name on an empty file.
    to.sync_all()
}

#[cfg(unix)]
fn adopt_owner(file: &File, old: &fs::Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    fchown(file, None, Some(old.gid())).and(fchown(file, Some(old.uid()), None))
}

#[cfg(unix)]
fn has_other_names(file: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(file) > 1
}

#[cfg(not(unix))]
fn adopt_owner(_: &File, _: &fs::Metadata) -> io::Result<()> {
    Ok(())
}

#[cfg(not(unix))]
fn has_other_names(_: &fs::Metadata) -> bool {
    false
}
