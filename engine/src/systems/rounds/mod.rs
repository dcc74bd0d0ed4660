//! Rounds in flight: swept rays that stop at each plate for its rules.

mod approach;
mod flight;
mod passage;
mod plates;
#[cfg(test)]
mod tests;

pub use approach::Approach;
pub use flight::{Flight, Rounds, Wall};
pub use passage::{Ending, FiringRange, Passage, Travellers};
pub use plates::{Encounter, PlateHit, burst_point};
