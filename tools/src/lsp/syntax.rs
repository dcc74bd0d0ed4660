//! What the tokens of one file say, before any macro is expanded. That is all that a half-typed file has.

use std::ops::Range;

use brisance_rules::sdl::{TokenKind as Kind, scan};
use lsp_types::{DocumentSymbol, Position, SymbolKind};

pub struct Document<'t> {
    pub text: &'t str,
    tokens: Vec<(Kind, &'t str, Range<usize>)>,
    line_starts: Vec<usize>,
}

/// What belongs at a place.
#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    Event,
    Condition,
    /// An action, or some other block's key.
    Head,
    Macro {
        is_defined: bool,
    },
    OwnEvent {
        is_defined: bool,
    },
    Include,
    Other,
}

impl<'t> Document<'t> {
    pub fn new(text: &'t str) -> Self {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { text, tokens: scan(text), line_starts }
    }

    /// The protocol counts in units of UTF-16.
    pub fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        Position::new(line as u32, self.text[self.line_starts[line]..offset].encode_utf16().count() as u32)
    }

    pub fn range(&self, range: &Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(range.start), self.position(range.end))
    }

    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.line_starts.get(position.line as usize) else { return self.text.len() };
        let mut left = position.character as usize;
        let is_reached =
            |letter: char| letter == '\n' || left.checked_sub(letter.len_utf16()).map(|rest| left = rest).is_none();
        start + self.text[start..].find(is_reached).unwrap_or(self.text.len() - start)
    }

    /// The word or string at an offset, with where it stands and what it is.
    pub fn name_at(&self, offset: usize) -> Option<(&'t str, Range<usize>, Slot)> {
        let is_there = |(kind, _, range): &(_, _, Range<usize>)| {
            matches!(kind, Kind::Word | Kind::String) && (range.start..=range.end).contains(&offset)
        };
        let index = self.tokens.iter().position(is_there)?;
        let (kind, text, range) = self.tokens[index].clone();
        Some((text, range, self.slot(index, kind)))
    }

    /// Of what is being typed there, even if that is nothing yet.
    pub fn slot_at(&self, offset: usize) -> Slot {
        let next = self.tokens.partition_point(|(_, _, range)| range.end <= offset);
        self.name_at(offset).map_or_else(|| self.slot(next, Kind::Word), |(.., slot)| slot)
    }

    /// The first words of the brackets that are open at an offset, innermost first. A pattern's is a quote.
    pub fn enclosing(&self, offset: usize) -> Vec<String> {
        let mut open = Vec::new();
        for (index, (kind, ..)) in self.tokens.iter().enumerate().take_while(|(_, (.., range))| range.end <= offset) {
            match kind {
                Kind::Open | Kind::OpenParen => open.push(index),
                Kind::Close | Kind::CloseParen => _ = open.pop(),
                _ => {}
            }
        }
        let head = |opener: usize| match (self.tokens[opener].0, self.tokens.get(opener + 1)) {
            (Kind::Open, Some((Kind::String, ..))) => "\"".to_owned(),
            (_, Some((Kind::Word, word, _))) => word.to_lowercase(),
            _ => String::new(),
        };
        open.into_iter().rev().map(head).collect()
    }

    /// The text of the innermost bracket round an offset.
    pub fn bracket_at(&self, offset: usize) -> &'t str {
        let mut open = Vec::new();
        for (kind, _, range) in &self.tokens {
            match kind {
                Kind::Open | Kind::OpenParen => open.push(range.start),
                Kind::Close | Kind::CloseParen
                    if let Some(start) = open.pop()
                        && (start..range.end).contains(&offset) =>
                {
                    return &self.text[start..range.end];
                }
                _ => {}
            }
        }
        &self.text[open.into_iter().rfind(|&start| start <= offset).unwrap_or(offset)..]
    }

    /// Every string that names a macro, an event or a file.
    pub fn names(&self) -> impl Iterator<Item = (&'t str, Range<usize>, Slot)> {
        let strings = self.tokens.iter().enumerate().filter(|(_, (kind, ..))| *kind == Kind::String);
        strings
            .map(|(index, (kind, text, range))| (*text, range.clone(), self.slot(index, *kind)))
            .filter(|(.., slot)| *slot != Slot::Other)
    }

    fn slot(&self, index: usize, kind: Kind) -> Slot {
        // The words back to the last bracket. No list of arguments is longer.
        let before = &self.tokens[index.saturating_sub(24)..index];
        let start = before.iter().rposition(|(kind, ..)| !matches!(kind, Kind::Word | Kind::String));
        let opener = start.map(|start| before[start].0);
        let words: Vec<_> =
            before[start.map_or(0, |start| start + 1)..].iter().map(|(_, text, _)| text.to_lowercase()).collect();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        match (opener, &words[..], kind) {
            (Some(Kind::OpenParen), [], Kind::String) => Slot::Macro { is_defined: false },
            (Some(Kind::OpenParen), ["define"], _) => Slot::Macro { is_defined: true },
            (Some(Kind::OpenParen), ["include"], _) => Slot::Include,
            (Some(Kind::Open), ["on"], Kind::String) => Slot::OwnEvent { is_defined: true },
            (Some(Kind::Open), ["on" | "call" | "call_synced" | "raise"], Kind::Word) => Slot::Event,
            (Some(Kind::Open), ["call" | "call_synced" | "raise"] | ["delay_effect" | "effects", ..], Kind::String) => {
                Slot::OwnEvent { is_defined: false }
            }
            (Some(Kind::Open), [head, ..], Kind::String) if head.starts_with("health_damage") => {
                Slot::OwnEvent { is_defined: false }
            }
            (Some(Kind::Open), [], Kind::Word) => Slot::Head,
            (
                _,
                [.., "if" | "else" | "not"] | ["expect" | "until", _] | ["outcome", _, _] | ["measure", _, _, _],
                Kind::Word,
            ) => Slot::Condition,
            _ => Slot::Other,
        }
    }

    /// Patterns with their handlers, macros, kinds and the like.
    pub fn outline(&self) -> Vec<DocumentSymbol> {
        // Each open bracket, with the symbols found within it.
        let mut open = vec![(0, Vec::new())];
        let close = |open: &mut Vec<(usize, Vec<DocumentSymbol>)>, end: usize| {
            let Some((start, children)) = (open.len() > 1).then(|| open.pop()).flatten() else { return };
            let symbols = match self.heading(start).filter(|_| open.len() < 32) {
                Some((name, kind, title)) => {
                    vec![self.symbol(name, kind, self.tokens[start].2.start..end, title, children)]
                }
                None => children,
            };
            open.last_mut().expect("the file itself stays").1.extend(symbols);
        };
        for (index, (kind, _, range)) in self.tokens.iter().enumerate() {
            match kind {
                Kind::Open | Kind::OpenParen => open.push((index, Vec::new())),
                Kind::Close | Kind::CloseParen => close(&mut open, range.end),
                _ => {}
            }
        }
        while open.len() > 1 {
            close(&mut open, self.text.len());
        }
        open.remove(0).1
    }

    /// Of the block that opens at that token: its name, its sort, and where its name stands.
    fn heading(&self, opener: usize) -> Option<(String, SymbolKind, Range<usize>)> {
        let after = &self.tokens[opener + 1..];
        let words =
            &after[..after.iter().take(6).take_while(|(kind, ..)| matches!(kind, Kind::Word | Kind::String)).count()];
        let (is_form, opens_block) = (
            self.tokens[opener].0 == Kind::OpenParen,
            after.get(words.len()).is_some_and(|(kind, ..)| *kind != Kind::Close),
        );
        let (words, kind) = match (words, &*words.first()?.1.to_lowercase()) {
            ([_, _, ..], "define") if is_form => (&words[1..2], SymbolKind::FUNCTION),
            _ if is_form => return None,
            ([(Kind::String, ..)], _) if opens_block => (words, SymbolKind::CLASS),
            ([_, _, ..], "on") => (words, SymbolKind::EVENT),
            ([_, _, ..], "at" | "every") => (&words[..2], SymbolKind::EVENT),
            (
                [_, (Kind::String, ..), ..],
                "entity" | "round" | "class" | "layer" | "place" | "trigger" | "mover" | "outcome" | "measure",
            ) => (&words[..2], SymbolKind::STRUCT),
            _ => return None,
        };
        let title = words[0].2.start..words[words.len() - 1].2.end;
        let name = if let [(_, only, _)] = words { only } else { &self.text[title.clone()] };
        (!name.trim().is_empty()).then(|| (name.to_owned(), kind, title))
    }

    #[expect(deprecated, reason = "the field has to be given")]
    fn symbol(
        &self,
        name: String,
        kind: SymbolKind,
        whole: Range<usize>,
        title: Range<usize>,
        children: Vec<DocumentSymbol>,
    ) -> DocumentSymbol {
        let (range, selection_range) = (self.range(&whole), self.range(&title));
        DocumentSymbol {
            name,
            detail: None,
            kind,
            tags: None,
            deprecated: None,
            range,
            selection_range,
            children: Some(children),
        }
    }
}
