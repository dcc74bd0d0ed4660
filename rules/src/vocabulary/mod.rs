//! Every event, condition and action, each described once.
//!
//! The compiler checks arguments against these rows, and the reference page is printed from them.

mod action;
mod actions;
mod args;
mod condition;
mod conditions;
mod coupling;
mod cue;
mod dialect;
mod event;
mod grammar;
mod reference;
mod word;

pub use action::*;
pub use actions::ACTIONS;
pub use args::{Args, Argument};
pub use condition::*;
pub use conditions::{CONDITIONS, check_fact};
pub use coupling::{CollisionGroups, CouplingDef, CouplingSort, Partner};
pub use cue::Cue;
pub use dialect::{Dialect, Dialects};
pub use event::{EVENTS, Event, EventWord};
pub use grammar::Grammar;
pub use reference::reference_page;
pub use word::{Basis, Fields, Role, Vocabulary, Word};
