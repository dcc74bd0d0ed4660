//! Entities that rules make.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::source::Diagnostic;
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Cue, Facing, Spawn};

use super::context::Context;
use super::entity::{Marks, assign, lookup};
use super::lifecycle::Birth;
use super::{EntityId, Outcome, World};
use crate::content::Blueprint;
use crate::model::{Isometry, MAX_LENGTH, Rotation, Vec3, isometry};
use crate::physics::BodyState;

/// Past this length, a piece of a piece is named after the first of its line.
const MAX_NAME_LENGTH: usize = 120;

impl World {
    pub(super) fn spawn_by_rule(&mut self, spawn: &Spawn, site: Site, context: &Context) -> Outcome {
        let Some(pose) = self.spawn_pose(spawn, context) else { return Ok(()) };
        let scale = spawn.scale.map(|scale| scale * context.value.unwrap_or(1.0));
        self.spawn_or_cue(spawn.kind, &spawn.cue, pose, scale, site, context)
    }

    pub(super) fn spawn_or_cue(
        &mut self,
        kind: Symbol,
        cue: &Cue,
        pose: Isometry,
        drawn: Option<f32>,
        site: Site,
        context: &Context,
    ) -> Outcome {
        // A game's smoke and dust need no entity, unless they have rules.
        match self.find_kind(kind).filter(|blueprint| !blueprint.kind.is_effect || blueprint.has_own_rules) {
            Some(blueprint) => self.beget(blueprint, pose, site, context),
            None => {
                self.cue(cue, pose, drawn, site, context.target);
                Ok(())
            }
        }
    }

    /// `None` if it is to be at a bone that isn't there.
    fn spawn_pose(&mut self, spawn: &Spawn, context: &Context) -> Option<Isometry> {
        let volume = self
            .volume_in(context)
            .filter(|_| spawn.at_volume)
            .map(|(owner, index)| self.entities[owner].volume_pose(index));
        let entity = &mut self.entities[context.target];
        let anchor = spawn.bone.map_or(Some(volume), |bone| entity.bone_pose(bone).map(Some))?;
        let (own, impact) = (entity.state.pose, context.impact);
        let at_event = impact.filter(|_| !spawn.ignores_position).map(|impact| impact.position);
        let mut position =
            anchor.map(|anchor| anchor.translation.vector).or(at_event).unwrap_or(own.translation.vector);
        position += Vec3::from(spawn.offset) + own.rotation * Vec3::from(spawn.local_offset);
        if spawn.scatter > 0.0 {
            position += entity.dice.in_ball([true, true, false]) * spawn.scatter;
        }
        let frame = anchor.unwrap_or(own).rotation;
        let along_axis = |axis: usize| if axis == 0 { frame } else { frame * facing(Vec3::ith(axis, 1.0)) };
        let rotation = match spawn.facing {
            Facing::Impact => impact.map_or(own.rotation, |impact| facing(impact.direction)),
            Facing::AgainstImpact => impact.map_or(own.rotation, |impact| facing(-impact.direction)),
            Facing::Unturned => Rotation::identity(),
            Facing::Velocity => entity.state.velocity.try_normalize(1e-3).map_or(own.rotation, facing),
            Facing::Axis(axis) => along_axis(axis),
            Facing::RandomAxis => along_axis(entity.dice.below(3)),
            Facing::Random => facing(entity.dice.direction()),
        };
        position.iter().all(|x| x.abs() <= MAX_LENGTH).then(|| isometry(position, rotation))
    }

    pub(super) fn spawn_human(&mut self, breed: Symbol, site: Site, context: &Context) -> Outcome {
        let Some(blueprint) = self.find_kind(breed).or_else(|| self.stand_in_for(breed, Some(site))) else {
            return Ok(());
        };
        let pose = self.entities[context.target].state.pose;
        self.beget(blueprint, isometry(pose.translation.vector, heading(&pose)), site, context)
    }

