//! Another scene on content that is loaded already, for a tool in which a scenario is edited while it is looked at.

use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use brisance_rules::sdl::Node;
use brisance_rules::source::{Diagnostics, File};
use xxhash_rust::xxh3::Xxh3;

use super::scenario::{identity, judge, leave_out_unknown_rounds};
use super::{Scenario, soundness};
use crate::Error;
use crate::formats::{Catalog, scenario};

/// The blocks that say where the content comes from.
const SOURCES: [&str; 5] = ["dialect", "resources", "rules", "library", "mod"];
/// Those that add to it.
const DEFINITIONS: [&str; 5] = ["patterns", "terrains", "materials", "entity", "round"];
/// Those that leave it alone. Any other, such as a logic object, brings a kind of its own.
const SCENE: &str = "place at every expect outcome measure duration seed rate gravity front_speed blast_model corner_factor \
    debris_budget event_budget ground dig fact terrain";

/// What a scenario's content was loaded from, and what loading it had doubts about.
pub struct Foundation {
    hash: u64,
    doubts: Diagnostics,
}

impl Foundation {
    pub fn of(path: &Path, root: Node, doubts: &Diagnostics) -> Option<Self> {
        Some(Self { hash: hash(path, root)?, doubts: doubts.clone() })
    }
}

/// `None` if the scene is part of the content.
fn hash(path: &Path, root: Node) -> Option<u64> {
    let mut hasher = Xxh3::new();
    path.parent().hash(&mut hasher);
    for block in root.rest() {
        match &*block.key() {
            key if SOURCES.contains(&key) => {}
            // The content knows their lines, for its messages.
            key if DEFINITIONS.contains(&key) => hash_places(block, &mut hasher),
            key if SCENE.split(' ').any(|known| known == key) => continue,
            _ => return None,
        }
        block.hash_into(&mut |bytes| hasher.update(bytes));
    }
    Some(hasher.finish())
}

fn hash_places(block: Node, hasher: &mut Xxh3) {
    let mut waiting = vec![block];
    while let Some(block) = waiting.pop() {
        let place = block.place();
        (place.file(), place.line()).hash(hasher);
        waiting.extend(block.rest().blocks());
    }
}

impl Scenario {
    /// What [`Scenario::parse`] would give for `text` with the same extras, without reading the rules and the kinds again.
    /// It is `None` if they could differ: if the two don't name and define the same, if either has logic objects, or if
    /// a knob is turned.
    ///
    /// ```
    /// let empty = brisance::Scenario::parse("a.scn", "{scenario}", &Default::default())?;
    /// let manned = empty.restage("a.scn", r#"{scenario {place "man" "soldier"}}"#).unwrap()?;
    /// assert_eq!(manned.run(1)?.entities().len(), 1);
    /// assert!(empty.restage("a.scn", r#"{scenario {entity "crate"}}"#).is_none());
    /// # Ok::<(), brisance::Error>(())
    /// ```
    pub fn restage(&self, path: impl AsRef<Path>, text: &str) -> Option<Result<Self, Error>> {
        let (foundation, content, path) = (self.foundation.as_ref()?, &*self.content.0, path.as_ref());
        let reader = content.catalog.reader();
        let mut diagnostics = Diagnostics::default();
        let tree = reader.read_text(&File::Disk(path.to_owned()), text, &mut diagnostics);
        let root = scenario::root(&tree, &mut diagnostics);
        let root =
            root.filter(|&root| diagnostics.as_slice().is_empty() && hash(path, root) == Some(foundation.hash))?;

        let mut diagnostics = foundation.doubts.clone();
        let mut script =
            scenario::script(root, &mut Catalog::new(reader.clone()), &content.host.words, &mut diagnostics);
        if content.changes_state(&script) {
            return None;
        }
        soundness::check(&script, content, &mut diagnostics);
        if content.keeps_going {
            leave_out_unknown_rounds(&mut script, content);
        }
        Some(judge(&script, content, diagnostics).map(|warnings| Self {
            identity: identity(root, &script),
            script: Arc::new(script),
            macros: tree.recipe().macros.into(),
            warnings: warnings.into(),
            ..self.clone()
        }))
    }
}
