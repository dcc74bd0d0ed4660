//! What a level's logic objects do. Each file uses only those that stand before it here.

pub mod devices;

pub mod shows;

pub mod usables;

pub mod triggers;

pub mod movers;

pub mod damage;

pub mod objects;
