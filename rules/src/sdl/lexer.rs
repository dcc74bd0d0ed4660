//! Text to tokens.

use std::ops::Range;

use crate::source::{Diagnostic, Sources, Span, as_seen, invisible_name, odd_character};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Open,
    Close,
    OpenParen,
    CloseParen,
    /// Any bare run of characters, numbers too: `01` and `20mm` must keep their spelling.
    Word,
    String,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    /// No white space stands before it, which is what tells `key(value)` from `word (call)`.
    pub glued: bool,
    /// It holds a `%`, so a macro call may have to fill it in.
    pub has_placeholder: bool,
    /// Its text, without quotes. Pasted text lies outside the span.
    pub text: [u32; 2],
    pub span: Span,
}

impl Token {
    pub fn text<'s>(&self, source: &'s str) -> &'s str {
        &source[self.text[0] as usize..self.text[1] as usize]
    }

    pub fn is_word(&self, word: &str, source: &str) -> bool {
        self.kind == Kind::Word && self.text(source).eq_ignore_ascii_case(word)
    }
}

/// A fault found before there are any [`Place`](crate::source::Place)s to point with.
pub(super) struct Problem {
    pub span: Span,
    pub diagnostic: Diagnostic,
}

impl Problem {
    pub fn new(span: Span, code: &'static str, message: impl Into<String>) -> Self {
        Self { span, diagnostic: Diagnostic::error(code, message) }
    }

    pub fn help(self, help: impl Into<Option<String>>) -> Self {
        Self { diagnostic: self.diagnostic.help(help), ..self }
    }

    pub fn demoted(self) -> Self {
        Self { diagnostic: self.diagnostic.demoted(), ..self }
    }
}

/// Appends the tokens of `source[range]`, leaving out comments and `{## }` blocks.
pub(super) fn lex(source: &str, range: Range<usize>, tokens: &mut Vec<Token>, problems: &mut Vec<Problem>) {
    let mut lexer = Lexer { source: &source[..range.end], at: range.start };
    while let Some((token, is_whole)) = lexer.next() {
        if token.kind == Kind::Open && lexer.rest().starts_with("##") {
            if !lexer.skip_block() {
                problems.push(Problem::new(token.span, "lost-brace", "this `{##` block is never closed"));
            }
            continue;
        }
        if !is_whole {
            problems.push(Problem::new(token.span, "lost-quote", "this string isn't closed on its line"));
        }
        tokens.push(token);
    }
}

/// Reports the characters in a file's tokens that aren't what they seem. A number is then read as its author saw it,
/// so that it draws no second error.
pub(super) fn report_odd_characters(tokens: &mut [Token], sources: &mut Sources, problems: &mut Vec<Problem>) {
    let mut word_end = None;
    for token in tokens {
        let (text, start) = (token.text(&sources.text), token.span.start);
        let is_word = token.kind == Kind::Word;
        // Some marks count as white space, which matters only where they split a word.
        let gap = word_end.filter(|_| is_word).map_or("", |end: u32| &sources.text[end as usize..start as usize]);
        word_end = is_word.then_some(token.span.end);
        if let Some(odd) = odd_character(gap).filter(|_| as_seen(gap).is_empty()) {
            problems.push(
                Problem::new(token.span, "odd-character", format!("this word is split in two by {odd}")).demoted(),
            );
        }
        let Some(odd) = odd_character(text) else { continue };
        let seen = as_seen(text);
        let problem = Problem::new(token.span, "odd-character", format!("`{seen}` is written with {odd}"));
        if is_word && (parse_number(&seen).is_some() || seen == "-") {
            let range = sources.add_text(&seen);
            token.text = [range.start as u32, range.end as u32];
            problems.push(problem);
        } else if is_word || !text.starts_with(char::is_alphanumeric) || text.contains(|c| invisible_name(c).is_some())
        {
            problems.push(problem.demoted());
        }
    }
}

