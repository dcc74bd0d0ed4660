//! One run of a scenario.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::Arc;

use brisance_rules::source::Diagnostic as Fault;
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Action, Quantifier, Query};
use rustc_hash::FxHashSet;

use super::Scenario;
use crate::actions::{Dispatch, creation, endings, messages, timeline, volumes};
use crate::entity::{Context, Entities, EntityId, Marks};
use crate::journal::Profile;
use crate::model::{Measure, Script, Settings, Step};
use crate::snapshot::{Snapshot, Stored, damage, refusal, v1};
use crate::systems::verdicts::Verdict;
use crate::systems::verdicts::carries;
use crate::world::Runner;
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
        let sim = &mut world.sim;
        sim.entities.roster.watched =
            script.queries().map(|query| query.names).filter(|names| names.as_str().contains('/')).collect();
        sim.journal.findings.set_known(scenario.warnings());
        script.facts.iter().for_each(|&(name, value)| volumes::state_fact(sim, None, name, value));
        script.layers.iter().for_each(|&layer| messages::add_layer(sim, layer));
        let placed = creation::place_all(&mut Runner(&mut world), &script.placements);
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
        let script = scenario.script.clone();
        let mut snapshot = Snapshot::read(snapshot)?;
        let v1::Run { identity, times, unannounced, turns, directors, measures } =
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
        let unannounced = Stored::load(unannounced).map_err(damage)?;
        let directors: BTreeMap<usize, Vec<EntityId>> = Stored::load(directors).map_err(damage)?;
        let is_sound =
            turns.iter().all(|(&step, &number)| script.steps.get(step).is_some_and(|step| number < step.times))
                && are_directors(&world.sim.entities, directors.values().flatten().copied())
                && measures.len() == script.measures.len();
        if !is_sound {
            return Err(damage("it doesn't fit the timeline"));
        }
        world.sim.journal.findings.set_known(scenario.warnings());
        let queries: Vec<_> = script.queries().collect();
        world.sim.verdicts.iter_mut().for_each(|verdict| verdict.find_place(&queries));
        let agenda = turns.into_iter().map(|(step, number)| Turn::new(&script, step, number)).collect();
        Ok(Self { world, script, unannounced, agenda, directors, last_tick, identity, measures })
    }

    /// Its world and its place in the timeline, for [`Scenario::resume`]. See [`World::save`].
    pub fn save(&self) -> Result<Vec<u8>, Error> {
        self.world.save_with(Some(v1::Run {
            identity: self.identity,
            times: self.script.steps.iter().map(|step| step.times).collect(),
            unannounced: self.unannounced.store(),
            turns: self.agenda.iter().map(|Reverse(turn)| (turn.step, turn.number)).collect(),
            directors: self.directors.store(),
            measures: self.measures.clone(),
        }))
    }

    pub(super) fn reseeded(&self, seed: u64) -> Self {
        let mut copy = self.clone();
        copy.world.sim.entities.reseed(seed);
        copy
    }

    /// Goes on to just before the first tick in which chance has a part, or until `is_stopped`. Up to there, all seeds run alike.
    pub(super) fn up_to_chance(&self, is_stopped: impl Fn() -> bool) -> Self {
        // Copying a world and asking its streams take long, so the strides double until one goes too far, and then halve.
        let (mut sure, mut stride, mut has_overshot) = (self.clone(), 1_u64, false);
        while stride > 0 && !is_stopped() {
            let mut ahead = sure.clone();
            let has_run = (0..stride).all(|_| !is_stopped() && ahead.skip_idle_ticks() && ahead.step().is_ok());
            if has_run && !ahead.world.sim.entities.has_drawn() {
                sure = ahead;
            } else {
                has_overshot = true;
            }
            stride = if has_overshot { stride / 2 } else { stride * 2 };
        }
        sure
    }

    /// Its world, as that is after the last step.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Its world, for commands between the steps, and to start a trace, a story or a replay.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Whether its duration has passed. A step at exactly the duration still gets its tick.
    pub fn is_over(&self) -> bool {
        let is_to_act = |Reverse(turn): &Reverse<Turn>| acts(&self.script, &self.script.steps[turn.step]);
        self.world.tick() >= self.last_tick && !self.agenda.iter().any(is_to_act)
    }

    /// Whether the scenario asks only when things first happen, and all of them have. The rest of the run can't change that.
    pub(super) fn has_all_answers(&self) -> bool {
        let Script { outcomes, expectations, program, .. } = &*self.script;
        !self.measures.is_empty()
            && self.measures.iter().all(Option::is_some)
            && outcomes.is_empty()
            && expectations.is_empty()
            && !program.actions().iter().any(|action| matches!(action, Action::Expect(_)))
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

    /// Passes over the ticks in which nothing can happen. Returns whether there is a tick left to step.
    pub fn skip_idle_ticks(&mut self) -> bool {
        self.skip_idle_ticks_until(self.last_tick) || !self.is_over()
    }

    /// The tick that starts at that time; `None` past the end.
    pub fn tick_at(&self, seconds: f64) -> Option<u64> {
        Some(self.script.tick_at(seconds)).filter(|&tick| tick <= self.last_tick)
    }

    /// Passes over idle ticks, but not past `tick`. Returns whether that is still to come.
    pub fn skip_idle_ticks_until(&mut self, tick: u64) -> bool {
        if self.unannounced.is_none() {
            let next_turn = self.agenda.peek().map(|Reverse(turn)| turn.tick);
            let mut until = self.world.sim.next_activity().into_iter().chain(next_turn).fold(tick, u64::min);
            for ((_, measure, query), value) in self.script.measures.iter().zip(&self.measures) {
                if is_waiting(*measure, *value) {
                    until = timeline::answer_stays_until(&self.world.sim, query, until);
                }
            }
            self.world.skip_to(until);
        }
        self.world.tick() < tick
    }

    /// Judges the expectations, with those of the steps at the very end.
    pub fn conclude(&mut self) -> Result<(), Error> {
        self.play_timeline()?;
        for query in &self.script.expectations {
            Runner(&mut self.world).attempt(|world| timeline::expect(world, query));
        }
        self.world.sim.journal.findings.take_faults()
    }

    /// Answers the outcomes and the measures, as things stand. [`Self::conclude`] comes first.
    pub fn into_report(mut self) -> Report {
        let script = self.script.clone();
        let outcomes = script.outcomes.iter().map(|(_, query)| is_true(&mut self.world, query)).collect();
        for ((_, measure, query), value) in script.measures.iter().zip(&mut self.measures) {
            if let Measure::Count | Measure::Share = measure {
                let answers = timeline::poll(&mut Runner(&mut self.world), query);
                let count = answers.iter().filter(|(_, holds)| *holds).count() as f64;
                *value = Some(if *measure == Measure::Count { count } else { count / answers.len().max(1) as f64 });
            }
        }
        Report { world: self.world, script, outcomes, measures: self.measures }
    }

    fn play_timeline(&mut self) -> Result<(), Error> {
        let mut has_acted = self.unannounced.is_some();
        if let Some(placed) = self.unannounced.take() {
            creation::announce_placed(&mut Runner(&mut self.world), &placed);
            self.script
                .state
                .clone()
                .into_iter()
                .for_each(|(state, place)| messages::start_in_state(&mut Runner(&mut self.world), state, place));
        }
        while let Some(&Reverse(turn)) = self.agenda.peek().filter(|Reverse(turn)| turn.tick <= self.world.tick()) {
            self.agenda.pop();
            self.take_turn(turn.step, turn.number);
            has_acted = true;
        }
        if has_acted {
            self.take_measures();
        }
        self.world.sim.journal.findings.take_faults()
    }

    fn take_turn(&mut self, index: usize, turn: u64) {
        let Self { world, script, agenda, directors, last_tick, .. } = self;
        let step = &script.steps[index];
        let is_done = step.until.as_ref().is_some_and(|until| is_true(world, until));
        if world.tick() >= *last_tick && !is_done && acts(script, step) {
            *last_tick = world.tick() + 1;
        }
        let own = directors
            .entry(index)
            .or_insert_with(|| step.actions.iter().map(|(_, stream)| world.sim.entities.add_hidden(stream)).collect());
        for (&director, &(address, _)) in own.iter().zip(&step.actions).filter(|_| !is_done) {
            Runner(world)
                .attempt(|world| world.run_code(Site { program: &script.program, address }, &Context::of(director)));
        }
        if is_done || turn + 1 == step.times {
            directors
                .remove(&index)
                .into_iter()
                .flatten()
                .for_each(|director| endings::dismiss_hidden(&mut world.sim, director));
        } else {
            agenda.push(Turn::new(script, index, turn + 1));
        }
    }

    /// Notes the time or the hits for each measure whose condition holds for the first time.
    fn take_measures(&mut self) {
        for ((_, measure, query), value) in self.script.measures.iter().zip(&mut self.measures) {
            if is_waiting(*measure, *value) && is_true(&mut self.world, query) {
                let hits = || self.world.find(query.names.as_str()).map(|entity| f64::from(entity.hits())).sum();
                *value = Some(if *measure == Measure::Time { self.world.time() } else { hits() });
            }
        }
    }

    /// Runs the actions of a step of a timeline now. Returns an error for each `expect` among them that fails.
    pub fn direct(&mut self, actions: &str) -> Result<Vec<Diagnostic>, Error> {
        self.play_timeline()?;
        let judged = self.world.sim.verdicts.len();
        self.world.run_step(actions)?;
        Ok(self.world.sim.verdicts[judged..]
            .iter()
            .filter(|verdict| !verdict.holds)
            .map(describe_failure)
            .map(Diagnostic)
            .collect())
    }
}

