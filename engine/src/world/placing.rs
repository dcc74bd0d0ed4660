//! Putting a scenario's entities in their places, and keeping bodies out of the ground.

use brisance_rules::source::Diagnostic;
use brisance_rules::vocabulary::{ComponentState, VolumeFlags};

use super::entity::Marks;
use super::lifecycle::Birth;
use super::{EntityId, Outcome, World};
use crate::content::Blueprint;
use crate::geometry::Vector;
use crate::model::{Isometry, Parent, Placement, place};
use crate::physics::{BodyState, Mobility};

/// Nothing is dug in deeper on purpose, in metres.
const BURIAL: f32 = 0.5;
/// A centre that is less deep than this, in metres, is on the ground but for rounding.
const SUNK: f32 = 0.001;

impl World {
    /// Creates the placements' entities with their crews, and returns them for [`Self::announce_placed`].
    pub(crate) fn place_all(&mut self, placements: &[Placement]) -> Vec<EntityId> {
        let outer = self.level.filling;
        let placed: Vec<_> = placements.iter().map(|placement| self.place(placement)).collect();
        self.level.filling = outer;
        for (index, (placement, children)) in placements.iter().zip(&placed).enumerate() {
            let parent = match placement.parent {
                None => continue,
                Some(Parent::Earlier(before)) => Ok(placed[index - before].first().copied()),
                Some(Parent::Named(name)) => self.one_named(name).map(Some),
            };
            let outcome = parent.and_then(|parent| children.iter().try_for_each(|&child| self.mount(child, parent)));
            self.survive(outcome.map_err(|fault| fault.at(placement.place.clone()).into()));
        }
        placed.concat()
    }

    fn place(&mut self, placement: &Placement) -> Vec<EntityId> {
        let Some(blueprint) = self.find_kind(placement.kind) else { return Vec::new() };
        self.level.filling = placement.layer;
        let mut place_one = |name: String, pose| {
            self.forget_namesakes(&name);
            let pose = self.pose_of_copy(placement, &blueprint, pose);
            let state = BodyState { pose, velocity: placement.velocity, ..BodyState::default() };
            let id = self.create(Birth { marks: Marks::PLACED, ..Birth::new(name, blueprint.clone(), state) })?;
            self.warn_if_buried(id, placement);
            placement.facts.iter().for_each(|&(name, value)| self.state_fact(Some(id), name, value));
            self.fill_seats(id, placement.crew.as_deref(), 0).map(|()| id)
        };
        let placed: Outcome<Vec<_>> = placement.copies().map(|(name, pose)| place_one(name, pose)).collect();
        placed.map_err(|fault| self.survive(Err(fault.at(placement.place.clone()).into()))).unwrap_or_default()
    }

    fn warn_if_buried(&mut self, id: EntityId, placement: &Placement) {
        let entity = &self.entities[id];
        let Some(ground) = self.surface.height(entity.position().into()) else { return };
        if entity.kind().logic.is_none() && entity.position().z < ground - BURIAL && entity.middle().z < ground - BURIAL
        {
            let message = format!("`{}` is placed under the ground, which is at z = {ground:.2} there", entity.name);
            self.journal
                .warn("buried", placement.name, || Diagnostic::error("buried", message).at(placement.place.clone()));
        }
    }

    pub(crate) fn announce_placed(&mut self, placed: &[EntityId]) {
        for &id in placed {
            let outcome = if self.is_live(id) { self.announce(id) } else { Ok(()) };
            self.survive(outcome);
        }
    }

    fn pose_of_copy(&self, placement: &Placement, blueprint: &Blueprint, mut pose: Isometry) -> Isometry {
        if placement.is_on_ground {
            pose.translation.z += self.surface.height(pose.translation.vector.into()).unwrap_or_default();
        }
        let is_hidden = |point: Vector| self.surface.height(point).is_some_and(|ground| point.z < ground);
        let is_buried = blueprint.mass.is_some()
            && !placement.is_on_ground
            && placement.parent.is_none()
            && outline(blueprint, &pose, Vector::Z).all(is_hidden);
        if is_buried { self.set_on_ground(blueprint, pose) } else { pose }
    }

    /// Where a loose body is to be in place of `pose`. Hills have no inside, so one whose centre is under
    /// them would fall for ever.
    pub(super) fn unearthed(&self, id: EntityId, pose: Isometry) -> Isometry {
        let entity = &self.entities[id];
        let centre = entity.mass.map_or(pose.translation.vector, |mass| place(&pose, mass.local_com.into()));
        let meets_ground = entity.volumes.is_empty()
            || entity.present_volumes().any(|index| entity.volumes[index].flags.contains(VolumeFlags::CONTACT_GROUND));
        let is_under = || self.surface.height(centre.into()).is_some_and(|ground| centre.z < ground - SUNK);
        if entity.mobility == Mobility::Free && meets_ground && is_under() {
            self.set_on_ground(&entity.blueprint, pose)
        } else {
            pose
        }
    }

    /// Raises a pose until the lowest points of the kind are on the ground.
    fn set_on_ground(&self, blueprint: &Blueprint, mut pose: Isometry) -> Isometry {
        let depth = |point: Vector| Some(self.surface.height(point)? - point.z);
        pose.translation.z += outline(blueprint, &pose, -Vector::Z).filter_map(depth).fold(0.0, f32::max);
        pose
    }
}

/// The points of a kind that lie furthest up or down; with no volumes, its origin.
fn outline(blueprint: &Blueprint, pose: &Isometry, direction: Vector) -> impl Iterator<Item = Vector> {
    let volumes = blueprint.kind.volumes.iter().zip(&blueprint.forms);
    let solid = volumes.filter(|(volume, _)| volume.look == ComponentState::Work && !volume.traits.flags.is_empty());
    let mut points: Vec<_> =
        solid.flat_map(|(volume, form)| form.furthest(&(pose * volume.pose).into(), direction)).collect();
    if points.is_empty() {
        points.push(pose.translation.vector.into());
    }
    points.into_iter()
}
