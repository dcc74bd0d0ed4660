//! The tree that is left when the macros are gone.

use std::fmt;
use std::sync::Arc;

use super::gaps::GapRecord;
use super::lexer::{Kind, Token, parse_number};
use super::recipe::{Call, Definition};
use crate::source::{Diagnostic, Place, Sources, Span};
use crate::{Symbol, Tags};

/// Words, strings and blocks, stored flat in reading order.
pub struct Tree {
    pub(super) sources: Arc<Sources>,
    pub(super) items: Vec<Item>,
    pub(super) errors: Vec<Diagnostic>,
    /// Sorted by their items.
    pub(super) gaps: Vec<GapRecord>,
    pub(super) definitions: Vec<Definition>,
    pub(super) calls: Vec<Call>,
}

#[derive(Clone, Copy)]
pub(super) struct Item {
    pub kind: Kind,
    /// The index past this item and all that it holds.
    pub end: u32,
    pub text: [u32; 2],
    pub span: Span,
}

impl Item {
    pub fn new(token: &Token, index: usize) -> Self {
        Self { kind: token.kind, end: index as u32 + 1, text: token.text, span: token.span }
    }
}

impl Tree {
    pub fn roots(&self) -> Nodes<'_> {
        Nodes { tree: self, next: 0, end: self.items.len() as u32 }
    }

    /// The name and text of every file that was read.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.sources.files()
    }

    /// Where the root file starts.
    pub fn start(&self) -> Place {
        Place { sources: self.sources.clone(), span: Span::default() }
    }
}

/// A word, a string or a block.
#[derive(Clone, Copy)]
pub struct Node<'t> {
    pub(super) tree: &'t Tree,
    index: u32,
}

impl<'t> Node<'t> {
    fn item(self) -> &'t Item {
        &self.tree.items[self.index as usize]
    }

    /// The indices of itself and all that it holds.
    pub(super) fn items(self) -> std::ops::Range<u32> {
        self.index..self.item().end
    }

    /// A word's spelling, a string's contents, or a block's brace.
    pub fn text(self) -> &'t str {
        let [start, end] = self.item().text;
        &self.tree.sources.text[start as usize..end as usize]
    }

    pub fn is_block(self) -> bool {
        self.item().kind == Kind::Open
    }

    pub fn word(self) -> Option<&'t str> {
        (self.item().kind == Kind::Word).then(|| self.text())
    }

    pub fn string(self) -> Option<&'t str> {
        (self.item().kind == Kind::String).then(|| self.text())
    }

    /// A word or a string.
    pub fn name(self) -> Option<&'t str> {
        (!self.is_block()).then(|| self.text())
    }

    pub fn number(self) -> Option<f32> {
        self.precise_number().map(|number| number as f32)
    }

    pub fn precise_number(self) -> Option<f64> {
        parse_number(self.word()?)
    }

    /// Whether this is the bare word `keyword`, in any case.
    pub fn is(self, keyword: &str) -> bool {
        self.word().is_some_and(|word| word.eq_ignore_ascii_case(keyword))
    }

    pub fn symbol(self) -> Symbol {
        Symbol::new(self.text())
    }

    pub fn tags(self) -> Tags {
        Tags::parse(self.text())
    }

    /// All that a block holds. Empty for a word or a string.
    pub fn children(self) -> Nodes<'t> {
        Nodes { tree: self.tree, next: self.index + 1, end: self.item().end }
    }

    /// The first thing in a block.
    pub fn head(self) -> Option<Node<'t>> {
        self.children().next()
    }

    /// What a block holds after its head.
    pub fn rest(self) -> Nodes<'t> {
        let mut children = self.children();
        children.next();
        children
    }

    /// The bare word that a block starts with, in lower case; empty if there is none.
    pub fn key(self) -> String {
        self.head().and_then(Node::word).unwrap_or_default().to_ascii_lowercase()
    }

    pub fn has_key(self, key: &str) -> bool {
        self.head().is_some_and(|head| head.is(key))
    }

    /// The last block in this one that starts with `key`: of a thing said twice, the last counts.
    pub fn child(self, key: &str) -> Option<Node<'t>> {
        self.children().filter(|child| child.has_key(key)).last()
    }

    /// Where it is written; for a block, where its head is.
    pub fn place(self) -> Place {
        let named = self.head().filter(|head| !head.is_block()).unwrap_or(self);
        Place { sources: self.tree.sources.clone(), span: named.item().span }
    }

    pub fn error(self, code: &'static str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, message).at(self.place())
    }

    pub fn warning(self, code: &'static str, message: impl Into<String>) -> Diagnostic {
        self.error(code, message).demoted()
    }

    /// Feeds a hasher its words, strings and shape, but not its layout or its place.
    pub fn hash_into(self, update: &mut impl FnMut(&[u8])) {
        let mut bytes = Vec::new();
        for index in self.index..self.item().end {
            let node = Node { tree: self.tree, index };
            match node.item().kind {
                Kind::Open => bytes.extend([b'{'].into_iter().chain((node.item().end - index).to_le_bytes())),
                kind => {
                    bytes.push(if kind == Kind::String { b'"' } else { b' ' });
                    bytes.extend_from_slice(node.text().as_bytes());
                }
            }
        }
        update(&bytes);
    }

    /// As SDL, with what is long laid out over several lines.
    pub fn pretty(self) -> String {
        let mut text = String::new();
        self.lay_out(0, &mut text);
        text
    }

    fn lay_out(self, indent: usize, text: &mut String) {
        const SHORT: u32 = 14;

        if self.item().end - self.index <= SHORT || self.children().all(|child| !child.is_block()) {
            return text.push_str(&self.to_string());
        }
        text.push('{');
        for (index, child) in self.children().enumerate() {
            match (index, child.is_block(), child.is("else")) {
                (0, ..) => {}
                (_, false, false) => text.push(' '),
                (_, _, is_else) => text.push_str(&format!("\n{:1$}", "", indent + if is_else { 1 } else { 2 })),
            }
            child.lay_out(indent + 2, text);
        }
        text.push('}');
    }

    /// A few words that name it in a message.
    pub fn describe(self) -> String {
        match self.head() {
            Some(head) if !head.is_block() => format!("`{{{head} ...}}`"),
            _ if self.is_block() => "a block".to_owned(),
            _ => format!("`{self}`"),
        }
    }
}

