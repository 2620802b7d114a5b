//! Sets of squares as bits.
//!
//! A board of up to 7 files and 8 ranks is *narrow*: it fits one word, at 8 bits to a rank. Any other takes four
//! words, at 16 bits to a rank. Either way a spare file lies between ranks, so a sideways shift never wraps onto
//! the board. Rules are written once, generic over the number of words `N`, and [`by_size!`]
//! picks the instance with a branch that always goes the same way.

use std::{
    array,
    ops::{BitAnd, BitOr, BitXor, Not},
};

use crate::{
    rng::mix,
    square::{Shape, Square},
};

/// Evaluates the expression with the constant `N` set to the number of words that a [`Shape`] needs.
#[macro_export]
macro_rules! by_size {
    ($shape:expr, $n:ident => $body:expr) => {
        if $shape.is_narrow() {
            const $n: usize = 1;
            $body
        } else {
            const $n: usize = 4;
            $body
        }
    };
}
pub use by_size;

/// A set of squares in `N` words, where `N` is 1 or 4. It iterates rank by rank from `a1`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Bits<const N: usize>([u64; N]);

impl<const N: usize> Bits<N> {
    /// No square.
    pub const EMPTY: Self = Self([0; N]);
    const STRIDE: usize = if N == 1 { 8 } else { 16 };
    /// The first bit of every rank in a word.
    const FILE_A: u64 = u64::MAX / ((1 << Self::STRIDE) - 1);

    /// Only `square`, which must be on the board.
    #[inline]
    pub fn of(square: Square) -> Self {
        let bit = square.rank() * Self::STRIDE + square.file();
        Self(array::from_fn(|word| {
            u64::from(N == 1 || word == bit / 64) << (bit % 64)
        }))
    }

    /// A whole file, past the top of the board too.
    #[inline]
    pub fn file(file: usize) -> Self {
        Self([Self::FILE_A << file; N])
    }

    /// A whole rank, past the side of the board too.
    #[inline]
    pub fn rank(rank: usize) -> Self {
        let first_square = Self::of(Square::at(0, rank as u8));
        // The multiplication turns the one bit into a run of `STRIDE` bits.
        Self(first_square.0.map(|word| word * ((1 << Self::STRIDE) - 1)))
    }

    /// Where a knight on `square` could land, off the board too.
    #[inline]
    pub fn knight(square: Square) -> Self {
        KNIGHT.targets(square)
    }

    /// The squares around `square`, off the board too.
    #[inline]
    pub fn king(square: Square) -> Self {
        KING.targets(square)
    }

    /// Whether there is a square in the set.
    #[inline]
    pub fn any(self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) != 0
    }

    /// Whether `square`, which must be on the board, is in the set.
    #[inline]
    pub fn contains(self, square: Square) -> bool {
        (self & Self::of(square)).any()
    }

    /// The number of squares.
    #[inline]
    pub fn count(self) -> i32 {
        self.0.iter().map(|word| word.count_ones() as i32).sum()
    }

    /// Every square moved by at most one file and three ranks. Mask the result with the board.
    #[inline(always)]
    #[must_use]
    pub fn shift(self, files: i32, ranks: i32) -> Self {
        let by = ranks * Self::STRIDE as i32 + files;
        let word = |index: usize| self.0.get(index).copied().unwrap_or(0);
        Self(array::from_fn(|i| match by {
            0 => word(i),
            1.. => word(i) << by | word(i.wrapping_sub(1)) >> (64 - by),
            _ => word(i) >> -by | word(i + 1) << (64 + by),
        }))
    }

    /// The set and every square next to it. Mask the result with the board.
    #[inline]
    #[must_use]
    pub fn with_neighbours(self) -> Self {
        let wider = self | self.shift(1, 0) | self.shift(-1, 0);
        wider | wider.shift(0, 1) | wider.shift(0, -1)
    }

    /// Every square that is a knight's move from one in the set. Mask the result with `board`.
    #[inline]
    #[must_use]
    pub fn knight_moves(self, board: Self) -> Self {
        let east = self.shift(1, 0) & board;
        let west = self.shift(-1, 0) & board;
        let near = east | west;
        let far = east.shift(1, 0) | west.shift(-1, 0);
        near.shift(0, 2) | near.shift(0, -2) | far.shift(0, 1) | far.shift(0, -1)
    }

    /// Every square that is a knight's move from two or more in the set. Mask the result with `board`.
    #[inline]
    #[must_use]
    pub fn shared_knight_moves(self, board: Self) -> Self {
        let east = self.shift(1, 0) & board;
        let west = self.shift(-1, 0) & board;
        let far_east = east.shift(1, 0);
        let far_west = west.shift(-1, 0);
        let mut once = Self::EMPTY;
        let mut twice = Self::EMPTY;
        for (moved, ranks) in [(east, 2), (west, 2), (far_east, 1), (far_west, 1)] {
            let up = moved.shift(0, ranks);
            let down = moved.shift(0, -ranks);
            twice = twice | (once & (up | down)) | (up & down);
            once = once | up | down;
        }
        twice
    }

    #[inline]
    pub(crate) fn mix_into(self, hash: u64) -> u64 {
        self.0.into_iter().fold(hash, mix)
    }
}

