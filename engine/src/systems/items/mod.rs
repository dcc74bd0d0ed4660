//! What entities carry, and how clips move it between an inventory, the slots of a model and the world.

mod hands;
mod inventory;
mod slots;
mod table;
#[cfg(test)]
mod tests;
mod uses;

pub use hands::Hands;
pub use slots::{LEFT_HAND, RIGHT_HAND, fight_mode, item_in, slot_key};
pub use table::{Belongings, Items};
pub use uses::ItemChange;
