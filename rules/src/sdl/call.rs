//! The arguments of a macro call or include, and pasting them into a body.

use std::borrow::Cow;
use std::ops::Range;

use super::lexer::{Kind, Problem, Token, lex, parse_number};
use crate::source::{Sources, Span};

/// Real arithmetic nests three or four deep.
const MAX_ARITHMETIC_DEPTH: usize = 64;

/// What each `%name` stands for in one call.
#[derive(Default)]
pub(super) struct Arguments {
    values: Vec<(Cow<'static, str>, Range<usize>)>,
    tokens: Vec<Token>,
}

impl Arguments {
    /// Reads `args a b c`, or `key(value) key(value)`.
    pub fn read(mut rest: &[Token], sources: &mut Sources, problems: &mut Vec<Problem>) -> Self {
        let mut arguments = Self::default();
        let is_named = |rest: &[Token]| matches!(rest, [key, open, ..] if key.kind == Kind::Word && open.kind == Kind::OpenParen && open.glued);
        if rest.first().is_some_and(|first| first.is_word("args", &sources.text)) && !is_named(rest) {
            rest = &rest[1..];
            while !rest.is_empty() {
                let (value, after) = rest.split_at(positional_length(rest, &sources.text));
                arguments.push(position_name(arguments.values.len()), value, sources, problems);
                rest = after;
            }
        }
        while let [key, after @ ..] = rest {
            let has_value = key.kind == Kind::Word && after.first().is_some_and(|t| t.kind == Kind::OpenParen);
            let Some(close) = has_value.then(|| closing(after, Kind::OpenParen, Kind::CloseParen)).flatten() else {
                let message = format!("`{}` is no argument of this call", key.text(&sources.text));
                let help = "write `(\"name\" args a b)` or `(\"name\" key(value))`".to_owned();
                problems.push(Problem::new(key.span, "stray-argument", message).help(help).demoted());
                rest = after;
                continue;
            };
            let name = key.text(&sources.text).to_owned();
            if arguments.get(&name).is_none() {
                arguments.push(name.into(), &after[1..close], sources, problems);
            }
            rest = &after[close + 1..];
        }
        arguments
    }

    fn push(&mut self, name: Cow<'static, str>, value: &[Token], sources: &mut Sources, problems: &mut Vec<Problem>) {
        let start = self.tokens.len();
        // Worked out now, so that it can be pasted into a string. If it still holds a
        // placeholder or a call, it is worked out where it is pasted.
        let is_sum = is_arithmetic(value, &sources.text)
            && closing(value, Kind::OpenParen, Kind::CloseParen) == Some(value.len() - 1)
            && !value.iter().any(|token| token.has_placeholder)
            && !value.windows(2).any(starts_call);
        match is_sum {
            true => self.tokens.push(evaluate(value, sources, problems)),
            false => self.tokens.extend(value),
        }
        self.values.push((name, start..self.tokens.len()));
    }

    fn get(&self, name: &str) -> Option<&[Token]> {
        self.values.iter().find(|(own, _)| own == name).map(|(_, range)| &self.tokens[range.clone()])
    }

    /// Gives `name` another value, if the call has such an argument.
    pub fn replace(&mut self, name: &str, value: &[Token]) -> bool {
        let Some((_, range)) = self.values.iter_mut().find(|(own, _)| own == name) else { return false };
        *range = self.tokens.len()..self.tokens.len() + value.len();
        self.tokens.extend(value);
        true
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.values.iter().map(|(name, _)| name.as_ref())
    }

    /// The longest name that `text` starts with, and its value.
    fn at_start_of(&self, text: &str) -> Option<(usize, &[Token])> {
        let fitting = self.values.iter().filter(|(name, _)| text.starts_with(name.as_ref()));
        fitting.max_by_key(|(name, _)| name.len()).map(|(name, range)| (name.len(), &self.tokens[range.clone()]))
    }

    /// How many tokens the arguments add to `body`.
    pub fn growth(&self, body: &[Token], source: &str) -> usize {
        let placeholders = body.iter().filter(|token| token.has_placeholder);
        placeholders.filter_map(|token| self.get(token.text(source).strip_prefix('%')?)).map(<[Token]>::len).sum()
    }

    /// `body` with the placeholders filled. What it brings of its own is marked as come by `via`.
    /// Gives up once the text or the tokens have grown past `limit`.
    pub fn fill(&self, body: &[Token], via: u32, sources: &mut Sources, limit: usize) -> Option<Vec<Token>> {
        let mut filled = Vec::with_capacity(body.len() + self.tokens.len());
        let mut pasted = String::new();
        for token in body {
            let token = Token { span: Span { via, ..token.span }, ..*token };
            if !token.has_placeholder || self.values.is_empty() {
                filled.push(token);
                continue;
            }
            let first = filled.len();
            let text = token.text(&sources.text);
            match text.strip_prefix('%').and_then(|name| self.get(name)) {
                Some(value) if token.kind == Kind::Word => filled.extend(value),
                _ => {
                    self.paste(text, token.kind == Kind::Word, &sources.text, &mut pasted, limit)?;
                    let range = sources.add_text(&pasted);
                    if token.kind == Kind::String {
                        let text = [range.start as u32, range.end as u32];
                        filled.push(Token { text, has_placeholder: pasted.contains('%'), ..token });
                    } else {
                        lex(&sources.text, range, &mut filled, &mut Vec::new());
                        filled[first..].iter_mut().for_each(|part| part.span = token.span);
                    }
                }
            }
            if let Some(first) = filled.get_mut(first) {
                first.glued = token.glued;
            }
            if filled.len() > limit || sources.text.len() > 8 * limit {
                return None;
            }
        }
        Some(filled)
    }

