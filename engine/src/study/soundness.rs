//! Whether the names in a scenario name anything, found out before it runs.

use brisance_rules::source::{Diagnostic, Diagnostics, Place, did_you_mean};
use brisance_rules::vm::Address;
use brisance_rules::vocabulary::{Action, Condition, Mark, Partner, Query, RoundName, Status};
use brisance_rules::{Message, Symbol};

use rustc_hash::FxHashSet;

use super::directory::Directory;
use super::mortality::Mortality;
use crate::content::Loaded;
use crate::formats::level::dangling_links;
use crate::model::{Parent, Placement, Script, name_matches};

struct Inspector<'a> {
    script: &'a Script,
    content: &'a Loaded,
    diagnostics: &'a mut Diagnostics,
    directory: Directory<'a>,
    mortality: Mortality<'a>,
}

pub fn check(script: &Script, content: &Loaded, diagnostics: &mut Diagnostics) {
    // A name may be missing only because its `place` couldn't be read.
    let checks_names = !diagnostics.has_errors();
    let mut inspector = Inspector {
        script,
        content,
        diagnostics,
        directory: Directory::new(&script.placements),
        mortality: Mortality::new(script, content),
    };
    let mut classes: Vec<_> = content.catalog.classes.iter().collect();
    classes.sort_by_key(|(name, _)| name.folded());
    let levels: Vec<_> =
        [&script.placements[..]].into_iter().chain(classes.into_iter().map(|(_, class)| &class[..])).collect();
    levels.iter().copied().flatten().for_each(|placement| inspector.placement(placement));
    inspector.diagnostics.extend(levels.iter().filter_map(|level| content.count_entities(level).err()));
    let later = later_names(script, content, &levels[1..]);
    if checks_names {
        inspector.level(&levels, &later);
    }
    let is_checked = |pattern: Symbol| {
        let first = pattern.as_str().split('/').next().unwrap_or_default();
        checks_names && !later.iter().any(|name| name == "*" || name_matches(first, name))
    };
    for address in 0..script.program.code().len() as Address {
        let place = script.program.place(address);
        let names = match script.program.action(address) {
            Some(Action::Shoot(shoot)) => {
                inspector.round(&shoot.round, false, place);
                if let Some((target, _)) = shoot.at.filter(|&(target, _)| is_checked(target)) {
                    inspector.names(target, false, place);
                }
                shoot.shooter
            }
            Some(Action::Detonate { round, .. }) => {
                inspector.round(round, true, place);
                None
            }
            Some(
                Action::With(names)
                | Action::Board { carrier: names, .. }
                | Action::Lay(Mark::Entity(names))
                | Action::Couple { partner: Partner::Named(names), .. },
            ) => Some(*names),
            Some(Action::Raise(raise)) => raise.effector,
            _ => None,
        };
        names.into_iter().filter(|&names| is_checked(names)).for_each(|names| inspector.names(names, true, place));
    }
    let measured: FxHashSet<_> = script.measures.iter().map(|(.., query)| std::ptr::from_ref(query)).collect();
    for query in script.queries().filter(|query| is_checked(query.names)) {
        // A sweep may well start at `repeat 0`, and count none.
        let is_measure = measured.contains(&std::ptr::from_ref(query));
        inspector.names(query.names, is_measure, &query.place);
        if let Condition::Sees(others) = query.condition {
            inspector.names(others, false, &query.place);
        }
        inspector.mortality(query);
        inspector.components(query);
    }
}

/// The names that only messages and classes bring about. A host's class may bring about any.
fn later_names(script: &Script, content: &Loaded, classes: &[&[Placement]]) -> Vec<String> {
    let opened = |message: &Message| std::iter::successors(Some(message.clone()), |outer| outer.enclosed().ok()).last();
    let makers = content.messages(script).filter_map(|message| {
        if message.command.folded() == "after" { opened(message) } else { Some(message.clone()) }
    });
    let made = makers
        .filter(|message| matches!(message.command.folded(), "create" | "spawn"))
        .filter_map(|message| Some(message.arg(0)?.to_owned()));
    let of_classes = classes.iter().copied().flatten().flat_map(Placement::copies).map(|(name, _)| name);
    made.chain(of_classes).chain(content.host.classes.first().map(|_| "*".to_owned())).collect()
}

