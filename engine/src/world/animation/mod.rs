//! The animation clock. A playback sleeps on a timer until its next marker, or its end.

mod items;
mod melee;

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::source::Diagnostic;
use brisance_rules::vocabulary::{Animation, AnimationControl, Event};
pub use items::Hands;
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::timers::{Job, Key};
use super::{EntityId, Outcome, World};
use crate::model::{Clip, Deed, Marker};

/// In seconds. What is due so soon is due now.
const EPSILON: f64 = 1e-6;
/// A clip that is played so fast that more markers and laps come in one tick falls behind.
const MAX_STEPS_PER_TICK: usize = 10_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Playback {
    /// Reversed, if it is played backward.
    pub clip: Arc<Clip>,
    pub is_backward: bool,
    /// Seconds into the clip, at the time `since`.
    pub position: f64,
    pub since: f64,
    /// 0 while it is halted.
    pub rate: f64,
    /// How many of its markers have come.
    pub passed: usize,
    pub is_looped: bool,
    pub calls_back: bool,
    /// What follows it, whatever the clip says.
    pub queued: Option<Symbol>,
    /// A bit for each window of a combo that has had its press.
    pub presses: u32,
}

impl Playback {
    fn new(clip: Arc<Clip>, since: f64, rate: f64) -> Self {
        let (is_backward, is_looped, calls_back) = Default::default();
        Self {
            clip,
            is_backward,
            position: 0.0,
            since,
            rate,
            passed: 0,
            is_looped,
            calls_back,
            queued: None,
            presses: 0,
        }
    }

    fn position_at(&self, now: f64) -> f64 {
        (self.position + self.rate * (now - self.since)).clamp(0.0, self.clip.length)
    }

    /// Of its next marker, or its end.
    fn next_time(&self) -> f64 {
        let next = self.clip.markers.get(self.passed).map_or(self.clip.length, |(time, _)| *time);
        self.since + (next - self.position) / self.rate
    }

    /// From the clip's own start, whichever way it is played.
    fn wind_to(&mut self, position: f64, now: f64) {
        (self.position, self.since) = (if self.is_backward { self.clip.length - position } else { position }, now);
        self.passed = self.clip.markers.partition_point(|(time, _)| *time < self.position);
    }
}

fn key_of(name: Symbol) -> Symbol {
    Symbol::new(&format!("animation {name}"))
}

impl World {
    fn clip(&self, id: EntityId, name: Symbol) -> Option<Arc<Clip>> {
        let entity = &self.entities[id];
        entity.kind().repertoire.clip(name, &entity.rare().overlays)
    }

    fn playback(&mut self, id: EntityId, name: Symbol) -> Option<&mut Playback> {
        self.entities[id].rare_mut().animations.iter_mut().find(|playback| playback.clip.name == name)
    }

    fn take_playback(&mut self, id: EntityId, is_meant: impl Fn(&Clip) -> bool) -> Option<Playback> {
        let playbacks = &mut self.entities[id].rare_mut().animations;
        playbacks.iter().position(|playback| is_meant(&playback.clip)).map(|index| playbacks.remove(index))
    }

    /// For a message.
    pub(super) fn animate_by_name(&mut self, id: EntityId, name: Symbol, plays: bool) -> Outcome {
        let play = AnimationControl::Play { rate: 1.0, looped: false, resumes: false, calls_back: true };
        self.give_cue(id, if plays { "ani_play" } else { "ani_stop" }, &[name.as_str()]);
        self.animate(
            id,
            Animation { name, key: key_of(name), control: if plays { play } else { AnimationControl::Stop } },
        )
    }

