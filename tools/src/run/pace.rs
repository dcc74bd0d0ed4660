//! How long the ticks of a run take.

use std::fmt;
use std::time::Duration;

use brisance::World;
use hdrhistogram::Histogram;
use serde::Serialize;

/// A histogram, so that an hour's run takes no more memory than a second's.
pub struct Pace {
    nanoseconds: Histogram<u64>,
    total: Duration,
}

#[derive(Clone, Copy, Serialize)]
pub struct Timing {
    ticks: u64,
    /// The others had nothing to do, and were passed over.
    busy_ticks: u64,
    median_ms: f64,
    p99_ms: f64,
    worst_ms: f64,
    real_time_factor: f64,
}

impl Default for Pace {
    fn default() -> Self {
        Self { nanoseconds: Histogram::new(3).expect("three digits are within its range"), total: Duration::ZERO }
    }
}

impl Pace {
    pub fn add(&mut self, tick: Duration) {
        self.nanoseconds.record(tick.as_nanos() as u64).ok();
        self.total += tick;
    }

    pub fn timing(&self, world: &World) -> Timing {
        let [median_ms, p99_ms, worst_ms] =
            [0.5, 0.99, 1.0].map(|share| self.nanoseconds.value_at_quantile(share) as f64 / 1e6);
        let real_time_factor = world.time() / self.total.as_secs_f64().max(1e-9);
        Timing {
            ticks: world.tick(),
            busy_ticks: self.nanoseconds.len(),
            median_ms,
            p99_ms,
            worst_ms,
            real_time_factor,
        }
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ticks, busy_ticks, median_ms, p99_ms, worst_ms, real_time_factor } = self;
        write!(f, "{busy_ticks} busy ticks of {ticks}: median {median_ms:.3} ms, 99th percentile {p99_ms:.3} ms, ")?;
        write!(f, "worst {worst_ms:.3} ms; {real_time_factor:.1} times real time")
    }
}
