//! `odds --csv`: a row for each setting, and three columns for each question.

use std::collections::{HashMap, HashSet};

use brisance::internal::tally::Z_95;

use super::Study;
use crate::options;

pub fn csv(study: &Study) -> Vec<u8> {
    // A knob may add or remove entities, so not every setting has every question.
    let mut seen = HashSet::new();
    let questions: Vec<_> =
        study.points.iter().flat_map(|point| &point.questions).filter(|question| seen.insert(*question)).collect();
    let mut header: Vec<_> =
        study.points.iter().take(1).flat_map(|point| &point.knobs).map(|(name, _)| as_text(name)).collect();
    header.push("trials".to_owned());
    for question in &questions {
        let endings = ["", " low", " high"]
            .into_iter()
            .chain((question.entity.is_none() && !question.is_chance).then_some(" never"));
        header.extend(endings.map(|ending| as_text(&(question.title() + ending))));
    }
    let rows = study.points.iter().map(|point| {
        let tallies: HashMap<_, _> = point.answers().collect();
        let mut row: Vec<_> = point
            .knobs
            .iter()
            .map(|(_, value)| if options::number(value).is_ok() { value.clone() } else { as_text(value) })
            .collect();
        row.push(point.counted.trials.to_string());
        for question in &questions {
            let (tally, has_never) = (tallies.get(question), question.entity.is_none() && !question.is_chance);
            let estimate = tally.and_then(|tally| question.estimate(tally, Z_95));
            let figures = [estimate.map(|e| e.value), estimate.map(|e| e.low), estimate.map(|e| e.high)];
            let never = has_never.then(|| tally.map(|tally| point.never(tally)));
            row.extend(
                figures
                    .into_iter()
                    .chain(never)
                    .map(|figure| figure.map(|figure| figure.to_string()).unwrap_or_default()),
            );
        }
        row
    });
    let mut writer = csv::Writer::from_writer(Vec::new());
    [header]
        .into_iter()
        .chain(rows)
        .try_for_each(|row| writer.write_record(row))
        .expect("the rows are of one length, in memory");
    writer.into_inner().expect("it is in memory")
}

/// A spreadsheet would run a cell that starts like a formula.
fn as_text(name: &str) -> String {
    if name.trim_start().starts_with(['=', '+', '-', '@']) || name.starts_with(['\t', '\r']) {
        format!("'{name}")
    } else {
        name.to_owned()
    }
}
