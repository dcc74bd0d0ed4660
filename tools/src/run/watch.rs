//! `run --watch`. It polls, which works on every file system and however an editor saves.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use similar::{ChangeTag, TextDiff};
use walkdir::WalkDir;

use super::Args;
use crate::files;
use crate::options::Common;
use crate::output::{self, Failure, Status};

const POLL_INTERVAL: Duration = Duration::from_millis(150);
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
        // Our own outputs may lie in a folder that is watched, so only a file counts as saved meanwhile.
        let paths = paths_to_watch();
        let mut known = stamps(&paths);
        let was_saved = paths.iter().zip(&known).any(|(path, stamp)| {
            path.is_file() && stamp.is_some_and(|(time, _)| (start..SystemTime::now()).contains(&time))
        });
        output::note(&format!("watching {}; Ctrl-C ends it", output::counted(paths.len(), "path")));
        let mut has_changed = was_saved;
        // It waits for the files to be quiet, since an editor may save in several steps.
        loop {
            std::thread::sleep(POLL_INTERVAL);
            let is_quiet = std::mem::replace(&mut known, stamps(&paths)) == known;
            if is_quiet && has_changed {
                break;
            }
            has_changed |= !is_quiet;
        }
    }
}

/// What the run has read, and each folder in which a new file would count.
fn paths_to_watch() -> Vec<PathBuf> {
    let mut paths = BTreeSet::new();
    for path in files::disk().visited() {
        if !path.exists() {
            // It may yet be made, in any letter case.
            paths.extend(path.ancestors().find(|folder| folder.is_dir()).map(PathBuf::from));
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
