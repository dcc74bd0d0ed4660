//! `brisance test`.

mod junit;

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use brisance::study::testing::test;
use brisance::study::trials::Progress;
use brisance::{Diagnostic, Scenario};
use serde_json::{Value, json};

use crate::basis::Basis;
use crate::files::{self, Draft};
use crate::options::{self, Common};
use crate::output::{self, Failure, Status, counted};
use crate::progress;
use crate::report::{Heading, ReportArgs};
use crate::sheet::Sheet;

#[derive(clap::Args)]
pub struct Args {
    /// Scenarios (.scn), or folders of them [default: the working folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run only the scenarios whose path has this in it
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// How many runs to count for `expect chance` and `expect mean`
    #[arg(long, value_name = "N", default_value = "1000", value_parser = options::trial_count)]
    trials: u64,
    /// Also write the results as JUnit's XML, which CI services show
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    report: ReportArgs,
}

/// One scenario's result.
struct Test {
    name: String,
    /// The expectations that held.
    held: usize,
    /// The expectations that didn't, or the errors that kept it from running.
    failures: Vec<Diagnostic>,
    has_run: bool,
    time: Duration,
}

pub fn run(args: &Args, common: &Common) -> Result<Status, Failure> {
    let paths = scenarios(args)?;
    paths.iter().for_each(|path| files::note_input(path));
    files::ensure_writable(args.junit.iter().chain(args.report.path()))?;
    let mut basis = common.basis();
    let (tests, is_stopped) = progress::watch_quietly(|progress| run_all(&paths, args, common, &mut basis, progress));
    let tests = tests?;
    basis.is_interrupted = is_stopped;

    let failed = tests.iter().filter(|test| !test.has_passed()).count();
    let tally = format!("{} passed, {failed} failed", tests.len() - failed);
    let page = || {
        let row = |test: &Test| {
            vec![test.name.clone().into(), test.verdict().into(), test.messages().collect::<Vec<_>>().join("\n").into()]
        };
        [Sheet::new("Scenarios", ["file", "result", "why"]).with(tests.iter().map(row))]
    };
    let saved = args.report.write(Heading::titled("test", tally.clone(), common.seed.unwrap_or(1), &basis), page);
    let saved = saved.and(args.junit.iter().try_for_each(|path| {
        let mut draft = Draft::new(&basis.place_for(path))?;
        junit::write(&tests, &mut draft).map_err(Failure::writing(path))?;
        draft.keep()
    }));
    if common.json {
        let document = json!({"passed": tests.len() - failed, "failed": failed, "tests": tests.iter().map(Test::json).collect::<Value>()});
        saved.and_then(|()| output::print_json(basis.added_to(document)))?;
    } else {
        output::print(&format!(
            "\ntest result: {}. {tally}{}\n{}",
            if failed == 0 { "ok" } else { "FAILED" },
            basis.caption(),
            basis.footnote()
        ))
        .and(saved)?;
    }
    Ok(if is_stopped { Status::Interrupted } else { Status::fine_if(failed == 0) })
}

/// Each once, and those of a folder in the order of their names.
fn scenarios(args: &Args) -> Result<Vec<PathBuf>, Failure> {
    let is_scenario = |path: &Path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("scn"));
    let is_hidden =
        |entry: &walkdir::DirEntry| entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
    let working_folder = [PathBuf::from(".")];
    let mut found = Vec::new();
    for root in if args.paths.is_empty() { &working_folder } else { &args.paths[..] } {
        for entry in walkdir::WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(|entry| !is_hidden(entry))
        {
            let entry = entry.map_err(|cause| Failure::call(format!("can't read \"{}\": {cause}", root.display())))?;
            if !entry.path().is_dir() && (entry.depth() == 0 || is_scenario(entry.path())) {
                found.push(entry.path().strip_prefix(".").unwrap_or(entry.path()).to_owned());
            }
        }
    }
    let mut seen = std::collections::HashSet::new();
    found.retain(|path| {
        args.filter.iter().all(|text| path.to_string_lossy().contains(text)) && seen.insert(path.clone())
    });
    if found.is_empty() {
        return Err(Failure::call("there is no scenario (.scn) here to test"));
    }
    Ok(found)
}

/// One that is stopped half way doesn't count.
fn run_all(
    paths: &[PathBuf],
    args: &Args,
    common: &Common,
    basis: &mut Basis,
    progress: &Progress,
) -> Result<Vec<Test>, Failure> {
    let say = |text: String| if common.json { Ok(()) } else { output::print(&text) };
    say(format!("running {}\n", counted(paths.len(), "scenario")))?;
    let mut tests = Vec::new();
    for path in paths {
        let start = Instant::now();
        let verdict = Scenario::load(path, &common.extras()).and_then(|scenario| {
            basis.warn(scenario.warnings());
            test(&scenario, common.seed.unwrap_or(scenario.seed()), args.trials, progress)
        });
        if progress.is_stopped.load(Ordering::Relaxed) {
            break;
        }
        let (name, has_run) = (path.display().to_string(), verdict.is_ok());
        let (held, failures) = match verdict {
            Ok(verdict) => {
                basis.warn(&verdict.warnings);
                (verdict.passed, verdict.failures)
            }
            Err(error) => (0, error.diagnostics().iter().filter(|fault| fault.is_error()).cloned().collect()),
        };
        let test = Test { name, held, failures, has_run, time: start.elapsed() };
        say(format!("test {} ... {}\n", test.name, test.verdict()))?;
        output::show(&test.failures);
        tests.push(test);
    }
    Ok(tests)
}

impl Test {
    fn has_passed(&self) -> bool {
        self.has_run && self.failures.is_empty()
    }

    fn verdict(&self) -> &'static str {
        match self {
            Self { has_run: false, .. } => "FAILED to run",
            _ if !self.has_passed() => "FAILED",
            Self { held: 0, .. } => "ok, but it expects nothing",
            _ => "ok",
        }
    }

    /// Each failure on a line, with its place.
    fn messages(&self) -> impl Iterator<Item = String> {
        self.failures.iter().map(|failure| {
            let place = failure.location().map(|(file, line, _)| format!("{file}:{line}: ")).unwrap_or_default();
            format!("{place}{}", failure.message())
        })
    }

    fn json(&self) -> Value {
        json!({"name": self.name, "passed": self.has_passed(), "held": self.held, "failures": output::diagnostics_json(&self.failures)})
    }
}
