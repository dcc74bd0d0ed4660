//! Kinds of entity. One reader takes a scenario's `{entity}` and a game's `.def`, `.ext` and `.mdl`.

mod armor;
mod building;
mod courses;
mod gear;
mod geometry;
mod ignored;
mod model;
mod repertoire;
mod sequences;
mod skeleton;
mod volume;

use brisance_rules::sdl::{Node, Nodes, Recipe, Tree};
use brisance_rules::source::{Diagnostic, Diagnostics, File};
use brisance_rules::vocabulary::{Args, ComponentFlags};
use brisance_rules::{Symbol, Tags};

use self::geometry::Affine;
use self::volume::Draft;
use super::fields::body;
use super::omissions::{self, Bearing};
use super::round::words;
use super::{Catalog, Fields};
use crate::model::{Build, Component, Kind, Toughness, View, Vitality};

pub use volume::{GivenVolume, KEYS as VOLUME_KEYS};

pub const KEYS: &str = "props mass health filling bone component volume armor seat area able carries item inventory protection \
    animation pose animations overlay limb weapon slot \
    model fracture frozen upright structure chassis extension placer extender perks simulation";
const MAX_EXTENSION_DEPTH: usize = 8;
const MAX_MASS: f32 = 1e9;

struct KindReader<'a> {
    catalog: &'a Catalog,
    fields: Fields<'a>,
    kind: Kind,
    /// Beside `kind.bones`, with the scale and the mirrors that those leave out.
    frames: Vec<Affine>,
    joint_settings: Vec<(Symbol, skeleton::JointSettings)>,
    declarations: Vec<sequences::Declaration>,
    views: Vec<View>,
    drafts: Vec<Draft>,
    /// The files being read, outermost first.
    files: Vec<File>,
    may_move: Option<bool>,
    perks: Vec<gear::Perk>,
    blast_factor: Option<f32>,
    /// What a game's files lack. It is judged at the end, when it shows whether there is armour without it.
    omissions: Vec<(Diagnostic, Bearing)>,
    recipe: Recipe,
}

/// Reads `{entity "name" ...}`.
pub fn read_own(block: Node, catalog: &Catalog, diagnostics: &mut Diagnostics) -> Option<Kind> {
    let mut fields = Fields::own(diagnostics);
    let kind = Kind { place: Some(block.place()), ..Kind::named(fields.title(block)?) };
    let mut reader = KindReader::new(kind, catalog, fields);
    reader.recipe = block.recipe();
    reader.items(body(block));
    Some(reader.finish())
}

/// Completes a kind that a host has begun in code, with its volumes and then with the `keys` of an `{entity}`.
pub fn read_given(
    kind: Kind,
    volumes: Vec<GivenVolume>,
    keys: &Tree,
    catalog: &Catalog,
    diagnostics: &mut Diagnostics,
) -> Kind {
    let mut reader = KindReader::new(kind, catalog, Fields::own(diagnostics));
    reader.drafts.extend(volumes.into_iter().map(|volume| volume.into_draft(keys.start())));
    reader.items(keys.roots());
    reader.finish()
}

pub fn is_key_of_object(item: Node) -> bool {
    is_shorthand(item) || KEYS.split(' ').any(|key| item.has_key(key))
}

/// A logic object can describe its volume `body` without a block round that.
fn is_shorthand(item: Node) -> bool {
    volume::is_shape(item) || item.has_key("thickness") || item.has_key("material")
}

/// Reads those of a logic object's `items` that any entity could have.
pub fn read_object(
    class: Symbol,
    block: Node,
    items: Vec<Node>,
    catalog: &Catalog,
    diagnostics: &mut Diagnostics,
) -> Kind {
    let kind = Kind { place: Some(block.place()), ..Kind::named(class) };
    let mut reader = KindReader::new(kind, catalog, Fields::own(diagnostics));
    let (of_body, others): (Vec<_>, Vec<_>) = items.into_iter().partition(|&item| is_shorthand(item));
    if !of_body.is_empty() {
        reader.describe_volume("body".into(), block, of_body.into_iter());
    }
    others.into_iter().for_each(|item| _ = reader.item(item));
    reader.finish()
}

