//! Every volume of a world, and finding those in a place.

use brisance_rules::vocabulary::{Side, VolumeFlags};
use rapier3d::glamx::Vec2 as Vector2;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::{self, Ray, ShapeCastOptions};

use super::box_contact::box_gap;
use super::cells::{Cells, Found, Layers};
use super::{Aabb, Crossing, Form, OrientedBox, Pose, Vector, boxes_meet};

/// Covers the rounding of a line, in metres.
const SLACK: f32 = 0.01;

/// The layers of a scene. Loose chips are crowded and matter to few searches, and sensors are sought round all that moves.
const MAIN: usize = 0;
const LOOSE_CHIPS: usize = 1;
const SENSORS: usize = 2;

pub type SolidId = u32;

/// A volume in its place.
#[derive(Clone)]
pub struct Solid {
    pub form: Form,
    pub pose: Pose,
    pub flags: VolumeFlags,
    /// What it takes from a blast. Where a law works that out from armour, any amount above zero
    /// says that it may take some.
    pub absorption: f32,
    pub role: Role,
    /// Its entity, and which of that entity's volumes it is.
    pub owner: u64,
    pub volume: u32,
}

/// What a solid is a part of. A collapse makes solids by the thousand, and few of them need all the care that others get.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Thing,
    /// Of a large standing structure, to which blasts do nothing up to that energy.
    Block {
        threshold: f32,
    },
    Rubble,
    LooseChip,
}

impl Role {
    pub fn is_rubble(self) -> bool {
        matches!(self, Self::Rubble | Self::LooseChip)
    }
}

