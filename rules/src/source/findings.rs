//! A list of diagnostics in which each cause stands once.

use rustc_hash::{FxHashMap, FxHashSet};

use super::characters::odd_character;
use super::{Diagnostic, decimal_comma};

/// Diagnostics in the order found. The errors that one spot of a macro draws are kept as one, however often the macro
/// is called. So are its warnings, if they say the same.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    seen: FxHashSet<String>,
    /// For each spot in a macro: the index of the first diagnostic that it drew.
    by_macro_spot: FxHashMap<String, usize>,
    errors: usize,
    merges_warnings: bool,
}

impl Diagnostics {
    /// One that also keeps as one all warnings of one spot of a macro, whatever they say.
    pub fn merging_warnings() -> Self {
        Self { merges_warnings: true, ..Self::default() }
    }

    pub fn push(&mut self, mut diagnostic: Diagnostic) {
        name_slips(&mut diagnostic);
        if !self.seen.insert(format!("{:?}{:?}{}", diagnostic.severity, diagnostic.place, diagnostic.message)) {
            return;
        }
        if let Some(spot) = diagnostic.macro_spot() {
            let message = if diagnostic.is_error() || self.merges_warnings { "" } else { &diagnostic.message };
            let key = format!("{:?}{spot:?}{}{message}", diagnostic.severity, diagnostic.code);
            let first = *self.by_macro_spot.entry(key).or_insert(self.list.len());
            if let Some(first) = self.list.get_mut(first) {
                return first.absorb_repeat(diagnostic);
            }
        }
        self.errors += usize::from(diagnostic.is_error());
        self.list.push(diagnostic);
    }

    /// The value of `result`, or its fault noted here.
    pub fn accept<T>(&mut self, result: Result<T, impl Into<Diagnostic>>) -> Option<T> {
        result.map_err(|fault| self.push(fault.into())).ok()
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether a limit has been passed, after which reading on only costs time.
    pub fn has_passed_limit(&self) -> bool {
        self.list.iter().any(|diagnostic| diagnostic.is_error() && diagnostic.code == "limit")
    }

    pub fn as_slice(&self) -> &[Diagnostic] {
        &self.list
    }
}

/// Every reader's faults pass here, so none has to know of decimal commas or odd characters.
fn name_slips(diagnostic: &mut Diagnostic) {
    let text = diagnostic.place.as_ref().map_or("", |place| place.text());
    if let Some(hint) = decimal_comma(text) {
        diagnostic.help = Some(hint);
    }
    if !diagnostic.message.contains("(U+")
        && let Some(odd) = odd_character(&diagnostic.message).or_else(|| odd_character(text))
    {
        diagnostic.message += &format!("; here stands {odd}");
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(diagnostics: I) -> Self {
        let mut all = Self::default();
        all.extend(diagnostics);
        all
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.list.into_iter()
    }
}
