//! Entities that ride on a parent, keeping their place on it.

use brisance_rules::source::Diagnostic;

use crate::model::{Class, Isometry, MAX_LENGTH, Vec3};
use crate::physics::{BodyState, Mobility};
use crate::world::entity::Marks;
use crate::world::{EntityId, Outcome, World};

const MAX_DEPTH: usize = 64;

impl World {
    /// The entity, its parent, and so on.
    pub(super) fn bearers(&self, id: EntityId) -> impl Iterator<Item = EntityId> + Clone {
        std::iter::successors(Some(id), |&id| self.entities[id].rare().mount.map(|(parent, _)| parent))
    }

    /// The entity, and all that rides on it.
    fn load_of(&self, id: EntityId) -> Vec<EntityId> {
        let (mut load, mut turn) = (vec![id], 0);
        while let Some(&bearer) = load.get(turn) {
            load.extend(&self.entities[bearer].rare().mounted);
            turn += 1;
        }
        load
    }

    pub(super) fn can_mount(&self, id: EntityId, parent: EntityId) -> bool {
        self.is_live(parent) && self.bearers(parent).all(|bearer| bearer != id)
    }

    /// With no parent, it gets off.
    pub(in crate::world) fn mount(&mut self, id: EntityId, parent: Option<EntityId>) -> Outcome {
        self.dismount(id);
        let Some(parent) = parent else { return Ok(()) };
        let height = self.load_of(id).last().map_or(0, |&top| self.bearers(top).count());
        if !self.can_mount(id, parent) || self.bearers(parent).count() + height > MAX_DEPTH {
            let [child, parent] = [id, parent].map(|id| &self.entities[id].name);
            let message = format!(
                "`{child}` can't ride on `{parent}`: that is gone, rides on it, or is {MAX_DEPTH} parents deep"
            );
            return Err(Diagnostic::error("bad-parent", message).into());
        }
        self.unlink(id)?;
        if self.is_live(id) && self.can_mount(id, parent) && self.entities[id].rare().mount.is_none() {
            let offset = self.entities[parent].state.pose.inv_mul(&self.base(id));
            self.entities[id].rare_mut().mount = Some((parent, offset));
            self.entities[parent].rare_mut().mounted.push(id);
            self.entities[parent].marks.insert(Marks::CARRIES);
            self.take_control(id, true);
        }
        Ok(())
    }

    pub(in crate::world) fn dismount(&mut self, id: EntityId) {
        let Some((parent, _)) = self.entities[id].rare().mount else { return };
        let base = self.base(id);
        let rare = self.entities[id].rare_mut();
        rare.mount = None;
        rare.device.iter_mut().for_each(|device| device.home = base);
        self.entities[parent].rare_mut().mounted.retain(|&child| child != id);
        self.take_control(id, false);
    }

    /// For an entity that is being deleted. Returns the children that have to go with it.
    pub(in crate::world) fn part_company(&mut self, id: EntityId) -> Vec<EntityId> {
        let mut children = self.entities[id].rare().mounted.clone();
        children.iter().chain([&id]).for_each(|&child| self.dismount(child));
        children.retain(|&child| self.entities[child].kind().logic.as_ref().is_some_and(|logic| logic.is_attachment));
        children
    }

    /// Makes a kinematic body of it, or gives it back to the physics.
    fn take_control(&mut self, id: EntityId, takes: bool) {
        let entity = &mut self.entities[id];
        if takes && entity.mobility != Mobility::Driven && !entity.kind().is_field()
            || !takes && entity.is(Marks::CARRIED)
        {
            let own = if entity.mass.is_some() && !entity.kind().motion.is_frozen {
                Mobility::Free
            } else {
                Mobility::Frozen
            };
            entity.marks.set(Marks::CARRIED, takes);
            entity.mobility = if takes { Mobility::Driven } else { own };
            entity.state = BodyState { pose: entity.state.pose, ..BodyState::default() };
            self.remove_body(id);
            self.add_body(id, false);
            self.refresh_volumes(id);
        }
    }

    /// Where it would be without a path of its own.
    fn base(&self, id: EntityId) -> Isometry {
        let entity = &self.entities[id];
        match (entity.rare().mount, &entity.rare().device, entity.kind().class()) {
            (Some((parent, offset)), ..) => self.aim(parent) * offset,
            (None, Some(device), Some(Class::Mover(_))) => device.home,
            _ => entity.state.pose,
        }
    }

    /// Where it is to be after this tick.
    pub(super) fn aim(&self, id: EntityId) -> Isometry {
        let base = self.base(id);
        self.entities[id].on_path(base).unwrap_or(base)
    }

    /// Moves it at once, and its path and its place on a parent with it.
    pub(super) fn relocate(&mut self, id: EntityId, pose: Isometry) {
        let base = pose * self.aim(id).inv_mul(&self.base(id));
        let mount = self.entities[id].rare().mount.map(|(parent, _)| (parent, self.aim(parent).inv_mul(&base)));
        let rare = self.entities[id].rare_mut();
        rare.mount = mount;
        rare.device.iter_mut().for_each(|device| device.home = base);
        self.put(id, pose);
    }

    /// Carries it so far, at that speed, through whatever is in the way.
    pub(super) fn glide(&mut self, id: EntityId, way: Vec3, speed: f32) -> Outcome {
        self.mount(id, None)?;
        self.take_control(id, true);
        self.level.gliding.retain(|&(other, ..)| other != id);
        self.level.gliding.push((id, way, speed));
        Ok(())
    }

    /// Sends those movers, and whatever has a reason to follow, to where they belong.
    pub(super) fn steer_all(&mut self, movers: &[EntityId]) {
        for (id, way, speed) in std::mem::take(&mut self.level.gliding) {
            let step = way.cap_magnitude(speed * self.tick_length());
            match self.is_live(id) {
                true if step != Vec3::zeros() => {
                    self.steer(id, nalgebra::Translation3::from(step) * self.entities[id].state.pose);
                    self.level.gliding.push((id, way - step, speed));
                }
                true => self.take_control(id, self.entities[id].rare().mount.is_some()),
                false => {}
            }
        }
        let mut shifted = std::mem::take(&mut self.level.shifted);
        shifted.retain(|&id| self.is_live(id));
        let riders = shifted.iter().flat_map(|&id| self.load_of(id).into_iter().skip(1));
        let mut all: Vec<_> = riders.chain(movers.iter().flat_map(|&id| self.load_of(id))).collect();
        all.sort_unstable_by_key(|&id| (self.z_order(id), self.entities[id].serial));
        all.dedup();
        all.into_iter().for_each(|id| self.steer(id, self.aim(id)));
    }

    fn steer(&mut self, id: EntityId, pose: Isometry) {
        let entity = &self.entities[id];
        match entity.body {
            _ if pose == entity.state.pose || !pose.translation.vector.iter().all(|x| x.abs() <= MAX_LENGTH) => {}
            Some(body) => self.physics.steer(body, pose),
            None => self.put(id, pose),
        }
    }
}
