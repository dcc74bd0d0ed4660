//! The flags that `set` turns on, as bits.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::Symbol;

/// A flag's number. Numbers hold for the whole process, so code compiled at different times agrees
/// on them. They depend on the order of loading, and so must never decide the order of anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Flag(u32);

/// The flags that are on. The games allow 128, which need no allocation.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Symbol>", into = "Vec<Symbol>")]
pub struct Flags {
    first: [u64; 2],
    further: SmallVec<[u64; 1]>,
}

#[derive(Default)]
struct Registry {
    names: Vec<Symbol>,
    numbers: FxHashMap<Symbol, Flag>,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(Mutex::default);
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Flag {
    pub fn named(name: Symbol) -> Self {
        let Registry { names, numbers } = &mut *registry();
        *numbers.entry(name).or_insert_with(|| {
            names.push(name);
            Self(names.len() as u32 - 1)
        })
    }

    #[inline(always)]
    fn word_and_bit(self) -> (usize, u32) {
        ((self.0 / u64::BITS) as usize, self.0 % u64::BITS)
    }
}

impl Flags {
    #[inline(always)]
    pub fn contains(&self, flag: Flag) -> bool {
        let (word, bit) = flag.word_and_bit();
        self.first
            .get(word)
            .or_else(|| self.further.get(word - self.first.len()))
            .is_some_and(|word| word >> bit & 1 != 0)
    }

    #[inline(always)]
    pub fn set(&mut self, flag: Flag, on: bool) {
        let (word, bit) = flag.word_and_bit();
        let word = match word.checked_sub(self.first.len()) {
            None => &mut self.first[word],
            Some(further) => self.further_word(further),
        };
        *word = *word & !(1 << bit) | u64::from(on) << bit;
    }

    #[cold]
    fn further_word(&mut self, index: usize) -> &mut u64 {
        self.further.resize(self.further.len().max(index + 1), 0);
        &mut self.further[index]
    }

    /// In the order of the alphabet, each spelt as the process first met it.
    pub fn names(&self) -> Vec<Symbol> {
        let words = self.first.iter().chain(&self.further).zip(0..).filter(|(word, _)| **word != 0);
        let numbers = words.flat_map(|(word, index)| {
            (0..u64::BITS).filter(move |bit| word >> bit & 1 != 0).map(move |bit| index * u64::BITS + bit)
        });
        let mut names: Vec<_> = numbers.map(|number| registry().names[number as usize]).collect();
        names.sort_unstable_by_key(|name| name.folded());
        names
    }
}

impl From<Vec<Symbol>> for Flags {
    fn from(names: Vec<Symbol>) -> Self {
        let mut flags = Self::default();
        names.into_iter().for_each(|name| flags.set(Flag::named(name), true));
        flags
    }
}

impl From<Flags> for Vec<Symbol> {
    fn from(flags: Flags) -> Self {
        flags.names()
    }
}
