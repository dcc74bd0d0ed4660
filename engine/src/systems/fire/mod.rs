//! Spheres of heat, and what they set alight.

mod heat;
#[cfg(test)]
mod tests;

pub use heat::{Fires, Heat, HeatSphere};