    fn paste(&self, mut text: &str, keeps_quotes: bool, source: &str, out: &mut String, limit: usize) -> Option<()> {
        out.clear();
        while let Some((before, after)) = text.split_once('%') {
            out.push_str(before);
            let (length, value) = self.at_start_of(after).unwrap_or_else(|| {
                out.push('%');
                (0, &[])
            });
            for (index, token) in value.iter().enumerate() {
                let quote = if keeps_quotes && token.kind == Kind::String { "\"" } else { "" };
                let space = if index == 0 || token.glued { "" } else { " " };
                out.extend([space, quote, token.text(source), quote]);
                if out.len() > limit {
                    return None;
                }
            }
            text = &after[length..];
        }
        out.push_str(text);
        Some(())
    }
}

fn position_name(position: usize) -> Cow<'static, str> {
    "0123456789".get(position..=position).map_or_else(|| position.to_string().into(), Cow::Borrowed)
}

/// How many tokens the positional argument at the start of `rest` takes.
fn positional_length(rest: &[Token], source: &str) -> usize {
    let opens_form =
        |next: &Token| next.kind == Kind::String || ["include", "mod"].iter().any(|w| next.is_word(w, source));
    let close = match rest[0].kind {
        Kind::Open => closing(rest, Kind::Open, Kind::Close),
        // Any other bracket is an argument by itself: a large mod writes `args ( 4 80 )` and reads `%1 %2`.
        Kind::OpenParen if is_arithmetic(rest, source) || rest.get(1).is_some_and(opens_form) => {
            closing(rest, Kind::OpenParen, Kind::CloseParen)
        }
        _ => None,
    };
    close.unwrap_or(0) + 1
}

/// The index of the bracket that closes the one which `tokens` start with.
pub(super) fn closing(tokens: &[Token], open: Kind, close: Kind) -> Option<usize> {
    let mut depth = 0_isize;
    tokens.iter().position(|token| {
        depth += isize::from(token.kind == open) - isize::from(token.kind == close);
        depth == 0
    })
}

pub(super) fn starts_call(tokens: &[Token]) -> bool {
    matches!(tokens, [open, name, ..] if open.kind == Kind::OpenParen && name.kind == Kind::String)
}

pub(super) fn is_arithmetic(form: &[Token], source: &str) -> bool {
    matches!(form, [open, operator, ..]
        if open.kind == Kind::OpenParen && operator.kind == Kind::Word && matches!(operator.text(source), "+" | "-" | "*" | "/"))
}

/// The number that an arithmetic form comes to; 1 in place of a faulty one.
pub(super) fn evaluate(form: &[Token], sources: &mut Sources, problems: &mut Vec<Problem>) -> Token {
    let value = calculate(form, &sources.text, 0).unwrap_or_else(|problem| {
        problems.push(problem);
        1.0
    });
    let range = sources.add_text(&(value as f32).to_string());
    Token { kind: Kind::Word, text: [range.start as u32, range.end as u32], ..form[0] }
}

fn calculate(form: &[Token], source: &str, depth: usize) -> Result<f64, Problem> {
    let operator = &form[1];
    let fault = |token: &Token, message: &str| Problem::new(token.span, "bad-arithmetic", message);
    if depth > MAX_ARITHMETIC_DEPTH {
        return Err(fault(operator, "this arithmetic is nested too deeply"));
    }
    let (mut rest, mut result) = (&form[2..form.len() - 1], None);
    while let Some(first) = rest.first() {
        let nested = is_arithmetic(rest, source).then(|| closing(rest, Kind::OpenParen, Kind::CloseParen)).flatten();
        let operand = match nested {
            Some(close) => calculate(&rest[..=close], source, depth + 1)?,
            None => parse_number(first.text(source))
                .ok_or_else(|| fault(first, &format!("expected a number, found `{}`", first.text(source))))?,
        };
        result = Some(match (result, operator.text(source)) {
            (None, _) => operand,
            (Some(left), "+") => left + operand,
            (Some(left), "-") => left - operand,
            (Some(left), "*") => left * operand,
            (Some(_), _) if operand == 0.0 => return Err(fault(first, "this divides by zero")),
            (Some(left), _) => left / operand,
        });
        rest = &rest[nested.unwrap_or(0) + 1..];
    }
    let result = result.ok_or_else(|| fault(operator, "this has nothing to work on"))?;
    if (result as f32).is_finite() { Ok(result) } else { Err(fault(operator, "the result is too large")) }
}
