//! Turning knobs, and finding those that turn nothing.

use std::sync::Arc;

use brisance_rules::compile::{Parameter, Pattern, Rules};
use brisance_rules::sdl::Override;
use brisance_rules::source::{Diagnostic, Diagnostics, Place, did_you_mean, listed};
use brisance_rules::vocabulary::Dialect;
use brisance_rules::{Symbol, Tags};

use super::{Blueprint, Loaded};
use crate::model::{
    ArmorFigure, ArmorKnob, ArmorLaw, HitPointsKnob, Kinds, Knob, PenetrationKnob, Placement, Settings, Target,
    word_matches,
};
use brisance_rules::vocabulary::JointName;

/// Where a knob's value would be written and what; or else why it turns nothing, and some help.
type Site = Result<(Option<Place>, String), (String, Option<String>)>;

/// A knob in use.
#[derive(Clone)]
pub struct Turned {
    pub knob: Knob,
    /// For a macro's knob: what the reader pastes in, and where it has done so.
    pub(super) replacement: Option<Override>,
}

impl Turned {
    pub fn new(knob: Knob) -> Self {
        let replacement = match &knob.target {
            Target::Macro { name, argument } => Some(Override::new(name, argument.as_deref(), &knob.value)),
            _ => None,
        };
        Self { knob, replacement }
    }

    /// Lets a placed name stand for its kind. `placed` has each name with its kind.
    pub(super) fn resolve(&mut self, placed: &[(Symbol, Symbol)], rules: &Rules) {
        match &mut self.knob.target {
            Target::Armor(ArmorKnob { kinds, .. }) | Target::HitPoints(HitPointsKnob { kinds, .. }) => {
                kinds.resolve(placed)
            }
            Target::Joint(knob) => knob.is_placed = placed.iter().any(|&(name, kind)| knob.is_for(name, kind)),
            Target::Parameter { props, .. } if !rules.patterns.iter().any(|pattern| is_named(pattern, props)) => {
                if let Some(&(_, kind)) = placed.iter().find(|(name, _)| props.is_only(*name)) {
                    *props = Tags::from_iter([kind]);
                }
            }
            _ => {}
        }
    }

    /// Gives the placements that a joint's knob names its angle.
    pub fn set_joint(&self, placements: &mut [Placement]) {
        let Target::Joint(knob) = &self.knob.target else { return };
        for placement in placements.iter_mut().filter(|placement| knob.is_for(placement.name, placement.kind)) {
            placement.joints.retain(|(joint, ..)| *joint != knob.joint);
            placement.joints.push((knob.joint, knob.angle, placement.place.clone()));
        }
    }

    pub fn set_setting(&self, settings: &mut Settings) {
        match self.knob.target {
            Target::BlastModel(model) => settings.blast_model = Some(model),
            Target::CornerFactor(factor) => settings.corner_factor = factor,
            _ => {}
        }
    }

    pub(super) fn set_parameter(&self, rules: [&mut Rules; 2]) {
        let Target::Parameter { props, parameter, value } = &self.knob.target else { return };
        for pattern in
            rules.into_iter().flat_map(|rules| &mut rules.patterns).filter(|pattern| is_named(pattern, props))
        {
            let place = written_at(pattern, *parameter).unwrap_or(&pattern.place).clone();
            pattern.parameters.push((*parameter, *value, place));
        }
    }
}

fn is_named(pattern: &Pattern, props: &Tags) -> bool {
    let name = Tags::parse(pattern.name.as_str());
    name.len() == props.len() && name.contains_all(props)
}

fn written_at(pattern: &Pattern, parameter: Parameter) -> Option<&Place> {
    pattern.parameters.iter().rfind(|(known, ..)| *known == parameter).map(|(.., place)| place)
}

impl Loaded {
    /// Reports each knob that names nothing, or that the dialect ignores. With `reads_all`, a macro
    /// that hasn't been met is first looked for in every kind and item.
    pub fn check_knobs(&self, reads_all: bool, diagnostics: &mut Diagnostics) {
        for turned in &self.knobs {
            if reads_all && turned.replacement.as_ref().is_some_and(|replacement| replacement.replaced().is_empty()) {
                self.catalog.check_resources(&mut Diagnostics::default());
            }
            diagnostics.accept(self.site(turned));
        }
    }

