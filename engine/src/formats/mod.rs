//! Readers: files in, the model out. Only a reader knows its format's units and axes.

mod anm;
mod binary;
mod breed;
mod catalog;
mod entity;
mod fields;
mod game;
pub mod install;
mod ledger;
pub mod level;
pub mod library;
pub mod maze;
pub mod mds;
mod models;
mod omissions;
mod ply;
mod round;
mod rulebook;
pub mod scenario;
mod sets;
mod stuff;
pub mod vol;
pub mod zen;

pub use catalog::Catalog;
pub use entity::{GivenVolume, read_given};
pub use fields::Fields;
pub use rulebook::{RuleSources, Rulebook};
pub use sets::Sets;

/// The keys that a block of Brisance's own takes, for an editor to offer.
pub fn keys_within(block: &str) -> Vec<&'static str> {
    let keys = match block {
        "scenario" => brisance_rules::Symbol::new(&format!("{} {}", scenario::KEYS, level::keys())).as_str(),
        "entity" => entity::KEYS,
        "volume" => entity::VOLUME_KEYS,
        "round" => round::KEYS,
        "place" => level::placement::KEYS,
        _ => "",
    };
    keys.split_whitespace().collect()
}
