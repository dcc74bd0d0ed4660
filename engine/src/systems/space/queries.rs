//! Questions about where things are. They see every change at once, even within a tick.

use brisance_rules::vocabulary::{Side, VolumeFlags};

use super::solids::Space;
use crate::ballistics::{Face, faces_along};
use crate::entity::{Entities, Entity, EntityId};
use crate::geometry::{BoundingVolume, Solid, Vector};
use crate::model::{Vec3, place};

/// A hole that is flush with its wall still opens it, by this margin in metres.
const HOLE_MARGIN: f32 = 1e-3;

/// Where a ray or a shape meets something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The entity that was met, or `None` for the ground.
    pub entity: Option<EntityId>,
    /// The name of the volume that was met.
    pub volume: Option<&'static str>,
    /// The [index](crate::VolumeRef::index) of that volume.
    pub volume_index: Option<usize>,
    /// The distance from the start, in metres.
    pub distance: f32,
    /// The point on the surface that was met.
    pub point: [f32; 3],
    /// The normal of that surface, pointing out of it.
    pub normal: [f32; 3],
    /// For a ray and a volume: the side whose armour would count.
    pub side: Option<Side>,
}

/// Ground that a path finder has to keep out of.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Obstacle {
    /// The entity that it belongs to.
    pub entity: EntityId,
    /// The name of the area or the volume.
    pub name: &'static str,
    /// Its corners in the world's X and Y, in order.
    pub outline: Vec<[f32; 2]>,
}

impl Hit {
    fn on_ground(distance: f32, point: Vector, normal: Vector) -> Self {
        Self {
            entity: None,
            volume: None,
            volume_index: None,
            distance,
            point: point.into(),
            normal: normal.into(),
            side: None,
        }
    }

    fn on_volume(self, entities: &Entities, owner: u64, volume: u32) -> Self {
        let id = EntityId::from_bits(owner);
        let name = entities[id].kind().volumes[volume as usize].name;
        Self { entity: Some(id), volume: Some(name.as_str()), volume_index: Some(volume as usize), ..self }
    }
}

impl Space {
    /// Whether that volume is a hole, or has one at `point`.
    pub fn is_in_hole(&self, entity: &Entity, index: usize, point: Vec3) -> bool {
        let flags = entity.volumes[index].flags;
        let holes = entity
            .volumes
            .iter()
            .filter(|state| state.flags.contains(VolumeFlags::HOLE))
            .filter_map(|state| state.solid);
        let mut gaps = holes.map(|hole| self.scene.get(hole).nearest(point.into()).distance(point.into()));
        flags.contains(VolumeFlags::HOLE) || flags.contains(VolumeFlags::HOLED) && gaps.any(|gap| gap <= HOLE_MARGIN)
    }

    /// The first volume with one of `flags`, or the ground, that the line from `from` to `to` enters.
    pub fn cast_ray(
        &self,
        entities: &Entities,
        [from, to]: [Vec3; 2],
        flags: VolumeFlags,
        ignored: &[EntityId],
    ) -> Option<Hit> {
        let direction = (to - from).try_normalize(1e-9)?;
        let hit =
            |distance: f32, normal: Vector| Hit::on_ground(distance, (from + direction * distance).into(), normal);
        let ground = self.surface.cast(from.into(), direction.into(), (to - from).norm());
        let length = ground.map_or((to - from).norm(), |(distance, _)| distance);
        let stops_it = |face: &Face| {
            let id = EntityId::from_bits(face.owner);
            let point = from + direction * face.crossing.distance;
            face.crossing.is_entry
                && !ignored.contains(&id)
                && (flags.contains(VolumeFlags::OVERLAP) || !entities[id].kind().is_field())
                && (flags.contains(VolumeFlags::HOLE) || !self.is_in_hole(&entities[id], face.volume as usize, point))
        };
        let Some(face) =
            faces_along(&self.scene, from, direction, [0.0, length], flags, None).into_iter().find(stops_it)
        else {
            return ground.map(|(distance, normal)| hit(distance, normal));
        };
        let sides = entities[EntityId::from_bits(face.owner)].kind().volumes[face.volume as usize].traits.sides;
        let hit = hit(face.crossing.distance, face.crossing.normal).on_volume(entities, face.owner, face.volume);
        Some(Hit { side: Some(sides.of(face.crossing.side)), ..hit })
    }

    /// The first volume with one of `flags` that `probe` touches as it moves by `travel`.
    pub fn cast_solid(
        &self,
        entities: &Entities,
        probe: &Solid,
        travel: Vector,
        flags: VolumeFlags,
        ignored: &[EntityId],
    ) -> Option<Hit> {
        let swept = probe.bounds().merged(&probe.bounds().translated(travel));
        let others =
            self.scene.within(swept, flags).filter(|other| !ignored.contains(&EntityId::from_bits(other.owner)));
        let touches = others.filter_map(|other| Some((probe.sweep(travel, other)?, other.owner, other.volume)));
        let ((share, point, normal), owner, volume) =
            touches.min_by_key(|((share, ..), owner, volume)| (share.to_bits(), *owner, *volume))?;
        Some(Hit::on_ground(share * travel.length(), point, normal).on_volume(entities, owner, volume))
    }

    /// Whether nothing `visible` and no hill stands between the middles of two entities.
    pub fn sees(&self, entities: &Entities, seer: EntityId, seen: EntityId) -> bool {
        let ends = [seer, seen].map(|id| self.surface.lift(entities[id].middle().into(), 0.01).into());
        seer != seen
            && entities.is_live(seen)
            && self.cast_ray(entities, ends, VolumeFlags::VISIBLE, &[seer, seen]).is_none()
    }

    /// An entity's areas, and the footprints of its `obstacle` volumes, that `area` hasn't switched off.
    pub fn obstacles<'a>(&'a self, id: EntityId, entity: &'a Entity) -> impl Iterator<Item = Obstacle> {
        let corner = |&[x, y]: &[f32; 2]| place(&entity.state.pose, Vec3::new(x, y, 0.0)).xy().into();
        let areas = entity.kind().areas.iter().map(move |area| (area.name, area.outline.iter().map(corner).collect()));
        let solids = self.solids(entity).filter(|solid| solid.flags.contains(VolumeFlags::OBSTACLE));
        let footprints = solids.map(|solid| (entity.kind().volumes[solid.volume as usize].name, solid.footprint()));
        let open = areas.chain(footprints).filter(|(name, _)| !entity.outfit().closed_areas.contains(*name));
        open.map(move |(name, outline)| Obstacle { entity: id, name: name.as_str(), outline })
    }
}
