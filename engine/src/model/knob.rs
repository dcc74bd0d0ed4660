//! Knobs: single values changed without editing a file.

use std::fmt;
use std::str::FromStr;

use brisance_rules::compile::Parameter;
use brisance_rules::sdl::parse_number;
use brisance_rules::source::{decimal_comma, did_you_mean};
use brisance_rules::vocabulary::JointName;
use brisance_rules::vocabulary::Side;
use brisance_rules::{Symbol, Tags};

use super::word_matches;

use super::{Kind, Rating, Round};

/// A knob with its setting, written `NAME=VALUE`.
#[derive(Clone, Debug)]
pub struct Knob {
    pub name: String,
    pub value: String,
    pub target: Target,
}

#[derive(Clone, Debug)]
pub enum Target {
    /// A macro's body, or one argument in every call of it.
    Macro {
        name: String,
        argument: Option<String>,
    },
    Parameter {
        props: Tags,
        parameter: Parameter,
        value: f32,
    },
    Armor(ArmorKnob),
    HitPoints(HitPointsKnob),
    Penetration(PenetrationKnob),
    Joint(JointKnob),
    BlastModel(super::BlastModel),
    CornerFactor(f32),
}

/// The angle that placed entities start with.
#[derive(Clone, Debug)]
pub struct JointKnob {
    /// It matches the name of a placement, or of its kind.
    pub placed: Symbol,
    pub joint: JointName,
    pub angle: f32,
    /// Whether the scenario places any such thing.
    pub is_placed: bool,
}

/// The kinds that a knob names.
#[derive(Clone, Debug)]
pub struct Kinds {
    pub pattern: Symbol,
    /// The kinds of the placed entities that the pattern names.
    pub of_placed: Tags,
}

#[derive(Clone, Debug)]
pub struct HitPointsKnob {
    pub kinds: Kinds,
    pub components: Symbol,
    pub value: f32,
}

#[derive(Clone, Debug)]
pub struct PenetrationKnob {
    pub weapons: Symbol,
    /// It is for the rounds that have all of these.
    pub ammo: Tags,
    pub value: f32,
}

#[derive(Clone, Debug)]
pub struct ArmorKnob {
    pub kinds: Kinds,
    pub volumes: Symbol,
    pub figure: ArmorFigure,
    pub value: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArmorFigure {
    Thickness(Option<Side>),
    BlastThreshold,
    BlastDurability,
}

impl Knob {
    pub fn new(name: &str, value: &str) -> Result<Self, String> {
        let number = || match parse_number(value) {
            Some(number) if number >= 0.0 => Ok(number as f32),
            _ if let Some(hint) = decimal_comma(value) => Err(format!("for the knob `{name}`, {hint}")),
            _ => Err(format!("the knob `{name}` takes a number of 0 or more, and `{value}` is none")),
        };
        let lower = name.to_lowercase();
        let armor = |kinds, volumes, figure| {
            let (kinds, volumes) = (Kinds::new(kinds), Symbol::new(volumes));
            number().map(|value| Target::Armor(ArmorKnob { kinds, volumes, figure, value }))
        };
        let joint = |placed, joint| {
            let refusal = || decimal_comma(value).unwrap_or_else(|| format!("`{value}` is no angle"));
            let angle = parse_number(value).ok_or_else(|| format!("for the knob `{name}`, {}", refusal()))? as f32;
            Ok::<_, String>(Target::Joint(JointKnob { placed: Symbol::new(placed), joint, angle, is_placed: false }))
        };
        let target = match (name.split_once(':'), &*lower.split('.').collect::<Vec<_>>()) {
            (_, [""]) => return Err("a knob's name is missing".to_owned()),
            (Some((name, argument)), _) => Target::Macro { name: name.to_owned(), argument: Some(argument.to_owned()) },
            (_, ["blast_model"]) => Target::BlastModel(
                super::BlastModel::named(value)
                    .ok_or_else(|| format!("the knob `{name}` is `line` or `wave`, and not `{value}`"))?,
            ),
            (_, ["corner_factor"]) if number()? > 1.0 => return Err(format!("the knob `{name}` lies between 0 and 1")),
            (_, ["corner_factor"]) => Target::CornerFactor(number()?),
            (_, [_]) => Target::Macro { name: name.to_owned(), argument: None },
            (_, [props, word]) if let Some(parameter) = Parameter::named(word) => {
                parameter.check(number()?)?;
                Target::Parameter {
                    props: props.split(['+', ' ']).map(Symbol::new).collect(),
                    parameter,
                    value: number()?,
                }
            }
            (_, [placed, "turret"]) => joint(placed, JointName::Turret)?,
            (_, [placed, "gun"]) => joint(placed, JointName::Gun)?,
            (_, [placed, bone, "turn"]) => joint(placed, JointName::Bone(Symbol::new(bone)))?,
            (_, [kinds, volumes, "thickness"]) => armor(kinds, volumes, ArmorFigure::Thickness(None))?,
            (_, [kinds, volumes, "thickness", side]) if let Some(side) = Side::named(side) => {
                armor(kinds, volumes, ArmorFigure::Thickness(Some(side)))?
            }
            (_, [kinds, volumes, "blast_threshold"]) => armor(kinds, volumes, ArmorFigure::BlastThreshold)?,
            (_, [kinds, volumes, "blast_durability"]) => armor(kinds, volumes, ArmorFigure::BlastDurability)?,
            (_, [kinds, components, "hit_points" | "hp"]) => Target::HitPoints(HitPointsKnob {
                kinds: Kinds::new(kinds),
                components: Symbol::new(components),
                value: number()?,
            }),
            (_, [weapons, ammo @ .., "penetration"]) => Target::Penetration(PenetrationKnob {
                weapons: Symbol::new(weapons),
                ammo: ammo.iter().flat_map(|words| words.split(['+', ' '])).map(Symbol::new).collect(),
                value: number()?,
            }),
            (_, parts) => return Err(Self::misspelt(name, parts.last().copied().unwrap_or_default())),
        };
        Ok(Self { name: name.to_owned(), value: value.to_owned(), target })
    }

