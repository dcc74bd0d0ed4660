//! Joints between bodies, and wheels.

use serde::{Deserialize, Serialize};

use super::basics::{Handle, Pose, Text};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Coupling {
    pub name: Text,
    pub sort: CouplingSort,
    /// `None` is the world.
    pub other: Option<Handle>,
    /// In the frame of its own entity, and in that of the other. X is the axis.
    pub frames: [Pose; 2],
    /// In radians or metres.
    pub limits: Option<[f32; 2]>,
    pub strength: Option<f32>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum CouplingSort {
    Hinge,
    Ball,
    Slider,
    Weld,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct CollisionGroups {
    pub memberships: u32,
    pub meets: u32,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Chassis {
    pub wheels: Vec<Wheel>,
    pub controls: Controls,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Wheel {
    pub hub: [f32; 3],
    pub radius: f32,
    pub travel: f32,
    pub grip: f32,
    pub is_steered: bool,
    pub is_driven: bool,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Controls {
    pub thrust: f32,
    pub brake: f32,
    /// In degrees.
    pub steering: f32,
    pub skid: f32,
}
