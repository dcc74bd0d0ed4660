//! Volumes leaving their entity with its props: detached, fallen or shattered.

use std::sync::Arc;

use brisance_rules::source::Diagnostic;
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{ComponentState, VolumeFlags};
use brisance_rules::{Symbol, Tags};

use super::context::Context;
use super::entity::{Entity, Marks};
use super::motion::present_bulks;
use super::story::Role;
use super::{Change, EntityId, Outcome, World};
use crate::content::Blueprint;
use crate::geometry::{Convex, Form, Pose};
use crate::model::{Build, Isometry, Kind, Shape, Vec3, Volume};
use crate::physics::{BodyState, mass};
use crate::structure::shards;

/// What a piece of something fixed weighs, in kg/m³, unless that is a structure.
const USUAL_DENSITY: f32 = 800.0;
/// In kilograms. Rapier can't keep anything lighter on the ground.
const LEAST_MASS: f32 = 1e-4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Piece {
    Debris,
    Shard,
    /// Still a structure.
    Fallen,
}

impl Piece {
    /// With no volumes yet.
    fn kind(self, parent: &Kind, mass: f32) -> Kind {
        let (name, marks, build) = match self {
            Self::Debris => ("debris".into(), "debris", Build::Solid),
            Self::Shard => ("shard".into(), "debris shard", Build::Solid),
            Self::Fallen => (parent.name, "rubble", Build::Fallen),
        };
        let props = parent.props.iter().chain(marks.split(' ').map(Symbol::new)).collect();
        Kind {
            name,
            props,
            build,
            mass: Some(mass.clamp(LEAST_MASS, 1e9)),
            place: parent.place.clone(),
            ..Kind::default()
        }
    }
}

impl World {
    /// With no tags, the context's volume.
    pub(super) fn detach(&mut self, tags: Option<&Tags>, site: Site, context: &Context) -> Outcome {
        let (id, chosen): (_, Vec<_>) = match (tags, self.volume_in(context)) {
            (Some(tags), _) => {
                let entity = &self.entities[context.target];
                let is_tagged = |index: &usize| entity.kind().volumes[*index].traits.tags.contains_all(tags);
                (context.target, entity.present_volumes().filter(is_tagged).collect())
            }
            (None, Some((owner, index))) => (owner, vec![index]),
            (None, None) => return Ok(()),
        };
        for index in chosen {
            let entity = &self.entities[id];
            // Nested actions may have taken it since.
            if entity.is(Marks::DELETED) || index >= entity.volumes.len() || !entity.has_volume(index) {
                continue;
            }
            // What is loose already and has no other volume is its own piece.
            if entity.mass.is_some() && entity.present_volumes().nth(1).is_none() {
                self.allow_motion(id, true);
                self.run_on_piece(id, index, id, site, context)?;
            } else {
                let piece = self.split_off(id, &[index], Piece::Debris)?;
                self.announce(piece)?;
                self.run_on_piece(piece, 0, id, site, context)?;
            }
        }
        Ok(())
    }

    fn run_on_piece(
        &mut self,
        piece: EntityId,
        index: usize,
        parent: EntityId,
        site: Site,
        context: &Context,
    ) -> Outcome {
        let mut inner = context.between(piece, parent);
        if index < self.entities[piece].volumes.len() {
            inner.point_at(piece, &self.entities[piece], index);
        }
        self.run_body(site, &inner)
    }

    /// Moves volumes into a new entity, which the caller announces.
    pub(super) fn split_off(&mut self, parent: EntityId, volumes: &[usize], what: Piece) -> Outcome<EntityId> {
        let entity = &self.entities[parent];
        let (whole, mass) = (entity.blueprint.clone(), entity.mass_of(volumes));
        let mut kind = what.kind(&whole.kind, mass);
        let origin = whole.kind.hand_over(None, volumes, &mut kind);
        kind.volumes
            .iter_mut()
            .zip(volumes)
            .for_each(|(volume, &index)| volume.traits.flags = entity.flags_for_piece(index));
        let frame = entity.support.as_ref().filter(|_| what == Piece::Fallen);
        let frame = frame.map(|support| Arc::new(support.frame_of(volumes, origin.translation.vector.into())));
        let (linkage, forms) =
            (self.content.0.linkage(&kind.props), volumes.iter().map(|&index| whole.forms[index].clone()));
        let piece = self.create_piece(
            parent,
            Blueprint { frame, ..Blueprint::with_forms(kind, linkage, forms.collect()) },
            origin,
        )?;
        let names = || volumes.iter().map(|&index| whole.kind.volumes[index].name.as_str()).collect();
        self.journal.tell(|| Change::Torn { entity: parent, piece, bone: None, volumes: names(), is_copy: false });
        self.bequeath(parent, volumes, piece);
        self.take_away(parent, volumes, mass);
        Ok(piece)
    }

    /// It starts with the motion that it had as a part. `origin` is in its parent's frame.
    pub(super) fn create_piece(
        &mut self,
        parent: EntityId,
        blueprint: Blueprint,
        origin: Isometry,
    ) -> Outcome<EntityId> {
        let entity = &self.entities[parent];
        let mut state = BodyState { pose: entity.state.pose * origin, ..entity.state };
        if let Some((own, parents)) = blueprint.mass.zip(entity.mass) {
            state.velocity = entity.state.velocity_at(state.centre(&own), &parents);
        }
        self.create_child(parent, Arc::new(blueprint), state)
    }

    /// Lets the fronts and the rounds that are under way follow `volumes` into `piece`.
    pub(super) fn bequeath(&mut self, parent: EntityId, volumes: &[usize], piece: EntityId) {
        for (&index, own) in volumes.iter().zip(0..) {
            self.entities[parent].volumes[index].heir = Some((piece, own));
        }
        if let [only] = *volumes {
            self.entities[piece].rare_mut().origin = Some((parent, only as u32));
        }
    }

