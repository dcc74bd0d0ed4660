//! Many runs of one scenario, each with a seed of its own.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use brisance_rules::source::Diagnostic as Fault;
use brisance_rules::vocabulary::{Action, ComponentState};

use super::tally::{Estimate, Tally};
use super::{Run, Scenario};
use crate::model::Vec3;
use crate::world::{Approach, name_matches};
use crate::{Diagnostic, EntityId, Error};

/// A trial's rules may nest as deeply as a run's.
const STACK_SIZE: usize = 16 << 20;

/// A scenario's world, built once, and the questions that are put to each copy of it.
pub struct Trials {
    prepared: Run,
    seed: u64,
    placed: Vec<EntityId>,
    pub questions: Vec<Question>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Question {
    /// `None` for the scenario's own outcomes and measures.
    pub entity: Option<String>,
    /// For an entity: `knocked_out`, `blast`, `health`, or `lost` and the name of a component.
    pub label: String,
    /// Whether its answer is yes or no, rather than a number.
    pub is_chance: bool,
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
    pub warnings: Vec<Diagnostic>,
}

/// What one trial gave: a value, or none, for each question.
pub struct Answers {
    pub values: Vec<Option<f64>>,
    has_failed: bool,
    warnings: Vec<Diagnostic>,
}

/// The seed of a trial. It has 48 bits, so that it survives JSON readers and spreadsheets.
pub fn trial_seed(study_seed: u64, trial: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(&trial.to_le_bytes(), study_seed) >> 16
}

impl Question {
    /// How `tune` and tables call it.
    pub fn title(&self) -> String {
        self.entity.as_ref().map_or_else(|| self.label.clone(), |entity| format!("{entity} {}", self.label))
    }

    pub fn estimate(&self, tally: &Tally, z: f64) -> Option<Estimate> {
        if self.is_chance { tally.chance(z) } else { tally.mean(z) }
    }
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

impl Counted {
    pub fn merge(&mut self, other: Self) {
        self.trials += other.trials;
        self.tallies.resize(self.tallies.len().max(other.tallies.len()), Tally::default());
        self.tallies.iter_mut().zip(&other.tallies).for_each(|(own, other)| own.merge(other));
        self.failed.merge(&other.failed);
        self.note(other.warnings);
    }

    fn note(&mut self, warnings: Vec<Diagnostic>) {
        for warning in warnings {
            if self.warnings.iter().all(|known| known.message() != warning.message()) {
                self.warnings.push(warning);
            }
        }
    }

    fn add(&mut self, trial: u64, answers: Answers) {
        self.trials += 1;
        self.tallies.resize(answers.values.len(), Tally::default());
        for (tally, value) in self.tallies.iter_mut().zip(answers.values) {
            value.into_iter().for_each(|value| tally.add(trial, value));
        }
        self.failed.add(trial, answers.has_failed.into());
        self.note(answers.warnings);
    }
}

impl Trials {
    pub fn new(scenario: &Scenario, seed: u64) -> Self {
        let mut prepared = scenario.start(seed);
        prepared.world_mut().mute_changes();
        let own =
            |label: &brisance_rules::Symbol, is_chance| Question { entity: None, label: label.to_string(), is_chance };
        let mut questions: Vec<_> = scenario.script.outcomes.iter().map(|(label, _)| own(label, true)).collect();
        questions.extend(scenario.script.measures.iter().map(|(label, ..)| own(label, false)));
        let placed = prepared.world().census();
        for entity in &placed {
            let about =
                |label: String, is_chance| Question { entity: Some(entity.name().to_owned()), label, is_chance };
            questions.extend([about("knocked_out".into(), true), about("blast".into(), false)]);
            questions.extend(entity.health().map(|_| about("health".into(), false)));
            questions.extend(entity.components().map(|(name, _)| about(format!("lost {name}"), true)));
        }
        Self { placed: placed.iter().map(|entity| entity.id()).collect(), prepared, seed, questions }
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
            return Err(Error::new([if found.is_empty() { world.nothing_named(name.into()) } else { several }]));
        };
        let approach = Approach::new(target.pose(), bearing, range);
        let shot_from = |action: &Action| match action {
            Action::Shoot(shoot) if approach.concerns(shoot) => Some(Vec3::from(shoot.from)),
            _ => None,
        };
        let from = scenario.script.program.actions().iter().find_map(shot_from);
        let from =
            from.ok_or_else(|| Error::of("bad-call", format!("no `shoot` of the scenario aims at \"{name}\"")))?;
        self.prepared.world_mut().set_approach(approach);
        Ok(range.unwrap_or(approach.distance_to(from)))
    }

    pub fn answers(&self, trial: u64) -> Result<Answers, Error> {
        let seed = trial_seed(self.seed, trial);
        let name_seed = |fault: &Diagnostic| Fault {
            message: format!("{} (in trial {trial}: `run --seed {seed}`)", fault.message()),
            ..fault.0.clone()
        };
        let mut report = self
            .prepared
            .reseeded(seed)
            .finish()
            .map_err(|error| Error::new(error.diagnostics().iter().map(name_seed)))?;
        let mut values = Vec::with_capacity(self.questions.len());
        values.extend(report.outcomes.iter().map(|&holds| Some(holds.into())).chain(report.measures.iter().copied()));
        for entity in self.placed.iter().filter_map(|&id| report.world().entity(id)) {
            values.extend([Some(entity.is_knocked_out().into()), Some(entity.strongest_blast().into())]);
            values.extend(entity.health().map(|health| Some(health.into())));
            values.extend(entity.components().map(|(_, state)| Some((state != ComponentState::Work).into())));
        }
        Ok(Answers { values, has_failed: report.has_failed(), warnings: report.take_warnings() })
    }

    pub fn count(&self, batch: &Batch, progress: &Progress) -> Result<Counted, Error> {
        let mut counted = count(batch, progress, |trial| self.answers(trial))?;
        counted.tallies.resize(self.questions.len(), Tally::default());
        Ok(counted)
    }

    /// Runs `self` and `other` on the same seeds. For each pair of questions there are three
    /// tallies: of this side, of the other, and of the other less this one.
    pub fn count_pairs(
        &self,
        other: &Self,
        pairs: &[(usize, usize)],
        batch: &Batch,
        progress: &Progress,
    ) -> Result<Counted, Error> {
        count(batch, progress, |trial| {
            let (mut a, b) = (self.answers(trial)?, other.answers(trial)?);
            let both = pairs.iter().map(|&(i, j)| (a.values[i], b.values[j]));
            a.values = both.flat_map(|(a, b)| [a, b, a.zip(b).map(|(a, b)| b - a)]).collect();
            a.warnings.extend(b.warnings);
            Ok(a)
        })
    }
}

/// Spreads trials over as many threads as the current pool has. Each is a pool of its own, so that
/// rapier's and the blasts' parallel loops stay on the thread of their trial.
fn count(
    batch: &Batch,
    progress: &Progress,
    answer: impl Fn(u64) -> Result<Answers, Error> + Sync,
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
            for trial in numbers.clone().map(|number| batch.first() + number * batch.stride) {
                let answers = answer(trial).inspect_err(|_| has_failed.store(true, Ordering::Relaxed));
                counted.add(trial, answers.map_err(|error| (trial, error))?);
            }
            progress.done.fetch_add(numbers.end - numbers.start, Ordering::Relaxed);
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
