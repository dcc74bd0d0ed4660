//! A message with its sender, and the kinds of receiver that it can name.

use std::sync::Arc;

use brisance_rules::source::{Diagnostic, Place};
use brisance_rules::{Message, Symbol};

use crate::entity::EntityId;
use crate::journal::Reason;

/// A message on its way.
#[derive(Clone)]
pub struct Letter {
    pub message: Arc<Message>,
    pub origin: Origin,
    /// Where the message is written, for diagnostics.
    pub place: Option<Place>,
    /// The index of the delivery, in this tick, during which the letter was posted.
    pub(super) cause: Option<u32>,
    pub(super) reason: Reason,
}

/// Where a message comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Origin {
    /// The entity that sent the message. `None` stands for a timeline or the host.
    pub sender: Option<EntityId>,
    pub instigator: Instigator,
}

/// Who began a chain of messages, by a touch or a `use`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Instigator {
    #[default]
    Nobody,
    /// A player who has no entity.
    Player,
    Entity(EntityId),
}

/// The two messages by which logic objects switch each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Trigger,
    Untrigger,
}

/// What the receiver's name in a message stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressee<'m> {
    /// The level itself, which has the layers and the states.
    Root,
    Instigator,
    Sender,
    /// The layers that match this pattern.
    Layers(&'m str),
    /// The entities that match this pattern, or the layers if no entity does.
    Named(&'m str),
}

impl Letter {
    pub fn new(message: Arc<Message>, origin: Origin, place: Option<Place>) -> Self {
        Self { message, origin, place, cause: None, reason: Reason::default() }
    }

    /// Another message from the same sender and the same line.
    pub fn with_message(&self, message: Message) -> Self {
        Self::new(Arc::new(message), self.origin, self.place.clone())
    }

    /// The journal's record of why the letter was posted.
    pub fn reason(&self) -> Reason {
        self.reason
    }

    pub fn addressee(&self) -> Addressee<'_> {
        const LAYER_PREFIX: &str = "layer.";

        let receiver = &*self.message.receiver;
        match &*receiver.to_lowercase() {
            "root" | "layer" => Addressee::Root,
            "effector" => Addressee::Instigator,
            "" => Addressee::Sender,
            _ => match receiver.split_at_checked(LAYER_PREFIX.len()) {
                Some((prefix, pattern)) if prefix.eq_ignore_ascii_case(LAYER_PREFIX) => Addressee::Layers(pattern),
                _ => Addressee::Named(receiver),
            },
        }
    }
}

impl Origin {
    /// The origin of what an entity sets off by touching something.
    pub fn touch_of(id: EntityId) -> Self {
        Self { sender: Some(id), instigator: Instigator::Entity(id) }
    }
}

impl Instigator {
    pub fn entity(self) -> Option<EntityId> {
        if let Self::Entity(id) = self { Some(id) } else { None }
    }
}

impl Signal {
    /// The message that gives this signal to the entities named `target`.
    pub fn message_to(self, target: Symbol) -> Arc<Message> {
        let command = match self {
            Self::Trigger => "trigger",
            Self::Untrigger => "untrigger",
        };
        Arc::new(Message::new(target.as_str(), command))
    }
}

/// The fault of a message whose arguments can't be read.
pub fn bad_message(why: String) -> Box<Diagnostic> {
    Diagnostic::error("bad-message", why).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_receiver_is_the_root_a_party_a_layer_or_a_name() {
        let cases = [
            ("ROOT", Addressee::Root),
            ("layer", Addressee::Root),
            ("Effector", Addressee::Instigator),
            ("", Addressee::Sender),
            ("Layer.Hud*", Addressee::Layers("Hud*")),
            ("layers", Addressee::Named("layers")),
            ("ворота", Addressee::Named("ворота")),
        ];
        for (receiver, address) in cases {
            let letter = Letter::new(Arc::new(Message::new(receiver, "open")), Origin::default(), None);
            assert_eq!(letter.addressee(), address);
        }
    }
}