    pub fn turn(&self, kind: &mut Kind) {
        match &self.target {
            Target::Armor(knob) => knob.turn(kind),
            Target::HitPoints(knob) if knob.kinds.contains(kind.name) => {
                let named = kind
                    .components
                    .iter_mut()
                    .filter(|component| word_matches(knob.components.as_str(), component.name.folded()));
                named.for_each(|component| component.toughness.until_broken = knob.value);
            }
            _ => {}
        }
    }

    fn misspelt(name: &str, last_word: &str) -> String {
        const FORMS: &str = "a knob is MACRO, MACRO:ARGUMENT, PATTERN.PARAMETER, WEAPON.penetration, \
            WEAPON.AMMO.penetration, KIND.COMPONENT.hit_points, NAME.turret, NAME.gun, NAME.BONE.turn, or KIND.VOLUME. and one of \
            thickness, thickness.SIDE, blast_threshold and blast_durability";
        let words = Parameter::ALL.map(Parameter::name).into_iter().chain(Side::ALL.map(Side::name));
        let words = words.chain([
            "thickness",
            "blast_threshold",
            "blast_durability",
            "hit_points",
            "penetration",
            "turret",
            "gun",
            "turn",
        ]);
        let slip = did_you_mean(last_word, words.clone()).filter(|_| !words.clone().any(|word| word == last_word));
        format!("`{name}` is no knob: {}", slip.as_deref().unwrap_or(FORMS))
    }
}

impl FromStr for Knob {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or_else(|| format!("`{text}` isn't of the form KNOB=VALUE"))?;
        Self::new(name.trim(), value.trim())
    }
}

impl fmt::Display for Knob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.value)
    }
}

impl ArmorKnob {
    fn turn(&self, kind: &mut Kind) {
        if !self.kinds.contains(kind.name) {
            return;
        }
        for volume in kind.volumes.iter_mut().filter(|volume| word_matches(self.volumes.as_str(), volume.name.folded()))
        {
            let armor = &mut volume.traits.armor;
            match self.figure {
                ArmorFigure::Thickness(None) => armor.thickness = [self.value; 6],
                ArmorFigure::Thickness(Some(side)) => armor.thickness[side as usize] = self.value,
                ArmorFigure::BlastThreshold => armor.blast.threshold = Some(Rating::Value(self.value)),
                ArmorFigure::BlastDurability => armor.blast.durability = Some(Rating::Value(self.value)),
            }
        }
    }
}

impl Kinds {
    fn new(pattern: &str) -> Self {
        Self { pattern: Symbol::new(pattern), of_placed: Tags::default() }
    }

    pub fn contains(&self, kind: Symbol) -> bool {
        word_matches(self.pattern.as_str(), kind.folded()) || self.of_placed.contains(kind)
    }

    /// Lets a placed name stand for its kind, unless a placed kind has that name. `placed` has each name with its kind.
    pub fn resolve(&mut self, placed: &[(Symbol, Symbol)]) {
        if placed.iter().any(|(_, kind)| word_matches(self.pattern.as_str(), kind.folded())) {
            return;
        }
        let written = self.pattern.to_string();
        let copied = written.trim_end_matches(|last: char| last.is_ascii_digit() || last == '*').strip_suffix('_');
        let is_named = |name: &str| word_matches(self.pattern.as_str(), name) || copied == Some(name);
        self.of_placed = placed.iter().filter(|(name, _)| is_named(name.folded())).map(|(_, kind)| *kind).collect();
    }
}

impl JointKnob {
    pub fn is_for(&self, name: Symbol, kind: Symbol) -> bool {
        [name, kind].iter().any(|known| word_matches(self.placed.as_str(), known.folded()))
    }
}

impl PenetrationKnob {
    pub fn is_for(&self, weapon: Symbol, round: &Round) -> bool {
        word_matches(self.weapons.as_str(), weapon.folded().trim_end_matches(".weapon"))
            && round.tags.contains_all(&self.ammo)
    }
}
