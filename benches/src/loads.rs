//! The loads in a building under blows, by Brisance and by NVIDIA Blast's stress solver. Both are also held against beam theory.

use std::sync::Arc;

use blast_stress_solver::{BondDesc, ExtStressSolver, ForceMode, NodeDesc, SolverSettings, Vec3};
use brisance::kernels::{Burden, Convex, Force, Form, Frame, Pose, Support, Vector};

use crate::{Race, timed};

const GRAVITY: Vector = Vector::new(0.0, 0.0, -9.81);
const DENSITY: f32 = 2000.0;
/// In pascals. The building stands all its blows.
const STRENGTH: f32 = 1e9;
/// Blast goes on from one update to the next. One that hasn't settled after so many counts as settled.
const MAX_UPDATES: usize = 200;

/// The same blocks and bonds in both solvers.
struct Building {
    support: Support,
    solver: ExtStressSolver,
}

fn vec3(vector: Vector) -> Vec3 {
    Vec3::new(vector.x, vector.y, vector.z)
}

/// As Brisance has it, a bond takes ten times as much in compression.
fn settings(strength: f32) -> SolverSettings {
    SolverSettings {
        compression_elastic_limit: 10.0 * strength,
        compression_fatal_limit: 10.01 * strength,
        tension_elastic_limit: strength,
        tension_fatal_limit: 1.001 * strength,
        shear_elastic_limit: strength,
        shear_fatal_limit: 1.001 * strength,
        ..SolverSettings::default()
    }
}

impl Building {
    /// From each block's centre and size, and whether it is an anchor.
    fn new(blocks: &[(Vector, Vector, bool)]) -> Self {
        let volume = |&(centre, size, _): &(Vector, Vector, bool)| {
            let shape =
                Convex::of(&Form::Box { half: size / 2.0 }).map(|own| own.moved(&Pose::from_translation(centre)));
            (DENSITY * size.element_product(), centre, shape)
        };
        let frame = Frame::new(&blocks.iter().map(volume).collect::<Vec<_>>());
        let node = |&(centre, size, is_anchor): &(Vector, Vector, bool)| {
            let volume = size.element_product();
            NodeDesc { centroid: vec3(centre), mass: if is_anchor { 0.0 } else { DENSITY * volume }, volume }
        };
        let bonds = frame.bonds.iter().map(|bond| BondDesc {
            centroid: vec3(bond.centre),
            normal: vec3(bond.normal),
            area: bond.area,
            node0: bond.ends[0],
            node1: bond.ends[1],
        });
        let nodes: Vec<_> = blocks.iter().map(node).collect();
        let solver =
            ExtStressSolver::new(&nodes, &bonds.collect::<Vec<_>>(), &settings(STRENGTH)).expect("it has bonds");
        let anchors = blocks.iter().map(|&(.., is_anchor)| is_anchor).collect();
        Self { support: Support::new(Arc::new(frame), vec![true; blocks.len()], anchors), solver }
    }

    /// Four walls in a running bond, 8 m long and 3 m high.
    fn house() -> Self {
        let mut blocks = Vec::new();
        for (course, brick) in (0..15).flat_map(|course| (0..16).map(move |brick| (course, brick))) {
            let along = 0.5 * brick as f32 - 3.75 + if course % 2 == 0 { 0.125 } else { -0.125 };
            let z = 0.2 * course as f32;
            for [x, y] in [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]] {
                let (outward, ahead) = (Vector::new(x, y, 0.0), Vector::new(-y, x, 0.0));
                let size = outward.abs() * 0.25 + ahead.abs() * 0.5 + Vector::Z * 0.2;
                blocks.push((outward * 4.0 + ahead * along + Vector::Z * z, size, course == 0));
            }
        }
        Self::new(&blocks)
    }

    /// A row of half-metre cubes, 6 m long between its anchors.
    fn beam(is_span: bool) -> Self {
        let cube = |index| (Vector::X * 0.5 * index as f32, Vector::splat(0.5), index == 0 || index == 13);
        Self::new(&(0..13 + usize::from(is_span)).map(cube).collect::<Vec<_>>())
    }

    fn blows(&self) -> Vec<Force> {
        let blocks = &self.support.frame.blocks;
        let blow = |block: usize| {
            let point = blocks[block].centre;
            Force { block: block as u32, force: -point.with_z(0.0).normalize() * 50_000.0, point }
        };
        (100..blocks.len()).step_by(211).map(blow).collect()
    }

    /// The highest stress above `strength`.
    fn weigh(&mut self, forces: &[Force], strength: f32) -> Option<f64> {
        self.support.weigh(&Burden { forces, ..Burden::of(GRAVITY) }, strength.into())
    }

    /// Whether any bond is overloaded once the loads have settled.
    fn settle_by_blast(&mut self, forces: &[Force]) -> bool {
        for _ in 0..MAX_UPDATES {
            self.solver.add_gravity(vec3(GRAVITY));
            for &Force { block, force, point } in forces {
                self.solver.add_force(block, vec3(point), vec3(force), ForceMode::Force);
            }
            self.solver.update();
            if self.solver.converged() {
                break;
            }
        }
        self.solver.overstressed_bond_count() > 0
    }

    /// The least strength with which Blast lets it stand.
    fn strength_needed_by_blast(&mut self) -> f32 {
        let [mut weak, mut strong] = [1e2, STRENGTH];
        for _ in 0..20 {
            let middle = f32::sqrt(weak * strong);
            self.solver.set_settings(&settings(middle));
            if self.settle_by_blast(&[]) { weak = middle } else { strong = middle }
        }
        strong
    }
}

/// A cantilever needs 3ρgL²/h, and a span that is built in at both ends a sixth of that.
fn compare_with_beam_theory() {
    let cantilever = 3.0 * DENSITY * GRAVITY.length() * 6.0 * 6.0 / 0.5;
    for (name, is_span, theory) in [("cantilever", false, cantilever), ("span", true, cantilever / 6.0)] {
        let mut beam = Building::beam(is_span);
        let ours = beam.weigh(&[], 0.0).expect("it has a weight") as f32;
        assert!((ours / theory - 1.0).abs() < 0.1, "{name}: {ours} for {theory}");
        let [theory, ours, theirs] = [theory, ours, beam.strength_needed_by_blast()].map(|pascals| pascals / 1e3);
        eprintln!(
            "  a {name} of 6 m breaks below {theory:.0} kPa in theory, {ours:.0} in Brisance and {theirs:.0} in Blast"
        );
    }
}

pub fn races() -> Vec<Race> {
    compare_with_beam_theory();
    let [mut theirs, mut ours] = [(); 2].map(|()| Building::house());
    let blows = ours.blows();
    assert!(blows.chunks(1).all(|blow| !theirs.settle_by_blast(blow) && ours.weigh(blow, STRENGTH).is_none()));
    let same_blows = blows.clone();
    let blast = move || timed(|| blows.chunks(1).filter(|blow| theirs.settle_by_blast(blow)).count());
    let brisance = move || timed(|| same_blows.chunks(1).filter_map(|blow| ours.weigh(blow, STRENGTH)).count());
    vec![Race {
        name: "loads_vs_blast",
        scene: "house",
        sides: [("blast", Box::new(blast)), ("brisance", Box::new(brisance))],
    }]
}
