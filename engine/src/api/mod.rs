//! What a game that embeds a world calls.

mod commands;
mod forces;
mod host;
mod kinds;
mod level;
mod mechanisms;
mod observe;
mod queries;
mod skeleton;
mod view;

pub use commands::{EventDef, Shot, SpawnDef};
pub use kinds::KindRef;
pub use level::LayerRef;
pub use mechanisms::WheelRef;
pub use queries::RoundInFlight;
pub use skeleton::Joint;
pub use view::{EntityRef, VolumeRef};
