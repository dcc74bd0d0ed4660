//! Making the blueprint of a piece from the volumes of its parent.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::vocabulary::{ComponentState, VolumeFlags};
use nalgebra::Translation3;

use super::tears::Limb;
use crate::content::{Blueprint, Loaded};
use crate::entity::Entity;
use crate::geometry;
use crate::geometry::{Convex, Form};
use crate::model::{Build, Isometry, Kind, Mesh, Shape, Traits, Vec3, Volume};
use crate::physics::{BodyState, mass};
use crate::structure::{Support, mesh_of_piece, shards};

/// What a piece of something fixed weighs, in kg/m³, unless that is a structure.
const USUAL_DENSITY: f32 = 800.0;
/// The least mass of a piece, in kg. Rapier can't keep anything lighter on the ground.
const LEAST_MASS: f32 = 1e-4;
/// Neither a torn piece nor what is left has less than this share of the mass.
const LEAST_SHARE: f32 = 1e-3;

/// The sorts of piece that keep their parent's props.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PieceSort {
    Debris,
    Shard,
    /// A piece that is still a structure.
    Fallen,
}

/// A piece that is ready to become an entity.
pub struct Piece {
    pub blueprint: Blueprint,
    /// Its origin in its parent's frame.
    pub origin: Isometry,
    /// The mass that its parent is left with, if that has one.
    pub mass_left: Option<f32>,
}

/// One of the pieces of a shattered volume, with its shape about its own origin.
pub struct Shard {
    pub piece: Piece,
    pub mesh: Arc<Mesh>,
}

