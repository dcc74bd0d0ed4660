//! Where everything is: the ground, its terrains, and each entity's volumes in place.

mod burial;
mod queries;
mod solids;
mod terrain;
#[cfg(test)]
mod tests;

pub use queries::{Hit, Obstacle};
pub use solids::Space;
pub use terrain::Terrains;
