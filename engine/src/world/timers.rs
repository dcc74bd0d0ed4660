//! Things that are to happen later.

use std::collections::BTreeMap;
use std::sync::Arc;

use brisance_rules::source::{Diagnostic, Place};
use brisance_rules::vm::{Address, Site};
use brisance_rules::vocabulary::{Event, Spread};
use brisance_rules::{Symbol, Tags};
use serde::{Deserialize, Serialize};

use super::code::Code;
use super::context::Context;
use super::entity::Marks;
use super::logic::{Chore, Letter};
use super::story::Reason;
use super::{EntityId, Outcome, World};

const MAX_TIMERS: usize = 2_000_000;
const MAX_TIMERS_EACH: usize = 200_000;

/// The tick in which a timer is due, its entity's z-order, and a number that keeps the rest in order.
type Slot = (u64, i32, u64);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Timers {
    queue: BTreeMap<Slot, (EntityId, Job, Reason)>,
    started: u64,
}

/// An entity's note of one of its timers.
#[derive(Clone, Serialize, Deserialize)]
pub struct Pending {
    slot: Slot,
    key: Key,
    name: Option<Symbol>,
}

/// Starting a timer cancels the entity's others of the same key.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Key {
    Unique,
    /// The address of a program in memory, and one within it.
    Line(#[serde(skip)] usize, #[serde(skip)] Address),
    Event(Symbol),
    State(Symbol),
    Fade,
    GetUp,
    Land,
    Chore,
    Hurt(EntityId),
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Job {
    Chore(Chore),
    Send(Box<Letter>),
    /// Runs the nested actions of a `delay` or a `for_each`.
    Run {
        #[serde(skip)]
        code: Code,
        context: Option<Box<Context>>,
    },
    Raise(Event),
    /// Sets a state, and then goes through the further stages.
    Store {
        key: Symbol,
        value: Option<Symbol>,
        rest: Box<[(Symbol, f32)]>,
    },
    /// One that the kind doesn't know only ends.
    Animate {
        name: Symbol,
        is_known: bool,
    },
    Delete,
    GetUp,
    Land,
}

impl Key {
    fn of_line(site: Site) -> Self {
        Self::Line(Arc::as_ptr(site.program).addr(), site.address)
    }
}

impl Timers {
    pub fn code_mut(&mut self) -> impl Iterator<Item = &mut Code> {
        self.queue
            .values_mut()
            .filter_map(|(_, job, _)| if let Job::Run { code, .. } = job { Some(code) } else { None })
    }

    pub fn next_due(&self) -> Option<u64> {
        self.queue.first_key_value().map(|((tick, ..), _)| *tick)
    }
}

impl World {
    /// A timer never fires in the tick that starts it.
    pub(super) fn start_timer(&mut self, id: EntityId, seconds: f32, key: Key, name: Option<Symbol>, job: Job) {
        self.cancel(id, key);
        let (z_order, entity) = (self.z_order(id), &mut self.entities[id]);
        if entity.is(Marks::DELETED) {
            return;
        }
        if entity.timers.len() >= MAX_TIMERS_EACH || self.timers.queue.len() >= MAX_TIMERS {
            let message = format!(
                "`{}` starts a timer too many: an entity has {MAX_TIMERS_EACH} at most, and a world {MAX_TIMERS}",
                entity.name
            );
            return self.survive(Err(Diagnostic::error("limit", message).at(job.place()).into()));
        }
        // The allowance keeps 0.1 s at 6 ticks, although as an `f32` it is a little more.
        let ticks = (f64::from(seconds) * self.settings.rate * (1.0 - 1e-6)).ceil() as u64;
        let slot = (self.clock.saturating_add(ticks).max(self.tick + 1), z_order, self.timers.started);
        self.timers.started = self.timers.started.wrapping_add(1);
        self.timers.queue.insert(slot, (id, job, self.reason));
        entity.timers.insert(entity.timers.partition_point(|pending| pending.slot < slot), Pending { slot, key, name });
    }

    pub(super) fn cancel(&mut self, id: EntityId, key: Key) {
        if key != Key::Unique {
            self.cancel_where(id, |pending| pending.key == key);
        }
    }

    pub(super) fn has_timer(&self, id: EntityId, key: Key) -> bool {
        self.entities[id].timers.iter().any(|pending| pending.key == key)
    }

    pub(super) fn cancel_all(&mut self, id: EntityId) {
        self.cancel_where(id, |_| true);
    }

    /// The steps of a timeline share their timers' names, though each runs on an entity of its own.
    pub(super) fn cancel_named(&mut self, id: EntityId, name: Symbol) {
        let is_step = |id: &EntityId| self.entities[*id].is(Marks::HIDDEN);
        let steps: Vec<_> = if is_step(&id) {
            self.timers.queue.values().map(|(id, ..)| *id).filter(is_step).collect()
        } else {
            Vec::new()
        };
        steps.into_iter().chain([id]).for_each(|id| self.cancel_where(id, |pending| pending.name == Some(name)));
    }

    fn cancel_where(&mut self, id: EntityId, is_cancelled: impl Fn(&Pending) -> bool) {
        self.entities[id]
            .timers
            .retain(|pending| is_cancelled(pending).then(|| self.timers.queue.remove(&pending.slot)).is_none());
    }

    /// Has the timers from a snapshot know their lines again. Returns whether they and their entities agree.
    pub(super) fn rekey_timers(&mut self) -> bool {
        let (queue, mut noted) = (&self.timers.queue, 0);
        let is_sound = self.entities.iter_mut().all(|(id, entity)| {
            noted += entity.timers.len();
            let is_in_order = entity.timers.iter().is_sorted_by(|a, b| a.slot < b.slot);
            (entity.timers.is_empty() || is_in_order && !entity.is(Marks::DELETED))
                && entity.timers.iter_mut().all(|pending| match queue.get(&pending.slot) {
                    Some((owner, Job::Run { code, context }, _)) => {
                        if let Key::Line(..) = pending.key {
                            pending.key = Key::of_line(code.site());
                        }
                        *owner == id
                            && context.as_ref().is_none_or(|context| context.target == id && context.terrain.is_none())
                    }
                    other => other.is_some_and(|(owner, ..)| *owner == id),
                })
        });
        is_sound && noted == queue.len()
    }

    /// Lets idle ticks pass. The first of them would have freed the slots of the deleted.
    pub(crate) fn skip_to(&mut self, tick: u64) {
        if tick > self.tick {
            self.free_departed();
            self.idle_until(tick);
        }
    }

    pub(super) fn run_timers(&mut self) {
        while let Some(due) = self.timers.queue.first_entry().filter(|first| first.key().0 <= self.tick) {
            let (id, job, reason) = due.remove();
            self.reason = reason;
            self.entities[id].timers.pop_front();
            let outcome = self.do_job(id, job);
            self.survive(outcome);
        }
    }

    fn do_job(&mut self, id: EntityId, job: Job) -> Outcome {
        match job {
            Job::Run { code, context } => {
                self.journal.mix(self.clock);
                self.run_body(code.site(), context.as_deref().unwrap_or(&Context::of(id)))?;
            }
            Job::Raise(event) => self.fire(event, &Context::of(id))?,
            Job::Store { key, value, rest } if rest.is_empty() => self.store(id, key, value),
            Job::Store { key, rest, .. } => self.morph(id, key, &rest),
            Job::Animate { name, is_known } => self.advance_animation(id, name, is_known)?,
            Job::Chore(chore) => self.do_chore(id, chore)?,
            Job::Send(letter) => self.post(*letter, false)?,
            Job::Delete => self.remove(id)?,
            Job::GetUp => self.get_up(id),
            Job::Land => self.land(id)?,
        }
        Ok(())
    }

    pub(super) fn delay(
        &mut self,
        time: Spread,
        name: Option<Symbol>,
        keeps_context: bool,
        stacks: bool,
        site: Site,
        context: &Context,
    ) {
        let seconds = self.entities[context.target].dice.draw(time);
        let key = if stacks { Key::Unique } else { Key::of_line(site) };
        if let Some(job) = Job::body_of(site, keeps_context.then_some(context)) {
            self.start_timer(context.target, seconds, key, name, job);
        }
    }

    pub(super) fn delay_event(&mut self, id: EntityId, time: Spread, name: Symbol, event: Event) {
        let seconds = self.entities[id].dice.draw(time);
        self.start_timer(id, seconds, Key::Event(name), Some(name), Job::Raise(event));
    }

    pub(super) fn for_each_volume(&mut self, tags: &Tags, interval: Spread, site: Site, context: &Context) -> Outcome {
        let (id, entity) = (context.target, &self.entities[context.target]);
        let middle = |(owner, index): (EntityId, usize)| self.entities[owner].volume_pose(index).translation.vector;
        let start = self.volume_in(context).map(middle).or(context.position()).unwrap_or(entity.position());
        let tagged =
            entity.present_volumes().filter(|&index| entity.kind().volumes[index].traits.tags.contains_all(tags));
        let pointing = |index: usize| {
            let mut inner = context.clone();
            inner.point_at(id, entity, index);
            ((middle((id, index)) - start).norm(), inner)
        };
        let mut contexts: Vec<_> = tagged.map(pointing).collect();
        contexts.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut wait = 0.0;
        for (_, inner) in contexts {
            match Job::body_of(site, Some(&inner)).filter(|_| wait > 0.0) {
                Some(job) => self.start_timer(id, wait, Key::Unique, None, job),
                None => self.run_body(site, &inner)?,
            }
            wait += self.entities[id].dice.draw(interval);
        }
        Ok(())
    }
}

impl Job {
    fn place(&self) -> Option<Place> {
        match self {
            Self::Run { code, .. } => Some(code.site().place().clone()),
            Self::Send(letter) => letter.place.clone(),
            _ => None,
        }
    }

    /// Runs the nested actions at `site`, with what of `context` outlives the moment.
    fn body_of(site: Site, context: Option<&Context>) -> Option<Self> {
        let lasting = |context: &Context| Context {
            effector: None,
            bone: None,
            bullet: None,
            terrain: None,
            cause: None,
            ..context.clone()
        };
        site.body().map(|_| Self::Run { code: Code::at(site), context: context.map(lasting).map(Box::new) })
    }
}
