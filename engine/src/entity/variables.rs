//! What rules and hosts keep with an entity, under names of their own choosing.

use std::sync::LazyLock;

use brisance_rules::vocabulary::FactValue;
use brisance_rules::{Symbol, Tags};

#[derive(Clone, Default)]
pub struct Variables {
    /// The stored states, which a host hears of as they change.
    pub states: Vec<(Symbol, Value)>,
    pub facts: Vec<(Symbol, FactValue)>,
    /// The numbers that a host's own words remember.
    pub memory: Vec<(Symbol, f64)>,
    pub kill_flags: Tags,
}

/// The value of a stored state. Rules and hosts spell a switch `1` or `0`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Switch(bool),
    Word(Symbol),
}

/// The stored states that are on or off, and that the engine itself sets or heeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    ChassisWork,
    Enabled,
    Visible,
    Locked,
    Active,
    Inactive,
    Fading,
    Burning,
    KnockedDown,
}

/// Each switch's key, and what it is before anything has set it: first by [`Switch`], then those that only hosts heed.
const SWITCHES: [(&str, Option<bool>); 11] = [
    ("chassis_work", Some(true)),
    ("enabled", Some(true)),
    ("visible", Some(true)),
    ("locked", Some(false)),
    ("active", None),
    ("inactive", None),
    ("fading", None),
    ("burn", None),
    ("knockdown", None),
    ("weapon_work", Some(true)),
    ("ik_enable", Some(true)),
];

/// The keys of the other states that the engine sets or heeds, interned once.
pub struct Keys {
    pub player: Symbol,
    pub inventory: Symbol,
    pub movement_type: Symbol,
    pub rail_switch: Symbol,
    pub structure: Symbol,
    switches: [Symbol; SWITCHES.len()],
    digits: [Symbol; 2],
}

pub static KEYS: LazyLock<Keys> = LazyLock::new(|| Keys {
    player: "player".into(),
    inventory: "inventory".into(),
    movement_type: "movement_type".into(),
    rail_switch: "rail_switch".into(),
    structure: "structure".into(),
    switches: SWITCHES.map(|(key, _)| key.into()),
    digits: ["0", "1"].map(Symbol::new),
});

impl Switch {
    pub fn key(self) -> Symbol {
        KEYS.switches[self as usize]
    }

    /// Whether it is on before anything has set it.
    pub fn starts_on(self) -> bool {
        SWITCHES[self as usize].1 == Some(true)
    }
}

impl Value {
    /// What the state of that key is before anything has set it. `weapon_work gun` starts as `weapon_work` does.
    pub fn initial(key: Symbol) -> Option<Self> {
        let word = key.folded().split(' ').next()?;
        SWITCHES.iter().find(|(known, _)| *known == word)?.1.map(Self::Switch)
    }

    /// The value as rules spell it.
    pub fn symbol(self) -> Symbol {
        match self {
            Self::Switch(is_on) => KEYS.digits[usize::from(is_on)],
            Self::Word(word) => word,
        }
    }

    pub fn as_str(self) -> &'static str {
        self.symbol().as_str()
    }
}

impl From<Symbol> for Value {
    fn from(word: Symbol) -> Self {
        KEYS.digits.iter().position(|&digit| digit == word).map_or(Self::Word(word), |digit| Self::Switch(digit == 1))
    }
}

impl From<&str> for Value {
    fn from(word: &str) -> Self {
        Symbol::new(word).into()
    }
}

impl From<bool> for Value {
    fn from(is_on: bool) -> Self {
        Self::Switch(is_on)
    }
}

/// The value of `key` in a short list of pairs.
#[inline]
pub fn lookup<T: Copy>(pairs: &[(Symbol, T)], key: Symbol) -> Option<T> {
    pairs.iter().find(|(known, _)| *known == key).map(|(_, value)| *value)
}

/// Sets the value of `key` in a short list of pairs, or with `None` takes it out.
pub fn assign<T>(pairs: &mut Vec<(Symbol, T)>, key: Symbol, value: Option<T>) {
    match (pairs.iter().position(|(known, _)| *known == key), value) {
        (Some(index), Some(value)) => pairs[index].1 = value,
        (Some(index), None) => drop(pairs.remove(index)),
        (None, value) => pairs.extend(value.map(|value| (key, value))),
    }
}
