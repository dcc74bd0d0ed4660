//! Blasts: resolved together when they go off, and delivered as their fronts arrive.

mod field;
mod front;
mod queue;
mod stance;
#[cfg(test)]
mod tests;

pub use field::BlastField;
pub use front::{ArrivalNote, Burst, Front};
pub use queue::{Fronts, PendingBlast};
