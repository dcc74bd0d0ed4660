//! `brisance diff`.

mod macros;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use brisance::study::check::paths_or_project;
use brisance::study::explain::{self, Figures, KindFacts, RoundFacts};
use brisance::{Content, Dialect};
use brisance_rules::Tags;
use brisance_rules::compile::{Pattern, Rules};
use brisance_rules::sdl::Recipe;
use brisance_rules::source::{listed, real};
use serde::Serialize;
use serde_json::json;
use similar::TextDiff;

use crate::options::Common;
use crate::output::{self, Failure, Status, counted};

const USERS_SHOWN: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    /// Resource folders, .pak files and files of rules, later ones laid over earlier; or a scenario [default: those of brisance.toml, or else the library]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The mod whose changes are wanted
    #[arg(long, required = true, value_name = "PATH")]
    overlay: Vec<PathBuf>,
    /// classic, as2 or goh [default: told from the files]
    #[arg(long, value_name = "D")]
    dialect: Option<Dialect>,
}

/// A round, a kind, a parameter or a handler, with all that it is made of.
#[derive(Default)]
struct Item {
    figures: Figures,
    place: Option<String>,
    used_by: Vec<&'static str>,
    /// It tells of a change that no figure shows.
    digest: u64,
    recipe: Arc<Recipe>,
}

/// By sort and by name.
type Inventory = BTreeMap<(&'static str, String), Item>;

#[derive(Clone, Serialize)]
struct Change<'a> {
    sort: &'static str,
    name: &'a str,
    change: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<String>,
    values: Vec<Value<'a>>,
    used_by: Vec<&'static str>,
    /// For a macro: the changes that its edit brings about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    effects: Vec<Change<'a>>,
}

#[derive(Clone, Serialize)]
struct Value<'a> {
    name: &'a str,
    before: Option<&'a str>,
    after: Option<&'a str>,
}

pub fn run(args: &Args, common: &Common) -> Result<Status, Failure> {
    let paths = paths_or_project(&args.paths, &common.extras())?;
    let base = without_overlays(&paths, args);
    let contents = [common.content(&base, args.dialect, &[])?, common.content(&base, args.dialect, &args.overlay)?];
    output::show(contents[1].warnings());
    let [mut before, mut after] = contents.each_ref().map(inventory);
    for (inventory, order) in [&mut before, &mut after].into_iter().zip(orders(&contents)) {
        inventory.insert(
            ("rule", "order".to_owned()),
            Item { figures: vec![("patterns".to_owned(), order)], ..Item::default() },
        );
    }
    let keys: std::collections::BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let changes: Vec<_> = keys.into_iter().filter_map(|key| change(key, before.get(key), after.get(key))).collect();
    let changes = macros::gather(changes, [&before, &after]);
    let left_out = output::diagnostics_json(contents[1].left_out());
    match common.json {
        true => output::print_json(json!({"changes": changes, "left_out": left_out}))?,
        false => output::print(
            &changes
                .iter()
                .map(describe)
                .chain([format!("{}\n", counted(changes.len(), "change"))])
                .collect::<String>(),
        )?,
    }
    Ok(Status::Fine)
}

/// brisance.toml lists a modder's own mod too, and that is what `--overlay` names.
fn without_overlays(paths: &[PathBuf], args: &Args) -> Vec<PathBuf> {
    let is_overlay = |path: &PathBuf| args.overlay.iter().any(|overlay| real(overlay) == real(path));
    paths.iter().filter(|path| !args.paths.is_empty() || !is_overlay(path)).cloned().collect()
}

fn inventory(content: &Content) -> Inventory {
    let (mut inventory, kinds) = (Inventory::new(), explain::kinds(content));
    let users = |is_user: &dyn Fn(&KindFacts) -> bool| {
        kinds.iter().filter(|kind| is_user(kind)).map(|kind| kind.name).collect::<Vec<_>>()
    };
    for RoundFacts { name, figures, recipe } in explain::arsenal(content, None) {
        let used_by = users(&|kind| kind.equipment.iter().any(|item| name.name == (*item).into()));
        inventory.insert(("round", name.to_string()), Item { figures, used_by, recipe, ..Item::default() });
    }
    for (rules, sort) in [content.rules(), content.terrain_rules()].into_iter().zip(["rule", "terrain rule"]) {
        add_rules(rules, sort, &mut inventory, |props| users(&|kind| sort == "rule" && kind.props.contains_all(props)));
    }
    inventory.extend(kinds.into_iter().map(|kind| {
        (
            ("entity", kind.name.to_owned()),
            Item { figures: kind.figures, digest: kind.digest, recipe: kind.recipe, ..Item::default() },
        )
    }));
    inventory
}

fn name_of(pattern: &Pattern) -> String {
    let mut words: Vec<_> = pattern.props.iter().map(|prop| prop.folded()).collect();
    words.sort_unstable();
    if words.is_empty() { "generic".to_owned() } else { words.join(" ") }
}

/// The patterns that both sides have, in the order of each. That decides which parameter wins, and what an `overload` hides.
fn orders(contents: &[Content; 2]) -> [String; 2] {
    let names = contents.each_ref().map(|content| content.rules().patterns.iter().map(name_of).collect::<Vec<_>>());
    let known = names.each_ref().map(|names| names.iter().collect::<std::collections::HashSet<_>>());
    names.each_ref().map(|names| {
        let mut shared: Vec<_> = names
            .iter()
            .filter(|name| known.iter().all(|side| side.contains(name)))
            .map(|name| format!("\"{name}\""))
            .collect();
        shared.dedup();
        shared.join(", ")
    })
}

