//! A model script as a list of statements. Real files lose brackets and quotes, so those decide nothing.

use brisance_rules::source::{Diagnostic, Diagnostics, Place, Text};

/// Those that `check` counts come first.
pub const KEYWORDS: [&str; 23] = [
    "ani",
    "anialias",
    "aniblend",
    "anicomb",
    "anidisable",
    "modeltag",
    "registermesh",
    "*eventtag",
    "*eventsfx",
    "*eventsfxgrnd",
    "*eventpfx",
    "*eventpfxstop",
    "*eventmmstartani",
    "*eventcamtremor",
    "*eventswapmesh",
    "*eventpfxgrnd",
    "*eventsetmesh",
    "animaxfps",
    "anisync",
    "anibatch",
    "model",
    "meshandtree",
    "anienum",
];
pub const ALWAYS_COUNTED: usize = 14;

pub struct Statement<'t> {
    pub keyword: &'static str,
    pub tokens: Vec<Token<'t>>,
    pub place: Place,
    /// Its `(` has no `)` yet.
    is_open: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'t> {
    Quoted(&'t str),
    Bare(&'t str),
}

struct Scanner<'t, 'd> {
    statements: Vec<Statement<'t>>,
    braces: Vec<Place>,
    is_in_comment: bool,
    diagnostics: &'d mut Diagnostics,
}

pub fn read<'t>(text: &'t Text, diagnostics: &mut Diagnostics) -> Vec<Statement<'t>> {
    let mut scanner = Scanner { statements: Vec::new(), braces: Vec::new(), is_in_comment: false, diagnostics };
    text.lines().for_each(|(line, place)| scanner.line(line, &place));
    scanner.close_statement();
    if let Some(place) = scanner.braces.pop() {
        scanner.warn(&place, "this `{` is never closed");
    }
    scanner.statements
}

impl<'t> Scanner<'t, '_> {
    fn warn(&mut self, place: &Place, message: &str) {
        self.diagnostics.push(Diagnostic::warning("bad-syntax", message).at(place.clone()));
    }

    fn close_statement(&mut self) {
        if let Some(last) = self.statements.last_mut().filter(|last| last.is_open) {
            last.is_open = false;
            let place = last.place.clone();
            self.warn(&place, "a `)` is missing here");
        }
    }

    fn line(&mut self, mut rest: &'t str, place: &Place) {
        const QUOTES: [char; 4] = ['"', '“', '”', '„'];

        // A statement goes on in the next line only while its bracket is open.
        let mut has_statement = self.statements.last().is_some_and(|last| last.is_open);
        while let Some(first) = rest.chars().next() {
            let tail = &rest[first.len_utf8()..];
            let (token, after) = match first {
                _ if self.is_in_comment => {
                    self.is_in_comment = !rest.contains("*/");
                    (None, rest.split_once("*/").map_or("", |(_, after)| after))
                }
                '/' if tail.starts_with('*') => {
                    self.is_in_comment = true;
                    (None, &tail[1..])
                }
                '/' if tail.starts_with('/') => return,
                '/' => return self.warn(place, "a comment starts with two slashes"),
                '(' | ')' | '{' | '}' | ';' => {
                    self.bracket(first, place);
                    (None, tail)
                }
                _ if QUOTES.contains(&first) => {
                    let (text, after) = tail.split_once(QUOTES).unwrap_or_else(|| {
                        self.warn(place, "this string isn't closed, so it ends with its line");
                        let text = tail.split("//").next().unwrap_or_default().trim_end();
                        text.strip_suffix(')').map_or((text, ""), |text| (text, ")"))
                    });
                    (Some(Token::Quoted(text.trim())), after)
                }
                _ => {
                    let is_end = |c: char| c.is_whitespace() || "(){};/".contains(c) || QUOTES.contains(&c);
                    let (word, after) = rest.split_at(rest.find(is_end).unwrap_or(rest.len()));
                    (Some(Token::Bare(word)), after)
                }
            };
            rest = after.trim_start();
            let keyword = KEYWORDS
                .into_iter()
                .find(|keyword| matches!(token, Some(Token::Bare(word)) if word.eq_ignore_ascii_case(keyword)));
            match (keyword, token, self.statements.last_mut()) {
                (Some(keyword), ..) => {
                    self.close_statement();
                    self.statements.push(Statement {
                        keyword,
                        tokens: Vec::new(),
                        place: place.clone(),
                        is_open: false,
                    });
                    has_statement = true;
                }
                (_, Some(Token::Bare(word)), _) if word.starts_with('*') || !has_statement => {
                    self.close_statement();
                    return self.warn(place, &format!("`{word}` is no statement, so this line is skipped"));
                }
                (_, Some(token), Some(last)) if has_statement => last.tokens.push(token),
                _ => {}
            }
        }
    }

    fn bracket(&mut self, bracket: char, place: &Place) {
        match bracket {
            '(' | ')' => self.statements.last_mut().into_iter().for_each(|last| last.is_open = bracket == '('),
            ';' => self.warn(place, "this `;` means nothing"),
            '{' => {
                self.close_statement();
                self.braces.push(place.clone());
            }
            _ => {
                self.close_statement();
                if self.braces.pop().is_none() {
                    self.warn(place, "this `}` closes nothing: there is one too many here or above");
                }
            }
        }
    }
}

impl<'t> Statement<'t> {
    pub fn strings(&self) -> impl Iterator<Item = &'t str> + Clone {
        self.tokens.iter().filter_map(|token| if let Token::Quoted(text) = token { Some(*text) } else { None })
    }

    pub fn words(&self) -> impl Iterator<Item = &'t str> + Clone {
        self.tokens.iter().filter_map(|token| if let Token::Bare(word) = token { Some(*word) } else { None })
    }

    /// The bare words between the string at `index` and the next.
    pub fn words_after(&self, index: usize) -> impl Iterator<Item = &'t str> {
        let run = self.tokens.split(|token| matches!(token, Token::Quoted(_))).nth(index + 1).unwrap_or_default();
        run.iter().map(|(Token::Bare(word) | Token::Quoted(word))| *word)
    }

    pub fn warning(&self, code: &'static str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::warning(code, message).at(self.place.clone())
    }
}
