//! What a game's file lacks, and whether that can bear on damage.
//!
//! Few users have all of a game's files, and most of what is missing sets sights, sounds and turret speeds. Its
//! contents can't be known, so this goes by where it was to stand and by what it is called.

use brisance_rules::sdl::{Gap, Node, Tree, Wanted};
use brisance_rules::source::Diagnostic;

const BLOCKS_OF_DAMAGE: &str = "volume armor component perks props health damage parameters projectiledamagetable";
const EXTENDERS_OF_DAMAGE: &str = "vitality structure structure_bone";
const HARMLESS_BLOCKS: &str = "boarder sensor weaponry chassis brain bone spreading states inventory view trace";
const WORDS_OF_DAMAGE: &str = "armor armour thick durab component health volume damage pierc penetr blast overmatch";
const HARMLESS_WORDS: &str = "sight sound speed select anim shadow texmod accuracy spread cursor";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bearing {
    Harmless,
    /// It is to be judged by what comes out without it.
    Unknown,
    OnDamage,
}

/// Each error of `tree`, with the most that any of its gaps can mean.
pub fn of_definition(tree: &Tree) -> Vec<(Diagnostic, Bearing)> {
    judge(tree, bearing)
}

/// The same for an item. That is one block, so an include outside it can only bring macros, whose calls are judged.
pub fn of_item(tree: &Tree) -> Vec<(Diagnostic, Bearing)> {
    judge(tree, |gap| match gap.wanted() {
        Some(Wanted::Include(_)) if gap.surroundings().next().is_none() && !tree.roots().is_empty() => {
            Bearing::Harmless
        }
        _ => bearing(gap),
    })
}

/// Of a missing file or macro, by its name alone.
pub fn by_name(name: &str) -> Bearing {
    let name = name.to_lowercase();
    let has = |words: &str| words.split(' ').any(|word| name.contains(word));
    if has(WORDS_OF_DAMAGE) {
        Bearing::OnDamage
    } else if has(HARMLESS_WORDS) {
        Bearing::Harmless
    } else {
        Bearing::Unknown
    }
}

/// The error as it is to be reported. `lacks_result` says that what came out has no armour, or does no damage.
pub fn verdict(mut error: Diagnostic, bearing: Bearing, lacks_result: bool) -> Diagnostic {
    let note = match bearing {
        Bearing::OnDamage => "it can bear on damage; `--keep-going` runs without it",
        Bearing::Unknown if lacks_result => {
            "without it, armour or damage comes out as 0; `--keep-going` runs all the same"
        }
        _ => return error.left_out(),
    };
    if matches!(error.code, "missing-file" | "unknown-macro") {
        error.add_note(note.to_owned());
    }
    error
}

fn judge(tree: &Tree, bearing: impl Fn(Gap) -> Bearing) -> Vec<(Diagnostic, Bearing)> {
    let mut all: Vec<_> = tree.errors().iter().map(|error| (error.clone(), Bearing::Harmless)).collect();
    for gap in tree.gaps() {
        let most = &mut all[gap.error_number()].1;
        *most = bearing(gap).max(*most);
    }
    all
}

fn bearing(gap: Gap) -> Bearing {
    let surroundings: Vec<_> = gap.surroundings().collect();
    if surroundings.iter().any(|block| block.has_key("skeleton")) {
        return if gap.wanted().is_some() { Bearing::Unknown } else { Bearing::OnDamage };
    }
    let by_place = surroundings.into_iter().rev().find_map(of_block);
    let Some(wanted @ (Wanted::Macro(name) | Wanted::Include(name))) = gap.wanted() else {
        return by_place.unwrap_or(Bearing::OnDamage);
    };
    // The error of a macro that was lost with an include names that file, which tells of it too.
    let cause = gap.error().place.as_ref().map_or("", |place| place.text());
    // A template brings the props, the components and the armour.
    let is_template = matches!(wanted, Wanted::Include(_)) && name.to_lowercase().ends_with(".ext");
    match by_place {
        Some(_) if by_name(name) == Bearing::Harmless => Bearing::Harmless,
        Some(bearing) => bearing,
        None if is_template && by_name(name) == Bearing::Unknown => Bearing::OnDamage,
        None if by_name(cause) == Bearing::OnDamage => Bearing::OnDamage,
        None => by_name(name),
    }
}

fn of_block(block: Node) -> Option<Bearing> {
    let is_among = |word: &str, words: &str| words.split(' ').any(|known| known.eq_ignore_ascii_case(word));
    let key = block.key();
    if key == "extender" {
        let name = block.rest().next()?.text();
        return Some(if is_among(name, EXTENDERS_OF_DAMAGE) { Bearing::OnDamage } else { Bearing::Harmless });
    }
    if is_among(&key, BLOCKS_OF_DAMAGE) {
        return Some(Bearing::OnDamage);
    }
    is_among(&key, HARMLESS_BLOCKS).then_some(Bearing::Harmless)
}
