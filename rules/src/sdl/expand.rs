//! The preprocessor: `define`, calls, `include`, `mod` and arithmetic.
//!
//! It works on tokens, before there is a tree, because a macro's body may be any fragment: an
//! `else` branch, a condition, even half a block.

use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHasher};

use super::braces;
use super::call::{Arguments, closing, evaluate, is_arithmetic, starts_call};
use super::forecast::Forecast;
use super::lexer::{Kind, Problem, Token, lex, report_odd_characters};
use super::problems::Problems;
use super::reader::{Override, Reader};
use super::recipe::{Call, Definition};
use super::tree::{Item, Tree};
use crate::source::{Diagnostics, Expansion, File, FileError, Place, Sources, Span, did_you_mean};

/// Includes and calls inside each other. Real mods reach 11.
const MAX_CALL_DEPTH: usize = 100;
/// Blocks inside each other. Real mods reach 36.
const MAX_NESTING: usize = 200;
/// Tokens that one root file may expand to. Real mods reach 2 million.
const MAX_TOKENS: usize = 30_000_000;
/// Tokens that the arguments of one call may add to its macro's body.
const MAX_GROWTH: usize = 1_000_000;
/// The size is first forecast after this many tokens, and then each time that they have doubled.
const FIRST_FORECAST: usize = 50_000;
const MAX_TEXT: usize = 128 << 20;
const MAX_PROBLEMS: usize = 100_000;
/// How many lost braces of one file are looked for.
const MAX_MENDS: usize = 8;

/// Why expansion can't go on where it is.
enum Stop {
    /// Unwinds to the outermost call, and goes on after it.
    Loop,
    TooLarge,
}

#[derive(Clone, Copy, PartialEq)]
enum Frame {
    Include(usize),
    /// Its name, and the index of its definition.
    Macro([u32; 2], u32),
}

pub(super) struct Expander<'r> {
    reader: &'r Reader,
    sources: Sources,
    files: Vec<(File, Rc<[Token]>)>,
    /// Each with the index of its definition.
    macros: FxHashMap<Box<str>, (Rc<[Token]>, u32)>,
    stack: Vec<Frame>,
    items: Vec<Item>,
    open_blocks: Vec<usize>,
    stray_close: Option<Span>,
    tokens_left: usize,
    next_forecast: usize,
    problems: Problems,
    definitions: Vec<Definition>,
    calls: Vec<Call>,
    overridden: Vec<(usize, Span)>,
}

impl<'r> Expander<'r> {
    pub fn new(reader: &'r Reader) -> Self {
        Self {
            reader,
            sources: Sources::default(),
            files: Vec::new(),
            macros: FxHashMap::default(),
            stack: Vec::new(),
            items: Vec::new(),
            open_blocks: Vec::new(),
            stray_close: None,
            tokens_left: MAX_TOKENS,
            next_forecast: FIRST_FORECAST,
            problems: Problems::default(),
            definitions: Vec::new(),
            calls: Vec::new(),
            overridden: Vec::new(),
        }
    }

    pub fn load(&mut self, file: &File) -> Result<usize, FileError> {
        match self.files.iter().position(|(known, _)| known == file) {
            Some(index) => Ok(index),
            None if self.sources.text.len() > MAX_TEXT => {
                let cause = crate::source::too_large(format!(
                    "the files before it are more than {} MB of text",
                    MAX_TEXT >> 20
                ));
                Err(FileError { name: file.name(&self.reader.resources), cause })
            }
            None => Ok(self.add_file(file, &file.text(&self.reader.resources)?)),
        }
    }

    pub fn add_file(&mut self, file: &File, text: &str) -> usize {
        let range = self.sources.add_file(file.clone(), file.name(&self.reader.resources), text);
        let mut tokens = Vec::with_capacity(text.len() / 6);
        lex(&self.sources.text, range, &mut tokens, &mut self.problems.list);
        if !text.is_ascii() {
            report_odd_characters(&mut tokens, &mut self.sources, &mut self.problems.list);
        }
        self.files.push((file.clone(), tokens.into()));
        self.files.len() - 1
    }

