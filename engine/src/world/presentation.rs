//! What the host shows: cues, stored states, views, sounds and animations.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::source::Place;
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Animation, AnimationControl, Argument, Cue, Event, Presentation};

use super::context::Context;
use super::entity::{Marks, assign, lookup};
use super::timers::{Job, Key};
use super::{Change, EntityId, Happening, Outcome, Record, World};
use crate::model::{Isometry, Pose};

/// An animation that has been started.
#[derive(Clone)]
pub struct Playback {
    name: Symbol,
    length: f32,
    /// Seconds into it, at the time `since`.
    position: f32,
    since: f64,
    /// 0 while it is halted.
    rate: f32,
    is_looped: bool,
    callback: Option<Event>,
}

impl Playback {
    fn position_at(&self, now: f64) -> f32 {
        (self.position + self.rate * (now - self.since) as f32).clamp(0.0, self.length)
    }

    fn first_frame(&self) -> f32 {
        if self.rate < 0.0 { self.length } else { 0.0 }
    }
}

impl World {
    /// `drawn` is what the engine has drawn or worked out for the cue, if anything.
    pub(super) fn cue(&mut self, cue: &Cue, pose: Isometry, drawn: Option<f32>, site: Site, id: EntityId) {
        self.cue_at(id, cue.name, cue.args.clone(), pose, drawn, Some(site.place()));
    }

    pub(super) fn cue_at(
        &mut self,
        id: EntityId,
        name: &'static str,
        args: Arc<[Argument]>,
        pose: Isometry,
        drawn: Option<f32>,
        place: Option<&Place>,
    ) {
        let entity = &self.entities[id];
        let visible = (!entity.is(Marks::HIDDEN)).then_some(id);
        self.journal.tell(|| Change::Cue { entity: visible, name, args: args.clone(), pose: Pose::of(&pose), drawn });
        if self.journal.records.is_some() || self.debug.events {
            let is_named = visible.is_some() || id == self.stage && place.is_some();
            let (entity, what) =
                (if is_named { entity.name.clone() } else { "scenario".into() }, Happening::Cue { name, args });
            self.write_record(Record { time: self.time(), entity, what, place: place.cloned() });
        }
    }

    /// At the event, or else at the entity.
    fn cue_here(&mut self, cue: &Cue, drawn: Option<f32>, site: Site, context: &Context) {
        let mut pose = self.entities[context.target].state.pose;
        pose.translation.vector = context.position().unwrap_or(pose.translation.vector);
        self.cue(cue, pose, drawn, site, context.target);
    }

    pub(super) fn store(&mut self, id: EntityId, key: Symbol, value: Option<Symbol>) {
        let entity = &mut self.entities[id];
        if entity.stored(key) != value {
            assign(&mut entity.rare_mut().store, key, value);
            self.journal.tell(|| Change::State { entity: id, key: key.as_str(), value: value.map(Symbol::as_str) });
        }
    }

    /// A rule's word overrides what a timer was going to store.
    pub(super) fn store_by_rule(&mut self, id: EntityId, key: Symbol, value: Option<Symbol>) {
        self.cancel(id, Key::State(key));
        let toggles = key.folded() == "rail_switch" && value.is_some_and(|value| value.as_str() == "-1");
        let other_branch =
            || super::actions::digit(self.entities[id].stored(key).is_none_or(|branch| branch.as_str() == "0"));
        self.store(id, key, if toggles { Some(other_branch()) } else { value });
    }

    pub(super) fn morph(&mut self, id: EntityId, key: Symbol, stages: &[(Symbol, f32)]) {
        let Some(((value, seconds), rest)) = stages.split_first() else { return };
        self.store_by_rule(id, key, Some(*value));
        if !rest.is_empty() {
            self.start_timer(id, *seconds, Key::State(key), None, Job::Store { key, value: None, rest: rest.into() });
        }
    }

