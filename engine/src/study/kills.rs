//! Which gun kills which vehicle, and what does a mod change of that?
//!
//! ```
//! use brisance::study::kills::{KillTable, TableQuery};
//! use brisance::study::trials::Batch;
//!
//! let content = brisance::Content::builder().library().load()?;
//! let table = KillTable::new(&content, None, &TableQuery::new(&["ap_*"], &["tank"], &[500.0], &[0.0, 90.0]))?;
//! for pairing in table.pairings() {
//!     let row = table.count(&pairing, &Batch::of(0..20), &Default::default());
//!     println!("{pairing:?} {:?}", row.sides[0].as_ref().map(|counts| counts.knock_out(row.trials)));
//! }
//! # Ok::<(), brisance::Error>(())
//! ```

use std::sync::Arc;
use std::sync::atomic::Ordering;

use brisance_rules::vocabulary::{Sighting, Spot};
use serde::{Deserialize, Serialize};

use super::interval::Sample;
use super::names;
use super::proving::{self, ANGLES, Gun, RANGES, require_within, reseeded, run_for};
use super::trials::{Answers, Batch, Counted, Progress, count, trial_seed};
use crate::actions::{ordnance, sighting};
use crate::content::Content;
use crate::dice::Dice;
use crate::entity::{EntityId, Marks};
use crate::error::{Diagnostic, Error};
use crate::model::{Pose, Round, Settings};
use crate::physics::Mobility;
use crate::systems::rounds::Flight;
use crate::world::World;

/// Each hit has so many seconds to take effect before the next comes.
const AFTERMATH: f64 = 10.0;
const MAX_ROWS: usize = 1_000_000;
/// The chance that any row is called changed when none has.
const FALSE_ALARMS: f64 = 0.05;
/// A round is flown only for the last so many metres. Nothing is in its way before that.
const LAST_STRETCH: f32 = 20.0;

/// What a table is of. Names may have `*`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TableQuery {
    pub weapons: Vec<String>,
    /// Only the ammunition with these tags. By default each sort has its own rows.
    pub ammo: Option<String>,
    pub targets: Vec<String>,
    pub ranges: Vec<f32>,
    pub bearings: Vec<f32>,
    /// A target that has stood so many hits has survived; 10 by default.
    pub max_hits: usize,
    pub seed: u64,
}

/// One gun against one target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pairing {
    pub weapon: String,
    pub ammo: Option<String>,
    pub target: String,
    pub range: f32,
    pub bearing: f32,
}

/// What the trials of one pairing gave. Those of several batches add up.
#[derive(Clone, Serialize, Deserialize)]
pub struct Row {
    pub trials: u64,
    /// By the rules, and then with the overlay if there is one: the counts, or why it can't be run.
    pub sides: Vec<Result<Counts, String>>,
    /// For the first hit's piercing, its knocking out, and the number of hits: in how many trials the overlay gave less, and more.
    pub differences: [[u64; 2]; 3],
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Counts {
    /// The trials in which the first hit pierced.
    pub pierced: u64,
    /// Those in which the first hit was the one that knocked the target out, the second, and so on.
    pub knocked_out: Vec<u64>,
}

/// Every gun against every target, on one set of rules or on two.
pub struct KillTable {
    contents: Vec<Content>,
    guns: Vec<Gun>,
    targets: Vec<String>,
    query: TableQuery,
}

/// A target that stands ready, and the round for it.
struct Butt {
    world: World,
    target: EntityId,
    round: Arc<Round>,
    warnings: Vec<Diagnostic>,
}

/// What became of a target in one trial.
#[derive(Clone, Copy)]
struct Fate {
    is_pierced: bool,
    /// One more than the limit, if it has survived.
    hits: usize,
}

impl TableQuery {
    pub fn new(weapons: &[impl ToString], targets: &[impl ToString], ranges: &[f32], bearings: &[f32]) -> Self {
        let weapons = weapons.iter().map(ToString::to_string).collect();
        let targets = targets.iter().map(ToString::to_string).collect();
        Self { weapons, ammo: None, targets, ranges: ranges.into(), bearings: bearings.into(), max_hits: 10, seed: 1 }
    }
}

impl KillTable {
    /// `overlaid` is the same content with a mod laid over it. A name that neither has is an error.
    pub fn new(content: &Content, overlaid: Option<&Content>, query: &TableQuery) -> Result<Self, Error> {
        query.ranges.iter().try_for_each(|&range| require_within("a range", range, RANGES))?;
        query.bearings.iter().try_for_each(|&bearing| require_within("a bearing", bearing, ANGLES))?;
        require_within("the limit of hits", query.max_hits as f32, 1.0..=1000.0)?;
        let contents: Vec<_> = [content].into_iter().chain(overlaid).cloned().collect();
        let guns = names::guns(&contents, &query.weapons, query.ammo.as_deref())?;
        let targets = names::targets(&contents, &query.targets)?;
        let table = Self { contents, guns, targets, query: query.clone() };
        if table.rows() > MAX_ROWS {
            return Err(Error::of(
                "limit",
                format!("a table has {MAX_ROWS} rows at most, and this one has {}", table.rows()),
            ));
        }
        Ok(table)
    }

