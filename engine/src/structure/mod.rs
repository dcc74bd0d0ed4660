//! Structures and shards: geometry in, what comes loose out.

mod failure;
mod fracture;
mod frame;
mod load;
mod shards;
mod support;
#[cfg(test)]
mod tests;

pub use failure::Failure;
pub use fracture::convex_cells;
pub use frame::{Block, Bond, Frame, TOUCHING};
pub use load::{Burden, Force, Loads};
pub use shards::{mesh_of_piece, shards};
pub use support::Support;
