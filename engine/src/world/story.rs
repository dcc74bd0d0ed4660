//! Why things happened: each step of a run, with the one that led to it. It only reads the world.

use std::sync::Arc;

use brisance_rules::source::Place;
use brisance_rules::vm::{Address, Op, Site};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{EntityId, Happening, World, name_matches};
use crate::blast::{Blast, Cover, trace};

/// Beyond so many steps, a story stops.
const MAX_STEPS: usize = 2_000_000;

/// The number of a step, from 1. The default is none, and all that a world without a story ever has.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "()", into = "()")]
pub struct Reason(u32);

/// A story doesn't outlast a snapshot.
impl From<Reason> for () {
    fn from(_: Reason) {}
}

impl From<()> for Reason {
    fn from((): ()) -> Self {
        Self::default()
    }
}

#[derive(Clone)]
pub struct Step {
    pub time: f64,
    pub entity: Option<Arc<str>>,
    pub text: String,
    pub place: Option<Place>,
    pub role: Role,
    cause: Reason,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Rule,
    Event,
    /// A round or a blast that has met an entity, or has been kept from it.
    Threat,
    /// What has become of one.
    Fate,
}

#[derive(Clone, Default)]
pub(super) struct Story {
    /// The names that are asked about.
    subject: String,
    steps: Vec<Step>,
    /// The handlers that are running, outermost first.
    frames: Vec<Frame>,
    /// What has last set each entity moving.
    pushes: FxHashMap<EntityId, Reason>,
}

#[derive(Clone)]
struct Frame {
    outer: Reason,
    entry: Reason,
    /// The tests that have decided the way here, each with the end of its `if`.
    tests: Vec<(Address, Reason)>,
    /// The last instruction, if it is a test, which the next one shows the result of.
    open_test: Option<Address>,
}

impl World {
    pub(crate) fn start_story(&mut self, subject: &str) {
        self.story = Some(Box::new(Story { subject: subject.to_owned(), ..Story::default() }));
    }

    /// Adds a step that follows from the present reason, and returns it.
    #[inline]
    pub(super) fn narrate(&mut self, role: Role, id: Option<EntityId>, text: impl FnOnce(&Self) -> String) -> Reason {
        if self.story.is_none() { Reason::default() } else { self.add_step(role, id, text(self), None) }
    }

    #[cold]
    fn add_step(&mut self, role: Role, id: Option<EntityId>, text: String, place: Option<Place>) -> Reason {
        let entity = id.and_then(|id| self.entity(id)).map(|entity| entity.name().into());
        let step = Step { time: self.time(), entity, text, place, role, cause: self.reason };
        let Some(story) = self.story.as_mut().filter(|story| story.steps.len() < MAX_STEPS) else {
            return Reason::default();
        };
        story.steps.push(step);
        Reason(story.steps.len() as u32)
    }

    pub(super) fn note_push(&mut self, id: EntityId) {
        self.story.iter_mut().for_each(|story| _ = story.pushes.insert(id, self.reason));
    }

    /// Of two that touch, the one that was set moving last is to blame.
    #[inline]
    pub(super) fn blame_push(&mut self, parties: [Option<EntityId>; 2]) {
        if let Some(story) = &self.story {
            self.reason =
                parties.into_iter().filter_map(|id| story.pushes.get(&id?)).max().copied().unwrap_or_default();
        }
    }

    pub(super) fn enter_frame(&mut self, id: EntityId, what: Option<&Happening>) {
        let outer = self.reason;
        let entry = what.map_or(outer, |event| self.narrate(Role::Event, Some(id), |_| format!("on {event}")));
        self.story
            .iter_mut()
            .for_each(|story| story.frames.push(Frame { outer, entry, tests: Vec::new(), open_test: None }));
    }

    pub(super) fn leave_frame(&mut self) {
        self.reason = self.story.as_mut().and_then(|story| story.frames.pop()).map_or(self.reason, |frame| frame.outer);
    }