/// Writes the node back as SDL, on one line.
impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.item().kind {
            Kind::Open => write!(f, "{{{}}}", self.children()),
            Kind::String => write!(f, "\"{}\"", self.text()),
            _ => f.write_str(self.text()),
        }
    }
}

/// A run of nodes side by side.
#[derive(Clone)]
pub struct Nodes<'t> {
    tree: &'t Tree,
    next: u32,
    end: u32,
}

impl<'t> Nodes<'t> {
    pub fn peek(&self) -> Option<Node<'t>> {
        self.clone().next()
    }

    pub fn is_empty(&self) -> bool {
        self.next >= self.end
    }

    pub fn next_if(&mut self, wanted: impl FnOnce(Node<'t>) -> bool) -> Option<Node<'t>> {
        self.peek().filter(|node| wanted(*node)).and_then(|_| self.next())
    }

    /// Takes the nodes before the first that `stop` accepts.
    pub fn take_until(&mut self, stop: impl Fn(Node<'t>) -> bool) -> Nodes<'t> {
        let start = self.next;
        while self.next_if(|node| !stop(node)).is_some() {}
        Nodes { tree: self.tree, next: start, end: self.next }
    }

    /// The blocks among them that start with `key`.
    pub fn keyed(self, key: &str) -> impl Iterator<Item = Node<'t>> {
        self.filter(move |node| node.has_key(key))
    }

    pub fn numbers(self) -> impl Iterator<Item = f32> {
        self.filter_map(Node::number)
    }

    pub fn strings(self) -> impl Iterator<Item = &'t str> {
        self.filter_map(Node::string)
    }

    pub fn blocks(self) -> impl Iterator<Item = Node<'t>> + Clone {
        self.filter(|node| node.is_block())
    }

    /// Grows as the run is read.
    pub(crate) fn progress(&self) -> u32 {
        self.next
    }
}

impl<'t> Iterator for Nodes<'t> {
    type Item = Node<'t>;

    fn next(&mut self) -> Option<Node<'t>> {
        if self.is_empty() {
            return None;
        }
        let node = Node { tree: self.tree, index: self.next };
        self.next = node.item().end;
        Some(node)
    }
}

impl fmt::Display for Nodes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, node) in self.clone().enumerate() {
            write!(f, "{}{node}", if index == 0 { "" } else { " " })?;
        }
        Ok(())
    }
}
