//! Finding the setting of a knob at which a goal is just met.
//!
//! The search tries every setting on the same seeds, so its estimate is a fixed function of the knob, and halving works
//! on it. It also follows the luck of those seeds. So the answer has to be confirmed by trials with other seeds.

use std::sync::atomic::Ordering;

use brisance_rules::source::{Diagnostic as Fault, did_you_mean};

use super::Scenario;
use super::interval::Estimate;
use super::paste::{Paste, paste};
use super::question::Question;
use super::tally::Tally;
use super::trials::{Batch, Counted, Progress, Trials, Warnings};
use crate::{Diagnostic, Error};

/// The range is first looked over in so many steps.
const SURVEY_STEPS: usize = 8;
/// Halving ends at this share of the range.
const RESOLUTION: f64 = 1.0 / 2000.0;
const FIRST_TRIALS: u64 = 200;
/// A setting whose trials all agree may get so many, since a scenario without chance could else confirm nothing.
const UNANIMOUS_TRIALS: u64 = 4000;
/// Looking again and again needs a stricter test than looking once.
const TAIL_OF_EARLY_LOOKS: f64 = 0.0005;
/// The settings that are put to fresh trials. 0 is the boundary, and 1 the nearest that the search is sure of.
const CANDIDATES: [f64; 10] = [8.0, 5.0, 3.5, 2.6, 2.0, 1.6, 1.3, 1.0, 0.65, 0.3];
/// So many of the candidates nearest to the boundary get all their trials. The others stop as soon as they are sure.
const NEAR_CANDIDATES: usize = 5;
/// Figures that differ by less are equal.
const ROUNDING: f64 = 1e-9;

#[derive(Clone)]
pub struct Goal {
    pub label: String,
    pub is_at_least: bool,
    pub threshold: f64,
}

pub struct Search<'a> {
    /// Loads the scenario with the knob at that value.
    pub load: &'a dyn Fn(f64) -> Result<Scenario, Error>,
    pub knob: &'a str,
    pub range: [f64; 2],
    pub goal: Goal,
    pub seed: u64,
    /// The most trials for one setting.
    pub trials: u64,
    pub progress: &'a Progress,
}

#[derive(Clone, Copy)]
pub struct Point {
    pub setting: f64,
    pub trials: u64,
    /// `None` for a measure that never had a value.
    pub estimate: Option<Estimate>,
    /// The share of the trials in which it had none.
    pub never: f64,
    /// In how many trials an expectation failed.
    pub failed: u64,
    /// By its estimate, whatever the interval.
    pub meets_goal: bool,
    /// Whether its whole interval is on one side of the goal, or it is a tie.
    pub is_sure: bool,
    /// Every trial gave exactly the goal, or none gave a value. No interval could confirm that.
    pub is_tie: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// Fresh trials have shown that the best setting meets the goal.
    Confirmed,
    /// Every setting that was tried surely misses it, and the nearest does so in fresh trials too.
    OutOfReach,
    /// The trials were too few for either.
    Undecided,
}

pub struct Tuned {
    pub verdict: Verdict,
    /// The answer or, if there is none, the setting that comes nearest.
    pub best: Point,
    /// The settings between which the true boundary lies, if one that surely misses the goal was found.
    pub bounds: Option<[f64; 2]>,
    /// In the order of their settings.
    pub curve: Vec<Point>,
    pub is_chance: bool,
    pub is_monotone: bool,
    pub paste: Paste,
    pub warnings: Vec<Diagnostic>,
}

/// A search under way.
struct Tuner<'a> {
    search: &'a Search<'a>,
    /// Settings are multiples of it.
    grain: f64,
    curve: Vec<Point>,
    is_chance: bool,
    warnings: Warnings,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Search,
    /// Fresh trials, which stop as soon as they are sure.
    Check,
    /// As many fresh trials as are allowed.
    Confirm,
}

impl Goal {
    /// By how much a value is on the good side. What never comes about takes more time, and more hits, than any goal.
    fn margin(&self, value: Option<f64>) -> f64 {
        let excess = value.map_or(f64::INFINITY, |value| value - self.threshold);
        if self.is_at_least { excess } else { -excess }
    }

