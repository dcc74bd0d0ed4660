//! Finding, reading and saving scenarios.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use brisance_rules::sdl::{TokenKind, scan};
use brisance_rules::source::{self, File, Resources, real};
use serde::Deserialize;
use serde_json::{Value, json};
use walkdir::{DirEntry, WalkDir};

use super::edit::patched;
use super::workspace::Workspace;
use crate::files;
use crate::output::Failure;

/// The working folder may be a whole disk, so the search for scenarios stops at this depth, or after so many names.
const MAX_DEPTH: usize = 4;
const MAX_ENTRIES: usize = 20_000;

/// Two pages mustn't both find a file unchanged.
static SAVING: Mutex<()> = Mutex::new(());

#[derive(Deserialize)]
pub struct Save {
    /// The path that the text's own paths count from.
    from: PathBuf,
    to: PathBuf,
    text: String,
    /// Of the file at `from`, as it was read or last saved.
    stamp: Option<String>,
}

pub fn is_scenario(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("scn"))
}

/// As a scenario would have it on any system.
pub fn spelt(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

pub fn list(workspace: &Workspace) -> Value {
    let is_seen = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut paths = BTreeSet::new();
    for root in workspace.paths.iter().chain([&workspace.folder]) {
        // Files come first, so that a large folder can't use up the search before those beside it.
        let walk = WalkDir::new(root).max_depth(MAX_DEPTH).sort_by_key(|entry| entry.file_type().is_dir());
        let entries = walk.into_iter().filter_entry(is_seen).flatten().take(MAX_ENTRIES);
        for entry in entries.filter(|entry| is_scenario(entry.path()) && entry.path().is_file()) {
            let whole = real(entry.path());
            paths.insert(spelt(whole.strip_prefix(&workspace.folder).unwrap_or(entry.path())));
        }
    }
    let examples = brisance_examples::SCENARIOS.iter().filter(|_| workspace.uses_library());
    json!({"files": paths, "examples": examples.collect::<Vec<_>>()})
}

/// Both are null if there is no such file.
pub fn read(workspace: &Workspace, path: &Path) -> Result<Value, Failure> {
    let bytes = contents(workspace, path)?;
    Ok(json!({"text": bytes.as_deref().map(source::decode), "stamp": bytes.as_deref().map(stamp_of)}))
}

fn contents(workspace: &Workspace, path: &Path) -> Result<Option<Vec<u8>>, Failure> {
    if !is_scenario(path) || !is_scenario(&real(path)) || path.exists() && !path.is_file() {
        return Err(Failure::call(format!(
            "\"{}\" is no scenario: that is a file whose name ends in .scn",
            path.display()
        )));
    }
    let mut resources = Resources::default();
    resources.disk = workspace.disk.clone();
    match File::Disk(path.to_owned()).bytes(&resources) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(fault) if fault.cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(fault) => Err(Failure::call(fault.to_string())),
    }
}

fn stamp_of(bytes: &[u8]) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(bytes))
}

/// It writes UTF-8, with the line ends that the file had.
pub fn save(workspace: &Workspace, Save { from, to, text, stamp }: &Save) -> Result<Value, Failure> {
    let _alone = SAVING.lock().unwrap_or_else(PoisonError::into_inner);
    let refuse = |why: &str| Err(Failure::call(format!("\"{}\" {why}", to.display())));
    let target = files::target_of(to).map_err(Failure::writing(to))?;
    let Some(folder) = target.parent().filter(|folder| folder.is_dir()) else {
        return refuse("would lie in a folder that doesn't exist");
    };
    if !target.starts_with(&workspace.folder) {
        return refuse("lies outside the working folder, so save it under another name");
    }
    let old = contents(workspace, &target)?;
    match (&old, stamp) {
        (None, _) => {}
        (Some(old), Some(stamp)) if real(from) == target && *stamp == stamp_of(old) => {}
        (Some(_), Some(_)) if real(from) == target => {
            return refuse("has changed on the disk, and is left as it is. Save yours under another name");
        }
        (Some(_), _) => return refuse("exists already, and is left as it is. Choose another name"),
    }
    let text = rebased(text, &real(&File::path_beside(from, "").join(".")), folder);
    let has_returns = old.is_some_and(|old| old.contains(&b'\r'));
    let bytes = if has_returns { text.replace('\n', "\r\n") } else { text.clone() };
    files::replace(&target, &mut io::Cursor::new(&bytes)).map_err(Failure::writing(to))?;
    Ok(json!({"text": text, "stamp": stamp_of(bytes.as_bytes())}))
}

/// The text for another folder, with its paths leading where they did.
fn rebased(text: &str, from: &Path, to: &Path) -> String {
    let (mut patches, mut key) = (Vec::new(), "");
    for (kind, word, range) in scan(text).into_iter().filter(|_| from != to) {
        key = if kind == TokenKind::String { key } else { word };
        let may_be_path =
            word.contains(['.', '/']) || ["resources", "states"].iter().any(|own| key.eq_ignore_ascii_case(own));
        if kind == TokenKind::String && may_be_path && Path::new(word).is_relative() {
            let file = Some(File::path_within(from, word)).filter(|file| file.exists());
            let path = file.and_then(|file| pathdiff::diff_paths(real(&file), to));
            let path = path.map(|path| if path.as_os_str().is_empty() { ".".to_owned() } else { spelt(&path) });
            patches.extend(path.map(|path| (range, format!("\"{path}\""))));
        }
    }
    patched(text, patches)
}
