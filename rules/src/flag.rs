//! The flags that `set` turns on. Each program numbers its own, so that its handlers can keep them as bits.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Symbol, Tags};

/// The number of a flag in one [`FlagTable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Flag(u32);

/// The flags that one program names, each spelt as that program first spells it.
#[derive(Default)]
pub struct FlagTable {
    names: Vec<Symbol>,
    digests: Vec<u64>,
    numbers: FxHashMap<Symbol, Flag>,
}

/// The flags of one entity that are on. Those of its own rules are bits, of which the games' 128 need no allocation.
#[derive(Clone, Default)]
pub struct Flags {
    first: [u64; 2],
    further: SmallVec<[u64; 1]>,
    /// The flags that other code has set, and that its rules never name.
    others: Tags,
}

impl Flag {
    /// A hash of a flag's name that is the same on every platform.
    pub fn digest_of(name: Symbol) -> u64 {
        xxh3_64(name.folded().as_bytes())
    }

    #[inline(always)]
    fn word_and_bit(self) -> (usize, u32) {
        ((self.0 / u64::BITS) as usize, self.0 % u64::BITS)
    }
}

impl FlagTable {
    pub(crate) fn add(&mut self, name: Symbol) -> Flag {
        *self.numbers.entry(name).or_insert_with(|| {
            self.names.push(name);
            self.digests.push(Flag::digest_of(name));
            Flag(self.names.len() as u32 - 1)
        })
    }

    pub fn name(&self, flag: Flag) -> Symbol {
        self.names[flag.0 as usize]
    }

    /// What [`Flag::digest_of`] gives for the flag's name.
    #[inline(always)]
    pub fn digest(&self, flag: Flag) -> u64 {
        self.digests[flag.0 as usize]
    }
}

impl Flags {
    /// Those flags, for an entity whose rules have that table.
    pub fn from_names(table: &FlagTable, names: impl IntoIterator<Item = Symbol>) -> Self {
        let mut flags = Self::default();
        names.into_iter().for_each(|name| flags.set_named(table, name, true));
        flags
    }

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

    pub fn contains_named(&self, table: &FlagTable, name: Symbol) -> bool {
        table.numbers.get(&name).map_or_else(|| self.others.contains(name), |&flag| self.contains(flag))
    }

    pub fn set_named(&mut self, table: &FlagTable, name: Symbol, on: bool) {
        match table.numbers.get(&name) {
            Some(&flag) => self.set(flag, on),
            None => self.others.set(name, on),
        }
    }

    /// The names of the flags that are on, in the order of the alphabet.
    pub fn names(&self, table: &FlagTable) -> Vec<Symbol> {
        let words = self.first.iter().chain(&self.further).zip(0..).filter(|(word, _)| **word != 0);
        let numbers = words.flat_map(|(word, index)| {
            (0..u64::BITS).filter(move |bit| word >> bit & 1 != 0).map(move |bit| index * u64::BITS + bit)
        });
        let mut names: Vec<_> = numbers.map(|number| table.name(Flag(number))).chain(self.others.iter()).collect();
        names.sort_unstable_by_key(|name| name.folded());
        names
    }
}
