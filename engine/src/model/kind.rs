//! Kinds of entity: what all tanks of one type have in common.

use std::sync::Arc;

use brisance_rules::sdl::Recipe;
use brisance_rules::source::Place;
use brisance_rules::vocabulary::{ComponentFlags, ComponentState, VolumeFlags};
use brisance_rules::{Symbol, Tags};

use super::{
    Armor, ArmorSetting, Bone, Isometry, Logic, Material, Repertoire, Round, Sequences, Shape, Sides, View, isometry,
};

/// A gun on a truck on a barge is three deep. A kind that seats itself would never end.
pub const MAX_SEAT_NESTING: usize = 4;
/// No kind has more volumes.
pub const MAX_BLOCKS: usize = 100_000;

#[derive(Clone, Debug, Default)]
pub struct Kind {
    pub name: Symbol,
    /// Its name is among them.
    pub props: Tags,
    pub abilities: Tags,
    /// With none, it never moves.
    pub mass: Option<f32>,
    pub build: Build,
    pub motion: Motion,
    pub chassis: Option<Symbol>,
    pub vitality: Option<Vitality>,
    /// Parents come before their children.
    pub bones: Vec<Bone>,
    /// The bone that its main gun fires from, if its definition names one.
    pub muzzle: Option<Symbol>,
    pub sequences: Arc<Sequences>,
    pub views: Arc<[View]>,
    /// The kind whose files have those sequences and views, if there are any.
    pub model: Option<Symbol>,
    pub volumes: Vec<Volume>,
    /// How the volumes are to be cut up that have no plan of their own.
    pub fracture: Option<Fracture>,
    pub components: Vec<Component>,
    pub seats: Vec<Seat>,
    /// The entities that a game's building is made of.
    pub parts: Vec<BuildingPart>,
    /// For a part of a building: the bones of the parts that hold it up.
    pub held_by: Tags,
    pub areas: Vec<Area>,
    pub repertoire: Repertoire,
    pub cargo: Vec<Cargo>,
    /// The names of those that a game mounts on it.
    pub weapons: Tags,
    /// Where a thickness of 0 is written.
    pub bare_armor: Vec<Place>,
    pub holders: Vec<Holder>,
    /// What it is filled with, and how much.
    pub filling: Option<(Tags, f32)>,
    /// The item that it is, if it is one.
    pub item: Option<Arc<Round>>,
    /// The named things that it starts with, and how many of each.
    pub inventory: Vec<(Symbol, u32)>,
    /// What is taken off damage of each type. A negative one takes all.
    pub protection: Vec<(Symbol, f32)>,
    pub logic: Option<Arc<Logic>>,
    pub outfit: Outfit,
    /// A game's picture of smoke or dust, which needs no entity unless it has rules.
    pub is_effect: bool,
    pub is_from_game: bool,
    /// Where it is defined.
    pub place: Option<Place>,
    /// The macros and files that it was made from.
    pub recipe: Arc<Recipe>,
}

