//! Counting results exactly, so that the order of the trials can't matter.

use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive};

use super::interval::{Estimate, Sample};

/// Values are counted in whole billionths.
const UNIT: f64 = 1e9;

/// What many trials gave for one question. A yes counts as 1 and a no as 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    /// The trials that gave a value.
    pub count: u64,
    pub sum: BigInt,
    pub sum_of_squares: BigInt,
    /// The least and the greatest value. The first shards didn't keep them.
    pub extremes: Option<[f64; 2]>,
    /// The first trial that gave 0, and the first that gave anything else.
    pub examples: [Option<u64>; 2],
}

impl Tally {
    /// What is no finite number counts as no value.
    pub fn add(&mut self, trial: u64, value: f64) {
        let units = (value * UNIT).round();
        if let Some(small) = units.to_i64().map(i128::from) {
            self.sum += small;
            self.sum_of_squares += small * small;
        } else {
            let Some(large) = BigInt::from_f64(units) else { return };
            self.sum_of_squares += &large * &large;
            self.sum += large;
        }
        self.count += 1;
        self.widen([units / UNIT; 2]);
        let example = &mut self.examples[usize::from(units != 0.0)];
        *example = Some(example.map_or(trial, |first| first.min(trial)));
    }

    pub fn merge(&mut self, other: &Self) {
        self.count = self.count.saturating_add(other.count);
        self.sum += &other.sum;
        self.sum_of_squares += &other.sum_of_squares;
        other.extremes.into_iter().for_each(|extremes| self.widen(extremes));
        self.examples = [0, 1].map(|which| self.examples[which].into_iter().chain(other.examples[which]).min());
    }

    fn widen(&mut self, [low, high]: [f64; 2]) {
        let [least, greatest] = self.extremes.unwrap_or([low, high]);
        // Adding turns -0 into 0, between which `min` and `max` choose by order.
        self.extremes = Some([least.min(low) + 0.0, greatest.max(high) + 0.0]);
    }

    pub fn total(&self) -> f64 {
        float(&self.sum) / UNIT
    }

    pub fn mean(&self) -> Option<f64> {
        let mean = (self.count > 0).then(|| self.total() / self.count as f64)?;
        Some(self.extremes.map_or(mean, |[least, greatest]| mean.max(least).min(greatest)))
    }

    /// The value that every trial gave, if there is one.
    pub fn only_value(&self) -> Option<f64> {
        self.extremes.and_then(|[least, greatest]| (least == greatest).then_some(least))
    }

    /// The share of `trials` that gave no value.
    pub fn never(&self, trials: u64) -> f64 {
        trials.saturating_sub(self.count) as f64 / trials.max(1) as f64
    }

    /// The mean of a figure that is expected to stay within `range`, with its interval: see [`Sample::estimate`].
    pub fn estimate(&self, [floor, ceiling]: [f64; 2], tail: f64) -> Option<Estimate> {
        let (mean, count) = (self.mean()?, self.count as f64);
        let scatter = &self.sum_of_squares * self.count - &self.sum * &self.sum;
        let variance = (float(&scatter) / (count * UNIT).powi(2)).max(0.0);
        let reach = 3.0 * variance.sqrt();
        let [least, greatest] = self.extremes.unwrap_or([(mean - reach).max(mean.min(floor)), mean + reach]);
        // Where the trials have gone beyond the range, others may go as far again.
        let width = greatest.max(ceiling) - least.min(floor);
        let range = [
            if least < floor { least - width } else { floor },
            if greatest > ceiling { greatest + width } else { ceiling },
        ];
        Some(Sample { count, mean, variance, least, greatest }.estimate(range, tail))
    }
}

fn float(number: &BigInt) -> f64 {
    number.to_f64().expect("every integer has a nearest float")
}

#[cfg(test)]
mod tests {
    use super::super::interval::TAIL_95;
    use super::*;

    #[test]
    fn values_of_any_size_add_up_exactly() {
        let mut tally = Tally::default();
        [3e38, 0.75, f64::NAN, -3e38].into_iter().for_each(|value| tally.add(0, value));
        assert_eq!((tally.count, tally.mean()), (3, Some(0.25)));
        assert!(tally.estimate([0.0, 1.0], TAIL_95).is_some_and(|mean| mean.low < -1e38 && mean.high.is_finite()));
    }
}