impl<const N: usize> IntoIterator for Bits<N> {
    type Item = Square;
    type IntoIter = Squares<N>;

    #[inline]
    fn into_iter(self) -> Squares<N> {
        Squares(self.0)
    }
}

/// The squares of a [`Bits`].
#[derive(Debug, Clone)]
pub struct Squares<const N: usize>([u64; N]);

impl<const N: usize> Iterator for Squares<N> {
    type Item = Square;

    #[inline]
    fn next(&mut self) -> Option<Square> {
        let (index, word) = self.0.iter_mut().enumerate().find(|(_, word)| **word != 0)?;
        let bit = index * 64 + word.trailing_zeros() as usize;
        *word &= *word - 1;
        Some(Square::at(
            (bit % Bits::<N>::STRIDE) as u8,
            (bit / Bits::<N>::STRIDE) as u8,
        ))
    }
}

macro_rules! impl_bit_operators {
    ($($trait:ident $method:ident),*) => {$(
        impl<const N: usize> $trait for Bits<N> {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(array::from_fn(|i| self.0[i].$method(other.0[i])))
            }
        }
    )*};
}
impl_bit_operators!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl<const N: usize> Not for Bits<N> {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(array::from_fn(|i| !self.0[i]))
    }
}

impl Shape {
    /// Whether the board fits one word.
    #[inline]
    pub fn is_narrow(self) -> bool {
        (self.width < 8) & (self.height <= 8)
    }

    /// Every square of the board.
    #[inline]
    pub fn all<const N: usize>(self) -> Bits<N> {
        let files = Bits::<N>::FILE_A * ((1 << self.width) - 1);
        let board_bits = usize::from(self.height) * Bits::<N>::STRIDE;
        Bits(array::from_fn(|i| {
            let bits_above_board = (64 * (i + 1)).saturating_sub(board_bits);
            files & u64::MAX.unbounded_shr(bits_above_board as u32)
        }))
    }
}

/// Room for a [`Bits`] of either size, so that one position type serves every board.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct StoredBits([u64; 4]);

impl StoredBits {
    #[inline]
    pub fn get<const N: usize>(&self) -> Bits<N> {
        Bits(array::from_fn(|i| self.0[i]))
    }

    #[inline]
    pub fn set<const N: usize>(&mut self, bits: Bits<N>) {
        self.0[..N].copy_from_slice(&bits.0);
    }

    /// Whether `square`, which may be off the board, is in the set.
    #[inline]
    pub fn contains(&self, shape: Shape, square: Square) -> bool {
        let bit = if shape.is_narrow() {
            square.rank() * 8 + square.file()
        } else {
            square.0.into()
        };
        shape.contains(square) && self.0[bit / 64] >> (bit % 64) & 1 == 1
    }
}

/// For each square, the squares at fixed offsets from it.
struct Offsets {
    narrow: [u64; 256],
    wide: [[u64; 4]; 256],
}

static KNIGHT: Offsets = Offsets::new([(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)]);
static KING: Offsets = Offsets::new([(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)]);

impl Offsets {
    const fn new(offsets: [(i32, i32); 8]) -> Self {
        let mut table = Self {
            narrow: [0; 256],
            wide: [[0; 4]; 256],
        };
        // Each square with each offset. A `const fn` cannot use `for`.
        let mut i = 0;
        while i < 256 * 8 {
            let from = i / 8;
            let (files, ranks) = offsets[i % 8];
            let file = (from % 16) as i32 + files;
            let rank = (from / 16) as i32 + ranks;
            if matches!((file, rank), (0..8, 0..8)) {
                table.narrow[from] |= 1 << (rank * 8 + file);
            }
            if matches!((file, rank), (0..16, 0..16)) {
                table.wide[from][rank as usize / 4] |= 1 << (rank % 4 * 16 + file);
            }
            i += 1;
        }
        table
    }

    #[inline]
    fn targets<const N: usize>(&self, square: Square) -> Bits<N> {
        let from = usize::from(square.0);
        Bits(array::from_fn(|i| {
            if N == 1 { self.narrow[from] } else { self.wide[from][i] }
        }))
    }
}
