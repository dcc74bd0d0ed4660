//! A small notation for a word's arguments, and checking nodes against it.

use super::Dialects;
use crate::sdl::{Node, Nodes, parse_number};
use crate::source::{Diagnostic, decimal_comma, did_you_mean};

/// The arguments that a word takes.
///
/// | notation | matches |
/// |---|---|
/// | `S`, `N`, `W` | a string; a number; a bare word or a string |
/// | `B`, `R` | an optional number, on unless 0; a number with an optional spread |
/// | `word`, `a/b` | that keyword; one of those |
/// | `[x]`, `(x, y)` | maybe `x`; `x` or else `y`. Commas work in square brackets too |
/// | `x*`, `x+` | any number of `x`; at least one |
/// | `{x}`, `{..}` | a block that holds `x`; any number of blocks |
/// | `goh: x` | `x`, which only that dialect has; also `classic:`, and `own:` for Brisance |
#[derive(Clone, Debug)]
pub struct Grammar {
    term: Term,
    notation: String,
}

#[derive(Clone, Debug)]
enum Term {
    String,
    Number,
    Name,
    Keyword(String),
    AnyBlock,
    Block(Box<Term>),
    Sequence(Vec<Term>),
    Choice(Vec<Term>),
    Repeat { term: Box<Term>, at_least: usize, at_most: usize },
    Only(Dialects, Box<Term>),
}

impl Grammar {
    /// `None` if the brackets of the notation don't balance.
    pub fn new(notation: &str) -> Option<Self> {
        let mut spaced = notation.replace("{..}", " ... ");
        for mark in ["[", "]", "(", ")", "{", "}", ",", "*", "+", "/"] {
            spaced = spaced.replace(mark, &format!(" {mark} "));
        }
        let mut tokens = spaced.split_whitespace().peekable();
        Some(Self { term: choice(&mut tokens, None)?, notation: notation.to_owned() })
    }

    /// For a notation written in this program.
    pub fn of(notation: &'static str) -> Self {
        Self::new(notation).expect("the brackets of a built-in grammar balance")
    }

    /// Checks the arguments of `owner`.
    pub fn check(&self, owner: Node, arguments: Nodes) -> Result<(), Diagnostic> {
        self.check_noting(owner, arguments, &mut Vec::new())
    }

    /// The same, noting the arguments that only some dialects have.
    pub(crate) fn check_noting<'t>(
        &self,
        owner: Node<'t>,
        arguments: Nodes<'t>,
        restricted: &mut Vec<(Node<'t>, Dialects)>,
    ) -> Result<(), Diagnostic> {
        let mut quick = Matcher { owner, restricted, furthest: None };
        if quick.whole(&self.term, arguments.clone()) {
            return Ok(());
        }
        let furthest = Some(Furthest { position: 0, found: None, expected: Vec::new() });
        let mut careful = Matcher { owner, restricted: &mut Vec::new(), furthest };
        careful.whole(&self.term, arguments);
        let Furthest { found, expected, .. } = careful.furthest.expect("it was given one");
        Err(self.explain(owner, found, &expected))
    }

    fn explain(&self, owner: Node, found: Option<Node>, expected: &[&Term]) -> Diagnostic {
        let word = owner.head().unwrap_or(owner).text();
        let mut wanted: Vec<_> = expected.iter().map(|term| term.describe()).collect();
        wanted.dedup();
        let message = match (found, wanted.as_slice()) {
            (None, [only]) => format!("`{word}` lacks {only}"),
            (None, _) => format!("`{word}` lacks an argument"),
            (Some(found), [only]) => format!("`{word}` takes {only} here, not {}", found.describe()),
            (Some(found), _) => format!("`{word}` doesn't take {} here", found.describe()),
        };
        let keywords = expected.iter().filter_map(|term| match term {
            Term::Keyword(keyword) => Some(keyword),
            _ => None,
        });
        let help = match found.and_then(Node::word) {
            Some(text) if let Some(hint) = decimal_comma(text) => Some(hint),
            Some(text) if parse_number(text).is_none() => did_you_mean(text, keywords),
            _ if found.is_some_and(|node| node.has_key("on")) => Some("is a `}` missing before it?".to_owned()),
            _ => None,
        };
        let usage = || format!("its form is `{}`", format!("{word} {}", self.notation).trim_end());
        found.unwrap_or(owner).error("bad-argument", message).help(help.unwrap_or_else(usage)).within(owner.place())
    }
}

type Tokens<'n> = std::iter::Peekable<std::str::SplitWhitespace<'n>>;

/// Sequences with commas between them, up to and including `closer`.
fn choice(tokens: &mut Tokens, closer: Option<&str>) -> Option<Term> {
    let mut options = vec![sequence(tokens)?];
    while tokens.next_if_eq(&",").is_some() {
        options.push(sequence(tokens)?);
    }
    (tokens.next() == closer).then(|| lone_or(options, Term::Choice))
}