    pub fn rows(&self) -> usize {
        let Self { guns, targets, query, .. } = self;
        [guns.len(), targets.len(), query.ranges.len(), query.bearings.len()].into_iter().fold(1, usize::saturating_mul)
    }

    /// By gun, then target, range and bearing.
    pub fn pairings(&self) -> impl Iterator<Item = Pairing> {
        let TableQuery { ranges, bearings, .. } = &self.query;
        let pairs = self.guns.iter().flat_map(|gun| self.targets.iter().map(move |target| (gun, target)));
        pairs.flat_map(move |(Gun { weapon, ammo }, target)| {
            let places = ranges.iter().flat_map(move |&range| bearings.iter().map(move |&bearing| (range, bearing)));
            places.map(|(range, bearing)| Pairing {
                weapon: weapon.clone(),
                ammo: ammo.clone(),
                target: target.clone(),
                range,
                bearing,
            })
        })
    }

    /// Runs the trials of one pairing. If `progress` is stopped meanwhile, the row has fewer.
    pub fn count(&self, pairing: &Pairing, batch: &Batch, progress: &Progress) -> Row {
        let butts: Vec<_> = self.contents.iter().map(|content| Butt::new(content, pairing)).collect();
        let mut warnings: Vec<_> = butts.iter().flatten().flat_map(|butt| butt.warnings.clone()).collect();
        let before = progress.done.load(Ordering::Relaxed);
        let counted = count(batch, progress, |trial| self.answers(&butts, pairing, trial).map(Some));
        let trials = counted.as_ref().map_or(batch.size(), |counted| counted.trials);
        progress.done.store(before + trials, Ordering::Relaxed);

        let total =
            |counted: &Counted, index: usize| counted.tallies.get(index).map_or(0, |tally| tally.total() as u64);
        let width = 1 + self.query.max_hits;
        let side = |(index, butt): (usize, &Result<Butt, Error>)| {
            let counted = butt.as_ref().and(counted.as_ref()).map_err(reason)?;
            let of = |offset: usize| total(counted, 6 + index * width + offset);
            Ok(Counts { pierced: of(0), knocked_out: (1..width).map(of).collect() })
        };
        let sides = butts.iter().enumerate().map(side).collect();
        let counted = counted.unwrap_or_default();
        let differences = [0, 2, 4].map(|first| [first, first + 1].map(|index| total(&counted, index)));
        warnings.extend(counted.warnings.into_vec());
        Row { trials, sides, differences, warnings }
    }

    /// Six values for the differences, and then for each side the numbers of its [`Counts`].
    fn answers(&self, butts: &[Result<Butt, Error>], pairing: &Pairing, trial: u64) -> Result<Answers, Error> {
        let (seed, max_hits) = (trial_seed(self.query.seed, trial), self.query.max_hits);
        let mut warnings = Vec::new();
        let fates = butts
            .iter()
            .map(|butt| butt.as_ref().ok().map(|butt| butt.shoot(pairing, max_hits, seed, &mut warnings)).transpose());
        let fates: Vec<_> = fates.collect::<Result<_, _>>()?;
        let mut values = match fates[..] {
            [Some(a), Some(b)] => {
                let orders = [b.is_pierced.cmp(&a.is_pierced), (b.hits == 1).cmp(&(a.hits == 1)), b.hits.cmp(&a.hits)];
                orders.into_iter().flat_map(|order| [order.is_lt(), order.is_gt()]).collect()
            }
            _ => vec![false; 6],
        };
        for Fate { is_pierced, hits } in
            fates.into_iter().map(|fate| fate.unwrap_or(Fate { is_pierced: false, hits: 0 }))
        {
            values.push(is_pierced);
            values.extend((1..=max_hits).map(|count| count == hits));
        }
        Ok(Answers {
            values: values.into_iter().map(|holds| holds.then_some(1.0)).collect(),
            has_failed: false,
            warnings,
        })
    }
}

/// The first error, on one line.
fn reason(error: &Error) -> String {
    let Some(fault) = error.diagnostics().iter().find(|fault| fault.is_error()) else { return String::new() };
    fault
        .location()
        .map_or_else(|| fault.message().to_owned(), |(file, line, _)| format!("{} ({file}:{line})", fault.message()))
}

impl Butt {
    /// Nothing in its world moves, since that would cost most of the time and change no knock-out.
    fn new(content: &Content, pairing: &Pairing) -> Result<Self, Error> {
        let (blueprint, mut warnings) = proving::kind(content, &pairing.target)?;
        let (round, doubts) = Gun::new(&pairing.weapon, pairing.ammo.as_deref()).shell(content)?;
        if blueprint.kind.plates().next().is_none() {
            return Err(Error::of("bad-argument", format!("`{}` has no volume that a round can hit", pairing.target)));
        }
        let mut world = World::new(content, Settings { debris_budget: 0, ..Settings::default() });
        world.mute_changes();
        let target = world.spawn(&pairing.target, Pose::default())?;
        world.sim.bodies_mut().set_mobility(target, Mobility::Frozen);
        let depth = world.sim.entities[target].extent().map_or(0.0, |[low, _]| -low.z);
        if depth > 0.1 {
            world.move_to(target, Pose::at([0.0, 0.0, depth]))?;
        }
        run_for(&mut world, 1.0, |_| false)?;
        warnings.extend(doubts.into_iter().chain(world.take_warnings()));
        Ok(Self { world, target, round, warnings })
    }

