//! `brisance check`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use brisance::study::check::{check, paths_or_project};
use brisance::{Diagnostic, Dialect};
use brisance_rules::lint::CODES;
use brisance_rules::source::did_you_mean;
use serde::Serialize;

use crate::options::{self, Common};
use crate::output::{self, DiagnosticJson, Failure, Object, Status, counted};

#[derive(clap::Args)]
pub struct Args {
    /// Any file that Brisance reads; or resource folders and .pak files, later ones laid over earlier [default: those of brisance.toml]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Take only this dialect's words: classic, as2 or goh [default: told from the files]
    #[arg(long, value_name = "D")]
    dialect: Option<Dialect>,
    /// Leave out the warnings of these codes, as `; allow(CODE)` does for one line
    #[arg(long, value_name = "CODES", value_delimiter = ',')]
    allow: Vec<String>,
    /// Exit with 1 if there is a warning, too
    #[arg(long)]
    deny_warnings: bool,
}

#[derive(Serialize)]
struct Json<'a> {
    dialect: &'static str,
    counts: Object<&'static str, usize>,
    diagnostics: Vec<DiagnosticJson<'a>>,
}

pub fn run(args: &Args, common: &Common) -> Result<Status, Failure> {
    let extras = args.dialect.into_iter().fold(common.extras(), |extras, dialect| extras.dialect(dialect));
    args.paths.iter().try_for_each(|path| options::refuse_snapshot(path))?;
    let paths = paths_or_project(&args.paths, &extras)?;
    if paths.is_empty() {
        return Err(Failure::call("name a PATH to check, or list the resources in a brisance.toml"));
    }
    let mut findings = check(&paths, &extras)?;
    for code in args.allow.iter().filter(|&code| {
        findings.diagnostics.iter().all(|found| found.code() != code) && !CODES.contains(&code.as_str())
    }) {
        did_you_mean(code, CODES).inspect(|help| output::note(&format!("warning: `{code}` is no lint: {help}")));
    }
    findings.diagnostics.retain(|found| found.is_error() || !args.allow.iter().any(|code| code == found.code()));
    let errors = findings.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    output::show(&findings.by_cause());
    if common.json {
        let diagnostics = output::diagnostics_json(&findings.diagnostics);
        output::print_json(Json {
            dialect: findings.dialect.name(),
            counts: Object(findings.counts.clone()),
            diagnostics,
        })?;
    } else {
        let singular = |plural: &str| plural.replace('_', " ").replace("ies", "y").trim_end_matches('s').to_owned();
        // The names of classes and keywords have no plural.
        let is_sdl = findings.counts.first().is_some_and(|(what, _)| *what == "patterns");
        let tally = |&(what, count): &(&str, usize)| match is_sdl && what.ends_with('s') {
            true => counted(count, &singular(what)),
            false => format!("{count} {what}"),
        };
        let counts: Vec<_> = findings.counts.iter().map(tally).collect();
        let dialect = if is_sdl { format!("{}: ", findings.dialect) } else { String::new() };
        let verdict = [counted(errors, "error"), counted(findings.diagnostics.len() - errors, "warning")].join(", ");
        output::print(&format!("{dialect}{}\n{}{verdict}\n", counts.join(", "), summary(&findings.diagnostics)))?;
    }
    if findings.diagnostics.iter().any(|found| found.is_error() && found.code() == "limit") {
        return Ok(Status::Unusable);
    }
    Ok(Status::fine_if(if args.deny_warnings { findings.diagnostics.is_empty() } else { errors == 0 }))
}

/// A row for each code: how often it was found, and in how many files.
fn summary(diagnostics: &[Diagnostic]) -> String {
    let mut codes: Vec<_> = Vec::new();
    for code in diagnostics.iter().map(|found| (found.is_error(), found.code())) {
        if !codes.contains(&code) {
            codes.push(code);
        }
    }
    let row = |(is_error, code)| {
        let found = || diagnostics.iter().filter(|found| (found.is_error(), found.code()) == (is_error, code));
        let files: BTreeSet<_> = found().map(|found| found.location().map(|(file, ..)| file)).collect();
        let severity = if is_error { "error" } else { "warning" };
        format!("  {severity}\t{code}\t{} in {}\n", found().count(), counted(files.len(), "file"))
    };
    codes.into_iter().map(row).collect()
}
