//! Entities, and the lists that a world keeps of them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::animation::{Hands, Playback};
use super::basics::{Dice, Handle, Mass, Pose, Text, Vector};
use super::bodies::{BodyState, Mobility, Overlap};
use super::kinds::ComponentState;
use super::logic::Device;
use super::mechanisms::{Chassis, CollisionGroups, Coupling};
use super::pieces::Support;
use super::skeletons::{BoneMotion, Posture};
use super::timers::TimerNote;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Entity {
    pub name: Text,
    /// Counts up in the order of creation.
    pub serial: u64,
    pub born: u64,
    pub user_data: u64,
    pub dice: Dice,
    pub marks: u32,
    pub flags: Vec<Text>,
    pub tags: Vec<Text>,
    pub abilities: Vec<Text>,
    pub state: BodyState,
    pub mass: Option<Mass>,
    pub mobility: Mobility,
    pub terrain: Option<usize>,
    pub volumes: Vec<VolumeState>,
    pub support: Option<Box<Support>>,
    pub components: Vec<ComponentCondition>,
    pub health: Option<Health>,
    pub strongest_blast: f32,
    /// Rounds that have met it.
    pub hits: u32,
    pub attacker: Option<Handle>,
    /// Earliest first.
    pub timers: Vec<TimerNote>,
    pub link: Option<Box<Link>>,
    pub riders: Vec<Handle>,
    pub overlaps: Vec<Overlap>,
    pub rare: Option<Box<Rare>>,
}

/// What few entities have.
#[derive(Debug, PartialEq, Default, Serialize, Deserialize)]
pub struct Rare {
    pub store: Vec<(Text, Text)>,
    pub facts: Vec<(Text, FactValue)>,
    pub memory: Vec<(Text, f64)>,
    pub kill_flags: Vec<Text>,
    pub hidden_bones: Vec<Text>,
    pub lost_bones: Vec<Text>,
    pub barred_seats: Vec<Text>,
    pub emptied_holders: Vec<Text>,
    /// The names of its areas and volumes that `area` has switched off.
    pub closed_areas: Vec<Text>,
    pub animations: Vec<Playback>,
    pub overlays: Vec<Text>,
    /// The attack that has last ended, which a late press may take up again.
    pub cut_combo: Option<Box<Playback>>,
    pub hands: Option<Box<Hands>>,
    /// How many of each kind it has spawned or lost.
    pub offspring: Vec<(Text, u32)>,
    pub blasts_set_off: u32,
    pub saved_attacker: Option<Handle>,
    pub heat: f32,
    pub heated_at: f64,
    pub gravity_scale: Option<f32>,
    pub damping: f32,
    pub speed_limit: Option<f32>,
    pub drive: Option<[f32; 2]>,
    /// The entity that it still passes through, with all else that does.
    pub family: Option<Handle>,
    /// The one volume that a piece is made of, or made from.
    pub origin: Option<(Handle, u32)>,
    /// Where a pillar stood.
    pub stood: Option<Pose>,
    pub items: Vec<(Text, u32)>,
    pub layer: Option<Text>,
    pub device: Option<Box<Device>>,
    /// Its parent and its place on that, and its children.
    pub mount: Option<(Handle, Pose)>,
    pub mounted: Vec<Handle>,
    #[serde(default)]
    pub posture: Option<Posture>,
    #[serde(default)]
    pub bone_motion: Option<BoneMotion>,
    #[serde(default)]
    pub couplings: Vec<Coupling>,
    #[serde(default)]
    pub collision_groups: Option<CollisionGroups>,
    #[serde(default)]
    pub chassis: Option<Chassis>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct VolumeState {
    pub flags: u32,
    /// It has been torn or cut off.
    pub is_lost: bool,
    /// The volume of a piece that it has become.
    pub heir: Option<(Handle, u32)>,
    /// It has given way once. That counts only for a volume with no component.
    pub has_broken: bool,
    /// Of the whole volume, and of spots in the entity's frame. At 1 the armour breaks.
    pub wear: f32,
    pub spots: Vec<(Vector, f32)>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct ComponentCondition {
    pub flags: u8,
    pub look: ComponentState,
    /// Hit points lost.
    pub damage: f32,
}

/// Regeneration is worked out when health is read, so that a healing entity costs nothing per tick.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Health {
    pub value: f32,
    pub since: f64,
}

/// What a scenario or a host says of the world or of one entity.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum FactValue {
    Number(f32),
    Text(Text),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Roster {
    pub created: u64,
    /// The hidden entities don't count toward the limit.
    #[serde(default)]
    pub hidden: usize,
    /// Deleted since the last step ended.
    pub leaving: Vec<Handle>,
    /// Reported as deleted. The host can still read them, until the next step.
    pub departed: Vec<Handle>,
    /// Of those that no scenario placed.
    pub deleted: BTreeMap<Text, usize>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Names {
    /// Entities whose names match one of these stay readable when they are deleted.
    pub watched: Vec<Text>,
    pub verdicts: Vec<Verdict>,
}

/// How an expectation came out.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub holds: bool,
    pub time: f64,
    pub text: Text,
    pub quantifier: Quantifier,
    pub line: usize,
    pub matches: usize,
    /// The entities for which the condition didn't hold.
    pub exceptions: Vec<Text>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Quantifier {
    All,
    AtLeast(usize),
}

/// What ties an entity to the one that carries it.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub carrier: Handle,
    pub seat: Option<usize>,
    pub offset: Pose,
    /// If not, it is hidden inside, where nothing but rules can reach it.
    pub is_exposed: bool,
}
