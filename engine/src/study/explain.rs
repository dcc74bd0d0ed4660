//! What the files come to once all is resolved: the figures of rounds and kinds, as names and text.

use std::sync::Arc;

use brisance_rules::sdl::Recipe;
use brisance_rules::source::{File, Origin, Resources};
use brisance_rules::vocabulary::{ComponentState, RoundName, Side, VolumeFlags};
use brisance_rules::{Symbol, Table, Tags};

use crate::model::{Armor, Build, Effect, Kind, Material, Rating, Round, Shape, Sides, Volume};
use crate::snapshot::Stored;
use crate::{Content, Diagnostic, Error};

pub type Figures = Vec<(String, String)>;

pub struct KindFacts {
    pub name: &'static str,
    pub props: Tags,
    /// The weapons that it mounts, and the items that it carries.
    pub equipment: Vec<&'static str>,
    pub figures: Figures,
    /// Of all its own data, also what no figure shows.
    pub digest: u64,
    pub recipe: Arc<Recipe>,
}

pub struct RoundFacts {
    pub name: RoundName,
    pub figures: Figures,
    pub recipe: Arc<Recipe>,
}

pub fn kind(content: &Content, name: &str) -> Result<KindFacts, Error> {
    let found = content.0.blueprint(name.into());
    found
        .value
        .as_ref()
        .map(|blueprint| facts(&blueprint.kind))
        .ok_or_else(|| Error::new(content.0.why_no_kind(name.into(), None)))
}

/// Those that lack a part too.
pub fn kinds(content: &Content) -> Vec<KindFacts> {
    content
        .0
        .catalog
        .all_kinds(true)
        .iter()
        .filter(|(kind, _)| kind.logic.is_none())
        .map(|(kind, _)| facts(kind))
        .collect()
}

pub fn round(content: &Content, name: &RoundName) -> Result<RoundFacts, Error> {
    let found = content.0.round(name);
    let round = found.value.as_deref().ok_or_else(|| Error::new(found.faults.iter().cloned()))?;
    Ok(round_facts(name.clone(), round))
}

/// The rounds of that weapon, or of all.
pub fn arsenal(content: &Content, weapon: Option<Symbol>) -> Vec<RoundFacts> {
    let rounds = content.0.arsenal(|name| weapon.is_none_or(|weapon| weapon == name));
    rounds.into_iter().map(|(name, round)| round_facts(name, &round)).collect()
}

/// What reading a kind has doubts about.
pub fn doubts_of_kind(content: &Content, name: &str) -> Vec<Diagnostic> {
    content.0.blueprint(name.into()).faults.iter().cloned().map(Diagnostic).collect()
}

/// What reading a round has doubts about.
pub fn doubts_of_round(content: &Content, name: &RoundName) -> Vec<Diagnostic> {
    content.0.round(name).faults.iter().cloned().map(Diagnostic).collect()
}

/// Fails if an error can bear on the rules of an entity with those props.
pub fn require_rules(content: &Content, props: &Tags) -> Result<(), Error> {
    Error::sift(content.0.errors_in_rules_of(props).into_iter().collect()).map(drop)
}

pub fn resources(content: &Content) -> &Resources {
    &content.0.catalog.reader().resources
}

/// Where each of the resources' files among `files` comes from.
pub fn origins<'f>(content: &Content, files: impl IntoIterator<Item = &'f File>) -> Vec<(&'f str, Origin)> {
    let mut seen = rustc_hash::FxHashSet::default();
    let paths = files.into_iter().filter_map(|file| if let File::Resource(path) = file { Some(&**path) } else { None });
    paths.filter(|path| seen.insert(*path)).filter_map(|path| Some((path, resources(content).origin(path)?))).collect()
}

fn round_facts(name: RoundName, round: &Round) -> RoundFacts {
    RoundFacts { name, figures: figures(round), recipe: round.recipe.clone() }
}

/// To five digits, so that rounding makes no difference.
fn number(value: f32) -> String {
    format!("{value:.4e}").parse::<f32>().unwrap_or(value).to_string()
}

