//! One entity's state.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use brisance_rules::compile::Linkage;
use brisance_rules::vocabulary::{ComponentFlags, ComponentState, VolumeFlags};
use brisance_rules::{FlagTable, Flags, Symbol, Tags};

use super::arena::EntityId;
use super::posture::Posture;
use super::variables::{Switch, Value, Variables, lookup};
use crate::content::Blueprint;
use crate::dice::Dice;
use crate::geometry::SolidId;
use crate::model::{Build, Cargo, Component, Holder, Isometry, Kind, Vec3, place};
use crate::physics::{BodyHandle, BodyState, ColliderHandle, Grade, MassProperties, Mobility};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default)]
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
        /// It has moved or changed, so its terrain and its overlaps have to be looked at.
        const DISPLACED = 1 << 19;
        /// It was thrown as it came into the world.
        const KICKED = 1 << 20;
        /// Something has ridden on it.
        const CARRIES = 1 << 21;
        /// It is kinematic only for as long as it is carried.
        const CARRIED = 1 << 22;
        /// It has had a message, or has sent one.
        const MESSAGED = 1 << 23;
        /// It is in a sensor, or something is in one of its own.
        const OVERLAPPING = 1 << 24;
        /// A round has got into a vital volume.
        const PIERCED = 1 << 25;
        const RICOCHETED = 1 << 26;
        /// It has set off a blast.
        const EXPLODED = 1 << 27;
    }
}

#[derive(Clone)]
#[repr(C)] // So that what every event reads lies side by side, and so does what every move reads.
pub struct Entity {
    pub marks: Marks,
    pub strongest_blast: f32,
    pub blueprint: Arc<Blueprint>,
    pub linkage: Arc<Linkage>,
    pub dice: Dice,
    pub flags: Flags,
    pub attacker: Option<EntityId>,

    pub volumes: Vec<VolumeState>,
    /// The entities that are linked to it.
    pub riders: Vec<EntityId>,
    pub link: Option<Box<Link>>,
    posture: Option<Box<Posture>>,
    pub body: Option<BodyHandle>,
    pub mobility: Mobility,
    pub state: BodyState,
    pub mass: Option<MassProperties>,
    /// Counts up in the order of creation.
    pub serial: u64,
    /// The time of its creation, in ticks.
    pub born: u64,

    pub name: Arc<str>,
    /// An earlier entity had its name when it came, so it has a random stream of its own.
    pub(super) is_namesake: bool,
    pub user_data: u64,
    pub layer: Option<Symbol>,
    /// For a piece that is made of one volume, or from one: that volume's entity and index.
    pub origin: Option<(EntityId, u32)>,
    pub tags: Tags,
    pub abilities: Tags,
    /// The terrain that it was last seen on.
    pub terrain: Option<usize>,
    pub components: Vec<ComponentCondition>,
    pub health: Option<Health>,
    /// The number of rounds and blows that have met it.
    pub hits: u32,
    /// The attacker that a rule has set aside, to blame him again later.
    pub saved_attacker: Option<EntityId>,

    // These are boxed, as the posture is, since few entities ever need them.
    variables: Option<Box<Variables>>,
    outfit: Option<Box<Outfit>>,
}

/// What ties an entity to the one that carries it.
#[derive(Clone)]
pub struct Link {
    pub carrier: EntityId,
    pub seat: Option<usize>,
    pub offset: Isometry,
    /// If not, it is hidden inside, where nothing but rules can reach it.
    pub is_exposed: bool,
}

/// The named parts of an entity's model that are hidden, gone or switched off.
#[derive(Clone, Default)]
pub struct Outfit {
    pub hidden_bones: Tags,
    pub lost_bones: Tags,
    pub emptied_holders: Tags,
    /// The areas and volumes that `area` has switched off.
    pub closed_areas: Tags,
}

#[derive(Clone)]
pub struct VolumeState {
    pub flags: VolumeFlags,
    /// It has been torn or cut off.
    pub is_lost: bool,
    /// The volume of a piece that it has become.
    pub heir: Option<(EntityId, u32)>,
    /// It has given way once. That counts only for a volume with no component.
    pub has_broken: bool,
    pub solid: Option<SolidId>,
    pub collider: Option<ColliderHandle>,
    /// The wear of the whole volume. At 1 the armour breaks.
    pub wear: f32,
    /// Further wear round points in the entity's frame.
    pub spots: Vec<(Vec3, f32)>,
}

