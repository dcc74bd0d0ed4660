//! One blast, by the kernel and by one rapier ray for each target.

use std::cell::RefCell;
use std::rc::Rc;

use brisance::kernels::{Absorption, Arrival, Blast, Cover, Form, Line, Scene, Solid, Surface, View, fold, kernel};
use brisance::{Charge, Side, VolumeFlags};
use rapier3d::prelude::*;

use crate::scenes::{self, Piece};
use crate::{Race, Runner, pool, timed};

const MOVERS: usize = 1_000;
const CENTRE: Vector = Vector::new(0.7, -1.3, 1.5);
const ENERGY: f32 = 8.0;
const ABSORPTION: f32 = 0.8;
/// Rapier's shapes are this much fatter, so that its ray finds all that the seam rule has to judge.
const MARGIN: f32 = 0.002;

/// The same volumes in Brisance's scene and in rapier's world.
struct Stage {
    scene: Scene,
    homes: Vec<(u32, Pose)>,
    frame: u32,
    rapier: PhysicsWorld,
    /// As they stood when rapier's world was built.
    solids: Vec<Solid>,
}

/// Assault Squad 2's law, on plates whose thickness differs by side.
struct Armor;

impl Cover for Armor {
    fn takes(&self, solid: &Solid, energy: f32, side: impl FnOnce() -> Side) -> f32 {
        let thickness = 5.0 * solid.absorption * if side() == Side::Front { 1.5 } else { 1.0 };
        energy.min(thickness / 5.0)
    }
}

impl Stage {
    fn new(pieces: &[Piece]) -> Rc<RefCell<Self>> {
        let (mut scene, mut forms) = (Scene::default(), std::collections::HashMap::new());
        for (piece, owner) in pieces.iter().zip(0..) {
            let fresh = || Form::new(&piece.shape());
            let form = piece
                .hull
                .as_ref()
                .map_or_else(fresh, |hull| forms.entry(std::sync::Arc::as_ptr(hull)).or_insert_with(fresh).clone());
            scene.insert(Solid {
                form,
                pose: piece.pose,
                flags: VolumeFlags::BLAST,
                absorption: ABSORPTION,
                owner,
                volume: 0,
            });
        }
        let movers = (0..MOVERS).map(|mover| mover * (scenes::VOLUMES / MOVERS) + mover % 7);
        let homes = movers.map(|id| (id as u32, pieces[id].pose)).collect();
        let mut stage = Self { scene, homes, frame: 0, rapier: PhysicsWorld::new(), solids: Vec::new() };
        (0..10).for_each(|_| stage.advance());
        let mut hulls = std::collections::HashMap::new();
        for (index, piece) in pieces.iter().enumerate() {
            let shape = match &piece.hull {
                None => SharedShape::cuboid(piece.half.x + MARGIN, piece.half.y + MARGIN, piece.half.z + MARGIN),
                Some(hull) => SharedShape::clone(hulls.entry(std::sync::Arc::as_ptr(hull)).or_insert_with(|| {
                    let fatter: Vec<_> = hull
                        .vertices()
                        .iter()
                        .map(|&vertex| Vector::from(vertex) * (1.0 + 3.0 * MARGIN / piece.half))
                        .collect();
                    SharedShape::convex_hull(&fatter).expect("it has bulk")
                })),
            };
            stage.solids.push(stage.scene.get(index as u32).clone());
            stage.rapier.insert_collider(
                ColliderBuilder::new(shape).position(stage.solids[index].pose).user_data(index as u128),
                None,
            );
        }
        stage.rapier.step();
        Rc::new(RefCell::new(stage))
    }

    /// One volume in a hundred flies in circles at 9 m/s.
    fn advance(&mut self) {
        self.frame += 1;
        let (sin, cos) = (self.frame as f32 * 0.075).sin_cos();
        let shift = 2.0 * Vector::new(cos - 1.0, sin, 0.0);
        let moved = |&(id, home): &(u32, Pose)| (id, Pose::from_parts(home.translation + shift, home.rotation));
        self.scene.set_poses(&self.homes.iter().map(moved).collect::<Vec<_>>());
    }

    /// A blast that has so many volumes in range.
    fn blast(&self, centre: Vector, in_range: usize) -> Blast {
        let mut distances: Vec<_> = self.solids.iter().map(|solid| solid.nearest(centre).distance(centre)).collect();
        let r1 = *distances.select_nth_unstable_by(in_range, f32::total_cmp).1;
        Blast::new(centre, Charge { energy: ENERGY, r0: r1 / 2.0, r1 }, None, &Surface::Plane)
    }

