//! Actions, as the compiler hands them to a host. The table in `actions` says what each means.
//!
//! Lengths are in metres and speeds in m/s here, whatever the scripts write.

use std::sync::Arc;

use super::{Argument, CollisionGroups, ComponentState, CouplingDef, Cue, Event, Partner, Query};
use crate::{Message, Symbol, Table, Tags};

/// Model units to the metre.
pub const UNITS_PER_METRE: f32 = 20.0;

/// Where a variant says that it *has a body*, nested actions follow it in the bytecode.
#[derive(Clone, Debug)]
pub enum Action {
    /// The compiler turns these four into opcodes of their own.
    If,
    Call,
    Inherited,
    Set(Symbol, bool),
    /// Has a body.
    Delay {
        time: Spread,
        name: Option<Symbol>,
        keeps_context: bool,
        stacks: bool,
    },
    DelayEffect {
        time: Spread,
        name: Symbol,
        event: Event,
    },
    KillDelay(Symbol),
    /// These four have a body.
    WithEffector,
    WithOccupants {
        seat: Option<Symbol>,
    },
    ForEachVolume {
        tags: Tags,
        interval: Spread,
    },
    With(Symbol),
    Send {
        message: Arc<Message>,
        at_once: bool,
    },

    Tag(Tags, bool),
    Able(Box<[(Symbol, bool)]>),
    KillFlags {
        reset: bool,
        words: Tags,
    },
    /// Stores a value for the host; `None` removes it.
    Store {
        key: Symbol,
        value: Option<Symbol>,
    },
    /// Stores the first value now, and each other when the one before has had its time.
    Morph {
        key: Symbol,
        stages: Box<[(Symbol, f32)]>,
    },
    Fact {
        name: Symbol,
        value: FactValue,
    },
    Present(Cue, Presentation),
    Animate(Cue, Animation),
    Overlay(Symbol, bool),
    UseItem(Symbol),
    Combo,
    Parry,

    /// These four have a body.
    Spawn(Box<Spawn>),
    SpawnHuman(Symbol),
    Tear(Box<Tear>),
    /// With no tags, the context's volume.
    Detach(Option<Tags>),
    Shatter(usize),
    TakeOff(Symbol),
    Delete,
    Hide(f32),
    Die,
    Inactive(bool),
    Bone {
        name: Option<Symbol>,
        change: BoneChange,
    },
    SetSkeleton(Symbol),
    /// With no tags, the context's volume.
    Volumes {
        tags: Option<Tags>,
        flags: VolumeFlags,
        on: bool,
    },
    RestoreVolumes,
    /// With no tags, the context's component.
    Components {
        tags: Option<Tags>,
        change: ComponentChange,
    },
    Areas {
        tags: Tags,
        on: bool,
    },
    BreakWindow,

    BulletDetonate,
    Hold,
    Blastwave {
        charge: Charge,
        bone: Option<Symbol>,
        at_context: bool,
        offset: [f32; 3],
    },
    ExplodeInventory(Box<[CookOff]>),
    StuffDetonate,
    ClearInventory,
    Burn(Box<Burn>),
    Fire(Box<Fire>),
    Blame(Blame),
    HealthDamage(Box<HealthDamage>),
    Crush {
        alive: Option<Event>,
        dead: Option<Event>,
    },
    ComponentDamage {
        by_blast: bool,
    },

    KillCrew(Option<Symbol>),
    CrewEmit {
        riders_too: bool,
    },
    CrewThrowOff(Box<Throw>),
    CrewEnable {
        by_group: bool,
        name: Symbol,
        on: bool,
    },
    AutoOperatable(bool),
    Board {
        carrier: Symbol,
        seat: Option<Symbol>,
    },
    Unlink,
    UnlinkTrailer,
    LinkToNearestHuman {
        teleport: bool,
    },
    ThrowOff(Box<Throw>),
    ThrowOnGround,
    Knockdown(Spread),
    Gait(Symbol),

    Impulse(Box<Impulse>),
    PhysicsWork(bool),
    Gravity(f32),
    LinearDamping(f32),
    SpeedLimit(f32),
    FallDown,
    PillarFall,
    PillarUp,
    Drive([f32; 2]),
    Couple {
        name: Symbol,
        partner: Partner,
        definition: Box<CouplingDef>,
    },
    Uncouple(Symbol),
    CollisionGroups(CollisionGroups),
    Turn(JointName, f32),
    Lay(Mark),
    /// The name of an animation, and one of its frames.
    Pose(Symbol, Option<f32>),

    Blast {
        charge: Charge,
        aim: Aim,
    },
    Shoot(Box<Shoot>),
    Detonate {
        round: RoundName,
        aim: Aim,
    },
    Raise(Box<Raise>),
    Expect(Box<Query>),
    /// One that the host has registered. It goes by name, since a timer may outlive the words that it was compiled with.
    Host {
        name: Symbol,
        args: Arc<[Argument]>,
    },
    Nothing,
}

