//! Switches, wheels, doors and containers.

use brisance_rules::Symbol;
use brisance_rules::source::Diagnostic;
use brisance_rules::vocabulary::{Event, VolumeFlags};

use super::mail::bad_message;
use super::{Instigator, Letter};
use crate::model::Usable;
use crate::world::{EntityId, Outcome, World};

impl World {
    pub(super) fn work_usable(&mut self, id: EntityId, usable: &Usable, letter: &Letter) -> Outcome {
        let (message, last) = (&*letter.message, usable.last_state as usize);
        let named_user = message.option("by").map(|name| self.one_named(name.into())).transpose()?;
        let user = named_user
            .or(letter.origin.instigator.entity().filter(|_| self.is_from_object(letter)))
            .or(letter.origin.sender);
        let user = user.filter(|&user| self.is_live(user));
        let has = |item: Symbol| {
            message.args.iter().any(|named| item == Symbol::new(named))
                || user.is_some_and(|user| self.count_of(user, item) > 0)
        };
        let (lacks_key, lacks_tool) = (!usable.key.is_some_and(has), usable.tool.filter(|&tool| !has(tool)));
        let state = match message.command.folded() {
            command @ ("lock" | "unlock" | "locked") => {
                self.set_locked(id, command == "lock" || command == "locked" && message.switch().map_err(bad_message)?);
                return Ok(());
            }
            "state" => (message.number(0).map_err(bad_message)? as usize).min(last),
            "close" => 0,
            "use" if self.device(id).index > 0 => 0,
            _ => last,
        };
        if state > 0 && (lacks_tool.is_some() || self.device(id).is_locked && lacks_key) {
            self.refuse_use(id, lacks_tool.or(usable.key), user, letter);
            return Ok(());
        }
        if state > 0 && self.device(id).is_locked {
            self.set_locked(id, false);
        }
        user.zip(usable.tool).into_iter().for_each(|(user, tool)| self.choose_item(user, tool));
        self.turn_to(id, usable, state, user.map_or(Instigator::Player, Instigator::Entity))
    }

    /// A trigger that works a switch does so for whoever has touched it.
    fn is_from_object(&self, letter: &Letter) -> bool {
        letter
            .origin
            .sender
            .and_then(|sender| self.entities.get(sender))
            .is_some_and(|sender| sender.kind().logic.is_some())
    }

    fn refuse_use(&mut self, id: EntityId, lacking: Option<Symbol>, user: Option<EntityId>, letter: &Letter) {
        self.give_cue(id, "locked", lacking.map(Symbol::as_str).as_slice());
        if let Some(item) = lacking.filter(|_| user.is_none() && letter.message.args.is_empty()) {
            let name = self.entities[id].name.clone();
            self.journal.warn("locked", Symbol::new(&name), || {
                let help = format!(
                    "name the item, as in `{name}.use {item}`, or one who has it, as in `{name}.use by = hero`"
                );
                Diagnostic::error("locked", format!("`{name}` can't be used without \"{item}\""))
                    .at(letter.place.clone())
                    .help(help)
            });
        }
    }

    fn turn_to(&mut self, id: EntityId, usable: &Usable, state: usize, user: Instigator) -> Outcome {
        let before = std::mem::replace(&mut self.device(id).index, if usable.rewinds { 0 } else { state });
        if before == state {
            return Ok(());
        }
        self.show_usable(id, usable);
        if (before == 0) != (state == 0) {
            self.signal(id, usable.target, state > 0, user);
        }
        if let Some(taker) = user.entity().filter(|&taker| state > 0 && taker != id) {
            for (item, count) in self.entities[id].rare().items.clone() {
                self.add_items(id, item, -i64::from(count));
                self.add_items(taker, item, count.into());
            }
        }
        let context = self.context_for(id, user);
        self.fire(Event::USE, &context)?;
        usable.script.map_or(Ok(()), |script| self.fire(Event::custom(&format!("{script}_S{state}")), &context))
    }

    pub(super) fn show_usable(&mut self, id: EntityId, usable: &Usable) {
        let state = self.device(id).index;
        self.store(id, "state".into(), Some(Symbol::new(&state.to_string())));
        match state {
            _ if !usable.is_door => {}
            0 => self.restore_volumes(id),
            _ => (0..self.entities[id].volumes.len())
                .for_each(|index| self.switch_volume(id, index, VolumeFlags::all(), false)),
        }
    }
}
