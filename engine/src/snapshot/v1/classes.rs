//! The classes of a level's objects: triggers, movers, zones and the like.

use serde::{Deserialize, Serialize};

use super::basics::{Pose, Quaternion, Text};
use super::logic::Message;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Logic {
    /// What the catalog calls its kind, since many kinds have one class's name.
    pub key: Text,
    pub class: Class,
    pub starts_disabled: bool,
    pub starts_locked: bool,
    /// Rounds, blasts and bodies pass through it, though it may notice them.
    pub is_field: bool,
    /// It is deleted with its parent.
    pub is_attachment: bool,
    /// All that its file says of it, in that file's units.
    pub fields: Vec<(Text, Text)>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Class {
    /// It does nothing by itself. With health, it can be broken.
    Thing,
    /// Of several with one name, a level starts at the one of the lowest rank.
    Place {
        rank: u8,
    },
    Trigger(Trigger),
    Mover(Mover),
    CodeMaster(CodeMaster),
    /// Answers `trigger` and `untrigger` at once, each with a message.
    Relay([Option<Message>; 2]),
    /// Triggers its target when the last lifeless thing has left it.
    Untouch(Text),
    WorldStart {
        target: Text,
        only_once: bool,
    },
    Hazard(Hazard),
    Usable(Usable),
    Zone(Zone),
    Show(Show),
    Cutscene(Cutscene),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Filter {
    pub heeds: u8,
    /// It also heeds whoever has this name.
    pub name: Option<Text>,
    /// So many messages make one activation.
    pub count: u32,
    pub limit: Option<u32>,
    /// Seconds after firing in which it heeds nothing.
    pub wait: f32,
    pub least_damage: f32,
    /// The instigator must hold all of the first, and not all of the second.
    pub needed_items: Vec<Text>,
    pub rescue_items: Vec<Text>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Trigger {
    pub filter: Filter,
    pub delay: f32,
    pub keeps_untrigger: bool,
    /// Each with its own delay.
    pub targets: Vec<(Text, f32)>,
    /// That of a list, whose entries without a delay go at once.
    pub order: Option<Order>,
    pub script: Option<Text>,
    pub cutscene: Option<Text>,
    pub messages: Vec<Message>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Order {
    All,
    Next,
    Random,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Mover {
    pub filter: Filter,
    pub behaviour: Behaviour,
    pub path: Path,
    pub target: Option<Text>,
    pub blocker_damage: f32,
    /// Whoever sets it going rides along.
    pub takes_instigator: bool,
    /// By `Mover::MOMENTS`.
    pub sounds: [Text; 8],
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Behaviour {
    Toggle,
    /// Open from a `trigger` to an `untrigger`.
    Held,
    /// Closes after so many seconds.
    Timed(f32),
    Loop,
    /// Goes to the key that it is told.
    Keys,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct CodeMaster {
    pub target: Option<Text>,
    pub failure_target: Option<Text>,
    pub slaves: Vec<Text>,
    pub is_ordered: bool,
    pub fails_at_once: bool,
    pub untrigger_cancels: bool,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Hazard {
    pub damage: f32,
    pub types: Vec<Text>,
    /// In seconds. With 0, once for each touch.
    pub interval: f32,
}

/// A switch, a wheel, a door or a container.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Usable {
    pub target: Option<Text>,
    /// Its states are 0 to this.
    pub last_state: u32,
    /// It goes back to 0 by itself, without a word.
    pub rewinds: bool,
    /// Open, it is in nobody's way.
    pub is_door: bool,
    pub tool: Option<Text>,
    pub key: Option<Text>,
    /// In state N it raises the event `SCRIPT_SN`.
    pub script: Option<Text>,
}

/// Its shape is the box of the entity's first volume.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Zone {
    pub mood: Mood,
    pub is_ellipsoid: bool,
    /// It holds wherever no other does.
    pub is_default: bool,
    /// The share of the way from its middle to its edge over which it has its full weight.
    pub core: f32,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Mood {
    Music { theme: Text, priority: f32 },
    Reverb { preset: Text, weight: f32 },
    Fog { range: f32, color: [f32; 3] },
    FarPlane(f32),
}

/// A sound, a light or the like. The host shows it, and the world keeps whether it is on.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Show {
    pub cue: Text,
    pub name: Text,
    pub starts_on: bool,
    /// No message switches it.
    pub is_static: bool,
    pub starts_on_touch: bool,
    /// It goes off after so many seconds.
    pub length: Option<f32>,
    /// While on, it starts anew after this.
    pub pause: Option<Spread>,
    pub ends_its_entity: bool,
    /// The hours between which it is `name`, and what it is at the others.
    pub hours: Option<([f32; 2], Text)>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Cutscene {
    pub length: f32,
    pub needs_trigger: bool,
    /// A player has to be within its volume.
    pub needs_player: bool,
    pub loops: bool,
    /// How often it may start, in how many hours of the day.
    pub limit: Option<(u32, f32)>,
    /// The event that it raises at its end.
    pub script: Option<Text>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Path {
    /// Two at least.
    pub keys: Vec<Pose>,
    /// In m/s, and in degrees a second for a leg that only turns.
    pub speed: f32,
    pub turn_speed: f32,
    pub is_curved: bool,
    /// Whether it starts slowly, and whether it ends so.
    pub eases: [bool; 2],
    pub eases_each_leg: bool,
    /// It looks where it goes. This turns its own forward axis onto X.
    pub faces_ahead: Option<Quaternion>,
    /// In place of the keys.
    pub spin: Option<Spin>,
}

/// Yaw, pitch and roll, in degrees.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Spin {
    pub start: [f32; 3],
    pub rates: [f32; 3],
    /// Between these it swings, and at each it rests for `pause` seconds.
    pub limits: [Option<[f32; 2]>; 3],
    pub pause: f32,
}

/// A value drawn evenly from `centre - spread` to `centre + spread`.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub centre: f32,
    pub spread: f32,
}
