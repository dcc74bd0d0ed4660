//! Calling the words and the classes that a host has added to the language.

use brisance_rules::compile::HostWord;
use brisance_rules::vocabulary::Argument;
use brisance_rules::{Message, Symbol};

use super::state::World;
use crate::actions::Sim;
use crate::entity::Context;
use crate::error::{Error, Outcome};

pub type HostCondition = Box<dyn Fn(&Call) -> bool + Send + Sync>;
pub type HostAction = Box<dyn Fn(&mut Call) + Send + Sync>;
pub type LayerClass = Box<dyn Fn(&mut World, &str, &[(&str, &str)]) -> Result<(), Error> + Send + Sync>;

/// A rule reaching one of the host's own words.
pub struct Call<'a> {
    pub(crate) world: &'a mut World,
    pub(crate) context: &'a Context,
    pub(crate) args: &'a [Argument],
}

pub fn ask_word(world: &mut World, word: Symbol, args: &[Argument], context: &Context) -> bool {
    let host = &world.sim.content.0.host;
    let test = index_of(word, &host.words.conditions).map(|index| host.conditions[index].clone());
    let Some(test) = test.as_ref().and_then(|test| test.downcast_ref::<HostCondition>()) else {
        warn_of_lost_word(&mut world.sim, word);
        return false;
    };
    test(&Call { world, context, args })
}

pub fn call_word(world: &mut World, word: Symbol, args: &[Argument], context: &Context) {
    let host = &world.sim.content.0.host;
    let run = index_of(word, &host.words.actions).map(|index| host.actions[index].clone());
    match run.as_ref().and_then(|run| run.downcast_ref::<HostAction>()) {
        Some(_) if world.is_preview => {}
        Some(run) => run(&mut Call { world, context, args }),
        None => warn_of_lost_word(&mut world.sim, word),
    }
}

pub fn fill_by_class(world: &mut World, class: Symbol, layer: Symbol, message: &Message) -> Option<Outcome> {
    let make = world.sim.content.0.host.classes.iter().rfind(|(known, _)| *known == class)?.1.clone();
    let options: Vec<_> = message.options.iter().map(|(key, value)| (&**key, &**value)).collect();
    let made = make.downcast_ref::<LayerClass>()?(world, layer.as_str(), &options);
    Some(made.map_err(|error| Box::new(error.diagnostics()[0].0.clone())))
}

fn index_of(name: Symbol, words: &[HostWord]) -> Option<usize> {
    words.iter().position(|word| word.name == name)
}

fn warn_of_lost_word(sim: &mut Sim, word: Symbol) {
    sim.warn("lost-host-word", word, None, || {
        format!("a timer from before the reload uses `{word}`, which the host no longer has")
    });
}
