//! The convex hull of some points, by quickhull.
//!
//! Parry's scales the points by an eigenvalue, whose last bits depend on the platform, and then decide between points that
//! lie in one plane. This one takes its decisions from exact signs.

use rapier3d::glamx::DVec3;
use rapier3d::parry::shape::ConvexPolyhedron;
use rustc_hash::FxHashMap;

use super::{Aabb, Vector};

/// A point that sticks out by less than this share of the hull's size is left out. It would only add slivers.
const TOLERANCE: f64 = 1e-6;
/// Of points that are equally far, this much of their distance from the middle picks a corner, and not one along an edge.
const CORNER_BIAS: f64 = 1e-5;

struct Facet {
    /// Counter-clockwise as seen from outside.
    corners: [usize; 3],
    /// The points over it that the hull has yet to take in.
    outside: Vec<usize>,
}

struct Hull {
    points: Vec<DVec3>,
    middle: DVec3,
    tolerance: f64,
    /// One that has been covered is `None`.
    facets: Vec<Option<Facet>>,
    /// The facet to the left of each edge.
    left_of: FxHashMap<[usize; 2], usize>,
}

/// `None` if the points lie in one plane.
pub(super) fn hull_of(points: &[Vector]) -> Option<ConvexPolyhedron> {
    let bounds = Aabb::from_points(points.iter().copied());
    let mut hull = Hull {
        points: points.iter().map(|point| point.as_dvec3()).collect(),
        middle: bounds.center().as_dvec3(),
        tolerance: TOLERANCE * bounds.extents().as_dvec3().length(),
        facets: Vec::new(),
        left_of: FxHashMap::default(),
    };
    hull.add_facets(&hull.tetrahedron()?, (0..points.len()).collect());
    let mut next = 0;
    while next < hull.facets.len() {
        hull.raise(next);
        next += 1;
    }
    let (mut corners, mut numbers) = (Vec::new(), FxHashMap::default());
    let mut renumber = |point: usize| {
        *numbers.entry(point).or_insert_with(|| {
            corners.push(points[point]);
            corners.len() as u32 - 1
        })
    };
    let triangles: Vec<_> = hull.facets.iter().flatten().map(|facet| facet.corners.map(&mut renumber)).collect();
    ConvexPolyhedron::from_convex_mesh(corners, &triangles)
}

fn edges([a, b, c]: [usize; 3]) -> [[usize; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

impl Hull {
    /// How far a point is over the plane of a triangle. The sign is exact.
    fn height(&self, corners: [usize; 3], point: usize) -> f64 {
        let [a, b, c] = corners.map(|corner| self.points[corner]);
        let [pa, pb, pc, pd] = [a, b, c, self.points[point]].map(|p| robust::Coord3D { x: p.x, y: p.y, z: p.z });
        -robust::orient3d(pa, pb, pc, pd) / (b - a).cross(c - a).length().max(f64::MIN_POSITIVE)
    }

    fn furthest(&self, among: impl Iterator<Item = usize>, distance: impl Fn(usize) -> f64) -> Option<usize> {
        let far = among.map(|point| (point, distance(point))).filter(|&(_, distance)| distance > self.tolerance);
        let ranked =
            far.map(|(point, distance)| (point, distance + CORNER_BIAS * self.points[point].distance(self.middle)));
        ranked.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(point, _)| point)
    }

    fn tetrahedron(&self) -> Option<[[usize; 3]; 4]> {
        let (points, all) = (&self.points, || 0..self.points.len());
        let a = self.furthest(all(), |point| points[point].distance(self.middle))?;
        let b = self.furthest(all(), |point| points[point].distance(points[a]))?;
        let c =
            self.furthest(all(), |point| (points[point] - points[a]).reject_from(points[b] - points[a]).length())?;
        let d = self.furthest(all(), |point| self.height([a, b, c], point).abs())?;
        let [b, c] = if self.height([a, b, c], d) < 0.0 { [b, c] } else { [c, b] };
        Some([[a, b, c], [b, a, d], [c, b, d], [a, c, d]])
    }

    /// Each of `points` goes to the first of the new facets that it is over.
    fn add_facets(&mut self, triangles: &[[usize; 3]], mut points: Vec<usize>) {
        for &corners in triangles {
            let outside = points.extract_if(.., |point| self.height(corners, *point) > self.tolerance).collect();
            self.left_of.extend(edges(corners).map(|edge| (edge, self.facets.len())));
            self.facets.push(Some(Facet { corners, outside }));
        }
    }

    /// Takes in the point that is highest over a facet, with a cone in the place of all the facets that it sees.
    fn raise(&mut self, first: usize) {
        let highest =
            |facet: &Facet| self.furthest(facet.outside.iter().copied(), |point| self.height(facet.corners, point));
        let Some(apex) = self.facets[first].as_ref().and_then(highest) else { return };
        let mut seen: Vec<_> = self.facets[first].take().into_iter().collect();
        let (mut cone, mut points) = (Vec::new(), Vec::new());
        while let Some(facet) = seen.pop() {
            points.extend(facet.outside);
            for [from, to] in edges(facet.corners) {
                let neighbour = self.left_of[&[to, from]];
                match &self.facets[neighbour] {
                    Some(next) if self.height(next.corners, apex) > 0.0 => seen.extend(self.facets[neighbour].take()),
                    Some(_) => cone.push([from, to, apex]),
                    None => {}
                }
            }
        }
        self.add_facets(&cone, points);
    }
}

#[cfg(test)]
mod tests {
    use rapier3d::math::Rotation;

    use super::*;
    use crate::dice::Dice;

    #[test]
    fn a_cloud_gets_the_hull_that_parry_finds() {
        let mut dice = Dice::new(1, "hull");
        for (count, height) in [(4, 0.1), (9, 0.1), (50, 0.1), (200, 0.5), (2000, 0.1)] {
            let points: Vec<_> =
                (0..count).map(|_| Vector::from(dice.in_ball([true; 3])) * Vector::new(3.0, 1.0, height)).collect();
            let [ours, theirs] = [hull_of(&points), ConvexPolyhedron::from_convex_hull(&points)];
            let [ours, theirs] = [ours, theirs].map(|hull| hull.unwrap().points().to_vec());
            assert!(ours.len() == theirs.len() && ours.iter().all(|corner| theirs.contains(corner)), "{count}");
        }
    }

    #[test]
    fn a_grid_has_eight_corners_however_it_is_turned_and_a_sheet_has_no_hull() {
        let mut dice = Dice::new(1, "grid");
        for turn in 0..50 {
            let rotation = Rotation::from_axis_angle(dice.direction().into(), turn as f32);
            let place =
                |index: usize| rotation * Vector::from([index % 4, index / 4 % 4, index / 16].map(|x| x as f32));
            let points: Vec<_> = (0..64).chain(0..64).map(place).collect();
            assert_eq!(hull_of(&points).unwrap().points().len(), 8);
            assert!(hull_of(&points[..16]).is_none());
        }
    }
}
