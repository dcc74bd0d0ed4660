//! Entities entering and leaving volumes that have the `overlap` flag.

mod sensing;
#[cfg(test)]
mod tests;

pub use sensing::{Overlap, Overlaps};
