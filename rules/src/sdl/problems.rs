//! The preprocessor's problems, and the gaps that they leave in its tree.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::gaps::{GapRecord, Wanted};
use super::lexer::{Problem, Token};
use super::tree::Item;
use crate::source::{Diagnostic, Diagnostics, FileError, Place, Sources, listed};

#[derive(Default)]
pub(super) struct Problems {
    pub list: Vec<Problem>,
    /// Here `error` is an index into `list`.
    gaps: Vec<GapRecord>,
    /// The problem of each call of an unknown macro, by its spot and name. Looking for a likely name is slow.
    unknown_macros: FxHashMap<(u32, Box<str>), usize>,
    /// The include that was last found missing. It is the likely cause of macros being unknown after it.
    missing_include: Option<usize>,
    /// Those macros, each with that problem.
    lost_macros: Vec<(usize, Box<str>)>,
}

impl Problems {
    pub fn push(&mut self, problem: Problem) {
        self.list.push(problem);
    }

    pub fn len(&self) -> usize {
        self.list.len().max(self.gaps.len())
    }

    /// Says that the problems from `first` on touch only `block`.
    pub fn confine(&mut self, first: usize, block: Option<u32>) {
        self.gaps.extend((first..self.list.len()).map(|error| GapRecord { item: block, error, wanted: None }));
    }

    /// Before the files are expanded anew.
    pub fn forget_gaps(&mut self) {
        self.gaps.clear();
        self.missing_include = None;
    }

    pub fn missing_include(&mut self, path: &Token, text: &str, block: Option<u32>, cause: FileError) {
        let error = self.list.len();
        self.list.push(Problem { span: path.span, diagnostic: cause.into() });
        self.gaps.push(GapRecord { item: block, error, wanted: Some(Wanted::Include(text.into())) });
        self.missing_include = Some(error);
    }

    pub fn unknown_macro(
        &mut self,
        name: &Token,
        text: &str,
        block: Option<u32>,
        help: impl FnOnce() -> Option<String>,
    ) {
        let error = *self.unknown_macros.entry((name.span.start, text.into())).or_insert_with(|| {
            if let Some(cause) = self.missing_include {
                self.lost_macros.push((cause, text.into()));
                return cause;
            }
            self.list
                .push(Problem::new(name.span, "unknown-macro", format!("no macro \"{text}\" is defined")).help(help()));
            self.list.len() - 1
        });
        self.gaps.push(GapRecord { item: block, error, wanted: Some(Wanted::Macro(text.into())) });
    }

    /// Notes the warnings in `diagnostics`, and returns the errors with their gaps.
    pub fn finish(
        mut self,
        sources: &Arc<Sources>,
        items: &[Item],
        diagnostics: &mut Diagnostics,
    ) -> (Vec<Diagnostic>, Vec<GapRecord>) {
        self.note_lost_macros();
        self.confine_to_tokens(items);
        let mut errors = Vec::new();
        let mut numbers = Vec::new();
        for Problem { span, diagnostic } in self.list {
            let diagnostic = diagnostic.at(Place { sources: sources.clone(), span });
            numbers.push(diagnostic.is_error().then_some(errors.len()));
            if diagnostic.is_error() { errors.push(diagnostic) } else { diagnostics.push(diagnostic) }
        }
        let renumber = |gap: GapRecord| {
            let item = gap.item.filter(|&item| (item as usize) < items.len());
            Some(GapRecord { error: numbers[gap.error]?, item, ..gap })
        };
        let mut gaps: Vec<_> = self.gaps.into_iter().filter_map(renumber).collect();
        let placed: FxHashSet<_> = gaps.iter().map(|gap| gap.error).collect();
        let others = (0..errors.len()).filter(|error| !placed.contains(error));
        gaps.extend(others.map(|error| GapRecord { item: None, error, wanted: None }));
        gaps.sort_by_key(|gap| gap.item);
        (errors, gaps)
    }

    fn note_lost_macros(&mut self) {
        self.lost_macros.sort();
        self.lost_macros.dedup();
        for lost in self.lost_macros.chunk_by(|a, b| a.0 == b.0) {
            let names = listed(lost.iter().map(|(_, name)| format!("\"{name}\"")));
            let note =
                format!("it may be what defines these macros, which are called after it and are unknown: {names}");
            self.list[lost[0].0].diagnostic.add_note(note);
        }
    }

    /// A fault within one token shows wherever that token has been pasted.
    fn confine_to_tokens(&mut self, items: &[Item]) {
        let of_tokens = self
            .list
            .iter()
            .enumerate()
            .filter(|(_, problem)| matches!(problem.diagnostic.code, "lost-quote" | "odd-character"));
        let by_start: FxHashMap<_, _> = of_tokens.map(|(error, problem)| (problem.span.start, error)).collect();
        if !by_start.is_empty() {
            let gap = |(item, index): (&Item, u32)| {
                Some(GapRecord { item: Some(index), error: *by_start.get(&item.span.start)?, wanted: None })
            };
            self.gaps.extend(items.iter().zip(0..).filter_map(gap));
        }
    }
}
