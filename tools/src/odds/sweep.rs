//! `--vary`: the values that a knob takes.

use std::str::FromStr;

use crate::options::{self, Setting};
use crate::output::trimmed;

const USUAL_STEPS: &str = "5";

#[derive(Clone, Debug)]
pub struct Sweep {
    knob: String,
    values: Vec<String>,
    /// Whether the values are steps between two ends, rather than typed one by one.
    is_range: bool,
}

/// Every combination of the sweeps' values. The last knob runs fastest.
pub struct Grid<'a>(&'a [Sweep]);

impl FromStr for Sweep {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (knob, values) = options::setting(text).map_err(|_| "expected KNOB=LO..HI:STEPS or KNOB=A,B,C")?;
        if !values.contains("..") {
            let values: Vec<_> = values.split(',').map(|value| value.trim().to_owned()).collect();
            return if values.iter().any(String::is_empty) {
                Err("one of the values is empty".to_owned())
            } else {
                Ok(Self { knob, values, is_range: false })
            };
        }
        let (range, steps) = values.split_once(':').unwrap_or((&values, USUAL_STEPS));
        let ([low, high], steps) = (options::range(range)?, steps.parse::<u16>().ok().filter(|&steps| steps > 0));
        let steps = steps.ok_or("STEPS is how many values to take, from 1 to 65,535")?;
        let value = |step| trimmed(low + (high - low) * f64::from(step) / f64::from(steps - 1).max(1.0), 9);
        Ok(Self { knob, values: (0..steps).map(value).collect(), is_range: true })
    }
}

impl Sweep {
    pub fn knob(&self) -> &str {
        &self.knob
    }
}

impl<'a> Grid<'a> {
    pub fn new(sweeps: &'a [Sweep], most: usize) -> Result<Self, String> {
        for (index, Sweep { knob, .. }) in sweeps.iter().enumerate() {
            if sweeps[..index].iter().any(|earlier| options::is_same_knob(&earlier.knob, knob)) {
                return Err(format!("the knob `{knob}` is varied twice"));
            }
        }
        let grid = Self(sweeps);
        if grid.size() > most { Err(format!("a sweep has {most} settings at most")) } else { Ok(grid) }
    }

    pub fn size(&self) -> usize {
        self.0.iter().fold(1, |size, sweep| size.saturating_mul(sweep.values.len()))
    }

    pub fn setting(&self, mut index: usize) -> Vec<Setting> {
        let mut setting = Vec::new();
        for Sweep { knob, values, .. } in self.0.iter().rev() {
            setting.insert(0, (knob.clone(), values[index % values.len()].clone()));
            index /= values.len();
        }
        setting
    }

    /// The settings to load before any trial, so that a bad value is found at once: the first one with each other value
    /// that was typed, and with the second and the last step of each range.
    pub fn samples(&self) -> impl Iterator<Item = Vec<Setting>> {
        self.0.iter().enumerate().flat_map(move |(place, Sweep { values, is_range, .. })| {
            let steps = (1..values.len()).filter(move |&step| !is_range || step == 1 || step + 1 == values.len());
            steps.map(move |step| {
                let mut setting = self.setting(0);
                setting[place].1.clone_from(&values[step]);
                setting
            })
        })
    }
}
