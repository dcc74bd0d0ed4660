//! Finding the vehicles, guns, ammunition and cover that a set of resources has.
//!
//! ```
//! let content = brisance::Content::builder().library().load()?;
//! let found = brisance::study::names::Listing::new(&content, &["75"]);
//! assert!(found.vehicles.is_empty() && found.rounds.iter().all(|round| round.calibre == 75.0));
//! # Ok::<(), brisance::Error>(())
//! ```

use brisance_rules::source::Diagnostic as Fault;
use brisance_rules::{Symbol, Tags};
use rayon::prelude::*;

use super::proving::Gun;
use crate::content::{Blueprint, Content};
use crate::error::Error;
use crate::geometry::{Aabb, BoundingVolume};
use crate::model::{Round, word_matches};

/// The ranges at which a listing gives the penetration, in metres. In the games few guns reach past 200.
pub const RANGES: [f32; 4] = [0.0, 50.0, 100.0, 500.0];

/// An error lists all the names if there are no more, and else so many of the nearest.
const CHOICES: [usize; 2] = [24, 6];
/// What is lower than this is no cover, in metres.
const LEAST_COVER: f32 = 0.3;

/// Each sort in the order of the alphabet.
pub struct Listing {
    pub vehicles: Vec<KindEntry>,
    /// Each weapon once for each sort of its ammunition, and the rounds that need no weapon.
    pub rounds: Vec<RoundEntry>,
    pub cover: Vec<KindEntry>,
    /// The kinds that can't be read. `check` says why.
    pub unusable: Vec<&'static str>,
}

pub struct KindEntry {
    pub name: &'static str,
    /// In kg, unless it is fixed.
    pub mass: Option<f32>,
    /// Its length, width and height, in metres.
    pub size: [f32; 3],
    /// That of its thickest plate, in millimetres.
    pub armor: f32,
    pub weapons: Vec<&'static str>,
}

pub struct RoundEntry {
    pub gun: Gun,
    /// If not, it is an item that is only set off, such as a mine.
    pub is_fired: bool,
    /// In millimetres; 0 if it isn't known.
    pub calibre: f32,
    /// In millimetres, at each of [`RANGES`]. For a shaped charge it is its jet's.
    pub penetration: [f32; 4],
    /// In kg: its own, and that of the TNT that its blast is worth.
    pub mass: f32,
    pub explosives: f32,
}

impl Listing {
    /// Of the names that have all those parts in them. A part may have `*`.
    pub fn new(content: &Content, parts: &[impl AsRef<str>]) -> Self {
        let patterns: Vec<_> = parts.iter().map(|part| format!("*{}*", part.as_ref().to_lowercase())).collect();
        let is_wanted = |name: &str| patterns.iter().all(|pattern| word_matches(pattern, &name.to_lowercase()));
        let rounds = content.0.arsenal(|_| true).into_iter().map(|(name, round)| {
            RoundEntry::new(Gun { weapon: name.name.to_string(), ammo: name.ammo.map(|ammo| ammo.to_string()) }, &round)
        });
        let spelt = |gun: &Gun| format!("{} {}", gun.weapon, gun.ammo.as_deref().unwrap_or_default());
        let mut rounds: Vec<_> = rounds.filter(|entry| is_wanted(&spelt(&entry.gun))).collect();
        rounds.sort_by_cached_key(|entry| spelt(&entry.gun).to_lowercase());

        let mut listing = Self { vehicles: Vec::new(), rounds, cover: Vec::new(), unusable: Vec::new() };
        let names = content.kinds().into_par_iter().filter(|name| is_wanted(name) && !is_wreck(name));
        for (name, found) in names.map(|name| (name, content.0.blueprint(name.into()))).collect::<Vec<_>>() {
            let Some(blueprint) = &found.value else {
                listing.unusable.push(name);
                continue;
            };
            let (kind, entry) = (&blueprint.kind, KindEntry::new(name, blueprint));
            let is_scenery = !blueprint.is_human && kind.logic.is_none() && kind.item.is_none() && !kind.is_effect;
            if kind.is_vehicle() {
                listing.vehicles.push(entry);
            } else if is_scenery && entry.size[2] >= LEAST_COVER {
                listing.cover.push(entry);
            }
        }
        listing
    }

    pub fn is_empty(&self) -> bool {
        self.vehicles.is_empty() && self.rounds.is_empty() && self.cover.is_empty() && self.unusable.is_empty()
    }
}

