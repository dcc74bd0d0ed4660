//! All that one entity is playing: which clip takes the place of which, and what comes due next.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::vocabulary::AnimationControl;

use super::playback::{EPSILON, PlayState, Playback};
use crate::model::{Clip, MarkerAction, Repertoire};

/// The animation state of one entity.
#[derive(Clone, Default)]
pub struct Animator {
    pub playbacks: Vec<Playback>,
    /// The overlays that are on, in the order in which they were switched on.
    pub overlays: Vec<Symbol>,
    /// The attack that has last ended, which a late press may take up again.
    pub cut_combo: Option<Box<Playback>>,
}

/// A clip has been started, halted or wound.
pub struct Transition {
    pub name: Symbol,
    pub state: PlayState,
    /// The playback that had to be broken off for it.
    pub interrupted: Option<Exit>,
}

/// A playback that is over, or has been broken off.
pub struct Exit {
    pub playback: Playback,
    /// The clip that takes its place.
    pub successor: Option<Arc<Clip>>,
}

/// The next thing that a playback has come to.
pub enum Due {
    /// The marker at `index` of `clip`.
    Marker {
        clip: Arc<Clip>,
        index: usize,
    },
    End(Box<ClipEnd>),
}

/// A clip has reached its end, or the end of a combo that was not kept going.
pub struct ClipEnd {
    pub ended: Exit,
    /// The start of the clip that follows it.
    pub next: Option<Transition>,
}

impl Animator {
    /// The clip of that name, as the overlays that are on have it.
    pub fn clip(&self, repertoire: &Repertoire, name: Symbol) -> Option<Arc<Clip>> {
        repertoire.clip(name, &self.overlays)
    }

    /// Whether the clip of that name is being played, or has been halted where it can be resumed.
    pub fn has_playback(&self, name: Symbol) -> bool {
        self.playback(name).is_some()
    }

    /// Returns whether the repertoire has such an overlay. If not, nothing changes.
    pub fn switch_overlay(&mut self, repertoire: &Repertoire, name: Symbol, is_on: bool) -> bool {
        let is_known = repertoire.overlays.iter().any(|(known, _)| *known == name);
        if is_known {
            self.overlays.retain(|&known| known != name);
            self.overlays.extend(is_on.then_some(name));
        }
        is_known
    }

    /// Plays, halts or winds a clip. Returns `None` if the clip has been queued behind the one on its layer.
    pub fn control(&mut self, clip: Arc<Clip>, control: AnimationControl, now: f64) -> Option<Transition> {
        match control {
            AnimationControl::Play { rate, looped, resumes, calls_back } => {
                if clip.waits && self.queue_behind_rival(&clip) {
                    return None;
                }
                let is_backward = rate < 0.0;
                let clip = if is_backward { Arc::new(clip.reversed()) } else { clip };
                let fresh = Playback::new(clip, now, rate.abs().into());
                Some(self.play(Playback { is_backward, is_looped: looped, calls_back, ..fresh }, resumes, now))
            }
            AnimationControl::Stop => Some(self.halt(clip, now)),
            AnimationControl::Wind { to_end } => Some(self.wind(clip, to_end, now)),
        }
    }

    /// Has `next` follow the clip `name`, unless another clip is queued there already.
    pub fn queue_after(&mut self, name: Symbol, next: Symbol) {
        if let Some(playback) = self.playback_mut(name) {
            playback.queued.get_or_insert(next);
        }
    }

    /// Breaks off the first playback that has a layer. Those without one are no acts of the body, and go on.
    pub fn interrupt_one(&mut self) -> Option<Exit> {
        self.take(|clip| clip.layer.is_some()).map(|playback| Exit { playback, successor: None })
    }

    /// Halts the wanted clips that are running, and returns their names.
    pub fn halt_all(&mut self, is_wanted: impl Fn(&Clip) -> bool, now: f64) -> Vec<Symbol> {
        let running = self.playbacks.iter().filter(|playback| playback.is_running() && is_wanted(&playback.clip));
        let clips: Vec<_> = running.map(|playback| playback.clip.clone()).collect();
        clips.into_iter().map(|clip| self.halt(clip, now).name).collect()
    }

    /// How many seconds from `now` something of the clip `name` comes due, if it is running.
    pub fn wait(&self, name: Symbol, now: f64) -> Option<f32> {
        let playback = self.playback(name).filter(|playback| playback.is_running())?;
        Some((playback.next_time() - now - EPSILON) as f32)
    }

