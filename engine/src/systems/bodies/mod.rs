//! Rigid bodies: giving entities one, and following what the physics does with it.

mod colliders;
mod fixtures;
mod impulses;
mod lifetime;
mod notices;
mod posing;
mod state;
mod step;
#[cfg(test)]
mod tests;

pub use fixtures::Fixtures;
pub use impulses::draw_impulse;
pub use notices::notice_motion;
pub use state::{Bodies, BodiesMut, BodySettings};
