//! Armour against a blast.

use brisance_rules::vocabulary::Side;

use crate::blast::Cover;
use crate::entity::{Entities, Entity, EntityId, VolumeState};
use crate::geometry::Solid;
use crate::model::{ArmorLaw, Laws, Rating, Traits};

/// The law by which armour shields from a blast, with wear as it stands.
pub struct ArmorCover<'a> {
    pub entities: &'a Entities,
    pub laws: &'a Laws,
}

impl Cover for ArmorCover<'_> {
    fn takes(&self, solid: &Solid, energy: f32, side: impl FnOnce() -> Side) -> f32 {
        if solid.absorption == 0.0 {
            return 0.0;
        }
        let entity = &self.entities[EntityId::from_bits(solid.owner)];
        let traits = &entity.kind().volumes[solid.volume as usize].traits;
        let side = if traits.armor.is_uniform() { Side::Front } else { traits.sides.of(side()) };
        if traits.armor.on(side) == 0.0 {
            return 0.0;
        }
        if self.laws.armor == ArmorLaw::Yields {
            return energy.min(traits.armor.blast_threshold(side) / self.laws.blast_to_armor);
        }
        let left = integrity(&entity.volumes[solid.volume as usize]);
        match blast_wear(traits, side, energy * self.laws.blast_to_armor) {
            _ if left == 0.0 => 0.0,
            wear if wear >= left => energy * (left / wear),
            _ => energy,
        }
    }

    fn takes_at_least(&self, solid: &Solid) -> f32 {
        if solid.absorption == 0.0 {
            return 0.0;
        }
        let entity = &self.entities[EntityId::from_bits(solid.owner)];
        let traits = &entity.kind().volumes[solid.volume as usize].traits;
        let left = integrity(&entity.volumes[solid.volume as usize]);
        let force_stood = |side: Side| match self.laws.armor {
            _ if traits.armor.on(side) == 0.0 => 0.0,
            ArmorLaw::Yields => traits.armor.blast_threshold(side),
            _ => left * blast_durability(traits, side),
        };
        Side::ALL.map(force_stood).into_iter().fold(f32::MAX, f32::min) / self.laws.blast_to_armor
    }
}

/// Sets a blast against one side of a volume, and wears it. If the armour gives way, returns the force that it stood.
pub fn test_against_blast(entity: &mut Entity, index: usize, energy: f32, side: Side, laws: &Laws) -> Option<f32> {
    let traits = &entity.blueprint.kind.volumes[index].traits;
    let force = energy * laws.blast_to_armor;
    match laws.armor {
        ArmorLaw::Absorbs => None,
        ArmorLaw::Yields => Some(traits.armor.blast_threshold(side)).filter(|&threshold| force > threshold),
        ArmorLaw::Wears => {
            let state = &mut entity.volumes[index];
            let left = integrity(state);
            let wear = blast_wear(traits, side, force);
            state.wear = (state.wear + wear).min(1.0);
            (wear > 0.0 && wear >= left).then(|| force * (left / wear))
        }
    }
}

fn integrity(state: &VolumeState) -> f32 {
    (1.0 - state.wear).max(0.0)
}

/// The share of a volume's life that a blast of that force takes.
fn blast_wear(traits: &Traits, side: Side, force: f32) -> f32 {
    let is_unmoved = traits.armor.never_wears || force < traits.armor.blast_threshold(side);
    if is_unmoved { 0.0 } else { force / blast_durability(traits, side) }
}

fn blast_durability(Traits { armor, material, .. }: &Traits, side: Side) -> f32 {
    let usual = Rating::TimesThickness(material.as_ref().map_or(1.0, |material| material.blast_durability));
    armor.blast.durability.unwrap_or(usual).of(armor.on(side))
}
