//! The clips that entities are playing, and the blows, combos and parries that come of them.
//!
//! Nothing here runs every tick. A playback says how long it is until its next marker, and is asked again then.

mod animations;
mod animator;
mod combo;
mod parry;
mod playback;
mod reach;
#[cfg(test)]
mod tests;

pub use animations::{Animations, animation_key};
pub use animator::{Animator, ClipEnd, Due, Exit, Transition};
pub use parry::{choose_parry, is_parried};
pub use playback::{PlayState, Playback};
pub use reach::{aim_blow, limb_pose};
