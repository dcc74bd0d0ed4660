//! Why things happened: each step of a run, with the one that led to it.

use std::sync::Arc;

use brisance_rules::source::Place;
use brisance_rules::vm::{Address, Op, Site};
use brisance_rules::vocabulary::ComponentState;
use rustc_hash::FxHashMap;

use super::cause::Cause;
use super::change::{Change, HitResult};
use super::record::{Reason, Record};
use super::wording::{describe_death, describe_hit, describe_line};
use crate::entity::{Clock, Entities, Entity, EntityId, Marks};
use crate::model::name_matches;

/// Beyond so many steps, a story stops.
const MAX_STEPS: usize = 2_000_000;

/// One step on the way to an entity's fate.
#[derive(Clone)]
pub struct Step {
    /// The simulated time, in seconds.
    pub time: f64,
    /// The name of the entity that it happened to.
    pub entity: Option<Arc<str>>,
    /// What happened, in English.
    pub text: String,
    /// The line of the rules, if a rule has run.
    pub place: Option<Place>,
    pub role: Role,
    /// The name of the vehicle in which the entity had its seat. What becomes of a crew becomes of its vehicle.
    carrier: Option<Arc<str>>,
    cause: StepNumber,
}

/// The part that a step plays in a story.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A test or an action of a handler.
    Rule,
    /// An event has found a handler, or a charge has gone off.
    Event,
    /// A round or a blast has met an entity, or has been kept from it.
    Threat,
    /// An entity has been harmed or changed.
    Fate,
}

/// The number of a step, from 1. 0 stands for none.
type StepNumber = u32;

#[derive(Clone, Default)]
pub(crate) struct Story {
    /// The names that are asked about.
    subject: String,
    steps: Vec<Step>,
    /// The handlers that are running, outermost first.
    frames: Vec<Frame>,
    /// The step of the plate whose rules are running.
    open_plate: StepNumber,
    /// What has last set each entity moving.
    pushes: FxHashMap<EntityId, StepNumber>,
    /// By blast and entity: the step that tells of the line between them.
    lines: FxHashMap<(StepNumber, EntityId), StepNumber>,
}

#[derive(Clone)]
struct Frame {
    /// The reason before the handler began, and the step of its event.
    outer: StepNumber,
    entry: StepNumber,
    /// The tests that have decided the way here, each with the end of its `if`.
    tests: Vec<(Address, StepNumber)>,
    /// The last instruction, if it is a test, which the next one shows the result of.
    open_test: Option<Address>,
}

impl Story {
    pub(crate) fn new(subject: &str) -> Self {
        Self { subject: subject.to_owned(), ..Self::default() }
    }

    /// Takes in a record that follows from `cause`, and returns the reason for what follows from it.
    pub(super) fn read(&mut self, record: &Record, reason: Reason, entities: &Entities, clock: Clock) -> StepNumber {
        let cause = reason.step;
        let step = |role, id: Option<EntityId>, text| {
            let entity = id.and_then(|id| entities.get(id)).filter(|entity| !entity.is(Marks::HIDDEN));
            let carrier = entity.and_then(|entity| entities.carrier_of(entity)).map(|carrier| carrier.name.clone());
            let entity = entity.map(|entity| entity.name.clone());
            Step { time: clock.seconds(), entity, text, place: None, role, carrier, cause }
        };
        match *record {
            Record::CodeBegins { entity, event } => {
                let entry =
                    event.map_or(cause, |(what, _)| self.add(step(Role::Event, Some(entity), format!("on {what}"))));
                self.frames.push(Frame { outer: cause, entry, tests: Vec::new(), open_test: None });
                entry
            }
            Record::Instruction(site) => self.follow_instruction(site, clock).unwrap_or(cause),
            Record::CodeEnds => self.frames.pop().map_or(cause, |frame| frame.outer),
            Record::Roll(_, roll) => {
                self.append(cause, &format!(", rolled {roll:.3}"));
                cause
            }
            Record::SetMoving(entity) => {
                self.pushes.insert(entity, cause);
                cause
            }
            Record::BlastResolved(lines) => {
                for (id, account) in lines.strongest() {
                    if !self.is_about(&entities[id], entities) {
                        continue;
                    }
                    let line = self.add(step(Role::Threat, Some(id), describe_line(lines, account, entities)));
                    self.lines.insert((cause, id), line);
                }
                cause
            }
            Record::BlastArrived { entity, .. } => self.lines.get(&(cause, entity)).copied().unwrap_or(cause),
            Record::PlateMet(test) => {
                let text = format!("{} meets {test}", test.round);
                self.open_plate = self.add(step(Role::Threat, Some(test.entity), text));
                self.open_plate
            }
            Record::PlateResult(test, result) => {
                if let Some(step) = self.step_mut(self.open_plate) {
                    step.text = describe_hit(test, result);
                    step.role = if result == HitResult::Pierced { Role::Fate } else { Role::Threat };
                }
                cause
            }
            _ => tell(record, reason.cause, entities).map_or(cause, |(role, id, text)| self.add(step(role, id, text))),
        }
    }

    /// Of several that touch, the one that was set moving last is to blame.
    pub(super) fn last_push(&self, parties: impl IntoIterator<Item = EntityId>) -> StepNumber {
        parties.into_iter().filter_map(|id| self.pushes.get(&id)).max().copied().unwrap_or_default()
    }

    fn add(&mut self, step: Step) -> StepNumber {
        if self.steps.len() >= MAX_STEPS {
            return 0;
        }
        self.steps.push(step);
        self.steps.len() as u32
    }

