//! `odds --shard` and `brisance merge`.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use brisance::Scenario;
use brisance::internal::tally::Tally;
use brisance::internal::trials::{Batch, Counted, Question};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Point, Study, View};
use crate::options::{Common, Setting};
use crate::output::{self, Failure, Status};

#[derive(clap::Args)]
pub struct Args {
    /// Every shard of one study, in any order
    #[arg(required = true, value_name = "SHARD")]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    view: View,
}

/// Share `I/N` has the trials that leave I when divided by N, so they can be counted from 0 or from 1.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Share {
    index: u32,
    of: u32,
}

#[derive(Serialize, Deserialize)]
struct Shard {
    #[serde(flatten)]
    contents: Contents,
    /// Of the contents as compact JSON.
    checksum: String,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    shard: Share,
    input: String,
    /// Of the whole study.
    trials: u64,
    seed: u64,
    around: Option<String>,
    points: Vec<SavedPoint>,
}

#[derive(Serialize, Deserialize)]
struct SavedPoint {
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
}

/// The sums are in billionths, and are text because JSON readers round large numbers.
#[derive(Serialize, Deserialize)]
struct SavedTally {
    count: u64,
    sum: String,
    sum_of_squares: String,
    examples: [Option<u64>; 2],
}

impl FromStr for Share {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let share = text
            .split_once('/')
            .and_then(|(index, of)| Some(Self { index: index.parse().ok()?, of: of.parse().ok()? }));
        share.filter(Self::is_sound).ok_or("expected I/N, with I from 1 to N, or from 0 to N - 1".to_owned())
    }
}

impl Share {
    fn is_sound(&self) -> bool {
        self.of > 0 && self.index <= self.of
    }

    pub fn of(self, trials: u64) -> Batch {
        Batch { range: 0..trials, stride: self.of.into(), remainder: (self.index % self.of).into() }
    }

    /// From 1 to N.
    fn number(self) -> u32 {
        if self.index == 0 { self.of } else { self.index }
    }
}

/// Covers all that decides a study's answer, and nothing of where its files lie.
pub fn fingerprint(scenarios: &[Scenario], options: &str) -> String {
    let hashes: Vec<_> = scenarios.iter().map(Scenario::hash).collect();
    format!("{:016x}", xxh3_64(format!("{} {hashes:?} {options}", brisance::SIM_VERSION).as_bytes()))
}

pub(super) fn write(
    study: &Study,
    shard: Share,
    trials: u64,
    input: String,
    file: Option<&Path>,
    as_json: bool,
) -> Result<(), Failure> {
    let points = study.points.iter().map(SavedPoint::from).collect();
    let contents = Contents { shard, input, trials, seed: study.seed, around: study.around.clone(), points };
    let shard = Shard { checksum: contents.checksum(), contents };
    file.iter().try_for_each(|path| output::save(path, &output::json(&shard)))?;
    if file.is_none() || as_json { output::print_json(&shard) } else { Ok(()) }
}

pub fn merge(args: &Args, common: &Common) -> Result<Status, Failure> {
    output::ensure_writable(args.view.files())?;
    let mut shards =
        args.shards.iter().map(|path| Ok((read(path)?, path.display()))).collect::<Result<Vec<_>, Failure>>()?;
    let (first, first_name) = &shards[0];
    if let Some((_, name)) =
        shards.iter().find(|(other, _)| (&other.input, other.shard.of) != (&first.input, first.shard.of))
    {
        return Err(Failure::call(format!(
            "\"{name}\" and \"{first_name}\" are from different input: the files, options or number of shards differ"
        )));
    }
    shards.sort_by_key(|(contents, _)| contents.shard.number());
    if let Some([(contents, one), (_, other)]) =
        shards.array_windows().find(|[(a, _), (b, _)]| a.shard.number() == b.shard.number())
    {
        return Err(Failure::call(format!(
            "shard {}/{} is there twice: \"{one}\" and \"{other}\"",
            contents.shard.index, contents.shard.of
        )));
    }
    let (of, is_there) = (shards[0].0.shard.of, |number: &u32| {
        shards.binary_search_by_key(number, |(contents, _)| contents.shard.number()).is_ok()
    });
    let missing: Vec<_> =
        (1..=of).filter(|number| !is_there(number)).take(20).map(|number| format!("{number}/{of}")).collect();
    if !missing.is_empty() {
        return Err(Failure::call(format!(
            "{} of {of} shards are missing: {}",
            of as usize - shards.len(),
            missing.join(", ")
        )));
    }

    let mut study = Study { seed: shards[0].0.seed, around: shards[0].0.around.clone(), points: Vec::new() };
    for (contents, name) in &shards {
        for (index, saved) in contents.points.iter().enumerate() {
            let point = saved
                .point(contents.shard.of(contents.trials).size())
                .ok_or_else(|| Failure::call(format!("\"{name}\" is damaged")))?;
            match study.points.get_mut(index) {
                Some(known) => known.counted.merge(point.counted),
                None => study.points.push(point),
            }
        }
    }
    study.report(&args.view, common.json, Path::new("merged shards"), Vec::new()).map(|()| study.status())
}

fn read(path: &Path) -> Result<Contents, Failure> {
    let Shard { contents, checksum } = output::open(path, "a shard")?;
    if checksum == contents.checksum() && contents.shard.is_sound() {
        Ok(contents)
    } else {
        Err(Failure::call(format!("\"{}\" is damaged: its checksum doesn't fit", path.display())))
    }
}

impl Contents {
    fn checksum(&self) -> String {
        format!("{:016x}", xxh3_64(&serde_json::to_vec(self).expect("its keys are strings")))
    }
}

impl From<&Point> for SavedPoint {
    fn from(point: &Point) -> Self {
        let answer = |(question, tally): (&Question, &Tally)| {
            let Question { entity, label, is_chance } = question.clone();
            SavedAnswer { entity, label, is_chance, tally: tally.into() }
        };
        Self {
            knobs: point.knobs.clone(),
            failed: (&point.counted.failed).into(),
            answers: point.answers().map(answer).collect(),
        }
    }
}

impl SavedPoint {
    fn point(&self, trials: u64) -> Option<Point> {
        let question = |answer: &SavedAnswer| Question {
            entity: answer.entity.clone(),
            label: answer.label.clone(),
            is_chance: answer.is_chance,
        };
        let tallies = self.answers.iter().map(|answer| answer.tally.tally(trials)).collect::<Option<_>>()?;
        let counted = Counted { trials, tallies, failed: self.failed.tally(trials)?, warnings: Vec::new() };
        Some(Point { knobs: self.knobs.clone(), questions: self.answers.iter().map(question).collect(), counted })
    }
}

impl From<&Tally> for SavedTally {
    fn from(&Tally { count, sum, sum_of_squares, examples }: &Tally) -> Self {
        Self { count, sum: sum.to_string(), sum_of_squares: sum_of_squares.to_string(), examples }
    }
}

impl SavedTally {
    fn tally(&self, trials: u64) -> Option<Tally> {
        let (sum, sum_of_squares) = (self.sum.parse().ok()?, self.sum_of_squares.parse().ok()?);
        (self.count <= trials).then_some(Tally { count: self.count, sum, sum_of_squares, examples: self.examples })
    }
}
