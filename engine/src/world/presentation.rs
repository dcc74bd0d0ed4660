//! What the host shows: cues, stored states, views and sounds.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::source::Place;
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Argument, Cue, Presentation};

use super::context::Context;
use super::entity::{Marks, assign};
use super::timers::{Job, Key};
use super::{Change, EntityId, Happening, Record, World};
use crate::model::{Isometry, Pose};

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
    pub(super) fn cue_here(&mut self, cue: &Cue, drawn: Option<f32>, site: Site, context: &Context) {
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
}
