//! `brisance bench`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use brisance::internal::cost::{self, Cost};
use brisance::internal::rules_of;
use serde::{Deserialize, Serialize};

use crate::options::{self, Common};
use crate::output::{self, Failure, Status, counted, figure};
use crate::report::ReportArgs;

const ROWS: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// A scenario (.scn); or rules alone: files of them, resource folders and .pak files
    #[arg(required = true, value_name = "PATH")]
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
    let against = args.against.as_deref().map(|path| output::open(path, "a saved benchmark")).transpose()?;
    output::ensure_writable(args.save.iter().chain(args.report.path()))?;
    let (loading, cost) = measure(args, common)?;
    output::show(&cost.warnings);
    let ticks = slowest_ticks(&cost.ticks);
    let mut benchmark = Benchmark::new(loading, cost);
    args.report.write("bench", &args.paths[0], || serde_json::json!({"benchmark": benchmark, "ticks": ticks}))?;
    args.save.iter().try_for_each(|path| output::save(path, &output::json(&benchmark)))?;
    benchmark.against = against;
    if common.json {
        output::print_json(&benchmark)
    } else {
        output::print(&benchmark.table(if args.all { usize::MAX } else { ROWS }))
    }?;
    Ok(Status::Fine)
}

fn measure(args: &Args, common: &Common) -> Result<(Duration, Cost), Failure> {
    let (has, start) = (
        |path: &Path, wanted| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted)),
        Instant::now(),
    );
    if let [path] = &args.paths[..]
        && has(path, "scn")
    {
        let scenario = common.load(path)?;
        return Ok((start.elapsed(), cost::of_scenario(&scenario, common.seed.unwrap_or(scenario.seed()), args.runs)?));
    }
    let content = brisance::internal::check::sources(&args.paths, &common.extras()).load()?;
    let loading = start.elapsed();
    output::show(content.warnings());
    if rules_of(&content).iter().all(|rules| rules.patterns.is_empty()) {
        return Err(Failure::call("there are no rules here to measure"));
    }
    Ok((loading, cost::of_rules(&content, common.seed.unwrap_or(1))))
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
    fn new(loading: Duration, cost: Cost) -> Self {
        let site = |pattern, event, place: brisance::internal::rules::source::Place| Site {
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
        let mut text = "part\tms\tof the ticks\n".to_owned();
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
        text += &left_out(self.handlers.len(), most);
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
        text + &left_out(never_ran.len(), most)
    }
}

fn left_out(count: usize, most: usize) -> String {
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
