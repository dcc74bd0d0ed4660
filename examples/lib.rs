//! The examples that `brisance open` offers. They are a crate so that they are packaged where they lie.

macro_rules! embed {
    ($($name:literal)+) => { &[$(($name, include_str!($name))),+] };
}

/// The name and the text of each example that needs no other file.
pub const SCENARIOS: &[(&str, &str)] = embed! {
    "ambush.scn" "bridge.scn" "bunker.scn" "cover.scn" "depot.scn" "flank.scn" "gate.scn" "low-wall.scn" "minefield.scn"
    "street.scn"
};
