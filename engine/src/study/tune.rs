//! Finding the setting of a knob at which a goal is just met.
//!
//! Every setting is tried on the same seeds, so the estimate is a fixed function of the knob, and
//! halving works on it. A setting gets only as many trials as it takes to tell its side of the goal.

use std::sync::atomic::Ordering;

use brisance_rules::source::{Diagnostic as Fault, Place, did_you_mean};

use super::Scenario;
use super::tally::{Estimate, Z_95};
use super::trials::{Batch, Counted, Progress, Trials};
use crate::{Diagnostic, Error};

/// The range is first looked over in so many steps.
const SURVEY_STEPS: usize = 8;
/// Halving ends at this share of the range.
const RESOLUTION: f64 = 1.0 / 2000.0;
const FIRST_TRIALS: u64 = 200;
/// Looking again and again needs a stricter test than looking once.
const Z_SURE: f64 = 3.3;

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
    pub seed: Option<u64>,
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
    pub meets_goal: bool,
}

pub struct Tuned {
    /// The answer or, if the goal is out of reach, the setting that comes nearest.
    pub best: Point,
    /// The settings between which the true boundary lies, as far as the trials can tell.
    pub bounds: [f64; 2],
    /// All that were tried, in order.
    pub curve: Vec<Point>,
    pub is_chance: bool,
    pub is_monotone: bool,
    /// What to write, and where.
    pub line: String,
    pub place: Option<Place>,
    pub warnings: Vec<Diagnostic>,
}

impl Goal {
    /// By how much a value is on the good side.
    fn margin(&self, value: f64) -> f64 {
        if self.is_at_least { value - self.threshold } else { self.threshold - value }
    }

    fn is_decided_by(&self, estimate: &Estimate) -> bool {
        estimate.low > self.threshold || estimate.high < self.threshold || estimate.low == estimate.high
    }
}