    /// With `stops_early`, a ray is given up once what it has crossed squarely has taken all its energy.
    fn by_rapier(&self, blast: &Blast, cover: &impl Cover, stops_early: bool) -> Vec<Arrival> {
        let (queries, mut hits, mut arrivals) = (self.rapier.query_pipeline(), Vec::new(), Vec::new());
        let solid = |collider: &Collider| &self.solids[collider.user_data as usize];
        for (_, target) in
            queries.intersect_aabb_conservative(Aabb::from_half_extents(blast.centre, Vector::splat(blast.charge.r1)))
        {
            let Some(line) = Line::to(solid(target), &View::new(solid(target), blast), blast, &Surface::Plane) else {
                continue;
            };
            let mut left = line.arrival.energy;
            hits.clear();
            for (_, collider, _) in queries.intersect_ray(Ray::new(blast.centre, line.direction), line.length, true) {
                let Some(hit) = line.probe(solid(collider), &View::new(solid(collider), blast), blast) else {
                    continue;
                };
                hits.push(hit);
                left -= if hit.is_partial() { 0.0 } else { solid(collider).absorption };
                if stops_early && left < -1e-4 {
                    break;
                }
            }
            arrivals.extend(fold(&line, &mut hits, blast, cover, |_, _| {}));
        }
        arrivals.sort_unstable_by_key(Arrival::order);
        arrivals
    }
}

fn race<C: Cover>(
    name: &'static str,
    scene: &'static str,
    stage: &Rc<RefCell<Stage>>,
    in_range: usize,
    cover: &'static C,
    stops_early: bool,
) -> Race {
    let (theirs, ours) = (stage.clone(), stage.clone());
    let blast = stage.borrow().blast(CENTRE, in_range);
    let answer = kernel::resolve(&stage.borrow().scene, &Surface::Plane, &blast, cover, false);
    assert!(
        answer.len() > in_range / 10 && answer == stage.borrow().by_rapier(&blast, cover, stops_early),
        "{name} on {scene}"
    );
    let rapier = move || timed(|| theirs.borrow().by_rapier(&blast, cover, stops_early));
    let brisance = move || {
        timed(|| {
            ours.borrow_mut().advance();
            kernel::resolve(&ours.borrow().scene, &Surface::Plane, &blast, cover, false)
        })
    };
    Race { name, scene, sides: [("rapier", Box::new(rapier)), ("brisance", Box::new(brisance))] }
}

fn threads(scene: &'static str, stage: &Rc<RefCell<Stage>>) -> Race {
    let charge = stage.borrow().blast(CENTRE, 2_000).charge;
    let at = |index: usize| CENTRE + Vector::new((index % 8) as f32 - 4.0, (index / 8) as f32 - 4.0, 0.0) * 24.0;
    let blasts: Rc<[_]> = (0..64).map(|index| Blast::new(at(index), charge, None, &Surface::Plane)).collect();
    let resolve = |threads| {
        let (pool, stage, blasts) = (pool(threads), stage.clone(), blasts.clone());
        move || {
            let (scene, blasts) = (&stage.borrow().scene, &*blasts);
            pool.install(|| kernel::resolve_all(scene, &Surface::Plane, blasts, &Absorption, true))
        }
    };
    let both = [1, 2].map(resolve);
    assert!(both[0]() == both[1]());
    let [one, two] = both.map(|resolve| -> Runner { Box::new(move || timed(&resolve)) });
    Race { name: "blast_threads", scene, sides: [("one", one), ("two", two)] }
}

pub fn races() -> Vec<Race> {
    let on = |(scene, pieces): (&'static str, Vec<Piece>)| {
        let (boxes, hulls) = (Stage::new(&pieces), Stage::new(&scenes::with_hulls(pieces)));
        [
            race("blast_10k", scene, &boxes, 10_000, &Absorption, false),
            race("blast_2k", scene, &boxes, 2_000, &Absorption, false),
            race("blast_hulls", scene, &hulls, 10_000, &Absorption, false),
            threads(scene, &boxes),
            race("blast_10k_as2", scene, &boxes, 10_000, &Armor, false),
            race("blast_10k_early_stop", scene, &boxes, 10_000, &Absorption, true),
        ]
    };
    [("rubble", scenes::rubble()), ("town", scenes::town())].into_iter().flat_map(on).collect()
}