/// Reads a `.def`, or a part of one such as an `.mdl`. The errors of `tree` have yet to be reported.
pub fn read_game(name: Symbol, file: &File, tree: &Tree, catalog: &Catalog, diagnostics: &mut Diagnostics) -> Kind {
    let kind = Kind { place: Some(tree.roots().next().map_or_else(|| tree.start(), Node::place)), ..Kind::named(name) };
    let mut reader = KindReader::new(kind, catalog, Fields::game(diagnostics));
    reader.files.push(file.clone());
    reader.take_note_of(tree);
    reader.may_move = Some(false);
    (reader.kind.is_from_game, reader.kind.motion.starts_asleep) = (true, true);
    for root in tree.roots() {
        reader.kind.is_effect |= root.has_key("fx");
        match &*root.key() {
            "" | "fx" | "game_entity" | "actor" | "entity" | "human" => reader.items(root.children()),
            _ if root.child("extension").is_some() && !root.has_key("bone") && !root.has_key("skeleton") => {
                reader.items(root.rest())
            }
            _ => _ = reader.item(root),
        }
    }
    reader.finish()
}

impl<'a> KindReader<'a> {
    fn new(kind: Kind, catalog: &'a Catalog, fields: Fields<'a>) -> Self {
        Self {
            catalog,
            fields,
            kind,
            frames: Vec::new(),
            joint_settings: Vec::new(),
            declarations: Vec::new(),
            views: Vec::new(),
            drafts: Vec::new(),
            files: Vec::new(),
            may_move: None,
            perks: Vec::new(),
            blast_factor: None,
            omissions: Vec::new(),
            recipe: Recipe::default(),
        }
    }

    fn take_note_of(&mut self, tree: &Tree) {
        self.omissions.extend(omissions::of_definition(tree));
        self.recipe.add(&tree.recipe());
    }

    fn items(&mut self, items: Nodes) {
        items.for_each(|item| _ = self.item(item));
    }

    fn item(&mut self, item: Node) -> Option<()> {
        let Self { kind, fields, .. } = self;
        match &*item.key() {
            "props" => edit(&mut kind.props, &words(fields.args(item, "W*")?.nodes())),
            "able" => edit(&mut kind.abilities, &words(fields.args(item, "W*")?.nodes())),
            "mass" => {
                let mass = fields.amount(item)?;
                fields.require(mass <= MAX_MASS, item, "can be a million tonnes at most")?;
                fields.require(mass > 0.0 || fields.is_game, item, "must be above 0: a fixed entity has no `mass`")?;
                kind.mass = (mass > 0.0).then_some(mass.max(1e-4));
            }
            "frozen" => self.may_move = Some(!fields.switch(item)?),
            "structure" => {
                kind.build = if fields.switch(item)? { Build::Standing { mass: None } } else { Build::Solid }
            }
            "upright" => kind.motion.stays_upright = fields.switch(item)?,
            "simulation" => self.may_move = Some(fields.switch(item.child("able")?)?),
            "simulatorid" => match fields.name(item)?.folded() {
                "pillar" => kind.motion.is_pillar = true,
                "human" => kind.motion.stays_upright = true,
                _ => {}
            },
            "health" if !fields.is_game => kind.vitality = Some(Vitality::new(fields.positive(item)?)),
            key if !fields.is_game && repertoire::KEYS.contains(&key) => self.repertoire(item)?,
            "bone" if !fields.is_game => self.bone(item, None)?,
            "bone" => self.tune_joint(item),
            "model" if !fields.is_game => self.model(item)?,
            "fracture" if !fields.is_game => self.kind.fracture = Some(self.fracture(item)?),
            "pose" if !fields.is_game => self.own_pose(item)?,
            "skeleton" => self.bones(item.rest(), None),
            "volume" => self.volume(item)?,
            "obstacle" | "area" => self.area(item)?,
            "component" => self.component(item)?,
            "armor" => self.armor(item),
            "extension" => self.extend(item, Self::items)?,
            _ => self.gear(item)?,
        }
        Some(())
    }

