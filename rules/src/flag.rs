//! The flags that `set` turns on. Each program numbers its own, so that its handlers can keep them as bits.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Imprint, Symbol, Tags};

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
    first: FlagMask,
    further: SmallVec<[u64; 1]>,
    /// The flags that other code has set, and that its rules never name.
    others: Tags,
}

/// Some of the first 128 flags of a table.
#[derive(Clone, Copy, Default)]
pub struct FlagMask(u128);

/// Some `set`s in a row, folded into one.
#[derive(Clone, Copy, Default)]
pub struct FlagWrites {
    written: FlagMask,
    on: FlagMask,
}

impl Flag {
    /// Of one past the first 128: its word among the further ones, and its bit in that.
    fn word_and_bit(self) -> (usize, u64) {
        (((self.0 - u128::BITS) / u64::BITS) as usize, 1 << (self.0 % u64::BITS))
    }
}

impl FlagTable {
    pub(crate) fn add(&mut self, name: Symbol) -> Flag {
        *self.numbers.entry(name).or_insert_with(|| {
            self.names.push(name);
            self.digests.push(xxh3_64(name.folded().as_bytes()));
            Flag(self.names.len() as u32 - 1)
        })
    }

    pub fn name(&self, flag: Flag) -> Symbol {
        self.names[flag.0 as usize]
    }

    /// That of turning the flag on or off.
    #[inline(always)]
    pub fn imprint(&self, flag: Flag, on: bool) -> Imprint {
        let digest = self.digests[flag.0 as usize];
        Imprint::of(if on { digest } else { digest.rotate_left(29) })
    }
}

impl FlagMask {
    pub(crate) const NONE: Self = Self(0);

    /// `None` for a flag past the first 128.
    #[inline(always)]
    pub(crate) fn of(flag: Flag) -> Option<Self> {
        1_u128.checked_shl(flag.0).map(Self)
    }

    #[inline(always)]
    fn intersects(self, Self(other): Self) -> bool {
        self.0 & other != 0
    }

    #[inline(always)]
    fn with_flag(self, Self(flag): Self, on: bool) -> Self {
        Self(if on { self.0 | flag } else { self.0 & !flag })
    }
}

impl FlagWrites {
    pub(crate) fn set(&mut self, flag: FlagMask, on: bool) {
        self.written = self.written.with_flag(flag, true);
        self.on = self.on.with_flag(flag, on);
    }

    /// Whether they leave that flag on, if they write it.
    pub(crate) fn leaves(&self, flag: FlagMask) -> Option<bool> {
        self.written.intersects(flag).then(|| self.on.intersects(flag))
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
        FlagMask::of(flag).map_or_else(|| self.contains_further(flag), |mask| self.intersects(mask))
    }

    #[inline(always)]
    pub fn set(&mut self, flag: Flag, on: bool) {
        match FlagMask::of(flag) {
            Some(mask) => self.first = self.first.with_flag(mask, on),
            None => self.set_further(flag, on),
        }
    }

    #[inline(always)]
    pub(crate) fn intersects(&self, mask: FlagMask) -> bool {
        self.first.intersects(mask)
    }

    #[inline(always)]
    pub fn write(&mut self, writes: FlagWrites) {
        self.first.0 = self.first.0 & !writes.written.0 | writes.on.0;
    }

    fn contains_further(&self, flag: Flag) -> bool {
        let (word, bit) = flag.word_and_bit();
        self.further.get(word).is_some_and(|word| word & bit != 0)
    }

    fn set_further(&mut self, flag: Flag, on: bool) {
        let (word, bit) = flag.word_and_bit();
        self.further.resize(self.further.len().max(word + 1), 0);
        self.further[word] = self.further[word] & !bit | if on { bit } else { 0 };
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
        let first = [self.first.0 as u64, (self.first.0 >> u64::BITS) as u64];
        let words = first.iter().chain(&self.further).zip(0..).filter(|(word, _)| **word != 0);
        let numbers = words.flat_map(|(word, index)| {
            (0..u64::BITS).filter(move |bit| word >> bit & 1 != 0).map(move |bit| index * u64::BITS + bit)
        });
        let mut names: Vec<_> = numbers.map(|number| table.name(Flag(number))).chain(self.others.iter()).collect();
        names.sort_unstable_by_key(|name| name.folded());
        names
    }
}
