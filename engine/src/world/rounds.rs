//! Rounds in flight: swept rays that stop at each plate for its rules.

use std::sync::Arc;

use brisance_rules::vocabulary::VolumeFlags;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::cause::Cause;
use super::context::Impact;
use super::plates::{Fate, Wall};
use super::story::Reason;
use super::{EntityId, World};
use crate::ballistics::{self, Face, Traffic};
use crate::dice::Dice;
use crate::geometry::{Motion, Solid};
use crate::model::{Round, Vec3};

/// Crossings that are closer than this, in metres, are the same one found again.
pub const SAME_CROSSING: f32 = 0.005;
/// What moves further in a tick, in metres, is tried against each round, and not looked up near its line.
const FAST_TRAVEL: f32 = 1.0;
const MAX_RANGE: f32 = 30_000.0;
const MAX_FLIGHT_TIME: f32 = 600.0;
/// A round that is this far past everything, in metres, and will never come down, is gone.
const OUT_OF_PLAY: f32 = 500.0;
/// Rules could put a new plate before a round for ever.
const MAX_FACES_PER_TICK: usize = 2_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Flight {
    pub round: Arc<Round>,
    pub position: Vec3,
    pub velocity: Vec3,
    pub gravity: f32,
    pub flown: f32,
    age: f32,
    /// How far it can fly in all.
    pub reach: f32,
    /// What is left of it, from 1.
    pub energy: f32,
    pub shooter: Option<EntityId>,
    pub ricochets: u8,
    pub has_burst: bool,
    /// It has just been fired or has glanced off, so nothing lies behind it.
    pub is_fresh: bool,
    pub met: SmallVec<[EntityId; 2]>,
    /// The volume that it last went into. What that breaks into doesn't stop it again.
    pub pierced: Option<(EntityId, u32)>,
    /// The faces of the last tick's stretch.
    crossed: SmallVec<[(u64, u32, bool); 4]>,
    /// The face by which it last went into a volume.
    #[serde(default)]
    pub wall: Option<Wall>,
    /// That of the last face that it has met, of those that have one.
    #[serde(default)]
    pub last_component: Option<(EntityId, u32)>,
    pub dice: Dice,
    #[serde(skip)]
    pub cause: Option<Arc<Cause>>,
    #[serde(skip)]
    pub reason: Reason,
}

/// The entities that have moved in this tick.
#[derive(Default)]
struct Travellers {
    /// The furthest that any of the others has come.
    longest: f32,
    /// Each with a ball round all its way.
    fast: Vec<(EntityId, Vec3, f32)>,
}

/// The straight line that a round flies in one tick.
#[derive(Clone, Copy)]
struct Stretch {
    origin: Vec3,
    direction: Vec3,
    /// Of the whole tick, and as far as the ground lets it.
    full_length: f32,
    length: f32,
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
            wall: None,
            last_component: None,
            met,
            crossed,
            dice,
            cause: None,
            reason: Reason::default(),
        }
    }

    /// A shaped charge's jet, which ends after `reach` metres. It is no new hit on what its round has `met`.
    pub fn into_jet(self, reach: f32, cause: Option<Arc<Cause>>, met: &[EntityId]) -> Self {
        Self { reach, has_burst: true, cause, met: met.into(), ..self }
    }
}

impl World {
    pub(super) fn add_flight(&mut self, flight: Flight) {
        self.flights.push(Flight { reason: self.reason, ..flight });
    }

    pub(super) fn fly_rounds(&mut self) {
        if self.flights.is_empty() {
            return;
        }
        let mut flights = std::mem::take(&mut self.flights);
        let travellers = self.travellers();
        flights.retain_mut(|flight| self.fly(flight, &travellers));
        // Handlers may have fired more.
        flights.append(&mut self.flights);
        self.flights = flights;
    }

    fn travellers(&self) -> Travellers {
        let mut travellers = Travellers::default();
        for id in self.moved_entities() {
            let (entity, path) = (&self.entities[id], self.path_of(id));
            let lever = |motion: &Motion| (entity.position() - Vec3::from(motion.pivot_at(self.tick_length()))).norm();
            let top_speed = |motion: &Motion| motion.top_speed(entity.blueprint.reach + lever(motion));
            let travel = path.iter().map(top_speed).fold(0.0, f32::max) * self.tick_length();
            if travel > FAST_TRAVEL {
                travellers.fast.push((id, entity.position(), entity.blueprint.reach + travel));
            } else {
                travellers.longest = travellers.longest.max(travel);
            }
        }
        travellers
    }

