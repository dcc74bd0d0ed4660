//! One run of a scenario.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::Arc;

use brisance_rules::source::Diagnostic as Fault;
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Action, Quantifier};
use serde::{Deserialize, Serialize};

use super::Scenario;
use crate::model::{Measure, Script, Settings, Step};
use crate::world::replay::Replay;
use crate::world::snapshot::{Snapshot, damage, refusal};
use crate::world::{EntityId, Record, Verdict};
use crate::{Diagnostic, EntityRef, Error, World};

/// A failed expectation names this many of the entities that it failed for.
const NAMES_SHOWN: usize = 6;

/// A scenario under way.
#[derive(Clone)]
pub struct Run {
    world: World,
    script: Arc<Script>,
    /// The placed entities, until their `spawn` has been raised.
    unannounced: Option<Vec<EntityId>>,
    agenda: BinaryHeap<Reverse<Turn>>,
    /// The hidden entities of the steps that have begun and aren't over.
    directors: BTreeMap<usize, Vec<EntityId>>,
    /// The tick at which it is over. A step at the very end puts that off by one.
    last_tick: u64,
    /// Of the scenario, but for its duration.
    identity: u64,
    measures: Vec<Option<f64>>,
}

/// A step's next turn. Those of one tick come in the order of their times, and then of the file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    tick: u64,
    nanoseconds: u64,
    step: usize,
    number: u64,
}

impl Turn {
    fn new(script: &Script, step: usize, number: u64) -> Reverse<Self> {
        let time = script.steps[step].start + script.steps[step].interval * number as f64;
        Reverse(Self { tick: script.tick_at(time), nanoseconds: (time * 1e9).round() as u64, step, number })
    }
}

/// What a snapshot has of a run beside its world.
#[derive(Serialize, Deserialize)]
struct Progress {
    identity: u64,
    /// How often each step comes, which for some the duration decides.
    times: Vec<u64>,
    unannounced: Option<Vec<EntityId>>,
    /// By step: the number of its next turn.
    turns: BTreeMap<usize, u64>,
    directors: BTreeMap<usize, Vec<EntityId>>,
    measures: Vec<Option<f64>>,
}

/// How a run ended.
pub struct Report {
    world: World,
    script: Arc<Script>,
    pub(crate) outcomes: Vec<bool>,
    pub(crate) measures: Vec<Option<f64>>,
}

impl Run {
    /// No rule runs before the first step, so a copy of it can take any seed.
    pub(super) fn new(scenario: &Scenario, seed: u64) -> Self {
        let script = scenario.script.clone();
        let mut world = World::new(&scenario.content, Settings { seed, ..script.settings.clone() });
        world.watch(script.queries().map(|query| query.names).filter(|names| names.as_str().contains('/')));
        world.forgive(scenario.warnings());
        script.facts.iter().for_each(|&(name, value)| world.state_fact(None, name, value));
        script.layers.iter().for_each(|&layer| world.add_layer(layer));
        let placed = world.place_all(&script.placements);
        let turns = script.steps.iter().enumerate().filter(|(_, step)| step.times > 0);
        Self {
            agenda: turns.map(|(index, _)| Turn::new(&script, index, 0)).collect(),
            unannounced: Some(placed),
            directors: BTreeMap::new(),
            last_tick: script.tick_at(script.duration),
            identity: scenario.identity,
            measures: vec![None; script.measures.len()],
            world,
            script,
        }
    }

