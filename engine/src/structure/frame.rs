//! Which volumes of a structure are bonded, and by what faces.

use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use smallvec::SmallVec;

use crate::geometry::{Aabb, Convex, Vector};

/// Faces that are no further apart than this, in metres, are bonded.
pub const TOUCHING: f32 = 0.005;

/// What all structures of one kind have in common.
#[derive(Default)]
pub struct Frame {
    /// Beside the kind's volumes.
    pub blocks: Vec<Block>,
    pub bonds: Vec<Bond>,
}

#[derive(Clone)]
pub struct Block {
    pub mass: f32,
    pub centre: Vector,
    pub links: SmallVec<[Link; 6]>,
}

#[derive(Clone, Copy)]
pub struct Link {
    pub other: u32,
    pub bond: u32,
}

/// The face that two blocks share, taken for a rectangle.
#[derive(Clone, Copy)]
pub struct Bond {
    pub ends: [u32; 2],
    pub centre: Vector,
    /// From the first end toward the second.
    pub normal: Vector,
    /// From the centre to the middles of two sides.
    pub spans: [Vector; 2],
    pub area: f32,
}

impl Frame {
    /// From each volume's mass, centre and shape, in the entity's frame. One with no shape has no bonds.
    pub fn new(volumes: &[(f32, Vector, Option<Convex>)]) -> Self {
        let shaped: Vec<_> =
            volumes.iter().zip(0..).filter_map(|((.., shape), index)| Some((shape.as_ref()?, index))).collect();
        let bounds: Vec<_> = shaped.iter().map(|(shape, _)| shape.bounds()).collect();
        let (tree, mut bonds) = (Bvh::from_leaves(BvhBuildStrategy::Binned, &bounds), Vec::new());
        for (first, own) in bounds.iter().map(|bounds| bounds.loosened(TOUCHING)).enumerate() {
            let near = tree.intersect_aabb(&own).map(|second| second as usize);
            let mut near: SmallVec<[_; 16]> =
                near.filter(|&second| second > first && may_share_a_face(&own, &bounds[second])).collect();
            near.sort_unstable();
            bonds.extend(near.into_iter().filter_map(|second| Bond::between([shaped[first], shaped[second]])));
        }
        Self::linked(volumes.iter().map(|&(mass, centre, _)| (mass, centre)), bonds)
    }

    /// Gives one from a snapshot its links, which aren't stored. `None` if a bond names no block.
    pub fn relinked(&self) -> Option<Self> {
        let is_sound = self.bonds.iter().flat_map(|bond| bond.ends).all(|end| (end as usize) < self.blocks.len());
        is_sound.then(|| Self::linked(self.blocks.iter().map(|block| (block.mass, block.centre)), self.bonds.clone()))
    }

    pub(super) fn linked(blocks: impl Iterator<Item = (f32, Vector)>, bonds: Vec<Bond>) -> Self {
        let mut blocks: Vec<_> = blocks.map(|(mass, centre)| Block { mass, centre, links: SmallVec::new() }).collect();
        for (&Bond { ends: [first, second], .. }, bond) in bonds.iter().zip(0..) {
            blocks[first as usize].links.push(Link { other: second, bond });
            blocks[second as usize].links.push(Link { other: first, bond });
        }
        Self { blocks, bonds }
    }
}

/// Boxes that meet in no more than an edge are thin in two directions.
fn may_share_a_face(loosened: &Aabb, other: &Aabb) -> bool {
    let common = loosened.maxs.min(other.maxs) - loosened.mins.max(other.mins);
    common.cmple(Vector::splat(1.5 * TOUCHING)).bitmask().count_ones() < 2
}

/// The least width of a slab, and its direction, of those that `direction` makes of its faces' normals.
fn narrowest(slab: &Convex, direction: impl Fn(Vector) -> Option<Vector>) -> Option<(f32, Vector)> {
    let directions = slab.planes().filter_map(|(normal, _)| direction(normal));
    directions.map(|direction| (slab.width(direction), direction)).min_by(|a, b| a.0.total_cmp(&b.0))
}

impl Bond {
    /// What the second has in common with the first, grown a little, is a slab. That also serves for two that overlap.
    fn between([(first, a), (second, b)]: [(&Convex, u32); 2]) -> Option<Self> {
        let clip = |slab: Convex, (normal, distance)| slab.clipped(normal, distance);
        let slab =
            first.planes().map(|(normal, distance)| (normal, distance + TOUCHING)).try_fold(second.clone(), clip)?;
        let (thickness, normal) = narrowest(&slab, Some)?;
        let slab = first.planes().filter(|(side, _)| side.dot(normal).abs() < 0.5).try_fold(slab, clip)?;
        let (width, across) = narrowest(&slab, |side| {
            (side.dot(normal).abs() < 0.999).then(|| side.reject_from_normalized(normal).normalize())
        })?;
        let ((bulk, centre), along) = (slab.bulk(), normal.cross(across));
        (width > TOUCHING && bulk > 0.0 && thickness > 1e-5).then(|| Self {
            ends: [a, b],
            centre,
            normal: normal * normal.dot(second.bulk().1 - first.bulk().1).signum(),
            spans: [across * width / 2.0, along * slab.width(along) / 2.0],
            area: bulk / thickness,
        })
    }
}