impl<'a> Inspector<'a> {
    /// Links, parents and the first state.
    fn level(&mut self, levels: &[&[Placement]], later: &[String]) {
        let catalog = &self.content.catalog;
        let is_known = |name: Symbol| {
            let is_placed = self.directory.find(name.as_str(), true).next().is_some() || name.as_str().contains('/');
            is_placed || later.iter().any(|known| known == "*" || name_matches(name.as_str(), known))
        };
        let mut faults: Vec<_> = levels.iter().flat_map(|level| dangling_links(level, catalog, is_known)).collect();
        for placement in levels.iter().copied().flatten() {
            if let Some(Parent::Named(parent)) =
                placement.parent.filter(|parent| !matches!(parent, Parent::Named(name) if is_known(*name)))
            {
                faults.push(
                    Diagnostic::error("unknown-entity", format!("no entity is named \"{parent}\""))
                        .at(placement.place.clone()),
                );
            }
        }
        if let Some((state, place)) = &self.script.state
            && !catalog.states.contains_key(state)
            && !catalog.classes.contains_key(state)
        {
            let help = did_you_mean(state.as_str(), catalog.states.keys().map(|known| known.as_str()));
            faults.push(
                Diagnostic::error("unknown-state", format!("there is no state \"{state}\""))
                    .at(place.clone())
                    .help(help),
            );
        }
        self.diagnostics.extend(faults);
    }

    fn placement(&mut self, placement: &Placement) {
        let found = self.content.blueprint(placement.kind);
        let Some(blueprint) = &found.value else {
            return self.diagnostics.extend(self.content.why_no_kind(placement.kind, Some(placement.place.clone())));
        };
        self.diagnostics.extend(found.faults.iter().cloned());
        for (joint, angle, place) in &placement.joints {
            self.diagnostics.accept(blueprint.kind.angle_for(*joint, *angle).map_err(|fault| fault.at(place.clone())));
        }
        for (name, frame, place) in &placement.poses {
            self.diagnostics.accept(blueprint.kind.pose(*name, *frame).map_err(|fault| fault.at(place.clone())));
        }
        let mut refuse = |code, message: String, help| {
            self.diagnostics.push(Diagnostic::error(code, message).at(placement.place.clone()).help(help))
        };
        let known = || blueprint.kind.seats.iter().flat_map(|seat| [Some(seat.name), seat.group]).flatten();
        for wanted in placement.crew.iter().flatten().filter(|&&wanted| known().all(|name| name != wanted)) {
            refuse(
                "unknown-seat",
                format!("`{}` has no seat or group \"{wanted}\"", placement.kind),
                did_you_mean(wanted.as_str(), known().map(Symbol::as_str)),
            );
        }
        if blueprint.kind.mass.is_none() && placement.velocity.norm() > 0.0 {
            let message = format!("`{}` has no mass, so it is fixed and its velocity is ignored", placement.kind);
            self.diagnostics.push(Diagnostic::warning("no-mass", message).at(placement.place.clone()));
        }
    }

    fn round(&mut self, name: &RoundName, must_burst: bool, place: &Place) {
        let found = self.content.round(name);
        let located = |fault: &Diagnostic| fault.clone().at(fault.place.clone().or(Some(place.clone())));
        self.diagnostics.extend(found.faults.iter().map(located));
        let doubt = match &found.value {
            Some(round) if must_burst && round.effects.is_empty() => Diagnostic::warning(
                "no-effect",
                format!("`{}` has no blast, so detonating it does nothing", round.name),
            ),
            Some(round) if !must_burst && round.speed == 0.0 => {
                Diagnostic::error("unknown-round", format!("`{}` is an item, not a weapon", round.name))
                    .help("name the weapon that fires it, or `detonate` it".to_owned())
            }
            _ => return,
        };
        self.diagnostics.push(doubt.at(place.clone()));
    }

