//! The settings and the ground of a world.

use serde::{Deserialize, Serialize};

use super::basics::Text;

/// How a world runs. Start from the default, and set what differs. A figure that can't be
/// simulated, such as a rate of 0, counts as its default.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The same seed and the same input give the same run, bit for bit.
    pub seed: u64,
    /// Ticks to the second; 60 by default.
    pub rate: f64,
    /// In m/s², downward; 9.81 by default.
    pub gravity: f32,
    /// A plane by default.
    pub ground: Ground,
    /// How fast blast fronts travel, in m/s; by default, as fast as the dialect says.
    pub front_speed: Option<f32>,
    /// Whether a step may spread its work over the current rayon pool, as it does by default.
    /// The results are the same either way.
    pub parallel: bool,
    /// The most torn or spawned pieces that move at once; 1,000 by default. Beyond it, the oldest
    /// and smallest are put to rest, or faded out if they are still flying.
    pub debris_budget: usize,
    /// The most volumes that blast fronts reach in one tick; 20,000 by default. The rest wait
    /// their turn, and none is lost.
    pub event_budget: usize,
    #[serde(default = "line")]
    pub blast_model: Option<BlastModel>,
    #[serde(default = "usual_corner_factor")]
    pub corner_factor: f32,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum BlastModel {
    Line,
    Wave,
}

/// A snapshot that names no model was made with this one.
fn line() -> Option<BlastModel> {
    Some(BlastModel::Line)
}

fn usual_corner_factor() -> f32 {
    0.25
}

/// The ground of a world. The default is a plane at z = 0, of the terrain `ground`.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Ground {
    pub relief: Relief,
    pub trenches: Vec<(Rectangle, f32)>,
    /// Later patches lie over earlier ones.
    pub patches: Vec<(Rectangle, Text)>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Relief {
    None,
    Plane,
    Hills(Hills),
}

/// Heights on a square grid, as on a map: the first row has the greatest Y. Beyond its edge, the
/// ground keeps the edge's height.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Hills {
    pub heights: Vec<f32>,
    pub columns: usize,
    pub cell: f32,
    pub centre: [f32; 2],
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Rectangle {
    pub min: [f32; 2],
    pub max: [f32; 2],
}
