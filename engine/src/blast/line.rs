//! The line from a charge to one volume, and what stands on it.
//!
//! Touching volumes must act as one solid wall, although lines run along their seams and end on
//! their shared edges. So a line is traced as four *strands*, at the corners of a square two
//! millimetres wide. A volume that stops all four stands on the line. Volumes that stop them only
//! between them form a seam, of which the most absorbent counts. Anything less is a graze.

use brisance_rules::vocabulary::Side;
use wide::f32x4;

use super::{Arrival, Blast, Cover};
use crate::geometry::{Form, Solid, Surface, Vector};

/// Half the side of the strands' square, in metres.
const SPREAD: f32 = 0.001;
/// No strand lies further from its line.
pub(super) const STRAND_REACH: f32 = 1.5 * SPREAD;
/// Lines keep this far above the ground, so that no strand slips under a wall that stands on it.
pub(super) const GROUND_CLEARANCE: f32 = 2.0 * SPREAD;
/// Left off both ends, so that the face on which a line starts or ends isn't in its way.
const END_GAP: f32 = SPREAD / 2.0;
/// A nearest point that is no deeper in the ground than this is still reached.
const BURIAL: f32 = 0.05;
const ALL_STRANDS: u8 = 0b1111;

/// The way from a blast's centre to the nearest point of a volume.
#[derive(Clone, Copy)]
pub struct Line<'s> {
    pub target: &'s Solid,
    /// With the energy that would arrive if nothing stood in the way.
    pub arrival: Arrival,
    pub direction: Vector,
    pub length: f32,
}

/// A volume that some strands of a line run through.
#[derive(Clone, Copy)]
pub struct Hit<'s> {
    solid: &'s Solid,
    enter: f32,
    exit: f32,
    strands: u8,
}

impl<'s> Line<'s> {
    /// `None` if the volume is out of range, or behind the ground.
    #[inline]
    pub fn to(target: &'s Solid, blast: &Blast, ground: &Surface) -> Option<Self> {
        Self::in_range(target, blast).and_then(|line| line.over(ground, blast))
    }

    #[inline]
    pub(super) fn in_range(target: &'s Solid, blast: &Blast) -> Option<Self> {
        let centre = target.pose.inverse_transform_point(blast.centre);
        let offset = target.pose.rotation * (target.form.nearest(centre) - centre);
        let distance = offset.length();
        let energy = blast.falloff(distance);
        let arrival =
            Arrival { owner: target.owner, volume: target.volume, point: blast.centre + offset, distance, energy };
        (energy > 0.0).then(|| Self { target, arrival, direction: offset.normalize_or(Vector::Z), length: distance })
    }

    #[inline]
    pub(super) fn over(mut self, ground: &Surface, blast: &Blast) -> Option<Self> {
        let end = ground.lift(self.arrival.point, GROUND_CLEARANCE);
        if end.z - self.arrival.point.z > BURIAL {
            return None;
        }
        if end != self.arrival.point {
            (self.direction, self.length) = ((end - blast.centre).normalize_or(Vector::Z), end.distance(blast.centre));
        }
        ground.cast(blast.centre, self.direction, (self.length - BURIAL).max(0.0)).is_none().then_some(self)
    }

    /// Traces the strands through `solid`.
    #[inline]
    pub fn probe(&self, solid: &'s Solid, blast: &Blast) -> Option<Hit<'s>> {
        if std::ptr::eq(solid, self.target) || !blast.is_shielded_by(solid) {
            return None;
        }
        let to_local = solid.pose.rotation.inverse();
        let (origin, direction) = (solid.pose.inverse_transform_point(blast.centre), to_local * self.direction);
        let across = to_local * (Vector::Z.cross(self.direction).normalize_or(Vector::Y) * SPREAD);
        let up = direction.cross(across);
        let starts = [across + up, across - up, -across + up, -across - up].map(|corner| origin + corner);
        let mut strands = Strands::new(starts, direction, self.length);
        match &solid.form {
            Form::Box { half } => (0..3).for_each(|axis| strands.clip_to_slab(axis, half[axis])),
            Form::Mesh(mesh) if let Some(planes) = &mesh.planes => {
                planes.iter().for_each(|&(normal, distance)| strands.clip_to_plane(normal, distance));
            }
            form => strands.clip_one_by_one(starts, form),
        }
        strands.hit(solid)
    }

    /// The side by which the line enters `solid`; or leaves it, if it starts inside.
    pub fn side_of(&self, solid: &Solid, blast: &Blast) -> Side {
        let mut first = None;
        solid.crossings(blast.centre, self.direction, |crossing| {
            first = first.or((crossing.distance >= 0.0).then_some(crossing.side))
        });
        first.unwrap_or_else(|| crate::model::side_facing((solid.pose.rotation.inverse() * -self.direction).into()))
    }
}

/// The four strands in a solid's frame, each cut down to the stretch that is still inside it.
struct Strands {
    start: [f32x4; 3],
    direction: Vector,
    enter: f32x4,
    exit: f32x4,
}

impl Strands {
    #[inline]
    fn new(starts: [Vector; 4], direction: Vector, length: f32) -> Self {
        let start = [0, 1, 2].map(|axis| f32x4::from(starts.map(|start| start[axis])));
        Self { start, direction, enter: f32x4::splat(END_GAP), exit: f32x4::splat(length - END_GAP) }
    }

    #[inline]
    fn clip_to_slab(&mut self, axis: usize, half: f32) {
        let pace = f32x4::splat(1.0 / not_zero(self.direction[axis]));
        let (a, b) = ((-half - self.start[axis]) * pace, (half - self.start[axis]) * pace);
        self.enter = self.enter.fast_max(a.fast_min(b));
        self.exit = self.exit.fast_min(a.fast_max(b));
    }