impl KindEntry {
    fn new(name: &'static str, blueprint: &Blueprint) -> Self {
        let kind = &blueprint.kind;
        let plates = kind.volumes.iter().zip(&blueprint.forms[..]).filter(|(volume, _)| volume.is_plate());
        let bounds =
            plates.map(|(volume, form)| form.bounds().transform_by(&volume.pose.into())).reduce(|a, b| a.merged(&b));
        Self {
            name,
            mass: kind.mass,
            size: bounds.as_ref().map(Aabb::extents).unwrap_or_default().into(),
            armor: kind.plates().flat_map(|volume| volume.traits.armor.thickness).fold(0.0, f32::max),
            weapons: kind.weapons.iter().map(Symbol::as_str).collect(),
        }
    }
}

impl RoundEntry {
    fn new(gun: Gun, round: &Round) -> Self {
        let penetration = RANGES.map(|range| round.penetration_at(range).max(round.jet_penetration()));
        Self {
            gun,
            is_fired: round.speed > 0.0,
            calibre: round.calibre,
            penetration,
            mass: round.mass,
            explosives: round.explosives(),
        }
    }
}

/// The kinds and the weapons whose names are most like `word`, as advice.
pub fn nearest(content: &Content, word: &str) -> String {
    choices(word, content.kinds().into_iter().chain(content.0.catalog.round_names()))
}

/// Advice for a name that isn't among `known`.
pub(super) fn choices(word: &str, known: impl IntoIterator<Item = &'static str>) -> String {
    let mut known: Vec<_> = known.into_iter().collect();
    known.sort_unstable();
    known.dedup();
    let plain = |name: &str| name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    let word: String = plain(word).chars().take(100).collect();
    // Names that have the word in them come first.
    known.sort_by_cached_key(|name| (!plain(name).contains(&word), strsim::osa_distance(&word, &plain(name))));
    match known.len() {
        0 => "these resources have none".to_owned(),
        count if count <= CHOICES[0] => format!("there are: {}", known.join(", ")),
        _ => format!("the nearest are {}; `brisance list` shows all", known[..CHOICES[1]].join(", ")),
    }
}

/// The guns that those patterns name, each once. One that can't be read is among them, to be told of in its rows.
pub(super) fn guns(contents: &[Content], patterns: &[String], ammo: Option<&str>) -> Result<Vec<Gun>, Error> {
    let known = || contents.iter().flat_map(|content| content.0.catalog.round_names());
    let wanted_ammo = Tags::parse(ammo.unwrap_or_default());
    let mut guns = Vec::new();
    for pattern in patterns {
        let matches = |name: &str| word_matches(&pattern.to_lowercase(), &name.to_lowercase());
        let arsenal: Vec<_> =
            contents.iter().flat_map(|content| content.0.arsenal(|name| matches(name.as_str()))).collect();
        let fired = arsenal.iter().filter(|(_, round)| round.speed > 0.0 && round.tags.contains_all(&wanted_ammo));
        let mut found: Vec<_> = fired
            .map(|(name, _)| Gun { weapon: name.name.to_string(), ammo: name.ammo.as_ref().map(Tags::to_string) })
            .collect();
        if found.is_empty() && !pattern.contains('*') && known().any(matches) {
            found.push(Gun::new(pattern, ammo));
        }
        if found.is_empty() {
            let with = ammo.map(|ammo| format!(" with the ammunition \"{ammo}\"")).unwrap_or_default();
            let fault = Fault::error("unknown-round", format!("there is no round or weapon \"{pattern}\"{with}"));
            return Err(Error::new([fault.help(choices(pattern, known()))]));
        }
        add_new(&mut guns, found);
    }
    Ok(guns)
}

/// The kinds that those patterns name, each once. With a `*`, only the vehicles are meant, if it matches any.
pub(super) fn targets(contents: &[Content], patterns: &[String]) -> Result<Vec<String>, Error> {
    let known = || contents.iter().flat_map(|content| content.kinds().into_iter().map(move |name| (content, name)));
    let mut targets = Vec::new();
    for pattern in patterns {
        let mut found: Vec<_> =
            known().filter(|(_, name)| word_matches(&pattern.to_lowercase(), &name.to_lowercase())).collect();
        let is_vehicle = |&(content, name): &(&Content, &str)| {
            content.0.blueprint(name.into()).value.as_ref().map(|blueprint| blueprint.kind.is_vehicle())
        };
        if pattern.contains('*') && found.iter().any(|kind| is_vehicle(kind) == Some(true)) {
            found.retain(|kind| is_vehicle(kind) != Some(false) && !is_wreck(kind.1));
        }
        if found.is_empty() {
            let fault = Fault::error("unknown-kind", format!("there is no kind of entity \"{pattern}\""));
            return Err(Error::new([fault.help(choices(pattern, known().map(|(_, name)| name)))]));
        }
        add_new(&mut targets, found.into_iter().map(|(_, name)| name.to_owned()));
    }
    Ok(targets)
}

/// Whether it is the broken or the destroyed look of another kind.
fn is_wreck(kind: &str) -> bool {
    kind.ends_with("_x") || kind.ends_with("_xx")
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