    pub(super) fn animate(&mut self, id: EntityId, Animation { name, key, control }: Animation) -> Outcome {
        let Some(clip) = self.clip(id, name) else {
            if let AnimationControl::Play { calls_back: true, .. } = control {
                self.start_timer(id, 0.0, Key::State(key), None, Job::Animate { name, is_known: false });
            }
            return Ok(());
        };
        let now = self.time();
        let plays = matches!(control, AnimationControl::Play { .. });
        let is_rival = |other: &Clip| plays && clip.layer.is_some() && other.layer == clip.layer && other.name != name;
        let rivals = self.entities[id].rare_mut().animations.iter_mut();
        if let Some(rival) = rivals.filter(|_| clip.waits).find(|other| is_rival(&other.clip) && other.rate > 0.0) {
            rival.queued = Some(name);
            return Ok(());
        }
        let (rival, known) = (self.take_playback(id, is_rival), self.take_playback(id, |other| other.name == name));
        let mut playback = known.clone().unwrap_or_else(|| Playback::new(clip.clone(), now, 0.0));
        (playback.position, playback.since) = (playback.position_at(now), now);
        let mut broken_off = rival;
        match control {
            AnimationControl::Play { rate, looped, resumes, calls_back } => {
                let (is_backward, was) = (rate < 0.0, playback);
                let clip = if is_backward { Arc::new(clip.reversed()) } else { clip };
                playback = Playback {
                    is_backward,
                    is_looped: looped,
                    calls_back,
                    ..Playback::new(clip, now, rate.abs().into())
                };
                match known.is_some() && resumes {
                    true if was.is_backward == is_backward => {
                        (playback.position, playback.passed) = (was.position, was.passed)
                    }
                    true => playback
                        .wind_to(if was.is_backward { was.clip.length - was.position } else { was.position }, now),
                    false => broken_off = broken_off.or(known),
                }
            }
            AnimationControl::Stop => (playback.rate, broken_off) = (0.0, known.filter(|known| known.rate > 0.0)),
            AnimationControl::Wind { to_end } => playback.wind_to(if to_end { clip.length } else { 0.0 }, now),
        }
        let successor = plays.then(|| playback.clip.clone());
        self.perform(id, playback);
        broken_off.map_or(Ok(()), |earlier| self.break_off(id, &earlier, successor.as_deref()))
    }

    fn perform(&mut self, id: EntityId, playback: Playback) {
        let Playback { ref clip, rate, is_looped, .. } = playback;
        let state = match rate > 0.0 {
            false => "stopped",
            true if is_looped || clip.next == Some(clip.name) && !clip.is_attack() => "looping",
            true => "playing",
        };
        let name = clip.name;
        self.store_by_rule(id, key_of(name), Some(state.into()));
        self.entities[id].rare_mut().animations.push(playback);
        self.await_next_marker(id, name);
    }

    fn await_next_marker(&mut self, id: EntityId, name: Symbol) {
        let now = self.time();
        if let Some(wait) =
            self.playback(id, name).filter(|playback| playback.rate > 0.0).map(|playback| playback.next_time() - now)
        {
            self.start_timer(
                id,
                (wait - EPSILON) as f32,
                Key::State(key_of(name)),
                None,
                Job::Animate { name, is_known: true },
            );
        }
    }

    /// None of its later markers comes, but an item that it was about to use up is used up.
    fn break_off(&mut self, id: EntityId, earlier: &Playback, successor: Option<&Clip>) -> Outcome {
        let name = earlier.clip.name;
        if self.playback(id, name).is_none() {
            self.store_by_rule(id, key_of(name), Some("stopped".into()));
        }
        self.leave_clip(id, earlier, successor)
    }

    /// The dead strike no more blows.
    pub(super) fn stop_acting(&mut self, id: EntityId) -> Outcome {
        while !self.entities[id].rare().animations.is_empty()
            && let Some(playback) = self.take_playback(id, |clip| clip.layer.is_some())
        {
            self.break_off(id, &playback, None)?;
        }
        Ok(())
    }

