//! Bodies: giving entities one, and following what the physics does with it.

use brisance_rules::vocabulary::Event;
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::entity::{Entity, Marks, Rare};
use super::parts::collider_plan;
use super::{Change, EntityId, Outcome, World};
use crate::geometry::{Motion, Solid, SolidId};
use crate::model::{Isometry, MAX_LENGTH, MAX_SPIN, Pose, Vec3};
use crate::physics::{BodyPlan, BodyState, MassProperties, Mobility, mass};

/// A vehicle starts moving above the one speed and stops below the other, in m/s.
const MOVING_SPEEDS: [f32; 2] = [0.5, 0.2];
/// A pillar that leans further has begun to fall: the cosine of 10 degrees.
const FALLING_LEAN: f32 = 0.985;
/// How fast a felled pillar starts to turn, in rad/s.
const TOPPLING_SPIN: f32 = 1.2;
/// What one of no mass weighs to others when the host moves it, or when it topples.
pub const STAND_IN_MASS: f32 = 100.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Traffic {
    /// The bodies that were awake in this tick, in order, each with its velocity before it.
    awake: Vec<(EntityId, Vec3)>,
    pub driving: Vec<EntityId>,
    /// Volumes that the scene has yet to be told of. It is empty whenever a rule runs.
    #[serde(skip)]
    poses: Vec<(SolidId, crate::geometry::Pose)>,
    /// Pieces that may still overlap what they came from.
    pub kin: Vec<EntityId>,
    /// Those that have moved or changed since their terrain and overlaps were looked at.
    pub stirred: Vec<EntityId>,
}

impl World {
    /// With `may_sleep`, one that stands on the ground as its kind is meant to needn't settle first.
    pub(super) fn add_body(&mut self, id: EntityId, may_sleep: bool) {
        let entity = &self.entities[id];
        let stand_in =
            || (entity.mobility == Mobility::Driven).then(|| mass::spread(STAND_IN_MASS, std::iter::empty()));
        let may_move = entity.mobility != Mobility::Frozen && entity.link.is_none() && !entity.is(Marks::DELETED);
        let Some(mass) = entity.mass.or_else(stand_in).filter(|_| may_move) else { return };
        let pose = self.unearthed(id, entity.state.pose);
        if pose != entity.state.pose {
            self.take_state(id, BodyState { pose, ..entity.state });
        }
        let entity = &self.entities[id];
        let (motion, state) = (entity.kind().motion, entity.state);
        let stands = || {
            self.surface
                .height(entity.position().into())
                .is_some_and(|ground| (entity.position().z - ground).abs() < 0.01)
        };
        let is_asleep = may_sleep
            && motion.starts_asleep
            && state.velocity == Vec3::zeros()
            && up(&state.pose).z > 0.999
            && stands();
        let plan = BodyPlan {
            owner: id.to_bits(),
            state,
            mass,
            is_driven: entity.mobility == Mobility::Driven,
            stays_upright: motion.stays_upright,
            is_asleep,
        };
        let is_tuned = entity.rare().gravity_scale.is_some() || entity.rare().damping > 0.0;
        self.entities[id].body = Some(self.physics.add_body(&plan));
        self.rejoin_family(id);
        if is_tuned {
            self.tune_body(id, |_| {});
        }
    }

    /// The caller refreshes the volumes afterwards.
    pub(super) fn remove_body(&mut self, id: EntityId) {
        let entity = &mut self.entities[id];
        let colliders = entity.volumes.iter_mut().filter_map(|volume| volume.collider.take());
        colliders.for_each(|collider| self.physics.remove_collider(collider));
        if let Some(body) = entity.body.take() {
            self.physics.set_family(body, None);
            self.physics.remove_body(body);
        }
        if entity.rare().speck.is_some() {
            entity.rare_mut().speck = None;
        }
    }

    pub(super) fn is_at_rest(&self) -> bool {
        let Traffic { awake, driving, stirred, .. } = &self.traffic;
        self.physics.is_still()
            && awake.is_empty()
            && stirred.is_empty()
            && !driving.iter().any(|&id| self.driven_velocity(id).is_some())
    }

