//! Messages on their way: the queue, finding the receivers, and catching loops.

use std::collections::VecDeque;
use std::sync::Arc;

use brisance_rules::source::{Diagnostic, Place};
use brisance_rules::{Message, Symbol};
use serde::{Deserialize, Serialize};

use crate::world::dispatch::LOOP_REPEATS;
use crate::world::entity::Marks;
use crate::world::story::{Reason, Role};
use crate::world::{EntityId, Outcome, World};

/// With more deliveries than this in a tick, a message that has come round even once is a loop that doubles.
const CROWD: usize = 50_000;
const MAX_DELIVERIES: usize = 2_000_000;
/// Messages that are sent at once, inside each other. Each takes some of the thread's stack.
const MAX_DEPTH: usize = 200;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Mail {
    pub queue: VecDeque<Letter>,
    /// A `newstate`, which waits until the queue is empty.
    pub last: Option<Letter>,
    /// This tick's deliveries. A timer or a mover's way starts a new chain of them.
    #[serde(skip)]
    hops: Vec<Hop>,
    #[serde(skip)]
    current: Option<u32>,
    #[serde(skip)]
    depth: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Letter {
    pub message: Arc<Message>,
    pub origin: Origin,
    #[serde(skip)]
    pub place: Option<Place>,
    /// The delivery that has led to it.
    #[serde(skip)]
    cause: Option<u32>,
    #[serde(skip)]
    reason: Reason,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Origin {
    /// The last hop. `None` for a timeline or the host.
    pub sender: Option<EntityId>,
    pub instigator: Instigator,
}

/// Who began it all, by a touch or a `use`.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub enum Instigator {
    #[default]
    Nobody,
    /// One who has no entity.
    Player,
    Entity(EntityId),
}

#[derive(Clone, Copy)]
struct Hop {
    receiver: EntityId,
    command: Symbol,
    cause: Option<u32>,
    length: u32,
}

impl Mail {
    pub fn is_empty(&self) -> bool {
        self.queue.is_empty() && self.last.is_none()
    }

    /// From the one being made back to the first.
    fn chain(&self) -> impl Iterator<Item = &Hop> + Clone {
        let hop = |index: Option<u32>| self.hops.get(index? as usize);
        std::iter::successors(hop(self.current), move |later| hop(later.cause))
    }

    /// Whether the message being delivered has been to its receiver before.
    pub fn has_come_round(&self) -> bool {
        let mut chain = self.chain();
        chain.next().is_some_and(|now| chain.any(|earlier| earlier.repeats(now)))
    }
}

impl Hop {
    fn repeats(&self, other: &Self) -> bool {
        (self.receiver, self.command) == (other.receiver, other.command)
    }
}

impl Letter {
    pub fn new(message: Arc<Message>, origin: Origin, place: Option<Place>) -> Self {
        Self { message, origin, place, cause: None, reason: Reason::default() }
    }
}

impl Instigator {
    pub fn entity(self) -> Option<EntityId> {
        if let Self::Entity(id) = self { Some(id) } else { None }
    }
}

impl World {
    fn stamp(&self, letter: Letter) -> Letter {
        Letter { cause: self.level.mail.current, reason: self.reason, ..letter }
    }

    /// Queues a letter, or with `at_once` delivers it.
    pub(in crate::world) fn post(&mut self, letter: Letter, at_once: bool) -> Outcome {
        let letter = self.stamp(letter);
        if at_once {
            return self.deliver(&letter);
        }
        self.level.mail.queue.push_back(letter);
        Ok(())
    }

    pub(super) fn post_last(&mut self, letter: Letter) {
        self.level.mail.last = Some(self.stamp(letter));
    }

    pub(super) fn letter_from(&self, id: EntityId, message: Arc<Message>, instigator: Instigator) -> Letter {
        Letter::new(message, Origin { sender: Some(id), instigator }, self.entities[id].kind().place.clone())
    }

    /// Queues a `trigger` or an `untrigger` for a logic object's target, which a message may have changed.
    pub(super) fn signal(&mut self, id: EntityId, target: Option<Symbol>, is_on: bool, instigator: Instigator) {
        if let Some(target) = self.entities[id].stored("target".into()).or(target).filter(|target| !target.is_empty()) {
            let letter = self.letter_from(id, signal(target, is_on), instigator);
            self.level.mail.queue.push_back(self.stamp(letter));
        }
    }

    /// What is sent meanwhile is delivered too.
    pub(in crate::world) fn deliver_messages(&mut self) {
        self.carry_children();
        while let Some(letter) = self.level.mail.queue.pop_front().or_else(|| self.level.mail.last.take()) {
            let outcome = self.deliver(&letter);
            self.survive(outcome);
        }
        self.level.mail.hops.clear();
    }

    fn deliver(&mut self, letter: &Letter) -> Outcome {
        let mail = &mut self.level.mail;
        let outer = std::mem::replace(&mut mail.current, letter.cause);
        mail.depth += 1;
        let outcome = self.route(letter);
        (self.level.mail.current, self.level.mail.depth) = (outer, self.level.mail.depth - 1);
        outcome.map_err(|fault| Box::new(Diagnostic { place: fault.place.clone().or(letter.place.clone()), ..*fault }))
    }

    fn route(&mut self, letter: &Letter) -> Outcome {
        let (receiver, Origin { sender, instigator }) = (&*letter.message.receiver, letter.origin);
        let of_layers = receiver.split_at_checked(6).filter(|(prefix, _)| prefix.eq_ignore_ascii_case("layer."));
        let mut receivers = match &*receiver.to_lowercase() {
            "root" | "layer" => return self.hop(self.stage, letter).and_then(|()| self.obey_as_root(letter)),
            "effector" => return self.hand_out(instigator.entity().into_iter().collect(), letter),
            "" => sender.into_iter().collect(),
            _ if of_layers.is_some() => Vec::new(),
            _ => self.named(receiver).into_vec(),
        };
        if receivers.is_empty() {
            let layers = self.layers_named(of_layers.map_or(receiver, |(_, names)| names))?;
            if layers.is_empty() {
                self.warn_of_receiver(letter);
            }
            for layer in layers {
                self.hop(self.stage, letter)?;
                receivers.append(&mut self.obey_as_layer(layer, letter)?);
            }
        }
        self.hand_out(receivers, letter)
    }

    fn hand_out(&mut self, mut receivers: Vec<EntityId>, letter: &Letter) -> Outcome {
        receivers.retain(|&id| self.is_live(id));
        receivers.sort_by_key(|&id| self.z_order(id));
        let mut is_understood = receivers.is_empty();
        for id in receivers {
            if self.is_live(id) {
                self.hop(id, letter)?;
                self.entities[id].marks.insert(Marks::MESSAGED);
                self.reason = letter.reason;
                self.reason = self.narrate(Role::Threat, Some(id), |_| format!("gets the message {}", letter.message));
                is_understood |= self.obey(id, letter)?;
            }
        }
        if !is_understood {
            self.warn_of_command(letter, super::commands::COMMANDS);
        }
        Ok(())
    }

    fn warn_of_receiver(&mut self, letter: &Letter) {
        let name = Symbol::new(&letter.message.receiver);
        // Loading has warned of a logic object's own links.
        let is_link = |id| {
            self.entities
                .get(id)
                .and_then(|entity| entity.kind().class())
                .is_some_and(|class| class.links().contains(&name))
        };
        let is_told =
            letter.origin.sender.is_some_and(is_link) && self.journal.knows_of("no-receiver", letter.place.as_ref());
        if !is_told && !self.journal.has_warned("no-receiver", name) {
            let message = format!("nothing is named \"{name}\", so the message `{}` is lost", letter.message.command);
            let warning =
                Diagnostic::error("no-receiver", message).at(letter.place.clone()).help(self.nothing_named(name).help);
            self.journal.warn("no-receiver", name, || warning);
        }
    }

    pub(super) fn warn_of_command(&mut self, letter: &Letter, known: &str) {
        let Message { receiver, command, .. } = &*letter.message;
        self.journal.warn("unknown-command", *command, || {
            let help = brisance_rules::source::did_you_mean(command.as_str(), known.split(' '));
            let message =
                format!("\"{receiver}\" doesn't know the command `{command}`, and has no rule `{{on \"{command}\"}}`");
            Diagnostic::error("unknown-command", message).at(letter.place.clone()).help(help)
        });
    }

    /// Notes a delivery as the cause of whatever is sent next.
    fn hop(&mut self, receiver: EntityId, letter: &Letter) -> Outcome {
        self.journal.mix(self.clock << 32 ^ receiver.to_bits());
        self.journal.mix_text(letter.message.command.folded());
        let mail = &mut self.level.mail;
        if mail.hops.len() >= MAX_DELIVERIES {
            mail.queue.clear();
            return Err(
                Diagnostic::error("limit", format!("more than {MAX_DELIVERIES} messages arrive in one tick")).into()
            );
        }
        let length =
            letter.cause.and_then(|cause| mail.hops.get(cause as usize)).map_or(0, |earlier| earlier.length) + 1;
        let hop = Hop { receiver, command: letter.message.command, cause: letter.cause, length };
        mail.current = Some(mail.hops.len() as u32);
        mail.hops.push(hop);

        let is_deep = mail.depth > MAX_DEPTH;
        let allowed = if mail.hops.len() > CROWD || is_deep { 1 } else { LOOP_REPEATS };
        // A long chain is searched only now and then, since a loop won't have gone away.
        let is_due = length as usize > allowed && (length < 256 || length.is_multiple_of(64) || is_deep);
        if is_due && mail.chain().skip(1).filter(|earlier| earlier.repeats(&hop)).nth(allowed - 1).is_some() {
            return Err(self.describe_message_loop(&hop).into());
        }
        match is_deep {
            true => Err(Diagnostic::error(
                "limit",
                format!("messages that are sent at once nest more than {MAX_DEPTH} deep"),
            )
            .into()),
            false => Ok(()),
        }
    }

    fn describe_message_loop(&self, hop: &Hop) -> Diagnostic {
        const SHOWN: usize = 12;

        let name = |hop: &Hop| {
            let receiver = self.entities.get(hop.receiver).filter(|_| hop.receiver != self.stage);
            format!("{}.{}", receiver.map_or("root", |entity| &entity.name), hop.command)
        };
        let mut lap: Vec<_> =
            self.level.mail.chain().skip(1).take_while(|earlier| !earlier.repeats(hop)).map(name).collect();
        if lap.len() > SHOWN {
            lap.splice(SHOWN.., ["...".to_owned()]);
        }
        let lap: Vec<_> = [name(hop)].into_iter().chain(lap.into_iter().rev()).chain([name(hop)]).collect();
        Diagnostic::error("endless-loop", format!("an endless loop of messages: {}", lap.join(" -> ")))
            .help("put a delay into it, or limit how often one of them fires".to_owned())
    }
}

pub(super) fn signal(target: Symbol, is_on: bool) -> Arc<Message> {
    Arc::new(Message::new(target.as_str(), if is_on { "trigger" } else { "untrigger" }))
}

pub(super) fn bad_message(why: String) -> Box<Diagnostic> {
    Diagnostic::error("bad-message", why).into()
}
