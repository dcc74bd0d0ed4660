//! The lints, with those that need to know the kinds of entity.

use brisance_rules::compile::Pattern;
use brisance_rules::lint::{self, Subject, own_code};
use brisance_rules::source::{Diagnostic, Place, did_you_mean};
use brisance_rules::vm::{Address, Program};
use brisance_rules::vocabulary::{Action, Condition, Dialect, Event};
use brisance_rules::{Symbol, Tags};

use crate::content::{Loaded, bare_hull};
use crate::formats::library;
use crate::model::{Class, Kind, Script};

/// A part of an entity that a word names.
enum Part {
    Volume(Tags),
    Component(Tags),
    Bone(Symbol),
}

/// `with_games` also reads every kind that a game's resources define.
pub fn lint(content: &Loaded, script: Option<&Script>, with_games: bool) -> Vec<Diagnostic> {
    // One that lacks a file may lack any part.
    let whole =
        content.catalog.all_kinds(with_games).into_iter().filter_map(|(kind, is_whole)| is_whole.then_some(kind));
    let (kinds, no_script): (Vec<_>, _) = (whole.collect(), Script::default());
    let commands = content
        .messages(script.unwrap_or(&no_script))
        .flat_map(|message| [Some(message.command), message.enclosed().ok().map(|inner| inner.command)]);
    let names = commands.flatten().map(|command| command.to_string()).chain(kinds.iter().flat_map(scripts_of));
    let subject = Subject {
        entities: &content.rules,
        terrains: &content.terrain_rules,
        timeline: script.map(|script| (&*script.program, script.queries().collect())),
        sent: names.map(|name| Event::custom(&name)).collect(),
        kinds: kinds.iter().map(|kind| &kind.props).collect(),
    };
    let mut warnings = lint::lint(&subject);
    warnings.extend(content.rules.patterns.iter().flat_map(|pattern| unknown_parts(pattern, content, &kinds)));
    warnings.extend(kinds.iter().flat_map(bare_armor));
    // Whoever uses a part of the library needn't hear of the rest.
    warnings.retain(|warning| !library::holds(warning));
    warnings
}

/// The events that a logic object raises on itself.
fn scripts_of(kind: &Kind) -> Vec<String> {
    match kind.class() {
        Some(Class::Trigger(trigger)) => trigger.script.iter().map(Symbol::to_string).collect(),
        Some(Class::Cutscene(cutscene)) => cutscene.script.iter().map(Symbol::to_string).collect(),
        Some(Class::Usable(usable)) => usable
            .script
            .iter()
            .flat_map(|script| (0..=usable.last_state.min(99)).map(move |state| format!("{script}_S{state}")))
            .collect(),
        _ => Vec::new(),
    }
}

/// A game's general patterns try every part that any of its models has, and few users have all of those. So there, only
/// a pattern that names its kind is judged.
fn unknown_parts(pattern: &Pattern, content: &Loaded, kinds: &[Kind]) -> Vec<Diagnostic> {
    let (program, is_classic) = (&content.rules.program, content.rules.dialect == Dialect::Classic);
    let fitting: Vec<_> =
        kinds.iter().filter(|kind| kind.props.contains_all(&pattern.props) && !pattern.props.is_empty()).collect();
    let is_judged = |kind: &&Kind| !kind.volumes.is_empty() && (is_classic || pattern.props.contains(kind.name));
    let Some(first) = fitting.iter().copied().find(is_judged) else { return Vec::new() };
    let code = pattern.handlers.iter().flat_map(|handler| own_code(program, handler.code.clone()));
    let warning = |address| {
        let part = Part::named_at(program, address).filter(|part| !fitting.iter().any(|kind| part.is_in(kind)))?;
        let (what, name, known): (_, _, Vec<_>) = match part {
            Part::Volume(tags) => (
                "volume",
                tags.to_string(),
                first.volumes.iter().flat_map(|volume| volume.traits.tags.iter()).collect(),
            ),
            Part::Component(tags) => (
                "component",
                tags.to_string(),
                first.components.iter().flat_map(|component| component.tags.iter()).collect(),
            ),
            Part::Bone(name) => ("bone", name.to_string(), first.bones.iter().map(|bone| bone.name).collect()),
        };
        let help = did_you_mean(&name, known.into_iter().map(Symbol::as_str))
            .unwrap_or_else(|| format!("it applies to `{}`", first.name));
        let message = format!("no entity that this applies to has the {what} \"{name}\"");
        Some(Diagnostic::warning("unknown-part", message).at(program.place(address).clone()).help(help))
    };
    code.filter_map(warning).collect()
}

impl Part {
    fn named_at(program: &Program, address: Address) -> Option<Self> {
        Some(match (program.condition(address), program.action(address)) {
            (Some(Condition::Volume(tags)), _) => Self::Volume(tags),
            (Some(Condition::Component(tags) | Condition::Components { tags: Some(tags), .. }), _) => {
                Self::Component(tags)
            }
            (
                _,
                Some(
                    Action::Volumes { tags: Some(tags), .. }
                    | Action::Detach(Some(tags))
                    | Action::ForEachVolume { tags, .. },
                ),
            ) => Self::Volume(tags.clone()),
            (_, Some(Action::Components { tags: Some(tags), .. })) => Self::Component(tags.clone()),
            (_, Some(Action::Bone { name: bone, .. } | Action::Blastwave { bone, .. })) => Self::Bone((*bone)?),
            (_, Some(Action::Tear(tear))) => Self::Bone(tear.bone?),
            (_, Some(Action::Spawn(spawn))) => Self::Bone(spawn.bone?),
            _ => return None,
        })
    }

    fn is_in(&self, kind: &Kind) -> bool {
        match self {
            Self::Volume(tags) => {
                tags.is_empty() || kind.volumes.iter().any(|volume| volume.traits.tags.contains_all(tags))
            }
            Self::Component(tags) => {
                tags.is_empty() || kind.components.iter().any(|component| component.tags.contains_all(tags))
            }
            Self::Bone(name) => name.is_empty() || kind.bone(*name).is_some(),
        }
    }
}

/// A 0 that is written, or a game's vehicle that has been given nothing.
fn bare_armor(kind: &Kind) -> Vec<Diagnostic> {
    let warning = |place: &Place| {
        let help = "any round goes through it, and in the later games any blast".to_owned();
        Diagnostic::warning("no-armor", "this armour is 0 mm thick").at(place.clone()).help(help)
    };
    kind.bare_armor.iter().map(warning).chain(bare_hull(kind)).collect()
}
