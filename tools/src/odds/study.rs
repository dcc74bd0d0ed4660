//! What `odds` has counted. A sweep's points wait in a temporary file, so that memory doesn't grow with their number.

use std::cell::RefCell;
use std::io::{self, BufReader, Seek, Write};

use brisance::study::interval::Estimate;
use brisance::study::tally::Tally;
use brisance::study::testing::Bounds;
use brisance::study::trials::{Question, trial_seed};
use serde::ser::{Error as _, SerializeSeq};
use serde::{Serialize, Serializer};
use tempfile::SpooledTempFile;

use super::saved::SavedPoint;
use crate::basis::Basis;
use crate::options::Setting;
use crate::output::Failure;

/// So many bytes of points need no file.
const IN_MEMORY: usize = 1 << 20;

pub struct Study {
    pub seed: u64,
    /// The entity of an armour map.
    pub around: Option<String>,
    /// Each measure's label, and what it is counted in.
    pub units: Vec<(String, String)>,
    pub bounds: Vec<Bounds>,
    /// How the points have broken those.
    pub breaches: Vec<String>,
    pub basis: Basis,
    /// Of the first point. Only an interruption leaves another with fewer.
    pub trials: u64,
    /// Whether an expectation failed in every trial.
    pub has_always_failed: bool,
    pub count: usize,
    points: RefCell<SpooledTempFile>,
}

/// One setting of the knobs. For an armour map, the last two are the range and the bearing.
pub struct Point {
    pub knobs: Vec<Setting>,
    pub trials: u64,
    pub answers: Vec<Answer>,
    /// The trials in which an expectation failed.
    pub failed: Tally,
}

pub struct Answer {
    pub question: Question,
    pub tally: Tally,
}

/// A study's points as a list in JSON, each in the form that the function gives it.
pub struct Listed<'a, T>(pub &'a Study, pub fn(&Study, &Point) -> T);

impl Study {
    pub fn new(
        seed: u64,
        around: Option<String>,
        units: Vec<(String, String)>,
        bounds: Vec<Bounds>,
        basis: Basis,
    ) -> Self {
        let points = RefCell::new(SpooledTempFile::new(IN_MEMORY));
        Self {
            seed,
            around,
            units,
            bounds,
            breaches: Vec::new(),
            basis,
            trials: 0,
            has_always_failed: true,
            count: 0,
            points,
        }
    }

    pub fn push(&mut self, point: &Point) -> Result<(), Failure> {
        if self.count == 0 {
            self.trials = point.trials;
        }
        self.count += 1;
        self.has_always_failed &= point.trials > 0 && point.failed.examples[0].is_none();
        let setting: String = point.knobs.iter().map(|(name, value)| format!(", with {name}={value}")).collect();
        let answers = || point.answers.iter().map(|answer| (&answer.question, &answer.tally));
        self.breaches.extend(self.bounds.iter().filter_map(|bounds| Some(bounds.breach(answers())? + &setting)));
        let record = serde_json::to_vec(&SavedPoint::from(point)).expect("its keys are strings");
        self.points.get_mut().write_all(&record).map_err(Failure::writing(&std::env::temp_dir()))
    }

    /// Reads the points back in their order, one at a time.
    pub fn for_each<E: From<io::Error>>(&self, mut visit: impl FnMut(Point) -> Result<(), E>) -> Result<(), E> {
        let mut file = self.points.borrow_mut();
        file.rewind()?;
        for saved in serde_json::Deserializer::from_reader(BufReader::new(&mut *file)).into_iter::<SavedPoint>() {
            visit(saved.map_err(io::Error::from)?.point().ok_or(io::Error::from(io::ErrorKind::InvalidData))?)?;
        }
        Ok(())
    }

    /// The seed of a trial that gave a yes, or a no.
    pub fn example(&self, tally: &Tally, is_yes: bool) -> Option<u64> {
        tally.examples[usize::from(is_yes)].map(|trial| trial_seed(self.seed, trial))
    }
}

impl Point {
    /// The share of the trials in which a question had no answer.
    pub fn never(&self, answer: &Answer) -> f64 {
        answer.tally.never(self.trials)
    }
}

impl Answer {
    pub fn estimate(&self) -> Option<Estimate> {
        self.question.estimate(&self.tally)
    }
}

impl<T: Serialize> Serialize for Listed<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(study, form) = *self;
        let mut list = serializer.serialize_seq(None)?;
        let add = |point| list.serialize_element(&form(study, &point)).map_err(|why| io::Error::other(why.to_string()));
        study.for_each(add).map_err(S::Error::custom)?;
        list.end()
    }
}