    /// Hands `read` the contents of the file that `{extension "path"}` names.
    fn extend(&mut self, block: Node, read: impl FnOnce(&mut Self, Nodes)) -> Option<()> {
        let path = self.fields.name(block)?;
        let file = self.locate(block, path.as_str());
        let is_new = !self.files.contains(&file) && self.files.len() < MAX_EXTENSION_DEPTH;
        self.fields.require(is_new, block, "leads back to a file that is being read")?;
        let tree = match self.catalog.tree(&file, self.fields.diagnostics) {
            Ok(tree) => tree,
            Err(fault) => {
                // Without its model an entity can't be hit.
                let is_model = path.folded().ends_with(".mdl");
                let bearing = if is_model { Bearing::OnDamage } else { omissions::by_name(path.as_str()) };
                self.omissions.push((block.error("missing-file", fault.to_string()), bearing));
                return None;
            }
        };
        self.take_note_of(&tree);
        let was_game = std::mem::replace(&mut self.fields.is_game, true);
        self.files.push(file);
        read(self, tree.roots());
        self.files.pop();
        self.fields.is_game = was_game;
        Some(())
    }

    /// A path counts from the definition being read, or else from the included file that has it.
    fn locate(&self, block: Node, path: &str) -> File {
        let beside_text = block.place().sibling(path);
        let exists = |file: &File| file.exists(&self.catalog.reader().resources);
        match self.files.last().map(|file| file.sibling(path)) {
            Some(beside_definition) if exists(&beside_definition) || !exists(&beside_text) => beside_definition,
            _ => beside_text,
        }
    }

    fn component(&mut self, block: Node) -> Option<()> {
        let name = self.fields.title(block)?;
        let index = self.kind.component(name).unwrap_or_else(|| {
            let flags = ComponentFlags::WORK | ComponentFlags::REPAIR;
            self.kind.components.push(Component {
                name,
                tags: Tags::from_iter([name]),
                flags,
                toughness: Toughness::default(),
            });
            self.kind.components.len() - 1
        });
        let keys = "tags able category health armor_damage_modifier repairtime repairorder";
        self.fields.only_for_damage(body(block), "a component", keys);
        let component = &mut self.kind.components[index];
        block.rest().keyed("tags").for_each(|tags| component.tags.extend(words(tags.rest()).iter()));
        component.toughness = self.catalog.toughness(component.toughness, block, &mut self.fields);
        let able = self.fields.args(block.child("able")?, "work/repair/break_by_pierce*")?;
        component.flags = able.nodes().filter_map(|flag| ComponentFlags::named(flag.text())).collect();
        Some(())
    }

    fn finish(mut self) -> Kind {
        let kind = &mut self.kind;
        kind.outfit.material = kind.outfit.material.take().or_else(|| self.catalog.sets.material_among(&kind.props));
        kind.outfit.traits = self.drafts.iter().map(|draft| (draft.name, draft.traits.clone())).collect();
        kind.motion.is_pillar |= kind.props.contains("pillar".into());
        if let Build::Standing { mass } = &mut kind.build {
            *mass = kind.mass.take();
        }
        kind.motion.is_frozen = self.may_move == Some(false);
        kind.motion.starts_asleep |= kind.motion.stays_upright;
        for draft in std::mem::take(&mut self.drafts) {
            self.add_volume(draft);
        }
        self.apply_joint_settings();
        self.kind.sequences = self.bind_sequences().into();
        self.kind.views = std::mem::take(&mut self.views).into();
        self.kind.model = (!self.kind.sequences.0.is_empty() || !self.kind.views.is_empty()).then_some(self.kind.name);
        self.check_seats();
        self.grant_perks();
        self.check_parts();
        let lacks_armor = self.kind.lacks_armor();
        let verdicts =
            self.omissions.into_iter().map(|(error, bearing)| omissions::verdict(error, bearing, lacks_armor));
        self.fields.diagnostics.extend(verdicts);
        Kind { recipe: self.recipe.into(), ..self.kind }
    }
}

/// Adds `words`, but for those that start with a minus, which it removes.
fn edit(set: &mut Tags, words: &Tags) {
    for word in words.iter() {
        let removed = word.as_str().strip_prefix('-');
        set.set(removed.map_or(word, Symbol::new), removed.is_none());
    }
}

fn first_string(block: Node, key: &str) -> Option<Symbol> {
    Args::of(block.child(key)?)
        .nodes()
        .next()
        .filter(|node| node.name().is_some_and(|name| !name.is_empty()))
        .map(Node::symbol)
}
