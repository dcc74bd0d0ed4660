//! A soft real-time interaction and destruction engine.
//!
//! Rules written in SDL, the language of the Men of War games, say how things react to being hit.
//! Brisance compiles them and drives them with contacts, with rounds that pierce armour, and with
//! blast waves that cover absorbs.
//!
//! Load a [`Content`] once, make any number of [`World`]s from it, give them commands, and read
//! the [`Change`]s after each step. A [`Scenario`] does all that from a `.scn` file.
//!
//! ```
//! use brisance::{Change, Content, Pose, Settings, Shot, World};
//!
//! let content = Content::builder().library().load()?;
//! let mut world = World::new(&content, Settings::default());
//! world.spawn("fuel_barrel", Pose::at([20.0, 0.0, 0.0]))?;
//! world.shoot(&Shot::new("he_75", [0.0, 0.0, 0.5], [20.0, 0.0, 0.5]))?;
//! for _ in 0..60 {
//!     world.step()?;
//!     for change in world.changes() {
//!         if let Change::Cue { name, args, pose, .. } = change {
//!             println!("{name} {args:?} at {:?}", pose.position);
//!         }
//!     }
//! }
//! # Ok::<(), brisance::Error>(())
//! ```
//!
//! Units are metres, seconds and kilograms, with armour in millimetres and blast energy in
//! kilograms of TNT. Z is up, X forward and Y left.

mod ballistics;
mod blast;
mod content;
mod dice;
mod error;
mod formats;
mod geometry;
mod model;
mod physics;
mod structure;
mod study;
mod world;

pub use brisance_rules::vocabulary::{Argument, Charge, ComponentState, Dialect, Side, VolumeFlags};
pub use content::{Content, ContentBuilder, KindDef, VolumeDef};
pub use error::{Diagnostic, Error};
pub use model::{Ground, Mesh, Pose, Settings, Shape};
pub use study::{Report, Run, Scenario};
pub use world::{
    Ambience, Call, Change, DebugViews, EntityId, EntityRef, EventDef, Hit, HitResult, LayerRef, Obstacle, Shot,
    SpawnDef, VolumeRef, World,
};

/// Runs of one version give the same bits for the same input, on any number of threads.
pub const SIM_VERSION: u32 = 2;

/// What the `brisance` command and the benchmarks need. Like all that is hidden from the
/// documentation, it changes without notice.
#[doc(hidden)]
pub mod internal {
    pub use brisance_rules as rules;

    pub use crate::dice::Dice;
    pub use crate::formats::keys_within;
    pub use crate::study::{check, compare, cost, drill, explain, interval, paste, tally, trials, tune};
    pub use crate::world::snapshot::Envelope;
    pub use crate::world::{Happening, Phase, Profile, Record, Stimulus, debug_target, replay, story};

    /// The compiled rules for entities and for terrains.
    pub fn rules_of(content: &crate::Content) -> [&rules::compile::Rules; 2] {
        [&content.0.rules, &content.0.terrain_rules]
    }

    pub fn place_of(diagnostic: &crate::Diagnostic) -> Option<&rules::source::Place> {
        diagnostic.0.place.as_ref()
    }

    pub mod blast {
        pub use crate::blast::*;
        pub use crate::geometry::{Form, Pose, Scene, Solid, SolidId, Surface, Vector};
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
struct Manual;
