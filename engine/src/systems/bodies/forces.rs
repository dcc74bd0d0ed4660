//! The blows and the loads that loose bodies deal, and going on through what gives way to them.
//!
//! The physics takes whatever is fixed for immovable, and bounces the body off it. If it turns out not to be, the body gets
//! its speed back, less what the breaking took. What has come loose is then in its way, with its true mass.

use brisance_rules::vocabulary::VolumeFlags;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::state::{Bodies, BodiesMut};
use super::strike::Strike;
use crate::entity::{Context, Entities, Entity, EntityId, Marks};
use crate::model::Vec3;
use crate::physics::{BodyState, Mobility, Pressure, Touch, Toucher};

/// Something that rises or sinks more slowly than this, in m/s, is held up by what it stands on.
const STANDING_SPEED: f32 = 0.5;
const STANDARD_GRAVITY: f32 = 9.81;

/// The loose bodies that each loose body has touched in a step.
type Partners = FxHashMap<EntityId, SmallVec<[EntityId; 4]>>;

fn owner(toucher: Toucher) -> EntityId {
    EntityId::from_bits(toucher.owner)
}

fn is_loose(entity: &Entity) -> bool {
    entity.mobility == Mobility::Free && entity.body.is_some()
}

impl Bodies {
    /// Finds the strikes among the touches of a step, which are sorted by pair, and among the blows of its sweep.
    pub fn note_strikes(&mut self, touches: &[Touch], entities: &Entities) {
        let sides = |touch: &Touch| Some((entities.get(owner(touch.first))?, entities.get(owner(touch.second?))?));
        let mut partners = Partners::default();
        let mut blows = std::mem::take(&mut self.physics.blows);
        for (touch, (first, second)) in touches.iter().filter_map(|touch| Some((touch, sides(touch)?))) {
            if is_loose(first) && is_loose(second) {
                for (own, other) in [*touch, touch.reversed()].map(|touch| touch.owners()) {
                    let known = partners.entry(EntityId::from_bits(own)).or_default();
                    known.extend(other.map(EntityId::from_bits).filter(|other| known.last() != Some(other)));
                }
            } else {
                blows.push(if is_loose(first) { *touch } else { touch.reversed() });
            }
        }
        blows
            .retain(|blow| sides(blow).is_some_and(|(striker, obstacle)| is_loose(striker) && obstacle.body.is_none()));
        blows.sort_by_key(|blow| (owner(blow.first), blow.second.map(owner), !blow.closing_speed.to_bits()));
        let pairs = blows.chunk_by(|a, b| a.owners() == b.owners());
        self.strikes = pairs.filter_map(|pair| self.strike(pair, &partners, entities)).collect();
    }

    /// Of the blows of one body on one fixed entity, the hardest first.
    fn strike(&self, pair: &[Touch], partners: &Partners, entities: &Entities) -> Option<Strike> {
        let Touch { normal, closing_speed, .. } = pair[0];
        let striker = owner(pair[0].first);
        let point = pair.iter().map(|touch| touch.point).sum::<Vec3>() / pair.len() as f32;
        let gain = |&id: &EntityId| self.momentum_gained(entities, id);
        let entity = &entities[striker];
        let mass = entity.mass?;
        let spin_before = match self.path(entities, striker) {
            [before, _, ..] => before.spin.into(),
            _ => entity.state.spin,
        };
        // What has gone into other loose bodies isn't the obstacle's to give back.
        let given = partners.get(&striker).into_iter().flatten().map(gain).filter(|gain| gain.dot(&normal) > 0.0);
        let lost = -gain(&striker) - given.sum::<Vec3>().cap_magnitude(gain(&striker).norm());
        let mut volumes: SmallVec<_> = pair.iter().filter_map(|touch| Some(touch.second?.volume)).collect();
        volumes.sort_unstable();
        volumes.dedup();
        Some(Strike {
            striker,
            obstacle: owner(pair[0].second?),
            volumes,
            point,
            normal,
            speed: closing_speed,
            mass: 1.0 / entity.response(normal, point),
            work: 0.0,
            is_through: false,
            lost: [lost * mass.inv_mass, spin_before - entity.state.spin],
        })
    }

    fn momentum_gained(&self, entities: &Entities, id: EntityId) -> Vec3 {
        let entity = &entities[id];
        (entity.state.velocity - self.velocity_before_step(entities, id)) * entity.mass.map_or(0.0, |mass| mass.mass())
    }

    /// The index of this tick's strike between those two.
    pub fn strike_index(&self, striker: EntityId, obstacle: EntityId) -> Option<usize> {
        self.strikes.binary_search_by_key(&(striker, obstacle), |strike| (strike.striker, strike.obstacle)).ok()
    }

