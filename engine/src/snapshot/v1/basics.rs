//! The values that all other records are made of.

use serde::{Deserialize, Serialize};

pub type Text = std::borrow::Cow<'static, str>;
pub type Vector = [f32; 3];
/// X, Y, Z and W.
pub type Quaternion = [f32; 4];
/// The points of a piecewise linear function, by rising x.
pub type Table = Vec<[f32; 2]>;
/// An event's key, and that of its general form or else its own again.
pub type Event = [Text; 2];

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    pub rotation: Quaternion,
    pub translation: Vector,
}

/// An entity's slot, from 1, and the version of that slot, which is odd.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Handle {
    pub idx: u32,
    pub version: u32,
}

/// The state of a PCG32 generator.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Dice {
    pub state: u64,
    pub increment: u64,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Mass {
    pub centre: Vector,
    pub inverse: f32,
    pub inverse_inertia: Vector,
    pub axes: Quaternion,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Cue {
    pub name: Text,
    pub args: Vec<Argument>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Argument {
    Text(Text),
    Number(f64),
}

/// What a harm is put down to.
#[derive(Debug, PartialEq, Default, Serialize, Deserialize)]
pub struct Cause {
    pub source: Source,
    pub attacker: Option<Handle>,
}

#[derive(Debug, PartialEq, Default, Serialize, Deserialize)]
pub enum Source {
    #[default]
    Rule,
    Round {
        round: Text,
    },
    Blast {
        round: Option<Text>,
        energy: f32,
    },
    Fire,
    Collision {
        with: Handle,
    },
    Ground,
    Blow,
    Message,
    Hazard,
}
