//! A point as a shard stores it. This is a released format: a new field must be left out where it has no value, since
//! a shard's checksum is of its fields as they are written anew.

use brisance::study::tally::Tally;
use brisance::study::trials::Question;
use serde::{Deserialize, Serialize};

use super::study::{Answer, Point};
use crate::options::{self, Setting};

/// No sum of squares has more.
const MAX_DIGITS: usize = 120;

#[derive(Serialize, Deserialize)]
pub struct SavedPoint {
    knobs: Vec<Setting>,
    failed: SavedTally,
    answers: Vec<SavedAnswer>,
}

#[derive(Serialize, Deserialize)]
struct SavedAnswer {
    entity: Option<String>,
    label: String,
    is_chance: bool,
    tally: SavedTally,
    /// Of a mean.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    range: Option<[String; 2]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    extremes: Option<[String; 2]>,
}

/// The sums are in billionths. Numbers are text because JSON readers round them.
#[derive(Serialize, Deserialize)]
struct SavedTally {
    count: u64,
    sum: String,
    sum_of_squares: String,
    examples: [Option<u64>; 2],
}

impl From<&Point> for SavedPoint {
    fn from(point: &Point) -> Self {
        let answers = point.answers.iter().map(SavedAnswer::from).collect();
        Self { knobs: point.knobs.clone(), failed: (&point.failed).into(), answers }
    }
}

impl SavedPoint {
    /// `None` if it is damaged.
    pub fn point(self) -> Option<Point> {
        let trials = self.failed.count;
        let answers: Vec<_> = self.answers.into_iter().map(SavedAnswer::answer).collect::<Option<_>>()?;
        let is_sound = answers.iter().all(|answer| answer.tally.count <= trials);
        is_sound.then_some(Point { knobs: self.knobs, trials, answers, failed: self.failed.tally()? })
    }
}

impl From<&Answer> for SavedAnswer {
    fn from(Answer { question, tally }: &Answer) -> Self {
        let Question { entity, label, is_chance, range } = question.clone();
        let text = |ends: [f64; 2]| (!is_chance).then(|| ends.map(|end| end.to_string()));
        Self {
            entity,
            label,
            is_chance,
            tally: tally.into(),
            range: text(range),
            extremes: tally.extremes.and_then(text),
        }
    }
}

impl SavedAnswer {
    fn answer(self) -> Option<Answer> {
        let Self { entity, label, is_chance, tally, range, extremes } = self;
        let numbers = |[low, high]: [String; 2]| Some([options::number(&low).ok()?, options::number(&high).ok()?]);
        let mut tally = tally.tally()?;
        tally.extremes = match extremes {
            Some(extremes) => Some(numbers(extremes)?),
            None if is_chance => tally.mean().map(|share| [share.floor(), share.ceil()]),
            None => None,
        };
        let range = range.map_or(Some(Question::YES_OR_NO), numbers)?;
        Some(Answer { question: Question { entity, label, is_chance, range }, tally })
    }
}

impl From<&Tally> for SavedTally {
    fn from(tally: &Tally) -> Self {
        let [sum, sum_of_squares] = [&tally.sum, &tally.sum_of_squares].map(ToString::to_string);
        Self { count: tally.count, sum, sum_of_squares, examples: tally.examples }
    }
}

impl SavedTally {
    fn tally(&self) -> Option<Tally> {
        if self.sum.len().max(self.sum_of_squares.len()) > MAX_DIGITS {
            return None;
        }
        let (sum, sum_of_squares) = (self.sum.parse().ok()?, self.sum_of_squares.parse().ok()?);
        Some(Tally { count: self.count, sum, sum_of_squares, extremes: None, examples: self.examples })
    }
}
