//! What `run --report` hands its page.

use brisance::Report;
use brisance::journal::replay::Replay;
use serde_json::{Value, json};

use super::summary;
use crate::report;

/// The table has no more rows. The page's search finds every entity.
const MAX_ROWS: usize = 300;

pub fn page(report: &Report, replay: &Replay) -> Value {
    let rows = summary::rows(&report.entities(), false);
    json!({
        "dialect": report.world().content().dialect().name(),
        "rows": rows.iter().take(MAX_ROWS).map(|row| json!([row.first_name(), row.cells()])).collect::<Value>(),
        "rowsLeftOut": rows.len().saturating_sub(MAX_ROWS),
        "expectations": report.verdicts().collect::<Vec<_>>(),
        "outcomes": report.outcomes().collect::<Vec<_>>(),
        "measures": report.measures().collect::<Vec<_>>(),
        "replay": report::replay(replay),
    })
}