    pub(super) fn resume(scenario: &Scenario, snapshot: &[u8]) -> Result<Self, Error> {
        let (script, mut snapshot) = (scenario.script.clone(), Snapshot::read(snapshot)?);
        let Progress { identity, times, unannounced, turns, directors, measures } =
            snapshot.take_run().ok_or_else(|| refusal("is of a game's own world, and not of a scenario's run"))?;
        if identity != scenario.identity {
            return Err(refusal("is of another scenario, or this one has changed in more than its `duration`"));
        }
        snapshot.require_content(&scenario.content)?;
        if !script.steps.iter().map(|step| step.times).eq(times) {
            return Err(refusal("was saved with another `duration`, on which an `every` without `times` depends"));
        }
        let mut world = snapshot.into_world(&scenario.content, &[&script.program])?;
        let last_tick = script.tick_at(script.duration);
        let acts_at_the_end = |(index, step): (usize, &Step)| {
            step.times > 0 && Turn::new(&script, index, step.times - 1).0.tick >= last_tick && acts(&script, step)
        };
        if world.tick() > last_tick + u64::from(script.steps.iter().enumerate().any(acts_at_the_end)) {
            return Err(refusal(format!("was saved at {:.3} s, after the scenario's end", world.time())));
        }
        let is_sound =
            turns.iter().all(|(&step, &number)| script.steps.get(step).is_some_and(|step| number < step.times))
                && world.are_directors(directors.values().flatten().copied())
                && measures.len() == script.measures.len();
        if !is_sound {
            return Err(damage("it doesn't fit the timeline"));
        }
        world.forgive(scenario.warnings());
        world.place_verdicts(&script.queries().collect::<Vec<_>>());
        let agenda = turns.into_iter().map(|(step, number)| Turn::new(&script, step, number)).collect();
        Ok(Self { world, script, unannounced, agenda, directors, last_tick, identity, measures })
    }

    /// Its world and its place in the timeline, for [`Scenario::resume`]. See [`World::save`].
    pub fn save(&self) -> Result<Vec<u8>, Error> {
        self.world.save_with(Some(Progress {
            identity: self.identity,
            times: self.script.steps.iter().map(|step| step.times).collect(),
            unannounced: self.unannounced.clone(),
            turns: self.agenda.iter().map(|Reverse(turn)| (turn.step, turn.number)).collect(),
            directors: self.directors.clone(),
            measures: self.measures.clone(),
        }))
    }

    pub(super) fn reseeded(&self, seed: u64) -> Self {
        let mut copy = self.clone();
        copy.world.reseed(seed);
        copy
    }

    /// As it is after the last step.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// For commands between the steps.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Whether its duration has passed. A step at exactly the duration still gets its tick.
    pub fn is_over(&self) -> bool {
        let is_to_act = |Reverse(turn): &Reverse<Turn>| acts(&self.script, &self.script.steps[turn.step]);
        self.world.tick() >= self.last_tick && !self.agenda.iter().any(is_to_act)
    }

    /// Does what the timeline has for this tick, and steps the world.
    pub fn step(&mut self) -> Result<(), Error> {
        self.play_timeline()?;
        self.world.step()?;
        self.take_measures();
        Ok(())
    }

    /// Runs to the end, passing over the ticks in which nothing can happen, and judges the expectations.
    pub fn finish(mut self) -> Result<Report, Error> {
        self.world.mute_changes();
        while self.skip_idle_ticks() {
            self.step()?;
        }
        self.conclude()?;
        Ok(self.into_report())
    }

    /// Returns whether there is a tick left to step.
    #[doc(hidden)]
    pub fn skip_idle_ticks(&mut self) -> bool {
        self.skip_idle_ticks_until(self.last_tick) || !self.is_over()
    }

    /// The tick that starts at that time; `None` past the end.
    #[doc(hidden)]
    pub fn tick_at(&self, seconds: f64) -> Option<u64> {
        Some(self.script.tick_at(seconds)).filter(|&tick| tick <= self.last_tick)
    }

    #[doc(hidden)]
    pub fn skip_idle_ticks_until(&mut self, tick: u64) -> bool {
        if self.unannounced.is_none() {
            let next_turn = self.agenda.peek().map(|Reverse(turn)| turn.tick);
            let mut until = self.world.next_activity().into_iter().chain(next_turn).fold(tick, u64::min);
            for ((_, measure, query), value) in self.script.measures.iter().zip(&self.measures) {
                if is_waiting(*measure, *value) {
                    until = self.world.answer_stays_until(query, until);
                }
            }
            self.world.skip_to(until);
        }
        self.world.tick() < tick
    }

