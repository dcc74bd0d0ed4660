//! Patterns: the handlers and parameters for entities with certain props.

use std::ops::Range;
use std::sync::Arc;

use super::compiler::{Compiler, Scope};
use crate::sdl::{Node, Nodes, Recipe};
use crate::source::{Diagnostic, Place, did_you_mean};
use crate::vm::{Address, Program};
use crate::vocabulary::{Args, Dialect, Event, Grammar};
use crate::{Symbol, Tags};

/// A compiled set of patterns.
#[derive(Clone)]
pub struct Rules {
    pub dialect: Dialect,
    pub program: Arc<Program>,
    /// In the order of their definition.
    pub patterns: Vec<Pattern>,
}

#[derive(Clone)]
pub struct Pattern {
    /// As it was written.
    pub name: Symbol,
    /// It applies to entities that have all of these. Empty for `generic`.
    pub props: Tags,
    pub place: Place,
    pub parameters: Vec<(Parameter, f32, Place)>,
    pub handlers: Vec<Handler>,
    /// The errors in it. They harm only the entities that it applies to, so they are kept here and not reported.
    pub errors: Vec<Diagnostic>,
    /// What its parameters were made from, if the compiler was asked to annotate.
    pub recipe: Recipe,
}

#[derive(Clone)]
pub struct Handler {
    pub event: Event,
    /// The event as this handler spells it, without quotes.
    pub spelling: Symbol,
    pub is_custom: bool,
    pub overloads: bool,
    pub code: Range<Address>,
    /// As SDL, with its macros expanded. Empty unless the compiler was asked to annotate.
    pub text: String,
    /// Likewise.
    pub recipe: Recipe,
    pub place: Place,
}

/// A number that a pattern gives its entities. The last pattern that sets one wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    Friction,
    Restitution,
    BlastAbsorption,
    InflammationTime,
    Strength,
}

impl Parameter {
    /// The pattern among those that has the last word on it, with the value and where that is written.
    pub fn last_word<'p>(self, patterns: &[&'p Pattern]) -> Option<(&'p Pattern, f32, &'p Place)> {
        let mut written = patterns.iter().flat_map(|&pattern| pattern.parameters.iter().map(move |set| (pattern, set)));
        written.rfind(|(_, (known, ..))| *known == self).map(|(pattern, (_, value, place))| (pattern, *value, place))
    }

    pub const ALL: [Self; 5] =
        [Self::Friction, Self::Restitution, Self::BlastAbsorption, Self::InflammationTime, Self::Strength];

    pub fn name(self) -> &'static str {
        ["friction", "restitution", "blast_absorption", "inflammation_time", "strength"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|parameter| parameter.name().eq_ignore_ascii_case(name))
    }

    /// The later games work out what cover takes from its armour.
    pub fn is_ignored_by(self, dialect: Dialect) -> bool {
        self == Self::BlastAbsorption && dialect != Dialect::Classic
    }

    /// Says what is wrong with `value`, if anything is.
    pub fn check(self, value: f32) -> Result<(), String> {
        match self {
            Self::Restitution if value > 1.0 => Err("`restitution` lies between 0 and 1".to_owned()),
            _ if value < 0.0 => Err(format!("`{}` can't be negative", self.name())),
            _ => Ok(()),
        }
    }
}

impl Rules {
    pub fn handler_count(&self) -> usize {
        self.patterns.iter().map(|pattern| pattern.handlers.len()).sum()
    }

    /// A warning for each parameter that the dialect doesn't read.
    pub fn ignored_parameters(&self) -> impl Iterator<Item = Diagnostic> {
        let parameters = self.patterns.iter().flat_map(|pattern| &pattern.parameters);
        parameters.filter(|(parameter, ..)| parameter.is_ignored_by(self.dialect)).map(|(parameter, _, place)| {
            let message = format!("the `{}` dialect ignores `{}`", self.dialect, parameter.name());
            let help = "there, what a volume takes from a blast follows from its thickness".to_owned();
            Diagnostic::warning("wrong-dialect", message).at(place.clone()).help(help)
        })
    }
}

/// The props that `block` starts with, if it is a pattern.
pub fn pattern_name(block: Node) -> Option<Node> {
    block.head().filter(|head| head.string().is_some_and(|name| !name.trim().is_empty()))
}