impl Search<'_> {
    pub fn run(&self) -> Result<Tuned, Error> {
        let [low, high] = self.range;
        (self.load)(low)?;
        // A count, such as that of a `repeat`, takes no halves.
        let is_whole = low.fract() == 0.0 && high.fract() == 0.0 && (self.load)(low + 0.5).is_err();
        let grain = if is_whole { 1.0 } else { libm::pow(10.0, libm::log10((high - low) * RESOLUTION).floor()) };
        let snap = |setting: f64| {
            format!("{:.12}", (setting / grain).round() * grain).parse::<f64>().unwrap_or(setting).clamp(low, high)
        };
        let mut survey: Vec<_> = (1..SURVEY_STEPS)
            .map(|step| snap(low + (high - low) * step as f64 / SURVEY_STEPS as f64))
            .chain([low, high])
            .collect();
        survey.sort_by(f64::total_cmp);
        survey.dedup();
        let mut curve = Vec::new();
        for (index, setting) in survey.into_iter().enumerate() {
            curve.extend(
                (index == 0 || !self.is_stopped())
                    .then(|| self.probe(setting, false))
                    .transpose()?
                    .map(|probe| probe.point),
            );
        }

        let crossing = curve.windows(2).find(|pair| pair[0].meets_goal != pair[1].meets_goal);
        let answer = match crossing.map(|pair| if pair[0].meets_goal { (pair[0], pair[1]) } else { (pair[1], pair[0]) })
        {
            Some((mut good, mut bad)) => {
                while (good.setting - bad.setting).abs() > (high - low) * RESOLUTION && !self.is_stopped() {
                    let middle = snap((good.setting + bad.setting) / 2.0);
                    if middle == good.setting || middle == bad.setting {
                        break;
                    }
                    curve.push(self.probe(middle, false)?.point);
                    let point = curve[curve.len() - 1];
                    *(if point.meets_goal { &mut good } else { &mut bad }) = point;
                }
                good
            }
            None => {
                let distance = |point: &&Point| {
                    point.estimate.map_or(f64::INFINITY, |estimate| self.goal.margin(estimate.value).abs())
                };
                *curve.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(&curve[0])
            }
        };
        let Probe { point, is_chance, scenario, warnings } = self.probe(answer.setting, true)?;
        let best = if point.trials < answer.trials { answer } else { point };
        curve.retain(|known| known.setting != best.setting);
        curve.push(best);
        curve.sort_by(|a, b| a.setting.total_cmp(&b.setting));
        let content = &scenario.content.0;
        let site = content
            .knobs
            .iter()
            .find(|turned| turned.knob.name == self.knob)
            .and_then(|turned| content.site(turned).ok());
        let (place, line) = site.unwrap_or_default();
        Ok(Tuned {
            bounds: self.bounds(&curve, &best),
            is_monotone: is_monotone(&curve),
            best,
            curve,
            is_chance,
            line,
            place,
            warnings,
        })
    }

    fn is_stopped(&self) -> bool {
        self.progress.is_stopped.load(Ordering::Relaxed)
    }

    fn probe(&self, setting: f64, takes_all: bool) -> Result<Probe, Error> {
        let scenario = (self.load)(setting)?;
        let trials = Trials::new(&scenario, self.seed.unwrap_or(scenario.seed()));
        let titles: Vec<_> = trials.questions.iter().map(|question| question.title()).collect();
        let Some(index) = titles.iter().position(|title| title.to_lowercase() == self.goal.label.to_lowercase()) else {
            let own: Vec<_> = trials
                .questions
                .iter()
                .filter(|question| question.entity.is_none())
                .map(|question| question.title())
                .collect();
            let listed = format!(
                "the scenario's labels are: {}",
                if own.is_empty() {
                    "none; an entity's are like \"NAME knocked_out\"".to_owned()
                } else {
                    own.join(", ")
                }
            );
            let fault = Fault::error("bad-call", format!("no outcome or measure is labelled \"{}\"", self.goal.label));
            return Err(Error::new([fault.help(did_you_mean(&self.goal.label, &titles).unwrap_or(listed))]));
        };
        let question = &trials.questions[index];
        if question.is_chance && !(0.0..=1.0).contains(&self.goal.threshold) {
            return Err(Error::of(
                "bad-call",
                format!("\"{}\" is a chance, so its goal lies between 0 and 1", self.goal.label),
            ));
        }
        let mut counted = Counted::default();
        loop {
            let until = if takes_all { self.trials } else { (2 * counted.trials).max(FIRST_TRIALS).min(self.trials) };
            counted.merge(trials.count(&Batch::of(counted.trials..until), self.progress)?);
            let is_decided = question
                .estimate(&counted.tallies[index], Z_SURE)
                .is_none_or(|estimate| self.goal.is_decided_by(&estimate));
            if is_decided || counted.trials >= self.trials || self.is_stopped() {
                break;
            }
        }
        let estimate = question.estimate(&counted.tallies[index], Z_95);
        // What never comes about takes more time, and more hits, than any goal.
        let meets_goal = estimate
            .map_or(self.goal.is_at_least && counted.trials > 0, |estimate| self.goal.margin(estimate.value) >= -1e-9);
        let warnings = scenario.warnings().iter().cloned().chain(counted.warnings).collect();
        Ok(Probe {
            point: Point { setting, trials: counted.trials, estimate, meets_goal },
            is_chance: question.is_chance,
            scenario,
            warnings,
        })
    }

    /// Outward from the answer, the first settings that are clearly on one side of the goal and on the other.
    fn bounds(&self, curve: &[Point], best: &Point) -> [f64; 2] {
        let at = curve.partition_point(|point| point.setting < best.setting);
        let rises = at > 0 && !curve[at - 1].meets_goal;
        let is_clear = |meets_goal: bool| {
            move |point: &&Point| {
                point.meets_goal == meets_goal
                    && point.estimate.is_none_or(|estimate| self.goal.is_decided_by(&estimate))
            }
        };
        let below = curve[..=at].iter().rfind(is_clear(!rises)).map_or(self.range[0], |point| point.setting);
        [below, curve[at..].iter().find(is_clear(rises)).map_or(self.range[1], |point| point.setting)]
    }
}

struct Probe {
    point: Point,
    is_chance: bool,
    scenario: Scenario,
    warnings: Vec<Diagnostic>,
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
