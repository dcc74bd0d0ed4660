//! What there is, and what each thing is made of.

use std::collections::HashSet;

use brisance::Joint;
use brisance::study::explain;
use brisance::study::names::Listing;
use serde_json::{Value, json};

use super::calls::faults_json;
use super::meshes::KnownMeshes;
use super::stage::at_rest;
use super::workspace::Workspace;
use crate::output::{Failure, Object};
use crate::questions::list;

pub fn catalog(workspace: &Workspace) -> Value {
    let content = workspace.content();
    let listing = Listing::new(&content, &[""; 0]);
    let listed = listing.vehicles.iter().chain(&listing.cover).map(|entry| entry.name);
    let listed: HashSet<_> = listed.chain(listing.unusable.iter().copied()).collect();
    let is_person = |name: &&str| explain::kind(&content, name).is_ok_and(|kind| kind.props.contains("human".into()));
    let (people, others): (Vec<_>, Vec<_>) =
        content.kinds().into_iter().filter(|name| !listed.contains(name)).partition(is_person);
    let mut catalog = list::json(&listing);
    (catalog["people"], catalog["others"]) = (json!(people), json!(others));
    catalog
}

pub fn kind(workspace: &Workspace, name: &str, meshes: &KnownMeshes) -> Result<Value, Failure> {
    let scenario = workspace.load(&workspace.sheet_of(&[format!("{{place \"{name}\" \"{name}\"}}")]))?;
    let mut run = scenario.start(1);
    let turret = run.world().find(name).next().and_then(|entity| entity.joint_limits(Joint::Turret));
    let replay = at_rest(&mut run);
    let doubts = explain::doubts_of_kind(scenario.content(), name);
    Ok(json!({
        "replay": meshes.replay(&replay),
        "turret": turret,
        "rules": crate::explain::of_kind(scenario.content(), name)?,
        "warnings": faults_json(doubts.iter().chain(replay.error.iter().flat_map(|error| error.diagnostics()))),
    }))
}

pub fn gun(workspace: &Workspace, name: &str) -> Value {
    let round = |round: explain::RoundFacts| {
        let place = round.recipe.place.as_ref().map(ToString::to_string);
        json!({"ammo": round.name.ammo.map(|tags| tags.to_string()), "place": place, "figures": Object(round.figures)})
    };
    json!({"rounds": explain::arsenal(&workspace.content(), Some(name.into())).into_iter().map(round).collect::<Value>()})
}
