//! The state of a round that is under way.

use std::sync::Arc;

use brisance_rules::Table;
use brisance_rules::source::Diagnostic;
use smallvec::SmallVec;

use super::approach::Approach;
use crate::ballistics::launch_velocity;
use crate::dice::Dice;
use crate::entity::{BlastChain, EntityId, Impact};
use crate::error::Outcome;
use crate::journal::{Cause, Reason, Source};
use crate::model::{Round, Vec3, facing};

/// Crossings that are closer than this, in metres, are the same one found again.
pub(super) const SAME_CROSSING: f32 = 0.005;
const MAX_RANGE: f32 = 30_000.0;
const JET_SPEED: f32 = 8_000.0;

#[derive(Clone, Default)]
pub struct Rounds {
    pub flights: Vec<Flight>,
    /// Turns a scenario's shots round their target, for an armour map.
    pub approach: Option<Approach>,
}

#[derive(Clone)]
pub struct Flight {
    pub round: Arc<Round>,
    pub position: Vec3,
    pub velocity: Vec3,
    pub gravity: f32,
    /// The metres and the seconds that it has flown.
    pub flown: f32,
    pub age: f32,
    /// How far it can fly in all.
    pub reach: f32,
    /// The share of its energy that is left.
    pub energy: f32,
    pub shooter: Option<EntityId>,
    pub ricochets: u8,
    pub has_burst: bool,
    /// It has just been fired or has glanced off, so nothing lies behind it.
    pub is_fresh: bool,
    /// The entities that have had their `bullet_hit`.
    pub met: SmallVec<[EntityId; 2]>,
    /// The volume that it last went into. What that breaks into doesn't stop it again.
    pub pierced: Option<(EntityId, u32)>,
    /// The faces of the last tick's stretch: each one's owner and volume, and whether it was a way in.
    pub crossed: SmallVec<[(u64, u32, bool); 4]>,
    /// The face by which it last went into a volume.
    pub wall: Option<Wall>,
    /// The component of the last face that it has met, of those that have one.
    pub last_component: Option<(EntityId, u32)>,
    pub dice: Dice,
    pub chain: Option<Arc<BlastChain>>,
    pub reason: Reason,
}

/// A face that a round has pierced.
#[derive(Clone, Copy)]
pub struct Wall {
    pub normal: Vec3,
    /// The thickness of its plate, in millimetres.
    pub thickness: f32,
}

impl Flight {
    pub fn new(round: Arc<Round>, position: Vec3, velocity: Vec3, shooter: Option<EntityId>, dice: Dice) -> Self {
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
            met: SmallVec::new(),
            pierced: None,
            crossed: SmallVec::new(),
            wall: None,
            last_component: None,
            dice,
            chain: None,
            reason: Reason::default(),
        }
    }

    /// A round that will pass through `to`, or with `spreads` as near to it as the weapon's spread allows.
    pub fn aimed(
        round: Arc<Round>,
        [from, mut to]: [Vec3; 2],
        spreads: bool,
        shooter: Option<EntityId>,
        mut dice: Dice,
    ) -> Outcome<Self> {
        if spreads && let Some(spread) = &round.spread {
            to += facing(to - from) * dice.in_ball([false, true, true]) * spread.at((to - from).norm());
        }
        let Some(velocity) = launch_velocity(to - from, round.speed, round.gravity) else {
            let message =
                format!("`{}` can't reach a point {:.1} m away at {} m/s", round.name, (to - from).norm(), round.speed);
            return Err(Diagnostic::error("out-of-range", message).into());
        };
        Ok(Self::new(round, from, velocity, shooter, dice))
    }

    /// A round that leaves in that direction. Its spread is the one that it has at 100 m.
    pub fn along(
        round: Arc<Round>,
        from: Vec3,
        mut direction: Vec3,
        spreads: bool,
        shooter: Option<EntityId>,
        mut dice: Dice,
    ) -> Self {
        if spreads && let Some(spread) = &round.spread {
            direction += facing(direction) * dice.in_ball([false, true, true]) * spread.at(100.0) / 100.0;
        }
        let velocity = direction.normalize() * round.speed;
        Self::new(round, from, velocity, shooter, dice)
    }

    /// The jet of a shaped charge that has gone off `at` a face.
    pub fn jet(charge: &Round, penetration: f32, at: Impact, shooter: Option<EntityId>, dice: Dice) -> Self {
        let round = Round {
            name: charge.name,
            tags: charge.tags.clone(),
            penetration: Some(Table::constant(penetration)),
            force: penetration,
            ..Round::default()
        };
        Self { has_burst: true, ..Self::new(Arc::new(round), at.position, at.direction * JET_SPEED, shooter, dice) }
    }

    /// Takes a fresh round so many metres along its arc, or to where it would start to dive. Nothing may be in its way.
    pub fn skip_ahead(&mut self, metres: f32) {
        let metres = self.round.falloff.map_or(metres, |falloff| metres.min(falloff.start)).max(0.0);
        let seconds = metres / self.velocity.norm();
        let fall = Vec3::z() * self.gravity * seconds;
        self.position += (self.velocity - fall / 2.0) * seconds;
        self.velocity -= fall;
        self.flown += metres;
    }

    pub fn cause(&self) -> Cause {
        Cause::new(Source::Round { round: self.round.name.as_str() }, self.shooter)
    }

    /// The plain damage that it does to a logic object.
    pub fn harm(&self) -> f32 {
        self.round.harm() * self.energy
    }

    /// Notes that it has met an entity. Returns whether that is the first time.
    pub fn note_met(&mut self, id: EntityId) -> bool {
        let is_first = !self.met.contains(&id);
        self.met.extend(is_first.then_some(id));
        is_first
    }
}
