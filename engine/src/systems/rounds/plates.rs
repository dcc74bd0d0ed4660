//! A round at a face: the test of the plate, and what that does to the round.

use std::sync::Arc;

use brisance_rules::vocabulary::VolumeFlags;

use super::flight::{Flight, SAME_CROSSING, Wall};
use super::passage::FiringRange;
use crate::ballistics::{Face, Plate, faces_along, glance};
use crate::content::Blueprint;
use crate::entity::{Bullet, Context, Entities, EntityId, Impact};
use crate::geometry::Scene;
use crate::journal::{PlateFigures, PlateTest};
use crate::model::{Laws, Material, Traits, Vec3};
use crate::systems::space::Space;

/// A round bursts this far before the face that stops it, in metres.
const STAND_OFF: f32 = 0.015;
const MAX_RICOCHETS: u8 = 2;

/// What a face is to a round.
pub enum Encounter {
    /// A hole, or a face that the dialect skips.
    Nothing,
    /// The volume of a logic object, which notices the round and lets it pass.
    Field(EntityId),
    WayIn(PlateHit),
    WayOut(PlateHit),
}

/// A round at one plate.
pub struct PlateHit {
    pub test: PlateTest,
    pub plate: Plate,
    pub volume: usize,
    pub impact: Impact,
    /// The model that the volume belongs to. A handler may give the entity another.
    model: Arc<Blueprint>,
    /// How far the round has flown to get here.
    flown: f32,
    /// The velocity of the plate where it is met.
    velocity: Vec3,
}

impl Flight {
    /// Comes to a face, going in that direction.
    pub fn meet(&mut self, face: &Face, direction: Vec3, range: FiringRange) -> Encounter {
        let id = EntityId::from_bits(face.owner);
        let entity = &range.entities[id];
        if entity.kind().is_field() {
            return Encounter::Field(id);
        }
        let index = face.volume as usize;
        let volume = &entity.kind().volumes[index];
        let component = volume.component.map(|component| (id, component as u32));
        if range.space.is_in_hole(entity, index, face.point)
            || range.laws.meets_component_once
                && component.is_some()
                && std::mem::replace(&mut self.last_component, component) == component
        {
            return Encounter::Nothing;
        }
        let Traits { armor, material, sides, .. } = &volume.traits;
        if armor.is_solid && !face.crossing.is_entry {
            return Encounter::Nothing;
        }
        let side = sides.of(face.crossing.side);
        // The normal of the face as the round sees it, which for a way out is the inward one.
        let normal = Vec3::from(face.crossing.normal) * if face.crossing.is_entry { 1.0 } else { -1.0 };
        let plate = Plate::new(
            armor,
            material.as_deref(),
            side,
            -normal.dot(&face.direction),
            face.depth,
            &self.round,
            range.laws,
        );
        let flown = self.flown + face.crossing.distance;
        let penetration = self.round.penetration_at(flown) * self.energy;
        let figures = PlateFigures {
            side,
            thickness: plate.thickness,
            angle: plate.angle,
            effective: plate.effective,
            penetration,
        };
        let hit = PlateHit {
            test: PlateTest { entity: id, round: self.round.name, volume: volume.name, figures },
            plate,
            volume: index,
            impact: Impact { position: face.point, direction, normal },
            model: entity.blueprint.clone(),
            flown,
            velocity: face.velocity,
        };
        if face.crossing.is_entry { Encounter::WayIn(hit) } else { Encounter::WayOut(hit) }
    }

    /// The context of the events at a plate.
    pub fn context_at(&self, hit: &PlateHit, entities: &Entities, laws: &Laws) -> Context {
        let PlateFigures { side, effective, penetration, .. } = hit.test.figures;
        let mut context = Context {
            effector: self.shooter.filter(|&shooter| entities.contains(shooter)),
            value: laws.numbers_sides.then_some(f32::from(side as u8)),
            impact: Some(hit.impact),
            stuff: Some(self.round.clone()),
            bullet: Some(Bullet { energy: self.energy, flown: hit.flown, side, surplus: penetration - effective }),
            chain: self.chain.clone(),
            ..Context::of(hit.test.entity)
        };
        context.point_at(hit.test.entity, &entities[hit.test.entity], hit.volume);
        context
    }