    /// Judges the expectations, with those of the steps at the very end.
    #[doc(hidden)]
    pub fn conclude(&mut self) -> Result<(), Error> {
        self.play_timeline()?;
        self.script.clone().expectations.iter().for_each(|query| self.world.judge(query));
        self.world.take_faults()
    }

    #[doc(hidden)]
    pub fn into_report(mut self) -> Report {
        let script = self.script.clone();
        let outcomes = script.outcomes.iter().map(|(_, query)| self.world.is_true(query)).collect();
        for ((_, measure, query), value) in script.measures.iter().zip(&mut self.measures) {
            if let Measure::Count | Measure::Share = measure {
                let answers = self.world.poll(query);
                let count = answers.iter().filter(|(_, holds)| *holds).count() as f64;
                *value = Some(if *measure == Measure::Count { count } else { count / answers.len().max(1) as f64 });
            }
        }
        Report { world: self.world, script, outcomes, measures: self.measures }
    }

    fn play_timeline(&mut self) -> Result<(), Error> {
        let mut has_acted = self.unannounced.is_some();
        if let Some(placed) = self.unannounced.take() {
            self.world.announce_placed(&placed);
            self.script.state.clone().into_iter().for_each(|(state, place)| self.world.start_in_state(state, place));
        }
        while let Some(&Reverse(turn)) = self.agenda.peek().filter(|Reverse(turn)| turn.tick <= self.world.tick()) {
            self.agenda.pop();
            self.take_turn(turn.step, turn.number);
            has_acted = true;
        }
        if has_acted {
            self.take_measures();
        }
        self.world.take_faults()
    }

    fn take_turn(&mut self, index: usize, turn: u64) {
        let Self { world, script, agenda, directors, last_tick, .. } = self;
        let step = &script.steps[index];
        let is_done = step.until.as_ref().is_some_and(|until| world.is_true(until));
        if world.tick() >= *last_tick && !is_done && acts(script, step) {
            *last_tick = world.tick() + 1;
        }
        let own = directors
            .entry(index)
            .or_insert_with(|| step.actions.iter().map(|(_, stream)| world.create_hidden(stream)).collect());
        for (&director, &(address, _)) in own.iter().zip(&step.actions).filter(|_| !is_done) {
            world.run_step(director, Site { program: &script.program, address });
        }
        if is_done || turn + 1 == step.times {
            directors.remove(&index).into_iter().flatten().for_each(|director| world.dismiss_hidden(director));
        } else {
            agenda.push(Turn::new(script, index, turn + 1));
        }
    }

    /// Notes the time or the hits for each measure whose condition holds for the first time.
    fn take_measures(&mut self) {
        for ((_, measure, query), value) in self.script.measures.iter().zip(&mut self.measures) {
            if is_waiting(*measure, *value) && self.world.is_true(query) {
                let hits = || self.world.find(query.names.as_str()).map(|entity| f64::from(entity.hits())).sum();
                *value = Some(if *measure == Measure::Time { self.world.time() } else { hits() });
            }
        }
    }

    /// Before the first step: gives up the list of changes, perhaps for a record of each event and cue, or for a replay.
    #[doc(hidden)]
    pub fn observe(&mut self, traces: bool, replays: bool) {
        if replays {
            self.world.start_recording()
        } else {
            self.world.mute_changes()
        }
        if traces {
            self.world.keep_records();
        }
    }

    /// Before the first step: keeps the causes of what becomes of the entities of those names.
    #[doc(hidden)]
    pub fn ask_why(&mut self, names: &str) {
        self.world.start_story(names);
    }

    #[doc(hidden)]
    pub fn take_story(&mut self) -> Option<Vec<crate::world::story::Step>> {
        self.world.take_story()
    }

    /// Runs the actions of a step of a timeline now. Returns an error for each `expect` among them that fails.
    #[doc(hidden)]
    pub fn direct(&mut self, actions: &str) -> Result<Vec<Diagnostic>, Error> {
        self.play_timeline()?;
        let judged = self.world.verdicts().len();
        self.world.direct(actions)?;
        Ok(self.world.verdicts()[judged..]
            .iter()
            .filter(|verdict| !verdict.holds)
            .map(describe_failure)
            .map(Diagnostic)
            .collect())
    }