impl Compiler<'_> {
    /// Compiles each of `blocks` as a pattern.
    pub fn patterns(&mut self, blocks: Nodes) -> Vec<Pattern> {
        blocks.filter_map(|block| self.pattern(block)).collect()
    }

    fn pattern(&mut self, block: Node) -> Option<Pattern> {
        let Some(name) = pattern_name(block) else {
            let help = match block.has_key("on") {
                true => "a handler stands inside a pattern: is there a `}` too many before it?",
                false => "a pattern starts with its props in quotes: `{\"steel car\" {on ...}}`",
            };
            return self.refuse(
                block
                    .error("bad-pattern", format!("expected a pattern, found {}", block.describe()))
                    .help(help.to_owned()),
            );
        };
        let mut props = name.tags();
        props.remove("generic".into());
        let (parameters, handlers, errors, recipe) = Default::default();
        let mut pattern =
            Pattern { name: name.symbol(), props, place: block.place(), parameters, handlers, errors, recipe };
        let outer = std::mem::take(self.diagnostics);
        self.diagnostics.extend(block.gaps().map(|gap| gap.error().clone()));
        block.rest().for_each(|item| self.add_item(&mut pattern, item));
        let (errors, warnings): (_, Vec<_>) =
            std::mem::replace(self.diagnostics, outer).into_iter().partition(Diagnostic::is_error);
        self.diagnostics.extend(warnings);
        Some(Pattern { errors, ..pattern })
    }

    fn add_item(&mut self, pattern: &mut Pattern, item: Node) {
        if item.has_key("on") {
            return pattern.handlers.extend(self.handler(item));
        }
        pattern.parameters.extend(self.parameter(item));
        if self.host_words.annotates {
            pattern.recipe.add(&item.recipe());
        }
    }

    fn handler(&mut self, block: Node) -> Option<Handler> {
        const MODIFIERS: [&str; 3] = ["overload", "inherit", "sync"];

        let first_use = self.restricted.len();
        let mut body = block.rest();
        let mut modifiers = body.take_until(Node::is_block);
        let words = modifiers.take_until(|node| MODIFIERS.iter().any(|modifier| node.is(modifier)));
        let slip = words.clone().skip(1).find_map(|node| Some((node, did_you_mean(node.word()?, MODIFIERS)?)));
        let event = match slip
            .or_else(|| Some((modifiers.clone().find(|node| !MODIFIERS.iter().any(|m| node.is(m)))?, String::new())))
        {
            Some((node, help)) => {
                let fault = node.error("bad-argument", format!("a handler doesn't take {} here", node.describe()));
                self.refuse(fault.help(Some(help).filter(|help| !help.is_empty())))
            }
            None => self.event(block, words.clone(), Scope::Rule),
        };
        if let Some(sync) = modifiers.clone().find(|node| node.is("sync")) {
            self.note_use(sync, crate::vocabulary::Dialects::GOH, Scope::Rule);
        }
        self.restricted[first_use..].iter_mut().for_each(|used| used.is_instruction = false);
        // The body is checked even if the event is wrong.
        let entry = self.routine(block, body, Scope::Rule);
        let spelling: Vec<_> =
            words.clone().map(|node| node.string().map_or_else(|| node.text().to_lowercase(), str::to_owned)).collect();
        Some(Handler {
            event: event?,
            spelling: Symbol::new(&spelling.join(" ")),
            is_custom: words.peek()?.string().is_some(),
            overloads: modifiers.any(|node| node.is("overload")),
            code: entry..self.here(),
            text: if self.host_words.annotates { block.pretty() } else { String::new() },
            recipe: if self.host_words.annotates { block.recipe() } else { Recipe::default() },
            place: block.place(),
        })
    }

    fn parameter(&mut self, block: Node) -> Option<(Parameter, f32, Place)> {
        let key = block.key();
        if key == "blast_to_pierce" {
            return self.refuse(
                block.warning("unknown-meaning", "the meaning of `blast_to_pierce` is unknown, so it is ignored"),
            );
        }
        let Some(parameter) = Parameter::named(&key) else {
            let help = match block.head().and_then(Node::string) {
                Some(_) => Some("a pattern can't stand in another: is a `}` missing before it?".to_owned()),
                None => did_you_mean(&key, Parameter::ALL.map(Parameter::name).into_iter().chain(["on"])),
            };
            let message = format!("expected a handler or a parameter, found {}", block.describe());
            return self.refuse(block.error("bad-pattern", message).help(help));
        };
        self.diagnostics.accept(Grammar::of("N").check(block, block.rest()))?;
        let value = Args::of(block).number();
        self.diagnostics.accept(parameter.check(value).map_err(|message| block.error("bad-argument", message)))?;
        Some((parameter, value, block.place()))
    }
}
