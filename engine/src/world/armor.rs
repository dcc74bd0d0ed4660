//! The later games' armour: holes, wear, breaking, hit points, and what it takes from a blast.

use brisance_rules::vocabulary::{ComponentChange, ComponentState, Event, Side, VolumeFlags};
use slotmap::SlotMap;

use super::context::Context;
use super::entity::{Entity, VolumeState};
use super::rounds::Flight;
use super::{EntityId, Outcome, World};
use crate::ballistics::Plate;
use crate::blast::Cover;
use crate::geometry::Solid;
use crate::model::{ArmorLaw, Laws, Rating, Vec3, Volume};

/// Worn spots that one volume remembers. The least worn makes way.
const MAX_SPOTS: usize = 32;
/// A hole that is flush with its wall still opens it, in metres.
const HOLE_MARGIN: f32 = 1e-3;

/// The law by which armour shields from a blast, with wear as it stands.
pub struct ArmorCover<'w> {
    pub entities: &'w SlotMap<EntityId, Entity>,
    pub laws: &'w Laws,
}

impl Cover for ArmorCover<'_> {
    fn takes(&self, solid: &Solid, energy: f32, side: impl FnOnce() -> Side) -> f32 {
        if solid.absorption == 0.0 {
            return 0.0;
        }
        let entity = &self.entities[EntityId::from_bits(solid.owner)];
        let (volume, state) = (&entity.kind().volumes[solid.volume as usize], &entity.volumes[solid.volume as usize]);
        let armor = &volume.traits.armor;
        let side = if armor.is_uniform() { Side::Front } else { volume.traits.sides.of(side()) };
        let force = energy * self.laws.blast_to_armor;
        match self.laws.armor {
            _ if armor.on(side) == 0.0 => 0.0,
            ArmorLaw::Yields => energy.min(armor.blast_threshold(side) / self.laws.blast_to_armor),
            _ => {
                let (integrity, damage) = (integrity(state), blast_wear(volume, side, force));
                if integrity == 0.0 {
                    0.0
                } else if damage >= integrity {
                    energy * (integrity / damage)
                } else {
                    energy
                }
            }
        }
    }
}

fn integrity(state: &VolumeState) -> f32 {
    (1.0 - state.wear).max(0.0)
}

/// The share of a volume's life that a blast of that force takes.
fn blast_wear(volume: &Volume, side: Side, force: f32) -> f32 {
    let (armor, material) = (&volume.traits.armor, volume.traits.material.as_ref());
    let usual = Rating::TimesThickness(material.map_or(1.0, |material| material.blast_durability));
    let durability = armor.blast.durability.unwrap_or(usual).of(armor.on(side));
    if armor.never_wears || force < armor.blast_threshold(side) { 0.0 } else { force / durability }
}

impl World {
    /// Whether a round passes a face of that volume at `point` as if it weren't there. `last_component` is that of the
    /// last face that the round has met, and is kept up to date.
    pub(super) fn skips_face(
        &self,
        id: EntityId,
        index: usize,
        point: Vec3,
        last_component: &mut Option<(EntityId, u32)>,
    ) -> bool {
        if self.is_in_hole(id, index, point) {
            return true;
        }
        let component = self.entities[id].kind().volumes[index].component.map(|component| (id, component as u32));
        self.content.0.laws.meets_component_once
            && component.is_some()
            && std::mem::replace(last_component, component) == component
    }

    /// Whether that volume is a hole, or has one at `point`.
    pub(super) fn is_in_hole(&self, id: EntityId, index: usize, point: Vec3) -> bool {
        let volumes = &self.entities[id].volumes;
        let flags = volumes[index].flags;
        let holes =
            volumes.iter().filter(|state| state.flags.contains(VolumeFlags::HOLE)).filter_map(|state| state.solid);
        let mut gaps = holes.map(|hole| self.scene.get(hole).nearest(point.into()).distance(point.into()));
        flags.contains(VolumeFlags::HOLE) || flags.contains(VolumeFlags::HOLED) && gaps.any(|gap| gap <= HOLE_MARGIN)
    }

    /// Tests the context's volume against a blast that has reached it on that side.
    pub(super) fn test_against_blast(&mut self, energy: f32, side: Side, context: &Context) {
        let Some((id, index)) = self.volume_in(context).filter(|&(id, _)| self.is_live(id)) else { return };
        let (laws, entity) = (&self.content.0.laws, &mut self.entities[id]);
        let (volume, state) = (&entity.blueprint.kind.volumes[index], &mut entity.volumes[index]);
        let (force, threshold) = (energy * laws.blast_to_armor, volume.traits.armor.blast_threshold(side));
        match laws.armor {
            ArmorLaw::Wears => {
                let (left, damage) = (integrity(state), blast_wear(volume, side, force));
                state.wear = (state.wear + damage).min(1.0);
                if damage > 0.0 && damage >= left {
                    self.break_armor("blast", force * (left / damage), context);
                }
            }
            ArmorLaw::Yields if force > threshold => {
                self.emit_with_effect(Event::BLAST_WREAKED, Event::BLAST_WREAKED_EFFECT, context);
                self.break_armor("blast", threshold, context);
            }
            _ => {}
        }
    }

