//! Where a tree lacks something, because the preprocessor met an error.

use super::{Node, Tree};
use crate::source::Diagnostic;

#[derive(Clone)]
pub(super) struct GapRecord {
    /// The item that is at fault, or the innermost block round the fault. `None` if it may touch the whole tree.
    pub item: Option<u32>,
    /// An index into the tree's errors.
    pub error: usize,
    pub wanted: Option<Wanted>,
}

/// What couldn't be found.
#[derive(Clone)]
pub enum Wanted {
    Macro(Box<str>),
    Include(Box<str>),
}

/// One spot of a tree at which an error of the preprocessor shows. One error may leave many.
#[derive(Clone, Copy)]
pub struct Gap<'t> {
    tree: &'t Tree,
    record: &'t GapRecord,
}

impl Tree {
    /// The preprocessor's errors, in the order found.
    pub fn errors(&self) -> &[Diagnostic] {
        &self.errors
    }

    /// Each error has one at least.
    pub fn gaps(&self) -> impl Iterator<Item = Gap<'_>> {
        self.gaps.iter().map(|record| Gap { tree: self, record })
    }
}

impl<'t> Node<'t> {
    /// Those in it, at any depth.
    pub fn gaps(self) -> impl Iterator<Item = Gap<'t>> {
        let (tree, items) = (self.tree, self.items());
        let first = tree.gaps.partition_point(|gap| gap.item < Some(items.start));
        let inside = tree.gaps[first..].iter().take_while(move |gap| gap.item < Some(items.end));
        inside.map(move |record| Gap { tree, record })
    }
}

impl<'t> Gap<'t> {
    pub fn error(self) -> &'t Diagnostic {
        &self.tree.errors[self.record.error]
    }

    /// The same for all gaps of one error.
    pub fn error_number(self) -> usize {
        self.record.error
    }

    /// `None` for a fault of syntax.
    pub fn wanted(self) -> Option<&'t Wanted> {
        self.record.wanted.as_ref()
    }

    /// The nodes that it lies in, outermost first.
    pub fn surroundings(self) -> impl Iterator<Item = Node<'t>> {
        let holds = move |node: &Node| self.record.item.is_some_and(|item| node.items().contains(&item));
        std::iter::successors(self.tree.roots().find(holds), move |outer| outer.children().find(holds))
    }
}
