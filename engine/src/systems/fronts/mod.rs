//! Blasts: resolved together when they go off, and delivered as their fronts arrive.

mod front;
mod queue;
mod stance;
#[cfg(test)]
mod tests;

pub use front::{ArrivalNote, Burst, Front};
pub use queue::{BlastField, Fronts, PendingBlast};
