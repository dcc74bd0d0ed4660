//! Making the blueprint of a piece from the volumes of its parent.

use std::sync::{Arc, LazyLock};

use brisance_rules::vocabulary::{ComponentState, VolumeFlags};
use brisance_rules::{Symbol, Tags};
use nalgebra::Translation3;

use super::tears::Limb;
use crate::content::{Blueprint, Loaded, ShardPattern, ShardShape};
use crate::entity::Entity;
use crate::geometry;
use crate::model::{Build, Isometry, Kind, Mesh, Shape, Traits, Vec3, Volume};
use crate::physics::BodyState;
use crate::structure::Support;

/// What a piece of something fixed weighs, in kg/m³, unless that is a structure.
const USUAL_DENSITY: f32 = 800.0;
/// The least mass of a piece, in kg. Rapier can't keep anything lighter on the ground.
const LEAST_MASS: f32 = 1e-4;
/// Neither a torn piece nor what is left has less than this share of the mass,
const LEAST_SHARE: f32 = 1e-3;
/// or where there are many volumes, than this share of an average one's.
const LEAST_SHARE_OF_VOLUME: f32 = 0.1;
/// Blocks that have less of a fallen piece's mass are weighed without the others.
const SMALL_SHARE: f32 = 1.0 / 16.0;

static WORDS: LazyLock<[Symbol; 3]> = LazyLock::new(|| ["debris", "shard", "rubble"].map(Symbol::new));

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
    fn props(self, parent: &Kind) -> Tags {
        let [debris, shard, rubble] = *WORDS;
        let own: &[Symbol] = match self {
            Self::Debris => &[debris],
            Self::Shard => &[debris, shard],
            Self::Fallen => &[rubble],
        };
        parent.props.iter().chain(own.iter().copied()).collect()
    }

    /// The kind of such a piece, with no volumes yet.
    fn kind(self, parent: &Kind, props: Tags, mass: f32) -> Kind {
        let [debris, shard, _] = *WORDS;
        let (name, build) = match self {
            Self::Debris => (debris, Build::Solid),
            Self::Shard => (shard, Build::Solid),
            Self::Fallen => (parent.name, Build::Fallen),
        };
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
        let mut piece = Self::cut(
            parent,
            None,
            volumes,
            sort.kind(parent.kind(), sort.props(parent.kind()), mass),
            content,
            |index| flags_for_piece(parent, index),
        );
        if let (PieceSort::Fallen, Some(support)) = (sort, support) {
            piece.blueprint.frame = Some(Arc::new(support.frame_of(volumes, piece.origin.translation.vector.into())));
        }
        Self { mass_left: mass_without(parent, volumes), ..piece }
    }

    /// A limb of `parent`, as an entity of that kind. It takes its share of the mass by volume.
    pub fn torn(parent: &Entity, limb: &Limb, kind: Kind, content: &Loaded) -> Self {
        let whole = parent.mass.map(|mass| mass.mass());
        let by_bulk = mass_of(parent, &limb.volumes);
        let least = LEAST_SHARE.min(LEAST_SHARE_OF_VOLUME / parent.volumes.len() as f32);
        let share = whole.map(|whole| by_bulk.clamp(whole * least, whole * (1.0 - least)));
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
        Self { mass_left: whole.zip(share).map(|(whole, share)| (whole - share).max(whole * least)), ..piece }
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
        let (volume, form) = (&whole.kind.volumes[index], &whole.forms[index]);
        let pose = geometry::Pose::from(parent.volume_pose(index));
        let impact = point.map(|point| form.nearest(pose.inverse_transform_point(point.into())));
        let pattern = whole.frame.as_ref().and_then(|_| ShardPattern::of(form, count, impact, &mut parent.dice));
        let shapes = match &pattern {
            Some(pattern) => content.shards(pattern)?,
            None => ShardShape::all_of(&volume.shape, form, count, impact, &mut parent.dice)?,
        };
        let (mass, frame) = (mass_of(parent, &[index]), parent.local_volume_pose(index));
        let props = PieceSort::Shard.props(&whole.kind);
        let linkage = content.linkage(&props);
        let shard = |ShardShape { mesh, form, bulk, share, centre }: &ShardShape| {
            let mut kind = PieceSort::Shard.kind(&whole.kind, props.clone(), mass * share);
            kind.volumes = vec![Volume {
                name: volume.name,
                shape: Shape::Mesh(mesh.clone()),
                pose: Isometry::identity(),
                bone: None,
                component: None,
                look: ComponentState::Work,
                traits: Traits { flags: flags_for_piece(parent, index), ..volume.traits.clone() },
            }];
            let (forms, linkage) = (vec![form.clone()], linkage.clone());
            let blueprint = match volume.traits.density {
                1.0 => Blueprint::with_bulks(kind, linkage, forms, vec![*bulk]),
                _ => Blueprint::with_forms(kind, linkage, forms),
            };
            let origin = frame * Translation3::from(Vec3::from(*centre));
            Self { piece: Piece { blueprint, origin, mass_left: None }, mesh: mesh.clone() }
        };
        Some(shapes.iter().map(shard).collect())
    }
}

/// What those volumes of an entity weigh, in kg.
fn mass_of(entity: &Entity, volumes: &[usize]) -> f32 {
    let bulk: f32 = volumes.iter().map(|&index| entity.blueprint.bulks[index].mass()).sum();
    let Blueprint { kind, bulk: whole, frame, .. } = &*entity.blueprint;
    let as_it_fell =
        kind.mass.filter(|_| matches!(kind.build, Build::Fallen)).map(|mass| mass * bulk / whole.max(1e-9));
    match (entity.mass, frame) {
        // A piece loses blocks by the hundred, and keeps its density. Only the last ones have to share out what is left.
        (Some(left), _) if let Some(mass) = as_it_fell.filter(|&mass| mass < SMALL_SHARE * left.mass()) => mass,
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
