//! A round's way through one tick, face by face.

use std::collections::VecDeque;

use brisance_rules::vocabulary::VolumeFlags;
use smallvec::SmallVec;

use super::flight::{Flight, SAME_CROSSING};
use crate::ballistics::{Face, Traffic, are_one_wall, faces_along, step_off_seam};
use crate::entity::{Entities, EntityId, Impact};
use crate::geometry;
use crate::geometry::{Aabb, Solid, Vector};
use crate::model::{Laws, Traits, Vec3, side_facing};
use crate::systems::bodies::Bodies;
use crate::systems::space::Space;

/// What moves further in a tick, in metres, is tried against each round, and not looked up near its line.
const FAST_TRAVEL: f32 = 1.0;
const MAX_FLIGHT_TIME: f32 = 600.0;
/// A round that is this far past everything, in metres, and will never come down, is gone.
const OUT_OF_PLAY: f32 = 500.0;
/// Rules could put a new plate before a round for ever.
const MAX_FACES_PER_TICK: usize = 2_000;

/// All that a round can meet, as it has moved in this tick.
#[derive(Clone, Copy)]
pub struct FiringRange<'a> {
    pub entities: &'a Entities,
    pub space: &'a Space,
    pub bodies: &'a Bodies,
    pub laws: &'a Laws,
    /// The length of a tick, in seconds.
    pub tick: f32,
}

/// How far the entities have moved in this tick.
#[derive(Default)]
pub struct Travellers {
    /// Those that have come far, each with the centre and the radius of a ball round all its way.
    fast: Vec<(EntityId, Vec3, f32)>,
    /// The furthest that any of the others has come.
    longest: f32,
}

/// The straight line that a round flies in one tick, and how far along it the round has got.
pub struct Passage<'t> {
    pub origin: Vec3,
    pub direction: Vec3,
    /// The length of the whole tick's flight, and of as much of it as the ground allows.
    full_length: f32,
    length: f32,
    /// The normal of the ground, if the line ends on it.
    ground: Option<Vec3>,
    gravity: f32,
    travellers: &'t Travellers,
    /// The faces that were still ahead in that version of the space.
    ahead: VecDeque<Face>,
    version: Option<u64>,
    crossed: Vec<Face>,
    met_before: SmallVec<[EntityId; 2]>,
}

/// How a tick's flight ends, if no plate has ended it.
pub enum Ending {
    FliesOn,
    Ground(Impact),
    /// It has come to the end of its reach, or has left everything behind.
    Spent,
}

impl Travellers {
    pub fn of(range: FiringRange) -> Self {
        let mut travellers = Self::default();
        for id in range.bodies.moved(range.entities) {
            let entity = &range.entities[id];
            let lever =
                |motion: &geometry::Motion| (entity.position() - Vec3::from(motion.pivot_at(range.tick))).norm();
            let top_speed = |motion: &geometry::Motion| motion.top_speed(entity.reach() + lever(motion));
            let travel = range.bodies.path(range.entities, id).iter().map(top_speed).fold(0.0, f32::max) * range.tick;
            if travel > FAST_TRAVEL {
                travellers.fast.push((id, entity.position(), entity.reach() + travel));
            } else {
                travellers.longest = travellers.longest.max(travel);
            }
        }
        travellers
    }
}

impl<'t> Passage<'t> {
    pub fn begin(flight: &Flight, range: FiringRange, travellers: &'t Travellers) -> Self {
        let gravity = flight.gravity + flight.round.falloff_at(flight.flown);
        let step = flight.velocity * range.tick - Vec3::z() * (gravity * range.tick * range.tick / 2.0);
        let direction = step.try_normalize(1e-9).unwrap_or(-Vec3::z());
        let ground = range.space.surface.cast(flight.position.into(), direction.into(), step.norm());
        let mut passage = Self {
            origin: flight.position,
            direction,
            full_length: step.norm(),
            length: ground.map_or(step.norm(), |(distance, _)| distance),
            ground: ground.map(|(_, normal)| normal.into()),
            gravity,
            travellers,
            ahead: VecDeque::new(),
            version: None,
            crossed: Vec::new(),
            met_before: flight.met.clone(),
        };
        let step_aside = passage.in_traffic(range, |traffic| {
            step_off_seam(&range.space.scene, passage.origin, direction, passage.length, traffic)
        });
        passage.origin += step_aside.unwrap_or_default();
        passage
    }

    /// The next face that the round comes to. If a handler has changed the space, the faces are looked for anew.
    pub fn next_face(&mut self, flight: &Flight, range: FiringRange) -> Option<Face> {
        if self.version.replace(range.space.version()) != self.version {
            if self.crossed.len() >= MAX_FACES_PER_TICK {
                return None;
            }
            let span = [self.crossed.last().map_or(0.0, |last| last.crossing.distance - SAME_CROSSING), self.length];
            let scene = &range.space.scene;
            self.ahead = self
                .in_traffic(range, |traffic| {
                    faces_along(scene, self.origin, self.direction, span, VolumeFlags::BULLET, Some(traffic))
                })
                .into();
        }
        while let Some(face) = self.ahead.pop_front() {
            if !self.is_ahead(flight, &face, range.entities) {
                continue;
            }
            self.crossed.push(face);
            match self.ahead.front() {
                Some(next) if is_inner_seam(flight, &face, next, range) => self.crossed.push(*next),
                _ => return Some(face),
            }
        }
        None
    }

