//! Reading arguments that are known to fit their grammar.

use std::sync::Arc;

use super::{Cue, Spread};
use crate::sdl::{Node, Nodes};
use crate::source::Diagnostic;
use crate::{Symbol, Tags};

/// An argument as it was written.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Argument {
    /// A string or a bare word.
    Text(&'static str),
    /// A number.
    Number(f64),
}

impl std::fmt::Display for Argument {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Text(text) => f.pad(text),
            Self::Number(number) => number.fmt(f),
        }
    }
}

/// The arguments of one word. Of an option written twice, the last counts.
#[derive(Clone)]
pub struct Args<'t> {
    pub(crate) word: &'static str,
    pub(crate) owner: Node<'t>,
    pub(crate) nodes: Nodes<'t>,
    /// What the grammar alone couldn't see.
    pub(crate) faults: Vec<Diagnostic>,
}

impl<'t> Args<'t> {
    pub(crate) fn new(word: &'static str, owner: Node<'t>, nodes: Nodes<'t>) -> Self {
        Self { word, owner, nodes, faults: Vec::new() }
    }

    /// The arguments of a block, after its head.
    pub fn of(block: Node<'t>) -> Self {
        Self::new("", block, block.rest())
    }

    pub fn nodes(&self) -> Nodes<'t> {
        self.nodes.clone()
    }

    pub fn has(&self, keyword: &str) -> bool {
        self.nodes().any(|node| node.is(keyword))
    }

    /// What follows `keyword`.
    pub fn after(&self, keyword: &str) -> Option<Self> {
        let (mut nodes, mut found) = (self.nodes(), None);
        while let Some(node) = nodes.next() {
            if node.is(keyword) {
                found = Some(Self::new(self.word, node, nodes.clone()));
            }
        }
        found
    }

    /// The string at `index` among those before any keyword.
    pub fn leading(&self, index: usize) -> Option<Symbol> {
        self.nodes().take_while(|node| node.string().is_some()).nth(index).map(Node::symbol)
    }

    pub fn strings(&self) -> impl Iterator<Item = Symbol> + use<'t> {
        self.nodes().strings().map(Symbol::new)
    }

    /// The first string; empty if there is none.
    pub fn string(&self) -> Symbol {
        self.strings().next().unwrap_or_default()
    }

    /// The words of the first string, if there is one.
    pub fn maybe_tags(&self) -> Option<Tags> {
        self.nodes().strings().next().map(Tags::parse)
    }

    pub fn tags(&self) -> Tags {
        self.maybe_tags().unwrap_or_default()
    }

    /// The first argument, be it a word or a string.
    pub fn first(&self) -> Symbol {
        self.nodes().next().map(Node::symbol).unwrap_or_default()
    }

    pub fn string_after(&self, keyword: &str) -> Option<Symbol> {
        self.after(keyword)?.leading(0)
    }

    /// The first number, wherever it stands.
    pub fn maybe_number(&self) -> Option<f32> {
        self.nodes().numbers().next()
    }

    pub fn number(&self) -> f32 {
        self.maybe_number().unwrap_or_default()
    }

    pub fn number_after(&self, keyword: &str) -> Option<f32> {
        self.after(keyword)?.nodes().next()?.number()
    }

    /// The numbers that come first, padded with zeros.
    pub fn vector<const N: usize>(&self) -> [f32; N] {
        let mut numbers = self.nodes().map_while(Node::number).fuse();
        std::array::from_fn(|_| numbers.next().unwrap_or_default())
    }

    pub fn vector_after<const N: usize>(&self, keyword: &str) -> Option<[f32; N]> {
        Some(self.after(keyword)?.vector())
    }

    /// A `B`: on, unless it is 0.
    pub fn switch(&self) -> bool {
        self.maybe_number() != Some(0.0)
    }

    pub fn switch_after(&self, keyword: &str) -> Option<bool> {
        self.has(keyword).then(|| self.number_after(keyword) != Some(0.0))
    }

    pub fn spread(&self) -> Spread {
        let mut numbers = self.nodes().numbers();
        Spread { centre: numbers.next().unwrap_or_default(), spread: numbers.next().unwrap_or_default() }
    }

    pub fn spread_after(&self, keyword: &str) -> Spread {
        let [centre, spread] = self.vector_after(keyword).unwrap_or_default();
        Spread { centre, spread }
    }

    /// The value paired with the last of `options` that is written.
    pub fn choice<T: Copy>(&self, options: &[(&str, T)]) -> Option<T> {
        self.nodes().filter_map(|node| Some(options.iter().find(|(keyword, _)| node.is(keyword))?.1)).last()
    }

    /// Everything but nested blocks.
    pub fn as_written(&self) -> Arc<[Argument]> {
        let argument =
            |node: Node| node.precise_number().map_or_else(|| Argument::Text(node.symbol().as_str()), Argument::Number);
        self.nodes().filter(|node| !node.is_block()).map(argument).collect()
    }

    pub(super) fn cue(&self) -> Cue {
        Cue { name: self.word, args: self.as_written() }
    }

    /// Reports an error unless `holds`.
    pub(super) fn require(&mut self, holds: bool, message: &str) {
        if !holds {
            self.faults.push(self.owner.error("bad-argument", format!("`{}` {message}", self.word)));
        }
    }

    /// Reports a word of the halfway dialect that no source explains.
    pub(super) fn warn_unexplained(&mut self, word: &str) {
        self.faults.push(
            self.owner.warning("unknown-meaning", format!("the meaning of `{word}` is unknown, so it is ignored")),
        );
    }
}