    fn shoot(
        &self,
        pairing: &Pairing,
        max_hits: usize,
        seed: u64,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Fate, Error> {
        let mut world = reseeded(&self.world, seed);
        let mut dice = Dice::new(seed, "aim");
        let sighting =
            Sighting { range: pairing.range, bearing: pairing.bearing, elevation: 0.0, spot: Spot::Anywhere };
        let is_out = |world: &World| world.sim.entities.get(self.target).is_none_or(|entity| entity.is_knocked_out());
        let mut fate = Fate { is_pierced: false, hits: 1 };
        while fate.hits <= max_hits {
            let mut own_dice = dice.split();
            let ends = sighting::line_of_fire(&world.sim, self.target, &sighting, &mut own_dice)?;
            let mut flight = Flight::aimed(self.round.clone(), ends, false, None, own_dice)?;
            flight.skip_ahead(pairing.range - LAST_STRETCH);
            ordnance::launch(&mut world.sim, flight);
            run_for(&mut world, AFTERMATH, is_out)?;
            if fate.hits == 1 {
                fate.is_pierced = world.sim.entities.get(self.target).is_some_and(|entity| entity.is(Marks::PIERCED));
            }
            if is_out(&world) {
                break;
            }
            fate.hits += 1;
        }
        warnings.extend(world.take_warnings());
        Ok(fate)
    }
}

impl Counts {
    /// The chance that one hit pierces.
    pub fn pierce(&self, trials: u64) -> f64 {
        self.pierced as f64 / trials.max(1) as f64
    }

    /// The chance that one hit knocks the target out.
    pub fn knock_out(&self, trials: u64) -> f64 {
        self.knocked_out.first().map_or(0.0, |&first| first as f64 / trials.max(1) as f64)
    }

    /// `None` if more than half have survived the limit.
    pub fn hits_median(&self, trials: u64) -> Option<usize> {
        let mut so_far = 0_u64;
        let is_half = |&count: &u64| {
            so_far = so_far.saturating_add(count);
            so_far >= trials.div_ceil(2)
        };
        self.knocked_out.iter().position(is_half).map(|index| index + 1)
    }
}

impl Row {
    /// Adds another batch of the same pairing.
    pub fn merge(&mut self, other: &Self) {
        let add = |sum: &mut u64, more: &u64| *sum = sum.saturating_add(*more);
        add(&mut self.trials, &other.trials);
        self.differences
            .as_flattened_mut()
            .iter_mut()
            .zip(other.differences.as_flattened())
            .for_each(|(sum, more)| add(sum, more));
        for (own, theirs) in self.sides.iter_mut().zip(&other.sides) {
            match (&mut *own, theirs) {
                (Ok(own), Ok(theirs)) => {
                    add(&mut own.pierced, &theirs.pierced);
                    own.knocked_out.iter_mut().zip(&theirs.knocked_out).for_each(|(sum, more)| add(sum, more));
                }
                (Ok(_), Err(_)) => own.clone_from(theirs),
                (Err(_), _) => {}
            }
        }
    }
}

/// For each row: whether the overlay changes it by more than chance explains, or decides whether it can be run.
pub fn changed<'r>(rows: impl Iterator<Item = &'r Row> + Clone) -> Vec<bool> {
    // Bonferroni's rule, over all that differed in any trial.
    let tests = rows.clone().flat_map(|row| row.differences).filter(|&counts| counts != [0, 0]).count();
    let tail = FALSE_ALARMS / 2.0 / tests.max(1) as f64;
    let is_lopsided = |&[less, more]: &[u64; 2]| {
        let count = less as f64 + more as f64;
        let mean = more as f64 / count;
        let sample = Sample { count, mean, variance: mean * (1.0 - mean), least: mean.floor(), greatest: mean.ceil() };
        count > 0.0 && Some(sample.estimate([0.0, 1.0], tail)).is_some_and(|share| share.low > 0.5 || share.high < 0.5)
    };
    let is_changed = |row: &Row| match &row.sides[..] {
        [Ok(_), Ok(_)] => row.differences.iter().any(is_lopsided),
        [a, b] => a.is_ok() != b.is_ok(),
        _ => false,
    };
    rows.map(is_changed).collect()
}
