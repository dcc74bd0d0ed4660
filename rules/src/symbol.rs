//! Interned names, and sets of them.

use std::fmt;
use std::hash::{Hash, Hasher};

use smallvec::SmallVec;
use ustr::Ustr;

/// An interned name. It compares without regard to case, and prints as it was written.
#[derive(Clone, Copy, Default)]
pub struct Symbol {
    folded: Ustr,
    written: Ustr,
}

impl Symbol {
    pub fn new(text: &str) -> Self {
        let written = Ustr::from(text);
        let is_folded = text.bytes().all(|b| b.is_ascii() && !b.is_ascii_uppercase());
        let folded = if is_folded { written } else { Ustr::from(&text.to_lowercase()) };
        Self { folded, written }
    }

    pub fn as_str(self) -> &'static str {
        self.written.as_str()
    }

    /// The name in lower case.
    pub fn folded(self) -> &'static str {
        self.folded.as_str()
    }

    pub fn is_empty(self) -> bool {
        self.written.is_empty()
    }

    /// A hash that is wide enough to stand for it. It may differ between platforms, so no result may depend on it.
    #[inline]
    pub(crate) fn fingerprint(self) -> u64 {
        self.folded.precomputed_hash()
    }

    /// The [digest](Tags::digest) of a set that has only this.
    #[inline]
    pub fn digest(self) -> u32 {
        1 << (self.fingerprint() % 32)
    }
}

impl PartialEq for Symbol {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.folded == other.folded
    }
}

impl Eq for Symbol {}

impl Hash for Symbol {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.folded.hash(state);
    }
}

impl From<&str> for Symbol {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

/// A set of names, in the order in which they were added.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Tags {
    /// One bit per member. Most tests in real rules fail, and this refuses them without a search.
    bloom: u32,
    /// The sum of the members' fingerprints.
    fingerprint: u64,
    members: SmallVec<[Symbol; 2]>,
}

impl Tags {
    /// The words of `text`, split at white space.
    pub fn parse(text: &str) -> Self {
        text.split_whitespace().map(Symbol::new).collect()
    }

    #[inline(always)]
    pub fn contains(&self, tag: Symbol) -> bool {
        let bit = tag.digest();
        self.bloom & bit != 0 && self.members.contains(&tag)
    }

    #[inline(always)]
    pub fn contains_all(&self, wanted: &Tags) -> bool {
        wanted.bloom & !self.bloom == 0
            && wanted.members.iter().all(|tag| self.members.iter().any(|member| member == tag))
    }

    /// A set that contains these has every bit of their digest.
    #[inline]
    pub fn digest(&self) -> u32 {
        self.bloom
    }

    #[inline]
    pub(crate) fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    #[inline(always)]
    pub fn is_only(&self, tag: Symbol) -> bool {
        matches!(*self.members, [only] if only == tag)
    }

    pub fn contains_any(&self, wanted: &Tags) -> bool {
        wanted.iter().any(|tag| self.contains(tag))
    }

    #[inline(always)]
    pub fn insert(&mut self, tag: Symbol) {
        if !self.contains(tag) {
            self.bloom |= tag.digest();
            self.fingerprint = self.fingerprint.wrapping_add(tag.fingerprint());
            self.members.push(tag);
        }
    }

    #[inline]
    pub fn remove(&mut self, tag: Symbol) {
        if let Some(index) = self.members.iter().position(|member| *member == tag) {
            self.members.remove(index);
            self.fingerprint = self.fingerprint.wrapping_sub(tag.fingerprint());
            self.bloom = self.iter().fold(0, |bloom, member| bloom | member.digest());
        }
    }

    #[inline(always)]
    pub fn set(&mut self, tag: Symbol, on: bool) {
        if on { self.insert(tag) } else { self.remove(tag) }
    }

    pub fn iter(&self) -> impl Iterator<Item = Symbol> + Clone + '_ {
        self.members.iter().copied()
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }
}

impl Extend<Symbol> for Tags {
    fn extend<I: IntoIterator<Item = Symbol>>(&mut self, tags: I) {
        tags.into_iter().for_each(|tag| self.insert(tag));
    }
}

impl FromIterator<Symbol> for Tags {
    fn from_iter<I: IntoIterator<Item = Symbol>>(tags: I) -> Self {
        let mut set = Self::default();
        set.extend(tags);
        set
    }
}

impl fmt::Display for Tags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.iter().map(Symbol::as_str).collect::<Vec<_>>().join(" "))
    }
}

impl fmt::Debug for Tags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_string().fmt(f)
    }
}
