//! One tick of the bodies: rapier's step, and what is done before and after it.

use std::mem::take;

use rapier3d::prelude::{Collider, PhysicsWorld};
use rustc_hash::FxHashSet;

use super::chips::stop_chips;
use super::hooks::{Finding, Hooks};
use super::surroundings::Surroundings;
use super::sweep::Sweep;
use super::touch::QUIET_SPEED;
use super::{BodyHandle, ColliderPlan, Grade, Physics, TerrainGrip, Touch, threads};
use crate::geometry::{Motion, Scene, Solid};
use crate::model::Vec3;

impl Physics {
    /// Advances one tick, and adds its impacts to `touches`, by pair and the hardest first.
    ///
    /// The scene is only read. `collider_of` gives the collider that one of its solids has, or would have.
    pub fn step(
        &mut self,
        scene: &mut Scene,
        collider_of: &(dyn Fn(&Solid) -> ColliderPlan + Sync),
        terrain: impl Fn(Vec3) -> [Option<f32>; 2] + Clone + Send + Sync + 'static,
        parallel: bool,
        touches: &mut Vec<Touch>,
    ) {
        self.is_stirred = false;
        self.note_hurled_chips();
        self.newcomers.clear();
        self.blows.clear();
        self.remove_doomed();

        let findings = if let Some(_permit) = threads::permit(parallel) {
            self.step_rapier(scene, &terrain)
        } else {
            self.step_rapier_alone(scene, terrain.clone())
        };
        let mut outweighed = Vec::new();
        let mut striking = FxHashSet::default();
        for finding in findings {
            match finding {
                Finding::Touch(touch) => touches.push(touch),
                Finding::Strikes(body) => _ = striking.insert(body),
                Finding::Outweighed { light, heavy } => {
                    outweighed.push(light);
                    // Rapier wouldn't stop it in time, if it is pressing the light one against a wall.
                    if self.is_under_way(heavy) && !self.bodies.are_one_heap([Some(light), Some(heavy)]) {
                        striking.insert(heavy);
                    }
                }
            }
        }
        self.release_drives();
        self.sweep(scene, collider_of, &terrain, &striking, parallel, touches);
        self.weigh_loads(outweighed.into_iter());
        self.finish_bodies();
        self.echoes.sift(touches, self.world.integration_parameters.dt);
    }

    fn remove_doomed(&mut self) {
        let PhysicsWorld { colliders, islands, bodies, soft_bodies, .. } = &mut self.world;
        for collider in self.doomed.0.drain(..) {
            let parent = colliders.get(collider).and_then(Collider::parent);
            let wakes = parent.is_some_and(|body| !self.bodies[body].is_dormant);
            colliders.remove(collider, islands, bodies, soft_bodies, wakes);
        }
        self.doomed.1.drain(..).for_each(|body| drop(self.world.remove_body(body)));
    }

    fn is_under_way(&self, handle: BodyHandle) -> bool {
        self.world.bodies[handle].linvel().length() >= QUIET_SPEED
    }

    fn step_rapier(&mut self, scene: &Scene, terrain: TerrainGrip) -> Vec<Finding> {
        let (sender, receiver) = crossbeam::channel::unbounded();
        let ground = self.ground_shape();
        let ground = ground.as_ref();
        let hooks = Hooks {
            surroundings: Surroundings { scene, ground, terrain, bodies: &self.bodies, filter: &self.filter },
            tick: self.tick(),
            reach: self.world.integration_parameters.prediction_distance(),
            findings: &sender,
        };
        self.world.step_with_events(&hooks, &());
        receiver.try_iter().collect()
    }

    /// That thread has to own what it reads, so all of it is handed over and back.
    fn step_rapier_alone(
        &mut self,
        scene: &mut Scene,
        terrain: impl Fn(Vec3) -> [Option<f32>; 2] + Send + Sync + 'static,
    ) -> Vec<Finding> {
        let (mut physics, own_scene) = (take(self), take(scene));
        let findings;
        (*self, *scene, findings) = threads::alone(move || {
            let findings = physics.step_rapier(&own_scene, &terrain);
            (physics, own_scene, findings)
        });
        findings
    }

    /// Notes the way that each body has gone, and has those that are fast or `striking` meet what is on it.
    fn sweep(
        &mut self,
        scene: &Scene,
        collider_of: &(dyn Fn(&Solid) -> ColliderPlan + Sync),
        terrain: TerrainGrip,
        striking: &FxHashSet<BodyHandle>,
        parallel: bool,
        touches: &mut Vec<Touch>,
    ) {
        let tick = self.tick();
        let (mut fast, mut brisk, mut chips) = (Vec::new(), Vec::new(), Vec::new());
        for (handle, body) in self.world.active_bodies() {
            let record = &self.bodies[handle];
            let motion =
                Motion::between([record.pose, record.entity_pose(body)], record.mass.local_com, body.angvel(), tick);
            let travel = record.travel(&motion, tick);
            if !(travel > 0.0 && travel.is_finite()) {
                continue;
            }
            self.paths.insert(record.owner, [motion].into());
            if striking.contains(&handle) {
                fast.push(handle);
            } else if record.is_fast(&motion, tick) {
                if record.is_gentle_chip() { &mut chips } else { &mut fast }.push(handle);
            } else if travel > self.bodies.least_safe_travel && record.grade == Grade::Whole {
                brisk.push(handle);
            }
        }
        if fast.is_empty() && brisk.is_empty() && chips.is_empty() {
            return;
        }
        let ground = self.ground_shape();
        let ground = ground.as_ref();
        let surroundings = Surroundings { scene, ground, terrain, bodies: &self.bodies, filter: &self.filter };
        let Self { world, paths, blows, .. } = self;
        fast.extend(stop_chips(&chips, world, paths, surroundings, parallel));
        Sweep { world, surroundings, collider_of, paths, touches, blows, fast: Default::default() }
            .run(&fast, &brisk, parallel);
    }

    fn finish_bodies(&mut self) {
        let awake: Vec<_> = self.world.islands.active_bodies().collect();
        for handle in awake {
            // The sweep may have struck it.
            self.end_dormancy(handle);
            if self.bodies[handle].is_loose {
                self.resist_rolling(handle);
                self.review_rest(handle);
            }
            let (body, record) = (&self.world.bodies[handle], &mut self.bodies[handle]);
            record.pose = record.entity_pose(body);
            record.gain = body.linvel() - record.velocity;
            record.velocity = body.linvel();
            record.was_shoved = false;
            record.was_posed = false;
            record.has_stale_mass = false;
        }
    }
}
