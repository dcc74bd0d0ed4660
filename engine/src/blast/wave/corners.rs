//! The shortest ways from a charge round the corners of its obstacles.
//!
//! Such a way is straight but where it touches an edge. Each bend takes the best of the corners that it can see, until none
//! finds a better one, and then so does a point. Each leg is tested against all obstacles, so nothing gets into a closed room.

use std::f32::consts::FRAC_PI_2;

use fearless_simd::{Level, dispatch};
use smallvec::SmallVec;

use super::air::{Air, Obstruction};
use super::ridges::{self, Bend};
use super::tight::{CornerTable, Goal, TOLERANCE};
use crate::blast::Blast;
use crate::geometry::Vector;

/// A way is given up when its turns have left less than this share.
const FAINTEST: f32 = 0.001;
/// Another way to a bend has to be shorter by so many metres.
const WORTHWHILE: f32 = 0.02;
const TIGHTENINGS: usize = 6;

/// A way round corners, and what it brings.
#[derive(Clone, Copy, Debug)]
pub struct Detour {
    /// The last corner, in the world's frame.
    pub corner: Vector,
    pub corners: usize,
    pub length: f32,
    /// The sum of its turns, in radians.
    pub turn: f32,
    pub energy: f32,
}

pub struct Corners {
    blast: Blast,
    factor: f32,
    start: Vector,
    reached: Vec<Corner>,
    table: CornerTable,
}

/// A bend that the wave has reached, and goes on from.
struct Corner {
    bend: Bend,
    /// The one before it, unless the charge sees it.
    previous: Option<usize>,
    length: f32,
    turn: f32,
    heading: Vector,
}

/// Ways that may be open, each a length and a last corner. It is only kept to spare allocations.
pub type Candidates = Vec<(f32, usize)>;

impl Corners {
    pub fn new(air: &Air, blast: &Blast, factor: f32) -> Self {
        let mut corners =
            Self { blast: *blast, factor, start: Vector::ZERO, reached: Vec::new(), table: CornerTable::default() };
        if let Some(start) = air.start() {
            corners.start = start;
            corners.search(air, ridges::bends(air, blast.charge.r1));
        }
        corners
    }

    fn search(&mut self, air: &Air, bends: Vec<Bend>) {
        let mut dark = Vec::new();
        for bend in bends {
            if air.obstruction(self.start, bend.position).is_some() {
                let Bend { position, normals, .. } = bend;
                dark.push((bend, Goal { position, normals, limit: self.blast.charge.r1, first: 0 }));
            } else if is_on_outline(&bend, self.start) {
                self.reach(bend, None);
            }
        }
        // Ways mostly lead outward, so in this order the first round finds most of them.
        dark.sort_by_cached_key(|(bend, _)| bend.position.length_squared().to_bits());
        let (mut known, mut candidates) = (0, Vec::new());
        while std::mem::replace(&mut known, self.reached.len()) < self.reached.len() {
            for (bend, goal) in &mut dark {
                self.list(goal, &mut candidates);
                candidates.retain(|&(_, from)| !runs_along_edge(&self.reached[from].bend, bend.position));
                goal.first = self.reached.len();
                if let Some((length, from)) = self.shortest_open(air, bend.position, &mut candidates) {
                    goal.limit = length - WORTHWHILE;
                    self.reach(*bend, Some(from));
                }
            }
        }
    }

    fn reach(&mut self, bend: Bend, previous: Option<usize>) {
        let before = previous.map(|index| &self.reached[index]);
        let from = before.map_or(self.start, |before| before.bend.position);
        let (heading, leg) = (bend.position - from).normalize_and_length();
        let (length, turn) =
            before.map_or((leg, 0.0), |before| (before.length + leg, before.turn + angle(before.heading, heading)));
        if self.share_left(turn) >= FAINTEST {
            let sideways = bend.axis.cross(heading).normalize_or_zero();
            self.table.push(&bend, -sideways * sideways.dot(bend.outward).signum(), length);
            self.reached.push(Corner { bend, previous, length, turn, heading });
        }
    }

