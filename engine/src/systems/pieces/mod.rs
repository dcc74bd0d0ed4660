//! Pieces of entities: what is torn off, detached, fallen or shattered.

mod cutting;
mod tears;
#[cfg(test)]
mod tests;

pub use cutting::{Piece, PieceSort, Shard, mass_without};
pub use tears::{Limb, TearRequest, Tears};