    fn step_mut(&mut self, number: StepNumber) -> Option<&mut Step> {
        self.steps.get_mut((number as usize).checked_sub(1)?)
    }

    fn append(&mut self, reason: StepNumber, text: &str) {
        if let Some(step) = self.step_mut(reason) {
            step.text += text;
        }
    }

    /// Returns the step of the instruction, or else that of the test or the event that has led to it.
    fn follow_instruction(&mut self, site: Site, clock: Clock) -> Option<StepNumber> {
        let mut frame = self.frames.pop()?;
        if let Some((test, &(_, step))) = frame.open_test.take().zip(frame.tests.last()) {
            self.append(step, if site.address == test + 1 { ": yes" } else { ": no" });
        }
        if frame.entry != frame.outer
            && let Some(event) = self.step_mut(frame.entry)
        {
            event.place.get_or_insert_with(|| site.place().clone());
        }
        let op = site.program.code()[site.address as usize];
        // A handler that follows another may lie before it.
        frame.tests.retain(|&(end, _)| site.address < end && !matches!(op, Op::Return));
        let mut reason = frame.tests.last().map_or(frame.entry, |&(_, test)| test);
        if let Some(note) = site.program.note(site.address).filter(|note| !note.text.is_empty()) {
            let is_test = op.branch().is_some();
            let text = if is_test { format!("if {}", note.text) } else { format!("{{{}}}", note.text) };
            let place = Some(site.place().clone());
            reason = self.add(Step {
                time: clock.seconds(),
                entity: None,
                text,
                place,
                role: Role::Rule,
                carrier: None,
                cause: reason,
            });
            if is_test {
                frame.tests.push((note.end, reason));
                frame.open_test = Some(site.address);
            }
        }
        self.frames.push(frame);
        Some(reason)
    }

    fn is_about(&self, entity: &Entity, entities: &Entities) -> bool {
        [entity].into_iter().chain(entities.carrier_of(entity)).any(|party| name_matches(&self.subject, &party.name))
    }

    /// The steps that led to what became of the subject, or if nothing did to what threatened it. `None` if the
    /// story grew too long.
    pub(crate) fn finish(self) -> Option<Vec<Step>> {
        let Self { subject, steps, .. } = self;
        if steps.len() >= MAX_STEPS {
            return None;
        }
        let concerns = |step: &Step, role| {
            step.role == role && step.entity.iter().chain(&step.carrier).any(|name| name_matches(&subject, name))
        };
        let ending = if steps.iter().any(|step| concerns(step, Role::Fate)) { Role::Fate } else { Role::Threat };
        let mut is_needed: Vec<_> = steps.iter().map(|step| concerns(step, ending)).collect();
        for (index, step) in steps.iter().enumerate().rev() {
            if let Some(cause) = (step.cause as usize).checked_sub(1) {
                is_needed[cause] |= is_needed[index];
            }
        }
        Some(steps.into_iter().zip(is_needed).filter_map(|(step, is_needed)| is_needed.then_some(step)).collect())
    }
}

/// The step that a record makes, if it makes one: its role, its entity and its text.
fn tell(record: &Record, cause: Cause, entities: &Entities) -> Option<(Role, Option<EntityId>, String)> {
    let fate = |entity, text| (Role::Fate, Some(entity), text);
    let threat = |entity, text| (Role::Threat, Some(entity), text);
    Some(match *record {
        Record::Change(Change::Blast { centre: [x, y, z], charge, .. }) => {
            (Role::Event, None, format!("a blast of {} kg goes off at {x:.2} {y:.2} {z:.2}", charge.energy))
        }
        Record::Delivery { receiver, message } if receiver != entities.stage => {
            threat(receiver, format!("gets the message {message}"))
        }
        Record::Damage { entity, amount, by } => {
            let source = by.and_then(|by| entities.get(by)).filter(|by| !by.is(Marks::HIDDEN));
            let source = source.map(|by| format!(" from {}", by.name)).unwrap_or_default();
            threat(entity, format!("takes {amount} damage{source}"))
        }
        Record::Health { entity, before, after } => fate(entity, format!("health goes from {before:.0} to {after:.0}")),
        Record::HitPoints { entity, index, before, amount } => {
            let name = entities[entity].kind().components[index].name;
            fate(entity, format!("{name} loses {amount:.0} hit points, and has {:.0} left", (before - amount).max(0.0)))
        }
        Record::Died(entity) => fate(entity, describe_death(cause, entities)),
        Record::Change(Change::Deleted { entity, .. }) => fate(entity, "is deleted".into()),
        Record::Component { entity, index, state } => {
            let component = entities[entity].kind().components[index].name;
            let state = if state == ComponentState::Work { "repaired" } else { state.as_str() };
            fate(entity, format!("{component} is {state}"))
        }
        Record::Change(Change::Uncoupled { entity, coupling, force: Some(force), .. }) => {
            fate(entity, format!("snaps its coupling {coupling} under {force:.0} N"))
        }
        Record::Change(Change::Shattered { entity, volume, .. }) => fate(entity, format!("loses {volume}")),
        Record::Change(Change::Torn { entity, bone, ref volumes, is_copy: false, .. }) => match (bone, &volumes[..]) {
            (Some(name), _) | (None, &[name]) => fate(entity, format!("loses {name}")),
            (None, several) => fate(entity, format!("loses {} volumes", several.len())),
        },
        _ => return None,
    })
}
