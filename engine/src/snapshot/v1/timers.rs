//! Timers, and the contexts of the events that they go on with.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::armor::Side;
use super::basics::{Cause, Event, Handle, Text, Vector};
use super::logic::{Letter, PendingAction};
use super::rounds::Round;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Timers {
    pub queue: BTreeMap<TimerSlot, (Handle, Job, ())>,
    pub started: u64,
    /// What the harm that some of them do is put down to.
    #[serde(default)]
    pub causes: BTreeMap<TimerSlot, Cause>,
}

/// An entity's note of one of its timers.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct TimerNote {
    pub slot: TimerSlot,
    pub key: TimerKey,
    pub name: Option<Text>,
}

/// Starting a timer cancels the entity's others of the same key.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum TimerKey {
    Unique,
    /// The `delay` that the timer runs.
    Line(),
    Event(Text),
    State(Text),
    Fade,
    GetUp,
    Land,
    Chore,
    Hurt(Handle),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Job {
    Chore(PendingAction),
    Send(Box<Letter>),
    /// Runs the nested actions of a `delay` or a `for_each`.
    Run {
        context: Option<Box<Context>>,
    },
    Raise(Event),
    /// Sets a state, and then goes through the further stages.
    Store {
        key: Text,
        value: Option<Text>,
        rest: Vec<(Text, f32)>,
    },
    /// One that the kind doesn't know only ends.
    Animate {
        name: Text,
        is_known: bool,
    },
    Delete,
    GetUp,
    Land,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Context {
    pub target: Handle,
    pub effector: Option<Handle>,
    pub volume: Option<Member>,
    pub component: Option<Member>,
    pub bone: Option<Text>,
    pub name: Option<Text>,
    pub value: Option<f32>,
    pub impact: Option<Impact>,
    pub stuff: Option<Round>,
    pub bullet: Option<Bullet>,
    /// What armour stood against a blast with, in millimetres.
    pub blast_threshold: Option<f32>,
    /// The event is one of several from one `components`.
    pub is_batch: bool,
    /// The terrain whose rules are running.
    pub terrain: Option<u32>,
}

/// A volume or a component. It stays its owner's when nested actions change the target.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub owner: Handle,
    pub index: u32,
    /// Finds it again after `set_skeleton`.
    pub name: Text,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Impact {
    pub position: Vector,
    /// The way that the round, the front or the other body was going.
    pub direction: Vector,
    /// Of the surface that was met.
    pub normal: Vector,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Bullet {
    /// What is left of it, from 1.
    pub energy: f32,
    pub flown: f32,
    pub side: Side,
    /// Penetration less effective thickness, in millimetres.
    pub surplus: f32,
}

/// The tick in which a timer is due, its entity's z-order, and a number that keeps the rest in order.
pub type TimerSlot = (u64, i32, u64);
