//! Lending fixed volumes to rapier only while a body is near them.
//!
//! Each of rapier's steps visits every collider that it has. With a town's walls in it, one
//! rolling barrel would cost as much as the town.

use brisance_rules::vocabulary::VolumeFlags;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{EntityId, World};
use crate::geometry::{Aabb, Vector};
use crate::model::Vec3;

/// In metres. Rapier needs what is within the first of a body; the sweep finds the rest of its way by itself.
/// It is given the second too, so that it needn't ask in every step.
const MARGINS: [f32; 2] = [0.05, 0.75];
/// Steps between two searches for fixtures that nothing needs any more.
const SWEEP_INTERVAL: u32 = 120;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Fixtures {
    lent: Vec<(EntityId, u32)>,
    /// Counts up to void every clearing.
    epoch: u32,
    steps: u32,
}

/// A ball in which rapier has all fixed volumes.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Clearing {
    centre: Vec3,
    radius: f32,
    epoch: u32,
}

impl Fixtures {
    /// A fixed volume has appeared, perhaps in a clearing.
    pub fn note_new(&mut self) {
        self.epoch = self.epoch.wrapping_add(1);
    }
}

impl World {
    /// Comes before each step of the physics.
    pub(super) fn lend_fixtures(&mut self) {
        self.fixtures.steps = (self.fixtures.steps + 1) % SWEEP_INTERVAL;
        let sweeps = self.fixtures.steps == 0 && !self.fixtures.lent.is_empty();
        if sweeps {
            self.fixtures.note_new();
        }
        let epoch = self.fixtures.epoch;
        let mut needed = Vec::new();
        for (owner, centre) in self.physics.places() {
            let Some(entity) = self.entities.get_mut(EntityId::from_bits(owner)) else { continue };
            let (known, radius) = (entity.clearing, entity.blueprint.reach + MARGINS[0]);
            if known.epoch == epoch && (centre - known.centre).norm() + radius <= known.radius {
                continue;
            }
            entity.clearing = Clearing { centre, radius: radius + MARGINS[1], epoch };
            let bounds = Aabb::from_half_extents(centre.into(), Vector::splat(entity.clearing.radius));
            let near = self.scene.within(bounds, VolumeFlags::CONTACT).filter(|solid| solid.owner != owner);
            let is_fixed =
                |(id, _): &(EntityId, u32)| self.entities[*id].body.is_none() && self.entities[*id].link.is_none();
            needed.extend(near.map(|solid| (EntityId::from_bits(solid.owner), solid.volume)).filter(is_fixed));
        }
        if sweeps {
            self.recall_fixtures(&needed.iter().copied().collect());
        }
        needed.retain(|&(id, volume)| self.entities[id].volumes[volume as usize].collider.is_none());
        needed.sort_unstable();
        needed.dedup();
        needed.iter().for_each(|&(id, volume)| self.add_collider(id, volume as usize));
        self.fixtures.lent.append(&mut needed);
    }

    /// One on which a sleeping body rests has to stay.
    fn recall_fixtures(&mut self, needed: &FxHashSet<(EntityId, u32)>) {
        self.fixtures.lent.retain(|&(id, volume)| {
            let fixed = self.entities.get_mut(id).filter(|entity| entity.body.is_none());
            let Some(state) = fixed.and_then(|entity| entity.volumes.get_mut(volume as usize)) else { return false };
            let is_idle = |collider: &mut _| !needed.contains(&(id, volume)) && !self.physics.is_touched(*collider);
            state.collider.take_if(is_idle).into_iter().for_each(|collider| self.physics.remove_collider(collider));
            state.collider.is_some()
        });
    }
}
