//! The order in which a game mounts its mods.

use brisance_rules::source::{Diagnostic, Diagnostics, listed, real};

use super::info::ModInfo;
use super::{Folder, Layer};

struct Mod<'a> {
    index: usize,
    name: String,
    info: &'a ModInfo,
    /// If not, it stays where it was named.
    may_move: bool,
}

/// The indices of the layers from `first` on, in the order in which to mount them. Mods that the game sorts take each
/// other's places, and all else stays where it is.
pub(super) fn of_mods(
    layers: &[Layer],
    folders: &[Option<Folder>],
    first: usize,
    is_goh: impl FnOnce() -> bool,
    diagnostics: &mut Diagnostics,
) -> Vec<usize> {
    let names: Vec<_> = folders.iter().map(|folder| folder.as_ref().map(name_of).unwrap_or_default()).collect();
    let as_mod = |index: usize| {
        let may_move = matches!(layers[index], Layer::Disk { is_sorted_by_game: true, .. });
        Some(Mod { index, name: names[index].clone(), info: folders[index].as_ref()?.info.as_ref()?, may_move })
    };
    let mut mods: Vec<_> = (first..layers.len()).filter_map(as_mod).collect();
    let is_mod = |index: usize| mods.iter().any(|known| known.index == index);
    let others: Vec<_> = (0..layers.len()).filter(|&index| !is_mod(index)).map(|index| &*names[index]).collect();
    let has_priorities = mods.iter().any(|known| known.info.priority != 1.0) && is_goh();
    let priority = |known: &Mod| if has_priorities { known.info.priority } else { 1.0 };
    mods.sort_by(|a, b| a.info.requires.len().cmp(&b.info.requires.len()).then(priority(a).total_cmp(&priority(b))));
    let sorted = after_requirements(&mods, &others, diagnostics);

    let fixed: Vec<_> = sorted.iter().filter(|known| !known.may_move).collect();
    if let Some([later, _]) = fixed.array_windows().find(|[a, b]| a.index > b.index) {
        let message = format!(
            "the game would mount these mods in another order: {}",
            listed(fixed.iter().map(|known| &known.name))
        );
        let help = "they are mounted as they are named; only a command's paths and those of brisance.toml are sorted";
        diagnostics.push(Diagnostic::warning("mod-order", message).at(later.info.place.clone()).help(help.to_owned()));
    }
    let mut movers = sorted.iter().filter(|known| known.may_move).map(|known| known.index);
    let is_mover = |index: usize| mods.iter().any(|known| known.index == index && known.may_move);
    (first..layers.len()).filter_map(|index| if is_mover(index) { movers.next() } else { Some(index) }).collect()
}

fn name_of(folder: &Folder) -> String {
    real(&folder.top.join(".")).file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A mod of the Workshop lies in a folder of its number, and is required as `mod_NUMBER`.
fn is_called(name: &str, wanted: &str) -> bool {
    let wanted = wanted.to_lowercase();
    name == wanted || wanted.strip_prefix("mod_") == Some(name)
}

/// Puts each mod after all that it requires, and leaves out those that the game drops.
fn after_requirements<'m>(mods: &'m [Mod<'m>], others: &[&str], diagnostics: &mut Diagnostics) -> Vec<&'m Mod<'m>> {
    let lacks = |known: &'m Mod, present: &[&Mod]| {
        let names = || present.iter().map(|other| &*other.name).chain(others.iter().copied());
        known.info.requires.iter().find(|(wanted, _)| !names().any(|name| is_called(name, wanted)))
    };
    let mut waiting: Vec<_> = mods.iter().collect();
    while let Some((at, (wanted, place))) =
        waiting.iter().enumerate().find_map(|(at, known)| Some((at, lacks(known, &waiting)?)))
    {
        let dropped = waiting.remove(at);
        let why = format!("\"{}\" requires \"{wanted}\", which isn't among the mods", dropped.name);
        diagnostics.push(drop_warning(why, dropped.may_move).at(place.clone()));
    }
    let mut sorted = Vec::new();
    while let Some(at) = waiting.iter().position(|known| lacks(known, &sorted).is_none()) {
        sorted.push(waiting.remove(at));
    }
    let Some(stuck) = waiting.first() else { return sorted };
    let why = format!("these mods require each other in a ring: {}", listed(waiting.iter().map(|known| &known.name)));
    diagnostics.push(drop_warning(why, mods.iter().any(|known| known.may_move)).at(stuck.info.place.clone()));
    Vec::new()
}

fn drop_warning(why: String, is_dropped: bool) -> Diagnostic {
    if is_dropped {
        Diagnostic::warning("mod-dropped", format!("{why}; what the game would drop for that isn't mounted"))
    } else {
        Diagnostic::warning("mod-order", format!("{why}; what the game would drop for that is mounted all the same"))
    }
}
