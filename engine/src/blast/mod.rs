//! Blasts: geometry in, arrivals out.
//!
//! The energy at a volume is the falloff at its nearest point, less what the other volumes on
//! that straight line take. [`plain`] is that definition, and [`kernel`] gets the same bits faster.
//! That is the line model. The [`wave`] model draws many such lines, and goes round corners.

mod fold;
mod grid;
pub mod kernel;
mod lanes;
mod line;
pub mod plain;
mod sieve;
#[cfg(test)]
mod tests;
pub mod trace;
pub mod wave;

use brisance_rules::vocabulary::{Charge, Side};
pub use fold::fold;
pub use line::{Hit, Line, View};
pub use trace::Account;

use crate::geometry::{Solid, Surface, Vector};

/// A charge going off.
#[derive(Clone, Copy, Debug)]
pub struct Blast {
    pub centre: Vector,
    pub charge: Charge,
    /// The entity that set it off, whose volumes don't shield.
    pub source: Option<u64>,
}

/// A blast reaching a volume.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arrival {
    pub owner: u64,
    pub volume: u32,
    /// The volume's nearest point.
    pub point: Vector,
    pub distance: f32,
    pub energy: f32,
}

/// The law by which a volume in the way weakens a blast.
pub trait Cover: Sync {
    /// Whether a volume takes its `absorption` whatever the energy and the side, so that order doesn't matter.
    const IS_ADDITIVE: bool = false;
    /// What `solid` takes of `energy`. Finding the side that the line enters takes time, so it is
    /// left to the laws that need it.
    fn takes(&self, solid: &Solid, energy: f32, side: impl FnOnce() -> Side) -> f32;

    /// It takes at least so much, or else all that is left, by whichever side. That shows early which lines are spent.
    fn takes_at_least(&self, solid: &Solid) -> f32;
}

/// The classic law: each volume takes its `blast_absorption`.
pub struct Absorption;

impl Cover for Absorption {
    const IS_ADDITIVE: bool = true;
    #[inline]
    fn takes(&self, solid: &Solid, _energy: f32, _side: impl FnOnce() -> Side) -> f32 {
        solid.absorption
    }

    #[inline]
    fn takes_at_least(&self, solid: &Solid) -> f32 {
        solid.absorption
    }
}

impl Blast {
    /// A charge under the ground is lifted onto it.
    pub fn new(centre: Vector, charge: Charge, source: Option<u64>, ground: &Surface) -> Self {
        let charge = Charge { r1: charge.r1.max(charge.r0), ..charge };
        Self { centre: ground.lift(centre, line::GROUND_CLEARANCE), charge, source }
    }

    /// The energy at `distance` with nothing in the way.
    #[inline]
    pub fn falloff(&self, distance: f32) -> f32 {
        let Charge { energy, r0, r1 } = self.charge;
        match distance {
            _ if distance <= r0 => energy,
            _ if distance < r1 => energy * (r1 - distance) / (r1 - r0),
            _ => 0.0,
        }
    }

    /// A volume that takes nothing can still close a seam, but rubble fits nothing so well.
    #[inline]
    pub fn is_shielded_by(&self, solid: &Solid) -> bool {
        self.source != Some(solid.owner) && (solid.absorption > 0.0 || !solid.role.is_rubble())
    }
}

impl Arrival {
    /// Nearest first; equals in an order that doesn't depend on how they were found.
    #[inline]
    pub fn order(&self) -> u128 {
        u128::from(self.distance.to_bits()) << 96 | u128::from(self.owner) << 32 | u128::from(self.volume)
    }
}
