//! `brisance bench`.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use brisance::study::check::{paths_or_project, sources};
use brisance::study::cost::{self, Cost};
use serde::{Deserialize, Serialize};

use crate::basis::Basis;
use crate::figures::figure;
use crate::files;
use crate::options::{self, Common};
use crate::output::{self, Failure, Status, counted};
use crate::report::{Heading, ReportArgs};

const ROWS: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// A scenario (.scn); or rules alone: files of them, resource folders and .pak files [default: those of brisance.toml, or else the library]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How many runs of the scenario to add up
    #[arg(long, value_name = "N", default_value = "1", value_parser = options::trial_count)]
    runs: u64,
    /// Save the result
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Show the change against a saved result
    #[arg(long, visible_alias = "baseline", value_name = "FILE")]
    against: Option<PathBuf>,
    /// Lay this resource folder, .pak or file of rules over them, and show the change against them alone
    #[arg(long, value_name = "PATH", conflicts_with = "against")]
    overlay: Vec<PathBuf>,
    /// List every handler and every branch that never ran
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    report: ReportArgs,
}

/// What `--json` prints and `--save` writes. Times are in milliseconds.
#[derive(Serialize, Deserialize)]
struct Benchmark {
    load_ms: f64,
    link_ms: Option<f64>,
    phases_ms: serde_json::Map<String, serde_json::Value>,
    handlers: Vec<Handler>,
    coverage: Coverage,
    /// The first benchmarks didn't keep this, nor what follows it.
    #[serde(default)]
    seed: Option<u64>,
    /// In how many of the runs an expectation failed.
    #[serde(default)]
    failed_runs: u64,
    #[serde(flatten)]
    basis: Basis,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    against: Option<Box<Benchmark>>,
}

#[derive(Serialize, Deserialize)]
struct Handler {
    #[serde(flatten)]
    site: Site,
    calls: u64,
    instructions: u64,
    time_ms: f64,
}

#[derive(Serialize, Deserialize)]
struct Site {
    pattern: String,
    event: String,
    file: String,
    line: usize,
}

#[derive(Serialize, Deserialize)]
struct Coverage {
    instructions: usize,
    run: usize,
    never_ran: Vec<Gap>,
}

#[derive(Serialize, Deserialize)]
struct Gap {
    #[serde(flatten)]
    site: Site,
    whole_handler: bool,
}

pub fn run(args: &Args, common: &Common) -> Result<Status, Failure> {
    let mut against = args.against.as_deref().map(|path| files::open(path, "a saved benchmark")).transpose()?;
    // Saving over the result that is compared with moves the baseline on.
    let is_renewed = |path: &&PathBuf| args.save.as_ref().is_some_and(|save| files::is_same(path, save));
    args.against.iter().filter(|path| !is_renewed(path)).for_each(|path| files::note_input(path));
    let mut basis = common.basis().with("--runs", Some(args.runs).filter(|&runs| runs > 1));
    if !args.overlay.is_empty() {
        let (loading, seed, cost) = measure(args, &[], common, &mut basis)?;
        against = Some(Box::new(Benchmark::new(loading, cost, seed, basis.clone())));
    }
    basis = basis.with("--overlay", args.overlay.iter().map(|path| path.display()));
    let (loading, seed, cost) = measure(args, &args.overlay, common, &mut basis)?;
    basis.warn(&cost.warnings);
    let ticks = slowest_ticks(&cost.ticks);
    let mut benchmark = Benchmark::new(loading, cost, seed, basis);
    args.save.iter().try_for_each(|path| files::save_json(path, &benchmark))?;
    benchmark.against = against;
    benchmark.basis = benchmark.basis.with("--against", args.against.iter().map(|path| path.display()));
    let page = || {
        let baseline = benchmark.against.as_ref().map(|old| old.caption());
        serde_json::json!({"benchmark": benchmark, "ticks": ticks, "baseline": baseline})
    };
    args.report.write(
        Heading::new("bench", args.paths.first().map_or("rules".as_ref(), PathBuf::as_path), seed, &benchmark.basis),
        page,
    )?;
    if common.json {
        output::print_json(&benchmark)?;
    } else {
        output::print(&benchmark.table(if args.all { usize::MAX } else { ROWS }))?;
    }
    Ok(Status::Fine)
}

