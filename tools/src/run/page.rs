//! What `run --report` hands its page.

use std::path::Path;

use brisance::Report;
use brisance::journal::replay::Replay;
use serde_json::{Value, json};

use super::summary;
use crate::basis::Basis;
use crate::report::{self, Heading};

/// The table has no more rows. The page's search finds every entity.
const MAX_ROWS: usize = 300;

pub fn page(report: &Report, replay: Value) -> Value {
    let rows = summary::rows(&report.entities(), false);
    json!({
        "dialect": report.world().content().dialect().name(),
        "rows": rows.iter().take(MAX_ROWS).map(|row| json!([row.names(), row.cells()])).collect::<Value>(),
        "rowsLeftOut": rows.len().saturating_sub(MAX_ROWS),
        "expectations": report.verdicts().collect::<Vec<_>>(),
        "outcomes": report.outcomes().collect::<Vec<_>>(),
        "measures": report.measures().collect::<Vec<_>>(),
        "replay": replay,
    })
}

/// The whole page of `run --report`, for the scenario in that file.
pub fn replay_page(file: &Path, report: &Report, replay: &Replay) -> String {
    let (basis, mut text) = (Basis::default(), Vec::new());
    let heading = Heading::new("run", file, report.world().seed(), &basis);
    report::write_page(&mut text, heading, page(report, report::replay(replay))).expect("a vector takes any bytes");
    String::from_utf8(text).expect("it was made of text")
}
