//! The hash by which snapshots, shards and peers know their content.

use std::collections::BTreeSet;

use brisance_rules::sdl::{TokenKind, scan};
use brisance_rules::source::{File, Resources};
use xxhash_rust::xxh3::Xxh3;

use super::Loaded;

/// A game's kinds and items are read only when they are needed, so all files of these sorts count.
const DATA: [&str; 6] = [".def", ".ext", ".inc", ".mdl", ".set", ".vol"];
const WORDS_BEFORE_PATHS: [&str; 3] = ["include", "extension", "polyhedron"];

#[derive(Clone, Copy)]
pub struct Identities {
    whole: u64,
    /// Of the rules, the knobs and the resources' data files alone. Snapshots of release 0.1 carry this one.
    partial: u64,
}

impl Loaded {
    /// Ends loading. What is read from now on lies among the resources, and doesn't change the hash.
    pub fn seal(&mut self) {
        self.files_hash = self.catalog.ledger().whole();
    }

    /// A hash of what the user has brought. The bundled library is left out, since it changes with
    /// the release, and a snapshot has to outlast that.
    pub fn identity(&self) -> u64 {
        self.identities().whole
    }

    /// Whether a snapshot with that hash was saved with this content.
    pub fn has_identity(&self, saved: u64) -> bool {
        let Identities { whole, partial } = self.identities();
        saved == whole || saved == partial
    }

    fn identities(&self) -> Identities {
        *self.identities.get_or_init(|| self.hash_files())
    }

    fn hash_files(&self) -> Identities {
        let reader = self.catalog.reader();
        let mut hasher = Xxh3::with_seed(self.rules_hash ^ self.catalog.ledger().levels());
        let resources = &reader.resources.with_skipped();
        let mut paths = resources.under("");
        paths.retain(|path| is_data(path));
        paths.sort_unstable();
        let mut named = BTreeSet::new();
        paths.iter().for_each(|path| hash_file(path, resources, &mut hasher, &mut named));
        self.knobs.iter().for_each(|turned| hasher.update(turned.knob.to_string().as_bytes()));
        let partial = hasher.digest();

        named.extend(resources.under("").into_iter().filter(|path| path.ends_with(".anm")).map(str::to_owned));
        let mut done = BTreeSet::new();
        while let Some(path) = named.pop_first() {
            if done.insert(path.clone()) {
                hash_file(&path, resources, &mut hasher, &mut named);
            }
        }
        let features: BTreeSet<_> = reader.features.iter().map(|feature| feature.to_lowercase()).collect();
        features.iter().for_each(|feature| hasher.update(format!("{feature}\0").as_bytes()));
        hasher.update(&self.files_hash.to_le_bytes());
        Identities { whole: hasher.digest(), partial }
    }
}

/// The rules have a hash of their own, without their comments.
fn is_data(path: &str) -> bool {
    !path.starts_with("set/interaction")
        && (path.starts_with("set/stuff/") || DATA.iter().any(|ending| path.ends_with(ending)))
}

/// Also adds to `named` the files of other sorts that this one draws in.
fn hash_file(path: &str, resources: &Resources, hasher: &mut Xxh3, named: &mut BTreeSet<String>) {
    let file = File::resource(path);
    hasher.update(path.as_bytes());
    let bytes = file.bytes(resources).unwrap_or_default();
    if path.ends_with(".vol") || path.ends_with(".anm") || bytes.starts_with(b"EVLM") {
        return hasher.update(&bytes);
    }
    let text = brisance_rules::source::decode(&bytes);
    hasher.update(text.as_bytes());
    for [(kind, word, _), (_, path, _)] in scan(&text).array_windows() {
        if *kind == TokenKind::Word
            && WORDS_BEFORE_PATHS.iter().any(|known| word.eq_ignore_ascii_case(known))
            && let File::Resource(path) = file.sibling(path)
            && !is_data(&path)
            && resources.contains(&path)
        {
            named.insert(path);
        }
    }
}
