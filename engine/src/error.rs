//! What goes wrong, as a host sees it.

use std::fmt;

use brisance_rules::source;

/// One fault or doubt about the input, with the place that it is about.
#[derive(Clone, Debug)]
pub struct Diagnostic(pub(crate) source::Diagnostic);

impl Diagnostic {
    /// Whether it is an error rather than a warning.
    pub fn is_error(&self) -> bool {
        self.0.is_error()
    }

    /// Whether it is a warning that something faulty or missing was left out.
    pub fn is_left_out(&self) -> bool {
        self.0.is_left_out
    }

    /// A stable name for this kind of fault, such as `unknown-action`.
    pub fn code(&self) -> &'static str {
        self.0.code
    }

    /// What is wrong, in one sentence.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What might mend it.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// What follows from it, and where else it shows.
    pub fn notes(&self) -> Vec<String> {
        self.0.notes()
    }

    /// The file, and the line and column counted from 1.
    pub fn location(&self) -> Option<(&str, usize, usize)> {
        self.0.place.as_ref().map(|place| (place.file(), place.line(), place.column()))
    }

    /// The place that it is about, with the macro calls and includes that led there.
    pub fn place(&self) -> Option<&source::Place> {
        self.0.place.as_ref()
    }

    /// The message with its source line, a caret, and the macro calls and includes that led there.
    pub fn render(&self, coloured: bool) -> String {
        self.0.render(coloured)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// All that went wrong in one call: at least one error, and any warnings that came with it.
#[derive(Clone)]
pub struct Error(Vec<Diagnostic>);

impl Error {
    pub(crate) fn new(diagnostics: impl IntoIterator<Item = source::Diagnostic>) -> Self {
        Self(diagnostics.into_iter().map(Diagnostic).collect())
    }

    /// The warnings, unless there is an error among `diagnostics`.
    pub(crate) fn sift(diagnostics: source::Diagnostics) -> Result<Vec<Diagnostic>, Self> {
        if diagnostics.has_errors() { Err(Self::new(diagnostics)) } else { Ok(Self::new(diagnostics).0) }
    }

    pub(crate) fn of(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(source::Diagnostics::from_iter([source::Diagnostic::error(code, message)]))
    }

    /// In the order in which they were found.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"))
    }
}

/// The same as `Display`, so that `unwrap` and `main` show the source lines.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}

/// The result of work that a rule may have asked for. A fault ends the handler and all that called it, but not the world.
pub type Outcome<T = ()> = Result<T, Box<source::Diagnostic>>;