    /// Where a knob's value would be written, and what would be written there.
    pub fn site(&self, turned: &Turned) -> Result<(Option<Place>, String), Diagnostic> {
        let Knob { name, value, target } = &turned.knob;
        let refuse = |why: String, help| Diagnostic::error("bad-knob", format!("the knob `{name}` {why}")).help(help);
        match target {
            Target::Macro { name: wanted, argument } => {
                let replacement = turned.replacement.as_ref().expect("a macro's knob has one");
                let line = match argument {
                    None => format!("(define \"{wanted}\" {value})"),
                    Some(index) if index.parse::<usize>().is_ok() => {
                        format!("{value} as argument {index} of (\"{wanted}\" args ...)")
                    }
                    Some(key) => format!("{key}({value})"),
                };
                let (replaced, mut others) = (replacement.replaced(), replacement.alternatives());
                others.sort();
                others.dedup();
                let all = || {
                    (argument.is_some() && (1..=12).contains(&others.len()))
                        .then(|| format!("there are: {}", others.join(", ")))
                };
                let help = || did_you_mean(name, &others).or_else(all);
                let why = if argument.is_some() {
                    "names no argument of a macro that is called"
                } else {
                    "names no macro that is defined"
                };
                replaced.last().map(|place| (Some(place.clone()), line)).ok_or_else(|| refuse(why.to_owned(), help()))
            }
            Target::Parameter { props, parameter, .. } => {
                if parameter.is_ignored_by(self.rules.dialect) {
                    let help = format!(
                        "cover is tuned there by `{0}.*.thickness` or `{0}.*.blast_threshold`, with the kind's name",
                        props.to_string().replace(' ', "+")
                    );
                    return Err(refuse(format!("has no effect in the `{}` dialect", self.rules.dialect), Some(help)));
                }
                let patterns = || self.rules.patterns.iter().chain(&self.terrain_rules.patterns);
                let spelt =
                    |pattern: &Pattern| format!("{}.{}", pattern.name.as_str().replace(' ', "+"), parameter.name());
                let pattern = patterns().rfind(|pattern| is_named(pattern, props));
                let pattern = pattern
                    .ok_or_else(|| refuse("names no pattern".to_owned(), did_you_mean(name, patterns().map(spelt))))?;
                Ok((written_at(pattern, *parameter).cloned(), format!("{{{} {value}}}", parameter.name())))
            }
            Target::BlastModel(_) | Target::CornerFactor(_) => Ok((None, format!("{{{name} {value}}}"))),
            Target::Joint(knob) if !knob.is_placed => {
                Err(refuse("names nothing that the scenario places".to_owned(), None))
            }
            Target::Joint(knob) => {
                let word = match knob.joint {
                    JointName::Turret => "turret".to_owned(),
                    JointName::Gun => "gun".to_owned(),
                    JointName::Bone(bone) => format!("turn \"{bone}\""),
                };
                Ok((None, format!("{{{word} {value}}} in the `place` of \"{}\"", knob.placed)))
            }
            Target::Armor(knob) => self.armor_site(knob, value).map_err(|(why, help)| refuse(why, help)),
            Target::HitPoints(knob) => self.hit_points_site(knob).map_err(|(why, help)| refuse(why, help)),
            Target::Penetration(knob) => self.penetration_site(knob).map_err(|(why, help)| refuse(why, help)),
        }
    }

    /// The usable ones among `kinds`, each read only when its turn comes.
    fn blueprints_of<'a>(&'a self, kinds: &'a Kinds) -> impl Iterator<Item = Arc<Blueprint>> + 'a {
        let names = kinds.of_placed.iter().chain(self.catalog.kind_names()).filter(|&name| kinds.contains(name));
        names.filter_map(|name| self.blueprint(name).value.clone())
    }

    fn nearest_kind(&self, kinds: &Kinds) -> Option<String> {
        did_you_mean(&kinds.pattern.to_string(), self.catalog.kind_names().into_iter().map(Symbol::as_str))
    }

    fn hit_points_site(&self, knob: &HitPointsKnob) -> Site {
        if self.rules.dialect == Dialect::As2 {
            return Err((
                "has no effect in the `as2` dialect".into(),
                Some("its components have no hit points".into()),
            ));
        }
        let mut known = Tags::default();
        for blueprint in self.blueprints_of(&knob.kinds) {
            let components = &blueprint.kind.components;
            if let Some(component) =
                components.iter().find(|component| word_matches(knob.components.as_str(), component.name.folded()))
            {
                let toughness = component.toughness;
                let health = format!("{{health {{hp {}}} {{hp_broken {}}}}}", knob.value, toughness.until_destroyed);
                let factor = format!("{{armor_damage_modifier {}}}", toughness.pierce_factor);
                return Ok((
                    blueprint.kind.place.clone(),
                    format!("{{perks {{component \"{}\" {health} {factor}}}}}", component.name),
                ));
            }
            known.extend(components.iter().map(|component| component.name));
        }
        if known.is_empty() {
            return Err(("names no kind that has components".into(), self.nearest_kind(&knob.kinds)));
        }
        let help = did_you_mean(&knob.components.to_string(), known.iter().map(Symbol::as_str));
        Err(("names no component".into(), help.or_else(|| Some(format!("there are: {}", listed(known.iter()))))))
    }

