//! One typed record of what happened, and why.
//!
//! The simulation writes each record once. The hash, the host's changes, the trace, the debug views, the story,
//! the replay and the profile all read it, and none takes anything from another. English is made by the readers.
//!
//! This module has the types of what they give. [`World::changes`](crate::World::changes) and the methods beside it ask for them.

mod cause;
mod change;
mod debug;
mod diagnostics;
mod digest;
mod happening;
mod profile;
mod record;
pub mod replay;
pub mod story;
#[cfg(test)]
mod tests;
mod trace;
mod wording;
mod writer;

pub use cause::{Cause, Source};
pub use change::{Change, HitResult, PlateFigures};
pub use debug::{DebugViews, target as debug_target};
pub(crate) use diagnostics::Findings;
pub(crate) use digest::hash_with_state;
pub use happening::Happening;
pub use profile::Profile;
pub use record::Phase;
pub(crate) use record::{BlastLines, Ducking, PlateTest, Property, Reason, Record};
pub use trace::TraceLine;
pub(crate) use writer::Journal;
