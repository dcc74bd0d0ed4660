//! The three forms of the language.

use std::fmt;
use std::str::FromStr;

/// Which game's words and damage laws apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// The first GEM games' system, which is also Brisance's own. It takes every word.
    #[default]
    Classic,
    /// Men of War: Assault Squad 2.
    As2,
    /// Call to Arms: Gates of Hell.
    Goh,
}

impl Dialect {
    const ALL: [Self; 3] = [Self::Classic, Self::As2, Self::Goh];

    /// `classic`, `as2` or `goh`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Classic => "classic",
            Self::As2 => "as2",
            Self::Goh => "goh",
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Dialect {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|dialect| dialect.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| format!("`{name}` is no dialect: there are classic, as2 and goh"))
    }
}

bitflags::bitflags! {
    /// Where a word is at home.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Dialects: u8 {
        const CLASSIC = 1;
        const AS2 = 2;
        const GOH = 4;
        /// Brisance's own additions, which no game takes.
        const OWN = 8;
        /// Only in a scenario's timeline.
        const TIMELINE = 16;
        const LATER = Self::AS2.bits() | Self::GOH.bits();
        const ALL = Self::CLASSIC.bits() | Self::LATER.bits();
    }
}

impl Dialects {
    pub fn is_taken_by(self, dialect: Dialect) -> bool {
        match dialect {
            Dialect::Classic => true,
            Dialect::As2 => self.contains(Self::AS2),
            Dialect::Goh => self.contains(Self::GOH),
        }
    }
}

impl fmt::Display for Dialects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names =
            self.iter_names().map(|(name, _)| if name == "OWN" { "Brisance".into() } else { name.to_lowercase() });
        f.write_str(&names.collect::<Vec<_>>().join(", "))
    }
}
