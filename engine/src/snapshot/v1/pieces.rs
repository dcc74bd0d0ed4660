//! Structures, and tears that are yet to be carried out.

use serde::{Deserialize, Serialize};

use super::basics::{Cause, Vector};
use super::timers::Context;

/// What all structures of one kind have in common.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// Beside the kind's volumes.
    pub blocks: Vec<Block>,
    pub bonds: Vec<Bond>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub mass: f32,
    pub centre: Vector,
}

/// The face that two blocks share, taken for a rectangle.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Bond {
    pub ends: [u32; 2],
    pub centre: Vector,
    /// From the first end toward the second.
    pub normal: Vector,
    /// From the centre to the middles of two sides.
    pub spans: [Vector; 2],
    pub area: f32,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Support {
    /// By block: whether it is there and solid.
    pub bears: Vec<bool>,
    pub anchors: Vec<bool>,
    /// By bond.
    pub is_cut: Vec<bool>,
    pub losses: usize,
    /// Something may have come loose, or be about to.
    pub is_unsettled: bool,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Tear {
    pub context: Context,
    #[serde(default)]
    pub cause: Cause,
}
