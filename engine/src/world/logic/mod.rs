//! Level logic: messages, and the objects that answer them.

mod commands;
mod damage;
mod layers;
mod mail;
mod movers;
mod riding;
mod shows;
mod triggers;
mod usables;
mod zones;

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::vocabulary::Argument;
pub use mail::{Instigator, Letter, Origin};
use serde::{Deserialize, Serialize};
pub use zones::Ambience;

use super::actions::digit;
use super::entity::{Entity, Marks};
use super::timers::{Job, Key};
use super::{EntityId, Outcome, World};
use crate::model::{Class, Isometry, Layer, Leg, Logic, Vec3};
use crate::physics::Mobility;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Level {
    mail: mail::Mail,
    /// By z-order, and then by age.
    pub layers: Vec<Layer>,
    pub state: Option<Symbol>,
    /// The layer that a host's class is making entities for.
    pub filling: Option<Symbol>,
    /// The world-start triggers that fire only once, and have.
    pub started: Vec<Symbol>,
    /// Of the day. It stands still until a message sets it.
    pub hour: Option<f32>,
    pub moving: Vec<EntityId>,
    /// Those that carry others, and have been moved by something else than a mover.
    pub shifted: Vec<EntityId>,
    /// Each with the way that it has left, and its speed.
    pub gliding: Vec<(EntityId, Vec3, f32)>,
    pub zones: Vec<EntityId>,
}

/// The state of one logic object.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Device {
    pub is_disabled: bool,
    pub is_locked: bool,
    /// The messages that count toward its next activation, and its activations so far.
    pub heard: u32,
    pub activations: u32,
    /// The time from which it heeds anything again. A delayed firing is still to come while it is infinite.
    pub ready_at: f64,
    /// A list's next entry, a switch's state, a mover's last key, or the period that a cutscene's runs are counted in.
    pub index: usize,
    /// The slaves that a code master has heard.
    pub inputs: Vec<Symbol>,
    /// Who is in its field, or in a mover's way.
    pub touching: Vec<EntityId>,
    /// Where a mover's path starts.
    pub home: Isometry,
    pub leg: Option<Leg>,
    /// For how many seconds a mover has spun.
    pub spun: f64,
    pub passenger: Option<EntityId>,
}

/// What a logic object has a timer for.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Chore {
    Fire(Instigator),
    Close,
    Hurt(EntityId),
    Replay,
    Finish,
}

impl Level {
    pub fn is_idle(&self) -> bool {
        self.mail.is_empty() && self.moving.is_empty() && self.shifted.is_empty() && self.gliding.is_empty()
    }
}

impl World {
    fn logic_of(&self, id: EntityId) -> Option<Arc<Logic>> {
        self.entities[id].kind().logic.clone()
    }

    fn device(&mut self, id: EntityId) -> &mut Device {
        self.entities[id].rare_mut().device.get_or_insert_default()
    }

    /// Gives a new logic object its first state. No rule runs yet.
    pub(super) fn install(&mut self, id: EntityId) {
        let Some(logic) = self.logic_of(id) else { return };
        match logic.class {
            Class::Thing | Class::Place { .. } => return,
            Class::Zone(_) => self.level.zones.push(id),
            _ => {}
        }
        self.device(id).home = self.entities[id].state.pose;
        self.rewind(id, &logic);
    }

    fn rewind(&mut self, id: EntityId, logic: &Logic) {
        let Device { home, touching, .. } = std::mem::take(self.device(id));
        *self.device(id) = Device { home, touching, ..Device::default() };
        self.cancel(id, Key::Chore);
        self.cancel_named(id, triggers::DELAYED.into());
        if logic.starts_disabled || self.entities[id].stored("enabled".into()).is_some() {
            self.set_enabled(id, !logic.starts_disabled);
        }
        if logic.starts_locked || self.entities[id].stored("locked".into()).is_some() {
            self.set_locked(id, logic.starts_locked);
        }
        match &logic.class {
            Class::Mover(_) => self.show_mover(id, "closed"),
            Class::Usable(usable) => self.show_usable(id, usable),
            Class::Show(_) | Class::Cutscene(_) => self.store(id, "active".into(), Some(digit(false))),
            _ => {}
        }
    }

    /// Comes with its `spawn` event.
    pub(super) fn start_up(&mut self, id: EntityId) -> Outcome {
        let Some(logic) = self.logic_of(id).filter(|_| self.is_live(id)) else { return Ok(()) };
        match &logic.class {
            _ if self.entities[id].health.is_some_and(|health| health.value <= 0.0) => self.wreck(id)?,
            Class::WorldStart { target, only_once } if !self.level.started.contains(&logic.key) => {
                self.level.started.extend(only_once.then_some(logic.key));
                self.signal(id, Some(*target), true, Instigator::Nobody);
            }
            Class::Show(show) if show.starts_on => self.switch_show(id, show, true)?,
            Class::Cutscene(cutscene) => self.try_cutscene(id, cutscene)?,
            _ => {}
        }
        Ok(())
    }

