//! The later games' buildings: an entity on each bone of a skeleton, some of which others hold up.

mod parts;

pub use parts::{PartState, building_of, has_lost_supports, part_name, parts_of};