    fn penetration_site(&self, knob: &PenetrationKnob) -> Site {
        let rounds = self.arsenal(|name| word_matches(knob.weapons.as_str(), name.folded()));
        if rounds.is_empty() {
            return Err((
                "names no weapon or round".into(),
                did_you_mean(&knob.weapons.to_string(), self.catalog.round_names()),
            ));
        }
        let Some((name, round)) = rounds.iter().find(|(name, round)| knob.is_for(name.name, round)) else {
            let all = listed(rounds.iter().filter_map(|(name, _)| name.ammo.as_ref()));
            return Err((
                "names no ammunition of that weapon".into(),
                (!all.is_empty()).then(|| format!("it fires: {all}")),
            ));
        };
        let points = round.penetration.iter().flat_map(|table| table.points());
        let rows: String = points.map(|[metres, millimetres]| format!(" {{{metres} {millimetres}}}")).collect();
        let line = match &name.ammo {
            _ if self.catalog.has_round(name.name) => format!("{{penetration{rows}}}"),
            Some(ammo) => format!("{{parameters \"{ammo}\" {{projectileDamageTable{rows}}}}}"),
            None => format!("{{projectileDamageTable{rows}}}"),
        };
        Ok((round.recipe.place.clone(), line))
    }

    fn armor_site(&self, knob: &ArmorKnob, value: &str) -> Site {
        let instead = match (knob.figure, self.laws.armor) {
            (ArmorFigure::BlastThreshold | ArmorFigure::BlastDurability, ArmorLaw::Absorbs) => {
                Some("PATTERN.blast_absorption")
            }
            (ArmorFigure::BlastDurability, ArmorLaw::Yields) => Some("KIND.VOLUME.blast_threshold"),
            _ => None,
        };
        if let Some(instead) = instead {
            return Err((
                format!("has no effect in the `{}` dialect", self.rules.dialect),
                Some(format!("cover is tuned there by `{instead}`")),
            ));
        }
        let mut volumes = Vec::new();
        for blueprint in self.blueprints_of(&knob.kinds) {
            let kind = &blueprint.kind;
            if kind.volumes.iter().any(|volume| word_matches(knob.volumes.as_str(), volume.name.folded())) {
                let figure = match knob.figure {
                    ArmorFigure::Thickness(None) => format!("{{thickness {value}}}"),
                    ArmorFigure::Thickness(Some(side)) => {
                        return Ok((
                            kind.place.clone(),
                            format!("{{volume \"{}\" {{thickness {{{} {value}}}}}}}", knob.volumes, side.name()),
                        ));
                    }
                    ArmorFigure::BlastThreshold => format!("{{threshold {{blast {{value {value}}}}}}}"),
                    ArmorFigure::BlastDurability => format!("{{durability {{blast {{value {value}}}}}}}"),
                };
                let covers = |setting: &&crate::model::ArmorSetting| {
                    kind.volumes.iter().any(|v| {
                        word_matches(knob.volumes.as_str(), v.name.folded()) && setting.covers(v.name.folded())
                    })
                };
                let line = match kind.outfit.armor.iter().find(covers) {
                    Some(setting) => format!("{{armor {{setting \"{}\" {figure}}}}}", setting.name),
                    None => format!("{{armor {{setting \"tuned\" {{volumes \"{}\"}} {figure}}}}}", knob.volumes),
                };
                return Ok((kind.place.clone(), line));
            }
            volumes.extend(kind.volumes.iter().map(|volume| volume.name.folded()));
        }
        Err(match volumes.is_empty() {
            true => ("names no kind that has volumes".to_owned(), self.nearest_kind(&knob.kinds)),
            false => (
                "names no volume".to_owned(),
                did_you_mean(&knob.volumes.to_string(), &volumes)
                    .or_else(|| Some(format!("there are: {}", volumes.join(", ")))),
            ),
        })
    }
}