/// Patterns of the same props count as one, so that moving a handler between them is no change.
fn add_rules(rules: &Rules, sort: &'static str, inventory: &mut Inventory, users: impl Fn(&Tags) -> Vec<&'static str>) {
    for pattern in &rules.patterns {
        let (name, used_by) = (name_of(pattern), users(&pattern.props));
        for (parameter, value, place) in &pattern.parameters {
            let (figures, place) = (vec![("value".to_owned(), value.to_string())], Some(place.to_string()));
            inventory.insert(
                (sort, format!("\"{name}\" {}", parameter.name())),
                Item { figures, place, used_by: used_by.clone(), digest: 0, recipe: pattern.recipe.clone().into() },
            );
        }
        for handler in &pattern.handlers {
            let item = inventory.entry((sort, format!("\"{name}\" on {}", handler.event))).or_default();
            let earlier = item.figures.pop().map(|(_, text)| text).unwrap_or_default();
            let figures = vec![("handler".to_owned(), format!("{earlier}{}\n", handler.text))];
            (item.figures, item.place, item.used_by) = (figures, Some(handler.place.to_string()), used_by.clone());
            Arc::make_mut(&mut item.recipe).add(&handler.recipe);
        }
    }
}

fn change<'a>(
    (sort, name): &'a (&'static str, String),
    before: Option<&'a Item>,
    after: Option<&'a Item>,
) -> Option<Change<'a>> {
    let [old, new] = [before, after].map(|item| item.map_or(&[][..], |item| &item.figures));
    let find = |figures: &'a [(String, String)], name: &str| {
        figures.iter().rfind(|(known, _)| known == name).map(|(_, text)| text.as_str())
    };
    let mut values: Vec<Value> = Vec::new();
    for (name, _) in old.iter().chain(new) {
        let value = Value { name, before: find(old, name), after: find(new, name) };
        if value.before != value.after && values.iter().all(|known| known.name != name) {
            values.push(value);
        }
    }
    if values.is_empty() && before.zip(after).is_some_and(|(before, after)| before.digest != after.digest) {
        values.push(Value {
            name: "bones, seats, meshes or other details",
            before: Some("some"),
            after: Some("others"),
        });
    }
    let (item, change) = match (before, after) {
        (Some(_), Some(item)) => (item, "changed"),
        (None, item) => (item?, "added"),
        (Some(item), None) => (item, "removed"),
    };
    (!values.is_empty()).then(|| Change {
        sort,
        name,
        change,
        place: item.place.clone(),
        values,
        used_by: item.used_by.clone(),
        effects: Vec::new(),
    })
}

fn describe(change: &Change) -> String {
    let mut text = format!(
        "{} {}: {}{}\n",
        change.sort,
        change.name,
        change.change,
        change.place.as_ref().map(|place| format!(", at {place}")).unwrap_or_default()
    );
    for Value { name, before, after } in
        change.values.iter().filter(|value| change.change == "changed" || value.name == "value")
    {
        let [before, after] = [before, after].map(|text| text.unwrap_or("nothing"));
        match *name {
            "handler" | "macro" => {
                let [before, after] = [before, after].map(|text| format!("{}\n", text.trim_end()));
                let lines = TextDiff::from_lines(&before, &after).unified_diff().context_radius(2).to_string();
                text.extend(
                    lines
                        .lines()
                        .skip(1)
                        .map(|line| format!("  {}\n", if line.starts_with("@@") { " ..." } else { line })),
                );
            }
            _ => {
                let [before, after] = differing(before, after);
                text += &format!("  {name}\t{before} -> {after}\n");
            }
        }
    }
    text += &describe_effects(&change.effects);
    if !change.used_by.is_empty() {
        let more = change.used_by.len().checked_sub(USERS_SHOWN + 1).map(|more| format!(" and {} more", more + 1));
        text += &format!(
            "  used by {}{}\n",
            change.used_by[..change.used_by.len().min(USERS_SHOWN)].join(", "),
            more.unwrap_or_default()
        );
    }
    text + "\n"
}

/// A line for each of the first few, with the first figure that has changed.
fn describe_effects(effects: &[Change]) -> String {
    let line = |effect: &Change| {
        let figure =
            effect.values.iter().find(|value| value.name != "handler" && effect.change == "changed").map(|value| {
                let [before, after] = differing(value.before.unwrap_or("nothing"), value.after.unwrap_or("nothing"));
                format!("\t{} {before} -> {after}", value.name)
            });
        format!("    {} {}\t{}{}\n", effect.sort, effect.name, effect.change, figure.unwrap_or_default())
    };
    let (shown, others) = effects.split_at(effects.len().min(USERS_SHOWN));
    let others = (!others.is_empty()).then(|| format!("    and {}\n", listed(others.iter().map(|effect| effect.name))));
    let title = (!effects.is_empty()).then(|| format!("  it reaches {}:\n", effects.len()));
    title.into_iter().chain(shown.iter().map(line)).chain(others).collect()
}

/// Of two lists, such as a table's points, leaves out what both begin and end with.
fn differing(before: &str, after: &str) -> [String; 2] {
    let [a, b] = [before, after].map(|list| list.split(", ").collect::<Vec<_>>());
    let spare = a.len().min(b.len()) - 1;
    let head = a.iter().zip(&b).take(spare).take_while(|(a, b)| a == b).count();
    let tail = a.iter().rev().zip(b.iter().rev()).take(spare - head).take_while(|(a, b)| a == b).count();
    let dots = |count: usize| (count > 0).then_some("...");
    [a, b].map(|list| {
        dots(head)
            .into_iter()
            .chain(list[head..list.len() - tail].iter().copied())
            .chain(dots(tail))
            .collect::<Vec<_>>()
            .join(", ")
    })
}