    /// Wears the context's volume by a round, passing or not. Returns whether that broke it.
    pub(super) fn wear_by_round(
        &mut self,
        flight: &Flight,
        plate: &Plate,
        penetration: f32,
        has_passed: bool,
        context: &Context,
    ) -> bool {
        let Some((id, index)) = self.volume_in(context).filter(|&(id, _)| self.is_live(id)) else { return false };
        let entity = &mut self.entities[id];
        let (traits, state) = (&entity.blueprint.kind.volumes[index].traits, &mut entity.volumes[index]);
        let value = match self.content.0.laws.armor {
            ArmorLaw::Yields if has_passed => flight.energy,
            ArmorLaw::Wears => {
                let wear = plate.wear(&traits.armor, traits.material.as_deref(), penetration, &flight.round);
                let radius =
                    traits.material.as_ref().map(|material| material.wear_radius).filter(|_| !traits.armor.whole_wound);
                let spot =
                    context.position().map(|point| entity.state.pose.inverse_transform_point(&point.into()).coords);
                if wear == 0.0 || add_wear(state, wear, spot.zip(radius.filter(|radius| radius.is_finite()))) < 1.0 {
                    return false;
                }
                penetration.min(plate.effective)
            }
            _ => return false,
        };
        self.break_armor("pierce", value, context);
        true
    }

    fn break_armor(&mut self, by: &str, value: f32, context: &Context) {
        let Some((id, index)) = self.volume_in(context) else { return };
        let context = Context { name: Some(by.into()), value: Some(value), ..context.clone() };
        let (wears, entity) = (self.content.0.laws.armor == ArmorLaw::Wears, &mut self.entities[id]);
        let component = entity.kind().volumes[index].component;
        if component.is_none() && std::mem::replace(&mut entity.volumes[index].has_broken, true) && wears {
            return;
        }
        let is_intact =
            component.is_none_or(|component| entity.components[component].flags.state() == ComponentState::Work);
        self.is_round_stopped &= context.bullet.is_some();
        self.emit(if is_intact { Event::BREAK_ARMOR } else { Event::BREAK_ARMOR_AGAIN }, &context);
        if let Some(component) = component.filter(|_| wears && is_intact && !self.is_round_stopped && self.is_live(id))
        {
            let outcome =
                self.change_component(id, component, ComponentChange::Become(ComponentState::Broken), &context);
            self.survive(outcome);
        }
    }

    /// Takes hit points from the context's component, as Gates of Hell does.
    pub(super) fn damage_component(&mut self, by_blast: bool, context: &Context) -> Outcome {
        let Some((id, index)) = self.component_in(context) else { return Ok(()) };
        let entity = &mut self.entities[id];
        let toughness = entity.kind().components[index].toughness;
        let loss = if by_blast {
            let force = context
                .value
                .zip(context.blast_threshold)
                .map(|(energy, threshold)| energy * self.content.0.laws.blast_to_armor - threshold);
            force.map(|excess| excess * toughness.blast_factor)
        } else {
            let least = context.stuff.as_ref().map_or(0.0, |round| round.minimum_damage);
            context
                .bullet
                .filter(|bullet| bullet.surplus >= 0.0)
                .map(|bullet| bullet.surplus * toughness.pierce_factor + least)
        };
        let Some(loss) = loss.filter(|&loss| loss > 0.0) else { return Ok(()) };
        let condition = &mut entity.components[index];
        // A component that a rule has broken has no hit points left either.
        let lost = if condition.flags.state() == ComponentState::Work {
            condition.damage
        } else {
            condition.damage.max(toughness.until_broken)
        };
        condition.damage = lost + loss;
        let state = match condition.damage - toughness.until_broken {
            past if toughness.until_destroyed > 0.0 && past >= toughness.until_destroyed => ComponentState::Destroyed,
            past if past >= 0.0 => ComponentState::Broken,
            _ => return Ok(()),
        };
        self.change_component(id, index, ComponentChange::Become(state), context)
    }
}

/// Adds wear to the spot within that radius, or to the whole volume, and returns all the wear there.
fn add_wear(state: &mut VolumeState, wear: f32, spot: Option<(Vec3, f32)>) -> f32 {
    let Some((point, radius)) = spot else {
        state.wear = (state.wear + wear).min(1.0);
        return state.wear;
    };
    let spots = &mut state.spots;
    let index = spots.iter().position(|(known, _)| (known - point).norm() <= radius).unwrap_or_else(|| {
        if spots.len() == MAX_SPOTS {
            spots.sort_by(|a, b| b.1.total_cmp(&a.1));
            spots.pop();
        }
        spots.push((point, 0.0));
        spots.len() - 1
    });
    spots[index].1 += wear;
    spots[index].1 + state.wear
}
