//! `brisance check`.

use std::path::PathBuf;

use brisance::Dialect;
use brisance::internal::check::check;
use serde::Serialize;

use crate::options::Common;
use crate::output::{self, DiagnosticJson, Failure, Object, Status, counted};

#[derive(clap::Args)]
pub struct Args {
    /// Any file that Brisance reads; or resource folders and .pak files, later ones laid over earlier
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Take only this dialect's words: classic, as2 or goh [default: told from the files]
    #[arg(long, value_name = "D")]
    dialect: Option<Dialect>,
}

#[derive(Serialize)]
struct Json<'a> {
    dialect: &'static str,
    counts: Object<&'static str, usize>,
    diagnostics: Vec<DiagnosticJson<'a>>,
}

pub fn run(args: &Args, common: &Common) -> Result<Status, Failure> {
    let extras = args.dialect.into_iter().fold(common.extras(), |extras, dialect| extras.dialect(dialect));
    let findings = check(&args.paths, &extras)?;
    let errors = findings.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    output::show(&findings.diagnostics);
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
        output::print(&format!("{dialect}{}\n{verdict}\n", counts.join(", ")))?;
    }
    Ok(Status::fine_if(errors == 0))
}
