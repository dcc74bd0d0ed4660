//! `brisance run`.

mod json;
mod pace;
pub mod page;
mod snapshot;
pub mod summary;
mod trace;
pub mod watch;
pub mod why;

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use brisance::{DebugViews, Run, World};

use self::pace::Pace;
use self::why::Why;
use crate::basis::Basis;
use crate::files::{self, Draft};
use crate::options::{self, Common};
use crate::output::{self, Failure, Status};
use crate::report::{self, Heading, ReportArgs};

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
    /// For --report: how high above the ground its map of the blasts lies
    #[arg(long, value_name = "METRES", default_value = "1.2", requires = "path", value_parser = height)]
    map_height: f32,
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

/// What is written as the run goes.
struct Logs {
    trace: Option<Draft>,
    hashes: Option<Draft>,
    /// How many ticks have had their hash written.
    ticks: u64,
    basis: Basis,
}

fn height(text: &str) -> Result<f32, String> {
    Some(options::number(text)? as f32)
        .filter(|height| (0.0..=1000.0).contains(height))
        .ok_or("a height lies between 0 and 1,000 m".to_owned())
}

pub fn run(args: &Args, common: &Common) -> Result<Status, Failure> {
    if !args.debug.is_empty() {
        output::show_debug_views(std::io::stderr);
    }
    if args.watch {
        return watch::watch(args, common);
    }
    let (status, text) = run_once(args, common)?;
    output::print(&text).map(|()| status)
}

/// Returns the summary, unless it has printed JSON.
fn run_once(args: &Args, common: &Common) -> Result<(Status, String), Failure> {
    let mut basis = common.basis();
    let scenario = options::load(&args.file, &common.extras(), &mut basis)?;
    let mut run = args.snapshots.start(&scenario, common.seed)?;
    let outputs = [&args.trace, &args.hashes, &args.gltf, &args.snapshots.save];
    files::ensure_writable(outputs.into_iter().flatten().chain(args.report.path()))?;
    args.why.iter().try_for_each(|names| why::require_entity(names, &scenario, run.world()))?;
    let seed = run.world().seed();
    let (pace, basis) = simulate(args, &mut run, basis)?;

    let (replay, story, report) = (run.world_mut().take_replay(), run.world_mut().take_story(), run.into_report());
    let failures = report.failures();
    output::show(&failures);
    if let Some(replay) = &replay {
        let heading = Heading::new("run", &args.file, seed, &basis);
        let page = args.report.write(heading, || page::page(&report, report::replay(replay)));
        page.and(args.gltf.iter().try_for_each(|path| files::save(path, &report::gltf::glb(replay))))?;
        replay.error.clone().map_or(Ok(()), Err)?;
    }
    let why = args.why.as_ref().map(|names| Why::new(names, story, &report)).transpose();
    let (status, timing) = (Status::fine_if(failures.is_empty()), pace.timing(report.world()));
    if common.json {
        let why = why?.map(|why| why.json());
        output::print_json(json::Json::new(&report, &basis, args.timing.then_some(timing), why))?;
        return Ok((status, String::new()));
    }
    if !args.watch {
        output::note(&timing.to_string());
    }
    let summary = summary::summary(&report, &args.file, &basis, args.all) + &basis.footnote();
    match why {
        Ok(why) => Ok((status, summary + &why.map(|why| why.text()).unwrap_or_default())),
        Err(failure) => output::print(&summary).and(Err(failure)),
    }
}

/// Plays a run to its end, and writes its snapshot, trace and hashes. Returns `basis` with the run's warnings.
fn simulate(args: &Args, run: &mut Run, basis: Basis) -> Result<(Pace, Basis), Failure> {
    let save_tick = args.snapshots.save_tick(run)?;
    let [trace, hashes] = [&args.trace, &args.hashes].map(|path| path.as_deref().map(Draft::new).transpose());
    let mut logs = Logs { trace: trace?, hashes: hashes?, ticks: run.world().tick(), basis };
    observe(args, run.world_mut());

    let mut pace = Pace::default();
    let played = play(run, save_tick, &mut logs, &mut pace)
        .and_then(|()| args.snapshots.save(run))
        .and_then(|()| play(run, None, &mut logs, &mut pace))
        .and_then(|()| Ok(run.conclude()?));
    // What led up to a fault is what its author will want to read.
    logs.catch_up(run)?;
    logs.trace.into_iter().chain(logs.hashes).try_for_each(Draft::keep)?;
    played.map(|()| (pace, logs.basis))
}

/// Up to that tick, or to the end.
fn play(run: &mut Run, until: Option<u64>, logs: &mut Logs, pace: &mut Pace) -> Result<(), Failure> {
    while match until {
        Some(tick) => run.skip_idle_ticks_until(tick),
        None => run.skip_idle_ticks(),
    } {
        logs.catch_up(run)?;
        let start = Instant::now();
        run.step()?;
        pace.add(start.elapsed());
    }
    Ok(())
}

/// Starts the journal's readers that the options ask for.
fn observe(args: &Args, world: &mut World) {
    world.mute_changes();
    if args.trace.is_some() {
        world.start_trace();
    }
    if args.report.path().is_some() || args.gltf.is_some() {
        world.start_replay_with_map(args.map_height);
    }
    if let Some(names) = &args.why {
        world.start_story(names);
    }
    if !args.debug.is_empty() {
        debug(args, world);
    }
}

fn debug(args: &Args, world: &mut World) {
    let mut views = DebugViews::default();
    [views.events, views.pierces, views.blasts] =
        [View::Event, View::Pierce, View::Blast].map(|view| args.debug.contains(&view));
    views.entities.clone_from(&args.debug_entity);
    for name in args.debug_entity.iter().filter(|name| !name.contains('/') && world.find(name).next().is_none()) {
        output::note(&format!("warning: no entity is named \"{name}\", so --debug shows nothing of it"));
    }
    world.set_debug(views);
}

impl Logs {
    /// Writes what has happened since the last call. Idle ticks all have the same hash.
    fn catch_up(&mut self, run: &mut Run) -> Result<(), Failure> {
        self.basis.warn(&run.world_mut().take_warnings());
        if let Some(file) = &mut self.trace {
            let written = run.world_mut().take_trace().iter().try_for_each(|record| trace::write(record, file));
            written.map_err(Failure::writing(file.path()))?;
        }
        if let Some(file) = &mut self.hashes {
            let hash = run.world().full_hash();
            let mut ticks = std::mem::replace(&mut self.ticks, run.world().tick())..run.world().tick();
            let written = ticks.try_for_each(|_| writeln!(file, "{hash:016x}"));
            written.map_err(Failure::writing(file.path()))?;
        }
        Ok(())
    }
}