    fn set_enabled(&mut self, id: EntityId, is_on: bool) {
        self.device(id).is_disabled = !is_on;
        self.store(id, "enabled".into(), Some(digit(is_on)));
    }

    fn set_locked(&mut self, id: EntityId, is_on: bool) {
        self.device(id).is_locked = is_on;
        self.store(id, "locked".into(), Some(digit(is_on)));
    }

    /// A figure of its definition, unless a message has assigned another.
    fn setting(&self, id: EntityId, property: &str, defined: f32) -> f32 {
        let assigned = self.entities[id].stored(property.into());
        assigned.and_then(|text| brisance_rules::message::number(text.as_str()).ok()).unwrap_or(defined)
    }

    fn start_chore(&mut self, id: EntityId, seconds: f32, chore: Chore) {
        let key = if let Chore::Hurt(victim) = chore { Key::Hurt(victim) } else { Key::Chore };
        self.start_timer(id, seconds, key, None, Job::Chore(chore));
    }

    pub(super) fn do_chore(&mut self, id: EntityId, chore: Chore) -> Outcome {
        let Some(logic) = self.logic_of(id) else { return Ok(()) };
        match (chore, &logic.class) {
            (Chore::Fire(instigator), Class::Trigger(trigger)) => self.fire_trigger(id, trigger, instigator),
            (Chore::Close, Class::Mover(mover)) => self.send_to_key(id, mover, 0, false),
            (Chore::Hurt(victim), Class::Hazard(hazard)) => self.hurt_by(id, hazard, victim),
            (Chore::Replay, Class::Show(show)) => self.switch_show(id, show, true),
            (Chore::Finish, Class::Show(show)) => self.switch_show(id, show, false),
            (Chore::Finish, Class::Cutscene(cutscene)) => self.end_cutscene(id, cutscene, true),
            _ => Ok(()),
        }
    }

    /// Something has entered one of a logic object's volumes, or has left one.
    pub(super) fn notice_overlap(&mut self, id: EntityId, other: EntityId) -> Outcome {
        let Some(logic) = self.logic_of(id).filter(|_| self.is_live(id)) else { return Ok(()) };
        let begins = self.is_inside_of(other, id) && self.can_touch(other, id, &logic.class);
        let touching = &mut self.device(id).touching;
        if touching.contains(&other) == begins || matches!(logic.class, Class::Mover(_)) {
            return Ok(());
        }
        touching.retain(|&known| known != other);
        touching.extend(begins.then_some(other));
        if self.device(id).is_disabled {
            return Ok(());
        }
        match &logic.class {
            Class::Trigger(trigger) if begins => self.touch_trigger(id, trigger, other)?,
            Class::Trigger(trigger) => self.pass_untrigger(id, trigger, Instigator::Entity(other))?,
            Class::Untouch(target) if self.device(id).touching.is_empty() => {
                self.signal(id, Some(*target), true, Instigator::Entity(other))
            }
            Class::Hazard(hazard) if begins => self.hurt_by(id, hazard, other)?,
            Class::Hazard(_) => self.cancel(id, Key::Hurt(other)),
            Class::Show(show) if begins => self.switch_show(id, show, true)?,
            Class::Cutscene(cutscene) => self.try_cutscene(id, cutscene)?,
            _ => {}
        }
        Ok(())
    }

    /// A floor or a wall that a field reaches into doesn't touch it, nor does a level's scenery.
    fn can_touch(&self, id: EntityId, field: EntityId, class: &Class) -> bool {
        let (entity, weighs) = (&self.entities[id], matches!(class, Class::Untouch(_)));
        let is_scenery = entity.kind().logic.is_some();
        let lies_within = || {
            let mut solids =
                self.entities[field].volumes.iter().filter_map(|volume| Some(self.scene.get(volume.solid?)));
            solids.any(|solid| solid.nearest(entity.middle().into()).distance(entity.middle().into()) < 1e-3)
        };
        let moves = entity.mass.is_some() || entity.mobility == Mobility::Driven && !is_scenery;
        (moves || (weighs || !is_scenery) && lies_within()) && !(weighs && self.is_character(entity))
    }

    fn is_player(&self, entity: &Entity) -> bool {
        entity.kind().props.contains("player".into()) || self.is_so(entity, super::conditions::FACTS.user_control)
    }

    fn is_character(&self, entity: &Entity) -> bool {
        let is_creature = ["npc", "animal"].iter().any(|&prop| entity.kind().props.contains(prop.into()));
        entity.blueprint.is_human || is_creature || self.is_player(entity)
    }

    /// Tells the host of something that no rule has asked for.
    pub(super) fn give_cue(&mut self, id: EntityId, name: &'static str, texts: &[&str]) {
        let args = texts.iter().map(|&text| Argument::Text(Symbol::new(text).as_str())).collect();
        self.cue_at(id, name, args, self.entities[id].state.pose, None, None);
    }
}

impl Entity {
    pub fn is_disabled(&self) -> bool {
        self.is(Marks::DELETED) || self.rare().device.as_ref().is_some_and(|device| device.is_disabled)
    }
}
