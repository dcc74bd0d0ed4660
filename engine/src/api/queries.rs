//! Questions about where things are. They see every change at once, even within a tick.

use brisance_rules::vocabulary::VolumeFlags;

use crate::entity::{EntityId, Marks};
use crate::geometry::{Form, Solid, Vector};
use crate::model::{Pose, Shape, checked_vector};
use crate::systems::logic::Ambience;
use crate::systems::space::Hit;
use crate::systems::space::Obstacle;
use crate::world::World;

/// A round on its way, to be drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RoundInFlight {
    /// The name of its round, or of its weapon.
    pub round: &'static str,
    /// Where it is after the last step.
    pub position: [f32; 3],
    /// In m/s.
    pub velocity: [f32; 3],
    /// Who has fired it.
    pub shooter: Option<EntityId>,
}

impl World {
    /// The rounds that are in the air, oldest first.
    pub fn rounds(&self) -> impl Iterator<Item = RoundInFlight> {
        self.sim.rounds.flights.iter().map(|flight| RoundInFlight {
            round: flight.round.name.as_str(),
            position: flight.position.into(),
            velocity: flight.velocity.into(),
            shooter: flight.shooter,
        })
    }

    /// The first volume with one of `flags`, or the ground, that the line from `from` to `to` enters.
    /// The volumes of `ignored` don't count.
    ///
    /// ```
    /// # use brisance::{Content, Pose, Settings, VolumeFlags, World};
    /// # let mut world = World::new(&Content::builder().load()?, Settings::default());
    /// world.spawn("soldier", Pose::at([5.0, 0.0, 0.0]))?;
    /// let hit = world.cast_ray([0.0, 0.0, 1.65], [9.0, 0.0, 1.65], VolumeFlags::BULLET, &[]).unwrap();
    /// assert_eq!(hit.volume, Some("head"));
    /// # Ok::<(), brisance::Error>(())
    /// ```
    pub fn cast_ray(&self, from: [f32; 3], to: [f32; 3], flags: VolumeFlags, ignored: &[EntityId]) -> Option<Hit> {
        self.sim.space.cast_ray(
            &self.sim.entities,
            [checked_vector(from).ok()?, checked_vector(to).ok()?],
            flags,
            ignored,
        )
    }

    /// The first volume with one of `flags` that `shape` touches on its way from `from` to `to`.
    /// The ground doesn't count: see [`Self::ground_height`].
    pub fn cast_shape(
        &self,
        shape: &Shape,
        from: Pose,
        to: [f32; 3],
        flags: VolumeFlags,
        ignored: &[EntityId],
    ) -> Option<Hit> {
        let probe = probe(shape, from)?;
        let travel = Vector::from(checked_vector(to).ok()?) - probe.pose.translation;
        self.sim.space.cast_solid(&self.sim.entities, &probe, travel, flags, ignored)
    }

    /// The volumes with one of `flags` that `shape` overlaps, by entity and name.
    pub fn overlapping(&self, shape: &Shape, pose: Pose, flags: VolumeFlags) -> Vec<(EntityId, &'static str)> {
        let Some(probe) = probe(shape, pose) else { return Vec::new() };
        let others = self.sim.space.scene.within(probe.bounds(), flags).filter(|other| probe.intersects(other));
        let mut found: Vec<_> = others.map(|other| (EntityId::from_bits(other.owner), other.volume as usize)).collect();
        found.sort_unstable();
        found.into_iter().map(|(id, index)| (id, self.sim.entities[id].kind().volumes[index].name.as_str())).collect()
    }

    /// Whether no hill and no `visible` volume stands between two points.
    pub fn has_line_of_sight(&self, from: [f32; 3], to: [f32; 3], ignored: &[EntityId]) -> bool {
        self.cast_ray(from, to, VolumeFlags::VISIBLE, ignored).is_none()
    }

    /// The height of the ground at a point, if there is a ground.
    pub fn ground_height(&self, [x, y]: [f32; 2]) -> Option<f32> {
        self.sim.space.surface.height(checked_vector([x, y, 0.0]).ok()?.into())
    }

    /// The areas, and the footprints of the `obstacle` volumes, that `area` hasn't switched off.
    pub fn obstacles(&self) -> Vec<Obstacle> {
        let standing =
            self.sim.entities.iter().filter(|(_, entity)| !entity.is(Marks::DELETED) && entity.link.is_none());
        standing.flat_map(|(id, entity)| self.sim.space.obstacles(id, entity)).collect()
    }

    /// What the music, reverb and fog zones say of a point. Where zones overlap, their weights are
    /// shared out, and a default zone has what they leave.
    pub fn ambience(&self, point: [f32; 3]) -> Ambience {
        self.sim.level.ambience(&self.sim.entities, point.into())
    }
}

/// A shape that isn't sound meets nothing.
fn probe(shape: &Shape, pose: Pose) -> Option<Solid> {
    let pose = shape.check().and_then(|()| pose.checked()).ok()?;
    Some(Solid::probe(Form::new(shape), pose.into()))
}
