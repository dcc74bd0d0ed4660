//! The queue of messages, and the detection of messages that go round for ever.

use std::collections::VecDeque;

use brisance_rules::Symbol;
use brisance_rules::source::Diagnostic;

use super::letter::Letter;
use crate::entity::{Entities, EntityId, LOOP_REPEATS, describe_lap};
use crate::error::Outcome;
use crate::journal::Reason;

/// With more deliveries than this in a tick, a message that has come round even once is a loop that doubles.
const MANY_DELIVERIES: usize = 50_000;
const MAX_DELIVERIES: usize = 2_000_000;
/// How deep messages that are sent at once may nest. Each takes some of the thread's stack.
const MAX_DEPTH: usize = 200;

/// The letters that wait, and the deliveries of this tick.
#[derive(Clone, Default)]
pub struct Mail {
    queue: VecDeque<Letter>,
    /// A change of state, which waits until the queue is empty.
    last: Option<Letter>,
    /// This tick's deliveries, each linked to its cause. A timer or a mover's journey starts a new chain.
    deliveries: Vec<Delivery>,
    /// The index of the delivery that is being made.
    current: Option<u32>,
    /// How many letters are being delivered inside each other.
    depth: usize,
}

/// The arrival of one letter at one receiver.
#[derive(Clone, Copy)]
struct Delivery {
    receiver: EntityId,
    command: Symbol,
    /// The index of the delivery during which the letter was posted.
    cause: Option<u32>,
    chain_length: u32,
}

/// The delivery that a nested one has interrupted. [`Mail::close`] goes back to it.
#[must_use]
pub struct Interrupted(Option<u32>);

impl Mail {
    /// The mail of a snapshot: the letters of [`Self::queued`] and of [`Self::last`].
    pub fn restore(queue: impl IntoIterator<Item = Letter>, last: Option<Letter>) -> Self {
        Self { queue: queue.into_iter().collect(), last, ..Self::default() }
    }

    /// The letters in the queue, oldest first.
    pub fn queued(&self) -> impl Iterator<Item = &Letter> {
        self.queue.iter()
    }

    /// The letter that waits until the queue is empty.
    pub fn last(&self) -> Option<&Letter> {
        self.last.as_ref()
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty() && self.last.is_none()
    }

    /// Notes in a letter that it follows from the present delivery, and from `reason`.
    pub fn stamp(&self, letter: Letter, reason: Reason) -> Letter {
        Letter { cause: self.current, reason, ..letter }
    }

    pub fn push(&mut self, letter: Letter, reason: Reason) {
        self.queue.push_back(self.stamp(letter, reason));
    }

    /// Keeps a letter until the queue is empty, in place of any other that waits so.
    pub fn push_last(&mut self, letter: Letter, reason: Reason) {
        self.last = Some(self.stamp(letter, reason));
    }

    pub fn next_letter(&mut self) -> Option<Letter> {
        self.queue.pop_front().or_else(|| self.last.take())
    }

    /// Forgets this tick's deliveries, so that a message that comes round in a later tick is no loop.
    pub fn end_tick(&mut self) {
        self.deliveries.clear();
    }

    /// Begins to deliver a letter to its receivers.
    pub fn open(&mut self, letter: &Letter) -> Interrupted {
        self.depth += 1;
        Interrupted(std::mem::replace(&mut self.current, letter.cause))
    }

    /// Ends what [`Self::open`] began.
    pub fn close(&mut self, interrupted: Interrupted) {
        self.depth -= 1;
        self.current = interrupted.0;
    }

    /// Notes a delivery as the cause of whatever is posted next. Fails if it is part of an endless loop.
    pub fn note_delivery(&mut self, entities: &Entities, receiver: EntityId, letter: &Letter) -> Outcome {
        if self.deliveries.len() >= MAX_DELIVERIES {
            self.queue.clear();
            let message = format!("more than {MAX_DELIVERIES} messages arrive in one tick");
            return Err(Diagnostic::error("limit", message).into());
        }
        let cause = letter.cause.and_then(|cause| self.deliveries.get(cause as usize));
        let chain_length = cause.map_or(0, |cause| cause.chain_length) + 1;
        let delivery = Delivery { receiver, command: letter.message.command, cause: letter.cause, chain_length };
        self.current = Some(self.deliveries.len() as u32);
        self.deliveries.push(delivery);

        if self.is_looping(&delivery) {
            return Err(self.describe_loop(entities, &delivery).into());
        }
        if self.depth > MAX_DEPTH {
            let message = format!("messages that are sent at once nest more than {MAX_DEPTH} deep");
            return Err(Diagnostic::error("limit", message).into());
        }
        Ok(())
    }

    /// Whether the message that is being delivered has been to its receiver before.
    pub fn has_come_round(&self) -> bool {
        let mut chain = self.chain();
        chain.next().is_some_and(|current| chain.any(|earlier| earlier.repeats(current)))
    }

    /// The present delivery, its cause, and so on back to the first.
    fn chain(&self) -> impl Iterator<Item = &Delivery> {
        let at = |index: Option<u32>| self.deliveries.get(index? as usize);
        std::iter::successors(at(self.current), move |later| at(later.cause))
    }

    fn is_looping(&self, delivery: &Delivery) -> bool {
        let is_deep = self.depth > MAX_DEPTH;
        let allowed = if self.deliveries.len() > MANY_DELIVERIES || is_deep { 1 } else { LOOP_REPEATS };
        let length = delivery.chain_length as usize;
        // A long chain is searched only now and then, since a loop won't have gone away.
        let is_due = length > allowed && (length < 256 || length.is_multiple_of(64) || is_deep);
        is_due && self.chain().skip(1).filter(|earlier| earlier.repeats(delivery)).nth(allowed - 1).is_some()
    }

    fn describe_loop(&self, entities: &Entities, repeated: &Delivery) -> Diagnostic {
        const SHOWN: usize = 12;

        let describe = |delivery: &Delivery| match entities.get(delivery.receiver) {
            Some(entity) if delivery.receiver != entities.stage => format!("{}.{}", entity.name, delivery.command),
            _ => format!("root.{}", delivery.command),
        };
        let between = self.chain().skip(1).take_while(|earlier| !earlier.repeats(repeated));
        let lap = describe_lap(&describe(repeated), between.map(describe), SHOWN);
        Diagnostic::error("endless-loop", format!("an endless loop of messages: {lap}"))
            .help("put a delay into it, or limit how often one of them fires".to_owned())
    }
}

impl Delivery {
    fn repeats(&self, other: &Self) -> bool {
        self.receiver == other.receiver && self.command == other.command
    }
}