impl Action {
    /// Whether its nested actions run on another entity.
    pub fn changes_target(&self) -> bool {
        use Action::*;
        matches!(
            self,
            WithEffector
                | WithOccupants { .. }
                | With(_)
                | Spawn(_)
                | SpawnHuman(_)
                | Tear(_)
                | Detach(_)
                | Shatter(_)
                | TakeOff(_)
        )
    }
}

/// A value drawn evenly from `centre - spread` to `centre + spread`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spread {
    pub centre: f32,
    pub spread: f32,
}

impl Spread {
    pub fn scaled(self, factor: f32) -> Self {
        Self { centre: self.centre * factor, spread: self.spread * factor }
    }
}

/// The state that a cue keeps, under the key that each variant holds.
#[derive(Clone, Copy, Debug)]
pub enum Presentation {
    Nothing,
    /// One of the arguments is picked.
    Pick,
    /// Makes a view or a sound's slot, in that state.
    Attach(Symbol, Symbol),
    /// Moves one that exists, and isn't stopped for good, to that state.
    Switch(Symbol, Symbol),
}

#[derive(Clone, Copy, Debug)]
pub struct Animation {
    pub name: Symbol,
    /// Where its state is stored.
    pub key: Symbol,
    pub control: AnimationControl,
}

#[derive(Clone, Copy, Debug)]
pub enum AnimationControl {
    Play { rate: f32, looped: bool, resumes: bool, calls_back: bool },
    Stop,
    Wind { to_end: bool },
}

/// What a scenario or a host says of the world or of one entity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FactValue {
    Number(f32),
    Text(Symbol),
}

bitflags::bitflags! {
    /// What a volume takes part in.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct VolumeFlags: u32 {
        /// It blocks lines of sight.
        const VISIBLE = 1;
        /// Rounds hit it.
        const BULLET = 1 << 1;
        /// It reports the entities that enter and leave it.
        const OVERLAP = 1 << 2;
        /// A path finder has to go round it.
        const OBSTACLE = 1 << 3;
        /// It collides with other entities.
        const CONTACT = 1 << 4;
        /// It collides with the ground.
        const CONTACT_GROUND = 1 << 5;
        /// Blasts reach it, and it shields from them.
        const BLAST = 1 << 6;
        /// `break_window_in_hole` can break it.
        const WINDOW = 1 << 7;
        /// For the host: thrown items hit it.
        const THROWING = 1 << 8;
        /// For the host: a click on it selects the entity.
        const SELECT = 1 << 9;
        /// For the host: it is an opening.
        const HOLE = 1 << 10;
        /// For the host: it has openings.
        const HOLED = 1 << 11;
        /// For the host: it can be touched.
        const TOUCH = 1 << 12;
        /// For the host: it floats.
        const FLOAT = 1 << 13;
        /// For the host: soldiers don't look through it.
        const NOLOOK = 1 << 14;
        /// For the host: hits leave no mark on it.
        const NOWOUNDDECAL = 1 << 15;
        /// For the host: it stops the camera.
        const BLOCKCAMERA = 1 << 16;
    }
}

impl VolumeFlags {
    /// The flag that rules call `name`.
    pub fn named(name: &str) -> Option<Self> {
        if name.eq_ignore_ascii_case("all") { Some(Self::all()) } else { Self::from_name(&name.to_ascii_uppercase()) }
    }
}

/// The flags that a volume starts with.
impl Default for VolumeFlags {
    fn default() -> Self {
        let solid = Self::BULLET | Self::THROWING | Self::CONTACT | Self::CONTACT_GROUND | Self::BLAST;
        solid | Self::VISIBLE | Self::OBSTACLE | Self::SELECT | Self::BLOCKCAMERA
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct ComponentFlags: u8 {
        const WORK = 1;
        const REPAIR = 2;
        const BREAK_BY_PIERCE = 4;
    }
}

impl ComponentFlags {
    pub fn named(name: &str) -> Option<Self> {
        Self::from_name(&name.to_ascii_uppercase())
    }