impl Solid {
    /// One that only stands for a shape in a search.
    pub fn probe(form: Form, pose: Pose) -> Self {
        Self { form, pose, flags: VolumeFlags::all(), absorption: 0.0, role: Role::Thing, owner: 0, volume: 0 }
    }

    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        self.oriented_box().bounds()
    }

    #[inline(always)]
    pub fn oriented_box(&self) -> OrientedBox {
        OrientedBox::new(&self.form.bounds(), &self.pose)
    }

    /// Visits every crossing of the whole line, in order, with normals in the world's frame.
    pub fn crossings(&self, origin: Vector, direction: Vector, mut visit: impl FnMut(Crossing)) {
        let (origin, direction) = (self.pose.inverse_transform_point(origin), self.pose.rotation.inverse() * direction);
        self.form.crossings(origin, direction, |local| {
            visit(Crossing { normal: self.pose.rotation * local.normal, ..local })
        });
    }

    /// The side by which a line from `origin` enters it; or leaves it, if it starts inside.
    pub fn side_toward(&self, origin: Vector, direction: Vector) -> Side {
        let (origin, direction) = (self.pose.inverse_transform_point(origin), self.pose.rotation.inverse() * direction);
        self.form.side_toward(origin, direction)
    }

    pub fn nearest(&self, point: Vector) -> Vector {
        self.pose.transform_point(self.form.nearest(self.pose.inverse_transform_point(point)))
    }

    /// The outline of its own box as seen from above, counter-clockwise.
    pub fn footprint(&self) -> Vec<[f32; 2]> {
        let mut corners = self.form.bounds().vertices().map(|corner| self.pose.transform_point(corner).truncate());
        corners.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
        // Andrew's monotone chain: the lower half from the left, and the upper half back.
        let mut outline = Vec::new();
        for _ in 0..2 {
            let start = outline.len();
            for corner in corners {
                while let [.., a, b] = outline[start..]
                    && Vector2::perp_dot(b - a, corner - a) <= 1e-6
                {
                    outline.pop();
                }
                outline.push(corner);
            }
            outline.pop();
            corners.reverse();
        }
        outline.into_iter().map(Into::into).collect()
    }

    /// The least and the most that any point of it has along `direction`.
    pub fn extent_along(&self, direction: Vector) -> [f32; 2] {
        let (hull, offset) = self.form.collider(true);
        let furthest = |way| hull.as_support_map().map(|map| map.support_point(&(self.pose * offset), way));
        [-direction, direction].map(|way| furthest(way).unwrap_or(self.pose.translation).dot(direction))
    }

    /// Whether the two have a point in common. A concave one keeps its shape, and a closed one has an inside.
    pub fn intersects(&self, other: &Solid) -> bool {
        let ((own, own_offset), (theirs, their_offset)) = (self.form.collider(false), other.form.collider(false));
        let test = query::intersection_test(&(self.pose * own_offset), &*own, &(other.pose * their_offset), &*theirs);
        test.is_ok_and(|test| test.intersecting) || self.encloses_part_of(other) || other.encloses_part_of(self)
    }

    /// A concave mesh collides only with its triangles, which what is wholly inside it doesn't touch.
    fn encloses_part_of(&self, other: &Solid) -> bool {
        !self.form.is_convex() && {
            let point = self.pose.inverse_transform_point(other.nearest(other.pose.translation));
            self.form.nearest(point) == point
        }
    }

    /// Whether the two, as bodies, reach into each other by `depth` at least.
    pub fn overlaps(&self, other: &Solid, depth: f32) -> bool {
        if let (&Form::Box { half: own }, &Form::Box { half: theirs }) = (&self.form, &other.form) {
            return box_gap([own, theirs], [&self.pose, &other.pose]).distance <= -depth;
        }
        self.may_overlap(other, depth) && self.approach(other, 0.0).is_some_and(|(gap, ..)| gap <= -depth)
    }

    /// Whether no flat face of either shows that they don't. That is many times quicker to tell.
    pub fn may_overlap(&self, other: &Solid, depth: f32) -> bool {
        let parts = |own: &Solid, other: &Solid| {
            own.form.has_before_a_face(&other.form, &own.pose.inv_mul(&other.pose), -depth)
        };
        !parts(self, other) && !parts(other, self)
    }

    /// The gap between the two, if it is no more than `reach`, with this one's nearest point and its normal there.
    pub fn approach(&self, other: &Solid, reach: f32) -> Option<(f32, Vector, Vector)> {
        let ((own, own_offset), (theirs, their_offset)) = (self.form.collider(true), other.form.collider(false));
        let contact = query::contact(&(self.pose * own_offset), &*own, &(other.pose * their_offset), &*theirs, reach);
        contact.ok()?.map(|contact| (contact.dist, contact.point1, contact.normal1))
    }

    /// How much of `travel` this one makes before it touches `other`, and the other's point and normal there.
    pub fn sweep(&self, travel: Vector, other: &Solid) -> Option<(f32, Vector, Vector)> {
        let ((own, own_offset), (theirs, their_offset)) = (self.form.collider(true), other.form.collider(false));
        let (own_pose, their_pose) = (self.pose * own_offset, other.pose * their_offset);
        let options = ShapeCastOptions::with_max_time_of_impact(1.0);
        let hit = query::cast_shapes(&own_pose, travel, &*own, &their_pose, Vector::ZERO, &*theirs, options).ok()??;
        Some((hit.time_of_impact, their_pose.transform_point(hit.witness2), their_pose.rotation * hit.normal2))
    }
}

#[derive(Clone, Default)]
pub struct Scene(Cells<Solid>);

impl Scene {
    pub fn insert(&mut self, solid: Solid) -> SolidId {
        self.0.insert(layer_of(solid.flags, solid.role), solid.bounds(), solid)
    }

    pub fn remove(&mut self, id: SolidId) {
        self.0.remove(id);
    }

    pub fn set_poses(&mut self, poses: &[(SolidId, Pose)]) {
        for batch in poses.chunks(128) {
            self.prefetch(batch.iter().map(|&(id, _)| id));
            for &(id, pose) in batch {
                self.0.update(id, |solid| {
                    solid.pose = pose;
                    solid.bounds()
                });
            }
        }
    }