fn figures(round: &Round) -> Figures {
    let with =
        |unit: &str, value: f32| (value != 0.0).then(|| format!("{} {unit}", number(value)).trim_end().to_owned());
    let table = |table: Option<&Table>, [x, y]: [&str; 2]| {
        let points = table?.points().iter().map(|&[at, value]| format!("{}{y} at {}{x}", number(value), number(at)));
        Some(points.collect::<Vec<_>>().join(", "))
    };
    let (overmatch, by_angle) = (&round.overmatch, ["°", ""]);
    let own = [
        ("tags", Some(round.tags.to_string())),
        ("tags of its blast", (!round.weapon_tags.is_empty()).then(|| round.weapon_tags.to_string())),
        ("calibre", with("mm", round.calibre)),
        ("mass", with("kg", round.mass)),
        ("speed", with("m/s", round.speed)),
        ("gravity", with("m/s²", round.gravity)),
        (
            "falloff",
            round.falloff.map(|falloff| format!("{} past {} m", number(falloff.strength), number(falloff.start))),
        ),
        ("penetration", table(round.penetration.as_ref(), [" m", " mm"])),
        ("fading", table(round.fading.as_ref(), [" m", ""])),
        ("spread", table(round.spread.as_ref(), [" m", " m"])),
        ("fuse", round.fuse.map(|fuse| format!("{} mm", number(fuse)))),
        ("jet reach", round.jet_reach.and_then(|reach| with("m", reach))),
        ("health damage", with("", round.harm())),
        ("health damage at most", round.health_damage_clip.map(number)),
        ("wear ratio", round.wear_ratio.map(number)),
        ("least component damage", with("", round.minimum_damage)),
        ("ricochets", (round.speed > 0.0).then(|| if round.can_ricochet() { "yes" } else { "no" }.to_owned())),
        ("energy after a ricochet", table(round.ricochet_energy.as_ref(), by_angle)),
        ("overmatch damping", table(overmatch.damping.as_ref(), by_angle)),
        ("overmatch factor", table(overmatch.by_calibre.as_ref().map(|(factor, _)| factor), by_angle)),
        ("overmatch exponent", table(overmatch.by_calibre.as_ref().map(|(_, exponent)| exponent), by_angle)),
        ("overmatch, fixed", table(overmatch.fixed.as_ref(), by_angle)),
        ("overmatch by slope", table(overmatch.by_slope.as_ref(), by_angle)),
    ];
    let effects = round.effects.iter().zip(1..).map(|(effect, count)| {
        let text = match *effect {
            Effect::Blast(charge) => format!(
                "blast of {} kg, full to {} m, none at {} m",
                number(charge.energy),
                number(charge.r0),
                number(charge.r1)
            ),
            Effect::Fire { radius, heating, time } => {
                format!("fire of {} m, heating {} for {} s", number(radius), number(heating), number(time))
            }
            Effect::Jet { penetration, reach } => format!("jet of {} mm for {} m", number(penetration), number(reach)),
        };
        (format!("burst {count}"), text)
    });
    own.into_iter().filter_map(|(name, text)| Some((name.to_owned(), text?))).chain(effects).collect()
}

fn facts(kind: &Kind) -> KindFacts {
    let own = [
        ("props", Some(kind.props.to_string())),
        ("mass", kind.mass.map(|mass| format!("{} kg", number(mass)))),
        ("health", kind.vitality.as_ref().map(|vitality| number(vitality.max))),
        (
            "motion",
            Some(words([
                ("frozen", kind.motion.is_frozen),
                ("upright", kind.motion.stays_upright),
                ("structure", !matches!(kind.build, Build::Solid)),
            ])),
        ),
        ("able", Some(kind.abilities.to_string())),
        ("weapons", Some(kind.weapons.to_string())),
        ("seats", Some(kind.seats.iter().map(|seat| seat.name).collect::<Tags>().to_string())),
        ("held by", Some(kind.held_by.to_string())),
        ("filling", kind.filling.as_ref().map(|(tags, amount)| format!("{} of {tags}", number(*amount)))),
    ];
    let mut figures: Figures = own
        .into_iter()
        .filter_map(|(name, text)| Some((name.to_owned(), text.filter(|text| !text.is_empty())?)))
        .collect();
    figures.extend(kind.parts.iter().map(|part| (format!("part {}", part.bone), part.kind.to_string())));
    figures.extend(kind.cargo.iter().map(|cargo| (format!("carries {}", cargo.item.name), number(cargo.count))));
    figures.extend(kind.components.iter().map(|component| {
        let (tags, toughness) = (&component.tags, component.toughness);
        let points = (toughness.until_broken != 1.0).then(|| {
            format!("; {} and {} hit points", number(toughness.until_broken), number(toughness.until_destroyed))
        });
        (
            format!("component {}", component.name),
            format!("{tags}; {}{}", names(component.flags.iter_names()), points.unwrap_or_default()),
        )
    }));
    for volume in &kind.volumes {
        let look =
            if volume.look == ComponentState::Work { String::new() } else { format!(" ({})", volume.look.as_str()) };
        let shape = match &volume.shape {
            Shape::Box { size } => format!("box {}", size.map(number).join(" ")),
            Shape::Mesh(mesh) => format!("{} triangles", mesh.triangles().len()),
            Shape::Sphere { radius } => format!("sphere {}", number(*radius)),
            Shape::Cylinder { radius, height } => format!("cylinder {} {}", number(*radius), number(*height)),
            Shape::Capsule { radius, height } => format!("capsule {} {}", number(*radius), number(*height)),
        };
        let parts = [armor(&volume.traits.armor), shape].into_iter().chain(particulars(volume, kind));
        figures.push((format!("volume {}{look}", volume.name), parts.collect::<Vec<_>>().join("; ")));
    }
    for material in kind.volumes.iter().filter_map(|volume| volume.traits.material.as_deref()) {
        let figure = (format!("material {}", material.name), self::material(material));
        figures.extend(Some(figure).filter(|figure| !figures.contains(figure)));
    }
    // Its rounds are compared by themselves, and its outfit shows in its volumes.
    let own = Kind { cargo: Vec::new(), item: None, outfit: Default::default(), ..kind.clone() };
    let digest = xxhash_rust::xxh3::xxh3_64(&rmp_serde::to_vec(&own.store()).unwrap_or_default());
    let equipment =
        kind.weapons.iter().chain(kind.cargo.iter().map(|cargo| cargo.item.name)).map(|name| name.as_str()).collect();
    KindFacts {
        name: kind.name.as_str(),
        props: kind.props.clone(),
        equipment,
        figures,
        digest,
        recipe: kind.recipe.clone(),
    }
}

