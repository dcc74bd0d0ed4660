//! Structures and shards: geometry in, what comes loose out.

mod frame;
mod load;
mod shards;
mod support;
#[cfg(test)]
mod tests;

pub use frame::{Block, Bond, Frame, TOUCHING};
pub use load::Loads;
pub use shards::shards;
pub use support::Support;
