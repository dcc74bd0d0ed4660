//! Armour, and the settings that lay it over a kind's volumes.

use std::sync::Arc;

use brisance_rules::source::Place;
use brisance_rules::vocabulary::Side;

/// A volume's armour, in millimetres of steel.
#[derive(Clone, Debug, Default)]
pub struct Armor {
    /// By [`Side`].
    pub thickness: [f32; 6],
    pub pierce: Resistance,
    pub blast: Resistance,
    /// Smaller rounds cause no wear.
    pub min_calibre: f32,
    /// Slope doesn't count, and wear adds up over the whole volume.
    pub whole_wound: bool,
    /// The thickness is the path through it, times the material's steel equivalent.
    pub by_path: bool,
    /// It is one plate and no hollow box, so the way out isn't tested.
    pub is_solid: bool,
    pub never_wears: bool,
    pub steel: Steel,
    /// By side: where its thickness is written.
    pub places: Option<Arc<[Option<Place>; 6]>>,
}

/// How a volume's faces get their sides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sides {
    /// By the axes of its own frame, or by the marks of its mesh.
    #[default]
    ByAxes,
    /// The same with left and right exchanged.
    Mirrored,
    /// A game's cylinders and spheres are front all over.
    AllFront,
}

impl Sides {
    /// The side of a face to which the geometry alone would give `side`.
    pub fn of(self, side: Side) -> Side {
        match (self, side) {
            (Self::AllFront, _) => Side::Front,
            (Self::Mirrored, Side::Left) => Side::Right,
            (Self::Mirrored, Side::Right) => Side::Left,
            _ => side,
        }
    }
}

/// How armour stands up to one kind of attack.
#[derive(Clone, Copy, Debug, Default)]
pub struct Resistance {
    /// Below this, an attack does nothing.
    pub threshold: Option<Rating>,
    /// What it takes to break it.
    pub durability: Option<Rating>,
}

#[derive(Clone, Copy, Debug)]
pub enum Rating {
    Value(f32),
    TimesThickness(f32),
}

impl Rating {
    pub fn of(self, thickness: f32) -> f32 {
        match self {
            Self::Value(value) => value,
            Self::TimesThickness(factor) => factor * thickness,
        }
    }
}

/// Flaws that make a plate count for less in Gates of Hell.
#[derive(Clone, Copy, Debug, Default)]
pub struct Steel {
    pub cast: Option<f32>,
    pub flaw: Option<Flaw>,
    pub is_high_hardness: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Flaw {
    Small,
    Medium,
    Large,
}

impl Armor {
    pub fn on(&self, side: Side) -> f32 {
        self.thickness[side as usize]
    }

    pub fn place_of(&self, side: Side) -> Option<&Place> {
        self.places.as_ref()?[side as usize].as_ref()
    }

    pub fn set_place(&mut self, side: Side, place: Option<Place>) {
        Arc::make_mut(self.places.get_or_insert_default())[side as usize] = place;
    }

    /// Whether the side makes no difference.
    pub fn is_uniform(&self) -> bool {
        self.thickness.iter().all(|&other| other == self.thickness[0])
    }

    pub fn blast_threshold(&self, side: Side) -> f32 {
        self.blast.threshold.unwrap_or(Rating::TimesThickness(2.0 / 3.0)).of(self.on(side))
    }
}

/// One `{setting}` of an `{armor}` block.
#[derive(Clone, Debug, Default)]
pub struct ArmorSetting {
    pub name: brisance_rules::Symbol,
    /// Lower-case patterns for the names of volumes. With none it covers all.
    pub volumes: Vec<brisance_rules::Symbol>,
    pub armor: Armor,
}

impl ArmorSetting {
    pub fn covers(&self, volume: &str) -> bool {
        self.volumes.is_empty() || self.volumes.iter().any(|pattern| super::word_matches(pattern.folded(), volume))
    }

    /// A side that the setting leaves at zero keeps the volume's own thickness.
    pub fn laid_over(&self, own: &Armor) -> Armor {
        let thickness =
            Side::ALL.map(|side| if self.armor.on(side) > 0.0 { self.armor.on(side) } else { own.on(side) });
        let whole_wound = self.armor.whole_wound || own.whole_wound;
        let mut armor =
            Armor { thickness, steel: own.steel, is_solid: own.is_solid, whole_wound, ..self.armor.clone() };
        for side in Side::ALL.into_iter().filter(|&side| self.armor.on(side) <= 0.0) {
            armor.set_place(side, own.place_of(side).cloned());
        }
        armor
    }
}
