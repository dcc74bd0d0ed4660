//! The bonds of each structure, and which of its blocks come loose.

use brisance_rules::source::Diagnostic;
use brisance_rules::vocabulary::VolumeFlags;

use super::force::{IMPACT_TIME, footing, local_force, resting_forces, strength, work_to_break};
use crate::entity::{Entities, Entity, EntityId, PerEntity};
use crate::geometry::{Surface, Vector};
use crate::journal::Findings;
use crate::model::Vec3;
use crate::physics::{Physics, Touch, Toucher};
use crate::structure::{Burden, Failure, Support, TOUCHING};
use crate::systems::bodies::{Strike, leading_blocks};
use crate::systems::space::Space;

/// A piece that is slower than this, in m/s or rad/s, has come to rest.
const RESTING_SPEED: f32 = 0.05;

#[derive(Clone, Default)]
pub struct Structures {
    pub supports: PerEntity<Support>,
    /// The structures of which something may have come loose.
    pub unsettled: Vec<EntityId>,
}

impl Structures {
    /// Bonds the volumes of an entity that is new, or has a new model. Warns of what is wrong with it as it is built.
    pub fn erect(&mut self, id: EntityId, entity: &Entity, ground: &Surface, gravity: f32, findings: &mut Findings) {
        let Some(frame) = entity.blueprint.frame.clone() else {
            self.supports.remove(id);
            return;
        };
        let blocks = 0..entity.volumes.len();
        let anchors = blocks.clone().map(|index| entity.stands() && is_anchor(entity, index, ground)).collect();
        let mut support = Support::new(frame, blocks.map(|index| is_bearing(entity, index)).collect(), anchors);
        if entity.stands() {
            for warning in inspect(entity, &mut support, gravity) {
                findings.warn(warning.code, entity.kind().name, || warning.at(entity.kind().place.clone()));
            }
        }
        self.unsettled.extend(support.is_unsettled.then_some(id));
        self.supports.insert(id, support);
    }

    /// A volume may have come or gone, or its `contact` flag changed.
    pub fn review_block(&mut self, id: EntityId, entity: &Entity, index: usize) {
        let Some(support) = self.supports.get_mut(id) else { return };
        let bears = is_bearing(entity, index);
        if support.bears(index) != bears {
            let was_unsettled = support.is_unsettled;
            support.set_bearing(index, bears, if entity.mass.is_none() { strength(entity) } else { None });
            self.unsettled.extend((support.is_unsettled && !was_unsettled).then_some(id));
        }
    }

    /// Breaks the bonds of the fallen pieces that have struck something too hard.
    pub fn land(&mut self, touches: &[Touch], entities: &Entities, space: &Space) {
        let sides = touches.iter().flat_map(|touch| {
            [(touch, Some(touch.first), touch.second, 1.0), (touch, touch.second, Some(touch.first), -1.0)]
        });
        let entity = |toucher: Toucher| entities.get(EntityId::from_bits(toucher.owner));
        let blow = |(touch, own, other, sign): (&Touch, Option<Toucher>, Option<Toucher>, f32)| {
            let own = own?;
            let id = EntityId::from_bits(own.owner);
            self.supports.get(id).filter(|support| !support.frame.bonds.is_empty())?;
            let mass = entity(own).filter(|piece| (own.volume as usize) < piece.volumes.len())?.mass?.mass();
            let other_mass = other.and_then(entity).filter(|other| other.body.is_some()).and_then(|other| other.mass);
            let share = other_mass.map_or(1.0, |other| other.mass() / (other.mass() + mass));
            Some((id, other, touch.normal * (sign * share * touch.closing_speed)))
        };
        let mut blows: Vec<_> = sides.filter_map(blow).collect();
        blows.sort_by_key(|&(id, ..)| id);
        for own in blows.chunk_by(|a, b| a.0 == b.0) {
            let id = own[0].0;
            let Some((strength, support)) = strength(&entities[id]).zip(self.supports.get_mut(id)) else { continue };
            let struck: Vec<_> = own
                .iter()
                .flat_map(|&(_, other, blow)| leading_blocks(&entities[id], blow.normalize(), other, entities, space))
                .collect();
            let hardest =
                own.iter().map(|&(.., blow)| blow).max_by(|a, b| a.norm().total_cmp(&b.norm())).unwrap_or_default();
            support.land(
                &struck,
                (entities[id].state.pose.rotation.inverse() * hardest / IMPACT_TIME).into(),
                strength,
            );
            self.unsettled.extend(support.is_unsettled.then_some(id));
        }
    }

    pub fn is_unsettled(&self, id: EntityId, entities: &Entities) -> bool {
        entities.is_live(id) && self.supports.get(id).is_some_and(|support| support.is_unsettled)
    }

    /// The groups of volumes that nothing holds any more.
    pub fn loose_parts(&self, id: EntityId, entity: &Entity) -> Vec<Vec<usize>> {
        let Some(support) = self.supports.get(id) else { return Vec::new() };
        let mut parts = support.loose_parts();
        // A piece has no anchor. Its largest part is what it goes on as.
        if !entity.stands() {
            parts.sort_by_key(Vec::len);
            parts.pop();
        }
        let is_fitting = |index: &usize| entity.has_volume(*index) && !entity.volumes[*index].flags.is_empty();
        parts.iter_mut().for_each(|part| part.extend(support.fittings(part).into_iter().filter(is_fitting)));
        parts
    }

