//! What a row of the vocabulary holds.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::{Args, Dialects, Grammar};
use crate::sdl::Node;
use crate::source::Diagnostics;

/// One condition or action.
pub struct Word<T> {
    pub name: &'static str,
    /// Its arguments, in the notation of [`Grammar`].
    pub grammar: &'static str,
    pub dialects: Dialects,
    pub role: Role,
    pub basis: Basis,
    /// Without these in its context, a condition is false and an action does nothing.
    pub needs: Fields,
    pub about: &'static str,
    /// Makes the instruction from arguments that fit the grammar.
    pub(crate) build: fn(&mut Args) -> T,
}

/// Who gives a word its effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The simulation, acting on the entity that runs the rule.
    Sim,
    /// The simulation. It needs no entity, so it may stand directly in a timeline's step.
    Scene,
    /// It is stored, for a condition or the host to read.
    State,
    /// It is passed to the host.
    Cue,
    /// The scenario or the host states it, or raises it.
    Host,
}

/// How sure a meaning is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// A published manual says so.
    Documented,
    /// Read from how the games' scripts use the word.
    Inferred,
    /// Brisance's own choice.
    Chosen,
}

bitflags::bitflags! {
    /// The parts of an event's context.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Fields: u16 {
        const EFFECTOR = 1;
        const VOLUME = 2;
        const COMPONENT = 4;
        const BONE = 8;
        const VALUE = 16;
        const POSITION = 32;
        const STUFF = 64;
        const BULLET = 128;
        const NAME = 256;
    }
}

/// A table of words, with an index that is made on first use.
pub struct Vocabulary<T: 'static> {
    pub words: &'static [Word<T>],
    index: OnceLock<FxHashMap<&'static str, (&'static Word<T>, Grammar)>>,
}

impl<T> Vocabulary<T> {
    pub(super) const fn new(words: &'static [Word<T>]) -> Self {
        Self { words, index: OnceLock::new() }
    }

    /// The word of that name, in any case.
    pub fn find(&self, name: &str) -> Option<(&'static Word<T>, &Grammar)> {
        let index =
            self.index.get_or_init(|| self.words.iter().map(|w| (w.name, (w, Grammar::of(w.grammar)))).collect());
        let (word, grammar) = index.get(name).or_else(|| index.get(name.to_ascii_lowercase().as_str()))?;
        Some((word, grammar))
    }

    /// Makes the instruction of a block that starts with one of the words.
    pub fn build(&self, block: Node, diagnostics: &mut Diagnostics) -> Option<T> {
        let (word, grammar) = self.find(&block.key())?;
        diagnostics.accept(grammar.check(block, block.rest()))?;
        let mut args = Args::new(word.name, block, block.rest());
        let built = (word.build)(&mut args);
        diagnostics.extend(args.faults);
        Some(built)
    }
}

/// Rows of `name grammar dialects role basis [needs] about => builder;`.
macro_rules! words {
    ($($name:literal $grammar:literal $dialects:ident $role:ident $basis:ident $([$($needs:ident)+])? $about:literal => $build:expr;)+) => {
        $crate::vocabulary::Vocabulary::new(&[$($crate::vocabulary::Word {
            name: $name,
            grammar: $grammar,
            dialects: $crate::vocabulary::Dialects::$dialects,
            role: $crate::vocabulary::Role::$role,
            basis: $crate::vocabulary::Basis::$basis,
            needs: $crate::vocabulary::Fields::empty()$($(.union($crate::vocabulary::Fields::$needs))+)?,
            about: $about,
            build: $build,
        }),+])
    };
}
pub(super) use words;
