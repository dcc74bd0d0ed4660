//! The world as a resource, and its step.

use std::collections::HashMap;

use bevy::prelude::*;
use brisance::{Change, EntityId};

/// Brisance's world, for commands and queries. It is there once the rules have loaded.
#[derive(Resource, Deref, DerefMut)]
pub struct Simulation {
    #[deref]
    world: brisance::World,
    pub(crate) entities: HashMap<EntityId, Entity>,
    /// Those that the last step has deleted. Its messages may still name them.
    pub(crate) departed: Vec<EntityId>,
}

/// One change of a tick. They come in order.
#[derive(Message, Clone, Debug, Deref)]
pub struct Happened(pub Change);

/// Rules that don't load, a kind that can't be spawned, or a rule that has run away. It is logged too.
#[derive(Message, Clone, Debug, Deref)]
pub struct Fault(pub brisance::Error);

impl Simulation {
    pub(crate) fn new(world: brisance::World) -> Self {
        Self { world, entities: HashMap::new(), departed: Vec::new() }
    }

    /// The Bevy entity that stands for one of Brisance's.
    pub fn bound(&self, id: EntityId) -> Option<Entity> {
        self.entities.get(&id).copied()
    }

    /// The world to read, and the bindings to change.
    pub(crate) fn parts(&mut self) -> (&brisance::World, &mut HashMap<EntityId, Entity>, &mut Vec<EntityId>) {
        (&self.world, &mut self.entities, &mut self.departed)
    }
}

impl Fault {
    pub(crate) fn unless<T>(result: Result<T, brisance::Error>, faults: &mut MessageWriter<Self>) -> Option<T> {
        result.inspect_err(|error| tracing::error!("{error}")).map_err(|error| faults.write(Self(error))).ok()
    }
}

pub(crate) fn step(
    mut simulation: ResMut<Simulation>,
    mut changes: MessageWriter<Happened>,
    mut faults: MessageWriter<Fault>,
) {
    let Simulation { world, entities, departed } = &mut *simulation;
    departed.drain(..).for_each(|id| _ = entities.remove(&id));
    Fault::unless(world.step(), &mut faults);
    world.take_warnings().iter().for_each(|warning| tracing::warn!("{warning}"));
    changes.write_batch(world.changes().iter().cloned().map(Happened));
}
