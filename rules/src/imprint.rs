//! What rolls and `set`s add to a running hash.

/// The mark that some rolls and `set`s in a row leave on a hash, alike on every platform.
///
/// It is a step of a polynomial hash. So several can be folded into one ahead of time, which leaves the same mark.
#[derive(Clone, Copy)]
pub struct Imprint {
    scale: u64,
    sum: u64,
}

impl Imprint {
    /// That of a roll. The number that is drawn follows from the seed.
    pub const ROLL: Self = Self::of(1);

    pub(crate) const fn of(digest: u64) -> Self {
        Self { scale: 0xd134_2543_de82_ef95, sum: digest }
    }

    /// This, and then `next`.
    pub(crate) fn then(self, next: Self) -> Self {
        Self { scale: self.scale.wrapping_mul(next.scale), sum: next.stamp(self.sum, 1) }
    }

    /// The hash with this mark on it. `salt` stands for who has left it and when, and has to be odd.
    #[inline(always)]
    pub fn stamp(self, hash: u64, salt: u64) -> u64 {
        hash.wrapping_mul(self.scale).wrapping_add(self.sum.wrapping_mul(salt))
    }
}

/// It leaves no mark.
impl Default for Imprint {
    fn default() -> Self {
        Self { scale: 1, sum: 0 }
    }
}
