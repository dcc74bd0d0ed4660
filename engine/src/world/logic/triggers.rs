//! Triggers, lists, code masters and relays.

use brisance_rules::Symbol;
use brisance_rules::vocabulary::Event;

use super::mail::signal;
use super::{Chore, Instigator, Origin};
use crate::model::{Class, CodeMaster, Filter, Heeds, Order, Trigger};
use crate::world::context::Context;
use crate::world::timers::{Job, Key};
use crate::world::{EntityId, Outcome, World, name_matches};

/// The name of the timers of a list's entries.
pub(super) const DELAYED: &str = "delayed targets";

impl World {
    /// A logic object has got a `trigger`, or an `untrigger`.
    pub(super) fn take_signal(&mut self, id: EntityId, class: &Class, is_on: bool, origin: Origin) -> Outcome {
        match class {
            Class::Trigger(trigger) if !is_on => self.pass_untrigger(id, trigger, origin.instigator),
            Class::Trigger(trigger) if self.admits(&trigger.filter, Heeds::TRIGGER, origin) => {
                self.activate(id, trigger, origin.instigator)
            }
            Class::Mover(mover) if !is_on || self.admits(&mover.filter, Heeds::TRIGGER, origin) => {
                self.work_mover(id, mover, is_on, origin.instigator)
            }
            Class::CodeMaster(code) => {
                self.enter_code(id, code, is_on, origin);
                Ok(())
            }
            Class::Relay(answers) => match &answers[usize::from(!is_on)] {
                Some(answer) => self.post(self.letter_from(id, answer.clone(), origin.instigator), true),
                None => Ok(()),
            },
            Class::Show(show) if !show.is_static => self.switch_show(id, show, is_on),
            Class::Cutscene(cutscene) if is_on => {
                self.device(id).heard = 1;
                self.try_cutscene(id, cutscene)
            }
            _ => Ok(()),
        }
    }

    /// Whether a filter lets that sort of message through from there. A timeline or the host may be anyone.
    pub(super) fn admits(&self, filter: &Filter, stimulus: Heeds, Origin { sender, instigator }: Origin) -> bool {
        let heeds = |id: EntityId| {
            self.entities.get(id).is_some_and(|entity| {
                let sort = match () {
                    () if self.is_player(entity) => Heeds::PLAYERS,
                    () if self.is_character(entity) => Heeds::CHARACTERS,
                    () => Heeds::OBJECTS,
                };
                filter.heeds.contains(sort) || filter.name.is_some_and(|name| name_matches(name.as_str(), &entity.name))
            })
        };
        let began_it = match instigator {
            Instigator::Nobody => false,
            Instigator::Player => filter.heeds.contains(Heeds::PLAYERS),
            Instigator::Entity(id) => heeds(id),
        };
        let bearer = instigator.entity().filter(|&id| self.entities.contains_key(id));
        let holds = |item: Symbol| bearer.is_some_and(|id| self.count_of(id, item) > 0);
        let is_spared = !filter.rescue_items.is_empty() && filter.rescue_items.iter().all(holds);
        filter.heeds.contains(stimulus)
            && (sender.is_none_or(heeds) || began_it)
            && filter.needed_items.iter().all(holds)
            && !is_spared
    }

    /// Counts a message that has been let through. Returns whether that makes an activation.
    pub(super) fn count_toward_activation(&mut self, id: EntityId, filter: &Filter) -> bool {
        let (now, device) = (self.time(), self.device(id));
        if device.is_disabled
            || now < device.ready_at - 1e-9
            || filter.limit.is_some_and(|limit| device.activations >= limit)
        {
            return false;
        }
        device.heard = (device.heard + 1) % filter.count;
        if device.heard == 0 {
            device.activations = device.activations.saturating_add(1);
            device.ready_at = now + f64::from(filter.wait);
        }
        device.heard == 0
    }

    pub(super) fn touch_trigger(&mut self, id: EntityId, trigger: &Trigger, other: EntityId) -> Outcome {
        let origin = Origin { sender: Some(other), instigator: Instigator::Entity(other) };
        if self.admits(&trigger.filter, Heeds::TOUCH, origin) {
            self.activate(id, trigger, origin.instigator)
        } else {
            Ok(())
        }
    }

    pub(super) fn activate(&mut self, id: EntityId, trigger: &Trigger, instigator: Instigator) -> Outcome {
        if !self.count_toward_activation(id, &trigger.filter) {
            return Ok(());
        }
        match self.setting(id, "delay", trigger.delay) {
            delay if delay > 0.0 => {
                self.device(id).ready_at = f64::INFINITY;
                self.start_chore(id, delay, Chore::Fire(instigator));
                Ok(())
            }
            _ => self.fire_trigger(id, trigger, instigator),
        }
    }

