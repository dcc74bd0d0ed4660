//! The compiler's state, and what it is asked to do.

use std::sync::Arc;

use super::dialect::RestrictedWord;
use crate::Symbol;
use crate::sdl::{Node, Nodes};
use crate::source::{Diagnostic, Diagnostics};
use crate::vm::{Address, Note, Op, Program};
use crate::vocabulary::{Dialect, Fields, Grammar, Quantifier, Query};

/// A condition or action that a host has added to the vocabulary.
#[derive(Clone)]
pub struct HostWord {
    pub name: Symbol,
    pub grammar: Grammar,
}

#[derive(Clone, Default)]
pub struct HostWords {
    pub conditions: Vec<HostWord>,
    pub actions: Vec<HostWord>,
    /// Whether the compiler keeps the text of what it compiles, for lints and explanations.
    pub annotates: bool,
}

/// Where code will run, which decides the words that it may use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    /// In a pattern: the dialect's words.
    Rule,
    /// In a timeline's step, which has no entity to act on.
    Step,
    /// From a timeline or a host, on an entity: every word.
    Command,
}

/// Compiles any number of patterns or steps into one [`Program`]. It reads on past every error.
pub struct Compiler<'a> {
    pub(super) program: Program,
    pub(super) diagnostics: &'a mut Diagnostics,
    pub(super) host_words: &'a HostWords,
    /// The words in rules that not every dialect takes. The dialect may depend on them, so they
    /// are judged at the end.
    pub(super) restricted: Vec<RestrictedWord>,
}

impl<'a> Compiler<'a> {
    pub fn new(host_words: &'a HostWords, diagnostics: &'a mut Diagnostics) -> Self {
        Self { program: Program::default(), diagnostics, host_words, restricted: Vec::new() }
    }

    /// Compiles the actions of a timeline's step.
    pub fn step<'t>(&mut self, owner: Node, actions: impl Iterator<Item = Node<'t>>) -> Address {
        self.routine(owner, actions, Scope::Step)
    }

    /// Compiles actions that a host runs on an entity.
    pub fn command<'t>(&mut self, owner: Node, actions: impl Iterator<Item = Node<'t>>) -> Address {
        self.routine(owner, actions, Scope::Command)
    }

    /// What [`Program::quote`] will give for code that has been compiled so far.
    pub fn quote(&self, address: Address) -> Option<&str> {
        self.program.quote(address)
    }

    /// Compiles an action that [`Program::quote`] has given, and returns its address.
    pub fn requote(&mut self, action: Node) -> Address {
        let entry = self.here();
        self.statements([action].into_iter(), Scope::Command);
        entry
    }

    /// Compiles `[any | at_least N] "names" [not] CONDITION`.
    pub fn query(&mut self, owner: Node, mut nodes: Nodes) -> Option<Query> {
        let text = Symbol::new(&nodes.to_string());
        let quantifier = match nodes.next_if(|node| node.is("any") || node.is("at_least")) {
            None => Quantifier::All,
            Some(word) if word.is("any") => Quantifier::AtLeast(1),
            Some(word) => match nodes.next().and_then(Node::number) {
                Some(count) if count >= 0.0 => Quantifier::AtLeast(count.ceil() as usize),
                _ => return self.refuse(word.error("bad-argument", "`at_least` lacks a count")),
            },
        };
        let Some(names) = nodes.next_if(|node| node.string().is_some()) else {
            return self.refuse(
                nodes.peek().unwrap_or(owner).error("bad-argument", "the quoted name of an entity is missing here"),
            );
        };
        let (condition, wanted, _) = self.condition(owner, nodes, Scope::Command)?;
        Some(Query { quantifier, names: names.symbol(), negated: !wanted, condition, text, place: owner.place() })
    }

    pub fn diagnostics(&mut self) -> &mut Diagnostics {
        self.diagnostics
    }

    /// Reports the words in rules that `dialect` doesn't take, and hands over the code.
    pub fn finish(mut self, dialect: Dialect) -> Arc<Program> {
        self.refuse_foreign_words(dialect, [], false);
        Arc::new(self.program)
    }

    pub(super) fn routine<'t>(
        &mut self,
        owner: Node,
        actions: impl Iterator<Item = Node<'t>>,
        scope: Scope,
    ) -> Address {
        let entry = self.here();
        self.statements(actions, scope);
        self.emit(Op::Return, owner);
        self.shorten_jumps(entry);
        entry
    }

    /// A jump to a jump or to the end does that itself. Jumps go forward, so one pass from the back sees to all.
    fn shorten_jumps(&mut self, entry: Address) {
        let code = &mut self.program.code;
        for address in (entry as usize..code.len()).rev() {
            if let Op::Jump(to) = code[address]
                && let further @ (Op::Jump(_) | Op::Return) = code[to as usize]
            {
                code[address] = further;
            }
        }
    }

    pub(super) fn here(&self) -> Address {
        self.program.code.len() as Address
    }

    pub(super) fn emit(&mut self, op: Op, from: Node) -> Address {
        self.program.code.push(op);
        self.program.places.push(from.place());
        self.program.notes.extend(self.host_words.annotates.then(Note::default));
        self.here() - 1
    }

    /// For the instruction that has just been emitted.
    pub(super) fn annotate(&mut self, needs: Fields, text: impl FnOnce() -> String) {
        if let Some(note) = self.program.notes.last_mut() {
            *note = Note { text: text().into(), needs, end: 0 };
        }
    }

    /// Points the instruction at `address` to the next one that will be emitted.
    pub(super) fn land(&mut self, address: Address) {
        let here = self.here();
        self.program.code[address as usize].aim(here);
    }

    pub(super) fn refuse<T>(&mut self, fault: Diagnostic) -> Option<T> {
        self.diagnostics.push(fault);
        None
    }
}
