//! Reading `{key values}` blocks, with a diagnostic for whatever doesn't fit.

use brisance_rules::sdl::Node;
use brisance_rules::source::{Diagnostic, Diagnostics, did_you_mean};
use brisance_rules::vocabulary::{Args, Grammar};
use brisance_rules::{Symbol, Table};

use crate::model::{MAX_LENGTH, Vec3};

pub struct Fields<'d> {
    pub diagnostics: &'d mut Diagnostics,
    /// A game's file holds much that isn't ours to read, and is never refused for one bad value.
    pub is_game: bool,
}

impl<'d> Fields<'d> {
    pub fn own(diagnostics: &'d mut Diagnostics) -> Self {
        Self { diagnostics, is_game: false }
    }

    pub fn game(diagnostics: &'d mut Diagnostics) -> Self {
        Self { diagnostics, is_game: true }
    }

    pub fn refuse<T>(&mut self, fault: Diagnostic) -> Option<T> {
        self.diagnostics.push(if self.is_game { fault.demoted() } else { fault });
        None
    }

    /// Reports `message` about `block` unless `holds`.
    pub fn require(&mut self, holds: bool, block: Node, message: &str) -> Option<()> {
        if holds { Some(()) } else { self.refuse(block.error("bad-argument", format!("`{}` {message}", block.key()))) }
    }

    /// The arguments of `block`, if they fit `grammar`.
    pub fn args<'t>(&mut self, block: Node<'t>, grammar: &'static str) -> Option<Args<'t>> {
        match Grammar::of(grammar).check(block, block.rest()) {
            Ok(()) => Some(Args::of(block)),
            Err(fault) => self.refuse(fault),
        }
    }

    pub fn name(&mut self, block: Node) -> Option<Symbol> {
        self.args(block, "W").map(|args| args.first())
    }

    /// The name at the start of a block that goes on with other blocks.
    pub fn title(&mut self, block: Node) -> Option<Symbol> {
        let name = block.rest().next().filter(|name| name.name().is_some_and(|name| !name.trim().is_empty()));
        self.require(name.is_some(), block, "lacks a name")?;
        name.map(Node::symbol)
    }

    pub fn switch(&mut self, block: Node) -> Option<bool> {
        self.args(block, "B").map(|args| args.switch())
    }

    /// A number that isn't negative.
    pub fn amount(&mut self, block: Node) -> Option<f32> {
        let number = self.args(block, "N")?.number();
        self.require(number >= 0.0, block, "can't be negative").map(|()| number)
    }

    pub fn positive(&mut self, block: Node) -> Option<f32> {
        let number = self.args(block, "N")?.number();
        self.require(number > 0.0, block, "must be above 0").map(|()| number)
    }

    /// The amount in the last `{key N}` of `block`.
    pub fn amount_in(&mut self, block: Node, key: &str) -> Option<f32> {
        self.amount(block.child(key)?)
    }

    /// The whole number in `node`.
    pub fn count(&mut self, node: Node) -> Option<u64> {
        match node.precise_number() {
            Some(count) if count >= 0.0 && (count - count.round()).abs() < 1e-6 => Some(count.round() as u64),
            _ => {
                let message = format!("a count is a whole number of 0 or more, and {} is none", node.describe());
                self.refuse(node.error("bad-argument", message))
            }
        }
    }

    pub fn vector(&mut self, block: Node) -> Option<Vec3> {
        let vector = Vec3::from(self.args(block, "N N N")?.vector());
        self.within_reach(block, vector.amax()).map(|()| vector)
    }

    pub fn within_reach(&mut self, block: Node, length: f32) -> Option<()> {
        self.require(length.abs() <= MAX_LENGTH, block, "must stay within 100,000")
    }

    pub fn table(&mut self, block: Node) -> Option<Table> {
        Table::read(self.args(block, "{N N}+")?.nodes())
    }

    /// Reports a block that is none of the space-separated `keys`.
    pub fn unknown<T>(&mut self, block: Node, owner: &str, keys: &str) -> Option<T> {
        if self.is_game {
            return None;
        }
        let spelling = if block.is_block() { block.key() } else { block.text().to_owned() };
        let help = match did_you_mean(&spelling, keys.split(' ')) {
            Some(_) if !block.is_block() => format!("it goes in braces: `{{{spelling} ...}}`"),
            Some(help) => help,
            None => format!("it takes: {}", keys.replace(' ', ", ")),
        };
        self.refuse(block.error("unknown-key", format!("{owner} doesn't take {}", block.describe())).help(help))
    }

    /// The same within a block that is all about damage, where even a game's file mustn't lose one unnoticed.
    pub fn unknown_to_damage<T>(&mut self, block: Node, owner: &str, keys: &str) -> Option<T> {
        if self.is_game && !block.key().is_empty() {
            self.ignored(block, &format!("in {owner}"), did_you_mean(&block.key(), keys.split(' ')));
        }
        self.unknown(block, owner, keys)
    }

    pub fn only_for_damage<'t>(&mut self, items: impl Iterator<Item = Node<'t>>, owner: &str, keys: &str) {
        for item in items.filter(|item| !keys.split(' ').any(|key| item.has_key(key))) {
            self.unknown_to_damage::<()>(item, owner, keys);
        }
    }

    /// Warns of a block of a game's file that looks as if it bore on damage, and isn't read.
    pub fn ignored(&mut self, block: Node, position: &str, help: Option<String>) {
        let message = format!("{} is ignored {position}, though it may bear on damage", block.describe());
        self.diagnostics.push(block.warning("ignored-block", message).help(help));
    }

    /// Reports all in `items` but the blocks that start with one of `keys`.
    pub fn only<'t>(&mut self, items: impl Iterator<Item = Node<'t>>, owner: &str, keys: &str) {
        for item in items.filter(|item| !keys.split(' ').any(|key| item.has_key(key))) {
            self.unknown::<()>(item, owner, keys);
        }
    }
}

/// What a block holds after its key and its name.
pub fn body(block: Node) -> brisance_rules::sdl::Nodes {
    let mut rest = block.rest();
    rest.next();
    rest
}