/// For an editor: each token's kind, its text without quotes, and where it stands with them.
pub fn scan(source: &str) -> Vec<(Kind, &str, Range<usize>)> {
    let mut tokens = Vec::new();
    lex(source, 0..source.len(), &mut tokens, &mut Vec::new());
    tokens
        .iter()
        .map(|token| (token.kind, token.text(source), token.span.start as usize..token.span.end as usize))
        .collect()
}

struct Lexer<'s> {
    source: &'s str,
    at: usize,
}

impl<'s> Lexer<'s> {
    fn rest(&self) -> &'s str {
        &self.source[self.at..]
    }

    fn skip_while(&mut self, wanted: impl Fn(char) -> bool) {
        self.at += self.rest().find(|c| !wanted(c)).unwrap_or(self.rest().len());
    }

    /// The next token, and whether it is whole.
    fn next(&mut self) -> Option<(Token, bool)> {
        let previous_end = self.at;
        self.skip_while(is_space);
        while self.rest().starts_with(';') {
            self.skip_while(|c| c != '\n');
            self.skip_while(is_space);
        }
        let start = self.at;
        let first = self.rest().chars().next()?;
        self.at += first.len_utf8();
        let (kind, text, is_whole) = match first {
            '{' => (Kind::Open, start..self.at, true),
            '}' => (Kind::Close, start..self.at, true),
            '(' => (Kind::OpenParen, start..self.at, true),
            ')' => (Kind::CloseParen, start..self.at, true),
            _ if is_quote(first) => {
                let (text, is_closed) = self.string(first != '"');
                (Kind::String, text, is_closed)
            }
            _ => {
                self.skip_while(|c| !is_space(c) && !is_quote(c) && !matches!(c, '{' | '}' | '(' | ')' | ';'));
                (Kind::Word, start..self.at, true)
            }
        };
        let token = Token {
            kind,
            glued: start == previous_end,
            has_placeholder: self.source[text.clone()].contains('%'),
            text: [text.start as u32, text.end as u32],
            span: Span { start: start as u32, end: self.at as u32, via: 0 },
        };
        Some((token, is_whole))
    }

    /// Reads past the closing quote. A backslash escapes nothing: real files use it in paths.
    fn string(&mut self, opened_curly: bool) -> (Range<usize>, bool) {
        let start = self.at;
        let closing = |accepts: fn(char) -> bool| {
            self.rest().char_indices().find(|&(_, c)| c == '\n' || accepts(c)).filter(|&(_, c)| c != '\n')
        };
        let straight = if opened_curly { None } else { closing(|c| c == '"') };
        match straight.or_else(|| closing(is_quote)) {
            Some((length, quote)) => {
                self.at += length + quote.len_utf8();
                (start..start + length, true)
            }
            None => {
                // Leave the braces to be counted, so that one lost quote is one error.
                self.skip_while(|c| !matches!(c, '\n' | '{' | '}' | ')'));
                (start..self.at, false)
            }
        }
    }

    fn skip_block(&mut self) -> bool {
        let mut depth = 1_usize;
        while let Some((token, _)) = self.next() {
            match token.kind {
                Kind::Open => depth += 1,
                Kind::Close if depth == 1 => return true,
                Kind::Close => depth -= 1,
                _ => {}
            }
        }
        false
    }
}

/// Beside white space: `=`, which the games skip, and the invisible marks that editors leave.
fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '=' | '\0' | '\u{1a}' | '\u{200b}' | '\u{feff}')
}

fn is_quote(c: char) -> bool {
    matches!(c, '"' | '“' | '”' | '„')
}

/// Reads a number that may have a decimal comma, as the German games' formats allow.
pub fn parse_german_number(text: &str) -> Option<f64> {
    parse_number(text).or_else(|| parse_number(&crate::source::with_decimal_point(text)?))
}

/// Reads a finite decimal or hexadecimal number.
pub fn parse_number(text: &str) -> Option<f64> {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    if !digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return None;
    }
    let value = match digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X")) {
        Some(hex) => f64::from(u32::from_str_radix(hex, 16).ok()?),
        None => digits.parse().ok()?,
    };
    let signed = if text.starts_with('-') { -value } else { value };
    (signed as f32).is_finite().then_some(signed)
}
