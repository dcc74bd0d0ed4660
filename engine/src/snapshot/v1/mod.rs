//! The records of formats 1 and 2. They are released, so **no name and no order here may change, and nothing may go.**
//!
//! Format 1 stores each field under its name, and format 2 by its position. A field may be added at the end of its record
//! if it has `#[serde(default)]`. Any other change needs a new format, with a conversion from this one.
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
