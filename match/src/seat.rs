//! Seats, and sets of them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The most seats that a game can have.
pub const MAX_SEATS: usize = 16;

/// A seat of a game, from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SeatId(pub u8);

impl SeatId {
    /// Every seat of a game that has `seats`, in order.
    pub fn all(seats: usize) -> impl ExactSizeIterator<Item = Self> + Clone {
        (0..seats as u8).map(Self)
    }

    /// Its place in a list that is by seat.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl fmt::Display for SeatId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Some of the seats of a game.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct SeatSet(u16);

impl SeatSet {
    /// No seat.
    pub const EMPTY: Self = Self(0);

    /// Only `seat`.
    pub fn only(seat: SeatId) -> Self {
        Self(1 << seat.0)
    }

    /// Whether `seat` is one of them.
    pub fn contains(self, seat: SeatId) -> bool {
        self.0 & Self::only(seat).0 != 0
    }

    /// Whether there is none.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// How many there are.
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Adds `seat`.
    pub fn insert(&mut self, seat: SeatId) {
        self.0 |= Self::only(seat).0;
    }

    /// Takes `seat` out.
    pub fn remove(&mut self, seat: SeatId) {
        self.0 &= !Self::only(seat).0;
    }

    /// The lowest seat.
    pub fn first(self) -> Option<SeatId> {
        (!self.is_empty()).then(|| SeatId(self.0.trailing_zeros() as u8))
    }

    /// The seats, in order.
    pub fn iter(mut self) -> impl Iterator<Item = SeatId> {
        std::iter::from_fn(move || self.first().inspect(|&seat| self.remove(seat)))
    }
}

impl FromIterator<SeatId> for SeatSet {
    fn from_iter<I: IntoIterator<Item = SeatId>>(seats: I) -> Self {
        let mut set = Self::EMPTY;
        for seat in seats {
            set.insert(seat);
        }
        set
    }
}
