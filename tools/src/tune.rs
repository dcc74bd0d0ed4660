//! `brisance tune`.

use std::path::PathBuf;

use brisance::Scenario;
use brisance::study::paste::Paste;
use brisance::study::tune::{Goal, Point, Search, Tuned, Verdict};
use serde_json::{Value, json};

use crate::basis::{Basis, quoted};
use crate::figures::{figure, one_cell, two_cells};
use crate::options::{self, Common};
use crate::output::{self, Failure, Status, counted};
use crate::report::{Heading, ReportArgs};
use crate::{files, progress};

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
    /// The most runs for one setting. Those far from the answer get fewer; one whose runs all agree may get up to 4000
    #[arg(long, value_name = "N", default_value = "4000", value_parser = options::trial_count)]
    trials: u64,
    #[command(flatten)]
    report: ReportArgs,
}

/// A search that has ended, to be told.
pub struct Answer<'a> {
    pub tuned: Tuned,
    pub knob: &'a str,
    pub range: [f64; 2],
    pub goal: &'a Goal,
    pub seed: u64,
    pub basis: Basis,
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
    let (knob, range) = (&*args.vary.0, args.vary.1);
    let goal = args.goal();
    let extras = |value: f64| common.extras_with(&[(knob.to_owned(), value.to_string())]);
    let mut basis = common.basis_without([knob].into_iter());
    let first = options::load(&args.file, &extras(range[0]), &mut basis)?;
    files::ensure_writable(args.report.path())?;
    let seed = common.seed.unwrap_or(first.seed());
    let load = |value: f64| Scenario::load(&args.file, &extras(value));
    let (tuned, is_stopped) = progress::watch(None, |progress| {
        Search { load: &load, knob, range, goal: args.goal(), seed, trials: args.trials, progress }.run()
    });
    let tuned = tuned?;
    basis.warn(&tuned.warnings);
    basis.is_interrupted = is_stopped;

    let answer = Answer { tuned, knob, range, goal: &goal, seed, basis };
    let saved = args.report.write(Heading::new("tune", &args.file, seed, &answer.basis), || answer.page(&first));
    if common.json {
        answer.remarks().iter().for_each(|remark| output::note(remark));
        saved.and_then(|()| output::print_json(answer.json()))?;
    } else {
        output::print(&(answer.text() + &answer.basis.footnote())).and(saved)?;
    }
    Ok(if is_stopped { Status::Interrupted } else { Status::fine_if(answer.is_confirmed()) })
}

/// What to do to keep a knob's value, and the text to do it with.
pub fn advice(paste: &Paste, knob: &str, value: &str) -> (String, String) {
    match paste {
        Paste::Line { text, place } => {
            let place = place.as_ref().map(|place| format!(", at {place}")).unwrap_or_default();
            (format!("to keep it{place}, write:"), text.clone())
        }
        Paste::Block(text) => {
            ("to keep it, paste this at the end of the scenario, before its last `}`:".into(), text.clone())
        }
        Paste::Option => (
            "it stands in a file that can't be edited, so add this to each call:".into(),
            format!("--set {}", quoted(&format!("{knob}={value}"))),
        ),
    }
}

impl Args {
    fn goal(&self) -> Goal {
        let in_words = || {
            let limit = self.at_least.or(self.at_most).unwrap_or_default();
            (self.goal.clone().unwrap_or_default(), self.at_least.is_some(), limit)
        };
        let (label, is_at_least, threshold) = self.until.clone().unwrap_or_else(in_words);
        Goal { label, is_at_least, threshold }
    }
}

