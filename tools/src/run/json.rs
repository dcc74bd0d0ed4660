//! `run --json`.

use std::collections::BTreeSet;

use brisance::{EntityRef, Report};
use serde::Serialize;

use super::pace::Timing;
use crate::basis::{Basis, Warning};
use crate::output::Object;

type Name = &'static str;

#[derive(Serialize)]
pub struct Json<'a> {
    seed: u64,
    time: f64,
    hash: String,
    dialect: Name,
    sim_version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<Name>,
    expectations: Expectations,
    outcomes: Object<Name, bool>,
    measures: Object<Name, Option<f64>>,
    entities: Vec<Entity<'a>>,
    deleted: Object<Name, usize>,
    diagnostics: Vec<Warning>,
    left_out: &'a BTreeSet<Warning>,
    #[serde(skip_serializing_if = "str::is_empty")]
    options: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    timing: Option<Timing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<serde_json::Value>,
}

#[derive(Serialize)]
struct Expectations {
    passed: usize,
    failed: usize,
}

#[derive(Serialize)]
struct Entity<'a> {
    name: &'a str,
    kind: Name,
    exists: bool,
    dead: bool,
    knocked_out: bool,
    health: Option<f32>,
    blast: f32,
    hits: u32,
    position: [f32; 3],
    rotation: [f32; 4],
    velocity: [f32; 3],
    mass: Option<f32>,
    flags: Vec<Name>,
    tags: Vec<Name>,
    components: Object<Name, Name>,
    #[serde(skip_serializing_if = "Object::is_empty")]
    hit_points: Object<Name, f32>,
    abilities: Vec<Name>,
    states: Object<Name, Name>,
    #[serde(skip_serializing_if = "Object::is_empty")]
    items: Object<Name, u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    layer: Option<Name>,
    #[serde(skip_serializing_if = "Object::is_empty")]
    fields: Object<Name, &'a str>,
}

impl<'a> Json<'a> {
    pub fn new(report: &'a Report, basis: &'a Basis, timing: Option<Timing>, why: Option<serde_json::Value>) -> Self {
        Self {
            seed: report.world().seed(),
            time: report.world().time(),
            hash: format!("{:016x}", report.hash()),
            dialect: report.world().content().dialect().name(),
            sim_version: brisance::SIM_VERSION,
            state: report.world().state(),
            expectations: Expectations { passed: report.passed(), failed: report.failures().len() },
            outcomes: report.outcomes().collect(),
            measures: report.measures().collect(),
            entities: report.entities().into_iter().map(Entity::new).collect(),
            deleted: report.deleted().into_iter().collect(),
            diagnostics: basis.warnings.iter().cloned().chain(report.failures().iter().map(Warning::from)).collect(),
            left_out: &basis.left_out,
            options: &basis.options,
            timing,
            why,
        }
    }
}

impl<'a> Entity<'a> {
    fn new(entity: EntityRef<'a>) -> Self {
        Self {
            name: entity.name(),
            kind: entity.kind(),
            exists: entity.exists(),
            dead: entity.is_dead(),
            knocked_out: entity.is_knocked_out(),
            health: entity.health(),
            blast: entity.strongest_blast(),
            hits: entity.hits(),
            position: entity.pose().position,
            rotation: entity.pose().rotation,
            velocity: entity.velocity(),
            mass: entity.mass(),
            flags: entity.flags().collect(),
            tags: sorted(entity.tags()),
            components: entity.components().map(|(name, state)| (name, state.as_str())).collect(),
            hit_points: entity.hit_points().collect(),
            abilities: sorted(entity.abilities()),
            states: entity.states().collect(),
            items: entity.items().collect(),
            layer: entity.layer(),
            fields: entity.fields().collect(),
        }
    }
}

fn sorted(names: impl Iterator<Item = Name>) -> Vec<Name> {
    let mut names: Vec<_> = names.collect();
    names.sort_unstable();
    names
}
