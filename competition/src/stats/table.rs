//! The counts that ratings are fitted to.

use std::array;

use fairply_games::Outcome;
use serde::{Deserialize, Serialize};

use super::pentanomial::Pentanomial;

/// Pairs between `a` and `b`, by a's half-points in the game where it moved first and then in the other.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PairTable(pub [[u32; 3]; 3]);

impl PairTable {
    /// Counts one more pair, in which `a` took 0, 1 or 2 half-points in each game.
    pub fn add(&mut self, [moving_first, moving_second]: [u8; 2]) {
        self.0[usize::from(moving_first)][usize::from(moving_second)] += 1;
    }

    /// The number of pairs.
    pub fn pairs(&self) -> u64 {
        self.0.as_flattened().iter().map(|&count| u64::from(count)).sum()
    }

    /// The pairs in which one seat won both games.
    pub(crate) fn same_seat_pairs(&self) -> u64 {
        u64::from(self.0[2][0]) + u64::from(self.0[0][2])
    }

    /// The same pairs from b's side.
    pub fn reversed(&self) -> Self {
        Self(array::from_fn(|x| array::from_fn(|y| self.0[2 - y][2 - x])))
    }

    /// The pairs by a's points over both games.
    pub fn pentanomial(&self) -> Pentanomial {
        let mut totals = Pentanomial::default();
        for (x, row) in self.0.iter().enumerate() {
            for (y, &count) in row.iter().enumerate() {
                totals.0[x + y] += u64::from(count);
            }
        }
        totals
    }
}

impl std::ops::AddAssign for PairTable {
    fn add_assign(&mut self, other: Self) {
        for (count, more) in self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()) {
            *count += more;
        }
    }
}

/// What `outcome` gives the bot that has seat 0 in a pair's first game (`leg` 0) and seat 1 in its second.
pub(crate) fn half_points(outcome: Outcome, leg: u8) -> u8 {
    match outcome {
        Outcome::Win(seat) if seat.index() == usize::from(leg) => 2,
        Outcome::Win(_) => 0,
        Outcome::Draw => 1,
    }
}
