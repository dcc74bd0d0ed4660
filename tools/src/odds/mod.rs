//! `brisance odds`.

mod csv;
mod json;
pub mod shard;
mod sweep;
mod table;

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use brisance::Scenario;
use brisance::internal::tally::Tally;
use brisance::internal::trials::{Batch, Counted, Progress, Question, Trials, trial_seed};

use self::sweep::Sweep;
use crate::options::{self, Common, Setting};
use crate::output::{self, Failure, Status};
use crate::progress;
use crate::report::ReportArgs;

const MAX_POINTS: usize = 10_000;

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
    csv: Option<PathBuf>,
    #[command(flatten)]
    report: ReportArgs,
    /// List every entity, however many there are
    #[arg(long)]
    all: bool,
}

/// What has been counted.
struct Study {
    seed: u64,
    /// The entity of an armour map.
    around: Option<String>,
    points: Vec<Point>,
}

/// One setting of the knobs. For an armour map, the last two are the range and the bearing.
struct Point {
    knobs: Vec<Setting>,
    questions: Vec<Question>,
    counted: Counted,
}

fn distance(text: &str) -> Result<f32, String> {
    Some(options::number(text)? as f32)
        .filter(|range| (0.01..=30_000.0).contains(range))
        .ok_or("a range lies between 0.01 and 30,000 m".to_owned())
}

pub fn run(args: &Args, common: &Common) -> Result<Status, Failure> {
    output::ensure_writable(args.view.files().chain(&args.out))?;
    let settings = sweep::grid(&args.vary, MAX_POINTS).map_err(Failure::call)?;
    let load = |knobs: &Vec<Setting>| {
        Scenario::load(
            &args.file,
            &knobs.iter().fold(common.extras(), |extras, (name, value)| extras.knob(name, value)),
        )
    };
    let scenarios = settings.iter().map(load).collect::<Result<Vec<_>, _>>()?;
    output::show(scenarios[0].warnings());
    let seed = common.seed.unwrap_or(scenarios[0].seed());
    let approaches = approaches(args, &scenarios[0])?;
    let fingerprint = || {
        shard::fingerprint(&scenarios, &format!("{seed} {} {:?} {approaches:?} {settings:?}", args.trials, args.around))
    };
    if args.fingerprint {
        let printed = if common.json {
            output::print_json(serde_json::json!({"input": fingerprint()}))
        } else {
            output::print(&fingerprint())
        };
        return printed.map(|()| Status::Fine);
    }

    let batch = args.shard.map_or(Batch::of(0..args.trials), |share| share.of(args.trials));
    let count = |progress: &Progress| -> Result<Vec<Point>, Failure> {
        let mut points = Vec::new();
        for (knobs, scenario) in settings.iter().zip(&scenarios) {
            let mut trials = Trials::new(scenario, seed);
            for approach in approaches.iter().take_while(|_| !progress.is_stopped.load(Ordering::Relaxed)) {
                let mut knobs = knobs.clone();
                if let Some((name, [range, bearing])) = args.around.as_ref().zip(*approach) {
                    trials.approach(scenario, name, bearing, Some(range))?;
                    knobs.extend([
                        ("range".to_owned(), output::trimmed(range, 2)),
                        ("bearing".to_owned(), output::trimmed(bearing, 2)),
                    ]);
                }
                points.push(Point {
                    knobs,
                    questions: trials.questions.clone(),
                    counted: trials.count(&batch, progress)?,
                });
            }
        }
        Ok(points)
    };
    let (points, is_stopped) = progress::watch(Some(batch.size() * (settings.len() * approaches.len()) as u64), count);
    let mut study = Study { seed, around: args.around.clone(), points: points? };
    study.show_warnings();
    match args.shard.filter(|_| !is_stopped) {
        Some(share) => shard::write(&study, share, args.trials, fingerprint(), args.out.as_deref(), common.json)?,
        None => study.report(&args.view, common.json, &args.file, scenarios[0].units())?,
    }
    Ok(match args.shard {
        _ if is_stopped => Status::Interrupted,
        Some(_) => Status::Fine,
        None => study.status(),
    })
}

/// Each range with each bearing; or one `None`, if this is no armour map.
fn approaches(args: &Args, scenario: &Scenario) -> Result<Vec<Option<[f32; 2]>>, Failure> {
    let Some(name) = &args.around else { return Ok(vec![None]) };
    let own = Trials::new(scenario, 0).approach(scenario, name, 0.0, None)?.round().max(2.0);
    let ranges = if args.ranges.is_empty() { vec![own / 2.0, own, 2.0 * own] } else { args.ranges.clone() };
    let bearings = (0..args.bearings).map(|step| 360.0 * f32::from(step) / f32::from(args.bearings));
    Ok(ranges.into_iter().flat_map(|range| bearings.clone().map(move |bearing| Some([range, bearing]))).collect())
}

impl View {
    fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.csv.iter().chain(self.report.path())
    }
}

impl Study {
    fn show_warnings(&mut self) {
        let mut all = Counted::default();
        self.points.iter_mut().for_each(|point| {
            all.merge(Counted { warnings: std::mem::take(&mut point.counted.warnings), ..Counted::default() })
        });
        output::show(&all.warnings);
    }

    /// An expectation that only sometimes fails is one more chance to report.
    fn status(&self) -> Status {
        let always_failed = |point: &Point| point.counted.failed.examples[0].is_none() && point.counted.trials > 0;
        if self.points.iter().all(always_failed) { Status::Negative } else { Status::Fine }
    }

    fn report(&self, view: &View, as_json: bool, file: &Path, units: Vec<(&str, &str)>) -> Result<(), Failure> {
        view.report.write(
            "odds",
            file,
            || serde_json::json!({"study": json::json(self), "around": self.around, "units": units}),
        )?;
        view.csv.iter().try_for_each(|path| output::save(path, &csv::csv(self)))?;
        if as_json { output::print_json(json::json(self)) } else { output::print(&table::table(self, view.all)) }
    }

    /// The seed of a trial that gave a yes, or a no.
    fn example(&self, tally: &Tally, is_yes: bool) -> Option<u64> {
        tally.examples[usize::from(is_yes)].map(|trial| trial_seed(self.seed, trial))
    }
}

impl Point {
    fn answers(&self) -> impl Iterator<Item = (&Question, &Tally)> {
        self.questions.iter().zip(&self.counted.tallies)
    }

    /// The share of trials in which a measure had no value.
    fn never(&self, tally: &Tally) -> f64 {
        (self.counted.trials - tally.count) as f64 / self.counted.trials.max(1) as f64
    }
}
