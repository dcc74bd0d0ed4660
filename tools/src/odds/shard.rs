//! `odds --shard` and `brisance merge`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use brisance::study::testing::Bounds;
use brisance::study::trials::Batch;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::View;
use super::saved::SavedPoint;
use super::study::{Listed, Point, Study};
use crate::basis::Basis;
use crate::files;
use crate::options::Common;
use crate::output::{self, Failure, Status};

/// So many of the missing shards are named.
const MISSING_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// Every shard of one study, in any order
    #[arg(required = true, value_name = "SHARD")]
    pub shards: Vec<PathBuf>,
    #[command(flatten)]
    pub view: View,
}

/// Share `I/N` has the trials that leave I when divided by N, so they can be counted from 0 or from 1.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Share {
    index: u32,
    pub of: u32,
}

#[derive(Serialize, Deserialize)]
struct Shard<Points> {
    shard: Share,
    input: String,
    /// Of the whole study.
    trials: u64,
    seed: u64,
    around: Option<String>,
    points: Points,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    about: Option<About>,
    /// Of all else, as compact JSON.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    checksum: Option<String>,
}

/// What goes with the figures. The first shards had none of it.
#[derive(Default, Serialize, Deserialize)]
struct About {
    title: String,
    units: Vec<(String, String)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    bounds: Vec<Bounds>,
    basis: Basis,
}

/// The sum of the shards that have been read.
struct Merged<'a> {
    whole: Shard<Vec<Point>>,
    /// By their numbers.
    files: BTreeMap<u32, &'a Path>,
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
    pub fn is_sound(&self) -> bool {
        self.of > 0 && self.index <= self.of
    }

    pub fn of(self, trials: u64) -> Batch {
        Batch { range: 0..trials, stride: self.of.into(), remainder: (self.index % self.of).into() }
    }

    /// From 1 to N.
    pub fn number(self) -> u32 {
        if self.index == 0 { self.of } else { self.index }
    }
}

/// Covers all that decides a study's answer, and nothing of where its files lie. `hashes` are those of its scenarios.
pub fn fingerprint(hashes: &[u64], options: &str) -> String {
    format!("{:016x}", xxh3_64(format!("{} {hashes:?} {options}", brisance::SIM_VERSION).as_bytes()))
}

pub(super) fn write(
    study: &Study,
    shard: Share,
    input: String,
    args: &super::Args,
    as_json: bool,
) -> Result<(), Failure> {
    let title = args.file.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut shard = Shard {
        shard,
        input,
        trials: args.trials,
        seed: study.seed,
        around: study.around.clone(),
        points: Listed(study, |_, point| SavedPoint::from(point)),
        about: Some(About {
            title,
            units: study.units.clone(),
            bounds: study.bounds.clone(),
            basis: study.basis.clone(),
        }),
        checksum: None,
    };
    shard.checksum = Some(checksum(&shard)?);
    deliver(&shard, args.out.as_deref(), as_json)
}

/// Writes a shard to that file, or else to standard output.
pub fn deliver(shard: &impl Serialize, out: Option<&Path>, as_json: bool) -> Result<(), Failure> {
    out.into_iter().try_for_each(|path| files::save_json(path, shard))?;
    if out.is_none() || as_json { output::print_json(shard) } else { Ok(()) }
}

pub fn print_fingerprint(input: &str, as_json: bool) -> Result<Status, Failure> {
    if as_json { output::print_json(serde_json::json!({"input": input})) } else { output::print(input) }
        .map(|()| Status::Fine)
}

impl Args {
    pub fn prepare(&self) -> Result<(), Failure> {
        self.shards.iter().for_each(|path| files::note_input(path));
        files::ensure_writable(self.view.files())
    }
}

