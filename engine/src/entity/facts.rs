//! The facts that the engine itself asks for.

use std::sync::LazyLock;

use brisance_rules::Symbol;

/// Their names, interned once, since that takes a lock.
pub struct Facts {
    pub impregnable: Symbol,
    pub lying: Symbol,
    pub squatting: Symbol,
    pub swimming: Symbol,
    pub standing: Symbol,
    pub in_cover: Symbol,
    pub under_water: Symbol,
    pub user_control: Symbol,
}

pub static FACTS: LazyLock<Facts> = LazyLock::new(|| Facts {
    impregnable: "impregnable".into(),
    lying: "lying".into(),
    squatting: "squatting".into(),
    swimming: "swimming".into(),
    standing: "standing".into(),
    in_cover: "in_cover".into(),
    under_water: "under_water".into(),
    user_control: "user_control".into(),
});
