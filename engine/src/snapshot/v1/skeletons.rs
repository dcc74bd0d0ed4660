//! Joints, postures, and bones on the move.

use serde::{Deserialize, Serialize};

use super::basics::{Pose, Text};

/// Angles are in degrees from the rest pose. For a joint that slides they are metres.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Joint {
    pub slides: bool,
    pub limits: Option<[f32; 2]>,
    pub speed: Option<f32>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Posture {
    /// Beside the kind's bones.
    pub bones: Vec<BoneState>,
    pub stance: Stance,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct BoneState {
    /// Its pose in its parent's frame, unless that is the one at rest.
    pub key: Option<Pose>,
    pub angle: f32,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Stance {
    AtRest,
    Standing,
    Squatting,
    Lying,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct BoneMotion {
    pub slews: Vec<Slew>,
    pub fall: Option<Fall>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Slew {
    pub bone: usize,
    pub goal: f32,
    pub speed: f32,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Fall {
    pub sequence: Text,
    pub since: f64,
}
