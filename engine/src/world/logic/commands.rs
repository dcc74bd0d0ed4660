//! What an entity does on each message.

use brisance_rules::message::{self, Message};
use brisance_rules::vocabulary::{Event, RoundName, VolumeFlags};
use brisance_rules::{Symbol, Tags};

use super::mail::bad_message;
use super::{Instigator, Letter};
use crate::model::{Class, Isometry, MAX_LENGTH, Vec3, isometry, rotation_from_degrees};
use crate::physics::{BodyState, Mobility};
use crate::world::actions::digit;
use crate::world::context::Context;
use crate::world::entity::{assign, lookup};
use crate::world::timeline::within_reach;
use crate::world::{Change, EntityId, Outcome, World};

pub const COMMANDS: &str = "trigger untrigger enable disable toggle enabled reset use open close lock unlock locked state \
    next previous goto jump damage kill health give take delete visible position xpos ypos zpos xypos offset turn shift drive \
    freeze setparent shoot play stop combo parry use_item overlay";

impl World {
    /// Returns whether the entity knows the command.
    pub(super) fn obey(&mut self, id: EntityId, letter: &Letter) -> Outcome<bool> {
        let (message, logic) = (&*letter.message, self.logic_of(id));
        let switch = || message.switch().map_err(bad_message);
        let context = Context { effector: letter.origin.sender, ..Context::of(id) };
        match (message.command.folded(), logic.as_ref().map(|logic| &logic.class)) {
            ("enable", _) => self.enable(id, true)?,
            ("disable", _) => self.enable(id, false)?,
            ("enabled", _) => self.enable(id, switch()?)?,
            ("toggle", _) => self.enable(id, self.entities[id].is_disabled())?,
            ("reset", Some(_)) => self.reset(id)?,
            ("trigger" | "untrigger" | "use" | "open" | "close" | "next" | "previous" | "goto" | "jump", _)
                if self.entities[id].is_disabled() => {}
            (command @ ("trigger" | "untrigger"), class) => {
                self.fire(if command == "trigger" { Event::TRIGGER } else { Event::UNTRIGGER }, &context)?;
                if let Some(class) = class.filter(|_| self.is_live(id)) {
                    self.take_signal(id, class, command == "trigger", letter.origin)?;
                }
            }
            ("use" | "open" | "close" | "state" | "lock" | "unlock" | "locked", Some(Class::Usable(usable))) => {
                self.work_usable(id, usable, letter)?
            }
            (
                "open" | "close" | "next" | "previous" | "goto" | "jump" | "lock" | "unlock" | "locked",
                Some(Class::Mover(mover)),
            ) => self.command_mover(id, mover, message)?,
            // As a player opens a gate that has no lever.
            ("use", Some(class @ (Class::Mover(_) | Class::Trigger(_)))) => {
                self.fire(Event::USE, &context)?;
                self.take_signal(id, class, true, letter.origin)?;
            }
            ("use", _) => self.fire(Event::USE, &context)?,
            ("fadein" | "fadeout" | "cinema_fadein" | "cinema_fadeout" | "fov", Some(Class::Show(show))) => {
                let words = [message.command.as_str()].into_iter().chain(message.args.iter().map(|word| &**word));
                self.give_cue(id, show.cue.as_str(), &words.collect::<Vec<_>>());
                self.store(id, "screen".into(), Some(message.command));
            }
            _ => {
                return Ok(self.change_state(id, letter)?
                    || self.change_place(id, message)?
                    || self.pass_to_rules(id, message, context)?);
            }
        }
        Ok(true)
    }

    fn enable(&mut self, id: EntityId, is_on: bool) -> Outcome {
        let wakes = is_on && self.entities[id].is_disabled();
        self.set_enabled(id, is_on);
        match self.logic_of(id).filter(|_| wakes).as_ref().map(|logic| &logic.class) {
            Some(Class::Hazard(hazard)) => {
                self.device(id).touching.clone().into_iter().try_for_each(|victim| self.hurt_by(id, hazard, victim))
            }
            Some(Class::Cutscene(cutscene)) => self.try_cutscene(id, cutscene),
            _ => Ok(()),
        }
    }