    pub(super) fn move_bodies(&mut self) {
        self.physics.forget_paths();
        self.drive_bodies();
        self.release_kin();
        let mut awake = std::mem::take(&mut self.traffic.awake);
        // Those that fall asleep in this step have to be read once more.
        awake.retain(|&(id, _)| {
            self.entities
                .get(id)
                .is_some_and(|entity| entity.state.velocity != Vec3::zeros() || entity.state.spin != Vec3::zeros())
        });
        if !self.physics.is_still() {
            self.lend_fixtures();
            let (terrains, entities) = (self.terrains.clone(), &self.entities);
            let collider_of = |solid: &Solid| {
                collider_plan(&entities[EntityId::from_bits(solid.owner)], solid.owner, solid.volume, solid.flags)
            };
            let terrain = move |point| terrains.grip_at(point);
            self.physics.step(&mut self.scene, &collider_of, terrain, self.settings.parallel, &mut self.touches);
            awake.extend(self.physics.awake().map(|owner| (EntityId::from_bits(owner), Vec3::zeros())));
            awake.sort_unstable_by_key(|&(id, _)| id);
            awake.dedup_by_key(|&mut (id, _)| id);
        }
        awake.retain(|&(id, _)| self.entities.get(id).is_some_and(|entity| entity.body.is_some()));
        let mut debris = 0;
        for (id, velocity) in &mut awake {
            *velocity = self.entities[*id].state.velocity;
            debris += usize::from(self.entities[*id].is(Marks::DEBRIS));
            self.follow_body(*id);
        }
        self.update_scene();
        if debris > self.settings.debris_budget {
            self.retire_debris(awake.iter().map(|&(id, _)| id));
        }
        self.traffic.awake = awake;
    }

    fn follow_body(&mut self, id: EntityId) {
        let entity = &self.entities[id];
        let Some(body) = entity.body else { return };
        let mut state = self.physics.state(body);
        let is_lost =
            !state.pose.translation.vector.iter().chain(&state.pose.rotation.coords).all(|x| x.abs() <= MAX_LENGTH);
        if is_lost {
            // Falling on for ever would cost time, and at last precision.
            return self.set_mobility(id, Mobility::Frozen);
        }
        if let Some(limit) = entity.rare().speed_limit.filter(|&limit| state.velocity.norm() > limit) {
            state.velocity = state.velocity.cap_magnitude(limit);
            self.physics.set_state(body, &state);
        }
        self.note_state(id, state);
    }

    /// Moves an entity's volumes and riders to where `state` has it.
    pub(super) fn take_state(&mut self, id: EntityId, state: BodyState) {
        self.note_state(id, state);
        self.update_scene();
    }

    fn update_scene(&mut self) {
        self.scene.set_poses(&self.traffic.poses);
        self.traffic.poses.clear();
    }

    fn note_state(&mut self, id: EntityId, state: BodyState) {
        let entity = &mut self.entities[id];
        let from = std::mem::replace(&mut entity.state, state).pose;
        if from != state.pose {
            self.journal.mix_state(&state);
            self.level.shifted.extend(entity.is(Marks::CARRIES).then_some(id));
            self.journal.tell(|| Change::Moved { entity: id, from: Pose::of(&from), to: Pose::of(&state.pose) });
            for (volume, known) in entity.volumes.iter().zip(&entity.blueprint.kind.volumes) {
                self.traffic.poses.extend(volume.solid.map(|solid| (solid, (state.pose * known.pose).into())));
            }
        }
        self.stir(id);
        for index in 0..self.entities[id].riders.len() {
            let rider = self.entities[id].riders[index];
            let offset = self.entities[rider].link.as_ref().map(|link| link.offset).unwrap_or_default();
            self.note_state(rider, BodyState { pose: state.pose * offset, ..state });
        }
    }