#[derive(Clone, Debug)]
pub struct BuildingPart {
    pub bone: Symbol,
    pub kind: Symbol,
    pub place: Option<Place>,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Build {
    /// Its volumes stay together whatever becomes of those between them.
    #[default]
    Solid,
    /// A structure. It is fixed, so the mass that it is given is only shared out among its pieces.
    Standing { mass: Option<f32> },
    /// What has fallen off one.
    Fallen,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Motion {
    /// It stays put until a rule lets it go.
    pub is_frozen: bool,
    /// Placed on the ground, it needn't settle first.
    pub starts_asleep: bool,
    /// It never tips over, as a soldier doesn't.
    pub stays_upright: bool,
    pub is_pillar: bool,
}

#[derive(Clone, Debug)]
pub struct Vitality {
    pub max: f32,
    pub initial: f32,
    /// Regained each second.
    pub regeneration: f32,
    pub blast_factor: f32,
    /// Factors for harm to the volumes of these names.
    pub volume_factors: Vec<(Symbol, f32)>,
}

#[derive(Clone, Debug)]
pub struct Volume {
    pub name: Symbol,
    pub shape: Shape,
    /// In the entity's frame.
    pub pose: Isometry,
    pub bone: Option<usize>,
    pub component: Option<usize>,
    /// The model that it comes from: the kind's own, `_x` or `_xx`.
    pub look: ComponentState,
    pub traits: Traits,
}

/// All about a volume but its geometry.
#[derive(Clone, Debug)]
pub struct Traits {
    pub tags: Tags,
    pub component: Option<Symbol>,
    pub flags: VolumeFlags,
    pub material: Option<Arc<Material>>,
    /// Relative to the kind's other volumes.
    pub density: f32,
    /// It holds a structure up, wherever it is.
    pub is_anchor: bool,
    pub armor: Armor,
    pub sides: Sides,
    /// If it is a concave mesh, it collides as one even while it moves. A game's volume then collides as its hull.
    pub keeps_hollows: bool,
    pub fracture: Option<Fracture>,
}

/// A plan for cutting something into convex blocks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fracture {
    pub count: usize,
    pub seed: u64,
}

/// What a definition says of volumes by their names, so that it holds for every model of the kind.
#[derive(Clone, Debug, Default)]
pub struct Outfit {
    pub traits: Vec<(Symbol, Traits)>,
    pub armor: Vec<ArmorSetting>,
    pub material: Option<Arc<Material>>,
}

#[derive(Clone, Debug)]
pub struct Component {
    pub name: Symbol,
    /// Its name is among them.
    pub tags: Tags,
    pub flags: ComponentFlags,
    pub toughness: Toughness,
}

/// A component's hit points, in Gates of Hell.
#[derive(Clone, Copy, Debug)]
pub struct Toughness {
    pub until_broken: f32,
    /// With 0 it can't be worn down any further.
    pub until_destroyed: f32,
    pub pierce_factor: f32,
    pub blast_factor: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Seat {
    pub name: Symbol,
    /// A seat with none is for something attached, such as a trailer.
    pub group: Option<Symbol>,
    /// On a bone, the occupant can be hit. Without one he is hidden inside.
    pub bone: Option<Symbol>,
    pub occupant: Option<Symbol>,
}

/// Ground that a path finder has to keep out of.
#[derive(Clone, Debug)]
pub struct Area {
    pub name: Symbol,
    pub tags: Tags,
    /// Its corners in the entity's frame.
    pub outline: Vec<[f32; 2]>,
}

#[derive(Clone, Debug)]
pub struct Cargo {
    pub item: Arc<Round>,
    pub count: f32,
}

/// A place on a soldier for worn armour.
#[derive(Clone, Debug)]
pub struct Holder {
    pub name: Symbol,
    pub volumes: Tags,
    pub absorbs: f32,
    pub heat_factor: f32,
    pub worn: Option<Worn>,
}

#[derive(Clone, Copy, Debug)]
pub struct Worn {
    /// What it becomes when it comes off.
    pub kind: Symbol,
    pub protects: bool,
}

impl Default for Traits {
    fn default() -> Self {
        let (tags, flags, armor, sides) = Default::default();
        Self {
            tags,
            component: None,
            flags,
            material: None,
            density: 1.0,
            is_anchor: false,
            armor,
            sides,
            keeps_hollows: true,
            fracture: None,
        }
    }
}

impl Default for Toughness {
    fn default() -> Self {
        Self { until_broken: 1.0, until_destroyed: 0.0, pierce_factor: 1.0, blast_factor: 1.0 }
    }
}

impl Volume {
    /// Whether it is of the undamaged model, and rounds meet it.
    pub fn is_plate(&self) -> bool {
        self.look == ComponentState::Work && self.traits.flags.contains(VolumeFlags::BULLET)
    }
}

impl Seat {
    /// Whether its occupant works the vehicle, as a passenger doesn't.
    pub fn is_for_crew(&self) -> bool {
        self.group.is_some_and(|group| group.folded() == "crew")
    }

