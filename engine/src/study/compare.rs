//! Two scenarios on the same seeds.

use rustc_hash::FxHashMap;

use super::interval::{Estimate, TAIL_95};
use super::question::Question;
use super::tally::Tally;
use super::trials::{Answers, Batch, Progress, Trials, count};
use crate::{Diagnostic, Error};

/// The chance that anything at all is called changed when nothing has.
const FALSE_ALARMS: f64 = 0.05;
/// A trial that wasn't run is taken to differ by at most so many times the largest difference that was seen.
const UNSEEN_DIFFERENCE: f64 = 4.0;

pub struct Comparison {
    pub trials: u64,
    pub differences: Vec<Difference>,
    /// The questions that only A, and only B, can answer.
    pub unmatched: [Vec<Question>; 2],
    /// The trials in which an expectation failed, in A and in B.
    pub failed: [Tally; 2],
    pub warnings: Vec<Diagnostic>,
}

pub struct Difference {
    pub question: Question,
    /// In A and in B.
    pub sides: [Option<Estimate>; 2],
    /// The shares of trials in which a measure had no value.
    pub never: [f64; 2],
    /// B less A, over the trials in which both had a value.
    pub change: Option<Estimate>,
    /// Whether the sides differed in any trial.
    pub has_differed: bool,
    /// Whether chance can't explain it.
    pub is_real: bool,
}

/// What is counted of a question that both sides have.
struct Paired<'a> {
    sides: [&'a Tally; 2],
    /// B less A.
    change: &'a Tally,
    /// 1 where only B had a value, -1 where only A had, and else 0.
    presence: &'a Tally,
}

pub fn compare(a: &Trials, b: &Trials, trials: u64, progress: &Progress) -> Result<Comparison, Error> {
    let index = |side: &Trials| side.questions.iter().map(Question::key).zip(0..).collect::<FxHashMap<_, usize>>();
    let (in_a, in_b) = (index(a), index(b));
    let pairs: Vec<_> =
        a.questions.iter().enumerate().filter_map(|(i, question)| Some((i, *in_b.get(&question.key())?))).collect();
    let mut counted = count(&Batch::of(0..trials), progress, |trial| {
        let Some(first) = a.answers_unless_stopped(trial, progress)? else { return Ok(None) };
        Ok(b.answers_unless_stopped(trial, progress)?.map(|second| side_by_side(first, second, &pairs)))
    })?;
    counted.tallies.resize(4 * pairs.len() + 1, Tally::default());
    let failed_in_b = counted.tallies.pop().unwrap_or_default();
    let paired: Vec<_> = (counted.tallies.as_chunks().0.iter())
        .map(|[a, b, change, presence]| Paired { sides: [a, b], change, presence })
        .collect();

    // Bonferroni's rule, over all that differed in any trial.
    let tests = paired.iter().flat_map(|pair| [pair.change, pair.presence]).filter(|tally| has_differed(tally)).count();
    let tail = FALSE_ALARMS / 2.0 / tests.max(1) as f64;
    let difference = |(&(i, j), pair): (&(usize, usize), &Paired)| {
        pair.difference([&a.questions[i], &b.questions[j]], counted.trials, tail)
    };
    let only = |side: &Trials, other: &FxHashMap<_, usize>| {
        side.questions.iter().filter(|question| !other.contains_key(&question.key())).cloned().collect()
    };
    Ok(Comparison {
        trials: counted.trials,
        differences: pairs.iter().zip(&paired).map(difference).collect(),
        unmatched: [only(a, &in_b), only(b, &in_a)],
        failed: [counted.failed, failed_in_b],
        warnings: counted.warnings.into_vec(),
    })
}

/// The four values of a [`Paired`] for each pair, and last whether an expectation failed in B.
fn side_by_side(mut a: Answers, b: Answers, pairs: &[(usize, usize)]) -> Answers {
    let four = |&(i, j): &(usize, usize)| {
        let (a, b) = (a.values[i], b.values[j]);
        [a, b, a.zip(b).map(|(a, b)| b - a), Some(f64::from(b.is_some()) - f64::from(a.is_some()))]
    };
    a.values = pairs.iter().flat_map(four).chain([Some(b.has_failed.into())]).collect();
    a.warnings.extend(b.warnings);
    a
}

impl Paired<'_> {
    fn difference(&self, [a, b]: [&Question; 2], trials: u64, tail: f64) -> Difference {
        let [range_a, range_b] = [(a, self.sides[0]), (b, self.sides[1])].map(|(question, tally)| {
            let [least, greatest] = tally.extremes.unwrap_or(question.range);
            [least.min(question.range[0]), greatest.max(question.range[1])]
        });
        Difference {
            question: a.clone(),
            sides: [a.estimate(self.sides[0]), b.estimate(self.sides[1])],
            never: self.sides.map(|tally| tally.never(trials)),
            change: self.change.estimate([range_b[0] - range_a[1], range_b[1] - range_a[0]], TAIL_95),
            has_differed: has_differed(self.change) || has_differed(self.presence),
            is_real: is_shifted(self.change, self.spread(), tail) || is_shifted(self.presence, 1.0, tail),
        }
    }

    /// From the least value of either side to the greatest.
    fn spread(&self) -> f64 {
        let extremes = || self.sides.iter().filter_map(|tally| tally.extremes).flatten();
        extremes().fold(f64::MIN, f64::max) - extremes().fold(f64::MAX, f64::min)
    }
}

fn has_differed(differences: &Tally) -> bool {
    differences.examples[1].is_some()
}

/// Whether the mean of the differences isn't 0. If the sides are alike, they differ by no more than their `spread`.
fn is_shifted(differences: &Tally, spread: f64, tail: f64) -> bool {
    let Some([least, greatest]) = differences.extremes.filter(|_| has_differed(differences)) else { return false };
    let largest = greatest.max(-least);
    let reach = spread.clamp(largest, UNSEEN_DIFFERENCE * largest);
    differences.estimate([-reach, reach], tail).is_some_and(|mean| mean.low > 0.0 || mean.high < 0.0)
}
