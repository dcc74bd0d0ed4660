//! What `run --report` hands its page.

use brisance::Report;
use serde_json::{Value, json};

use super::summary;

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
