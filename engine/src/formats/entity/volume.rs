//! Volumes, whose blocks of one name merge across a kind's files.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::sdl::Node;
use brisance_rules::source::{Diagnostic, Place, did_you_mean};
use brisance_rules::vocabulary::{Args, Side, VolumeFlags};

use super::KindReader;
use super::courses::Courses;
use super::geometry::{Affine, RawShape};
use crate::formats::fields::body;
use crate::formats::omissions::Bearing;
use crate::formats::round::words;
use crate::model::{Build, Flaw, Isometry, MAX_BLOCKS, Material, Shape, Sides, Traits};

pub const KEYS: &str = "box sphere cylinder capsule mesh polyhedron position rotation bone thickness able tags component \
    material density disabled anchor solid bricks panels fracture";

/// A volume, as far as it has been described.
pub struct Draft {
    pub name: Symbol,
    pub traits: Traits,
    shape: Option<RawShape>,
    /// Whether a shape was written, even one that couldn't be read.
    has_shape: bool,
    /// The file of its mesh is missing.
    lost_mesh: Option<Diagnostic>,
    courses: Option<Courses>,
    frame: Affine,
    bone: Option<Symbol>,
    is_disabled: bool,
    is_game: bool,
    place: Place,
}

/// A volume that a host has described in code.
pub struct GivenVolume {
    pub name: Symbol,
    pub shape: Shape,
    pub pose: Isometry,
    pub traits: Traits,
}

impl Draft {
    fn new(name: Symbol, is_game: bool, place: Place) -> Self {
        Self {
            name,
            traits: Traits::default(),
            shape: None,
            has_shape: false,
            lost_mesh: None,
            courses: None,
            frame: Affine::default(),
            bone: None,
            is_disabled: false,
            is_game,
            place,
        }
    }
}

impl GivenVolume {
    pub(super) fn into_draft(self, place: Place) -> Draft {
        Draft {
            traits: self.traits,
            shape: Some(RawShape::Solid(self.shape)),
            has_shape: true,
            frame: Affine::new(self.pose.rotation.to_rotation_matrix().into(), self.pose.translation.vector),
            ..Draft::new(self.name, false, place)
        }
    }
}

