//! Vectors in space, as many at a time as the processor takes.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;

use crate::geometry::Vector;

/// The widest vectors have so many. Arrays are padded by as much.
pub const MAX_LANES: usize = 16;

#[derive(Clone, Copy)]
pub struct Vectors<S: Simd>(pub [S::f32s; 3]);

#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32], slot: usize) -> S::f32s {
    S::f32s::from_slice(simd, &values[slot..slot + S::f32s::LEN])
}

/// The lanes whose bits are set, from the lowest.
#[inline(always)]
pub fn set_lanes(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn splat(simd: S, Vector { x, y, z }: Vector) -> Self {
        Self([S::f32s::splat(simd, x), S::f32s::splat(simd, y), S::f32s::splat(simd, z)])
    }

    #[inline(always)]
    pub fn load(simd: S, [x, y, z]: &[[f32; MAX_LANES]; 3], slot: usize) -> Self {
        Self([load(simd, x, slot), load(simd, y, slot), load(simd, z, slot)])
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vector {
        Vector::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    #[inline(always)]
    pub fn dot(self, Self([a, b, c]): Self) -> S::f32s {
        let Self([x, y, z]) = self;
        x * a + y * b + z * c
    }
}

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self([a, b, c]): Self) -> Self {
        let Self([x, y, z]) = self;
        Self([x + a, y + b, z + c])
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, Self([a, b, c]): Self) -> Self {
        let Self([x, y, z]) = self;
        Self([x - a, y - b, z - c])
    }
}

impl<S: Simd> Mul<S::f32s> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: S::f32s) -> Self {
        let Self([x, y, z]) = self;
        Self([x * factor, y * factor, z * factor])
    }
}
