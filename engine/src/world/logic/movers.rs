//! Movers: gates, lifts and blades that go along their keys.

use brisance_rules::vocabulary::{Event, VolumeFlags};
use brisance_rules::{Message, Symbol, Tags};

use super::mail::bad_message;
use super::{Chore, Instigator, Origin};
use crate::geometry::{Solid, Vector};
use crate::model::{Behaviour, Class, Heeds, Isometry, Leg, Mover, isometry};
use crate::world::context::Context;
use crate::world::entity::Entity;
use crate::world::spawn::facing;
use crate::world::timers::Key;
use crate::world::{EntityId, Outcome, World};

/// What is nearer than this, in metres, is still in a mover's way.
const IN_THE_WAY: f32 = 0.02;
/// The cosine of the widest angle between a mover's way and a face with which it strikes.
const HEAD_ON: f32 = 0.3;

impl World {
    /// A `trigger` has passed its filter, or an `untrigger` has come.
    pub(super) fn work_mover(&mut self, id: EntityId, mover: &Mover, is_on: bool, instigator: Instigator) -> Outcome {
        let (last, device) = (mover.path.keys.len() - 1, self.device(id));
        let (is_moving, heads_for) =
            (device.leg.is_some(), device.leg.and_then(|leg| leg.goal).unwrap_or(device.index));
        let goal = match (mover.behaviour, is_on) {
            (Behaviour::Held, false) if !device.is_locked => return self.send_to_key(id, mover, 0, false),
            (Behaviour::Loop, false) if mover.path.spin.is_some() && is_moving => {
                return self.arrive_at_rest(id, mover);
            }
            (Behaviour::Toggle, _) => Some(if heads_for == 0 { last } else { 0 }),
            (Behaviour::Held | Behaviour::Timed(_), true) => Some(last),
            (Behaviour::Loop, true) if !is_moving => None,
            _ => return Ok(()),
        };
        if device.is_locked {
            self.sound(id, mover, "locked");
            return Ok(());
        }
        if !self.count_toward_activation(id, &mover.filter) {
            return Ok(());
        }
        match (goal, mover.behaviour) {
            (Some(goal), Behaviour::Timed(seconds)) if !is_moving && heads_for == goal => {
                self.start_chore(id, seconds, Chore::Close)
            }
            (Some(goal), _) => self.send_to_key(id, mover, goal, false)?,
            (None, _) => {
                let leg = mover.path.first_leg(self.device(id).index, None);
                self.set_going(id, mover, leg);
            }
        }
        let may_ride = |&rider: &EntityId| mover.takes_instigator && self.is_live(rider) && self.can_mount(rider, id);
        if let Some(rider) = instigator.entity().filter(may_ride).filter(|_| self.device(id).leg.is_some()) {
            self.drop_passenger(id);
            self.mount(rider, Some(id))?;
            self.device(id).passenger = Some(rider);
        }
        self.fire(Event::ACTIVATE, &self.context_for(id, instigator))
    }

    /// These pass its filter by, but not its lock.
    pub(super) fn command_mover(&mut self, id: EntityId, mover: &Mover, message: &Message) -> Outcome {
        let (count, command) = (mover.path.keys.len(), message.command.folded());
        let (key, is_moving) = (self.device(id).index, self.device(id).leg.is_some());
        let goal = match command {
            "lock" | "unlock" | "locked" => {
                let locks = command != "unlock" && message.switch().map_err(bad_message)?;
                self.set_locked(id, locks);
                self.sound(id, mover, if locks { "lock" } else { "unlock" });
                return Ok(());
            }
            "open" => count - 1,
            "close" => 0,
            _ if is_moving => return Ok(()),
            "next" => (key + 1) % count,
            "previous" => (key + count - 1) % count,
            _ => (message.number(0).map_err(bad_message)? as usize).min(count - 1),
        };
        match self.device(id).is_locked {
            true => self.sound(id, mover, "locked"),
            false => self.send_to_key(id, mover, goal, matches!(command, "next" | "previous" | "jump"))?,
        }
        Ok(())
    }

