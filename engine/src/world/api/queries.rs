//! Questions about where things are. They see every change at once, even within a tick.

use brisance_rules::vocabulary::{Side, VolumeFlags};
use rapier3d::parry::bounding_volume::BoundingVolume;

use crate::ballistics::{Face, faces_along};
use crate::geometry::{Form, Solid, Vector};
use crate::model::{Pose, Shape, Vec3, checked_vector, place};
use crate::world::entity::Marks;
use crate::world::{EntityId, World};

/// Where a ray or a shape meets something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// `None` for the ground.
    pub entity: Option<EntityId>,
    /// The name of its volume.
    pub volume: Option<&'static str>,
    /// In metres from the start.
    pub distance: f32,
    /// On the surface that was met.
    pub point: [f32; 3],
    /// Of that surface, pointing out of it.
    pub normal: [f32; 3],
    /// For a ray and a volume: the side whose armour would count.
    pub side: Option<Side>,
}

/// Ground that a path finder has to keep out of.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Obstacle {
    /// Whose it is.
    pub entity: EntityId,
    /// The name of the area or the volume.
    pub name: &'static str,
    /// Its corners in the world's X and Y, in order.
    pub outline: Vec<[f32; 2]>,
}

impl World {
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
        let (from, to) = checked_vector(from).ok().zip(checked_vector(to).ok())?;
        let direction = (to - from).try_normalize(1e-9)?;
        let ground = self.surface.cast(from.into(), direction.into(), (to - from).norm());
        let length = ground.map_or((to - from).norm(), |(distance, _)| distance);
        let faces = faces_along(&self.scene, from, direction, [0.0, length], flags, None);
        let is_met = |id| {
            !ignored.contains(&id) && (flags.contains(VolumeFlags::OVERLAP) || !self.entities[id].kind().is_field())
        };
        let is_open = |face: &Face| {
            let point = from + direction * face.crossing.distance;
            !flags.contains(VolumeFlags::HOLE)
                && self.is_in_hole(EntityId::from_bits(face.owner), face.volume as usize, point)
        };
        let mut entries = faces.into_iter().filter(|face| face.crossing.is_entry);
        let entry = entries.find(|face| is_met(EntityId::from_bits(face.owner)) && !is_open(face));
        let sides = |face: &Face| {
            self.entities[EntityId::from_bits(face.owner)].kind().volumes[face.volume as usize].traits.sides
        };
        let hit = |distance: f32, normal: Vector| ground_hit(distance, (from + direction * distance).into(), normal);
        let on_volume = entry.map(|face| Hit {
            side: Some(sides(&face).of(face.crossing.side)),
            ..self.on_volume(hit(face.crossing.distance, face.crossing.normal), face.owner, face.volume)
        });
        on_volume.or_else(|| ground.map(|(distance, normal)| hit(distance, normal)))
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
        let swept = probe.bounds().merged(&probe.bounds().translated(travel));
        let others =
            self.scene.within(swept, flags).filter(|other| !ignored.contains(&EntityId::from_bits(other.owner)));
        let touches = others.filter_map(|other| Some((probe.sweep(travel, other)?, other.owner, other.volume)));
        let ((share, point, normal), owner, volume) =
            touches.min_by_key(|((share, ..), owner, volume)| (share.to_bits(), *owner, *volume))?;
        Some(self.on_volume(ground_hit(share * travel.length(), point, normal), owner, volume))
    }

    /// The volumes with one of `flags` that `shape` overlaps, by entity and name.
    pub fn overlapping(&self, shape: &Shape, pose: Pose, flags: VolumeFlags) -> Vec<(EntityId, &'static str)> {
        let Some(probe) = probe(shape, pose) else { return Vec::new() };
        let others = self.scene.within(probe.bounds(), flags).filter(|other| probe.intersects(other));
        let mut found: Vec<_> = others.map(|other| (EntityId::from_bits(other.owner), other.volume as usize)).collect();
        found.sort_unstable();
        found.into_iter().map(|(id, index)| (id, self.entities[id].kind().volumes[index].name.as_str())).collect()
    }

    /// Whether no hill and no `visible` volume stands between two points.
    pub fn has_line_of_sight(&self, from: [f32; 3], to: [f32; 3], ignored: &[EntityId]) -> bool {
        self.cast_ray(from, to, VolumeFlags::VISIBLE, ignored).is_none()
    }

    /// The height of the ground at a point, if there is a ground.
    pub fn ground_height(&self, [x, y]: [f32; 2]) -> Option<f32> {
        self.surface.height(checked_vector([x, y, 0.0]).ok()?.into())
    }

    /// The areas, and the footprints of the `obstacle` volumes, that `area` hasn't switched off.
    pub fn obstacles(&self) -> Vec<Obstacle> {
        let mut obstacles = Vec::new();
        for (id, entity) in
            self.entities.iter().filter(|(_, entity)| !entity.is(Marks::DELETED) && entity.link.is_none())
        {
            let areas = entity.kind().areas.iter().map(|area| {
                (
                    area.name,
                    area.outline
                        .iter()
                        .map(|&[x, y]| place(&entity.state.pose, Vec3::new(x, y, 0.0)).xy().into())
                        .collect(),
                )
            });
            let solids = entity
                .volumes
                .iter()
                .zip(&entity.kind().volumes)
                .filter_map(|(state, volume)| Some((volume.name, self.scene.get(state.solid?))));
            let footprints = solids
                .filter(|(_, solid)| solid.flags.contains(VolumeFlags::OBSTACLE))
                .map(|(name, solid)| (name, solid.footprint()));
            let open = areas.chain(footprints).filter(|(name, _)| !entity.rare().closed_areas.contains(*name));
            obstacles.extend(open.map(|(name, outline)| Obstacle { entity: id, name: name.as_str(), outline }));
        }
        obstacles
    }

    pub(in crate::world) fn sees(&self, seer: EntityId, seen: EntityId) -> bool {
        let [from, to] =
            [seer, seen].map(|id| Vec3::from(self.surface.lift(self.entities[id].middle().into(), 0.01)).into());
        seer != seen && self.is_live(seen) && self.has_line_of_sight(from, to, &[seer, seen])
    }

    fn on_volume(&self, hit: Hit, owner: u64, volume: u32) -> Hit {
        let id = EntityId::from_bits(owner);
        Hit { entity: Some(id), volume: Some(self.entities[id].kind().volumes[volume as usize].name.as_str()), ..hit }
    }
}

fn ground_hit(distance: f32, point: Vector, normal: Vector) -> Hit {
    Hit { entity: None, volume: None, distance, point: point.into(), normal: normal.into(), side: None }
}

/// A shape that isn't sound meets nothing.
fn probe(shape: &Shape, pose: Pose) -> Option<Solid> {
    let pose = shape.check().and_then(|()| pose.checked()).ok()?;
    Some(Solid {
        form: Form::new(shape),
        pose: pose.into(),
        flags: VolumeFlags::all(),
        absorption: 0.0,
        owner: 0,
        volume: 0,
    })
}
