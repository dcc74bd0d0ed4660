//! The faces that a round crosses in one tick, while their volumes move too.

use brisance_rules::vocabulary::VolumeFlags;
use smallvec::SmallVec;

use crate::geometry::{Crossing, Motion, Scene, Solid, Vector};
use crate::model::Vec3;

/// A line that passes this near to a seam, in metres, is on it.
const SEAM: f32 = 0.001;
/// Seen from a turning volume, a round's way is a curve. The chords that stand for it stray by no more, in metres.
const CHORD_ERROR: f32 = 0.002;
const MAX_CHORDS: f32 = 64.0;
/// Each chord is this much longer at either end, in metres, so that rounding loses no face between two.
const OVERLAP: f32 = 0.001;
/// A row of volumes that is thicker than this, in metres, is no wall.
const THICKEST_WALL: f32 = 1.0;

/// A face of a volume that a round's path crosses. The scene has its volume as it is at the tick's end, and so has this.
#[derive(Clone, Copy, Debug)]
pub struct Face {
    pub owner: u64,
    pub volume: u32,
    /// Its distance is how far the round has flown in this tick.
    pub crossing: Crossing,
    pub point: Vec3,
    /// Which way the round goes, as the volume sees it.
    pub direction: Vec3,
    /// Of the volume, at that point.
    pub velocity: Vec3,
    /// For an entry: how far it is to the way out, in metres.
    pub depth: f32,
    /// It is the way in of a volume that the round has started inside of.
    pub is_behind: bool,
}

/// How things move during the tick that a stretch of flight takes.
pub struct Traffic<'a> {
    /// The length of the stretch, and the seconds that it takes.
    pub stretch: f32,
    pub tick: f32,
    /// How the owner of a solid has moved. Empty if it hasn't.
    pub path: &'a dyn Fn(u64) -> &'a [Motion],
    /// No solid has come further than this, but for those that are `fast`.
    pub longest: f32,
    pub fast: &'a [&'a Solid],
}

/// A straight part of the round's way, as one volume sees it.
struct Chord {
    start: Vector,
    direction: Vector,
    length: f32,
    /// How far the round has really flown at its two ends.
    flown: [f32; 2],
    velocity: Vector,
}

impl Traffic<'_> {
    /// The round's way as it is seen from something that has moved along `path`.
    fn chords(&self, path: &[Motion], origin: Vector, direction: Vector) -> SmallVec<[Chord; 2]> {
        let last_pose = Motion::of_path(path, self.tick).pose_at(self.tick);
        let velocity = direction * (self.stretch / self.tick);
        let ends = path.iter().skip(1).map(|motion| motion.start).chain([self.tick]);
        let mut chords = SmallVec::new();
        for (motion, end) in path.iter().zip(ends) {
            let seen = |time: f32| last_pose * motion.pose_at(time).inverse_transform_point(origin + velocity * time);
            let duration = end - motion.start;
            let turn = motion.spin.length() * duration;
            let length = (velocity - motion.velocity_at(origin, motion.start)).length() * duration;
            let count = (length * turn / (4.0 * CHORD_ERROR)).sqrt().ceil().clamp(1.0, MAX_CHORDS);
            for index in 0..count as u32 {
                let times = [index, index + 1].map(|step| motion.start + duration * step as f32 / count);
                let [start, stop] = times.map(seen);
                let (way, length) = (stop - start).normalize_and_length();
                if length > 0.0 {
                    let flown = times.map(|time| time / self.tick * self.stretch);
                    let velocity = velocity - (stop - start) / (times[1] - times[0]);
                    chords.push(Chord { start, direction: way, length, flown, velocity });
                }
            }
        }
        chords
    }
}

impl Chord {
    fn add_faces(&self, solid: &Solid, is_first: bool, faces: &mut Vec<Face>) {
        let mut crossings = SmallVec::<[Crossing; 4]>::new();
        solid.crossings(self.start, self.direction, |crossing| crossings.push(crossing));
        for (index, crossing) in crossings.iter().enumerate() {
            let exit = crossings.get(index + 1).filter(|next| crossing.is_entry && !next.is_entry);
            let is_behind =
                is_first && crossing.distance < -OVERLAP && exit.is_some_and(|exit| exit.distance > OVERLAP);
            if !is_behind && !(-OVERLAP..=self.length + OVERLAP).contains(&crossing.distance) {
                continue;
            }
            let along = crossing.distance.max(0.0);
            let distance = self.flown[0] + (self.flown[1] - self.flown[0]) * (along / self.length).min(1.0);
            faces.push(Face {
                owner: solid.owner,
                volume: solid.volume,
                crossing: Crossing { distance, ..*crossing },
                point: (self.start + self.direction * along).into(),
                direction: self.direction.into(),
                velocity: self.velocity.into(),
                depth: exit.map_or(0.0, |exit| exit.distance - along),
                is_behind,
            });
        }
    }
}

