//! How a scenario's expectations have come out.

mod verdict;

pub use verdict::{Verdict, carries};