    pub(super) fn stand_in_for(&mut self, breed: Symbol, site: Option<Site>) -> Option<Arc<Blueprint>> {
        let message = format!("there is no breed \"{breed}\", so the stand-in `soldier` takes its place");
        self.journal.warn("stand-in", breed, || {
            Diagnostic::error("stand-in", message).at(site.map(|site| site.place().clone()))
        });
        self.find_kind("soldier".into())
    }

    pub(super) fn take_off(&mut self, name: Symbol, site: Site, context: &Context) -> Outcome {
        let entity = &mut self.entities[context.target];
        let holder = entity
            .kind()
            .holders
            .iter()
            .find(|holder| holder.name == name && !entity.rare().emptied_holders.contains(name));
        let Some((holder, worn)) = holder.and_then(|holder| Some((holder, holder.worn?))) else { return Ok(()) };
        let covered =
            entity.present_volumes().find(|&index| holder.volumes.contains(entity.kind().volumes[index].name));
        let pose = covered.map_or(entity.state.pose, |index| entity.volume_pose(index));
        entity.rare_mut().emptied_holders.insert(name);
        self.store(context.target, Symbol::new(&format!("holder {name}")), Some("empty".into()));
        self.find_kind(worn.kind).map_or(Ok(()), |blueprint| self.beget(blueprint, pose, site, context))
    }

    /// Makes an entity, raises its `spawn`, and runs the nested actions at `site` on it.
    pub(super) fn beget(
        &mut self,
        blueprint: Arc<Blueprint>,
        pose: Isometry,
        site: Site,
        context: &Context,
    ) -> Outcome {
        let child = self.create_child(context.target, blueprint, BodyState { pose, ..BodyState::default() })?;
        self.fill_seats(child, None, 0)?;
        self.announce(child)?;
        self.run_body(site, &context.between(child, context.target))
    }

    pub(super) fn create_child(
        &mut self,
        parent: EntityId,
        blueprint: Arc<Blueprint>,
        state: BodyState,
    ) -> Outcome<EntityId> {
        let kind = &blueprint.kind;
        let is_debris = kind.mass.is_some() && kind.vitality.is_none() && kind.seats.is_empty();
        let marks = if is_debris { Marks::DEBRIS } else { Marks::empty() };
        let (name, visible) =
            (self.name_for_child(parent, kind.name), Some(parent).filter(|&id| !self.entities[id].is(Marks::HIDDEN)));
        let child = self.create(Birth { marks, parent: visible, ..Birth::new(name, blueprint, state) })?;
        self.entities[child].attacker = self.entities[parent].attacker;
        self.join_family(child, parent);
        Ok(child)
    }

    /// Counts the entities of one kind that have come from `parent`.
    pub(super) fn next_number(&mut self, parent: EntityId, kind: Symbol) -> u32 {
        let offspring = &mut self.entities[parent].rare_mut().offspring;
        let number = lookup(offspring, kind).unwrap_or_default().wrapping_add(1);
        assign(offspring, kind, Some(number));
        number
    }

    fn name_for_child(&mut self, parent: EntityId, kind: Symbol) -> String {
        let number = self.next_number(parent, kind);
        let entity = &self.entities[parent];
        match entity.name.split_once('/').filter(|_| entity.name.len() > MAX_NAME_LENGTH) {
            Some((first, _)) => format!("{first}/{}/{kind}_{number}", entity.serial),
            None => format!("{}/{kind}_{number}", entity.name),
        }
    }
}

/// The rotation that points X along `direction` and keeps Y level.
pub fn facing(direction: Vec3) -> Rotation {
    Rotation::from_euler_angles(
        0.0,
        libm::atan2f(-direction.z, direction.xy().norm()),
        libm::atan2f(direction.y, direction.x),
    )
}

/// Of a pose's rotation, the part about Z.
pub fn heading(pose: &Isometry) -> Rotation {
    let ahead = pose.rotation * Vec3::x();
    facing(Vec3::new(ahead.x, ahead.y, 0.0))
}