fn words<const N: usize>(choices: [(&str, bool); N]) -> String {
    choices.into_iter().filter_map(|(word, holds)| holds.then_some(word)).collect::<Vec<_>>().join(" ")
}

fn names<T>(flags: impl Iterator<Item = (&'static str, T)>) -> String {
    flags.map(|(name, _)| name.to_lowercase()).collect::<Vec<_>>().join(" ")
}

/// What of a volume isn't as usual.
fn particulars(volume: &Volume, kind: &Kind) -> impl Iterator<Item = String> {
    let (traits, (roll, pitch, yaw)) = (&volume.traits, volume.pose.rotation.euler_angles());
    let triple = |values: [f32; 3]| {
        let rounded = values.map(|value| (value * 1e3).round() / 1e3 + 0.0);
        if rounded == [0.0; 3] { String::new() } else { rounded.map(number).join(" ") }
    };
    let parts = [
        ("at", triple(volume.pose.translation.vector.into())),
        ("turned", triple([yaw, pitch, roll].map(f32::to_degrees))),
        ("tags", traits.tags.iter().filter(|&tag| tag != volume.name).collect::<Tags>().to_string()),
        (
            "of",
            volume
                .component
                .iter()
                .map(|&index| kind.components[index].name)
                .filter(|&name| name != volume.name)
                .collect::<Tags>()
                .to_string(),
        ),
        (
            "sides",
            words([("mirrored", traits.sides == Sides::Mirrored), ("all front", traits.sides == Sides::AllFront)]),
        ),
        ("material", traits.material.iter().map(|material| material.name.as_str()).collect()),
        ("with", names((traits.flags - VolumeFlags::default()).iter_names())),
        ("without", names((VolumeFlags::default() - traits.flags).iter_names())),
    ];
    parts.into_iter().filter(|(_, text)| !text.is_empty()).map(|(word, text)| format!("{word} {text}"))
}

fn material(material: &Material) -> String {
    let figures = [
        ("friction", material.friction),
        ("restitution", material.restitution),
        ("steel equivalent", Some(material.steel_equivalent)),
        ("pierce durability", Some(material.pierce_durability)),
        ("blast durability", Some(material.blast_durability)),
    ];
    figures
        .into_iter()
        .filter_map(|(name, value)| Some(format!("{name} {}", number(value?))))
        .collect::<Vec<_>>()
        .join(", ")
}

fn armor(armor: &Armor) -> String {
    let sides = Side::ALL.map(|side| format!("{} {}", side.name(), number(armor.on(side))));
    let ratings = [("pierce", armor.pierce), ("blast", armor.blast)].into_iter().flat_map(|(attack, resistance)| {
        [("threshold", resistance.threshold), ("durability", resistance.durability)].into_iter().filter_map(
            move |(what, rating)| match rating? {
                Rating::Value(value) => Some(format!("; {attack} {what} {}", number(value))),
                Rating::TimesThickness(factor) => Some(format!("; {attack} {what} ×{}", number(factor))),
            },
        )
    });
    format!(
        "{} mm{}",
        if armor.is_uniform() { number(armor.thickness[0]) } else { sides.join(", ") },
        ratings.collect::<String>()
    )
}
