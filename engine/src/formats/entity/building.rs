//! A game's buildings: a bare skeleton with a part on each bone, and parts that other parts hold up.

use brisance_rules::sdl::Node;
use brisance_rules::source::{Diagnostic, did_you_mean};

use super::KindReader;
use crate::formats::fields::body;
use crate::model::BuildingPart;

impl KindReader<'_> {
    /// Reads `{extender "structure" {place "BONE" "KIND"} ...}`.
    pub(super) fn parts(&mut self, block: Node) {
        self.fields.only_for_damage(body(block), "a building", "place");
        for item in block.rest().keyed("place") {
            let Some(args) = self.fields.args(item, "S S {..}") else { continue };
            let part = BuildingPart {
                bone: args.first(),
                kind: args.leading(1).unwrap_or_default(),
                place: Some(item.place()),
            };
            self.kind.parts.retain(|known| known.bone != part.bone);
            self.kind.parts.push(part);
        }
    }

    /// Reads `{extender "structure_bone" {hold "BONE"} ...}`.
    pub(super) fn supports(&mut self, block: Node) {
        self.fields.only_for_damage(body(block), "a part of a building", "hold");
        let bones = block.rest().keyed("hold").flat_map(Node::rest).filter(|bone| !bone.is_block());
        self.kind.held_by.extend(bones.map(Node::symbol));
    }

    /// The skeleton may be read after the parts.
    pub(super) fn check_parts(&mut self) {
        let (placed, lost) =
            std::mem::take(&mut self.kind.parts).into_iter().partition(|part| self.kind.bone(part.bone).is_some());
        self.kind.parts = placed;
        for BuildingPart { bone, kind, place } in lost {
            let help = did_you_mean(bone.as_str(), self.kind.bones.iter().map(|bone| bone.name.as_str()));
            let message = format!("the part \"{kind}\" is on the bone \"{bone}\", which isn't there");
            let fault = Diagnostic::error("unknown-bone", message).at(place).help(help);
            self.fields.diagnostics.push(if self.fields.is_game { fault.left_out() } else { fault });
        }
    }
}
