//! Things that are to happen later. What they are is the caller's business.

mod queue;
#[cfg(test)]
mod tests;

pub use queue::{Slot, Timer, TimerKey, Timers};
