//! What a user writes to keep a knob's value.

use std::path::Path;

use brisance_rules::Tags;
use brisance_rules::compile::{Parameter, Pattern};
use brisance_rules::sdl::{Node, Reader, Tree};
use brisance_rules::source::{Diagnostics, File, Place};

use super::Scenario;
use crate::content::Loaded;
use crate::formats::library;
use crate::model::{ArmorFigure, ArmorKnob, Knob, Target, word_matches};

pub enum Paste {
    /// In place of what the user's own file has there.
    Line { text: String, place: Option<Place> },
    /// At the end of the scenario, since the value stands in a file that can't be edited.
    Block(String),
    /// No block can stand in for it: the knob has to be set in each call.
    Option,
}

/// `scenario` has been loaded with that knob.
pub fn paste(scenario: &Scenario, knob: &str) -> Paste {
    let content = &*scenario.content.0;
    let Some(turned) = content.knobs.iter().find(|turned| turned.knob.name == knob) else { return Paste::Option };
    let Ok((place, text)) = content.site(turned) else { return Paste::Option };
    let Knob { value, target, .. } = &turned.knob;
    let is_bundled = place.as_ref().is_some_and(is_in_library);
    let is_packed = place.as_ref().is_some_and(|place| Path::new(place.file()).ancestors().skip(1).any(Path::is_file));
    let block = match target {
        Target::Parameter { props, parameter, .. } if is_bundled || is_packed => {
            // A scenario that has patterns gets the library only if it asks for it.
            Some(if is_bundled { "{library}\n" } else { "" }.to_owned() + &patterns(content, props, *parameter))
        }
        Target::Armor(armor) if is_bundled => armored_kinds(content, armor, value, &text),
        Target::Macro { .. } if is_bundled => changed_kinds(content),
        // The text is for the first that the knob names, which with a wildcard isn't all.
        Target::HitPoints(_) | Target::Penetration(_) if is_bundled && knob.contains('*') => None,
        Target::HitPoints(_) | Target::Penetration(_) if is_bundled => {
            place.and_then(|place| definition_with(content, &place, &text))
        }
        _ => return Paste::Line { text, place },
    };
    block.map_or(Paste::Option, Paste::Block)
}

fn is_in_library(place: &Place) -> bool {
    place.file().starts_with("<library>")
}

/// The pattern with its new value. Those that overruled it for some kind follow, so that they still do.
fn patterns(content: &Loaded, props: &Tags, parameter: Parameter) -> String {
    let is_named = |pattern: &Pattern| pattern.props.len() == props.len() && pattern.props.contains_all(props);
    let is_terrain = !content.rules.patterns.iter().any(is_named);
    let (key, rules) = if is_terrain { ("terrains", &content.terrain_rules) } else { ("patterns", &content.rules) };
    let mut kinds = content.catalog.all_kinds(true);
    kinds.retain(|(kind, _)| kind.props.contains_all(props));
    let shares_a_kind = |pattern: &&Pattern| kinds.iter().any(|(kind, _)| kind.props.contains_all(&pattern.props));
    let (own, later) = rules.patterns.split_at(rules.patterns.iter().rposition(is_named).map_or(0, |last| last + 1));
    let line = |pattern: &Pattern| {
        let (_, value, _) = pattern.parameters.iter().rfind(|(known, ..)| *known == parameter)?;
        Some(format!("{{\"{}\" {{{} {value}}}}}", pattern.name, parameter.name()))
    };
    let lines: Vec<_> = own.last().into_iter().chain(later.iter().filter(shares_a_kind)).filter_map(line).collect();
    format!("{{{key} {}}}", lines.join("\n  "))
}

fn read(reader: &Reader, path: &str) -> Option<Tree> {
    reader.read(&File::resource(path), &mut Diagnostics::default()).ok()
}

/// A block with more at its end, where it overrules what stands before.
fn extended(block: Node, addition: &str) -> String {
    let text = block.pretty();
    format!("{}\n  {addition}}}", &text[..text.len() - 1])
}

/// The library's kind or round that is defined at `place`, whole, with `addition`.
fn definition_with(content: &Loaded, place: &Place, addition: &str) -> Option<String> {
    let tree = read(&library::reader(content.catalog.reader()), "set/entities.set")?;
    let found: Vec<_> = tree.roots().filter(|root| root.place().to_string() == place.to_string()).collect();
    // A macro may define several in one place.
    if let [block] = found[..] { Some(extended(block, addition)) } else { None }
}

/// The library's kinds that the knob names, whole, each with the new figure at its end.
fn armored_kinds(content: &Loaded, knob: &ArmorKnob, value: &str, setting: &str) -> Option<String> {
    let tree = read(&library::reader(content.catalog.reader()), "set/entities.set")?;
    let name = |block: Node| block.rest().next().map_or("", |name| name.symbol().folded());
    let whole = |kind: Node| {
        let volumes =
            kind.rest().keyed("volume").map(name).filter(|volume| word_matches(knob.volumes.as_str(), volume));
        let figure = |volume| match knob.figure {
            ArmorFigure::Thickness(None) => format!("{{volume \"{volume}\" {{thickness {value}}}}}"),
            ArmorFigure::Thickness(Some(side)) => {
                format!("{{volume \"{volume}\" {{thickness {{{} {value}}}}}}}", side.name())
            }
            ArmorFigure::BlastThreshold | ArmorFigure::BlastDurability => setting.to_owned(),
        };
        let mut figures: Vec<_> = volumes.map(figure).collect();
        figures.dedup();
        (!figures.is_empty()).then(|| extended(kind, &figures.join("\n  ")))
    };
    let kinds = tree.roots().keyed("entity").filter(|&kind| knob.kinds.contains(name(kind).into()));
    kinds.filter_map(whole).reduce(|all, next| format!("{all}\n{next}"))
}

/// The library's kinds and rounds that a macro's knob changes, unless it changes rules too.
fn changed_kinds(content: &Loaded) -> Option<String> {
    let turned = library::reader(content.catalog.reader());
    let plain = Reader { overrides: Vec::new(), ..turned.clone() };
    let changes = |path| {
        let (now, before) = (read(&turned, path)?, read(&plain, path)?);
        let pairs = now.roots().map(Node::pretty).zip(before.roots().map(Node::pretty));
        Some(pairs.filter(|(now, before)| now != before).map(|(now, _)| now).collect::<Vec<_>>())
    };
    let kinds = changes("set/entities.set")?;
    (changes("set/interaction.set")?.is_empty() && !kinds.is_empty()).then(|| kinds.join("\n"))
}
