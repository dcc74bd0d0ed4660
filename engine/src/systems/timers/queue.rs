//! The queue of timers, and each entity's list of its own.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::source::Diagnostic;
use brisance_rules::vm::{Address, Site};

use crate::entity::{Clock, EntityId, PerEntity};
use crate::error::Outcome;
use crate::journal::Reason;

const MAX_TIMERS: usize = 2_000_000;
const MAX_TIMERS_EACH: usize = 200_000;

/// The tick in which a timer is due, its entity's z-order, and a number that keeps the rest in order.
pub type Slot = (u64, i32, u64);

#[derive(Clone)]
pub struct Timers<Job> {
    queue: BTreeMap<Slot, Box<Timer<Job>>>,
    /// Each entity's timers, earliest first.
    labels: PerEntity<VecDeque<Label>>,
    /// The number of timers that have ever been started.
    started: u64,
}

#[derive(Clone)]
pub struct Timer<Job> {
    pub owner: EntityId,
    pub key: TimerKey,
    /// The name by which a rule can cancel it.
    pub name: Option<Symbol>,
    pub job: Job,
    pub reason: Reason,
}

/// A copy of what a timer is cancelled by, so that the search for it needn't visit the queue.
#[derive(Clone, Copy)]
struct Label {
    slot: Slot,
    key: TimerKey,
    name: Option<Symbol>,
}

/// Starting a timer cancels its entity's others of the same key.
#[derive(Clone, Copy, PartialEq)]
pub enum TimerKey {
    /// It cancels none.
    Unique,
    /// The `delay` of one line: the address of its program in memory, and its own within that.
    Line(usize, Address),
    Event(Symbol),
    State(Symbol),
    Fade,
    GetUp,
    Land,
    /// The pending action of a logic object.
    Device,
    /// A hazard's next blow to that entity.
    Hurt(EntityId),
}

impl TimerKey {
    pub fn of_line(site: Site) -> Self {
        Self::Line(Arc::as_ptr(site.program).addr(), site.address)
    }
}

impl<Job> Timers<Job> {
    /// A queue that holds `timers`, after so many have been `started`.
    pub fn restore(timers: impl IntoIterator<Item = (Slot, Timer<Job>)>, started: u64) -> Self {
        let mut all = Self { queue: BTreeMap::new(), labels: PerEntity::default(), started };
        timers.into_iter().for_each(|(slot, timer)| all.insert(slot, timer));
        all
    }

    /// All timers, in the order in which they are due.
    pub fn iter(&self) -> impl Iterator<Item = (Slot, &Timer<Job>)> {
        self.queue.iter().map(|(slot, timer)| (*slot, &**timer))
    }

    pub fn started(&self) -> u64 {
        self.started
    }

    /// The tick in which the first timer is due.
    pub fn next_due(&self) -> Option<u64> {
        self.queue.first_key_value().map(|((tick, ..), _)| *tick)
    }

    /// Fails if that entity, or the world, has as many timers as it can have.
    pub fn check_room(&self, id: EntityId, name: &str) -> Outcome {
        if self.labels.get(id).map_or(0, VecDeque::len) < MAX_TIMERS_EACH && self.queue.len() < MAX_TIMERS {
            return Ok(());
        }
        let message = format!(
            "`{name}` starts a timer too many: an entity has {MAX_TIMERS_EACH} at most, and a world {MAX_TIMERS}"
        );
        Err(Diagnostic::error("limit", message).into())
    }

    /// Returns the tick in which it is due, which is never the one that starts it.
    pub fn start(&mut self, timer: Timer<Job>, seconds: f32, z_order: i32, clock: Clock) -> u64 {
        // The allowance keeps 0.1 s at 6 ticks, although as an `f32` it is a little more.
        let ticks = (f64::from(seconds) * clock.rate * (1.0 - 1e-6)).ceil() as u64;
        let due = clock.now.saturating_add(ticks).max(clock.tick + 1);
        self.insert((due, z_order, self.started), timer);
        self.started = self.started.wrapping_add(1);
        due
    }

    fn insert(&mut self, slot: Slot, timer: Timer<Job>) {
        let labels = self.labels.entry(timer.owner);
        labels.insert(
            labels.partition_point(|label| label.slot < slot),
            Label { slot, key: timer.key, name: timer.name },
        );
        self.queue.insert(slot, Box::new(timer));
    }

    /// Takes out the first timer, if it is due by `tick`.
    pub fn pop_due(&mut self, tick: u64) -> Option<Timer<Job>> {
        let timer = self.queue.first_entry().filter(|first| first.key().0 <= tick)?.remove();
        self.labels.entry(timer.owner).pop_front();
        Some(*timer)
    }

    pub fn has(&self, id: EntityId, key: TimerKey) -> bool {
        self.labels.get(id).is_some_and(|labels| labels.iter().any(|label| label.key == key))
    }

    pub fn has_any(&self, id: EntityId) -> bool {
        self.labels.get(id).is_some_and(|labels| !labels.is_empty())
    }

    /// Cancels those of an entity's timers whose key and name are meant, and tells `cancelled` when each was due.
    pub fn cancel(
        &mut self,
        id: EntityId,
        is_meant: impl Fn(TimerKey, Option<Symbol>) -> bool,
        mut cancelled: impl FnMut(u64),
    ) {
        let Some(labels) = self.labels.get_mut(id) else { return };
        labels.retain(|label| {
            let goes = is_meant(label.key, label.name);
            if goes {
                self.queue.remove(&label.slot);
                cancelled(label.slot.0);
            }
            !goes
        });
    }

    /// Cancels all of an entity's timers.
    pub fn forget(&mut self, id: EntityId) {
        for label in self.labels.remove(id).into_iter().flatten() {
            self.queue.remove(&label.slot);
        }
    }
}
