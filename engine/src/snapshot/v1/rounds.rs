//! Rounds, and those that are in flight.

use serde::{Deserialize, Serialize};

use super::basics::{Dice, Handle, Table, Text, Vector};
use super::fronts::Charge;

/// A round as one weapon fires it, or an item with effects of its own.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Round {
    pub name: Text,
    /// Those of the ammunition.
    pub tags: Vec<Text>,
    /// Those of the game's weapon that has fired it. Its blast has these in place of its own.
    #[serde(default)]
    pub weapon_tags: Vec<Text>,
    pub mass: f32,
    /// In millimetres; 0 if it isn't known.
    pub calibre: f32,
    pub speed: f32,
    pub gravity: f32,
    #[serde(default)]
    pub falloff: Option<Falloff>,
    /// Millimetres by metres flown.
    pub penetration: Option<Table>,
    /// What is left of its force, by metres flown.
    pub fading: Option<Table>,
    /// The penetration before fading, from which harm to soldiers is reckoned.
    pub force: f32,
    pub health_damage: Option<f32>,
    pub health_damage_clip: Option<f32>,
    /// Wear starts at the effective thickness divided by this.
    pub wear_ratio: Option<f32>,
    /// The least that a pass takes from a component, in Gates of Hell.
    pub minimum_damage: f32,
    pub overmatch: Overmatch,
    /// It bursts on a plate that takes this many millimetres from it.
    pub fuse: Option<f32>,
    /// A shaped charge's jet reaches only this many metres past its first plate.
    pub jet_reach: Option<f32>,
    pub never_ricochets: bool,
    /// The share of its energy that a ricochet leaves, by degrees from the surface.
    pub ricochet_energy: Option<Table>,
    /// The radius within which it lands, by metres.
    pub spread: Option<Table>,
    pub effects: Vec<Effect>,
}

/// In Gates of Hell a round dives once it has flown so far.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Falloff {
    /// In metres of flight.
    pub start: f32,
    /// In m/s² for each square metre past that.
    pub strength: f32,
}

/// How slope counts against a round. Tables are by degrees from the plate's normal.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Overmatch {
    pub damping: Option<Table>,
    /// The x and the y of `x * (thickness / calibre)^y`.
    pub by_calibre: Option<(Table, Table)>,
    pub fixed: Option<Table>,
    pub by_slope: Option<Table>,
}

/// What happens where a round bursts.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Effect {
    Blast(Charge),
    Fire { radius: f32, heating: f32, time: f32 },
    Jet { penetration: f32, reach: f32 },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Flight {
    pub round: Round,
    pub position: Vector,
    pub velocity: Vector,
    pub gravity: f32,
    pub flown: f32,
    pub age: f32,
    /// How far it can fly in all.
    pub reach: f32,
    /// What is left of it, from 1.
    pub energy: f32,
    pub shooter: Option<Handle>,
    pub ricochets: u8,
    pub has_burst: bool,
    /// It has just been fired or has glanced off, so nothing lies behind it.
    pub is_fresh: bool,
    pub met: Vec<Handle>,
    /// The volume that it last went into. What that breaks into doesn't stop it again.
    pub pierced: Option<(Handle, u32)>,
    /// The faces of the last tick's stretch.
    pub crossed: Vec<(u64, u32, bool)>,
    /// The face by which it last went into a volume.
    #[serde(default)]
    pub wall: Option<Wall>,
    /// That of the last face that it has met, of those that have one.
    #[serde(default)]
    pub last_component: Option<(Handle, u32)>,
    pub dice: Dice,
}

/// A face that a round has pierced.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Wall {
    pub normal: Vector,
    /// In millimetres.
    pub thickness: f32,
}
