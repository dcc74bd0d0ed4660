//! Rounds, and other items that go off.

use std::sync::Arc;

use brisance_rules::sdl::Recipe;
use brisance_rules::vocabulary::Charge;
use brisance_rules::{Symbol, Table, Tags};

/// A round as one weapon fires it, or an item with effects of its own.
#[derive(Clone, Debug, Default)]
pub struct Round {
    pub name: Symbol,
    /// Those of the ammunition.
    pub tags: Tags,
    /// Those of the game's weapon that has fired it. Its blast has these in place of its own.
    pub weapon_tags: Tags,
    pub mass: f32,
    /// In millimetres; 0 if it isn't known.
    pub calibre: f32,
    pub speed: f32,
    pub gravity: f32,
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
    /// The macros and files that it was made from.
    pub recipe: Arc<Recipe>,
}

/// In Gates of Hell a round dives once it has flown so far.
#[derive(Clone, Copy, Debug)]
pub struct Falloff {
    /// In metres of flight.
    pub start: f32,
    /// In m/s² for each square metre past that.
    pub strength: f32,
}

/// How slope counts against a round. Tables are by degrees from the plate's normal.
#[derive(Clone, Debug, Default)]
pub struct Overmatch {
    pub damping: Option<Table>,
    /// The x and the y of `x * (thickness / calibre)^y`.
    pub by_calibre: Option<(Table, Table)>,
    pub fixed: Option<Table>,
    pub by_slope: Option<Table>,
}

/// What happens where a round bursts.
#[derive(Clone, Copy, Debug)]
pub enum Effect {
    Blast(Charge),
    Fire { radius: f32, heating: f32, time: f32 },
    Jet { penetration: f32, reach: f32 },
}

impl Round {
    pub fn penetration_at(&self, distance: f32) -> f32 {
        self.penetration.as_ref().map_or(0.0, |table| table.at(distance))
    }

    /// Makes `millimetres` its penetration at the muzzle, and keeps how that fades with range.
    pub fn set_penetration(&mut self, millimetres: f32) {
        let factor = millimetres / self.penetration_at(0.0);
        let scaled = self.penetration.as_ref().map(|table| table.scaled(1.0, factor));
        (self.penetration, self.force) = if factor.is_finite() {
            (scaled, self.force * factor)
        } else {
            (Some(Table::constant(millimetres)), millimetres)
        };
    }

    /// What is added to its gravity after that many metres of flight, in m/s².
    pub fn falloff_at(&self, flown: f32) -> f32 {
        let pull = |Falloff { start, strength }| {
            let past = (flown - start).max(0.0);
            (strength * past * past).min(super::MAX_LENGTH)
        };
        self.falloff.map_or(0.0, pull)
    }

    /// What the rules see as the stuff of its blast.
    pub fn as_source_of_blast(self: Arc<Self>) -> Arc<Self> {
        if self.weapon_tags.is_empty() {
            self
        } else {
            Arc::new(Self { tags: self.weapon_tags.clone(), ..(*self).clone() })
        }
    }

    /// The health that it takes: its own figure, or else 40 for each millimetre of its force.
    pub fn harm(&self) -> f32 {
        self.health_damage.unwrap_or(40.0 * self.force)
    }

    pub fn fading_at(&self, distance: f32) -> f32 {
        self.fading.as_ref().map_or(1.0, |table| table.at(distance))
    }

    /// The energy of all its blast layers, in kg of TNT.
    pub fn explosives(&self) -> f32 {
        self.effects.iter().map(|effect| if let Effect::Blast(charge) = effect { charge.energy } else { 0.0 }).sum()
    }

    /// That of the strongest jet of its burst, in millimetres.
    pub fn jet_penetration(&self) -> f32 {
        let jet = |effect: &Effect| if let Effect::Jet { penetration, .. } = effect { *penetration } else { 0.0 };
        self.effects.iter().map(jet).fold(0.0, f32::max)
    }

    pub fn can_ricochet(&self) -> bool {
        !self.never_ricochets && !self.tags.iter().any(|tag| matches!(tag.folded(), "fg" | "no_ricochet"))
    }
}