    pub fn finish(mut self, roots: &[usize], diagnostics: &mut Diagnostics) -> Tree {
        // A file may rightly open a block that another closes, so files are suspected of a lost
        // brace only when the whole doesn't balance.
        if self.expand_roots(roots).is_ok() && self.imbalance().is_some() && self.mend_files() {
            self.expand_roots(roots).ok();
        }
        if self.tokens_left > 0 {
            let imbalance = self.imbalance();
            self.problems.list.extend(imbalance);
        } else {
            // Whoever read half a tree would only find faults that aren't there.
            self.items = Vec::new();
            self.calls = Vec::new();
            self.open_blocks.clear();
        }
        for block in self.open_blocks {
            self.items[block].end = self.items.len() as u32;
        }
        let sources = Arc::new(self.sources);
        let (errors, gaps) = self.problems.finish(&sources, &self.items, diagnostics);
        let tree = Tree { sources, items: self.items, errors, gaps, definitions: self.definitions, calls: self.calls };
        let place = |span| Place { sources: tree.sources.clone(), span };
        for (index, span) in self.overridden {
            self.reader.overrides[index].sightings().replaced.push(place(span));
        }
        for unused in self.reader.overrides.iter().filter(|o| o.sightings().replaced.is_empty()) {
            unused.sightings().alternatives.extend(self.macros.keys().map(|name| name.to_string()));
        }
        tree
    }

    fn expand_roots(&mut self, roots: &[usize]) -> Result<(), Stop> {
        self.items.clear();
        self.open_blocks.clear();
        self.macros.clear();
        self.overridden.clear();
        self.stray_close = None;
        self.calls.clear();
        self.problems.forget_gaps();
        for &root in roots {
            self.stack = vec![Frame::Include(root)];
            let expanded = self.expand(&self.files[root].1.clone(), root);
            expanded.inspect_err(|_| self.tokens_left = 0)?;
        }
        Ok(())
    }

    fn imbalance(&self) -> Option<Problem> {
        match (self.stray_close, self.open_blocks.last()) {
            (Some(span), _) => Some(Problem::new(span, "lost-brace", "this `}` closes nothing")),
            (_, Some(&block)) => Some(Problem::new(self.items[block].span, "lost-brace", "this block is never closed")),
            _ => None,
        }
    }

    fn mend_files(&mut self) -> bool {
        let before = self.problems.list.len();
        for (_, tokens) in &mut self.files {
            let mut mended = tokens.to_vec();
            self.problems
                .list
                .extend(std::iter::from_fn(|| braces::mend(&mut mended, &self.sources.text)).take(MAX_MENDS));
            *tokens = mended.into();
        }
        self.problems.list.len() > before
    }

    fn expand(&mut self, mut tokens: &[Token], file: usize) -> Result<(), Stop> {
        while let Some(token) = tokens.first() {
            let mut length = 1;
            match token.kind {
                // Published mods have them, and the games don't mind.
                Kind::CloseParen => {}
                Kind::OpenParen => match closing(tokens, Kind::OpenParen, Kind::CloseParen) {
                    Some(close) => {
                        length = close + 1;
                        self.guarded_form(&tokens[..length], file)?;
                    }
                    None => length = self.unclosed_form(tokens)?,
                },
                _ => self.emit(token)?,
            }
            tokens = &tokens[length..];
        }
        Ok(())
    }

    fn emit(&mut self, token: &Token) -> Result<(), Stop> {
        if token.kind == Kind::Close {
            match self.open_blocks.pop() {
                Some(block) => self.items[block].end = self.items.len() as u32,
                None => self.stray_close = self.stray_close.or(Some(token.span)),
            }
            return Ok(());
        }
        if token.kind == Kind::Open {
            if self.open_blocks.len() == MAX_NESTING {
                return Err(self.too_large(token.span, format!("blocks are nested more than {MAX_NESTING} deep")));
            }
            self.open_blocks.push(self.items.len());
        }
        self.items.push(Item::new(token, self.items.len()));
        Ok(())
    }

