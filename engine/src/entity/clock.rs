//! Simulated time.

#[derive(Clone, Copy)]
pub struct Clock {
    /// The number of steps that have been taken.
    pub tick: u64,
    /// The time in ticks: the tick's start in its first phase, and its end from then on.
    pub now: u64,
    /// Ticks to the second.
    pub rate: f64,
}

impl Clock {
    /// The clock between two steps, after `tick` of them.
    pub fn at(tick: u64, rate: f64) -> Self {
        Self { tick, now: tick, rate }
    }

    /// The time in seconds.
    #[inline]
    pub fn seconds(self) -> f64 {
        self.now as f64 / self.rate
    }

    /// The length of a tick, in seconds.
    #[inline]
    pub fn tick_length(self) -> f32 {
        (1.0 / self.rate) as f32
    }
}