    pub fn state(self) -> ComponentState {
        match (self.contains(Self::WORK), self.contains(Self::REPAIR)) {
            (true, _) => ComponentState::Work,
            (false, true) => ComponentState::Broken,
            (false, false) => ComponentState::Destroyed,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum ComponentChange {
    Switch(ComponentFlags, bool),
    Become(ComponentState),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoneChange {
    Show,
    Hide,
    Cut,
    Truncate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    Save,
    Load,
    Heater,
}

/// An explosion: full energy out to `r0`, falling in a straight line to nothing at `r1`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Charge {
    /// In kg of TNT.
    pub energy: f32,
    /// In metres.
    pub r0: f32,
    /// In metres. If it is less than `r0`, it counts as `r0`.
    pub r1: f32,
}

#[derive(Clone, Debug)]
pub struct Spawn {
    pub cue: Cue,
    pub kind: Symbol,
    pub bone: Option<Symbol>,
    pub facing: Facing,
    pub ignores_position: bool,
    pub at_volume: bool,
    pub offset: [f32; 3],
    pub local_offset: [f32; 3],
    pub scatter: f32,
    pub scale: Option<f32>,
}

/// Where a spawned entity's X axis points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Facing {
    /// The way the round or the blast was going.
    Impact,
    AgainstImpact,
    Unturned,
    Velocity,
    /// An axis of the bone or the volume.
    Axis(usize),
    RandomAxis,
    Random,
}

#[derive(Clone, Debug)]
pub struct Tear {
    pub kind: Option<Symbol>,
    pub props: Tags,
    /// With none, the bone of the context's volume.
    pub bone: Option<Symbol>,
    pub id: Option<Symbol>,
    pub copies: bool,
}

#[derive(Clone, Debug)]
pub struct CookOff {
    pub amount: f32,
    pub kind: Symbol,
    pub radius: f32,
}

#[derive(Clone, Debug)]
pub struct Burn {
    pub cue: Cue,
    pub time: Spread,
    pub is_fake: bool,
    pub stops: bool,
    pub can_reignite: bool,
}

#[derive(Clone, Debug)]
pub struct Fire {
    pub radius: Option<f32>,
    pub time: f32,
    pub heating: f32,
    pub volume: Option<Tags>,
    pub on_effector: bool,
    pub follows: bool,
}

#[derive(Clone, Debug)]
pub struct HealthDamage {
    pub source: Harm,
    pub reaction: Reaction,
}

#[derive(Clone, Debug)]
pub enum Harm {
    /// Loss by weapon tags; with no rows, the round's own.
    Pierce(Box<[(Tags, f32)]>),
    /// Loss by energy; with no table, the dialect's own.
    Blast(Option<Table>),
    Blow,
    Count(f32),
}

#[derive(Clone, Debug)]
pub enum Reaction {
    /// One of: unhurt, hurt, killed, blown apart.
    OneOf([Option<Event>; 4]),
    /// Some of: survived, light wound, heavy wound, killed, torn apart, thrown, thrown and killed.
    Slots { events: [Option<Event>; 7], throw: Option<Table>, tear_threshold: f32 },
}

#[derive(Clone, Debug)]
pub struct Throw {
    pub up: Spread,
    pub along_impact: Spread,
    pub forward: Spread,
    /// In degrees.
    pub turn: Spread,
    pub from_seat: bool,
    pub death_chance: f32,
    pub faces_flight: bool,
}

#[derive(Clone, Debug)]
pub struct Impulse {
    pub up: Spread,
    pub along_impact: Spread,
    pub forward: Spread,
    pub random: Spread,
    pub offset: [Spread; 3],
    /// In N s.
    pub extra: [Spread; 3],
    pub at_centre: bool,
}

/// A joint, as a scenario names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JointName {
    /// Its angles count to the left.
    Turret,
    /// Its angles count upward.
    Gun,
    Bone(Symbol),
}

impl std::fmt::Display for JointName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Turret => f.write_str("the turret"),
            Self::Gun => f.write_str("the gun"),
            Self::Bone(name) => write!(f, "the bone \"{name}\""),
        }
    }
}

/// What a gun is laid on.
#[derive(Clone, Copy, Debug)]
pub enum Mark {
    /// The middle of the entity of that name.
    Entity(Symbol),
    Point([f32; 3]),
}

/// A point in the world, give or take.
#[derive(Clone, Copy, Debug)]
pub struct Aim {
    pub point: [f32; 3],
    pub scatter: [f32; 3],
    /// Whether `scatter` holds standard deviations rather than an ellipsoid's radii.
    pub is_normal: bool,
}

/// A scenario's own round, or a game's weapon with the tags of its ammunition.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RoundName {
    pub name: Symbol,
    pub ammo: Option<Tags>,
}

impl std::fmt::Display for RoundName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.name)?;
        self.ammo.iter().try_for_each(|ammo| write!(f, " ({ammo})"))
    }
}

#[derive(Clone, Debug)]
pub struct Shoot {
    pub round: RoundName,
    /// `None` is the shooter's muzzle.
    pub from: Option<[f32; 3]>,
    /// `None` is straight along the shooter's barrel.
    pub aim: Option<Aim>,
    /// The entity that it is fired at, in place of those two.
    pub at: Option<(Symbol, Sighting)>,
    pub uses_accuracy: bool,
    pub shooter: Option<Symbol>,
}

/// Where a gun stands round its target, in metres and degrees, and what it aims at.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub range: f32,
    pub bearing: f32,
    pub elevation: f32,
    pub spot: Spot,
}

/// A place on a target's silhouette.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spot {
    Middle,
    /// The middle of a volume or a component.
    Part(Symbol),
    /// In the target's own frame.
    Point([f32; 3]),
    Anywhere,
}

#[derive(Clone, Debug)]
pub struct Raise {
    pub event: Event,
    pub name: Option<Symbol>,
    pub value: Option<f32>,
    pub bone: Option<Symbol>,
    pub volume: Option<Symbol>,
    pub effector: Option<Symbol>,
}
