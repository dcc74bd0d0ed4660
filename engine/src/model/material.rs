//! What volumes and the ground are made of.

use brisance_rules::{Symbol, Table};

#[derive(Clone, Debug)]
pub struct Material {
    pub name: Symbol,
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
#[derive(Clone, Debug)]
pub struct Ricochet {
    pub chance: Table,
    pub exit_angle: Option<Table>,
    pub speed_factor: f32,
    pub gravity_factor: f32,
}

impl Material {
    pub fn named(name: Symbol) -> Self {
        Self {
            name,
            friction: None,
            restitution: None,
            steel_equivalent: 1.0,
            pierce_durability: 1.0,
            blast_durability: 1.0,
            wear_radius: f32::INFINITY,
            ricochet: None,
        }
    }
}
