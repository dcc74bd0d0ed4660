//! The shapes of volumes.

use std::sync::Arc;

use brisance_rules::vocabulary::Side;

use super::{MAX_LENGTH, Vec3};

/// A shape about its own origin. Cylinders and capsules lie along Z.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A box.
    Box {
        /// Its full sizes.
        size: [f32; 3],
    },
    /// A ball.
    Sphere {
        /// In metres.
        radius: f32,
    },
    /// A cylinder.
    Cylinder {
        /// In metres.
        radius: f32,
        /// From end to end.
        height: f32,
    },
    /// A cylinder with round ends.
    Capsule {
        /// In metres.
        radius: f32,
        /// From tip to tip.
        height: f32,
    },
    /// Triangles, which need be neither convex nor closed.
    Mesh(Arc<Mesh>),
}

impl Shape {
    /// Says what is wrong with its sizes, if anything is.
    pub(crate) fn check(&self) -> Result<(), String> {
        let sizes = match *self {
            Self::Box { size } => size,
            Self::Sphere { radius } => [radius; 3],
            Self::Capsule { radius, height } if height < 2.0 * radius => {
                return Err("a capsule's height takes in its round ends, so it is at least twice its radius".into());
            }
            Self::Cylinder { radius, height } | Self::Capsule { radius, height } => [radius, radius, height],
            Self::Mesh(ref mesh) => return mesh.check(),
        };
        match sizes.iter().all(|&size| size > 0.0 && size <= MAX_LENGTH) {
            true => Ok(()),
            false => Err(format!("a shape's sizes must be above 0, and at most {MAX_LENGTH} m")),
        }
    }
}

/// Triangles that face outward.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    pub(crate) vertices: Vec<[f32; 3]>,
    pub(crate) triangles: Vec<[u32; 3]>,
    pub(crate) sides: Vec<Side>,
    pub(crate) cut_faces: Vec<bool>,
}

impl Mesh {
    /// Drops the triangles that have no area, and turns the mesh right side out. A triangle's side,
    /// for armour, is the one that it faces most.
    pub fn new(vertices: Vec<[f32; 3]>, triangles: &[[u32; 3]]) -> Result<Self, String> {
        Self::with_sides(vertices, triangles, &[])
    }

    pub(crate) fn with_sides(vertices: Vec<[f32; 3]>, triangles: &[[u32; 3]], sides: &[Side]) -> Result<Self, String> {
        check_corners(&vertices, triangles)?;
        let corner = |index: u32| Vec3::from(vertices[index as usize]);
        let normal = |&[a, b, c]: &[u32; 3]| (corner(b) - corner(a)).cross(&(corner(c) - corner(a)));
        let middle = vertices.iter().map(|&vertex| Vec3::from(vertex)).sum::<Vec3>() / vertices.len() as f32;
        let is_inside_out = triangles.iter().map(|t| normal(t).dot(&(corner(t[0]) - middle))).sum::<f32>() < 0.0;
        let (triangles, sides): (Vec<_>, Vec<_>) = (triangles.iter().enumerate())
            .filter(|(_, triangle)| normal(triangle).norm() > 1e-10)
            .map(|(index, &[a, b, c])| {
                let triangle = if is_inside_out { [a, c, b] } else { [a, b, c] };
                (triangle, sides.get(index).copied().unwrap_or_else(|| side_facing(normal(&triangle).into())))
            })
            .unzip();
        if triangles.is_empty() {
            return Err("the mesh has no triangle with an area".into());
        }
        Ok(Self { vertices, triangles, sides, cut_faces: Vec::new() })
    }

    /// A mesh that is only for the eye, so it needn't be closed and has no sides.
    pub(crate) fn as_drawn(vertices: Vec<[f32; 3]>, triangles: Vec<[u32; 3]>) -> Self {
        Self { vertices, sides: vec![Side::Front; triangles.len()], triangles, cut_faces: Vec::new() }
    }

    /// One that has been deserialised hasn't been through `new`.
    fn check(&self) -> Result<(), String> {
        if self.triangles.is_empty() || self.triangles.len() != self.sides.len() {
            return Err("the mesh is damaged".into());
        }
        check_corners(&self.vertices, &self.triangles)
    }

    /// The corners.
    pub fn vertices(&self) -> &[[f32; 3]] {
        &self.vertices
    }

    /// Indices of corners, counter-clockwise as seen from outside.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// For a shard or a block of a fractured volume: whether each triangle lies on a cut, and not on the old surface. A game
    /// draws those with the material of the inside. It is empty for any other mesh.
    pub fn cut_faces(&self) -> &[bool] {
        &self.cut_faces
    }

    /// The ends of an edge that isn't run as often one way as the other. Corners are told apart by position, since
    /// exporters repeat them.
    pub(crate) fn open_edge(&self) -> Option<[[f32; 3]; 2]> {
        let corner = |index: u32| {
            self.vertices[index as usize].iter().fold(0, |key, x| key << 32 | u128::from((x + 0.0).to_bits()))
        };
        let mut edges = Vec::with_capacity(3 * self.triangles.len());
        for &[a, b, c] in &self.triangles {
            for [from, to] in [[a, b], [b, c], [c, a]] {
                let keys = (corner(from), corner(to));
                edges.push(if keys.0 < keys.1 { (keys, [from, to], 1) } else { ((keys.1, keys.0), [to, from], -1) });
            }
        }
        edges.sort_unstable_by_key(|&(keys, ..)| keys);
        let open = edges.chunk_by(|a, b| a.0 == b.0).find(|runs| runs.iter().map(|run| run.2).sum::<i32>() != 0)?;
        Some(open[0].1.map(|end| self.vertices[end as usize].map(|x| x + 0.0)))
    }

    /// Why it has no inside, if it has none.
    pub(crate) fn flaw(&self) -> Option<String> {
        let [from, to] = self.open_edge()?.map(|[x, y, z]| format!("{x:.3} {y:.3} {z:.3}"));
        Some(format!("it has a hole, or a face that is turned the wrong way, at the edge from {from} to {to}"))
    }

    pub(crate) fn sides(&self) -> &[Side] {
        &self.sides
    }
}

fn check_corners(vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> Result<(), String> {
    if !vertices.as_flattened().iter().all(|coordinate| coordinate.abs() <= MAX_LENGTH) {
        return Err(format!("a vertex isn't a number, or lies beyond {MAX_LENGTH} m"));
    }
    match triangles.as_flattened().iter().find(|&&index| index as usize >= vertices.len()) {
        Some(index) => Err(format!("a triangle names vertex {index}, but there are {}", vertices.len())),
        None => Ok(()),
    }
}

/// The side that a face with that outward normal belongs to.
pub fn side_facing([x, y, z]: [f32; 3]) -> Side {
    if x.abs() >= y.abs() && x.abs() >= z.abs() {
        if x >= 0.0 { Side::Front } else { Side::Rear }
    } else if y.abs() >= z.abs() {
        if y >= 0.0 { Side::Left } else { Side::Right }
    } else if z >= 0.0 {
        Side::Top
    } else {
        Side::Bottom
    }
}
