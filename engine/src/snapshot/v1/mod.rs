//! The records of format 1. They are released, so **no name here may change, and nothing may go.**
//!
//! A field may be added if it has `#[serde(default)]`. Any other change needs a format 2, with a conversion from this one.
//! Nothing here names a type of the running world or of another crate, so that those can change freely.

mod animation;
mod armor;
mod basics;
mod bodies;
mod classes;
mod document;
mod entities;
mod fronts;
mod kinds;
mod logic;
mod mechanisms;
mod pieces;
mod rounds;
mod settings;
mod skeletons;
mod timers;

pub use animation::*;
pub use armor::*;
pub use basics::*;
pub use bodies::*;
pub use classes::*;
pub use document::*;
pub use entities::*;
pub use fronts::*;
pub use kinds::*;
pub use logic::*;
pub use mechanisms::*;
pub use pieces::*;
pub use rounds::*;
pub use settings::*;
pub use skeletons::*;
pub use timers::*;
