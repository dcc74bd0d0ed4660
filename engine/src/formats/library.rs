//! The bundled rules, entities and rounds: `engine/library`, embedded.

use brisance_rules::sdl::Reader;
use brisance_rules::source::{Diagnostic, File, Resources};

/// The kinds that are at hand even without the library.
pub const STAND_INS: &str = "set/entities/soldier.inc";
/// How messages call the folder.
const NAME: &str = "<library>";

macro_rules! embed {
    ($($path:literal)+) => { &[$(($path, include_str!(concat!("../../library/", $path)))),+] };
}

const FILES: &[(&str, &str)] = embed! {
    "set/interaction.set"
    "set/interaction/generic.inc"
    "set/interaction/dummy.inc"
    "set/interaction/flora.inc"
    "set/interaction/fauna.inc"
    "set/interaction/human.inc"
    "set/interaction/vehicle.inc"
    "set/interaction/car.inc"
    "set/interaction/moto.inc"
    "set/interaction/tank.inc"
    "set/interaction/building.inc"
    "set/interaction/construction.inc"
    "set/interaction/structure.inc"
    "set/interaction/terrain/terrain.inc"
    "set/material.set"
    "set/entities.set"
    "set/entities/rounds.inc"
    "set/entities/soldier.inc"
    "set/entities/nature.inc"
    "set/entities/ordnance.inc"
    "set/entities/vehicles.inc"
    "set/entities/buildings.inc"
    "set/entities/structures.inc"
};

/// A reader of the library, with the features and knobs of `user`. Resources that have no rules of
/// their own are a mod of the library: their included files replace its.
pub fn reader(user: &Reader) -> Reader {
    let is_mod = !user.resources.contains("set/interaction.set")
        && !user.resources.under("set/interaction/").is_empty()
        || !user.resources.contains("set/entities.set") && !user.resources.under("set/entities/").is_empty();
    let mut resources = if is_mod { user.resources.clone() } else { Resources::default() };
    for (path, text) in FILES {
        if !path.ends_with(".inc") || !resources.contains(path) {
            resources.add_memory(path, format!("{NAME}/{path}"), text.as_bytes());
        }
    }
    Reader { resources, ..user.clone() }
}

pub fn holds(diagnostic: &Diagnostic) -> bool {
    diagnostic.place.as_ref().is_some_and(|place| place.file().starts_with(NAME))
}

/// The text of a mod's files that were read in place of the library's. `read` has the names of all that were read.
pub fn replacements<'a>(reader: &'a Reader, read: &'a [String]) -> impl Iterator<Item = String> {
    let is_replacement = |name: String| !name.starts_with(NAME) && read.contains(&name);
    let files = reader.resources.under("set/").into_iter().map(File::resource);
    files
        .filter(move |file| is_replacement(file.name(&reader.resources)))
        .filter_map(|file| file.text(&reader.resources).ok())
}
