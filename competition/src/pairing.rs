//! Who meets whom, and what is stored about their games.

use std::{borrow::Cow, collections::VecDeque};

use fairply_protocol::{Player, Reason};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{
    stats::{
        fit::Fit,
        pool::{Counted, Pool},
        scoring::Scoring,
        set_sums::{SeatedGame, SetSums},
        sprt::{Sprt, TestProgress, Verdict},
        table::PairTable,
    },
    totals::Totals,
};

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
    /// How many sets it plays, if it is a table that was dealt some and not the rules' number.
    pub sets: Option<u64>,
}

impl Pairing {
    /// The first meeting of two entrants, given in either order.
    pub fn between(round: u32, one: usize, other: usize) -> Self {
        Self::of(round, [one.min(other), one.max(other)].into())
    }

    /// The first meeting of `sides`, which are in order.
    pub fn of(round: u32, sides: Sides) -> Self {
        Self {
            round,
            sides,
            first: 0,
            sets: None,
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

/// The running counts of a pairing, whose first two sides are called `a` and `b`.
///
/// The stored names are short, as a large ladder loads very many.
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
    /// The same for sets that have no pentanomial.
    #[serde(rename = "u", skip_serializing_if = "is_default")]
    pub(crate) sums: Option<Box<SetSums>>,
    /// The places and scores of a referee's games. Those of a built-in game follow from `results`.
    #[serde(rename = "o", skip_serializing_if = "is_default")]
    totals: Option<Box<Totals>>,
    /// Games of two seats in which `a` took 0, 1 and 2 half-points.
    #[serde(rename = "g", skip_serializing_if = "is_default")]
    results: [u64; 3],
    /// Games without two seats.
    #[serde(rename = "a", skip_serializing_if = "is_default")]
    other_games: u64,
    /// By side, the games that it forfeited. It is empty until there is one.
    #[serde(rename = "f", skip_serializing_if = "is_default")]
    pub(crate) forfeits: SmallVec<[u32; 2]>,
    /// By side, the games in which the clock cut short a search of its. It is empty until there is one.
    #[serde(rename = "c", skip_serializing_if = "is_default")]
    pub(crate) truncated: SmallVec<[u32; 2]>,
    /// Complete pairs on an opening that was used before.
    #[serde(rename = "r", skip_serializing_if = "is_default")]
    pub(crate) repeats: u64,
    /// Counted sets whose games all have the same moves, and no forfeit.
    #[serde(rename = "i", skip_serializing_if = "is_default")]
    pub(crate) identical: u64,
    /// How many distinct openings there are, once this pairing has reached the last.
    #[serde(rename = "d", skip_serializing_if = "is_default")]
    pub(crate) distinct_openings: Option<u64>,
    /// The sequential test, once a pair has entered it.
    #[serde(rename = "q", skip_serializing_if = "is_default")]
    pub(crate) test: Option<Box<TestProgress>>,
    /// In a test of one seat, the settled scores on deals that the other entrant has yet to settle, oldest first.
    #[serde(rename = "w", skip_serializing_if = "is_default")]
    pub(crate) unmatched: VecDeque<f64>,
    /// In a tuning run, the parameters' values after the settled pairs.
    #[serde(rename = "v", skip_serializing_if = "is_default")]
    pub(crate) tuned: Option<Box<[f64]>>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl PairingCounts {
    /// No counts yet, for a pairing whose first set has this `number`.
    pub(crate) fn starting_at(number: u64) -> Self {
        Self {
            settled: number,
            played_to: number,
            ..Self::default()
        }
    }

    /// The games, or attempts, recorded.
    pub fn games(&self) -> u64 {
        self.results.iter().sum::<u64>() + self.other_games
    }

    /// Counts one game of a table of `sides`, in all that takes no notice of sets.
    pub(crate) fn add_game(&mut self, sides: usize, game: &SeatedGame, has_referee: bool) {
        match game.len() {
            2 => self.results[usize::from(half_points(game))] += 1,
            _ => self.other_games += 1,
        }
        if has_referee {
            self.totals.get_or_insert_default().add(sides, game);
        }
        for side in 0..sides {
            let own = || game.iter().filter(|seat| seat.0 == side).map(|seat| seat.1);
            let forfeited = own().any(|result| result.fault.is_some_and(Reason::is_forfeit));
            let truncated = sides > 1 && own().any(|result| result.truncated);
            for (counts, happened) in [(&mut self.forfeits, forfeited), (&mut self.truncated, truncated)] {
                if happened {
                    counts.resize(counts.len().max(sides), 0);
                    counts[side] += 1;
                }
            }
        }
    }

    /// Counts a complete set of a table of `sides` as evidence. Its `games` are by leg.
    pub(crate) fn add_set(&mut self, scoring: Scoring, sides: usize, games: &[SeatedGame]) {
        match games {
            [first, second] if scoring.has_pentanomial() => self.table.add([first, second].map(half_points)),
            [_] => {}
            _ => self.sums.get_or_insert_default().add(scoring, sides, games),
        }
    }

    /// Enters a set, in which the first entrant had this `advantage`, into a test that has no verdict yet.
    pub(crate) fn add_to_test(&mut self, sprt: &Sprt, scoring: Scoring, advantage: f64) {
        let test = self.test.get_or_insert_default();
        if test.verdict.is_none() {
            test.add(scoring, advantage);
            test.verdict = sprt.verdict(test.llr(sprt));
        }
    }

    /// The sets that count as evidence.
    pub(crate) fn counted_sets(&self) -> u64 {
        self.sums.as_ref().map_or(self.table.pairs(), |sums| sums.sets)
    }

    /// The complete sets, in a tournament with or without `count_repeats`.
    pub fn complete_sets(&self, count_repeats: bool) -> u64 {
        self.counted_sets() + if count_repeats { 0 } else { self.repeats }
    }

    /// Whether one of its forfeits may be in a set that is not complete, which a [`Pool`] leaves out.
    pub fn may_have_unpaired_forfeit(&self, scoring: Scoring, count_repeats: bool) -> bool {
        !self.forfeits.is_empty() && self.games() > self.complete_sets(count_repeats) * scoring.games_in_a_set() as u64
    }

    /// Adds them all to `pool`, as those of the players `sides` in a tournament with or without `count_repeats`.
    pub fn add_to(&self, pool: &mut Pool, sides: &[&Player], count_repeats: bool) {
        let counted = Counted {
            table: self.table,
            sums: self.sums.as_deref(),
            forfeits: &self.forfeits,
            repeats: if count_repeats { 0 } else { self.repeats },
        };
        pool.add_counted(sides, counted);
    }

    /// The places and scores of its games.
    pub(crate) fn totals(&self) -> Cow<'_, Totals> {
        match &self.totals {
            Some(totals) => Cow::Borrowed(totals),
            None => Cow::Owned(Totals::of_results(self.results)),
        }
    }

    /// The sums of the scores of `a` and of `b`.
    pub(crate) fn scores(&self) -> [f64; 2] {
        let totals = self.totals();
        [0, 1].map(|side| totals.sides[side].scores)
    }

    /// The half-points of `a` and of `b` in a match. Where scores count, the higher sum takes those of all the games.
    pub(crate) fn half_points(&self, scoring: Scoring) -> [u64; 2] {
        let [losses, draws, wins] = self.results;
        if !scoring.is_by_score() {
            return [2 * wins + draws, 2 * losses + draws];
        }
        let games = self.games();
        match self.scores() {
            // Equal sums of fractions can differ in their last bits.
            [a, b] if (a - b).abs() <= 1e-9 * a.abs().max(1.0) => [games; 2],
            [a, b] if a > b => [2 * games, 0],
            _ => [0, 2 * games],
        }
    }

    pub(crate) fn verdict(&self) -> Option<Verdict> {
        self.test.as_ref()?.verdict
    }
}

/// What the first side took in a game of two seats: 0, 1 or 2.
fn half_points(game: &SeatedGame) -> u8 {
    let first = usize::from(game[0].0 != 0);
    (1 + game[1 - first].1.place.cmp(&game[first].1.place) as i8) as u8
}

/// The ratings that `pairings` give, each as its sides and its counted sets. `guess` gives a player's strength to start
/// from.
pub(crate) fn fit<'a>(
    scoring: Scoring,
    players: &[Player],
    pairings: impl Iterator<Item = (&'a [usize], PairTable, Option<&'a SetSums>)>,
    guess: impl Fn(usize) -> f64,
) -> Fit {
    if scoring.has_pentanomial() {
        let tables = pairings.map(|(sides, table, _)| (sides[0], sides[1], table));
        Fit::of_pairs(players, tables, guess)
    } else {
        let tables = pairings.filter_map(|(sides, _, sums)| Some((sides, sums?)));
        Fit::of_sets(scoring, players, tables, guess)
    }
}
