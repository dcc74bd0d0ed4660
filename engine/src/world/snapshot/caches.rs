//! What a world could do without, but would go on a little differently for: rapier's contacts and
//! islands above all.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::geometry::Range;
use crate::physics::{Habit, Physics};
use crate::structure::Loads;
use crate::world::fixtures::{Clearing, Fixtures};
use crate::world::{EntityId, World};

#[derive(Serialize, Deserialize)]
pub struct Caches<'w> {
    physics: Cow<'w, Physics>,
    fixtures: Fixtures,
    range: Range,
    /// In the order of the entities' slots.
    entities: Vec<(Clearing, Option<Loads>)>,
}

impl<'w> Caches<'w> {
    pub fn of(world: &'w World) -> Self {
        let entities = world
            .entities
            .values()
            .map(|entity| (entity.clearing, entity.support.as_ref().and_then(|support| support.loads.clone())));
        Self {
            physics: Cow::Borrowed(&world.physics),
            fixtures: world.fixtures.clone(),
            range: world.scene.range(),
            entities: entities.collect(),
        }
    }

    /// Returns whether they are this world's. If not, it is left as it was.
    pub fn install(self, world: &mut World) -> bool {
        let Self { physics, fixtures, range, entities } = self;
        let mut owners =
            physics.bodies().map(|(owner, _)| owner).chain(physics.colliders().map(|(toucher, _)| toucher.owner));
        if entities.len() != world.entities.len()
            || !owners.all(|owner| world.entities.contains_key(EntityId::from_bits(owner)))
        {
            return false;
        }
        drop(owners);
        for (owner, body) in physics.bodies() {
            world.entities[EntityId::from_bits(owner)].body = Some(body);
        }
        for (toucher, collider) in physics.colliders() {
            let entity = &mut world.entities[EntityId::from_bits(toucher.owner)];
            match entity.volumes.get_mut(toucher.volume as usize) {
                Some(volume) => volume.collider = Some(collider),
                None => entity.rare_mut().speck = Some(collider),
            }
        }
        for (entity, (clearing, loads)) in world.entities.values_mut().zip(entities) {
            entity.clearing = clearing;
            if let Some(support) = &mut entity.support {
                support.loads = loads;
            }
        }
        (world.physics, world.fixtures) = (physics.into_owned(), fixtures);
        world.scene.set_range(range);
        true
    }
}

impl World {
    /// Does without caches. All bodies start awake: one that slept with no contacts wouldn't notice its support go.
    pub(super) fn rebuild_bodies(&mut self, habits: &[(EntityId, Habit)]) {
        let kin = std::mem::take(&mut self.traffic.kin);
        for (id, habit) in habits {
            self.add_body(*id, false);
            self.refresh_volumes(*id);
            self.entities[*id].body.into_iter().for_each(|body| self.physics.resume_habit(body, habit));
        }
        self.traffic.kin = kin;
        self.fixtures.note_new();
    }
}
