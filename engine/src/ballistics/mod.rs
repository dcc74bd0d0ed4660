//! Rounds: their paths, the faces that they cross, and the armour formulas.

mod flight;
mod plate;

pub use flight::{Face, Traffic, faces_along, glance, launch_velocity};
pub use plate::Plate;
