//! `--vary`: the values that a knob takes.

use std::str::FromStr;

use crate::options::{self, Setting};
use crate::output::trimmed;

const USUAL_STEPS: &str = "5";

#[derive(Clone)]
pub struct Sweep {
    knob: String,
    values: Vec<String>,
}

impl FromStr for Sweep {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (knob, values) = options::setting(text).map_err(|_| "expected KNOB=LO..HI:STEPS or KNOB=A,B,C")?;
        if !values.contains("..") {
            let values: Vec<_> = values.split(',').map(|value| value.trim().to_owned()).collect();
            return if values.iter().any(String::is_empty) {
                Err("one of the values is empty".to_owned())
            } else {
                Ok(Self { knob, values })
            };
        }
        let (range, steps) = values.split_once(':').unwrap_or((&values, USUAL_STEPS));
        let ([low, high], steps) = (options::range(range)?, steps.parse::<u16>().ok().filter(|&steps| steps > 0));
        let steps = steps.ok_or("STEPS is how many values to take, from 1 to 65,535")?;
        let value = |step| trimmed(low + (high - low) * f64::from(step) / f64::from(steps - 1).max(1.0), 9);
        Ok(Self { knob, values: (0..steps).map(value).collect() })
    }
}

/// Every combination. The last knob runs fastest.
pub fn grid(sweeps: &[Sweep], most: usize) -> Result<Vec<Vec<Setting>>, String> {
    sweeps.iter().try_fold(vec![Vec::new()], |settings: Vec<Vec<Setting>>, Sweep { knob, values }| {
        if settings[0].iter().any(|(known, _)| known == knob) {
            return Err(format!("the knob `{knob}` is varied twice"));
        }
        if settings.len() * values.len() > most {
            return Err(format!("a sweep has {most} settings at most"));
        }
        Ok(settings
            .iter()
            .flat_map(|known| values.iter().map(move |value| [&known[..], &[(knob.clone(), value.clone())]].concat()))
            .collect())
    })
}
