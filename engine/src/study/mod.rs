//! Scenarios: one run, and the questions that take many.

pub mod armor;
mod bearing;
pub mod check;
pub mod compare;
pub mod cost;
pub mod cover;
mod directory;
mod doubts;
pub mod drill;
pub mod explain;
mod findings;
pub mod interval;
pub mod kills;
pub mod knobs;
mod lints;
mod mortality;
pub mod names;
pub mod paste;
mod proving;
mod question;
mod range;
mod restage;
mod run;
mod scenario;
mod soundness;
mod stand_in;
pub mod tally;
pub mod testing;
pub mod trials;
pub mod tune;

pub use crate::formats::keys_within;
pub use proving::Gun;
pub use run::{Report, Run};
pub use scenario::Scenario;