    /// Whether `crew` names it or its group. With no list, every seat is wanted.
    pub fn is_among(&self, crew: Option<&[Symbol]>) -> bool {
        crew.is_none_or(|names| names.contains(&self.name) || self.group.is_some_and(|group| names.contains(&group)))
    }

    /// The kind that starts in it, if that crew is asked for.
    pub fn occupant_among(&self, crew: Option<&[Symbol]>) -> Option<Symbol> {
        match self.group {
            Some(_) => self.is_among(crew).then(|| self.occupant.unwrap_or_else(|| "soldier".into())),
            None => self.occupant,
        }
    }
}

impl Vitality {
    pub fn new(max: f32) -> Self {
        Self { max, initial: max, regeneration: 0.0, blast_factor: 1.0, volume_factors: Vec::new() }
    }
}

impl Kind {
    pub fn named(name: Symbol) -> Self {
        Self { name, props: Tags::from_iter([name]), ..Self::default() }
    }

    /// What a torn piece is if nothing defines it.
    pub fn stand_in_piece(name: Symbol) -> Self {
        let mut kind = Self::named(name);
        kind.props.extend(Tags::parse(&format!("part {}", name.as_str().replace('_', " "))).iter());
        kind
    }

    /// Whether rounds can hit it, and its hull, its turret or all of it is 0 mm thick on every side.
    pub fn lacks_armor(&self) -> bool {
        let is_bare = |volume: &Volume| !volume.traits.armor.by_path && volume.traits.armor.thickness == [0.0; 6];
        let is_hull = |volume: &&Volume| {
            matches!(
                volume.name.folded().trim_end_matches(|last: char| last.is_ascii_digit()),
                "body" | "hull" | "turret"
            )
        };
        let has_bare_hull = self.is_vehicle() && self.plates().filter(is_hull).any(is_bare);
        has_bare_hull || self.vitality.is_none() && self.plates().next().is_some() && self.plates().all(is_bare)
    }

    /// The games' soldiers have a chassis too.
    pub fn is_vehicle(&self) -> bool {
        let has = |prop: &str| self.props.contains(prop.into());
        self.chassis.is_some() && !has("human") || ["vehicle", "tank", "car", "cannon"].into_iter().any(has)
    }

    /// The volumes of its undamaged model that rounds meet.
    pub fn plates(&self) -> impl Iterator<Item = &Volume> {
        self.volumes.iter().filter(|volume| volume.is_plate())
    }

    /// Whether a round that gets into that volume has pierced the entity.
    pub fn is_vital(&self, volume: usize) -> bool {
        let is_hull = |volume: &Volume| {
            volume
                .component
                .is_some_and(|component| matches!(self.components[component].name.folded(), "body" | "turret"))
        };
        is_hull(&self.volumes[volume]) || self.components.is_empty() || !self.volumes.iter().any(is_hull)
    }

    /// Whether a volume, or its component, has that name or tag.
    pub fn is_part(&self, volume: usize, name: Symbol) -> bool {
        let Volume { traits, component, .. } = &self.volumes[volume];
        traits.tags.contains(name) || component.is_some_and(|component| self.components[component].tags.contains(name))
    }

    pub fn class(&self) -> Option<&super::Class> {
        self.logic.as_ref().map(|logic| &logic.class)
    }

    #[inline]
    pub fn is_field(&self) -> bool {
        self.logic.as_ref().is_some_and(|logic| logic.is_field)
    }

    pub fn bone(&self, name: Symbol) -> Option<usize> {
        self.bones.iter().position(|bone| bone.name == name)
    }

    pub fn component(&self, name: Symbol) -> Option<usize> {
        self.components.iter().position(|component| component.name == name)
    }

    /// `bone`, its parent, and so on up to a root.
    pub fn lineage(&self, bone: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(bone, |&bone| self.bones[bone].parent)
    }

    /// Whether `bone` is `root` or one of its descendants.
    pub fn hangs_on(&self, bone: Option<usize>, root: Option<usize>) -> bool {
        self.lineage(bone).any(|ancestor| Some(ancestor) == root)
    }

