//! `run --save` and `--resume`.

use std::path::{Path, PathBuf};

use brisance::{Run, Scenario};

use crate::files;
use crate::output::Failure;

#[derive(clap::Args)]
#[group(id = "snapshots")]
pub struct Args {
    /// Write a snapshot of the run: at its end, or at --save-at
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,

    /// The simulated time at which to save. The run goes on
    #[arg(long, value_name = "SECONDS", requires = "save")]
    save_at: Option<f64>,

    /// Go on from a snapshot of this scenario, whose duration may have grown since
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
}

impl Args {
    pub fn start(&self, scenario: &Scenario, seed: Option<u64>) -> Result<Run, Failure> {
        let Some(path) = &self.resume else { return Ok(scenario.start(seed.unwrap_or(scenario.seed()))) };
        // Saving over the snapshot that the run goes on from moves a checkpoint on.
        if !self.save.as_ref().is_some_and(|save| files::is_same(path, save)) {
            files::note_input(path);
        }
        let bytes = files::read(path).map_err(|cause| refuse(path, cause))?;
        let run = scenario.resume(&bytes).map_err(|error| refuse(path, error.diagnostics()[0].message()))?;
        match seed.filter(|&seed| seed != run.world().seed()) {
            Some(seed) => Err(refuse(path, format!("it has the seed {}, not {seed}", run.world().seed()))),
            None => Ok(run),
        }
    }

    /// `None` is the end.
    pub fn save_tick(&self, run: &Run) -> Result<Option<u64>, Failure> {
        let tick_at = |seconds: f64| {
            let tick = run.tick_at(seconds).filter(|&tick| seconds >= 0.0 && tick >= run.world().tick());
            tick.ok_or_else(|| Failure::call(format!("--save-at {seconds} lies outside the run")))
        };
        self.save_at.map(tick_at).transpose()
    }

    pub fn save(&self, run: &Run) -> Result<(), Failure> {
        self.save.iter().try_for_each(|path| files::save(path, &run.save()?))
    }
}

fn refuse(path: &Path, why: impl std::fmt::Display) -> Failure {
    Failure::call(format!("can't resume from \"{}\": {why}", path.display()))
}
