//! A replay for a page that keeps the meshes that it has been sent. A real tank's are most of any answer about it.

use std::collections::HashSet;

use brisance::Mesh;
use brisance::journal::replay::Replay;
use serde::Deserialize;
use serde_json::{Value, json};
use xxhash_rust::xxh3::Xxh3;

use crate::report;

/// The keys of those that the page has.
#[derive(Deserialize)]
pub struct KnownMeshes(HashSet<String>);

impl KnownMeshes {
    /// Each mesh is its key, and then the mesh itself unless it is known.
    pub fn replay(&self, replay: &Replay) -> Value {
        report::replay_with(replay, |mesh| {
            let key = key_of(mesh);
            json!([key, (!self.0.contains(&key)).then(|| report::mesh(mesh))])
        })
    }
}

fn key_of(mesh: &Mesh) -> String {
    let mut hasher = Xxh3::new();
    let numbers = mesh.vertices().as_flattened().iter().map(|coordinate| coordinate.to_bits());
    numbers.chain(mesh.triangles().as_flattened().iter().copied()).for_each(|bits| hasher.update(&bits.to_le_bytes()));
    format!("{:x}", hasher.digest())
}
