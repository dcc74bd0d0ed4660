//! A progress bar for trials, and Ctrl-C.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use brisance::study::trials::Progress;
use indicatif::{ProgressBar, ProgressStyle};

use crate::output::{self, Status};

/// Runs `work` under a bar, which shows only on a terminal. Ctrl-C asks the work to stop, and a
/// second one ends the program. Returns also whether it was stopped.
pub fn watch<T>(total: Option<u64>, work: impl FnOnce(&Progress) -> T) -> (T, bool) {
    let progress = stopped_by_ctrl_c();
    let template = if total.is_some() {
        "{bar:40} {human_pos} of {human_len} trials, {eta} to go"
    } else {
        "{spinner} {human_pos} trials"
    };
    let bar = total
        .map_or_else(ProgressBar::no_length, ProgressBar::new)
        .with_style(ProgressStyle::with_template(template).expect("it is sound"));
    let advance = || bar.set_position(progress.done.load(Ordering::Relaxed));
    let result = with_ticker(Duration::from_millis(100), advance, || work(&progress));
    bar.finish_and_clear();
    let is_stopped = progress.is_stopped.load(Ordering::Relaxed);
    if is_stopped {
        output::note(&format!("interrupted: this is what {} trials have shown", progress.done.load(Ordering::Relaxed)));
    }
    (result, is_stopped)
}

/// The same with no bar, for work that tells of its own progress.
pub fn watch_quietly<T>(work: impl FnOnce(&Progress) -> T) -> (T, bool) {
    let progress = stopped_by_ctrl_c();
    let result = work(&progress);
    (result, progress.is_stopped.load(Ordering::Relaxed))
}

/// Calls `tick` on another thread, again and again, for as long as `work` takes.
pub fn with_ticker<T>(interval: Duration, tick: impl Fn() + Send, work: impl FnOnce() -> T) -> T {
    let (is_working, end) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while end.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
                tick();
            }
        });
        let _until_done = is_working;
        work()
    })
}

fn stopped_by_ctrl_c() -> Arc<Progress> {
    let progress = Arc::new(Progress::default());
    let asked = progress.clone();
    let interrupt = move || {
        if asked.is_stopped.swap(true, Ordering::Relaxed) {
            std::process::exit(Status::Interrupted as i32);
        }
        output::note("stopping after this tick; a second Ctrl-C quits at once, with no result");
    };
    ctrlc::set_handler(interrupt).ok();
    progress
}
