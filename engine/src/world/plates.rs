//! A round at a face: the test of the plate, its events, and what becomes of the round.

use std::sync::Arc;

use brisance_rules::vocabulary::{ComponentChange, ComponentFlags, ComponentState, Event, VolumeFlags};
use serde::{Deserialize, Serialize};

use super::context::{Bullet, Context, Impact};
use super::debug::describe_plate;
use super::ordnance::Detonation;
use super::rounds::{Flight, SAME_CROSSING};
use super::story::Role;
use super::{Change, EntityId, HitResult, World};
use crate::ballistics::{self, Face, Plate};
use crate::geometry::Crossing;
use crate::model::{Traits, Vec3, side_facing};

/// A round bursts this far before the face that stops it, in metres.
const STAND_OFF: f32 = 0.015;
const MAX_RICOCHETS: u8 = 2;

/// What becomes of a round at a face.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    GoesOn,
    Glances,
    Ends,
}

/// A face that a round has pierced.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Wall {
    normal: Vec3,
    /// In millimetres.
    thickness: f32,
}

impl World {
    /// Whether `exit` and `entry` are the edges of two plates of the wall that the round is in. It has paid for
    /// that wall already, unless the second plate is the stronger.
    pub(super) fn is_inner_seam(&self, flight: &Flight, exit: &Face, entry: &Face) -> bool {
        let Some(wall) = flight.wall else { return false };
        let is_seam = !exit.crossing.is_entry
            && entry.crossing.is_entry
            && (entry.point - exit.point).norm() <= SAME_CROSSING
            && wall.normal.dot(&exit.crossing.normal.into()).abs() < 0.5;
        let solid = |face: &Face| {
            let volume = self.entities[EntityId::from_bits(face.owner)].volumes.get(face.volume as usize)?;
            Some(self.scene.get(volume.solid?))
        };
        let (true, Some(left), Some(entered)) = (is_seam, solid(exit), solid(entry)) else { return false };
        let Traits { armor, sides, .. } =
            &self.entities[EntityId::from_bits(entry.owner)].kind().volumes[entry.volume as usize].traits;
        let side = side_facing((entered.pose.rotation.inverse() * crate::geometry::Vector::from(wall.normal)).into());
        !armor.by_path
            && armor.on(sides.of(side)) <= wall.thickness
            && ballistics::are_one_wall([left, entered], wall.normal)
    }

    pub(super) fn cross(&mut self, flight: &mut Flight, face: &Face, direction: Vec3) -> Fate {
        let point = face.point;
        let (id, index, crossing) = (EntityId::from_bits(face.owner), face.volume as usize, face.crossing);
        let (blueprint, laws) = (self.entities[id].blueprint.clone(), &self.content.0.laws);
        let volume = &blueprint.kind.volumes[index];
        if blueprint.kind.is_field() {
            if !flight.met.contains(&id) {
                flight.met.push(id);
                self.damage_object(id, flight.round.harm() * flight.energy, flight.shooter);
            }
            return Fate::GoesOn;
        }
        if self.skips_face(id, index, point, &mut flight.last_component) {
            return Fate::GoesOn;
        }
        let crossing = Crossing { side: volume.traits.sides.of(crossing.side), ..crossing };
        // The normal of the face as the round sees it, which for an exit is the inward one.
        let normal = Vec3::from(crossing.normal) * if crossing.is_entry { 1.0 } else { -1.0 };
        let (armor, material) = (&volume.traits.armor, volume.traits.material.as_deref());
        let plate =
            Plate::new(armor, material, crossing.side, -normal.dot(&face.direction), face.depth, &flight.round, laws);
        let flown = flight.flown + crossing.distance;
        let penetration = flight.round.penetration_at(flown) * flight.energy;
        let impact = Impact { position: point, direction, normal };
        let passes = penetration >= plate.effective;
        let describe = || describe_plate(volume, crossing, &plate, penetration);
        if !crossing.is_entry {
            self.debug_plate(id, if passes { "leaves" } else { "stays inside" }, describe);
            return if passes { Fate::GoesOn } else { self.burst_at(flight, impact) };
        }

        let side = laws.numbers_sides.then_some(f32::from(crossing.side as u8));
        let verdict = if passes { "gives way" } else { "holds" };
        self.reason = self.narrate(Role::Threat, Some(id), |_| {
            format!("{} meets {}: the plate {verdict}", flight.round.name, describe())
        });
        flight.reason = self.reason;
        let shooter = flight.shooter.filter(|&shooter| self.entities.contains_key(shooter));
        let mut context = Context {
            effector: shooter,
            value: side,
            impact: Some(impact),
            stuff: Some(flight.round.clone()),
            bullet: Some(Bullet {
                energy: flight.energy,
                flown,
                side: crossing.side,
                surplus: penetration - plate.effective,
            }),
            cause: flight.cause.clone(),
            ..Context::of(id)
        };
        context.point_at(id, &self.entities[id], index);
        self.journal.mix_floats(&point);
        self.is_round_stopped = false;
        if !flight.met.contains(&id) {
            flight.met.push(id);
            let entity = &mut self.entities[id];
            (entity.hits, entity.attacker) = (entity.hits + 1, shooter.or(entity.attacker));
            self.emit_with_effect(Event::BULLET_HIT, Event::BULLET_HIT_EFFECT, &context);
            self.damage_object(id, flight.round.harm() * flight.energy, shooter);
        }
        let entity = &self.entities[id];
        let solid = entity
            .volumes
            .get(index)
            .and_then(|state| state.solid)
            .filter(|_| Arc::ptr_eq(&entity.blueprint, &blueprint));
        let result = if self.is_round_stopped {
            HitResult::Burst
        } else if !solid.is_some_and(|solid| self.scene.get(solid).flags.contains(VolumeFlags::BULLET)) {
            HitResult::Pierced
        } else {
            flight.pierced = Some((id, face.volume));
            flight.wall = (!armor.by_path).then_some(Wall { normal, thickness: plate.thickness });
            self.test_plate(flight, face, &plate, penetration, &context)
        };
        self.debug_plate(id, result.verb(), describe);
        let (volume, material) = (Some(volume.name.as_str()), material.map(|material| material.name.as_str()));
        self.journal.tell(|| Change::Impact {
            entity: Some(id),
            volume,
            point: point.into(),
            normal: normal.into(),
            material,
            shooter,
            result,
        });
        match result {
            HitResult::Pierced => {
                // A shaped charge goes off on its first plate, and only the jet goes on.
                if let Some(reach) = flight.round.jet_reach.filter(|_| !flight.has_burst) {
                    flight.reach = flown + reach;
                    self.burst_at(flight, impact);
                }
                Fate::GoesOn
            }
            HitResult::Ricocheted => {
                (flight.position, flight.flown, flight.is_fresh) = (point + normal * SAME_CROSSING, flown, true);
                flight.last_component = None;
                Fate::Glances
            }
            HitResult::Stopped | HitResult::Burst => self.burst_at(flight, impact),
        }
    }

