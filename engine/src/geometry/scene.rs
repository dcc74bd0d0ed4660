//! Every volume of a world, in a tree of boxes.

use brisance_rules::vocabulary::VolumeFlags;
use rapier3d::glamx::Vec2 as Vector2;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::partitioning::{Bvh, BvhNode};
use rapier3d::parry::query::{self, Ray, ShapeCastOptions};

use super::{Aabb, Crossing, Form, Pose, Vector};

/// A solid that moves is put back into the tree only when it has strayed this far, in metres.
const MARGIN: f32 = 0.25;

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
    /// Its entity, and which of that entity's volumes it is.
    pub owner: u64,
    pub volume: u32,
}

impl Solid {
    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.form.bounds().transform_by(&self.pose)
    }

    /// Visits every crossing of the whole line, in order, with normals in the world's frame.
    pub fn crossings(&self, origin: Vector, direction: Vector, mut visit: impl FnMut(Crossing)) {
        let (origin, direction) = (self.pose.inverse_transform_point(origin), self.pose.rotation.inverse() * direction);
        self.form.crossings(origin, direction, |local| {
            visit(Crossing { normal: self.pose.rotation * local.normal, ..local })
        });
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

    /// Whether the two reach into each other by `depth` at least.
    pub fn overlaps(&self, other: &Solid, depth: f32) -> bool {
        let ((own, own_offset), (theirs, their_offset)) = (self.form.collider(true), other.form.collider(false));
        let contact = query::contact(&(self.pose * own_offset), &*own, &(other.pose * their_offset), &*theirs, 0.0);
        matches!(contact, Ok(Some(contact)) if contact.dist <= -depth)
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
pub struct Scene {
    /// A free slot keeps its last solid, which the tree no longer leads to.
    solids: Vec<Solid>,
    free: Vec<SolidId>,
    tree: Bvh,
}

impl Scene {
    pub fn insert(&mut self, solid: Solid) -> SolidId {
        let id = self.free.pop().unwrap_or(self.solids.len() as SolidId);
        self.tree.insert(solid.bounds(), id);
        match self.solids.get_mut(id as usize) {
            Some(slot) => *slot = solid,
            None => self.solids.push(solid),
        }
        id
    }

    pub fn remove(&mut self, id: SolidId) {
        self.tree.remove(id);
        self.free.push(id);
    }

    pub fn set_pose(&mut self, id: SolidId, pose: Pose) {
        let solid = &mut self.solids[id as usize];
        solid.pose = pose;
        self.tree.reinsert_or_update_with_change_detection(solid.bounds(), id, MARGIN);
    }

    pub fn set_traits(&mut self, id: SolidId, flags: VolumeFlags, absorption: f32) {
        let solid = &mut self.solids[id as usize];
        (solid.flags, solid.absorption) = (flags, absorption);
    }

    #[inline]
    pub fn get(&self, id: SolidId) -> &Solid {
        &self.solids[id as usize]
    }

    pub fn bounds(&self) -> Option<Aabb> {
        (!self.tree.is_empty()).then(|| self.tree.root_aabb())
    }

    /// The solids with one of `flags` that may reach into `bounds`.
    pub fn within(&self, bounds: Aabb, flags: VolumeFlags) -> impl Iterator<Item = &Solid> {
        self.search(flags, move |node| node.aabb().intersects(&bounds))
    }

    /// The solids with one of `flags` that may come within `radius` of `centre`.
    pub fn around(&self, centre: Vector, radius: f32, flags: VolumeFlags) -> impl Iterator<Item = &Solid> {
        self.search(flags, move |node| {
            centre.clamp(node.mins(), node.maxs()).distance_squared(centre) <= radius * radius
        })
    }

    /// The solids with one of `flags` that a segment may cross.
    pub fn along(
        &self,
        origin: Vector,
        direction: Vector,
        length: f32,
        flags: VolumeFlags,
    ) -> impl Iterator<Item = &Solid> {
        let ray = Ray::new(origin, direction);
        self.search(flags, move |node| meets(node, &ray, length, 1e-3))
    }

    fn search(&self, flags: VolumeFlags, reaches: impl Fn(&BvhNode) -> bool) -> impl Iterator<Item = &Solid> {
        self.tree.leaves(reaches).map(|id| self.get(id)).filter(move |solid| solid.flags.intersects(flags))
    }
}

/// Whether a ray comes within `slack` of a node's box.
pub(super) fn meets(node: &BvhNode, ray: &Ray, length: f32, slack: f32) -> bool {
    query::RayCast::intersects_local_ray(&node.aabb().loosened(slack), ray, length)
}
