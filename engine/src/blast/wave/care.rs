//! How much of the wave each volume is worth. A collapse has blocks and pieces by the thousand.

use crate::blast::Blast;
use crate::geometry::{Role, Solid};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Care {
    /// The one line of the line model.
    OneLine,
    /// Lines over its silhouette, none of which goes round corners.
    Straight,
    Full,
}

impl Care {
    /// A block gets no more than its rules call for.
    pub fn of(solid: &Solid, blast: &Blast, corner_factor: f32) -> Self {
        let threshold = match solid.role {
            Role::Thing => return Self::Full,
            Role::Rubble | Role::LooseChip => return Self::OneLine,
            Role::Block { threshold } => threshold,
        };
        let falloff = blast.falloff(solid.nearest(blast.centre).distance(blast.centre));
        let after_half_a_corner = falloff * corner_factor.sqrt();
        if falloff <= threshold {
            Self::OneLine
        } else if after_half_a_corner <= threshold {
            Self::Straight
        } else {
            Self::Full
        }
    }
}
