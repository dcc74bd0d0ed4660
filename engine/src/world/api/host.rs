//! The conditions and actions that a host adds to the language.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::compile::HostWord;
use brisance_rules::source::Diagnostic;
use brisance_rules::vocabulary::Argument;

use crate::ContentBuilder;
use crate::world::context::Context;
use crate::world::entity::{assign, lookup};
use crate::world::{EntityId, World};

type HostCondition = Box<dyn Fn(&Call) -> bool + Send + Sync>;
type HostAction = Box<dyn Fn(&mut Call) + Send + Sync>;

/// A rule reaching one of the host's own words.
pub struct Call<'a> {
    world: &'a mut World,
    context: &'a Context,
    args: &'a [Argument],
}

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

    /// For queries.
    pub fn world(&self) -> &World {
        self.world
    }

    /// For commands. It can't be stepped from here.
    pub fn world_mut(&mut self) -> &mut World {
        self.world
    }

    /// The next number of the target's own random stream, from 0 up to 1.
    pub fn random(&mut self) -> f32 {
        self.world.entities[self.context.target].dice.unit()
    }

    /// Keeps a number with the target, where it is part of the world's hash and of its snapshots.
    pub fn remember(&mut self, key: &str, value: f64) {
        self.world.journal.mix(value.to_bits());
        assign(&mut self.world.entities[self.context.target].rare_mut().memory, key.into(), Some(value));
    }

    /// What was remembered under `key`, or 0.
    pub fn recall(&self, key: &str) -> f64 {
        lookup(&self.world.entities[self.context.target].rare().memory, key.into()).unwrap_or_default()
    }
}

impl World {
    pub(in crate::world) fn ask_host(&mut self, name: Symbol, args: &[Argument], context: &Context) -> bool {
        let host = &self.content.0.host;
        let test = index_of(name, &host.words.conditions).map(|index| host.conditions[index].clone());
        match test.as_ref().and_then(|test| test.downcast_ref::<HostCondition>()) {
            Some(test) => test(&Call { world: self, context, args }),
            None => {
                self.warn_of_lost_word(name);
                false
            }
        }
    }

    pub(in crate::world) fn call_host(&mut self, name: Symbol, args: &[Argument], context: &Context) {
        let host = &self.content.0.host;
        let run = index_of(name, &host.words.actions).map(|index| host.actions[index].clone());
        match run.as_ref().and_then(|run| run.downcast_ref::<HostAction>()) {
            Some(run) => run(&mut Call { world: self, context, args }),
            None => self.warn_of_lost_word(name),
        }
    }

    fn warn_of_lost_word(&mut self, name: Symbol) {
        self.journal.warn("lost-host-word", name, || {
            let message = format!("a timer from before the reload uses `{name}`, which the host no longer has");
            Diagnostic::error("lost-host-word", message)
        });
    }
}

fn index_of(name: Symbol, words: &[HostWord]) -> Option<usize> {
    words.iter().position(|word| word.name == name)
}
