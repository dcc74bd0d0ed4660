//! Animations, and what an entity does with its hands.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::basics::{Cue, Event, Text};

/// All that a kind can play, and what it strikes with.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Repertoire {
    /// Later ones lie over earlier.
    pub scripts: Vec<ModelScript>,
    /// These lie over them while they are switched on.
    pub overlays: Vec<(Text, ModelScript)>,
    pub arms: Vec<Arm>,
    /// What it starts with in each slot.
    pub slots: Vec<(Text, Text)>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelScript {
    pub entries: BTreeMap<Text, ScriptEntry>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum ScriptEntry {
    Clip(Clip),
    /// It has the frames of another, which an overlay may replace. `own` has the rest.
    Alias {
        own: Clip,
        original: Text,
        is_reversed: bool,
    },
    Disabled,
}

/// Times are in seconds from its start.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Clip {
    pub name: Text,
    pub length: f64,
    /// One clip plays on each layer. Without one, it plays beside all others.
    pub layer: Option<i32>,
    pub next: Option<Text>,
    /// It starts only when the clip on its layer is over.
    pub waits: bool,
    /// By time.
    pub markers: Vec<(f64, Marker)>,
    pub melee: Melee,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Melee {
    pub limbs: Vec<Text>,
    /// After each blow: when a press makes the combo go on.
    pub windows: Vec<[f64; 2]>,
    /// A letter for each blow. The last stands for all that follow.
    pub directions: Text,
    pub factor: Option<f32>,
    /// When it stops blows.
    pub guard: Option<[f64; 2]>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Marker {
    pub deed: MarkerAction,
    /// The `animation_event` that rules get, with its name.
    pub event: Event,
    pub name: Option<Text>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum MarkerAction {
    Nothing,
    Cue(Cue),
    /// These two count the blows from 0.
    Blow(usize),
    ComboEnd(usize),
    Item(ItemAction),
}

/// What a tag does to the items in the slots that it names.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum ItemAction {
    Create { slot: Text, item: Text },
    Insert(Text),
    Remove,
    Destroy,
    Exchange { slot: Text, item: Text },
    Swap(Text, Text),
    FightMode(Text),
    PlaceMunition(Text),
    RemoveMunition,
    DrawSound { draws: bool },
    PutTorchAway { drops: bool },
}

/// A limb, or a weapon that a limb may hold.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Arm {
    pub name: Text,
    pub bone: Option<Text>,
    /// In metres.
    pub reach: Option<f32>,
    pub damage: Option<f32>,
    pub is_wooden: bool,
    pub munition: Option<Text>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Playback {
    /// Reversed, if it is played backward.
    pub clip: Clip,
    pub is_backward: bool,
    /// Seconds into the clip, at the time `since`.
    pub position: f64,
    pub since: f64,
    /// 0 while it is halted.
    pub rate: f64,
    /// How many of its markers have come.
    pub passed: usize,
    pub is_looped: bool,
    pub calls_back: bool,
    /// What follows it, whatever the clip says.
    pub queued: Option<Text>,
    /// A bit for each window of a combo that has had its press.
    pub presses: u32,
}

/// What a use of an item has under way. A use is the clips of one scheme on one layer.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Hands {
    /// What the next `DEF_INSERT_ITEM` takes.
    pub chosen: Option<Text>,
    /// The layer and the scheme of the use.
    pub busy_with: Option<(Option<i32>, Text)>,
    /// The slot that has an item from the inventory, and those that have one only for this use.
    pub inserted: Option<Text>,
    pub created: Vec<Text>,
    pub stowed_torch: Option<Text>,
    pub munition: Option<Text>,
}
