//! One clip as one entity plays it.

use std::sync::Arc;

use brisance_rules::Symbol;

use crate::model::{Clip, Marker};

/// Two times that are closer than this, in seconds, count as the same.
pub const EPSILON: f64 = 1e-6;

/// A clip that is being played, or has been halted part of the way through.
#[derive(Clone)]
pub struct Playback {
    /// The clip, already reversed if it is played backward.
    pub clip: Arc<Clip>,
    pub is_backward: bool,
    /// How many seconds into the clip the playback was at the time `since`.
    pub position: f64,
    pub since: f64,
    /// Seconds of the clip for each second of the world. It is 0 while the playback is halted.
    pub rate: f64,
    /// How many of the clip's markers have been passed. The clip's end counts as one more.
    pub passed: usize,
    pub is_looped: bool,
    /// Whether the end of the clip raises `animation_end`.
    pub calls_back: bool,
    /// The clip to play next, in place of the one that this clip names.
    pub queued: Option<Symbol>,
    /// A bit for each combo window in which the player has pressed.
    pub presses: u32,
}

/// What rules and the host are told of an animation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlayState {
    Playing,
    Looping,
    Stopped,
    Ended,
}

impl PlayState {
    /// The word that is stored under `animation NAME`.
    pub fn word(self) -> &'static str {
        match self {
            Self::Playing => "playing",
            Self::Looping => "looping",
            Self::Stopped => "stopped",
            Self::Ended => "ended",
        }
    }
}

impl Playback {
    /// A playback that is at the start of `clip` at the time `since`.
    pub(super) fn new(clip: Arc<Clip>, since: f64, rate: f64) -> Self {
        Self {
            clip,
            is_backward: false,
            position: 0.0,
            since,
            rate,
            passed: 0,
            is_looped: false,
            calls_back: false,
            queued: None,
            presses: 0,
        }
    }

    pub fn is_running(&self) -> bool {
        self.rate > 0.0
    }

    pub(super) fn state(&self) -> PlayState {
        if !self.is_running() {
            PlayState::Stopped
        } else if self.is_looped || self.clip_after() == Some(self.clip.name) {
            PlayState::Looping
        } else {
            PlayState::Playing
        }
    }

    /// The clip that this one leads to. An attack names itself, but goes on only for as long as the player presses.
    pub(super) fn clip_after(&self) -> Option<Symbol> {
        self.clip.next.filter(|&next| next != self.clip.name || !self.clip.is_attack())
    }

    /// The markers that are still to come, in order.
    pub fn markers_ahead(&self) -> impl Iterator<Item = &Marker> {
        self.clip.markers.iter().skip(self.passed).map(|(_, marker)| marker)
    }

    /// How many seconds into the clip the playback would be at `now`, if the clip had no end.
    pub(super) fn unbounded_position_at(&self, now: f64) -> f64 {
        self.position + self.rate * (now - self.since)
    }

    pub(super) fn position_at(&self, now: f64) -> f64 {
        self.unbounded_position_at(now).clamp(0.0, self.clip.length)
    }

    /// How many seconds into the clip as it is written the playback is. A loop starts its next lap without waiting.
    pub fn time_in_clip(&self, now: f64) -> f64 {
        let position = self.unbounded_position_at(now);
        let has_lapped = self.is_looped && position > self.clip.length;
        self.mirrored(if has_lapped { position % self.clip.length } else { self.position_at(now) })
    }

    /// The time at which the next marker comes, or else the clip's end.
    pub(super) fn next_time(&self) -> f64 {
        let next = self.clip.markers.get(self.passed).map_or(self.clip.length, |(time, _)| *time);
        self.since + (next - self.position) / self.rate
    }

    /// Jumps to `position`, which counts from the clip's own start whichever way it is played.
    pub(super) fn wind_to(&mut self, position: f64, now: f64) {
        self.position = self.mirrored(position);
        self.since = now;
        self.passed = self.clip.markers.partition_point(|(time, _)| *time < self.position);
    }

    /// Goes on from the frame that `earlier` has reached, even if that was going the other way.
    pub(super) fn resume(&mut self, earlier: &Playback, now: f64) {
        let position = earlier.position_at(now);
        if earlier.is_backward == self.is_backward {
            self.position = position;
            self.passed = earlier.passed;
        } else {
            self.wind_to(earlier.mirrored(position), now);
        }
    }

    /// Turns a position in the clip as it is written into one in the clip as it is played, or the other way round.
    fn mirrored(&self, position: f64) -> f64 {
        if self.is_backward { self.clip.length - position } else { position }
    }
}

/// Whether `position` lies in a window of a clip, with its ends included.
pub fn is_within([from, to]: [f64; 2], position: f64) -> bool {
    (from - EPSILON..=to + EPSILON).contains(&position)
}
