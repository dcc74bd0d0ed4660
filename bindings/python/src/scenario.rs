//! A scenario: one run, trials, and the search for a value.

use std::path::PathBuf;

use brisance::ContentBuilder;
use brisance::study::paste::Paste;
use brisance::study::trials::{Batch, Trials};
use brisance::study::tune::{Goal, Point, Search, Verdict};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::content::Extras;
use crate::trials::{Share, estimates};
use crate::work::{self, Answer, answer, diagnostics, is_stopped};
use crate::world::{World, describe};

#[pyclass(frozen, module = "brisance._native")]
pub struct Scenario {
    loaded: brisance::Scenario,
    source: Source,
}

struct Source {
    path: PathBuf,
    /// In place of the file's contents.
    text: Option<String>,
    extras: ContentBuilder,
}

impl Source {
    fn load(&self, extras: &ContentBuilder) -> Result<brisance::Scenario, brisance::Error> {
        match &self.text {
            Some(text) => brisance::Scenario::parse(&self.path, text, extras),
            None => brisance::Scenario::load(&self.path, extras),
        }
    }
}

#[pymethods]
impl Scenario {
    #[new]
    fn new(py: Python, path: PathBuf, text: Option<String>, extras: Extras) -> PyResult<Self> {
        let source = Source { path, text, extras: extras.builder() };
        Ok(Self { loaded: work::run(py, Some(1), |_| source.load(&source.extras.clone().annotated()))?, source })
    }

    fn seed(&self) -> u64 {
        self.loaded.seed()
    }

    fn hash(&self, py: Python) -> u64 {
        py.detach(|| self.loaded.hash())
    }

    fn warnings<'py>(&self, py: Python<'py>) -> Answer<'py> {
        answer(py, &diagnostics(&[self.loaded.warnings(), &self.loaded.lint_own_rules()].concat()))
    }

    fn start(&self, seed: u64) -> World {
        World::of_run(self.loaded.start(seed))
    }

    /// With `has_page`, it also records the run, and gives the page of `run --report`.
    fn run<'py>(&self, py: Python<'py>, seed: u64, has_page: bool) -> Answer<'py> {
        let result = work::run(py, None, |progress| {
            let mut run = self.loaded.start(seed);
            run.world_mut().mute_changes();
            if has_page {
                run.world_mut().start_replay();
            }
            while !is_stopped(progress) && run.skip_idle_ticks() {
                run.step()?;
            }
            run.conclude()?;
            let (replay, warnings) = (run.world_mut().take_replay(), run.world_mut().take_warnings());
            let report = run.into_report();
            let page = replay.map(|replay| brisance_cli::replay_page(&self.source.path, &report, &replay));
            Ok(json!({
                "hash": format!("{:016x}", report.hash()),
                "time": report.world().time(),
                "entities": report.entities().into_iter().map(describe).collect::<Value>(),
                "outcomes": report.outcomes().collect::<Vec<_>>(),
                "measures": report.measures().collect::<Vec<_>>(),
                "failures": diagnostics(&report.failures()),
                "warnings": diagnostics(&warnings),
                "page": page,
            }))
        })?;
        answer(py, &result)
    }

    /// What those trials gave, and their warnings.
    fn count<'py>(
        &self,
        py: Python<'py>,
        seed: u64,
        trials: [u64; 2],
        threads: Option<usize>,
    ) -> PyResult<(Share, Bound<'py, PyAny>)> {
        let mut counted = work::run(py, threads, |progress| {
            Trials::new(&self.loaded, seed).count(&Batch::of(trials[0]..trials[1]), progress)
        })?;
        let warnings = std::mem::take(&mut counted.warnings).into_vec();
        Ok((counted.into(), answer(py, &diagnostics(&warnings))?))
    }

    fn estimate<'py>(&self, py: Python<'py>, seed: u64, shares: Vec<Share>) -> Answer<'py> {
        answer(py, &estimates(&Trials::new(&self.loaded, seed).questions, shares))
    }

    fn tune<'py>(
        &self,
        py: Python<'py>,
        knob: (String, [f64; 2]),
        goal: (String, bool, f64),
        trials: u64,
        seed: u64,
    ) -> Answer<'py> {
        let ((knob, range), (label, is_at_least, threshold)) = (knob, goal);
        let tuned = work::run(py, None, |progress| {
            let load = |value: f64| self.source.load(&self.source.extras.clone().knob(&knob, value));
            let goal = Goal { label, is_at_least, threshold };
            Search { load: &load, knob: &knob, range, goal, seed, trials, progress }.run()
        })?;
        let point = |&Point { setting, trials, estimate, never, failed, meets_goal, is_sure, .. }: &Point| {
            let (value, low, high) = (estimate.map(|e| e.value), estimate.map(|e| e.low), estimate.map(|e| e.high));
            json!({"setting": setting, "value": value, "low": low, "high": high, "never": never, "trials": trials,
                "failed": failed, "meets_goal": meets_goal, "is_sure": is_sure})
        };
        let (paste, place) = match &tuned.paste {
            Paste::Line { text, place } => (Some(text), place.as_ref().map(ToString::to_string)),
            Paste::Block(text) => (Some(text), None),
            Paste::Option => (None, None),
        };
        let verdict = match tuned.verdict {
            Verdict::Confirmed => "confirmed",
            Verdict::OutOfReach => "out_of_reach",
            Verdict::Undecided => "undecided",
        };
        let result = json!({
            "verdict": verdict, "nearest": tuned.best.setting, "bounds": tuned.bounds, "is_monotone": tuned.is_monotone,
            "curve": tuned.curve.iter().map(point).collect::<Value>(), "paste": paste, "place": place,
            "warnings": diagnostics(&tuned.warnings),
        });
        answer(py, &result)
    }
}
