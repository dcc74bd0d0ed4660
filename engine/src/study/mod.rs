//! Scenarios: one run, and the questions that take many.

pub mod check;
pub mod drill;
mod run;
mod scenario;
mod soundness;

pub use run::{Report, Run};
pub use scenario::Scenario;
