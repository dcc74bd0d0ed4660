//! Looking up kinds and rounds, with the warnings that that may draw.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::source::Place;
use brisance_rules::vocabulary::RoundName;
use rustc_hash::FxHashMap;

use super::sim::{Job, Sim};
use crate::content::{Blueprint, Content, Reach};
use crate::error::Outcome;
use crate::model::{Kind, Round};

/// The kind of that name. One that is there but can't be used draws a warning.
pub fn find_kind(sim: &mut Sim, name: Symbol) -> Option<Arc<Blueprint>> {
    let found = sim.content.0.blueprint(name);
    sim.journal.findings.warn_of_all(name, &found.faults);
    found.value.clone()
}

/// The breed of that name, or else the stand-in `soldier`.
pub fn find_breed(sim: &mut Sim, name: Symbol, place: Option<&Place>) -> Option<Arc<Blueprint>> {
    find_kind(sim, name).or_else(|| {
        sim.warn("stand-in", name, place, || {
            format!("there is no breed \"{name}\", so the stand-in `soldier` takes its place")
        });
        find_kind(sim, "soldier".into())
    })
}

pub fn find_round(sim: &mut Sim, name: &RoundName) -> Outcome<Arc<Round>> {
    let found = sim.content.0.round(name);
    let Some(round) = found.value.clone() else {
        let error = found.faults.iter().find(|fault| fault.is_error()).expect("a round that isn't found has an error");
        return Err(error.clone().into());
    };
    sim.journal.findings.warn_of_all(name.name, &found.faults);
    Ok(round)
}

/// Makes ready a kind that is in no file.
pub fn blueprint_of(content: &Content, kind: Kind) -> Arc<Blueprint> {
    let linkage = content.0.linkage(&kind.props);
    Arc::new(Blueprint::new(kind, linkage))
}

/// Reads all that the entities, and the code that they are waiting in, can bring about.
pub fn preload(sim: &Sim) {
    let kinds: FxHashMap<_, _> =
        sim.entities.iter().map(|(_, entity)| (Arc::as_ptr(&entity.blueprint), entity.kind())).collect();
    let waiting = sim
        .timers
        .iter()
        .filter_map(|(_, timer)| if let Job::Run { code, .. } = &timer.job { Some(&code.program) } else { None });
    let programs: FxHashMap<_, _> = waiting.map(|program| (Arc::as_ptr(program), program)).collect();
    Reach::search(&sim.content.0, |reach| {
        kinds.values().for_each(|kind| reach.meet_definition(kind, None));
        programs
            .values()
            .filter(|program| !Arc::ptr_eq(program, &sim.content.0.rules.program))
            .for_each(|program| reach.meet_program(program));
    });
}