    /// Reports a `(` without a `)`, and says how many tokens to skip.
    fn unclosed_form(&mut self, tokens: &[Token]) -> Result<usize, Stop> {
        self.problems.push(Problem::new(tokens[0].span, "lost-bracket", "this `(` is never closed"));
        self.spend(tokens.len(), tokens[0].span)?;
        let mut depth = 0;
        let enclosing_end = tokens.iter().position(|token| {
            depth += isize::from(token.kind == Kind::Open) - isize::from(token.kind == Kind::Close);
            depth < 0
        });
        Ok(enclosing_end.unwrap_or(tokens.len()))
    }

    /// Expands a form. A loop in it costs only that form.
    fn guarded_form(&mut self, form: &[Token], file: usize) -> Result<(), Stop> {
        let (items, open_blocks, depth) = (self.items.len(), self.open_blocks.len(), self.stack.len());
        match self.form(form, file) {
            Err(Stop::Loop) if self.stack[..depth].iter().all(|frame| matches!(frame, Frame::Include(_))) => {
                self.items.truncate(items);
                self.open_blocks.truncate(open_blocks);
                self.stack.truncate(depth);
                Ok(())
            }
            result => result,
        }
    }

    fn form(&mut self, form: &[Token], file: usize) -> Result<(), Stop> {
        if is_arithmetic(form, &self.sources.text) {
            return self.arithmetic(form, file);
        }
        let is = |token: &Token, word| token.is_word(word, &self.sources.text);
        let is_name = |token: &Token| matches!(token.kind, Kind::String | Kind::Word);
        match &form[1..form.len() - 1] {
            [name, rest @ ..] if name.kind == Kind::String => self.call(name, rest, file),
            [head, name, body @ ..] if is(head, "define") && is_name(name) => {
                self.define(name, body);
                Ok(())
            }
            [head, path, rest @ ..] if is(head, "include") && path.kind == Kind::String => {
                self.include(path, rest, file)
            }
            [head, not, name, body @ ..] if is(head, "mod") && is(not, "not") => self.feature(name, false, body, file),
            [head, name, body @ ..] if is(head, "mod") && is_name(name) => self.feature(name, true, body, file),
            _ => {
                let (head, first) = (form[1].text(&self.sources.text), self.problems.list.len());
                let help = did_you_mean(head, ["define", "include", "mod"].into_iter().filter(|word| *word != head))
                    .unwrap_or_else(|| {
                        r#"write `(define "name" ...)`, `("name" ...)`, `(include "file")` or `(mod "name" ...)`"#
                            .into()
                    });
                self.problems
                    .push(Problem::new(form[1].span, "bad-form", format!("`({head}` starts no known form")).help(help));
                self.problems.confine(first, self.block());
                Ok(())
            }
        }
    }

    fn arithmetic(&mut self, form: &[Token], file: usize) -> Result<(), Stop> {
        let gaps = self.problems.len();
        let operands = self.expand_operands(form, file)?;
        let first = self.problems.list.len();
        let lacks_operand = self.problems.len() > gaps;
        let number = evaluate(&operands, &mut self.sources, &mut self.problems.list);
        if lacks_operand {
            self.problems.list.truncate(first);
        }
        self.problems.confine(first, self.block());
        self.emit(&number)
    }

    /// An arithmetic form with what its calls come to in their place.
    fn expand_operands(&mut self, mut rest: &[Token], file: usize) -> Result<Vec<Token>, Stop> {
        let mut tokens = Vec::with_capacity(rest.len());
        while let Some(first) = rest.first() {
            let close = starts_call(rest).then(|| closing(rest, Kind::OpenParen, Kind::CloseParen)).flatten();
            if let Some(close) = close {
                let (start, open_blocks) = (self.items.len(), self.open_blocks.clone());
                self.form(&rest[..=close], file)?;
                // A block is no number, so it is refused like any other word.
                self.open_blocks = open_blocks;
                let words = self.items.drain(start..);
                tokens.extend(words.map(|item| Token { kind: Kind::Word, text: item.text, span: item.span, ..*first }));
            } else {
                tokens.push(*first);
            }
            rest = &rest[close.unwrap_or(0) + 1..];
        }
        Ok(tokens)
    }