    pub(super) fn narrate_instruction(&mut self, site: Site) {
        let Some(Story { frames, steps, .. }) = self.story.as_deref_mut() else { return };
        let Some(frame) = frames.last_mut() else { return };
        if let Some((test, &(_, Reason(step @ 1..)))) = frame.open_test.take().zip(frame.tests.last()) {
            steps[step as usize - 1].text += if site.address == test + 1 { ": yes" } else { ": no" };
        }
        if let Some(event) = frame.entry.0.checked_sub(1).filter(|_| frame.entry != frame.outer) {
            steps[event as usize].place.get_or_insert_with(|| site.place().clone());
        }
        let (op, note) = (site.program.code()[site.address as usize], site.program.note(site.address));
        // A handler that follows another may lie before it.
        frame.tests.retain(|&(end, _)| site.address < end && !matches!(op, Op::Return));
        self.reason = frame.tests.last().map_or(frame.entry, |&(_, reason)| reason);
        let Some(note) = note.filter(|note| !note.text.is_empty()) else { return };
        let text = if op.branch().is_some() { format!("if {}", note.text) } else { format!("{{{}}}", note.text) };
        self.reason = self.add_step(Role::Rule, None, text, Some(site.place().clone()));
        if let Some(frame) =
            self.story.as_mut().and_then(|story| story.frames.last_mut()).filter(|_| op.branch().is_some())
        {
            frame.tests.push((note.end, self.reason));
            frame.open_test = Some(site.address);
        }
    }

    pub(super) fn narrate_roll(&mut self, roll: f32) {
        if let Some((story, Reason(step @ 1..))) = self.story.as_mut().zip(Some(self.reason)) {
            story.steps[step as usize - 1].text += &format!(", rolled {roll:.3}");
        }
    }

    /// What a blast that has that reason comes to for each of the subject's entities, on its best line.
    pub(super) fn account_for(&self, blast: &Blast, cover: &impl Cover) -> Vec<(EntityId, String)> {
        let Some(story) = &self.story else { return Vec::new() };
        let entity = |owner| &self.entities[EntityId::from_bits(owner)];
        let mut accounts = trace::accounts(&self.scene, &self.surface, blast, cover);
        accounts.retain(|account| name_matches(&story.subject, &entity(account.unshielded.owner).name));
        let energy = |account: &trace::Account| account.arrival.map_or(0.0, |arrival| arrival.energy);
        accounts.sort_by(|a, b| a.unshielded.owner.cmp(&b.unshielded.owner).then(energy(b).total_cmp(&energy(a))));
        accounts.dedup_by_key(|account| account.unshielded.owner);
        accounts
            .iter()
            .map(|account| (EntityId::from_bits(account.unshielded.owner), self.describe_line(account)))
            .collect()
    }

    /// The steps that led to what became of the subject, or if nothing did to what threatened it. `None` once the story is too long.
    pub(crate) fn take_story(&mut self) -> Option<Vec<Step>> {
        let Story { subject, steps, .. } = *self.story.take()?;
        let concerns = |step: &Step, role| {
            step.role == role && step.entity.as_ref().is_some_and(|name| name_matches(&subject, name))
        };
        let has_fate = steps.iter().any(|step| concerns(step, Role::Fate));
        let mut is_needed: Vec<_> =
            steps.iter().map(|step| concerns(step, if has_fate { Role::Fate } else { Role::Threat })).collect();
        for index in (0..steps.len()).rev() {
            if let Some(cause) = (steps[index].cause.0 as usize).checked_sub(1).filter(|_| is_needed[index]) {
                is_needed[cause] = true;
            }
        }
        (steps.len() < MAX_STEPS).then(|| {
            steps.into_iter().zip(is_needed).filter_map(|(step, is_needed)| is_needed.then_some(step)).collect()
        })
    }
}
