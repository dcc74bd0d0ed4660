//! Scenes of 100,000 volumes.

use std::sync::Arc;

use brisance::kernels::Dice;
use brisance::kernels::{Pose, Vector};
use brisance::{Mesh, Shape};
use rapier3d::math::Rotation;
use rapier3d::parry::transformation::convex_hull;

pub const VOLUMES: usize = 100_000;

pub struct Piece {
    pub half: Vector,
    /// A box if it has none.
    pub hull: Option<Arc<Mesh>>,
    pub pose: Pose,
}

impl Piece {
    pub fn shape(&self) -> Shape {
        self.hull.clone().map_or(Shape::Box { size: (2.0 * self.half).into() }, Shape::Mesh)
    }
}

fn vector(dice: &mut Dice) -> Vector {
    Vector::new(dice.signed(), dice.signed(), dice.signed())
}

/// Boxes of about a metre, turned at random, in a layer 12 m deep.
pub fn rubble() -> Vec<Piece> {
    let mut dice = Dice::new(1, "rubble");
    let piece = |_| {
        let position = vector(&mut dice) * Vector::new(150.0, 150.0, 6.0) + Vector::Z * 7.0;
        let pose = Pose::from_parts(position, Rotation::from_scaled_axis(vector(&mut dice) * 3.0));
        Piece { half: Vector::splat(0.5) + 0.3 * vector(&mut dice), hull: None, pose }
    };
    (0..VOLUMES).map(piece).collect()
}

/// 625 houses of four storeys, each storey 24 wall panels and 16 floor slabs that touch.
pub fn town() -> Vec<Piece> {
    let mut pieces = Vec::new();
    for (house, storey) in (0..625).flat_map(|house| (0..4).map(move |storey| (house, storey as f32))) {
        let base =
            Vector::new((house % 25 - 12) as f32 * 24.0 + 12.0, (house / 25 - 12) as f32 * 24.0 + 12.0, storey * 3.0);
        let mut add = |half: [f32; 3], at: [f32; 3]| {
            pieces.push(Piece { half: half.into(), hull: None, pose: Pose::from_translation(base + Vector::from(at)) })
        };
        for (along, side) in (0..6).flat_map(|panel| [-6.1, 6.1].map(|side| (2.0 * panel as f32 - 5.0, side))) {
            add([1.0, 0.1, 1.5], [along, side, 1.5]);
            add([0.1, 1.0, 1.5], [side, along, 1.5]);
        }
        (0..16)
            .for_each(|slab| add([1.5, 1.5, 0.1], [3.0 * (slab % 4) as f32 - 4.5, 3.0 * (slab / 4) as f32 - 4.5, 2.9]));
    }
    pieces
}

/// Gives every fourth piece the hull of its corners, each knocked in a little. Pieces of one size
/// class share a few hulls, as the entities of one kind do.
pub fn with_hulls(mut pieces: Vec<Piece>) -> Vec<Piece> {
    let (mut dice, mut hulls) = (Dice::new(1, "hulls"), std::collections::HashMap::new());
    for piece in pieces.iter_mut().step_by(4) {
        piece.half = (piece.half * 10.0).round() / 10.0;
        let hull = hulls.entry((piece.half.to_array().map(f32::to_bits), dice.below(4))).or_insert_with(|| {
            let corner = |index: u8| {
                Vector::from([1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 }))
                    * (0.85 + 0.15 * vector(&mut dice))
                    * piece.half
            };
            let (vertices, triangles) = convex_hull(&(0..8).map(corner).collect::<Vec<_>>());
            Arc::new(
                Mesh::new(vertices.into_iter().map(Into::into).collect(), &triangles).expect("a hull is a sound mesh"),
            )
        });
        piece.hull = Some(hull.clone());
    }
    pieces
}
