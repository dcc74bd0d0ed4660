//! Handing each record to those who read it.

use super::cause::Cause;
use super::change::Change;
use super::debug::DebugViews;
use super::diagnostics::Findings;
use super::digest::Digest;
use super::profile::Profile;
use super::record::{Reason, Record};
use super::replay::Recorder;
use super::story::Story;
use super::trace::TraceLine;
use crate::entity::{Clock, Entities, EntityId};
use crate::model::{Pose, Settings};

#[derive(Clone)]
pub struct Journal {
    /// The time of the records that are written now.
    clock: Clock,
    /// What the records that are written now follow from.
    reason: Reason,
    digest: Digest,
    /// The host's changes since the last step, unless nobody reads them.
    pending: Option<Vec<Change>>,
    delivered: Vec<Change>,
    /// `None` while there are none, so that one test rules them all out.
    observers: Option<Box<Observers>>,
    pub findings: Findings,
}

/// The readers that someone has to ask for.
#[derive(Clone, Default)]
pub(crate) struct Observers {
    pub trace: Option<Vec<TraceLine>>,
    pub debug: DebugViews,
    pub story: Option<Story>,
    pub recorder: Option<Recorder>,
    pub profile: Option<Profile>,
}

impl Journal {
    /// A journal that goes on from the effects that have that digest, which is 0 if there were none.
    pub fn new(settings: &Settings, clock: Clock, effects: u64) -> Self {
        Self {
            clock,
            reason: Reason::default(),
            digest: Digest::new(settings, effects),
            pending: Some(Vec::new()),
            delivered: Vec::new(),
            observers: None,
            findings: Findings::default(),
        }
    }

    /// Writes a record that follows from the present reason. Returns the reason for what follows from this record.
    #[inline(always)]
    pub fn write<'a>(&mut self, entities: &Entities, record: impl Into<Record<'a>>) -> Reason {
        let record = record.into();
        self.digest.read(&record, self.clock);
        let step = if self.observers.is_some() { self.show(entities, &record) } else { 0 };
        if let Some(pending) = &mut self.pending {
            pending.extend(change_for_host(entities, record, &self.reason.cause));
        }
        Reason { step, ..self.reason }
    }

    /// The same, and what is written next follows from this record.
    #[inline(always)]
    pub fn write_and_follow<'a>(&mut self, entities: &Entities, record: impl Into<Record<'a>>) {
        self.reason.step = self.write(entities, record).step;
    }

    /// Writes a record that is no change for the host, for a caller who knows that nobody is observing.
    #[inline(always)]
    pub fn write_unobserved(&mut self, record: &Record) {
        self.digest.read(record, self.clock);
    }

    #[cold]
    fn show(&mut self, entities: &Entities, record: &Record) -> u32 {
        let Some(Observers { trace, debug, story, recorder, profile }) = self.observers.as_deref_mut() else {
            return 0;
        };
        if let Some(profile) = profile {
            profile.read(record);
        }
        if let Some(trace) = trace {
            trace.extend(TraceLine::of(record, entities, self.clock));
        }
        debug.read(record, entities, self.clock);
        if let Some(recorder) = recorder {
            recorder.read(record, self.reason.cause, entities, self.clock);
        }
        story.as_mut().map_or(0, |story| story.read(record, self.reason, entities, self.clock))
    }

    pub fn reason(&self) -> Reason {
        self.reason
    }

    /// What is written next follows from `reason`.
    #[inline]
    pub fn follow(&mut self, reason: Reason) {
        self.reason = reason;
    }

    /// Any harm that is written next is put down to `cause`.
    #[inline]
    pub fn attribute(&mut self, cause: Cause) {
        self.reason.cause = cause;
    }

    /// What is written next follows from whatever has last set one of these entities moving.
    #[inline]
    pub fn follow_motion(&mut self, parties: impl IntoIterator<Item = EntityId>) {
        if let Some(story) = self.observers.as_ref().and_then(|observers| observers.story.as_ref()) {
            self.reason.step = story.last_push(parties);
        }
    }

    pub fn set_clock(&mut self, clock: Clock) {
        self.clock = clock;
    }

    /// Makes the changes so far those of the step that has ended.
    pub fn end_tick(&mut self) {
        self.delivered.clear();
        if let Some(pending) = &mut self.pending {
            std::mem::swap(pending, &mut self.delivered);
        }
    }

    /// The changes of the last step, and of the commands before it.
    pub fn changes(&self) -> &[Change] {
        &self.delivered
    }

    /// Stops keeping changes, for a world whose host never reads them.
    pub fn mute_changes(&mut self) {
        self.pending = None;
    }

    /// The digest of all effects so far, which a snapshot keeps.
    pub fn effects(&self) -> u64 {
        self.digest.effects()
    }

    /// The digest of all effects so far, of the settings, and of `seed`.
    pub fn hash(&self, seed: u64) -> u64 {
        self.digest.with_inputs(seed)
    }

    /// Adds readers, takes them away, or takes what they have kept.
    pub(crate) fn change_observers<T>(&mut self, change: impl FnOnce(&mut Observers) -> T) -> T {
        let mut observers = self.observers.take().unwrap_or_default();
        let result = change(&mut observers);
        let Observers { trace, debug, story, recorder, profile } = &*observers;
        let has_any = trace.is_some()
            || debug.events
            || debug.pierces
            || debug.blasts
            || story.is_some()
            || recorder.is_some()
            || profile.is_some();
        self.observers = has_any.then_some(observers);
        result
    }

    /// Whether anyone reads the records of how things came about.
    #[inline(always)]
    pub fn is_observed(&self) -> bool {
        self.observers.is_some()
    }

    /// Whether anyone reads the line of a blast to each volume, which takes long to work out.
    pub fn wants_blast_lines(&self) -> bool {
        self.observers.as_deref().is_some_and(|Observers { debug, story, recorder, .. }| {
            debug.blasts || story.is_some() || recorder.as_ref().is_some_and(Recorder::wants_blast_lines)
        })
    }

    /// Whether anyone reads the events that find a handler, which take some time to describe.
    pub fn wants_events(&self) -> bool {
        self.observers.as_deref().is_some_and(|Observers { trace, debug, story, recorder, .. }| {
            trace.is_some() || debug.events || story.is_some() || recorder.is_some()
        })
    }
}

#[inline(always)]
fn change_for_host(entities: &Entities, record: Record, &cause: &Cause) -> Option<Change> {
    let component = |entity: EntityId, index: usize| entities[entity].kind().components[index].name.as_str();
    match record {
        Record::Change(change) => Some(change),
        Record::Health { entity, before, after } => {
            Some(Change::Health { entity, health: after, amount: before - after, cause })
        }
        Record::Died(entity) => Some(Change::Died { entity, cause }),
        Record::Component { entity, index, state } => {
            Some(Change::Look { entity, component: component(entity, index), state, cause })
        }
        Record::HitPoints { entity, index, before, amount } => {
            let hit_points = (before - amount).max(0.0);
            Some(Change::HitPoints { entity, component: component(entity, index), hit_points, amount, cause })
        }
        Record::Cue { entity, name, args, pose, drawn, .. } => {
            let entity = entities.unless_hidden(entity);
            Some(Change::Cue { entity, name, args: args.clone(), pose: Pose::of(&pose), drawn })
        }
        _ => None,
    }
}
