//! What a snapshot needs of rapier's world.

use rustc_hash::FxHashSet;

use super::{BodyHandle, ColliderHandle, Physics, Toucher};
use crate::model::Isometry;

/// What only rapier knows of a body, in terms that outlast its versions.
#[derive(Clone)]
pub struct SavedBody {
    pub spin_damping: f32,
    /// Where a driven body is to be after the next step.
    pub goal: Option<Isometry>,
    /// The owners of what it touches. `None` is the ground.
    pub touching: Vec<Option<u64>>,
}

impl Physics {
    pub fn save_body(&self, body: BodyHandle) -> SavedBody {
        let body = &self.world.bodies[body];
        let goal =
            (body.is_kinematic() && body.next_position() != body.position()).then(|| (*body.next_position()).into());
        let pairs = body.colliders().iter().flat_map(|&own| {
            let pairs = self.world.narrow_phase.contact_pairs_with(own).filter(|pair| pair.has_any_active_contact());
            pairs.map(move |pair| if pair.collider1 == own { pair.collider2 } else { pair.collider1 })
        });
        let owner = |other| Some(Toucher::of(self.world.colliders.get(other)?).map(|toucher| toucher.owner));
        let mut touching: Vec<_> = pairs.filter_map(owner).collect();
        touching.sort_unstable();
        touching.dedup();
        SavedBody { spin_damping: body.angular_damping(), goal, touching }
    }

    /// For a body that has just been added.
    pub fn restore_body(&mut self, body: BodyHandle, saved: &SavedBody) {
        self.set_angular_damping(body, saved.spin_damping.max(0.0));
        let own = self.world.bodies[body].user_data as u64;
        for &other in &saved.touching {
            let owners = other.map_or((own, None), |other| (own.min(other), Some(own.max(other))));
            self.echoes.mute(owners, self.tick());
        }
        saved.goal.into_iter().for_each(|goal| self.steer(body, goal));
    }

    /// Each body that is to stay, with its owner.
    pub fn bodies(&self) -> impl Iterator<Item = (u64, BodyHandle)> {
        let doomed: FxHashSet<_> = self.doomed.1.iter().collect();
        let staying =
            self.world.bodies.iter().filter(move |(handle, body)| !body.is_fixed() && !doomed.contains(handle));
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
