//! Joints between bodies, wheels, and collision groups.

use brisance_rules::vocabulary::{CollisionGroups, CouplingDef};

use super::view::EntityRef;
use crate::actions::couplings;
use crate::entity::EntityId;
use crate::error::Error;
use crate::model::{Controls, MAX_WHEELS, Pose, Rotation, Vec3, Wheel, isometry};
use crate::world::World;

/// One wheel of a vehicle, to draw.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct WheelRef {
    /// As it was given.
    pub wheel: Wheel,
    /// The pose of its hub in the world's frame, sprung, steered and rolled. Its axle is along Y.
    pub pose: Pose,
    /// Whether it stood on something in the last step.
    pub is_on_ground: bool,
}

impl World {
    /// Joins an entity to another, or with `None` to the world, as the two now stand. The coupling takes the place of the
    /// entity's earlier one of that name.
    ///
    /// ```
    /// # use brisance::{Content, CouplingDef, CouplingSort, Pose, Settings, World};
    /// # let mut world = World::new(&Content::builder().library().load()?, Settings::default());
    /// let barrel = world.spawn("fuel_barrel", Pose::at([0.0, 0.0, 3.0]))?;
    /// let mut hook = CouplingDef::new(CouplingSort::Ball, [0.0, 0.0, 2.0]);
    /// hook.strength = Some(20_000.0);
    /// world.couple(barrel, "hook", None, &hook)?;
    /// world.step()?;
    /// assert_eq!(world.entity(barrel).unwrap().couplings().count(), 1);
    /// world.set_velocity(barrel, [0.0, 0.0, -50.0])?;
    /// world.step()?;
    /// assert_eq!(world.entity(barrel).unwrap().couplings().count(), 0);
    /// # Ok::<(), brisance::Error>(())
    /// ```
    pub fn couple(
        &mut self,
        entity: EntityId,
        name: &str,
        other: Option<EntityId>,
        definition: &CouplingDef,
    ) -> Result<(), Error> {
        [entity].into_iter().chain(other).try_for_each(|side| self.require_live(side))?;
        if let Some(flaw) = definition.flaw() {
            return Err(Error::of("bad-argument", format!("the coupling \"{name}\" {flaw}")));
        }
        Ok(couplings::couple(&mut self.sim, entity, name.into(), other, definition)?)
    }

    /// Undoes an entity's coupling of that name. Returns whether it had one.
    pub fn uncouple(&mut self, entity: EntityId, name: &str) -> Result<bool, Error> {
        self.require_live(entity)?;
        Ok(couplings::uncouple(&mut self.sim, entity, name.into(), None).is_some())
    }

    /// Chooses the entities that this one collides with. The ground, rounds, blasts and sensors take no notice.
    pub fn set_collision_groups(&mut self, entity: EntityId, groups: CollisionGroups) -> Result<(), Error> {
        self.require_live(entity).map(|()| couplings::set_collision_groups(&mut self.sim, entity, groups))
    }

    /// Puts a body on those wheels, or with none takes it off them. Its volumes still collide, so the wheels have to reach
    /// further down than those do.
    ///
    /// ```
    /// # use brisance::{Content, Controls, Pose, Settings, Wheel, World};
    /// # let mut world = World::new(&Content::builder().library().load()?, Settings::default());
    /// let tank = world.spawn("tank", Pose::at([0.0, 0.0, 0.2]))?;
    /// let wheels = [-2.0, 0.0, 2.0].map(|x| [-1.2, 1.2].map(|y| Wheel::new([x, y, 0.2], 0.4)));
    /// world.set_wheels(tank, wheels.as_flattened())?;
    /// let mut controls = Controls::default();
    /// controls.thrust = 2.0 * world.entity(tank).unwrap().mass().unwrap();
    /// world.set_controls(tank, controls)?;
    /// for _ in 0..60 {
    ///     world.step()?;
    /// }
    /// assert!((world.entity(tank).unwrap().velocity()[0] - 2.0).abs() < 0.2);
    /// # Ok::<(), brisance::Error>(())
    /// ```
    pub fn set_wheels(&mut self, entity: EntityId, wheels: &[Wheel]) -> Result<(), Error> {
        self.require_live(entity)?;
        let own = &self.sim.entities[entity];
        let why = if let Some(wheel) = wheels.iter().find(|wheel| !wheel.is_possible()) {
            format!("{wheel:?} needs a radius and a travel from 0.01 to 100 m, and a grip from 0 to 100")
        } else if wheels.len() > MAX_WHEELS {
            format!("a vehicle can have {MAX_WHEELS} wheels at most")
        } else if own.mass.is_none() {
            format!("`{}` has no mass, so it can't go on wheels", own.name)
        } else {
            self.sim.bodies_mut().set_wheels(entity, wheels);
            return Ok(());
        };
        Err(Error::of("bad-argument", why))
    }

    /// Drives a vehicle on its wheels until it is told otherwise. Its engine stops while its `chassis_work` is off.
    pub fn set_controls(&mut self, entity: EntityId, controls: Controls) -> Result<(), Error> {
        self.require_live(entity)?;
        if !controls.are_possible() {
            let why = format!("{controls:?} needs forces within 1e12, a brake of 0 or more, and steering within 90°");
            return Err(Error::of("bad-argument", why));
        }
        if self.sim.bodies_mut().set_controls(entity, controls) {
            return Ok(());
        }
        Err(Error::of(
            "bad-call",
            format!("`{}` has no wheels: call `set_wheels` first", self.sim.entities[entity].name),
        ))
    }
}

impl<'w> EntityRef<'w> {
    /// The name of each coupling that it has made, and the entity at its other end. `None` is the world.
    pub fn couplings(&self) -> impl Iterator<Item = (&'static str, Option<EntityId>)> + use<'w> {
        let (sim, id) = (&self.world.sim, self.id());
        let whole = sim.couplings.of(id).iter().filter(move |coupling| coupling.is_whole(id, &sim.entities));
        whole.map(|coupling| (coupling.name.as_str(), coupling.other))
    }

    /// The groups that it is in, and those that it collides with.
    pub fn collision_groups(&self) -> CollisionGroups {
        self.world.sim.bodies.physics.filter.groups(self.id().to_bits()).unwrap_or_default()
    }

    /// Its wheels, in the order in which they were given.
    pub fn wheels(&self) -> Vec<WheelRef> {
        let bodies = &self.world.sim.bodies;
        let Some(chassis) = bodies.chassis.get(&self.id()) else { return Vec::new() };
        let mut stances = self.entity.body.into_iter().flat_map(|body| bodies.physics.wheel_stances(body));
        let view = |&wheel: &Wheel| {
            let stance = stances.next().unwrap_or_default();
            let steering = if wheel.is_steered { chassis.controls.steering.to_radians() } else { 0.0 };
            let hub = Vec3::from(wheel.hub) + Vec3::z() * stance.lift;
            let pose = self.entity.state.pose * isometry(hub, Rotation::from_euler_angles(0.0, stance.roll, steering));
            WheelRef { wheel, pose: Pose::of(&pose), is_on_ground: stance.is_on_ground }
        };
        chassis.wheels.iter().map(view).collect()
    }
}
