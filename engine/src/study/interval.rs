//! Intervals for a mean that hold for rare events and for few trials.
//!
//! A value that is too rare to have shown up may still move a mean. So the upper end of an interval is worked out as if
//! one more trial had given the greatest possible value, and the lower end as if it had given the least. Each end is a
//! quantile of the mean of those values under random weights: Gaffke's bound, here from a beta distribution of the same
//! mean and variance. For a chance that is exactly the interval of Clopper and Pearson.

use statrs::function::beta::beta_reg;
use statrs::function::erf::erfc_inv;

/// The chance that the truth lies beyond one end of a 95% interval.
pub const TAIL_95: f64 = 0.025;
/// A beta distribution whose parameters are both larger is as good as normal.
const NEARLY_NORMAL: f64 = 10_000.0;

/// A figure with its interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

/// What one or more trials gave.
pub struct Sample {
    pub count: f64,
    pub mean: f64,
    /// The mean square of the distance from the mean.
    pub variance: f64,
    pub least: f64,
    pub greatest: f64,
}

impl Sample {
    /// The mean of a figure that lies within `range`. The truth is beyond either end with the chance `tail` at most.
    pub fn estimate(&self, [floor, ceiling]: [f64; 2], tail: f64) -> Estimate {
        let mirrored = Self { mean: -self.mean, least: -self.greatest, greatest: -self.least, ..*self };
        // Subtracting gives 0 where negating would give -0.
        let low = 0.0 - mirrored.upper_bound(-floor, tail);
        Estimate { value: self.mean, low, high: self.upper_bound(ceiling, tail) }
    }

    fn upper_bound(&self, ceiling: f64, tail: f64) -> f64 {
        let Self { count, mean, variance, least, .. } = *self;
        if mean >= ceiling || least >= ceiling {
            return mean;
        }
        // With the further trial, on a scale from 0 at the least value to 1 at the ceiling.
        let width = ceiling - least;
        let gap = (ceiling - mean) / width;
        let below = gap * count / (count + 1.0);
        let scatter = (variance / (width * width) + gap * gap / (count + 1.0)) * count / (count + 1.0);
        let concentration = ((1.0 - below) * below * (count + 2.0) / scatter - 1.0).max(count + 1.0);
        let quantile = upper_quantile((1.0 - below) * concentration, below * concentration, tail);
        (least + width * quantile).clamp(mean, ceiling)
    }
}

/// The value that a beta distribution exceeds with the chance `tail`.
fn upper_quantile(a: f64, b: f64, tail: f64) -> f64 {
    let mean = a / (a + b);
    let deviation = (mean * (1.0 - mean) / (a + b + 1.0)).sqrt();
    if a.min(b) > NEARLY_NORMAL {
        return mean + deviation * std::f64::consts::SQRT_2 * erfc_inv(2.0 * tail);
    }
    let (mut low, mut high) = (mean, (mean + 40.0 * deviation).min(1.0));
    for _ in 0..32 {
        let middle = low.midpoint(high);
        if beta_reg(a, b, middle) < 1.0 - tail { low = middle } else { high = middle }
    }
    high
}

#[cfg(test)]
mod tests {
    use super::super::tally::Tally;
    use super::*;
    use crate::dice::Dice;

    fn chance(yeses: f64, count: f64) -> [f64; 2] {
        let mean = yeses / count;
        let sample = Sample { count, mean, variance: mean * (1.0 - mean), least: mean.floor(), greatest: mean.ceil() };
        let Estimate { low, high, .. } = sample.estimate([0.0, 1.0], TAIL_95);
        [low, high]
    }

    #[test]
    fn a_chance_has_the_exact_binomial_interval() {
        let rounded = |ends: [f64; 2]| ends.map(|end| (end * 1e4).round() / 1e4);
        assert_eq!(rounded(chance(81.0, 263.0)), [0.2527, 0.3676]);
        assert_eq!(rounded(chance(0.0, 20.0)), [0.0, 0.1684]);
        assert_eq!(rounded(chance(1.0, 1.0)), [0.025, 1.0]);
        assert_eq!(rounded(chance(0.0, 1e8).map(|end| end * 1e5)), [0.0, 0.0037]);
        assert_eq!(rounded(chance(5e7, 1e8)), [0.4999, 0.5001]);
    }

    #[test]
    fn intervals_hold_for_rare_events_and_few_trials() {
        const STUDIES: u32 = 1000;
        // Each is one value with a chance, and else spread evenly over a range. All lie between -1 and 10.
        let mixtures = [0.0002, 0.002, 0.017, 0.06, 0.3, 0.5].into_iter().flat_map(|chance| {
            [(10.0, [0.0, 0.0]), (-1.0, [10.0, 10.0]), (10.0, [-1.0, 1.0]), (-1.0, [4.0, 4.5]), (1.0, [0.0, 0.0])]
                .map(|(rare, usual)| (chance, rare, usual))
        });
        let mut dice = Dice::new(1, "intervals");
        for (chance, rare, [from, to]) in mixtures {
            let truth = chance * rare + (1.0 - chance) * f64::midpoint(from, to);
            for trials in [1, 2, 3, 10, 50, 200] {
                let mut holds = || {
                    let mut tally = Tally::default();
                    for trial in 0..trials {
                        let usual = from + (to - from) * f64::from(dice.unit());
                        tally.add(trial, if f64::from(dice.unit()) < chance { rare } else { usual });
                    }
                    let estimate = tally.estimate([-1.0, 10.0], TAIL_95).unwrap();
                    (estimate.low..=estimate.high).contains(&truth)
                };
                let held: u32 = (0..STUDIES).map(|_| u32::from(holds())).sum();
                assert!(held >= STUDIES * 93 / 100, "{held}: {rare} with {chance}, else {from}..{to}, {trials} trials");
            }
        }
    }
}