    /// Sets a round against the entry face in `context`.
    fn test_plate(
        &mut self,
        flight: &mut Flight,
        face: &Face,
        plate: &Plate,
        penetration: f32,
        context: &Context,
    ) -> HitResult {
        let (passes, absorbed) = (penetration >= plate.effective, penetration.min(plate.effective));
        let trips_fuse = flight.round.fuse.is_some_and(|fuse| absorbed >= fuse);
        if passes && !trips_fuse {
            self.emit_with_effect(Event::PIERCE, Event::PIERCE_EFFECT, context);
            self.break_if_fragile(context);
            flight.energy = if absorbed > 0.0 { flight.energy * (1.0 - absorbed / penetration) } else { flight.energy };
        }
        let has_broken = self.wear_by_round(flight, plate, penetration, passes && !trips_fuse, context);
        match passes {
            _ if trips_fuse || self.is_round_stopped => HitResult::Burst,
            true => HitResult::Pierced,
            false if !has_broken && self.glance_off(flight, face, plate, context).is_some() => HitResult::Ricocheted,
            false => HitResult::Stopped,
        }
    }

    fn break_if_fragile(&mut self, context: &Context) {
        let is_fragile = |&(id, index): &(EntityId, usize)| {
            self.entities[id].components[index].flags.contains(ComponentFlags::BREAK_BY_PIERCE)
        };
        if let Some((id, index)) = self.component_in(context).filter(is_fragile).filter(|&(id, _)| self.is_live(id)) {
            let outcome = self.change_component(id, index, ComponentChange::Become(ComponentState::Broken), context);
            self.survive(outcome);
        }
    }

    fn glance_off(&self, flight: &mut Flight, face: &Face, plate: &Plate, context: &Context) -> Option<()> {
        let ricochet = self.volume_of(context)?.traits.material.as_ref()?.ricochet.as_ref()?;
        let grazing = 90.0 - plate.angle;
        let may_glance = flight.ricochets < MAX_RICOCHETS && !flight.has_burst && flight.round.can_ricochet();
        (may_glance && flight.dice.unit() < ricochet.chance.at(grazing)).then_some(())?;
        let incoming = flight.velocity - face.velocity;
        let outgoing = ballistics::glance(incoming, context.impact?.normal, grazing, ricochet);
        let kept = (outgoing.norm_squared() / incoming.norm_squared()).min(1.0);
        let velocity = outgoing + face.velocity;
        flight.energy *= flight.round.ricochet_energy.as_ref().map_or(kept, |table| table.at(grazing));
        (flight.velocity, flight.gravity, flight.ricochets) =
            (velocity, flight.gravity * ricochet.gravity_factor, flight.ricochets + 1);
        velocity.norm().is_finite().then_some(())
    }

    fn burst_at(&mut self, flight: &mut Flight, impact: Impact) -> Fate {
        if !std::mem::replace(&mut flight.has_burst, true) {
            let detonation = Detonation {
                round: &flight.round,
                at: Impact { position: self.stand_off(impact), ..impact },
                source: None,
                attacker: flight.shooter,
                cause: flight.cause.clone(),
                met: &flight.met,
            };
            self.burst(detonation, &mut flight.dice);
        }
        Fate::Ends
    }

    /// The point just before a face, but not beyond another.
    fn stand_off(&self, Impact { position, normal, .. }: Impact) -> Vec3 {
        let flags = VolumeFlags::BULLET | VolumeFlags::BLAST;
        let in_the_way =
            ballistics::faces_along(&self.scene, position, normal, [STAND_OFF / 15.0, STAND_OFF], flags, None);
        position + normal * in_the_way.first().map_or(STAND_OFF, |face| face.crossing.distance / 2.0)
    }

    pub(super) fn strike_ground(&mut self, flight: &mut Flight, impact: Impact) {
        let (terrain, shooter) =
            (self.terrains.at(impact.position), flight.shooter.filter(|&id| self.entities.contains_key(id)));
        let material = terrain.map(|terrain| self.terrains.get(terrain).name.as_str());
        let (point, normal) = (impact.position.into(), impact.normal.into());
        self.journal.mix_floats(&impact.position);
        self.journal.tell(|| Change::Impact {
            entity: None,
            volume: None,
            point,
            normal,
            material,
            shooter,
            result: HitResult::Stopped,
        });
        self.burst_at(flight, impact);
        self.end_on_ground(&flight.round, impact);
    }
}
