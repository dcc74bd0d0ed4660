//! Conditions, as the compiler hands them to a host. The table in `conditions` says what each means.

use std::sync::Arc;

use super::Argument;
use crate::{Symbol, Tags};

#[derive(Clone, Debug)]
pub enum Condition {
    Flag(Symbol),
    Constant(bool),
    Rand(f32),
    Tagged(Tags),
    Prop(Tags),
    Able(Symbol),
    Name(Box<[Symbol]>),
    Stuff(Box<[Tags]>),
    Effector(Tags),
    MineEffector(Tags),
    Volume(Tags),
    VolumeAny(Tags),
    Material(Symbol),
    Component(Tags),
    Components {
        wanted: ComponentState,
        tags: Option<Tags>,
        at_least: Option<f32>,
    },
    Bone {
        name: Symbol,
        visible: bool,
    },
    HitSide(Side),
    /// Strictly greater.
    Above(Quantity, f32),
    /// The component of that name has more hit points left.
    HitPoints(Symbol, f32),
    Is(Status),
    KillFlag(Symbol),
    StuffFilled(Tags, f32),
    Linked(Tags),
    Place(Symbol),
    HasPlace(Symbol),
    CrewInPlace(Symbol),
    Chassis(Symbol),
    Terrain(TerrainAspect, Symbol),
    State {
        key: Symbol,
        values: Box<[Symbol]>,
    },
    Fact {
        name: Symbol,
        default: bool,
    },
    FactIs {
        name: Symbol,
        values: Box<[Symbol]>,
        default: Symbol,
    },
    Sees(Symbol),
    Coupled(Option<Symbol>),
    Near([f32; 3], f32),
    HasItem(Symbol, f32),
    Music(Symbol),
    Reverb(Symbol, f32),
    Fog(f32),
    /// One that the host has registered.
    Host {
        name: Symbol,
        args: Arc<[Argument]>,
    },
}

/// A number that a rule can compare. Speeds are in m/s here, though km/h in scripts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Value,
    ClosingSpeed,
    Speed,
    EffectorSpeed,
    Mass,
    EffectorMass,
    /// The energy of a contact or a landing.
    Impact,
    Load,
    Altitude,
    BoneLevel,
    Explosives,
    WaterLevel,
    Health,
    /// The share of its volumes that it hasn't lost.
    Intact,
    Blast,
}

/// A question without arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Air,
    Burned,
    CanCrush,
    CrewOut,
    Dead,
    Disarmed,
    Exists,
    Exploded,
    Fallen,
    Immobilised,
    Impregnable,
    Inactive,
    KnockedOut,
    Lying,
    Multiple,
    NoStuff,
    Operatable,
    Pierced,
    Ricocheted,
    Senseless,
    Simulating,
    UnderWater,
    VolumeArmored,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TerrainAspect {
    Name,
    Surface,
    Passability,
}

/// How badly a component is damaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ComponentState {
    /// Intact. It has the look of the entity's own model.
    Work,
    /// Out of action until it is repaired. It has the look of the `_x` model.
    Broken,
    /// Beyond repair. It has the look of the `_xx` model.
    Destroyed,
}

impl ComponentState {
    /// `work`, `broken` or `destroyed`.
    pub fn as_str(self) -> &'static str {
        ["work", "broken", "destroyed"][self as usize]
    }
}

/// A side of a volume, numbered as Assault Squad 2 numbers it in `bullet_hit`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Front,
    Top,
    Left,
    Right,
    Rear,
    Bottom,
}

impl Side {
    pub const ALL: [Self; 6] = [Self::Front, Self::Top, Self::Left, Self::Right, Self::Rear, Self::Bottom];

    pub fn name(self) -> &'static str {
        ["front", "top", "left", "right", "rear", "bottom"][self as usize]
    }

    /// Rules say `back` where models say `rear`; both are taken.
    pub fn named(name: &str) -> Option<Self> {
        let name = if name.eq_ignore_ascii_case("back") { "rear" } else { name };
        Self::ALL.into_iter().find(|side| side.name().eq_ignore_ascii_case(name))
    }
}

/// A condition put to the entities whose names match.
#[derive(Clone, Debug)]
pub struct Query {
    pub quantifier: Quantifier,
    pub names: Symbol,
    pub negated: bool,
    pub condition: Condition,
    /// As it was written.
    pub text: Symbol,
    pub place: crate::source::Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    All,
    AtLeast(usize),
}
