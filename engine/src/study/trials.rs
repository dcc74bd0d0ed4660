//! Many runs of one scenario, each with a seed of its own.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use brisance_rules::source::Diagnostic as Fault;
use brisance_rules::vocabulary::Action;

use crate::model::name_matches;
use crate::systems::rounds::Approach;

pub use super::question::Question;
use super::question::Questionnaire;
use super::tally::Tally;
use super::{Run, Scenario};
use crate::model::Vec3;
use crate::{Diagnostic, Error};

/// A trial's rules may nest as deeply as a run's.
const STACK_SIZE: usize = 16 << 20;
/// Finding how far all trials run alike can take as long as a few of them, so the first ones do without.
const SETTLED_FROM: u64 = 4;

/// A scenario's world, built once, and the questions that are put to each copy of it.
pub struct Trials {
    prepared: Run,
    /// The same, taken as far as all trials run alike.
    settled: OnceLock<Run>,
    seed: u64,
    questionnaire: Questionnaire,
    pub questions: Vec<Question>,
}

/// Which trials to run: those of `range` that leave `remainder` when divided by `stride`.
#[derive(Clone)]
pub struct Batch {
    pub range: Range<u64>,
    pub stride: u64,
    pub remainder: u64,
}

/// Lets another thread watch the trials, and stop them.
#[derive(Default)]
pub struct Progress {
    pub done: AtomicU64,
    pub is_stopped: AtomicBool,
}

#[derive(Clone, Default)]
pub struct Counted {
    pub trials: u64,
    pub tallies: Vec<Tally>,
    /// Trials in which an expectation failed.
    pub failed: Tally,
    pub warnings: Warnings,
}

/// Each once, and in an order that doesn't depend on that of the trials.
#[derive(Clone, Default)]
pub struct Warnings(BTreeMap<(Option<Location>, String), Diagnostic>);

/// A file, a line and a column.
type Location = (String, usize, usize);

/// What one trial gave: a value, or none, for each question.
pub struct Answers {
    pub values: Vec<Option<f64>>,
    pub(super) has_failed: bool,
    pub(super) warnings: Vec<Diagnostic>,
}

/// The seed of a trial. It has 48 bits, so that it survives JSON readers and spreadsheets.
pub fn trial_seed(study_seed: u64, trial: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(&trial.to_le_bytes(), study_seed) >> 16
}

impl Batch {
    pub fn of(range: Range<u64>) -> Self {
        Self { range, stride: 1, remainder: 0 }
    }

    fn first(&self) -> u64 {
        self.range.start + (self.remainder + self.stride - self.range.start % self.stride) % self.stride
    }

    pub fn size(&self) -> u64 {
        self.range.end.saturating_sub(self.first()).div_ceil(self.stride)
    }
}

impl Warnings {
    pub fn extend(&mut self, warnings: impl IntoIterator<Item = Diagnostic>) {
        for warning in warnings {
            let place = warning.location().map(|(file, line, column)| (file.to_owned(), line, column));
            self.0.entry((place, warning.message().to_owned())).or_insert(warning);
        }
    }

    pub fn into_vec(self) -> Vec<Diagnostic> {
        self.0.into_values().collect()
    }
}

impl Counted {
    pub fn merge(&mut self, other: Self) {
        self.trials += other.trials;
        self.tallies.resize(self.tallies.len().max(other.tallies.len()), Tally::default());
        self.tallies.iter_mut().zip(&other.tallies).for_each(|(own, other)| own.merge(other));
        self.failed.merge(&other.failed);
        self.warnings.extend(other.warnings.into_vec());
    }

    fn add(&mut self, trial: u64, answers: Answers) {
        self.trials += 1;
        self.tallies.resize(answers.values.len(), Tally::default());
        for (tally, value) in self.tallies.iter_mut().zip(answers.values) {
            value.into_iter().for_each(|value| tally.add(trial, value));
        }
        self.failed.add(trial, answers.has_failed.into());
        self.warnings.extend(answers.warnings);
    }
}

impl Trials {
    pub fn new(scenario: &Scenario, seed: u64) -> Self {
        let mut prepared = scenario.start(seed);
        prepared.world_mut().mute_changes();
        let (questionnaire, questions) = Questionnaire::new(scenario, prepared.world());
        Self { prepared, settled: OnceLock::new(), seed, questionnaire, questions }
    }

    /// Leaves only the scenario's own questions. A trial then stops as soon as none of its answers can change.
    pub fn drop_entities(&mut self) {
        self.questions.retain(|question| question.entity.is_none());
        self.questionnaire.drop_entities();
    }

