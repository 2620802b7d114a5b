//! Sets of cells laid out as on the board, so that one shift moves them all a step.

use std::ops::{BitAnd, BitOr, BitOrAssign, BitXor, Not};

use crate::cells::{Side, bits};

/// `64 * N` places, row after row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Bits<const N: usize>([u64; N]);

impl<const N: usize> Bits<N> {
    pub const EMPTY: Self = Self([0; N]);

    pub fn single(place: usize) -> Self {
        Self::from_fn(|word| u64::from(word == place / 64) << (place % 64))
    }

    #[inline(always)]
    fn from_fn(word: impl Fn(usize) -> u64) -> Self {
        let mut words = [0; N];
        for (index, slot) in words.iter_mut().enumerate() {
            *slot = word(index);
        }
        Self(words)
    }

    pub fn any(self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) != 0
    }

    pub fn first(self) -> Option<usize> {
        self.places().next()
    }

    pub fn places(self) -> impl Iterator<Item = usize> {
        (0..N).flat_map(move |word| bits(self.0[word]).map(move |bit| 64 * word + bit))
    }

    pub fn hash(self) -> u64 {
        self.0.iter().fold(0x243f_6a88_85a3_08d3, |hash, word| {
            let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
            product as u64 ^ (product >> 64) as u64
        })
    }

    /// Every place moved one step towards `side`, in rows of `stride` places. `stride` is from 1 to 63.
    #[inline(always)]
    pub fn step(self, side: Side, stride: u32) -> Self {
        let by = if side.is_multiple_of(2) { 1 } else { stride };
        let word = |index: usize| self.0.get(index).copied().unwrap_or(0);
        if side < 2 {
            Self::from_fn(|index| word(index) >> by | word(index + 1) << (64 - by))
        } else {
            Self::from_fn(|index| word(index) << by | word(index.wrapping_sub(1)) >> (64 - by))
        }
    }
}

impl<const N: usize> BitAnd for Bits<N> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::from_fn(|index| self.0[index] & other.0[index])
    }
}

impl<const N: usize> BitOr for Bits<N> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::from_fn(|index| self.0[index] | other.0[index])
    }
}

impl<const N: usize> BitOrAssign for Bits<N> {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl<const N: usize> BitXor for Bits<N> {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        Self::from_fn(|index| self.0[index] ^ other.0[index])
    }
}

impl<const N: usize> Not for Bits<N> {
    type Output = Self;

    fn not(self) -> Self {
        Self::from_fn(|index| !self.0[index])
    }
}