    #[inline]
    fn clip_to_plane(&mut self, normal: Vector, distance: f32) {
        let closing = not_zero(normal.dot(self.direction));
        let [x, y, z] = self.start;
        let reached = (distance - (x * normal.x + y * normal.y + z * normal.z)) * (1.0 / closing);
        if closing < 0.0 { self.enter = self.enter.fast_max(reached) } else { self.exit = self.exit.fast_min(reached) }
    }

    /// For round and concave forms: from the first entry to the last exit within the line.
    fn clip_one_by_one(&mut self, starts: [Vector; 4], form: &Form) {
        let (from, to) = (self.enter.to_array()[0], self.exit.to_array()[0]);
        let stretches = starts.map(|start| {
            let (mut stretch, mut entered) = ([f32::INFINITY, f32::NEG_INFINITY], None);
            let mut cover = |enter: f32, exit: f32| {
                if enter < to && exit > from {
                    stretch = [stretch[0].min(enter.max(from)), stretch[1].max(exit.min(to))];
                }
            };
            // An open mesh may be entered and never left, or the reverse: it is then a thin sheet.
            form.crossings(start, self.direction, |crossing| {
                cover(entered.take().filter(|_| !crossing.is_entry).unwrap_or(crossing.distance), crossing.distance);
                entered = crossing.is_entry.then_some(crossing.distance);
            });
            stretch
        });
        (self.enter, self.exit) = (stretches.map(|s| s[0]).into(), stretches.map(|s| s[1]).into());
    }

    #[inline]
    fn hit<'s>(&self, solid: &'s Solid) -> Option<Hit<'s>> {
        let inside = self.enter.simd_le(self.exit);
        let strands = inside.to_bitmask() as u8;
        (strands != 0).then(|| {
            let [a, b, c, d] = inside.select(self.enter, f32x4::splat(f32::MAX)).to_array();
            let [e, f, g, h] = inside.select(self.exit, f32x4::ZERO).to_array();
            let (least, most) =
                (|x: f32, y: f32| if x < y { x } else { y }, |x: f32, y: f32| if x > y { x } else { y });
            Hit { solid, enter: least(least(a, b), least(c, d)), exit: most(most(e, f), most(g, h)), strands }
        })
    }
}

/// A parallel line then meets a plane very far off, on the proper side, and nothing becomes NaN.
#[inline]
fn not_zero(x: f32) -> f32 {
    if x.abs() < 1e-20 { 1e-20 } else { x }
}

/// Takes from a line's energy what its hits absorb, near to far, and tells `report` of each.
#[inline]
pub fn fold<'s>(
    line: &Line<'s>,
    hits: &mut [Hit<'s>],
    blast: &Blast,
    cover: &impl Cover,
    mut report: impl FnMut(&Solid, f32),
) -> Option<Arrival> {
    hits.sort_unstable_by_key(|hit| (hit.enter.to_bits(), hit.solid.owner, hit.solid.volume));
    let takes = |solid: &'s Solid, energy| cover.takes(solid, energy, || line.side_of(solid, blast));
    let may_have_seam =
        hits.iter().filter(|hit| hit.is_partial()).fold(0, |strands, hit| strands | hit.strands) == ALL_STRANDS;
    let mut seams = Seams::default();
    let mut energy = line.arrival.energy;
    for hit in &*hits {
        let absorber = match hit.is_partial() {
            false => Some((hit.solid, takes(hit.solid, energy))),
            true if may_have_seam => seams.count_one(hit, hits, |solid| takes(solid, energy)),
            true => None,
        };
        let Some((solid, taken)) = absorber else { continue };
        report(solid, taken.min(energy));
        energy -= taken;
        if energy <= 0.0 {
            return None;
        }
    }
    Some(Arrival { energy, ..line.arrival })
}

impl Hit<'_> {
    #[inline]
    pub fn is_partial(&self) -> bool {
        self.strands != ALL_STRANDS
    }
}

/// The volumes along one line that have been part of a seam, and those of them that have counted.
#[derive(Default)]
struct Seams<'s> {
    met: Vec<&'s Solid>,
    counted: Vec<&'s Solid>,
}

impl<'s> Seams<'s> {
    /// If `hit` is part of a new seam: the most absorbent volume of it, and what that takes.
    fn count_one(
        &mut self,
        hit: &Hit<'s>,
        hits: &[Hit<'s>],
        takes: impl Fn(&'s Solid) -> f32,
    ) -> Option<(&'s Solid, f32)> {
        let is_among = |list: &[&Solid], solid: &Solid| list.iter().any(|&listed| std::ptr::eq(listed, solid));
        // Of two stretches that overlap, one ends within the other. Looking a little before the
        // end keeps out the next wall, which may begin there.
        let at = (hit.exit - 5.0 * SPREAD).max((hit.enter + hit.exit) / 2.0);
        let seam = || hits.iter().filter(move |other| other.is_partial() && (other.enter..=other.exit).contains(&at));
        if is_among(&self.met, hit.solid) || seam().fold(0, |strands, other| strands | other.strands) != ALL_STRANDS {
            return None;
        }
        self.met.extend(seam().map(|other| other.solid));
        let fresh = seam().map(|other| other.solid).filter(|solid| !is_among(&self.counted, solid));
        let strongest = fresh.map(|solid| (solid, takes(solid))).max_by(|a, b| a.1.total_cmp(&b.1))?;
        self.counted.push(strongest.0);
        Some(strongest)
    }
}
