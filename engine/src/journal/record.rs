//! What can be written to the journal.

use std::cmp::Reverse;
use std::sync::Arc;

use brisance_rules::Imprint;
use brisance_rules::source::Place;
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Argument, ComponentState, FactValue};
use brisance_rules::{Message, Symbol};

use super::cause::Cause;
use super::change::{Change, HitResult, PlateFigures};
use super::happening::Happening;
use crate::blast::Blast;
use crate::blast::trace::Account;
use crate::entity::EntityId;
use crate::model::{Isometry, Layer, Vec3};

/// One thing that has happened.
pub enum Record<'a> {
    // Effects. The hash covers these.
    /// A change that the host hears of just as it is.
    Change(Change),
    Health {
        entity: EntityId,
        before: f32,
        after: f32,
    },
    Died(EntityId),
    /// A component is in another state.
    Component {
        entity: EntityId,
        index: usize,
        state: ComponentState,
    },
    /// A component has lost `amount` hit points, of the `before` that it had.
    HitPoints {
        entity: EntityId,
        index: usize,
        before: f32,
        amount: f32,
    },
    /// `drawn` is what the engine has drawn or worked out for the cue, and `place` is its action.
    Cue {
        entity: EntityId,
        name: &'static str,
        args: &'a Arc<[Argument]>,
        pose: Isometry,
        drawn: Option<f32>,
        place: Option<&'a Place>,
    },
    /// An entity has another value of something that no host is told of.
    Set(EntityId, Property),
    /// A fact is stated of one entity, or of the world.
    Fact {
        entity: Option<EntityId>,
        name: Symbol,
        value: FactValue,
    },
    /// A body has been given that velocity and that spin.
    Velocity(EntityId, Vec3, Vec3),
    /// A kinematic body is to be there after the next step.
    Steered(EntityId, Isometry),
    /// The host has given a bone that pose in its parent's frame.
    BonePosed {
        entity: EntityId,
        bone: usize,
        pose: Isometry,
    },
    /// An entity's `rand` has drawn that number.
    Roll(EntityId, f32),
    /// An entity's rules have set a flag. Where nobody observes, it may stand for several `set`s and rolls in a row.
    Imprint(EntityId, Imprint),
    TimerStarted {
        entity: EntityId,
        due: u64,
    },
    TimerCancelled {
        entity: EntityId,
        due: u64,
    },
    RoundFired {
        round: Symbol,
        from: Vec3,
        velocity: Vec3,
    },
    /// A message has reached an entity, or with the stage as its receiver the root or a layer.
    Delivery {
        receiver: EntityId,
        message: &'a Message,
    },
    /// A layer has been added, or has other settings.
    Layer(Layer),
    /// Plain damage has got past an entity's protection.
    Damage {
        entity: EntityId,
        amount: f32,
        by: Option<EntityId>,
    },
    /// A limb of `entity` has met `victim`.
    Blow {
        entity: EntityId,
        victim: EntityId,
    },

    // How those came about. The hash leaves these out, so they may be written only while someone listens.
    PhaseBegins,
    PhaseEnds(Phase),
    /// The handlers of an event start to run, or with no event some nested actions.
    CodeBegins {
        entity: EntityId,
        event: Option<(&'a Happening, &'a Place)>,
    },
    Instruction(Site<'a>),
    CodeEnds,
    /// Something has set an entity moving, and is to blame for what that then runs into.
    SetMoving(EntityId),
    /// A round has flown that straight line.
    Flew {
        from: Vec3,
        to: Vec3,
    },
    /// A round has come to a plate from outside. The rules have yet to run.
    PlateMet(&'a PlateTest),
    /// What became of the round there.
    PlateResult(&'a PlateTest, HitResult),
    /// A round has come to a plate from inside.
    PlateLeft(&'a PlateTest),
    BlastResolved(&'a BlastLines<'a>),
    BlastArrived {
        entity: EntityId,
        volume: usize,
        energy: f32,
    },
}

/// Something of an entity's that rules can change without any change for the host.
#[derive(Clone, Copy)]
pub enum Property {
    Tag(Symbol, bool),
    /// A setting of some system, by the name of that setting.
    Number(&'static str, f64),
    Word(&'static str, Option<Symbol>),
}

/// A part of the tick, without the rules that run in it. See [`Profile::phases`](super::Profile::phases).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Timers,
    Physics,
    Contacts,
    Rounds,
    Blast,
    Tears,
}

/// A round against one face of a volume.
#[derive(Clone, Copy)]
pub struct PlateTest {
    pub entity: EntityId,
    pub round: Symbol,
    pub volume: Symbol,
    pub figures: PlateFigures,
}

impl PlateTest {
    pub fn gives_way(&self) -> bool {
        self.figures.penetration >= self.figures.effective
    }
}

/// What becomes of one blast on its way to each volume in its range.
pub struct BlastLines<'a> {
    pub blast: Blast,
    /// When it went off, in ticks.
    pub tick: u64,
    /// The speed of its front, in m/s.
    pub speed: f32,
    /// Nearest first.
    pub accounts: &'a [Account],
    /// For a soldier who ducks: how, and the energy that this spares the volume of an account.
    pub spared: &'a dyn Fn(&Account) -> Option<(Ducking, f32)>,
    /// The energy that a speck would get, that high above the ground at that X and Y.
    pub energy_above: &'a (dyn Fn([f32; 2], f32) -> f32 + Sync),
}

impl BlastLines<'_> {
    /// The energy that the handlers of an account's volume get.
    pub fn energy(&self, account: &Account) -> f32 {
        let spared = (self.spared)(account).map_or(0.0, |(_, energy)| energy);
        account.arrival.map_or(0.0, |arrival| (arrival.energy - spared).max(0.0))
    }

    /// For each entity in range, the line on which most arrives. They are sorted by handle.
    pub fn strongest(&self) -> Vec<(EntityId, &Account)> {
        let mut lines: Vec<_> =
            self.accounts.iter().map(|line| (EntityId::from_bits(line.unshielded.owner), line)).collect();
        lines.sort_by_cached_key(|&(id, line)| {
            (id, Reverse([self.energy(line), line.unshielded.energy].map(f32::to_bits)))
        });
        lines.dedup_by_key(|&mut (id, _)| id);
        lines
    }
}

/// A way in which a soldier makes himself small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ducking {
    Squatting,
    Lying,
    InCover,
    LyingInCover,
}

/// What something follows from. What is to happen later keeps one, and has the journal follow it then.
#[derive(Clone, Copy, Default)]
pub struct Reason {
    /// The number of a step of the story, from 1. It is 0 unless a story is being told.
    pub(super) step: u32,
    pub cause: Cause,
}

impl From<Cause> for Reason {
    fn from(cause: Cause) -> Self {
        Self { step: 0, cause }
    }
}

impl From<Change> for Record<'_> {
    #[inline(always)]
    fn from(change: Change) -> Self {
        Self::Change(change)
    }
}
