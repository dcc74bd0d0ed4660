//! Joints between bodies, and when they snap.

mod coupling;
#[cfg(test)]
mod tests;

pub use coupling::{Coupling, Couplings, Parting};