impl Report {
    pub(super) fn has_failed(&self) -> bool {
        self.passed() < self.world.sim.verdicts.len()
    }

    pub(super) fn take_warnings(&mut self) -> Vec<Diagnostic> {
        self.world.take_warnings()
    }

    pub(super) fn take_profile(&mut self) -> Option<Profile> {
        self.world.take_profile()
    }

    /// The world in its final state.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Covers every event of the run, and the final state.
    pub fn hash(&self) -> u64 {
        self.world.full_hash()
    }

    /// How many expectations held.
    pub fn passed(&self) -> usize {
        self.world.sim.verdicts.iter().filter(|verdict| verdict.holds).count()
    }

    /// One error for each expectation that didn't hold.
    pub fn failures(&self) -> Vec<Diagnostic> {
        self.world.sim.verdicts.iter().filter(|verdict| !verdict.holds).map(describe_failure).map(Diagnostic).collect()
    }

    /// Each expectation that was judged: its time, its text, its place, and whether it held.
    pub fn verdicts(&self) -> impl Iterator<Item = (f64, &'static str, String, bool)> {
        self.world.sim.verdicts.iter().map(|Verdict { time, text, place, holds, .. }| {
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
        self.world.sim.entities.roster.deleted.iter().map(|(kind, count)| (kind.as_str(), *count)).collect()
    }
}

fn is_true(world: &mut World, query: &Query) -> bool {
    carries(query.quantifier, &timeline::poll(&mut Runner(world), query))
}

/// Whether each is a hidden entity of its own, which may be dismissed.
fn are_directors(entities: &Entities, mut ids: impl Iterator<Item = EntityId>) -> bool {
    let mut seen = FxHashSet::from_iter([entities.stage]);
    ids.all(|id| seen.insert(id) && entities.get(id).is_some_and(|entity| entity.is(Marks::HIDDEN)))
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
