//! Watching all that the workbench has read. That grows as kinds are looked at and scenarios are opened.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::shelf::is_scenario;
use super::workspace::Workspace;
use crate::run::watch::{QUIET, nearest_folder};
use crate::{STACK_SIZE, output};

pub struct Watcher(Sender<Cue>);

enum Cue {
    /// More may have been read.
    Read,
    Changed(Vec<PathBuf>),
}

struct Lookout {
    workspace: Arc<Workspace>,
    watcher: RecommendedWatcher,
    read: BTreeSet<PathBuf>,
    folders: BTreeSet<PathBuf>,
    has_complained: bool,
}

impl Watcher {
    pub fn catch_up(&self) {
        self.0.send(Cue::Read).ok();
    }
}

pub fn start(workspace: Arc<Workspace>) -> notify::Result<Watcher> {
    let (sender, cues) = mpsc::channel();
    let changes = sender.clone();
    let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        let paths = event.ok().filter(|event| !event.kind.is_access()).map(|event| event.paths);
        paths.map(|paths| changes.send(Cue::Changed(paths)));
    })?;
    let (read, folders) = Default::default();
    let mut lookout = Lookout { workspace, watcher, read, folders, has_complained: false };
    lookout.catch_up();
    std::thread::Builder::new().stack_size(STACK_SIZE).spawn(move || lookout.serve(&cues))?;
    Ok(Watcher(sender))
}

impl Lookout {
    fn serve(&mut self, cues: &Receiver<Cue>) {
        let mut changed = Vec::<PathBuf>::new();
        loop {
            match if changed.is_empty() { cues.recv().ok() } else { cues.recv_timeout(QUIET).ok() } {
                Some(Cue::Read) => self.catch_up(),
                Some(Cue::Changed(paths)) => changed.extend(paths.into_iter().filter(|path| self.counts(path))),
                None => self.take_in(&std::mem::take(&mut changed)),
            }
        }
    }

    /// Whether it has been read or looked for, or lies in a folder that was listed. An editor's own files don't count.
    fn counts(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_editors = name.starts_with(['.', '#']) || name.ends_with('~');
        let is_listed = path.parent().is_some_and(|folder| self.read.contains(folder));
        let leads_to_input = self.read.range(path.to_owned()..).next().is_some_and(|input| input.starts_with(path));
        leads_to_input || !is_editors && (is_listed || is_scenario(path))
    }

    fn take_in(&mut self, changed: &[PathBuf]) {
        // A folder that has been replaced has to be watched anew.
        self.folders.retain(|folder| !changed.iter().any(|path| folder.starts_with(path)));
        self.read.clear();
        self.catch_up();
        if changed.iter().all(|path| is_scenario(path)) {
            self.workspace.note_change();
        } else {
            self.workspace.reload();
            self.catch_up();
        }
    }

    /// Many editors save by replacing a file, which only its folder gets to hear of.
    fn catch_up(&mut self) {
        let read = self.workspace.disk.visited();
        let folders = read.difference(&self.read).filter_map(|path| nearest_folder(path));
        for folder in folders.chain([self.workspace.folder.clone()]) {
            if self.folders.insert(folder.clone())
                && let Err(cause) = self.watcher.watch(&folder, RecursiveMode::NonRecursive)
                && !std::mem::replace(&mut self.has_complained, true)
            {
                output::note(&format!("warning: an edit in \"{}\" may go unnoticed: {cause}", folder.display()));
            }
        }
        self.read = read;
    }
}
