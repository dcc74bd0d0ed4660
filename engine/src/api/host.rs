//! The conditions and actions that a host adds to the language.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::vocabulary::Argument;

use crate::content::ContentBuilder;
use crate::entity::{EntityId, assign, lookup};
use crate::journal::{Property, Record};
use crate::world::{Call, HostAction, HostCondition, World};

impl ContentBuilder {
    /// Adds an action to the language. `grammar` says what arguments it takes, in the notation of
    /// the vocabulary's reference: `S` a string, `N` a number, `[x]` optional, and so on.
    ///
    /// ```
    /// use brisance::{Content, Pose, Settings, World};
    ///
    /// let content = Content::builder()
    ///     .action("score", "N", |call| call.remember("score", call.recall("score") + call.number(0)))
    ///     .condition("ahead", "N", |call| call.recall("score") > call.number(0))
    ///     .sdl("game.set", r#"{patterns {"hero" {on spawn {score 5} {if ahead 4 {set "wins"}}}}} {entity "hero"}"#)
    ///     .load()?;
    /// let mut world = World::new(&content, Settings::default());
    /// let hero = world.spawn("hero", Pose::default())?;
    /// assert!(world.entity(hero).unwrap().flags().eq(["wins"]));
    /// # Ok::<(), brisance::Error>(())
    /// ```
    pub fn action(self, name: &str, grammar: &str, run: impl Fn(&mut Call) + Send + Sync + 'static) -> Self {
        self.host_word(true, name, grammar, Arc::new(Box::new(run) as HostAction))
    }

    /// Adds a condition in the same way.
    pub fn condition(self, name: &str, grammar: &str, test: impl Fn(&Call) -> bool + Send + Sync + 'static) -> Self {
        self.host_word(false, name, grammar, Arc::new(Box::new(test) as HostCondition))
    }
}

impl Call<'_> {
    /// The entity whose rule is running.
    pub fn target(&self) -> EntityId {
        self.context.target
    }

    /// The event's other party.
    pub fn effector(&self) -> Option<EntityId> {
        self.context.effector
    }

    /// The name of the event's volume.
    pub fn volume(&self) -> Option<&'static str> {
        self.context.volume.map(|volume| volume.name.as_str())
    }

    /// The event's value: a blast's energy, a contact's speed.
    pub fn value(&self) -> Option<f32> {
        self.context.value
    }

    /// Where the event took place.
    pub fn position(&self) -> Option<[f32; 3]> {
        self.context.position().map(Into::into)
    }

    /// The arguments as they were written.
    pub fn args(&self) -> &[Argument] {
        self.args
    }

    /// The argument at `index` if it is a number, and 0 if not.
    pub fn number(&self, index: usize) -> f64 {
        if let Some(Argument::Number(number)) = self.args.get(index) { *number } else { 0.0 }
    }

    /// The argument at `index` if it is a string or a word, and empty if not.
    pub fn text(&self, index: usize) -> &'static str {
        if let Some(Argument::Text(text)) = self.args.get(index) { text } else { "" }
    }

    /// The world, for queries.
    pub fn world(&self) -> &World {
        self.world
    }

    /// The world, for commands. It can't be stepped from here.
    pub fn world_mut(&mut self) -> &mut World {
        self.world
    }

    /// The next number of the target's own random stream, from 0 up to 1.
    pub fn random(&mut self) -> f32 {
        let roll = self.world.sim.entities[self.context.target].dice.unit();
        self.world.sim.write(Record::Roll(self.context.target, roll));
        roll
    }

    /// Keeps a number with the target, where it is part of the world's hash and of its snapshots.
    pub fn remember(&mut self, key: &str, value: f64) {
        let key = Symbol::new(key);
        self.world.sim.write(Record::Set(self.context.target, Property::Number(key.folded(), value)));
        assign(&mut self.world.sim.entities[self.context.target].variables_mut().memory, key, Some(value));
    }

    /// What was remembered under `key`, or 0.
    pub fn recall(&self, key: &str) -> f64 {
        lookup(&self.world.sim.entities[self.context.target].variables().memory, key.into()).unwrap_or_default()
    }
}