/// Returns how long loading took, and the seed, with the cost.
fn measure(
    args: &Args,
    overlays: &[PathBuf],
    common: &Common,
    basis: &mut Basis,
) -> Result<(Duration, u64, Cost), Failure> {
    let ensure_writable = || files::ensure_writable(args.save.iter().chain(args.report.path()));
    let start = Instant::now();
    if let [path] = &args.paths[..]
        && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("scn"))
    {
        options::refuse_snapshot(path)?;
        let scenario = brisance::Scenario::load(path, &options::overlaid(common.extras(), overlays))?;
        let loading = start.elapsed();
        basis.warn(scenario.warnings());
        ensure_writable()?;
        let seed = common.seed.unwrap_or(scenario.seed());
        return Ok((loading, seed, cost::of_scenario(&scenario, seed, args.runs)?));
    }
    let paths = paths_or_project(&args.paths, &common.extras())?;
    let base = if paths.is_empty() { common.extras().library() } else { sources(&paths, &common.extras()) };
    let content = options::overlaid(base, overlays).load()?;
    let loading = start.elapsed();
    basis.warn(content.warnings());
    ensure_writable()?;
    if [content.rules(), content.terrain_rules()].iter().all(|rules| rules.patterns.is_empty()) {
        return Err(Failure::call("there are no rules here to measure"));
    }
    let seed = common.seed.unwrap_or(1);
    Ok((loading, seed, cost::of_rules(&content, seed)))
}