    /// Asks a question of ballistics about a stretch, among things as they have moved in this tick.
    fn in_traffic<T>(&self, stretch: &Stretch, travellers: &Travellers, ask: impl FnOnce(&Traffic) -> T) -> T {
        let is_near = |&&(_, centre, radius): &&(EntityId, Vec3, f32)| {
            let along = (centre - stretch.origin).dot(&stretch.direction).clamp(0.0, stretch.length);
            (stretch.origin + stretch.direction * along - centre).norm() <= radius
        };
        let solids = travellers.fast.iter().filter(is_near).flat_map(|&(id, ..)| self.solids_of(id));
        let fast: Vec<&Solid> = solids.filter(|solid| solid.flags.contains(VolumeFlags::BULLET)).collect();
        ask(&Traffic {
            stretch: stretch.full_length,
            tick: self.tick_length(),
            path: &|owner| self.path_of(EntityId::from_bits(owner)),
            longest: travellers.longest,
            fast: &fast,
        })
    }

    /// Flies one tick's stretch. Returns whether the round is still under way.
    fn fly(&mut self, flight: &mut Flight, travellers: &Travellers) -> bool {
        self.reason = flight.reason;
        let tick = self.tick_length();
        let gravity = flight.gravity + flight.round.falloff_at(flight.flown);
        let step = flight.velocity * tick - Vec3::z() * (gravity * tick * tick / 2.0);
        let direction = step.try_normalize(1e-9).unwrap_or(-Vec3::z());
        let ground = self.surface.cast(flight.position.into(), direction.into(), step.norm());
        let length = ground.map_or(step.norm(), |(distance, _)| distance);
        let mut stretch = Stretch { origin: flight.position, direction, full_length: step.norm(), length };
        let step_aside = self.in_traffic(&stretch, travellers, |traffic| {
            ballistics::step_off_seam(&self.scene, stretch.origin, direction, length, traffic)
        });
        stretch.origin += step_aside.unwrap_or_default();

        if let Some((fate, point)) = self.cross_faces(flight, &stretch, travellers) {
            self.record_flight(stretch.origin, point);
            return fate == Fate::Glances;
        }
        self.record_flight(stretch.origin, stretch.origin + direction * length.min(flight.reach - flight.flown));
        flight.position = stretch.origin + direction * length;
        flight.velocity.z -= gravity * tick;
        flight.flown += length;
        flight.age += tick;
        flight.is_fresh = false;
        if let Some((_, normal)) = ground.filter(|_| flight.flown <= flight.reach) {
            self.strike_ground(flight, Impact { position: flight.position, direction, normal: normal.into() });
            return false;
        }
        flight.flown < flight.reach && flight.age < MAX_FLIGHT_TIME && !self.is_out_of_play(flight)
    }

    /// Takes a round through the faces of a stretch. If one ends the stretch, returns how and where.
    fn cross_faces(&mut self, flight: &mut Flight, stretch: &Stretch, travellers: &Travellers) -> Option<(Fate, Vec3)> {
        let Stretch { origin, direction, length, .. } = *stretch;
        let mut done: Vec<Face> = Vec::new();
        let known_from_start = flight.met.clone();
        'search: while done.len() < MAX_FACES_PER_TICK {
            let version = self.scene_version;
            let span = [done.last().map_or(0.0, |last| last.crossing.distance - SAME_CROSSING), length];
            let faces = self.in_traffic(stretch, travellers, |traffic| {
                ballistics::faces_along(&self.scene, origin, direction, span, VolumeFlags::BULLET, Some(traffic))
            });
            for (index, face) in faces.iter().enumerate() {
                // Only a round that has just been fired can be inside something without having gone in.
                let is_unmet = flight.is_fresh && !known_from_start.contains(&EntityId::from_bits(face.owner));
                if face.is_behind && !is_unmet || !self.is_ahead(flight, face, &done) {
                    continue;
                }
                done.push(*face);
                if let Some(next) = faces[index + 1..].first().filter(|next| self.is_inner_seam(flight, face, next)) {
                    done.push(*next);
                    continue;
                }
                match self.cross(flight, face, direction) {
                    Fate::GoesOn if self.scene_version != version => continue 'search,
                    Fate::GoesOn => {}
                    fate => return Some((fate, face.point)),
                }
            }
            break;
        }
        flight.crossed = done.iter().map(identity).collect();
        None
    }

    /// Whether the round has yet to cross a face.
    fn is_ahead(&self, flight: &Flight, face: &Face, done: &[Face]) -> bool {
        let (id, distance) = (EntityId::from_bits(face.owner), face.crossing.distance);
        let is_own = flight.shooter.is_some_and(|shooter| {
            let link = self.entities.get(shooter).and_then(|entity| entity.link.as_ref());
            shooter == id || link.is_some_and(|link| link.carrier == id)
        });
        let is_done = done.iter().any(|known| {
            identity(known) == identity(face) && (known.crossing.distance - distance).abs() <= SAME_CROSSING
        });
        let was_crossed = !flight.is_fresh && distance <= SAME_CROSSING && flight.crossed.contains(&identity(face));
        let is_spent = flight.pierced.is_some() && self.entities[id].rare().origin == flight.pierced;
        let is_passed = is_done || was_crossed || is_spent || is_own && flight.ricochets == 0;
        !is_passed && flight.flown + distance <= flight.reach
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
}

fn identity(face: &Face) -> (u64, u32, bool) {
    (face.owner, face.volume, face.crossing.is_entry)
}