    fn reset(&mut self, id: EntityId) -> Outcome {
        let Some(logic) = self.logic_of(id) else { return Ok(()) };
        self.drop_passenger(id);
        self.rewind(id, &logic);
        if let Class::Mover(_) = logic.class {
            self.put(id, self.aim(id));
            self.carry_load(id);
        }
        Ok(())
    }

    fn change_state(&mut self, id: EntityId, letter: &Letter) -> Outcome<bool> {
        let message = &*letter.message;
        let number = |index| message.number(index).map_err(bad_message);
        match message.command.folded() {
            "damage" => {
                let types: Tags = message.args.iter().skip(1).map(|word| Symbol::new(word)).collect();
                self.inflict(id, number(0)?.max(0.0), &types, letter.origin.sender)?;
            }
            "kill" => self.kill(id, letter.origin.sender)?,
            "health" if self.entities[id].health.is_some() => self.set_health(id, number(0)?),
            command @ ("give" | "take") => {
                let count = if message.args.len() > 1 { number(1)?.max(0.0) as i64 } else { 1 };
                let item = message.text(0, "an item").map_err(bad_message)?;
                self.add_items(id, item.into(), if command == "give" { count } else { -count });
            }
            "delete" => self.remove(id)?,
            "visible" => self.set_visible(id, message.switch().map_err(bad_message)?),
            "play" | "stop" if !message.args.is_empty() => {
                self.animate_by_name(id, Symbol::new(&message.args[0]), message.command.folded() == "play")?
            }
            "combo" => self.press_combo(id)?,
            "parry" => self.parry(id)?,
            "use_item" => self.choose_item(id, message.text(0, "an item").map_err(bad_message)?.into()),
            "overlay" => {
                let is_on = message.arg(1).map_or(Ok(true), message::switch).map_err(bad_message)?;
                self.switch_overlay(id, message.text(0, "a name").map_err(bad_message)?.into(), is_on)?;
            }
            "shoot" => {
                let figure = |key| message.option(key).map(message::number).transpose().map_err(bad_message);
                let mut round = self.find_round(&RoundName {
                    name: message.text(0, "a round").map_err(bad_message)?.into(),
                    ammo: None,
                })?;
                let from = message.option("from").map_or(Ok(self.entities[id].middle()), point)?;
                let to = point(message.option("to").ok_or_else(|| bad_message("`shoot` lacks `to = X:Y:Z`".into()))?)?;
                if let Some(speed) = figure("speed")? {
                    std::sync::Arc::make_mut(&mut round).speed = speed.clamp(0.01, MAX_LENGTH);
                }
                let (dice, shooter) = (self.entities[id].dice.split(), self.bearers(id).last());
                self.launch(round, from, to, false, shooter, dice)?;
                self.flights
                    .last_mut()
                    .zip(figure("range")?)
                    .into_iter()
                    .for_each(|(flight, range)| flight.reach = range);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn change_place(&mut self, id: EntityId, message: &Message) -> Outcome<bool> {
        let entity = &self.entities[id];
        let pose = if entity.rare().mount.is_some() { self.aim(id) } else { entity.state.pose };
        let (text, mut position) = (|| message.text(0, "a value").map_err(bad_message), pose.translation.vector);
        let number = |index| message.number(index).map_err(bad_message);
        let mut rotation = pose.rotation;
        match message.command.folded() {
            "xpos" => position.x = number(0)?,
            "ypos" => position.y = number(0)?,
            "zpos" => position.z = number(0)?,
            "xypos" => position = point(text()?)?.xy().push(position.z),
            "offset" => position += point(text()?)?,
            "position" if text()?.contains(':') => position = self.pick_point(id, text()?, message.arg(1))?,
            "position" => {
                let place =
                    self.place_named(text()?).ok_or_else(|| self.nothing_named(message.args[0].as_ref().into()))?;
                (position, rotation) = (place.translation.vector, place.rotation);
            }
            "turn" => rotation = rotation_from_degrees([number(0)?, 0.0, 0.0]) * rotation,
            "shift" => return self.glide(id, point(text()?)?, number(1)?.max(1e-3)).map(|()| true),
            "drive" => {
                self.hold_velocity(id, point(text()?)?.xy().into());
                return Ok(true);
            }
            "freeze" => {
                self.set_mobility(
                    id,
                    if message.switch().map_err(bad_message)? { Mobility::Frozen } else { Mobility::Free },
                );
                return Ok(true);
            }
            "setparent" => {
                let parent = message.arg(0).filter(|name| !name.eq_ignore_ascii_case("none"));
                let parent = parent.map(|name| self.one_named(name.into())).transpose()?;
                return self.mount(id, parent).map(|()| true);
            }
            _ => return Ok(false),
        }
        self.unlink(id)?;
        self.relocate(id, isometry(within_reach(position.into())?, rotation));
        Ok(true)
    }

    /// With a second corner, anywhere between the two.
    fn pick_point(&mut self, id: EntityId, corner: &str, other: Option<&str>) -> Outcome<Vec3> {
        let (corner, dice) = (point(corner)?, &mut self.entities[id].dice);
        Ok(other
            .map(point)
            .transpose()?
            .map_or(corner, |other| corner + (other - corner).map(|length| length * dice.unit())))
    }

    /// A start point comes before a waypoint of its name, and that before anything else.
    pub(super) fn place_named(&self, name: &str) -> Option<Isometry> {
        let rank = |id: &EntityId| {
            if let Some(Class::Place { rank }) = self.entities[*id].kind().class() { *rank } else { u8::MAX }
        };
        self.named(name)
            .into_iter()
            .filter(|&id| self.is_live(id))
            .min_by_key(rank)
            .map(|id| self.entities[id].state.pose)
    }

    /// Puts it there at once, at rest.
    pub(super) fn put(&mut self, id: EntityId, pose: Isometry) {
        if self.is_live(id) {
            self.set_state(id, BodyState { pose, ..BodyState::default() });
        }
    }

    pub(super) fn set_visible(&mut self, id: EntityId, is_on: bool) {
        self.store(id, "visible".into(), Some(digit(is_on)));
        for index in 0..self.entities[id].volumes.len() {
            let was_ever = self.entities[id].kind().volumes[index].traits.flags.contains(VolumeFlags::VISIBLE);
            self.switch_volume(id, index, VolumeFlags::VISIBLE, is_on && was_ever);
        }
    }

    pub(in crate::world) fn count_of(&self, id: EntityId, item: Symbol) -> u32 {
        lookup(&self.entities[id].rare().items, item).unwrap_or_default()
    }

    /// Or takes them, as far as they go.
    pub(in crate::world) fn add_items(&mut self, id: EntityId, item: Symbol, change: i64) {
        let count = i64::from(self.count_of(id, item)).saturating_add(change).clamp(0, u32::MAX.into()) as u32;
        assign(&mut self.entities[id].rare_mut().items, item, (count > 0).then_some(count));
        self.journal.mix(count.into());
        self.journal.tell(|| Change::Items { entity: id, item: item.as_str(), count });
    }

    /// A property is stored, and a command is the event of that name.
    fn pass_to_rules(&mut self, id: EntityId, message: &Message, context: Context) -> Outcome<bool> {
        let (event, first) = (Event::custom(message.command.as_str()), message.arg(0));
        if message.is_assignment {
            self.store(id, message.command, first.map(Symbol::new));
        }
        let (value, is_handled) = (
            message.args.iter().find_map(|word| message::number(word).ok()),
            self.entities[id].linkage.chain(event).is_some(),
        );
        let name = first.filter(|word| message::number(word).is_err()).map(Symbol::new);
        self.fire(event, &Context { value, name, ..context }).map(|()| is_handled || message.is_assignment)
    }

    pub(super) fn context_for(&self, id: EntityId, instigator: Instigator) -> Context {
        Context { effector: instigator.entity(), ..Context::of(id) }
    }
}

pub(super) fn point(text: &str) -> Outcome<Vec3> {
    within_reach(message::vector(text).map_err(bad_message)?)
}
