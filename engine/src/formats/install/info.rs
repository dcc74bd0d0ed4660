//! A mod's `mod.info`.

use std::path::Path;

use brisance_rules::sdl::{Node, Reader};
use brisance_rules::source::{Diagnostic, Diagnostics, File, Place, Resources};

pub struct ModInfo {
    pub place: Place,
    /// The folders of the mods that it needs.
    pub requires: Vec<(String, Place)>,
    pub priority: f32,
    deletes: Vec<(String, Place)>,
}

impl ModInfo {
    /// `None` if there is no such file.
    pub fn read(path: &Path, reader: &Reader) -> Option<Self> {
        // Descriptions are free text, and their faults are no concern of ours.
        let tree = reader.read(&File::Disk(path.to_owned()), &mut Diagnostics::default()).ok()?;
        let blocks = |key| tree.roots().keyed("mod").flat_map(move |root| root.rest().keyed(key));
        let strings = |key| {
            let nodes =
                blocks(key).flat_map(Node::rest).filter(|node| node.name().is_some_and(|name| !name.is_empty()));
            nodes.map(|node| (node.text().to_owned(), node.place())).collect()
        };
        Some(Self {
            place: tree.start(),
            requires: strings("require"),
            priority: blocks("priority").flat_map(|block| block.rest().numbers()).last().unwrap_or(1.0),
            deletes: strings("delete"),
        })
    }

    pub fn delete_from(&self, resources: &mut Resources, diagnostics: &mut Diagnostics) {
        for (path, place) in &self.deletes {
            match path.to_lowercase().replace('\\', "/").strip_prefix("resource/") {
                Some(within) => resources.delete(&format!("/{within}"), place.file()),
                None => {
                    let message = format!("\"{path}\" doesn't start with `resource/`, so the game deletes nothing");
                    diagnostics.push(Diagnostic::warning("no-effect", message).at(place.clone()));
                }
            }
        }
    }
}
