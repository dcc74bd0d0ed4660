//! What a piece of a tree was made from, so that tools can trace it back to macros and files.

use std::collections::BTreeSet;
use std::hash::Hasher;

use rustc_hash::FxHasher;

use super::{Node, Tree};
use crate::source::{File, Place, Span};

/// One `define` that was met.
#[derive(Clone, Copy)]
pub(super) struct Definition {
    pub name: [u32; 2],
    /// From its name to the end of its body.
    pub span: Span,
    pub hash: u64,
}

/// One call of a macro.
#[derive(Clone, Copy)]
pub(super) struct Call {
    /// How many items came before it.
    pub position: u32,
    /// The innermost block round it.
    pub block: Option<u32>,
    pub definition: u32,
}

#[derive(Clone, Debug)]
pub struct Macro {
    pub name: String,
    /// Of its body's words.
    pub hash: u64,
    /// It spans its name and its body.
    pub place: Place,
}

#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub macros: Vec<Macro>,
    /// A hash of the words that are written in no macro.
    pub own_text: u64,
    /// Whether a macro has brought the whole piece.
    pub is_pasted: bool,
    pub files: Vec<File>,
    pub place: Option<Place>,
}

impl Recipe {
    /// Adds what a further piece was made from.
    pub fn add(&mut self, other: &Self) {
        self.macros.extend_from_slice(&other.macros);
        self.own_text = self.own_text.rotate_left(7) ^ other.own_text;
        self.is_pasted |= other.is_pasted;
        other.files.iter().for_each(|file| self.add_file(file));
        self.place = self.place.take().or_else(|| other.place.clone());
    }

    pub fn add_file(&mut self, file: &File) {
        if !self.files.contains(file) {
            self.files.push(file.clone());
        }
    }
}

impl Tree {
    pub fn recipe(&self) -> Recipe {
        let definitions = self.calls.iter().map(|call| call.definition).collect();
        let files = self.sources.addresses().cloned().collect();
        let place = self.roots().last().map(Node::place);
        Recipe { files, place, ..self.recipe_of(0..self.items.len() as u32, definitions) }
    }

    fn recipe_of(&self, items: std::ops::Range<u32>, definitions: BTreeSet<u32>) -> Recipe {
        let text = |[start, end]: [u32; 2]| &self.sources.text[start as usize..end as usize];
        let mut hasher = FxHasher::default();
        for item in &self.items[items.start as usize..items.end as usize] {
            if self.sources.expansions(item.span.via).all(|expansion| expansion.definition.is_none()) {
                hasher.write(text(item.text).as_bytes());
            }
        }
        let macros = definitions.into_iter().map(|index| self.definitions[index as usize]).map(|definition| Macro {
            name: text(definition.name).to_owned(),
            hash: definition.hash,
            place: Place { sources: self.sources.clone(), span: definition.span },
        });
        Recipe { macros: macros.collect(), own_text: hasher.finish(), ..Recipe::default() }
    }
}

impl Node<'_> {
    pub fn recipe(self) -> Recipe {
        let (tree, items) = (self.tree, self.items());
        let first = tree.calls.partition_point(|call| call.position <= items.start);
        let near = tree.calls[first..].iter().take_while(|call| call.position <= items.end);
        let inside = near.filter(|call| call.block.is_some_and(|block| items.contains(&block)));
        let via = tree.items[items.start as usize].span.via;
        let around: Vec<_> = tree.sources.expansions(via).filter_map(|expansion| expansion.definition).collect();
        let definitions = inside.map(|call| call.definition).chain(around.iter().copied()).collect();
        let place = self.place();
        let files = vec![place.address().clone()];
        Recipe { is_pasted: !around.is_empty(), files, place: Some(place), ..tree.recipe_of(items, definitions) }
    }
}