    pub(super) fn fire_trigger(&mut self, id: EntityId, trigger: &Trigger, instigator: Instigator) -> Outcome {
        self.device(id).ready_at = self.time() + f64::from(trigger.filter.wait);
        if self.device(id).is_disabled {
            return Ok(());
        }
        self.entities[id].marks.insert(crate::world::entity::Marks::MESSAGED);
        let context = self.context_for(id, instigator);
        self.fire(Event::ACTIVATE, &context)?;
        if let Some(script) = trigger.script {
            self.give_cue(id, "script", &[script.as_str()]);
            self.fire(Event::custom(script.as_str()), &Context { name: Some(script), ..context })?;
        }
        if let Some(cutscene) = trigger.cutscene {
            self.give_cue(id, "cutscene", &["trigger", cutscene.as_str()]);
            let is_ours = |&other: &EntityId| matches!(self.entities[other].kind().class(), Some(Class::Cutscene(_)));
            self.signal(
                id,
                Some(cutscene).filter(|name| self.named(name.as_str()).iter().any(is_ours)),
                true,
                instigator,
            );
        }
        self.trigger_targets(id, trigger, instigator)?;
        trigger
            .messages
            .iter()
            .try_for_each(|message| self.post(self.letter_from(id, message.clone(), instigator), false))
    }

    fn trigger_targets(&mut self, id: EntityId, trigger: &Trigger, instigator: Instigator) -> Outcome {
        let (targets, mut delay) = (self.targets(id, trigger), 0.0);
        let picked = match trigger.order.filter(|_| !targets.is_empty()) {
            None | Some(Order::All) => None,
            Some(Order::Random) => Some(self.entities[id].dice.below(targets.len())),
            Some(Order::Next) => {
                let index = self.device(id).index % targets.len();
                self.device(id).index = index + 1;
                Some(index)
            }
        };
        for &(target, own_delay) in picked.map_or(&targets[..], |index| &targets[index..=index]) {
            let letter = self.letter_from(id, signal(target, true), instigator);
            delay += own_delay;
            match delay > 0.0 {
                true => self.start_timer(id, delay, Key::Unique, Some(DELAYED.into()), Job::Send(Box::new(letter))),
                false => self.post(letter, trigger.order.is_some())?,
            }
        }
        Ok(())
    }

    fn targets(&self, id: EntityId, trigger: &Trigger) -> Vec<(Symbol, f32)> {
        self.entities[id].stored("target".into()).map_or_else(|| trigger.targets.clone(), |target| vec![(target, 0.0)])
    }

    pub(super) fn pass_untrigger(&mut self, id: EntityId, trigger: &Trigger, instigator: Instigator) -> Outcome {
        // Triggers that fire each other after a delay make a clock. An `untrigger` has none, and goes round only once.
        if trigger.keeps_untrigger || self.level.mail.has_come_round() {
            return Ok(());
        }
        self.targets(id, trigger).into_iter().try_for_each(|(target, _)| {
            self.post(self.letter_from(id, signal(target, false), instigator), trigger.order.is_some())
        })
    }

    fn enter_code(&mut self, id: EntityId, code: &CodeMaster, is_on: bool, origin: Origin) {
        let sender = origin.sender.and_then(|sender| self.entities.get(sender));
        let slave =
            sender.and_then(|sender| code.slaves.iter().find(|slave| name_matches(slave.as_str(), &sender.name)));
        let Some(&slave) = slave else { return };
        let inputs = &mut self.device(id).inputs;
        if !code.is_ordered && (is_on || code.untrigger_cancels) {
            inputs.retain(|&known| known != slave);
        }
        if !is_on {
            return;
        }
        inputs.push(slave);
        let verdict = match code.is_ordered {
            false => code.slaves.iter().all(|slave| inputs.contains(slave)).then_some(true),
            true if code.fails_at_once && !code.slaves.starts_with(inputs) => Some(false),
            true => (inputs.len() == code.slaves.len()).then_some(*inputs == code.slaves),
        };
        match verdict.inspect(|_| inputs.clear()) {
            Some(true) => self.signal(id, code.target, true, origin.instigator),
            Some(false) if let Some(target) = code.failure_target => {
                let outcome = self.post(self.letter_from(id, signal(target, true), origin.instigator), false);
                self.survive(outcome);
            }
            _ => {}
        }
    }
}