    fn define(&mut self, name: &Token, body: &[Token]) {
        let text: Box<str> = name.text(&self.sources.text).into();
        let end = body
            .iter()
            .filter(|token| token.span.via == name.span.via)
            .fold(name.span.end, |end, token| end.max(token.span.end));
        let mut body: Rc<[Token]> = body.into();
        for (index, change) in self.reader.overrides.iter().enumerate() {
            if change.argument.is_none() && *change.macro_name == *text {
                body = self.lex_override(change, name.span).into();
                self.overridden.push((index, name.span));
            }
        }
        let mut hasher = FxHasher::default();
        body.iter().for_each(|token| token.text(&self.sources.text).hash(&mut hasher));
        self.macros.insert(text, (body, self.definitions.len() as u32));
        self.definitions.push(Definition { name: name.text, span: Span { end, ..name.span }, hash: hasher.finish() });
    }

    fn lex_override(&mut self, change: &Override, span: Span) -> Vec<Token> {
        let (range, mut tokens) = (self.sources.add_text(&change.value), Vec::new());
        lex(&self.sources.text, range, &mut tokens, &mut Vec::new());
        tokens.iter().map(|token| Token { span, ..*token }).collect()
    }

    fn call(&mut self, name: &Token, rest: &[Token], file: usize) -> Result<(), Stop> {
        let text = name.text(&self.sources.text);
        let Some((body, definition)) = self.macros.get(text).cloned() else {
            self.problems.unknown_macro(name, text, self.block(), || did_you_mean(text, self.macros.keys()));
            return Ok(());
        };
        self.calls.push(Call { position: self.items.len() as u32, block: self.block(), definition });
        let mut arguments = self.arguments(rest);
        for (index, change) in self.reader.overrides.iter().enumerate() {
            if let Some(argument) =
                change.argument.as_ref().filter(|_| change.macro_name == name.text(&self.sources.text))
            {
                if arguments.replace(argument, &self.lex_override(change, name.span)) {
                    self.overridden.push((index, name.span));
                } else {
                    let others = arguments.names().map(|other| format!("{}:{other}", change.macro_name));
                    change.sightings().alternatives.extend(others);
                }
            }
        }
        self.enter(Frame::Macro(name.text, definition), name, &body, &arguments, file)
    }

    /// The innermost block that is open.
    fn block(&self) -> Option<u32> {
        self.open_blocks.last().map(|&block| block as u32)
    }

    fn arguments(&mut self, rest: &[Token]) -> Arguments {
        let first = self.problems.list.len();
        let arguments = Arguments::read(rest, &mut self.sources, &mut self.problems.list);
        self.problems.confine(first, self.block());
        arguments
    }

    fn include(&mut self, path: &Token, rest: &[Token], from: usize) -> Result<(), Stop> {
        let wanted = self.files[from].0.sibling(path.text(&self.sources.text));
        let file = match self.load(&wanted) {
            Ok(file) => file,
            Err(error) => {
                self.problems.missing_include(path, path.text(&self.sources.text), self.block(), error);
                return Ok(());
            }
        };
        let arguments = self.arguments(rest);
        // With arguments, a file may include itself to some purpose; the depth limit sees to that.
        if rest.is_empty() && self.stack.contains(&Frame::Include(file)) {
            return Err(self.endless(Frame::Include(file), path.span));
        }
        self.enter(Frame::Include(file), path, &self.files[file].1.clone(), &arguments, file)
    }

