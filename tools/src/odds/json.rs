//! `odds --json`.

use brisance::internal::tally::{Tally, Z_95};
use brisance::internal::trials::Question;
use serde_json::{Map, Value, json};

use super::{Point, Study};
use crate::options;

pub fn json(study: &Study) -> Value {
    let points: Vec<_> = study.points.iter().map(|point| point_json(study, point)).collect();
    json!({"trials": study.points.first().map_or(0, |point| point.counted.trials), "seed": study.seed, "points": points})
}

fn point_json(study: &Study, point: &Point) -> Value {
    let value = |text: &str| options::number(text).map_or_else(|_| json!(text), |number| json!(number));
    let knobs: Map<_, _> = point.knobs.iter().map(|(name, text)| (name.clone(), value(text))).collect();
    let mut json =
        json!({"knobs": knobs, "trials": point.counted.trials, "outcomes": {}, "measures": {}, "entities": {}});
    for (question, tally) in point.answers() {
        let slot = match (&question.entity, question.label.strip_prefix("lost ")) {
            (None, _) => &mut json[if question.is_chance { "outcomes" } else { "measures" }][&question.label],
            (Some(entity), None) => &mut json["entities"][entity][&question.label],
            (Some(entity), Some(component)) => &mut json["entities"][entity]["lost"][component],
        };
        *slot = answer(study, point, question, tally);
    }
    json["failed_expectations"] =
        json!({"count": point.counted.failed.total() as u64, "seed": study.example(&point.counted.failed, true)});
    json
}

fn answer(study: &Study, point: &Point, question: &Question, tally: &Tally) -> Value {
    let estimate = question.estimate(tally, Z_95);
    let (value, low, high) = (estimate.map(|e| e.value), estimate.map(|e| e.low), estimate.map(|e| e.high));
    if question.is_chance {
        let [seed, seed_against] = [true, false].map(|is_yes| study.example(tally, is_yes));
        json!({"p": value, "low": low, "high": high, "count": tally.total() as u64, "seed": seed, "seed_against": seed_against})
    } else {
        json!({"mean": value, "low": low, "high": high, "never": point.never(tally)})
    }
}