    fn margin_of(&self, point: &Point) -> f64 {
        self.margin(point.estimate.map(|estimate| estimate.value))
    }

    fn is_met_by(&self, value: Option<f64>) -> bool {
        self.margin(value) >= -ROUNDING
    }

    fn is_decided_by(&self, estimate: Estimate) -> bool {
        self.is_met_by(Some(estimate.low)) == self.is_met_by(Some(estimate.high))
    }
}

impl Point {
    pub fn surely_meets_goal(&self) -> bool {
        self.is_sure && self.meets_goal
    }

    pub fn surely_misses_goal(&self) -> bool {
        self.is_sure && !self.meets_goal
    }
}

impl Search<'_> {
    pub fn run(&self) -> Result<Tuned, Error> {
        let mut tuner = Tuner {
            search: self,
            grain: self.grain()?,
            curve: Vec::new(),
            is_chance: true,
            warnings: Warnings::default(),
        };
        tuner.survey()?;
        let boundary = tuner.find_boundary()?;
        let fresh = tuner.confirm(boundary)?;
        let best = fresh.unwrap_or(boundary);
        let Tuner { mut curve, is_chance, warnings, .. } = tuner;
        curve.retain(|point| point.setting != best.setting);
        curve.insert(curve.partition_point(|point| point.setting < best.setting), best);
        let verdict = match fresh {
            Some(point) if point.surely_meets_goal() => Verdict::Confirmed,
            Some(_) if boundary.is_sure && curve.iter().all(Point::surely_misses_goal) => Verdict::OutOfReach,
            _ => Verdict::Undecided,
        };
        Ok(Tuned {
            verdict,
            best,
            bounds: bounds(&curve, best.setting, boundary.setting),
            is_chance,
            is_monotone: is_monotone(&curve),
            curve,
            paste: paste(&(self.load)(best.setting)?, self.knob),
            warnings: warnings.into_vec(),
        })
    }

    fn grain(&self) -> Result<f64, Error> {
        let [low, high] = self.range;
        (self.load)(low)?;
        // A count, such as that of a `repeat`, takes no halves.
        let is_whole = low.fract() == 0.0 && high.fract() == 0.0 && (self.load)(low + 0.5).is_err();
        Ok(if is_whole { 1.0 } else { libm::pow(10.0, libm::log10((high - low) * RESOLUTION).floor()) })
    }

    fn is_stopped(&self) -> bool {
        self.progress.is_stopped.load(Ordering::Relaxed)
    }

    /// The index of the question that the goal is about.
    fn find_question(&self, questions: &[Question]) -> Result<usize, Error> {
        let Goal { label, threshold, .. } = &self.goal;
        let titles: Vec<_> = questions.iter().map(Question::title).collect();
        let Some(index) = titles.iter().position(|title| title.to_lowercase() == label.to_lowercase()) else {
            let own: Vec<_> =
                questions.iter().filter(|question| question.entity.is_none()).map(Question::title).collect();
            let listed = if own.is_empty() {
                "none; an entity's are like \"NAME knocked_out\"".to_owned()
            } else {
                own.join(", ")
            };
            let help = did_you_mean(label, &titles).unwrap_or(format!("the scenario's labels are: {listed}"));
            let fault = Fault::error("bad-call", format!("no outcome or measure is labelled \"{label}\""));
            return Err(Error::new([fault.help(help)]));
        };
        if questions[index].is_chance && !(0.0..=1.0).contains(threshold) {
            return Err(Error::of("bad-call", format!("\"{label}\" is a chance, so its goal lies between 0 and 1")));
        }
        Ok(index)
    }
}