    /// Whether nothing holds one of those blocks any more.
    pub fn is_any_loose(&self, id: EntityId, blocks: &[u32]) -> bool {
        let parts = self.supports.get(id).map(Support::loose_parts).unwrap_or_default();
        parts.iter().flatten().any(|&block| blocks.contains(&(block as u32)))
    }

    /// What gives way first under a structure's loads. It counts as settled until those bonds are broken.
    pub fn test_loads(&mut self, id: EntityId, entity: &Entity, physics: &Physics, gravity: f32) -> Option<Failure> {
        let support = self.supports.get_mut(id)?;
        support.is_unsettled = false;
        let strength = strength(entity).filter(|_| entity.stands())?;
        let (forces, _) = resting_forces(entity, support, physics, strength);
        let burden = Burden {
            acceleration: local_gravity(entity, gravity),
            forces: &forces,
            footing: &|block| footing(entity, block),
        };
        support.failure_under(&burden, strength)
    }

    /// What a strike breaks next, and the joules that this takes, if it has so many left.
    pub fn failure_by(&self, strike: &Strike, entities: &Entities, gravity: f32) -> Option<(Failure, f32)> {
        let entity =
            entities.get(strike.obstacle).filter(|entity| entity.stands() && entities.is_live(strike.striker))?;
        let (support, strength) = self.supports.get(strike.obstacle).zip(strength(entity))?;
        let struck: Vec<_> =
            strike.volumes.iter().copied().filter(|&block| support.bears.get(block as usize) == Some(&true)).collect();
        let energy = strike.energy() - strike.work;
        if energy <= work_to_break(support.least_area(struck.iter().copied()), strength) {
            return None;
        }
        let push = strike.normal * (2.0 * energy * strike.mass).sqrt() / IMPACT_TIME / struck.len() as f32;
        let forces: Vec<_> = struck.iter().map(|&block| local_force(entity, block, push, strike.point)).collect();
        let burden = Burden {
            acceleration: local_gravity(entity, gravity),
            forces: &forces,
            footing: &|block| footing(entity, block),
        };
        let failure = support.failure_by_blow(&struck, &burden, strength)?;
        let work = work_to_break(failure.area, strength);
        (work < energy).then_some((failure, work))
    }

    pub fn break_bonds(&mut self, id: EntityId, failure: &Failure) {
        let Some(support) = self.supports.get_mut(id) else { return };
        self.unsettled.extend((!support.is_unsettled).then_some(id));
        support.break_bonds(failure);
    }

    /// Has a structure's loads tested if bodies on it are changing them. A piece that has come to rest breaks where it can't
    /// bear its own weight.
    pub fn weigh(&mut self, id: EntityId, entities: &Entities, space: &Space, physics: &Physics, gravity: f32) {
        let entity = &entities[id];
        let Some((support, strength)) =
            self.supports.get_mut(id).filter(|support| !support.is_unsettled).zip(strength(entity))
        else {
            return;
        };
        if entity.stands() {
            support.is_unsettled = resting_forces(entity, support, physics, strength).1;
        } else if entity.state.velocity.norm().max(entity.state.spin.norm()) < RESTING_SPEED
            && !support.frame.bonds.is_empty()
        {
            let bearings = entity.body.into_iter().flat_map(|body| physics.bearings(body));
            let mut footings: Vec<_> =
                bearings.flat_map(|(other, way)| leading_blocks(entity, way, other, entities, space)).collect();
            // The order of rapier's pairs is no part of a snapshot.
            footings.sort_unstable();
            support.land(&footings, local_gravity(entity, gravity), strength);
        }
        self.unsettled.extend(support.is_unsettled.then_some(id));
    }
}

fn is_bearing(entity: &Entity, index: usize) -> bool {
    entity.has_volume(index) && entity.volumes[index].flags.contains(VolumeFlags::CONTACT)
}

fn is_anchor(entity: &Entity, index: usize, ground: &Surface) -> bool {
    let lowest = entity.blueprint.forms[index].furthest(&entity.volume_pose(index).into(), -Vector::Z);
    let is_grounded = |corner: Vector| ground.height(corner).is_some_and(|height| corner.z < height + 2.0 * TOUCHING);
    entity.kind().volumes[index].traits.is_anchor || lowest.into_iter().any(is_grounded)
}

fn local_gravity(entity: &Entity, gravity: f32) -> Vector {
    (entity.state.pose.rotation.inverse() * Vec3::z() * -gravity).into()
}

/// Weighs a structure as it is built, and returns what is wrong with it.
fn inspect(entity: &Entity, support: &mut Support, gravity: f32) -> Vec<Diagnostic> {
    let name = &entity.name;
    let mut faults = Vec::new();
    if let Some(part) = support.loose_parts().first() {
        support.is_unsettled = true;
        let message = match support.anchors().next() {
            None => format!("the structure `{name}` has no anchor, so it falls"),
            Some(_) => format!(
                "nothing bonds the volume \"{}\" of `{name}` to an anchor, so it falls",
                entity.kind().volumes[part[0]].name
            ),
        };
        let help = "volumes that share a face are bonded, and those on the ground or marked `{anchor}` hold them up";
        faults.push(Diagnostic::error("no-anchor", message).help(help.to_owned()));
    }
    let burden = Burden { footing: &|block| footing(entity, block), ..Burden::of(local_gravity(entity, gravity)) };
    if let Some(stress) = strength(entity).and_then(|strength| support.weigh(&burden, strength)) {
        support.is_unsettled = true;
        let message =
            format!("`{name}` needs a `strength` of {} to bear its own weight, so it falls", (stress / 1e3).ceil());
        faults.push(Diagnostic::error("overloaded", message));
    }
    faults
}
