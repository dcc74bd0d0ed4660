//! A whole snapshot.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::basics::{Handle, Text};
use super::bodies::{BodyLists, SavedBody};
use super::entities::{Entity, FactValue, Names, Roster};
use super::fronts::{Blasts, Fire};
use super::kinds::Kind;
use super::logic::Level;
use super::pieces::{Frame, Tear};
use super::rounds::Flight;
use super::settings::Settings;
use super::timers::Timers;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Document {
    /// The hash of the content that it was saved with.
    pub identity: u64,
    pub world: World,
    pub run: Option<Run>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct World {
    pub settings: Settings,
    pub seed: u64,
    pub tick: u64,
    /// The hash of all effects so far.
    pub digest: u64,
    /// The kinds are stored whole, since a piece's is in no file, and a file's may change.
    pub kinds: Vec<(Kind, Option<Frame>)>,
    pub entities: Vec<Slot>,
    /// The handles that the next entities get, in order.
    pub vacancies: Vec<Handle>,
    pub roster: Roster,
    pub names: Names,
    pub facts: Vec<(Text, FactValue)>,
    /// The hidden entity on which the ground's rules run.
    pub stage: Handle,
    pub traffic: BodyLists,
    pub timers: Timers,
    pub flights: Vec<Flight>,
    pub blasts: Blasts,
    pub fires: Vec<Fire>,
    pub tears: Vec<Tear>,
    /// The structures of which something may have come loose.
    pub unsettled: Vec<Handle>,
    pub level: Level,
    pub bookmarks: Bookmarks,
}

/// An entity in its slot.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    pub id: Handle,
    /// Its index in [`World::kinds`].
    pub kind: usize,
    /// Whether its name still finds it.
    pub is_named: bool,
    pub habit: Option<SavedBody>,
    pub entity: Box<Entity>,
}

/// The code that timers and tears are waiting in.
#[derive(Debug, PartialEq, Default, Serialize, Deserialize)]
pub struct Bookmarks {
    /// For each program: the SDL of the waiting actions, by the addresses that they had.
    pub programs: Vec<BTreeMap<u32, String>>,
    /// For each timer and then each tear that has code, in their order: its program and its address.
    pub marks: Vec<(usize, u32)>,
}

/// What a scenario's run has beside its world.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The hash of the scenario, but for its duration.
    pub identity: u64,
    /// How often each step comes, which for some the duration decides.
    pub times: Vec<u64>,
    pub unannounced: Option<Vec<Handle>>,
    /// By step: the number of its next turn.
    pub turns: BTreeMap<usize, u64>,
    /// By step: the hidden entities that its actions run on.
    pub directors: BTreeMap<usize, Vec<Handle>>,
    pub measures: Vec<Option<f64>>,
}
