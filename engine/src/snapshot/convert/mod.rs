//! Translating between the running state and the records of format 1.

#[macro_use]
mod stored;

mod basics;
mod entities;
mod model;
mod systems;
mod world;

pub use stored::Stored;
pub use world::{load_world, store_world};