impl Answer<'_> {
    fn is_confirmed(&self) -> bool {
        self.tuned.verdict == Verdict::Confirmed
    }

    fn goal_text(&self) -> String {
        let Goal { label, is_at_least, threshold } = self.goal;
        let side = if *is_at_least { "at least" } else { "at most" };
        format!("\"{label}\" {side} {}", figure(*threshold, self.tuned.is_chance))
    }

    fn best_figure(&self) -> String {
        one_cell(self.tuned.best.estimate, self.tuned.best.never, self.tuned.is_chance)
    }

    /// It claims only what the fresh trials have shown.
    fn headline(&self) -> Option<String> {
        let Tuned { best, bounds, .. } = &self.tuned;
        let trials = counted(best.trials as usize, "fresh trial");
        let evidence = if best.is_tie { format!(" in each of {trials}") } else { format!(", as {trials} confirm") };
        let mut text =
            format!("{} = {} gives {}{evidence}: {}", self.knob, best.setting, self.goal_text(), self.best_figure());
        text.extend(bounds.map(|[low, high]| format!("; the boundary lies between {low} and {high}")));
        self.is_confirmed().then_some(text)
    }

    fn remarks(&self) -> Vec<String> {
        let Tuned { verdict, best, curve, is_monotone, .. } = &self.tuned;
        let (knob, [low, high], goal) = (self.knob, self.range, self.goal_text());
        let mut remarks = Vec::new();
        match verdict {
            Verdict::Confirmed if self.basis.is_interrupted => {
                remarks.push("the search was interrupted, so a value nearer to the boundary may do too".to_owned());
            }
            _ if self.basis.is_interrupted => remarks.push("the search was interrupted before it had an answer".into()),
            Verdict::OutOfReach => {
                remarks.push(format!(
                    "the goal is out of reach: no {knob} from {low} to {high} that was tried gives {goal}"
                ));
            }
            Verdict::Undecided => remarks.push(format!(
                "these trials can't tell whether any {knob} from {low} to {high} gives {goal}: {} gives {}. \
                 Try more --trials, or a wider range",
                best.setting,
                self.best_figure()
            )),
            Verdict::Confirmed if curve.iter().all(Point::surely_meets_goal) => remarks
                .push(format!("the goal is met over the whole range, so the boundary isn't between {low} and {high}")),
            Verdict::Confirmed => {}
        }
        if !is_monotone {
            remarks
                .push("the response isn't monotone: it both rises and falls, so there may be other boundaries".into());
        }
        if best.failed > 0 {
            let share = figure(best.failed as f64 / best.trials as f64, true);
            remarks.push(format!("an expectation failed in {share} of the trials, with {knob}={}", best.setting));
        }
        remarks
    }

    fn advice(&self) -> (String, String) {
        advice(&self.tuned.paste, self.knob, &self.tuned.best.setting.to_string())
    }

    fn text(&self) -> String {
        let Tuned { best, curve, is_chance, .. } = &self.tuned;
        let row = |point: &Point| {
            let verdict = match (point.is_sure, point.meets_goal) {
                _ if self.is_confirmed() && point.setting == best.setting => "met  <-",
                (true, true) => "met",
                (true, false) => "missed",
                (false, _) => "unsure",
            };
            let never = if *is_chance { String::new() } else { format!("\t{}", figure(point.never, true)) };
            format!(
                "{}\t{}{never}\t{}\t{verdict}\n",
                point.setting,
                two_cells(point.estimate, *is_chance),
                point.trials
            )
        };
        let mut text = format!("from seed {}{}\n\n", self.seed, self.basis.caption());
        let never = if *is_chance { "" } else { "\tnever" };
        text += &format!("{}\t{}\t95% interval{never}\ttrials\tgoal\n", self.knob, self.goal.label);
        text.extend(curve.iter().filter(|point| point.trials > 0).map(row));
        text += "\n";
        text.extend(self.remarks().iter().map(|remark| format!("{remark}\n")));
        if let Some(headline) = self.headline() {
            let (advice, paste) = self.advice();
            text += &format!("{headline}\n\n{advice}\n");
            text.extend(paste.lines().map(|line| format!("    {line}\n")));
        }
        text
    }

    fn point_json(&self, point: &Point) -> Value {
        let Point { setting, trials, estimate, never, failed, meets_goal, is_sure, .. } = *point;
        let (value, low, high) = (estimate.map(|e| e.value), estimate.map(|e| e.low), estimate.map(|e| e.high));
        let mut json = json!({"knob": self.knob, "value": setting, "p": value, "low": low, "high": high, "trials": trials,
            "reached": meets_goal, "sure": is_sure, "failed_expectations": {"count": failed}});
        if !self.tuned.is_chance {
            (json["mean"], json["never"]) = (json!(value), json!(never));
        }
        json
    }

    fn json(&self) -> Value {
        let Tuned { verdict, best, bounds, curve, is_monotone, paste, .. } = &self.tuned;
        let mut json = self.point_json(best);
        if self.is_confirmed() {
            let [low, high] = bounds.unwrap_or(self.range);
            (json["value_low"], json["value_high"]) = (json!(low), json!(high));
            let place = if let Paste::Line { place, .. } = paste { place.as_ref() } else { None };
            let (file, line) = place.map(|place| (place.file(), place.line())).unzip();
            json["paste"] = json!({"text": self.advice().1, "file": file, "line": line});
        } else {
            (json["value"], json["nearest"]) = (Value::Null, json!(best.setting));
        }
        json["reached"] = json!(self.is_confirmed());
        json["verdict"] = json!(match verdict {
            Verdict::Confirmed => "confirmed",
            Verdict::OutOfReach => "out_of_reach",
            Verdict::Undecided => "undecided",
        });
        json["label"] = json!(self.goal.label);
        json["seed"] = json!(self.seed);
        json["monotone"] = json!(is_monotone);
        json["curve"] = curve.iter().map(|point| self.point_json(point)).collect();
        self.basis.added_to(json)
    }

    pub fn page(&self, scenario: &Scenario) -> Value {
        json!({"tuned": self.json(), "goal": self.goal_text(), "threshold": self.goal.threshold, "isChance": self.tuned.is_chance,
            "remarks": self.remarks(), "headline": self.headline(), "advice": self.advice().0, "units": scenario.units()})
    }
}
