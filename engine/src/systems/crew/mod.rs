//! Seats and their occupants.

mod seats;
#[cfg(test)]
mod tests;

pub use seats::{Crews, can_carry, exit_pose, has_role, is_called, is_operatable, occupants_where, seat_link};
