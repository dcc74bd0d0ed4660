//! Combos: attacks of several blows, which go on for as long as the player presses in time.

use super::animator::{Animator, Exit, Transition};
use super::playback::{Playback, is_within};
use crate::model::{Clip, MarkerAction};

impl Animator {
    /// Notes a press in each combo window that is open. A window may outlast the end of its blow, and a press then
    /// takes the attack up again where it was cut, which is what this returns.
    pub fn press_combo(&mut self, is_dead: bool, now: f64) -> Option<Transition> {
        self.playbacks.iter_mut().for_each(|playback| note_press(playback, now));
        let mut attack = *self.cut_combo.take()?;
        let is_in_time = open_window(&attack, now).is_some_and(|window| was_cut_after(&attack, window));
        if is_dead || !is_in_time || !self.is_idle_since(&attack.clip) {
            return None;
        }
        note_press(&mut attack, now);
        let stance = self.take(|other| other.layer == attack.clip.layer);
        Some(self.add(attack, stance.map(|playback| Exit { playback, successor: None })))
    }

    /// Whether the attack's layer plays nothing but the stance that the attack has led to.
    fn is_idle_since(&self, attack: &Clip) -> bool {
        let mut on_layer =
            self.playbacks.iter().map(|playback| &playback.clip).filter(|clip| clip.layer == attack.layer);
        on_layer.all(|clip| Some(clip.name) == attack.next && !clip.is_attack())
    }
}

fn open_window(playback: &Playback, now: f64) -> Option<usize> {
    let position = playback.unbounded_position_at(now);
    playback.clip.melee.windows.iter().position(|&window| is_within(window, position))
}

fn note_press(playback: &mut Playback, now: f64) {
    if let Some(window) = open_window(playback, now) {
        playback.presses |= 1 << window;
    }
}

/// Whether the attack has ended for want of a press after that blow.
fn was_cut_after(attack: &Playback, blow: usize) -> bool {
    let last = attack.clip.markers.get(attack.passed - 1);
    last.is_some_and(|(_, marker)| matches!(marker.action, MarkerAction::ComboEnd(ended) if ended == blow))
}