    /// Puts an entity somewhere else, or gives it another speed.
    pub(super) fn set_state(&mut self, id: EntityId, mut state: BodyState) {
        let entity = &self.entities[id];
        let is_displaced = entity.state.pose != state.pose;
        let limit =
            |vector: Vec3, most| if vector.norm().is_finite() { vector.cap_magnitude(most) } else { Vec3::zeros() };
        // The limit is on each axis, as it is where a scenario gives a velocity.
        state.velocity = limit(state.velocity, f32::MAX).map(|speed| speed.clamp(-MAX_LENGTH, MAX_LENGTH));
        state.spin = limit(state.spin, MAX_SPIN);
        match entity.body {
            Some(body) => {
                if is_displaced {
                    state.pose = self.unearthed(id, state.pose);
                }
                self.physics.set_state(body, &state);
                self.take_state(id, state);
            }
            None if is_displaced => {
                self.remove_body(id);
                self.take_state(id, BodyState { pose: state.pose, ..BodyState::default() });
                self.refresh_volumes(id);
            }
            None => {}
        }
        self.scene_version += u64::from(is_displaced);
    }

    #[inline]
    pub(super) fn stir(&mut self, id: EntityId) {
        let entity = &mut self.entities[id];
        let blueprint = &entity.blueprint;
        let is_watched = self.sensors > 0 || !entity.overlaps.is_empty() || self.terrains.is_patchy();
        if (is_watched || blueprint.is_vehicle || blueprint.kind.motion.is_pillar) && !entity.is(Marks::STIRRED) {
            entity.marks.insert(Marks::STIRRED);
            self.traffic.stirred.push(id);
        }
    }

    /// Raises what follows from where entities now are, and how they move.
    pub(super) fn notice_changes_of_place(&mut self) {
        for id in std::mem::take(&mut self.traffic.stirred) {
            let Some(entity) = self.entities.get_mut(id) else { continue };
            entity.marks.remove(Marks::STIRRED);
            let outcome = self.review_terrain(id);
            self.survive(outcome);
            self.review_overlaps(id);
            self.review_motion(id);
        }
    }

    fn review_motion(&mut self, id: EntityId) {
        let entity = &mut self.entities[id];
        let BodyState { pose, velocity, spin } = entity.state;
        if entity.kind().motion.is_pillar
            && !entity.is(Marks::FALLEN)
            && up(&pose).z < FALLING_LEAN
            && spin.norm() > 0.05
        {
            entity.marks.insert(Marks::FALLEN);
            return self.emit(Event::FALLEN, &Context::of(id));
        }
        if !entity.blueprint.is_vehicle {
            return;
        }
        let (was_moving, was_overturned) = (entity.is(Marks::MOVING), entity.is(Marks::UPSIDE_DOWN));
        let (is_moving, is_overturned) =
            (velocity.xy().norm() > MOVING_SPEEDS[usize::from(was_moving)], up(&pose).z < 0.0);
        entity.marks.set(Marks::MOVING, is_moving);
        entity.marks.set(Marks::UPSIDE_DOWN, is_overturned);
        if is_moving != was_moving {
            let context =
                Context { value: Some(velocity.dot(&(pose.rotation * Vec3::x())).signum()), ..Context::of(id) };
            let events = if is_moving {
                [Event::MOVE_ON, Event::QUOTED_MOVE_ON, Event::STOP_OFF]
            } else {
                [Event::MOVE_OFF, Event::QUOTED_MOVE_OFF, Event::STOP_ON]
            };
            let count = if self.content.0.laws.raises_quoted_moves { events.len() } else { 1 };
            events[..count].iter().for_each(|&event| self.emit(event, &context));
        }
        if is_overturned && !was_overturned {
            self.emit(Event::UPSIDE_DOWN, &Context::of(id));
        }
    }

    /// The entities that a body has moved in this tick, with their riders.
    pub(super) fn moved_entities(&self) -> impl Iterator<Item = EntityId> {
        let bodies = self.traffic.awake.iter().filter_map(|&(id, _)| Some((id, self.entities.get(id)?)));
        bodies.flat_map(|(id, entity)| [id].into_iter().chain(entity.riders.iter().copied()))
    }

    /// How an entity, or what it rides on, has moved in this tick. It is empty if neither has.
    pub(super) fn path_of(&self, id: EntityId) -> &[Motion] {
        let carriers = std::iter::successors(Some(id), |&id| Some(self.entities.get(id)?.link.as_ref()?.carrier));
        self.physics.path(carriers.last().unwrap_or(id).to_bits())
    }

