//! What the page can move: the placements and the charges that a scenario's own text has, outside its macros.

use std::collections::HashMap;

use brisance::study::explain;
use brisance_rules::sdl::{Node, Reader};
use brisance_rules::source::{Diagnostics, File, Place};
use brisance_rules::vocabulary::Args;
use serde_json::{Value, json};

use super::outline::Item;
use super::workspace::{Sheet, Workspace};

pub const STEPS: [&str; 2] = ["at", "every"];
const CHARGES: [&str; 2] = ["blast", "detonate"];

/// Edits name one by its index among these.
pub struct Thing<'i, 't> {
    pub block: &'i Item<'t>,
    /// For a charge: the step that sets it off.
    pub step: Option<&'i Item<'t>>,
}

pub fn all<'i, 't>(holder: &'i Item<'t>) -> Vec<Thing<'i, 't>> {
    let mut things = Vec::new();
    for block in holder.children.iter().filter(|child| child.is_block()) {
        if block.starts_with(&["place"]) {
            things.push(Thing { block, step: None });
        } else if block.starts_with(&["layer"]) {
            things.extend(all(block));
        } else if block.starts_with(&STEPS) {
            let charges = block.children.iter().filter(|action| action.is_block() && action.starts_with(&CHARGES));
            things.extend(charges.map(|charge| Thing { block: charge, step: Some(block) }));
        }
    }
    things
}

/// Where it starts in its file.
pub fn offset_of(place: &Place) -> usize {
    place.file_text().1.len() + place.in_line().1.start
}

/// Each thing with its figures, as its macros and the knobs make them. A text that can't be read has none.
pub fn describe(workspace: &Workspace, Sheet { path, text, knobs }: &Sheet) -> Value {
    let Ok(whole) = Item::of(text) else { return json!([]) };
    let Ok(scenario) = whole.scenario() else { return json!([]) };
    let reader = Reader {
        resources: explain::resources(&workspace.content()).clone(),
        overrides: knobs.iter().map(|(name, value)| brisance_rules::sdl::Override::new(name, None, value)).collect(),
        ..Reader::default()
    };
    let file = File::Disk(path.clone());
    let tree = reader.read_text(&file, text, &mut Diagnostics::default());
    let blocks = tree.roots().flat_map(Node::rest).flat_map(|block| block.rest().blocks().chain([block]));
    let own = blocks.filter(|block| *block.place().address() == file);
    let expanded: HashMap<_, _> = own.map(|block| (offset_of(&block.place()), block)).collect();
    let expansion = |item: &Item| expanded.get(&item.children[0].range.start).copied();
    let json = |thing: Thing| match (expansion(thing.block), thing.step.and_then(expansion)) {
        (Some(charge), Some(step)) => describe_charge(charge, step),
        (Some(placement), None) => describe_placement(placement),
        (None, _) => Value::Null,
    };
    all(scenario).into_iter().map(json).collect()
}

fn describe_placement(block: Node) -> Value {
    let vector = |key| block.rest().keyed(key).last().map_or([0.0; 3], |item| Args::of(item).vector());
    let names: Vec<_> = block.rest().strings().collect();
    json!({
        "name": names.first(), "kind": names.get(1), "line": block.place().line(),
        "position": vector("position"), "heading": vector("rotation")[0], "isRepeated": block.child("repeat").is_some(),
    })
}

fn describe_charge(block: Node, step: Node) -> Value {
    let args = Args::of(block);
    let figures = ["c4", "r0", "r1"].into_iter().filter_map(|word| Some((word, args.number_after(word)?)));
    let when = if step.has_key("at") { "at" } else { "every" };
    json!({
        "name": args.leading(0).map_or("charge", |round| round.as_str()), "line": block.place().line(),
        "position": args.vector_after::<3>("position").unwrap_or_default(),
        "scatter": args.vector_after::<2>("scatter"),
        "figures": figures.chain(step.rest().numbers().next().map(|time| (when, time))).collect::<Vec<_>>(),
    })
}