    #[doc(hidden)]
    pub fn take_replay(&mut self) -> Option<Replay> {
        self.world.finish_recording()
    }

    #[doc(hidden)]
    pub fn take_records(&mut self) -> Vec<Record> {
        self.world.take_records()
    }

    /// Covers every event so far, and every entity's state.
    #[doc(hidden)]
    pub fn full_hash(&self) -> u64 {
        self.world.full_hash()
    }
}

impl Report {
    pub(super) fn has_failed(&self) -> bool {
        self.passed() < self.world.verdicts().len()
    }

    pub(super) fn take_warnings(&mut self) -> Vec<Diagnostic> {
        self.world.take_warnings()
    }

    pub(super) fn take_profile(&mut self) -> Option<crate::world::Profile> {
        self.world.take_profile()
    }

    /// In its final state.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Covers every event of the run, and the final state.
    pub fn hash(&self) -> u64 {
        self.world.full_hash()
    }

    /// How many expectations held.
    pub fn passed(&self) -> usize {
        self.world.verdicts().iter().filter(|verdict| verdict.holds).count()
    }

    /// One error for each expectation that didn't hold.
    pub fn failures(&self) -> Vec<Diagnostic> {
        self.world.verdicts().iter().filter(|verdict| !verdict.holds).map(describe_failure).map(Diagnostic).collect()
    }

    /// Each expectation that was judged: its time, its text, its place, and whether it held.
    #[doc(hidden)]
    pub fn verdicts(&self) -> impl Iterator<Item = (f64, &'static str, String, bool)> {
        self.world.verdicts().iter().map(|Verdict { time, text, place, holds, .. }| {
            (*time, text.as_str(), place.iter().map(ToString::to_string).collect(), *holds)
        })
    }

    /// Each `outcome`'s label, and whether it came about.
    pub fn outcomes(&self) -> impl Iterator<Item = (&'static str, bool)> {
        self.script.outcomes.iter().zip(&self.outcomes).map(|((label, _), holds)| (label.as_str(), *holds))
    }

    /// Each `measure`'s label and value; `None` for a time or a number of hits whose condition never held.
    pub fn measures(&self) -> impl Iterator<Item = (&'static str, Option<f64>)> {
        self.script.measures.iter().zip(&self.measures).map(|((label, ..), value)| (label.as_str(), *value))
    }

    /// All that the scenario placed, with their crews, and the others that still exist; oldest first.
    pub fn entities(&self) -> Vec<EntityRef<'_>> {
        self.world.census()
    }

    /// How many of the others have been deleted, by kind.
    pub fn deleted(&self) -> BTreeMap<&'static str, usize> {
        self.world.deleted_by_kind()
    }
}

/// Whether a step does more than to ask with `expect`, so that it has to be followed by a tick.
fn acts(script: &Script, step: &Step) -> bool {
    step.actions.iter().any(|&(address, _)| !matches!(script.program.action(address), Some(Action::Expect(_))))
}

/// Whether a measure is still waiting for its condition to hold for the first time.
fn is_waiting(measure: Measure, value: Option<f64>) -> bool {
    matches!(measure, Measure::Time | Measure::Hits) && value.is_none()
}

fn describe_failure(verdict: &Verdict) -> Fault {
    let Verdict { text, place, quantifier, time, matches, exceptions, .. } = verdict;
    let mut names: Vec<_> = exceptions.iter().take(NAMES_SHOWN).map(|name| name.to_string()).collect();
    names.extend((exceptions.len() > NAMES_SHOWN).then(|| format!("and {} more", exceptions.len() - NAMES_SHOWN)));
    let help = match quantifier {
        Quantifier::All => format!("it doesn't hold for {}", names.join(", ")),
        Quantifier::AtLeast(_) => format!("it holds for {} of {matches}", matches - exceptions.len()),
    };
    Fault::error("expectation", format!("at {time:.3} s, expected {text}")).at(place.clone()).help(help)
}
