//! What counts in a game's result, which decides how its bots are rated.

use fairply_match::SeatResult;
use fairply_protocol::RankBy;

use super::scale::Interval;

/// Scores are cut off here, so that sums of their squares stay finite.
const MAX_SCORE: f64 = 1e100;

/// How many seats a game has, and what counts of their scores.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Scoring {
    /// From 1 to 16.
    pub seats: usize,
    /// Ratings are in Elo for places, and in the game's own units for scores.
    pub rank_by: RankBy,
}

impl Default for Scoring {
    fn default() -> Self {
        Self {
            seats: 2,
            rank_by: RankBy::Place,
        }
    }
}

impl Scoring {
    /// Whether a set has one of five results, as it has with two seats that are ranked by place.
    pub fn has_pentanomial(self) -> bool {
        self == Self::default()
    }

    /// Whether the size of the scores counts.
    pub fn is_by_score(self) -> bool {
        self.rank_by == RankBy::Score
    }

    /// How many games a set has. Three seats take every order, since who sits after whom matters.
    pub fn games_in_a_set(self) -> usize {
        games_in_a_set(self.seats)
    }

    /// `rating` as JSON has it: the three fields in Elo, and the three in the game's units, of which one lot is null.
    pub fn fields(self, rating: Option<Interval>) -> ([Option<f64>; 3], [Option<f64>; 3]) {
        match self.rank_by {
            RankBy::Place => (Interval::parts(rating), [None; 3]),
            RankBy::Score => ([None; 3], Interval::parts(rating)),
        }
    }

    /// The outcome of a split: how much better `one` seat did than the `other`. By place it is ½, 0 or −½.
    pub(crate) fn advantage(self, one: &SeatResult, other: &SeatResult) -> f64 {
        match self.rank_by {
            RankBy::Place => f64::from(other.place.cmp(&one.place) as i8) / 2.0,
            RankBy::Score => bounded(one.score) - bounded(other.score),
        }
    }

    /// How many times more a seat's splits of one game vary than they would if they were independent.
    pub(crate) fn design_effect(self) -> f64 {
        match self.rank_by {
            RankBy::Place => (self.seats + 1) as f64 / 3.0,
            RankBy::Score => self.seats as f64 / 2.0,
        }
    }
}

/// How many games a set has in a game of `seats`.
pub fn games_in_a_set(seats: usize) -> usize {
    if seats == 3 { 6 } else { seats }
}

/// The seats of a game that an older arbiter reports on.
pub(crate) fn two_seats() -> usize {
    2
}

/// `score` as it enters sums.
pub(crate) fn bounded(score: f64) -> f64 {
    score.clamp(-MAX_SCORE, MAX_SCORE)
}

/// Every two of `count` indices, the lower first, in the order in which counts about them are stored.
pub(crate) fn every_two(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(|b| (0..b).map(move |a| (a, b)))
}

/// Where `a` and the higher `b` come in [`every_two`].
pub(crate) fn index_of_two(a: usize, b: usize) -> usize {
    b * (b - 1) / 2 + a
}
