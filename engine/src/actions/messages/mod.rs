//! What each message does. Each file uses only those that stand before it here.

mod arguments;

mod commands;

mod layers;

mod delivery;

pub use delivery::{deliver, deliver_all};
pub use layers::{add_layer, start_in_state};