    /// The shortest way to a point that the charge doesn't see.
    pub fn detour(&self, air: &Air, end: Vector, candidates: &mut Candidates) -> Option<Detour> {
        // A way gets shorter when it is drawn tight.
        let limit = self.blast.charge.r1 + 0.5;
        self.list(&Goal { position: end, normals: [Vector::ZERO; 2], limit, first: 0 }, candidates);
        self.shortest_open(air, end, candidates).map(|(_, last)| self.measure(last, end))
    }

    fn list(&self, goal: &Goal, candidates: &mut Candidates) {
        candidates.clear();
        dispatch!(Level::new(), simd => self.table.find(simd, goal, candidates));
    }

    fn shortest_open(&self, air: &Air, end: Vector, candidates: &mut Candidates) -> Option<(f32, usize)> {
        let corner = |index: usize| self.reached[index].bend.position;
        loop {
            let (place, _) = candidates.iter().enumerate().min_by_key(|(_, (length, _))| length.to_bits())?;
            let (length, last) = candidates.remove(place);
            match air.obstruction(end, corner(last)) {
                None => return Some((length, last)),
                Some(Obstruction::Ground) => {}
                // What hides one corner hides many, and asking it alone is quick.
                Some(Obstruction::Obstacle(obstacle)) => candidates.retain(|&(_, other)| {
                    let (direction, leg) = (corner(other) - end).normalize_and_length();
                    !obstacle.blocks(end, direction, leg)
                }),
            }
        }
    }

    fn share_left(&self, turn: f32) -> f32 {
        libm::powf(self.factor, turn / FRAC_PI_2)
    }

    /// Draws the way through that corner tight, and measures it.
    fn measure(&self, last: usize, end: Vector) -> Detour {
        let chain = std::iter::successors(Some(last), |&index| self.reached[index].previous);
        let bends: SmallVec<[&Bend; 6]> = chain.map(|index| &self.reached[index].bend).collect();
        let mut points: SmallVec<[Vector; 8]> =
            [end].into_iter().chain(bends.iter().map(|bend| bend.position)).collect();
        points.push(self.start);
        for _ in 0..if bends.len() == 1 { 1 } else { TIGHTENINGS } {
            for (index, bend) in bends.iter().enumerate() {
                points[index + 1] = tightest(bend, [points[index], points[index + 2]]);
            }
        }
        let legs: SmallVec<[Vector; 8]> = points.array_windows().map(|[a, b]| *b - *a).collect();
        let length = legs.iter().map(|leg| leg.length()).sum();
        let turn = legs.array_windows().map(|[a, b]| angle(*a, *b)).sum();
        let energy = self.blast.falloff(length) * self.share_left(turn);
        Detour { corner: self.blast.centre + points[1], corners: bends.len(), length, turn, energy }
    }
}

/// Whether a line from `eye` passes a bend's edge, and goes into neither face.
fn is_on_outline(bend: &Bend, eye: Vector) -> bool {
    let [first, second] = bend.normals.map(|normal| normal.dot((bend.position - eye).normalize_or_zero()));
    first.min(second) <= TOLERANCE && first.max(second) >= -TOLERANCE
}

fn runs_along_edge(bend: &Bend, next: Vector) -> bool {
    let offset = next - bend.position;
    let along = offset.dot(bend.axis);
    along * along >= 0.998 * offset.length_squared()
}

/// The point of a bend's edge through which the way between two others is shortest. Unfolded about the edge, it is straight.
fn tightest(bend: &Bend, neighbours: [Vector; 2]) -> Vector {
    let [(a, a_off), (b, b_off)] = neighbours.map(|point| {
        let offset = point - bend.position;
        (offset.dot(bend.axis), offset.reject_from_normalized(bend.axis).length())
    });
    let along = a + (b - a) * a_off / (a_off + b_off).max(1e-9);
    bend.position + bend.axis * along.max(bend.play[0]).min(bend.play[1])
}

fn angle(a: Vector, b: Vector) -> f32 {
    libm::atan2f(a.cross(b).length(), a.dot(b))
}
