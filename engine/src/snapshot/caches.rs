//! What a world could do without, but would go on a little differently for: rapier's contacts and islands above all.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::actions::{Sim, riding, volumes};
use crate::entity::{EntityId, Marks};
use crate::geometry::Aabb;
use crate::physics::{Physics, SavedBody};
use crate::structure::Loads;
use crate::systems::bodies::Fixtures;

#[derive(Serialize, Deserialize)]
pub struct Caches<'w> {
    physics: Cow<'w, Physics>,
    fixtures: Cow<'w, Fixtures>,
    bounds: Option<Aabb>,
    loads: Vec<(EntityId, Cow<'w, Loads>)>,
}

impl<'w> Caches<'w> {
    pub fn of(sim: &'w Sim) -> Self {
        let loads = |(id, _)| Some((id, Cow::Borrowed(sim.structures.supports.get(id)?.loads.as_ref()?)));
        Self {
            physics: Cow::Borrowed(&sim.bodies.physics),
            fixtures: Cow::Borrowed(&sim.bodies.fixtures),
            bounds: sim.space.scene.bounds(),
            loads: sim.entities.iter().filter_map(loads).collect(),
        }
    }

    /// Returns whether they are this world's. If not, it is left as it was.
    pub fn install(self, sim: &mut Sim) -> bool {
        let Self { physics, fixtures, bounds, loads } = self;
        let owners =
            physics.bodies().map(|(owner, _)| owner).chain(physics.colliders().map(|(toucher, _)| toucher.owner));
        if !owners.map(EntityId::from_bits).all(|id| sim.entities.contains(id)) {
            return false;
        }
        for (owner, body) in physics.bodies() {
            sim.entities[EntityId::from_bits(owner)].body = Some(body);
        }
        for (toucher, collider) in physics.colliders() {
            let id = EntityId::from_bits(toucher.owner);
            match sim.entities[id].volumes.get_mut(toucher.volume as usize) {
                Some(volume) => volume.collider = Some(collider),
                None => sim.bodies.settings.entry(id).speck = Some(collider),
            }
        }
        for (id, loads) in loads {
            if let Some(support) = sim.structures.supports.get_mut(id) {
                support.loads = Some(loads.into_owned());
            }
        }
        sim.bodies.physics = physics.into_owned();
        sim.bodies.fixtures = fixtures.into_owned();
        sim.space.scene.set_bounds(bounds);
        true
    }
}

/// Does without caches. All bodies start awake: one that slept with no contacts wouldn't notice its support go.
pub fn rebuild_bodies(sim: &mut Sim, bodies: &[(EntityId, SavedBody)]) {
    let emerging = std::mem::take(&mut sim.bodies.emerging);
    for (id, saved) in bodies {
        sim.bodies_mut().add_body_in_place(*id, false);
        volumes::refresh_all(sim, *id);
        sim.entities[*id].body.into_iter().for_each(|body| sim.bodies.physics.restore_body(body, saved));
    }
    for &(id, _) in bodies {
        if sim.level.mounts.get(id).is_some() {
            riding::exclude_contacts(sim, id);
        }
    }
    sim.bodies.emerging = emerging;
    sim.bodies.fixtures.note_new();
    sim.bodies.fixtures.has_settled_rubble = sim.entities.iter().any(|(_, entity)| entity.is(Marks::RESTED));
}
