//! Each entity's events, with the lines of the rules that they ran.

use std::sync::Arc;

use brisance_rules::source::Place;
use brisance_rules::vm::{Address, Op, Site};
use rustc_hash::FxHashMap;

use super::Recorder;
use crate::world::{EntityId, Happening, World};

/// The entities share so many moments between them, but each keeps a few at least and some hundreds at most.
const MAX_MOMENTS: usize = 20_000;
const MOMENTS_EACH: [usize; 2] = [2, 400];
const MAX_LINES_EACH: usize = 60;

#[derive(Clone)]
pub struct Moment {
    pub tick: u64,
    /// `None` for the actions of a timer.
    pub what: Option<Happening>,
    /// In running order.
    pub lines: Vec<usize>,
}

#[derive(Clone)]
pub struct SourceLine {
    pub place: String,
    pub text: String,
}

#[derive(Clone, Default)]
pub(super) struct Script {
    /// The handlers that are running, outermost first: each one's actor and moment, if that is kept.
    running: Vec<Option<(usize, usize)>>,
    /// By program and address, and by file and line.
    of_instruction: FxHashMap<(usize, Address), usize>,
    of_place: FxHashMap<String, usize>,
}

impl Recorder {
    fn moments_each(&self) -> usize {
        (MAX_MOMENTS / self.replay.actors.len().max(1)).clamp(MOMENTS_EACH[0], MOMENTS_EACH[1])
    }

    /// Those that came early have had more room than turned out to be their share.
    pub(super) fn hand_out_moments(&mut self) {
        let mut counts: Vec<_> = self.replay.actors.iter().map(|actor| actor.moments.len()).collect();
        counts.sort_unstable();
        let (mut left, mut share) = (MAX_MOMENTS, usize::MAX);
        for (index, &count) in counts.iter().enumerate() {
            if count > left / (counts.len() - index) {
                share = (left / (counts.len() - index)).max(MOMENTS_EACH[0]);
                break;
            }
            left -= count;
        }
        for actor in &mut self.replay.actors {
            actor.moments_left_out += actor.moments.len().saturating_sub(share);
            actor.moments.truncate(share);
        }
    }

    fn line_of(&mut self, place: &Place) -> usize {
        *self.script.of_place.entry(place.to_string()).or_insert_with_key(|key| {
            self.replay
                .lines
                .push(SourceLine { place: key.clone(), text: place.in_line().0.trim().chars().take(200).collect() });
            self.replay.lines.len() - 1
        })
    }
}

impl World {
    /// The lines that run until [`Self::end_moment`] belong to this. Nested actions go on with their handler's.
    pub(in crate::world) fn begin_moment(&mut self, id: EntityId, what: Option<Happening>) {
        let Some(mut recorder) = self.recorder.take() else { return };
        let outer = recorder.script.running.last().copied().filter(|_| what.is_none());
        let moment = outer.unwrap_or_else(|| {
            let (role, most) = (recorder.role(self, id)?, recorder.moments_each());
            let actor = &mut recorder.replay.actors[role];
            if actor.moments.len() >= if actor.is_piece { most } else { MOMENTS_EACH[1] } {
                actor.moments_left_out += 1;
                return None;
            }
            actor.moments.push(Moment { tick: self.clock, what, lines: Vec::new() });
            Some((role, actor.moments.len() - 1))
        });
        recorder.script.running.push(moment);
        self.recorder = Some(recorder);
    }

    pub(in crate::world) fn end_moment(&mut self) {
        self.recorder.iter_mut().for_each(|recorder| _ = recorder.script.running.pop());
    }

    pub(in crate::world) fn record_instruction(&mut self, site: Site) {
        let Some(recorder) = self.recorder.as_deref_mut() else { return };
        let Some(&Some((role, moment))) = recorder.script.running.last() else { return };
        if matches!(site.program.code()[site.address as usize], Op::Jump(_) | Op::Return) {
            return;
        }
        let key = (Arc::as_ptr(site.program).addr(), site.address);
        let line = recorder.script.of_instruction.get(&key).copied().unwrap_or_else(|| recorder.line_of(site.place()));
        recorder.script.of_instruction.insert(key, line);
        let lines = &mut recorder.replay.actors[role].moments[moment].lines;
        if lines.last() != Some(&line) && lines.len() < MAX_LINES_EACH {
            lines.push(line);
        }
    }
}
