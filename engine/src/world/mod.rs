//! A world: it owns the systems, runs the tick, and is the host of the virtual machine.

mod calls;
mod host;
mod runner;
mod shortcut;
mod state;
mod tick;

pub use host::{Call, HostAction, HostCondition, LayerClass};
pub use runner::Runner;
pub use state::World;
