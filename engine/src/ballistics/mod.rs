//! Rounds: their paths, the faces that they cross, and the armour formulas.

mod faces;
mod flight;
mod plate;

pub use faces::{Face, Traffic, are_one_wall, faces_along, step_off_seam};
pub use flight::{glance, launch_velocity};
pub use plate::Plate;
