//! Blasts that have been set off, their fronts, and fires.

use serde::{Deserialize, Serialize};

use super::basics::{Handle, Vector};
use super::rounds::Round;

/// An explosion: full energy out to `r0`, falling in a straight line to nothing at `r1`.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Charge {
    /// In kg of TNT.
    pub energy: f32,
    /// In metres.
    pub r0: f32,
    /// In metres. If it is less than `r0`, it counts as `r0`.
    pub r1: f32,
}

/// A charge going off.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Blast {
    pub centre: Vector,
    pub charge: Charge,
    /// The entity that set it off, whose volumes don't shield.
    pub source: Option<u64>,
}

/// A blast reaching a volume.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Arrival {
    pub owner: u64,
    pub volume: u32,
    /// The volume's nearest point.
    pub point: Vector,
    pub distance: f32,
    pub energy: f32,
}

/// A charge going off, with what its events are to know of it.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Burst {
    pub blast: Blast,
    pub stuff: Option<Round>,
    pub attacker: Option<Handle>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Blasts {
    /// Set off, each at that clock, and not yet resolved.
    pub pending: Vec<(Burst, u64, ())>,
    pub fronts: Vec<Front>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Front {
    pub burst: Burst,
    pub start: u64,
    /// Nearest first.
    pub arrivals: Vec<Arrival>,
    /// Beside each arrival: the next one on the same entity, and whether its entity has had `blast_hit`,
    /// and its component `blast`.
    pub notes: Vec<ArrivalNote>,
    pub delivered: usize,
    #[serde(default)]
    pub can_wait: bool,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct ArrivalNote {
    pub next: u32,
    pub is_entity_told: bool,
    pub is_component_told: bool,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Fire {
    pub centre: Vector,
    pub radius: f32,
    pub heating: f32,
    pub until: f64,
    pub lit_by: Option<Handle>,
    /// The entity that it moves with, and its centre in that one's frame.
    pub follows: Option<(Handle, Vector)>,
}