impl KindReader<'_> {
    pub(super) fn volume(&mut self, block: Node) -> Option<()> {
        if block.rest().next().is_some_and(|word| word.is("defaultmaterial")) {
            self.kind.outfit.material = Some(self.material(block, Args::of(block).string()));
            return Some(());
        }
        let name = self.fields.title(block)?;
        self.describe_volume(name, block, body(block));
        Some(())
    }

    pub(super) fn describe_volume<'t>(&mut self, name: Symbol, block: Node, items: impl Iterator<Item = Node<'t>>) {
        // In a scenario, a second block with a shape is a second volume of that name.
        let is_another =
            |known: &Draft| !known.is_game && known.has_shape && !self.fields.is_game && block.rest().any(is_shape);
        let index =
            self.drafts.iter().rposition(|known| known.name == name).filter(|&index| !is_another(&self.drafts[index]));
        let mut draft = match index {
            Some(index) => self.drafts.remove(index),
            None => Draft::new(name, self.fields.is_game, block.place()),
        };
        items.for_each(|item| _ = self.volume_item(&mut draft, item));
        self.drafts.insert(index.unwrap_or(self.drafts.len()), draft);
    }

    /// Gives the volume of that name a shape on the bone of that name. It may be described before, or after.
    pub(super) fn give_shape(&mut self, name: Symbol, shape: RawShape, block: Node) {
        self.describe_volume(name, block, std::iter::empty());
        if let Some(draft) = self.drafts.iter_mut().rfind(|draft| draft.name == name) {
            draft.shape = Some(shape);
            draft.has_shape = true;
            draft.bone = Some(name);
        }
    }

    fn volume_item(&mut self, draft: &mut Draft, item: Node) -> Option<()> {
        let (traits, fields) = (&mut draft.traits, &mut self.fields);
        match &*item.key() {
            _ if Self::is_placement(item) => self.place(&mut draft.frame, item)?,
            _ if is_shape(item) => {
                (draft.has_shape, draft.is_game, draft.place) = (true, fields.is_game, item.place());
                draft.lost_mesh = self.lost_mesh(item);
                draft.shape = if draft.lost_mesh.is_none() { self.shape(item) } else { None };
            }
            "bone" => draft.bone = Some(fields.name(item)?).filter(|name| !name.is_empty()),
            "tags" => super::edit(&mut traits.tags, &words(fields.args(item, "W*")?.nodes())),
            "component" => traits.component = Some(fields.name(item)?),
            "material" => traits.material = fields.name(item).map(|name| self.material(item, name)),
            "density" => traits.density = fields.amount(item)?.min(1e6),
            "disabled" => draft.is_disabled = fields.switch(item)?,
            "anchor" => traits.is_anchor = fields.switch(item)?,
            "solid" if !fields.is_game => traits.armor.is_solid = fields.switch(item)?,
            "bricks" | "panels" => {
                let size = fields.vector(item)?;
                fields.require(size.min() >= 0.02, item, "takes the three sizes of one block, each 0.02 m at least")?;
                draft.courses = Some(Courses { size, is_staggered: item.has_key("bricks") });
            }
            "fracture" => traits.fracture = Some(self.fracture(item)?),
            "able" => self.flags(&mut traits.flags, item),
            "thickness" => {
                let args = fields.args(item, "[hollow] [N] {front/rear/back/top/bottom/left/right N}*")?;
                let all = args.maybe_number().map_or(traits.armor.thickness, |all| [all; 6]);
                if args.maybe_number().is_some() {
                    Side::ALL.into_iter().for_each(|side| traits.armor.set_place(side, Some(item.place())));
                }
                let thickness = args.nodes().blocks().fold(all, |mut thickness, block| {
                    let side = Side::named(&block.key()).unwrap_or(Side::Front);
                    thickness[side as usize] = Args::of(block).number();
                    traits.armor.set_place(side, Some(block.place()));
                    thickness
                });
                fields.require(thickness.iter().all(|&side| side >= 0.0), item, "can't be negative")?;
                traits.armor.thickness = thickness;
                self.kind.bare_armor.extend(
                    (!fields.is_game
                        && thickness.contains(&0.0)
                        && args
                            .nodes()
                            .chain(args.nodes().flat_map(Node::rest))
                            .any(|node| node.number() == Some(0.0)))
                    .then(|| item.place()),
                );
            }
            "whole_wound" if fields.is_game => traits.armor.whole_wound = fields.switch(item)?,
            "caststeel" => traits.armor.steel.cast = Some(fields.amount(item)?),
            "highhardness" => traits.armor.steel.is_high_hardness = fields.switch(item)?,
            "quality" => {
                traits.armor.steel.flaw = match fields.name(item)?.folded() {
                    "small_flaw" => Some(Flaw::Small),
                    "medium_flaw" => Some(Flaw::Medium),
                    "large_flaw" => Some(Flaw::Large),
                    _ => None,
                }
            }
            _ => return fields.unknown_to_damage(item, "a volume", KEYS),
        }
        Some(())
    }

    fn flags(&mut self, flags: &mut VolumeFlags, block: Node) {
        for item in block.rest() {
            let name = item.head().unwrap_or(item).text();
            match VolumeFlags::named(name) {
                _ if item.is("clear") => *flags = VolumeFlags::empty(),
                Some(flag) => flags.set(flag, !item.is_block() || self.fields.switch(item) != Some(false)),
                None => {
                    let known = VolumeFlags::all().iter_names().map(|(known, _)| known.to_lowercase());
                    let fault = item.error("bad-argument", format!("`{name}` is no flag of a volume"));
                    self.fields.refuse::<()>(fault.help(did_you_mean(name, known)));
                }
            }
        }
    }

    fn material(&mut self, block: Node, name: Symbol) -> Arc<Material> {
        let known = &self.catalog.sets.materials;
        if !known.is_empty() && !known.contains_key(&name) {
            let help = did_you_mean(name.as_str(), known.keys().map(|known| known.as_str()));
            let warning = block.warning("unknown-material", format!("set/material.set has no material \"{name}\""));
            self.fields.diagnostics.push(warning.help(help));
        }
        self.catalog.sets.material(name)
    }

    pub(super) fn add_volume(&mut self, draft: Draft) -> Option<()> {
        let Draft { name, is_game, .. } = draft;
        let fault = |code, why: String| {
            let fault = Diagnostic::error(code, format!("the volume \"{name}\" {why}")).at(draft.place.clone());
            if is_game { fault.demoted() } else { fault }
        };
        if let Some(error) = draft.lost_mesh {
            let matters = VolumeFlags::BULLET | VolumeFlags::BLAST | VolumeFlags::HOLE;
            let is_harmless =
                is_game && (!draft.traits.flags.intersects(matters) || draft.is_disabled || name.folded() == "ram");
            self.omissions.push((error, if is_harmless { Bearing::Harmless } else { Bearing::OnDamage }));
        }
        let Some(shape) = draft.shape else {
            // A game's templates describe volumes that few of its models have.
            if !is_game && !draft.has_shape {
                self.fields.diagnostics.push(fault("bad-volume", "has no shape, such as `{box 1 1 1}`".into()));
            }
            return None;
        };
        let bone = draft.bone.map(|wanted| {
            let help = || did_you_mean(wanted.as_str(), self.kind.bones.iter().map(|bone| bone.name.as_str()));
            self.kind.bone(wanted).ok_or_else(|| {
                fault("unknown-bone", format!("is on the bone \"{wanted}\", which isn't there")).help(help())
            })
        });
        let bone = self.fields.diagnostics.accept(bone.transpose())?;
        if let Some(component) =
            draft.traits.component.filter(|&component| !is_game && self.kind.component(component).is_none())
        {
            self.fields.diagnostics.push(fault(
                "unknown-component",
                format!("is part of the component \"{component}\", which isn't there"),
            ));
        }
        let frame = bone.map_or(draft.frame, |bone| self.frames[bone].then(&draft.frame));
        let sides = if is_game { frame.sides_of(&shape) } else { Sides::ByAxes };
        let baked = frame.bake(shape, is_game).map_err(|why| fault("bad-volume", format!("can't be used: {why}")));
        let (shape, pose) = self.fields.diagnostics.accept(baked)?;
        let mut volume = self.kind.dress_in(&draft.traits, name, shape, pose, bone);
        volume.traits.sides = sides;
        let armor = &mut volume.traits.armor;
        armor.by_path |= armor.is_solid && armor.thickness == [0.0; 6];
        volume.traits.keeps_hollows = !is_game;
        if draft.is_disabled {
            volume.traits.flags = VolumeFlags::empty();
        }
        if volume.traits.is_anchor && matches!(self.kind.build, Build::Solid) {
            self.fields
                .diagnostics
                .push(fault("no-effect", "is an anchor, but its entity is no `{structure}`".into()).demoted());
        }
        let Some(courses) = draft.courses else {
            self.kind.volumes.push(volume);
            return Some(());
        };
        let blocks = courses.lay(&volume, MAX_BLOCKS.saturating_sub(self.kind.volumes.len()));
        self.kind.volumes.extend(
            self.fields
                .diagnostics
                .accept(blocks.map_err(|why| fault("bad-volume", format!("can't be laid: {why}"))))?,
        );
        Some(())
    }
}

pub fn is_shape(item: Node) -> bool {
    ["box", "sphere", "cylinder", "capsule", "mesh", "polyhedron"].iter().any(|key| item.has_key(key))
}
