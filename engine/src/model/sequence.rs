//! Key frames that move bones, and the meshes that are drawn on bones.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::source::{File, Place};
use nalgebra::{Matrix3, Quaternion};
use rustc_hash::FxHashMap;

use super::{Clip, Isometry, Rotation, Vec3};

/// A sequence at a speed of 1 plays so many frames a second.
pub const FRAME_RATE: f32 = 50.0;
/// Between rotations that are nearer than this cosine of half their angle, a straight line is as good as the arc.
const SHORT_ARC: f32 = 0.995;

/// The sequences of one skeleton, by name. One whose file is missing is `None`.
#[derive(Clone, Debug, Default)]
pub struct Sequences(pub FxHashMap<Symbol, Option<Sequence>>);

#[derive(Clone, Debug)]
pub struct Sequence {
    /// Its length, and the events on the way.
    pub clip: Arc<Clip>,
    pub channels: Vec<Channel>,
    pub frames_per_second: f32,
    pub last_frame: f32,
    /// The frame that its name stands for as a pose.
    pub still_frame: f32,
}

/// A track, bound to a bone.
#[derive(Clone, Debug)]
pub struct Channel {
    pub bone: usize,
    pub track: Arc<Track>,
    /// The stretch that a game's parent bone has along each axis. Y is negative if that bone mirrors.
    pub parent_scale: Vec3,
}

/// The keys of one bone, relative to its parent, each with its frame. They rise by frame.
#[derive(Clone, Debug, Default)]
pub struct Track {
    pub positions: Vec<(f32, Vec3)>,
    pub rotations: Vec<(f32, Rotation)>,
}

/// How a soldier holds himself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stance {
    /// As his model has him.
    #[default]
    AtRest,
    Standing,
    Squatting,
    Lying,
}

/// A mesh that is only for the eye. Its file is read when a replay needs it.
#[derive(Clone, Debug)]
pub struct View {
    pub bone: Symbol,
    pub component: Option<Symbol>,
    pub file: File,
    /// Takes the file's coordinates to metres in the bone's frame.
    pub to_bone: Matrix3<f32>,
    pub place: Place,
}

impl Sequences {
    pub fn get(&self, name: Symbol) -> Option<&Sequence> {
        self.0.get(&name)?.as_ref()
    }

    /// The first of those names that it has. The names that the library uses come before the games'.
    fn first_of(&self, names: &[&str]) -> Option<Symbol> {
        names.iter().map(|&name| Symbol::new(name)).find(|&name| self.get(name).is_some())
    }

    pub fn pose_for(&self, stance: Stance) -> Option<&Sequence> {
        self.get(self.first_of(match stance {
            Stance::AtRest => &[],
            Stance::Standing => &["standing", "pose_stand_empty_1"],
            Stance::Squatting => &["squatting", "pose_squat_empty"],
            Stance::Lying => &["lying", "pose_lie_empty"],
        })?)
    }

    /// The name of the sequence in which a man dies from that stance.
    pub fn death_from(&self, stance: Stance) -> Option<Symbol> {
        self.first_of(match stance {
            Stance::AtRest | Stance::Standing => &["stand_die", "stand_die_back_1"],
            Stance::Squatting => &["squat_die"],
            Stance::Lying => &["lie_die"],
        })
    }
}

impl Sequence {
    pub fn frame_at(&self, seconds: f64) -> f32 {
        (seconds * f64::from(self.frames_per_second)) as f32
    }
}

impl Channel {
    /// The bone's pose in its parent's frame. What the track has no keys for stays as in `rest`.
    #[inline]
    pub fn pose_at(&self, frame: f32, rest: &Isometry) -> Isometry {
        let mut pose = *rest;
        if let Some(position) = value_at(&self.track.positions, frame, |from, to, share| from.lerp(to, share)) {
            pose.translation.vector = position.component_mul(&self.parent_scale);
        }
        if let Some(rotation) = value_at(&self.track.rotations, frame, by_shorter_arc) {
            let mirrored =
                || Rotation::new_unchecked(Quaternion::new(rotation.w, -rotation.i, rotation.j, -rotation.k));
            pose.rotation = if self.parent_scale.y < 0.0 { mirrored() } else { rotation };
        }
        pose
    }
}

#[inline]
fn value_at<T: Copy>(keys: &[(f32, T)], frame: f32, between: impl Fn(&T, &T, f32) -> T) -> Option<T> {
    let next = keys.partition_point(|&(keyed, _)| keyed <= frame);
    let &(start, from) = keys.get(next.saturating_sub(1))?;
    Some(match keys.get(next) {
        Some((end, to)) if frame > start => between(&from, to, (frame - start) / (end - start)),
        _ => from,
    })
}

#[inline]
fn by_shorter_arc(from: &Rotation, to: &Rotation, share: f32) -> Rotation {
    let cosine = from.dot(to);
    let weights = if cosine.abs() > SHORT_ARC {
        [1.0 - share, share]
    } else {
        let angle = libm::acosf(cosine.abs());
        [1.0 - share, share].map(|weight| libm::sinf(weight * angle))
    };
    Rotation::new_normalize(from.quaternion() * weights[0] + to.quaternion() * weights[1].copysign(cosine))
}
