//! Finding entities by name.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_128;

use super::arena::EntityId;

/// The entities that have each name, by the hash of that name in lower case.
#[derive(Clone, Default)]
pub struct Names(FxHashMap<u128, SmallVec<[EntityId; 1]>>);

fn key(name: &str) -> u128 {
    let is_folded = name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
    if is_folded { xxh3_128(name.as_bytes()) } else { xxh3_128(name.to_lowercase().as_bytes()) }
}

impl Names {
    pub fn with_capacity(count: usize) -> Self {
        Self(FxHashMap::with_capacity_and_hasher(count, Default::default()))
    }

    pub fn add(&mut self, name: &str, id: EntityId) {
        self.0.entry(key(name)).or_default().push(id);
    }

    pub fn remove(&mut self, name: &str, id: EntityId) {
        if let Entry::Occupied(mut entry) = self.0.entry(key(name)) {
            entry.get_mut().retain(|known| *known != id);
            if entry.get().is_empty() {
                entry.remove();
            }
        }
    }

    pub fn exactly(&self, name: &str) -> &[EntityId] {
        self.0.get(&key(name)).map_or(&[], |ids| ids)
    }
}