impl PieceSort {
    /// The kind of such a piece, with no volumes yet.
    fn kind(self, parent: &Kind, mass: f32) -> Kind {
        let (name, words, build) = match self {
            Self::Debris => ("debris".into(), "debris", Build::Solid),
            Self::Shard => ("shard".into(), "debris shard", Build::Solid),
            Self::Fallen => (parent.name, "rubble", Build::Fallen),
        };
        let props = parent.props.iter().chain(words.split(' ').map(Symbol::new)).collect();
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

impl Piece {
    /// Some volumes of `parent`, with its props. Those that fall off a structure keep the bonds of its `support`.
    pub fn detached(
        parent: &Entity,
        volumes: &[usize],
        sort: PieceSort,
        support: Option<&Support>,
        content: &Loaded,
    ) -> Self {
        let mass = mass_of(parent, volumes);
        let mut piece = Self::cut(parent, None, volumes, sort.kind(parent.kind(), mass), content, |index| {
            flags_for_piece(parent, index)
        });
        if let (PieceSort::Fallen, Some(support)) = (sort, support) {
            piece.blueprint.frame = Some(Arc::new(support.frame_of(volumes, piece.origin.translation.vector.into())));
        }
        Self { mass_left: mass_without(parent, volumes), ..piece }
    }

    /// A limb of `parent`, as an entity of that kind. It takes its share of the mass by volume.
    pub fn torn(parent: &Entity, limb: &Limb, kind: Kind, content: &Loaded) -> Self {
        let whole = parent.mass.map(|mass| mass.mass());
        let by_bulk = mass_of(parent, &limb.volumes);
        let share = whole.map(|whole| by_bulk.clamp(whole * LEAST_SHARE, whole * (1.0 - LEAST_SHARE)));
        let mass = if by_bulk > 0.0 { share.or(kind.mass) } else { kind.mass.or(share) }.unwrap_or(by_bulk);
        // A gun barrel needn't touch the ground while it is on its tank.
        let flags = |index: usize| match parent.kind().volumes[index].traits.flags {
            flags if flags.is_empty() => flags,
            flags => flags | VolumeFlags::CONTACT_GROUND,
        };
        let piece = Self::cut(
            parent,
            limb.root,
            &limb.volumes,
            Kind { mass: Some(mass.clamp(0.01, 1e9)), ..kind },
            content,
            flags,
        );
        Self { mass_left: whole.zip(share).map(|(whole, share)| (whole - share).max(whole * LEAST_SHARE)), ..piece }
    }

    /// Gives `kind` the bones from `root` on and those volumes, each with the flags that `flags` gives for its index.
    fn cut(
        parent: &Entity,
        root: Option<usize>,
        volumes: &[usize],
        mut kind: Kind,
        content: &Loaded,
        flags: impl Fn(usize) -> VolumeFlags,
    ) -> Self {
        let origin = parent.posed_kind().hand_over(root, volumes, &mut kind);
        kind.volumes.iter_mut().zip(volumes).for_each(|(volume, &index)| volume.traits.flags = flags(index));
        let forms = volumes.iter().map(|&index| parent.blueprint.forms[index].clone()).collect();
        let linkage = content.linkage(&kind.props);
        Self { blueprint: Blueprint::with_forms(kind, linkage, forms), origin, mass_left: None }
    }

    /// The motion that it had as a part of `parent`.
    pub fn state(&self, parent: &Entity) -> BodyState {
        let mut state = BodyState { pose: parent.state.pose * self.origin, ..parent.state };
        if let Some((own, whole)) = self.blueprint.mass.zip(parent.mass) {
            state.velocity = parent.state.velocity_at(state.centre(&own), &whole);
        }
        state
    }
}

impl Shard {
    /// Breaks a volume into about `count` shards, which are smallest near `point`. `None` if it isn't closed and convex.
    pub fn all_of(
        parent: &mut Entity,
        index: usize,
        count: usize,
        point: Option<Vec3>,
        content: &Loaded,
    ) -> Option<Vec<Self>> {
        let whole = parent.blueprint.clone();
        let volume = &whole.kind.volumes[index];
        let form = Some(&whole.forms[index]).filter(|form| form.is_convex())?;
        let bulk = mass::bulk(form, &volume.pose, 1.0).mass();
        let mass = mass_of(parent, &[index]);
        let pose = geometry::Pose::from(parent.volume_pose(index));
        let impact = point.map(|point| form.nearest(pose.inverse_transform_point(point.into())));
        let cells = shards(vec![Convex::of(form)?.with_bulk(bulk)], count, impact, &mut parent.dice);
        let shard = |cell: Convex| {
            let own_bulk = cell.bulk().0;
            let (mesh, centre) = mesh_of_piece(cell, &volume.shape, form)?;
            let mesh = Arc::new(mesh);
            let shape = Shape::Mesh(mesh.clone());
            let forms = vec![Form::new(&shape)];
            let traits = Traits { flags: flags_for_piece(parent, index), ..volume.traits.clone() };
            let mut kind = PieceSort::Shard.kind(&whole.kind, mass * own_bulk / bulk);
            kind.volumes.push(Volume {
                name: volume.name,
                shape,
                pose: Isometry::identity(),
                bone: None,
                component: None,
                look: ComponentState::Work,
                traits,
            });
            let linkage = content.linkage(&kind.props);
            let origin = parent.local_volume_pose(index) * Translation3::from(Vec3::from(centre));
            let piece = Piece { blueprint: Blueprint::with_forms(kind, linkage, forms), origin, mass_left: None };
            Some(Self { piece, mesh })
        };
        Some(cells.into_iter().filter_map(shard).collect())
    }
}

/// What those volumes of an entity weigh, in kg.
fn mass_of(entity: &Entity, volumes: &[usize]) -> f32 {
    let bulk: f32 = volumes.iter().map(|&index| entity.blueprint.bulks[index].mass()).sum();
    match (entity.mass, &entity.blueprint.frame) {
        (Some(mass), _) => mass.mass() * bulk / entity.present_bulks().map(|bulk| bulk.mass()).sum::<f32>().max(1e-9),
        (None, Some(frame)) => volumes.iter().map(|&index| frame.blocks[index].mass).sum(),
        (None, None) => bulk * USUAL_DENSITY,
    }
}

/// What an entity weighs without those volumes, if it has a mass.
pub fn mass_without(entity: &Entity, volumes: &[usize]) -> Option<f32> {
    entity.mass.map(|before| (before.mass() - mass_of(entity, volumes)).max(LEAST_MASS))
}

/// Whatever else a piece passes through, it must not fall for ever.
fn flags_for_piece(parent: &Entity, index: usize) -> VolumeFlags {
    parent.volumes[index].flags | VolumeFlags::CONTACT_GROUND
}
