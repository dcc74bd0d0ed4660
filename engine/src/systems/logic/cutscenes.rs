//! When a cutscene may start.

use super::actors::is_player;
use crate::entity::{Entities, EntityId};
use crate::model::Cutscene;

/// The state of a cutscene.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CutsceneState {
    /// Whether a `trigger` has come that no run has used up.
    pub is_triggered: bool,
    /// The number of the span of hours in which `runs` are counted.
    pub period: usize,
    /// How often the cutscene has started in that period.
    pub runs: u32,
}

impl CutsceneState {
    /// Starts the count of runs again if `hour` lies in another period.
    pub fn note_hour(&mut self, cutscene: &Cutscene, hour: f32) {
        let hours = cutscene.limit.map_or(f32::INFINITY, |(_, hours)| hours);
        let period = (hour / hours) as usize;
        if period != self.period {
            self.period = period;
            self.runs = 0;
        }
    }

    /// Counts a run, if the limit allows one and the cutscene has the trigger that it needs. Returns whether it did.
    pub fn try_start(&mut self, cutscene: &Cutscene) -> bool {
        let limit = cutscene.limit.map_or(u32::MAX, |(runs, _)| runs);
        if self.runs >= limit || cutscene.needs_trigger && !self.is_triggered {
            return false;
        }
        self.runs += 1;
        self.is_triggered = cutscene.loops;
        true
    }
}

/// Whether a cutscene needs no player, or has one among the entities that are `touching` it.
pub fn has_audience(entities: &Entities, cutscene: &Cutscene, touching: &[EntityId]) -> bool {
    let mut present = touching.iter().filter_map(|&id| entities.get(id));
    !cutscene.needs_player || present.any(|entity| is_player(entities, entity))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_holds_for_one_period() {
        let cutscene = Cutscene { limit: Some((2, 6.0)), ..Cutscene::default() };
        let mut state = CutsceneState::default();
        let starts = [12.0, 13.0, 17.9, 18.0].map(|hour| {
            state.note_hour(&cutscene, hour);
            state.try_start(&cutscene)
        });
        assert_eq!(starts, [true, true, false, true]);
    }

    #[test]
    fn a_run_uses_up_its_trigger_unless_the_cutscene_loops() {
        for loops in [false, true] {
            let cutscene = Cutscene { needs_trigger: true, loops, ..Cutscene::default() };
            let mut state = CutsceneState::default();
            assert!(!state.try_start(&cutscene));
            state.is_triggered = true;
            assert!(state.try_start(&cutscene));
            assert_eq!(state.try_start(&cutscene), loops);
        }
    }
}