    /// Has the shots at the entity of that name come from `bearing` degrees to the left of its
    /// nose, and from `range` metres or else from as far as they do. Returns that range.
    pub fn approach(
        &mut self,
        scenario: &Scenario,
        name: &str,
        bearing: f32,
        range: Option<f32>,
    ) -> Result<f32, Error> {
        let world = self.prepared.world();
        let found: Vec<_> = world.entities().filter(|entity| name_matches(name, entity.name())).collect();
        let [target] = found[..] else {
            let several = Fault::error(
                "bad-call",
                format!("{} entities are named \"{name}\", and an armour map is of one", found.len()),
            );
            return Err(Error::new([if found.is_empty() {
                world.sim.entities.nothing_named(name.into())
            } else {
                several
            }]));
        };
        let approach = Approach::new(target.pose(), bearing, range);
        let range_of = |action: &Action| match action {
            Action::Shoot(shoot) if approach.concerns(shoot) => {
                shoot.from.map(|from| approach.distance_to(Vec3::from(from)))
            }
            Action::Shoot(shoot) => {
                shoot.at.filter(|(at, _)| name_matches(at.as_str(), target.name())).map(|(_, own)| own.range)
            }
            _ => None,
        };
        let own = scenario.script.program.actions().iter().find_map(range_of);
        let own = own.ok_or_else(|| Error::of("bad-call", format!("no `shoot` of the scenario aims at \"{name}\"")))?;
        self.prepared.world_mut().sim.rounds.approach = Some(approach);
        self.settled = OnceLock::new();
        Ok(range.unwrap_or(own))
    }

    pub fn answers(&self, trial: u64) -> Result<Answers, Error> {
        Ok(self.answers_unless_stopped(trial, &Progress::default())?.expect("nothing can stop it"))
    }

    fn start(&self, trial: u64, progress: &Progress) -> &Run {
        // The host's own words may answer differently each time, or count their calls.
        if trial < SETTLED_FROM || !self.prepared.world().content().0.host.is_empty() {
            return &self.prepared;
        }
        // It isn't worked out under the lock, since a thread of a pool may take up another trial meanwhile.
        self.settled.get().unwrap_or_else(|| {
            let settled = self.prepared.up_to_chance(|| progress.is_stopped.load(Ordering::Relaxed));
            self.settled.get_or_init(|| settled)
        })
    }

    /// A trial that is stopped half way gives nothing.
    pub(super) fn answers_unless_stopped(&self, trial: u64, progress: &Progress) -> Result<Option<Answers>, Error> {
        let seed = trial_seed(self.seed, trial);
        let name_seed = |fault: &Diagnostic| Fault {
            message: format!("{} (in trial {trial}: `run --seed {seed}`)", fault.message()),
            ..fault.0.clone()
        };
        let in_trial = |error: Error| Error::new(error.diagnostics().iter().map(name_seed));
        let mut run = self.start(trial, progress).reseeded(seed);
        let is_answered = |run: &Run| !self.questionnaire.has_entities() && run.has_all_answers();
        while !is_answered(&run) && run.skip_idle_ticks() {
            if progress.is_stopped.load(Ordering::Relaxed) {
                return Ok(None);
            }
            run.step().map_err(in_trial)?;
        }
        let mut report = if is_answered(&run) { run.into_report() } else { run.finish().map_err(in_trial)? };
        let values = self.questionnaire.fill_in(&report);
        Ok(Some(Answers { values, has_failed: report.has_failed(), warnings: report.take_warnings() }))
    }

    pub fn count(&self, batch: &Batch, progress: &Progress) -> Result<Counted, Error> {
        let mut counted = count(batch, progress, |trial| self.answers_unless_stopped(trial, progress))?;
        counted.tallies.resize(self.questions.len(), Tally::default());
        Ok(counted)
    }
}

/// Spreads trials over as many threads as the current pool has. Each is a pool of its own, so that
/// rapier's and the blasts' parallel loops stay on the thread of their trial.
pub(super) fn count(
    batch: &Batch,
    progress: &Progress,
    answer: impl Fn(u64) -> Result<Option<Answers>, Error> + Sync,
) -> Result<Counted, Error> {
    // Small enough to stop promptly and to end together, and large enough that threads rarely meet.
    let chunk = (batch.size() / 1024).clamp(1, 16);
    let (taken, has_failed) = (AtomicU64::new(0), AtomicBool::new(false));
    let work = || {
        let mut counted = Counted::default();
        while !progress.is_stopped.load(Ordering::Relaxed) && !has_failed.load(Ordering::Relaxed) {
            let start = taken.fetch_add(chunk, Ordering::Relaxed);
            let numbers = start..batch.size().min(start + chunk);
            if numbers.is_empty() {
                break;
            }
            let before = counted.trials;
            for trial in numbers.map(|number| batch.first() + number * batch.stride) {
                let answers = answer(trial).inspect_err(|_| has_failed.store(true, Ordering::Relaxed));
                let Some(answers) = answers.map_err(|error| (trial, error))? else { break };
                counted.add(trial, answers);
            }
            progress.done.fetch_add(counted.trials - before, Ordering::Relaxed);
        }
        Ok(counted)
    };
    let alone = || {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_SIZE).build();
        pool.map_err(|cause| (0, Error::of("limit", format!("can't start a thread: {cause}"))))?.install(work)
    };
    let mut parts: Vec<Result<Counted, (u64, Error)>> = std::thread::scope(|scope| {
        let workers: Vec<_> =
            (0..batch.size().min(rayon::current_num_threads() as u64)).map(|_| scope.spawn(alone)).collect();
        workers
            .into_iter()
            .map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    // The earliest fault is the same on any number of threads.
    parts.sort_by_key(|part| part.as_ref().err().map_or(u64::MAX, |(trial, _)| *trial));
    parts.into_iter().try_fold(Counted::default(), |mut all, part| {
        all.merge(part.map_err(|(_, error)| error)?);
        Ok(all)
    })
}