    fn feature(&mut self, name: &Token, wanted: bool, body: &[Token], file: usize) -> Result<(), Stop> {
        let is_on = self.reader.features.iter().any(|f| f.eq_ignore_ascii_case(name.text(&self.sources.text)));
        if is_on != wanted {
            return Ok(());
        }
        self.spend(body.len(), name.span)?;
        if self.stack.len() > MAX_CALL_DEPTH {
            return Err(self.too_large(name.span, format!("forms are nested more than {MAX_CALL_DEPTH} deep")));
        }
        // It counts as one more level of whatever it stands in.
        self.stack.extend(self.stack.last().copied());
        self.expand(body, file)?;
        self.stack.pop();
        Ok(())
    }

    fn enter(
        &mut self,
        frame: Frame,
        name: &Token,
        body: &[Token],
        arguments: &Arguments,
        file: usize,
    ) -> Result<(), Stop> {
        // A macro may rightly be passed to itself as an argument, so only depth proves a loop.
        if self.stack.len() > MAX_CALL_DEPTH {
            return Err(self.endless(frame, name.span));
        }
        if arguments.growth(body, &self.sources.text) > MAX_GROWTH {
            return Err(self.too_large(name.span, format!("this call's arguments paste more than {MAX_GROWTH} tokens")));
        }
        if self.is_bound_to_pass_limit(file) {
            self.tokens_left = 0;
        }
        let definition = if let Frame::Macro(_, definition) = frame { Some(definition) } else { None };
        let via = self.sources.add_expansion(Expansion { call: name.span, definition });
        let filled = arguments.fill(body, via, &mut self.sources, MAX_TOKENS);
        self.spend(filled.as_ref().map_or(usize::MAX, |tokens| tokens.len() + 1), name.span)?;
        self.stack.push(frame);
        self.expand(&filled.unwrap_or_default(), file)?;
        self.stack.pop();
        Ok(())
    }

    fn is_bound_to_pass_limit(&mut self, file: usize) -> bool {
        if MAX_TOKENS - self.tokens_left < self.next_forecast {
            return false;
        }
        self.next_forecast *= 2;
        let source = &self.sources.text;
        let mut forecast = Forecast { source, macros: &self.macros, files: &self.files, known: FxHashMap::default() };
        self.stack.iter().rev().any(|frame| {
            let (body, file) = match *frame {
                Frame::Include(file) => (Some(&self.files[file].1), file),
                Frame::Macro([start, end], _) => {
                    (self.macros.get(&source[start as usize..end as usize]).map(|(body, _)| body), file)
                }
            };
            body.is_some_and(|body| forecast.least_size(body, file, 0) > MAX_TOKENS)
        })
    }

    fn spend(&mut self, tokens: usize, span: Span) -> Result<(), Stop> {
        self.tokens_left = self.tokens_left.saturating_sub(tokens);
        match self.tokens_left {
            _ if self.problems.len() > MAX_PROBLEMS => Err(self.too_large(span, "too many errors to read on".into())),
            0 => Err(self.too_large(span, format!("the macros expand to more than {MAX_TOKENS} tokens"))),
            _ => Ok(()),
        }
    }

    fn too_large(&mut self, span: Span, message: String) -> Stop {
        self.problems.push(Problem::new(span, "limit", message));
        Stop::TooLarge
    }

    fn endless(&mut self, next: Frame, span: Span) -> Stop {
        let name = |frame: &Frame| match *frame {
            Frame::Include(file) => self.files[file].0.name(&self.reader.resources),
            Frame::Macro([start, end], _) => format!("\"{}\"", &self.sources.text[start as usize..end as usize]),
        };
        let mut names: Vec<_> = self.stack.iter().map(name).collect();
        names.dedup();
        let Some(start) = names.iter().rposition(|earlier| *earlier == name(&next)) else {
            return self.too_large(span, format!("macros and includes are nested more than {MAX_CALL_DEPTH} deep"));
        };
        let what = if matches!(next, Frame::Include(_)) { "this file includes" } else { "this macro calls" };
        let message = format!("{what} itself in an endless loop: {} -> {}", names[start..].join(" -> "), name(&next));
        self.problems.push(Problem::new(span, "endless-loop", message));
        Stop::Loop
    }
}
