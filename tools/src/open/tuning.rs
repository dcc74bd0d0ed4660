//! Knobs, odds as they come in, and the search for a value.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use brisance::study::knobs::{self, KnobEntry, Sort};
use brisance::study::trials::{Batch, Counted, Trials};
use brisance::study::tune::{Goal, Search};
use serde::Deserialize;
use serde_json::{Value, json};

use super::calls::Reply;
use super::workspace::{Sheet, Workspace};
use crate::basis::quoted;
use crate::options::{self, is_same_knob};
use crate::output::Failure;
use crate::progress::with_ticker;
use crate::tune::Answer;

/// Batches of trials grow until one takes about so long.
const PACE: Duration = Duration::from_millis(200);

/// As the options of `tune`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Solve {
    knob: String,
    range: [f64; 2],
    label: String,
    is_at_least: bool,
    threshold: f64,
    trials: u64,
}

/// With the values that the files give them.
pub fn knobs(workspace: &Workspace, sheet: &Sheet) -> Result<Value, Failure> {
    let scenario = workspace.load(&Sheet { knobs: Vec::new(), ..sheet.clone() })?;
    let json = |KnobEntry { name, value, sort, bounds }| {
        let group = match sort {
            Sort::Macro => "Macros",
            Sort::Resistance => "Absorption, strength and fire",
            Sort::Penetration => "Penetration",
            Sort::Joint => "Turrets and guns",
            Sort::Setting => "Blast model",
            Sort::HitPoints => "Hit points",
            Sort::Thickness => "Armour",
            Sort::Surface => "Friction and bounce",
        };
        json!({"name": name, "value": value, "group": group, "bounds": bounds})
    };
    Ok(json!({"knobs": knobs::list(&scenario).into_iter().map(json).collect::<Value>()}))
}

pub fn odds(workspace: &Workspace, sheet: &Sheet, wanted: u64, reply: &Reply) -> Result<Value, Failure> {
    let wanted = options::trial_count(&wanted.to_string()).map_err(Failure::call)?;
    let scenario = workspace.load(sheet)?;
    let trials = Trials::new(&scenario, workspace.seed_of(&scenario));
    let basis = workspace.basis.clone().with("--set", options::spelt(&sheet.knobs)).with("--trials", [wanted]);
    let command = format!("brisance odds {} {}", quoted(&sheet.path.to_string_lossy()), basis.options);
    let (mut counted, mut size) = (Counted::default(), 2 * rayon::current_num_threads() as u64);
    loop {
        let start = Instant::now();
        counted.merge(trials.count(&Batch::of(counted.trials..wanted.min(counted.trials + size)), &reply.progress)?);
        reply.go_on()?;
        let (answers, failed) = (answers(&trials, &counted), counted.failed.total());
        let answer = json!({"trials": counted.trials, "answers": answers, "failed": failed, "command": command});
        if counted.trials == wanted {
            return Ok(answer);
        }
        reply.send(&answer);
        size *= if start.elapsed() < PACE { 2 } else { 1 };
    }
}

/// The scenario's own questions, and each entity's chance of being knocked out.
fn answers(trials: &Trials, counted: &Counted) -> Value {
    let all = trials.questions.iter().zip(&counted.tallies);
    all.filter(|(question, _)| question.entity.is_none() || question.label == "knocked_out")
        .map(|(question, tally)| {
            let estimate = question.estimate(tally);
            let (value, low, high) = (estimate.map(|e| e.value), estimate.map(|e| e.low), estimate.map(|e| e.high));
            json!({"title": question.title(), "entity": question.entity, "isChance": question.is_chance,
                "value": value, "low": low, "high": high, "never": tally.never(counted.trials)})
        })
        .collect()
}

pub fn solve(workspace: &Workspace, sheet: &Sheet, solve: Solve, reply: &Reply) -> Result<Value, Failure> {
    let Solve { knob, range, label, is_at_least, threshold, trials } = solve;
    let trials = options::trial_count(&trials.to_string()).map_err(Failure::call)?;
    let range = options::range(&format!("{}..{}", range[0], range[1])).map_err(Failure::call)?;
    let load = |value: f64| {
        let others = sheet.knobs.iter().filter(|(name, _)| !is_same_knob(name, &knob)).cloned();
        workspace.load(&Sheet { knobs: others.chain([(knob.clone(), value.to_string())]).collect(), ..sheet.clone() })
    };
    let first = load(range[0])?;
    let (seed, progress) = (workspace.seed_of(&first), &*reply.progress);
    let goal = Goal { label, is_at_least, threshold };
    let search = Search { load: &load, knob: &knob, range, goal: goal.clone(), seed, trials, progress };
    let tell = || reply.send(&json!({"done": progress.done.load(Ordering::Relaxed)}));
    let tuned = with_ticker(PACE, tell, || search.run())?;
    Ok(Answer { tuned, knob: &knob, range, goal: &goal, seed, basis: workspace.basis.clone() }.page(&first))
}
