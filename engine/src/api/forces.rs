//! Pushing and spinning rigid bodies. What has no mass, is frozen or rides on something takes no notice.

use crate::entity::{EntityId, within_reach};
use crate::error::Error;
use crate::journal::{Property, Record};
use crate::model::Vec3;
use crate::physics::{BodyState, Mobility};
use crate::world::World;

/// In newtons, newton metres or newton seconds. It is far more than any body could take, and far from overflowing.
const GREATEST: f32 = 1e15;

fn checked(vector: [f32; 3]) -> Result<Vec3, Error> {
    if vector.iter().all(|part| part.abs() <= GREATEST) {
        return Ok(vector.into());
    }
    Err(Error::of("bad-argument", format!("{vector:?} has a figure that is beyond {GREATEST:e}, or no number")))
}

impl World {
    /// Has a force act throughout the next step, in newtons: at that point of the world, or else at the centre of mass.
    ///
    /// ```
    /// # use brisance::{Content, Pose, Settings, World};
    /// # let mut world = World::new(&Content::builder().library().load()?, Settings::default());
    /// let barrel = world.spawn("fuel_barrel", Pose::at([0.0, 0.0, 5.0]))?;
    /// let weight = 9.81 * world.entity(barrel).unwrap().mass().unwrap();
    /// for _ in 0..60 {
    ///     world.apply_force(barrel, [0.0, 0.0, weight], None)?;
    ///     world.step()?;
    /// }
    /// assert!((world.entity(barrel).unwrap().pose().position[2] - 5.0).abs() < 0.01);
    /// # Ok::<(), brisance::Error>(())
    /// ```
    pub fn apply_force(&mut self, entity: EntityId, force: [f32; 3], point: Option<[f32; 3]>) -> Result<(), Error> {
        self.require_live(entity)?;
        let (force, centre) = (checked(force)?, self.sim.entities[entity].centre());
        let lever = point.map(within_reach).transpose()?.map_or(Vec3::zeros(), |point| point - centre);
        self.exert(entity, force, lever.cross(&force));
        Ok(())
    }

    /// Has a torque act throughout the next step, in newton metres about the world's axes.
    pub fn apply_torque(&mut self, entity: EntityId, torque: [f32; 3]) -> Result<(), Error> {
        self.require_live(entity)?;
        checked(torque).map(|torque| self.exert(entity, Vec3::zeros(), torque))
    }

    /// Strikes it at once, in newton seconds: at that point of the world, or else at the centre of mass.
    pub fn apply_impulse(&mut self, entity: EntityId, impulse: [f32; 3], point: Option<[f32; 3]>) -> Result<(), Error> {
        self.require_live(entity)?;
        let (impulse, point) = (checked(impulse)?, point.map(within_reach).transpose()?);
        if let Some(mass) = self.sim.entities[entity].mass {
            self.sim.bodies_mut().push(entity, impulse / mass.mass(), point);
        }
        Ok(())
    }

    /// Gives it that spin, in rad/s about the world's axes. One that stays upright doesn't turn.
    pub fn set_angular_velocity(&mut self, entity: EntityId, spin: [f32; 3]) -> Result<(), Error> {
        self.require_live(entity)?;
        let spin = within_reach(spin)?;
        if self.free_to_move(entity) && !self.sim.entities[entity].kind().motion.stays_upright {
            let state = BodyState { spin, ..self.sim.entities[entity].state };
            self.sim.bodies_mut().set_state(entity, state);
        }
        Ok(())
    }

    fn exert(&mut self, entity: EntityId, force: Vec3, torque: Vec3) {
        if let Some(body) = self.free_to_move(entity).then(|| self.sim.entities[entity].body).flatten() {
            self.sim.bodies.physics.exert(body, force, torque);
            for &part in force.iter().chain(&torque) {
                self.sim.write(Record::Set(entity, Property::Number("force", part.into())));
            }
        }
    }

    /// Rubble that has been put to rest is free again from now on.
    fn free_to_move(&mut self, entity: EntityId) -> bool {
        self.sim.bodies_mut().wake(entity);
        let entity = &self.sim.entities[entity];
        entity.mobility == Mobility::Free && entity.body.is_some()
    }
}
