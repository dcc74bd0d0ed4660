//! The state of a level: its layers, its messages and its objects.

use serde::{Deserialize, Serialize};

use super::basics::{Handle, Pose, Text, Vector};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Level {
    pub mail: Mail,
    /// By z-order, and then by age.
    pub layers: Vec<Layer>,
    pub state: Option<Text>,
    /// The layer that a host's class is making entities for.
    pub filling: Option<Text>,
    /// The world-start triggers that fire only once, and have.
    pub started: Vec<Text>,
    /// Of the day. It stands still until a message sets it.
    pub hour: Option<f32>,
    pub moving: Vec<Handle>,
    /// Those that carry others, and have been moved by something else than a mover.
    pub shifted: Vec<Handle>,
    /// Each with the way that it has left, and its speed.
    pub gliding: Vec<(Handle, Vector, f32)>,
    pub zones: Vec<Handle>,
}

/// The state of one logic object.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Device {
    pub is_disabled: bool,
    pub is_locked: bool,
    /// The messages that count toward its next activation, and its activations so far.
    pub heard: u32,
    pub activations: u32,
    /// The time from which it heeds anything again. A delayed firing is still to come while it is infinite.
    pub ready_at: f64,
    /// A list's next entry, a switch's state, a mover's last key, or the period that a cutscene's runs are counted in.
    pub index: usize,
    /// The slaves that a code master has heard.
    pub inputs: Vec<Text>,
    /// Who is in its field, or in a mover's way.
    pub touching: Vec<Handle>,
    /// Where a mover's path starts.
    pub home: Pose,
    pub leg: Option<Leg>,
    /// For how many seconds a mover has spun.
    pub spun: f64,
    pub passenger: Option<Handle>,
}

/// What a logic object has a timer for.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum PendingAction {
    Fire(Instigator),
    Close,
    Hurt(Handle),
    Replay,
    Finish,
}

/// A named group of entities.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    pub name: Text,
    /// The lower ones are updated, and get a message, first.
    pub z_order: i32,
    /// It stays when the state changes.
    pub is_global: bool,
    pub is_visible: bool,
}

/// From one key to another, on the way to a goal. A loop has none.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Leg {
    pub from: usize,
    pub to: usize,
    pub goal: Option<usize>,
    pub is_first: bool,
    /// The share of its time that has passed.
    pub progress: f64,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Mail {
    pub queue: Vec<Letter>,
    /// A `newstate`, which waits until the queue is empty.
    pub last: Option<Letter>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Letter {
    pub message: Message,
    pub origin: Origin,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// The last hop. `None` for a timeline or the host.
    pub sender: Option<Handle>,
    pub instigator: Instigator,
}

/// Who began it all, by a touch or a `use`.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Instigator {
    Nobody,
    /// One who has no entity.
    Player,
    Entity(Handle),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// Names, in which `*` is a wildcard. Empty for the sender itself.
    pub receiver: Text,
    pub command: Text,
    pub is_assignment: bool,
    pub args: Vec<Text>,
    /// The arguments that are written `key = value`.
    pub options: Vec<(Text, Text)>,
    /// All after the command, as it was written.
    pub rest: Text,
}
