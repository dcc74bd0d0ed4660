//! Armour and materials.

use serde::{Deserialize, Serialize};

use super::basics::{Table, Text};

/// A volume's armour, in millimetres of steel.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Armor {
    /// By `Side`.
    pub thickness: [f32; 6],
    pub pierce: Resistance,
    pub blast: Resistance,
    /// Smaller rounds cause no wear.
    pub min_calibre: f32,
    /// Slope doesn't count, and wear adds up over the whole volume.
    pub whole_wound: bool,
    /// The thickness is the path through it, times the material's steel equivalent.
    pub by_path: bool,
    #[serde(default)]
    pub is_solid: bool,
    pub never_wears: bool,
    pub steel: Steel,
}

/// How a volume's faces get their sides.
#[derive(Debug, PartialEq, Default, Serialize, Deserialize)]
pub enum Sides {
    /// By the axes of its own frame, or by the marks of its mesh.
    #[default]
    ByAxes,
    /// The same with left and right exchanged.
    Mirrored,
    /// A game's cylinders and spheres are front all over.
    AllFront,
}

/// How armour stands up to one kind of attack.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Resistance {
    /// Below this, an attack does nothing.
    pub threshold: Option<Rating>,
    /// What it takes to break it.
    pub durability: Option<Rating>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Rating {
    Value(f32),
    TimesThickness(f32),
}

/// Flaws that make a plate count for less in Gates of Hell.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Steel {
    pub cast: Option<f32>,
    pub flaw: Option<Flaw>,
    pub is_high_hardness: bool,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Flaw {
    Small,
    Medium,
    Large,
}

/// One `{setting}` of an `{armor}` block.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct ArmorSetting {
    pub name: Text,
    /// Lower-case patterns for the names of volumes. With none it covers all.
    pub volumes: Vec<Text>,
    pub armor: Armor,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Material {
    pub name: Text,
    pub friction: Option<f32>,
    pub restitution: Option<f32>,
    /// Millimetres of steel for each millimetre of it.
    pub steel_equivalent: f32,
    pub pierce_durability: f32,
    pub blast_durability: f32,
    /// Hits within this many metres of each other wear the same spot.
    pub wear_radius: f32,
    pub ricochet: Option<Ricochet>,
}

/// Angles are in degrees from the surface.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Ricochet {
    pub chance: Table,
    pub exit_angle: Option<Table>,
    pub speed_factor: f32,
    pub gravity_factor: f32,
}

/// A side of a volume, numbered as Assault Squad 2 numbers it in `bullet_hit`.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Side {
    Front,
    Top,
    Left,
    Right,
    Rear,
    Bottom,
}
