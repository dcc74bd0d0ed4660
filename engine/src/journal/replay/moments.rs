//! What happens to each entity, with the lines of the rules that run for it.

use std::sync::Arc;

use brisance_rules::vm::{Address, Op, Site};
use rustc_hash::FxHashMap;

use super::data::{Actor, LineRun, Moment, Occasion, Replay, SourceLine};

/// The entities share so many moments between them, but each keeps a few at least and some hundreds at most.
const MAX_MOMENTS: usize = 20_000;
const MOMENTS_EACH: [usize; 2] = [2, 400];
const MAX_LINES_EACH: usize = 60;

/// The index of an actor, and of one of its moments.
pub(super) type MomentId = (usize, usize);

#[derive(Clone, Default)]
pub(super) struct Moments {
    /// The handlers that are running, outermost first.
    frames: Vec<Frame>,
    /// The index in [`Replay::lines`], by program and address, and by file and line.
    line_of_instruction: FxHashMap<(usize, Address), usize>,
    line_of_place: FxHashMap<String, usize>,
}

#[derive(Clone)]
struct Frame {
    /// The moment that its lines go to, if that is kept.
    moment: Option<MomentId>,
    /// The address of the last instruction, if that was the test with which a line began.
    open_test: Option<Address>,
}

/// Adds a moment to an actor, unless it has its share. A death is always kept.
pub(super) fn add_moment(replay: &mut Replay, index: usize, tick: u64, occasion: Occasion) -> Option<MomentId> {
    let share = (MAX_MOMENTS / replay.actors.len()).clamp(MOMENTS_EACH[0], MOMENTS_EACH[1]);
    let actor = &mut replay.actors[index];
    let limit = if actor.is_piece { share } else { MOMENTS_EACH[1] };
    if actor.moments.len() >= limit && !matches!(occasion, Occasion::Death(_)) {
        actor.moments_left_out += 1;
        return None;
    }
    actor.moments.push(Moment { tick, occasion, lines: Vec::new() });
    Some((index, actor.moments.len() - 1))
}

/// Cuts each actor's moments down to its share. Those that came early have had more room than that turned out to be.
pub(super) fn share_out_moments(actors: &mut [Actor]) {
    let mut counts: Vec<_> = actors.iter().map(|actor| actor.moments.len()).collect();
    counts.sort_unstable();
    let mut left = MAX_MOMENTS;
    let mut share = usize::MAX;
    for (index, &count) in counts.iter().enumerate() {
        let even = left / (counts.len() - index);
        if count > even {
            share = even.max(MOMENTS_EACH[0]);
            break;
        }
        left -= count;
    }
    for actor in actors {
        let surplus = actor.moments.split_off(share.min(actor.moments.len()));
        let (deaths, others): (Vec<_>, _) =
            surplus.into_iter().partition(|moment| matches!(moment.occasion, Occasion::Death(_)));
        actor.moments.extend(deaths);
        actor.moments_left_out += others.len();
    }
}

impl Moments {
    /// The moment of the handler that is running. The outer `None` means that none is.
    pub fn running(&self) -> Option<Option<MomentId>> {
        self.frames.last().map(|frame| frame.moment)
    }

    /// The lines that run until [`Self::end`] belong to `moment`.
    pub fn begin(&mut self, moment: Option<MomentId>) {
        self.frames.push(Frame { moment, open_test: None });
    }

    pub fn end(&mut self) {
        self.frames.pop();
    }

    pub fn note_instruction(&mut self, site: Site, replay: &mut Replay) {
        let Some(&Frame { moment: Some((actor, moment)), open_test }) = self.frames.last() else { return };
        let op = site.program.code()[site.address as usize];
        let line =
            if matches!(op, Op::Jump(_) | Op::Return) { None } else { Some(self.line_of(site, &mut replay.lines)) };
        let lines = &mut replay.actors[actor].moments[moment].lines;
        if let Some((test, last)) = open_test.zip(lines.last_mut()) {
            last.has_failed = site.address != test + 1;
        }
        let is_test = op.branch().is_some();
        let has_room = lines.len() < MAX_LINES_EACH;
        let is_open = match (line, lines.last_mut()) {
            (Some(line), Some(last)) if last.line == line => {
                last.has_failed &= is_test;
                is_test && open_test.is_some()
            }
            (Some(line), _) if has_room => {
                lines.push(LineRun { line, has_failed: false });
                is_test
            }
            _ => false,
        };
        if let Some(frame) = self.frames.last_mut() {
            frame.open_test = is_open.then_some(site.address);
        }
    }

    fn line_of(&mut self, site: Site, lines: &mut Vec<SourceLine>) -> usize {
        *self.line_of_instruction.entry((Arc::as_ptr(site.program).addr(), site.address)).or_insert_with(|| {
            *self.line_of_place.entry(site.place().to_string()).or_insert_with_key(|place| {
                let text = site.place().in_line().0.trim().chars().take(200).collect();
                lines.push(SourceLine { place: place.clone(), text });
                lines.len() - 1
            })
        })
    }
}
