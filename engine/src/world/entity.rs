//! One entity's state.

use std::collections::VecDeque;
use std::sync::Arc;

use brisance_rules::compile::Linkage;
use brisance_rules::vocabulary::{ComponentFlags, ComponentState, FactValue, VolumeFlags};
use brisance_rules::{Flags, Symbol, Tags};
use serde::{Deserialize, Serialize};
use slotmap::{Key, KeyData};

use super::{animation, crew, fixtures, logic, overlap, timers};
use crate::content::Blueprint;
use crate::dice::Dice;
use crate::geometry::SolidId;
use crate::model::{Isometry, Kind, Vec3};
use crate::physics::{BodyHandle, BodyState, ColliderHandle, MassProperties, Mobility};
use crate::structure::Support;

slotmap::new_key_type! {
    /// The handle of an entity. Once that is gone, the handle names nothing, not even a successor.
    pub struct EntityId;
}

impl EntityId {
    /// The handle as a number, to store or send.
    pub fn to_bits(self) -> u64 {
        self.data().as_ffi()
    }

    /// The handle that [`Self::to_bits`] gave.
    pub fn from_bits(bits: u64) -> Self {
        KeyData::from_ffi(bits).into()
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
    #[serde(transparent)]
    pub struct Marks: u32 {
        const DEAD = 1;
        const DELETED = 1 << 1;
        const INACTIVE = 1 << 2;
        const FALLEN = 1 << 3;
        /// Heat has raised `"burn"`, and adds no more.
        const IGNITED = 1 << 4;
        const BURNED = 1 << 5;
        const OPERATABLE = 1 << 6;
        const AUTO_OPERATABLE = 1 << 7;
        const MOVING = 1 << 8;
        const UPSIDE_DOWN = 1 << 9;
        const KNOCKED_DOWN = 1 << 10;
        const THROWN = 1 << 11;
        const THROWN_TO_DEATH = 1 << 12;
        const DETONATED = 1 << 13;
        const EMPTIED = 1 << 14;
        /// No name matches it, and no host hears of it.
        const HIDDEN = 1 << 15;
        /// A scenario placed it, or the entity whose crew it is.
        const PLACED = 1 << 16;
        const DEBRIS = 1 << 17;
        /// The debris budget has frozen it.
        const RESTED = 1 << 18;
        /// Its terrain and its overlaps have to be looked at.
        const STIRRED = 1 << 19;
/// It was thrown as it came into the world.
const KICKED = 1 << 20;
        /// Something has ridden on it.
        const CARRIES = 1 << 21;
        /// It is kinematic only for as long as it is carried.
        const CARRIED = 1 << 22;
        /// It has had a message, or has sent one.
        const MESSAGED = 1 << 23;
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Entity {
    pub name: Arc<str>,
    /// Counts up in the order of creation.
    pub serial: u64,
    pub born: u64,
    pub user_data: u64,
    #[serde(skip, default = "Blueprint::nothing")]
    pub blueprint: Arc<Blueprint>,
    #[serde(skip)]
    pub linkage: Arc<Linkage>,
    pub dice: Dice,
    pub marks: Marks,
    pub flags: Flags,
    pub tags: Tags,
    pub abilities: Tags,

    pub state: BodyState,
    #[serde(with = "crate::physics::mass::stored")]
    pub mass: Option<MassProperties>,
    pub mobility: Mobility,
    #[serde(skip)]
    pub body: Option<BodyHandle>,
    #[serde(skip)]
    pub clearing: fixtures::Clearing,
    pub terrain: Option<usize>,

    pub volumes: Vec<VolumeState>,
    pub support: Option<Box<Support>>,
    pub components: Vec<ComponentCondition>,
    pub health: Option<Health>,
    pub strongest_blast: f32,
    /// Rounds that have met it.
    pub hits: u32,
    pub attacker: Option<EntityId>,
    /// Earliest first.
    pub timers: VecDeque<timers::Pending>,
    pub link: Option<Box<crew::Link>>,
    pub riders: Vec<EntityId>,
    pub overlaps: Vec<overlap::Overlap>,
    /// Boxed, since few entities ever need it.
    rare: Option<Box<Rare>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Rare {
    pub store: Vec<(Symbol, Symbol)>,
    pub facts: Vec<(Symbol, FactValue)>,
    pub memory: Vec<(Symbol, f64)>,
    pub kill_flags: Tags,
    pub hidden_bones: Tags,
    pub lost_bones: Tags,
    pub barred_seats: Tags,
    pub emptied_holders: Tags,
    /// The names of its areas and volumes that `area` has switched off.
    pub closed_areas: Tags,
    pub animations: Vec<animation::Playback>,
    pub overlays: Vec<Symbol>,
    /// The attack that has last ended, which a late press may take up again.
    pub cut_combo: Option<Box<animation::Playback>>,
    pub hands: Option<Box<animation::Hands>>,
    /// How many of each kind it has spawned or lost.
    pub offspring: Vec<(Symbol, u32)>,
    pub blasts_set_off: u32,
    pub saved_attacker: Option<EntityId>,
    pub heat: f32,
    pub heated_at: f64,
    pub gravity_scale: Option<f32>,
    pub damping: f32,
    pub speed_limit: Option<f32>,
    pub drive: Option<[f32; 2]>,
    /// The entity that it still passes through, with all else that does.
    pub family: Option<EntityId>,
    /// The collider of a body that has no volume to stand on.
    #[serde(skip)]
    pub speck: Option<ColliderHandle>,
    /// The one volume that a piece is made of, or made from.
    pub origin: Option<(EntityId, u32)>,
    /// Where a pillar stood.
    pub stood: Option<Isometry>,
    pub items: Vec<(Symbol, u32)>,
    pub layer: Option<Symbol>,
    pub device: Option<Box<logic::Device>>,
    /// Its parent and its place on that, and its children.
    pub mount: Option<(EntityId, Isometry)>,
    pub mounted: Vec<EntityId>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct VolumeState {
    pub flags: VolumeFlags,
    /// It has been torn or cut off.
    pub is_lost: bool,
    /// The volume of a piece that it has become.
    pub heir: Option<(EntityId, u32)>,
    /// It has given way once. That counts only for a volume with no component.
    pub has_broken: bool,
    #[serde(skip)]
    pub solid: Option<SolidId>,
    #[serde(skip)]
    pub collider: Option<ColliderHandle>,
    /// Of the whole volume, and of spots in the entity's frame. At 1 the armour breaks.
    pub wear: f32,
    pub spots: Vec<(Vec3, f32)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ComponentCondition {
    pub flags: ComponentFlags,
    pub look: ComponentState,
    /// Hit points lost.
    pub damage: f32,
}

/// Regeneration is worked out when health is read, so that a healing entity costs nothing per tick.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Health {
    pub value: f32,
    pub since: f64,
}

impl VolumeState {
    pub fn all_of(kind: &Kind) -> Vec<Self> {
        let fresh = |flags| Self {
            flags,
            is_lost: false,
            heir: None,
            has_broken: false,
            solid: None,
            collider: None,
            wear: 0.0,
            spots: Vec::new(),
        };
        kind.volumes.iter().map(|volume| fresh(volume.traits.flags)).collect()
    }
}

impl Entity {
    pub fn new(name: Arc<str>, blueprint: Arc<Blueprint>, state: BodyState, dice: Dice, now: f64) -> Self {
        let kind = &blueprint.kind;
        let condition = |(index, component): (usize, &crate::model::Component)| ComponentCondition {
            flags: component.flags,
            look: blueprint.look(index, component.flags.state()),
            damage: 0.0,
        };
        Self {
            name,
            serial: 0,
            born: 0,
            user_data: 0,
            linkage: blueprint.linkage.clone(),
            dice,
            marks: Marks::empty(),
            flags: Flags::default(),
            tags: Tags::default(),
            abilities: kind.abilities.clone(),
            state,
            mass: blueprint.mass,
            mobility: if kind.motion.is_frozen || kind.mass.is_none() { Mobility::Frozen } else { Mobility::Free },
            body: None,
            clearing: Default::default(),
            terrain: None,
            volumes: VolumeState::all_of(kind),
            support: None,
            components: kind.components.iter().enumerate().map(condition).collect(),
            health: kind.vitality.as_ref().map(|vitality| Health { value: vitality.initial, since: now }),
            strongest_blast: 0.0,
            hits: 0,
            attacker: None,
            timers: VecDeque::new(),
            link: None,
            riders: Vec::new(),
            overlaps: Vec::new(),
            rare: None,
            blueprint,
        }
    }

    #[inline]
    pub fn kind(&self) -> &Kind {
        &self.blueprint.kind
    }

    #[inline]
    pub fn is(&self, mark: Marks) -> bool {
        self.marks.intersects(mark)
    }

    #[inline]
    pub fn rare(&self) -> &Rare {
        static NOTHING: std::sync::LazyLock<Rare> = std::sync::LazyLock::new(Rare::default);
        self.rare.as_deref().unwrap_or_else(|| &NOTHING)
    }

    pub fn rare_mut(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }

    pub fn position(&self) -> Vec3 {
        self.state.pose.translation.vector
    }

    pub fn centre(&self) -> Vec3 {
        self.mass.as_ref().map_or(self.position(), |mass| self.state.centre(mass))
    }

    pub fn stored(&self, key: Symbol) -> Option<Symbol> {
        lookup(&self.rare().store, key)
    }

    /// Whether the volume is part of the entity as it looks now.
    pub fn has_volume(&self, index: usize) -> bool {
        let volume = &self.kind().volumes[index];
        let look = volume.component.map_or(ComponentState::Work, |component| self.components[component].look);
        volume.look == look && !self.volumes[index].is_lost
    }

    pub fn present_volumes(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.volumes.len()).filter(|&index| self.has_volume(index))
    }

    /// The share of its volumes that it hasn't lost.
    pub fn intact(&self) -> f32 {
        1.0 - self.volumes.iter().filter(|volume| volume.is_lost).count() as f32 / self.volumes.len().max(1) as f32
    }

    pub fn volume_pose(&self, index: usize) -> Isometry {
        self.state.pose * self.kind().volumes[index].pose
    }

    /// The corners of the box round its volumes, in its own frame.
    pub fn extent(&self) -> Option<[Vec3; 2]> {
        let bounds =
            |index: usize| self.blueprint.forms[index].bounds().transform_by(&self.kind().volumes[index].pose.into());
        let boxes =
            self.present_volumes().filter(|&index| !self.kind().volumes[index].traits.flags.is_empty()).map(bounds);
        boxes.map(|bounds| [bounds.mins, bounds.maxs].map(Vec3::from)).reduce(|[a, b], [c, d]| [a.inf(&c), b.sup(&d)])
    }

    /// The middle of its volumes, or else its origin.
    pub fn middle(&self) -> Vec3 {
        crate::model::place(&self.state.pose, self.extent().map_or(Vec3::zeros(), |[min, max]| (min + max) / 2.0))
    }

    /// A bone that hasn't been torn or cut off.
    pub fn bone(&self, name: Symbol) -> Option<usize> {
        self.kind().bone(name).filter(|_| !self.rare().lost_bones.contains(name))
    }

    pub fn bone_pose(&self, name: Symbol) -> Option<Isometry> {
        Some(self.state.pose * self.kind().bones[self.bone(name)?].pose)
    }

    pub fn health_at(&self, now: f64) -> Option<f32> {
        let (Health { value, since }, vitality) = (self.health?, self.kind().vitality.as_ref()?);
        let heals = value > 0.0 && !self.is(Marks::DEAD | Marks::DELETED);
        Some(if heals { (value + vitality.regeneration * (now - since) as f32).min(vitality.max) } else { value })
    }

    pub fn is_knocked_out(&self) -> bool {
        let is_out = |(known, state): (&crate::model::Component, &ComponentCondition)| {
            known.name.folded() == "body" && !state.flags.contains(ComponentFlags::WORK)
        };
        self.is(Marks::DEAD | Marks::DELETED) || self.kind().components.iter().zip(&self.components).any(is_out)
    }

    pub fn cargo(&self) -> &[crate::model::Cargo] {
        if self.is(Marks::EMPTIED) { &[] } else { &self.kind().cargo }
    }

    /// In kg of TNT.
    pub fn explosives(&self) -> f32 {
        self.cargo().iter().map(|cargo| cargo.item.explosives() * cargo.count).sum()
    }

    /// The holders that have something protective in them.
    pub fn worn_armor(&self) -> impl Iterator<Item = &crate::model::Holder> {
        let is_filled = |holder: &&crate::model::Holder| !self.rare().emptied_holders.contains(holder.name);
        self.kind().holders.iter().filter(|holder| holder.worn.is_some_and(|worn| worn.protects)).filter(is_filled)
    }
}

/// The value of `key` in a short list of pairs.
#[inline]
pub fn lookup<T: Copy>(pairs: &[(Symbol, T)], key: Symbol) -> Option<T> {
    pairs.iter().find(|(known, _)| *known == key).map(|(_, value)| *value)
}

pub fn assign<T>(pairs: &mut Vec<(Symbol, T)>, key: Symbol, value: Option<T>) {
    match (pairs.iter().position(|(known, _)| *known == key), value) {
        (Some(index), Some(value)) => pairs[index].1 = value,
        (Some(index), None) => drop(pairs.remove(index)),
        (None, value) => pairs.extend(value.map(|value| (key, value))),
    }
}