    /// Has the processor fetch those solids.
    pub fn prefetch(&self, ids: impl Iterator<Item = SolidId> + Clone) {
        self.0.prefetch(ids);
    }

    pub fn set_traits(&mut self, id: SolidId, flags: VolumeFlags, absorption: f32, role: Role) {
        self.0.set_layer(id, layer_of(flags, role));
        self.0.update(id, |solid| {
            (solid.flags, solid.absorption, solid.role) = (flags, absorption, role);
            solid.bounds()
        });
    }

    #[inline]
    pub fn get(&self, id: SolidId) -> &Solid {
        self.0.get(id)
    }

    /// A box round everything, and round where things have been.
    pub fn bounds(&self) -> Option<Aabb> {
        self.0.extent
    }

    pub fn set_bounds(&mut self, bounds: Option<Aabb>) {
        self.0.extent = bounds;
    }

    /// The solids with one of `flags` that may reach into `bounds`, in no useful order.
    pub fn within(&self, bounds: Aabb, flags: VolumeFlags) -> impl Iterator<Item = &Solid> {
        self.within_layers(
            if flags == VolumeFlags::OVERLAP { Layers::only(SENSORS) } else { Layers::ALL },
            bounds,
            flags,
        )
    }

    /// The same for those that can be touched. Unless `with_chips`, it may leave out loose chips.
    pub fn touchable(&self, bounds: Aabb, with_chips: bool) -> impl Iterator<Item = &Solid> {
        let layers = if with_chips { Layers::ALL } else { Layers::all_but(LOOSE_CHIPS) };
        self.within_layers(layers, bounds, VolumeFlags::CONTACT)
    }

    /// The same with loose chips, and each with its box.
    pub fn touchable_in_boxes(&self, bounds: Aabb) -> Vec<(&Solid, &Aabb)> {
        let cells = self.0.within(Layers::ALL, &bounds, |_| true);
        gather(&cells, VolumeFlags::CONTACT, |other| boxes_meet(other, &bounds))
    }

    fn within_layers(&self, layers: Layers, bounds: Aabb, flags: VolumeFlags) -> impl Iterator<Item = &Solid> {
        sift(self.0.within(layers, &bounds, |_| true), flags, move |other| other.intersects(&bounds))
    }

    /// The same for those of other entities that may come within `reach` of `solid`.
    pub fn near(&self, solid: &Solid, reach: f32, flags: VolumeFlags) -> impl Iterator<Item = &Solid> {
        self.within(solid.bounds().loosened(reach), flags).filter(|other| other.owner != solid.owner)
    }

    /// The solids with one of `flags` that may come within `radius` of `centre`, each with its box.
    pub fn around(&self, centre: Vector, radius: f32, flags: VolumeFlags) -> Vec<(&Solid, &Aabb)> {
        let is_near =
            move |bounds: &Aabb| centre.max(bounds.mins).min(bounds.maxs).distance_squared(centre) <= radius * radius;
        let cells = self.0.within(Layers::ALL, &Aabb::from_half_extents(centre, Vector::splat(radius)), is_near);
        gather(&cells, flags, is_near)
    }

    /// The solids with one of `flags` that a segment may cross.
    pub fn along(
        &self,
        origin: Vector,
        direction: Vector,
        length: f32,
        flags: VolumeFlags,
    ) -> impl Iterator<Item = &Solid> {
        self.beside(origin, direction, length, 0.0, flags)
    }

    /// The same for those that may come within `margin` of it.
    pub fn beside(
        &self,
        origin: Vector,
        direction: Vector,
        length: f32,
        margin: f32,
        flags: VolumeFlags,
    ) -> impl Iterator<Item = &Solid> {
        let slack = SLACK + margin;
        let (ray, end) = (Ray::new(origin, direction), origin + direction * length);
        let swept = Aabb::new(origin.min(end), origin.max(end)).loosened(slack);
        let is_met = move |bounds: &Aabb| bounds.intersects(&swept) && meets(bounds, &ray, length, slack);
        sift(self.0.along(origin, end, slack), flags, is_met)
    }
}

