//! `brisance odds`.

pub mod csv;
mod json;
mod saved;
pub mod shard;
mod study;
mod sweep;
mod table;

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use brisance::Scenario;
use brisance::study::trials::{Batch, Progress, Trials};

use self::study::{Answer, Point, Study};
use self::sweep::{Grid, Sweep};
use crate::files::{self, Draft};
use crate::options::{self, Common, Setting};
use crate::output::{self, Failure, Status};
use crate::progress;
use crate::report::{Heading, ReportArgs};

const MAX_POINTS: usize = 10_000;
/// An armour map gives them as if they were knobs.
const RANGE_AND_BEARING: [&str; 2] = ["range", "bearing"];

#[derive(clap::Args)]
pub struct Args {
    /// A scenario (.scn)
    file: PathBuf,
    /// How many runs to count for each setting
    #[arg(long, value_name = "N", default_value = "1000", value_parser = options::trial_count)]
    trials: u64,
    /// Sweep a knob, over LO..HI:STEPS with both ends or over A,B,C. Several make a grid
    #[arg(long, value_name = "KNOB=VALUES")]
    vary: Vec<Sweep>,
    /// Make an armour map: fire the scenario's shots at this entity from all round it
    #[arg(long, value_name = "NAME")]
    around: Option<String>,
    /// For --around: how many bearings, from its nose round to its left
    #[arg(long, value_name = "N", default_value_t = 12, requires = "around", value_parser = clap::value_parser!(u16).range(1..=360))]
    bearings: u16,
    /// For --around: the ranges in metres [default: the shot's own, half and twice that]
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', requires = "around", value_parser = distance)]
    ranges: Vec<f32>,
    /// Leave out how each entity ends. Trials that measure only `time` and `hits` then stop as soon as they have those
    #[arg(long, conflicts_with = "all")]
    no_entities: bool,
    /// Run only one of N shares of the trials, and write a partial result for `merge`
    #[arg(long, value_name = "I/N", conflicts_with_all = ["csv", "path"])]
    shard: Option<shard::Share>,
    /// Write the shard to this file instead of standard output
    #[arg(long, short, visible_alias = "output", value_name = "FILE", requires = "shard")]
    out: Option<PathBuf>,
    /// Only print the hash that the shards of this study have in common
    #[arg(long)]
    fingerprint: bool,
    #[command(flatten)]
    view: View,
}

#[derive(clap::Args)]
pub struct View {
    /// Also write a row for each setting to this file
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    #[command(flatten)]
    pub report: ReportArgs,
    /// List every entity, however many there are
    #[arg(long)]
    all: bool,
}

/// What is to be counted. Each setting is loaded when its turn comes, and dropped afterwards.
struct Plan<'a> {
    args: &'a Args,
    common: &'a Common,
    grid: Grid<'a>,
    seed: u64,
    /// Each range with each bearing; or one `None`, if this is no armour map.
    approaches: Vec<Option<[f32; 2]>>,
}

fn distance(text: &str) -> Result<f32, String> {
    Some(options::number(text)? as f32)
        .filter(|range| (0.01..=30_000.0).contains(range))
        .ok_or("a range lies between 0.01 and 30,000 m".to_owned())
}

pub fn run(args: &Args, common: &Common) -> Result<Status, Failure> {
    let grid = Grid::new(&args.vary, MAX_POINTS).map_err(Failure::call)?;
    let mut basis = common.basis_without(args.vary.iter().map(Sweep::knob));
    let first = options::load(&args.file, &common.extras_with(&grid.setting(0)), &mut basis)?;
    let seed = common.seed.unwrap_or(first.seed());
    let plan = Plan { args, common, approaches: approaches(args, &grid, &first)?, grid, seed };
    plan.grid.samples().try_for_each(|setting| plan.load(&setting).map(drop))?;
    files::ensure_writable(args.view.files().chain(&args.out))?;
    if args.fingerprint {
        return plan.print_fingerprint(&first);
    }

    let units = first.units().into_iter().map(|(label, unit)| (label.to_owned(), unit.to_owned())).collect();
    let mut study = Study::new(seed, args.around.clone(), units, first.bounds(), basis);
    let batch = args.shard.map_or(Batch::of(0..args.trials), |share| share.of(args.trials));
    let total = batch.size() * (plan.grid.size() * plan.approaches.len()) as u64;
    let (hashes, is_stopped) = progress::watch(Some(total), |progress| plan.count(first, &batch, &mut study, progress));
    let hashes = hashes?;
    study.basis.is_interrupted = is_stopped;
    match args.shard {
        Some(share) if !is_stopped => {
            shard::write(&study, share, plan.fingerprint(&hashes), args, common.json).map(|()| Status::Fine)
        }
        _ => args.view.show(&study, &args.file, common.json),
    }
}

