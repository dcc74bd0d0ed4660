//! The armour formulas.

use brisance_rules::vocabulary::Side;

use crate::model::{Armor, Flaw, Laws, Material, Rating, Round};

/// One face of a volume, as it stands against one round. In millimetres of steel.
#[derive(Clone, Copy, Debug)]
pub struct Plate {
    pub thickness: f32,
    /// From the face's normal, in degrees.
    pub angle: f32,
    /// What a round has to beat.
    pub effective: f32,
    /// The path through it over its thickness, as far as that counts.
    pub slope: f32,
}

impl Plate {
    /// `cosine` is that of the angle from the normal, and `path` the way through the volume in metres.
    pub fn new(
        armor: &Armor,
        material: Option<&Material>,
        side: Side,
        cosine: f32,
        path: f32,
        round: &Round,
        laws: &Laws,
    ) -> Self {
        let angle = libm::acosf(cosine.clamp(0.0, 1.0)).to_degrees();
        if armor.by_path {
            let thickness = path * 1000.0 * material.map_or(1.0, |material| material.steel_equivalent);
            return Self { thickness, angle, effective: thickness, slope: 1.0 };
        }
        let slope = if armor.whole_wound { 1.0 } else { (1.0 / cosine).min(10.0) };
        let mut plate = Self { thickness: armor.on(side), angle, effective: armor.on(side), slope };
        if plate.thickness > 0.0 {
            let by_slope = if armor.whole_wound { 1.0 } else { plate.slope_factor(round, laws) };
            plate.effective *= by_slope * plate.steel_factor(armor, round, laws);
        }
        plate
    }

    /// Against a round of no known calibre, slope counts in full.
    fn over_calibre(&self, round: &Round) -> f32 {
        if round.calibre > 0.0 { self.thickness / round.calibre } else { 1.0 }
    }

    /// A round that is wide for the plate minds its slope less.
    fn slope_factor(&self, round: &Round, laws: &Laws) -> f32 {
        let (ratio, overmatch) = (self.over_calibre(round), &round.overmatch);
        let by_calibre =
            overmatch.by_calibre.as_ref().map(|(x, y)| x.at(self.angle) * libm::powf(ratio, y.at(self.angle)));
        let tabled = by_calibre
            .or_else(|| Some(overmatch.fixed.as_ref()?.at(self.angle)))
            .or_else(|| Some(overmatch.by_slope.as_ref()?.at(self.angle) * self.slope));
        match tabled.filter(|_| laws.hardness.is_some()) {
            Some(factor) => factor.max(1.0),
            None => self.plain_slope_factor(round),
        }
    }

    fn plain_slope_factor(&self, round: &Round) -> f32 {
        let damping = round.overmatch.damping.as_ref().map_or(1.0, |table| table.at(self.angle));
        1.0 + (self.slope - 1.0) * (self.over_calibre(round) * damping).clamp(0.2, 1.0)
    }

    /// Cast, flawed and over-hardened steel count for less.
    fn steel_factor(&self, armor: &Armor, round: &Round, laws: &Laws) -> f32 {
        let Some(hardness) = &laws.hardness else { return 1.0 };
        let (ratio, calibre) = (self.over_calibre(round), round.calibre.max(1.0));
        let cast =
            armor.steel.cast.map(|quality| quality + 0.001238 * self.thickness - 0.0002628 * calibre + 0.02706 * ratio);
        let flawed = armor.steel.flaw.map(|flaw| match flaw {
            Flaw::Small => 0.871 - 0.0004 * self.angle + 0.111 * ratio,
            Flaw::Medium => 0.744 - 0.0008 * self.angle + 0.222 * ratio,
            Flaw::Large => 0.741 - 0.0023 * self.angle + 0.235 * ratio,
        });
        let brittle = armor.steel.is_high_hardness.then(|| {
            9.7707
                * libm::powf(calibre, 0.06111)
                * libm::powf(ratio, 0.2821)
                * libm::powf(hardness.at(self.thickness), -0.4363)
        });
        [cast, flawed, brittle].into_iter().flatten().map(|factor| factor.clamp(0.0, 1.0)).product()
    }

    /// The share of its spot's life that a hit with that penetration takes, passing or not.
    pub fn wear(&self, armor: &Armor, material: Option<&Material>, penetration: f32, round: &Round) -> f32 {
        let usual = Rating::TimesThickness(1.0 / round.wear_ratio.unwrap_or(1.5));
        let threshold = armor.pierce.threshold.unwrap_or(usual).of(self.effective);
        if armor.never_wears || round.calibre < armor.min_calibre || penetration < threshold {
            return 0.0;
        }
        if self.effective <= 0.0 {
            return 1.0;
        }
        let usual = Rating::TimesThickness(material.map_or(1.0, |material| material.pierce_durability));
        let durability = armor.pierce.durability.unwrap_or(usual).of(self.thickness);
        // Durability goes through the slope formula as a thickness of its own would.
        let durability =
            durability * Self { thickness: durability, ..*self }.plain_slope_factor(round) / self.effective;
        let depth =
            if penetration >= self.effective { 1.0 } else { (penetration - threshold) / (self.effective - threshold) };
        depth.max(0.5) / durability
    }
}
