//! `run --watch`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, SystemTime};

use brisance_rules::source::real;
use notify::{RecursiveMode, Watcher};
use similar::{ChangeTag, TextDiff};
use walkdir::WalkDir;

use super::Args;
use crate::files;
use crate::options::Common;
use crate::output::{self, Failure, Status};

/// An editor may save in several steps, so the files have to be left alone for so long.
pub const QUIET: Duration = Duration::from_millis(100);
/// File times come from a clock that is coarser than ours.
const CLOCK_SLACK: Duration = Duration::from_millis(20);

type Stamp = Option<(SystemTime, u64)>;

pub fn watch(args: &Args, common: &Common) -> Result<Status, Failure> {
    let mut last = None::<String>;
    loop {
        let start = SystemTime::now() - CLOCK_SLACK;
        files::start_over();
        match super::run_once(args, common) {
            Ok((_, text)) => {
                output::print(
                    &last.as_ref().filter(|_| !common.json).map_or_else(|| text.clone(), |last| changes(last, &text)),
                )?;
                last = Some(text);
            }
            Err(failure) => _ = failure.report(common.json),
        }
        if output::is_reader_gone() {
            return Ok(Status::Fine);
        }
        wait_for_change(&paths_to_watch(), start)
            .map_err(|cause| Failure::call(format!("the files can't be watched: {cause}")))?;
    }
}

/// Returns at once if a file has been saved since `start`.
fn wait_for_change(paths: &[PathBuf], start: SystemTime) -> notify::Result<()> {
    let (sender, events) = mpsc::channel();
    let mut watcher = notify::recommended_watcher(sender)?;
    // Many editors save by replacing the file, which only its folder gets to hear of.
    let targets = paths.iter().flat_map(|path| [path.clone(), real(path)]);
    let folders: BTreeSet<_> = targets.filter_map(|path| nearest_folder(&std::path::absolute(path).ok()?)).collect();
    for folder in &folders {
        watcher.watch(folder, RecursiveMode::NonRecursive)?;
    }
    let known = stamps(paths);
    // Our own outputs may lie in a folder that is watched, so only a file counts as saved meanwhile.
    let mut has_changed = paths.iter().zip(&known).any(|(path, stamp)| {
        path.is_file() && stamp.is_some_and(|(time, _)| (start..SystemTime::now()).contains(&time))
    });
    output::note(&format!("watching {}; Ctrl-C ends it", output::counted(paths.len(), "path")));
    while !has_changed {
        events.recv()??;
        has_changed = stamps(paths) != known;
    }
    let mut last = known;
    loop {
        std::thread::sleep(QUIET);
        if std::mem::replace(&mut last, stamps(paths)) == last {
            return Ok(());
        }
    }
}

pub fn nearest_folder(path: &Path) -> Option<PathBuf> {
    path.ancestors().find(|folder| folder.is_dir()).map(PathBuf::from)
}

/// What the run has read, and each folder in which a new file would count.
fn paths_to_watch() -> Vec<PathBuf> {
    let mut paths = BTreeSet::new();
    for path in files::disk().visited() {
        if !path.exists() {
            // It may yet be made, in any letter case.
            paths.extend(nearest_folder(&path));
        } else if path.is_dir() && !paths.contains(&path) {
            let is_seen = |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
            let inner = WalkDir::new(&path).min_depth(1).into_iter();
            let folders = inner.filter_entry(|entry| entry.file_type().is_dir() && is_seen(entry)).flatten();
            paths.extend(folders.map(walkdir::DirEntry::into_path));
        }
        paths.insert(path);
    }
    paths.into_iter().collect()
}

fn stamps(paths: &[PathBuf]) -> Vec<Stamp> {
    paths.iter().map(|path| path.metadata().and_then(|known| Ok((known.modified()?, known.len()))).ok()).collect()
}

fn changes(before: &str, after: &str) -> String {
    let diff = TextDiff::from_lines(before, after);
    let lines = diff.iter_all_changes().filter(|line| line.tag() != ChangeTag::Equal);
    match lines.map(|line| format!("{} {}", line.tag(), line.value())).collect::<String>() {
        lines if lines.is_empty() => "\nthe result is the same\n".to_owned(),
        lines => format!("\nthe result has changed:\n{lines}"),
    }
}
