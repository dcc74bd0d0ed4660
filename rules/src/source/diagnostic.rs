//! Errors and warnings, and how they are shown.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::{FileError, Place};

/// A long chain of calls shows this many from its inner end, and its outermost.
const CHAIN_SHOWN: usize = 6;
/// A list in a message names this many, and counts the rest.
const LISTED: usize = 5;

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
    /// What it is about has been left out, and the run goes on without it.
    pub is_left_out: bool,
    pub related: Option<Box<Related>>,
}

/// What few diagnostics have.
#[derive(Clone, Debug, Default)]
pub struct Related {
    /// The word that refused what stands at the diagnostic's place. It may lie in a macro, and that in its call.
    owner: Option<Place>,
    /// What the same spot of a macro drew in its other calls.
    repeats: Vec<Diagnostic>,
    notes: Vec<String>,
}

impl Diagnostic {
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code,
            message: message.into(),
            help: None,
            place: None,
            is_left_out: false,
            related: None,
        }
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

    /// An error as the warning that its subject is left out. A warning stays as it is.
    pub fn left_out(self) -> Self {
        if !self.is_error() {
            return self;
        }
        Self { message: format!("{}; going on without it", self.message), is_left_out: true, ..self }.demoted()
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Names the word whose argument is at fault.
    pub fn within(mut self, owner: Place) -> Self {
        self.related.get_or_insert_default().owner = Some(owner);
        self
    }

    pub fn add_note(&mut self, note: String) {
        self.related.get_or_insert_default().notes.push(note);
    }

    /// What else is known: the consequences, and the other calls of a macro.
    pub fn notes(&self) -> Vec<String> {
        let Some(related) = &self.related else { return Vec::new() };
        let calls = related.repeats.iter().map(|repeat| match &repeat.place {
            Some(place) if repeat.message == self.message => format!("at {place}"),
            _ => repeat.message.clone(),
        });
        let repeats =
            (!related.repeats.is_empty()).then(|| format!("the macro's other calls draw it too: {}", listed(calls)));
        related.notes.iter().cloned().chain(repeats).collect()
    }

    /// The spot in a macro's body that has drawn it.
    pub(super) fn macro_spot(&self) -> Option<&Place> {
        let spot = self.related.as_ref().and_then(|related| related.owner.as_ref()).or(self.place.as_ref())?;
        spot.chain().next().is_some_and(|(_, is_include)| !is_include).then_some(spot)
    }

    /// If several calls fail at one spot, the macro is likelier to be at fault than their arguments, so it points there.
    pub(super) fn absorb_repeat(&mut self, mut repeat: Self) {
        let further = repeat.related.take().map(|related| related.repeats).unwrap_or_default();
        let related = self.related.get_or_insert_default();
        related.repeats.extend([repeat].into_iter().chain(further));
        self.place = related.owner.clone().or(self.place.take());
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
        for note in self.notes() {
            group = group.element(Level::NOTE.message(printable(&note)));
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

/// The first few of `items`, and how many more there are.
pub fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items = items.into_iter();
    let first: Vec<_> = items.by_ref().take(LISTED).map(|item| item.to_string()).collect();
    match items.count() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

/// `text` with a decimal point, if it is a number but for its decimal comma.
pub fn with_decimal_point(text: &str) -> Option<String> {
    text.contains(',').then(|| text.replace(',', ".")).filter(|meant| meant.parse::<f64>().is_ok())
}

/// A hint that says so, if `text` is a number but for its decimal comma.
pub fn decimal_comma(text: &str) -> Option<String> {
    with_decimal_point(text).map(|meant| format!("numbers take a decimal point, not a decimal comma: `{meant}`"))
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
