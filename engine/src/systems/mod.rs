//! The systems of a world. Each owns its state, borrows just what it reads, and returns the next thing that happens.
//!
//! None of them raises an event or knows of a world, so each can be read and tested alone. `actions` joins them.

pub mod animation;
pub mod armor;
pub mod bodies;
pub mod buildings;
pub mod couplings;
pub mod crew;
pub mod fire;
pub mod fronts;
pub mod health;
pub mod items;
pub mod logic;
pub mod overlaps;
pub mod pieces;
pub mod rounds;
pub mod skeletons;
pub mod space;
pub mod structures;
#[cfg(test)]
pub mod testing;
pub mod timers;
pub mod verdicts;
