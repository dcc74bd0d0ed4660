//! The shortest ways from a charge round the corners of its obstacles.
//!
//! Such a way is straight but where it touches an edge. Dijkstra's search finds the shortest to each bend, and a point then
//! takes the best of the bends that it can see. Each leg is tested against all obstacles, so nothing gets into a closed room.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f32::consts::FRAC_PI_2;

use smallvec::SmallVec;

use super::air::Air;
use super::ridges::{self, Bend};
use crate::blast::Blast;
use crate::geometry::Vector;

/// A way is given up when its turns have left less than this share.
const FAINTEST: f32 = 0.001;
/// A leg may cut under a face, or turn away from its edge, by this sine.
const TOLERANCE: f32 = 0.05;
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
}

/// A bend that the wave has reached, and goes on from.
struct Corner {
    bend: Bend,
    /// The one before it, unless the charge sees it.
    previous: Option<usize>,
    length: f32,
    turn: f32,
    heading: Vector,
    /// The side to which a way may turn from its heading.
    inward: Vector,
}

/// The corners from which the wave may get to one volume.
pub struct Ways<'a> {
    corners: &'a Corners,
    candidates: Vec<(f32, u32)>,
    suspect: usize,
}

impl Bend {
    /// Whether a line with that offset from it passes the edge, and goes into neither face. `slack` is in metres.
    #[inline]
    fn is_grazed(&self, offset: Vector, slack: f32) -> bool {
        let [first, second] = self.normals.map(|normal| normal.dot(offset));
        ((first <= slack) | (second <= slack)) & ((first >= -slack) | (second >= -slack))
    }
}

impl Corner {
    fn new(bend: Bend, from: Vector, previous: Option<(usize, &Corner)>) -> Self {
        let (heading, leg) = (bend.position - from).normalize_and_length();
        let (length, turn) =
            previous.map_or((0.0, 0.0), |(_, known)| (known.length, known.turn + angle(known.heading, heading)));
        let sideways = bend.axis.cross(heading).normalize_or_zero();
        let inward = -sideways * sideways.dot(bend.outward).signum();
        Self { bend, previous: previous.map(|(index, _)| index), length: length + leg, turn, heading, inward }
    }

    /// The length of the way through it to within `radius` of a point. It is infinite unless a tight way can go there.
    #[inline(always)]
    fn length_to(&self, point: Vector, radius: f32) -> f32 {
        let offset = point - self.bend.position;
        let leg = offset.length();
        let slack = radius + TOLERANCE * leg;
        let is_tight = (offset.dot(self.inward) >= -slack) & self.bend.is_grazed(offset, slack);
        if is_tight { self.length + leg - radius } else { f32::INFINITY }
    }
}

impl Corners {
    pub fn new(air: &Air, blast: &Blast, factor: f32) -> Self {
        let mut corners = Self { blast: *blast, factor, start: Vector::ZERO, reached: Vec::new() };
        if let Some(start) = air.start() {
            corners.start = start;
            corners.search(air, ridges::bends(air, blast.charge.r1));
        }
        corners
    }

    fn search(&mut self, air: &Air, bends: Vec<Bend>) {
        let mut suspect = 0;
        let (lit, dark): (Vec<_>, Vec<_>) =
            bends.into_iter().partition(|bend| air.is_clear(self.start, bend.position, &mut suspect));
        let is_on_outline = |bend: &Bend| bend.is_grazed((bend.position - self.start).normalize_or_zero(), TOLERANCE);
        self.reached = lit.into_iter().filter(is_on_outline).map(|bend| Corner::new(bend, self.start, None)).collect();

        // Most legs are never needed, so one is tested only when it is the shortest that is left.
        let mut legs = BinaryHeap::new();
        let mut suspects: Vec<_> = dark.iter().map(|_| Some(0)).collect();
        let mut offered = 0;
        loop {
            for from in std::mem::replace(&mut offered, self.reached.len())..self.reached.len() {
                let open = dark.iter().enumerate().filter(|&(to, _)| suspects[to].is_some());
                legs.extend(
                    open.filter_map(|(to, bend)| {
                        Some(Reverse((self.leg(from, bend)?.to_bits(), to as u32, from as u32)))
                    }),
                );
            }
            let Some(Reverse((_, to, from))) = legs.pop() else { break };
            let (to, from) = (to as usize, from as usize);
            let previous = &self.reached[from];
            if suspects[to]
                .as_mut()
                .is_some_and(|suspect| air.is_clear(previous.bend.position, dark[to].position, suspect))
            {
                suspects[to] = None;
                let corner = Corner::new(dark[to], previous.bend.position, Some((from, previous)));
                self.reached.extend((self.share_left(corner.turn) >= FAINTEST).then_some(corner));
            }
        }
    }

    /// The length of the way to a bend through that corner, if it is tight and in range.
    #[inline]
    fn leg(&self, from: usize, to: &Bend) -> Option<f32> {
        let from = &self.reached[from];
        let length = Some(from.length_to(to.position, 0.0)).filter(|&length| length < self.blast.charge.r1)?;
        let (offset, leg) = (to.position - from.bend.position, length - from.length);
        let runs_along_edge = offset.dot(from.bend.axis).abs() >= 0.999 * leg;
        (to.is_grazed(offset, TOLERANCE * leg) && !runs_along_edge).then_some(length)
    }

    fn share_left(&self, turn: f32) -> f32 {
        libm::powf(self.factor, turn / FRAC_PI_2)
    }

    /// For the points within `radius` of `middle`.
    pub fn toward(&self, middle: Vector, radius: f32) -> Ways<'_> {
        let lengths = self.reached.iter().map(|corner| corner.length_to(middle, radius));
        let candidates = shorter_than(self.blast.charge.r1 + 0.5, lengths.zip(0..u32::MAX));
        Ways { corners: self, candidates, suspect: 0 }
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

impl Ways<'_> {
    /// The shortest way to a point that the charge doesn't see.
    pub fn detour(&mut self, air: &Air, end: Vector) -> Option<Detour> {
        let reached = &self.corners.reached;
        let lengths = self.candidates.iter().map(|&(_, index)| (reached[index as usize].length_to(end, 0.0), index));
        let mut open = shorter_than(self.corners.blast.charge.r1 + 0.5, lengths);
        open.sort_unstable_by_key(|&(length, index)| (length.to_bits(), index));
        let mut corners = open.into_iter().map(|(_, index)| index as usize);
        let last = corners.find(|&index| air.is_clear(end, reached[index].bend.position, &mut self.suspect))?;
        Some(self.corners.measure(last, end))
    }
}

/// One that is too long is overwritten, which spares a branch that can't be foreseen.
#[inline(always)]
fn shorter_than(limit: f32, lengths: impl ExactSizeIterator<Item = (f32, u32)>) -> Vec<(f32, u32)> {
    let (mut kept, mut count) = (vec![(0.0, 0); lengths.len()], 0);
    for length in lengths {
        kept[count] = length;
        count += usize::from(length.0 < limit);
    }
    kept.truncate(count);
    kept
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