    pub(super) fn present(&mut self, cue: &Cue, presentation: Presentation, site: Site, context: &Context) {
        let (id, mut drawn) = (context.target, None);
        match presentation {
            Presentation::Nothing => {}
            Presentation::Pick => drawn = Some(self.entities[id].dice.below(cue.args.len()) as f32),
            Presentation::Attach(key, state) => self.store(id, key, Some(state)),
            Presentation::Switch(key, state) => match self.entities[id].stored(key) {
                Some(known) if known.folded() == "stopped" => return,
                Some(_) => self.store(id, key, Some(state)),
                // A game's model may bring views and sounds of its own, so the host still hears of it.
                None if state.folded() == "stopped" => self.store(id, key, Some(state)),
                None => {}
            },
        }
        self.cue_here(cue, drawn, site, context);
    }

    pub(super) fn animate(&mut self, cue: &Cue, animation: &Animation, site: Site, context: &Context) {
        self.cue_here(cue, None, site, context);
        self.control_animation(context.target, *animation);
    }

    /// For a message.
    pub(super) fn animate_by_name(&mut self, id: EntityId, name: Symbol, plays: bool) -> Outcome {
        let callback = Some(Event::built_in(&["animation_end", name.as_str()]));
        let play = AnimationControl::Play { rate: 1.0, looped: false, resumes: false, callback };
        self.give_cue(id, if plays { "ani_play" } else { "ani_stop" }, &[name.as_str()]);
        let key = Symbol::new(&format!("animation {name}"));
        self.control_animation(id, Animation { name, key, control: if plays { play } else { AnimationControl::Stop } });
        Ok(())
    }

    fn control_animation(&mut self, id: EntityId, Animation { name, key, control }: Animation) {
        let now = self.time();
        let entity = &mut self.entities[id];
        let Some(length) = lookup(&entity.kind().animations, name) else {
            if let AnimationControl::Play { callback: callback @ Some(_), .. } = control {
                self.start_timer(id, 0.0, Key::State(key), None, Job::EndAnimation { name, key, callback });
            }
            return;
        };
        let playbacks = &mut entity.rare_mut().animations;
        let known = playbacks.iter().position(|known| known.name == name).map(|index| playbacks.remove(index));
        let halted = Playback { name, length, position: 0.0, since: now, rate: 0.0, is_looped: false, callback: None };
        let position = known.as_ref().map(|known| known.position_at(now));
        let playback = match control {
            AnimationControl::Play { rate, looped, resumes, callback } => {
                let fresh = Playback { rate, is_looped: looped, callback, ..halted };
                Playback { position: position.filter(|_| resumes).unwrap_or(fresh.first_frame()), ..fresh }
            }
            AnimationControl::Stop => Playback { position: position.unwrap_or_default(), ..halted },
            AnimationControl::Wind { to_end } => {
                Playback { position: if to_end { length } else { 0.0 }, since: now, ..known.unwrap_or(halted) }
            }
        };
        self.play(id, key, playback);
    }

    fn play(&mut self, id: EntityId, key: Symbol, playback: Playback) {
        let Playback { name, rate, callback, is_looped, .. } = playback;
        let left = if rate < 0.0 { playback.position } else { playback.length - playback.position };
        self.entities[id].rare_mut().animations.push(playback);
        let state = if rate == 0.0 {
            "stopped"
        } else if is_looped {
            "looping"
        } else {
            "playing"
        };
        self.store_by_rule(id, key, Some(state.into()));
        if rate != 0.0 {
            self.start_timer(id, left / rate.abs(), Key::State(key), None, Job::EndAnimation { name, key, callback });
        }
    }

    pub(super) fn end_animation(
        &mut self,
        id: EntityId,
        name: Symbol,
        key: Symbol,
        callback: Option<Event>,
    ) -> Outcome {
        let (now, playbacks) = (self.time(), &mut self.entities[id].rare_mut().animations);
        match playbacks.iter().position(|known| known.name == name).map(|index| playbacks.remove(index)) {
            Some(ended) if ended.is_looped => {
                self.play(id, key, Playback { position: ended.first_frame(), since: now, ..ended })
            }
            Some(_) => self.store(id, key, Some("ended".into())),
            None => {}
        }
        callback.map_or(Ok(()), |event| self.fire(event, &Context { name: Some(name), ..Context::of(id) }))
    }
}