/// The faces of volumes with one of `flags`, from `from` to `to` metres along a line, in order.
///
/// With `traffic`, the line is a round's stretch. Then the faces that it starts behind are among them.
pub fn faces_along(
    scene: &Scene,
    origin: Vec3,
    direction: Vec3,
    [from, to]: [f32; 2],
    flags: VolumeFlags,
    traffic: Option<&Traffic>,
) -> Vec<Face> {
    let line = Line { origin: origin.into(), direction: direction.into(), length: to, traffic };
    let mut faces = line.faces(&line.solids(scene, flags));
    faces.retain(|face| (from..=to).contains(&face.crossing.distance));
    faces.sort_by(|a, b| {
        a.crossing.distance.total_cmp(&b.crossing.distance).then((a.owner, a.volume).cmp(&(b.owner, b.volume)))
    });
    // Where two volumes touch, the round leaves the one before it enters the other, however they are rounded.
    for index in 1..faces.len() {
        let (entry, exit) = (&faces[index - 1], &faces[index]);
        let normal = Vec3::from(entry.crossing.normal);
        let touches =
            normal.dot(&exit.crossing.normal.into()) < -0.99 && normal.dot(&(entry.point - exit.point)) < SEAM / 4.0;
        let is_other = (entry.owner, entry.volume) != (exit.owner, exit.volume);
        if entry.crossing.is_entry && !exit.crossing.is_entry && is_other && touches {
            faces.swap(index - 1, index);
        }
    }
    faces
}

/// The step aside that takes a stretch off the seam of two volumes. On it, the round would meet both or neither.
pub fn step_off_seam(scene: &Scene, origin: Vec3, direction: Vec3, length: f32, traffic: &Traffic) -> Option<Vec3> {
    let line = Line { origin: origin.into(), direction: direction.into(), length, traffic: Some(traffic) };
    let solids = line.solids(scene, VolumeFlags::BULLET);
    if solids.len() < 2 {
        return None;
    }
    // One of three lines round it may be on the seam too, but then the others are on its two sides.
    let (u, v) = line.direction.any_orthonormal_pair();
    let steps = [u * 0.96 + v * 0.28, u * -0.72 + v * 0.69, u * -0.24 - v * 0.97].map(|step| step * SEAM);
    let entries = steps.map(|step| {
        let mut faces = Line { origin: line.origin + step, ..line }.faces(&solids);
        faces.retain(|face| face.crossing.is_entry);
        faces
    });
    let solid = |face: &Face| (face.owner, face.volume);
    let only_in = |a: usize, b: usize| {
        let is_same = |own: &Face, other: &Face| solid(own) == solid(other) && own.crossing.side == other.crossing.side;
        let theirs = &entries[b];
        entries[a].iter().filter(move |own| !theirs.iter().any(|other| is_same(own, other)))
    };
    let straddle = |a, b| only_in(a, b).any(|own| only_in(b, a).any(|other| solid(own) != solid(other)));
    // The side to take is the one on which it meets the fewest faces, and those most squarely.
    let awkwardness = |side: &usize| {
        entries[*side].iter().map(|face| 2.0 + face.direction.dot(&face.crossing.normal.into())).sum::<f32>()
    };
    let sides = (0..3).filter(|&a| (0..3).any(|b| straddle(a, b)));
    sides.min_by(|a, b| awkwardness(a).total_cmp(&awkwardness(b))).map(|side| steps[side].into())
}

/// Whether two volumes are parts of one wall whose face has that normal: as thick as each other, and flush.
pub fn are_one_wall(solids: [&Solid; 2], normal: Vec3) -> bool {
    let [[back, front], [other_back, other_front]] = solids.map(|solid| solid.extent_along(normal.into()));
    front - back <= THICKEST_WALL && (front - other_front).abs().max((back - other_back).abs()) <= 2.0 * SEAM
}

#[derive(Clone, Copy)]
struct Line<'a, 't> {
    origin: Vector,
    direction: Vector,
    length: f32,
    traffic: Option<&'a Traffic<'t>>,
}

impl<'a> Line<'a, '_> {
    fn solids(&self, scene: &'a Scene, flags: VolumeFlags) -> Vec<&'a Solid> {
        let Some(traffic) = self.traffic else {
            return scene.along(self.origin, self.direction, self.length, flags).collect();
        };
        let is_fast = |solid: &Solid| traffic.fast.iter().any(|fast| fast.owner == solid.owner);
        let near = scene.beside(self.origin, self.direction, self.length, traffic.longest, flags);
        near.filter(|solid| !is_fast(solid)).chain(traffic.fast.iter().copied()).collect()
    }

    fn faces(&self, solids: &[&Solid]) -> Vec<Face> {
        let Self { origin, direction, length, traffic } = *self;
        let straight = Chord { start: origin, direction, length, flown: [0.0, length], velocity: Vector::ZERO };
        let mut faces = Vec::new();
        for solid in solids {
            match traffic.map(|traffic| (traffic, (traffic.path)(solid.owner))) {
                None | Some((_, [])) => straight.add_faces(solid, traffic.is_some(), &mut faces),
                Some((traffic, path)) => {
                    for (index, chord) in traffic.chords(path, origin, direction).iter().enumerate() {
                        chord.add_faces(solid, index == 0, &mut faces);
                    }
                }
            }
        }
        faces
    }
}
