//! The later games' armour: wear, hit points, and what it takes from a blast.

mod blasts;
mod hit_points;
#[cfg(test)]
mod tests;
mod wear;

pub use blasts::{ArmorCover, test_against_blast};
pub use hit_points::{hit_point_loss, take_hit_points};
pub use wear::wear_by_round;
