//! Places in source text, with the includes and macro calls that led to them.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::{Diagnostic, File, Resources, odd_character_in};

/// All the text that one root file drew in.
#[derive(Default)]
pub(crate) struct Sources {
    /// The files one after another, and between them the text that macros pasted together.
    pub text: String,
    files: Vec<SourceFile>,
    expansions: Vec<Expansion>,
}

struct SourceFile {
    address: File,
    name: String,
    range: Range<usize>,
    line_starts: OnceLock<Vec<usize>>,
}

/// A stretch of [`Sources::text`] that lies in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
    /// The expansion that brought it here, counted from 1; 0 in the root file.
    pub via: u32,
}

/// One include or macro call.
#[derive(Clone, Copy)]
pub(crate) struct Expansion {
    /// The name of the file or macro, where the call spells it.
    pub call: Span,
    /// The index of the macro's definition; `None` for an include.
    pub definition: Option<u32>,
}

impl Sources {
    pub fn add_file(&mut self, address: File, name: String, text: &str) -> Range<usize> {
        let range = self.add_text(text);
        // The gap keeps the end of one file from being the start of the next.
        self.text.push('\n');
        self.files.push(SourceFile { address, name, range: range.clone(), line_starts: OnceLock::new() });
        range
    }

    pub fn add_text(&mut self, text: &str) -> Range<usize> {
        self.text.push_str(text);
        self.text.len() - text.len()..self.text.len()
    }

    /// Returns the `via` of whatever the expansion brings.
    pub fn add_expansion(&mut self, expansion: Expansion) -> u32 {
        self.expansions.push(expansion);
        self.expansions.len() as u32
    }

    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|file| (file.name.as_str(), &self.text[file.range.clone()]))
    }

    /// The expansions that brought what has that `via`, innermost first.
    pub fn expansions(&self, via: u32) -> impl Iterator<Item = &Expansion> {
        let expansion = |via: u32| self.expansions.get((via as usize).checked_sub(1)?);
        std::iter::successors(expansion(via), move |inner| expansion(inner.call.via))
    }

    pub fn addresses(&self) -> impl Iterator<Item = &File> {
        self.files.iter().map(|file| &file.address)
    }

    fn file_at(&self, offset: usize) -> &SourceFile {
        &self.files[self.files.partition_point(|file| file.range.start <= offset).saturating_sub(1)]
    }
}

/// A file that isn't SDL, kept so that messages can point into it.
pub struct Text(Arc<Sources>);

impl Text {
    pub fn new(address: File, name: String, text: &str) -> Self {
        let mut sources = Sources::default();
        sources.add_file(address, name, text);
        Self(Arc::new(sources))
    }

    /// Of those bytes of the text.
    pub fn place(&self, range: Range<usize>) -> Place {
        let [start, end] = [range.start, range.end].map(|offset| self.0.text.floor_char_boundary(offset) as u32);
        Place { sources: self.0.clone(), span: Span { start, end, via: 0 } }
    }

    /// A warning for each line with a character that isn't what it seems.
    pub fn odd_characters(&self) -> impl Iterator<Item = Diagnostic> {
        self.lines().filter_map(|(line, place)| odd_character_in(line, &place))
    }

    /// Each line without the blanks round it, and its place.
    pub fn lines(&self) -> impl Iterator<Item = (&str, Place)> {
        self.0.text.lines().map(|line| {
            let (line, start) = (line.trim(), line.trim_start().as_ptr().addr() - self.0.text.as_ptr().addr());
            (line, self.place(start..start + line.len()))
        })
    }
}

/// A stretch of a source file.
#[derive(Clone)]
pub struct Place {
    pub(crate) sources: Arc<Sources>,
    pub(crate) span: Span,
}

impl Place {
    /// For text that is in no file.
    pub fn of_text(name: &str, text: &str) -> Self {
        Text::new(File::resource(name), name.to_owned(), text).place(0..text.len())
    }

    pub fn file(&self) -> &str {
        &self.sources.file_at(self.span.start as usize).name
    }

    pub fn address(&self) -> &File {
        &self.sources.file_at(self.span.start as usize).address
    }

    /// The file that `path` means when it is written here.
    pub fn sibling(&self, path: &str) -> File {
        self.address().sibling(path)
    }

    /// The same, but in a file on disk an absolute path is one too, unless the resources have it.
    pub fn locate(&self, path: &str, resources: &Resources) -> File {
        let on_disk = match self.address() {
            File::Disk(own) => Some(File::Disk(File::path_beside(own, path))),
            File::Resource(_) => None,
        };
        let files = [self.sibling(path), File::resource(path)];
        files.iter().find(|file| file.exists(resources)).cloned().or(on_disk).unwrap_or_else(|| self.sibling(path))
    }

    /// Counted from 1.
    pub fn line(&self) -> usize {
        self.line_and_start().0
    }

    /// In characters, counted from 1.
    pub fn column(&self) -> usize {
        self.sources.text[self.line_and_start().1..self.span.start as usize].chars().count() + 1
    }

    /// The text here, as it stands in the file.
    pub fn text(&self) -> &str {
        &self.sources.text[self.span.start as usize..self.span.end as usize]
    }

    /// The whole line, and which of its bytes this place covers.
    pub fn in_line(&self) -> (&str, Range<usize>) {
        let line_start = self.line_and_start().1;
        let line = self.sources.text[line_start..].split('\n').next().unwrap_or_default();
        let within = |offset: u32| (offset as usize - line_start).min(line.len());
        (line, within(self.span.start)..within(self.span.end))
    }

    /// All the text of its file, and the part of that before its line.
    pub fn file_text(&self) -> (&str, &str) {
        let range = self.sources.file_at(self.span.start as usize).range.clone();
        (&self.sources.text[range.clone()], &self.sources.text[range.start..self.line_and_start().1])
    }

    /// The calls that led here, innermost first, each with whether it is an include.
    pub fn chain(&self) -> impl Iterator<Item = (Place, bool)> + '_ {
        self.sources
            .expansions(self.span.via)
            .map(|step| (Place { sources: self.sources.clone(), span: step.call }, step.definition.is_none()))
    }

    fn line_and_start(&self) -> (usize, usize) {
        let offset = self.span.start as usize;
        let file = self.sources.file_at(offset);
        let starts = file.line_starts.get_or_init(|| {
            let breaks = self.sources.text[file.range.clone()].match_indices('\n');
            [0].into_iter().chain(breaks.map(|(at, _)| at + 1)).map(|at| at + file.range.start).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        (line, starts[line - 1])
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file(), self.line())
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}:{}", self.column())
    }
}