fn approaches(args: &Args, grid: &Grid, scenario: &Scenario) -> Result<Vec<Option<[f32; 2]>>, Failure> {
    let Some(name) = &args.around else { return Ok(vec![None]) };
    if let Some(sweep) = args.vary.iter().find(|sweep| RANGE_AND_BEARING.contains(&&*sweep.knob().to_lowercase())) {
        return Err(Failure::call(format!("--around has a `{}` of its own: give the knob another name", sweep.knob())));
    }
    let own = Trials::new(scenario, 0).approach(scenario, name, 0.0, None)?.round().max(2.0);
    let ranges = if args.ranges.is_empty() { vec![own / 2.0, own, 2.0 * own] } else { args.ranges.clone() };
    let count = grid.size() * ranges.len() * usize::from(args.bearings);
    if count > MAX_POINTS {
        return Err(Failure::call(format!(
            "a sweep has {MAX_POINTS} settings at most, and with each range and bearing this one has {count}"
        )));
    }
    let bearings = (0..args.bearings).map(|step| 360.0 * f32::from(step) / f32::from(args.bearings));
    Ok(ranges.into_iter().flat_map(|range| bearings.clone().map(move |bearing| Some([range, bearing]))).collect())
}

impl Plan<'_> {
    fn load(&self, setting: &[Setting]) -> Result<Scenario, Failure> {
        Ok(Scenario::load(&self.args.file, &self.common.extras_with(setting))?)
    }

    fn fingerprint(&self, hashes: &[u64]) -> String {
        let Self { args, seed, approaches, .. } = self;
        let Args { trials, around, vary, no_entities, .. } = args;
        shard::fingerprint(hashes, &format!("{seed} {trials} {around:?} {approaches:?} {vary:?} {no_entities}"))
    }

    fn print_fingerprint(&self, first: &Scenario) -> Result<Status, Failure> {
        let others = (1..self.grid.size()).map(|index| Ok(self.load(&self.grid.setting(index))?.hash()));
        let hashes: Vec<_> = [Ok(first.hash())].into_iter().chain(others).collect::<Result<_, Failure>>()?;
        shard::print_fingerprint(&self.fingerprint(&hashes), self.common.json)
    }

    /// Adds the points to `study`. For a shard, it returns the hash of each setting's scenario.
    fn count(
        &self,
        first: Scenario,
        batch: &Batch,
        study: &mut Study,
        progress: &Progress,
    ) -> Result<Vec<u64>, Failure> {
        let (mut first, mut hashes) = (Some(first), Vec::new());
        for setting in (0..self.grid.size()).map(|index| self.grid.setting(index)) {
            let scenario = first.take().map_or_else(|| self.load(&setting), Ok)?;
            study.basis.warn(scenario.warnings());
            hashes.extend(self.args.shard.map(|_| scenario.hash()));
            let mut trials = Trials::new(&scenario, self.seed);
            if self.args.no_entities {
                trials.drop_entities();
            }
            for &approach in &self.approaches {
                let mut knobs = setting.clone();
                if let Some((name, [range, bearing])) = self.args.around.as_ref().zip(approach) {
                    trials.approach(&scenario, name, bearing, Some(range))?;
                    let values = [range, bearing].map(|value| output::trimmed(value, 2));
                    knobs.extend(RANGE_AND_BEARING.map(str::to_owned).into_iter().zip(values));
                }
                count_point(&trials, knobs, batch, study, progress)?;
                if progress.is_stopped.load(Ordering::Relaxed) {
                    return Ok(hashes);
                }
            }
        }
        Ok(hashes)
    }
}

fn count_point(
    trials: &Trials,
    knobs: Vec<Setting>,
    batch: &Batch,
    study: &mut Study,
    progress: &Progress,
) -> Result<(), Failure> {
    let counted = trials.count(batch, progress).inspect_err(|_| {
        knobs.iter().for_each(|(name, value)| output::note(&format!("with {name}={value}:")));
    })?;
    study.basis.warn(&counted.warnings.into_vec());
    // With no trial, each figure would read "never".
    if counted.trials == 0 && batch.size() > 0 {
        return Ok(());
    }
    let answer = |(question, tally)| Answer { question, tally };
    let answers = trials.questions.iter().cloned().zip(counted.tallies).map(answer).collect();
    study.push(&Point { knobs, trials: counted.trials, answers, failed: counted.failed })
}

impl View {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.csv.iter().chain(self.report.path())
    }

    /// One output that fails doesn't cost the others.
    fn show(&self, study: &Study, file: &Path, as_json: bool) -> Result<Status, Failure> {
        let page = self.report.write(Heading::new("odds", file, study.seed, &study.basis), || json::Page::new(study));
        let saved = page.and(self.write_csv(study));
        if as_json {
            saved.and_then(|()| output::print_json(json::Json::new(study)))?;
        } else {
            table::print(study, self.all).and_then(|()| output::print(&study.basis.footnote())).and(saved)?;
        }
        study.breaches.iter().for_each(|breach| output::note(&format!("error[expectation]: {breach}")));
        // An expectation that only sometimes fails is one more chance to report.
        Ok(if study.basis.is_interrupted {
            Status::Interrupted
        } else {
            Status::fine_if(!study.has_always_failed && study.breaches.is_empty())
        })
    }

    fn write_csv(&self, study: &Study) -> Result<(), Failure> {
        let Some(path) = &self.csv else { return Ok(()) };
        let mut draft = Draft::new(&study.basis.place_for(path))?;
        csv::write(study, &mut draft).map_err(Failure::writing(path))?;
        draft.keep()
    }
}
