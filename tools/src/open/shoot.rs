//! One gun against one target: where it gets in, and one shot. A shot is a scenario, so that it can be kept.

use brisance::Content;
use brisance::study::Gun;
use brisance::study::armor::{ArmorMap, ArmorQuery};
use serde::Deserialize;
use serde_json::{Value, json};

use super::calls::Reply;
use super::edit::{round_words, spelt_point};
use super::meshes::KnownMeshes;
use super::stage::{at_rest, played};
use super::workspace::Workspace;
use crate::basis::Basis;
use crate::output::Failure;
use crate::questions::armor;

/// The shot's scenario lasts so many seconds, and a further one for each so many metres that the round has to fly.
const AFTERMATH: f32 = 10.0;
const SLOWEST_ROUND: f32 = 50.0;

/// As the options of `armor`.
#[derive(Deserialize)]
pub struct Aim {
    target: String,
    weapon: String,
    ammo: Option<String>,
    range: f32,
    bearing: f32,
    elevation: f32,
    turret: Option<f32>,
}

impl Aim {
    fn placement(&self) -> String {
        let turret = self.turret.map(|angle| format!(" {{turret {angle}}}")).unwrap_or_default();
        format!("{{place \"target\" \"{}\"{turret}}}", self.target)
    }
}

pub fn armor(workspace: &Workspace, aim: &Aim, meshes: Option<&KnownMeshes>, reply: &Reply) -> Result<Value, Failure> {
    let scenario = workspace.load(&workspace.sheet_of(&[aim.placement()]))?;
    let mut query = ArmorQuery::new(&aim.target, Gun::new(&aim.weapon, aim.ammo.as_deref()), aim.range, aim.bearing);
    (query.elevation, query.turret, query.finds_ranges) = (aim.elevation, aim.turret, false);
    query.is_coarse = true;
    let mut first = map(scenario.content(), &query)?;
    first["replay"] = meshes.map(|meshes| meshes.replay(&at_rest(&mut scenario.start(1)))).into();
    reply.send(&first);
    reply.go_on()?;
    query.is_coarse = false;
    map(scenario.content(), &query)
}

fn map(content: &Content, query: &ArmorQuery) -> Result<Value, Failure> {
    let map = ArmorMap::new(content, query)?;
    let centimetres = map.spots.iter().map(|spot| spot.as_ref().map_or(0, |spot| (100.0 * spot.depth).round() as u32));
    let mut answer = armor::page(&map, armor::json(query, &map, &Basis::default()));
    (answer["corner"], answer["depths"]) = (json!(map.corner), centimetres.collect());
    Ok(answer)
}

/// `point` is in the target's frame.
pub fn fire(
    workspace: &Workspace,
    aim: &Aim,
    point: [f32; 3],
    meshes: &KnownMeshes,
    reply: &Reply,
) -> Result<Value, Failure> {
    let Aim { range, bearing, elevation, .. } = aim;
    let (round, point) = (round_words(&aim.weapon, aim.ammo.as_deref()), spelt_point(point.map(f64::from)));
    let sighting = format!("range {range} bearing {bearing} elevation {elevation} aim point {point}");
    let outcome = |label: &str| format!("{{outcome \"{label}\" \"target\" {}}}", label.replace(' ', "_"));
    let blocks = [
        format!("{{duration {}}}", (AFTERMATH + range / SLOWEST_ROUND).ceil()),
        aim.placement(),
        format!("{{at 1 {{shoot {round} at \"target\" {sighting}}}}}"),
    ];
    let outcomes = ["pierced", "knocked out", "immobilised", "disarmed"].map(outcome);
    let sheet = workspace.sheet_of(&[&blocks[..], &outcomes].concat());
    let mut answer = played(workspace, &workspace.load(&sheet)?, meshes, reply)?;
    answer["text"] = json!(sheet.text);
    Ok(answer)
}
