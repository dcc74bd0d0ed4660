//! `brisance run`.

mod json;
mod pace;
mod page;
mod snapshot;
pub mod summary;
mod trace;
mod watch;
mod why;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use brisance::{ContentBuilder, DebugViews, Diagnostic, Run};

use self::pace::Pace;
use crate::options::{self, Common};
use crate::output::{self, Failure, Status};
use crate::report::{self, ReportArgs};

#[derive(clap::Args)]
pub struct Args {
    /// A scenario (.scn), or by itself a maze (.pmd) or a Gothic world (.zen)
    file: PathBuf,
    /// Write each event that found a handler, and each cue, as a line of JSON
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Write the hash of the world after each tick, one a line
    #[arg(long, value_name = "FILE")]
    hashes: Option<PathBuf>,
    #[command(flatten)]
    report: ReportArgs,
    /// Also write the run as an animated scene, which Blender imports
    #[arg(long, value_name = "FILE.glb")]
    gltf: Option<PathBuf>,
    #[command(flatten)]
    snapshots: snapshot::Args,

    /// Explain the run on standard error as it goes
    #[arg(long, value_name = "VIEWS", value_delimiter = ',')]
    debug: Vec<View>,
    /// Limit --debug to the entities of these names, in which `*` is a wildcard
    #[arg(long, visible_alias = "entity", value_name = "NAMES", value_delimiter = ',', requires = "debug")]
    debug_entity: Vec<String>,
    /// Give the chain of causes behind what became of the entities of that name
    #[arg(long, value_name = "ENTITY")]
    why: Option<String>,
    /// Run again whenever a file is saved, and show what has changed
    #[arg(long)]
    watch: bool,
    /// List every entity, however many there are
    #[arg(long)]
    all: bool,
    /// Put the tick times into the JSON too, which then differs from run to run
    #[arg(long)]
    timing: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum View {
    /// Each event that finds a handler, and each cue
    Event,
    /// Each plate that a round meets
    Pierce,
    /// Each line of each blast: its falloff, and what absorbs how much
    Blast,
}

/// A file that is written as the run goes.
struct Log<'a> {
    path: &'a Path,
    file: BufWriter<File>,
}

struct Logs<'a> {
    trace: Option<Log<'a>>,
    hashes: Option<Log<'a>>,
    /// How many ticks have had their hash written.
    ticks: u64,
    warnings: Vec<Diagnostic>,
}

pub fn run(args: &Args, common: &Common) -> Result<Status, Failure> {
    if !args.debug.is_empty() {
        output::show_debug_views(std::io::stderr);
    }
    if args.watch {
        return watch::watch(args, common);
    }
    let (status, text) = run_once(args, common, common.extras())?;
    output::print(&text).map(|()| status)
}