fn layer_of(flags: VolumeFlags, role: Role) -> usize {
    if flags.contains(VolumeFlags::OVERLAP) {
        SENSORS
    } else if role == Role::LooseChip {
        LOOSE_CHIPS
    } else {
        MAIN
    }
}

fn sift(cells: Found<'_, Solid>, flags: VolumeFlags, reaches: impl Fn(&Aabb) -> bool) -> impl Iterator<Item = &Solid> {
    cells
        .into_iter()
        .flatten()
        .filter(move |entry| reaches(&entry.bounds) && entry.item.flags.intersects(flags))
        .map(|entry| &entry.item)
}

/// The same with their boxes, and quicker where there are many.
#[inline]
fn gather<'s>(
    cells: &Found<'s, Solid>,
    flags: VolumeFlags,
    reaches: impl Fn(&Aabb) -> bool,
) -> Vec<(&'s Solid, &'s Aabb)> {
    let Some(any) = cells.first().and_then(|entries| entries.first()) else { return Vec::new() };
    let (mut near, mut count) = (vec![(&any.item, &any.bounds); cells.iter().map(|entries| entries.len()).sum()], 0);
    // One that isn't wanted is overwritten. With no branch to wait for, the loads from memory overlap.
    for entry in cells.iter().copied().flatten() {
        near[count] = (&entry.item, &entry.bounds);
        count += usize::from(reaches(&entry.bounds) & entry.item.flags.intersects(flags));
    }
    near.truncate(count);
    near
}

/// Whether a ray comes within `slack` of a box.
pub(super) fn meets(bounds: &Aabb, ray: &Ray, length: f32, slack: f32) -> bool {
    query::RayCast::intersects_local_ray(&bounds.loosened(slack), ray, length)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use rapier3d::math::Rotation;

    use super::*;
    use crate::dice::Dice;
    use crate::geometry::Convex;
    use crate::model::Shape;

    fn any_solid(dice: &mut Dice) -> Solid {
        let shard = Convex::of(&Form::Box { half: Vector::ONE }).unwrap().clipped(dice.direction().into(), 0.2);
        let shapes = [
            Shape::Box { size: [2.0, 1.0, 0.3] },
            Shape::Cylinder { radius: 0.4, height: 2.0 },
            Shape::Capsule { radius: 0.4, height: 2.0 },
            Shape::Mesh(Arc::new(shard.and_then(|shard| shard.to_mesh()).unwrap())),
        ];
        let rotation = Rotation::from_axis_angle(dice.direction().into(), 3.0 * dice.signed());
        let pose = Pose::from_parts(Vector::from(dice.in_ball([true; 3])) * 1.5, rotation);
        let form = Form::new(&shapes[dice.below(shapes.len())]);
        Solid::probe(form, pose)
    }

    #[test]
    fn faces_part_only_what_parry_has_apart() {
        let (mut dice, mut parted) = (Dice::new(1, "faces"), 0);
        for _ in 0..2000 {
            let [a, b] = [(); 2].map(|()| any_solid(&mut dice));
            if !a.may_overlap(&b, 0.02) {
                assert!(a.approach(&b, 0.0).is_none_or(|(gap, ..)| gap > -0.022));
                parted += 1;
            }
        }
        assert!(parted > 400, "{parted}");
    }

    #[test]
    fn the_nearest_point_is_parrys() {
        let mut dice = Dice::new(1, "nearest");
        for _ in 0..1000 {
            let (solid, point) = (any_solid(&mut dice), Vector::from(dice.in_ball([true; 3])) * 3.0);
            let (shape, offset) = solid.form.collider(true);
            let wanted = shape.distance_to_point(&(solid.pose * offset), point, true);
            assert!((solid.nearest(point).distance(point) - wanted).abs() < 2e-3);
        }
    }
}
