//! `run --watch`. It polls, which works on every file system and however an editor saves.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use brisance::internal::rules::source::Disk;
use similar::{ChangeTag, TextDiff};

use super::Args;
use crate::options::Common;
use crate::output::{self, Failure, Status};

const POLL_INTERVAL: Duration = Duration::from_millis(150);
/// File times come from a clock that is coarser than ours.
const CLOCK_SLACK: Duration = Duration::from_millis(20);

type Stamp = Option<(SystemTime, u64)>;

pub fn watch(args: &Args, common: &Common) -> Result<Status, Failure> {
    let mut last = None::<String>;
    loop {
        let (disk, start) = (Disk::watched([]), SystemTime::now() - CLOCK_SLACK);
        match super::run_once(args, common, common.extras().on_disk(disk.clone())) {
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
        let paths: Vec<_> = disk.visited().into_iter().collect();
        let mut known = stamps(&paths);
        let was_saved = paths.iter().zip(&known).any(|(path, stamp)| {
            path.is_file() && stamp.is_some_and(|(time, _)| (start..SystemTime::now()).contains(&time))
        });
        output::note(&format!("watching {}; Ctrl-C ends it", output::counted(paths.len(), "path")));
        let mut has_changed = was_saved;
        // It waits for the files to be quiet, since an editor may save in several steps.
        loop {
            std::thread::sleep(POLL_INTERVAL);
            match std::mem::replace(&mut known, stamps(&paths)) != known {
                true => has_changed = true,
                false if has_changed => break,
                false => {}
            }
        }
    }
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
