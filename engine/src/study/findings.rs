//! What `check` has found, in the order in which to mend it.

use brisance_rules::source::{Diagnostic as Fault, Diagnostics, File, Place, listed};
use brisance_rules::vocabulary::Dialect;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Diagnostic;
use crate::content::Loaded;

/// Each of these faults can bring about those after it, and any that aren't listed.
const CAUSES: [&str; 11] = [
    "limit",
    "mod-dropped",
    "odd-character",
    "missing-file",
    "unread-file",
    "lost-quote",
    "lost-bracket",
    "lost-brace",
    "bad-form",
    "unknown-macro",
    "unknown-item",
];
const RULE_FOLDERS: [&str; 3] = ["set/interaction/", "set/interaction_entity/", "set/interaction_terrain/"];

/// What was read, and all that is wrong with it.
#[derive(Default)]
pub struct Findings {
    pub dialect: Dialect,
    pub counts: Vec<(&'static str, usize)>,
    /// Errors come first, and causes before what may follow from them.
    pub diagnostics: Vec<Diagnostic>,
}

impl Findings {
    pub(super) fn sort(&mut self) {
        let rank = |code| CAUSES.iter().position(|cause| *cause == code).unwrap_or(CAUSES.len());
        self.diagnostics.sort_by_key(|diagnostic| (!diagnostic.is_error(), rank(diagnostic.code())));
    }

    /// One diagnostic for all that come from one spot of a macro or say the same, with a note of where the others are.
    pub fn by_cause(&self) -> Vec<Diagnostic> {
        let mut by_macro = Diagnostics::merging_warnings();
        by_macro.extend(self.diagnostics.iter().map(|found| found.0.clone()));
        let by_macro: Vec<_> = by_macro.into_iter().map(Diagnostic).collect();
        let mut groups: Vec<Vec<&Diagnostic>> = Vec::new();
        let mut indices = FxHashMap::default();
        for found in &by_macro {
            let index = *indices.entry((found.is_error(), found.code(), found.message())).or_insert(groups.len());
            groups.resize_with(groups.len().max(index + 1), Vec::new);
            groups[index].push(found);
        }
        let merge = |group: Vec<&Diagnostic>| {
            let mut first = group[0].clone();
            if group.len() > 1 {
                let others = group[1..].iter().filter_map(|other| other.0.place.as_ref());
                first.0.add_note(format!("the same at {}", listed(others)));
            }
            first
        };
        groups.into_iter().map(merge).collect()
    }
}

/// What is to be said of the resources' files of rules that nothing has read.
pub(super) fn unread_rules(content: &Loaded) -> Vec<Fault> {
    let resources = &content.catalog.reader().resources;
    let read: FxHashSet<_> = content.rule_files().iter().collect();
    let paths = resources.under("").into_iter().filter(|path| is_rule_file(path));
    let unread: Vec<_> =
        paths.map(|path| File::resource(path).name(resources)).filter(|name| !read.contains(name)).collect();
    let fault = |name: &String, code, message: String| Fault::error(code, message).at(Place::of_text(name, ""));
    match unread.first() {
        Some(first) if read.is_empty() => {
            let message = format!("these rules were never read, since no root file includes them: {}", listed(&unread));
            let help = "the game has `set/interaction_entity/entity.set` or `set/interaction.set`: name its folder before the mod's";
            vec![fault(first, "missing-file", message).help(help.to_owned())]
        }
        _ => {
            let message = "nothing includes this file, so its rules don't count and weren't checked";
            let help = "include it from its root file, or switch on with `--mod` the feature that does";
            unread
                .iter()
                .map(|name| fault(name, "unread-file", message.into()).help(help.to_owned()).demoted())
                .collect()
        }
    }
}

/// Also one that lies a folder too deep, as in a mod that was unpacked into a folder of its own name.
fn is_rule_file(path: &str) -> bool {
    let is_root = ["/entity.set", "/effects.set"].iter().any(|root| path.ends_with(root));
    let is_among_rules = RULE_FOLDERS.iter().any(|folder| path.contains(folder));
    path.ends_with("set/interaction.set") || is_among_rules && (is_root || path.ends_with(".inc"))
}
