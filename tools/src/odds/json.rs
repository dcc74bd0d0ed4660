//! `odds --json`.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::study::{Answer, Listed, Point, Study};
use crate::basis::Basis;
use crate::options;

#[derive(Serialize)]
pub struct Json<'a> {
    trials: u64,
    seed: u64,
    points: Listed<'a, Value>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    failed_odds: &'a [String],
    #[serde(flatten)]
    basis: &'a Basis,
}

/// What `--report` hands its page.
#[derive(Serialize)]
pub struct Page<'a> {
    study: Json<'a>,
    around: &'a Option<String>,
    units: &'a [(String, String)],
}

impl<'a> Json<'a> {
    pub fn new(study: &'a Study) -> Self {
        Self {
            trials: study.trials,
            seed: study.seed,
            points: Listed(study, point_json),
            failed_odds: &study.breaches,
            basis: &study.basis,
        }
    }
}

impl<'a> Page<'a> {
    pub fn new(study: &'a Study) -> Self {
        Self { study: Json::new(study), around: &study.around, units: &study.units }
    }
}

fn point_json(study: &Study, point: &Point) -> Value {
    let value = |text: &str| options::number(text).map_or_else(|_| json!(text), |number| json!(number));
    let knobs: Map<_, _> = point.knobs.iter().map(|(name, text)| (name.clone(), value(text))).collect();
    let mut json = json!({"knobs": knobs, "trials": point.trials, "outcomes": {}, "measures": {}, "entities": {}});
    for answer in &point.answers {
        let question = &answer.question;
        let slot = match (&question.entity, question.label.strip_prefix("lost ")) {
            (None, _) => &mut json[if question.is_chance { "outcomes" } else { "measures" }][&question.label],
            (Some(entity), None) => &mut json["entities"][entity][&question.label],
            (Some(entity), Some(component)) => &mut json["entities"][entity]["lost"][component],
        };
        *slot = answer_json(study, point, answer);
    }
    json["failed_expectations"] =
        json!({"count": point.failed.total() as u64, "seed": study.example(&point.failed, true)});
    json
}

fn answer_json(study: &Study, point: &Point, answer: &Answer) -> Value {
    let (estimate, tally) = (answer.estimate(), &answer.tally);
    let (value, low, high) = (estimate.map(|e| e.value), estimate.map(|e| e.low), estimate.map(|e| e.high));
    if answer.question.is_chance {
        let [seed, seed_against] = [true, false].map(|is_yes| study.example(tally, is_yes));
        json!({"p": value, "low": low, "high": high, "count": tally.total() as u64, "seed": seed, "seed_against": seed_against})
    } else {
        json!({"mean": value, "low": low, "high": high, "never": point.never(answer)})
    }
}
