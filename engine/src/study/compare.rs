//! Two scenarios on the same seeds.

use rustc_hash::FxHashMap;

use super::tally::{Estimate, Z_95};
use super::trials::{Batch, Progress, Question, Trials};
use crate::{Diagnostic, Error};

/// The chance that anything at all is called changed when nothing has.
const FALSE_ALARMS: f64 = 0.05;

pub struct Comparison {
    pub trials: u64,
    pub differences: Vec<Difference>,
    /// The questions that only A, and only B, can answer.
    pub unmatched: [Vec<Question>; 2],
    pub warnings: Vec<Diagnostic>,
}

pub struct Difference {
    pub question: Question,
    /// In A and in B.
    pub sides: [Option<f64>; 2],
    /// The shares of trials in which a measure had no value.
    pub never: [f64; 2],
    /// B less A, trial by trial.
    pub change: Option<Estimate>,
    /// Whether chance can't explain it.
    pub is_real: bool,
}

pub fn compare(a: &Trials, b: &Trials, trials: u64, progress: &Progress) -> Result<Comparison, Error> {
    let index = |side: &Trials| side.questions.iter().cloned().zip(0..).collect::<FxHashMap<_, usize>>();
    let (in_a, in_b) = (index(a), index(b));
    let pairs: Vec<_> =
        a.questions.iter().enumerate().filter_map(|(i, question)| Some((i, *in_b.get(question)?))).collect();
    let counted = a.count_pairs(b, &pairs, &Batch::of(0..trials), progress)?;
    let (triples, _) = counted.tallies.as_chunks::<3>();
    // Bonferroni's rule, over the questions that differed in any trial.
    let tested = triples.iter().filter(|[a, b, change]| change.sum_of_squares > 0 || a.count != b.count).count();
    let difference = |(&(i, _), [in_a, in_b, change]): (&(usize, usize), &[super::tally::Tally; 3])| {
        let question = a.questions[i].clone();
        // A measure that has a value on one side only differs too, as a chance does.
        let (only_a, only_b) = ((in_a.count - change.count) as f64, (in_b.count - change.count) as f64);
        let p_of_never =
            libm::erfc(((only_a - only_b).abs() - 1.0).max(0.0) / (2.0 * (only_a + only_b).max(1.0)).sqrt());
        Difference {
            is_real: change.p_value(question.is_chance).min(p_of_never) * (tested.max(1) as f64) < FALSE_ALARMS,
            sides: [in_a, in_b].map(|tally| tally.mean(Z_95).map(|mean| mean.value)),
            never: [in_a, in_b].map(|tally| 1.0 - tally.count as f64 / counted.trials as f64),
            change: if question.is_chance { change.shift(Z_95) } else { change.mean(Z_95) },
            question,
        }
    };
    let only = |side: &Trials, other: &FxHashMap<Question, usize>| {
        side.questions.iter().filter(|question| !other.contains_key(question)).cloned().collect()
    };
    let differences = pairs.iter().zip(triples).map(difference).collect();
    Ok(Comparison {
        trials: counted.trials,
        differences,
        unmatched: [only(a, &in_b), only(b, &in_a)],
        warnings: counted.warnings,
    })
}
