//! What a snapshot needs of rapier's world.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{BodyHandle, ColliderHandle, Physics, Toucher};
use crate::model::Isometry;

/// What only rapier knows of a body, in terms that outlast its versions.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Habit {
    spin_damping: f32,
    /// Where a driven body is to be after the next step.
    pub goal: Option<Isometry>,
}

impl Physics {
    pub fn habit(&self, body: BodyHandle) -> Habit {
        let body = &self.world.bodies[body];
        let goal =
            (body.is_kinematic() && body.next_position() != body.position()).then(|| (*body.next_position()).into());
        Habit { spin_damping: body.angular_damping(), goal }
    }

    /// For a body that has just been added.
    pub fn resume_habit(&mut self, body: BodyHandle, habit: &Habit) {
        self.set_angular_damping(body, habit.spin_damping.max(0.0));
        habit.goal.into_iter().for_each(|goal| self.steer(body, goal));
    }

    /// Each body that is to stay, with its owner.
    pub fn bodies(&self) -> impl Iterator<Item = (u64, BodyHandle)> {
        let doomed: FxHashSet<_> = self.doomed.1.iter().collect();
        let staying = self.world.bodies.iter().filter(move |(handle, _)| !doomed.contains(handle));
        staying.map(|(handle, body)| (body.user_data as u64, handle))
    }

    /// Each collider that is to stay, with the volume that it stands for.
    pub fn colliders(&self) -> impl Iterator<Item = (Toucher, ColliderHandle)> {
        let (colliders, bodies): (FxHashSet<_>, FxHashSet<_>) =
            (self.doomed.0.iter().collect(), self.doomed.1.iter().collect());
        self.world.colliders.iter().filter_map(move |(handle, collider)| {
            let is_doomed = colliders.contains(&handle) || collider.parent().is_some_and(|body| bodies.contains(&body));
            Toucher::of(collider).filter(|_| !is_doomed).zip(Some(handle))
        })
    }
}
