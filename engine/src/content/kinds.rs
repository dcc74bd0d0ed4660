//! Making a kind ready, when it is first asked for.

use std::sync::Arc;

use brisance_rules::source::{Diagnostic, Diagnostics, Place};
use brisance_rules::{Symbol, Tags};

use super::{Blueprint, Found, Loaded};
use crate::model::{BuildingPart, Kind, Volume};

/// Buildings that are parts of buildings.
const MAX_NESTING: usize = 8;

impl Loaded {
    pub fn blueprint(&self, name: Symbol) -> Arc<Found<Blueprint>> {
        self.blueprint_within(name, &[])
    }

    /// Why there is no blueprint of that name, for whatever at `place` has asked for one.
    pub fn why_no_kind(&self, name: Symbol, place: Option<Place>) -> Vec<Diagnostic> {
        let mut faults = self.blueprint(name).faults.clone();
        if !faults.iter().any(Diagnostic::is_error) {
            faults.push(self.catalog.unknown_kind(name).at(place));
        }
        faults
    }

    /// `buildings` are those that it is being read as a part of.
    fn blueprint_within(&self, name: Symbol, buildings: &[Symbol]) -> Arc<Found<Blueprint>> {
        self.blueprints.get(&name, || {
            let mut faults = Diagnostics::default();
            let kind = self.catalog.kind(name, &mut faults).map(|kind| self.finish_kind(kind, buildings, &mut faults));
            let faults = self.pass_over(faults);
            let ready = |kind: Kind| {
                let linkage = self.linkage(&kind.props);
                Arc::new(Blueprint::new(kind, linkage))
            };
            let value = if faults.has_errors() { None } else { kind.map(ready) };
            Arc::new(Found { value, faults: faults.into_iter().collect() })
        })
    }

    fn finish_kind(&self, mut kind: Kind, buildings: &[Symbol], faults: &mut Diagnostics) -> Kind {
        if !faults.has_errors() || self.keeps_going {
            faults.extend(bare_hull(&kind));
        }
        faults.extend(self.errors_in_rules_of(&kind.props));
        self.knobs.iter().for_each(|turned| turned.knob.turn(&mut kind));
        super::fracture::fracture(&mut kind, faults);
        let buildings = [buildings, &[kind.name]].concat();
        kind.parts.retain(|part| self.is_usable(part, &buildings, faults));
        kind
    }

    fn is_usable(&self, part: &BuildingPart, buildings: &[Symbol], faults: &mut Diagnostics) -> bool {
        let refusal = if buildings.contains(&part.kind) {
            Diagnostic::error("endless-loop", format!("the building \"{}\" is a part of itself", part.kind))
        } else if buildings.len() > MAX_NESTING {
            Diagnostic::error("limit", format!("buildings are parts of each other more than {MAX_NESTING} deep"))
        } else if !self.catalog.has_kind(part.kind) {
            self.catalog.unknown_kind(part.kind)
        } else {
            let found = self.blueprint_within(part.kind, buildings);
            faults.extend(found.faults.iter().cloned());
            return found.value.is_some();
        };
        faults.push(refusal.at(part.place.clone()));
        false
    }
}

/// A warning for a game's vehicle whose armour has come out as 0 mm. Of a tank's hull or turret, one side is enough.
pub fn bare_hull(kind: &Kind) -> Option<Diagnostic> {
    if !kind.is_from_game || !kind.is_vehicle() {
        return None;
    }
    let is_tank = kind.props.contains("tank".into());
    let is_bare = |volume: &&Volume| {
        let armor = &volume.traits.armor;
        let is_hull = ["body", "turret", "hull"].iter().any(|stem| volume.name.folded().starts_with(stem));
        !armor.by_path
            && if is_tank && is_hull {
                armor.thickness.contains(&0.0)
            } else {
                kind.lacks_armor() && armor.thickness == [0.0; 6]
            }
    };
    let bare: Tags = kind.plates().filter(is_bare).map(|volume| volume.name).collect();
    let warning = Diagnostic::warning("no-armor", format!("`{}` has armour of 0 mm on: {bare}", kind.name));
    let help = "any round goes through it, and in the later games any blast";
    (!bare.is_empty()).then(|| warning.at(kind.place.clone()).help(help.to_owned()))
}
