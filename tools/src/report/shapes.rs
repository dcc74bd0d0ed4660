//! Shapes as triangles, each kept once however many volumes have it.

use std::collections::HashMap;
use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use brisance::{Mesh, Shape};

/// A round shape has so many corners round its axis, and a quarter as many from its equator to a pole.
const SEGMENTS: u32 = 20;

#[derive(Default)]
pub struct Meshes {
    pub all: Vec<Arc<Mesh>>,
    numbers: HashMap<Identity, usize>,
}

#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Box,
    Cylinder,
    /// By the bits of its straight part's half length, at a radius of 1.
    Capsule(u32),
    Mesh(*const Mesh),
}

impl Meshes {
    /// The number of a mesh, and the scale at which that is `shape`.
    pub fn add(&mut self, shape: &Shape) -> (usize, [f32; 3]) {
        let (identity, scale) = match *shape {
            Shape::Box { size } => (Identity::Box, size),
            Shape::Cylinder { radius, height } => (Identity::Cylinder, [radius, radius, height]),
            Shape::Sphere { radius } => (Identity::Capsule(0), [radius; 3]),
            Shape::Capsule { radius, height } => {
                (Identity::Capsule((height / 2.0 / radius - 1.0).clamp(0.0, 1e4).to_bits()), [radius; 3])
            }
            Shape::Mesh(ref mesh) => (Identity::Mesh(Arc::as_ptr(mesh)), [1.0; 3]),
            _ => (Identity::Box, [0.1; 3]),
        };
        let number = *self.numbers.entry(identity).or_insert_with_key(|identity| {
            self.all.push(match (identity, shape) {
                (_, Shape::Mesh(mesh)) => mesh.clone(),
                (Identity::Capsule(bits), _) => capsule(f32::from_bits(*bits)),
                (Identity::Cylinder, _) => turned(&[[0.0, -0.5], [1.0, -0.5], [1.0, 0.5], [0.0, 0.5]]),
                _ => cube(),
            });
            self.all.len() - 1
        });
        (number, scale)
    }
}

fn cube() -> Arc<Mesh> {
    let corners = (0..8).map(|corner| [0, 1, 2].map(|axis| (corner >> axis & 1) as f32 - 0.5));
    let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    mesh(corners.collect(), faces.into_iter())
}

fn capsule(half_length: f32) -> Arc<Mesh> {
    let ring = |step: u32| (FRAC_PI_2 * step as f32 / (SEGMENTS / 4) as f32).sin_cos();
    let upper: Vec<_> = (0..=SEGMENTS / 4).map(ring).map(|(radius, z)| [radius, half_length + z.max(0.0)]).collect();
    turned(&upper.iter().map(|&[radius, z]| [radius, -z]).chain(upper.iter().rev().copied()).collect::<Vec<_>>())
}

/// As on a lathe, from radii and heights that go upward.
fn turned(profile: &[[f32; 2]]) -> Arc<Mesh> {
    let ring = |&[radius, z]: &[f32; 2]| {
        (0..SEGMENTS)
            .map(|step| (TAU * step as f32 / SEGMENTS as f32).sin_cos())
            .map(move |(y, x)| [radius * x, radius * y, z])
    };
    let face = |corner: u32| {
        let next = corner - corner % SEGMENTS + (corner + 1) % SEGMENTS;
        [corner, next, next + SEGMENTS, corner + SEGMENTS]
    };
    mesh(profile.iter().flat_map(ring).collect(), (0..(profile.len() as u32 - 1) * SEGMENTS).map(face))
}

fn mesh(vertices: Vec<[f32; 3]>, faces: impl Iterator<Item = [u32; 4]>) -> Arc<Mesh> {
    let triangles: Vec<_> = faces.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    Arc::new(Mesh::new(vertices, &triangles).expect("a built-in shape has an area"))
}
