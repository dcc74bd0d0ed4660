//! Counted trials as plain Python objects, which can be sent between processes and added up exactly.

use brisance::study::tally::Tally;
use brisance::study::trials::{Counted, Question};
use num_bigint::BigInt;
use pyo3::prelude::*;
use serde_json::{Value, json};

/// What some of a study's trials gave.
#[derive(FromPyObject, IntoPyObject)]
pub struct Share(u64, Vec<PlainTally>, PlainTally);

#[derive(FromPyObject, IntoPyObject)]
struct PlainTally(u64, BigInt, BigInt, Option<[f64; 2]>, [Option<u64>; 2]);

impl From<Tally> for PlainTally {
    fn from(Tally { count, sum, sum_of_squares, extremes, examples }: Tally) -> Self {
        Self(count, sum, sum_of_squares, extremes, examples)
    }
}

impl From<PlainTally> for Tally {
    fn from(PlainTally(count, sum, sum_of_squares, extremes, examples): PlainTally) -> Self {
        Self { count, sum, sum_of_squares, extremes, examples }
    }
}

impl From<Counted> for Share {
    fn from(counted: Counted) -> Self {
        Self(counted.trials, counted.tallies.into_iter().map(Into::into).collect(), counted.failed.into())
    }
}

/// A row for each question.
pub fn estimates(questions: &[Question], shares: Vec<Share>) -> Value {
    let mut all = Counted::default();
    for Share(trials, tallies, failed) in shares {
        let tallies = tallies.into_iter().map(Into::into).collect();
        all.merge(Counted { trials, tallies, failed: failed.into(), ..Counted::default() });
    }
    let row = |(question, tally): (&Question, &Tally)| {
        let estimate = question.estimate(tally);
        let (value, low, high) = (estimate.map(|e| e.value), estimate.map(|e| e.low), estimate.map(|e| e.high));
        json!({"question": question.title(), "value": value, "low": low, "high": high, "never": tally.never(all.trials),
            "trials": all.trials, "failed": all.failed.total() as u64})
    };
    questions.iter().zip(&all.tallies).map(row).collect()
}