    /// Handlers of a contact want the speed that caused it, not what the solver has left.
    pub(super) fn velocity_before_contact(&self, id: EntityId) -> Vec3 {
        let before =
            self.traffic.awake.binary_search_by_key(&id, |&(id, _)| id).map(|index| self.traffic.awake[index].1);
        let now = self.entities[id].state.velocity;
        before.ok().filter(|before| before.norm() > now.norm()).unwrap_or(now)
    }

    pub(super) fn set_mobility(&mut self, id: EntityId, mobility: Mobility) {
        let entity = &mut self.entities[id];
        entity.marks.remove(Marks::RESTED);
        if entity.mobility != mobility && entity.mobility != Mobility::Driven && entity.mass.is_some() {
            entity.mobility = mobility;
            entity.state = BodyState { pose: entity.state.pose, ..BodyState::default() };
            self.remove_body(id);
            self.add_body(id, false);
            self.refresh_volumes(id);
        }
    }

    pub(super) fn allow_motion(&mut self, id: EntityId, on: bool) {
        self.set_mobility(id, if on { Mobility::Free } else { Mobility::Frozen });
    }

    pub(super) fn wake(&mut self, id: EntityId) {
        if self.entities[id].is(Marks::RESTED) {
            self.set_mobility(id, Mobility::Free);
        }
        self.entities[id].body.into_iter().for_each(|body| self.physics.wake(body));
    }

    pub(super) fn set_mass(&mut self, id: EntityId, mass: MassProperties) {
        let entity = &mut self.entities[id];
        entity.mass = Some(mass);
        entity.body.into_iter().for_each(|body| self.physics.set_mass(body, mass));
    }

    pub(super) fn set_gravity(&mut self, id: EntityId, gravity: f32) {
        let scale = if self.content.0.laws.gravity_is_a_multiple { gravity } else { gravity / self.settings.gravity };
        self.tune_body(id, |rare| {
            rare.gravity_scale = Some(if scale.is_finite() { scale.clamp(-1e3, 1e3) } else { 0.0 })
        });
    }

    pub(super) fn tune_body(&mut self, id: EntityId, change: impl FnOnce(&mut Rare)) {
        let entity = &mut self.entities[id];
        change(entity.rare_mut());
        if let Some(body) = entity.body {
            self.physics.set_gravity_scale(body, entity.rare().gravity_scale.unwrap_or(1.0));
            self.physics.set_linear_damping(body, entity.rare().damping);
        }
    }

    pub(super) fn topple(&mut self, context: &Context) -> Outcome {
        let (id, entity) = (context.target, &mut self.entities[context.target]);
        if entity.is(Marks::FALLEN | Marks::DELETED) {
            return Ok(());
        }
        entity.marks.insert(Marks::FALLEN);
        entity.rare_mut().stood = Some(entity.state.pose);
        let level = |way: Vec3| Vec3::new(way.x, way.y, 0.0).try_normalize(1e-4);
        let away = context
            .impact
            .and_then(|impact| level(entity.position() - impact.position).or_else(|| level(impact.direction)));
        let away = away.or_else(|| level(entity.dice.direction())).unwrap_or(Vec3::x());
        entity.mass = entity.mass.or_else(|| Some(mass::spread(STAND_IN_MASS, present_bulks(entity))));
        self.set_mobility(id, Mobility::Free);
        let entity = &self.entities[id];
        let spin = Vec3::z().cross(&away) * TOPPLING_SPIN;
        self.set_state(
            id,
            BodyState { spin, velocity: spin.cross(&(entity.centre() - entity.position())), ..entity.state },
        );
        self.fire(Event::FALLEN, context)
    }

    pub(super) fn stand_up(&mut self, id: EntityId) {
        let entity = &mut self.entities[id];
        entity.marks.remove(Marks::FALLEN);
        let upright =
            || crate::model::isometry(self.surface.lift(entity.position().into(), 0.0).into(), Default::default());
        let pose = entity.rare().stood.unwrap_or_else(upright);
        self.set_state(id, BodyState { pose, ..BodyState::default() });
        self.set_mobility(id, Mobility::Frozen);
    }
}

fn up(pose: &Isometry) -> Vec3 {
    pose.rotation * Vec3::z()
}

pub fn present_bulks(entity: &Entity) -> impl Iterator<Item = MassProperties> {
    entity.present_volumes().map(|index| entity.blueprint.bulks[index])
}
