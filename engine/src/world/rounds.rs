//! Rounds in flight: swept rays that stop at each plate for its rules.

use std::sync::Arc;

use brisance_rules::vocabulary::{ComponentChange, ComponentFlags, ComponentState, Event, VolumeFlags};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::cause::Cause;
use super::context::{Bullet, Context, Impact};
use super::debug::describe_plate;
use super::story::{Reason, Role};
use super::{Change, EntityId, HitResult, World};
use crate::ballistics::{self, Face, Plate};
use crate::dice::Dice;
use crate::model::{Round, Vec3};

/// A round bursts this far before the face that stops it, in metres.
const STAND_OFF: f32 = 0.015;
/// Crossings that are closer than this, in metres, are the same one found again.
const SAME_CROSSING: f32 = 0.005;
/// The fastest plate that is sure not to jump over a round between two ticks, in m/s.
const FASTEST_PLATE: f32 = 100.0;
const MAX_RANGE: f32 = 30_000.0;
const MAX_FLIGHT_TIME: f32 = 600.0;
/// A round that is this far past everything, in metres, and will never come down, is gone.
const OUT_OF_PLAY: f32 = 500.0;
const MAX_RICOCHETS: u8 = 2;
/// Rules could put a new plate before a round for ever.
const MAX_FACES_PER_TICK: usize = 2_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Flight {
    pub round: Arc<Round>,
    position: Vec3,
    velocity: Vec3,
    gravity: f32,
    flown: f32,
    age: f32,
    /// How far it can fly in all.
    pub reach: f32,
    /// What is left of it, from 1.
    pub energy: f32,
    shooter: Option<EntityId>,
    ricochets: u8,
    has_burst: bool,
    /// It has just been fired or has glanced off, so nothing lies behind it.
    is_fresh: bool,
    met: SmallVec<[EntityId; 2]>,
    /// The volume that it last went into. What that breaks into doesn't stop it again.
    pierced: Option<(EntityId, u32)>,
    /// The faces of the last tick's stretch.
    crossed: SmallVec<[(u64, u32, bool); 4]>,
    dice: Dice,
    #[serde(skip)]
    cause: Option<Arc<Cause>>,
    #[serde(skip)]
    reason: Reason,
}

/// What becomes of a round at a face.
enum Fate {
    GoesOn,
    Glances,
    Ends,
}

impl Flight {
    pub fn new(round: Arc<Round>, position: Vec3, velocity: Vec3, shooter: Option<EntityId>, dice: Dice) -> Self {
        let (met, crossed) = Default::default();
        Self {
            gravity: round.gravity,
            round,
            position,
            velocity,
            flown: 0.0,
            age: 0.0,
            reach: MAX_RANGE,
            energy: 1.0,
            shooter,
            ricochets: 0,
            has_burst: false,
            is_fresh: true,
            pierced: None,
            met,
            crossed,
            dice,
            cause: None,
            reason: Reason::default(),
        }
    }

    /// A shaped charge's jet, which ends after `reach` metres.
    pub fn into_jet(self, reach: f32, cause: Option<Arc<Cause>>) -> Self {
        Self { reach, has_burst: true, cause, ..self }
    }
}

impl World {
    pub(super) fn add_flight(&mut self, flight: Flight) {
        self.flights.push(Flight { reason: self.reason, ..flight });
    }

    pub(super) fn fly_rounds(&mut self) {
        let mut flights = std::mem::take(&mut self.flights);
        let fastest = if flights.is_empty() { 0.0 } else { self.top_speed().min(FASTEST_PLATE) };
        flights.retain_mut(|flight| self.fly(flight, fastest));
        // Handlers may have fired more.
        flights.append(&mut self.flights);
        self.flights = flights;
    }

