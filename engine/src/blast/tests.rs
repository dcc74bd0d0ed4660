//! The kernel against the plain definition, on generated scenes.

use std::sync::Arc;

use brisance_rules::vocabulary::{Charge, Side, VolumeFlags};
use rapier3d::math::Rotation;
use rapier3d::parry::transformation::convex_hull;

use super::{Absorption, Blast, Cover, kernel, plain};
use crate::dice::Dice;
use crate::geometry::{Form, Pose, Role, Scene, Solid, Surface, Vector};
use crate::model::{Ground, Mesh, Shape};

/// Like the later games' laws, it depends on the side entered and on the energy left.
pub(super) struct Brittle;

impl Cover for Brittle {
    fn takes(&self, solid: &Solid, energy: f32, side: impl FnOnce() -> Side) -> f32 {
        let strength = solid.absorption * (1.0 + side() as usize as f32);
        if energy > 2.0 * strength { strength } else { energy }
    }

    fn takes_at_least(&self, solid: &Solid) -> f32 {
        solid.absorption
    }
}

pub(super) fn vector(dice: &mut Dice, reach: f32) -> Vector {
    Vector::new(dice.signed(), dice.signed(), dice.signed()) * reach
}

pub(super) fn any_shape(dice: &mut Dice) -> Shape {
    let [a, b, c] = [(); 3].map(|()| 0.05 + 2.0 * dice.unit());
    match dice.below(8) {
        0 => Shape::Sphere { radius: a / 2.0 },
        1 => Shape::Cylinder { radius: a / 2.0, height: b },
        2 => Shape::Capsule { radius: a / 4.0, height: a / 2.0 + b },
        kind @ 3..=5 => {
            let (mut vertices, mut triangles) = convex_hull(&[(); 10].map(|()| vector(dice, 1.0)));
            match kind {
                3 => vertices[0] *= 0.1,
                4 => drop(triangles.pop()),
                _ => {}
            }
            Shape::Mesh(Arc::new(Mesh::new(vertices.into_iter().map(Into::into).collect(), &triangles).unwrap()))
        }
        _ => Shape::Box { size: [a, b, c] },
    }
}

/// Loose rubble of every shape, among walls of touching blocks whose seams lie on whole metres.
pub(super) fn scene(dice: &mut Dice, count: u64) -> Scene {
    let mut scene = Scene::default();
    for owner in 0..count {
        let (shape, pose) = if owner % 2 == 0 {
            let rotation = Rotation::from_scaled_axis(vector(dice, 3.0));
            (any_shape(dice), Pose::from_parts(vector(dice, 12.0) * Vector::new(1.0, 1.0, 0.3), rotation))
        } else {
            let (wall, along, course) = (owner / 2 / 48, owner / 2 % 16, owner / 2 / 16 % 3);
            let middle = Vector::new(wall as f32 * 3.0 - 9.5, along as f32 - 7.5, course as f32 + 0.5);
            (Shape::Box { size: [1.0; 3] }, Pose::from_translation(middle))
        };
        let absorption = [0.0, 0.1, 0.3, 1.0][dice.below(4)];
        let flags = if dice.below(20) == 0 { VolumeFlags::BULLET } else { VolumeFlags::BLAST };
        scene.insert(Solid {
            form: Form::new(&shape),
            pose,
            flags,
            absorption,
            role: Role::Thing,
            owner: owner / 3,
            volume: (owner % 3) as u32,
        });
    }
    scene
}

#[test]
fn kernel_agrees_with_the_plain_definition_on_any_thread_count() {
    let pools = [1, 2, 5].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    let grounds = [Ground::default(), Ground::none(), Ground::default().dig([-1.0, -9.0], [1.0, 9.0], 1.5)]
        .map(|g| Surface::new(&g));
    let (mut reached, mut weakened) = (0, 0);
    for seed in 0..24 {
        let mut dice = Dice::new(seed, "scene");
        let scene = scene(&mut dice, [3, 40, 200, 900][seed as usize % 4]);
        let ground = &grounds[seed as usize % 3];
        let blasts = [false, true].map(|on_a_seam| {
            let centre = vector(&mut dice, 4.0) * Vector::new(1.0, 1.0, 0.5);
            let charge = Charge { energy: 4.0, r0: 8.0 * dice.unit(), r1: 8.0 + 10.0 * dice.unit() };
            Blast::new(if on_a_seam { centre.round() } else { centre }, charge, Some(seed), ground)
        });
        let expected = blasts.map(|blast| plain::resolve(&scene, ground, &blast, &Absorption));
        let expected_brittle = blasts.map(|blast| plain::resolve(&scene, ground, &blast, &Brittle));
        assert_eq!(kernel::resolve_all(&scene, ground, &blasts, &Absorption, false), expected, "seed {seed}");
        let inquiry = super::trace::Inquiry { scene: &scene, ground, blast: &blasts[0], cover: &Brittle, spread: None };
        let traced = inquiry.accounts().into_iter().filter_map(|account| account.arrival);
        assert_eq!(traced.collect::<Vec<_>>(), expected_brittle[0], "seed {seed}");
        // The narrowest vectors, as on a processor without the wider ones.
        let narrow = kernel::resolve_on(
            fearless_simd::Level::baseline(),
            &plain::in_reach(&scene, &blasts[1]),
            |_| true,
            ground,
            &blasts[1],
            &Absorption,
            false,
        );
        assert_eq!(narrow, expected[1], "seed {seed}");
        for pool in &pools {
            assert_eq!(
                pool.install(|| kernel::resolve_all(&scene, ground, &blasts, &Absorption, true)),
                expected,
                "seed {seed}"
            );
            assert_eq!(
                pool.install(|| kernel::resolve_all(&scene, ground, &blasts, &Brittle, true)),
                expected_brittle,
                "seed {seed}"
            );
        }
        reached += expected[0].len();
        weakened += expected[0].iter().filter(|arrival| arrival.energy < blasts[0].falloff(arrival.distance)).count();
    }
    assert!(
        weakened > 500 && reached > weakened + 200,
        "the scenes test too little: {weakened} of {reached} were shielded"
    );
}
