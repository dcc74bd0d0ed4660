//! Things that are to happen later.

use std::collections::BTreeMap;
use std::sync::Arc;

use brisance_rules::vm::{Address, Program, Site};
use brisance_rules::vocabulary::{Event, Spread};
use brisance_rules::{Symbol, Tags};

use super::context::Context;
use super::entity::Marks;
use super::logic::{Chore, Letter};
use super::story::Reason;
use super::{EntityId, Outcome, World};

/// The tick in which a timer is due, its entity's z-order, and a number that keeps the rest in order.
type Slot = (u64, i32, u64);

#[derive(Clone, Default)]
pub struct Timers {
    queue: BTreeMap<Slot, (EntityId, Job, Reason)>,
    started: u64,
}

/// An entity's note of one of its timers.
#[derive(Clone)]
pub struct Pending {
    slot: Slot,
    key: Key,
    name: Option<Symbol>,
}

/// Starting a timer cancels the entity's others of the same key.
#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Unique,
    /// The address of a program in memory, and one within it.
    Line(usize, Address),
    Event(Symbol),
    State(Symbol),
    Fade,
    GetUp,
    Land,
    Chore,
    Hurt(EntityId),
}

#[derive(Clone)]
pub enum Job {
    Chore(Chore),
    Send(Box<Letter>),
    Run {
        program: Arc<Program>,
        entry: Address,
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

impl Timers {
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
        // The allowance keeps 0.1 s at 6 ticks, although as an `f32` it is a little more.
        let ticks = (f64::from(seconds) * self.settings.rate * (1.0 - 1e-6)).ceil() as u64;
        let slot = (self.clock.saturating_add(ticks).max(self.tick + 1), z_order, self.timers.started);
        self.timers.started += 1;
        self.timers.queue.insert(slot, (id, job, self.reason));
        entity.timers.push(Pending { slot, key, name });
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
        for pending in self.entities[id].timers.extract_if(.., |pending| is_cancelled(pending)) {
            self.timers.queue.remove(&pending.slot);
        }
    }

    pub(super) fn run_timers(&mut self) {
        while let Some(due) = self.timers.queue.first_entry().filter(|first| first.key().0 <= self.tick) {
            let (slot, (id, job, reason)) = due.remove_entry();
            self.reason = reason;
            let timers = &mut self.entities[id].timers;
            timers.iter().position(|pending| pending.slot == slot).map(|index| timers.swap_remove(index));
            let outcome = self.do_job(id, job);
            self.survive(outcome);
        }
    }

    fn do_job(&mut self, id: EntityId, job: Job) -> Outcome {
        match job {
            Job::Run { program, entry, context } => {
                self.journal.mix(self.clock);
                self.run_code(
                    Site { program: &program, address: entry },
                    context.as_deref().unwrap_or(&Context::of(id)),
                )?;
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
        let key = if stacks { Key::Unique } else { Key::Line(Arc::as_ptr(site.program).addr(), site.address) };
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
        Some(Self::Run {
            program: site.program.clone(),
            entry: site.body()?.address,
            context: context.map(lasting).map(Box::new),
        })
    }
}
