//! The `brisance` command, and its replay page for the bindings.

mod basis;
mod bench;
mod check;
mod compare;
mod console;
mod diff;
mod explain;
mod figures;
mod files;
mod lookalikes;
mod lsp;
mod new;
mod odds;
mod open;
mod options;
mod output;
mod progress;
mod questions;
mod report;
mod run;
mod sheet;
mod test;
mod tune;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::options::Common;
use crate::output::{Failure, Status};
pub use crate::run::page::replay_page;

/// Rules may nest deeply before they count as a loop.
const STACK_SIZE: usize = 32 << 20;

/// Simulates damage scenarios, and checks rules written in SDL, the language of the Men of War games.
///
/// Exit status: 0 if all is well; 1 if an expectation failed, `check` found errors or `tune` confirmed no
/// value; 2 if the input or the call can't be used.
#[derive(Parser)]
#[command(name = "brisance", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    /// Open the workbench in a browser: browse, shoot, stage and tune by pointing
    Open(open::Args),
    /// Show where a round gets into a vehicle
    #[command(alias = "armour")]
    Armor(questions::armor::Args),
    /// Fire every gun at every vehicle, and show what kills, or what a mod changes of that
    Table(questions::table::Args),
    /// Give a man's chance of death by distance and pose, in the open and behind cover
    Cover(questions::cover::Args),
    /// List the vehicles, guns, ammunition and cover in the resources
    List(questions::list::Args),
    /// Run a folder of scenarios, and say which of them still hold
    Test(test::Args),
    /// Simulate a scenario, and print what happened to whom
    Run(run::Args),
    /// Read rules, entities, weapons or scenarios without simulating, and report their faults
    Check(check::Args),
    /// Show the rules and figures that an entity or a weapon comes to, with all macros expanded
    Explain(explain::Args),
    /// Show the resolved values and handlers that a mod changes, and what uses them
    Diff(diff::Args),
    /// Run a scenario many times, and give the chance of each outcome
    Odds(odds::Args),
    /// Join the shards of an `odds` study or a `table` into its answer
    Merge(odds::shard::Args),
    /// Find the setting of a knob at which an outcome or a measure just meets a goal
    Tune(tune::Args),
    /// Run two scenarios, or one with and without a change, on the same seeds, and show what differs
    Compare(compare::Args),
    /// Measure what a set of rules costs, handler by handler
    Bench(bench::Args),
    /// Step a live world, shoot at it and look into it, at a prompt or from a pipe
    Console(console::Args),
    /// Write a commented scenario to start from
    New(new::Args),
    /// Serve an editor as a language server, on standard input and output
    Lsp(lsp::Args),
    /// Print the script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
}

/// Does what the process's arguments say.
pub fn main() -> ExitCode {
    let Cli { command, mut common } = Cli::try_parse_from(arguments()).unwrap_or_else(|error| {
        if error.use_stderr() && !error.to_string().contains("(U+") {
            lookalikes::point_out();
        }
        error.exit()
    });
    // These two are there to show the errors.
    common.keep_going &= !matches!(command, Command::Check(_) | Command::Lsp(_));
    let result = thread_pool(common.threads.map_or(0, usize::from)).and_then(|pool| {
        pool.install(|| match &command {
            Command::Open(args) => open::run(args, &common),
            Command::Armor(args) => questions::armor::run(args, &common),
            Command::Table(args) => questions::table::run(args, &common),
            Command::Cover(args) => questions::cover::run(args, &common),
            Command::List(args) => questions::list::run(args, &common),
            Command::Test(args) => test::run(args, &common),
            Command::Merge(args) if questions::table::is_shard(&args.shards[0]) => {
                args.prepare().and_then(|()| questions::table::merge(&args.shards, &args.view, common.json))
            }
            Command::Run(args) => run::run(args, &common),
            Command::Check(args) => check::run(args, &common),
            Command::Odds(args) => odds::run(args, &common),
            Command::Merge(args) => odds::shard::merge(args, &common),
            Command::Tune(args) => tune::run(args, &common),
            Command::Compare(args) => compare::run(args, &common),
            Command::Bench(args) => bench::run(args, &common),
            Command::Explain(args) => explain::run(args, &common),
            Command::Diff(args) => diff::run(args, &common),
            Command::Console(args) => console::run(args, &common),
            Command::New(args) => new::run(args, &common),
            Command::Lsp(args) => lsp::run(args, &common),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut Cli::command(), "brisance", &mut script);
                output::to_stdout(&script).map(|()| Status::Fine)
            }
        })
    });
    let status: Status = result.unwrap_or_else(|failure| {
        lookalikes::point_out();
        failure.report(common.json)
    });
    ExitCode::from(status as u8)
}

/// A double click on Windows gives no arguments, and the usage would vanish with its window. So that opens the workbench.
fn arguments() -> Vec<OsString> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    if cfg!(windows) && arguments.len() == 1 {
        arguments.push("open".into());
    }
    arguments
}

/// With 0, it has a thread for each core.
fn thread_pool(threads: usize) -> Result<rayon::ThreadPool, Failure> {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_SIZE);
    builder.build().map_err(|cause| Failure::call(format!("can't start the threads: {cause}")))
}
