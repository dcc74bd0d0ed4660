//! What the questions that need no scenario have in common: finding what they name, and running a world for a while.

use std::ops::RangeInclusive;
use std::sync::Arc;

use brisance_rules::source::Diagnostic as Fault;
use brisance_rules::vocabulary::RoundName;
use brisance_rules::{Symbol, Tags};

use super::names::choices;
use crate::content::{Blueprint, Content, Reach};
use crate::error::{Diagnostic, Error};
use crate::model::Round;
use crate::world::World;

pub(super) const RANGES: RangeInclusive<f32> = 0.01..=30_000.0;
pub(super) const ANGLES: RangeInclusive<f32> = -360.0..=360.0;

/// A weapon with one sort of its ammunition, or a round by itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Gun {
    pub weapon: String,
    /// The tags of the ammunition.
    pub ammo: Option<String>,
}

impl Gun {
    pub fn new(weapon: &str, ammo: Option<&str>) -> Self {
        Self { weapon: weapon.to_owned(), ammo: ammo.map(str::to_owned) }
    }

    pub(crate) fn name(&self) -> RoundName {
        RoundName { name: Symbol::new(&self.weapon), ammo: self.ammo.as_deref().map(Tags::parse) }
    }

    /// With the doubts that reading it has raised.
    pub(super) fn round(&self, content: &Content) -> Result<(Arc<Round>, Vec<Diagnostic>), Error> {
        let found = content.0.round(&self.name());
        let is_unknown = !content.0.catalog.round_names().any(|known| known.eq_ignore_ascii_case(&self.weapon));
        let with_choices = |fault: &Fault| {
            if is_unknown && fault.code == "unknown-round" {
                fault.clone().help(choices(&self.weapon, content.0.catalog.round_names()))
            } else {
                fault.clone()
            }
        };
        let round = found.value.clone().ok_or_else(|| Error::new(found.faults.iter().map(with_choices)))?;
        Ok((round, found.faults.iter().cloned().map(Diagnostic).collect()))
    }

    /// The same for one that can be fired.
    pub(super) fn shell(&self, content: &Content) -> Result<(Arc<Round>, Vec<Diagnostic>), Error> {
        let (round, doubts) = self.round(content)?;
        if round.speed == 0.0 {
            return Err(Error::of("unknown-round", format!("`{}` is an item, not a weapon", round.name)));
        }
        Ok((round, doubts))
    }
}

/// A kind, with the doubts that reading it has raised. It fails on any error that can bear on that kind.
pub(super) fn kind(content: &Content, name: &str) -> Result<(Arc<Blueprint>, Vec<Diagnostic>), Error> {
    let symbol = Symbol::new(name);
    if !content.0.catalog.has_kind(symbol) {
        return Err(Error::new([content.0.catalog.unknown_kind(symbol).help(choices(name, content.kinds()))]));
    }
    let found = content.0.blueprint(symbol);
    let blueprint = found.value.clone().ok_or_else(|| Error::new(content.0.why_no_kind(symbol, None)))?;
    let bearing = Reach::search(&content.0, |reach| reach.meet_kind(symbol, None));
    let doubts = Error::sift(content.0.pass_over(found.faults.iter().cloned().chain(bearing).collect()))?;
    Ok((blueprint, doubts))
}

pub(super) fn require_within(what: &str, value: f32, allowed: RangeInclusive<f32>) -> Result<(), Error> {
    if allowed.contains(&value) {
        return Ok(());
    }
    Err(Error::of(
        "bad-argument",
        format!("{what} lies between {} and {}, and {value} doesn't", allowed.start(), allowed.end()),
    ))
}

/// Runs a world for so many seconds, or until it is done.
pub(super) fn run_for(world: &mut World, seconds: f64, is_done: impl Fn(&World) -> bool) -> Result<(), Error> {
    let end = world.tick() + (seconds * world.sim.clock.rate) as u64;
    while !is_done(world) {
        world.skip_to(world.sim.next_activity().map_or(end, |tick| tick.min(end)));
        if world.tick() >= end {
            break;
        }
        world.step()?;
    }
    Ok(())
}

/// A copy with other dice.
pub(super) fn reseeded(world: &World, seed: u64) -> World {
    let mut copy = world.clone();
    copy.sim.entities.reseed(seed);
    copy
}
