//! Structures: noticing what no longer holds, and letting it fall.

use brisance_rules::compile::Parameter;
use brisance_rules::source::Diagnostic;
use brisance_rules::vocabulary::{Event, VolumeFlags};

use super::context::Context;
use super::entity::{Entity, Marks};
use super::pieces::Piece;
use super::{EntityId, Outcome, World};
use crate::geometry::Vector;
use crate::model::Vec3;
use crate::physics::Touch;
use crate::structure::{Support, TOUCHING};

/// So many sections of one structure give way in a tick. A long collapse goes on in the next.
const FAILURES_PER_TICK: usize = 8;
/// A piece that strikes something is stopped within this time, in seconds.
const IMPACT_TIME: f32 = 0.05;
/// How fast a crushed block is squeezed out, in m/s.
const SQUEEZE_SPEED: f32 = 1.5;

impl World {
    /// Bonds the volumes of an entity that is new, or has a new model.
    pub(super) fn erect(&mut self, id: EntityId) {
        let entity = &self.entities[id];
        let Some(frame) = entity.blueprint.frame.clone() else { return self.entities[id].support = None };
        let (blocks, stands) = (0..entity.volumes.len(), entity.mass.is_none() && entity.body.is_none());
        let anchors = blocks.clone().map(|index| stands && self.is_anchor(entity, index)).collect();
        let mut support = Support::new(frame, blocks.map(|index| entity.is_bearing(index)).collect(), anchors);
        if stands {
            self.inspect(id, &mut support);
        }
        self.unsettled.extend(support.is_unsettled.then_some(id));
        self.entities[id].support = Some(Box::new(support));
    }

    fn is_anchor(&self, entity: &Entity, index: usize) -> bool {
        let lowest = entity.blueprint.forms[index].furthest(&entity.volume_pose(index).into(), -Vector::Z);
        let is_grounded =
            |corner: Vector| self.surface.height(corner).is_some_and(|ground| corner.z < ground + 2.0 * TOUCHING);
        entity.kind().volumes[index].traits.is_anchor || lowest.into_iter().any(is_grounded)
    }

    /// Warns of what is wrong with a structure as it is built.
    fn inspect(&mut self, id: EntityId, support: &mut Support) {
        let entity = &self.entities[id];
        let (kind, loose) = (entity.kind(), support.loose_parts());
        let mut warn = |code, message: String, help: &str| {
            let warning = Diagnostic::error(code, message).at(kind.place.clone()).help(help.to_owned());
            self.journal.warn(code, kind.name, || warning);
        };
        if let Some(part) = loose.first() {
            support.is_unsettled = true;
            let message = match support.anchors().next() {
                None => format!("the structure `{}` has no anchor, so it falls", entity.name),
                Some(_) => format!(
                    "nothing bonds the volume \"{}\" of `{}` to an anchor, so it falls",
                    kind.volumes[part[0]].name, entity.name
                ),
            };
            warn(
                "no-anchor",
                message,
                "volumes that share a face are bonded, and those on the ground or marked `{anchor}` hold them up",
            );
        }
        let gravity = entity.state.pose.rotation.inverse() * Vec3::z() * -self.settings.gravity;
        if let Some(stress) = entity.strength().and_then(|strength| support.weigh(gravity.into(), strength)) {
            let message =
                format!("`{}` needs a `strength` of {} to bear its own weight", entity.name, (stress / 1e3).ceil());
            warn("overloaded", message, "it stands as it is built, and gives way at the first change");
        }
    }

    /// A volume may have come or gone, or its `contact` flag changed.
    pub(super) fn review_bearing(&mut self, id: EntityId, index: usize) {
        let entity = &mut self.entities[id];
        let (bears, strength) = (entity.is_bearing(index), entity.strength().filter(|_| entity.mass.is_none()));
        if let Some(support) = entity.support.as_mut().filter(|support| support.bears(index) != bears) {
            let was_unsettled = support.is_unsettled;
            support.set_bearing(index, bears, strength);
            self.unsettled.extend((support.is_unsettled && !was_unsettled).then_some(id));
        }
    }

