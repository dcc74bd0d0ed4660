//! Entities that ride on a parent, keeping their place on it.

use brisance_rules::source::Diagnostic;
use nalgebra::{Translation3, UnitQuaternion};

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
            self.level.gliding.retain(|&(other, ..)| other != id);
            self.take_control(id, true);
            self.filter_contacts(id);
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
        self.filter_contacts(id);
    }

    /// Lets `id` and its load pass through what they ride on. A child is kinematic, so it would hold its parent fast.
    fn filter_contacts(&mut self, id: EntityId) {
        let root = self.bearers(id).last().unwrap_or(id);
        let family = self.entities[root].rare().family;
        for member in self.load_of(id) {
            let Some(body) = self.entities[member].body else { continue };
            if member == root {
                self.physics.set_family(body, family.map(EntityId::to_bits));
            } else {
                self.entities[member].rare_mut().family = None;
                self.physics.set_family(body, Some(family.unwrap_or(root).to_bits()));
            }
        }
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
        let needs_body = entity.mass.is_some() || !entity.kind().is_field();
        if takes && entity.mobility != Mobility::Driven && needs_body || !takes && entity.is(Marks::CARRIED) {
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
        let only_turns = self.aim(id) == self.base(id) && pose.translation == self.aim(id).translation;
        let mount = self.entities[id].rare().mount.map(|(parent, before)| {
            let mut offset = self.aim(parent).inv_mul(&base);
            // Rounding would add up for one that turns in every tick.
            offset.rotation.renormalize();
            if only_turns {
                offset.translation = before.translation;
            }
            (parent, offset)
        });
        let rare = self.entities[id].rare_mut();
        rare.mount = mount;
        rare.device.iter_mut().for_each(|device| device.home = base);
        self.put(id, pose);
        self.carry_load(id);
    }

    /// Puts the children of all that has moved in this tick exactly where they belong.
    pub(in crate::world) fn carry_children(&mut self) {
        self.level.shifted.sort_unstable();
        self.level.shifted.dedup();
        for id in self.level.shifted.clone() {
            if self.is_live(id) {
                self.carry_load(id);
            }
        }
    }

    /// Puts all that rides on `id` where it belongs, at once.
    pub(in crate::world) fn carry_load(&mut self, id: EntityId) {
        for child in self.load_of(id).into_iter().skip(1) {
            let pose = self.aim(child);
            let state = self.entities[child].state;
            if pose != state.pose && is_in_the_world(&pose) {
                self.set_state(child, BodyState { pose, ..state });
            }
        }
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
        let mut carriers = std::mem::take(&mut self.level.shifted);
        let mut all: Vec<_> = movers.iter().flat_map(|&id| self.load_of(id)).collect();
        all.sort_unstable_by_key(|&id| (self.z_order(id), self.entities[id].serial));
        all.dedup();
        all.into_iter().for_each(|id| self.steer(id, self.aim(id)));
        self.advance_gliders();
        carriers.sort_unstable();
        carriers.dedup();
        for id in carriers {
            if self.is_live(id) {
                self.lead_children(id);
            }
        }
    }

    fn advance_gliders(&mut self) {
        for (id, way, speed) in std::mem::take(&mut self.level.gliding) {
            if !self.is_live(id) {
                continue;
            }
            let step = way.cap_magnitude(speed * self.tick_length());
            if step == Vec3::zeros() {
                self.take_control(id, self.entities[id].rare().mount.is_some());
                continue;
            }
            let shift = Translation3::from(step);
            let pose = shift * self.aim(id);
            self.entities[id].rare_mut().device.iter_mut().for_each(|device| device.home = shift * device.home);
            self.steer(id, pose);
            self.steer_children(id, pose);
            self.level.gliding.push((id, way - step, speed));
        }
    }

    /// Only the step shows where a free body goes. Its children are sent to where it is heading, so that they
    /// strike what is in their way at their true speed, and [`Self::carry_children`] makes up the difference.
    fn lead_children(&mut self, id: EntityId) {
        let entity = &self.entities[id];
        if entity.mobility != Mobility::Free {
            return;
        }
        let BodyState { mut pose, velocity, spin } = entity.state;
        let turn = UnitQuaternion::from_scaled_axis(spin * self.tick_length());
        pose.append_rotation_wrt_point_mut(&turn, &entity.centre().into());
        pose.translation.vector += velocity * self.tick_length();
        self.filter_contacts(id);
        self.steer_children(id, pose);
    }

    /// Has the bodies that ride on `id` keep up with it as it goes to `pose` in the next step.
    pub(in crate::world) fn steer_children(&mut self, id: EntityId, pose: Isometry) {
        for child in self.entities[id].rare().mounted.clone() {
            let entity = &self.entities[child];
            let Some((_, offset)) = entity.rare().mount else { continue };
            let own = entity.on_path(pose * offset).unwrap_or(pose * offset);
            if entity.body.is_some() {
                self.steer(child, own);
            }
            self.steer_children(child, own);
        }
    }

    fn steer(&mut self, id: EntityId, pose: Isometry) {
        let entity = &self.entities[id];
        match entity.body {
            _ if pose == entity.state.pose || !is_in_the_world(&pose) => {}
            Some(body) => self.physics.steer(body, pose),
            None => self.put(id, pose),
        }
    }
}

fn is_in_the_world(pose: &Isometry) -> bool {
    pose.translation.vector.iter().all(|x| x.abs() <= MAX_LENGTH)
}
