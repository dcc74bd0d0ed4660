//! Counting results, and saying how sure they are.

/// The normal deviate of a 95% interval.
pub const Z_95: f64 = 1.959_963_984_540_054;
/// Values are counted in billionths, so that sums are exact and their order can't matter.
const UNIT: f64 = 1e9;
const MAX_VALUE: f64 = 1e6;

/// What many trials gave for one question. A yes counts as 1 and a no as 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The trials that gave a value.
    pub count: u64,
    pub sum: i128,
    pub sum_of_squares: i128,
    /// The first trial that gave 0, and the first that gave anything else.
    pub examples: [Option<u64>; 2],
}

/// A figure with its interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Tally {
    pub fn add(&mut self, trial: u64, value: f64) {
        let units = i128::from((value.clamp(-MAX_VALUE, MAX_VALUE) * UNIT).round() as i64);
        let mut examples = [None; 2];
        examples[usize::from(units != 0)] = Some(trial);
        self.merge(&Self { count: 1, sum: units, sum_of_squares: units * units, examples });
    }

    pub fn merge(&mut self, other: &Self) {
        self.count = self.count.saturating_add(other.count);
        self.sum = self.sum.saturating_add(other.sum);
        self.sum_of_squares = self.sum_of_squares.saturating_add(other.sum_of_squares);
        self.examples = [0, 1].map(|which| self.examples[which].into_iter().chain(other.examples[which]).min());
    }

    pub fn total(&self) -> f64 {
        self.sum as f64 / UNIT
    }

    fn squares(&self) -> f64 {
        self.sum_of_squares as f64 / (UNIT * UNIT)
    }

    /// The chance of a yes, with Wilson's interval.
    pub fn chance(&self, z: f64) -> Option<Estimate> {
        let n = (self.count > 0).then_some(self.count as f64)?;
        let (p, pull) = (self.total() / n, z * z / n);
        let (middle, half) = (p + pull / 2.0, (pull * (p * (1.0 - p) + pull / 4.0)).sqrt());
        Some(Estimate {
            value: p,
            low: ((middle - half) / (1.0 + pull)).max(0.0).min(p),
            high: ((middle + half) / (1.0 + pull)).min(1.0).max(p),
        })
    }

    /// The mean, with the normal interval round it.
    pub fn mean(&self, z: f64) -> Option<Estimate> {
        let value = (self.count > 0).then(|| self.total() / self.count as f64)?;
        let half = z * self.standard_error();
        Some(Estimate { value, low: value - half, high: value + half })
    }

    /// For a tally of paired differences of chances: their mean, with the interval of Agresti and Min.
    /// Unlike the normal one it has a width when few trials differ, or all.
    pub fn shift(&self, z: f64) -> Option<Estimate> {
        let value = (self.count > 0).then(|| self.total() / self.count as f64)?;
        let n = self.count as f64 + 2.0;
        let (middle, half) =
            (self.total() / n, z * (self.squares() + 1.0 - self.total() * self.total() / n).sqrt() / n);
        Some(Estimate { value, low: (middle - half).clamp(-1.0, value), high: (middle + half).clamp(value, 1.0) })
    }

    fn standard_error(&self) -> f64 {
        let n = self.count as f64;
        let scatter = self.squares() - self.total() * self.total() / n;
        // What is left of a constant's scatter is rounding.
        if n < 2.0 || scatter < 1e-12 * self.squares() { 0.0 } else { (scatter / (n - 1.0) / n).sqrt() }
    }

    /// For a tally of paired differences: how likely so large a mean is if nothing has changed.
    pub fn p_value(&self, is_of_chances: bool) -> f64 {
        let deviate = match is_of_chances {
            // McNemar's test, with the correction that keeps a handful of differing trials from counting.
            true => (self.total().abs() - 1.0).max(0.0) / self.squares().sqrt(),
            false => self.total().abs() / self.count as f64 / self.standard_error(),
        };
        if deviate.is_nan() { 1.0 } else { libm::erfc(deviate / std::f64::consts::SQRT_2) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tally(values: impl IntoIterator<Item = f64>) -> Tally {
        let mut tally = Tally::default();
        values.into_iter().zip(0..).for_each(|(value, trial)| tally.add(trial, value));
        tally
    }

    #[test]
    fn intervals_match_worked_figures() {
        let rounded =
            |estimate: Option<Estimate>| estimate.map(|e| [e.value, e.low, e.high].map(|x| (x * 1e4).round() / 1e4));
        let yeses = |count: usize, of: usize| tally((0..of).map(|trial| f64::from(trial < count)));
        assert_eq!(rounded(yeses(81, 263).chance(Z_95)), Some([0.308, 0.2553, 0.3662]));
        assert_eq!(rounded(yeses(0, 20).chance(Z_95)), Some([0.0, 0.0, 0.1611]));
        assert_eq!(rounded(tally([1.0, 2.0, 3.0, 4.0]).mean(Z_95)), Some([2.5, 1.2348, 3.7652]));
        assert_eq!(rounded(yeses(20, 20).shift(Z_95)), Some([1.0, 0.7595, 1.0]));
        assert_eq!(rounded(tally([]).mean(Z_95)), None);
    }
}
