//! One blast, by the kernel and by one rapier ray for each target.

use std::cell::RefCell;
use std::rc::Rc;

use brisance::kernels::{
    Absorption, Arrival, Blast, Cover, Form, Hit, Line, Scene, Solid, Spread, Surface, View, Wave, fold, kernel,
};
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

/// The millimetres of armour on a side.
fn thickness(solid: &Solid, side: Side) -> f32 {
    5.0 * solid.absorption * if side == Side::Front { 1.5 } else { 1.0 }
}

/// Assault Squad 2's law: a plate stops a blast, unless that wears it through.
struct Wearing;

impl Cover for Wearing {
    fn takes(&self, solid: &Solid, energy: f32, side: impl FnOnce() -> Side) -> f32 {
        let wear = 5.0 * energy / thickness(solid, side());
        if wear >= 1.0 { energy / wear } else { energy }
    }

    fn takes_at_least(&self, solid: &Solid) -> f32 {
        solid.absorption
    }
}

/// The law of Gates of Hell: a plate takes up to its threshold.
struct Yielding;

impl Cover for Yielding {
    fn takes(&self, solid: &Solid, energy: f32, side: impl FnOnce() -> Side) -> f32 {
        energy.min(thickness(solid, side()) / 5.0)
    }

    fn takes_at_least(&self, solid: &Solid) -> f32 {
        solid.absorption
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
                absorption: ABSORPTION,
                owner,
                flags: VolumeFlags::BLAST,
                ..Solid::probe(form, piece.pose)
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

    fn by_rapier(&self, blast: &Blast, cover: &impl Cover) -> Vec<Arrival> {
        let queries = self.rapier.query_pipeline();
        let (mut hits, mut arrivals) = (Vec::new(), Vec::new());
        let in_range = Aabb::from_half_extents(blast.centre, Vector::splat(blast.charge.r1));
        for (_, target) in queries.intersect_aabb_conservative(in_range) {
            let target = &self.solids[target.user_data as usize];
            if let Some(line) = Line::to(target, &View::new(target, blast), blast, &Surface::Plane) {
                arrivals.extend(ray(&queries, &self.solids, &line, blast, cover, &mut hits));
            }
        }
        arrivals.sort_unstable_by_key(Arrival::order);
        arrivals
    }

    fn spread<'a>(&'a self, blast: &'a Blast, corner_factor: f32) -> Spread<'a> {
        Spread::new(&self.scene, &Surface::Plane, blast, Wave { corner_factor, is_obstacle: &|_| true })
    }

    /// The same lines as the kernel's, so the error is the same too.
    fn wave_by_rapier(&self, blast: &Blast) -> Vec<Arrival> {
        let queries = self.rapier.query_pipeline();
        let mut hits = Vec::new();
        let mut energy = |line: &Line| {
            ray(&queries, &self.solids, line, blast, &Absorption, &mut hits).map_or(0.0, |own| own.energy)
        };
        self.spread(blast, 0.0).arrivals_by(&mut energy)
    }
}

/// One of rapier's rays. It is given up once what it has crossed squarely has taken all its energy.
#[inline]
fn ray<'s>(
    queries: &QueryPipeline,
    solids: &'s [Solid],
    line: &Line,
    blast: &Blast,
    cover: &impl Cover,
    hits: &mut Vec<Hit<'s>>,
) -> Option<Arrival> {
    let mut left = line.arrival.energy;
    hits.clear();
    for (_, collider, _) in queries.intersect_ray(Ray::new(blast.centre, line.direction), line.length, true) {
        let solid = &solids[collider.user_data as usize];
        let Some(hit) = line.probe(solid, &View::new(solid, blast), blast) else { continue };
        hits.push(hit);
        left -= if hit.is_partial() { 0.0 } else { cover.takes_at_least(solid) };
        if left < -1e-4 {
            return None;
        }
    }
    fold(line, hits, blast, cover, |_, _| {})
}

fn race<C: Cover>(
    name: &'static str,
    scene: &'static str,
    stage: &Rc<RefCell<Stage>>,
    in_range: usize,
    cover: &'static C,
) -> Race {
    let (theirs, ours) = (stage.clone(), stage.clone());
    let blast = stage.borrow().blast(CENTRE, in_range);
    let answer = kernel::resolve(&stage.borrow().scene, &Surface::Plane, &blast, cover, false);
    assert!(answer.len() > in_range / 10 && answer == stage.borrow().by_rapier(&blast, cover), "{name} on {scene}");
    let rapier = move || timed(|| theirs.borrow().by_rapier(&blast, cover));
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
            race("blast_10k", scene, &boxes, 10_000, &Absorption),
            race("blast_2k", scene, &boxes, 2_000, &Absorption),
            race("blast_hulls", scene, &hulls, 10_000, &Absorption),
            threads(scene, &boxes),
            race("blast_10k_as2", scene, &boxes, 10_000, &Wearing),
            race("blast_10k_goh", scene, &boxes, 10_000, &Yielding),
        ]
    };
    [("rubble", scenes::rubble()), ("town", scenes::town())].into_iter().flat_map(on).collect()
}

pub fn wave_races() -> Vec<Race> {
    let mut races = Vec::new();
    for (scene, pieces) in [("rubble", scenes::rubble()), ("town", scenes::town())] {
        let stage = Stage::new(&pieces);
        let blast = stage.borrow().blast(CENTRE, 2_000);
        let runner = |resolve: fn(&Stage, &Blast) -> Vec<Arrival>| -> Runner {
            let stage = stage.clone();
            Box::new(move || timed(|| resolve(&stage.borrow(), &blast)))
        };
        let straight = |stage: &Stage, blast: &Blast| stage.spread(blast, 0.0).arrivals(&Absorption, false);
        assert!(straight(&stage.borrow(), &blast) == stage.borrow().wave_by_rapier(&blast), "on {scene}");
        let sides = [("rapier", runner(Stage::wave_by_rapier)), ("brisance", runner(straight))];
        races.push(Race { name: "blast_wave", scene, sides });
        if scene == "town" {
            let wave = runner(|stage, blast| stage.spread(blast, 0.25).arrivals(&Absorption, false));
            let line = runner(|stage, blast| kernel::resolve(&stage.scene, &Surface::Plane, blast, &Absorption, false));
            races.push(Race { name: "wave_vs_line", scene, sides: [("wave", wave), ("line", line)] });
        }
    }
    races
}