    fn names(&mut self, pattern: Symbol, may_be_none: bool, place: &Place) {
        let (first, rest) =
            pattern.as_str().split_once('/').map_or((pattern.as_str(), None), |(first, rest)| (first, Some(rest)));
        let kinds: Vec<_> = self
            .directory
            .find(first, may_be_none)
            .map(|placement| self.content.blueprint(placement.kind).value.clone())
            .collect();
        let seats = || {
            let kinds = kinds.iter().flatten().map(|blueprint| &blueprint.kind);
            let names = kinds.flat_map(|kind| {
                kind.seats.iter().map(|seat| seat.name).chain(kind.parts.iter().map(|part| part.bone))
            });
            names.map(Symbol::as_str)
        };
        // What is spawned or torn off has a number, and only the run can tell whether it comes.
        let may_come = |rest: &str| {
            rest.contains(['*', '/'])
                || rest.ends_with(|c: char| c.is_ascii_digit())
                || kinds.iter().any(Option::is_none)
        };
        let help = match rest {
            Some(_) if name_matches(first, "ground") => return,
            _ if kinds.is_empty() && self.directory.find(first, true).next().is_some() => {
                Some("its `repeat` is 0".to_owned())
            }
            _ if kinds.is_empty() => {
                let spelt = |placement: &Placement| {
                    if placement.repeats.is_empty() {
                        placement.name.to_string()
                    } else {
                        format!("{}_*", placement.name)
                    }
                };
                did_you_mean(first, self.script.placements.iter().map(spelt)).or_else(|| {
                    let repeated = self
                        .script
                        .placements
                        .iter()
                        .find(|placement| placement.name == first.into() && placement.count() > 0);
                    repeated.map(|placement| format!("its copies are named \"{}\"", spelt(placement)))
                })
            }
            Some(rest) if !may_come(rest) && !seats().any(|seat| name_matches(rest, seat)) => {
                did_you_mean(rest, seats())
            }
            _ => return,
        };
        self.diagnostics.push(
            Diagnostic::error("unknown-entity", format!("no entity is named \"{pattern}\""))
                .at(place.clone())
                .help(help),
        );
    }

    fn components(&mut self, query: &Query) {
        let Condition::Components { tags: Some(tags), .. } = &query.condition else { return };
        let kinds: Vec<_> = self
            .directory
            .find(query.names.as_str(), false)
            .filter_map(|placement| self.content.blueprint(placement.kind).value.clone())
            .collect();
        let components = || kinds.iter().flat_map(|blueprint| &blueprint.kind.components);
        if !kinds.is_empty()
            && !query.names.as_str().contains('/')
            && !components().any(|component| component.tags.contains_all(tags))
        {
            let message = format!("`{}` has no component tagged \"{tags}\"", query.names);
            let help = did_you_mean(&tags.to_string(), components().map(|component| component.name.as_str()));
            self.diagnostics.push(Diagnostic::warning("unknown-component", message).at(query.place.clone()).help(help));
        }
    }

    fn mortality(&mut self, query: &Query) {
        if !matches!(query.condition, Condition::Is(Status::Dead)) || query.names.as_str().contains('/') {
            return;
        }
        let kinds =
            self.directory.find(query.names.as_str(), false).map(|placement| self.content.blueprint(placement.kind));
        let immortal = kinds.filter_map(|found| found.value.clone()).find(|own| !self.mortality.can_die(&own.kind));
        if let Some(blueprint) = immortal {
            let message = format!("no rule can make `{}` die, so it is never `dead`", blueprint.kind.name);
            let help = "test `knocked_out`, which also holds once it is deleted or its `body` component is broken";
            self.diagnostics
                .push(Diagnostic::warning("never-dead", message).at(query.place.clone()).help(help.to_owned()));
        }
    }
}
