//! A scenario's text as it is written: macros aren't expanded, and each item knows its bytes.

use std::ops::Range;

use brisance_rules::sdl::{TokenKind, scan};

use crate::output::Failure;

const MAX_DEPTH: usize = 256;

pub struct Item<'t> {
    /// For a block or a call, that of its first token.
    pub kind: TokenKind,
    pub text: &'t str,
    pub range: Range<usize>,
    pub children: Vec<Item<'t>>,
}

impl<'t> Item<'t> {
    /// The whole text, as a block round all that it has.
    pub fn of(text: &'t str) -> Result<Self, Failure> {
        let unsound = || Failure::call("the text's braces don't match, so mend that first");
        let mut open = vec![Self { kind: TokenKind::Open, text: "", range: 0..text.len(), children: Vec::new() }];
        for (kind, text, range) in scan(text) {
            let mut item = Self { kind, text, range, children: Vec::new() };
            match kind {
                TokenKind::Open | TokenKind::OpenParen if open.len() > MAX_DEPTH => return Err(unsound()),
                TokenKind::Open | TokenKind::OpenParen => {
                    open.push(item);
                    continue;
                }
                TokenKind::Close | TokenKind::CloseParen => {
                    let opened = open.pop().ok_or_else(unsound)?;
                    item = Self { range: opened.range.start..item.range.end, ..opened };
                }
                TokenKind::Word | TokenKind::String => {}
            }
            open.last_mut().ok_or_else(unsound)?.children.push(item);
        }
        open.pop().filter(|_| open.is_empty()).ok_or_else(unsound)
    }

    pub fn scenario(&self) -> Result<&Self, Failure> {
        self.child("scenario").ok_or_else(|| Failure::call("the text has no `{scenario ...}` of its own"))
    }

    pub fn is_block(&self) -> bool {
        self.kind == TokenKind::Open
    }

    pub fn is_word(&self, word: &str) -> bool {
        self.kind == TokenKind::Word && self.text.eq_ignore_ascii_case(word)
    }

    /// Whether it is a block or a call that starts with one of those words.
    pub fn starts_with(&self, words: &[&str]) -> bool {
        self.children.first().is_some_and(|head| words.iter().any(|word| head.is_word(word)))
    }

    /// All but its first word.
    pub fn rest(&self) -> &[Self] {
        self.children.get(1..).unwrap_or_default()
    }

    /// The last block in it with that key, since that one counts.
    pub fn child(&self, key: &str) -> Option<&Self> {
        self.children.iter().rfind(|child| child.is_block() && child.starts_with(&[key]))
    }

    /// The items after that word, up to the next word that is no number.
    pub fn after(&self, word: &str) -> &[Self] {
        let rest =
            self.children.iter().rposition(|child| child.is_word(word)).map_or(&[][..], |at| &self.children[at + 1..]);
        &rest[..rest.iter().take_while(|item| item.number().is_some() || item.kind == TokenKind::OpenParen).count()]
    }

    pub fn number(&self) -> Option<f64> {
        brisance_rules::sdl::parse_number(self.text).filter(|_| self.kind == TokenKind::Word)
    }

    /// The innermost block that has that byte.
    pub fn block_at(&self, offset: usize) -> &Self {
        let inner = self.children.iter().find(|child| child.is_block() && child.range.contains(&offset));
        inner.map_or(self, |inner| inner.block_at(offset))
    }
}