pub fn merge(args: &Args, common: &Common) -> Result<Status, Failure> {
    args.prepare()?;
    let whole = read(&args.shards[0])?;
    let mut merged = Merged { files: [(whole.shard.number(), &*args.shards[0])].into(), whole };
    args.shards[1..].iter().try_for_each(|path| merged.add(read(path)?, path))?;
    require_all(merged.whole.shard.of, &merged.files)?;

    let Shard { seed, around, points, about, .. } = merged.whole;
    let About { title, units, bounds, basis } =
        about.unwrap_or(About { title: "merged shards".into(), ..About::default() });
    basis.warnings.iter().for_each(|warning| output::note(&warning.to_string()));
    let mut study = Study::new(seed, around, units, bounds, basis);
    points.into_iter().try_for_each(|point| study.push(&point))?;
    args.view.show(&study, Path::new(&title), common.json)
}

impl<'a> Merged<'a> {
    fn add(&mut self, shard: Shard<Vec<Point>>, path: &'a Path) -> Result<(), Failure> {
        let whole = &mut self.whole;
        if (&shard.input, shard.shard.of) != (&whole.input, whole.shard.of) {
            return Err(unlike(path, self.files[&whole.shard.number()]));
        }
        note_once(shard.shard, path, &mut self.files)?;
        let sizes = |points: &[Point]| points.iter().map(|point| point.answers.len()).collect::<Vec<_>>();
        if sizes(&shard.points) != sizes(&whole.points) {
            return Err(damaged(path, "it has other questions than the shards before it"));
        }
        for (sum, point) in whole.points.iter_mut().zip(&shard.points) {
            sum.trials = sum.trials.saturating_add(point.trials);
            sum.failed.merge(&point.failed);
            sum.answers.iter_mut().zip(&point.answers).for_each(|(sum, answer)| sum.tally.merge(&answer.tally));
        }
        if let Some((sum, about)) = whole.about.as_mut().zip(shard.about) {
            sum.basis.merge(about.basis);
        }
        Ok(())
    }
}

pub fn unlike(path: &Path, first: &Path) -> Failure {
    let [path, first] = [path, first].map(Path::display);
    Failure::call(format!(
        "\"{path}\" and \"{first}\" are from different input: the files, options or number of shards differ"
    ))
}

/// `files` has the shards that have been read, by their numbers.
pub fn note_once<'a>(share: Share, path: &'a Path, files: &mut BTreeMap<u32, &'a Path>) -> Result<(), Failure> {
    let Some(other) = files.insert(share.number(), path) else { return Ok(()) };
    let Share { index, of } = share;
    Err(Failure::call(format!("shard {index}/{of} is there twice: \"{}\" and \"{}\"", other.display(), path.display())))
}

pub fn require_all(of: u32, files: &BTreeMap<u32, &Path>) -> Result<(), Failure> {
    let missing = (1..=of).filter(|number| !files.contains_key(number));
    let names: Vec<_> = missing.take(MISSING_SHOWN).map(|number| format!("{number}/{of}")).collect();
    if names.is_empty() {
        return Ok(());
    }
    let count = of as usize - files.len();
    Err(Failure::call(format!("{count} of {of} shards are missing: {}", names.join(", "))))
}

fn read(path: &Path) -> Result<Shard<Vec<Point>>, Failure> {
    let mut saved: Shard<Vec<SavedPoint>> = files::open(path, "a shard")?;
    if saved.checksum.take() != Some(checksum(&saved)?) || !saved.shard.is_sound() {
        return Err(damaged(path, "its checksum doesn't fit"));
    }
    let Shard { shard, input, trials, seed, around, points, about, checksum } = saved;
    let whole = |saved: SavedPoint| saved.point().filter(|point| point.trials == shard.of(trials).size());
    let points = points.into_iter().map(whole).collect::<Option<_>>();
    let points = points.ok_or_else(|| damaged(path, "its counts can't be right"))?;
    Ok(Shard { shard, input, trials, seed, around, points, about, checksum })
}

pub fn damaged(path: &Path, why: &str) -> Failure {
    Failure::call(format!("\"{}\" is damaged: {why}", path.display()))
}

pub fn checksum(contents: &impl Serialize) -> io::Result<String> {
    struct Hashing(Xxh3);

    impl Write for Hashing {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.update(bytes);
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut hashing = Hashing(Xxh3::new());
    serde_json::to_writer(&mut hashing, contents)?;
    Ok(format!("{:016x}", hashing.0.digest()))
}
