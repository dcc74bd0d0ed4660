//! What each word of the language does, and what the phases of a tick do. This is the one place that joins several systems.
//!
//! A function that takes the [`Sim`] runs no rule. One that takes a [`Dispatch`] may, so anything can have changed when it
//! returns. The files form layers: each uses only those that stand before it here.

pub mod sighting;
mod sim;

mod dispatch;

pub mod definitions;

pub mod timers;

pub mod states;

pub mod postures;

pub mod joints;

pub mod couplings;

pub mod volumes;

pub mod riding;

pub mod crew;

pub mod blame;

pub mod items;

pub mod endings;

pub mod components;

pub mod motion;

pub mod logic;

pub mod creation;

pub mod health;

pub mod ordnance;

pub mod fire;

pub mod pieces;

pub mod structures;

pub mod armor;

pub mod rounds;

pub mod fronts;

pub mod contacts;

pub mod melee;

pub mod animation;

pub mod spawning;

pub mod conditions;

pub mod timeline;

pub mod messages;

pub mod jobs;

mod perform;

pub use dispatch::{Dispatch, Reply};
pub use perform::perform;
pub use sim::{Job, Sim};