    /// Makes a volume of this kind from its geometry. `fallback` serves if the kind doesn't know the name.
    pub fn dress(&self, name: Symbol, shape: Shape, pose: Isometry, bone: Option<usize>, fallback: &Traits) -> Volume {
        let own = self.outfit.traits.iter().find(|(known, _)| *known == name);
        let mut volume = self.dress_in(own.map_or(fallback, |(_, traits)| traits), name, shape, pose, bone);
        // They go with the shape.
        volume.traits.sides = fallback.sides;
        volume.traits.keeps_hollows = fallback.keeps_hollows;
        volume
    }

    /// The same with those traits, whatever the kind says of the name.
    pub fn dress_in(&self, traits: &Traits, name: Symbol, shape: Shape, pose: Isometry, bone: Option<usize>) -> Volume {
        let mut traits = traits.clone();
        traits.tags.insert(name);
        traits.material = traits.material.or_else(|| self.outfit.material.clone());
        if let Some(setting) = self.outfit.armor.iter().find(|setting| setting.covers(name.folded())) {
            traits.armor = setting.laid_over(&traits.armor);
        }
        // It is the reach of a vehicle that rams, and no part of its body.
        if name.folded() == "ram" {
            traits.flags = VolumeFlags::empty();
        }
        let component = self.component(traits.component.unwrap_or(name));
        Volume { name, shape, pose, bone, component, look: ComponentState::Work, traits }
    }

    /// Adds the volumes that components have in the `_x` or `_xx` model.
    pub fn add_look(&mut self, look: ComponentState, model: &Kind) {
        for volume in &model.volumes {
            let bone = model.lineage(volume.bone).find_map(|bone| self.bone(model.bones[bone].name));
            let dressed = self.dress(volume.name, volume.shape.clone(), volume.pose, bone, &volume.traits);
            if dressed.component.is_some() {
                self.volumes.push(Volume { look, ..dressed });
            }
        }
    }

    /// The same kind with the bones and volumes of another.
    pub fn with_model_of(&self, model: &Kind) -> Kind {
        let own_look = model.volumes.iter().filter(|volume| volume.look == ComponentState::Work);
        let volumes = own_look.map(|v| self.dress(v.name, v.shape.clone(), v.pose, v.bone, &v.traits)).collect();
        let (sequences, views) = (model.sequences.clone(), model.views.clone());
        Kind { bones: model.bones.clone(), sequences, views, model: model.model, volumes, ..self.clone() }
    }

    /// Gives `piece` those of this kind's volumes, and the bone `root` with its children, about the
    /// root's origin or else the first volume's. Returns that origin in this kind's frame.
    pub fn hand_over(&self, root: Option<usize>, volumes: &[usize], piece: &mut Kind) -> Isometry {
        let anchor = root.map(|root| self.bones[root].pose).or_else(|| Some(self.volumes[*volumes.first()?].pose));
        let origin = isometry(anchor.unwrap_or_default().translation.vector, Default::default());
        let taken: Vec<_> = (0..self.bones.len()).filter(|&bone| self.hangs_on(Some(bone), root)).collect();
        let renumber = |bone: Option<usize>| taken.iter().position(|&index| Some(index) == bone);
        let bones = taken.iter().map(|&index| &self.bones[index]);
        piece.bones = bones
            .map(|bone| Bone { parent: renumber(bone.parent), pose: origin.inv_mul(&bone.pose), ..*bone })
            .collect();
        piece.sequences = Arc::default();
        piece.views = self.views.clone();
        piece.model = self.model;
        piece.volumes = (volumes.iter().map(|&index| &self.volumes[index]))
            .map(|volume| Volume {
                pose: origin.inv_mul(&volume.pose),
                bone: renumber(volume.bone),
                component: piece.component(volume.traits.component.unwrap_or(volume.name)),
                look: ComponentState::Work,
                ..volume.clone()
            })
            .collect();
        origin
    }
}