    /// Breaks the bonds of the pieces that have struck something too hard.
    pub(super) fn land_pieces(&mut self, touches: &[Touch]) {
        let mut blows = Vec::new();
        for touch in touches {
            for (own, other, sign) in [(Some(touch.first), touch.second, 1.0), (touch.second, Some(touch.first), -1.0)]
            {
                let entity = |toucher: crate::physics::Toucher| self.entities.get(EntityId::from_bits(toucher.owner));
                let Some((own, piece)) = own.and_then(|own| Some((own, entity(own)?))) else { continue };
                if let Some(mass) =
                    piece.mass.filter(|_| piece.support.is_some() && (own.volume as usize) < piece.volumes.len())
                {
                    let other_mass =
                        other.and_then(entity).filter(|other| other.body.is_some()).and_then(|other| other.mass);
                    let share = other_mass.map_or(1.0, |other| other.mass() / (other.mass() + mass.mass()));
                    blows.push((
                        EntityId::from_bits(own.owner),
                        own.volume,
                        touch.normal * (sign * share * touch.closing_speed),
                    ));
                }
            }
        }
        blows.sort_by_key(|&(id, ..)| id);
        for own in blows.chunk_by(|a, b| a.0 == b.0) {
            let (entity, struck) =
                (&mut self.entities[own[0].0], own.iter().map(|&(_, volume, _)| volume).collect::<Vec<_>>());
            let hardest =
                own.iter().map(|&(.., blow)| blow).max_by(|a, b| a.norm().total_cmp(&b.norm())).unwrap_or_default();
            let acceleration = entity.state.pose.rotation.inverse() * hardest / IMPACT_TIME;
            if let Some((strength, support)) = entity.strength().zip(entity.support.as_mut()) {
                support.land(&struck, acceleration.into(), strength);
                self.unsettled.extend(support.is_unsettled.then_some(own[0].0));
            }
        }
    }

    /// What the pieces' own rules unsettle waits for the next tick.
    pub(super) fn settle_structures(&mut self) {
        for id in std::mem::take(&mut self.unsettled) {
            self.blame_push([Some(id), None]);
            let outcome = self.settle(id);
            self.survive(outcome);
        }
    }

    fn settle(&mut self, id: EntityId) -> Outcome {
        let mut fallen = Vec::new();
        for _ in 0..FAILURES_PER_TICK {
            if !self.entities.get(id).is_some_and(Entity::is_unsettled) {
                break;
            }
            fallen.append(&mut self.shed_loose_parts(id)?);
            fallen.append(&mut self.test_loads(id)?);
        }
        self.unsettled.extend(self.entities.get(id).is_some_and(Entity::is_unsettled).then_some(id));
        for (piece, _) in &fallen {
            self.announce(*piece)?;
        }
        let collapsed = fallen.into_iter().filter(|(_, what)| *what == Piece::Fallen);
        collapsed.for_each(|(piece, _)| self.emit(Event::COLLAPSE, &Context::of(piece).between(piece, id)));
        Ok(())
    }

    fn shed_loose_parts(&mut self, id: EntityId) -> Outcome<Vec<(EntityId, Piece)>> {
        let entity = &self.entities[id];
        let Some(support) = &entity.support else { return Ok(Vec::new()) };
        let mut parts = support.loose_parts();
        // A piece has no anchor. Its largest part is what it goes on as.
        if entity.mass.is_some() || entity.body.is_some() {
            parts.sort_by_key(Vec::len);
            parts.pop();
        }
        let is_fitting = |index: &usize| entity.has_volume(*index) && !entity.volumes[*index].flags.is_empty();
        parts.iter_mut().for_each(|part| part.extend(support.fittings(part).into_iter().filter(is_fitting)));
        parts.iter().map(|part| Ok((self.split_off(id, part, Piece::Fallen)?, Piece::Fallen))).collect()
    }

    /// Settles a structure that bears its loads. One that doesn't gives way in one place.
    fn test_loads(&mut self, id: EntityId) -> Outcome<Vec<(EntityId, Piece)>> {
        let entity = &mut self.entities[id];
        let gravity = entity.state.pose.rotation.inverse() * Vec3::z() * -self.settings.gravity;
        let strength = entity.strength();
        let Some(support) = entity.support.as_mut() else { return Ok(Vec::new()) };
        let crushed = strength.and_then(|strength| support.give_way(gravity.into(), strength));
        support.is_unsettled = crushed.is_some();
        let mut rubble = Vec::new();
        for index in crushed.unwrap_or_default() {
            let piece = self.split_off(id, &[index], Piece::Debris)?;
            // Otherwise it would go on bearing the load, as a loose block.
            self.switch_volume(piece, 0, VolumeFlags::CONTACT, false);
            let way = self.entities[piece].dice.in_ball([true, true, false]).try_normalize(1e-6).unwrap_or_default();
            self.push(piece, way * SQUEEZE_SPEED, None);
            rubble.push((piece, Piece::Debris));
        }
        Ok(rubble)
    }
}

impl Entity {
    fn is_bearing(&self, index: usize) -> bool {
        self.has_volume(index) && self.volumes[index].flags.contains(VolumeFlags::CONTACT)
    }

    fn is_unsettled(&self) -> bool {
        !self.is(Marks::DELETED) && self.support.as_ref().is_some_and(|support| support.is_unsettled)
    }

    /// In pascals.
    fn strength(&self) -> Option<f64> {
        self.linkage.parameter(Parameter::Strength).map(|kilopascals| 1e3 * f64::from(kilopascals))
    }
}
