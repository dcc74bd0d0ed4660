//! What the tests of a system need in place of a world.

use std::sync::Arc;

use brisance_rules::vocabulary::RoundName;

use crate::content::Content;
use crate::entity::{Birth, Clock, Entities, EntityId};
use crate::journal::Journal;
use crate::model::{Rotation, Round, Settings, isometry};
use crate::physics::BodyState;
use crate::systems::bodies::{Bodies, BodiesMut};
use crate::systems::space::Space;

/// Entities in a space, with no rules running.
#[derive(Clone)]
pub struct Bench {
    pub content: Content,
    pub settings: Settings,
    pub clock: Clock,
    pub entities: Entities,
    pub space: Space,
    pub journal: Journal,
}

impl Bench {
    /// `sdl` defines the kinds and the rounds.
    pub fn new(sdl: &str) -> Self {
        Self::with(sdl, Settings::default())
    }

    pub fn with(sdl: &str, settings: Settings) -> Self {
        let content = Content::builder().sdl("bench.set", sdl).load().unwrap();
        let clock = Clock::at(0, settings.rate);
        Self {
            entities: Entities::new(settings.seed),
            space: Space::new(&settings.ground, &content.0),
            journal: Journal::new(&settings, clock, 0),
            content,
            settings,
            clock,
        }
    }

    /// Adds an entity that is named after its kind.
    pub fn place(&mut self, kind: &str, position: [f32; 3]) -> EntityId {
        self.place_as(kind, kind, position)
    }

    pub fn place_as(&mut self, name: &str, kind: &str, position: [f32; 3]) -> EntityId {
        let blueprint = self.content.0.blueprint(kind.into()).value.clone().unwrap();
        let state = BodyState::at(isometry(position.into(), Rotation::identity()));
        let id = self.entities.add(Birth::new(name, blueprint, state), None, self.clock).unwrap();
        for index in 0..self.entities[id].volumes.len() {
            self.space.refresh_solid(&mut self.entities, &self.content.0.laws, id, index);
        }
        id
    }

    pub fn round(&self, name: &str) -> Arc<Round> {
        self.content.0.round(&RoundName { name: name.into(), ammo: None }).value.clone().unwrap()
    }

    pub fn bodies<'a>(&'a mut self, bodies: &'a mut Bodies) -> BodiesMut<'a> {
        let Self { content, clock, entities, space, journal, .. } = self;
        BodiesMut { bodies, entities, space, journal, laws: &content.0.laws, clock: *clock }
    }

    pub fn tick(&mut self) {
        self.clock = Clock::at(self.clock.tick + 1, self.clock.rate);
    }
}
