//! Most of a game's definition is about driving, seeing and looks, and is passed over in silence. What isn't read
//! although it looks as if it bore on damage is named.

use brisance_rules::sdl::Node;
use brisance_rules::source::did_you_mean;

use super::KindReader;

/// The keys of an entity that bear on damage.
const KEYS: [&str; 6] = ["volume", "armor", "component", "perks", "props", "extension"];
/// These bear on damage inside another block, and do nothing by themselves.
const INNER_KEYS: [&str; 8] = [
    "thickness",
    "setting",
    "durability",
    "threshold",
    "health",
    "armor_damage_modifier",
    "blastwave_modifier",
    "caststeel",
];
const EXTENDERS: [&str; 4] = ["vitality", "structure", "structure_bone", "inventory"];

impl KindReader<'_> {
    /// For a block of an entity that nothing has read.
    pub(super) fn pass_over(&mut self, block: Node) {
        let key = block.key();
        let slip = did_you_mean(&key, KEYS);
        if !key.is_empty() && (slip.is_some() || INNER_KEYS.contains(&&*key)) {
            return self.fields.ignored(block, "in an entity", slip);
        }
        self.name_misplaced(block);
    }

    pub(super) fn pass_over_extender(&mut self, block: Node, name: &str) {
        match did_you_mean(name, EXTENDERS) {
            Some(help) => self.fields.ignored(block, &format!("with the name \"{name}\""), Some(help)),
            None => self.name_misplaced(block),
        }
    }

    /// A `}` in the wrong place puts armour into a block that has nothing to do with it.
    pub(super) fn name_misplaced(&mut self, outer: Node) {
        for block in outer.children().blocks() {
            // A fuel tank has a `{volume}` too, which is a number.
            let is_misplaced = block.has_key("armor") && block.child("setting").is_some()
                || block.has_key("perks") && block.child("component").is_some()
                || block.has_key("volume") && block.child("thickness").is_some();
            if is_misplaced {
                self.fields.ignored(
                    block,
                    &format!("inside {}", outer.describe()),
                    Some("is a `}` missing before it?".into()),
                );
            } else {
                self.name_misplaced(block);
            }
        }
    }
}