    /// Flies one tick's stretch. Returns whether the round is still under way.
    fn fly(&mut self, flight: &mut Flight, fastest: f32) -> bool {
        self.reason = flight.reason;
        let tick = self.tick_length();
        let step = flight.velocity * tick - Vec3::z() * (flight.gravity * tick * tick / 2.0);
        let (origin, direction) = (flight.position, step.try_normalize(1e-9).unwrap_or(-Vec3::z()));
        let ground = self.surface.cast(origin.into(), direction.into(), step.norm());
        let length = ground.map_or(step.norm(), |(distance, _)| distance);
        let mut done: Vec<Face> = Vec::new();
        'search: while done.len() < MAX_FACES_PER_TICK {
            let (version, behind) = (self.scene_version, if flight.is_fresh { 0.0 } else { FASTEST_PLATE * tick });
            let from = done.last().map_or(-behind, |last| last.crossing.distance - SAME_CROSSING);
            let travel = |owner| self.entities[EntityId::from_bits(owner)].state.velocity * tick;
            let traffic = (fastest > 0.0).then(|| ballistics::Traffic {
                stretch: step.norm(),
                travel: &travel,
                longest: fastest * tick,
            });
            for face in ballistics::faces_along(
                &self.scene,
                origin,
                direction,
                [from, length],
                VolumeFlags::BULLET,
                traffic.as_ref(),
            ) {
                if flight.flown + face.crossing.distance > flight.reach
                    || !self.is_ahead(flight, &face, direction, &done)
                {
                    continue;
                }
                done.push(face);
                let point = origin + direction * face.crossing.distance + face.drift;
                match self.cross(flight, &face, point, direction) {
                    fate @ (Fate::Ends | Fate::Glances) => {
                        self.record_flight(origin, point);
                        return matches!(fate, Fate::Glances);
                    }
                    Fate::GoesOn if self.scene_version != version => continue 'search,
                    Fate::GoesOn => {}
                }
            }
            break;
        }
        flight.crossed = done.iter().map(identity).collect();
        flight.position += direction * length;
        self.record_flight(origin, origin + direction * length.min(flight.reach - flight.flown));
        flight.velocity.z -= flight.gravity * tick;
        (flight.flown, flight.age, flight.is_fresh) = (flight.flown + length, flight.age + tick, false);
        if let Some((_, normal)) = ground.filter(|_| flight.flown <= flight.reach) {
            self.strike_ground(flight, Impact { position: flight.position, direction, normal: normal.into() });
            return false;
        }
        flight.flown < flight.reach && flight.age < MAX_FLIGHT_TIME && !self.is_out_of_play(flight)
    }

    /// Whether the round has yet to cross a face. One that moves is judged by where it was a tick ago.
    fn is_ahead(&self, flight: &Flight, face: &Face, direction: Vec3, done: &[Face]) -> bool {
        let (id, distance) = (EntityId::from_bits(face.owner), face.crossing.distance);
        let is_own = flight.shooter.is_some_and(|shooter| {
            shooter == id
                || self
                    .entities
                    .get(shooter)
                    .and_then(|entity| entity.link.as_ref())
                    .is_some_and(|link| link.carrier == id)
        });
        let is_done = done.iter().any(|known| {
            identity(known) == identity(face) && (known.crossing.distance - distance).abs() <= SAME_CROSSING
        });
        let before = distance - self.entities[id].state.velocity.dot(&direction) * self.tick_length();
        let was_crossed = flight.crossed.contains(&identity(face));
        let is_new = flight.is_fresh
            || if was_crossed { before.min(distance) > SAME_CROSSING } else { before.max(distance) > -SAME_CROSSING };
        let is_spent = flight.pierced.is_some() && self.entities[id].rare().origin == flight.pierced;
        let is_passed = is_done || is_spent || is_own && flight.ricochets == 0;
        is_new && !is_passed
    }

    fn is_out_of_play(&self, flight: &Flight) -> bool {
        let Flight { position, velocity, .. } = flight;
        let comes_down = flight.gravity > 0.0 || velocity.z < 0.0;
        let mut all = self.scene.bounds().into_iter().chain(self.surface.relief_bounds());
        let is_leaving = |bounds: crate::geometry::Aabb| {
            (0..3).any(|i| {
                (position[i] > bounds.maxs[i] + OUT_OF_PLAY && velocity[i] >= 0.0)
                    || (position[i] < bounds.mins[i] - OUT_OF_PLAY && velocity[i] <= 0.0)
            })
        };
        !comes_down && flight.flown > OUT_OF_PLAY && all.all(is_leaving)
    }

    fn cross(&mut self, flight: &mut Flight, face: &Face, point: Vec3, direction: Vec3) -> Fate {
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
        // The normal of the face as the round sees it, which for an exit is the inward one.
        let normal = Vec3::from(crossing.normal) * if crossing.is_entry { 1.0 } else { -1.0 };
        let (armor, material) = (&volume.traits.armor, volume.traits.material.as_deref());
        let plate =
            Plate::new(armor, material, crossing.side, -normal.dot(&direction), face.depth, &flight.round, laws);
        let flown = flight.flown + crossing.distance.max(0.0);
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
            self.test_plate(flight, &plate, penetration, &context)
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
                Fate::Glances
            }
            HitResult::Stopped | HitResult::Burst => self.burst_at(flight, impact),
        }
    }

    /// Sets a round against the entry face in `context`.
    fn test_plate(&mut self, flight: &mut Flight, plate: &Plate, penetration: f32, context: &Context) -> HitResult {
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
            false if !has_broken && self.glance_off(flight, plate, context).is_some() => HitResult::Ricocheted,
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

    fn glance_off(&self, flight: &mut Flight, plate: &Plate, context: &Context) -> Option<()> {
        let ricochet = self.volume_of(context)?.traits.material.as_ref()?.ricochet.as_ref()?;
        let grazing = 90.0 - plate.angle;
        let may_glance = flight.ricochets < MAX_RICOCHETS && !flight.has_burst && flight.round.can_ricochet();
        (may_glance && flight.dice.unit() < ricochet.chance.at(grazing)).then_some(())?;
        let velocity = ballistics::glance(flight.velocity, context.impact?.normal, grazing, ricochet);
        let kept = (velocity.norm_squared() / flight.velocity.norm_squared()).min(1.0);
        flight.energy *= flight.round.ricochet_energy.as_ref().map_or(kept, |table| table.at(grazing));
        (flight.velocity, flight.gravity, flight.ricochets) =
            (velocity, flight.gravity * ricochet.gravity_factor, flight.ricochets + 1);
        velocity.norm().is_finite().then_some(())
    }

    fn burst_at(&mut self, flight: &mut Flight, impact: Impact) -> Fate {
        if !std::mem::replace(&mut flight.has_burst, true) {
            let position = impact.position + impact.normal * STAND_OFF;
            self.burst(
                &flight.round,
                Impact { position, ..impact },
                None,
                flight.shooter,
                flight.cause.clone(),
                &mut flight.dice,
            );
        }
        Fate::Ends
    }

    fn strike_ground(&mut self, flight: &mut Flight, impact: Impact) {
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

fn identity(face: &Face) -> (u64, u32, bool) {
    (face.owner, face.volume, face.crossing.is_entry)
}
