//! Rounds in flight: swept rays that stop at each plate for its rules.

mod approach;
mod flight;
mod outline;
mod passage;
mod plates;
mod rehearsal;
#[cfg(test)]
mod tests;

pub use approach::Approach;
pub use flight::{Flight, Rounds, Wall};
pub use outline::Outline;
pub use passage::{Ending, FiringRange, Passage, Travellers};
pub use plates::{Encounter, PlateHit, burst_point};
pub use rehearsal::{Rehearsal, rehearse};