    /// The point that the round gets to if nothing stops it.
    pub fn end(&self, flight: &Flight) -> Vec3 {
        self.origin + self.direction * self.length.min(flight.reach - flight.flown)
    }

    /// Takes the round to the end of the line.
    pub fn finish(self, flight: &mut Flight, range: FiringRange) -> Ending {
        flight.crossed = self.crossed.iter().map(identity).collect();
        flight.position = self.origin + self.direction * self.length;
        flight.velocity.z -= self.gravity * range.tick;
        flight.flown += self.length;
        flight.age += range.tick;
        flight.is_fresh = false;
        match self.ground {
            Some(normal) if flight.flown <= flight.reach => {
                Ending::Ground(Impact { position: flight.position, direction: self.direction, normal })
            }
            _ if flight.flown < flight.reach
                && flight.age < MAX_FLIGHT_TIME
                && !is_out_of_play(flight, range.space) =>
            {
                Ending::FliesOn
            }
            _ => Ending::Spent,
        }
    }

    /// Asks a question of ballistics about the line, among things as they have moved in this tick.
    fn in_traffic<T>(&self, range: FiringRange, ask: impl FnOnce(&Traffic) -> T) -> T {
        let is_near = |&&(_, centre, radius): &&(EntityId, Vec3, f32)| {
            let along = (centre - self.origin).dot(&self.direction).clamp(0.0, self.length);
            (self.origin + self.direction * along - centre).norm() <= radius
        };
        let near = self.travellers.fast.iter().filter(is_near).filter_map(|&(id, ..)| range.entities.get(id));
        let solids = near.flat_map(|entity| range.space.solids(entity));
        let fast: Vec<&Solid> = solids.filter(|solid| solid.flags.contains(VolumeFlags::BULLET)).collect();
        ask(&Traffic {
            stretch: self.full_length,
            tick: range.tick,
            path: &|owner| range.bodies.path(range.entities, EntityId::from_bits(owner)),
            longest: self.travellers.longest,
            fast: &fast,
        })
    }

    /// Whether the round has yet to cross a face.
    fn is_ahead(&self, flight: &Flight, face: &Face, entities: &Entities) -> bool {
        let id = EntityId::from_bits(face.owner);
        let distance = face.crossing.distance;
        // Only a round that has just been fired can be inside something without having gone in.
        let is_behind = face.is_behind && (!flight.is_fresh || self.met_before.contains(&id));
        let is_own = flight.ricochets == 0
            && flight.shooter.is_some_and(|shooter| entities.carriers(shooter).take(2).any(|own| own == id));
        let is_same = |known: &Face| {
            identity(known) == identity(face) && (known.crossing.distance - distance).abs() <= SAME_CROSSING
        };
        let was_crossed = !flight.is_fresh && distance <= SAME_CROSSING && flight.crossed.contains(&identity(face));
        let is_splinter = flight.pierced.is_some() && entities[id].origin == flight.pierced;
        !(is_behind || is_own || was_crossed || is_splinter || self.crossed.iter().any(is_same))
            && flight.flown + distance <= flight.reach
    }
}

fn identity(face: &Face) -> (u64, u32, bool) {
    (face.owner, face.volume, face.crossing.is_entry)
}

/// Whether `exit` and `entry` are the edges of two plates of the wall that the round is in. It has paid for
/// that wall already, unless the second plate is the stronger.
fn is_inner_seam(flight: &Flight, exit: &Face, entry: &Face, range: FiringRange) -> bool {
    let Some(wall) = flight.wall else { return false };
    let is_seam = !exit.crossing.is_entry
        && entry.crossing.is_entry
        && (entry.point - exit.point).norm() <= SAME_CROSSING
        && wall.normal.dot(&exit.crossing.normal.into()).abs() < 0.5;
    let owner = |face: &Face| &range.entities[EntityId::from_bits(face.owner)];
    let solid = |face: &Face| range.space.solid(owner(face), face.volume as usize);
    let (true, Some(left), Some(entered)) = (is_seam, solid(exit), solid(entry)) else { return false };
    let Traits { armor, sides, .. } = &owner(entry).kind().volumes[entry.volume as usize].traits;
    let side = side_facing((entered.pose.rotation.inverse() * Vector::from(wall.normal)).into());
    !armor.by_path && armor.on(sides.of(side)) <= wall.thickness && are_one_wall([left, entered], wall.normal)
}

fn is_out_of_play(flight: &Flight, space: &Space) -> bool {
    let Flight { position, velocity, .. } = flight;
    let comes_down = flight.gravity > 0.0 || velocity.z < 0.0;
    let is_leaving = |bounds: Aabb| {
        (0..3).any(|axis| {
            position[axis] > bounds.maxs[axis] + OUT_OF_PLAY && velocity[axis] >= 0.0
                || position[axis] < bounds.mins[axis] - OUT_OF_PLAY && velocity[axis] <= 0.0
        })
    };
    !comes_down
        && flight.flown > OUT_OF_PLAY
        && space.scene.bounds().into_iter().chain(space.surface.relief_bounds()).all(is_leaving)
}
