//! Errors and warnings, and how they are shown.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use rustc_hash::FxHashSet;

use super::{FileError, Place};

/// A long chain of calls shows this many from its inner end, and its outermost.
const CHAIN_SHOWN: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Warning,
    Error,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// One fault in a user's input.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    /// A stable name for this kind of fault.
    pub code: &'static str,
    pub message: String,
    pub help: Option<String>,
    pub place: Option<Place>,
}

impl Diagnostic {
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, code, message: message.into(), help: None, place: None }
    }

    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self::error(code, message).demoted()
    }

    pub fn at(self, place: impl Into<Option<Place>>) -> Self {
        Self { place: place.into(), ..self }
    }

    pub fn help(self, help: impl Into<Option<String>>) -> Self {
        Self { help: help.into(), ..self }
    }

    /// The same as a warning, for a fault that can be worked round.
    pub fn demoted(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The message with its source line, a caret, and the calls that led there.
    pub fn render(&self, coloured: bool) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(printable(&self.message)).id(self.code));
        if let Some(place) = &self.place {
            let (line, marked) = place.in_line();
            let snippet = Snippet::source(line).line_start(place.line()).path(printable(place.file()));
            group = group.element(snippet.annotation(AnnotationKind::Primary.span(marked)));
            let depth = place.chain().count();
            for (index, (call, is_include)) in place.chain().enumerate() {
                if index < CHAIN_SHOWN || index + 1 == depth {
                    let note = match is_include {
                        true => format!("included from {call}"),
                        false => format!("in macro {}, called at {call}", call.text()),
                    };
                    group = group.element(Level::NOTE.message(printable(&note)));
                }
            }
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(printable(help)));
        }
        let renderer = if coloured { Renderer::styled() } else { Renderer::plain() };
        // It defuses the source line's own control codes only up to 127.
        renderer.render(&[group]).replace(|c| ('\u{80}'..='\u{9f}').contains(&c), "\u{fffd}")
    }
}

impl From<FileError> for Diagnostic {
    fn from(error: FileError) -> Self {
        Self::error(error.code(), error.to_string())
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

/// Diagnostics in the order found. A fault in a macro is kept once, however often it is expanded.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    seen: FxHashSet<String>,
    errors: usize,
}

impl Diagnostics {
    pub fn push(&mut self, mut diagnostic: Diagnostic) {
        if let Some(hint) = diagnostic.place.as_ref().and_then(|place| decimal_comma(place.text())) {
            diagnostic.help = Some(hint);
        }
        if self.seen.insert(format!("{:?}{:?}{}", diagnostic.severity, diagnostic.place, diagnostic.message)) {
            self.errors += usize::from(diagnostic.is_error());
            self.list.push(diagnostic);
        }
    }

    /// The value of `result`, or its fault noted here.
    pub fn accept<T>(&mut self, result: Result<T, impl Into<Diagnostic>>) -> Option<T> {
        result.map_err(|fault| self.push(fault.into())).ok()
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub fn as_slice(&self) -> &[Diagnostic] {
        &self.list
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.list.into_iter()
    }
}

/// Says so, if `text` is a number but for its comma.
pub fn decimal_comma(text: &str) -> Option<String> {
    let meant = text.contains(',').then(|| text.replace(',', ".")).filter(|meant| meant.parse::<f64>().is_ok())?;
    Some(format!("numbers take a decimal point, not a decimal comma: `{meant}`"))
}

/// Suggests the candidate that `word` is most likely a slip for.
pub fn did_you_mean<S: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = S>) -> Option<String> {
    let word = word.to_lowercase();
    let allowed = (word.chars().count() / 3).clamp(1, 4);
    let near = candidates.into_iter().filter(|c| c.as_ref().len().abs_diff(word.len()) <= 2 * allowed);
    let scored = near.map(|c| (strsim::osa_distance(&word, &c.as_ref().to_lowercase()), c.as_ref().to_owned()));
    let (distance, best) = scored.min()?;
    (distance <= allowed).then(|| format!("did you mean `{best}`?"))
}

/// `text` with its control characters defused, since it may come from a stranger's file.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && c != '\n' { char::REPLACEMENT_CHARACTER } else { c }).collect()
}