    /// The joules that a contact or a landing has to spend. What is struck from above while it stands can't give way, so it
    /// takes all of the other's energy. What goes through an obstacle spends only what the breaking takes.
    pub fn impact_energy(&self, entities: &Entities, context: &Context) -> Option<f32> {
        let (speed, toward_other) = (context.value?, context.impact?.normal);
        let strike = context.effector.and_then(|other| self.strike_index(context.target, other));
        if let Some(strike) = strike.map(|index| &self.strikes[index]).filter(|strike| strike.is_through) {
            return Some(strike.work);
        }
        let inverse_mass = |id: EntityId, upward: f32| {
            let is_pinned = upward > 0.7 && self.velocity_before_step(entities, id).z.abs() < STANDING_SPEED;
            let mass = entities.get(id).filter(|entity| is_loose(entity) && !is_pinned).and_then(|entity| entity.mass);
            mass.map_or(0.0, |mass| mass.inv_mass)
        };
        let response = inverse_mass(context.target, toward_other.z)
            + context.effector.map_or(0.0, |other| inverse_mass(other, -toward_other.z));
        (response > 0.0).then(|| speed * speed / response / 2.0)
    }

    /// The entities that a body may be pressing on: those that are awake, and the fixed ones near a body.
    pub fn under_pressure(&self) -> Vec<EntityId> {
        let mut all: Vec<_> = self.awake.iter().map(|&(id, _)| id).chain(self.fixtures.lenders()).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    fn pressures_on<'a>(&'a self, entity: &'a Entity) -> impl Iterator<Item = Pressure> {
        entity.volumes.iter().filter_map(|volume| volume.collider).flat_map(|collider| self.physics.pressures(collider))
    }

    pub fn heaviest_on(&self, entity: &Entity) -> Option<EntityId> {
        let heaviest =
            self.pressures_on(entity).min_by(|a, b| a.force.z.total_cmp(&b.force.z).then(a.owner.cmp(&b.owner)));
        heaviest.map(|pressure| EntityId::from_bits(pressure.owner))
    }

    /// The kilograms that loose bodies press down on an entity with.
    pub fn load_on(&self, entity: &Entity) -> f32 {
        self.pressures_on(entity).map(|pressure| (-pressure.force.z).max(0.0)).sum::<f32>() / STANDARD_GRAVITY
    }
}

impl BodiesMut<'_> {
    /// Lets the strikers whose obstacles have given way in this tick go on.
    pub fn follow_through(&mut self) {
        let mut strikes = std::mem::take(&mut self.bodies.strikes);
        strikes.retain(|strike| self.has_given_way(strike) && self.entities.get(strike.striker).is_some_and(is_loose));
        strikes.sort_by_key(|strike| strike.striker);
        for own in strikes.chunk_by(|a, b| a.striker == b.striker) {
            for strike in own {
                self.kick_struck_pieces(strike);
                self.bodies.physics.forget_impact([strike.striker, strike.obstacle].map(EntityId::to_bits));
            }
            let strike = &own[0];
            let entity = &self.entities[strike.striker];
            let Some(mass) = entity.mass else { continue };
            let work: f32 = own.iter().map(|strike| strike.work).sum();
            let speed_left = (strike.speed * strike.speed - 2.0 * work / strike.mass).max(0.0).sqrt();
            let resistance = strike.normal * (strike.speed - speed_left) * strike.mass * mass.inv_mass;
            let BodyState { pose, velocity, spin } = entity.state;
            self.set_state(
                strike.striker,
                BodyState { pose, velocity: velocity + strike.lost[0] - resistance, spin: spin + strike.lost[1] },
            );
            self.entities[strike.striker].body.into_iter().for_each(|body| self.bodies.physics.resume(body));
        }
    }

    /// What has been punched out would wedge between its neighbours, and stop the striker after all.
    fn kick_struck_pieces(&mut self, strike: &Strike) {
        for &volume in &strike.volumes {
            let heir =
                self.entities.get(strike.obstacle).and_then(|obstacle| obstacle.volumes.get(volume as usize)?.heir);
            if let Some(piece) = heir.and_then(|(piece, _)| self.entities.get_mut(piece)) {
                piece.marks.insert(Marks::KICKED);
            }
        }
    }

    /// Whether any volume that has been struck is out of the way by now.
    pub fn has_given_way(&self, strike: &Strike) -> bool {
        let Some(obstacle) = self.entities.get(strike.obstacle).filter(|obstacle| obstacle.body.is_none()) else {
            return true;
        };
        let stands = |&volume: &u32| {
            self.space.solid(obstacle, volume as usize).is_some_and(|solid| solid.flags.contains(VolumeFlags::CONTACT))
        };
        !strike.volumes.iter().all(stands)
    }
}
