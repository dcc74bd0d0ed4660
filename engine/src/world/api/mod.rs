//! What a game that embeds a world calls, and what it hears back.

mod change;
mod commands;
mod host;
mod level;
mod queries;
mod view;

pub use change::{Change, HitResult};
pub use commands::{EventDef, Shot, SpawnDef};
pub use host::Call;
pub(super) use level::LayerClass;
pub use level::LayerRef;
pub use queries::{Hit, Obstacle};
pub use view::{EntityRef, VolumeRef};
