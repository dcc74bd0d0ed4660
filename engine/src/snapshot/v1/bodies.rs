//! Where entities are, and how they move.

use serde::{Deserialize, Serialize};

use super::basics::{Handle, Pose, Vector};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct BodyState {
    pub pose: Pose,
    /// Of the centre of mass.
    pub velocity: Vector,
    pub spin: Vector,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Mobility {
    /// It has no body, and its volumes are fixed.
    Frozen,
    Free,
    /// The host moves it.
    Driven,
}

/// What only rapier knows of a body, in terms that outlast its versions.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedBody {
    pub spin_damping: f32,
    /// Where a driven body is to be after the next step.
    pub goal: Option<Pose>,
    /// The owners of what it touches. `None` is the ground.
    #[serde(default)]
    pub touching: Vec<Option<u64>>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct BodyLists {
    /// The bodies that were awake in this tick, in order, each with its velocity before it.
    pub awake: Vec<(Handle, Vector)>,
    pub driving: Vec<Handle>,
    /// Pieces that may still overlap what they came from.
    pub kin: Vec<Handle>,
    /// Those that have moved or changed since their terrain and overlaps were looked at.
    pub stirred: Vec<Handle>,
}

/// Both entities keep a note of it, so that either one's move or end can close it.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Overlap {
    pub sensor: Handle,
    pub volume: u32,
    pub intruder: Handle,
}
