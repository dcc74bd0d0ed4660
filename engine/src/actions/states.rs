//! What the host shows: stored states, cues, views and sounds.

use brisance_rules::source::Place;
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Argument, Cue, Presentation};
use brisance_rules::{Symbol, Tags};

use super::sim::{Job, Sim};
use super::timers;
use crate::entity::{Context, EntityId, KEYS, Marks, Switch, Value, assign};
use crate::journal::{Change, Property, Record};
use crate::model::Isometry;
use crate::systems::timers::TimerKey;

/// Stores a value under a key, or with `None` clears it.
pub fn store(sim: &mut Sim, id: EntityId, key: Symbol, value: Option<Value>) {
    let entity = &mut sim.entities[id];
    if entity.stored(key) != value {
        assign(&mut entity.variables_mut().states, key, value);
        sim.write(Change::State { entity: id, key: key.as_str(), value: value.map(Value::as_str) });
    }
}

pub fn switch(sim: &mut Sim, id: EntityId, switch: Switch, is_on: bool) {
    store(sim, id, switch.key(), Some(is_on.into()));
}

/// A rule's word overrides what a timer was going to store.
pub fn store_by_rule(sim: &mut Sim, id: EntityId, key: Symbol, mut value: Option<Value>) {
    timers::cancel(sim, id, TimerKey::State(key));
    // A switch of rails that is set to -1 goes to its other branch.
    if key == KEYS.rail_switch && value == Some("-1".into()) {
        value = Some(sim.entities[id].stored(key).is_none_or(|branch| branch == Value::Switch(false)).into());
    }
    store(sim, id, key, value);
}

/// Stores each value of `stages` in turn, for its number of seconds.
pub fn morph(sim: &mut Sim, id: EntityId, key: Symbol, stages: &[(Symbol, f32)]) {
    let Some((&(value, seconds), rest)) = stages.split_first() else { return };
    store_by_rule(sim, id, key, Some(value.into()));
    if !rest.is_empty() {
        timers::start(sim, id, seconds, TimerKey::State(key), None, Job::Store { key, value: None, rest: rest.into() });
    }
}

/// Gives a rule's cue. `drawn` is what the engine has drawn or worked out for it, if anything.
pub fn cue(sim: &mut Sim, id: EntityId, cue: &Cue, pose: Isometry, drawn: Option<f32>, place: Option<&Place>) {
    sim.write(Record::Cue { entity: id, name: cue.name, args: &cue.args, pose, drawn, place });
}

/// The same at the event, or else at the entity.
pub fn cue_here(sim: &mut Sim, what: &Cue, drawn: Option<f32>, site: Site, context: &Context) {
    let mut pose = sim.entities[context.target].state.pose;
    pose.translation.vector = context.position().unwrap_or(pose.translation.vector);
    cue(sim, context.target, what, pose, drawn, Some(site.place()));
}

/// Tells the host of something that no rule has asked for.
pub fn announce(sim: &mut Sim, id: EntityId, name: &'static str, texts: &[&str]) {
    let args = texts.iter().map(|&text| Argument::Text(Symbol::new(text).as_str())).collect();
    cue(sim, id, &Cue { name, args }, sim.entities[id].state.pose, None, None);
}

/// Gives the cue of a view or a sound, and keeps its state.
pub fn present(sim: &mut Sim, what: &Cue, presentation: Presentation, site: Site, context: &Context) {
    let id = context.target;
    let is_stopped = |state: Value| state == "stopped".into();
    let mut drawn = None;
    match presentation {
        Presentation::Nothing => {}
        Presentation::Pick => drawn = Some(sim.entities[id].dice.below(what.args.len()) as f32),
        Presentation::Attach(key, state) => store(sim, id, key, Some(state.into())),
        Presentation::Switch(key, state) => match sim.entities[id].stored(key) {
            Some(known) if is_stopped(known) => return,
            // A game's model may bring views and sounds of its own, so the host still hears of it.
            None if !is_stopped(state.into()) => {}
            _ => store(sim, id, key, Some(state.into())),
        },
    }
    cue_here(sim, what, drawn, site, context);
}

pub fn switch_ability(sim: &mut Sim, id: EntityId, ability: Symbol, is_on: bool) {
    let abilities = &mut sim.entities[id].abilities;
    if abilities.contains(ability) != is_on {
        abilities.set(ability, is_on);
        sim.write(Change::Ability { entity: id, ability: ability.as_str(), is_on });
    }
}

pub fn switch_tag(sim: &mut Sim, id: EntityId, tag: Symbol, is_on: bool) {
    sim.entities[id].tags.set(tag, is_on);
    sim.write(Record::Set(id, Property::Tag(tag, is_on)));
}

/// Adds words to an entity's kill flags, after emptying them if it is to `reset`.
pub fn set_kill_flags(sim: &mut Sim, id: EntityId, reset: bool, words: &Tags) {
    if reset {
        sim.entities[id].variables_mut().kill_flags = Tags::default();
        sim.write(Record::Set(id, Property::Word("kill_flags", None)));
    }
    for word in words.iter() {
        sim.entities[id].variables_mut().kill_flags.insert(word);
        sim.write(Record::Set(id, Property::Word("kill_flags", Some(word))));
    }
}

/// Turns on or off a mark that no host is told of. `name` stands for it in the hash.
pub fn set_mark(sim: &mut Sim, id: EntityId, name: &'static str, mark: Marks, is_on: bool) {
    sim.entities[id].marks.set(mark, is_on);
    sim.write(Record::Set(id, Property::Number(name, is_on.into())));
}

/// Has an entity fade out, and deletes it after so many seconds.
pub fn fade(sim: &mut Sim, id: EntityId, seconds: f32) {
    // A second `hide` mustn't put off the end for ever.
    if sim.entities.is_live(id) && sim.entities[id].stored(Switch::Fading.key()).is_none() {
        switch(sim, id, Switch::Fading, true);
        sim.write(Change::Fading { entity: id, seconds: seconds.max(0.0) });
        timers::start(sim, id, seconds, TimerKey::Fade, None, Job::Delete);
    }
}
