//! Scenarios: one run, and the questions that take many.

mod bearing;
pub mod check;
pub mod compare;
pub mod cost;
mod doubts;
pub mod drill;
pub mod explain;
mod findings;
pub mod interval;
mod lints;
pub mod paste;
mod question;
mod range;
mod run;
mod scenario;
mod soundness;
mod stand_in;
pub mod tally;
pub mod trials;
pub mod tune;

pub use crate::formats::keys_within;
pub use run::{Report, Run};
pub use scenario::Scenario;
