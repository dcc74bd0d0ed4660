//! Bones on the move: joints that turn at their speed, and men who fall.

mod laying;
mod motion;
#[cfg(test)]
mod tests;

pub use laying::{Laying, lay};
pub use motion::{BoneMotion, Fall, Skeletons, Slew};
