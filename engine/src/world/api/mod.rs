//! What a game that embeds a world calls, and what it hears back.

mod change;
mod commands;
mod host;
mod queries;
mod view;

pub use change::{Change, HitResult};
pub use commands::{EventDef, Shot, SpawnDef};
pub use host::Call;
pub use queries::{Hit, Obstacle};
pub use view::{EntityRef, VolumeRef};
