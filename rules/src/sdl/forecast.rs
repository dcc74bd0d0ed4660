//! The least that a macro or a file expands to, worked out without expanding it. Macros that double at
//! each level would take seconds to reach the limit, and this sees it coming.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::call::closing;
use super::lexer::{Kind, Token};
use crate::source::File;

/// Deeper calls aren't looked into.
const MAX_DEPTH: usize = 128;

pub(super) struct Forecast<'a> {
    pub source: &'a str,
    pub macros: &'a FxHashMap<Box<str>, (Rc<[Token]>, u32)>,
    pub files: &'a [(File, Rc<[Token]>)],
    /// By the address of a body.
    pub known: FxHashMap<usize, usize>,
}

impl<'a> Forecast<'a> {
    /// In tokens. `file` is where the includes of `body` count from.
    pub fn least_size(&mut self, body: &[Token], file: usize, depth: usize) -> usize {
        let key = body.as_ptr().addr();
        if let Some(&size) = self.known.get(&key) {
            return size;
        }
        // A macro that calls itself counts for nothing inside itself.
        self.known.insert(key, 0);
        let size = self.size_of(body, file, depth);
        self.known.insert(key, size);
        size
    }

    /// The same for tokens that are no macro's body.
    fn size_of(&mut self, tokens: &[Token], file: usize, depth: usize) -> usize {
        let own = tokens.iter().filter(|token| !token.has_placeholder).count();
        own.saturating_add(self.size_of_calls(tokens, file, depth))
    }

    fn size_of_calls(&mut self, mut rest: &[Token], file: usize, depth: usize) -> usize {
        let mut size = 0_usize;
        while let Some(start) = rest.iter().position(|token| token.kind == Kind::OpenParen)
            && let Some(close) = closing(&rest[start..], Kind::OpenParen, Kind::CloseParen)
            && depth < MAX_DEPTH
        {
            let form = &rest[start + 1..start + close];
            if let Some((callee, its_file)) = self.callee(form, file) {
                let of_argument = self.size_of_only_argument(form, callee, file, depth + 1);
                let of_body = self.least_size(callee, its_file, depth + 1);
                size = size.saturating_add(of_body).saturating_add(of_argument).saturating_add(1);
            }
            rest = &rest[start + close..];
        }
        size
    }

    /// In `("twice" args ("twice" args ...))` it is the argument that doubles.
    fn size_of_only_argument(&mut self, form: &[Token], callee: &[Token], file: usize, depth: usize) -> usize {
        let [_, word, argument @ ..] = form else { return 0 };
        let is_one_form =
            closing(argument, Kind::OpenParen, Kind::CloseParen).is_some_and(|close| close + 1 == argument.len());
        if !word.is_word("args", self.source) || !is_one_form {
            return 0;
        }
        let before_forms = callee.iter().take_while(|token| token.kind != Kind::OpenParen);
        let uses = before_forms.filter(|token| token.is_word("%0", self.source)).count();
        self.size_of_calls(argument, file, depth).saturating_mul(uses)
    }

    /// The tokens that a form pastes, if they are known by now, and the file that they count from.
    fn callee(&self, form: &[Token], file: usize) -> Option<(&'a [Token], usize)> {
        match form {
            [name, ..] if name.kind == Kind::String => Some((&self.macros.get(name.text(self.source))?.0, file)),
            [head, path, ..] if head.is_word("include", self.source) => {
                let wanted = self.files[file].0.sibling(path.text(self.source));
                let index = self.files.iter().position(|(known, _)| *known == wanted)?;
                Some((&self.files[index].1, index))
            }
            _ => None,
        }
    }
}
