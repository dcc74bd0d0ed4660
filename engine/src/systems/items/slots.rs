//! The slots of a model. What each holds is stored state, so that rules and the host can read it.

use brisance_rules::Symbol;

use crate::entity::{Entity, Value};

pub const RIGHT_HAND: &str = "ZS_RIGHTHAND";
pub const LEFT_HAND: &str = "ZS_LEFTHAND";
/// The key under which the fight mode is stored.
pub const FIGHT_MODE: &str = "fight_mode";

/// Where the weapon of one fight mode is kept, and the hand that draws it.
pub struct Holster {
    mode: &'static str,
    pub slot: &'static str,
    pub hand: &'static str,
}

pub static HOLSTERS: [Holster; 4] = [
    Holster { mode: "1h", slot: "ZS_SWORD", hand: RIGHT_HAND },
    Holster { mode: "2h", slot: "ZS_LONGSWORD", hand: RIGHT_HAND },
    Holster { mode: "bow", slot: "ZS_BOW", hand: LEFT_HAND },
    Holster { mode: "cbow", slot: "ZS_CROSSBOW", hand: RIGHT_HAND },
];

impl Holster {
    /// Returns `None` for a fight mode that has no weapon.
    pub fn of_mode(mode: &str) -> Option<&'static Self> {
        HOLSTERS.iter().find(|holster| holster.mode == mode)
    }
}

/// The key under which the item in a slot is stored.
pub fn slot_key(slot: Symbol) -> Symbol {
    Symbol::new(&format!("slot {}", slot.as_str().to_uppercase()))
}

pub fn item_in(entity: &Entity, slot: Symbol) -> Option<Symbol> {
    stored_name(entity, slot_key(slot))
}

/// The fight mode that the entity is in, such as `1h` or `bow`.
pub fn fight_mode(entity: &Entity) -> Option<Symbol> {
    stored_name(entity, FIGHT_MODE.into())
}

pub fn stored_name(entity: &Entity, key: Symbol) -> Option<Symbol> {
    entity.stored(key).map(Value::symbol)
}
