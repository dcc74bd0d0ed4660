//! Switches, wheels, doors and containers.

use brisance_rules::{Message, Symbol};

use super::letter::{Letter, Signal, bad_message};
use crate::entity::{Entities, EntityId};
use crate::error::Outcome;
use crate::model::Usable;

/// The state of a switch, a wheel, a door or a container.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct UsableState {
    /// The position that it is turned to, where 0 is off or closed. Messages call this its `state`.
    pub position: usize,
}

/// What a usable does on a message.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UseResponse {
    SetLocked(bool),
    /// It stays as it is, because the user lacks this item or because its lock has no key.
    Refuse {
        lacking: Option<Symbol>,
    },
    Turn {
        position: usize,
        unlocks: bool,
    },
}

/// A usable's change of position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Turn {
    /// The signal for its target, if it has left position 0 or has come back to it.
    pub signal: Option<Signal>,
}

impl UsableState {
    /// Decides on a message. `user_has` says whether the user holds an item; a message may also name the item.
    pub fn response_to(
        &self,
        usable: &Usable,
        message: &Message,
        is_locked: bool,
        user_has: impl Fn(Symbol) -> bool,
    ) -> Outcome<UseResponse> {
        let last = usable.last_state as usize;
        let position = match message.command.folded() {
            "lock" => return Ok(UseResponse::SetLocked(true)),
            "unlock" => return Ok(UseResponse::SetLocked(false)),
            "locked" => return message.switch().map(UseResponse::SetLocked).map_err(bad_message),
            "state" => (message.number(0).map_err(bad_message)? as usize).min(last),
            "close" => 0,
            "use" if self.position > 0 => 0,
            _ => last,
        };
        if position == 0 {
            return Ok(UseResponse::Turn { position, unlocks: false });
        }
        let has = |item: Symbol| message.args.iter().any(|named| item == Symbol::new(named)) || user_has(item);
        Ok(if usable.tool.is_some_and(|tool| !has(tool)) {
            UseResponse::Refuse { lacking: usable.tool }
        } else if is_locked && !usable.key.is_some_and(has) {
            UseResponse::Refuse { lacking: usable.key }
        } else {
            UseResponse::Turn { position, unlocks: is_locked }
        })
    }

    /// Turns the usable to a position. Returns `None` if it was there already.
    pub fn turn_to(&mut self, usable: &Usable, position: usize) -> Option<Turn> {
        let before = std::mem::replace(&mut self.position, if usable.rewinds { 0 } else { position });
        let signal = match (before, position) {
            _ if before == position => return None,
            (0, _) => Some(Signal::Trigger),
            (_, 0) => Some(Signal::Untrigger),
            _ => None,
        };
        Some(Turn { signal })
    }
}

/// The live entity for which a letter works a usable: the one named with `by`, or else the sender.
pub fn user_of(entities: &Entities, letter: &Letter) -> Outcome<Option<EntityId>> {
    let named = letter.message.option("by").map(|name| entities.one_named(name.into())).transpose()?;
    let sender = letter.origin.sender;
    // A trigger that works a switch does so for whoever has touched it.
    let is_from_object = sender.and_then(|id| entities.get(id)).is_some_and(|sender| sender.kind().logic.is_some());
    let instigator = if is_from_object { letter.origin.instigator.entity() } else { None };
    Ok(named.or(instigator).or(sender).filter(|&user| entities.is_live(user)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_locked_chest_asks_for_its_tool_and_then_for_its_key() {
        let [crowbar, key] = ["crowbar", "key"].map(Symbol::new);
        let chest = Usable { last_state: 1, tool: Some(crowbar), key: Some(key), ..Usable::default() };
        let response = |message: &str, held: &[Symbol]| {
            let message = Message::parse(message).unwrap();
            UsableState::default().response_to(&chest, &message, true, |item| held.contains(&item)).unwrap()
        };
        assert_eq!(response("chest.use", &[key]), UseResponse::Refuse { lacking: Some(crowbar) });
        assert_eq!(response("chest.use", &[crowbar]), UseResponse::Refuse { lacking: Some(key) });
        assert_eq!(response("chest.use key", &[crowbar]), UseResponse::Turn { position: 1, unlocks: true });
        assert_eq!(response("chest.close", &[]), UseResponse::Turn { position: 0, unlocks: false });
    }

    #[test]
    fn a_wheel_signals_only_when_it_leaves_or_reaches_its_first_position() {
        let wheel = Usable { last_state: 2, ..Usable::default() };
        let mut state = UsableState::default();
        let signals = [1, 2, 2, 0].map(|position| state.turn_to(&wheel, position).map(|turn| turn.signal));
        assert_eq!(signals, [Some(Some(Signal::Trigger)), Some(None), None, Some(Some(Signal::Untrigger))]);
    }
}
