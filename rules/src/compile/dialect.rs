//! The words that not every dialect takes: what they tell of the game, and refusing those of another.

use rustc_hash::FxHashSet;

use super::Pattern;
use super::compiler::{Compiler, Scope};
use crate::Symbol;
use crate::sdl::Node;
use crate::source::{Diagnostic, Place};
use crate::vm::Address;
use crate::vocabulary::{Dialect, Dialects};

/// One use of such a word in a rule.
pub(super) struct RestrictedWord {
    word: Symbol,
    home: Dialects,
    place: Place,
    address: Address,
    /// If not, it stands at the head of the handler that starts at `address`.
    pub is_instruction: bool,
}

impl Compiler<'_> {
    /// The later game that more of the words so far belong to, so that one stray word doesn't decide.
    pub fn likeliest_game(&self) -> Dialect {
        let count = |is_its: fn(Dialects) -> bool| {
            let uses = self.restricted.iter().filter(|used| is_its(used.home));
            uses.map(|used| used.word).collect::<FxHashSet<_>>().len()
        };
        if count(|home| home == Dialects::GOH) > count(|home| home.contains(Dialects::AS2)) {
            Dialect::Goh
        } else {
            Dialect::As2
        }
    }

    /// Lets the rules compiled so far use any word, whatever the dialect turns out to be.
    pub fn allow_all_words_so_far(&mut self) {
        self.restricted.clear();
    }

    /// Makes each word so far that `dialect` doesn't take an error of the pattern that has it. With `leaves_out`, its
    /// instruction no longer does anything.
    pub fn refuse_foreign_words<'p>(
        &mut self,
        dialect: Dialect,
        patterns: impl IntoIterator<Item = &'p mut Pattern>,
        leaves_out: bool,
    ) {
        let mut patterns: Vec<_> = patterns.into_iter().filter(|pattern| !pattern.handlers.is_empty()).collect();
        patterns.sort_by_key(|pattern| pattern.handlers[0].code.start);
        for used in std::mem::take(&mut self.restricted).into_iter().filter(|used| !used.home.is_taken_by(dialect)) {
            let before = patterns.partition_point(|pattern| pattern.handlers[0].code.start <= used.address);
            let holds = |pattern: &&mut &mut Pattern| {
                pattern.handlers.iter().any(|handler| handler.code.contains(&used.address))
            };
            match patterns[..before].last_mut().filter(holds) {
                Some(pattern) => pattern.errors.push(used.refusal(dialect)),
                None => self.diagnostics.push(used.refusal(dialect)),
            }
            if leaves_out && used.is_instruction {
                self.program.leave_out(used.address);
            }
        }
    }

    /// To be called before the word's instruction is emitted.
    pub(super) fn note_use(&mut self, node: Node, home: Dialects, scope: Scope) {
        if scope == Scope::Rule && !home.contains(Dialects::LATER) {
            let word = node.head().unwrap_or(node).symbol();
            self.restricted.push(RestrictedWord {
                word,
                home,
                place: node.place(),
                address: self.here(),
                is_instruction: true,
            });
        }
    }
}

impl RestrictedWord {
    fn refusal(&self, dialect: Dialect) -> Diagnostic {
        let help = match later_spelling(self.word.folded()) {
            Some(spelling) => format!("there it is `{spelling}`"),
            None => format!("it belongs to: {}", self.home),
        };
        let message = format!("the `{dialect}` dialect doesn't take `{}` here", self.word);
        Diagnostic::error("wrong-dialect", message).at(self.place.clone()).help(help)
    }
}

/// What the later games call a word of the classic system.
fn later_spelling(word: &str) -> Option<&'static str> {
    Some(match word {
        "bullet" => "stuff",
        "say" => "talk",
        "collect" => "crew",
        "terrain" => "terrain_fx",
        "noposition" => "no_position",
        "nonormal" => "no_normal",
        "enable" => "repair",
        "disable" => "break",
        "bone" => "tear \"kind\" bone",
        "get_off" => "unlink",
        "unlink" => "get_off",
        _ => return None,
    })
}