    /// Moves the clip `name` past the next thing that is due by `now`, and returns that.
    pub fn next_due(&mut self, repertoire: &Repertoire, name: Symbol, now: f64) -> Option<Due> {
        let playback = self.playback_mut(name).filter(|playback| playback.is_running())?;
        let time = Some(playback.next_time()).filter(|&time| time <= now + 2.0 * EPSILON)?;
        let index = playback.passed;
        playback.passed = index.saturating_add(1);
        let goes_on = playback.clip.markers.get(index).is_some_and(|(_, marker)| match marker.action {
            MarkerAction::ComboEnd(blow) => playback.presses >> blow & 1 == 1,
            _ => true,
        });
        if goes_on {
            return Some(Due::Marker { clip: playback.clip.clone(), index });
        }
        let ended = self.take(|clip| clip.name == name)?;
        Some(Due::End(Box::new(self.end(repertoire, ended, time))))
    }

    fn queue_behind_rival(&mut self, clip: &Clip) -> bool {
        let rival = self.playbacks.iter_mut().find(|other| are_rivals(clip, &other.clip) && other.is_running());
        rival.map(|rival| rival.queued = Some(clip.name)).is_some()
    }

    fn play(&mut self, mut playback: Playback, resumes: bool, now: f64) -> Transition {
        let clip = playback.clip.clone();
        let mut interrupted = self.take(|other| are_rivals(&clip, other));
        match self.take(|other| other.name == clip.name) {
            Some(earlier) if resumes => playback.resume(&earlier, now),
            earlier => interrupted = interrupted.or(earlier),
        }
        self.add(playback, interrupted.map(|playback| Exit { playback, successor: Some(clip) }))
    }

    fn halt(&mut self, clip: Arc<Clip>, now: f64) -> Transition {
        let earlier = self.take_or_start_halted(clip, now);
        let halted = Playback { position: earlier.position_at(now), since: now, rate: 0.0, ..earlier.clone() };
        self.add(halted, earlier.is_running().then_some(Exit { playback: earlier, successor: None }))
    }

    fn wind(&mut self, clip: Arc<Clip>, to_end: bool, now: f64) -> Transition {
        let position = if to_end { clip.length } else { 0.0 };
        let mut playback = self.take_or_start_halted(clip, now);
        playback.wind_to(position, now);
        self.add(playback, None)
    }

    /// Starts what follows `ended` from `time`, which may lie before the present tick.
    fn end(&mut self, repertoire: &Repertoire, ended: Playback, time: f64) -> ClipEnd {
        let goes_round = ended.is_looped && ended.queued.is_none();
        let successor = if goes_round {
            Some(ended.clip.clone())
        } else {
            ended.queued.or(ended.clip_after()).and_then(|next| self.clip(repertoire, next))
        };
        let next = successor.clone().map(|clip| {
            let rival = self.take(|other| other.name == clip.name || are_rivals(&clip, other));
            let playback = Playback {
                is_looped: goes_round,
                is_backward: goes_round && ended.is_backward,
                calls_back: ended.calls_back,
                ..Playback::new(clip.clone(), time, ended.rate)
            };
            self.add(playback, rival.map(|playback| Exit { playback, successor: Some(clip) }))
        });
        self.cut_combo = ended.clip.is_attack().then(|| Box::new(ended.clone()));
        ClipEnd { ended: Exit { playback: ended, successor }, next }
    }

    pub(super) fn add(&mut self, playback: Playback, interrupted: Option<Exit>) -> Transition {
        let transition = Transition { name: playback.clip.name, state: playback.state(), interrupted };
        self.playbacks.push(playback);
        transition
    }

    /// Removes the first playback whose clip is wanted.
    pub(super) fn take(&mut self, is_wanted: impl Fn(&Clip) -> bool) -> Option<Playback> {
        let index = self.playbacks.iter().position(|playback| is_wanted(&playback.clip))?;
        Some(self.playbacks.remove(index))
    }

    fn take_or_start_halted(&mut self, clip: Arc<Clip>, now: f64) -> Playback {
        self.take(|other| other.name == clip.name).unwrap_or_else(|| Playback::new(clip, now, 0.0))
    }

    fn playback(&self, name: Symbol) -> Option<&Playback> {
        self.playbacks.iter().find(|playback| playback.clip.name == name)
    }

    fn playback_mut(&mut self, name: Symbol) -> Option<&mut Playback> {
        self.playbacks.iter_mut().find(|playback| playback.clip.name == name)
    }
}

/// Whether two different clips need the same layer.
fn are_rivals(clip: &Clip, other: &Clip) -> bool {
    clip.layer.is_some() && other.layer == clip.layer && other.name != clip.name
}
