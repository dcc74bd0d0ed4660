//! Which knobs can bear on a scenario, and where they stand.
//!
//! ```
//! let text = r#"{scenario (define "gap" 3) {place "bags" "sandbags" {position ("gap") 0 0}}}"#;
//! let knobs = brisance::study::knobs::list(&brisance::Scenario::parse("a.scn", text, &Default::default())?);
//! assert!(knobs.iter().any(|knob| knob.name == "gap" && knob.value == "3"));
//! assert!(knobs.iter().any(|knob| knob.name == "sandbag.blast_absorption"));
//! # Ok::<(), brisance::Error>(())
//! ```

use brisance_rules::compile::{Parameter, Pattern};
use brisance_rules::sdl::{Macro, parse_number, scan};
use brisance_rules::vocabulary::{Action, Dialect, JointName, RoundName, Side};
use rustc_hash::FxHashSet;

use super::Scenario;
use crate::content::Loaded;
use crate::model::{BlastModel, Kind, Knob, Placement};

/// A knob, with the value that the files give it.
#[derive(Clone, Debug)]
pub struct KnobEntry {
    /// As `--set` takes it.
    pub name: String,
    pub value: String,
    pub sort: Sort,
    /// What it can't go beyond. Most knobs have no such bounds.
    pub bounds: Option<[f32; 2]>,
}

/// What a knob sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sort {
    /// A macro that stands for one number.
    Macro,
    /// A pattern's parameter that says what a thing stands up to.
    Resistance,
    Penetration,
    Joint,
    Setting,
    HitPoints,
    Thickness,
    /// A pattern's friction or restitution.
    Surface,
}

/// Those of the scenario, of the kinds that it places and of the rounds that it fires, by their sorts. The macros of the
/// rules are among them if it was loaded `annotated`.
pub fn list(scenario: &Scenario) -> Vec<KnobEntry> {
    let (content, script) = (&*scenario.content.0, &*scenario.script);
    let mut entries: Vec<_> = scenario.macros.iter().filter_map(of_macro).collect();
    let mut seen = FxHashSet::default();
    for placement in &script.placements {
        let Some(blueprint) = content.blueprint(placement.kind).value.clone() else { continue };
        entries.extend(of_joints(placement, &blueprint.kind));
        if seen.insert(placement.kind) {
            entries.extend(of_kind(&blueprint.kind, content));
        }
    }
    let fired = script.program.actions().iter().filter_map(|action| match action {
        Action::Shoot(shoot) => Some(&shoot.round),
        _ => None,
    });
    entries.extend(fired.filter_map(|name| of_round(name, content)));
    let is_wave = script.settings.blast_model.unwrap_or(content.blast_model) == BlastModel::Wave;
    entries.push(KnobEntry::new(Sort::Setting, "blast_model".to_owned(), if is_wave { "wave" } else { "line" }));
    let corners = KnobEntry::new(Sort::Setting, "corner_factor".to_owned(), script.settings.corner_factor);
    entries.push(KnobEntry { bounds: Some([0.0, 1.0]), ..corners });

    let mut seen = FxHashSet::default();
    // A name with a dot in it can't be part of a knob's.
    entries.retain(|entry| Knob::new(&entry.name, &entry.value).is_ok() && seen.insert(entry.name.to_lowercase()));
    entries.sort_by_key(|entry| entry.sort);
    entries
}

impl KnobEntry {
    fn new(sort: Sort, name: String, value: impl ToString) -> Self {
        Self { name, value: value.to_string(), sort, bounds: None }
    }
}

fn of_macro(Macro { name, place, .. }: &Macro) -> Option<KnobEntry> {
    match scan(place.text())[..] {
        [_, (_, body, _)] if parse_number(body).is_some() => Some(KnobEntry::new(Sort::Macro, name.clone(), body)),
        _ => None,
    }
}

fn of_kind(kind: &Kind, content: &Loaded) -> Vec<KnobEntry> {
    let patterns: Vec<&Pattern> = content.rules.matching(&kind.props).collect();
    let handlers = patterns.iter().flat_map(|pattern| &pattern.handlers).map(|handler| &handler.recipe);
    let recipes = handlers.chain(patterns.iter().map(|pattern| &pattern.recipe)).chain([&*kind.recipe]);
    let mut entries: Vec<_> = recipes.flat_map(|recipe| &recipe.macros).filter_map(of_macro).collect();

    let dialect = content.rules.dialect;
    for parameter in Parameter::ALL.into_iter().filter(|parameter| !parameter.is_ignored_by(dialect)) {
        entries.extend(parameter.last_word(&patterns).map(|(pattern, value, _)| {
            let name = format!("{}.{}", pattern.name.as_str().replace(' ', "+"), parameter.name());
            let is_surface = matches!(parameter, Parameter::Friction | Parameter::Restitution);
            let entry = KnobEntry::new(if is_surface { Sort::Surface } else { Sort::Resistance }, name, value);
            KnobEntry { bounds: (parameter == Parameter::Restitution).then_some([0.0, 1.0]), ..entry }
        }));
    }
    for component in kind.components.iter().filter(|_| dialect != Dialect::As2) {
        let name = format!("{}.{}.hit_points", kind.name, component.name);
        entries.push(KnobEntry::new(Sort::HitPoints, name, component.toughness.until_broken));
    }
    for volume in kind.plates() {
        let (sides, name) = (volume.traits.armor.thickness, format!("{}.{}.thickness", kind.name, volume.name));
        if sides != [sides[0]; 6] {
            let of_side = |side: Side| (format!("{name}.{}", side.name()), sides[side as usize]);
            entries.extend(Side::ALL.map(of_side).map(|(name, value)| KnobEntry::new(Sort::Thickness, name, value)));
        } else if sides[0] > 0.0 {
            entries.push(KnobEntry::new(Sort::Thickness, name, sides[0]));
        }
    }
    entries
}

fn of_joints(placement: &Placement, kind: &Kind) -> impl Iterator<Item = KnobEntry> {
    [(JointName::Turret, "turret"), (JointName::Gun, "gun")].into_iter().filter_map(|(joint, word)| {
        let bounds = kind.skeleton().limits(kind.skeleton().find(joint)?);
        let angle = placement.joints.iter().rfind(|(known, ..)| *known == joint).map_or(0.0, |(_, angle, _)| *angle);
        let entry = KnobEntry::new(Sort::Joint, format!("{}.{word}", placement.name), angle);
        Some(KnobEntry { bounds: Some(bounds), ..entry })
    })
}

fn of_round(name: &RoundName, content: &Loaded) -> Option<KnobEntry> {
    let penetration = content.round(name).value.as_ref()?.penetration_at(0.0);
    let ammo = name.ammo.as_ref().map(|tags| format!(".{}", tags.to_string().replace(' ', "+"))).unwrap_or_default();
    Some(KnobEntry::new(Sort::Penetration, format!("{}{ammo}.penetration", name.name), penetration))
}
