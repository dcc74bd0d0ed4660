//! What an entity is made of.

use serde::{Deserialize, Serialize};

use super::animation::Repertoire;
use super::armor::{Armor, ArmorSetting, Material, Side, Sides};
use super::basics::{Pose, Text, Vector};
use super::classes::Logic;
use super::rounds::Round;
use super::skeletons::Joint;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Kind {
    pub name: Text,
    /// Its name is among them.
    pub props: Vec<Text>,
    pub abilities: Vec<Text>,
    /// With none, it never moves.
    pub mass: Option<f32>,
    pub build: Build,
    pub motion: Motion,
    pub chassis: Option<Text>,
    pub vitality: Option<Vitality>,
    /// Parents come before their children.
    pub bones: Vec<Bone>,
    #[serde(default)]
    pub muzzle: Option<Text>,
    /// The kind in the content that has its sequences and its meshes, which aren't stored.
    #[serde(default)]
    pub model: Option<Text>,
    pub volumes: Vec<Volume>,
    pub components: Vec<Component>,
    pub seats: Vec<Seat>,
    /// The entities that a game's building is made of.
    #[serde(default)]
    pub parts: Vec<BuildingPart>,
    /// For a part of a building: the bones of the parts that hold it up.
    #[serde(default)]
    pub held_by: Vec<Text>,
    pub areas: Vec<Area>,
    pub repertoire: Repertoire,
    pub cargo: Vec<Cargo>,
    /// The names of those that a game mounts on it.
    pub weapons: Vec<Text>,
    pub holders: Vec<Holder>,
    /// What it is filled with, and how much.
    pub filling: Option<(Vec<Text>, f32)>,
    /// The item that it is, if it is one.
    pub item: Option<Round>,
    /// The named things that it starts with, and how many of each.
    pub inventory: Vec<(Text, u32)>,
    /// What is taken off damage of each type. A negative one takes all.
    pub protection: Vec<(Text, f32)>,
    pub logic: Option<Logic>,
    pub outfit: Outfit,
    /// A game's picture of smoke or dust, which needs no entity unless it has rules.
    pub is_effect: bool,
    pub is_from_game: bool,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct BuildingPart {
    pub bone: Text,
    pub kind: Text,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Build {
    /// Its volumes stay together whatever becomes of those between them.
    Solid,
    /// A structure. It is fixed, so the mass that it is given is only shared out among its pieces.
    Standing { mass: Option<f32> },
    /// What has fallen off one.
    Fallen,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    /// It stays put until a rule lets it go.
    pub is_frozen: bool,
    /// Placed on the ground, it needn't settle first.
    pub starts_asleep: bool,
    /// It never tips over, as a soldier doesn't.
    pub stays_upright: bool,
    pub is_pillar: bool,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Vitality {
    pub max: f32,
    pub initial: f32,
    /// Regained each second.
    pub regeneration: f32,
    pub blast_factor: f32,
    /// Factors for harm to the volumes of these names.
    pub volume_factors: Vec<(Text, f32)>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Bone {
    pub name: Text,
    pub parent: Option<usize>,
    /// In the entity's frame.
    pub pose: Pose,
    #[serde(default = "up")]
    pub axis: Vector,
    #[serde(default)]
    pub joint: Option<Joint>,
}

fn up() -> Vector {
    [0.0, 0.0, 1.0]
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Volume {
    pub name: Text,
    pub shape: Shape,
    /// In the entity's frame.
    pub pose: Pose,
    pub bone: Option<usize>,
    pub component: Option<usize>,
    /// The model that it comes from: the kind's own, `_x` or `_xx`.
    pub look: ComponentState,
    pub traits: Traits,
}

/// All about a volume but its geometry.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Traits {
    pub tags: Vec<Text>,
    pub component: Option<Text>,
    pub flags: u32,
    pub material: Option<Material>,
    /// Relative to the kind's other volumes.
    pub density: f32,
    /// It holds a structure up, wherever it is.
    pub is_anchor: bool,
    pub armor: Armor,
    #[serde(default)]
    pub sides: Sides,
    #[serde(default)]
    pub keeps_hollows: bool,
}

/// What a definition says of volumes by their names, so that it holds for every model of the kind.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Outfit {
    pub traits: Vec<(Text, Traits)>,
    pub armor: Vec<ArmorSetting>,
    pub material: Option<Material>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Component {
    pub name: Text,
    /// Its name is among them.
    pub tags: Vec<Text>,
    pub flags: u8,
    pub toughness: Toughness,
}

/// A component's hit points, in Gates of Hell.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Toughness {
    pub until_broken: f32,
    /// With 0 it can't be worn down any further.
    pub until_destroyed: f32,
    pub pierce_factor: f32,
    pub blast_factor: f32,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    pub name: Text,
    /// A seat with none is for something attached, such as a trailer.
    pub group: Option<Text>,
    /// On a bone, the occupant can be hit. Without one he is hidden inside.
    pub bone: Option<Text>,
    pub occupant: Option<Text>,
}

/// Ground that a path finder has to keep out of.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Area {
    pub name: Text,
    pub tags: Vec<Text>,
    /// Its corners in the entity's frame.
    pub outline: Vec<[f32; 2]>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Cargo {
    pub item: Round,
    pub count: f32,
}

/// A place on a soldier for worn armour.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Holder {
    pub name: Text,
    pub volumes: Vec<Text>,
    pub absorbs: f32,
    pub heat_factor: f32,
    pub worn: Option<Worn>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Worn {
    /// What it becomes when it comes off.
    pub kind: Text,
    pub protects: bool,
}

/// A shape about its own origin. Cylinders and capsules lie along Z.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// A box.
    Box {
        /// Its full sizes.
        size: [f32; 3],
    },
    /// A ball.
    Sphere {
        /// In metres.
        radius: f32,
    },
    /// A cylinder.
    Cylinder {
        /// In metres.
        radius: f32,
        /// From end to end.
        height: f32,
    },
    /// A cylinder with round ends.
    Capsule {
        /// In metres.
        radius: f32,
        /// From tip to tip.
        height: f32,
    },
    /// Triangles, which need be neither convex nor closed.
    Mesh(Mesh),
}

/// Triangles that face outward.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    pub vertices: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
    pub sides: Vec<Side>,
    #[serde(default)]
    pub cut_faces: Vec<bool>,
}

/// How badly a component is damaged.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum ComponentState {
    /// Intact. It has the look of the entity's own model.
    Work,
    /// Out of action until it is repaired. It has the look of the `_x` model.
    Broken,
    /// Beyond repair. It has the look of the `_xx` model.
    Destroyed,
}
