//! The hashes of the files that the catalog has read.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use brisance_rules::sdl::Tree;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

#[derive(Default)]
pub struct Ledger {
    whole: AtomicU64,
    levels: AtomicU64,
}

impl Ledger {
    /// Of all files, in the order of their reading.
    pub fn whole(&self) -> u64 {
        self.whole.load(Relaxed)
    }

    /// Of the worlds, mazes, states and model scripts, in any order. It is a part of the snapshot's format.
    pub fn levels(&self) -> u64 {
        self.levels.load(Relaxed)
    }

    pub fn note_bytes(&self, bytes: &[u8]) {
        self.whole.store(xxh3_64_with_seed(bytes, self.whole()), Relaxed);
    }

    /// Comments, layout and encoding don't count.
    pub fn note_tree(&self, tree: &Tree) {
        tree.roots().for_each(|root| root.hash_into(&mut |bytes| self.note_bytes(bytes)));
        self.note_bytes(b"\0");
    }

    /// Line ends don't count, unless the file is binary.
    pub fn note_level(&self, bytes: &[u8]) {
        let without_returns: Vec<_> = bytes.iter().copied().filter(|&byte| byte != b'\r').collect();
        self.levels.fetch_add(xxh3_64(&without_returns), Relaxed);
        self.note_bytes(if bytes.contains(&0) { bytes } else { &without_returns });
    }
}
