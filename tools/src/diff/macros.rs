//! Tracing changes back to the macros whose edits have brought them about.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use brisance_rules::sdl::{Macro, Recipe};

use super::{Change, Inventory, Value};

/// For each name of a macro that is used: the hashes of its bodies. A game defines some names many times.
type Bodies<'a> = HashMap<&'a str, BTreeMap<u64, &'a Macro>>;

/// An edit to a macro: its definition before and after, as far as each has been met.
#[derive(Default)]
struct Edit<'a> {
    definitions: [Option<&'a Macro>; 2],
    /// Indices of changes.
    effects: BTreeSet<usize>,
}

/// Puts the changes that an edited macro has brought about under one change of that macro, if there are several.
/// One whose own text has been edited as well also stays by itself.
pub fn gather<'a>(changes: Vec<Change<'a>>, sides: [&'a Inventory; 2]) -> Vec<Change<'a>> {
    let bodies = sides.map(bodies);
    let mut edits = BTreeMap::<&str, Edit>::new();
    let mut is_own = Vec::new();
    for (index, change) in changes.iter().enumerate() {
        let recipes = sides.map(|side| side.get(&(change.sort, change.name.to_owned())).map(|item| &*item.recipe));
        is_own.push(matches!(recipes, [Some(before), Some(after)] if before.own_text != after.own_text));
        // Something new isn't the work of the macros that it calls.
        let counts = |recipe: &&Recipe| change.change == "changed" || recipe.is_pasted;
        for (side, recipe) in recipes.into_iter().enumerate() {
            let is_edited =
                |used: &&Macro| bodies[1 - side].get(&*used.name).is_some_and(|other| !other.contains_key(&used.hash));
            for used in recipe.filter(counts).into_iter().flat_map(|recipe| &recipe.macros).filter(is_edited) {
                let edit = edits.entry(&used.name).or_default();
                edit.definitions[side].get_or_insert(used);
                edit.effects.insert(index);
            }
        }
    }
    edits.retain(|_, edit| edit.effects.len() > 1);
    let explained: BTreeSet<_> = edits.values().flat_map(|edit| &edit.effects).collect();
    let others = changes.iter().enumerate().filter(|(index, _)| is_own[*index] || !explained.contains(index));
    let of_macros = edits.iter().map(|(name, edit)| edit.as_change(name, &bodies, &changes));
    of_macros.chain(others.map(|(_, change)| change.clone())).collect()
}

fn bodies(inventory: &Inventory) -> Bodies<'_> {
    let mut bodies = Bodies::new();
    for used in inventory.values().flat_map(|item| &item.recipe.macros) {
        bodies.entry(&used.name).or_default().entry(used.hash).or_insert(used);
    }
    bodies
}

impl<'a> Edit<'a> {
    fn as_change(&self, name: &'a str, bodies: &[Bodies<'a>; 2], changes: &[Change<'a>]) -> Change<'a> {
        let [before, after] =
            [0, 1].map(|side| self.definitions[side].or_else(|| bodies[side].get(name)?.values().next().copied()));
        let effects: Vec<_> = self.effects.iter().map(|&index| changes[index].clone()).collect();
        let users: BTreeSet<_> = effects.iter().flat_map(|effect| &effect.used_by).copied().collect();
        let text = |definition: Option<&'a Macro>| definition.map(|definition| definition.place.text());
        Change {
            sort: "macro",
            name,
            change: "changed",
            place: after.map(|definition| definition.place.to_string()),
            values: vec![Value { name: "macro", before: text(before), after: text(after) }],
            used_by: users.into_iter().collect(),
            effects,
        }
    }
}
