//! SDL, the rule language of the Men of War games: its reader, compiler and virtual machine.
//!
//! Text becomes a [`sdl::Tree`], patterns become [`compile::Rules`], a set of props gets a
//! [`compile::Linkage`], and [`vm`] runs its handlers against a [`vm::Host`]. Nothing here knows
//! any physics.
//!
//! This crate is a part of `brisance` and changes with it. Programs should depend on `brisance`,
//! whose API is the one that is kept stable.

pub mod compile;
mod flag;
mod imprint;
pub mod lint;
pub mod message;
pub mod sdl;
pub mod source;
mod symbol;
mod table;
pub mod vm;
pub mod vocabulary;

pub use flag::{Flag, FlagMask, FlagTable, FlagWrites, Flags};
pub use imprint::Imprint;
pub use message::Message;
pub use symbol::{Symbol, Tags};
pub use table::Table;