impl Tuner<'_> {
    fn snap(&self, setting: f64) -> f64 {
        let [low, high] = self.search.range;
        let decimals = (-libm::log10(self.grain)).round().max(0.0) as usize;
        let text = format!("{:.decimals$}", (setting / self.grain).round() * self.grain);
        text.parse().unwrap_or(setting).clamp(low, high) + 0.0
    }

    fn survey(&mut self) -> Result<(), Error> {
        let [low, high] = self.search.range;
        let inner = (1..SURVEY_STEPS).map(|step| self.snap(low + (high - low) * step as f64 / SURVEY_STEPS as f64));
        let mut settings: Vec<_> = [low].into_iter().chain(inner).chain([high]).collect();
        settings.dedup();
        for setting in settings {
            if self.curve.is_empty() || !self.search.is_stopped() {
                self.try_setting(setting)?;
            }
        }
        Ok(())
    }

    /// The setting that just meets the goal by the search's own trials, or else the one that comes nearest to it.
    fn find_boundary(&mut self) -> Result<Point, Error> {
        match self.curve.array_windows().find(|[a, b]| a.meets_goal != b.meets_goal) {
            Some(&[a, b]) => {
                let (good, bad) = if a.meets_goal { (a, b) } else { (b, a) };
                self.halve(good, bad, usize::MAX, |point| point.meets_goal)
            }
            None => {
                let distance = |point: &Point| self.search.goal.margin_of(point).abs();
                let nearest = self.curve.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
                Ok(*nearest.expect("the survey tries at least one"))
            }
        }
    }

    /// Returns the setting nearest to `bad` that it has found to be good.
    fn halve(
        &mut self,
        mut good: Point,
        mut bad: Point,
        times: usize,
        is_good: fn(&Point) -> bool,
    ) -> Result<Point, Error> {
        let [low, high] = self.search.range;
        for _ in 0..times {
            let middle = self.snap(good.setting.midpoint(bad.setting));
            let is_close = (good.setting - bad.setting).abs() <= (high - low) * RESOLUTION;
            if is_close || middle == good.setting || middle == bad.setting || self.search.is_stopped() {
                break;
            }
            let point = self.try_setting(middle)?;
            if is_good(&point) { good = point } else { bad = point }
        }
        Ok(good)
    }

    /// Puts settings to fresh trials, from the safest toward the boundary, and keeps the last before the first that
    /// fails. In that order, all of them together are no more likely to confirm a wrong one than a single test is.
    /// If even the safest fails, it returns that; and nothing if it is stopped before then.
    fn confirm(&mut self, boundary: Point) -> Result<Option<Point>, Error> {
        let candidates = self.candidates(boundary)?;
        let mut answer = None;
        for (index, &setting) in candidates.iter().enumerate() {
            let after = candidates.len() - 1 - index;
            let is_far = after >= NEAR_CANDIDATES || index == 0 && after > 0 || boundary.surely_misses_goal();
            let point = self.probe(setting, if is_far { Purpose::Check } else { Purpose::Confirm })?;
            if self.search.is_stopped() {
                break;
            }
            if !point.surely_meets_goal() {
                return Ok(answer.or(Some(point)));
            }
            answer = Some(point);
        }
        Ok(answer)
    }

    /// In the order in which they are to be tested.
    fn candidates(&mut self, boundary: Point) -> Result<Vec<f64>, Error> {
        let inward = self.good_side(boundary);
        let margin = |point: &&Point| self.search.goal.margin_of(point);
        let safest =
            inward.iter().max_by(|a, b| margin(a).total_cmp(&margin(b))).map_or(boundary, |&point| point).setting;
        let sure = match inward.iter().position(Point::surely_meets_goal) {
            Some(0) => boundary.setting,
            Some(index) => self.halve(inward[index], inward[index - 1], 4, Point::surely_meets_goal)?.setting,
            None => safest,
        };
        let (low, high) = (boundary.setting.min(safest), boundary.setting.max(safest));
        let nearer = CANDIDATES.map(|share| {
            let setting = boundary.setting + share * (sure - boundary.setting);
            if setting == sure { sure } else { self.snap(setting).clamp(low, high) }
        });
        let mut candidates: Vec<_> = [safest].into_iter().chain(nearer).collect();
        candidates.dedup();
        Ok(candidates)
    }

    /// The boundary, and the settings beyond it for as long as they meet the goal, on the side where there are more.
    fn good_side(&self, boundary: Point) -> Vec<Point> {
        let at = self.curve.partition_point(|point| point.setting < boundary.setting);
        let above: Vec<_> = self.curve[at..].iter().copied().take_while(|point| point.meets_goal).collect();
        let below: Vec<_> = self.curve[..=at].iter().rev().copied().take_while(|point| point.meets_goal).collect();
        if above.len() >= below.len() { above } else { below }
    }

    /// Adds a setting to the curve.
    fn try_setting(&mut self, setting: f64) -> Result<Point, Error> {
        let point = self.probe(setting, Purpose::Search)?;
        if point.trials > 0 || self.curve.is_empty() {
            self.curve.insert(self.curve.partition_point(|known| known.setting < setting), point);
        }
        Ok(point)
    }

    /// Runs trials, twice as many each time, until they are sure or there may be no more.
    fn probe(&mut self, setting: f64, purpose: Purpose) -> Result<Point, Error> {
        let search = self.search;
        let scenario = (search.load)(setting)?;
        let trials = Trials::new(&scenario, search.seed);
        let index = search.find_question(&trials.questions)?;
        let question = &trials.questions[index];
        let utmost = search.trials.max(UNANIMOUS_TRIALS);
        // Fresh trials are numbered from where the search's end.
        let first = if purpose == Purpose::Search { 0 } else { utmost };
        let mut counted = Counted::default();
        let mut until = if purpose == Purpose::Confirm { search.trials } else { FIRST_TRIALS.min(search.trials) };
        let point = loop {
            counted.merge(trials.count(&Batch::of(first + counted.trials..first + until), search.progress)?);
            let tally = &counted.tallies[index];
            let point = self.point(setting, question, tally, &counted);
            let is_clear = tally
                .estimate(question.range, TAIL_OF_EARLY_LOOKS)
                .is_none_or(|early| search.goal.is_decided_by(early));
            let is_unanimous = tally.only_value().is_some() && tally.count == counted.trials;
            let most = if is_unanimous && !point.is_sure { utmost } else { search.trials };
            if is_clear || until >= most || search.is_stopped() {
                break point;
            }
            until = (2 * until).min(most);
        };
        self.is_chance = question.is_chance;
        self.warnings.extend(scenario.warnings().iter().cloned().chain(counted.warnings.into_vec()));
        Ok(point)
    }

    fn point(&self, setting: f64, question: &Question, tally: &Tally, counted: &Counted) -> Point {
        let (goal, estimate) = (&self.search.goal, question.estimate(tally));
        let is_tie =
            estimate.is_none() || tally.only_value().is_some_and(|only| goal.margin(Some(only)).abs() <= ROUNDING);
        Point {
            setting,
            trials: counted.trials,
            estimate,
            never: tally.never(counted.trials),
            failed: counted.failed.total() as u64,
            meets_goal: counted.trials > 0 && goal.is_met_by(tally.mean()),
            is_sure: counted.trials > 0 && (is_tie || estimate.is_some_and(|estimate| goal.is_decided_by(estimate))),
            is_tie,
        }
    }
}

/// From the answer across the boundary, to the nearest setting that surely misses the goal.
fn bounds(curve: &[Point], answer: f64, boundary: f64) -> Option<[f64; 2]> {
    let beyond = |point: &&Point| (point.setting - boundary) * (answer - boundary) <= 0.0;
    let misses = curve.iter().filter(|point| point.surely_misses_goal()).filter(beyond).map(|point| point.setting);
    let nearest = misses.min_by(|a, b| (a - boundary).abs().total_cmp(&(b - boundary).abs()))?;
    Some([nearest.min(answer), nearest.max(answer)])
}

/// False if the curve both clearly rises and clearly falls.
fn is_monotone(curve: &[Point]) -> bool {
    let estimates: Vec<_> = curve.iter().filter_map(|point| point.estimate).collect();
    let pairs = || {
        estimates
            .iter()
            .enumerate()
            .flat_map(|(index, earlier)| estimates[index..].iter().map(move |later| (earlier, later)))
    };
    !(pairs().any(|(earlier, later)| later.low > earlier.high)
        && pairs().any(|(earlier, later)| later.high < earlier.low))
}
