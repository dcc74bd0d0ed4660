//! Names with wildcards. Case never counts.

use std::cell::RefCell;
use std::rc::Rc;

use globset::{Candidate, GlobBuilder, GlobMatcher};
use rustc_hash::FxHashMap;

/// Compiling a pattern takes as long as a thousand matches, so each thread keeps up to this many.
const CACHED_PATTERNS: usize = 1024;

/// A pattern for the names of entities or layers, in which `*` stands for any text without a `/`.
pub struct NamePattern(Option<Rc<GlobMatcher>>);

impl NamePattern {
    pub fn new(pattern: &str) -> Self {
        Self(compile(pattern, true))
    }

    pub fn matches(&self, name: &str) -> bool {
        self.0.as_ref().is_some_and(|matcher| is_match(matcher, name))
    }
}

/// Whether the name of an entity or a layer fits a [`NamePattern`].
pub fn name_matches(pattern: &str, name: &str) -> bool {
    if pattern.contains('*') { NamePattern::new(pattern).matches(name) } else { is_same(pattern, name) }
}

/// Whether the name of a kind, a volume or a weapon fits a pattern in which `*` stands for any text, and `?` for a letter.
pub fn word_matches(pattern: &str, word: &str) -> bool {
    if !pattern.contains(['*', '?']) {
        return is_same(pattern, word);
    }
    compile(pattern, false).is_some_and(|matcher| is_match(&matcher, word))
}

fn is_same(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b) || !(a.is_ascii() && b.is_ascii()) && a.to_lowercase() == b.to_lowercase()
}

fn is_match(matcher: &GlobMatcher, name: &str) -> bool {
    // The matcher folds the case of ASCII only.
    if name.is_ascii() {
        matcher.is_match_candidate(&Candidate::from_bytes(name))
    } else {
        matcher.is_match_candidate(&Candidate::from_bytes(&name.to_lowercase()))
    }
}

/// Returns `None` for a pattern that is too long to be meant, and so matches nothing.
fn compile(pattern: &str, is_of_entities: bool) -> Option<Rc<GlobMatcher>> {
    const MAX_LENGTH: usize = 2_000;
    thread_local! {
        static CACHES: [RefCell<FxHashMap<Box<str>, Rc<GlobMatcher>>>; 2] = Default::default();
    }
    if pattern.len() > MAX_LENGTH {
        return None;
    }
    CACHES.with(|caches| {
        let mut cache = caches[usize::from(is_of_entities)].borrow_mut();
        if let Some(known) = cache.get(pattern) {
            return Some(known.clone());
        }
        let escape = |text: &str| {
            if is_of_entities {
                globset::escape(text)
            } else {
                text.split('?').map(globset::escape).collect::<Vec<_>>().join("?")
            }
        };
        // Two stars would mean any number of folders.
        let mut letters: Vec<_> = pattern.to_lowercase().chars().collect();
        letters.dedup_by(|a, b| *a == '*' && *b == '*');
        let glob = String::from_iter(letters).split('*').map(escape).collect::<Vec<_>>().join("*");
        let mut builder = GlobBuilder::new(&glob);
        builder.case_insensitive(true).literal_separator(is_of_entities).backslash_escape(false);
        let matcher = Rc::new(builder.build().ok()?.compile_matcher());
        if cache.len() >= CACHED_PATTERNS {
            cache.clear();
        }
        cache.insert(pattern.into(), matcher.clone());
        Some(matcher)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_star_is_special_in_a_name_and_it_stops_at_a_slash() {
        for (pattern, name) in
            [("Tank*", "tank_1"), ("*/*", "tank/driver"), ("Дом**", "дОМ_2"), ("a[1]{,}?*", "a[1]{,}?")]
        {
            assert!(name_matches(pattern, name), "{pattern}");
        }
        for (pattern, name) in [("tank*", "tank/driver"), ("**", "a/b"), ("a?*", "ab"), ("[a]*", "a")] {
            assert!(!name_matches(pattern, name), "{pattern}");
        }
        assert!(word_matches("gun*4?", "gun/pak40"));
    }
}