    fn take_away(&mut self, id: EntityId, volumes: &[usize], mass: f32) {
        for &index in volumes {
            self.entities[id].volumes[index].is_lost = true;
            self.refresh_volume(id, index);
        }
        self.stir(id);
        self.note_push(id);
        self.narrate(Role::Fate, Some(id), |world| match *volumes {
            [only] => format!("loses {}", world.entities[id].kind().volumes[only].name),
            _ => format!("loses {} volumes", volumes.len()),
        });
        self.lighten(id, self.entities[id].mass.map(|before| (before.mass() - mass).max(LEAST_MASS)));
    }

    /// What is left keeps the motion that it had, about its new centre of mass.
    pub(super) fn lighten(&mut self, id: EntityId, left: Option<f32>) {
        let entity = &self.entities[id];
        let Some((before, left)) = entity.mass.zip(left).filter(|_| !entity.is(Marks::DELETED)) else { return };
        let after = mass::spread(left, present_bulks(entity));
        let state =
            BodyState { velocity: entity.state.velocity_at(entity.state.centre(&after), &before), ..entity.state };
        self.set_mass(id, after);
        self.set_state(id, state);
    }

    pub(super) fn shatter(&mut self, count: usize, site: Site, context: &Context) -> Outcome {
        let Some((parent, index)) = self.volume_to_shatter(context) else { return Ok(()) };
        let entity = &mut self.entities[parent];
        let (whole, pose) = (entity.blueprint.clone(), Pose::from(entity.volume_pose(index)));
        let (volume, form) = (&whole.kind.volumes[index], &whole.forms[index]);
        let Some(solid) = Convex::of(form).filter(|_| form.is_convex()) else {
            let message = format!(
                "the volume \"{}\" of `{}` isn't closed and convex, so it can't shatter",
                volume.name, whole.kind.name
            );
            self.journal.warn("not-convex", whole.kind.name, || {
                Diagnostic::error("not-convex", message).at(site.place().clone())
            });
            return Ok(());
        };
        let (bulk, mass) = (mass::bulk(form, &volume.pose, 1.0).mass(), entity.mass_of(&[index]));
        let impact = context.position().map(|point| form.nearest(pose.inverse_transform_point(point.into())));
        let flags = entity.flags_for_piece(index);
        let (mut pieces, mut meshes) = (Vec::new(), Vec::new());
        for shard in shards(solid.with_bulk(bulk), count, impact, &mut entity.dice) {
            let (own, centre) = shard.bulk();
            let Some(mesh) = shard.moved(&Pose::from_translation(-centre)).to_mesh().map(Arc::new) else { continue };
            let (mut kind, shape) = (Piece::Shard.kind(&whole.kind, mass * own / bulk), Shape::Mesh(mesh.clone()));
            let (forms, traits) = (vec![Form::new(&shape)], crate::model::Traits { flags, ..volume.traits.clone() });
            let (pose, look) = (Isometry::identity(), ComponentState::Work);
            kind.volumes.push(Volume { name: volume.name, shape, pose, bone: None, component: None, look, traits });
            let (linkage, origin) =
                (self.content.0.linkage(&kind.props), volume.pose * nalgebra::Translation3::from(Vec3::from(centre)));
            let piece = self.create_piece(parent, Blueprint::with_forms(kind, linkage, forms), origin)?;
            self.entities[piece].rare_mut().origin = Some((parent, index as u32));
            pieces.push(piece);
            meshes.push((piece, mesh));
        }
        self.journal.tell(|| Change::Shattered { entity: parent, volume: volume.name.as_str(), shards: meshes });
        self.take_away(parent, &[index], mass);
        let entity = &self.entities[parent];
        if !matches!(entity.kind().build, Build::Standing { .. }) && entity.present_volumes().next().is_none() {
            self.remove(parent)?;
        }
        pieces.into_iter().try_for_each(|piece| {
            self.announce(piece)?;
            self.run_on_piece(piece, 0, parent, site, context)
        })
    }

    /// The context's volume, or else the entity's only one. A shard has its parent's rules, and
    /// would multiply without end if it shattered by them.
    fn volume_to_shatter(&self, context: &Context) -> Option<(EntityId, usize)> {
        let only = || {
            let mut volumes = self.entities[context.target].present_volumes();
            volumes.next().filter(|_| volumes.next().is_none()).map(|index| (context.target, index))
        };
        self.volume_in(context).or_else(only).filter(|&(id, index)| {
            let entity = &self.entities[id];
            let is_shard = entity.rare().origin.is_some() && entity.kind().name.folded() == "shard";
            !entity.is(Marks::DELETED) && entity.has_volume(index) && !is_shard
        })
    }
}

impl Entity {
    /// What those of its volumes weigh.
    pub(super) fn mass_of(&self, volumes: &[usize]) -> f32 {
        let bulk: f32 = volumes.iter().map(|&index| self.blueprint.bulks[index].mass()).sum();
        match (self.mass, &self.blueprint.frame) {
            (Some(mass), _) => mass.mass() * bulk / present_bulks(self).map(|bulk| bulk.mass()).sum::<f32>().max(1e-9),
            (None, Some(frame)) => volumes.iter().map(|&index| frame.blocks[index].mass).sum(),
            (None, None) => bulk * USUAL_DENSITY,
        }
    }

    /// Whatever else a piece passes through, it must not fall for ever.
    fn flags_for_piece(&self, index: usize) -> VolumeFlags {
        self.volumes[index].flags | VolumeFlags::CONTACT_GROUND
    }
}