/// A plot has room for so many. Of neighbours that have to share, the slowest counts.
fn slowest_ticks(ticks: &[(f64, Duration)]) -> Vec<(f64, f64)> {
    let slowest =
        ticks.chunks(ticks.len().div_ceil(1500).max(1)).filter_map(|near| near.iter().max_by_key(|(_, time)| *time));
    slowest.map(|&(start, time)| (start, milliseconds(time))).collect()
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

impl Benchmark {
    fn new(loading: Duration, cost: Cost, seed: u64, basis: Basis) -> Self {
        let site = |pattern, event, place: brisance_rules::source::Place| Site {
            pattern,
            event,
            file: place.file().to_owned(),
            line: place.line(),
        };
        let handler = |cost::HandlerCost { pattern, event, place, calls, instructions, time }| Handler {
            site: site(pattern, event, place),
            calls,
            instructions,
            time_ms: milliseconds(time),
        };
        let gap = |cost::Gap { pattern, event, place, is_whole_handler }| Gap {
            site: site(pattern, event, place),
            whole_handler: is_whole_handler,
        };
        Self {
            load_ms: milliseconds(loading),
            link_ms: cost.linking.map(milliseconds),
            phases_ms: cost
                .phases
                .iter()
                .map(|(name, time)| ((*name).to_owned(), milliseconds(*time).into()))
                .collect(),
            handlers: cost.handlers.into_iter().map(handler).collect(),
            coverage: Coverage {
                instructions: cost.instructions,
                run: cost.instructions_run,
                never_ran: cost.never_ran.into_iter().map(gap).collect(),
            },
            seed: Some(seed),
            failed_runs: cost.failed_runs,
            basis,
            against: None,
        }
    }

    fn times(&self) -> Vec<(&str, f64)> {
        let phases = self.phases_ms.iter().filter_map(|(name, time)| Some((name.as_str(), time.as_f64()?)));
        [("loading", self.load_ms)]
            .into_iter()
            .chain(self.link_ms.map(|time| ("linking", time)))
            .chain(phases)
            .collect()
    }

    /// By pattern, event and rank among namesakes, which an edit elsewhere in the file leaves alone.
    fn keyed(&self) -> Vec<((&str, &str, usize), &Handler)> {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        self.handlers.iter().for_each(|handler| {
            by_name
                .entry((&handler.site.pattern, &handler.site.event))
                .or_default()
                .push((&handler.site.file, handler.site.line))
        });
        let rank = |Site { pattern, event, file, line }: &Site| {
            by_name[&(pattern, event)].iter().filter(|&&other| other < (file, *line)).count()
        };
        self.handlers
            .iter()
            .map(|handler| ((&*handler.site.pattern, &*handler.site.event, rank(&handler.site)), handler))
            .collect()
    }

    fn caption(&self) -> String {
        let seed = self.seed.map_or("an unknown seed".to_owned(), |seed| format!("seed {seed}"));
        let mut text = format!("from {seed}{}", self.basis.caption());
        if self.failed_runs > 0 {
            text += &format!("; an expectation failed in {}", counted(self.failed_runs as usize, "run"));
        }
        text
    }

    fn table(&self, most: usize) -> String {
        let change = |now: f64, before: Option<f64>| match (&self.against, before) {
            (None, _) => String::new(),
            (_, None) => " (new)".to_owned(),
            (_, Some(before)) if before == now || before == 0.0 => String::new(),
            (_, Some(before)) => format!(" ({:+.0}%)", 100.0 * (now / before - 1.0)),
        };
        let (old_times, mut old_handlers): (HashMap<_, _>, HashMap<_, _>) = (
            self.against.iter().flat_map(|old| old.times()).collect(),
            self.against.iter().flat_map(|old| old.keyed()).collect(),
        );
        let in_ticks: f64 = self.phases_ms.values().filter_map(|time| time.as_f64()).sum();
        let mut text = self.caption() + "\n";
        text.extend(self.against.iter().map(|old| format!("against a result {}\n", old.caption())));
        text += "\npart\tms\tof the ticks\n";
        for (name, time) in self.times() {
            let share =
                if self.phases_ms.contains_key(name) { figure(time / in_ticks.max(1e-9), true) } else { String::new() };
            text +=
                &format!("{name}\t{}{}\t{share}\n", figure(time, false), change(time, old_times.get(name).copied()));
        }
        text += "\nhandler\tcalls\tinstructions\tms\tplace\n";
        for (index, (key, handler)) in self.keyed().into_iter().enumerate() {
            let old = old_handlers.remove(&key);
            let cell =
                |of: fn(&Handler) -> f64| format!("{}{}", figure(of(handler), false), change(of(handler), old.map(of)));
            if index < most {
                text += &format!(
                    "{}\t{}\t{}\t{}\t{}\n",
                    handler.site.name(),
                    cell(|h| h.calls as f64),
                    cell(|h| h.instructions as f64),
                    cell(|h| h.time_ms),
                    handler.site.place()
                );
            }
        }
        text += &and_more(self.handlers.len(), most);
        if !old_handlers.is_empty() {
            text += &format!("{} of the saved result no longer ran\n", counted(old_handlers.len(), "handler"));
        }
        let Coverage { instructions, run, never_ran } = &self.coverage;
        text += &format!(
            "\ncoverage: {run} of {instructions} tests and actions ran, in the patterns that came into play\n"
        );
        for Gap { site, whole_handler } in never_ran.iter().take(most) {
            text += &format!(
                "never ran: {}{}\t{}\n",
                if *whole_handler { "" } else { "a branch of " },
                site.name(),
                site.place()
            );
        }
        text + &and_more(never_ran.len(), most) + &self.basis.footnote()
    }
}

fn and_more(count: usize, most: usize) -> String {
    if count > most { format!("and {} more: --all lists them\n", count - most) } else { String::new() }
}

impl Site {
    fn name(&self) -> String {
        format!("\"{}\" on {}", self.pattern, self.event)
    }

    fn place(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }
}