fn sequence(tokens: &mut Tokens) -> Option<Term> {
    let mut terms = Vec::new();
    while tokens.peek().is_some_and(|token| ![",", ")", "]", "}"].contains(token)) {
        if let Some(label) = tokens.next_if(|token| token.ends_with(':')) {
            let dialects = Dialects::from_name(&label.trim_end_matches(':').to_uppercase())?;
            terms.push(Term::Only(dialects, Box::new(sequence(tokens)?)));
            break;
        }
        let mut options = vec![atom(tokens)?];
        while tokens.next_if_eq(&"/").is_some() {
            options.push(atom(tokens)?);
        }
        let term = lone_or(options, Term::Choice);
        terms.push(match tokens.next_if(|token| ["*", "+"].contains(token)) {
            Some(mark) => term.repeated(usize::from(mark == "+"), usize::MAX),
            None => term,
        });
    }
    Some(lone_or(terms, Term::Sequence))
}

fn atom(tokens: &mut Tokens) -> Option<Term> {
    Some(match tokens.next()? {
        "S" => Term::String,
        "N" => Term::Number,
        "W" => Term::Name,
        "B" => Term::Number.repeated(0, 1),
        "R" => Term::Number.repeated(1, 2),
        "..." => Term::AnyBlock.repeated(0, usize::MAX),
        "(" => choice(tokens, Some(")"))?,
        "[" => choice(tokens, Some("]"))?.repeated(0, 1),
        "{" => Term::Block(Box::new(choice(tokens, Some("}"))?)),
        keyword => Term::Keyword(keyword.to_owned()),
    })
}

fn lone_or(mut terms: Vec<Term>, several: fn(Vec<Term>) -> Term) -> Term {
    if terms.len() == 1 { terms.remove(0) } else { several(terms) }
}

impl Term {
    fn repeated(self, at_least: usize, at_most: usize) -> Self {
        Self::Repeat { term: Box::new(self), at_least, at_most }
    }

    fn describe(&self) -> String {
        match self {
            Self::String => "a quoted string".into(),
            Self::Number => "a number".into(),
            Self::Name => "a name".into(),
            Self::Keyword(keyword) => format!("`{keyword}`"),
            _ => "a block".into(),
        }
    }
}

struct Matcher<'a, 'g, 't> {
    owner: Node<'t>,
    restricted: &'a mut Vec<(Node<'t>, Dialects)>,
    /// Kept only on a second try, once the arguments are known to be wrong.
    furthest: Option<Furthest<'g, 't>>,
}

/// The furthest point at which matching failed, which is where the author most likely slipped.
struct Furthest<'g, 't> {
    position: u32,
    found: Option<Node<'t>>,
    expected: Vec<&'g Term>,
}

impl<'g, 't> Matcher<'_, 'g, 't> {
    fn whole(&mut self, term: &'g Term, mut nodes: Nodes<'t>) -> bool {
        self.take(term, &mut nodes) && (nodes.is_empty() || self.fail(&nodes, None))
    }

    /// Moves `nodes` past a match, or leaves them as they were.
    fn take(&mut self, term: &'g Term, nodes: &mut Nodes<'t>) -> bool {
        let (start, noted) = (nodes.clone(), self.restricted.len());
        let mut one = |fits: &dyn Fn(Node) -> bool| nodes.next_if(fits).is_some();
        let matched = match term {
            Term::String => one(&|node| node.string().is_some()) || self.fail(&start, Some(term)),
            Term::Number => one(&|node| node.number().is_some()) || self.fail(&start, Some(term)),
            Term::Name => one(&|node| !node.is_block() && node.number().is_none()) || self.fail(&start, Some(term)),
            Term::Keyword(keyword) => one(&|node| node.is(keyword)) || self.fail(&start, Some(term)),
            Term::AnyBlock => one(&|node| node.is_block()) || self.fail(&start, Some(term)),
            Term::Block(inner) => match nodes.next_if(Node::is_block) {
                Some(block) => self.whole(inner, block.children()),
                None => self.fail(&start, Some(term)),
            },
            Term::Sequence(terms) => terms.iter().all(|term| self.take(term, nodes)),
            Term::Choice(options) => options.iter().any(|option| self.take(option, nodes)),
            Term::Repeat { term, at_least, at_most } => {
                let mut advances = |_: &usize| {
                    let before = nodes.progress();
                    self.take(term, nodes) && nodes.progress() > before
                };
                (0..*at_most).take_while(&mut advances).count() >= *at_least
            }
            Term::Only(dialects, inner) => {
                self.restricted.push((start.peek().unwrap_or(self.owner), *dialects));
                self.take(inner, nodes)
            }
        };
        if !matched {
            *nodes = start;
            self.restricted.truncate(noted);
        }
        matched
    }

    fn fail(&mut self, at: &Nodes<'t>, expected: Option<&'g Term>) -> bool {
        if let Some(furthest) = &mut self.furthest {
            if at.progress() > furthest.position {
                *furthest = Furthest { position: at.progress(), found: at.peek(), expected: Vec::new() };
            }
            if at.progress() == furthest.position {
                furthest.expected.extend(expected);
            }
        }
        false
    }
}
