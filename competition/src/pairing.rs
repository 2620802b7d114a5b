//! Who meets whom, and what is stored about their games.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::stats::{pentanomial::Pentanomial, sprt::Verdict, table::PairTable};

/// The entrants that play each other, by starting rank, the best first. An index into this list is a *side*.
pub type Sides = SmallVec<[usize; 2]>;

/// The number of a pairing in its tournament, given when its first set starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PairingId(pub u32);

impl PairingId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Who meets in which round, whether or not a set of theirs has started.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Pairing {
    pub round: u32,
    pub sides: Sides,
    /// The number of its first set.
    pub first: u64,
}

impl Pairing {
    /// The first meeting of two entrants, given in either order.
    pub fn between(round: u32, one: usize, other: usize) -> Self {
        Self {
            round,
            sides: [one.min(other), one.max(other)].into(),
            first: 0,
        }
    }
}

/// What is stored about a pairing that has begun.
#[derive(Debug, Clone, PartialEq)]
pub struct PairingStats {
    /// Its number in the tournament.
    pub id: PairingId,
    /// Its round, from 1. Formats without rounds have only that one.
    pub round: u32,
    /// Its entrants.
    pub sides: Sides,
    /// What its games add up to.
    pub counts: PairingCounts,
}

/// The running counts of a pairing, whose sides are called `a` and `b`. The stored names are short, as a large ladder loads very many.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PairingCounts {
    /// Every pair numbered below this is complete.
    #[serde(rename = "s")]
    pub settled: u64,
    /// One more than the highest pair number with a recorded game.
    #[serde(rename = "p")]
    pub played_to: u64,
    /// The complete pairs that count as evidence.
    #[serde(rename = "t", skip_serializing_if = "is_default")]
    pub(crate) table: PairTable,
    /// Games in which `a` took 0, 1 and 2 half-points.
    #[serde(rename = "g", skip_serializing_if = "is_default")]
    pub(crate) results: [u64; 3],
    /// Attempts in a contest.
    #[serde(rename = "a", skip_serializing_if = "is_default")]
    pub(crate) attempts: u32,
    /// Games forfeited by `a` and by `b`.
    #[serde(rename = "f", skip_serializing_if = "is_default")]
    pub(crate) forfeits: [u32; 2],
    /// Games in which the clock cut short a search of `a`, and of `b`.
    #[serde(rename = "c", skip_serializing_if = "is_default")]
    pub(crate) truncated: [u32; 2],
    /// Complete pairs on an opening that was used before.
    #[serde(rename = "r", skip_serializing_if = "is_default")]
    pub(crate) repeats: u64,
    /// How many distinct openings there are, once this pairing has reached the last.
    #[serde(rename = "d", skip_serializing_if = "is_default")]
    pub(crate) distinct_openings: Option<u64>,
    /// The sequential test, once a pair has entered it.
    #[serde(rename = "q", skip_serializing_if = "is_default")]
    pub(crate) test: Option<Box<TestProgress>>,
}

/// The pairs that have entered a sequential test, and what it made of them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct TestProgress {
    pub pairs: Pentanomial,
    pub verdict: Option<Verdict>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl PairingCounts {
    /// The games, or attempts, recorded.
    pub fn games(&self) -> u64 {
        self.results.iter().sum::<u64>() + u64::from(self.attempts)
    }

    /// The half-points of `a` and of `b`, over all games.
    pub(crate) fn half_points(&self) -> [u64; 2] {
        let [losses, draws, wins] = self.results;
        [2 * wins + draws, 2 * losses + draws]
    }

    pub(crate) fn verdict(&self) -> Option<Verdict> {
        self.test.as_ref()?.verdict
    }
}
