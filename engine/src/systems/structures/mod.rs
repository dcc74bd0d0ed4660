//! Structures: noticing what no longer holds.

mod supports;
#[cfg(test)]
mod tests;

pub use supports::Structures;