/// Returns the summary, unless it has printed JSON.
fn run_once(args: &Args, common: &Common, extras: ContentBuilder) -> Result<(Status, String), Failure> {
    let scenario = options::load(&args.file, &if args.why.is_some() { extras.annotated() } else { extras })?;
    output::ensure_writable(
        [
            args.trace.as_ref(),
            args.hashes.as_ref(),
            args.report.path(),
            args.gltf.as_ref(),
            args.snapshots.save.as_ref(),
        ]
        .into_iter()
        .flatten(),
    )?;
    let mut run = args.snapshots.start(&scenario, common.seed)?;
    let (seed, save_tick) = (run.world().seed(), args.snapshots.save_tick(&run)?);
    let mut logs = Logs {
        trace: Log::open(&args.trace, args)?,
        hashes: Log::open(&args.hashes, args)?,
        ticks: run.world().tick(),
        warnings: Vec::new(),
    };
    run.observe(args.trace.is_some(), args.report.path().or(args.gltf.as_ref()).is_some());
    debug(args, &mut run);
    args.why.iter().for_each(|names| run.ask_why(names));

    let mut pace = Pace::default();
    let played = play(&mut run, save_tick, &mut logs, &mut pace)
        .and_then(|()| args.snapshots.save(&run))
        .and_then(|()| play(&mut run, None, &mut logs, &mut pace))
        .and_then(|()| Ok(run.conclude()?));
    // What led up to a fault is what its author will want to read.
    logs.catch_up(&mut run, true)?;
    played?;

    let (replay, story, report) = (run.take_replay(), run.take_story(), run.into_report());
    let why = args.why.as_ref().map(|names| why::Why::new(names, story, &report)).transpose()?;
    let (failures, timing) = (report.failures(), pace.timing(report.world()));
    output::show(&failures);
    if let Some(replay) = &replay {
        let warnings: Vec<_> = scenario.warnings().iter().chain(&logs.warnings).collect();
        args.report.write("run", &args.file, || page::page(&report, replay, seed, &warnings))?;
        args.gltf.iter().try_for_each(|path| output::save(path, &report::gltf::glb(replay)))?;
    }
    if common.json {
        let diagnostics = scenario.warnings().iter().chain(&logs.warnings).chain(&failures);
        output::print_json(json::Json::new(
            &report,
            seed,
            output::diagnostics_json(diagnostics),
            args.timing.then_some(timing),
            why.map(|why| why.json()),
        ))?;
        return Ok((Status::fine_if(failures.is_empty()), String::new()));
    }
    if !args.watch {
        output::note(&timing.to_string());
    }
    let text = summary::summary(&report, &args.file, seed, args.all) + &why.map(|why| why.text()).unwrap_or_default();
    Ok((Status::fine_if(failures.is_empty()), text))
}

/// Up to that tick, or to the end.
fn play(run: &mut Run, until: Option<u64>, logs: &mut Logs, pace: &mut Pace) -> Result<(), Failure> {
    while match until {
        Some(tick) => run.skip_idle_ticks_until(tick),
        None => run.skip_idle_ticks(),
    } {
        logs.catch_up(run, false)?;
        let start = Instant::now();
        run.step()?;
        pace.add(start.elapsed());
    }
    Ok(())
}

fn debug(args: &Args, run: &mut Run) {
    if args.debug.is_empty() {
        return;
    }
    let mut views = DebugViews::default();
    [views.events, views.pierces, views.blasts] =
        [View::Event, View::Pierce, View::Blast].map(|view| args.debug.contains(&view));
    views.entities.clone_from(&args.debug_entity);
    for name in args.debug_entity.iter().filter(|name| !name.contains('/') && run.world().find(name).next().is_none()) {
        output::note(&format!("warning: no entity is named \"{name}\", so --debug shows nothing of it"));
    }
    run.world_mut().set_debug(views);
}

impl<'a> Log<'a> {
    fn open(path: &'a Option<PathBuf>, args: &Args) -> Result<Option<Self>, Failure> {
        let Some(path) = path else { return Ok(None) };
        if path.canonicalize().is_ok_and(|path| args.file.canonicalize().is_ok_and(|scenario| scenario == path)) {
            return Err(Failure::call(format!("\"{}\" is named twice", path.display())));
        }
        Ok(Some(Self { path, file: output::create(path)? }))
    }
}

impl Logs<'_> {
    /// Writes what has happened since the last call. Idle ticks all have the same hash.
    fn catch_up(&mut self, run: &mut Run, is_last: bool) -> Result<(), Failure> {
        let warnings = run.world_mut().take_warnings();
        output::show(&warnings);
        self.warnings.extend(warnings);
        if let Some(Log { path, file }) = &mut self.trace {
            run.take_records()
                .iter()
                .try_for_each(|record| trace::write(record, file))
                .map_err(Failure::writing(path))?;
        }
        if let Some(Log { path, file }) = &mut self.hashes {
            let (hash, ticks) =
                (run.full_hash(), std::mem::replace(&mut self.ticks, run.world().tick())..run.world().tick());
            ticks.into_iter().try_for_each(|_| writeln!(file, "{hash:016x}")).map_err(Failure::writing(path))?;
        }
        let mut logs = self.trace.iter_mut().chain(&mut self.hashes).filter(|_| is_last);
        logs.try_for_each(|Log { path, file }| file.flush().map_err(Failure::writing(path)))
    }
}
