//! Rigid bodies: giving entities one, and following what the physics does with it.

mod chassis;
mod colliders;
mod families;
mod fixtures;
mod forces;
mod impulses;
mod lifetime;
mod lightening;
mod limbs;
mod notices;
mod posing;
mod rubble;
mod settling;
mod state;
mod step;
mod strike;
#[cfg(test)]
mod tests;

pub use chassis::Chassis;
pub use fixtures::Fixtures;
pub use impulses::draw_impulse;
pub use notices::notice_motion;
pub use rubble::leading_blocks;
pub use state::{Bodies, BodiesMut, BodySettings};
pub use strike::Strike;
