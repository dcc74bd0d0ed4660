//! Bodies and their colliders being made, changed and taken away.

use brisance_rules::vocabulary::VolumeFlags;

use super::colliders::{collider_plan, grip, meets, speck_plan};
use super::rubble::has_late_colliders;
use super::state::{BodiesMut, BodySettings, STAND_IN_MASS};
use crate::entity::{Entity, EntityId, Marks};
use crate::journal::{Property, Record};
use crate::model::{Isometry, MAX_LENGTH, MAX_SPIN, Vec3};
use crate::physics::{BodyPlan, BodyState, MassProperties, Mobility, mass};

/// The mass of an entity's body, if it is to have one.
fn body_mass(entity: &Entity) -> Option<MassProperties> {
    if entity.mobility == Mobility::Frozen || entity.link.is_some() || entity.is(Marks::DELETED) {
        return None;
    }
    let stand_in = || mass::spread(STAND_IN_MASS, std::iter::empty());
    entity.mass.or_else(|| (entity.mobility == Mobility::Driven).then(stand_in))
}

impl BodiesMut<'_> {
    /// Gives an entity a body, if it is to have one. With `may_sleep`, one that stands on the ground as its kind is meant
    /// to needn't settle first. The caller refreshes the volumes afterwards.
    pub fn add_body(&mut self, id: EntityId, may_sleep: bool) {
        let entity = &self.entities[id];
        if body_mass(entity).is_none() {
            return;
        }
        let pose = self.space.unearthed(entity, entity.state.pose);
        if pose != entity.state.pose {
            self.move_entity(id, BodyState { pose, ..entity.state });
        }
        self.add_body_in_place(id, may_sleep);
    }

    /// The same, but an entity that is in the ground stays there.
    pub fn add_body_in_place(&mut self, id: EntityId, may_sleep: bool) {
        let entity = &self.entities[id];
        let Some(mass) = body_mass(entity) else { return };
        let motion = entity.kind().motion;
        let is_asleep = may_sleep && motion.starts_asleep && !entity.is_rubble() && self.stands_still(entity);
        let plan = BodyPlan {
            owner: id.to_bits(),
            state: entity.state,
            mass,
            is_driven: entity.mobility == Mobility::Driven,
            stays_upright: motion.stays_upright,
            is_asleep,
            grade: entity.grade(),
        };
        self.entities[id].body = Some(self.bodies.physics.add_body(&plan));
        if is_asleep {
            self.bodies.fixtures.note_new();
        }
        self.filter_family(id);
        let settings = self.bodies.settings_of(id);
        if settings.gravity_scale.is_some() || settings.damping > 0.0 {
            self.tune(id, |_| {});
        }
    }

    fn stands_still(&self, entity: &Entity) -> bool {
        let is_level_with = |ground: f32| (entity.position().z - ground).abs() < 0.01;
        entity.state.velocity == Vec3::zeros()
            && entity.up().z > 0.999
            && self.space.surface.height(entity.position().into()).is_some_and(is_level_with)
    }

    /// Takes an entity's body and colliders away. The caller refreshes the volumes afterwards.
    pub fn remove_body(&mut self, id: EntityId) {
        let physics = &mut self.bodies.physics;
        let entity = &mut self.entities[id];
        if let Some(body) = entity.body.take() {
            physics.remove_body(body);
        }
        let colliders = entity.volumes.iter_mut().filter_map(|volume| volume.collider.take());
        colliders.for_each(|collider| physics.remove_collider(collider));
        if let Some(settings) = self.bodies.settings.get_mut(id) {
            settings.speck = None;
        }
    }

    /// Brings all of an entity's solids and colliders into line with its state.
    pub fn refresh_volumes(&mut self, id: EntityId) {
        (0..self.entities[id].volumes.len()).for_each(|index| self.refresh_volume(id, index));
        let entity = &self.entities[id];
        if let Some(body) = entity.body
            && (entity.present_volumes().next().is_none() || entity.stands_on_origin())
            && self.bodies.settings_of(id).speck.is_none()
        {
            self.bodies.settings.entry(id).speck = Some(self.bodies.physics.add_collider(speck_plan(id, entity)));
            // Nothing else would stop a ball from rolling on.
            self.bodies.physics.lock_rotation(body);
        }
        if self.entities[id].stands_on_origin() && !self.is_dormant(id) {
            self.review_sunken_limbs(id, true);
        }
        self.space.note_displaced(self.entities, id);
    }

    pub fn refresh_volume(&mut self, id: EntityId, index: usize) {
        let bearing = self.bearing_bounds(id, index);
        let in_force = self.space.refresh_solid(self.entities, self.laws, id, index);
        if !in_force.contains(VolumeFlags::CONTACT) {
            self.loosen_round(bearing);
        }
        let physics = &mut self.bodies.physics;
        let entity = &self.entities[id];
        let joined_later = entity.body.filter(|_| has_late_colliders(entity));
        joined_later.into_iter().for_each(|body| physics.rejoin(body));
        let meets = meets(entity, in_force);
        let mut collider = entity.volumes[index].collider;
        match collider {
            _ if !meets.things && !meets.ground => {
                collider.take().into_iter().for_each(|known| physics.remove_collider(known))
            }
            _ if joined_later.is_some() => {}
            Some(known) => physics.update_collider(known, grip(entity, Some(&entity.kind().volumes[index])), meets),
            None if entity.body.is_none() => self.bodies.fixtures.note_fixed(id, index),
            None => {
                collider =
                    self.space.solid(entity, index).map(|solid| physics.add_collider(collider_plan(entity, solid)))
            }
        }
        if std::mem::replace(&mut self.entities[id].volumes[index].collider, collider).is_some() && collider.is_none() {
            self.note_reshaped(id);
        }
    }

    /// Moves an entity's volumes and riders, but not its body.
    pub fn move_entity(&mut self, id: EntityId, state: BodyState) {
        self.space.move_entity(self.entities, self.journal, id, state);
    }

    /// Puts an entity somewhere else, or gives it another speed.
    pub fn set_state(&mut self, id: EntityId, mut state: BodyState) {
        self.end_rest(id);
        let entity = &self.entities[id];
        let is_displaced = entity.state.pose != state.pose;
        let limit =
            |vector: Vec3, most| if vector.norm().is_finite() { vector.cap_magnitude(most) } else { Vec3::zeros() };
        // The limit is on each axis, as it is where a scenario gives a velocity.
        state.velocity = limit(state.velocity, f32::MAX).map(|speed| speed.clamp(-MAX_LENGTH, MAX_LENGTH));
        state.spin = limit(state.spin, MAX_SPIN);
        if let Some(body) = entity.body {
            if is_displaced {
                state.pose = self.space.unearthed(entity, state.pose);
            }
            self.bodies.physics.set_state(body, &state);
            self.journal.write(self.entities, Record::Velocity(id, state.velocity, state.spin));
            self.move_entity(id, state);
        } else if is_displaced {
            self.loosen_what_it_bears(id);
            self.remove_body(id);
            self.move_entity(id, BodyState::at(state.pose));
            self.refresh_volumes(id);
        }
        if is_displaced {
            self.space.note_jump();
        }
    }

    /// Puts an entity there at once and at rest, unless it has been deleted.
    pub fn put(&mut self, id: EntityId, pose: Isometry) {
        if self.entities.is_live(id) {
            self.set_state(id, BodyState::at(pose));
        }
    }

    /// Has an entity be at `pose` after the next step. One that has a body pushes what is in its way.
    pub fn steer(&mut self, id: EntityId, pose: Isometry) {
        match self.entities[id].body {
            Some(body) => {
                self.bodies.physics.steer(body, pose);
                self.journal.write(self.entities, Record::Steered(id, pose));
            }
            None => self.put(id, pose),
        }
    }

    /// Freezes an entity or lets it go, unless it has no mass or is moved by the host.
    pub fn set_mobility(&mut self, id: EntityId, mobility: Mobility) {
        let entity = &mut self.entities[id];
        entity.marks.remove(Marks::RESTED);
        if entity.mobility != mobility && entity.mobility != Mobility::Driven && entity.mass.is_some() {
            self.force_mobility(id, mobility);
        }
    }

    /// Gives an entity a body of another sort, at rest.
    pub fn force_mobility(&mut self, id: EntityId, mobility: Mobility) {
        self.loosen_what_it_bears(id);
        self.replace_body(id, mobility);
    }

    pub(super) fn replace_body(&mut self, id: EntityId, mobility: Mobility) {
        let entity = &mut self.entities[id];
        entity.mobility = mobility;
        entity.state = BodyState::at(entity.state.pose);
        self.journal.write(self.entities, Record::Set(id, Property::Number("mobility", f64::from(mobility as u8))));
        self.remove_body(id);
        self.add_body(id, false);
        self.refresh_volumes(id);
    }

    pub fn wake(&mut self, id: EntityId) {
        self.end_rest(id);
        self.entities[id].body.into_iter().for_each(|body| self.bodies.physics.wake(body));
    }

    /// Changes an entity's gravity, damping or speed limit.
    pub fn tune(&mut self, id: EntityId, change: impl FnOnce(&mut BodySettings)) {
        self.end_rest(id);
        let settings = self.bodies.settings.entry(id);
        change(settings);
        if let Some(body) = self.entities[id].body {
            self.bodies.physics.set_gravity_scale(body, settings.gravity_scale.unwrap_or(1.0));
            self.bodies.physics.set_linear_damping(body, settings.damping);
        }
    }

    /// Has an entity drive at that velocity along X and Y. At zero it is let go.
    pub fn drive(&mut self, id: EntityId, velocity: [f32; 2]) {
        self.end_rest(id);
        self.journal.write(self.entities, Record::SetMoving(id));
        for speed in velocity {
            self.journal.write(self.entities, Record::Set(id, Property::Number("drive", speed.into())));
        }
        self.bodies.settings.entry(id).drive = (velocity != [0.0; 2]).then_some(velocity);
        if !self.bodies.driving.contains(&id) {
            self.bodies.driving.push(id);
        }
    }
}
