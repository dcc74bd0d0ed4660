//! Sounds, lights, cutscenes and the like. The host shows them; the world says when.

use brisance_rules::Symbol;
use brisance_rules::vocabulary::Event;

use super::Chore;
use crate::model::{Class, Cutscene, Show};
use crate::world::actions::digit;
use crate::world::context::Context;
use crate::world::timers::Key;
use crate::world::{EntityId, Outcome, World};

const NOON: f32 = 12.0;

impl World {
    fn is_active(&self, id: EntityId) -> bool {
        self.entities[id].stored("active".into()) == Some(digit(true))
    }

    pub(super) fn switch_show(&mut self, id: EntityId, show: &Show, is_on: bool) -> Outcome {
        if !is_on && !self.is_active(id) {
            return Ok(());
        }
        self.store(id, "active".into(), Some(digit(is_on)));
        self.cancel(id, Key::Chore);
        if !show.is_static {
            self.cue_show(id, show, is_on);
        }
        match (show.pause, show.length) {
            _ if !is_on && show.ends_its_entity => self.remove(id)?,
            (Some(pause), _) if is_on => {
                let seconds = self.entities[id].dice.draw(pause);
                self.start_chore(id, seconds, Chore::Replay);
            }
            (_, Some(length)) if is_on => self.start_chore(id, length, Chore::Finish),
            _ => {}
        }
        Ok(())
    }

    fn cue_show(&mut self, id: EntityId, show: &Show, is_on: bool) {
        let name = self.name_at_this_hour(show);
        if !name.is_empty() || show.hours.is_none() {
            self.give_cue(id, show.cue.as_str(), &[if is_on { "start" } else { "stop" }, name.as_str()]);
        }
    }

    fn name_at_this_hour(&self, show: &Show) -> Symbol {
        let hour = self.level.hour.unwrap_or(NOON).rem_euclid(24.0);
        let is_within =
            |[from, to]: [f32; 2]| if from <= to { (from..to).contains(&hour) } else { !(to..from).contains(&hour) };
        show.hours.filter(|&(hours, _)| !is_within(hours)).map_or(show.name, |(_, other)| other)
    }

    pub(super) fn set_hour(&mut self, hour: f32) -> Outcome {
        let objects: Vec<_> = self
            .named("*")
            .into_iter()
            .filter(|&id| self.is_live(id))
            .filter_map(|id| Some((id, self.logic_of(id)?)))
            .collect();
        let before = self.level.hour;
        for (id, logic) in &objects {
            let Class::Show(show) = &logic.class else { continue };
            let [old, new] = [before, Some(hour)].map(|hour| {
                self.level.hour = hour;
                self.name_at_this_hour(show)
            });
            for (name, change) in [(old, "stop"), (new, "start")] {
                if old != new && !name.is_empty() && self.is_active(*id) {
                    self.give_cue(*id, show.cue.as_str(), &[change, name.as_str()]);
                }
            }
        }
        self.level.hour = Some(hour);
        objects.iter().try_for_each(|(id, logic)| match &logic.class {
            Class::Cutscene(cutscene) if self.is_live(*id) => self.try_cutscene(*id, cutscene),
            _ => Ok(()),
        })
    }

    /// Starts it if all its conditions hold. One that loops is broken off when the player leaves.
    pub(super) fn try_cutscene(&mut self, id: EntityId, cutscene: &Cutscene) -> Outcome {
        let is_watched = |others: &[EntityId]| {
            others.iter().filter_map(|&other| self.entities.get(other)).any(|other| self.is_player(other))
        };
        let is_near = !cutscene.needs_player
            || self.entities[id].rare().device.as_ref().is_some_and(|device| is_watched(&device.touching));
        if self.is_active(id) {
            return if cutscene.loops && !is_near { self.end_cutscene(id, cutscene, false) } else { Ok(()) };
        }
        let (limit, hours) = cutscene.limit.unwrap_or((u32::MAX, f32::INFINITY));
        let (period, device) = ((self.level.hour.unwrap_or(NOON) / hours) as usize, self.device(id));
        if std::mem::replace(&mut device.index, period) != period {
            device.activations = 0;
        }
        if is_near && !device.is_disabled && device.activations < limit && (device.heard > 0 || !cutscene.needs_trigger)
        {
            (device.activations, device.heard) = (device.activations + 1, u32::from(cutscene.loops));
            self.store(id, "active".into(), Some(digit(true)));
            self.give_cue(id, "cutscene", &["start", &self.entities[id].name.clone()]);
            self.start_chore(id, cutscene.length, Chore::Finish);
        }
        Ok(())
    }

    pub(super) fn end_cutscene(&mut self, id: EntityId, cutscene: &Cutscene, has_run_out: bool) -> Outcome {
        self.cancel(id, Key::Chore);
        self.store(id, "active".into(), Some(digit(false)));
        self.give_cue(id, "cutscene", &["stop", &self.entities[id].name.clone()]);
        cutscene.script.map_or(Ok(()), |script| self.fire(Event::custom(script.as_str()), &Context::of(id)))?;
        if cutscene.loops && has_run_out && self.is_live(id) { self.try_cutscene(id, cutscene) } else { Ok(()) }
    }
}