#[derive(Clone, Copy)]
pub struct ComponentCondition {
    pub flags: ComponentFlags,
    pub look: ComponentState,
    /// The hit points that it has lost.
    pub damage: f32,
}

/// Regeneration is worked out when health is read, so that a healing entity costs nothing per tick.
#[derive(Clone, Copy)]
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
        let condition = |(index, component): (usize, &Component)| ComponentCondition {
            flags: component.flags,
            look: blueprint.look(index, component.flags.state()),
            damage: 0.0,
        };
        Self {
            name,
            serial: 0,
            is_namesake: false,
            born: 0,
            user_data: 0,
            layer: None,
            origin: None,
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
            terrain: None,
            volumes: VolumeState::all_of(kind),
            components: kind.components.iter().enumerate().map(condition).collect(),
            health: kind.vitality.as_ref().map(|vitality| Health { value: vitality.initial, since: now }),
            strongest_blast: 0.0,
            hits: 0,
            attacker: None,
            saved_attacker: None,
            link: None,
            riders: Vec::new(),
            variables: None,
            outfit: None,
            posture: None,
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
    pub fn variables(&self) -> &Variables {
        static NONE: LazyLock<Variables> = LazyLock::new(Variables::default);
        self.variables.as_deref().unwrap_or_else(|| &NONE)
    }

    pub fn variables_mut(&mut self) -> &mut Variables {
        self.variables.get_or_insert_default()
    }

    #[inline]
    pub fn outfit(&self) -> &Outfit {
        static WHOLE: LazyLock<Outfit> = LazyLock::new(Outfit::default);
        self.outfit.as_deref().unwrap_or_else(|| &WHOLE)
    }

    pub fn outfit_mut(&mut self) -> &mut Outfit {
        self.outfit.get_or_insert_default()
    }

    /// Whether it is hidden inside its carrier.
    pub fn is_inside(&self) -> bool {
        self.link.as_ref().is_some_and(|link| !link.is_exposed)
    }

    /// The table by which its flags are numbered.
    #[inline]
    pub fn flag_table(&self) -> &FlagTable {
        self.linkage.program().flags()
    }

    pub fn has_flag(&self, name: Symbol) -> bool {
        self.flags.contains_named(self.flag_table(), name)
    }

    pub fn set_flag(&mut self, name: Symbol, is_on: bool) {
        self.flags.set_named(self.linkage.program().flags(), name, is_on);
    }

    /// The names of the flags that are on, in the order of the alphabet.
    pub fn flag_names(&self) -> Vec<Symbol> {
        self.flags.names(self.flag_table())
    }

    /// Gives it other rules, which number their flags in their own way.
    pub fn relink(&mut self, linkage: Arc<Linkage>) {
        self.flags = Flags::from_names(linkage.program().flags(), self.flag_names());
        self.linkage = linkage;
    }

    /// The hit points that a component has left before it breaks.
    pub fn hit_points(&self, component: usize) -> f32 {
        let condition = &self.components[component];
        let left = (self.kind().components[component].toughness.until_broken - condition.damage).max(0.0);
        if condition.flags.state() == ComponentState::Work { left } else { 0.0 }
    }

    /// The direction of its own Z axis.
    pub fn up(&self) -> Vec3 {
        self.state.pose.rotation * Vec3::z()
    }

    pub fn position(&self) -> Vec3 {
        self.state.pose.translation.vector
    }

    pub fn centre(&self) -> Vec3 {
        self.mass.as_ref().map_or(self.position(), |mass| self.state.centre(mass))
    }

    pub fn stored(&self, key: Symbol) -> Option<Value> {
        lookup(&self.variables().states, key)
    }

    /// Whether a switch is on, as it was last set or else as it starts.
    pub fn is_on(&self, switch: Switch) -> bool {
        match self.stored(switch.key()) {
            Some(Value::Switch(is_on)) => is_on,
            _ => switch.starts_on(),
        }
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

    /// Those of its present volumes that have all of `tags`.
    pub fn tagged_volumes(&self, tags: &Tags) -> impl Iterator<Item = usize> {
        self.present_volumes().filter(|&index| self.kind().volumes[index].traits.tags.contains_all(tags))
    }

    /// The size and inertia of each present volume, at a density of its own.
    pub fn present_bulks(&self) -> impl Iterator<Item = MassProperties> {
        self.present_volumes().map(|index| self.blueprint.bulks[index])
    }

    /// The name of the bone that a volume is on.
    pub fn bone_of_volume(&self, index: usize) -> Option<Symbol> {
        Some(self.kind().bones[self.kind().volumes[index].bone?].name)
    }

    /// The share of its volumes that it hasn't lost.
    pub fn intact(&self) -> f32 {
        1.0 - self.volumes.iter().filter(|volume| volume.is_lost).count() as f32 / self.volumes.len().max(1) as f32
    }

    /// `None` while no bone has ever moved.
    #[inline]
    pub fn posture(&self) -> Option<&Posture> {
        self.posture.as_deref()
    }

    pub fn posture_mut(&mut self) -> (&mut Posture, &Blueprint) {
        (self.posture.get_or_insert_with(|| Box::new(Posture::at_rest(&self.blueprint))), &self.blueprint)
    }

    /// Gives it another model. Bones that both have stay as they are turned.
    pub fn remodel(&mut self, blueprint: Arc<Blueprint>) -> Arc<Blueprint> {
        let old = std::mem::replace(&mut self.blueprint, blueprint);
        if let Some(before) = self.posture.take() {
            let (posture, blueprint) = self.posture_mut();
            for (bone, state) in blueprint.kind.bones.iter().zip(&mut posture.bones) {
                *state = old.kind.bone(bone.name).map(|index| before.bones[index]).unwrap_or_default();
            }
            posture.stance = before.stance;
            posture.settle(blueprint, |_| {});
        }
        old
    }

    /// Its kind, with the bones and the volumes where they are now.
    pub fn posed_kind(&self) -> Cow<'_, Kind> {
        let mut kind = Cow::Borrowed(self.kind());
        if self.posture.is_some() {
            let Kind { bones, volumes, .. } = kind.to_mut();
            bones.iter_mut().enumerate().for_each(|(index, bone)| bone.pose = self.local_bone_pose(index));
            volumes.iter_mut().enumerate().for_each(|(index, volume)| volume.pose = self.local_volume_pose(index));
        }
        kind
    }

    /// A man whose bones move meets the ground with his origin, as in the games. His volumes would lift him off it, or
    /// drop him, with each step of an animation.
    pub fn stands_on_origin(&self) -> bool {
        self.posture.is_some() && self.kind().motion.stays_upright && self.mobility == Mobility::Free
    }

    /// The speed that a loose body gains at a point from a unit impulse there, along the direction of that.
    pub fn response(&self, direction: Vec3, point: Vec3) -> f32 {
        let Some(mass) = self.mass else { return 0.0 };
        let turn =
            if self.kind().motion.stays_upright { Vec3::zeros() } else { self.state.twist(direction, point, &mass) };
        mass.inv_mass + turn.cross(&(point - self.centre())).dot(&direction)
    }

    /// Whether it is fixed, and neither a piece that has fallen nor moved by the host.
    pub fn stands(&self) -> bool {
        self.mass.is_none() && self.mobility != Mobility::Driven
    }

    /// Whether it has fallen off a structure, or has been knocked out of one or shattered.
    pub fn is_rubble(&self) -> bool {
        static DEBRIS: LazyLock<Symbol> = LazyLock::new(|| Symbol::new("debris"));
        matches!(self.kind().build, Build::Fallen) || self.is(Marks::DEBRIS) && self.kind().props.contains(*DEBRIS)
    }

    pub fn grade(&self) -> Grade {
        /// Rubble that reaches no further from its origin is a chip, in metres.
        const CHIP_REACH: f32 = 2.0;

        if !self.is_rubble() {
            Grade::Whole
        } else if self.reach() < CHIP_REACH {
            Grade::Chip
        } else {
            Grade::Rubble
        }
    }

    /// How far its volumes reach from its origin.
    #[inline]
    pub fn reach(&self) -> f32 {
        self.posture().map_or(self.blueprint.reach, Posture::reach)
    }

    /// A bone's pose in the entity's frame.
    pub fn local_bone_pose(&self, index: usize) -> Isometry {
        self.posture().and_then(|posture| posture.bone_pose(index)).unwrap_or(self.kind().bones[index].pose)
    }

    /// A volume's pose in the entity's frame.
    #[inline]
    pub fn local_volume_pose(&self, index: usize) -> Isometry {
        self.posture().map_or_else(|| self.kind().volumes[index].pose, |posture| posture.volume_pose(index))
    }

    #[inline]
    pub fn volume_pose(&self, index: usize) -> Isometry {
        self.state.pose * self.local_volume_pose(index)
    }

    /// The bone that its main gun fires from, unless that is gone.
    pub fn muzzle(&self) -> Option<usize> {
        self.bone(self.kind().bones[self.kind().skeleton().muzzle()?].name)
    }

    /// Whether no rule has locked that bone with `ik_enable`.
    pub fn can_turn(&self, bone: usize) -> bool {
        let key = Symbol::new(&format!("ik_enable {}", self.kind().bones[bone].name));
        self.stored(key) != Some(Value::Switch(false))
    }

    /// The corners of the box round its volumes, in its own frame.
    pub fn extent(&self) -> Option<[Vec3; 2]> {
        let bounds =
            |index: usize| self.blueprint.forms[index].bounds().transform_by(&self.local_volume_pose(index).into());
        let boxes =
            self.present_volumes().filter(|&index| !self.kind().volumes[index].traits.flags.is_empty()).map(bounds);
        boxes.map(|bounds| [bounds.mins, bounds.maxs].map(Vec3::from)).reduce(|[a, b], [c, d]| [a.inf(&c), b.sup(&d)])
    }

    /// The middle of its volumes, or else its origin.
    pub fn middle(&self) -> Vec3 {
        place(&self.state.pose, self.extent().map_or(Vec3::zeros(), |[min, max]| (min + max) / 2.0))
    }

    /// A bone that hasn't been torn or cut off.
    pub fn bone(&self, name: Symbol) -> Option<usize> {
        self.kind().bone(name).filter(|_| !self.outfit().lost_bones.contains(name))
    }

    pub fn bone_pose(&self, name: Symbol) -> Option<Isometry> {
        Some(self.state.pose * self.local_bone_pose(self.bone(name)?))
    }

    pub fn health_at(&self, now: f64) -> Option<f32> {
        let (Health { value, since }, vitality) = (self.health?, self.kind().vitality.as_ref()?);
        let heals = value > 0.0 && !self.is(Marks::DEAD | Marks::DELETED);
        Some(if heals { (value + vitality.regeneration * (now - since) as f32).min(vitality.max) } else { value })
    }

    pub fn is_knocked_out(&self) -> bool {
        let is_out = |(known, state): (&Component, &ComponentCondition)| {
            known.name.folded() == "body" && !state.flags.contains(ComponentFlags::WORK)
        };
        self.is(Marks::DEAD | Marks::DELETED) || self.kind().components.iter().zip(&self.components).any(is_out)
    }

    pub fn is_disarmed(&self) -> bool {
        let is_off = |key: &str| self.stored(key.into()) == Some(Value::Switch(false));
        let gun = self.kind().component("gun".into()).map(|index| self.components[index].flags);
        self.is_knocked_out()
            || is_off("weapon_work")
            || is_off("weapon_work gun")
            || gun.is_some_and(|flags| !flags.contains(ComponentFlags::WORK))
    }

    pub fn cargo(&self) -> &[Cargo] {
        if self.is(Marks::EMPTIED) { &[] } else { &self.kind().cargo }
    }

    /// The explosives in its cargo, in kg of TNT.
    pub fn explosives(&self) -> f32 {
        self.cargo().iter().map(|cargo| cargo.item.explosives() * cargo.count).sum()
    }

    /// The holders that have something protective in them.
    pub fn worn_armor(&self) -> impl Iterator<Item = &Holder> {
        let is_filled = |holder: &&Holder| !self.outfit().emptied_holders.contains(holder.name);
        self.kind().holders.iter().filter(|holder| holder.worn.is_some_and(|worn| worn.protects)).filter(is_filled)
    }
}
