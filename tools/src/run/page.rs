//! What `run --report` hands its page.

use brisance::internal::replay::Replay;
use brisance::{Diagnostic, Report};
use serde_json::{Value, json};

use super::summary;
use crate::{output, report};

/// The table has no more rows. The page's search finds every entity.
const MAX_ROWS: usize = 300;

pub fn page(report: &Report, replay: &Replay, seed: u64, warnings: &[&Diagnostic]) -> Value {
    let rows = summary::rows(&report.entities(), false);
    json!({
        "seed": seed.to_string(),
        "dialect": report.world().content().dialect().name(),
        "rows": rows.iter().take(MAX_ROWS).map(|row| json!([row.first_name(), row.cells()])).collect::<Value>(),
        "rowsLeftOut": rows.len().saturating_sub(MAX_ROWS),
        "expectations": report.verdicts().collect::<Vec<_>>(),
        "outcomes": report.outcomes().collect::<Vec<_>>(),
        "measures": report.measures().collect::<Vec<_>>(),
        "warnings": output::diagnostics_json(warnings.iter().copied()),
        "replay": report::replay(replay),
    })
}
