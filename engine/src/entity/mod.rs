//! The store of entities: their identity, volumes, components, flags and stored state.
//!
//! What only one system needs to know of an entity is in that system's own [`PerEntity`] table.

mod arena;
mod chain;
mod clock;
mod code;
mod context;
mod facts;
mod names;
mod posture;
mod state;
mod store;
mod table;
#[cfg(test)]
mod tests;
mod variables;

pub use arena::{Arena, EntityId};
pub use chain::{BlastChain, LOOP_REPEATS, describe_lap};
pub use clock::Clock;
pub use code::Code;
pub use context::{Bullet, Context, Impact, Member, within_reach};
pub use facts::FACTS;
pub use posture::{BoneState, Posture};
pub use state::{ComponentCondition, Entity, Health, Link, Marks, Outfit, VolumeState};
pub use store::{Birth, Entities, Roster};
pub use table::PerEntity;
pub use variables::{KEYS, Switch, Value, Variables, assign, lookup};