    /// Notes the plate that it is about to be tested against.
    pub fn enter(&mut self, hit: &PlateHit) {
        self.pierced = Some((hit.test.entity, hit.volume as u32));
        self.wall =
            (!hit.traits().armor.by_path).then_some(Wall { normal: hit.impact.normal, thickness: hit.plate.thickness });
    }

    pub fn trips_fuse(&self, hit: &PlateHit) -> bool {
        self.round.fuse.is_some_and(|fuse| hit.absorbed() >= fuse)
    }

    /// Loses the share of its energy that a plate has taken.
    pub fn pay_for(&mut self, hit: &PlateHit) {
        if hit.absorbed() > 0.0 {
            self.energy *= 1.0 - hit.absorbed() / hit.test.figures.penetration;
        }
    }

    /// A shaped charge goes off on its first plate, and only the jet goes on. Returns whether this is such a one.
    pub fn turn_into_jet(&mut self, hit: &PlateHit) -> bool {
        let reach = if self.has_burst { None } else { self.round.jet_reach };
        self.reach = reach.map_or(self.reach, |reach| hit.flown + reach);
        reach.is_some()
    }

    /// The chance of a ricochet off a plate of that material, or `None` if it can't have one at all.
    pub fn ricochet_chance(&self, hit: &PlateHit, material: Option<&Material>) -> Option<f32> {
        let may_glance = self.ricochets < MAX_RICOCHETS && !self.has_burst && self.round.can_ricochet();
        material?.ricochet.as_ref().filter(|_| may_glance).map(|ricochet| ricochet.chance.at(90.0 - hit.plate.angle))
    }

    /// Rolls for a ricochet off a plate of that material, and returns whether there is one.
    pub fn glance_off(&mut self, hit: &PlateHit, material: Option<&Material>) -> bool {
        let Some(ricochet) = material.and_then(|material| material.ricochet.as_ref()) else { return false };
        if !self.ricochet_chance(hit, material).is_some_and(|chance| self.dice.unit() < chance) {
            return false;
        }
        let grazing = 90.0 - hit.plate.angle;
        let incoming = self.velocity - hit.velocity;
        let outgoing = glance(incoming, hit.impact.normal, grazing, ricochet);
        let kept = (outgoing.norm_squared() / incoming.norm_squared()).min(1.0);
        self.energy *= self.round.ricochet_energy.as_ref().map_or(kept, |table| table.at(grazing));
        self.velocity = outgoing + hit.velocity;
        self.gravity *= ricochet.gravity_factor;
        self.ricochets += 1;
        self.position = hit.impact.position + hit.impact.normal * SAME_CROSSING;
        self.flown = hit.flown;
        self.is_fresh = true;
        self.last_component = None;
        self.velocity.norm().is_finite()
    }
}

impl PlateHit {
    pub fn traits(&self) -> &Traits {
        &self.model.kind.volumes[self.volume].traits
    }

    pub fn is_vital(&self) -> bool {
        self.model.kind.is_vital(self.volume)
    }

    /// The millimetres that the plate takes from the round.
    pub fn absorbed(&self) -> f32 {
        self.test.figures.penetration.min(self.plate.effective)
    }

    /// Whether the plate still stops rounds, after the handlers that have run.
    pub fn is_still_there(&self, entities: &Entities, space: &Space) -> bool {
        let entity = &entities[self.test.entity];
        Arc::ptr_eq(&entity.blueprint, &self.model)
            && space.solid(entity, self.volume).is_some_and(|solid| solid.flags.contains(VolumeFlags::BULLET))
    }
}

/// The point at which a round bursts: just before a face, but not beyond another.
pub fn burst_point(scene: &Scene, Impact { position, normal, .. }: Impact) -> Vec3 {
    let in_the_way = faces_along(
        scene,
        position,
        normal,
        [STAND_OFF / 15.0, STAND_OFF],
        VolumeFlags::BULLET | VolumeFlags::BLAST,
        None,
    );
    position + normal * in_the_way.first().map_or(STAND_OFF, |face| face.crossing.distance / 2.0)
}