    /// Something has run into it. Characters never set it going so.
    pub(in crate::world) fn touch_mover(&mut self, id: EntityId, other: EntityId) -> Outcome {
        let (logic, origin) =
            (self.logic_of(id), Origin { sender: Some(other), instigator: Instigator::Entity(other) });
        let is_thing = self.entities[other].mass.is_some() && !self.is_character(&self.entities[other]);
        match logic.as_ref().map(|logic| &logic.class) {
            // One that is under way would turn back at its own bumps.
            Some(Class::Mover(mover))
                if is_thing && self.device(id).leg.is_none() && self.admits(&mover.filter, Heeds::TOUCH, origin) =>
            {
                self.work_mover(id, mover, true, origin.instigator)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn send_to_key(&mut self, id: EntityId, mover: &Mover, goal: usize, is_direct: bool) -> Outcome {
        let (path, device) = (&mover.path, self.device(id));
        let leg = match device.leg {
            _ if path.spin.is_some() => return Ok(()),
            Some(leg) if leg.goal == Some(goal) => return Ok(()),
            Some(leg) if leg.goal.is_some() && goal.cmp(&leg.from) != leg.to.cmp(&leg.from) => {
                path.reversed(&leg, goal)
            }
            Some(leg) => Leg { goal: Some(goal), ..leg },
            None if device.index == goal => return Ok(()),
            None if is_direct => Leg { to: goal, ..path.first_leg(device.index, Some(goal)) },
            None => path.first_leg(device.index, Some(goal)),
        };
        self.set_going(id, mover, leg);
        Ok(())
    }

    fn set_going(&mut self, id: EntityId, mover: &Mover, leg: Leg) {
        self.cancel(id, Key::Chore);
        self.device(id).leg = Some(leg);
        self.note_push(id);
        if !self.level.moving.contains(&id) {
            self.level.moving.push(id);
        }
        let state = match mover.behaviour {
            Behaviour::Loop | Behaviour::Keys => "moving",
            _ if leg.goal == Some(0) => "closing",
            _ => "opening",
        };
        self.show_mover(id, state);
        self.sound(id, mover, if state == "closing" { state } else { "opening" });
        self.sound(id, mover, "moving");
    }

    pub(super) fn show_mover(&mut self, id: EntityId, state: &str) {
        let key = Symbol::new(&self.device(id).index.to_string());
        self.store(id, "mover".into(), Some(state.into()));
        self.store(id, "key".into(), Some(key));
    }

    fn sound(&mut self, id: EntityId, mover: &Mover, moment: &str) {
        let sound = Mover::MOMENTS.iter().position(|&known| known == moment).map(|index| mover.sounds[index]);
        if let Some(sound) = sound.filter(|sound| !sound.is_empty()) {
            self.give_cue(id, "sound", &[if moment == "moving" { "loop" } else { "start" }, sound.as_str()]);
        }
    }

    /// Comes before the physics, which takes each where it is steered.
    pub(in crate::world) fn advance_movers(&mut self) {
        if self.level.moving.is_empty() && self.level.shifted.is_empty() && self.level.gliding.is_empty() {
            return;
        }
        let mut moving = std::mem::take(&mut self.level.moving);
        moving.retain(|&id| self.is_live(id) && self.device(id).leg.is_some());
        moving.sort_by_key(|&id| (self.z_order(id), self.entities[id].serial));
        let arrivals: Vec<_> = moving.iter().map(|&id| self.advance(id)).collect();
        self.level.moving.clone_from(&moving);
        self.steer_all(&moving);
        for (id, has_arrived) in moving.into_iter().zip(arrivals) {
            let logic = self.logic_of(id).filter(|_| self.is_live(id));
            if let Some(Class::Mover(mover)) = logic.as_ref().map(|logic| &logic.class) {
                self.blame_push([Some(id), None]);
                let outcome = self.crush(id, mover);
                let outcome =
                    outcome.and(if has_arrived && self.is_live(id) { self.arrive_at_rest(id, mover) } else { Ok(()) });
                self.survive(outcome);
            }
        }
    }

    /// Returns whether it has reached its goal.
    fn advance(&mut self, id: EntityId) -> bool {
        let logic = self.logic_of(id);
        let Some(Class::Mover(Mover { path, .. })) = logic.as_ref().map(|logic| &logic.class) else { return true };
        let (mut time, speed) = (1.0 / self.settings.rate, self.setting(id, "speed", path.speed).max(1e-6));
        let device = self.device(id);
        device.spun += time;
        while let Some(leg) = device.leg.as_mut().filter(|_| path.spin.is_none()) {
            let seconds = path.seconds(leg, speed);
            // The allowance lets a way of whole ticks end in the last of them.
            let over = time - (1.0 - leg.progress) * seconds;
            if over < -1e-6 * seconds {
                leg.progress += time / seconds;
                break;
            }
            (time, device.index, leg.progress) = (over.max(0.0), leg.to, 1.0);
            if leg.goal == Some(leg.to) {
                return true;
            }
            *leg = Leg { is_first: false, ..path.first_leg(leg.to, leg.goal) };
        }
        false
    }

    fn arrive_at_rest(&mut self, id: EntityId, mover: &Mover) -> Outcome {
        let (key, device) = (self.device(id).index, self.device(id));
        (device.leg, device.touching) = (None, Vec::new());
        let state = match mover.behaviour {
            Behaviour::Loop | Behaviour::Keys => "stopped",
            _ if key == 0 => "closed",
            _ if key + 1 == mover.path.keys.len() => "open",
            _ => "stopped",
        };
        self.drop_passenger(id);
        self.show_mover(id, state);
        if !mover.sounds[2].is_empty() {
            self.give_cue(id, "sound", &["stop", mover.sounds[2].as_str()]);
        }
        self.sound(id, mover, if state == "closed" { state } else { "open" });
        if let (Behaviour::Timed(seconds), "open") = (mover.behaviour, state) {
            self.start_chore(id, seconds, Chore::Close);
        }
        if !self.device(id).is_disabled {
            self.signal(id, mover.target, state != "closed", Instigator::Nobody);
        }
        self.fire(Event::ARRIVE, &Context { name: Some(state.into()), value: Some(key as f32), ..Context::of(id) })
    }

    pub(super) fn drop_passenger(&mut self, id: EntityId) {
        if let Some(passenger) = self.device(id).passenger.take().filter(|&passenger| self.is_live(passenger)) {
            self.dismount(passenger);
        }
    }

    /// Hurts each that gets in its way, once. A contact wouldn't do, since a slow gate raises none.
    fn crush(&mut self, id: EntityId, mover: &Mover) -> Outcome {
        let damage = self.setting(id, "crush", mover.blocker_damage);
        if damage <= 0.0 {
            return Ok(());
        }
        let (entity, next, mut blockers) = (&self.entities[id], self.aim(id), Vec::new());
        let known = entity.rare().device.as_ref().map_or(&[][..], |device| &device.touching);
        let way_at = |point: Vector| {
            next * entity.state.pose.inverse_transform_point(&point.into()) - nalgebra::Point3::from(point)
        };
        for (state, volume) in entity.volumes.iter().zip(&entity.kind().volumes) {
            let Some(own) =
                state.solid.map(|solid| self.scene.get(solid)).filter(|own| own.flags.contains(VolumeFlags::CONTACT))
            else {
                continue;
            };
            let ahead = Solid { pose: (next * volume.pose).into(), ..own.clone() };
            for other in self.scene.near(&ahead, IN_THE_WAY, VolumeFlags::CONTACT) {
                let blocker = EntityId::from_bits(other.owner);
                let Some((gap, point, normal)) =
                    ahead.approach(other, IN_THE_WAY).filter(|_| self.can_block(blocker, id))
                else {
                    continue;
                };
                let is_struck = gap <= 0.0 && way_at(point).normalize().dot(&normal.into()) > HEAD_ON;
                blockers.extend((is_struck || known.contains(&blocker)).then_some(blocker));
            }
        }
        blockers.sort_unstable();
        blockers.dedup();
        let before = std::mem::replace(&mut self.device(id).touching, blockers.clone());
        blockers.retain(|blocker| !before.contains(blocker));
        blockers.into_iter().try_for_each(|blocker| self.inflict(blocker, damage, &Tags::default(), Some(id)))
    }

    fn can_block(&self, id: EntityId, mover: EntityId) -> bool {
        let entity = &self.entities[id];
        (entity.mass.is_some() || entity.kind().logic.is_none()) && !self.bearers(id).any(|bearer| bearer == mover)
    }
}

impl Entity {
    /// Where its path has it now, with the path starting at `base`. `None` if it is no mover.
    pub(super) fn on_path(&self, base: Isometry) -> Option<Isometry> {
        let (Class::Mover(Mover { path, .. }), device) = (self.kind().class()?, self.rare().device.as_ref()?) else {
            return None;
        };
        if let Some(spin) = &path.spin {
            return Some(base * spin.after(device.spun));
        }
        let Some(leg) = &device.leg else {
            let resting = base * path.keys[device.index];
            return Some(
                path.faces_ahead.map_or(resting, |_| isometry(resting.translation.vector, self.state.pose.rotation)),
            );
        };
        let (pose, way) = path.pose(leg);
        let looking = path.faces_ahead.zip((base * way).try_normalize(1e-6)).map(|(turn, way)| facing(way) * turn);
        Some(isometry((base * pose).translation.vector, looking.unwrap_or((base * pose).rotation)))
    }
}
