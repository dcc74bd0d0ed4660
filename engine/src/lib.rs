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

mod actions;
mod api;
mod ballistics;
mod blast;
mod content;
mod dice;
mod entity;
mod error;
mod formats;
mod geometry;
pub mod journal;
#[cfg(feature = "kernels")]
pub mod kernels;
mod model;
mod physics;
mod snapshot;
mod structure;
pub mod study;
mod systems;
mod world;

pub use api::{EntityRef, EventDef, Joint, KindRef, LayerRef, RoundInFlight, Shot, SpawnDef, VolumeRef, WheelRef};
pub use brisance_rules::vocabulary::{
    Argument, Charge, CollisionGroups, ComponentState, CouplingDef, CouplingSort, Dialect, Side, VolumeFlags,
};
pub use content::{Content, ContentBuilder, KindDef, VolumeDef};
pub use entity::EntityId;
pub use error::{Diagnostic, Error};
pub use journal::{Cause, Change, DebugViews, HitResult, PlateFigures, Source};
pub use model::{BlastModel, Controls, Ground, Mesh, Pose, Settings, Shape, Wheel};
pub use study::{Report, Run, Scenario};
pub use systems::logic::Ambience;
pub use systems::space::{Hit, Obstacle};
pub use world::{Call, World};

/// Runs of one version give the same bits for the same input, on any number of threads.
pub const SIM_VERSION: u32 = 6;

#[cfg(doctest)]
#[doc = include_str!("../../docs/embedding.md")]
struct Manual;