    /// Goes through all that has come due, from one clip of a chain to the next.
    pub(super) fn advance_animation(&mut self, id: EntityId, mut name: Symbol, is_known: bool) -> Outcome {
        if !is_known {
            return self.call_back(id, name);
        }
        let now = self.time();
        for _ in 0..MAX_STEPS_PER_TICK {
            let is_live = self.is_live(id);
            // One that a handler has started in this very tick waits for the next, or it could start itself for ever.
            let is_due = |playback: &&mut Playback| {
                is_live && playback.rate > 0.0 && playback.next_time() <= now + 2.0 * EPSILON
            };
            let is_restarted = self.has_timer(id, Key::State(key_of(name)));
            let Some(playback) = self.playback(id, name).filter(is_due).filter(|_| !is_restarted) else { break };
            let (clip, time, presses) = (playback.clip.clone(), playback.next_time(), playback.presses);
            let marker = clip.markers.get(playback.passed).map(|(_, marker)| marker);
            playback.passed = playback.passed.saturating_add(1);
            match marker {
                Some(Marker { deed: Deed::ComboEnd(blow), .. }) if presses >> blow & 1 == 0 => {
                    name = self.end_clip(id, name, time)?
                }
                Some(marker) => self.pass_marker(id, &clip, marker)?,
                None => name = self.end_clip(id, name, time)?,
            }
        }
        if !self.has_timer(id, Key::State(key_of(name))) {
            self.await_next_marker(id, name);
        }
        Ok(())
    }

    fn pass_marker(&mut self, id: EntityId, clip: &Clip, marker: &Marker) -> Outcome {
        match &marker.deed {
            Deed::Nothing | Deed::ComboEnd(_) => {}
            Deed::Cue(cue) => self.cue_at(id, cue.name, cue.args.clone(), self.entities[id].state.pose, None, None),
            Deed::Blow(blow) => self.strike(id, clip, *blow)?,
            Deed::Item(deed) => self.handle_item(id, clip, *deed)?,
        }
        self.fire(marker.event, &Context { name: marker.name, ..Context::of(id) })
    }

    /// Starts what follows it from `time`, which may be before now. Returns the name of that.
    fn end_clip(&mut self, id: EntityId, name: Symbol, time: f64) -> Outcome<Symbol> {
        let Some(ended) = self.take_playback(id, |clip| clip.name == name) else { return Ok(name) };
        // An attack names itself as its next, but goes on only for as long as the player presses.
        let own_next = ended.clip.next.filter(|&next| next != name || !ended.clip.is_attack());
        let next = match ended.queued {
            None if ended.is_looped => Some(ended.clip.clone()),
            queued => queued.or(own_next).and_then(|next| self.clip(id, next)),
        };
        let rival = next.as_ref().and_then(|next| {
            self.take_playback(id, |other| other.name == next.name || next.layer.is_some() && other.layer == next.layer)
        });
        if next.as_ref().is_none_or(|next| next.name != name) {
            self.store(id, key_of(name), Some("ended".into()));
        }
        if let Some(next) = &next {
            let goes_round = ended.is_looped && ended.queued.is_none();
            let fresh = Playback::new(next.clone(), time, ended.rate);
            self.perform(
                id,
                Playback {
                    is_looped: goes_round,
                    is_backward: goes_round && ended.is_backward,
                    calls_back: ended.calls_back,
                    ..fresh
                },
            );
            self.cancel(id, Key::State(key_of(next.name)));
        }
        self.entities[id].rare_mut().cut_combo = ended.clip.is_attack().then(|| Box::new(ended.clone()));
        rival.map_or(Ok(()), |rival| self.break_off(id, &rival, next.as_deref()))?;
        self.leave_clip(id, &ended, next.as_deref())?;
        if ended.calls_back {
            self.call_back(id, name)?;
        }
        Ok(next.map_or(name, |next| next.name))
    }

    fn call_back(&mut self, id: EntityId, name: Symbol) -> Outcome {
        self.fire(Event::built_in(&["animation_end", name.as_str()]), &Context { name: Some(name), ..Context::of(id) })
    }

    pub(super) fn switch_overlay(&mut self, id: EntityId, name: Symbol, is_on: bool) -> Outcome {
        let entity = &mut self.entities[id];
        if entity.kind().repertoire.overlays.iter().all(|(known, _)| *known != name) {
            return Err(
                Diagnostic::error("unknown-overlay", format!("`{}` has no overlay \"{name}\"", entity.name)).into()
            );
        }
        entity.rare_mut().overlays.retain(|&known| known != name);
        entity.rare_mut().overlays.extend(is_on.then_some(name));
        self.store(id, Symbol::new(&format!("overlay {name}")), Some(super::actions::digit(is_on)));
        Ok(())
    }
}
