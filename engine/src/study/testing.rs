//! Do my scenarios still hold?
//!
//! ```
//! let text = r#"{scenario
//!     {patterns {"coin" {on spawn {if rand 0.5 {set "heads"}}}}} {entity "coin"} {place "coin" "coin"}
//!     {outcome "heads" "coin" "heads"}
//!     {expect chance "heads" from 0.9 to 1}}"#;
//! let scenario = brisance::Scenario::parse("coin.scn", text, &Default::default())?;
//! let verdict = brisance::study::testing::test(&scenario, 1, 100, &Default::default())?;
//! assert_eq!(verdict.failures.len(), 1);
//! # Ok::<(), brisance::Error>(())
//! ```

use brisance_rules::source::Diagnostic as Fault;
use serde::{Deserialize, Serialize};

use super::Scenario;
use super::interval::Estimate;
use super::tally::Tally;
use super::trials::{Batch, Progress, Question, Trials};
use crate::error::{Diagnostic, Error};

/// An `{expect chance}` or an `{expect mean}`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bounds {
    /// Of an outcome, or of a measure.
    pub label: String,
    pub range: [f64; 2],
}

/// What testing a scenario has shown.
pub struct TestVerdict {
    /// The number of expectations that held.
    pub passed: usize,
    pub failures: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
}

impl Scenario {
    /// Those that only many trials can judge.
    pub fn bounds(&self) -> Vec<Bounds> {
        self.script.bounds.iter().map(|(label, range, _)| Bounds { label: label.to_string(), range: *range }).collect()
    }
}

impl Bounds {
    /// Why the answers break it, if they do: that is when the 95% interval lies wholly outside.
    pub fn breach<'a>(&self, mut answers: impl Iterator<Item = (&'a Question, &'a Tally)>) -> Option<String> {
        let Self { label, range: [from, to] } = self;
        let (question, tally) = answers.find(|(question, _)| question.entity.is_none() && question.label == *label)?;
        let wanted = format!(
            "expected the {} of \"{label}\" from {from} to {to}",
            if question.is_chance { "chance" } else { "mean" }
        );
        match question.estimate(tally) {
            None => Some(format!("{wanted}, but no trial gave it a value")),
            Some(Estimate { value, low, high }) => {
                (high < *from || low > *to).then(|| format!("{wanted}, but it is {value:.4} ({low:.4} to {high:.4})"))
            }
        }
    }
}

/// Judges the plain expectations in one run with that seed, and those of odds in so many trials.
pub fn test(scenario: &Scenario, seed: u64, trials: u64, progress: &Progress) -> Result<TestVerdict, Error> {
    let mut report = scenario.run(seed)?;
    let mut verdict =
        TestVerdict { passed: report.passed(), failures: report.failures(), warnings: report.take_warnings() };
    if scenario.script.bounds.is_empty() {
        return Ok(verdict);
    }
    let study = Trials::new(scenario, seed);
    let counted = study.count(&Batch::of(0..trials), progress)?;
    for (bounds, (.., place)) in scenario.bounds().into_iter().zip(&scenario.script.bounds) {
        match bounds.breach(study.questions.iter().zip(&counted.tallies)) {
            Some(why) => verdict.failures.push(Diagnostic(Fault::error("expectation", why).at(place.clone()))),
            None => verdict.passed += 1,
        }
    }
    verdict.warnings.extend(counted.warnings.into_vec());
    Ok(verdict)
}
