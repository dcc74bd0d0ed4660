//! `brisance tune`.

use std::path::PathBuf;

use brisance::Scenario;
use brisance::internal::tune::{Goal, Point, Search, Tuned};
use serde_json::{Value, json};

use crate::options::{self, Common};
use crate::output::{self, Failure, Status, figure};
use crate::progress;
use crate::report::ReportArgs;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("target").required(true).args(["until", "goal"]), group = clap::ArgGroup::new("limit").args(["at_least", "at_most"]))]
pub struct Args {
    /// A scenario (.scn)
    file: PathBuf,
    /// The knob, and the range to search
    #[arg(long, value_name = "KNOB=LO..HI", value_parser = knob_and_range)]
    vary: (String, [f64; 2]),
    /// The goal for an outcome's chance or a measure's mean, such as "survives>=0.9" or "dead<=0.25"
    #[arg(long, value_name = "LABEL>=P", value_parser = goal)]
    until: Option<(String, bool, f64)>,
    /// The same in words, with --at-least or --at-most
    #[arg(long, value_name = "LABEL", requires = "limit")]
    goal: Option<String>,
    /// The least that --goal may be
    #[arg(long, value_name = "P", requires = "goal", allow_negative_numbers = true, value_parser = threshold)]
    at_least: Option<f64>,
    /// The most that --goal may be
    #[arg(long, value_name = "P", requires = "goal", allow_negative_numbers = true, value_parser = threshold)]
    at_most: Option<f64>,
    /// The most runs for one setting. Those far from the answer get fewer
    #[arg(long, value_name = "N", default_value = "4000", value_parser = options::trial_count)]
    trials: u64,
    #[command(flatten)]
    report: ReportArgs,
}

fn knob_and_range(text: &str) -> Result<(String, [f64; 2]), String> {
    let (knob, range) = options::setting(text).map_err(|_| "expected KNOB=LO..HI")?;
    Ok((knob, options::range(&range)?))
}

fn threshold(text: &str) -> Result<f64, String> {
    text.trim().strip_suffix('%').map_or_else(|| options::number(text), |percent| Ok(options::number(percent)? / 100.0))
}

fn goal(text: &str) -> Result<(String, bool, f64), String> {
    let split = [(">=", true), ("<=", false)]
        .into_iter()
        .filter_map(|(sign, is_at_least)| Some((text.rsplit_once(sign)?, is_at_least)));
    let ((label, limit), is_at_least) =
        split.max_by_key(|((label, _), _)| label.len()).ok_or("expected LABEL>=P or LABEL<=P, in quotes")?;
    Ok((label.trim().trim_matches('"').to_owned(), is_at_least, threshold(limit)?))
}

pub fn run(args: &Args, common: &Common) -> Result<Status, Failure> {
    output::ensure_writable(args.report.path())?;
    let in_words = || {
        (
            args.goal.clone().unwrap_or_default(),
            args.at_least.is_some(),
            args.at_least.or(args.at_most).unwrap_or_default(),
        )
    };
    let (label, is_at_least, threshold) = args.until.clone().unwrap_or_else(in_words);
    let (knob, range) = (&args.vary.0, args.vary.1);
    let load = |value: f64| Scenario::load(&args.file, &common.extras().knob(knob, value));
    let goal = Goal { label: label.clone(), is_at_least, threshold };
    let (tuned, is_stopped) = progress::watch(None, |progress| {
        Search { load: &load, knob, range, goal, seed: common.seed, trials: args.trials, progress }.run()
    });
    let tuned = tuned?;
    output::show(&tuned.warnings);

    let goal = format!(
        "\"{label}\" {} {}",
        if is_at_least { "at least" } else { "at most" },
        figure(threshold, tuned.is_chance)
    );
    let remarks = remarks(&tuned, &goal, knob, range, is_stopped);
    let page = || {
        let units = load(tuned.best.setting).map(|scenario| scenario.units()).unwrap_or_default();
        json!({"tuned": json(&tuned, knob, &label), "goal": goal, "threshold": threshold, "isChance": tuned.is_chance, "remarks": remarks, "units": units})
    };
    args.report.write("tune", &args.file, page)?;
    if common.json {
        remarks.iter().for_each(|remark| output::note(remark));
        output::print_json(json(&tuned, knob, &label))?;
    } else {
        output::print(&table(&tuned, knob, &label, &goal, &remarks))?;
    }
    Ok(if is_stopped { Status::Interrupted } else { Status::fine_if(tuned.best.meets_goal) })
}

fn remarks(tuned: &Tuned, goal: &str, knob: &str, [low, high]: [f64; 2], is_stopped: bool) -> Vec<String> {
    let out_of_reach = (!tuned.best.meets_goal && !is_stopped)
        .then(|| format!("the goal is out of reach: no {knob} from {low} to {high} gives {goal}"));
    let always_met = (tuned.curve.iter().all(|point| point.meets_goal) && !is_stopped)
        .then(|| format!("the goal is met over the whole range, so the boundary isn't between {low} and {high}"));
    let wavering = (!tuned.is_monotone)
        .then(|| "the response isn't monotone: it both rises and falls, so there may be other boundaries".to_owned());
    [out_of_reach, always_met, wavering].into_iter().flatten().collect()
}

fn json(tuned: &Tuned, knob: &str, label: &str) -> Value {
    let point = |point: &Point| {
        let (value, low, high) =
            (point.estimate.map(|e| e.value), point.estimate.map(|e| e.low), point.estimate.map(|e| e.high));
        let mut json = json!({"knob": knob, "value": point.setting, "p": value, "low": low, "high": high, "trials": point.trials, "reached": point.meets_goal});
        if !tuned.is_chance {
            json["mean"] = json!(value);
        }
        json
    };
    let mut json = point(&tuned.best);
    if !tuned.best.meets_goal {
        (json["value"], json["nearest"]) = (Value::Null, json!(tuned.best.setting));
    } else {
        (json["value_low"], json["value_high"]) = (json!(tuned.bounds[0]), json!(tuned.bounds[1]));
        json["paste"] = json!({"text": tuned.line, "file": tuned.place.as_ref().map(|place| place.file()), "line": tuned.place.as_ref().map(|place| place.line())});
    }
    (json["label"], json["monotone"], json["curve"]) =
        (json!(label), json!(tuned.is_monotone), tuned.curve.iter().map(point).collect());
    json
}

fn table(tuned: &Tuned, knob: &str, label: &str, goal: &str, remarks: &[String]) -> String {
    let row = |point: &Point| {
        let verdict = if point.setting == tuned.best.setting && point.meets_goal {
            "met  <-"
        } else if point.meets_goal {
            "met"
        } else {
            ""
        };
        format!(
            "{}\t{}\t{}\t{verdict}\n",
            point.setting,
            output::estimate(point.estimate, tuned.is_chance),
            point.trials
        )
    };
    let mut text =
        format!("{knob}\t{label}\t95% interval\ttrials\tgoal\n{}\n", tuned.curve.iter().map(row).collect::<String>());
    remarks.iter().for_each(|remark| text += &format!("{remark}\n"));
    if tuned.best.meets_goal {
        let ([low, high], place) =
            (tuned.bounds, tuned.place.as_ref().map(|place| format!(", at {place}")).unwrap_or_default());
        text += &format!("{knob} = {} gives {goal}", tuned.best.setting);
        if tuned.curve.iter().any(|point| !point.meets_goal) {
            text += &format!("; the boundary lies between {low} and {high}");
        }
        text += &format!("\n\nto keep it{place}, write:\n    {}\n", tuned.line);
    }
    text
}
