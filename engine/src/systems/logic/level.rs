//! All the state of a level's logic.

use brisance_rules::Symbol;
use nalgebra::Translation3;

use super::devices::Devices;
use super::gliders::Glider;
use super::layers::Layers;
use super::mail::Mail;
use super::mounts::{Mount, Mounts};
use super::movers::{MoverState, MoverStatus};
use super::poses::Poses;
use super::zones;
use super::zones::Ambience;
use crate::entity::{Entities, EntityId, Marks};
use crate::model::{Class, Isometry, Leg, Mover, Vec3};

const NOON: f32 = 12.0;

/// A level's messages, layers, logic objects and mounts.
#[derive(Clone, Default)]
pub struct Level {
    pub mail: Mail,
    pub layers: Layers,
    pub devices: Devices,
    pub mounts: Mounts,
    /// The name of the state that the level was last put into.
    pub state: Option<Symbol>,
    /// The hour of the day, once a message has set one. It doesn't advance by itself.
    pub hour: Option<f32>,
    /// The kinds of the world-start triggers that fire only once, and have fired.
    pub spent_world_starts: Vec<Symbol>,
    /// The movers that are under way. One that has stopped stays in the list until the next tick.
    pub active_movers: Vec<EntityId>,
    pub gliders: Vec<Glider>,
    /// The zones, oldest first.
    pub zones: Vec<EntityId>,
}

impl Level {
    /// Whether no message waits and nothing is under way.
    pub fn is_idle(&self) -> bool {
        self.mail.is_empty() && self.active_movers.is_empty() && self.gliders.is_empty()
    }

    /// Drops what is kept of an entity whose slot is freed.
    pub fn forget(&mut self, id: EntityId) {
        self.devices.forget(id);
        self.mounts.forget(id);
    }

    /// Takes in a new logic object. Returns whether its class has a state.
    pub fn install(&mut self, id: EntityId, class: &Class, pose: Isometry) -> bool {
        match class {
            Class::Thing | Class::Place { .. } => return false,
            Class::Zone(_) => self.zones.push(id),
            Class::Mover(_) => *self.devices.movers.entry(id) = MoverState::at(pose),
            _ => {}
        }
        true
    }

    /// The hour of the day, which is noon until a message sets it.
    pub fn hour_of_day(&self) -> f32 {
        self.hour.unwrap_or(NOON)
    }

    /// Whether a world-start trigger of that kind fires now. Notes that it has, if it does so `only_once`.
    pub fn start_world(&mut self, kind: Symbol, only_once: bool) -> bool {
        let fires = !self.spent_world_starts.contains(&kind);
        if fires && only_once {
            self.spent_world_starts.push(kind);
        }
        fires
    }

    /// Whether an entity is deleted or disabled, and so takes no signals.
    pub fn is_inert(&self, entities: &Entities, id: EntityId) -> bool {
        entities[id].is(Marks::DELETED) || self.devices.is_disabled(id)
    }

    /// Drops a layer with its zones. Returns whether there was such a layer.
    pub fn remove_layer(&mut self, entities: &Entities, name: Symbol) -> bool {
        let existed = self.layers.remove(name);
        if existed {
            self.zones.retain(|&id| entities.get(id).is_some_and(|zone| zone.layer != Some(name)));
        }
        existed
    }

    /// What the music, reverb and fog zones say of a point.
    pub fn ambience(&self, entities: &Entities, point: Vec3) -> Ambience {
        let in_force = self.zones.iter().filter(|&&id| entities.is_live(id) && !self.devices.is_disabled(id));
        zones::ambience(in_force.map(|&id| &entities[id]), point)
    }

    /// Sets a mover going on a leg.
    pub fn start_mover(&mut self, id: EntityId, mover: &Mover, leg: Leg) -> MoverStatus {
        if !self.active_movers.contains(&id) {
            self.active_movers.push(id);
        }
        self.devices.movers.entry(id).start(mover, leg)
    }

    /// The movers that are under way as a tick starts, in the order in which they are updated.
    pub fn movers_to_advance(&mut self, entities: &Entities) -> Vec<EntityId> {
        let states = &self.devices.movers;
        self.active_movers.retain(|&id| entities.is_live(id) && states.get(id).is_some_and(MoverState::is_moving));
        self.active_movers.sort_by_key(|&id| (self.layers.z_order(&entities[id]), entities[id].serial));
        self.active_movers.clone()
    }

    /// The `carriers` and all that rides on them, in the order in which they are updated.
    pub fn with_loads(&self, entities: &Entities, carriers: &[EntityId]) -> Vec<EntityId> {
        let mut all: Vec<_> = carriers.iter().flat_map(|&id| self.mounts.with_descendants(id)).collect();
        all.sort_unstable_by_key(|&id| (self.layers.z_order(&entities[id]), entities[id].serial));
        all.dedup();
        all
    }

    pub fn poses<'a>(&'a self, entities: &'a Entities) -> Poses<'a> {
        Poses { entities, mounts: &self.mounts, movers: &self.devices.movers }
    }

    /// Makes `id`, which has no parent, ride on `parent` from where it is. That ends a glide.
    pub fn mount(&mut self, entities: &Entities, id: EntityId, parent: EntityId) {
        let offset = entities[parent].state.pose.inv_mul(&self.poses(entities).base(id));
        self.mounts.attach(id, Mount { parent, offset });
        self.gliders.retain(|glider| glider.id != id);
    }

    /// Takes an entity off its parent, where it is. Returns whether it had one.
    pub fn dismount(&mut self, entities: &Entities, id: EntityId) -> bool {
        if self.mounts.get(id).is_none() {
            return false;
        }
        let base = self.poses(entities).base(id);
        self.set_home(id, base);
        self.mounts.detach(id);
        true
    }

    /// Moves an entity's path, and its place on its parent, so that they have it at `pose`.
    pub fn relocate(&mut self, entities: &Entities, id: EntityId, pose: Isometry) {
        let poses = self.poses(entities);
        let old_target = poses.target(id);
        let old_base = poses.base(id);
        let base = pose * old_target.inv_mul(&old_base);
        if let Some(mount) = self.mounts.get(id) {
            let mut offset = poses.target(mount.parent).inv_mul(&base);
            // Rounding errors would add up for an entity that is turned in every tick.
            offset.rotation.renormalize();
            let only_turns = old_target == old_base && pose.translation == old_target.translation;
            if only_turns {
                offset.translation = mount.offset.translation;
            }
            self.mounts.set_offset(id, offset);
        }
        self.set_home(id, base);
    }

    /// Starts a glide, in place of any that the entity was on.
    pub fn start_glide(&mut self, glider: Glider) {
        self.gliders.retain(|known| known.id != glider.id);
        self.gliders.push(glider);
    }

    /// Moves a gliding entity's path by `step`, and returns where the entity is to be.
    pub fn shift(&mut self, entities: &Entities, id: EntityId, step: Vec3) -> Isometry {
        let shift = Translation3::from(step);
        let pose = shift * self.poses(entities).target(id);
        if let Some(mover) = self.devices.movers.get_mut(id) {
            mover.home = shift * mover.home;
        }
        pose
    }

    fn set_home(&mut self, id: EntityId, home: Isometry) {
        if let Some(mover) = self.devices.movers.get_mut(id) {
            mover.home = home;
        }
    }
}
