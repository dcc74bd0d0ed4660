//! Random streams that give the same numbers on every platform.

use brisance_rules::vocabulary::Spread;
use rand_core::RngCore;
use rand_pcg::Pcg32;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::model::Vec3;

#[derive(Clone, Debug, PartialEq)]
pub struct Dice(pub(crate) Pcg32);

impl Dice {
    /// The stream of that name, in any case. Streams of other names don't affect it.
    pub fn new(seed: u64, name: &str) -> Self {
        let hash = xxh3_128_with_seed(name.to_lowercase().as_bytes(), seed);
        Self(Pcg32::new(hash as u64, (hash >> 64) as u64))
    }

    /// A stream of its own for something that this one's owner has made.
    pub fn split(&mut self) -> Self {
        Self(Pcg32::new(self.0.next_u64(), self.0.next_u64()))
    }

    /// From 0 up to, but never, 1.
    #[inline]
    pub fn unit(&mut self) -> f32 {
        (self.0.next_u32() >> 8) as f32 / (1 << 24) as f32
    }

    /// From -1 to 1.
    pub fn signed(&mut self) -> f32 {
        2.0 * self.unit() - 1.0
    }

    pub fn below(&mut self, count: usize) -> usize {
        ((u64::from(self.0.next_u32()) * count as u64) >> 32) as usize
    }

    /// A value without a spread draws nothing.
    pub fn draw(&mut self, Spread { centre, spread }: Spread) -> f32 {
        if spread == 0.0 { centre } else { centre + spread * self.signed() }
    }

    /// Evenly within the unit ball of the axes that `is_used` picks, and 0 along the others.
    pub fn in_ball(&mut self, is_used: [bool; 3]) -> Vec3 {
        loop {
            let point = Vec3::from(is_used.map(|is_used| if is_used { self.signed() } else { 0.0 }));
            if point.norm_squared() <= 1.0 {
                return point;
            }
        }
    }

    pub fn direction(&mut self) -> Vec3 {
        self.in_ball([true; 3]).try_normalize(1e-6).unwrap_or(Vec3::z())
    }

    /// From the standard normal distribution, by Box and Muller.
    pub fn normal(&mut self) -> f32 {
        (-2.0 * libm::logf(1.0 - self.unit())).sqrt() * libm::cosf(std::f32::consts::TAU * self.unit())
    }
}
