//! An entity's silhouette, as parallel lines from one side draw it.

use brisance_rules::vocabulary::VolumeFlags;

use crate::dice::Dice;
use crate::entity::Entity;
use crate::geometry::{Solid, Vector};
use crate::model::{Rotation, Vec3, heading, rotation_from_degrees};
use crate::systems::space::Space;

/// Lines start this far before the nearest volume, in metres.
const HEAD_START: f32 = 0.1;
/// The middle of a silhouette is taken on a grid of so many lines each way. It is odd, so that one is in the centre.
const GRID: usize = 15;
const MAX_TRIES: usize = 10_000;

/// A spot on it is given by its shares of the width from the left, and of the height from the bottom.
pub struct Outline<'a> {
    /// Each with its span to the right, and upward.
    solids: Vec<(&'a Solid, [[f32; 2]; 2])>,
    /// To the right, upward, and toward the gun.
    axes: [Vector; 3],
    /// Of all the solids, along each of those.
    spans: [[f32; 2]; 3],
}

impl<'a> Outline<'a> {
    /// Turns X toward the gun. The bearing counts from the entity's nose toward its left, in degrees.
    pub fn frame(entity: &Entity, [bearing, elevation]: [f32; 2]) -> Rotation {
        heading(&entity.state.pose) * rotation_from_degrees([bearing, -elevation, 0.0])
    }

    /// Of the volumes that rounds meet, as far as their indices are wanted. `None` if there is no such volume.
    pub fn new(
        space: &'a Space,
        entity: &'a Entity,
        angles: [f32; 2],
        is_wanted: impl Fn(usize) -> bool,
    ) -> Option<Self> {
        let frame = Self::frame(entity, angles);
        let axes = [Vec3::y(), Vec3::z(), Vec3::x()].map(|axis| Vector::from(frame * axis));
        let is_plate = |solid: &&Solid| solid.flags & (VolumeFlags::BULLET | VolumeFlags::HOLE) == VolumeFlags::BULLET;
        let plates = space.solids(entity).filter(is_plate).filter(|solid| is_wanted(solid.volume as usize));
        let measured: Vec<_> = plates.map(|solid| (solid, axes.map(|axis| solid.extent_along(axis)))).collect();
        let join = |a: [[f32; 2]; 3], b: [[f32; 2]; 3]| [0, 1, 2].map(|i| [a[i][0].min(b[i][0]), a[i][1].max(b[i][1])]);
        let spans = measured.iter().map(|&(_, spans)| spans).reduce(join)?;
        Some(Self {
            solids: measured.into_iter().map(|(solid, [right, up, _])| (solid, [right, up])).collect(),
            axes,
            spans,
        })
    }

    /// The width, the height and the depth of the box round it, in metres.
    pub fn size(&self) -> [f32; 3] {
        self.spans.map(|[low, high]| high - low)
    }

    pub fn toward_gun(&self) -> Vec3 {
        self.axes[2].into()
    }

    /// The top left corner of the side of its box that faces the gun.
    pub fn corner(&self) -> Vec3 {
        (self.axes[0] * self.spans[0][0] + self.axes[1] * self.spans[1][1] + self.axes[2] * self.spans[2][1]).into()
    }

    /// Where the line through a spot first meets a volume.
    pub fn point_at(&self, spot: [f32; 2]) -> Option<Vec3> {
        let [right, up] = [0, 1].map(|axis| self.spans[axis][0] + self.size()[axis] * spot[axis]);
        let origin = self.axes[0] * right + self.axes[1] * up + self.axes[2] * (self.spans[2][1] + HEAD_START);
        let is_within = |[low, high]: [f32; 2], at: f32| (low..=high).contains(&at);
        let mut nearest = f32::MAX;
        for (solid, _) in self.solids.iter().filter(|(_, spans)| is_within(spans[0], right) && is_within(spans[1], up))
        {
            solid.crossings(origin, -self.axes[2], |crossing| nearest = nearest.min(crossing.distance));
        }
        (nearest < f32::MAX).then(|| (origin - self.axes[2] * nearest).into())
    }

    /// The point at the centre of its area, or the nearest to that which is on it.
    pub fn middle(&self) -> Vec3 {
        let grid =
            (0..GRID * GRID).map(|cell| [cell % GRID, cell / GRID].map(|step| (step as f32 + 0.5) / GRID as f32));
        let on_it: Vec<_> = grid.filter_map(|spot| Some((spot, self.point_at(spot)?))).collect();
        let centre = [0, 1].map(|axis| on_it.iter().map(|(spot, _)| spot[axis]).sum::<f32>() / on_it.len() as f32);
        let offset = |spot: [f32; 2]| {
            libm::hypotf((spot[0] - centre[0]) * self.size()[0], (spot[1] - centre[1]) * self.size()[1])
        };
        let nearest = || on_it.iter().min_by_key(|(spot, _)| offset(*spot).to_bits()).map(|&(_, point)| point);
        self.point_at(centre).or_else(nearest).unwrap_or_else(|| self.solids[0].0.bounds().center().into())
    }

    /// A point that is drawn evenly from those on it that are `allowed`.
    pub fn anywhere(&self, dice: &mut Dice, is_allowed: impl Fn(&Vec3) -> bool) -> Vec3 {
        let mut points = (0..MAX_TRIES).filter_map(|_| self.point_at([dice.unit(), dice.unit()]));
        points.find(is_allowed).unwrap_or_else(|| self.middle())
    }
}
