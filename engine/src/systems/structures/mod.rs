//! Structures: noticing what no longer holds.

mod force;
mod supports;
#[cfg(test)]
mod tests;

pub use supports::Structures;
